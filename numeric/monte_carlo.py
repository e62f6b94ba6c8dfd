"""Testing a claimed expectation or density against draws, at a stated false-alarm rate."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.arithmetic import FLOAT64, Value
from numeric.distributions.base import Seed
from numeric.formulas.constraints import Points, PositiveNumber, Real, Size, require, require_shape
from numeric.formulas.precision import in_float64

# The rate rests on the central limit theorem, which needs many draws so far out in the tails.
_FEWEST_DRAWS = 1000
_FIRST_BATCH = 20_000
_LARGEST_BATCH = 250_000
# Draws that are constant differ from the claim by rounding, and have no spread to excuse it.
_ROUNDING = 1e-12
_PILOT_DRAWS = 4000
_COMMONEST = 4

Draw = Callable[[np.random.Generator, int], Value]


@dataclass(frozen=True, eq=False)
class MeanTest:
    """A sample mean against a claim. `margin` is how far each entry may be from the claim."""

    estimate: Value
    claimed: Value
    margin: Value
    draws: int
    false_alarm_rate: float

    @property
    def passed(self) -> bool:
        """Whether every entry is within its margin. A draw that is not finite fails the test."""
        return bool(np.all(abs(self.estimate - self.claimed) <= self.margin))

    @property
    def resolution(self) -> float:
        """The smallest relative error in the whole claim that the test all but surely rejects.

        At this error, a miss is no likelier than a false alarm. It is inf for a claim of zero.
        """
        with FLOAT64.active():
            ratios = np.where(self.claimed == 0, np.inf, 2 * self.margin / abs(self.claimed))
        return float(ratios.min())

    def __bool__(self) -> bool:
        return self.passed


class _Tally:
    """Running sums of draws, taken from the first batch's mean to avoid cancellation."""

    def __init__(self, name: str, samples: Value) -> None:
        enough = np.ndim(samples) > 0 and len(samples) >= _FEWEST_DRAWS
        require(enough, name, f"at least {_FEWEST_DRAWS} draws along the first axis", samples)
        self.origin = samples.mean(axis=0)
        self.count, self.sum, self.squares = 0, 0.0, 0.0
        self.add(samples)

    def add(self, samples: Value) -> None:
        offsets = samples - self.origin
        self.count += len(samples)
        self.sum += offsets.sum(axis=0)
        self.squares += (offsets * offsets).sum(axis=0)

    def test(self, claimed: Value, rate: float) -> MeanTest:
        require(rate < 1, "false_alarm_rate", "less than 1", rate)
        if np.ndim(claimed):
            require_shape("claimed", claimed, np.shape(self.origin))
        shift = self.sum / self.count
        variance = np.maximum(self.squares / self.count - shift * shift, 0)
        # Bonferroni's bound shares the rate among the entries and the two tails.
        threshold = -FLOAT64.apply("normal_quantile", rate / (2 * np.size(self.origin)))
        margin = threshold * np.sqrt(variance / (self.count - 1)) + _ROUNDING * abs(claimed)
        margin = np.where(np.isfinite(margin), margin, np.nan)[()]
        return MeanTest(self.origin + shift, claimed, margin, self.count, float(rate))


@in_float64
def check_mean(samples: Points, claimed: Real, false_alarm_rate: PositiveNumber = 1e-6) -> MeanTest:
    """Test the mean of independent draws of finite variance, which lie along the first axis."""
    return _Tally("samples", samples).test(claimed, false_alarm_rate)


@in_float64
def check_expectation(
    draw: Draw,
    claimed: Real,
    *,
    seed: Seed = 0,
    false_alarm_rate: PositiveNumber = 1e-6,
    resolution: PositiveNumber = 0.02,
    max_draws: Size = 4_000_000,
) -> MeanTest:
    """Test the mean of `draw(rng, size)`, drawing until a relative error of `resolution` shows.

    If `max_draws` are too few for that, the result's own `resolution` says so. When to stop
    depends on the spread of the draws, never on whether the test is passing.
    """
    require(max_draws >= _FEWEST_DRAWS, "max_draws", f"at least {_FEWEST_DRAWS}", max_draws)
    rng = np.random.default_rng(seed)

    def batch(size: int) -> Value:
        samples = np.asarray(draw(rng, size), dtype=float)
        require(samples.shape[:1] == (size,), "draw(rng, size)", "`size` draws", samples)
        return samples

    tally = _Tally("draws", batch(min(_FIRST_BATCH, max_draws)))
    test = tally.test(claimed, false_alarm_rate)
    while resolution < test.resolution < math.inf and tally.count < max_draws:
        wanted = min(1.05 * tally.count * (test.resolution / resolution) ** 2, max_draws)
        tally.add(batch(min(math.ceil(wanted) - tally.count, _LARGEST_BATCH)))
        test = tally.test(claimed, false_alarm_rate)
    return test


def check_probabilities(
    draw: Draw, probability: Callable[[Value], Value], *, seed: Seed = 0, **options: Any
) -> MeanTest:
    """Test how often the commonest values of `draw` come up, against their `probability`.

    A draw is a number or a vector. The `options` are those of `check_expectation`.
    """
    rng = np.random.default_rng(seed)
    values, counts = np.unique(draw(rng, _PILOT_DRAWS), axis=0, return_counts=True)
    commonest = values[np.argsort(-counts, kind="stable")[:_COMMONEST]]

    def hits(rng: np.random.Generator, size: int) -> Value:
        same = np.asarray(draw(rng, size))[:, None] == commonest
        return same.reshape(size, len(commonest), -1).all(axis=-1)

    return check_expectation(hits, probability(commonest), seed=rng, **options)


def check_density(
    draw: Draw, density: Callable[[Value], Value], *, seed: Seed = 0, **options: Any
) -> MeanTest:
    """Test that `draw` has the `density`, constant factor and all. Its support must be convex.

    Weighted by 1/density, the draws in a region measure its volume. The regions are an ellipsoid in
    the bulk of the draws, its inner half, and its lower half along each axis. A draw is a number or
    a vector, and the `options` are those of `check_expectation`.
    """
    rng = np.random.default_rng(seed)
    centre, axes = _inner_ellipsoid(rng, np.reshape(draw(rng, _PILOT_DRAWS), (_PILOT_DRAWS, -1)))
    dimension, whitener = len(centre), np.linalg.inv(axes)
    volume = np.linalg.det(axes) * math.pi ** (dimension / 2) / math.gamma(dimension / 2 + 1)

    def shares(rng: np.random.Generator, size: int) -> Value:
        points = np.asarray(draw(rng, size))
        offsets = (points.reshape(size, -1) - centre) @ whitener.T
        squares = np.einsum("ij,ij->i", offsets, offsets)
        inside = squares < 1
        weights = np.zeros(size)
        with FLOAT64.active():
            weights[inside] = 1 / (volume * density(points[inside]))
        halves = np.column_stack([squares < 0.25 ** (1 / dimension), offsets < 0])
        return np.column_stack([weights, 2 * weights[:, None] * halves])

    return check_expectation(shares, np.ones(dimension + 2), seed=rng, **options)


def _inner_ellipsoid(rng: np.random.Generator, points: Value) -> tuple[Value, Value]:
    """The centre and axes of an ellipsoid that holds most of `points`, well inside their hull."""
    lower, median, upper = np.quantile(points, [0.25, 0.5, 0.75], axis=0)
    distances = np.linalg.norm((points - median) / (upper - lower), axis=1)
    bulk = points[distances <= np.quantile(distances, 0.9)]  # heavy tails have no covariance
    centre, axes = bulk.mean(axis=0), np.linalg.cholesky(np.atleast_2d(np.cov(bulk.T)))
    offsets = (points - centre) @ np.linalg.inv(axes).T
    directions = rng.standard_normal((len(centre), 4 ** min(len(centre), 5)))
    directions = np.hstack([directions, -directions])
    reach = (offsets @ (directions / np.linalg.norm(directions, axis=0))).max(axis=0).min()
    return centre, axes * min(np.quantile(np.linalg.norm(offsets, axis=1), 0.8), 0.85 * reach)


def posterior_draws(
    rng: np.random.Generator, size: int, prior: Draw, log_likelihood: Callable[[Value], Value]
) -> Value:
    """Draws from a posterior, by keeping each draw of the `prior` as often as its likelihood says.

    The likelihood must be bounded. Its bound is estimated from the draws, so this suits only a few
    parameters and a few observations.
    """
    kept, count, bound = [], 0, -math.inf
    while count < size:
        proposals = prior(rng, max(size, _FIRST_BATCH))
        heights = log_likelihood(proposals)
        bound = max(bound, heights.max())
        require(math.isfinite(bound), "log_likelihood", "finite at some draw, and bounded", bound)
        kept.append(proposals[rng.standard_exponential(len(heights)) > bound - heights])
        count += len(kept[-1])
    return np.concatenate(kept)[:size]


def outer_squares(samples: Value) -> Value:
    """x x^T for each draw x; for numbers, their squares."""
    return samples[:, :, None] * samples[:, None] if np.ndim(samples) > 1 else samples * samples


def paired_spread(samples: Value) -> Value:
    """From 2n draws, n whose mean is the variance or covariance, with no need for the mean."""
    return outer_squares(samples[::2] - samples[1::2]) / 2


def scatters(datasets: Value) -> Value:
    """For each data set of vectors, the sum of (x - mean)(x - mean)^T about its own mean."""
    offsets = datasets - datasets.mean(axis=1, keepdims=True)
    return offsets.swapaxes(1, 2) @ offsets
