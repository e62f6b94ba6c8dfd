"""Special functions on floats, which avoid importing scipy.special for a few values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from numeric.arithmetic.base import Value

Function = Callable[..., Value]

# Looping over this many values costs a small fraction of importing scipy.special.
_LOOP_LIMIT = 2048


def special() -> Any:
    """scipy.special, imported on first use."""
    import scipy.special

    return scipy.special


def by_size(scalar: Callable[..., float], vectorised: Function | None = None) -> Function:
    """Of one or two arguments: `scalar` on scalars and small arrays, `vectorised` on large ones."""

    def guarded(*args: float) -> float:
        try:
            return scalar(*args)
        except (ValueError, ZeroDivisionError):
            return math.nan
        except OverflowError:
            return math.inf

    def function(*args: Value) -> Value:
        if type(args[0]) is not np.ndarray and type(args[-1]) is not np.ndarray:
            return np.float64(guarded(*args))
        arrays = args if len(args) == 1 else np.broadcast_arrays(*args)
        if vectorised is not None and arrays[0].size > _LOOP_LIMIT:
            return vectorised(*args)
        if arrays[0].ndim == 1:
            return np.array(list(map(guarded, *map(np.ndarray.tolist, arrays))), float)
        values = map(guarded, *[array.ravel().tolist() for array in arrays])
        return np.fromiter(values, float).reshape(arrays[0].shape)[()]

    return function


def _scalar_beta(a: float, b: float) -> float:
    if min(a, b) > 1e-100 and a + b < 170:
        return math.gamma(a) / math.gamma(a + b) * math.gamma(b)
    return float(_array_beta(a, b))


def _array_beta(a: Value, b: Value) -> Value:
    return np.where(_is_pole(a) | _is_pole(b), np.nan, special().beta(a, b))


def _is_pole(x: Value) -> Value:
    return (x <= 0) & (x == np.floor(x))


def _scalar_binomial(n: float, k: float) -> float:
    if k % 1 != 0:
        return math.nan if _is_pole(n + 1) else float(special().binom(n, k))
    if k < 0:
        return 0.0
    if n % 1 == 0 and n < 0:
        return (-1.0 if k % 2 else 1.0) * float(binomial(k - n - 1, k))
    if n % 1 == 0:
        # C(2k, k) is past the largest float well before k = 600.
        return math.inf if min(k, n - k) > 600 else float(math.comb(int(n), int(k)))
    if k <= 200:
        return math.prod(((n - i) / (i + 1) for i in range(int(k))), start=1.0)
    return float(special().binom(n, k))


def _scalar_normal_quantile(p: float) -> float:
    from statistics import NormalDist

    return math.copysign(math.inf, p - 0.5) if p in (0, 1) else NormalDist().inv_cdf(p)


def _array_gamma(x: Value) -> Value:
    return np.where(x == 0, np.nan, special().gamma(x))


def polygamma(n: Value, x: Value) -> Value:
    """The n-th derivative of the digamma function."""
    return np.where(_is_pole(x), np.nan, special().polygamma(n, x))[()]


def sigmoid(x: Value) -> Value:
    """1/(1 + e^-x), without overflow."""
    return np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x)))


def upper_gamma(s: Value, x: Value) -> Value:
    """The integral of t^(s-1) e^-t from x to infinity."""
    return np.where(s == 0, special().exp1(x), special().gammaincc(s, x) * gamma(s))[()]


def _scalar_besseli(v: float, x: float) -> float:
    if not (0 <= v < 30 and abs(x) < 12 and (x >= 0 or v % 1 == 0)):
        return float(special().iv(v, x))
    # The terms of the series have one sign, so nothing cancels.
    terms = [(x / 2) ** v / math.gamma(v + 1)]
    while abs(terms[-1]) > 1e-18 * abs(terms[0]):
        terms.append(terms[-1] * x * x / (4 * len(terms) * (len(terms) + v)))
    return math.fsum(terms)


def scaled_besseli(v: Value, x: Value) -> Value:
    """I_v(x) e^-|x|."""
    # The general routine gives NaN past x = 1e9, and the routines for orders 0 and 1 do not.
    if np.ndim(v) == 0 and v in (0, 1):
        return special().i1e(x) if v else special().i0e(x)
    return special().ive(v, x)


gamma = by_size(math.gamma, _array_gamma)
loggamma = by_size(math.lgamma, lambda x: special().gammaln(x))
beta = by_size(_scalar_beta, _array_beta)
binomial = by_size(_scalar_binomial)
besseli = by_size(_scalar_besseli, lambda v, x: special().iv(v, x))
erf = by_size(math.erf, lambda x: special().erf(x))
erfc = by_size(math.erfc, lambda x: special().erfc(x))
normal_quantile = by_size(_scalar_normal_quantile, lambda p: special().ndtri(p))
