"""Time numeric's float64 log densities against scipy.stats, as ratios within one run.

Run `python benchmarks/numeric_densities.py`. A ratio above 1 means that numeric is faster.
"""

import os
import time
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

# Before NumPy is loaded: idle threads of its linear algebra spin, and would count as CPU time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from scipy import stats

import numeric as nm

MANY = 1_000_000
# SciPy loops in Python over matrices, so a million would take it minutes.
MANY_MATRICES = 10_000
ROUNDS = 7

MU = np.array([1.0, -2.0, 0.5])
SIGMA = np.array([[2.0, 0.6, -0.3], [0.6, 1.0, 0.2], [-0.3, 0.2, 0.7]])
P = np.array([0.2, 0.5, 0.3])


class Case(NamedTuple):
    family: Any
    parameters: tuple[Any, ...]
    reference: Any
    reference_parameters: tuple[Any, ...]
    points_last: bool = False  # SciPy wants the points of some families along the last axis


CASES = [
    Case(nm.Bernoulli, (0.3,), stats.bernoulli, (0.3,)),
    Case(nm.Binomial, (20, 0.3), stats.binom, (20, 0.3)),
    Case(nm.Beta, (2.5, 3.5), stats.beta, (2.5, 3.5)),
    Case(nm.Gamma, (3.5, 2), stats.gamma, (3.5, 0, 0.5)),
    Case(nm.InverseGamma, (3.5, 2), stats.invgamma, (3.5, 0, 2)),
    Case(nm.Gaussian, (1, 4), stats.norm, (1, 2)),
    Case(nm.StudentT, (1, 4, 5), stats.t, (5, 1, 0.5)),
    Case(nm.VonMises, (1, 2.5), stats.vonmises, (2.5, 1)),
    Case(nm.Multinomial, (7, P), stats.multinomial, (7, P)),
    Case(nm.Dirichlet, (10 * P,), stats.dirichlet, (10 * P,), points_last=True),
    Case(nm.MultivariateGaussian, (MU, SIGMA), stats.multivariate_normal, (MU, SIGMA)),
    Case(
        nm.MultivariateStudentT, (MU, np.linalg.inv(SIGMA), 5), stats.multivariate_t, (MU, SIGMA, 5)
    ),
    Case(nm.Wishart, (SIGMA, 6), stats.wishart, (6, SIGMA), points_last=True),
    Case(nm.InverseWishart, (SIGMA, 6), stats.invwishart, (6, SIGMA), points_last=True),
]


def speed_ratio(ours: Callable[[], Any], theirs: Callable[[], Any], calls: int) -> float:
    """Their best time over ours, taking turns, once both are seen to give the same values."""
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-8, atol=1e-10)
    times = [
        [timeit.timeit(call, timer=time.process_time, number=calls) for call in (ours, theirs)]
        for _ in range(ROUNDS)
    ]
    our_best, their_best = np.min(times, axis=0)
    return float(their_best / our_best)


def measure(case: Case) -> list[float]:
    law = case.family(*case.parameters)
    method = "logpmf" if hasattr(case.reference, "logpmf") else "logpdf"
    direct = getattr(case.reference, method)
    frozen = getattr(case.reference(*case.reference_parameters), method)
    many = law.sample(0, MANY_MATRICES if len(law.event_shape) == 2 else MANY)
    their_many = np.moveaxis(many, 0, -1).copy() if case.points_last else many
    one = many[0]
    return [
        speed_ratio(lambda: law.log_density(many), lambda: frozen(their_many), 1),
        speed_ratio(lambda: law.log_density(one), lambda: frozen(one), 200),
        speed_ratio(
            lambda: case.family(*case.parameters).log_density(one),
            lambda: direct(one, *case.reference_parameters),
            200,
        ),
    ]


def main() -> None:
    print("| Distribution | Many points | One point | One point, new parameters |")
    print("|---|---|---|---|")
    for case in CASES:
        ratios = measure(case)
        print(f"| `{case.family.__name__}` |", " | ".join(f"{r:.1f}" for r in ratios), "|")


if __name__ == "__main__":
    main()
