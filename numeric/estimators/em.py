"""Fitting a mixture of Gaussians by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from numeric.arithmetic import Value
from numeric.distributions.base import Seed
from numeric.distributions.gaussian import Gaussian, MultivariateGaussian
from numeric.distributions.mixture import Mixture
from numeric.estimators.likelihood import gaussian_of, sample_covariance, weighted_moments
from numeric.formulas.constraints import (
    Data,
    NonNegative,
    Size,
    require,
    require_kind,
    whole_number,
)
from numeric.formulas.functions import array, average
from numeric.formulas.precision import formula


class MixtureFit(NamedTuple):
    """A fitted mixture, with the log likelihood at the start and after each step."""

    mixture: Mixture
    log_likelihoods: Value
    converged: bool


@formula
def em_step(mixture: Mixture, data: Data, ridge: NonNegative = 0) -> Mixture:
    """One step of EM. `ridge` times each coordinate's variance is added to every covariance."""
    require_kind("mixture", mixture, Mixture)
    kind = Gaussian if data.ndim == 1 else MultivariateGaussian
    for component in mixture.components:
        require_kind("each component", component, kind)
    responsibilities = mixture.responsibilities(data)
    padding = _diagonal_covariance(data) * ridge
    components = []
    for component, weights in zip(mixture.components, responsibilities.T, strict=True):
        if weights.sum() > 0:
            mean, covariance = weighted_moments(data, weights)
            components.append(gaussian_of(mean, covariance + padding))
        else:
            components.append(component)
    return Mixture(average(responsibilities), components)


@formula
def fit_mixture(
    data: Data,
    components: int | Mixture,
    *,
    seed: Seed = 0,
    ridge: NonNegative = 1e-9,
    tolerance: NonNegative = 1e-10,
    max_iterations: Size = 1000,
) -> MixtureFit:
    """A local maximum of the likelihood, from a number of components or a starting mixture.

    It stops when a step changes the log likelihood by at most `tolerance` a point. The `ridge`
    keeps a component from collapsing onto one point, where the likelihood is unbounded.
    """
    if isinstance(components, Mixture):
        mixture = components
    else:
        mixture = _start(data, whole_number("components", components), np.random.default_rng(seed))
    history, converged = [mixture.log_likelihood(data)], False
    while len(history) <= max_iterations and not converged:
        mixture = em_step(mixture, data, ridge)
        history.append(mixture.log_likelihood(data))
        converged = bool(abs(history[-1] - history[-2]) <= tolerance * len(data))
    return MixtureFit(mixture, np.array(history), converged)


def _diagonal_covariance(data: Value) -> Value:
    covariance = sample_covariance(data - data[0])
    return covariance if data.ndim == 1 else np.diag(covariance.diagonal())


def _start(data: Value, count: int, rng: np.random.Generator) -> Mixture:
    """Centres drawn as in greedy k-means++, each with a share of the data's spread."""
    covariance = _diagonal_covariance(data)
    gaussian_of(data[0], covariance)  # refuses a constant column
    points = data.reshape(len(data), -1).astype(float)
    points = points / points.std(axis=0)
    chosen = [int(rng.integers(len(data)))]
    gaps = ((points - points[chosen[0]]) ** 2).sum(axis=1)
    while len(chosen) < count:
        require(gaps.any(), "components", "at most the number of distinct points", count)
        candidates = rng.choice(len(data), 8, p=gaps / gaps.sum())
        options = [np.minimum(gaps, ((points - points[i]) ** 2).sum(axis=1)) for i in candidates]
        best = int(np.argmin(np.sum(options, axis=1)))
        chosen.append(int(candidates[best]))
        gaps = options[best]
    parts = [gaussian_of(data[i], covariance / count**2) for i in chosen]
    return Mixture(array(np.ones(count)) / count, parts)
