"""Time derive.testing's certified references against hand-written mpmath loops, within one run.

Run `python benchmarks/references.py`. Both sides turn the same 1,000 float inputs into floats;
mpmath works at 50 digits. Reading the TeX, which happens once, is in the time of a whole check.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import mpmath as mp
import numpy as np
from scipy import special

from derive.testing import Real, assert_matches
from derive.testing.reading import read_truth
from derive.testing.references import Reference
from derive.testing.truth import Truth

POINTS = 1000
ROUNDS = 9
LOCATION, SCALE = Real(-10, 10), Real(1e-3, 1e3, log=True)
SHAPE = Real(0.1, 50, log=True)


class Case(NamedTuple):
    name: str
    tex: str
    domains: dict[str, Real]
    by_hand: Callable[..., Any]
    function: Callable[..., Any]


CASES = [
    Case(
        "softplus",
        r"\ln(1+e^x)",
        {"x": Real(-30, 30)},
        lambda x: mp.log(1 + mp.exp(x)),
        lambda x: np.logaddexp(0, x),
    ),
    Case(
        "Gaussian log density",
        r"\ln\mathcal N(x \mid \mu, \sigma^2)",
        {"x": LOCATION, r"\mu": LOCATION, r"\sigma": SCALE},
        lambda x, m, s: -(((x - m) / s) ** 2) / 2 - mp.log(s) - mp.log(2 * mp.pi) / 2,
        lambda x, m, s: -(((x - m) / s) ** 2) / 2 - math.log(s) - math.log(math.tau) / 2,
    ),
    Case(
        "gamma log density",
        r"a\ln b + (a-1)\ln x - bx - \ln\Gamma(a)",
        {"x": SCALE, "a": SHAPE, "b": SCALE},
        lambda x, a, b: a * mp.log(b) + (a - 1) * mp.log(x) - b * x - mp.loggamma(a),
        lambda x, a, b: a * math.log(b) + (a - 1) * math.log(x) - b * x - math.lgamma(a),
    ),
    Case(
        "beta density",
        r"\frac{x^{a-1}(1-x)^{b-1}}{B(a,b)}",
        {"x": Real(0.001, 0.999), "a": SHAPE, "b": SHAPE},
        lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b),
        lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / special.beta(a, b),
    ),
    Case(
        "log of the normal distribution",
        r"\ln\Phi(x)",
        {"x": Real(-30, 5)},
        lambda x: mp.log(mp.ncdf(x)),
        special.log_ndtr,
    ),
]


def seconds(*tasks: Callable[[], object]) -> list[float]:
    """The least processor time of each task. They take turns, so that load falls on all alike."""
    times = np.empty((ROUNDS, len(tasks)))
    for row, column in np.ndindex(times.shape):
        start = time.process_time()
        tasks[column]()
        times[row, column] = time.process_time() - start
    return times.min(axis=0).tolist()


def loop(by_hand: Callable[..., Any], rows: list[list[float]]) -> list[float]:
    with mp.workdps(50):
        return [float(by_hand(*map(mp.mpf, row))) for row in rows]


def main() -> None:
    print(f"{'':32}{'references':>12}{'mpmath':>10}{'ratio':>7}{'whole check':>13}")
    for case in CASES:
        reference = Reference(Truth(read_truth(case.tex, case.domains)))
        points = reference.space.plain(np.random.default_rng(0), POINTS)
        by_hand = partial(loop, case.by_hand, points.tolist())
        np.testing.assert_allclose(reference(points)[:, 0], by_hand(), rtol=1e-15)
        check = partial(assert_matches, case.function, case.tex, case.domains)
        ours, theirs, whole = (
            1000 * t for t in seconds(partial(reference, points), by_hand, check)
        )
        print(f"{case.name:32}{ours:9.1f} ms{theirs:7.1f} ms{theirs / ours:7.1f}{whole:10.0f} ms")


if __name__ == "__main__":
    main()
