"""Distributions of a precision or a variance, in one dimension and in several."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Distribution
from numeric.formulas.constraints import (
    Positive,
    PositiveNumber,
    ToFactor,
    checked_factor,
    invalid,
)
from numeric.formulas.functions import (
    anywhere,
    digamma,
    divide,
    log,
    log_determinant,
    log_diagonal,
    loggamma,
    maximum,
    where,
    xlogy,
)
from numeric.formulas.precision import current, formula
from numeric.special import log_gamma_product


@dataclass(frozen=True, eq=False)
class _ShapeAndRate(Distribution):
    a: Positive
    b: Positive

    def _log_constant(self) -> Value:
        return self.a * log(self.b) - loggamma(self.a)


class Gamma(_ShapeAndRate):
    """Density proportional to x^(a - 1) e^(-b x): `a` is the shape and `b` the rate."""

    _sampler = samplers.gamma

    def _log_kernel(self, x: Value) -> Value:
        return xlogy(self.a - 1, x) - x * self.b

    def _excludes(self, x: Value) -> Value:
        return (x < 0) | (x == np.inf)

    @formula
    def mean(self) -> Value:
        return self.a / self.b

    @formula
    def variance(self) -> Value:
        return self.a / self.b / self.b

    @formula
    def mode(self) -> Value:
        """Where the density is greatest; for a < 1 that is 0, where it is unbounded."""
        return maximum(self.a - 1, 0) / self.b

    @formula
    def mean_log(self) -> Value:
        """E[ln x]."""
        return digamma(self.a) - log(self.b)

    @formula
    def entropy(self) -> Value:
        return self.a + loggamma(self.a) - (self.a - 1) * digamma(self.a) - log(self.b)


class InverseGamma(_ShapeAndRate):
    """The reciprocal of a Gamma(a, b) variable. A moment that diverges is inf."""

    _sampler = samplers.inverse_gamma

    def _log_kernel(self, x: Value) -> Value:
        return -(self.a + 1) * log(x) - divide(self.b, x)

    def _excludes(self, x: Value) -> Value:
        return x <= 0

    @formula
    def mean(self) -> Value:
        return divide(self.b, maximum(self.a - 1, 0))

    @formula
    def variance(self) -> Value:
        return divide(self.mean() ** 2, maximum(self.a - 2, 0))

    @formula
    def mode(self) -> Value:
        return self.b / (self.a + 1)

    @formula
    def entropy(self) -> Value:
        return self.a + loggamma(self.a) - (self.a + 1) * digamma(self.a) + log(self.b)


@dataclass(frozen=True, eq=False)
class _MatrixDistribution(Distribution):
    scale: ToFactor
    nu: PositiveNumber
    _factor: Value = field(init=False, repr=False)

    def _validate(self) -> None:
        self._keep("_factor", checked_factor("scale", self.scale))
        floor = len(self.scale) - 1
        if not self.nu > floor:
            raise invalid("nu", f"greater than D - 1 = {floor}", self.nu)

    @property
    def event_shape(self) -> tuple[int, ...]:
        return (len(self.scale), len(self.scale))

    def _log_constant_given(self, log_scale: Value) -> Value:
        dimension, half = len(self.scale), self.nu / 2
        return -half * (log_scale + log(2) * dimension) - log_gamma_product(half, dimension)

    def _on_definite(self, x: Value, kernel: Value) -> Value:
        """-inf where the kernel is NaN because x, though free of NaN, has no Cholesky factor."""
        if not anywhere(kernel != kernel):
            return kernel
        return where((kernel != kernel) & (x == x).all(axis=(-1, -2)), -np.inf, kernel)

    def _trace_of_product(self, stack: Value, symmetric: Value) -> Value:
        return stack.reshape(*stack.shape[:-2], symmetric.size).dot(symmetric.ravel())


class Wishart(_MatrixDistribution):
    """Positive definite matrices with mean `nu * scale`."""

    _sampler = samplers.wishart

    @cached_property
    def _inverse_scale(self) -> Value:
        whitener = current().untested_inverse(self._factor)
        return whitener.T.dot(whitener)

    def _log_constant(self) -> Value:
        return self._log_constant_given(2 * log_diagonal(self._factor))

    def _log_kernel(self, x: Value) -> Value:
        trace = self._trace_of_product(x, self._inverse_scale)
        power = self.nu - (len(self.scale) + 1)
        return self._on_definite(x, (log_determinant(x) * power - trace) / 2)

    @formula
    def mean(self) -> Value:
        return self.scale * self.nu

    @formula
    def variance(self) -> Value:
        """The variance of each entry."""
        diagonal = self.scale.diagonal()
        return (self.scale**2 + np.outer(diagonal, diagonal)) * self.nu

    @formula
    def mode(self) -> Value:
        """Where the density is greatest; NaN if it is unbounded, for nu < D + 1."""
        excess = self.nu - len(self.scale) - 1
        return where(excess < 0, np.nan, self.scale * excess)

    @formula
    def mean_log_determinant(self) -> Value:
        """E[ln det x]."""
        terms = sum(digamma((self.nu - i) / 2) + log(2) for i in range(len(self.scale)))
        return terms + log_determinant(self.scale)

    @formula
    def entropy(self) -> Value:
        dimension = len(self.scale)
        kernel = (self.nu - dimension - 1) * self.mean_log_determinant() - self.nu * dimension
        return -self._log_constant() - kernel / 2


class InverseWishart(_MatrixDistribution):
    """The inverse of a Wishart(scale^-1, nu) matrix."""

    _sampler = samplers.inverse_wishart

    def _log_constant(self) -> Value:
        return self._log_constant_given(-2 * log_diagonal(self._factor))

    def _log_kernel(self, x: Value) -> Value:
        arithmetic = current()
        whitener = arithmetic.untested_inverse(arithmetic.cholesky(x))
        trace = self._trace_of_product(whitener.mT @ whitener, self.scale)
        power = self.nu + (len(self.scale) + 1)
        return self._on_definite(x, log_diagonal(whitener) * power - trace / 2)

    @formula
    def mean(self) -> Value:
        """The mean; NaN unless nu > D + 1."""
        excess = self.nu - len(self.scale) - 1
        return where(excess <= 0, np.nan, divide(self.scale, excess))

    @formula
    def mode(self) -> Value:
        return self.scale / (self.nu + len(self.scale) + 1)
