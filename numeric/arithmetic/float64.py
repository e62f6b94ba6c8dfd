"""Hardware floats, through NumPy."""

import math
import sys
from collections.abc import Callable
from fractions import Fraction
from operator import sub
from typing import Any

import numpy as np

from numeric.arithmetic.base import ASYMMETRY, Arithmetic, Floats, Value
from numeric.arithmetic.operators import OPERATORS

# On so few, a Python loop beats the fixed cost of NumPy's reductions.
_FEW_ENTRIES = 36
_FLOAT = np.dtype(float)


def _nearest(x: int | float | Fraction) -> np.float64:
    try:
        return np.float64(x)
    except OverflowError:
        return np.float64(math.inf if x > 0 else -math.inf)


def _floating(value: Value) -> Value:
    """Integers as floats, since NumPy would wrap them around or refuse their negative powers."""
    kind = type(value)
    if kind is np.float64:
        return value
    if kind is np.ndarray:
        return value if value.dtype is _FLOAT else value.astype(float, copy=False)
    return _nearest(value)


def _each_matrix(function: Callable[[Value], Value], matrix: Value) -> Value:
    """LAPACK refuses a whole stack for one bad matrix; give NaN for that one alone."""
    try:
        return function(matrix)
    except np.linalg.LinAlgError:
        if matrix.ndim == 2:
            return np.full(matrix.shape, np.nan)
        return np.array([_each_matrix(function, part) for part in matrix])


class Float64(Arithmetic):
    """The arithmetic whose scalars are `np.float64`."""

    epsilon = sys.float_info.epsilon
    digits = sys.float_info.dig
    pi = np.float64(math.pi)
    e = np.float64(math.e)
    inf = np.float64(math.inf)
    nan = np.float64(math.nan)

    def __repr__(self) -> str:
        return "FLOAT64"

    def __reduce__(self) -> str:
        return "FLOAT64"  # a copy or a pickle is the one instance again

    def number(self, x: int | float | str | Fraction) -> Value:
        if isinstance(x, str):
            return _nearest(Fraction(x) if "/" in x else float(x))
        return _nearest(x)

    def array(self, values: Any) -> Value:
        return np.asarray(values, dtype=float)

    def to_float(self, value: Value) -> Floats:
        return np.asarray(_floating(value))

    def divide(self, a: Value, b: Value) -> Value:
        return a / b if type(a) is type(b) is np.float64 else _floating(a) / _floating(b)

    def power(self, a: Value, b: Value) -> Value:
        return _floating(a) ** _floating(b)

    def apply(self, name: str, *args: Value) -> Value:
        operator = OPERATORS[name]
        if len(args) > 1:
            args = tuple(map(_floating, args))
        elif type(args[0]) is not np.float64:
            args = (_floating(args[0]),)
        result = operator.float64(*args)
        if operator.domain is None:
            return result
        inside = operator.domain(*args)
        if inside is np.True_ or np.count_nonzero(inside) == inside.size:
            return result
        return np.where(inside, result, np.nan)[()]

    def determinant(self, matrix: Value) -> Value:
        return np.linalg.det(matrix)

    def is_symmetric(self, matrix: Value) -> Value:
        if matrix.ndim > 2 or matrix.size > _FEW_ENTRIES:
            return super().is_symmetric(matrix)
        entries, mirrored = matrix.ravel().tolist(), matrix.ravel("F").tolist()
        if entries == mirrored:
            return np.bool_(math.isfinite(sum(entries)) or np.isfinite(matrix).all())
        gap, size = sum(map(abs, map(sub, entries, mirrored))), max(map(abs, entries))
        return np.bool_(gap <= size * ASYMMETRY < math.inf)

    def _inverse(self, matrix: Value) -> Value:
        return _each_matrix(np.linalg.inv, matrix)

    def _cholesky(self, matrix: Value) -> Value:
        return _each_matrix(np.linalg.cholesky, matrix)

    def _eigh(self, matrix: Value) -> tuple[Value, Value]:
        values, vectors = np.linalg.eigh(matrix)
        return values, vectors


FLOAT64: Arithmetic = Float64()
