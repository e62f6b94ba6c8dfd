"""The small edits that undo the slips people make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.context.ellipses import shift
from derive.context.notation import INDEX_LETTERS
from derive.expression import substitution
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


class Edit(NamedTuple):
    """`new` in place of the very node `old`.

    An edit is `telling` if no substitution or constraint would have the same effect; dropping a
    term, for one, is what a constraint that makes it vanish would do too.
    """

    old: Node
    new: Node
    what: str
    rank: int
    telling: bool = True
    is_repeated: bool = False  # made wherever a part equal to `old` stands

    def applied_to(self, tree: Node) -> Node:
        change = substitution.replace_equal if self.is_repeated else substitution.replace
        return change(tree, self.old, self.new)


SYMBOL, INDEX = "a symbol", "an index"
_COUNTING = INDEX_LETTERS | {"n", "m", "N", "t"}

_VALUED = frozenset({Op.SYMBOL, Op.CONSTANT, Op.CALL, Op.BARS, Op.NORM, Op.FUNCTION, Op.MOMENT})
_VALUED |= {Op.ADD, Op.PROBABILITY, Op.SUM, Op.TRANSPOSE, Op.MATRIX, Op.ENTRY}


def edits_of(tree: Node, other: Node, symbols: Sequence[Node]) -> list[Edit]:
    """Edits of `tree`, likeliest first. What also stands in `other` is unlikely to be at fault."""
    shared = set(other.walk())
    unbound = tree.free - other.free
    found: list[Edit] = []
    for node, parent, bound in _places(tree, None, ()):
        is_copy = node in shared and node.size > 2 and not node.free & unbound
        if is_copy and parent in shared:
            continue
        found += _around(node, parent)
        if parent and parent.op in (Op.ADD, Op.NEG) and node.op is not Op.NEG:
            missing = (s for s in symbols[:3] if s not in tree.free and s.name not in _COUNTING)
            found += (
                Edit(node, multiply(s, node), "a missing factor", 8, telling=False) for s in missing
            )
        if not is_copy:
            found += _within(node, bound, symbols)
    if tree.op is not Op.NEG:
        found.append(Edit(tree, negate(tree), "a sign", 1))
    found += _everywhere(tree, found)
    return sorted(found, key=lambda edit: edit.rank)


def _places(
    node: Node, parent: Node | None, bound: tuple[Node, ...]
) -> Iterator[tuple[Node, Node | None, tuple[Node, ...]]]:
    if (
        not node
        or node.op in (Op.LABEL, Op.SEPARATOR, Op.OPAQUE)
        or INFINITY in (node, *node.args[:1])
    ):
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
        if not (
            is_variable
            or (node.op is Op.PROBABILITY and arg.op is Op.RELATION)
            or (place == 0 and (node.op in CALLS or node.op is Op.MOMENT))
        ):
            yield from _places(arg, node, inner)


def _around(node: Node, parent: Node | None) -> Iterator[Edit]:
    """Edits that keep `node` whole."""
    place = parent.op if parent else None
    if node.op is Op.NEG:
        yield Edit(node, node.args[0], "a sign", 0)
    elif place is Op.ADD or (place in (Op.FUNCTION, Op.POW) and node.op in (Op.MUL, Op.DIV)):
        yield Edit(node, negate(node), "a sign", 0 if place is Op.ADD else 2)
    if (place is Op.PROBABILITY and node.op is Op.SYMBOL) or (
        place in RANGED and parent and node is not parent.args[0]
    ):
        return
    is_base = parent is not None and place is Op.POW and node is parent.args[0]
    if (
        (
            node.op in _VALUED
            or (node.op in (Op.MUL, Op.DIV, Op.NUMBER) and place in (Op.MUL, Op.ADD, Op.DIV))
        )
        and not is_base
        and node != ONE
        and not (place is Op.DERIVATIVE and node.op is Op.SYMBOL)
    ):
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
                    yield Edit(
                        node, number(new), "a number", 1 if new else 5, telling=bool(new and value)
                    )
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
        case Op.FUNCTION if node.name in ("gamma", "digamma", "factorial"):
            for amount in (1, -1):
                yield Edit(node.args[0], shift(node.args[0], amount), "an argument off by one", 4)
        case Op.INTEGRAL:
            for other in sorted(node.free, key=repr):
                if other in symbols[:3] and not other.args:
                    yield Edit(node.args[1], other, "the variable of an integral", 6)
        case Op.CALL:
            yield from (
                Edit(node.args[0], f, SYMBOL, 7, telling=False)
                for f in symbols
                if f.name in "fgh" and f != node.args[0]
            )
        case Op.SYMBOL:
            yield from _symbol(node, bound, symbols)


def _ranged(node: Node) -> Iterator[Edit]:
    low, high = node.args[2:4]
    other = Op.SUM if node.op is Op.PRODUCT else Op.PRODUCT
    yield Edit(node, Node(other, node.args), "a sum for a product", 3)
    for index in sorted(node.args[0].free - {node.args[1]}, key=repr):
        if index.name in _COUNTING and not index.args and node.args[1] not in node.args[0].free:
            yield Edit(node.args[1], index, "the index of a sum", 3)
    inner = node.args[0]
    if inner.op is node.op and inner.args[1].op is Op.SEQUENCE and node.args[1].args:
        index = node.args[1]
        yield Edit(node, inner, "a repeated sum", 3)
        yield Edit(
            index,
            index.with_args([shift(index.args[0], -1), *index.args[1:]]),
            "the index of a sum",
            3,
        )
    for end in (low, high):
        if end and end != INFINITY:
            for amount in (-1, 1, -2, 2)[: 4 if end.op is Op.ADD else 2]:
                yield Edit(
                    end, shift(end, amount), "the range of a sum", 5, telling=abs(amount) == 2
                )


def _parts(node: Node) -> Iterator[Edit]:
    join = add if node.op is Op.ADD else multiply
    for place, part in enumerate(node.args):
        rest = (*node.args[:place], *node.args[place + 1 :])
        what = "an extra term" if node.op is Op.ADD else "an extra factor"
        yield Edit(
            node,
            join(*rest),
            what,
            4 if not part.free else 8,
            telling=not part.free and not part.has(Op.CALL),
        )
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
    indices += [s for s in symbols if s.name in _COUNTING and not s.args and s not in indices]
    for place, script in enumerate(node.args):
        for index in indices:
            if script.op is Op.SYMBOL and script != index:
                scripts = (*node.args[:place], index, *node.args[place + 1 :])
                yield Edit(node, node.with_args(scripts), INDEX, 5, telling=False)
    for other in symbols:
        if (
            other != node
            and other.name not in "fgh"
            and (other.name not in INDEX_LETTERS or node.name in INDEX_LETTERS)
        ):
            yield _swap(node, other, bound)
    if node.args:
        names = dict.fromkeys(other.name for other in symbols if other.key[1:] == node.key[1:])
        for renamed in (Node(Op.SYMBOL, node.args, name) for name in names if name != node.name):
            if renamed not in symbols:
                yield _swap(node, renamed, bound)


def _swap(node: Node, other: Node, bound: tuple[Node, ...]) -> Edit:
    is_member = plain(other.name) == plain(node.name)
    if is_member and any(other.args == (*node.args, index) for index in bound):
        return Edit(node, other, "a missing index", 5)
    return Edit(node, other, SYMBOL, 7, telling=False)


def _everywhere(tree: Node, edits: Sequence[Edit]) -> Iterator[Edit]:
    """A slip is often copied: each edit of a repeated part, made wherever that part stands."""
    counts = Counter(node for node in tree.walk() if node.op in (Op.SYMBOL, Op.POW))

    for edit in {(e.old, e.new): e for e in reversed(edits) if counts[e.old] > 1}.values():
        if edit.what in (SYMBOL, INDEX, "a missing index", "an exponent"):
            yield edit._replace(rank=edit.rank + 1, is_repeated=True)
