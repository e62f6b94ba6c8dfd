"""Floats of any precision, through a private mpmath context."""

import math
from collections.abc import Callable
from fractions import Fraction
from threading import RLock
from typing import Any

import numpy as np

from numeric.arithmetic.base import Value
from numeric.arithmetic.boxed import Boxed
from numeric.arithmetic.operators import Operator

# mpmath's work grows with the exponent of an argument. Past 2^this, one counts as infinite.
_LARGEST_EXPONENT = 2048
# Bessel, polygamma and upper gamma functions of a higher order are refused, with NaN.
_LARGEST_ORDER = 2048


def _private_context(digits: int) -> Any:
    import mpmath

    context = mpmath.MPContext()
    context.dps = digits
    convert_scalar = context.npconvert

    def convert(x: Any) -> Any:
        # mpmath prints the whole array into the error by which `scalar * array` defers to NumPy,
        # which costs ten times the multiplication.
        if isinstance(x, np.ndarray):
            raise TypeError("an array is not a scalar")
        return convert_scalar(x)

    context.npconvert = convert
    return context


class Multiprecision(Boxed):
    """The arithmetic of `digits` decimal digits. It leaves mpmath's global precision alone."""

    def __init__(self, digits: int) -> None:
        if not isinstance(digits, int) or digits < 1:
            raise ValueError(f"digits must be a positive integer, not {digits!r}")
        from mpmath.libmp import NoConvergence

        self._mp = mp = _private_context(digits)
        # Its hypergeometric functions meet an infinite argument with TypeError.
        self._failures = (ValueError, TypeError, ArithmeticError, RuntimeError, NoConvergence)
        mp.arithmetic = self  # so that a scalar leads back to its arithmetic
        self._bits = mp.prec
        self._turn = RLock()  # mpmath raises the precision of a context while it works in it
        self.digits = digits
        self.epsilon = max(float(mp.eps), math.ulp(0))
        self.pi, self.e, self.inf, self.nan = +mp.pi, +mp.e, mp.inf, mp.nan

    def __repr__(self) -> str:
        return f"Multiprecision({self.digits})"

    def number(self, x: int | float | str | Fraction) -> Value:
        if type(x) is self._mp.mpf:
            return x
        if isinstance(x, Fraction):
            return self._mp.fdiv(x.numerator, x.denominator)
        return self._mp.mpf(x.item() if isinstance(x, np.generic) else x)

    def add_unrounded(self, a: Value, b: Value) -> Value:
        return self._map(lambda x, y: self._mp.fadd(x, y, prec=16 * self._bits), a, b)

    def _map(self, function: Callable[..., Value], *args: Value) -> Value:
        with self._turn:
            return super()._map(function, *args)

    def _divide(self, a: Value, b: Value) -> Value:
        return a / b if b else a * self.inf

    def _power(self, a: Value, b: Value) -> Value:
        mp = self._mp
        if not b or a == 1:
            return mp.one
        if mp.isnan(a) or mp.isnan(b):
            return self.nan
        if a < 0:
            if not mp.isint(b):
                return mp.zero if a > -1 and b == self.inf else self.nan
            return self._power(-a, b) if mp.isint(b / 2) else -self._power(-a, b)
        if a and a != self.inf and mp.mag(b) < 64:
            return a**b
        with mp.extraprec(64):
            logarithm = b * mp.ln(a)
        return mp.exp(self._bounded(logarithm))

    def _apply(self, operator: Operator, *args: Value) -> Value:
        mp, function = self._mp, operator.multiprecision
        if operator.has_order:
            if abs(args[0]) > _LARGEST_ORDER:
                return self.nan
            args = tuple(mp.zero if mp.mag(x) < -_LARGEST_EXPONENT else x for x in args)
        if any(map(mp.isnan, args)) or (operator.domain and not operator.domain(*args)):
            return self.nan
        if not operator.any_size:
            args = tuple(map(self._bounded, args))
        try:
            value = (
                getattr(mp, function)(*args) if isinstance(function, str) else function(mp, *args)
            )
        except self._failures:
            mp.prec = self._bits  # not every mpmath function restores it when it fails
            return self.nan
        return self.nan if value.imag else self.number(value.real)

    def _bounded(self, x: Value) -> Value:
        return x * self.inf if self._mp.mag(x) > _LARGEST_EXPONENT else x

    def _eigh(self, matrix: Value) -> tuple[Value, Value]:
        values = np.empty(matrix.shape[:-1], dtype=object)
        vectors = np.empty(matrix.shape, dtype=object)
        for index in np.ndindex(matrix.shape[:-2]):
            with self._turn:
                spectrum, basis = self._mp.eigsy(self._mp.matrix(matrix[index].tolist()))
            values[index], vectors[index] = list(spectrum), basis.tolist()
        return self.array(values), self.array(vectors)
