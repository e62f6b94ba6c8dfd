"""The small edits that undo the slips people make."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.context.ellipses import shift
from derive.context.notation import INDEX_LETTERS
from derive.expression.names import is_bold, is_capital, plain
from derive.expression.tree import (
    CALLS,
    INFINITY,
    MINUS_ONE,
    ONE,
    RANGED,
    TWO,
    Node,
    Op,
    add,
    divide,
    function,
    integer_value,
    multiply,
    negate,
    number,
    power,
)


@dataclass(frozen=True)
class Edit:
    """`new` in place of the very node `old`.

    An edit is `telling` if no substitution or constraint would have the same effect; dropping a
    term, for one, is what a constraint that makes it vanish would do too.
    """

    old: Node
    new: Node
    what: str
    rank: int
    telling: bool = True


_VALUED = frozenset({Op.SYMBOL, Op.CONSTANT, Op.CALL, Op.BARS, Op.NORM, Op.FUNCTION, Op.MOMENT})
_VALUED |= {Op.ADD, Op.PROBABILITY, Op.SUM, Op.TRANSPOSE, Op.MATRIX, Op.ENTRY}


def edits_of(tree: Node, other: Node, symbols: Sequence[Node]) -> list[Edit]:
    """Edits of `tree`, likeliest first. What also stands in `other` is unlikely to be at fault."""
    shared = set(other.walk())
    found: list[Edit] = []
    for node, parent, bound in _places(tree, None, ()):
        is_copy = node in shared and node.size > 2
        if is_copy and parent in shared:
            continue
        found += _around(node, parent)
        if not is_copy:
            found += _within(node, bound, symbols)
    if tree.op is not Op.NEG:
        found.append(Edit(tree, negate(tree), "a sign", 1))
    return sorted(found, key=lambda edit: edit.rank)


def _places(
    node: Node, parent: Node | None, bound: tuple[Node, ...]
) -> Iterator[tuple[Node, Node | None, tuple[Node, ...]]]:
    if not node or node.op in (Op.LABEL, Op.SEPARATOR, Op.OPAQUE) or INFINITY in (node, *node.args[:1]):
        return
    yield node, parent, bound
    if node.op in (Op.SYMBOL, Op.SPECIAL, Op.INDICATOR):
        return
    if node.op in RANGED:  # most edits of a range would only empty it
        yield from _places(node.args[0], node, (*bound, *node.bound))
        return
    inner = (*bound, *node.bound)
    for place, arg in enumerate(node.args):
        is_variable = place == 1 and (node.bound or node.op is Op.DERIVATIVE)
        if not (is_variable or (node.op is Op.PROBABILITY and arg.op is Op.RELATION) or (place == 0 and (node.op in CALLS or node.op is Op.MOMENT))):
            yield from _places(arg, node, inner)


def _around(node: Node, parent: Node | None) -> Iterator[Edit]:
    """Edits that keep `node` whole."""
    place = parent.op if parent else None
    if node.op is Op.NEG:
        yield Edit(node, node.args[0], "a sign", 0)
    elif place is Op.ADD or (place in (Op.FUNCTION, Op.POW) and node.op in (Op.MUL, Op.DIV)):
        yield Edit(node, negate(node), "a sign", 0 if place is Op.ADD else 2)
    if (place is Op.PROBABILITY and node.op is Op.SYMBOL) or (place in RANGED and parent and node is not parent.args[0]):
        return
    is_base = parent is not None and place is Op.POW and node is parent.args[0]
    if node.op in _VALUED or (node.op in (Op.MUL, Op.DIV, Op.NUMBER) and place in (Op.MUL, Op.ADD, Op.DIV)):
        if not is_base and node != ONE and not (place is Op.DERIVATIVE and node.op is Op.SYMBOL):
            yield Edit(node, power(node, TWO), "a missing square", 3)
            yield Edit(node, power(node, MINUS_ONE), "a missing inverse", 3)
    if place in (Op.ADD, Op.NEG, None) and node.op is not Op.NEG:
        yield Edit(node, multiply(TWO, node), "a missing factor", 4)
        yield Edit(node, divide(node, TWO), "a missing factor", 4)
    if node.op in (Op.PROBABILITY, Op.SUM) and place in (Op.MUL, Op.ADD, Op.SUM, Op.MOMENT):
        yield Edit(node, function("log", node), "a missing logarithm", 5)
    if node.op is Op.SYMBOL and place is Op.MUL and (is_bold(node.name) or is_capital(node.name)):
        yield Edit(node, Node(Op.TRANSPOSE, (node,)), "a missing transpose", 6, telling=False)


def _within(node: Node, bound: tuple[Node, ...], symbols: Sequence[Node]) -> Iterator[Edit]:
    match node.op:
        case Op.NUMBER if (value := integer_value(node)) is not None:
            for new in dict.fromkeys((value - 1, value + 1, 2 * value, value // 2)):
                if new != value and (new > 0 or value == 1):
                    yield Edit(node, number(new), "a number", 1 if new else 5, telling=bool(new and value))
        case Op.POW:
            yield Edit(node, node.args[0], "an exponent", 2)
            if integer_value(node.args[1]) is None:
                yield Edit(node.args[1], negate(node.args[1]), "a sign", 2)
        case Op.DIV:
            yield Edit(node, node.with_args(node.args[::-1]), "a fraction upside down", 3)
            yield Edit(node, node.args[0], "a denominator", 4, telling=not node.args[1].free)
        case Op.TRANSPOSE:
            yield Edit(node, node.args[0], "a transpose", 6, telling=False)
        case Op.SUM | Op.PRODUCT:
            yield from _ranged(node)
        case Op.ADD | Op.MUL:
            yield from _parts(node)
        case Op.FUNCTION if node.name in ("sqrt", "log", "exp"):
            yield Edit(node, node.args[0], f"a stray {node.name}", 5)
        case Op.SYMBOL:
            yield from _symbol(node, bound, symbols)


def _ranged(node: Node) -> Iterator[Edit]:
    low, high = node.args[2:4]
    other = Op.SUM if node.op is Op.PRODUCT else Op.PRODUCT
    yield Edit(node, Node(other, node.args), "a sum for a product", 3)
    for end in (low, high):
        if end and end != INFINITY:
            for amount in (-1, 1, -2, 2)[: 4 if end.op is Op.ADD else 2]:
                yield Edit(end, shift(end, amount), "the range of a sum", 5, telling=abs(amount) == 2)


def _parts(node: Node) -> Iterator[Edit]:
    join = add if node.op is Op.ADD else multiply
    for place, part in enumerate(node.args):
        rest = (*node.args[:place], *node.args[place + 1 :])
        what = "an extra term" if node.op is Op.ADD else "an extra factor"
        yield Edit(node, join(*rest), what, 4 if not part.free else 8, telling=not part.free and not part.has(Op.CALL))
        if node.op is Op.MUL and part.op is Op.ADD:
            yield from _misplaced_brackets(node, place)
        if node.op is Op.MUL and place:
            split = add(multiply(*node.args[:place]), multiply(*node.args[place:]))
            if part.size > 3:
                yield Edit(node, split, "a missing plus sign", 6)


def _misplaced_brackets(product: Node, place: int) -> Iterator[Edit]:
    """A factor before a sum that belongs to one of its terms only."""
    terms = product.args[place].args
    for outside in range(min(place, 2)):
        for which in (0, len(terms) - 1):
            scaled = multiply(product.args[outside], terms[which])
            factors = list(product.args)
            factors[place] = add(*terms[:which], scaled, *terms[which + 1 :])
            del factors[outside]
            yield Edit(product, multiply(*factors), "a misplaced bracket", 5)


def _symbol(node: Node, bound: tuple[Node, ...], symbols: Sequence[Node]) -> Iterator[Edit]:
    indices = [v for v in bound if not v.args]
    indices += [s for s in symbols if s.name in INDEX_LETTERS and s not in indices]
    for place, script in enumerate(node.args):
        for index in indices:
            if script.op is Op.SYMBOL and script != index:
                scripts = (*node.args[:place], index, *node.args[place + 1 :])
                yield Edit(node, node.with_args(scripts), "an index", 5, telling=False)
    for other in symbols:
        if other != node and other.name not in INDEX_LETTERS:
            is_indexed = plain(other.name) == plain(node.name) and any(other.args == (*node.args, index) for index in bound)
            yield Edit(node, other, "a missing index" if is_indexed else "a symbol", 5 if is_indexed else 7, telling=is_indexed)
