"""Estimates that take one observation at a time."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from numeric.arithmetic import Value
from numeric.formulas.constraints import Positive, Real, Size
from numeric.formulas.functions import array
from numeric.formulas.precision import formula


@formula
def update_mean(mean: Real, x: Real, n: Size) -> Value:
    """The mean of n points, from that of the first n - 1 and the last point `x`."""
    return mean + (x - mean) / n


@formula
def update_covariance(covariance: Real, mean: Real, x: Real, n: Size) -> Value:
    """The maximum-likelihood covariance of n points, from the moments of the first n - 1."""
    offset = x - mean
    return (covariance + np.multiply.outer(offset, offset) / n) * (n - 1) / n


def running_moments(data: Iterable[Value]) -> Iterator[tuple[Value, Value]]:
    """The maximum-likelihood mean and covariance after each point of a stream."""
    mean = covariance = 0
    for n, x in enumerate(data, start=1):
        covariance = update_covariance(covariance, x if n == 1 else mean, x, n)
        mean = update_mean(mean, x, n)
        yield mean, covariance


@formula
def robbins_monro_step(theta: Real, z: Real, step: Positive) -> Value:
    """The next estimate of the root of an increasing E[z | theta], having observed `z`."""
    return theta - step * z


@formula
def robbins_monro(
    observe: Callable[[Value], Value],
    start: Real,
    iterations: Size,
    step: Callable[[Value], Value] = lambda n: 1 / n,
) -> Value:
    """`start` and each later estimate of the root of E[observe(theta)], along the first axis.

    That mean must be positive above the root and negative below. The steps `step(1)`, `step(2)`,
    ... must have an infinite sum, and a finite sum of squares.
    """
    path = [start]
    for n in array(np.arange(1, iterations + 1)):
        path.append(robbins_monro_step(path[-1], observe(path[-1]), step(n)))
    return np.stack(np.broadcast_arrays(*path))
