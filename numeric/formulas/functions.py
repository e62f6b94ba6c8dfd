"""Elementary functions in the current arithmetic, and the stable forms built from them."""

from collections.abc import Callable

import numpy as np

from numeric.arithmetic import Value
from numeric.formulas.precision import current


def _operator(name: str) -> Callable[..., Value]:
    return lambda *args: current().apply(name, *args)


exp = _operator("exp")
log = _operator("log")
log1p = _operator("log1p")
sqrt = _operator("sqrt")
floor = _operator("floor")
sin = _operator("sin")
cos = _operator("cos")
atan2 = _operator("atan2")
maximum = _operator("maximum")
loggamma = _operator("loggamma")
digamma = _operator("digamma")
scaled_besseli = _operator("scaled_besseli")


def pi() -> Value:
    """The circle constant."""
    return current().pi


def log_two_pi() -> Value:
    """ln(2 pi)."""
    return log(2 * pi())


def array(values: Value) -> Value:
    """`values` in the current arithmetic; a scalar stays a scalar."""
    return current().array(values)[()]


def divide(a: Value, b: Value) -> Value:
    """a/b, for a denominator that may be zero."""
    return current().divide(a, b)


def is_finite(x: Value) -> Value:
    """Elementwise; `np.isfinite` refuses mpmath's numbers."""
    return abs(x) < np.inf


def anywhere(condition: Value) -> bool:
    """`np.any`, without its overhead on a scalar."""
    return bool(np.count_nonzero(condition) if isinstance(condition, np.ndarray) else condition)


def where(condition: Value, exception: Value, otherwise: Value) -> Value:
    """`exception` where the condition holds, and `otherwise`, which has the full shape."""
    if not anywhere(condition):
        return otherwise
    chosen: Value = np.where(condition, array(exception), otherwise)
    return chosen[()]


def xlogy(x: Value, y: Value) -> Value:
    """x ln y, which is 0 at x = 0 even for y = 0."""
    return where(x == 0, 0, x * log(y))


def xlog1my(x: Value, y: Value) -> Value:
    """x ln(1 - y), which is 0 at x = 0 even for y = 1."""
    return where(x == 0, 0, x * current().apply("log1m", y))


def log1p_square(x: Value, *, vectors: bool = False) -> Value:
    """ln(1 + |x|^2) of scalars or of vectors, also where the square overflows."""
    square = dot(x, x) if vectors else x * x
    overflows = square == np.inf
    if not anywhere(overflows):
        return log1p(square)
    return where(overflows, 2 * log(length(x) if vectors else abs(x)), log1p(square))


def log_sum_exp(x: Value) -> Value:
    """ln sum(e^x) over the first axis, without overflow."""
    peak = x.max(axis=0)
    peak = where(abs(peak) == np.inf, 0, peak)
    return peak + log(exp(x - peak).sum(axis=0))


def dot(a: Value, b: Value) -> Value:
    """Inner products over the last axis."""
    return a.dot(b) if a.ndim == b.ndim == 1 else np.einsum("...i,...i->...", a, b)


def length(x: Value) -> Value:
    """Euclidean lengths over the last axis, also where their squares overflow."""
    plain = sqrt(dot(x, x))
    overflows = plain == np.inf
    if not anywhere(overflows):
        return plain
    scale = 2.0**600
    return where(overflows, sqrt(dot(x / scale, x / scale)) * scale, plain)


def identity(size: int) -> Value:
    """The identity matrix."""
    return array(np.eye(size))


def symmetrised(matrix: Value) -> Value:
    """The matrix without the asymmetry that rounding left in it."""
    return (matrix + matrix.T) / 2


def definite_inverse(matrix: Value) -> Value:
    """The inverse of a positive definite matrix, exactly symmetric."""
    whitener = current().untested_inverse(current().cholesky(matrix))
    return symmetrised(whitener.T @ whitener)


def log_determinant(matrix: Value) -> Value:
    """ln det of each matrix, without overflow; NaN unless positive definite."""
    return 2 * log_diagonal(current().cholesky(matrix))


def log_diagonal(factor: Value) -> Value:
    """ln det of each triangular matrix."""
    return total(log(factor.diagonal(0, -2, -1)))


def scatter(deviations: Value) -> Value:
    """The sum of squares of scalars, or of the outer products of rows."""
    return deviations.T @ deviations


def average(data: Value) -> Value:
    """The mean over the first axis."""
    return data.sum(axis=0) / array(len(data))


def total(x: Value) -> Value:
    """Sums over the last axis; when that is short, far faster than `sum`."""
    return np.add.reduce(x) if x.ndim == 1 else np.einsum("...i->...", x)
