import numpy as np
import pytest
from scipy import stats

from numeric import samplers
from numeric.monte_carlo import check_mean

CONTINUOUS = [
    ("uniform", (-1, 3), stats.uniform(-1, 4)),
    ("exponential", (4,), stats.expon(scale=0.25)),
    ("beta", (2, 0.5), stats.beta(2, 0.5)),
    ("gaussian", (1, 4), stats.norm(1, 2)),
    ("gamma", (3, 4), stats.gamma(3, scale=0.25)),
    ("inverse_gamma", (3, 4), stats.invgamma(3, scale=4)),
    ("chi_squared", (3,), stats.chi2(3)),
    ("laplace", (1, 2), stats.laplace(1, 2)),
    ("log_normal", (1, 4), stats.lognorm(2, scale=np.e)),
    ("pareto", (2, 3), stats.pareto(3, scale=2)),
    ("cauchy", (1, 2), stats.cauchy(1, 2)),
    ("student_t", (1, 4, 3), stats.t(3, 1, 0.5)),
    ("von_mises", (3, 2), stats.vonmises(2, 3)),
]
DISCRETE = [
    ("bernoulli", (0.3,), stats.bernoulli(0.3)),
    ("binomial", (5, 0.3), stats.binom(5, 0.3)),
    ("category", ([0.25, 0.5, 0.25],), stats.binom(2, 0.5)),
    ("poisson", (2.5,), stats.poisson(2.5)),
    ("geometric", (0.3,), stats.geom(0.3)),
]


def draw(name, size, *parameters):
    return getattr(samplers, name)(np.random.default_rng(0), size, *parameters)


@pytest.mark.parametrize(("name", "parameters", "reference"), CONTINUOUS + DISCRETE)
def test_distribution_functions(name, parameters, reference):
    cuts = reference.ppf([0.05, 0.25, 0.5, 0.7])
    below = draw(name, 100_000, *parameters)[:, None] <= cuts
    assert check_mean(below, reference.cdf(cuts))
    assert not check_mean(below, reference.cdf(cuts) * 0.97)


def test_student_coordinates_share_one_scale():
    precision = np.array([[2, 0.5], [0.5, 1]])
    x = draw("student_t", 20_000, 0, precision, 3)
    assert stats.kstest(((x @ precision) * x).sum(axis=1) / 2, stats.f(2, 3).cdf).pvalue > 1e-6


def test_shapes():
    assert draw("gamma", (2, 3), [1, 2, 3, 4], 1).shape == (2, 3, 4)
    assert draw("gaussian", 0, 0, np.eye(3)).shape == (0, 3)
    assert draw("wishart", (), np.eye(2), 1.5).shape == (2, 2)
    assert [part.shape for part in draw("normal_wishart", 5, 0, 1, [[2]], 3)] == [(5, 1), (5, 1, 1)]
