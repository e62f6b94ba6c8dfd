"""The order of the axes that a truth's free indices give it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derive.expression.tree import Node, Op
from derive.tex.printer import to_tex


def in_order(indices: Sequence[Node], trees: Iterable[Node]) -> list[Node]:
    """As they stand together in a subscript, in the first of `trees` that has such a one.

    With none, or with two that disagree, the order is alphabetical.
    """
    for tree in trees:
        if orders := set(_orders(tree, frozenset(indices))):
            if len(orders) == 1:
                return list(orders.pop())
            break
    return sorted(indices, key=to_tex)


def _orders(tree: Node, indices: frozenset[Node]) -> Iterator[tuple[Node, ...]]:
    if not indices.isdisjoint(tree.bound):
        return  # the letter is another index in here
    if tree.op in (Op.SYMBOL, Op.ENTRY):
        scripts = tree.args[tree.op is Op.ENTRY :]
        order = tuple(dict.fromkeys(script for script in scripts if script in indices))
        if len(order) == len(indices):
            yield order
    for part in tree.args:
        yield from _orders(part, indices)
