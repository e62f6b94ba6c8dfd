"""The value of a scalar expression as a short formula, to show in place of a wrong one."""

from __future__ import annotations

import time

from derive.context.setting import Setting
from derive.expression.tree import INFINITY, Node, Op
from derive.symbolic.algebra.workspace import OutOfTime
from derive.symbolic.deadlines import before
from derive.symbolic.fallback import is_small_scalar

_SECONDS = 0.5
_LARGEST_FORMULA = 40  # nodes
_UNKNOWN = (Op.CALL, Op.PROBABILITY, Op.VARYING, Op.STANDARDISED)
_NOT_WORKED_OUT = (Op.MOMENT, Op.INTEGRAL, Op.DERIVATIVE, Op.SUM)


def simplest_form(tree: Node, setting: Setting) -> Node | None:
    """It is a guess, for the caller to check: convergence and independence are taken on trust."""
    if tree.has(*_UNKNOWN) or not is_small_scalar(tree, setting):
        return None
    # Importing SymPy must not count against the deadline.
    from derive.symbolic.recipes.values import worked_out

    try:
        found = before(time.thread_time() + _SECONDS, lambda: worked_out(tree, setting))
    except (OutOfTime, Exception):  # SymPy has no one error for giving up
        return None
    is_closed = not found.has(*_NOT_WORKED_OUT) and INFINITY not in found.walk()
    return found if is_closed and found.size <= _LARGEST_FORMULA else None
