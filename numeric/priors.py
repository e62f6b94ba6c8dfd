"""Location and scale families, and the improper priors that go with them."""

from collections.abc import Callable

from numeric.arithmetic import Value
from numeric.distributions.gamma import Gamma
from numeric.distributions.gaussian import Gaussian
from numeric.formulas.constraints import Points, Positive, Real, Vector, require, require_shape
from numeric.formulas.functions import average, log1p, scatter
from numeric.formulas.precision import formula

Function = Callable[[Value], Value]


@formula
def location_scale_density(standard: Function, x: Points, location: Real, scale: Positive) -> Value:
    """The density at x of location + scale z, where z has the density `standard`."""
    return standard((x - location) / scale) / scale


@formula
def change_of_variables(density: Function, old: Function, derivative: Function, y: Points) -> Value:
    """The density of y, where x = old(y) is one to one and has `density`; `derivative` is dx/dy."""
    return density(old(y)) * abs(derivative(y))


@formula
def scale_prior(scale: Positive) -> Value:
    """The unnormalised prior that rescaling leaves alone; the same for a variance or precision."""
    return 1 / scale


@formula
def scale_prior_mass(low: Positive, high: Positive) -> Value:
    """The mass that `scale_prior` gives to the interval from `low` to `high`."""
    require(high >= low, "high", "at least low", high)
    return log1p((high - low) / low)


@formula
def flat_prior_mean_posterior(data: Vector, variance: Positive) -> Gaussian:
    """The posterior of a Gaussian's mean under a flat prior, when its variance is known."""
    return Gaussian(average(data), variance / len(data))


@formula
def scale_prior_precision_posterior(data: Vector, mean: Real) -> Gamma:
    """The posterior of a Gaussian's precision under `scale_prior`, when its mean is known."""
    require_shape("mean", mean, ())
    spread = scatter(data - mean)
    require(spread > 0, "data", "not all equal to the mean, for a proper posterior", data)
    return Gamma(len(data) / 2, spread / 2)
