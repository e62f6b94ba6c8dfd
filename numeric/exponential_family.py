"""Distributions in the form p(x | eta) = h(x) g(eta) exp(eta . u(x)).

The natural parameter `eta` and the statistic `u(x)` are always vectors, even of one entry.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.arithmetic import Value
from numeric.distributions.discrete import Bernoulli, Categorical
from numeric.distributions.gaussian import Gaussian
from numeric.formulas.constraints import (
    NonNegative,
    Real,
    Size,
    Vector,
    observations,
    require,
    require_kind,
    require_points,
    require_shape,
)
from numeric.formulas.functions import array, average, exp, log, log_two_pi, where
from numeric.formulas.precision import Model, current, formula
from numeric.special import (
    logit,
    reference_log_partition,
    reference_logits,
    reference_softmax,
    sigmoid,
    softplus,
)


class ExponentialFamily(Model, ABC):
    """A minimal exponential family. A subclass gives its own u, h and g; the rest follows."""

    @property
    def event_shape(self) -> tuple[int, ...]:
        """The shape of one point."""
        return ()

    @abstractmethod
    def statistic(self, x: Real) -> Value:
        """u(x), along a last axis."""

    @abstractmethod
    def log_h(self, x: Real) -> Value:
        """ln h(x), which is -inf outside the support."""

    @abstractmethod
    def log_g(self, eta: Vector) -> Value:
        """ln g(eta), which is minus the log partition function."""

    @abstractmethod
    def natural_parameters(self, distribution: Any) -> Value:
        """The eta of a member of the family."""

    @abstractmethod
    def distribution(self, eta: Vector) -> Any:
        """The member of the family with this eta."""

    @abstractmethod
    def statistic_mean(self, eta: Vector) -> Value:
        """E[u(x)], which is minus the gradient of ln g."""

    @abstractmethod
    def statistic_covariance(self, eta: Vector) -> Value:
        """cov[u(x)], which is minus the Hessian of ln g."""

    @abstractmethod
    def match_mean(self, mean: Vector) -> Value:
        """The eta at which E[u(x)] is `mean`."""

    @formula
    def log_density(self, x: Real, eta: Vector) -> Value:
        return self.log_g(eta) + self.log_h(x) + self.statistic(x) @ eta

    @formula
    def density(self, x: Real, eta: Vector) -> Value:
        return exp(self.log_density(x, eta))

    @formula
    def sufficient_statistic(self, data: Real) -> Value:
        """The sum of u over the data."""
        return array(self._statistics(data).sum(axis=0))

    @formula
    def log_likelihood(self, data: Real, eta: Vector) -> Value:
        return array(self.log_density(observations(data, self.event_shape), eta).sum())

    @formula
    def fit(self, data: Real) -> Value:
        """The maximum-likelihood eta."""
        statistics = self._statistics(data)
        require(len(statistics) > 0, "data", "one or more points", data)
        try:
            return self.match_mean(average(statistics))
        except ValueError as error:
            raise ValueError(
                "data must vary enough for the likelihood to have a maximum"
            ) from error

    @formula
    def conjugate_log_kernel(self, eta: Vector, chi: Vector, nu: NonNegative) -> Value:
        """ln of g(eta)^nu exp(nu eta . chi): the prior worth `nu` points whose u averages `chi`."""
        require_shape("chi", chi, eta.shape)
        return nu * (self.log_g(eta) + eta @ chi)

    @formula
    def update_conjugate(self, chi: Vector, nu: NonNegative, data: Real) -> tuple[Value, Value]:
        """The (chi, nu) of the posterior."""
        statistics = self._statistics(data)
        require_shape("chi", chi, statistics.shape[1:])
        if not len(statistics):
            return chi, nu
        count = nu + len(statistics)
        return (chi * nu + statistics.sum(axis=0)) / count, count

    def _statistics(self, data: Value) -> Value:
        points = observations(data, self.event_shape)
        require(self.log_h(points) > -np.inf, "data", "within the family's support", points)
        return self.statistic(points)


def _indicator(outside: Value) -> Value:
    """ln h for a family whose h is 1 on its support."""
    return where(outside, -np.inf, array(np.zeros(np.shape(outside))))


def _entries(name: str, vector: Value, count: int) -> Value:
    require_shape(name, vector, (count,))
    return vector


@dataclass(frozen=True, eq=False)
class BernoulliFamily(ExponentialFamily):
    """u = (x) and eta = (logit mu)."""

    @formula
    def statistic(self, x: Real) -> Value:
        return np.asarray(x)[..., None]

    @formula
    def log_h(self, x: Real) -> Value:
        return _indicator((x != 0) & (x != 1))

    @formula
    def log_g(self, eta: Vector) -> Value:
        return -softplus(_entries("eta", eta, 1)[0])

    @formula
    def natural_parameters(self, distribution: Bernoulli) -> Value:
        require_kind("distribution", distribution, Bernoulli)
        return np.array([logit(distribution.mu)])

    @formula
    def distribution(self, eta: Vector) -> Bernoulli:
        return Bernoulli(self.statistic_mean(eta)[0])

    @formula
    def statistic_mean(self, eta: Vector) -> Value:
        return sigmoid(_entries("eta", eta, 1))

    @formula
    def statistic_covariance(self, eta: Vector) -> Value:
        return np.diag(self.statistic_mean(eta) * sigmoid(-eta))

    @formula
    def match_mean(self, mean: Vector) -> Value:
        require(0 < _entries("mean", mean, 1)[0] < 1, "mean", "in (0, 1)", mean)
        return logit(mean)


@dataclass(frozen=True, eq=False)
class CategoricalFamily(ExponentialFamily):
    """One-of-M vectors: u is all but the last entry, and eta the log odds against the last."""

    categories: Size

    def _validate(self) -> None:
        require(self.categories > 1, "categories", "at least 2", self.categories)

    @property
    def event_shape(self) -> tuple[int, ...]:
        return (self.categories,)

    @formula
    def statistic(self, x: Real) -> Value:
        require_points("x", x, self.event_shape)
        return x[..., :-1]

    @formula
    def log_h(self, x: Real) -> Value:
        require_points("x", x, self.event_shape)
        return _indicator(((x != 0) & (x != 1)).any(axis=-1) | (x.sum(axis=-1) != 1))

    @formula
    def log_g(self, eta: Vector) -> Value:
        return -reference_log_partition(_entries("eta", eta, self.categories - 1))

    @formula
    def natural_parameters(self, distribution: Categorical) -> Value:
        require_kind("distribution", distribution, Categorical)
        return reference_logits(_entries("mu", distribution.mu, self.categories))

    @formula
    def distribution(self, eta: Vector) -> Categorical:
        return Categorical(reference_softmax(_entries("eta", eta, self.categories - 1)))

    @formula
    def statistic_mean(self, eta: Vector) -> Value:
        return self.distribution(eta).mean()[:-1]

    @formula
    def statistic_covariance(self, eta: Vector) -> Value:
        return self.distribution(eta).covariance()[:-1, :-1]

    @formula
    def match_mean(self, mean: Vector) -> Value:
        last = 1 - _entries("mean", mean, self.categories - 1).sum()
        # Fractions that sum to 1 can leave a rounding error in place of 0.
        inside = (mean > 0).all() and last > len(mean) * current().resolution
        require(inside, "mean", "positive, with a sum below 1", mean)
        return log(mean / last)


@dataclass(frozen=True, eq=False)
class GaussianFamily(ExponentialFamily):
    """u = (x, x^2), eta = (mu/sigma2, -1/(2 sigma2)) and h = (2π)^(-1/2)."""

    @formula
    def statistic(self, x: Real) -> Value:
        return np.stack([x, x * x], axis=-1)

    @formula
    def log_h(self, x: Real) -> Value:
        return x * 0 - log_two_pi() / 2

    @formula
    def log_g(self, eta: Vector) -> Value:
        member = self.distribution(eta)
        return -(log(member.sigma2) + member.mu * eta[0]) / 2

    @formula
    def natural_parameters(self, distribution: Gaussian) -> Value:
        require_kind("distribution", distribution, Gaussian)
        return np.array([distribution.mu / distribution.sigma2, -0.5 / distribution.sigma2])

    @formula
    def distribution(self, eta: Vector) -> Gaussian:
        require(_entries("eta", eta, 2)[1] < 0, "eta", "negative in its second entry", eta)
        variance = -0.5 / eta[1]
        return Gaussian(eta[0] * variance, variance)

    @formula
    def statistic_mean(self, eta: Vector) -> Value:
        member = self.distribution(eta)
        return np.array([member.mean(), member.second_moment()])

    @formula
    def statistic_covariance(self, eta: Vector) -> Value:
        mu, variance = self.distribution(eta).parameters()
        return np.array([[1, 2 * mu], [2 * mu, 4 * mu * mu + 2 * variance]]) * variance

    @formula
    def match_mean(self, mean: Vector) -> Value:
        first, second = _entries("mean", mean, 2)
        variance = second - first * first
        inside = variance > 4 * current().resolution * second
        require(inside, "mean", "such that E[x^2] > E[x]^2", mean)
        return self.natural_parameters(Gaussian(first, variance))
