"""Our own formulas, such as a named density, evaluated apart from the document's symbols."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from derive.context.calls import template
from derive.evaluation.values import Slot, Value
from derive.expression.tree import Node, Op

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_PRIVATE = "_"  # no name in a document begins with it


@cache
def _private(tex: str) -> Node:
    def renamed(tree: Node) -> Node:
        name = _PRIVATE + tree.name if tree.op is Op.SYMBOL else tree.name
        return Node(tree.op, tuple(map(renamed, tree.args)), name) if tree else tree

    return renamed(template(tex))


def formula_value(evaluate: Evaluator, tex: str, values: Mapping[str, Value]) -> Value:
    """The value of `tex`, with `values` for its symbols."""
    formula = _private(tex)
    evaluate.charge(formula.size)
    bound: dict[Slot, Value] = {
        (_PRIVATE + name, (), is_array): value
        for name, value in values.items()
        for is_array in (False, True)
    }
    with evaluate.binding(bound):
        return evaluate(formula)
