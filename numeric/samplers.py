"""Random draws in float64: `sampler(rng, size, *parameters)`.

A result's shape is `size`, then that of the broadcast parameters or of one vector or matrix.
"""

from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.arithmetic import Value
from numeric.formulas.constraints import (
    Count,
    Definite,
    NonNegative,
    Positive,
    PositiveNumber,
    PositiveVector,
    Probability,
    Real,
    Simplex,
    Spread,
    require,
    require_shape,
)
from numeric.formulas.functions import definite_inverse
from numeric.formulas.precision import in_float64

Shape: TypeAlias = int | tuple[int, ...]


def _shape(size: Shape, *parameters: Value) -> tuple[int, ...]:
    leading = size if isinstance(size, tuple) else (size,)
    valid = all(isinstance(n, int | np.integer) and n >= 0 for n in leading)
    require(valid, "size", "a non-negative integer, or a tuple of them", size)
    return leading + np.broadcast_shapes(*map(np.shape, parameters))


@in_float64
def bernoulli(rng: Generator, size: Shape, mu: Probability) -> Value:
    """Ones with probability `mu`, and zeros."""
    return (rng.random(_shape(size, mu)) < mu).astype(int)


@in_float64
def binomial(rng: Generator, size: Shape, n: Count, mu: Probability) -> Value:
    """The number of ones in `n` trials."""
    return rng.binomial(n.astype(int), mu, _shape(size, n, mu))


@in_float64
def category(rng: Generator, size: Shape, mu: Simplex) -> Value:
    """The index of a category, from 0."""
    return rng.choice(len(mu), _shape(size), p=mu / mu.sum())


@in_float64
def categorical(rng: Generator, size: Shape, mu: Simplex) -> Value:
    """One-of-K vectors."""
    return np.equal.outer(category(rng, size, mu), np.arange(len(mu))).astype(int)


@in_float64
def multinomial(rng: Generator, size: Shape, n: Count, mu: Simplex) -> Value:
    """The counts of each category in `n` trials."""
    return rng.multinomial(n.astype(int), mu / mu.sum(), _shape(size, n))


@in_float64
def poisson(rng: Generator, size: Shape, rate: NonNegative) -> Value:
    """Counts with mean `rate`."""
    return rng.poisson(rate, _shape(size, rate))


@in_float64
def geometric(rng: Generator, size: Shape, p: Probability) -> Value:
    """The number of trials up to and including the first success, so from 1."""
    require(p > 0, "p", "in (0, 1]", p)
    return rng.geometric(p, _shape(size, p))


@in_float64
def uniform(rng: Generator, size: Shape, low: Real, high: Real) -> Value:
    """Uniform on [low, high)."""
    require(high > low, "high", "greater than low", high)
    return rng.uniform(low, high, _shape(size, low, high))


@in_float64
def exponential(rng: Generator, size: Shape, rate: Positive) -> Value:
    """Exponential with mean 1/rate."""
    return rng.standard_exponential(_shape(size, rate)) / rate


@in_float64
def beta(rng: Generator, size: Shape, a: Positive, b: Positive) -> Value:
    """Beta with mean a/(a + b)."""
    return rng.beta(a, b, _shape(size, a, b))


@in_float64
def dirichlet(rng: Generator, size: Shape, alpha: PositiveVector) -> Value:
    """Probability vectors with mean alpha/sum(alpha)."""
    return rng.dirichlet(alpha, _shape(size))


@in_float64
def gaussian(rng: Generator, size: Shape, mean: Real, covariance: Spread) -> Value:
    """Vectors if `covariance` is a matrix, and otherwise scalars of that variance."""
    if covariance.ndim < 2:
        return mean + np.sqrt(covariance) * rng.standard_normal(_shape(size, mean, covariance))
    _require_mean("mean", mean, covariance)
    noise = rng.standard_normal(_shape(size, covariance[0]))
    return mean + noise @ np.linalg.cholesky(covariance).T


def _require_mean(name: str, mean: Value, matrix: Value) -> None:
    if mean.ndim:  # one number stands for a constant vector
        require_shape(name, mean, (len(matrix),))


@in_float64
def gamma(rng: Generator, size: Shape, shape: Positive, rate: Positive) -> Value:
    """Gamma with mean shape/rate."""
    return rng.standard_gamma(shape, _shape(size, shape, rate)) / rate


@in_float64
def inverse_gamma(rng: Generator, size: Shape, shape: Positive, scale: Positive) -> Value:
    """The reciprocal of a gamma variable whose rate is `scale`."""
    return 1 / gamma(rng, size, shape, scale)


@in_float64
def chi_squared(rng: Generator, size: Shape, nu: Positive) -> Value:
    """Chi-squared with `nu` degrees of freedom."""
    return gamma(rng, size, nu / 2, 0.5)


@in_float64
def laplace(rng: Generator, size: Shape, location: Real, scale: Positive) -> Value:
    """Density proportional to exp(-|x - location|/scale)."""
    return rng.laplace(location, scale, _shape(size, location, scale))


@in_float64
def log_normal(rng: Generator, size: Shape, mu: Real, variance: Positive) -> Value:
    """A variable whose logarithm is Gaussian with this mean and variance."""
    return rng.lognormal(mu, np.sqrt(variance), _shape(size, mu, variance))


@in_float64
def pareto(rng: Generator, size: Shape, minimum: Positive, shape: Positive) -> Value:
    """P(X > x) = (minimum/x)^shape."""
    return minimum * (1 + rng.pareto(shape, _shape(size, minimum, shape)))


@in_float64
def cauchy(rng: Generator, size: Shape, location: Real, scale: Positive) -> Value:
    """Cauchy with quartiles at location ± scale."""
    return location + scale * rng.standard_cauchy(_shape(size, location, scale))


@in_float64
def student_t(rng: Generator, size: Shape, mean: Real, precision: Spread, nu: Positive) -> Value:
    """Vectors if `precision` is a matrix, and otherwise scalars."""
    if precision.ndim < 2:
        return mean + rng.standard_t(nu, _shape(size, mean, precision, nu)) / np.sqrt(precision)
    _require_mean("mean", mean, precision)
    require_shape("nu", nu, ())
    noise = gaussian(rng, size, 0, definite_inverse(precision))
    return mean + noise / np.sqrt(gamma(rng, size, nu / 2, nu / 2))[..., None]


def _wishart_factor(rng: Generator, size: Shape, scale: Value, nu: Value) -> Value:
    """Bartlett's decomposition: a lower triangular F such that F F^T is Wishart."""
    dimension = len(scale)
    require(nu > dimension - 1, "nu", f"greater than D - 1 = {dimension - 1}", nu)
    factor = np.tril(rng.standard_normal(_shape(size, scale)), -1)
    diagonal = np.arange(dimension)
    factor[..., diagonal, diagonal] = np.sqrt(chi_squared(rng, size, nu - diagonal))
    return np.linalg.cholesky(scale) @ factor


@in_float64
def wishart(rng: Generator, size: Shape, scale: Definite, nu: PositiveNumber) -> Value:
    """Positive definite matrices with mean nu * scale."""
    factor = _wishart_factor(rng, size, scale, nu)
    return factor @ factor.mT


@in_float64
def inverse_wishart(rng: Generator, size: Shape, scale: Definite, nu: PositiveNumber) -> Value:
    """Positive definite matrices with mean scale/(nu - D - 1), where that is positive."""
    factor = np.linalg.inv(_wishart_factor(rng, size, definite_inverse(scale), nu))
    return factor.mT @ factor


@in_float64
def normal_gamma(
    rng: Generator, size: Shape, mu0: Real, beta: Positive, a: Positive, b: Positive
) -> tuple[Value, Value]:
    """(means, precisions): a precision is Gam(a, b), and its mean N(mu0, 1/(beta precision))."""
    shape = _shape(size, mu0, beta, a, b)
    precisions = rng.standard_gamma(a, shape) / b
    return mu0 + rng.standard_normal(shape) / np.sqrt(beta * precisions), precisions


@in_float64
def normal_wishart(
    rng: Generator,
    size: Shape,
    mu0: Real,
    beta: PositiveNumber,
    scale: Definite,
    nu: PositiveNumber,
) -> tuple[Value, Value]:
    """(means, precisions): a precision is Wishart, and its mean N(mu0, (beta precision)^-1)."""
    _require_mean("mu0", mu0, scale)
    factor = _wishart_factor(rng, size, scale, nu)
    noise = rng.standard_normal((*_shape(size, scale[0]), 1))
    return mu0 + np.linalg.solve(factor.mT, noise)[..., 0] / np.sqrt(beta), factor @ factor.mT


@in_float64
def von_mises(rng: Generator, size: Shape, direction: Real, concentration: NonNegative) -> Value:
    """Angles within pi of `direction`."""
    return direction + rng.vonmises(0, concentration, _shape(size, direction, concentration))
