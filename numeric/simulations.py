"""Seeded simulations of limit theorems. They are evidence that could fail, and never proof.

Each takes its theorem's conditions as keywords, so that breaking one shows the failure.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from numeric import samplers
from numeric.arithmetic import FLOAT64, Value
from numeric.distributions.base import Seed
from numeric.distributions.gaussian import Gaussian, MultivariateGaussian
from numeric.distributions.mixture import Mixture
from numeric.estimators import sequential
from numeric.estimators.density import KernelDensity
from numeric.estimators.neighbours import NeighbourClassifier, NeighbourDensity, cover_hart_bound
from numeric.exponential_family import BernoulliFamily, CategoricalFamily, GaussianFamily
from numeric.formulas.precision import in_float64

Schedule = Callable[[Any], Any]


@dataclass(frozen=True)
class Simulation:
    """An error measured at several sizes. If the claim is a `limit`, it should tend to zero."""

    measure: str
    sizes: tuple[int, ...]
    errors: tuple[float, ...]
    tolerance: float
    limit: bool = True

    @property
    def passed(self) -> bool:
        """Whether the errors fall to within the tolerance; or, with no limit, all lie within."""
        if not self.limit:
            return all(error <= self.tolerance for error in self.errors)
        falls = all(later < earlier for earlier, later in pairwise(self.errors))
        return self.errors[-1] <= self.tolerance and falls

    def __bool__(self) -> bool:
        return self.passed


def _measured(
    measure: str, sizes: tuple[int, ...], error: Callable[[int], Value], tolerance: float
) -> Simulation:
    return Simulation(measure, sizes, tuple(float(error(n)) for n in sizes), tolerance)


def _root_mean_square(errors: Iterable[Value]) -> float:
    return math.sqrt(np.mean(np.square(list(errors))))


@in_float64
def robbins_monro(
    seed: Seed = 0, *, step: Schedule = lambda n: 1 / n, direction: float = 1
) -> Simulation:
    """200 runs, from both sides, seek the root 2 of d + sin(d)/2 with d = theta - 2, in noise."""
    rng = np.random.default_rng(seed)

    def observe(theta: Value) -> Value:
        return direction * (theta - 2 + np.sin(theta - 2) / 2 + rng.standard_normal(theta.shape))

    path = sequential.robbins_monro(observe, np.linspace(-8, 12, 200), 4000, step)
    return _measured(
        "largest distance from the root", (40, 400, 4000), lambda n: abs(path[n] - 2).max(), 0.08
    )


@in_float64
def likelihood_consistency(seed: Seed = 0, *, informative: Schedule = lambda n: n) -> Simulation:
    """The maximum-likelihood natural parameters of three families approach the true ones.

    Of n points only `informative(n)` are independent, and the others repeat them.
    """
    rng = np.random.default_rng(seed)
    cases = [
        (BernoulliFamily(), [-0.7]),
        (CategoricalFamily(3), [0.5, -0.4]),
        (GaussianFamily(), [0.6, -0.4]),
    ]

    def errors(n: int) -> Iterable[Value]:
        for family, eta in cases * 8:
            data = family.distribution(eta).sample(rng, informative(n))
            yield np.linalg.norm(family.fit(np.resize(data, (n, *data.shape[1:]))) - eta)

    return _measured(
        "root mean square error of eta",
        (300, 3000, 30_000),
        lambda n: _root_mean_square(errors(n)),
        0.03,
    )


@in_float64
def fraction_consistency(seed: Seed = 0, *, claimed: float = math.erf(0.5**0.5)) -> Simulation:
    """The fraction of standard Gaussian points in [-1, 1] approaches the `claimed` probability."""
    rng = np.random.default_rng(seed)

    def error(n: int) -> float:
        return _root_mean_square((abs(rng.standard_normal((20, n))) <= 1).mean(axis=1) - claimed)

    return _measured("root mean square error of the fraction", (500, 5000, 50_000), error, 0.004)


def _density_consistency(seed: Seed, estimate: Callable[[Value], Any]) -> Simulation:
    """How far an estimate is from a density on the plane that has two peaks."""
    rng = np.random.default_rng(seed)
    peaks = [
        MultivariateGaussian([-1, 0], [[1, 0.3], [0.3, 0.6]]),
        MultivariateGaussian([1.5, 1], [[0.5, 0], [0, 0.8]]),
    ]
    truth = Mixture([0.6, 0.4], peaks)
    x = np.array([[-1, 0], [1.5, 1], [0.25, 0.5], [-2, -0.5], [1.5, 0], [-0.5, -0.25]])

    def error(n: int) -> float:
        estimates = np.array([estimate(truth.sample(rng, n)).density(x) for _ in range(5)])
        return _root_mean_square(estimates / truth.density(x) - 1)

    return _measured("root mean square relative error", (100, 3000, 100_000), error, 0.06)


@in_float64
def kernel_consistency(
    seed: Seed = 0, *, bandwidth: Schedule = lambda n: 0.8 * n ** (-1 / 6), kernel: str = "gaussian"
) -> Simulation:
    """A kernel estimate approaches the density if h tends to 0 and N h^D to infinity.

    `bandwidth(n)` is the kernel's standard deviation along an axis.
    """
    width = math.sqrt(12) if kernel == "cube" else 1
    return _density_consistency(
        seed, lambda data: KernelDensity(data, width * bandwidth(len(data)), kernel)
    )


@in_float64
def neighbour_consistency(seed: Seed = 0, *, k: Schedule = lambda n: round(n**0.65)) -> Simulation:
    """A nearest-neighbour estimate approaches the density if K tends to infinity and K/N to 0."""
    return _density_consistency(seed, lambda data: NeighbourDensity(data, k(len(data))))


@in_float64
def cover_hart(
    seed: Seed = 0, *, bound: Callable[[float, int], Value] = cover_hart_bound
) -> Simulation:
    """The nearest-neighbour error lies between the Bayes error and its `bound`.

    The sizes are numbers of classes. Each is tried with overlapping Gaussian classes, and with
    posteriors for which the bound is attained, so that a smaller bound fails.
    """
    rng = np.random.default_rng(seed)

    def gaussian_classes(x: Value, classes: int) -> Value:
        parts = [Gaussian(k / (classes - 1), 0.04) for k in range(classes)]
        return Mixture(np.ones(classes) / classes, parts).responsibilities(x)

    def even_noise(x: Value, classes: int) -> Value:
        return np.where(np.arange(classes) == 0, 0.7, np.full((len(x), 1), 0.3 / (classes - 1)))

    def excess(classes: int, posterior: Callable[[Value, int], Value]) -> float:
        train, test = rng.random((2, 40_000))
        labels = rng.multinomial(1, posterior(train, classes)).argmax(axis=1)
        guesses, truth = NeighbourClassifier(train, labels).classify(test), posterior(test, classes)
        error = 1 - truth[np.arange(len(test)), guesses].mean()
        bayes = 1 - truth.max(axis=1).mean()
        return float(max(bayes - error, error - bound(bayes, classes), 0))

    sizes = (2, 3, 5)
    errors = tuple(max(excess(c, gaussian_classes), excess(c, even_noise)) for c in sizes)
    return Simulation("distance outside the bounds", sizes, errors, 0.008, limit=False)


@in_float64
def mixture_approximation(seed: Seed = 0, *, width: Schedule = lambda k: 2 / k) -> Simulation:
    """Mixtures of k Gaussians approach, in L1, a random density on [0, 2] with jumps and a gap."""
    heights = np.insert(np.random.default_rng(seed).uniform(0.5, 2, 3), 2, 0)
    heights /= heights.sum() / 2

    def target(x: Value) -> Value:
        return np.concatenate([[0], heights, [0]])[np.searchsorted(np.linspace(0, 2, 5), x)]

    def error(k: int) -> Value:
        centres = (np.arange(k) + 0.5) * 2 / k
        parts = [Gaussian(centre, width(k) ** 2) for centre in centres]
        mixture = Mixture(target(centres) / target(centres).sum(), parts)
        x = (np.arange(8000) + 0.5) / 4000
        # Both are densities, so the distance is twice the shortfall, which lies within [0, 2].
        return 2 * np.maximum(target(x) - mixture.density(x), 0).mean() * 2

    return _measured("L1 distance", (8, 32, 128, 512), error, 0.02)


@in_float64
def von_mises_limit(seed: Seed = 0, *, scale: Schedule = math.sqrt) -> Simulation:
    """As the concentration m grows, scale(m) times a von Mises angle becomes standard Gaussian."""
    rng = np.random.default_rng(seed)
    count = 200_000

    def error(m: int) -> Value:
        z = np.sort(scale(m) * samplers.von_mises(rng, count, 0, m))[50::100]
        return abs(FLOAT64.apply("normal_cdf", z) - np.arange(50, count, 100) / count).max()

    return _measured("Kolmogorov distance", (1, 3, 1000), error, 0.006)
