"""Balls, a midpoint with a rigorous radius, through python-flint."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from threading import RLock
from typing import Any

import numpy as np

from numeric.arithmetic.base import Floats, NoBallVersion, Value
from numeric.arithmetic.boxed import Boxed
from numeric.arithmetic.operators import Operator

_PRECISION = RLock()  # held by the thread that has set it


class Balls(Boxed):
    """The arithmetic of balls with `bits` bits in the midpoint.

    python-flint has one precision for the whole process, so compute inside `active()`, which
    threads enter in turn. NaN may also mean that a ball was too wide to stay inside a domain.
    """

    def __init__(self, bits: int) -> None:
        if not isinstance(bits, int) or bits < 2:
            raise ValueError(f"bits must be an integer of at least 2, not {bits!r}")
        import flint

        self._flint: Any = flint
        self._bits = bits
        self.digits = int((bits - 1) * math.log10(2))
        self.epsilon = max(math.ldexp(1, 1 - bits), math.ulp(0))
        arb = self._flint.arb
        with self.active():
            self.pi, self.e, self.inf, self.nan = arb.pi(), arb.const_e(), arb.pos_inf(), arb.nan()

    def __repr__(self) -> str:
        return f"Balls({self._bits})"

    @contextmanager
    def active(self) -> Iterator[None]:
        with _PRECISION, self._flint.ctx.workprec(self._bits), super().active():
            yield

    def number(self, x: int | float | str | Fraction) -> Value:
        arb = self._flint.arb
        if type(x) is arb:
            return x
        if not isinstance(x, str | Fraction):
            return arb(x.item() if isinstance(x, np.generic) else x)
        with self.active():
            return arb(x) if isinstance(x, str) else arb(x.numerator) / x.denominator

    def to_float(self, value: Value) -> Floats:
        """The midpoints; NaN for a ball of infinite radius, whose midpoint means nothing."""
        return super().to_float(self._map(lambda x: x if x.rad().is_finite() else self.nan, value))

    def _map(self, function: Callable[..., Value], *args: Value) -> Value:
        with _PRECISION:
            if self._flint.ctx.prec == self._bits:
                return super()._map(function, *args)
            with self.active():
                return super()._map(function, *args)

    def _divide(self, a: Value, b: Value) -> Value:
        return a * self.inf if b.is_zero() else a / b

    def _power(self, a: Value, b: Value) -> Value:
        return self.inf if a.is_zero() and b < 0 else a**b

    def _apply(self, operator: Operator, *args: Value) -> Value:
        if operator.domain and not operator.domain(*args):
            return self.nan
        if isinstance(operator.ball, str):
            return getattr(self._flint.arb, operator.ball)(*args)
        return operator.ball(self._flint, *args)

    def _eigh(self, matrix: Value) -> tuple[Value, Value]:
        raise NoBallVersion("eigenvectors have no ball version")
