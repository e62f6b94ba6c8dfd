"""Conjugate updates: `update(prior, data, ...)` gives the posterior.

Observations lie along the first axis of `data`. With none, the posterior is the prior.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from numeric.arithmetic import Value
from numeric.distributions.beta import Beta, Dirichlet
from numeric.distributions.gamma import Gamma, Wishart
from numeric.distributions.gaussian import Gaussian, MultivariateGaussian
from numeric.distributions.mean_and_precision import NormalGamma, NormalWishart
from numeric.formulas.constraints import (
    Count,
    Definite,
    Positive,
    Real,
    Vector,
    observations,
    require,
    require_kind,
    require_shape,
)
from numeric.formulas.functions import average, definite_inverse, scatter
from numeric.formulas.precision import formula

Prior = TypeVar("Prior")


def sequentially(
    update: Callable[..., Prior], prior: Prior, data: Iterable[Value], *known: Value, **named: Value
) -> Iterator[Prior]:
    """The posterior after each observation, each being the prior for the next."""
    for point in data:
        prior = update(prior, [point], *known, **named)
        yield prior


@formula
def update_beta(prior: Beta, data: Real) -> Beta:
    """The posterior of a Bernoulli mean, from zeros and ones."""
    require_kind("prior", prior, Beta)
    data = observations(data, ())
    require((data == 0) | (data == 1), "data", "zeros and ones", data)
    return update_beta_counts(prior, data.sum(), len(data) - data.sum())


@formula
def update_beta_counts(prior: Beta, ones: Count, zeros: Count) -> Beta:
    """The posterior of a Bernoulli mean, from the number of each outcome."""
    require_kind("prior", prior, Beta)
    return Beta(prior.a + ones, prior.b + zeros)


@formula
def update_dirichlet(prior: Dirichlet, data: Count) -> Dirichlet:
    """The posterior of category probabilities, from one-of-K vectors or vectors of counts."""
    require_kind("prior", prior, Dirichlet)
    return Dirichlet(prior.alpha + observations(data, prior.event_shape).sum(axis=0))


@formula
def update_gaussian_mean(prior: Gaussian, data: Real, variance: Positive) -> Gaussian:
    """The posterior of a Gaussian's mean, when its variance is known."""
    require_kind("prior", prior, Gaussian)
    data = observations(data, ())
    if not len(data):
        return prior
    # Both terms are weighted, so that a vague prior's mean leaves no rounding error behind.
    prior_weight, data_weight = 1 / prior.sigma2, len(data) / variance
    weight = prior_weight + data_weight
    return Gaussian((prior_weight * prior.mu + data_weight * average(data)) / weight, 1 / weight)


@formula
def update_multivariate_gaussian_mean(
    prior: MultivariateGaussian, data: Real, precision: Definite
) -> MultivariateGaussian:
    """The posterior of a Gaussian's mean vector, when its precision matrix is known."""
    require_kind("prior", prior, MultivariateGaussian)
    require_shape("precision", precision, prior.sigma.shape)
    data = observations(data, prior.event_shape)
    covariance = definite_inverse(prior.precision() + len(data) * precision)
    pull = precision @ (data - prior.mu).sum(axis=0)
    return MultivariateGaussian(prior.mu + covariance @ pull, covariance)


@formula
def update_gamma(prior: Gamma, data: Real, mean: Real) -> Gamma:
    """The posterior of a Gaussian's precision, when its mean is known."""
    require_kind("prior", prior, Gamma)
    require_shape("mean", mean, ())
    data = observations(data, ())
    return Gamma(prior.a + len(data) / 2, prior.b + scatter(data - mean) / 2)


@formula
def update_wishart(prior: Wishart, data: Real, mean: Vector) -> Wishart:
    """The posterior of a Gaussian's precision matrix, when its mean is known."""
    require_kind("prior", prior, Wishart)
    require_shape("mean", mean, (len(prior.scale),))
    data = observations(data, mean.shape)
    return Wishart(_tightened(prior.scale, scatter(data - mean)), prior.nu + len(data))


@formula
def update_normal_gamma(prior: NormalGamma, data: Real) -> NormalGamma:
    """The posterior of a Gaussian's mean and precision."""
    require_kind("prior", prior, NormalGamma)
    data = observations(data, ())
    if not len(data):
        return prior
    mu0, beta, spread = _pooled(prior, data, np.multiply)
    return NormalGamma(mu0, beta, prior.a + len(data) / 2, prior.b + spread / 2)


@formula
def update_normal_wishart(prior: NormalWishart, data: Real) -> NormalWishart:
    """The posterior of a Gaussian's mean vector and precision matrix."""
    require_kind("prior", prior, NormalWishart)
    data = observations(data, prior.mu0.shape)
    if not len(data):
        return prior
    mu0, beta, spread = _pooled(prior, data, np.outer)
    return NormalWishart(mu0, beta, _tightened(prior.scale, spread), prior.nu + len(data))


def _pooled(
    prior: NormalGamma | NormalWishart, data: Value, product: Callable[[Value, Value], Value]
) -> tuple[Value, Value, Value]:
    """The mean, count and scatter of the data together with `beta` points at `mu0`."""
    mean, count = average(data), prior.beta + len(data)
    share, shift = len(data) / count, mean - prior.mu0
    spread = scatter(data - mean) + product(shift, shift) * (prior.beta * share)
    return prior.mu0 + shift * share, count, spread


def _tightened(scale: Value, spread: Value) -> Value:
    return definite_inverse(definite_inverse(scale) + spread)
