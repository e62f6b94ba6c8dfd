"""What no author would write. A fix that brings in one of these is true, but of no use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from derive.expression.tree import MINUS_ONE, ONE, TWO, ZERO, Node, Op


def _is_idle_power(node: Node) -> bool:
    return node.op is Op.POW and (node.args[1] in (ZERO, ONE) or node.args[0] == ONE)


def _is_idle_operand(node: Node) -> bool:
    if node.op is Op.DIV:
        return node.args[1] == ONE
    if node.op is Op.MUL:
        return ONE in node.args
    return node.op in (Op.ADD, Op.NEG) and ZERO in node.args


def _undoes_itself(node: Node) -> bool:
    if node.op in (Op.NEG, Op.TRANSPOSE):
        return node.args[0].op is node.op
    if node.op is Op.FUNCTION and node.args and node.args[0].op is Op.FUNCTION:
        return {node.name, node.args[0].name} == {"log", "exp"}
    is_square = node.op is Op.POW and node.args[1] == TWO
    return is_square and node.args[0].op is Op.FUNCTION and node.args[0].name == "sqrt"


def _inverts_twice(node: Node) -> bool:
    if node.op is Op.DIV:
        return _is_inverse(node.args[1])
    return _is_inverse(node) and (node.args[0].op is Op.DIV or _is_inverse(node.args[0]))


def _is_inverse(node: Node) -> bool:
    return node.op is Op.POW and node.args[1] == MINUS_ONE


def _is_numeral(node: Node) -> bool:
    if node.op in (Op.NEG, Op.DIV):
        return all(map(_is_numeral, node.args))
    return node.op is Op.NUMBER


def _has_two_coefficients(node: Node) -> bool:
    return node.op is Op.MUL and sum(map(_is_numeral, node.args)) > 1


def _cancels(node: Node) -> bool:
    """As in `x - x`: the edit has made the faulty part vanish, and has not mended it."""
    is_difference = node.op is Op.ADD and len(node.args) == 2 and node.args[1].op is Op.NEG
    return is_difference and node.args[0] == node.args[1].args[0]


_BLEMISHES: tuple[Callable[[Node], bool], ...] = (
    _is_idle_power,
    _is_idle_operand,
    _undoes_itself,
    _inverts_twice,
    _cancels,
    _has_two_coefficients,
)


def is_contorted(edited: Node, written: Node) -> bool:
    """Whether an edit has brought in a blemish; the author's own are not held against it."""
    if _is_numeral(written):  # an answer is mended by another, and not by a sum to work out
        return edited.op in (Op.ADD, Op.MUL) or edited.has(Op.POW, Op.FUNCTION)
    return bool(_blemishes(edited) - _blemishes(written))


def _blemishes(tree: Node) -> Counter[object]:
    return Counter(test for node in tree.walk() for test in _BLEMISHES if test(node))
