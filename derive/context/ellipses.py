"""Reads `a_1 + \\dots + a_n` as the sum, product or list that it abbreviates."""

from collections.abc import Sequence

from derive.expression.substitution import fresh, substitute
from derive.expression.tree import (
    ABSENT,
    INFINITY,
    ZERO,
    Node,
    Op,
    add,
    hull,
    integer_value,
    number,
    symbol,
)


def is_dots(node: Node) -> bool:
    if node.op is Op.NEG or (node.op is Op.TUPLE and not node.name):
        return all(is_dots(arg) or not arg for arg in node.args)
    return node.op is Op.ELLIPSIS


def close_ellipses(items: Sequence[Node], op: Op) -> list[Node]:
    """`items` with each run around an ellipsis as one node of kind `op`, where a pattern shows."""
    result = list(items)
    position = 1
    while position < len(result):
        is_run = is_dots(result[position]) and (op is not Op.SUM or _has_one_sign(result, position))
        if is_run and (found := _run(result, position, op)):
            first, last, node = found
            result[first : last + 1] = [node]
            position = first
        position += 1
    return result


def _has_one_sign(items: Sequence[Node], dots: int) -> bool:
    """Whether the dots are added or subtracted as the terms beside them are."""
    return len({item.op is Op.NEG for item in items[dots - 1 : dots + 2]}) == 1


def close_diagonal(rows: Sequence[Node]) -> Node | None:
    """A matrix with dots whose corners off the diagonal are 0."""
    if len(rows) < 3 or not is_dots(rows[-2]) or any(len(row.args) != len(rows) for row in rows):
        return None
    if rows[0].args[-1] != ZERO or rows[-1].args[0] != ZERO:
        return None
    entries = close_ellipses([row.args[place] for place, row in enumerate(rows)], Op.SEQUENCE)
    return Node(Op.FUNCTION, tuple(entries), "diag") if entries[0].op is Op.SEQUENCE else None


def column(items: Sequence[Node]) -> Node:
    """The matrix that has `items` one above another."""

    def row(item: Node) -> Node:
        if item.op is Op.SEQUENCE:
            return item.with_args([row(item.args[0]), *item.args[1:]])
        return Node(Op.TUPLE, (item,), span=item.span)

    return Node(Op.MATRIX, tuple(map(row, items)), span=hull(items))


def _run(items: list[Node], dots: int, op: Op) -> tuple[int, int, Node] | None:
    index = fresh(symbol("i"), [node for item in items for node in item.walk()])
    if (
        op is not Op.SEQUENCE
        and dots + 1 < len(items)
        and (falling := _falling(items, dots, op, index))
    ):
        return falling
    if dots + 1 < len(items):
        last = dots + 1
        pattern = _generalise(items[dots - 1], items[last], index)
    elif op is Op.SUM and dots >= 2:
        last = dots
        pattern = _generalise(items[dots - 2], items[dots - 1], index)
        if pattern and shift(pattern[1], 1) != pattern[2]:
            return None
        pattern = pattern and (pattern[0], pattern[2], INFINITY)
    else:
        return None
    if pattern is None:
        return None
    body, low, high = pattern
    first = dots - 1
    # Earlier terms must count up by one, or the step of the run is not known.
    if (
        first
        and (before := _generalise(items[first - 1], items[first], index))
        and before[0] == body
        and shift(before[1], 1) != low
    ):
        return None
    while first and _tidy(substitute(body, {index: shift(low, -1)})) == _tidy(items[first - 1]):
        first, low = first - 1, shift(low, -1)
    node = Node(op, (body, index, low, high, ABSENT), span=hull(items[first : last + 1]))
    return first, last, node


def _falling(items: list[Node], dots: int, op: Op, index: Node) -> tuple[int, int, Node] | None:
    """A run of numbers that counts down, as `n (n-1) \\cdots 1` does."""
    first, last = dots - 1, dots + 1
    while first and _tidy(items[first - 1]) == shift(items[first], 1):
        first -= 1
    while last + 1 < len(items) and items[last + 1] == shift(items[last], -1):
        last += 1
    if first == dots - 1 and not (
        items[last].op is Op.NUMBER and items[first].op is Op.SYMBOL and not items[first].args
    ):
        return None
    span = hull(items[first : last + 1])
    return first, last, Node(op, (index, index, items[last], items[first], ABSENT), span=span)


def _offset(node: Node) -> tuple[Node, int]:
    """`node` as a base and a whole number added to it."""
    value = integer_value(node)
    if value is not None:
        return ABSENT, value
    if node.op is Op.ADD and (value := integer_value(node.args[-1])) is not None:
        base, more = _offset(add(*node.args[:-1]))
        return base, value + more
    return node, 0


def shift(node: Node, amount: int) -> Node:
    base, value = _offset(node)
    if not base:
        return number(value + amount)
    return add(base, number(value + amount)) if value + amount else base


def _tidy(tree: Node) -> Node:
    tree = tree.map(_tidy)
    return shift(tree, 0) if tree.op is Op.ADD else tree


def _generalise(first: Node, last: Node, index: Node) -> tuple[Node, Node, Node] | None:
    """A body in `index` that is `first` at one value and `last` at another, with both values."""
    ends: list[Node] = []

    def merge(a: Node, b: Node) -> Node | None:
        if a == b:
            return a
        (base_a, offset_a), (base_b, _) = _offset(a), _offset(b)
        counts = not base_a or (base_a.op is Op.SYMBOL and not base_a.args and base_a != base_b)
        if counts and (not base_b or base_b.op is Op.SYMBOL):
            if not ends:
                ends.extend((a, b))
            amount = offset_a - _offset(ends[0])[1]
            fits = shift(ends[0], amount) == shift(a, 0) and shift(ends[1], amount) == shift(b, 0)
            return shift(index, amount) if fits else None
        if (a.op, a.name, len(a.args)) != (b.op, b.name, len(b.args)) or not a.args:
            return None
        merged = [merge(x, y) for x, y in zip(a.args, b.args, strict=True)]
        return None if None in merged else a.with_args(m for m in merged if m is not None)

    body = merge(first, last)
    return (body, ends[0], ends[1]) if body is not None and ends else None
