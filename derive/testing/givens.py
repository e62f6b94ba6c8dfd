"""What is given, as tests of a point. A given that can be put to no use is refused."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.context.givens import bounds, counted, listed, number_set
from derive.derivations.domains import Covariance, Integer, Vector
from derive.expression.names import plain
from derive.expression.substitution import substitute
from derive.expression.tree import ABSENT, ZERO, Node, Op, function, number, relation
from derive.testing.errors import UnusableTruth
from derive.testing.laws import NamedLaw
from derive.testing.reading import Formula, Given
from derive.testing.space import Floats
from derive.testing.truth import Truth
from derive.tex.printer import to_tex
from derive.tex.vocabulary import EQUALS, ORDERS
from numeric.arithmetic import FLOAT64

_CLOSED = {"<": r"\le", ">": r"\ge"}


def unusable(given: Given, reason: str) -> UnusableTruth:
    return UnusableTruth(f"cannot use the given {given.tex}: {reason}")


class Conditions:
    """The tests that `formula.given` amounts to. Raises UnusableTruth.

    `sizes` are those that the truth takes from the data. `continuous` is an argument that is drawn
    from a density: it is on a boundary only by rounding, so a boundary counts as inside.
    """

    def __init__(
        self,
        formula: Formula,
        sizes: Mapping[Node, int] | None = None,
        *,
        continuous: Node = ABSENT,
    ) -> None:
        self._tests: list[Truth] = []
        values = {symbol: number(size) for symbol, size in (sizes or {}).items()}
        for given in formula.given:
            named = replace(formula, tex=f"the given {given.tex}", written=())
            try:
                tests = [substitute(test, values) for test in _tests(given, named)]
                if continuous:
                    tests = [_closure(test, given, continuous) for test in tests]
                self._tests += [Truth(named, Node(Op.INDICATOR, (test,)), test) for test in tests]
            except UnusableTruth:
                # A result also states facts about symbols that only its derivation has.
                if given.is_users:
                    raise

    def __bool__(self) -> bool:
        return bool(self._tests)

    def hold(self, columns: Sequence[Floats], count: int) -> NDArray[np.bool_]:
        """At each of `count` points. There is a column an argument."""
        holds = np.full(count, True)
        for test in self._tests if count else ():
            holds &= test(columns, FLOAT64).reshape(count if columns else 1, -1).all(axis=1)
        return holds


def _tests(given: Given, formula: Formula) -> list[Node]:
    stated = given.relation
    if not stated:
        raise unusable(given, "write definitions and relations that all hold, such as x > 0")
    sign, (left, right) = stated.name, stated.args
    if sign in EQUALS:
        return [relation("=", left, right)]
    if sign in ORDERS or sign == r"\ne":
        return [stated]
    if sign == r"\in":
        return _membership(left, right, given, formula)
    if sign == r"\notin" and (right.op is Op.TUPLE or right.op is Op.NUMBER):
        inside = Node(Op.LOGIC, tuple(_membership(left, right, given, formula)), "and")
        return [Node(Op.LOGIC, (inside,), "not")]
    if sign in (r"\succ", r"\succeq") and (right == ZERO or right.name == "zeros"):
        return _definite(left, given, formula)
    if sign == r"\sim":
        if right.op is not Op.DENSITY or left not in (a.symbol for a in formula.arguments):
            raise unusable(given, "a law must be a named one, for a symbol that has a domain")
        NamedLaw(formula, right.with_args([left, *right.args[1:]]))  # or it cannot be drawn from
        return []
    raise unusable(given, f"points cannot be chosen by this use of {sign}")


def _membership(member: Node, collection: Node, given: Given, formula: Formula) -> list[Node]:
    if collection.op is Op.POW:
        base, size = collection.args
        sizes = size.args if size.op is Op.MUL else (size,) * (1 + (base.name == r"\mathbb{S}"))
        return _shape(member, sizes, given, formula) + _membership(member, base, given, formula)
    if collection.op is Op.NUMBER:  # braces around one number are read as brackets
        return [relation("=", member, collection)]
    stated = relation(r"\in", member, collection)
    if items := listed(stated):
        if not any(item.op in (Op.SEQUENCE, Op.ELLIPSIS) for item in items):
            return [Node(Op.LOGIC, tuple(relation("=", member, item) for item in items), "or")]
        if ends := counted(stated):
            return _whole(member, given, formula) + [end.relation for end in ends]
        raise unusable(given, "a list with dots must be of whole numbers in a row")
    if ends := bounds(stated):
        return [end.relation for end in ends]
    if (named := number_set(stated)) is None:
        raise unusable(given, f"the set {to_tex(collection)} is not known")
    signed = [bound.relation for bound in named.bounds]
    match named.kind:
        case "integer":
            return _whole(member, given, formula) + signed
        case "definite":
            return _definite(member, given, formula)
        case "symmetric":
            return [relation("=", member, Node(Op.TRANSPOSE, (member,)))]
    Truth(formula, member)  # or it has no value
    return signed


def _shape(member: Node, sizes: Sequence[Node], given: Given, formula: Formula) -> list[Node]:
    """Sizes that are only letters were matched with the data when the truth was shaped."""
    truth = Truth(formula, member)
    shape = truth.shape[len(truth.indices) :]
    if len(sizes) > len(shape):
        sizes = [size for size in sizes if size != number(1)]
    if len(sizes) != len(shape):
        raise unusable(given, f"the domains give {to_tex(member)} the shape {shape}")
    arguments = {argument.symbol for argument in formula.arguments}
    pairs = zip(sizes, map(number, shape), strict=True)
    return [
        relation("=", *pair) for pair in pairs if pair[0] != pair[1] and pair[0].free <= arguments
    ]


def _whole(member: Node, given: Given, formula: Formula) -> list[Node]:
    domain = _domain_of(member, formula)
    if domain is None:
        return [relation("=", function("floor", member), member)]
    if not isinstance(domain, Integer):
        raise unusable(given, f"give {to_tex(member)} a domain of Integer")
    return []


def _definite(member: Node, given: Given, formula: Formula) -> list[Node]:
    if not isinstance(_domain_of(member, formula), Covariance):
        raise unusable(given, f"give {to_tex(member)} a domain of Covariance")
    return []


def _domain_of(member: Node, formula: Formula) -> Any:
    """That of the innermost entries, if `member` is an argument or a part of one."""
    for argument in sorted(formula.arguments, key=lambda argument: -len(argument.symbol.args)):
        symbol, domain = argument.symbol, argument.domain
        is_named = member.op is Op.SYMBOL and plain(member.name) == plain(symbol.name)
        if is_named and member.args[: len(symbol.args)] == symbol.args:
            while isinstance(domain, Vector):
                domain = domain.entries
            return domain
    return None


def _closure(test: Node, given: Given, drawn: Node) -> Node:
    if test.op is Op.LOGIC:
        return test if test.name == "not" else test.map(lambda part: _closure(part, given, drawn))
    if test.name == "=" and any(plain(symbol.name) == plain(drawn.name) for symbol in test.free):
        raise unusable(given, "a continuous draw meets an equation always or never")
    return relation(_CLOSED.get(test.name, test.name), *test.args)
