"""The Gaussian distribution, with its geometry, conditionals and marginals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Distribution, Seed
from numeric.formulas.constraints import (
    Definite,
    Matrix,
    NonNegative,
    Points,
    Positive,
    Real,
    ToFactor,
    Vector,
    checked_factor,
    require,
    require_kind,
    require_points,
    require_shape,
)
from numeric.formulas.functions import (
    definite_inverse,
    dot,
    log,
    log_diagonal,
    log_two_pi,
    scatter,
    sqrt,
    symmetrised,
)
from numeric.formulas.precision import Model, current, formula


@dataclass(frozen=True, eq=False)
class Gaussian(Distribution):
    """The Gaussian on the line, with mean `mu` and variance `sigma2`."""

    mu: Real
    sigma2: Positive

    def sample(self, rng: Seed = None, size: samplers.Shape = ()) -> Value:
        return self._sample_elementwise(samplers.gaussian, rng, size)

    def _log_constant(self) -> Value:
        return -(log_two_pi() + log(self.sigma2)) / 2

    def _log_kernel(self, x: Value) -> Value:
        standard = (x - self.mu) / sqrt(self.sigma2)
        return standard * -0.5 * standard

    def mean(self) -> Value:
        return self.mu

    def mode(self) -> Value:
        return self.mu

    def variance(self) -> Value:
        return self.sigma2

    @formula
    def second_moment(self) -> Value:
        return self.mu * self.mu + self.sigma2

    @formula
    def entropy(self) -> Value:
        return 0.5 - self._log_constant()


@dataclass(frozen=True, eq=False)
class MultivariateGaussian(Distribution):
    """The Gaussian with mean vector `mu` and covariance matrix `sigma`."""

    mu: Vector
    sigma: ToFactor
    _sampler = samplers.gaussian
    # W such that (x - mu) W is standard, and W W^T is the precision.
    _whitener: Value = field(init=False, repr=False)

    @classmethod
    @formula
    def from_precision(cls, mu: Vector, precision: Definite) -> Self:
        """The Gaussian whose covariance is the inverse of `precision`."""
        require_shape("precision", precision, (len(mu), len(mu)))
        return cls(mu, definite_inverse(precision))

    def _validate(self) -> None:
        require_shape("sigma", self.sigma, (len(self.mu), len(self.mu)))
        self._keep("_whitener", current().untested_inverse(checked_factor("sigma", self.sigma)).T)

    @property
    def event_shape(self) -> tuple[int, ...]:
        return (len(self.mu),)

    def _log_constant(self) -> Value:
        return log_diagonal(self._whitener) - len(self.mu) * log_two_pi() / 2

    def _log_kernel(self, x: Value) -> Value:
        standard = (x - self.mu).dot(self._whitener)
        return dot(standard, standard) * -0.5

    def mean(self) -> Value:
        return self.mu.copy()

    def mode(self) -> Value:
        return self.mu.copy()

    def covariance(self) -> Value:
        return self.sigma.copy()

    @formula
    def precision(self) -> Value:
        return scatter(self._whitener.T)

    @formula
    def second_moment(self) -> Value:
        """E[x x^T]."""
        return np.outer(self.mu, self.mu) + self.sigma

    @formula
    def entropy(self) -> Value:
        return len(self.mu) / 2 - self._log_constant()

    @formula
    def squared_mahalanobis(self, x: Points) -> Value:
        """(x - mu)^T sigma^-1 (x - mu) for each point."""
        require_points("x", x, self.event_shape)
        return -2 * self._log_kernel(x)

    @formula
    def principal_axes(self) -> tuple[Value, Value]:
        """The ascending variances along the axes, and the matrix whose columns are the axes."""
        return current().eigh(self.sigma)

    @formula
    def principal_coordinates(self, x: Points) -> Value:
        """The coordinates of x - mu along `principal_axes`."""
        require_points("x", x, self.event_shape)
        return (x - self.mu) @ self.principal_axes()[1]

    @formula
    def contour_half_lengths(self, distance: NonNegative) -> Value:
        """The half-lengths of the axes of the ellipsoid at this Mahalanobis distance."""
        return sqrt(self.principal_axes()[0]) * distance

    @formula
    def mean_gradient(self, data: Matrix) -> Value:
        """The gradient in `mu` of the log likelihood of the rows of `data`."""
        require_points("data", data, self.event_shape)
        return self.precision() @ (data - self.mu).sum(axis=0)

    @formula
    def marginal(self, indices: Sequence[int]) -> Self:
        """The distribution of the coordinates at `indices`, in that order."""
        kept = self._checked(indices)
        return type(self)(self.mu[kept], self.sigma[np.ix_(kept, kept)])

    @formula
    def conditional(self, indices: Sequence[int], values: Vector) -> Self:
        """The distribution of the other coordinates, given that those at `indices` are `values`."""
        given = self._checked(indices)
        require_shape("values", values, (len(given),))
        free = [i for i in range(len(self.mu)) if i not in given]
        require(bool(free), "indices", "fewer than all the coordinates", indices)
        # The trailing block of a Cholesky factor gives the Schur complement without subtracting.
        split, order = len(given), given + free
        factor = current().cholesky(self.sigma[np.ix_(order, order)])
        standard = current().untested_inverse(factor[:split, :split]) @ (values - self.mu[given])
        mean = self.mu[free] + factor[split:, :split] @ standard
        return type(self)(mean, scatter(factor[split:, split:].T))

    def given_last(self, values: Value) -> Self:
        """The distribution of the first coordinates, given that the last are `values`."""
        return self.conditional(range(len(self.mu) - len(values), len(self.mu)), values)

    def _checked(self, indices: Sequence[int]) -> list[int]:
        chosen, last = np.asarray(indices), len(self.mu) - 1
        valid = (
            chosen.ndim == 1 and chosen.dtype.kind in "iu" and 0 < len(set(chosen)) == len(chosen)
        )
        requirement = f"a list of distinct integers from 0 to {last}"
        require(
            valid and chosen.min() >= 0 and chosen.max() <= last, "indices", requirement, indices
        )
        return [int(index) for index in chosen]


@dataclass(frozen=True, eq=False)
class LinearGaussian(Model):
    """x ~ `prior`, and y given x is Gaussian with mean `a` x + `b` and `noise_precision`."""

    prior: MultivariateGaussian
    a: Matrix
    b: Vector
    noise_precision: Definite

    def _validate(self) -> None:
        require_kind("prior", self.prior, MultivariateGaussian)
        require_shape("a", self.a, (len(self.b), len(self.prior.mu)))
        require_shape("noise_precision", self.noise_precision, (len(self.b), len(self.b)))

    def sample(self, rng: Seed = None, size: int = 1) -> Value:
        """Draws of x stacked on y, as rows: first x, and then y given x."""
        rng = np.random.default_rng(rng)
        x = self.prior.sample(rng, size)
        noise = MultivariateGaussian.from_precision(self.b, self.noise_precision)
        return np.hstack([x, x @ np.asarray(self.a, float).T + noise.sample(rng, size)])

    @formula
    def evidence(self) -> MultivariateGaussian:
        """The marginal distribution of y."""
        spread = symmetrised(self.a @ self.prior.sigma @ self.a.T)
        mean = self.a @ self.prior.mu + self.b
        return MultivariateGaussian(mean, definite_inverse(self.noise_precision) + spread)

    @formula
    def posterior(self, y: Vector) -> MultivariateGaussian:
        """The distribution of x given y."""
        require_shape("y", y, self.b.shape)
        pull = self.a.T @ self.noise_precision
        covariance = definite_inverse(self.prior.precision() + symmetrised(pull @ self.a))
        surprise = y - self.b - self.a @ self.prior.mu
        return MultivariateGaussian(self.prior.mu + covariance @ pull @ surprise, covariance)

    @formula
    def joint(self) -> MultivariateGaussian:
        """The distribution of x stacked on y."""
        evidence, cross = self.evidence(), self.a @ self.prior.sigma
        covariance = np.block([[self.prior.sigma, cross.T], [cross, evidence.sigma]])
        return MultivariateGaussian(np.concatenate([self.prior.mu, evidence.mu]), covariance)

    @formula
    def joint_precision(self) -> Value:
        """The precision of x stacked on y."""
        pull = self.a.T @ self.noise_precision
        corner = self.prior.precision() + pull @ self.a
        return np.block([[corner, -pull], [-pull.T, self.noise_precision]])
