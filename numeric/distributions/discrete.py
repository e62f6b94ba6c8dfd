"""Distributions of binary variables, of one-of-K vectors, and of their counts."""

from dataclasses import dataclass, field

import numpy as np

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Distribution, Seed
from numeric.formulas.constraints import Count, Probability, Simplex, Vector, require_shape
from numeric.formulas.functions import anywhere, floor, log, loggamma, total, where, xlog1my, xlogy
from numeric.formulas.precision import formula


def _not_count(x: Value, largest: Value) -> Value:
    return (x < 0) | (x > largest) | (x > floor(x))


def _not_counts(x: Value, trials: Value) -> Value:
    malformed, miscounted = x != floor(abs(x)), abs(total(x) - trials) > 0
    return miscounted | (malformed & (x == x)).any(axis=-1) if anywhere(malformed) else miscounted


def _trial_covariance(mu: Value) -> Value:
    return np.diag(mu) - np.outer(mu, mu)


@dataclass(frozen=True, eq=False)
class Bernoulli(Distribution):
    """1 with probability `mu`, and otherwise 0."""

    mu: Probability
    _sampler = samplers.bernoulli

    def _log_kernel(self, x: Value) -> Value:
        return xlogy(x, self.mu) + xlog1my(1 - x, self.mu)

    def _excludes(self, x: Value) -> Value:
        return _not_count(x, 1)

    def mean(self) -> Value:
        return self.mu

    @formula
    def variance(self) -> Value:
        return self.mu * (1 - self.mu)

    @formula
    def entropy(self) -> Value:
        return -self._log_kernel(self.mu)


@dataclass(frozen=True, eq=False)
class Binomial(Distribution):
    """The number of ones in `n` Bernoulli trials."""

    n: Count
    mu: Probability
    _sampler = samplers.binomial

    def _log_kernel(self, x: Value) -> Value:
        ways = loggamma(self.n + 1) - loggamma(x + 1) - loggamma(self.n - x + 1)
        return ways + xlogy(x, self.mu) + xlog1my(self.n - x, self.mu)

    def _excludes(self, x: Value) -> Value:
        return _not_count(x, self.n)

    @formula
    def mean(self) -> Value:
        return self.n * self.mu

    @formula
    def variance(self) -> Value:
        return self.n * self.mu * (1 - self.mu)

    @formula
    def mode(self) -> Value:
        """The likeliest count; the larger, if two tie."""
        return where(self.mu == 1, self.n, floor((self.n + 1) * self.mu))


@dataclass(frozen=True, eq=False)
class Categorical(Distribution):
    """A one-of-K vector whose 1 is in place k with probability `mu[k]`."""

    mu: Simplex
    _sampler = samplers.categorical

    @property
    def event_shape(self) -> tuple[int, ...]:
        return (len(self.mu),)

    def _log_kernel(self, x: Value) -> Value:
        return total(xlogy(x, self.mu))

    def _excludes(self, x: Value) -> Value:
        return _not_counts(x, 1)

    def mean(self) -> Value:
        return self.mu.copy()

    @formula
    def covariance(self) -> Value:
        return _trial_covariance(self.mu)

    @formula
    def entropy(self) -> Value:
        return -self._log_kernel(self.mu)


@dataclass(frozen=True, eq=False)
class Multinomial(Distribution):
    """The sum of `n` one-of-K vectors."""

    n: Count
    mu: Simplex
    _sampler = samplers.multinomial
    _log_mu: Value = field(init=False, repr=False)  # None if a probability is zero

    def _validate(self) -> None:
        require_shape("n", self.n, ())
        self._keep("_log_mu", log(self.mu) if np.count_nonzero(self.mu) == len(self.mu) else None)

    @property
    def event_shape(self) -> tuple[int, ...]:
        return (len(self.mu),)

    def _log_constant(self) -> Value:
        return loggamma(self.n + 1)

    def _log_kernel(self, x: Value) -> Value:
        powers = total(xlogy(x, self.mu)) if self._log_mu is None else x.dot(self._log_mu)
        return powers - total(loggamma(x + 1))

    def _excludes(self, x: Value) -> Value:
        return _not_counts(x, self.n)

    @formula
    def mean(self) -> Value:
        return self.mu * self.n

    @formula
    def covariance(self) -> Value:
        return _trial_covariance(self.mu) * self.n


@dataclass(frozen=True, eq=False)
class Finite(Distribution):
    """A variable that takes each of `values` with the matching probability."""

    values: Vector
    probabilities: Simplex

    def _validate(self) -> None:
        require_shape("probabilities", self.probabilities, self.values.shape)

    def _log_kernel(self, x: Value) -> Value:
        mass = np.equal.outer(x, self.values) @ self.probabilities
        return where(x != x, np.nan, log(mass))

    def sample(self, rng: Seed = None, size: samplers.Shape = ()) -> Value:
        chosen = samplers.category(np.random.default_rng(rng), size, self.probabilities)
        return self.values.astype(float)[chosen]

    @formula
    def moment(self, order: Count) -> Value:
        """E[x^order]."""
        return self.probabilities @ self.values**order

    def mean(self) -> Value:
        return self.moment(1)

    @formula
    def variance(self) -> Value:
        return self.probabilities @ (self.values - self.mean()) ** 2
