"""Distributions of probabilities: the beta and the Dirichlet."""

from dataclasses import dataclass

import numpy as np

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Distribution
from numeric.formulas.constraints import SUM_TOLERANCE, Positive, PositiveVector
from numeric.formulas.functions import (
    anywhere,
    digamma,
    divide,
    log,
    loggamma,
    maximum,
    total,
    where,
    xlog1my,
    xlogy,
)
from numeric.formulas.precision import formula
from numeric.special import log_beta


@dataclass(frozen=True, eq=False)
class Beta(Distribution):
    """Density proportional to x^(a - 1) (1 - x)^(b - 1) on [0, 1]."""

    a: Positive
    b: Positive
    _sampler = samplers.beta

    def _log_constant(self) -> Value:
        return -log_beta(self.a, self.b)

    def _log_kernel(self, x: Value) -> Value:
        return xlogy(self.a - 1, x) + xlog1my(self.b - 1, x)

    def _excludes(self, x: Value) -> Value:
        return (x < 0) | (x > 1)

    @formula
    def mean(self) -> Value:
        return self.a / (self.a + self.b)

    @formula
    def variance(self) -> Value:
        count = self.a + self.b
        return (self.a / count) * (self.b / count) / (count + 1)

    @formula
    def mode(self) -> Value:
        """Where the density is greatest; NaN if it is flat, or unbounded at both ends."""
        right, left = maximum(self.a - 1, 0), maximum(self.b - 1, 0)
        mode = divide(right, right + left)
        mode = where((self.a < 1) & (self.b == 1), 0, mode)
        return where((self.a == 1) & (self.b < 1), 1, mode)

    @formula
    def entropy(self) -> Value:
        a, b, both = self.a, self.b, digamma(self.a + self.b)
        return log_beta(a, b) + (a - 1) * (both - digamma(a)) + (b - 1) * (both - digamma(b))


@dataclass(frozen=True, eq=False)
class Dirichlet(Distribution):
    """Density proportional to Π x_k^(alpha_k - 1); a point has all K coordinates."""

    alpha: PositiveVector
    _sampler = samplers.dirichlet

    @property
    def event_shape(self) -> tuple[int, ...]:
        return (len(self.alpha),)

    def _log_constant(self) -> Value:
        return loggamma(total(self.alpha)) - total(loggamma(self.alpha))

    def _log_kernel(self, x: Value) -> Value:
        powers = self.alpha - 1
        return (
            log(x).dot(powers)
            if np.count_nonzero(powers) == len(powers)
            else total(xlogy(powers, x))
        )

    def _excludes(self, x: Value) -> Value:
        negative = x < 0
        off_plane = abs(total(x) - 1) > SUM_TOLERANCE
        return off_plane | negative.any(axis=-1) if anywhere(negative) else off_plane

    @formula
    def mean(self) -> Value:
        return self.alpha / self.alpha.sum()

    @formula
    def covariance(self) -> Value:
        mean = self.mean()
        return (np.diag(mean) - np.outer(mean, mean)) / (self.alpha.sum() + 1)

    @formula
    def mode(self) -> Value:
        """Where the density is greatest; NaN if it is flat or unbounded."""
        excess = self.alpha - 1
        return where((excess < 0).any(), np.nan, divide(excess, excess.sum()))

    @formula
    def entropy(self) -> Value:
        mean_log = digamma(self.alpha) - digamma(self.alpha.sum())
        return -self._log_constant() - (self.alpha - 1) @ mean_log
