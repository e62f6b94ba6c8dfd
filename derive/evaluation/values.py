"""Values in evaluation.

A value is a scalar, or an array whose last two axes are rows and columns. Each axis before those
belongs to an enclosing integral, average or derivative, the innermost first, so that one pass over
a tree evaluates it at every node of a rule.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

Value = Any
Index = tuple[int | str, ...]
Slot = tuple[str, Index, bool]  # a symbol's plain name, its scripts, and whether it is an array

_ONE = 1


class NotEvaluable(ValueError):
    """A tree that has no value that we can compute. The message names the construct."""


class NoValue(ArithmeticError):
    """The model lies outside an expression's domain, as where a sum would run backwards."""


class TooCostly(NotEvaluable):
    def __init__(self) -> None:
        super().__init__("it is too costly to evaluate")


class Misfit(NotEvaluable):
    """Shapes that do not conform, as after an edit that was made with no regard for them."""

    def __init__(self) -> None:
        super().__init__("its parts do not fit together")


def require_alike(*values: Value) -> None:
    """Raises Misfit unless all the arrays among `values` have one shape."""
    if len({dims(value) for value in values} - {(1, 1)}) > 1:
        raise Misfit


def square(value: Value) -> Value:
    rows, columns = dims(value)
    if rows != columns:
        raise Misfit
    return value


def dims(value: Value) -> tuple[int, int]:
    return value.shape[-2:] if type(value) is np.ndarray else (1, 1)


def is_scalar(value: Value) -> bool:
    return type(value) is not np.ndarray or value.shape[-2:] == (1, 1)


def tidy(value: Value) -> Value:
    """An array with one entry as that entry."""
    return value.flat[0] if type(value) is np.ndarray and value.size == 1 else value


def lifted(value: Value) -> Value:
    """`value` as an array, with rows and columns."""
    if type(value) is np.ndarray:
        return value
    return np.array(value, float if isinstance(value, float) else object, ndmin=2)


def transposed(value: Value) -> Value:
    return value.swapaxes(-1, -2) if type(value) is np.ndarray else value


def total(value: Value) -> Value:
    """The sum of the entries."""
    if type(value) is not np.ndarray:
        return value
    if value.ndim == 2:
        return np.add.reduce(value, None)
    return tidy(np.add.reduce(value, (-2, -1), keepdims=True))


def entry(value: Value, indices: Sequence[int]) -> Value:
    """An entry, counted from 1; one index of a matrix gives that row as a vector."""
    rows, columns = dims(value)
    if len(indices) == 1 and (rows == 1 or columns == 1):
        indices = (indices[0], 1) if columns == 1 else (1, indices[0])
    if not all(
        1 <= index <= length for index, length in zip(indices, (rows, columns), strict=False)
    ):
        raise NotEvaluable("an index is out of range")
    row = lifted(value)[..., indices[0] - 1 : indices[0], :]
    return tidy(row[..., indices[1] - 1 : indices[1]]) if len(indices) > 1 else transposed(row)


def on_new_axis(points: Value, depth: int) -> Value:
    """A list of scalars, or of arrays, along a new axis outside `depth` others."""
    trailing = points.shape[1:] or (1, 1)
    return points.reshape(len(points), *(1,) * depth, *trailing)


def joined(blocks: Sequence[Value], axis: int) -> Value:
    """Blocks side by side (axis -1) or one above another (axis -2)."""
    arrays = [lifted(block) for block in blocks]
    across = -3 - axis
    if len({array.shape[across] for array in arrays}) > 1:
        raise NotEvaluable("blocks do not fit together")
    if len(batches := {array.shape[:-2] for array in arrays}) > 1:
        batch = np.broadcast_shapes(*batches)
        arrays = [
            a if a.shape[:-2] == batch else np.broadcast_to(a, batch + a.shape[-2:]) for a in arrays
        ]
    return np.concatenate(arrays, axis=axis)


def _matmul(left: Value, right: Value) -> Value:
    if left.shape[-1] != right.shape[-2]:
        raise Misfit
    return left.dot(right) if left.ndim == right.ndim == 2 else left @ right  # twice as quick


def product(factors: Sequence[Value], *, dot: bool = False) -> Value:
    """The product in order, in which any run that comes to a scalar commutes."""
    scale: Value = _ONE
    stack: list[Value] = []
    for factor in factors:
        if type(factor) is not np.ndarray or factor.shape[-2:] == (1, 1):
            scale = factor if scale is _ONE else scale * factor
        elif stack and stack[-1].shape[-1] > 1 and factor.shape[-2] > 1:
            merged = _matmul(stack.pop(), factor)
            if merged.shape[-2:] == (1, 1):
                scale = tidy(merged) if scale is _ONE else scale * tidy(merged)
            else:
                stack.append(merged)
        else:
            stack.append(factor)
    if not stack:
        return scale
    if dot and len(stack) == 2 and stack[0].shape[-1] == stack[1].shape[-1] == 1:
        require_alike(*stack)
        return total(stack[0] * stack[1]) * scale
    result = stack[0]
    for factor in stack[1:]:
        result = _matmul(result, factor)
    return result if scale is _ONE else result * scale
