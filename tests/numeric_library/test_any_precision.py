"""At 40 digits, where one float64 constant in a formula would show as an error of 1e-17."""

import doctest
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest

import numeric as nm
from numeric import conjugate, matrices, priors, special
from numeric.arithmetic import FLOAT64, Multiprecision
from numeric.calculus import quadrature, stencil

A = Multiprecision(40)
MU = A.array(["0.3", "-1.1", "2"])
SIGMA = A.array([["2.1", "0.6", "-0.3"], ["0.6", "1.3", "0.2"], ["-0.3", "0.2", "0.7"]])
POINTS = A.array(np.random.default_rng(0).normal(size=(7, 3)))
SCALARS = POINTS[:, 0]


@pytest.fixture
def forty_digits():
    with nm.precision(A):
        yield


def assert_same(actual, expected, tolerance=1e-35):
    assert np.shape(actual) == np.shape(expected) or np.ndim(expected) == 0
    assert np.all(abs(actual - expected) < tolerance), (actual, expected)


def test_precision_follows_the_arguments():
    third = A.number("1/3")
    assert_same(nm.Beta(A.number(1), 2).mean(), third)
    assert_same(nm.Beta(1, 2).density(third), 4 * third)
    assert_same(nm.sample_mean([A.number(1), 0, 0]), third)
    assert_same(nm.Mixture([1], [nm.Beta(1, 2)]).density(x=third), 4 * third)
    with mpmath.workdps(50):
        assert_same(nm.Beta(mpmath.mpf(1), 2).mean(), third)
    with nm.precision(40):
        kept = nm.Beta("0.1", Fraction(1, 5))
    assert_same(kept.mean(), third)
    with nm.precision(FLOAT64):
        assert isinstance(kept.variance(), float)
        assert isinstance(nm.Gaussian(third, 1).mean(), float)


def test_a_block_governs_only_its_own_thread():
    with nm.precision(40), ThreadPoolExecutor(1) as pool:
        assert isinstance(pool.submit(special.sigmoid, 1).result(), float)


@pytest.mark.usefixtures("forty_digits")
@pytest.mark.parametrize(
    ("family", "parameters", "low", "high"),
    [
        (nm.Beta, ["2.3", "0.7"], 0, 1),
        (nm.Gamma, ["2.3", "1.7"], 0, A.inf),
        (nm.InverseGamma, ["4.3", "1.7"], 0, A.inf),
        (nm.Gaussian, ["0.3", "1.7"], -A.inf, A.inf),
        (nm.StudentT, ["0.3", "1.7", "5.1"], -A.inf, A.inf),
        (nm.StudentT, ["0.3", "1.7", "3000.1"], -A.inf, A.inf),
    ],
)
def test_densities_integrate_to_their_moments(family, parameters, low, high):
    law = family(*parameters)
    x, weights = quadrature(A, low, high, 6)
    log_density = law.log_density(x)
    mass = weights * A.apply("exp", log_density)
    assert_same(mass.sum(), 1)
    assert_same(mass @ x, law.mean())
    assert_same(mass @ (x - law.mean()) ** 2, law.variance())
    assert_same(-mass @ log_density, law.entropy())


@pytest.mark.usefixtures("forty_digits")
class TestAtFortyDigits:
    def test_von_mises(self):
        law = nm.VonMises("0.3", "2.7")
        x = A.array(np.arange(64)) * A.pi / 32
        mass = law.density(x) * A.pi / 32
        assert_same(mass.sum(), 1)
        assert_same(mass @ A.apply("cos", x - law.theta0), law.mean_resultant_length())
        assert_same(-mass @ law.log_density(x), law.entropy())
        assert_same(law.log_density(law.theta0), law.log_normaliser() + law.m)

    def test_von_mises_from_a_gaussian(self):
        circle = np.stack([A.apply("cos", SCALARS), A.apply("sin", SCALARS)], axis=1)
        planar = nm.MultivariateGaussian(MU[:2], 3 * np.eye(2)).log_density(circle)
        assert_same(np.diff(planar - nm.VonMises.from_gaussian(MU[:2], 3).log_density(SCALARS)), 0)

    def test_counts(self):
        x, binomial = np.arange(8), nm.Binomial(7, "0.3")
        mass = binomial.density(x)
        assert_same(mass.sum(), 1)
        assert_same(nm.Finite(x, mass).variance(), binomial.variance())
        assert_same(nm.Multinomial(7, ["0.3", "0.7"]).density(np.c_[x, 7 - x]), mass)
        assert_same(nm.Bernoulli("0.3").entropy(), nm.Categorical(["0.3", "0.7"]).entropy())

    def test_families_in_their_lowest_dimension(self):
        x = A.number("0.3")
        pairs = [
            (nm.Dirichlet(["2.1", "3.3"]), [x, 1 - x], nm.Beta("2.1", "3.3")),
            (nm.Wishart([["0.1"]], "3.2"), [[x]], nm.Gamma("1.6", 5)),
            (nm.MultivariateGaussian([1], [["0.7"]]), [x], nm.Gaussian(1, "0.7")),
            (nm.MultivariateStudentT([1], [["0.7"]], 3), [x], nm.StudentT(1, "0.7", 3)),
        ]
        for general, point, plain in pairs:
            assert_same(general.log_density(point), plain.log_density(x))
            assert_same(general.entropy(), plain.entropy())

    def test_wishart_and_its_inverse(self):
        x = POINTS.T @ POINTS
        wishart = nm.Wishart(SIGMA, "4.1").log_density(x)
        inverse = nm.InverseWishart(A.inverse(SIGMA), "4.1").log_density(A.inverse(x))
        assert_same(inverse, wishart + 4 * A.apply("log", A.determinant(x)))
        product = A.pi * A.apply("sqrt", A.pi) * A.apply("gamma", A.array([3, 2.5, 2])).prod()
        assert_same(special.log_multivariate_gamma(3, 3), A.apply("log", product))

    def test_student_is_a_scale_mixture(self):
        tau, weights = quadrature(A, 0, A.inf, 6)
        integrand = nm.Gaussian(1, 1 / tau).density(2) * nm.Gamma("1.3", 2).density(tau)
        assert_same(weights @ integrand, nm.StudentT.from_gamma(1, "1.3", 2).density(2))

    def test_normal_gamma_from_its_kernel(self):
        mu, tau = SCALARS, abs(POINTS[:, 1])
        kernel = 3 * (A.apply("log", tau) - tau * mu * mu) / 2 + 2 * tau * mu - 5 * tau
        assert_same(np.diff(nm.NormalGamma.from_kernel(3, 2, 5).log_density(mu, tau) - kernel), 0)

    def test_gaussian_geometry(self):
        law = nm.MultivariateGaussian(MU, SIGMA)
        variances, axes = law.principal_axes()
        distances = matrices.quadratic_form(A.inverse(SIGMA), POINTS - MU)
        assert_same(law.squared_mahalanobis(POINTS), distances)
        assert_same(law.principal_coordinates(POINTS) ** 2 @ (1 / variances), distances)
        assert_same(law.squared_mahalanobis(MU + (axes * law.contour_half_lengths(2)).T), 4)
        assert_same(law.density(MU) * matrices.gaussian_integral(law.precision()), 1)
        assert_same(law.mean_gradient(POINTS), A.inverse(SIGMA) @ (POINTS - MU).sum(axis=0))

    def test_joint_is_marginal_times_conditional(self):
        law, x = nm.MultivariateGaussian(MU, SIGMA), POINTS[0]
        for given, free in [([2, 0], [1]), ([1], [0, 2])]:
            conditional = law.conditional(given, x[given]).log_density(x[free])
            assert_same(conditional + law.marginal(given).log_density(x[given]), law.log_density(x))

    def test_linear_gaussian_obeys_bayes(self):
        prior, x, y = nm.MultivariateGaussian(MU, SIGMA), POINTS[2], POINTS[3, :2]
        model = nm.LinearGaussian(prior, POINTS[:2], [1, 2], SIGMA[:2, :2])
        noise = nm.MultivariateGaussian.from_precision(POINTS[:2] @ x + [1, 2], SIGMA[:2, :2])
        joint = prior.log_density(x) + noise.log_density(y)
        assert_same(model.joint().log_density([*x, *y]), joint)
        assert_same(model.evidence().log_density(y) + model.posterior(y).log_density(x), joint)
        assert_same(model.joint_precision(), model.joint().precision())

    def test_matrix_identities(self):
        m = POINTS[:3]
        inverse = matrices.block_inverse(m[:1, :1], m[:1, 1:], m[1:, :1], m[1:, 1:])
        assert_same(inverse @ m, A.array(np.eye(3)))
        centre, constant = matrices.complete_square(SIGMA, MU)
        square = -matrices.quadratic_form(SIGMA, POINTS - centre) / 2 + constant
        assert_same(square, -matrices.quadratic_form(SIGMA, POINTS) / 2 + POINTS @ MU)

    def test_special_functions(self):
        assert_same(special.beta_function(0.5, 0.5), A.pi)
        assert_same(special.gamma_function(0.5) ** 2, A.pi)
        assert_same(special.bessel_i(1, 3) / special.bessel_i(0, 3), special.bessel_ratio(3))
        assert_same(special.bessel_ratio(nm.inverse_bessel_ratio("0.9")), A.number("0.9"))
        assert_same(special.logit(special.sigmoid(SCALARS)), SCALARS)
        assert_same(special.reference_logits(special.reference_softmax(MU)), MU)
        assert_same(A.apply("exp", special.log_ball_volume(3, 3)), 36 * A.pi)

    def test_priors(self):
        vague = conjugate.update_gaussian_mean(nm.Gaussian(7, "1e38"), SCALARS, 3)
        flat = priors.flat_prior_mean_posterior(SCALARS, 3)
        assert_same(flat.density(1), vague.density(1))
        vague = conjugate.update_gamma(nm.Gamma("1e-38", "1e-38"), SCALARS, 1)
        assert_same(priors.scale_prior_precision_posterior(SCALARS, 1).density(1), vague.density(1))
        x, weights = quadrature(A, 2, 5, 5)
        assert_same(weights @ priors.scale_prior(x), priors.scale_prior_mass(2, 5))
        shifted = priors.location_scale_density(nm.Gaussian(0, 1).density, SCALARS, 1, 3)
        assert_same(shifted, nm.Gaussian(1, 9).density(SCALARS))
        gamma = nm.Gamma(2, 3).density
        changed = priors.change_of_variables(gamma, lambda y: 1 / y, lambda y: -1 / y**2, x)
        assert_same(changed, nm.InverseGamma(2, 3).density(x))

    def test_fits_are_stationary(self):
        assert_same(nm.fit_gaussian(POINTS).mean_gradient(POINTS), 0)
        assert_same(nm.fit_student(SCALARS, 4).location_score(SCALARS).sum(), 0, 1e-25)
        fit = nm.fit_von_mises(SCALARS)
        assert_same(A.apply("sin", SCALARS - fit.theta0).sum(), 0)
        assert_same(A.apply("cos", SCALARS - fit.theta0).sum() / 7, fit.mean_resultant_length())
        single = nm.em_step(nm.Mixture([1], [nm.MultivariateGaussian(MU, SIGMA)]), POINTS)
        assert_same(single.covariance(), nm.sample_covariance(POINTS))

    def test_sequential_estimates(self):
        *_, (mean, covariance) = nm.running_moments(POINTS)
        assert_same(mean, nm.sample_mean(POINTS))
        assert_same(covariance, nm.sample_covariance(POINTS))
        stream = iter(SCALARS)
        path = nm.robbins_monro(lambda theta: theta - next(stream), 100, len(SCALARS))
        assert_same(path[-1], mean[0])

    def test_nonparametric_estimates(self):
        parts = [nm.MultivariateGaussian(point, np.eye(3) / 4) for point in POINTS]
        mixture = nm.Mixture(["1/7"] * 7, parts)
        assert_same(nm.KernelDensity(POINTS, 0.5).density(MU), mixture.density(MU))
        assert_same(nm.KernelDensity([0, 1, 5], 3, "cube").density(0), A.number("2/9"))
        assert_same(nm.NeighbourDensity([[0, 0], [3, 4], [9, 9]], 2).density([0, 0]), 2 / A.pi / 75)
        assert_same(nm.Histogram([0, 1, 5], [0, 3, 6]).density(1), A.number("2/9"))
        classifier = nm.NeighbourClassifier([0, 1, 2, 9], list("abab"), 3)
        assert_same(classifier.posterior(0), A.array(["2/3", "1/3"]))

    @pytest.mark.parametrize(
        ("family", "eta"),
        [
            (nm.BernoulliFamily(), ["0.3"]),
            (nm.CategoricalFamily(3), ["0.3", "-1.1"]),
            (nm.GaussianFamily(), ["0.3", "-1.1"]),
        ],
    )
    def test_exponential_families(self, family, eta):
        eta = A.array(eta)
        member = family.distribution(eta)
        x = member.sample(0, 30)
        assert_same(family.log_density(x, eta), member.log_density(x))
        assert_same(family.log_likelihood(x, eta), member.log_likelihood(x))
        assert_same(family.natural_parameters(member), eta)
        assert_same(family.statistic_mean(family.fit(x)), family.sufficient_statistic(x) / 30)

        def gradient(function):
            offsets, weights = stencil(A, 1)
            moves = np.eye(len(eta), dtype=int)[:, None] * offsets[:, None]
            return np.array([weights @ np.array([function(eta + m) for m in row]) for row in moves])

        assert_same(-gradient(family.log_g), family.statistic_mean(eta), 1e-24)
        assert_same(gradient(family.statistic_mean), family.statistic_covariance(eta), 1e-24)

        chi = family.statistic_mean(eta)
        posterior = family.update_conjugate(chi, 3, x)
        gaps = [
            family.conjugate_log_kernel(at, *posterior)
            - family.conjugate_log_kernel(at, chi, 3)
            - family.log_likelihood(x, at)
            for at in (eta, 2 * eta)
        ]
        assert_same(*gaps)


precise_gaussian = nm.MultivariateGaussian.from_precision
# The update, its prior, the data, what is known, and the data's law given a value of the unknown.
UPDATES = [
    ("beta", nm.Beta(2, 3), [1, 0, 1, 1], (), nm.Bernoulli),
    ("dirichlet", nm.Dirichlet([1, 2, 3]), np.eye(3)[[0, 2, 2]], (), nm.Categorical),
    ("gaussian_mean", nm.Gaussian(1, 3), SCALARS, (2,), lambda mu: nm.Gaussian(mu, 2)),
    ("gamma", nm.Gamma(2, 3), SCALARS, (1,), lambda tau: nm.Gaussian(1, 1 / tau)),
    ("wishart", nm.Wishart(SIGMA, 4), POINTS, (MU,), lambda tau: precise_gaussian(MU, tau)),
    ("normal_gamma", nm.NormalGamma(1, 2, 3, 4), SCALARS, (), lambda m, t: nm.Gaussian(m, 1 / t)),
    ("normal_wishart", nm.NormalWishart(MU, 2, SIGMA, 4), POINTS, (), precise_gaussian),
    (
        "multivariate_gaussian_mean",
        precise_gaussian(MU, SIGMA),
        POINTS,
        (SIGMA @ SIGMA,),
        lambda mu: precise_gaussian(mu, SIGMA @ SIGMA),
    ),
]


@pytest.mark.usefixtures("forty_digits")
@pytest.mark.parametrize("case", UPDATES, ids=lambda case: case[0])
def test_posteriors_are_proportional_to_prior_times_likelihood(case):
    name, prior, data, known, law = case
    update = getattr(conjugate, f"update_{name}")
    posterior = update(prior, data, *known)
    *_, last = conjugate.sequentially(update, prior, data, *known)
    log_evidences = []
    for seed in range(3):
        draw = prior.sample(seed)
        theta = [A.array(part)[()] for part in (draw if isinstance(draw, tuple) else [draw])]
        joint = prior.log_density(*theta) + law(*theta).log_likelihood(data)
        log_evidences.append(joint - posterior.log_density(*theta))
        assert_same(last.log_density(*theta), posterior.log_density(*theta), 1e-33)
        assert_same(update(prior, [], *known).log_density(*theta), prior.log_density(*theta))
    assert_same(np.diff(log_evidences), 0, 1e-33)
    if hasattr(prior, "predictive"):
        steps = [prior, *conjugate.sequentially(update, prior, data[:-1])]
        chain = sum(step.predictive().log_density(x) for step, x in zip(steps, data, strict=True))
        assert_same(chain, log_evidences[0], 1e-33)


@pytest.mark.parametrize(
    "compute",
    [
        lambda: nm.Gaussian(0, 1e300).log_density(1e250),
        lambda: nm.StudentT(0, 1, 3).log_density(1e300),
        lambda: nm.StudentT(0, 1, 1e15).log_density(2),
        lambda: nm.MultivariateStudentT([0, 0], np.eye(2), 3).log_density([1e200, -1e250]),
        lambda: nm.VonMises(0, 1e12).log_density(1e-6),
        lambda: nm.Beta(0.5, 1e12).log_density(1e-13),
        lambda: nm.Beta(1e200, 1e200).variance(),
        lambda: nm.Bernoulli(1e-30).log_density(0),
        lambda: nm.Gamma(1e-8, 1).log_density(1e-300),
        lambda: nm.MultivariateGaussian([0, 0], np.eye(2) * 1e-200).log_density([0, 1e-99]),
        lambda: nm.Mixture([0.5, 0.5], [nm.Gaussian(0, 1), nm.Gaussian(1, 1)]).log_density(-500),
        lambda: nm.KernelDensity([0, 1], 0.01).log_density(50),
        lambda: special.softplus([-700, 800]),
        lambda: special.logit([1e-300, 0.5 + 1e-12, 1 - 1e-12]),
        lambda: special.softmax([1000, 999, 500]),
        lambda: special.log_bessel_i0([1e-9, 0.01, 0.9, 2, 1e5]),
        lambda: special.bessel_ratio([1e-9, 1e12]),
        lambda: nm.CategoricalFamily(3).log_g([-100, -101]),
        lambda: nm.sample_covariance([1e9, 1e9 + 1, 1e9 + 2]),
    ],
)
def test_float64_holds_in_the_tails(compute):
    with nm.precision(120):
        truth = np.asarray(compute(), dtype=float)
    assert np.isfinite(truth).all()
    np.testing.assert_allclose(compute(), truth, rtol=1e-13)


def test_the_manual():
    manual = Path(__file__).parents[2] / "docs" / "numeric.md"
    result = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert result.attempted > 20
    assert result.failed == 0


def test_the_package_example_and_its_names():
    assert doctest.testmod(nm).failed == 0
    for name in nm.__all__:
        assert getattr(nm, name).__name__.endswith(name)
