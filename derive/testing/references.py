"""The true values at given points, correct to the last bit of a float, or else NaN."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from derive.derivations.domains import Covariance
from derive.testing.space import Floats, Space, is_whole
from derive.testing.truth import Truth
from numeric.arithmetic import Arithmetic, Balls, Multiprecision, NoBallVersion, Value

_DIGITS = (25, 40, 80)
_CERTAIN_BITS = 60
_BELOW_EVERY_FLOAT = -1080  # a power of 2
_POINTS_PER_PASS = 2000

_balls = cache(Balls)
_multiprecision = cache(Multiprecision)


class Reference:
    """The values of a truth. They are `certified` unless it needs mpmath."""

    _precisions: tuple[int, ...] = (128, 384, 1280, 4096)  # in bits

    def __init__(self, truth: Truth) -> None:
        self.truth = truth
        self.space = Space([argument.domain for argument in truth.formula.arguments])
        self.shape = truth.shape
        self.certified = True
        self.evaluations = 1  # of the truth, for one point

    def of(self, truth: Truth) -> Reference:
        """The like of this reference for another truth."""
        return Reference(truth)

    def __call__(self, points: Floats) -> Floats:
        """A row of entries for each point; all NaN where any entry cannot be trusted."""
        values = np.full((len(points), math.prod(self.shape)), np.nan)
        for start in range(0, len(points), step := max(1, _POINTS_PER_PASS // self.evaluations)):
            part = slice(start, start + step)
            if self.certified:
                try:
                    self._by_balls(points[part], values[part])
                except NoBallVersion:
                    self.certified = False
            if not self.certified:
                self._by_agreement(points[part], values[part])
        return values

    def _values(self, points: Floats, arithmetic: Arithmetic, level: int = 0) -> Value:
        columns = self.space.columns(_exactly(points, arithmetic))
        return self.truth(columns, arithmetic, level).reshape(len(points), -1)

    def _by_balls(self, points: Floats, values: Floats) -> None:
        pending = np.arange(len(points))
        for bits in self._precisions:
            if not len(pending):
                break
            balls = self._values(points[pending], _balls(bits))
            if self.truth.approximate:
                raise NoBallVersion("a ball leaves out the error of a quadrature or a series")
            floats = np.reshape([_certain(ball) for ball in balls.flat], balls.shape)
            settled = ~np.isnan(floats).any(axis=1)
            values[pending[settled]] = floats[settled]
            pending = pending[~settled]

    def _by_agreement(self, points: Floats, values: Floats) -> None:
        """Accept a value that more digits and a finer rule leave alone, unless it is all 0."""
        pending = np.arange(len(points))
        before = self._values(points, _multiprecision(_DIGITS[0]), 1).astype(float)
        for level, digits in enumerate(_DIGITS[1:], 2):
            if not len(pending):
                break
            now = self._values(points[pending], _multiprecision(digits), level).astype(float)
            agree = np.isclose(before, now, rtol=2.0**-52, atol=0) & np.isfinite(now)
            settled = agree.all(axis=1) & now.any(axis=1)
            values[pending[settled]] = now[settled]
            pending, before = pending[~settled], now[~settled]


def _exactly(points: Floats, arithmetic: Arithmetic) -> Value:
    """Floats need no rounding, so the scalar type itself converts them, which is far quicker."""
    return np.frompyfunc(type(arithmetic.pi), 1, 1)(points)


def _certain(ball: Value) -> float:
    """The float that a ball pins down, or NaN."""
    if type(ball) is int or ball.rel_accuracy_bits() >= _CERTAIN_BITS:
        return float(ball)
    if not ball.is_finite():
        return float(ball) if ball.rad().is_finite() else math.nan
    return 0.0 if ball.abs_upper() < _balls(64).number(2) ** _BELOW_EVERY_FLOAT else math.nan


class Gradient(Reference):
    """The derivatives of a scalar truth by the arguments at `positions`, one after another.

    Each lies between a forward and a backward difference, which must agree; so a kink has none.
    """

    _precisions = (256, 768, 2560, 5120)  # a difference loses half of its bits

    def __init__(self, truth: Truth, positions: Sequence[int]) -> None:
        super().__init__(truth)
        if truth.shape:
            raise truth.refusal("a gradient needs a truth that is one number")
        domains = [self.space.domains[position] for position in positions]
        if not domains or any(map(is_whole, domains)):
            raise truth.refusal("a gradient is taken by real arguments")
        everything = np.arange(self.space.size)
        cells = np.concatenate([everything[self.space.places[position]] for position in positions])
        mirror = everything.copy()
        for domain, place in self.space.blocks:
            if isinstance(domain, Covariance):
                mirror[place] = everything[place].reshape(domain.shape).T.ravel()
        units = np.eye(self.space.size)
        self._directions = (units[cells] + units[mirror[cells]]) / 2
        self.mirrored = [cells.tolist().index(other) for other in mirror[cells]]
        self.shape = domains[0].shape if len(domains) == 1 else (len(cells),)
        self.evaluations = 1 + 2 * len(cells)
        self.positions = positions

    def of(self, truth: Truth) -> Reference:
        return Gradient(truth, self.positions)

    def _values(self, points: Floats, arithmetic: Arithmetic, level: int = 0) -> Value:
        count = len(self._directions)
        # The step shrinks with a coordinate, since a pole at 0 is as near as that.
        scales = np.clip(abs(points) @ self._directions.T, None, 1)
        with arithmetic.active():
            unit = arithmetic.number(2) ** -math.ceil(1.7 * arithmetic.digits + 4)
            steps = arithmetic.array(np.where(scales > 0, scales, 1)) * unit
            offsets = steps[:, :, None] * arithmetic.array(self._directions)
            centres = _exactly(points, arithmetic)[:, None, :]
            moved = np.concatenate([centres, centres + offsets, centres - offsets], axis=1)
            columns = self.space.columns(moved.reshape(-1, self.space.size))
            values = self.truth(columns, arithmetic, level).reshape(len(points), -1)
            forward = (values[:, 1 : count + 1] - values[:, :1]) / steps
            backward = (values[:, :1] - values[:, count + 1 :]) / steps
            if isinstance(arithmetic, Balls):
                return np.frompyfunc(lambda a, b: a.union(b), 2, 1)(forward, backward)
            smooth = np.isclose(forward.astype(float), backward.astype(float), rtol=1e-9, atol=0)
            return np.where(smooth, (forward + backward) / 2, arithmetic.nan)
