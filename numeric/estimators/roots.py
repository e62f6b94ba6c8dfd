"""Solving a likelihood equation in one unknown, at any precision."""

from collections.abc import Callable

from numeric.arithmetic import Value
from numeric.formulas.precision import current


class NoConvergence(ArithmeticError):
    """An iteration did not settle within its limit."""


def find_root(function: Callable[[Value], Value], low: Value, high: Value) -> Value:
    """A root between positive ends, by the Illinois method; with no sign change, the better end."""
    old, new, at_old, at_new = low, high, function(low), function(high)
    if (at_old < 0) == (at_new < 0):
        return old if abs(at_old) < abs(at_new) else new
    for _ in range(200 + 4 * current().digits):
        if at_new == 0 or abs(new - old) <= 4 * current().resolution * new:
            return new
        point = new - (new - old) * (at_new / (at_new - at_old))
        value = function(point)
        old, at_old = (old, at_old / 2) if (value < 0) == (at_new < 0) else (new, at_new)
        new, at_new = point, value
    raise NoConvergence(f"no root was found between {low} and {high}")
