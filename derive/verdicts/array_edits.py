"""The edits that undo slips with matrices: of order, transposes and inverses."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.expression.names import is_bold, is_capital, letter
from derive.expression.tree import (
    MINUS_ONE,
    Node,
    Op,
    multiply,
    power,
)
from derive.verdicts.edit_kinds import Edit

_OBLONG = frozenset({"X", "W", "U", "V", "J", "Z", r"\Phi"})


def may_be_array(member: Node) -> bool:
    return is_bold(member.name) or is_capital(member.name)


def is_oblong(node: Node) -> bool:
    """Whether its letter is one for data or weights, which nobody takes to be symmetric."""
    return node.op is Op.SYMBOL and letter(node.name) in _OBLONG


def reorderings(tree: Node) -> Iterator[Edit]:
    """The edits that change only the shapes in a product."""
    for node in tree.find(Op.MUL):
        yield from (*_swaps(node), *_turned_ends(node))
        for factor in node.args:
            if factor.op is Op.TRANSPOSE:
                yield Edit(factor, factor.args[0], "a transpose", 6)
            elif factor.op in (Op.SYMBOL, Op.ADD):
                yield Edit(factor, Node(Op.TRANSPOSE, (factor,)), "a missing transpose", 6)


def _swaps(product: Node) -> Iterator[Edit]:
    for place, (first, second) in enumerate(pairwise(product.args)):
        arrays = [
            any(map(may_be_array, factor.free)) or factor.has(Op.TRANSPOSE)
            for factor in (first, second)
        ]
        if all(arrays) and first != second:
            factors = [*product.args[:place], second, first, *product.args[place + 2 :]]
            is_gram = any(
                a.op is Op.TRANSPOSE and a.args[0] == b
                for a, b in ((first, second), (second, first))
            )
            yield Edit(product, multiply(*factors), "factors in the wrong order", 5, is_gram)


def _turned_ends(product: Node) -> Iterator[Edit]:
    """`A S A^T` for `A^T S A`, or an outer product for an inner one, and the other way about."""
    first, *middle, last = product.args
    if any(a.op is Op.TRANSPOSE and a.args[0] == b for a, b in ((first, last), (last, first))):
        yield Edit(product, multiply(last, *middle, first), "a misplaced transpose", 5)


def _inverted_runs(product: Node) -> Iterator[Edit]:
    """The inverse of a run such as `X^T W X`, whose brackets the tree of a product lacks."""
    factors = product.args
    for start, first in enumerate(factors):
        if first.op is Op.TRANSPOSE and first.args[0] in factors[start:]:
            end = factors.index(first.args[0], start) + 1
            if end - start < len(factors):
                inverse = power(multiply(*factors[start:end]), MINUS_ONE)
                new = multiply(*factors[:start], inverse, *factors[end:])
                yield Edit(product, new, "a missing inverse", 3)


def of_product(product: Node) -> Iterator[Edit]:
    yield from (*_swaps(product), *_inverted_runs(product), *_turned_ends(product))
