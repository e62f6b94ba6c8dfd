"""Turns what a document states about its symbols into declarations."""

from __future__ import annotations

import itertools
import math

from derive.context import domains
from derive.context.domains import REAL, Domain, family, hints
from derive.context.kinds import Kind, infer_kinds
from derive.context.prose import Description
from derive.context.setting import Declarations
from derive.context.statements import Statement
from derive.expression.names import letter
from derive.expression.tree import ABSENT, INFINITY, ONE, Node, Op, relation
from derive.tex import vocabulary as words

_SETS = {
    r"\mathbb{R}": REAL,
    "R": REAL,
    r"\mathcal{R}": REAL,
    r"\mathbb{R}^{+}": domains.POSITIVE,
    r"\mathbb{N}": domains.COUNT,
    r"\mathbb{Z}": Domain("integer"),
    r"\mathbb{Z}^{+}": Domain("integer", low=1),
    r"\mathbb{S}": Domain("symmetric"),
}
_QUALITIES = {
    "symmetric": Domain("symmetric"),
    "definite": domains.DEFINITE,
    "diagonal": Domain("diagonal", low=0),
    "orthogonal": Domain("orthogonal"),
    "positive": domains.POSITIVE,
    "integer": domains.COUNT,
    "binary": domains.BINARY,
    "one_hot": domains.ONE_HOT,
}
_LARGEST_BOUND = 50


def narrow(declared: Declarations, symbol: Node, domain: Domain) -> None:
    found = family(symbol)
    declared.domains[found] = declared.domains.get(found, REAL).meet(domain)


def describe(declared: Declarations, description: Description) -> None:
    symbol, qualities, size = description
    if size:
        _set_shape(declared, symbol, *size.args)
    elif qualities & {"matrix", "symmetric", "diagonal", "orthogonal"}:
        if "matrix" in qualities or symbol.name[-1:].isupper():
            declared.kinds[symbol.key] = Kind.MATRIX
    elif "vector" in qualities and declared.kinds.get(symbol.key) is not Kind.ROW:
        declared.kinds[symbol.key] = Kind.COLUMN
    elif "scalar" in qualities:
        declared.kinds[symbol.key] = Kind.SCALAR
    for quality in sorted(qualities & _QUALITIES.keys()):
        narrow(declared, symbol, _QUALITIES[quality])
    if "random" in qualities:
        declared.random.add(family(symbol))
        declared.constant.discard(family(symbol))
    elif "constant" in qualities:
        declared.constant.add(family(symbol))
        declared.random.discard(family(symbol))


def _set_shape(declared: Declarations, symbol: Node, rows: Node, columns: Node) -> None:
    kind = Kind.COLUMN if columns == ONE else Kind.ROW if rows == ONE else Kind.MATRIX
    declared.kinds[symbol.key] = Kind.SCALAR if rows == columns == ONE else kind
    declared.dims[symbol.key] = (_countable(rows), _countable(columns))
    for size in rows.free | columns.free:
        declared.sizes.add(family(size))


def _countable(size: Node) -> Node:
    """A size as written, unless it is a number too large to be worth modelling."""
    return ABSENT if size.op is Op.NUMBER and float(size.name) > 8 else size


def declare(declared: Declarations, statement: Statement, *, assumed: bool = False) -> None:
    """Note the shapes, ranges and laws that `statement` gives to symbols."""
    trees = [side.tree for side in statement.sides]
    is_aside = assumed or not statement.formula.display or statement.chain.role != "claim"
    is_aside = is_aside or len(statement.formula.tokens) < 40 or statement.chain.row == 0
    for place, sign in enumerate(statement.signs):
        lefts = [trees[place], *(side.tree for side in statement.subjects if place == 0)]
        right = trees[place + 1]
        for left in lefts:
            if not (left and right):
                continue
            if sign.text == r"\in":
                _membership(declared, left, right)
            elif sign.text == r"\sim":
                _law(declared, left, right, sign.note)
            elif sign.text in (r"\succ", r"\succeq") and left.op is Op.SYMBOL:
                declared.kinds[left.key] = Kind.MATRIX
                narrow(declared, left, domains.DEFINITE)
            elif sign.text == r"\perp":
                declared.independent = True
            elif sign.text in words.ORDERS and is_aside:
                _order(declared, sign.text, left, right, assumed=assumed)
            elif sign.text in words.EQUALS and place == 0:
                _constraint(declared, left, right)


def _law(declared: Declarations, left: Node, right: Node, note: str) -> None:
    variable = left.args[0] if left.op is Op.TUPLE else left
    if variable.op is Op.SYMBOL:
        declared.random.add(family(variable))
        declared.constant.discard(family(variable))
    declared.independent |= "i" in note
    for found, domain in hints([relation(r"\sim", variable, right)]):
        if domain.kind not in ("index", "size") or right.has(Op.DENSITY):
            declared.used_domains[found] = domain


def _literal(node: Node) -> float | None:
    if node.op is Op.NEG:
        value = _literal(node.args[0])
        return None if value is None else -value
    if node.op is Op.NUMBER:
        return float(node.name)
    return math.inf if node == INFINITY else None


def _membership(declared: Declarations, member: Node, collection: Node) -> None:
    if member.op not in (Op.SYMBOL, Op.CALL):
        return
    if collection.op is Op.POW and member.op is Op.SYMBOL:
        collection, size = collection.args
        is_matrix = size.op is Op.MUL and len(size.args) == 2
        _set_shape(declared, member, *(size.args if is_matrix else (size, ONE)))
        if collection.name == r"\mathbb{S}":
            _set_shape(declared, member, size, size)
    elif collection.name == r"\mathbb{R}" and member.op is Op.SYMBOL:
        declared.kinds[member.key] = Kind.SCALAR
    if collection.op is Op.SYMBOL and collection.name in _SETS:
        is_positive = any("+" in s.name or ">" in s.name or "ge" in s.name for s in collection.args)
        narrow(declared, member, _SETS[collection.name])
        if is_positive:
            narrow(
                declared, member, domains.DEFINITE if "S" in collection.name else domains.POSITIVE
            )
    elif collection.op is Op.TUPLE:
        values = [_literal(item) for item in collection.args]
        known = tuple(value for value in values if value is not None)
        if collection.name != r"\{\}":
            if len(known) == 2 == len(values):
                narrow(declared, member, Domain("real", *known))
        elif len(known) == len(values) and all(value.is_integer() for value in known):
            narrow(declared, member, Domain("integer", values=tuple(map(int, known))))
        elif (
            collection.args[0].op is Op.SEQUENCE
            and collection.args[0].args[0].op is Op.SYMBOL
            and not collection.args[0].args[0].args
        ):
            narrow(declared, member, domains.COUNT)


def _order(declared: Declarations, sign: str, left: Node, right: Node, *, assumed: bool) -> None:
    smaller, larger = (left, right) if sign in ("<", r"\le") else (right, left)
    for tree, end, is_low in (
        (larger, _literal(smaller), True),
        (smaller, _literal(larger), False),
    ):
        if end is None:
            continue
        if tree.op is Op.POW and end == 0 and is_low:
            return
        if tree.op in (Op.SYMBOL, Op.CALL) and abs(end) <= _LARGEST_BOUND:
            narrow(declared, tree, Domain(low=end) if is_low else Domain(high=end))
            return
    if assumed or smaller.op is larger.op is Op.SYMBOL:
        declared.predicates[:] = [
            p for p in declared.predicates[-8:] if p.args != (larger, smaller)
        ]
        declared.predicates.append(relation("<" if sign in "<>" else r"\le", smaller, larger))


def _constraint(declared: Declarations, left: Node, right: Node) -> None:
    if right == ONE and left.op is Op.SUM:
        body, index, low, high, condition = left.args
        if (
            body.op is Op.SYMBOL
            and body.args[-1:] == (index,)
            and not condition
            and low in (ONE, ABSENT)
        ):
            is_binary = declared.domains.get(family(body), REAL).values == (0, 1)
            kind = domains.ONE_HOT if is_binary else domains.SIMPLEX
            declared.domains[family(body)] = kind._replace(length=high)
    if right.op is Op.MUL and len(right.args) == 3 and letter(right.args[1].name) == r"\Lambda":
        basis = right.args[0]  # an eigendecomposition
        if basis.op is Op.SYMBOL and right.args[2] == Node(Op.TRANSPOSE, (basis,)):
            narrow(declared, basis, Domain("orthogonal"))
    if left.op is Op.MUL and len(left.args) == 2 and right.name == "identity":
        turned, matrix = left.args
        if matrix.op is Op.SYMBOL and turned == Node(Op.TRANSPOSE, (matrix,)):
            declared.kinds[matrix.key] = Kind.MATRIX
            if declared.domains.get(family(matrix), REAL).kind != "orthogonal":
                narrow(declared, matrix, Domain("orthonormal"))
    for one, other in ((left, right), (right, left)):
        if one.op is Op.SYMBOL and other.op is Op.TRANSPOSE and other.args[0] == one:
            declared.kinds[one.key] = Kind.MATRIX
            narrow(declared, one, Domain("symmetric"))


def note_use(declared: Declarations, statement: Statement) -> None:
    """Remember how `statement` uses its symbols, for steps that show less."""
    trees = statement.trees
    if not statement.signs and not statement.formula.display:
        trees = [tree for tree in trees if tree.op is not Op.SYMBOL]
    if not trees:
        return
    if len(trees) > 1 and all(sign.text in (*words.EQUALS, r"\sim") for sign in statement.signs):
        sign = statement.signs[0].text if statement.signs[0].text == r"\sim" else "="
        trees = [relation(sign, *pair) for pair in itertools.pairwise(trees)]
    kinds = infer_kinds(trees, declared.used_kinds | declared.kinds)
    declared.used_kinds.update(kinds)
    for found, domain in hints(trees):
        if domain.kind != "index" and not domain.values:
            declared.used_domains[found] = declared.used_domains.get(found, REAL).meet(domain)


def leave_section(declared: Declarations) -> None:
    """Letters are reused from one section to the next, so ranges and guesses end with it."""
    declared.independent = declared.increasing = False
    declared.predicates.clear()
    declared.used_kinds.clear()
    for table in (declared.used_domains, declared.domains):
        for found in [
            f
            for f, domain in table.items()
            if domain.kind not in ("definite", "symmetric", "diagonal") and -1 not in domain.values
        ]:
            del table[found]
