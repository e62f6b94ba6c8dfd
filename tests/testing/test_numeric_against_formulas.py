"""The `numeric` library in float64, against formulas that are written apart from it."""

import numpy as np
import pytest

import numeric as nm
from derive.testing import (
    Covariance,
    Integer,
    Real,
    Simplex,
    Vector,
    assert_gradient,
    assert_matches,
    assert_samples,
)
from numeric import conjugate, special

WIDE = Real(1e-3, 1e8, log=True)
# Past this, the families that subtract log-gammas lose digits, as docs/numeric.md says.
SHAPE = Real(1e-2, 200, log=True)
UNIT = Real(1e-12, 1 - 1e-12)
LOCATION = Real(-100, 100)
POINT = Vector(3, LOCATION)
DATA = Vector(6, LOCATION)
GAUSSIAN = {"x": POINT, r"\mu": POINT, r"\Sigma": Covariance(3)}
MATRIX = {"W": Covariance(2), r"\nu": Real(1.5, 200, log=True)}
TOTAL = r"\sum_j \alpha_j"


def log_density(family):
    return lambda x, *parameters: family(*parameters).log_density(x)


def entropy(family):
    return lambda *parameters: family(*parameters).entropy()


CASES = {
    "Bernoulli": (log_density(nm.Bernoulli), r"\ln\mathrm{Bern}(x|p)",
                  {"x": Integer(0, 1), "p": Real(0, 1)}),
    "Bernoulli entropy": (entropy(nm.Bernoulli), r"-p\ln p - (1-p)\ln(1-p)", {"p": UNIT}),
    "Binomial": (log_density(nm.Binomial), r"\ln\mathrm{Bin}(m|N,p)",
                 {"m": Integer(0, 200), "N": Integer(0, 200), "p": UNIT}),
    "Multinomial": (lambda m, p: nm.Multinomial(m.sum(), p).log_density(m),
                    r"\ln\mathrm{Mult}(m|\sum_j m_j, p)",
                    {"m": Vector(3, Integer(0, 60)), "p": Simplex(3)}),
    "Categorical entropy": (entropy(nm.Categorical), r"-\sum_k p_k\ln p_k", {"p": Simplex(4)}),
    "Beta": (log_density(nm.Beta), r"\ln\mathrm{Beta}(x|a,b)", {"x": UNIT, "a": SHAPE, "b": SHAPE}),
    "Beta variance": (lambda a, b: nm.Beta(a, b).variance(), r"\frac{ab}{(a+b)^2(a+b+1)}",
                      {"a": WIDE, "b": WIDE}),
    # Away from a = b = 1, where the entropy has a double zero and no formula keeps its digits.
    "Beta entropy": (entropy(nm.Beta),
                     r"\ln B(a,b) - (a-1)\psi(a) - (b-1)\psi(b) + (a+b-2)\psi(a+b)",
                     {"a": Real(2, 200, log=True), "b": SHAPE}),
    "Dirichlet": (log_density(nm.Dirichlet), r"\ln\mathrm{Dir}(x|\alpha)",
                  {"x": Simplex(3), r"\alpha": Vector(3, SHAPE)}),
    "Dirichlet variance": (lambda alpha: nm.Dirichlet(alpha).covariance().diagonal(),
                           rf"\frac{{\alpha_k(({TOTAL}) - \alpha_k)}}{{({TOTAL})^2 (1 + {TOTAL})}}",
                           {r"\alpha": Vector(3, WIDE)}),
    "Gaussian": (log_density(nm.Gaussian), r"\ln\mathcal N(x|\mu,v)",
                 {"x": LOCATION, r"\mu": LOCATION, "v": WIDE}),
    "MultivariateGaussian": (log_density(nm.MultivariateGaussian), r"\ln\mathcal N(x|\mu,\Sigma)",
                             GAUSSIAN),
    "MultivariateGaussian entropy": (lambda s: nm.MultivariateGaussian(np.zeros(3), s).entropy(),
                                     r"\frac12\ln|2\pi e\Sigma|", {r"\Sigma": Covariance(3)}),
    "Gamma": (log_density(nm.Gamma), r"\ln\mathrm{Gam}(x|a,b)", {"x": WIDE, "a": SHAPE, "b": WIDE}),
    "Gamma entropy": (entropy(nm.Gamma), r"a - \ln b + \ln\Gamma(a) + (1-a)\psi(a)",
                      {"a": SHAPE, "b": WIDE}),
    "InverseGamma": (log_density(nm.InverseGamma), r"\ln\mathrm{InvGam}(x|a,b)",
                     {"x": WIDE, "a": SHAPE, "b": WIDE}),
    "Wishart": (log_density(nm.Wishart), r"\ln\mathcal W(X|W,\nu)", {"X": Covariance(2), **MATRIX}),
    "InverseWishart": (log_density(nm.InverseWishart), r"\ln\mathrm{IW}(X|W,\nu)",
                       {"X": Covariance(2), **MATRIX}),
    "StudentT": (log_density(nm.StudentT), r"\ln\mathrm{St}(x|\mu,\lambda,\nu)",
                 {"x": LOCATION, r"\mu": LOCATION, r"\lambda": WIDE, r"\nu": WIDE}),
    "StudentT entropy": (lambda nu: nm.StudentT(0, 1, nu).entropy(),
                         (r"\frac{\nu+1}2 [\psi(\frac{\nu+1}2) - \psi(\frac\nu2)]"
                          r" + \ln[\sqrt\nu B(\frac\nu2, \frac12)]"), {r"\nu": WIDE}),
    "MultivariateStudentT": (log_density(nm.MultivariateStudentT),
                             r"\ln\mathrm{St}(x|\mu,\Sigma,\nu)", {**GAUSSIAN, r"\nu": WIDE}),
    "VonMises": (log_density(nm.VonMises), r"m\cos(x-\mu) - \ln(2\pi I_0(m))",
                 {"x": Real(-3, 3), r"\mu": Real(-3, 3), "m": WIDE}),
    "VonMises entropy": (lambda m: nm.VonMises(0, m).entropy(),
                         r"\ln(2\pi I_0(m)) - m\frac{I_1(m)}{I_0(m)}", {"m": WIDE}),
    "VonMises variance": (lambda m: nm.VonMises(0, m).circular_variance(),
                          r"1 - \frac{I_1(m)}{I_0(m)}", {"m": WIDE}),
    "Mixture": (lambda x, w, mu: nm.Mixture(w, [nm.Gaussian(m, 1) for m in mu]).log_density(x),
                r"\ln\sum_k w_k\mathcal N(x|\mu_k,1)",
                {"x": LOCATION, "w": Simplex(3), r"\mu": POINT}),
    "sigmoid": (special.sigmoid, r"\frac1{1+e^{-x}}", {"x": Real(-800, 800)}),
    "logit": (special.logit, r"\ln\frac{p}{1-p}", {"p": UNIT}),
    "softplus": (special.softplus, r"\ln(1+e^x)", {"x": Real(-800, 800)}),
    "softmax": (special.softmax, r"\frac{e^{x_k}}{\sum_j e^{x_j}}",
                {"x": Vector(4, Real(-1000, 1000))}),
    "log_beta_function": (special.log_beta_function, r"\ln B(a,b)", {"a": SHAPE, "b": SHAPE}),
    "log_bessel_i0": (special.log_bessel_i0, r"\ln I_0(m)", {"m": WIDE}),
    "bessel_ratio": (special.bessel_ratio, r"\frac{I_1(m)}{I_0(m)}", {"m": WIDE}),
    "sample_covariance": (nm.sample_covariance,
                          r"\frac1N\sum_{n=1}^N (x_n - \frac1N\sum_m x_m)^2",
                          {"x": Vector(6, Real(1e8 - 1, 1e8 + 1))}),
    "update_gaussian_mean": (
        lambda x, v, m, s: conjugate.update_gaussian_mean(nm.Gaussian(m, s), x, v).mean(),
        r"\frac{v\mu_0 + v_0\sum_{n=1}^N x_n}{v + Nv_0}",
        {"x": DATA, "v": WIDE, r"\mu_0": LOCATION, "v_0": WIDE}),
    "KernelDensity": (lambda x, y, h: nm.KernelDensity(y, h, "gaussian").log_density(x),
                      r"\ln(\frac1N\sum_{n=1}^N\mathcal N(x|y_n,h^2))",
                      {"x": LOCATION, "y": DATA, "h": SHAPE}),
}  # fmt: skip


# These subtract nearly equal numbers, and lose half their digits at parameters near 1e8.
LOSES_DIGITS = {"Dirichlet variance", "StudentT entropy", "VonMises entropy", "VonMises variance"}
KNOWN = pytest.mark.xfail(raises=AssertionError, reason="cancellation at large parameters")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[KNOWN] * (name in LOSES_DIGITS)) for name in CASES]
)
def test_a_function_is_as_accurate_as_its_input_allows(name):
    assert assert_matches(*CASES[name], effort=0.5).certified


def test_the_gradient_of_a_gaussian_by_its_mean():
    def gradient(x, mu, sigma):
        return nm.MultivariateGaussian(mu, sigma).mean_gradient(x[None])

    truth = r"\ln\mathcal N(x|\mu,\Sigma)"
    assert_gradient(gradient, truth, GAUSSIAN, wrt=r"\mu", effort=0.3)


@pytest.mark.parametrize(
    ("family", "law", "domains"),
    [
        (nm.Gaussian, r"\mathcal N(\mu, v)", {r"\mu": LOCATION, "v": WIDE}),
        (nm.InverseGamma, r"\mathrm{InvGam}(a, b)", {"a": Real(0.5, 9), "b": WIDE}),
        (nm.StudentT, r"\mathrm{St}(m, l, n)", {"m": LOCATION, "l": WIDE, "n": Real(0.5, 9)}),
        (nm.Wishart, r"\mathcal W(W, \nu)", MATRIX),
    ],
)
def test_a_distribution_hands_its_sampler_the_right_parameters(family, law, domains):
    def draw(rng, size, *parameters):
        return family(*parameters).sample(rng, size)

    assert_samples(draw, law, domains, effort=0.2)
