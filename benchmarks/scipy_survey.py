"""Run derive.testing over the chapter's distributions in scipy.stats.

Run `python benchmarks/scipy_survey.py`. It prints each failure, and a count. docs/testing-code.md
has the defects that were confirmed by other means.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from scipy import stats

from derive.testing import (
    Covariance,
    Integer,
    Real,
    Simplex,
    Vector,
    assert_matches,
    assert_samples,
)

SHAPE = Real(1e-2, 1e8, log=True)
MODERATE = Real(0.1, 100, log=True)
PROBABILITY = Real(1e-12, 1 - 1e-12)
LOCATION = Real(-100, 100)
POINT = Vector(3, LOCATION)
MATRIX = {r"\nu": Real(3, 1e6, log=True), "W": Covariance(2)}
DEGREES = r"\sum_{i=1}^2 \psi\left(\frac{\nu+1-i}{2}\right)"
BETA = {"a": SHAPE, "b": SHAPE}
ALPHA = {r"\alpha": Vector(3, SHAPE)}
TOTAL = r"\sum_j \alpha_j"

# A name, the function, its truth and its domains.
FORMULAS = [
    ("bernoulli.logpmf", stats.bernoulli.logpmf, r"\ln\mathrm{Bern}(x \mid p)",
     {"x": Integer(0, 1), "p": PROBABILITY}),
    ("bernoulli.entropy", stats.bernoulli.entropy, r"-p\ln p - (1-p)\ln(1-p)", {"p": PROBABILITY}),
    ("binom.logpmf", stats.binom.logpmf, r"\ln\mathrm{Bin}(k \mid n, p)",
     {"k": Integer(0, 100), "n": Integer(100, 10**10), "p": PROBABILITY}),
    ("binom.pmf", stats.binom.pmf, r"\mathrm{Bin}(k \mid n, p)",
     {"k": Integer(0, 100), "n": Integer(100, 10**10), "p": PROBABILITY}),
    ("binom.var", stats.binom.var, "np(1-p)", {"n": Integer(1, 10**10), "p": PROBABILITY}),
    ("beta.logpdf", stats.beta.logpdf, r"\ln\mathrm{Beta}(x \mid a, b)",
     {"x": PROBABILITY, **BETA}),
    ("beta.var", stats.beta.var, r"\frac{ab}{(a+b)^2(a+b+1)}", BETA),
    ("beta.entropy", stats.beta.entropy,
     r"\ln B(a,b) - (a-1)\psi(a) - (b-1)\psi(b) + (a+b-2)\psi(a+b)", BETA),
    ("multinomial.logpmf", lambda m, p: stats.multinomial.logpmf(m, m.sum(), p),
     r"\ln\mathrm{Mult}(m \mid \sum_j m_j, p)",
     {"m": Vector(3, Integer(1, 1000)), "p": Simplex(3)}),
    ("dirichlet.logpdf", stats.dirichlet.logpdf, r"\ln\mathrm{Dir}(x \mid \alpha)",
     {"x": Simplex(3), **ALPHA}),
    ("dirichlet.var", stats.dirichlet.var,
     rf"\frac{{\alpha_k (({TOTAL}) - \alpha_k)}}{{({TOTAL})^2 (1 + {TOTAL})}}", ALPHA),
    ("dirichlet.entropy", stats.dirichlet.entropy,
     (rf"\sum_k [\ln\Gamma(\alpha_k) - (\alpha_k - 1)(\psi(\alpha_k) - \psi({TOTAL}))]"
      rf" - \ln\Gamma({TOTAL})"), ALPHA),
    ("norm.logpdf", stats.norm.logpdf, r"\ln\mathcal N(x \mid \mu, \sigma^2)",
     {"x": LOCATION, r"\mu": LOCATION, r"\sigma": SHAPE}),
    ("norm.logcdf", stats.norm.logcdf, r"\ln\Phi(x)", {"x": Real(-200, 30)}),
    ("multivariate_normal.logpdf", stats.multivariate_normal.logpdf,
     r"\ln\mathcal N(x \mid \mu, \Sigma)", {"x": POINT, r"\mu": POINT, r"\Sigma": Covariance(3)}),
    ("multivariate_normal.entropy", lambda s: stats.multivariate_normal.entropy(cov=s),
     r"\frac12\ln|2\pi e\Sigma|", {r"\Sigma": Covariance(3)}),
    ("gamma.logpdf", stats.gamma.logpdf, r"\ln\mathrm{Gam}(x \mid a, 1)", {"x": SHAPE, "a": SHAPE}),
    ("gamma.entropy", stats.gamma.entropy, r"a + \ln\Gamma(a) + (1-a)\psi(a)", {"a": SHAPE}),
    ("invgamma.entropy", stats.invgamma.entropy, r"a + \ln\Gamma(a) - (1+a)\psi(a)", {"a": SHAPE}),
    ("wishart.logpdf", stats.wishart.logpdf, r"\ln\mathcal W(X \mid W, \nu)",
     {"X": Covariance(2), **MATRIX}),
    ("wishart.entropy", stats.wishart.entropy,
     rf"\frac32\ln|2W| + \ln\Gamma_2(\nu/2) + \nu - \frac{{\nu-3}}2 {DEGREES}", MATRIX),
    ("invwishart.logpdf", stats.invwishart.logpdf, r"\ln\mathrm{IW}(X \mid W, \nu)",
     {"X": Covariance(2), **MATRIX}),
    ("invwishart.entropy", stats.invwishart.entropy,
     rf"\frac32\ln|\frac12 W| + \ln\Gamma_2(\nu/2) + \nu - \frac{{\nu+3}}2 {DEGREES}", MATRIX),
    ("t.logpdf", stats.t.logpdf, r"\ln\mathrm{St}(x \mid 0, 1, \nu)",
     {"x": LOCATION, r"\nu": SHAPE}),
    ("t.entropy", stats.t.entropy,
     r"\frac{\nu+1}2 [\psi(\frac{\nu+1}2) - \psi(\frac\nu2)] + \ln[\sqrt\nu B(\frac\nu2, \frac12)]",
     {r"\nu": SHAPE}),
    ("multivariate_t.logpdf", stats.multivariate_t.logpdf,
     r"\ln\mathrm{St}(x \mid \mu, \Sigma^{-1}, \nu)",
     {"x": POINT, r"\mu": POINT, r"\Sigma": Covariance(3), r"\nu": SHAPE}),
    ("vonmises.logpdf", stats.vonmises.logpdf, r"m\cos\theta - \ln(2\pi I_0(m))",
     {r"\theta": Real(-3, 3), "m": SHAPE}),
    ("vonmises.entropy", stats.vonmises.entropy, r"\ln(2\pi I_0(m)) - m\frac{I_1(m)}{I_0(m)}",
     {"m": SHAPE}),
]  # fmt: skip

SAMPLERS = [
    ("bernoulli", r"\mathrm{Bern}(p)", {"p": PROBABILITY}),
    ("binom", r"\mathrm{Bin}(n, p)", {"n": Integer(1, 10**6), "p": PROBABILITY}),
    ("beta", r"\mathrm{Beta}(a, b)", {"a": MODERATE, "b": MODERATE}),
    ("multinomial", r"\mathrm{Mult}(n, p)", {"n": Integer(1, 1000), "p": Simplex(3)}),
    ("dirichlet", r"\mathrm{Dir}(\alpha)", {r"\alpha": Vector(3, MODERATE)}),
    ("multivariate_normal", r"\mathcal N(\mu, \Sigma)", {r"\mu": POINT, r"\Sigma": Covariance(3)}),
    ("gamma", r"\mathrm{Gam}(a, 1)", {"a": SHAPE}),
    ("wishart", r"\mathcal W(W, \nu)", MATRIX),
    ("invwishart", r"\mathrm{IW}(W, \nu)", MATRIX),
    ("t", r"\mathrm{St}(0, 1, \nu)", {r"\nu": MODERATE}),
    ("multivariate_t", r"\mathrm{St}(\mu, \Sigma^{-1}, \nu)",
     {r"\mu": POINT, r"\Sigma": Covariance(3), r"\nu": Real(1, 100, log=True)}),
    ("vonmises", r"\mathrm{VonMises}(0, m)", {"m": SHAPE}),
]  # fmt: skip


def sampler(family: str) -> Callable[..., Any]:
    def draw(rng: np.random.Generator, size: int, *parameters: Any) -> Any:
        return getattr(stats, family).rvs(*parameters, size=size, random_state=rng)

    return draw


def main() -> None:
    checks = [(assert_matches, *formula) for formula in FORMULAS]
    checks += [(assert_samples, f"{name}.rvs", sampler(name), *rest) for name, *rest in SAMPLERS]
    failed = []
    for assertion, name, *arguments in checks:
        try:
            assertion(*arguments)
        except AssertionError as error:
            failed.append(name)
            print(f"{name}: {error}\n")
    print(f"SciPy {scipy.__version__}: {len(failed)} of {len(checks)} fail: {', '.join(failed)}")


if __name__ == "__main__":
    main()
