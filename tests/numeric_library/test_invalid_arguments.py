"""Every error begins with the name of the argument at fault."""

import numpy as np
import pytest

import numeric as nm
from numeric import conjugate, matrices, monte_carlo, priors, samplers, special
from numeric.arithmetic import FLOAT64

EYE = np.eye(2)
PLANAR = nm.MultivariateGaussian([0, 0], EYE)
RNG = np.random.default_rng(0)

CASES = [
    ("a", lambda: nm.Beta(0, 1)),
    ("b", lambda: nm.Beta(1, b=[1, np.nan])),
    ("b", lambda: nm.Beta([1, 2], [1, 2, 3])),
    ("a", lambda: nm.Gamma("many", 1)),
    ("a", lambda: nm.Gamma(None, 1)),
    ("a", lambda: nm.Gamma(1j, 1)),
    ("mu", lambda: nm.Bernoulli(1.5)),
    ("n", lambda: nm.Binomial(2.5, 0.5)),
    ("mu", lambda: nm.Categorical([0.5, 0.6])),
    ("mu", lambda: nm.Categorical([])),
    ("alpha", lambda: nm.Dirichlet([1, -1])),
    ("alpha", lambda: nm.Dirichlet([])),
    ("mu", lambda: nm.Gaussian(np.inf, 1)),
    ("sigma2", lambda: nm.Gaussian(0, 0)),
    ("mu", lambda: nm.MultivariateGaussian([[0], [0, 1]], EYE)),
    ("sigma", lambda: nm.MultivariateGaussian([0, 0], [[1, 2], [2, 1]])),
    ("sigma", lambda: nm.MultivariateGaussian([0, 0], [[2, 1], [0, 2]])),
    ("sigma", lambda: nm.MultivariateGaussian([0, 0], [[1, 1], [1, 1]])),
    ("sigma", lambda: nm.MultivariateGaussian([0, 0, 0], EYE)),
    ("x", lambda: PLANAR.density([1, 2, 3])),
    ("x", lambda: PLANAR.density(1)),
    ("indices", lambda: PLANAR.marginal([2])),
    ("indices", lambda: PLANAR.marginal([0, 0])),
    ("indices", lambda: PLANAR.conditional([0, 1], [1, 1])),
    ("values", lambda: PLANAR.conditional([0], [1, 1])),
    ("a", lambda: nm.LinearGaussian(PLANAR, [[1]], [0], [[1]])),
    ("nu", lambda: nm.Wishart(EYE, 1)),
    ("nu", lambda: nm.NormalWishart([0, 0], 1, EYE, 0.5)),
    ("nu", lambda: nm.StudentT(0, 1, -1)),
    ("m", lambda: nm.VonMises(0, -1)),
    ("d", lambda: nm.NormalGamma.from_kernel(1, 2, 1)),
    ("weights", lambda: nm.Mixture([0.5, 0.5], [PLANAR])),
    ("components", lambda: nm.Mixture([0.5, 0.5], [PLANAR, nm.Gaussian(0, 1)])),
    ("size", lambda: PLANAR.sample(0, -1)),
    ("rate", lambda: samplers.gamma(RNG, 1, 1, 0)),
    ("high", lambda: samplers.uniform(RNG, 1, 2, 1)),
    ("data", lambda: conjugate.update_beta(nm.Beta(1, 1), [0, 2])),
    ("data", lambda: conjugate.update_dirichlet(nm.Dirichlet([1, 1]), [0, 1, 1])),
    ("prior", lambda: conjugate.update_beta(nm.Gamma(1, 1), [0])),
    ("data", lambda: nm.fit_gaussian([])),
    ("data", lambda: nm.fit_gaussian([1, np.nan])),
    ("data", lambda: nm.fit_gaussian([0.1, 0.1, 0.1])),
    ("data", lambda: nm.fit_gaussian([[0.1, 0.7], [0.3, 0.2]])),
    ("data", lambda: nm.fit_student([0] * 20 + [1, 2], nu=1)),
    ("data", lambda: nm.sample_covariance([1], unbiased=True)),
    ("angles", lambda: nm.fit_von_mises([0.3] * 7)),
    ("components", lambda: nm.fit_mixture([0, 1, 1], 3)),
    ("data", lambda: nm.BernoulliFamily().fit([1, 1])),
    ("data", lambda: nm.BernoulliFamily().fit([0, 0.5])),
    ("data", lambda: nm.CategoricalFamily(4).fit(np.eye(4)[[0, 1, 2, 2, 2, 2]])),
    ("data", lambda: nm.GaussianFamily().fit([0.1, 0.1, 0.1])),
    ("eta", lambda: nm.GaussianFamily().log_g([0, 1])),
    ("edges", lambda: nm.Histogram([0, 5], [0, 1])),
    ("edges", lambda: nm.Histogram([0], [1, 0])),
    ("edges", lambda: nm.Histogram([0], 10)),
    ("bandwidth", lambda: nm.KernelDensity([0], 0)),
    ("kernel", lambda: nm.KernelDensity([0], 1, "round")),
    ("the kernel's values", lambda: nm.KernelDensity([0], 1, lambda u: u[..., 0]).density(-1)),
    ("k", lambda: nm.NeighbourDensity([0, 1], 3)),
    ("labels", lambda: nm.NeighbourClassifier([0, 1], ["a"])),
    ("d", lambda: matrices.block_inverse([[1]], [[1]], [[1]], [[0]])),
    ("mu", lambda: special.logit(2)),
    ("data", lambda: priors.scale_prior_precision_posterior([1, 1], 1)),
    ("samples", lambda: monte_carlo.check_mean([1, 2, 3], 2)),
    ("digits", lambda: nm.precision(0).__enter__()),
]


@pytest.mark.parametrize("digits", [FLOAT64, 30], ids=repr)
@pytest.mark.parametrize(("name", "call"), CASES)
def test_errors_name_the_argument(name, call, digits):
    with nm.precision(digits), pytest.raises((ValueError, TypeError), match=f"^{name} must "):
        call()
