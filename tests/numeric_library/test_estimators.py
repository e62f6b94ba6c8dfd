import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal
from scipy import stats

import numeric as nm
from numeric.monte_carlo import check_mean

SIGMA = np.array([[2.0, 0.6], [0.6, 1.0]])
PLANE = nm.MultivariateGaussian([1, -2], SIGMA).sample(0, 300)
LINE = PLANE[:, 0]


def test_closed_form_fits():
    mean, deviation = stats.norm.fit(LINE)
    assert_allclose(nm.fit_gaussian(LINE).parameters(), [mean, deviation**2])
    assert_allclose(nm.fit_gaussian(LINE, mean=0).sigma2, stats.norm.fit(LINE, floc=0)[1] ** 2)
    assert_allclose(nm.fit_gaussian(PLANE).sigma, stats.multivariate_normal.fit(PLANE)[1])
    assert_allclose(nm.sample_covariance(PLANE, unbiased=True), np.cov(PLANE.T))
    assert nm.fit_bernoulli([1, 0, 0, 0]).mu == 0.25
    assert_allclose(nm.fit_categorical([[1, 0], [1, 2]]).mu, [0.5, 0.5])


def test_the_covariance_is_biased():
    estimates = [nm.sample_covariance(x) for x in nm.Gaussian(1, 2).sample(0, (4000, 3))]
    assert check_mean(estimates, nm.expected_sample_covariance(2, 3))
    assert not check_mean(estimates, 2)


@pytest.mark.parametrize("nu", [0.7, 3, 12])
def test_student_fit(nu):
    data = nm.StudentT(5, 0.25, nu).sample(1, 1000)
    fit, reference = nm.fit_student(data), stats.t.fit(data, nu, loc=5, scale=2)
    assert_allclose([fit.nu, fit.mu, fit.precision**-0.5], reference, rtol=1e-3)
    assert fit.log_likelihood(data) >= stats.t.logpdf(data, *reference).sum()


def test_student_fit_in_the_plane_and_at_the_limits():
    fit = nm.fit_student(nm.MultivariateStudentT([1e6, 0], SIGMA, 4).sample(0, 5000))
    assert_allclose(fit.precision, SIGMA, rtol=0.1)
    assert_allclose(fit.nu, 4, rtol=0.1)
    assert nm.fit_student(np.linspace(0, 1, 50)).nu == 1000
    assert abs(nm.fit_student([*LINE, 1e12], nu=3).mu - 1) < 0.2
    with pytest.raises(nm.NoConvergence, match="max_iterations"):
        nm.fit_student(LINE, max_iterations=2)


@pytest.mark.parametrize("m", [0.01, 2, 1e4])
def test_von_mises_fit(m):
    angles = nm.VonMises(3, m).sample(0, 500)
    assert_allclose(nm.fit_von_mises(angles).parameters(), stats.vonmises.fit(angles)[1::-1])


def test_the_bessel_ratio_inverts_over_its_whole_range():
    for ratio in [0, *np.logspace(-300, -0.1, 30), *(1 - np.logspace(-15, -1, 30))]:
        assert_allclose(nm.special.bessel_ratio(nm.inverse_bessel_ratio(ratio)), ratio, rtol=1e-14)


@pytest.mark.parametrize("seed", range(3))
def test_em_climbs_to_the_true_mixture(seed):
    centres = [[-6, 0], [0, 5], [6, 0]]
    truth = nm.Mixture([0.2, 0.3, 0.5], [nm.MultivariateGaussian(mu, SIGMA) for mu in centres])
    data = truth.sample(0, 2000)
    fit = nm.fit_mixture(data, 3, seed=seed)
    assert fit.converged
    assert (np.diff(fit.log_likelihoods) > -1e-9).all()
    assert fit.log_likelihoods[-1] > truth.log_likelihood(data)
    order = np.argsort(fit.mixture.weights)
    assert_allclose([fit.mixture.components[k].mu for k in order], centres, atol=0.25)
    assert not nm.fit_mixture(data, 3, max_iterations=1).converged


def test_only_the_ridge_stops_a_collapse():
    data = [*LINE, 50]
    start = nm.Mixture([0.9, 0.1], [nm.Gaussian(0, 1), nm.Gaussian(50, 1)])
    assert nm.fit_mixture(data, start).converged
    with pytest.raises(ValueError, match="no maximum"):
        nm.fit_mixture(data, start, ridge=0)


def test_histograms():
    edges = [-5, 0, 0.5, 1, 7]
    histogram = nm.Histogram([*LINE, 0, 7], edges)
    heights = np.histogram([*LINE, 0, 7], edges, density=True)[0]
    assert_allclose(histogram.heights(), heights)
    x = [-6, 0, 7, 8, np.nan]
    assert_allclose(histogram.density(x), [0, heights[1], heights[3], 0, np.nan])
    grid = nm.Histogram(PLANE, [edges, [-7, -2, 3]])
    heights = np.histogramdd(PLANE, [edges, [-7, -2, 3]], density=True)[0]
    assert_allclose(grid.heights(), heights)
    assert_allclose(grid.density([0.7, 0]), heights[2, 1])
    assert nm.cell_count(10, 30) == 10**30


def test_counts_in_a_region():
    assert nm.local_density(5, 100, 0.25) == 0.2
    assert_allclose(nm.fraction_moments(0.3, 10), stats.binom.stats(10, 0.3) / np.array([10, 100]))


def test_kernel_estimates():
    x = np.linspace(-5, 7, 2000)
    reference = stats.gaussian_kde(LINE, 0.3 / LINE.std(ddof=1))
    assert_allclose(nm.KernelDensity(LINE, 0.3).density(x), reference(x))
    count = (abs(PLANE - [1, -2]).max(axis=1) <= 1).sum()
    assert_allclose(nm.KernelDensity(PLANE, 2, "cube").density([1, -2]), count / 1200)
    tent = nm.KernelDensity(LINE, 0.3, lambda u: np.maximum(1 - abs(u[..., 0]), 0))
    assert_allclose(np.trapezoid(tent.density(x), x), 1, rtol=1e-4)
    assert tent.density([]).shape == (0,)


def test_neighbour_density():
    radius = np.sort(np.linalg.norm(PLANE, axis=1))[9]
    assert_allclose(nm.NeighbourDensity(PLANE, 10).density([0, 0]), 10 / (300 * np.pi * radius**2))
    assert_allclose(nm.NeighbourDensity([0, 1], 1).density([0, 3]), [np.inf, 1 / 8])


def test_neighbour_classifier():
    data, labels = [0, 1, 2, 10], ["b", "a", "a", "b"]
    assert nm.NeighbourClassifier(data, labels).classify(0.1) == "b"
    assert nm.NeighbourClassifier(data, labels, 3).classify(0.1) == "a"
    tied = nm.NeighbourClassifier(data, labels, 2)
    assert_equal(tied.classify([0.1, 0.9]), ["b", "a"])
    assert_equal(tied.posterior([0.1, 1.5]), [[0.5, 0.5], [1, 0]])
