"""Testing a claimed expectation against draws, at a stated false-alarm rate."""

import math
from collections.abc import Callable
from dataclasses import dataclass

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
    draw: Callable[[np.random.Generator, int], Value],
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
