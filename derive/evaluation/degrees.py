"""The degree of a polynomial, which says whether a rule for averages is exact for it."""

from __future__ import annotations

import math
from collections.abc import Set

from derive.context.domains import Family, family
from derive.expression.tree import Node, Op, integer_value

_LINEAR = (Op.ADD, Op.NEG, Op.SUM, Op.TRANSPOSE, Op.MATRIX, Op.TUPLE, Op.ENTRY)


def degree(tree: Node, variables: Set[Family]) -> float:
    """A bound on its degree in `variables`; infinite for what is no polynomial."""
    if variables.isdisjoint(map(family, tree.free)):
        return 0
    if tree.op is Op.SYMBOL:
        return 1
    degrees = [degree(arg, variables) for arg in tree.args]
    if tree.op in _LINEAR or (tree.op is Op.FUNCTION and tree.name == "tr"):
        return max(degrees)
    if tree.op is Op.MUL or (tree.op is Op.DIV and not degrees[1]):
        return sum(degrees)
    exponent = integer_value(tree.args[1]) if tree.op is Op.POW else None
    return degrees[0] * exponent if exponent and exponent > 0 else math.inf
