"""The defects of SciPy that the manual lists, confirmed without derive."""

import mpmath as mp
import numpy as np
import pytest
import scipy
from scipy import stats

pytestmark = pytest.mark.skipif(scipy.__version__ != "1.17.1", reason="others may have mended them")


def entropy(log_density, *points):
    return -mp.quad(lambda x: mp.exp(log_density(x)) * log_density(x), points)


def log_beta(x, a, b):
    return (a - 1) * mp.log(x) + (b - 1) * mp.log1p(-x) - mp.log(mp.beta(a, b))


def log_von_mises(m):
    scale = mp.log(2 * mp.pi * mp.besseli(0, m))
    return lambda x: m * mp.cos(x) - scale


P, BIG = 1e-12, 10**8
CASES = {
    "beta.entropy": (
        (2, 1e7), 15, lambda: entropy(lambda x: log_beta(x, 2, 10**7), 0, 1e-7, 1e-6, 1e-5)),
    "bernoulli.entropy": ((P,), 9, lambda: -P * mp.log(P) - (1 - mp.mpf(P)) * mp.log1p(-P)),
    "binom.logpmf": (
        (1, 10**9, P), 8, lambda: mp.log(10**9 * mp.mpf(P) * (1 - mp.mpf(P)) ** (10**9 - 1))),
    "beta.logpdf": ((1e-6, 100, 1e8), 7, lambda: log_beta(mp.mpf(1e-6), 100, BIG)),
    "gamma.logpdf": ((1e8, 1e8), 6, lambda: (BIG - 1) * mp.log(BIG) - BIG - mp.loggamma(BIG)),
    "vonmises.entropy": (
        (1e8,), 6, lambda: entropy(log_von_mises(BIG), -2e-3, -2e-4, 0, 2e-4, 2e-3)),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_mpmath_confirms_the_digits_lost(name):
    arguments, digits, exact = CASES[name]
    family, method = name.split(".")
    got = getattr(getattr(stats, family), method)(*arguments)
    with mp.workdps(40):
        assert 10.0 ** (digits - 16) < abs(got / exact() - 1) < 10.0 ** (digits - 14)


def test_scipy_s_own_draws_confirm_the_offset_in_the_inverse_wishart_entropy():
    law = stats.invwishart(10, np.eye(2))
    estimate = -law.logpdf(law.rvs(4000, random_state=0).T).mean()
    assert law.entropy() - estimate == pytest.approx(1.5 * np.log(2), abs=0.15)
