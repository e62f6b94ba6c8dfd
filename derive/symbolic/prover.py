"""Proves that two trees are equal, proportional, a constant apart or in order.

A proof holds wherever both sides have a value, within the domains of the setting. It needs no
numeric check before it.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from derive.context.setting import Setting
from derive.expression.tree import Node
from derive.symbolic.algebra.workspace import OutOfTime, Unsupported, working
from derive.symbolic.conversion import from_sympy, to_sympy
from derive.symbolic.goals import FORMS, Goal
from derive.symbolic.rules import Axiom, Rule

__all__ = ["Proof", "from_sympy", "prove", "to_sympy"]

_SHARE_FOR_ALL_SIZES = 0.75


@dataclass(frozen=True)
class Proof:
    """`rules` names what was applied on the way, and `axioms` what was taken without proof."""

    level: Literal["proved", "small-sizes", "none"]
    rules: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()


def prove(
    left: Node,
    right: Node,
    setting: Setting,
    *,
    form: str = "equal",
    variables: Sequence[Node] = (),
    lemmas: Sequence[tuple[Node, Node]] = (),
    conditions: Sequence[Node] = (),
    seconds: float = 2.0,
) -> Proof:
    """The best proof that `seconds` of this thread's processor time find. It never raises.

    `form` is "equal", "at_most", "less", or "proportional" or "offset" in `variables`. `lemmas`
    are equations that may be used, and `conditions` are the other relations that are given.
    """
    if form not in FORMS:
        return Proof("none")
    goal = Goal(left, right, setting, form, tuple(variables), tuple(lemmas), tuple(conditions))
    if used := _attempt(goal, seconds * _SHARE_FOR_ALL_SIZES, is_small=False):
        return Proof("proved", *used)
    if setting.shapes.dims and (
        used := _attempt(goal, seconds * (1 - _SHARE_FOR_ALL_SIZES), is_small=True)
    ):
        return Proof("small-sizes", *used)
    return Proof("none")


def _attempt(goal: Goal, seconds: float, *, is_small: bool) -> tuple[tuple[str, ...], ...] | None:
    """The rules and axioms of a proof. A fault of ours must lose a proof, never a whole run."""
    with working(seconds) as space, suppress(Unsupported, OutOfTime, Exception):
        if goal.holds(is_small=is_small):
            used = {Rule.ALGEBRA, *space.used}
            return tuple(
                tuple(item.value for item in kind if item in used) for kind in (Rule, Axiom)
            )
    return None
