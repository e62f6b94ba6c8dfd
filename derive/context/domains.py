"""The values that a symbol may take, and what its use says about them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.context.densities import LAWS
from derive.expression.names import is_capital, letter, plain
from derive.expression.tree import (
    ABSENT,
    CALLS,
    INFINITY,
    ONE,
    RANGED,
    ZERO,
    Key,
    Node,
    Op,
    integer_value,
    remembered,
)

Family = tuple[str, ...]


class Domain(NamedTuple):
    """`kind` is real, integer, size, index, simplex, one_hot, symmetric, skew, definite,
    diagonal, idempotent, projection, orthogonal, or orthonormal for a matrix whose columns are.

    Bounds hold for each entry. A symbol with `values` takes only those.
    """

    kind: str = "real"
    low: float = -math.inf
    high: float = math.inf
    values: tuple[float, ...] = ()
    length: Node = ABSENT  # of a simplex or a one-of-K vector

    @property
    def is_discrete(self) -> bool:
        return self.kind in ("integer", "size", "index", "one_hot")

    def meet(self, other: Domain) -> Domain:
        """What satisfies both; where they conflict, `other`, which is the later word."""
        if other is self:
            return self
        low, high = max(self.low, other.low), min(self.high, other.high)
        if low >= high:
            return other
        keeps_kind = other.kind == "real" or (self.kind, other.kind) in _NARROWER
        kind = self.kind if keeps_kind else other.kind
        kind = "projection" if {self.kind, other.kind} == {"symmetric", "idempotent"} else kind
        return Domain(kind, low, high, other.values or self.values, other.length or self.length)


_NARROWER = {
    ("size", "integer"),
    ("index", "integer"),
    ("definite", "symmetric"),
    ("size", "index"),
}
_NARROWER |= {("one_hot", "integer"), ("diagonal", "definite"), ("one_hot", "simplex")}
_NARROWER |= {("projection", "symmetric"), ("projection", "idempotent"), ("diagonal", "symmetric")}
_NARROWER |= {("orthogonal", "orthonormal")}
SQUARE = frozenset(
    {"definite", "symmetric", "skew", "diagonal", "orthogonal", "idempotent", "projection"}
)

REAL = Domain()
POSITIVE = Domain(low=0)
NEGATIVE = Domain(high=0)
INTEGER = Domain("integer")
UNIT = Domain(low=0, high=1)
COUNT = Domain("integer", low=0)
SIZE = Domain("size", low=0)
INDEX = Domain("index")
BINARY = Domain("integer", values=(0, 1))
SIMPLEX = Domain("simplex", 0, 1)
ONE_HOT = Domain("one_hot")
DEFINITE = Domain("definite", low=0)

NAMED = {
    "real": REAL,
    "location": REAL,
    "positive": POSITIVE,
    "positives": POSITIVE,
    "degrees": Domain(low=5),
    "unit": UNIT,
    "count": COUNT,
    "counts": COUNT,
    "size": SIZE,
    "binary": BINARY,
    "simplex": SIMPLEX,
    "one_hot": ONE_HOT,
    "covariance": DEFINITE,
}
_CONVENTIONS = {r"\sigma": POSITIVE, r"\tau": POSITIVE, r"\Sigma": DEFINITE, r"\Lambda": DEFINITE}


@lru_cache(maxsize=4096)
def family_of(key: Key) -> Family:
    """What shares a domain: a vector, its entries, and all members of an indexed family."""
    return (plain(key[0]), *(label for label in key[1:] if label is not None))


def family(node: Node) -> Family:
    if node.op in CALLS:
        return (*family_of(node.args[0].key), "()")
    return family_of(node.key)


def conventional(found: Family) -> Domain:
    if found == ("event",):
        return BINARY
    if found[-1:] in (("()",), ()):
        return REAL
    if found in (("n",), ("N",)):
        return SIZE
    return _CONVENTIONS.get(letter(found[0]), REAL)


Hint = tuple[Family, Domain]


def hints(trees: Sequence[Node]) -> Iterator[Hint]:
    """The domains without which some part of `trees` would have no value."""
    for tree in trees:
        yield from _hints_in(tree)
    yield from _outcomes([tree for tree in trees if tree.has(Op.RELATION)])


@remembered
def _hints_in(tree: Node) -> list[Hint]:
    found = list(_HINTS[tree.op](tree)) if tree.op in _HINTS and tree.args else []
    for arg in tree.args:
        if arg.args:
            found += _hints_in(arg)
    return found


def restrict(tree: Node, domain: Domain) -> Iterator[Hint]:
    """Domains for the symbols in `tree` that put its value in `domain`."""
    if tree.op in (Op.SYMBOL, Op.CALL):
        if domain is DEFINITE and not is_capital(tree.name or tree.args[0].name):
            domain = POSITIVE
        if domain != REAL:
            yield family(tree), domain
    elif tree.op is Op.VARYING:
        yield from restrict(tree.args[0], domain)
    elif domain.kind in ("integer", "size") and tree.op in (Op.ADD, Op.MUL, Op.NEG):
        for part in tree.args:
            yield from restrict(part, COUNT)
    elif domain.low < 0 or domain.high < math.inf:
        return
    elif tree.op is Op.ADD and tree.args[0] == ONE and tree.args[1].op is Op.NEG:
        yield from restrict(tree.args[1].args[0], UNIT)
    elif (tree.op in (Op.MUL, Op.DIV) and not any(a.op is Op.TRANSPOSE for a in tree.args)) or (
        tree.op is Op.ADD and domain is DEFINITE and not tree.has(Op.NEG)
    ):
        for part in tree.args:
            yield from restrict(part, domain)
    elif tree.op is Op.POW and (integer_value(tree.args[1]) or 1) % 2:
        yield from restrict(tree.args[0], domain)
    elif tree.op is Op.PRODUCT or (tree.op is Op.FUNCTION and tree.name == "kronecker"):
        for part in tree.args[: 1 if tree.op is Op.PRODUCT else 2]:
            yield from restrict(part, domain)
    elif tree.op is Op.BARS or (tree.op is Op.FUNCTION and tree.name == "det"):
        inner = [n for n in tree.args[0].find(Op.SYMBOL) if is_capital(n.name)]
        if len(inner) == 1 and letter(inner[0].name) not in "XYZJ":
            yield from restrict(tree.args[0], DEFINITE)


def _function(node: Node) -> Iterator[Hint]:
    if node.name in ("log", "sqrt"):
        for arg in node.args:
            yield from restrict(arg, POSITIVE)
    elif node.name in ("gamma", "beta", "digamma", "lower_gamma", "upper_gamma", "multigamma"):
        for member in node.free:
            yield family(member), POSITIVE
    elif node.name == "incomplete_beta":
        yield from restrict(node.args[0], UNIT)
    elif node.name in ("factorial", "binomial", "multinomial"):
        for arg in node.args:
            yield from restrict(arg.args[0] if arg.op is Op.SEQUENCE else arg, COUNT)
        if node.name == "binomial" and node.args[0].op is Op.SYMBOL:
            yield family(node.args[0]), SIZE
    elif node.name in ("logit", "normal_quantile"):
        yield from restrict(node.args[0], UNIT)


def _power(node: Node) -> Iterator[Hint]:
    base, exponent = node.args
    if integer_value(exponent) is None:
        yield from restrict(base, POSITIVE)


def _ranged(node: Node) -> Iterator[Hint]:
    _, _, low, high, _ = node.args
    scripts = high.subscripts
    for member in high.free | low.free:
        yield family(member), SIZE if member in high.free - scripts else INDEX


def _scripts(node: Node) -> Iterator[Hint]:
    scripts = node.args[1:] if node.op is Op.ENTRY else node.args
    for script in scripts:
        for member in script.free if script.op is not Op.SEQUENCE else ():
            is_size = node.op is Op.SPECIAL or script.op is Op.SLICE or member.name.isupper()
            yield family(member), SIZE if is_size or node.name == "block" else INDEX


def _density(node: Node) -> Iterator[Hint]:
    law = LAWS[node.name]
    yield from restrict(node.args[0], NAMED[law.support])
    for parameter, (_, domain) in zip(node.args[1:], law.parameters, strict=True):
        yield from restrict(parameter, NAMED[domain])


def _relation(node: Node) -> Iterator[Hint]:
    left, right = node.args
    if node.name == r"\sim" and right.op is Op.DENSITY:
        yield from restrict(left, NAMED[LAWS[right.name].support])


def _test(node: Node) -> Iterator[Hint]:
    """What is tested for equality takes few values, or the test would never succeed."""
    conditions = node.args[1::2] if node.op is Op.CASES else node.args
    tests = [t for c in conditions for t in c.find(Op.RELATION)]
    tested: dict[Family, set[int]] = {}
    for test in tests:
        if test.name not in ("=", r"\ne"):
            continue
        value = integer_value(test.args[1])
        for side in test.args:
            if side.op in (Op.SYMBOL, Op.CALL):
                tested.setdefault(family(side), set()).update((1, 2) if value is None else (value,))
    for found, values in tested.items():
        if found[0] not in "ijkl":
            values.update((0, 1) if len(values) == 1 else ())
            yield found, Domain("integer", values=tuple(sorted(values)))


def _outcomes(trees: Sequence[Node]) -> Iterator[Hint]:
    """A variable whose probability is taken at 0 and at 1, and nowhere else, is binary."""
    seen: dict[Family, set[int | None]] = {}
    calls = (n for tree in trees for n in tree.find(Op.PROBABILITY))
    for item in (item for call in calls for item in call.args[1:]):
        if item.op is Op.RELATION and item.name == "=" and item.args[0].op is Op.SYMBOL:
            seen.setdefault(family(item.args[0]), set()).add(integer_value(item.args[1]))
    for found, values in seen.items():
        if values in ({0, 1}, {-1, 1}):
            yield found, Domain("integer", values=tuple(sorted(v or 0 for v in values)))


def _integral(node: Node) -> Iterator[Hint]:
    _, variable, low, high = node.args
    if low == ZERO and high in (INFINITY, ONE):
        yield from restrict(variable, POSITIVE if high == INFINITY else UNIT)


_HINTS = {
    Op.FUNCTION: _function,
    Op.POW: _power,
    **dict.fromkeys(RANGED, _ranged),
    **dict.fromkeys((Op.SYMBOL, Op.ENTRY, Op.SPECIAL), _scripts),
    Op.DENSITY: _density,
    Op.RELATION: _relation,
    Op.INDICATOR: _test,
    Op.CASES: _test,
    Op.INTEGRAL: _integral,
}
