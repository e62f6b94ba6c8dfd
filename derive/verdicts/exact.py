"""Numbers alone, compared in balls, which neither underflow nor hide a small term."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from derive.evaluation.evaluator import FORMAL
from derive.evaluation.model import Style
from derive.expression.tree import Op
from numeric.arithmetic import Balls, NoBallVersion

if TYPE_CHECKING:
    from derive.verdicts.comparison import Trial

_INEXACT = (
    Op.INTEGRAL, Op.DERIVATIVE, Op.LIMIT, Op.BETWEEN, Op.MOMENT, Op.PROBABILITY, Op.CALL, Op.OPAQUE,
    Op.EXTREMUM, Op.INDICATOR, Op.CASES,
)  # fmt: skip
_RATIONAL = frozenset({"factorial", "binomial", "sqrt", "abs"})
_RATIONAL_BITS, _BITS = 16384, 2048
_WIDEST = 1e-60


@cache
def _balls(bits: int) -> Balls:
    return Balls(bits)


def sign_of_gap(trial: Trial) -> int | None:
    """The sign of the right side less the left; None unless both are scalars known exactly."""
    setting, sides = trial.setting, (trial.claim.left, trial.claim.right)
    if setting.free or setting.has(*_INEXACT) or any(
        node.name == "inf" for side in sides for node in side.find(Op.CONSTANT)
    ):  # fmt: skip
        return None
    left, right = map(trial.evaluator(Style(), FORMAL).value, sides)
    if type(left) is type(right) is int:
        return (right > left) - (right < left)
    if np.ndim(left) or np.ndim(right):
        return None
    names = {node.name for side in sides for node in side.find(Op.FUNCTION, Op.CONSTANT)}
    balls = _balls(_RATIONAL_BITS if names <= _RATIONAL else _BITS)
    try:
        with balls.active():
            left, right = map(trial.evaluator(Style(), FORMAL, balls).value, sides)
            gap = balls.number(right - left)
    except NoBallVersion:
        return None
    return 1 if gap > 0 else -1 if gap < 0 else 0 if gap.rad() < _WIDEST else None
