"""Limits as a step goes to zero: derivatives and Richardson extrapolation."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from numeric.arithmetic import FLOAT64, Arithmetic, Value

# The gap between two estimates is only a guide to the error of either.
SAFETY = 4


def stencil(arithmetic: Arithmetic, depth: int) -> tuple[Value, Value]:
    """Offsets and weights with f'(x) ~ sum(weights * f(x + offsets)), for f of unit scale.

    The step balances truncation against the rounding of `depth` nested differentiations.
    """
    if arithmetic is FLOAT64:
        offsets, weights, divisor = [-2, -1, 1, 2], [1, -8, 8, -1], 12
    else:
        offsets, weights, divisor = [-1, 1], [-1, 1], 2
    order = len(offsets)
    steps_per_unit = 2 ** math.ceil((arithmetic.digits + 1) * math.log2(10) / (order + depth))
    with arithmetic.active():
        return (
            arithmetic.array(offsets) / steps_per_unit,
            arithmetic.array(weights) * steps_per_unit / divisor,
        )


def magnitude(arithmetic: Arithmetic, value: Value) -> float:
    """The largest absolute entry as a float, with NaN counted as infinite."""
    size = float(np.abs(arithmetic.to_float(value)).max())
    return math.inf if math.isnan(size) else size


def extrapolate(
    arithmetic: Arithmetic, steps: Sequence[Value], values: Sequence[Value]
) -> tuple[Value, float]:
    """The limit at step 0 of values that are smooth in the step, and an estimate of its error.

    Steps should shrink geometrically. The error is absolute, and the largest over an array.
    """
    if len(steps) != len(values) or len(steps) < 2:
        raise ValueError("steps and values must have one length, of at least 2")
    with arithmetic.active():
        order = sorted(range(len(steps)), key=lambda i: abs(steps[i]))
        steps = [arithmetic.number(steps[i]) for i in order]
        column = [values[i] for i in order]
        limit, error = column[0], math.inf
        rounding = arithmetic.epsilon * magnitude(arithmetic, limit)
        # Neville's scheme. Only estimates that use the smallest step are candidates, since
        # coarse steps can agree with each other on a function that diverges.
        for degree in range(1, len(steps)):
            gap = magnitude(arithmetic, column[0] - column[1])
            column = [
                near + (near - far) * arithmetic.divide(steps[i], steps[i + degree] - steps[i])
                for i, (near, far) in enumerate(pairwise(column))
            ]
            if gap < error:
                limit, error = column[0], gap
        return limit, SAFETY * (error + rounding)
