"""Distributions in float64, against scipy.stats."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal
from scipy import stats

import numeric as nm
from numeric.monte_carlo import check_mean

MU = np.array([1.0, -2.0, 0.5])
SIGMA = np.array([[2.0, 0.6, -0.3], [0.6, 1.0, 0.2], [-0.3, 0.2, 0.7]])
P = np.array([0.2, 0.5, 0.3])

SCALAR = [
    (nm.Bernoulli(0.3), stats.bernoulli(0.3)),
    (nm.Binomial(12, 0.3), stats.binom(12, 0.3)),
    (nm.Finite([0, 1, 4], P), stats.rv_discrete(values=([0, 1, 4], P))),
    (nm.Beta(2.5, 0.7), stats.beta(2.5, 0.7)),
    (nm.Beta(1, 40), stats.beta(1, 40)),
    (nm.Gamma(3.5, 2), stats.gamma(3.5, scale=0.5)),
    (nm.Gamma(1, 2), stats.expon(scale=0.5)),
    (nm.InverseGamma(9, 2), stats.invgamma(9, scale=2)),
    (nm.Gaussian(1, 4), stats.norm(1, 2)),
    (nm.StudentT(1, 4, 9), stats.t(9, 1, 0.5)),
    (nm.StudentT(1, 4, 60), stats.t(60, 1, 0.5)),
]
SHAPED = [
    (nm.Categorical(P), stats.multinomial(1, P)),
    (nm.Multinomial(7, P), stats.multinomial(7, P)),
    (nm.Dirichlet(10 * P), stats.dirichlet(10 * P)),
    (nm.MultivariateGaussian(MU, SIGMA), stats.multivariate_normal(MU, SIGMA)),
    (nm.MultivariateStudentT(MU, np.linalg.inv(SIGMA), 9), stats.multivariate_t(MU, SIGMA, 9)),
    (nm.Wishart(SIGMA, 5.5), stats.wishart(5.5, SIGMA)),
    (nm.InverseWishart(SIGMA, 14), stats.invwishart(14, SIGMA)),
    (nm.VonMises(1, 2.5), stats.vonmises(2.5, 1)),
    (nm.cauchy(1, 3), stats.cauchy(1, 3)),
]


def name(value):
    return type(value).__name__


def scipy_log_density(reference, x):
    return reference.logpmf(x) if hasattr(reference, "logpmf") else reference.logpdf(x)


@pytest.mark.parametrize(("ours", "reference"), SCALAR + SHAPED, ids=name)
def test_densities_at_their_own_draws(ours, reference):
    x = ours.sample(0, (4, 5))
    assert x.shape == (4, 5, *ours.event_shape)
    expected = np.array([[scipy_log_density(reference, point) for point in row] for row in x])
    assert_allclose(ours.log_density(x), expected, rtol=1e-11, atol=1e-13)
    assert_allclose(ours.density(x[0, 0]), np.exp(expected[0, 0]), rtol=1e-11)
    assert_allclose(ours.log_likelihood(x[0]), expected[0].sum(), rtol=1e-11)
    assert isinstance(ours.log_density(ours.sample(1)), float)


@pytest.mark.parametrize(("ours", "reference"), SCALAR, ids=name)
def test_scalar_moments_and_edges(ours, reference):
    assert_allclose([ours.mean(), ours.variance()], [reference.mean(), reference.var()])
    edges = np.array([-1, 0, 0.5, 1, 12, 13, math.nan])
    assert_allclose(ours.log_density(edges), scipy_log_density(reference, edges))
    assert_equal(ours.density([-math.inf, math.inf]), [0, 0])
    x = ours.sample(2, 100_000)
    assert check_mean(x, ours.mean())
    assert check_mean((x - ours.mean()) ** 2, ours.variance())


@pytest.mark.parametrize("ours", [pair[0] for pair in SHAPED[:7]], ids=name)
def test_vector_and_matrix_moments_match_draws(ours):
    x = ours.sample(3, 100_000)
    assert check_mean(x, ours.mean())
    assert not check_mean(x, 1.05 * ours.mean())
    offsets = x - ours.mean()
    if hasattr(ours, "covariance"):
        assert check_mean(offsets[:, None] * offsets[..., None], ours.covariance())
    if hasattr(ours, "variance"):
        assert check_mean(offsets**2, ours.variance())


@pytest.mark.parametrize(
    ("ours", "reference"), [p for p in SCALAR + SHAPED if hasattr(p[0], "entropy")], ids=name
)
def test_entropies(ours, reference):
    assert_allclose(ours.entropy(), reference.entropy(), rtol=1e-10)


@pytest.mark.parametrize(
    "ours",
    [p[0] for p in SCALAR + SHAPED if hasattr(p[0], "mode")] + [nm.Beta(3, 5), nm.Beta(1, 0.5)],
    ids=name,
)
def test_no_draw_is_likelier_than_the_mode(ours):
    assert ours.log_density(ours.sample(4, 5000)).max() <= ours.log_density(ours.mode())


@pytest.mark.parametrize("ours", [pair[0] for pair in SCALAR + SHAPED], ids=name)
def test_high_precision_treats_awkward_points_alike(ours):
    values = [-math.inf, -1, 0, 0.5, 1, 1e100, math.inf, math.nan]
    x = np.array([np.full(ours.event_shape, value) for value in values] + [ours.sample(0)])
    with nm.precision(30):
        together, alone = ours.log_density(x), [ours.log_density(point) for point in x]
    for precise in (together, alone):
        assert_allclose(np.array(precise, dtype=float), ours.log_density(x), atol=1e-13)
    assert ours.log_density(x[:0]).shape == (0,)


def test_a_distribution_survives_pickling():
    copy = pickle.loads(pickle.dumps(nm.MultivariateGaussian(MU, SIGMA)))
    assert copy.arithmetic is nm.arithmetic.FLOAT64
    assert_allclose(copy.log_density(P), stats.multivariate_normal.logpdf(P, MU, SIGMA))


def test_parameters_broadcast():
    mu, variance = np.array([[0.0], [5.0]]), np.array([[1.0, 4, 9], [2, 3, 5]])
    gaussian = nm.Gaussian(mu, variance)
    assert_allclose(gaussian.log_density(1), stats.norm.logpdf(1, mu, np.sqrt(variance)))
    assert check_mean((gaussian.sample(0, 20_000) - mu) ** 2, variance)
    assert nm.StudentT(mu, variance, 3).sample(0, 7).shape == (7, 2, 3)
    assert_allclose(nm.Beta([1, 2], 3).density([[0], [0.5]]), [[3, 0], [0.75, 1.5]])


def test_degenerate_parameters():
    assert_equal(nm.Bernoulli([0, 1]).density([[0], [1]]), np.eye(2))
    assert_allclose(nm.Binomial(3, 1).density([2, 3]), [0, 1])
    assert_equal(nm.Categorical([0, 1]).density([[0, 1], [1, 0], [1, 1], [0.5, 0.5]]), [1, 0, 0, 0])
    assert_allclose(nm.VonMises(0, 0).density(2), 1 / (2 * math.pi))


def test_points_outside_a_shaped_support():
    assert_equal(nm.Dirichlet([2, 2]).density([[0.5, 0.6], [-0.5, 1.5]]), [0, 0])
    for family in (nm.Wishart, nm.InverseWishart):
        bad = [[[1, 2], [2, 1]], [[2, 1], [0, 2]], [[-1, 0], [0, -1]], [[math.nan, 0], [0, 1]]]
        assert_equal(family(np.eye(2), 3).density(bad), [0, 0, 0, math.nan])
    assert nm.MultivariateGaussian(MU, SIGMA).density([math.inf, 0, 0]) == 0
    assert nm.MultivariateStudentT(MU, SIGMA, 3).density([math.inf, -math.inf, 0]) == 0


def test_moments_that_do_not_exist():
    student = nm.StudentT(3, 1, [1, 2, 4])
    assert_equal(student.mean(), [math.nan, 3, 3])
    assert_equal(student.variance(), [math.nan, math.inf, 2])
    assert np.isnan(nm.MultivariateStudentT(MU, SIGMA, 2).covariance()).all()
    assert nm.InverseGamma(1, 1).mean() == math.inf
    assert math.isnan(nm.Beta(0.5, 0.5).mode())


def test_a_distant_outlier_loses_its_pull():
    student, step = nm.StudentT(1, 2, 3), 1e-6
    slope = (nm.StudentT(1 + step, 2, 3).log_density(4) - student.log_density(4)) / step
    assert_allclose(student.location_score([4, 1, 1e200]), [slope, 0, 4e-200], rtol=1e-5)


def test_normal_gamma_and_normal_wishart():
    law = nm.NormalGamma(1, 2, 6, 4)
    mu, tau = law.sample(0, 100_000)
    expected = stats.norm.logpdf(mu, 1, (2 * tau) ** -0.5) + stats.gamma.logpdf(tau, 6, scale=0.25)
    assert_allclose(law.log_density(mu, tau), expected, atol=1e-12)
    assert check_mean((np.c_[mu, tau] - law.mean()) ** 2, law.variance())
    assert law.density(0, -1) == 0

    law = nm.NormalWishart(MU, 2, SIGMA, 12)
    mu, precision = law.sample(0, 50_000)
    given = stats.multivariate_normal.logpdf(mu[0], MU, np.linalg.inv(2 * precision[0]))
    expected = given + stats.wishart.logpdf(precision[0], 12, SIGMA)
    assert_allclose(law.log_density(mu[:3], precision[:3])[0], expected)
    assert check_mean((mu - MU)[:, None] * (mu - MU)[..., None], law.mean_marginal().covariance())
    assert check_mean(np.linalg.slogdet(precision)[1], nm.Wishart(SIGMA, 12).mean_log_determinant())


def test_mixtures():
    mixture = nm.Mixture([0.3, 0.7], [nm.Gaussian(-1, 0.25), nm.Gaussian(2, 1)])
    reference = stats.Mixture(
        [stats.Normal(mu=-1, sigma=0.5), stats.Normal(mu=2, sigma=1)], weights=[0.3, 0.7]
    )
    x, labels = mixture.sample_with_labels(0, 50_000)
    assert_allclose(mixture.log_density(x), reference.logpdf(x))
    assert_allclose([mixture.mean(), mixture.variance()], [reference.mean(), reference.variance()])
    assert check_mean(x * (mixture.responsibilities(x)[:, 1] - labels), 0)
    assert_equal(mixture.responsibilities(1e5), [0, 1])
    assert mixture.density(math.inf) == 0

    parts = [nm.MultivariateGaussian(MU, SIGMA), nm.MultivariateGaussian(-MU, np.eye(3))]
    mixture = nm.Mixture([0.3, 0.7], parts)
    offsets = mixture.sample(0, 50_000) - mixture.mean()
    assert check_mean(offsets[:, None] * offsets[..., None], mixture.covariance())
    assert mixture.sample(0).shape == (3,)


def test_the_mean_of_a_mixture_of_angles_is_a_direction():
    mixture = nm.Mixture([0.5, 0.5], [nm.VonMises(0.1, 3), nm.VonMises(2 * math.pi - 0.1, 3)])
    assert abs(mixture.mean()) < 1e-15


def test_a_parameter_cannot_be_changed_from_outside():
    mu = np.zeros(2)
    gaussian = nm.MultivariateGaussian(mu, np.eye(2))
    mu += 1
    assert_equal(gaussian.mean(), [0, 0])
    with pytest.raises(ValueError, match="read-only"):
        gaussian.sigma[0, 0] = 5
