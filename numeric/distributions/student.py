"""Student's t-distribution, by location, precision and degrees of freedom."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Distribution, Seed
from numeric.formulas.constraints import (
    Positive,
    PositiveNumber,
    Real,
    ToFactor,
    Vector,
    checked_factor,
    require_shape,
)
from numeric.formulas.functions import (
    definite_inverse,
    digamma,
    divide,
    log,
    log1p_square,
    log_diagonal,
    maximum,
    pi,
    sqrt,
    where,
)
from numeric.formulas.precision import formula
from numeric.special import log_rising


def _standard_log_constant(nu: Value, dimension: int) -> Value:
    """ln of the constant of the density proportional to (1 + |z|^2)^(-(nu + D)/2)."""
    return log_rising(nu / 2, dimension / 2) - log(pi()) * dimension / 2


def _mean_energy(nu: Value, dimension: int) -> Value:
    """The expectation of minus the log kernel."""
    shape = (nu + dimension) / 2
    return shape * (digamma(shape) - digamma(nu / 2))


@dataclass(frozen=True, eq=False)
class StudentT(Distribution):
    """Density proportional to (1 + precision (x - mu)^2/nu)^(-(nu + 1)/2)."""

    mu: Real
    precision: Positive
    nu: Positive

    def sample(self, rng: Seed = None, size: samplers.Shape = ()) -> Value:
        return self._sample_elementwise(samplers.student_t, rng, size)

    @classmethod
    @formula
    def from_gamma(cls, mu: Real, a: Positive, b: Positive) -> Self:
        """The marginal of a Gaussian with mean `mu` whose precision is Gamma(a, b)."""
        return cls(mu, a / b, 2 * a)

    def _log_constant(self) -> Value:
        return _standard_log_constant(self.nu, 1) + (log(self.precision) - log(self.nu)) / 2

    def _log_kernel(self, x: Value) -> Value:
        return log1p_square((x - self.mu) * sqrt(self.precision / self.nu)) * (-(self.nu + 1) / 2)

    @formula
    def mean(self) -> Value:
        """The mean; NaN unless nu > 1."""
        return where(self.nu <= 1, np.nan, self.mu)

    @formula
    def variance(self) -> Value:
        """The variance: inf for 1 < nu <= 2, and NaN for nu <= 1."""
        variance = divide(self.nu, maximum(self.nu - 2, 0)) / self.precision
        return where(self.nu <= 1, np.nan, variance)

    def mode(self) -> Value:
        return self.mu

    @formula
    def entropy(self) -> Value:
        return _mean_energy(self.nu, 1) - self._log_constant()

    @formula
    def location_score(self, x: Real) -> Value:
        """The derivative of the log density in `mu`: the pull of a point x on a fitted location."""
        offset = x - self.mu
        return (self.nu + 1) / (divide(self.nu / self.precision, offset) + offset)


@formula
def cauchy(location: Real, scale: Positive) -> StudentT:
    """The Cauchy distribution, which is Student's t with one degree of freedom."""
    return StudentT(location, 1 / scale**2, 1)


@dataclass(frozen=True, eq=False)
class MultivariateStudentT(Distribution):
    """Density proportional to (1 + (x - mu)^T precision (x - mu)/nu)^(-(nu + D)/2)."""

    mu: Vector
    precision: ToFactor
    nu: PositiveNumber
    _sampler = samplers.student_t
    _factor: Value = field(init=False, repr=False)  # F such that F F^T is precision/nu

    _exponent: Value = field(init=False, repr=False)

    def _validate(self) -> None:
        require_shape("precision", self.precision, (len(self.mu), len(self.mu)))
        self._keep("_factor", checked_factor("precision", self.precision) / sqrt(self.nu))
        self._keep("_exponent", (self.nu + len(self.mu)) * -0.5)

    @property
    def event_shape(self) -> tuple[int, ...]:
        return (len(self.mu),)

    def _log_constant(self) -> Value:
        return _standard_log_constant(self.nu, len(self.mu)) + log_diagonal(self._factor)

    def _log_kernel(self, x: Value) -> Value:
        standard = (x - self.mu).dot(self._factor)
        return log1p_square(standard, vectors=True) * self._exponent

    @formula
    def mean(self) -> Value:
        """The mean; NaN unless nu > 1."""
        return where(self.nu <= 1, np.nan, self.mu.copy())

    @formula
    def covariance(self) -> Value:
        """The covariance; NaN unless nu > 2."""
        covariance = definite_inverse(self.precision) * divide(self.nu, self.nu - 2)
        return where(self.nu <= 2, np.nan, covariance)

    def mode(self) -> Value:
        return self.mu.copy()

    @formula
    def entropy(self) -> Value:
        return _mean_energy(self.nu, len(self.mu)) - self._log_constant()
