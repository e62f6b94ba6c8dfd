"""Both sides of a claim in one model, and the gap between them."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from derive.evaluation.evaluator import Evaluator
from derive.evaluation.values import Misfit, NotEvaluable, Value
from numeric.arithmetic import Arithmetic, Multiprecision

_DIGITS = 40
EXACT_TOLERANCE = 1e-10

RULE_TOLERANCE = 1e-6  # where quadrature or finite differences have their own error


@cache
def high_precision() -> Arithmetic:
    return Multiprecision(_DIGITS)


class Sample(NamedTuple):
    """Both sides in one model, as floats, and the gap between them relative to their size."""

    left: Value
    right: Value
    difference: float
    size: float
    evaluator: Evaluator

    @property
    def gap(self) -> float:
        return self.difference / self.size if self.difference else 0.0

    @property
    def tolerance(self) -> float:
        return RULE_TOLERANCE if self.evaluator.approximate else EXACT_TOLERANCE


def compare(evaluate: Evaluator, left: Value, right: Value) -> Sample | None:
    """The sample of two values; a row may stand for a column, and 0 for any array of zeros."""
    arithmetic = evaluate.arithmetic
    if evaluate.is_float:
        left, right = evaluate.number(left), evaluate.number(right)
    if type(left) is type(right) is np.float64:  # the commonest case, and much quicker so
        a, b = float(left), float(right)
        gap = abs(a - b)
        return (
            Sample(left, right, gap, max(abs(a), abs(b)), evaluate) if math.isfinite(gap) else None
        )
    shapes = getattr(left, "shape", ()), getattr(right, "shape", ())
    if len(shapes[0]) > 2 or len(shapes[1]) > 2:
        raise Misfit
    if shapes[0] != shapes[1] and all(shapes):
        if shapes[0] != shapes[1][::-1] or 1 not in shapes[0]:
            raise NotEvaluable("the sides have different shapes")
        right = right.T
    ours, theirs = arithmetic.to_float(left), arithmetic.to_float(right)
    if not evaluate.is_float and not (np.isfinite(ours).all() and np.isfinite(theirs).all()):
        return None
    with arithmetic.active():
        difference = _largest(arithmetic.to_float(left - right))
    if not math.isfinite(difference):
        return None
    return Sample(ours, theirs, difference, max(_largest(ours), _largest(theirs)), evaluate)


def _largest(value: Value) -> float:
    return float(np.maximum.reduce(abs(value), None))


def is_finite(arithmetic: Arithmetic, value: Value) -> bool:
    if type(value) is np.float64:
        return math.isfinite(value)
    finite = np.isfinite(arithmetic.to_float(value))
    return bool(np.count_nonzero(finite) == finite.size)
