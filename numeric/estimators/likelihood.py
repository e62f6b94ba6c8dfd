"""Maximum likelihood. Data of shape (N,) are scalars, and data of shape (N, D) are vectors."""

from collections import Counter
from typing import Annotated, Any

import numpy as np

from numeric.arithmetic import Value
from numeric.distributions.discrete import Bernoulli, Categorical
from numeric.distributions.gaussian import Gaussian, MultivariateGaussian
from numeric.distributions.student import MultivariateStudentT, StudentT
from numeric.distributions.von_mises import VonMises
from numeric.estimators.roots import NoConvergence, find_root
from numeric.formulas.constraints import (
    Data,
    Matrix,
    PositiveNumber,
    Probability,
    Real,
    Size,
    Spread,
    Vector,
    optional,
    require,
    require_shape,
)
from numeric.formulas.functions import (
    array,
    atan2,
    average,
    cos,
    definite_inverse,
    digamma,
    length,
    log1p,
    scatter,
    sin,
    sqrt,
    symmetrised,
)
from numeric.formulas.precision import current, formula
from numeric.special import bessel_ratio

# For data with Gaussian tails the likelihood rises for ever with nu, so the search needs ends.
_NU_RANGE = ("0.1", "1000")


@formula
def sample_mean(data: Data) -> Value:
    """The mean of the points."""
    return average(data)


@formula
def sample_covariance(data: Data, *, unbiased: bool = False) -> Value:
    """The scatter about the sample mean, over N or else over N - 1; for scalars, a variance."""
    require(len(data) > unbiased, "data", "at least two points for an unbiased estimate", data)
    return scatter(data - average(data)) / (len(data) - unbiased)


@formula
def expected_sample_covariance(covariance: Spread, n: Size) -> Value:
    """The expectation of the maximum-likelihood covariance of `n` points."""
    return covariance - covariance / n


@formula
def fit_bernoulli(data: Vector) -> Bernoulli:
    """From zeros and ones."""
    require((data == 0) | (data == 1), "data", "zeros and ones", data)
    return Bernoulli(average(data))


@formula
def fit_categorical(data: Matrix) -> Categorical:
    """From one-of-K vectors, or vectors of counts."""
    require((data >= 0).all() and data.sum() > 0, "data", "counts that are not all zero", data)
    return Categorical(data.sum(axis=0) / data.sum())


def gaussian_of(mean: Value, covariance: Value) -> Any:
    """The Gaussian with these fitted moments, or an error about the data that they came from."""
    if np.ndim(mean) == 0:
        if covariance > 0:
            return Gaussian(mean, covariance)
    elif current().inverse(covariance)[0, 0] > 0:
        return MultivariateGaussian(mean, symmetrised(covariance))
    raise ValueError(
        "data must be spread out in every direction: the fitted covariance is singular, "
        "so the likelihood has no maximum"
    )


@formula
def fit_gaussian(data: Data, mean: Annotated[Value, optional(Real)] = None) -> Any:
    """A Gaussian or MultivariateGaussian. If `mean` is given, only the covariance is fitted."""
    if mean is None:
        # Measured from a data point, a constant column has exactly no spread.
        return gaussian_of(average(data), sample_covariance(data - data[0]))
    require_shape("mean", mean, data.shape[1:])
    return gaussian_of(mean, scatter(data - mean) / len(data))


@formula
def fit_student(
    data: Data,
    nu: Annotated[Value, optional(PositiveNumber)] = None,
    *,
    max_iterations: Size = 5000,
) -> Any:
    """A StudentT or MultivariateStudentT at a local maximum, to two thirds of the digits.

    Unless `nu` is given it is fitted too, between 0.1 and 1000.
    """
    points = data.reshape(len(data), -1)
    # Centring on the median keeps a distant origin, or an outlier, from costing digits.
    origin = np.sort(points, axis=0)[len(points) // 2]
    points = points - origin
    shape, weights = fit_gaussian(points), array(np.ones(len(points)))
    freedom = array(4) if nu is None else nu
    tolerance = current().power(current().resolution, 2 / 3)
    repeated = max(Counter(map(tuple, points)).values()) / len(points)
    for _ in range(max_iterations):
        # Past this share of the data, a spike on one point has unbounded likelihood.
        bounded = repeated * (freedom + points.shape[1]) < freedom
        require(
            bounded, "data", f"varied enough to have a maximum at nu = {float(freedom):.3g}", data
        )
        distances = shape.squared_mahalanobis(points)
        previous, weights = weights, (freedom + points.shape[1]) / (distances + freedom)
        if abs(weights / previous - 1).max() < tolerance:
            mean, precision = shape.mu + origin, definite_inverse(shape.sigma)
            if data.ndim == 1:
                return StudentT(mean[0], precision[0, 0], freedom)
            return MultivariateStudentT(mean, precision, freedom)
        # Dividing by the total weight, not by N, has the same fixed point and reaches it sooner.
        shape = gaussian_of(*weighted_moments(points, weights))
        if nu is None:
            freedom = _likeliest_nu(shape.squared_mahalanobis(points), points.shape[1])
    raise NoConvergence(f"the fit did not settle in max_iterations = {max_iterations} steps")


def weighted_moments(data: Value, weights: Value) -> tuple[Value, Value]:
    """The weighted mean and covariance, or variance."""
    shares = weights / weights.sum()
    mean = shares @ data
    return mean, scatter(((data - mean).T * sqrt(shares)).T)


def _likeliest_nu(distances: Value, dimension: int) -> Value:
    def slope(nu: Value) -> Value:
        ratios = distances / nu
        kernel = average(ratios / (1 + ratios) * (nu + dimension) - log1p(ratios) * nu)
        return nu * (digamma((nu + dimension) / 2) - digamma(nu / 2)) - dimension + kernel

    low, high = map(array, _NU_RANGE)
    if slope(high) >= 0:
        return high
    return low if slope(low) <= 0 else find_root(slope, low, high)


@formula
def mean_resultant(angles: Vector) -> tuple[Value, Value]:
    """The direction and the length of the mean of the unit vectors at these angles."""
    resultant = np.array([average(cos(angles)), average(sin(angles))])
    return atan2(resultant[1], resultant[0]), length(resultant)


@formula
def inverse_bessel_ratio(ratio: Probability) -> Value:
    """The m with I_1(m)/I_0(m) = `ratio`."""
    require_shape("ratio", ratio, ())
    require(ratio < 1, "ratio", "less than 1", ratio)
    lower_bound = ratio / ((1 - ratio) * (1 + ratio))
    return find_root(lambda m: bessel_ratio(m) - ratio, lower_bound, 3 * lower_bound)


@formula
def fit_von_mises(angles: Vector) -> VonMises:
    """The direction is in [-π, π]; it is arbitrary if the concentration is 0."""
    direction, resultant = mean_resultant(angles)
    distinct = resultant < 1 - 16 * current().resolution
    require(distinct, "angles", "distinct enough for a finite concentration", angles)
    return VonMises(direction, inverse_bessel_ratio(resultant))
