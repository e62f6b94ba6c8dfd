"""The normal-gamma, Wishart and normal-Wishart priors."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.domains import Real
from derive.derivations.result import Cite, Claim, Density, Result, Step
from numeric import Gaussian, NormalGamma, NormalWishart, Wishart
from numeric.conjugate import update_normal_gamma, update_normal_wishart, update_wishart
from numeric.formulas.functions import exp

_PRIOR = [r"\beta > 0", "a > 0", "b > 0", r"\lambda > 0"]
_NORMAL_GAMMA = (
    r"\mathcal N(\mu \mid \mu_0, (\beta\lambda)^{-1}) \, \mathrm{Gam}(\lambda \mid a, b)"
)
_PAIR = (r"\mu", r"\lambda")
_SCALE = [r"W \in \mathbb R^{D \times D}", r"W \succ 0", r"\nu > D - 1"]
_WISHART = [r"\Lambda \in \mathbb R^{D \times D}", r"\Lambda \succ 0", *_SCALE]
_NORMALISER = (
    r"(\det W)^{\nu/2} \, 2^{\nu D/2} \, \pi^{D (D-1)/4} \prod_{i=1}^D "
    r"\Gamma\left(\frac{\nu+1-i}{2}\right)"
)
_DEGREES = {r"\nu": Real(2.5, 100, log=True)}
_MANY_DEGREES = {r"\nu": 20}  # the draws then keep away from the singular matrices

RESULTS = (
    Result(
        "normal_gamma.likelihood",
        "The likelihood in the mean and the precision",
        statement="As a function of both its parameters, a Gaussian likelihood depends on the "
        "data through their number, sum and sum of squares.",
        given=[r"\lambda > 0"],
        start=r"\prod_{n=1}^N \mathcal N(x_n \mid \mu, \lambda^{-1})",
        steps=[
            Step(
                r"\left(\frac{\lambda}{2\pi}\right)^{N/2} \exp\left(-\frac{\lambda}{2} "
                r"\sum_{n=1}^N (x_n-\mu)^2\right)",
                by=Cite("gaussian.univariate.likelihood", {r"\sigma": r"\lambda^{-1/2}"}),
            ),
            Step(
                r"(2\pi)^{-N/2} \left(\lambda^{1/2} e^{-\lambda\mu^2/2}\right)^N "
                r"\exp\left(\lambda\mu \sum_{n=1}^N x_n - \frac{\lambda}{2} \sum_{n=1}^N "
                r"x_n^2\right)",
                "expand the squares",
            ),
        ],
        numeric=lambda x_n, mu, lambda_: Gaussian(mu, 1 / lambda_).likelihood(x_n),
    ),
    Result(
        "normal_gamma.pdf",
        "The normal-gamma distribution",
        statement="Draw a precision from a gamma distribution, and then a mean from a Gaussian "
        "whose precision is a multiple of it.",
        given=_PRIOR,
        claims=[
            Density(
                _NORMAL_GAMMA,
                [
                    Step(
                        r"\frac{b^a}{\Gamma(a)} \sqrt{\frac{\beta}{2\pi}} \, \lambda^{a-1/2} "
                        r"\exp\left(-b\lambda - \frac{\beta\lambda}{2} (\mu-\mu_0)^2\right)",
                        "multiply the two densities",
                        by="gamma.pdf",
                    ),
                ],
                variables=_PAIR,
                law=lambda mu_0, beta, a, b: NormalGamma(mu_0, beta, a, b),
                drawn_at={"a": 4},
            ),
            Claim(
                rf"\int_{{-\infty}}^\infty {_NORMAL_GAMMA} \, d\mu",
                [
                    Step(
                        r"\mathrm{Gam}(\lambda \mid a, b)",
                        by=Cite(
                            "gaussian.univariate.pdf",
                            {"x": r"\mu", r"\mu": r"\mu_0", r"\sigma": r"(\beta\lambda)^{-1/2}"},
                        ),
                    )
                ],
                says="It is normalised: integrate over the mean,",
            ),
            Claim(
                r"\int_0^\infty \mathrm{Gam}(\lambda \mid a, b) \, d\lambda",
                [Step("1", by="gamma.pdf")],
                says="and then over the precision.",
            ),
        ],
    ),
    Result(
        "normal_gamma.parameters",
        "The normal-gamma from its kernel",
        statement="A prior with the shape of the likelihood is a normal-gamma density. The "
        "Gaussian factor takes half a power of the precision, "
        "and the gamma factor has the rest.",
        given=[r"\beta > 0", r"\lambda > 0", "b > 0", r"d = b + \frac{c^2}{2\beta}"],
        claims=[
            Density(
                r"\left(\lambda^{1/2} e^{-\lambda\mu^2/2}\right)^\beta \exp(c \lambda \mu "
                r"- d \lambda)",
                [
                    Step(
                        r"\lambda^{1/2} \exp\left(-\frac{\beta\lambda}{2} \left(\mu "
                        r"- \frac{c}{\beta}\right)^2\right) \lambda^{(\beta-1)/2} "
                        r"\exp\left(-\left(d - \frac{c^2}{2\beta}\right) \lambda\right)",
                        r"complete the square in $\mu$",
                    ),
                    Step(
                        r"\mathcal N\left(\mu \mid \frac{c}{\beta}, (\beta\lambda)^{-1}\right) "
                        r"\mathrm{Gam}\left(\lambda \mid \frac{1+\beta}{2}, d "
                        r"- \frac{c^2}{2\beta}\right)",
                        "recognise the two kernels",
                        sign=r"\propto",
                    ),
                ],
                variables=_PAIR,
                law=lambda beta, c, d: NormalGamma.from_kernel(beta, c, d),
                drawn_at={r"\beta": 7},
            ),
        ],
    ),
    Result(
        "normal_gamma.posterior",
        "Posterior of a mean and a precision",
        statement="A normal-gamma prior gives a normal-gamma posterior. Its rate gains the "
        "scatter of the data, and a term for the gap between the sample mean and the prior mean.",
        given=[
            *_PRIOR,
            r"\bar x = \frac1N \sum_{n=1}^N x_n",
            r"\mu_N = \frac{\beta \mu_0 + N \bar x}{\beta + N}",
            (
                r"b_N = b + \frac12 \sum_{n=1}^N (x_n - \bar x)^2 + \frac{\beta N}{2 (\beta "
                r"+ N)} (\bar x - \mu_0)^2"
            ),
        ],
        claims=[
            Density(
                _NORMAL_GAMMA + r" \prod_{n=1}^N \mathcal N(x_n \mid \mu, \lambda^{-1})",
                [
                    Step(
                        r"\lambda^{a + (N-1)/2} \exp\left(-b\lambda - \frac{\lambda}{2} "
                        r"\left((\mu-\mu_0)^2 \beta + \sum_{n=1}^N (x_n-\mu)^2\right)\right)",
                        by=["normal_gamma.pdf", "normal_gamma.likelihood"],
                        sign=r"\propto",
                    ),
                    Step(
                        r"\lambda^{a + (N-1)/2} \exp\left(-b_N \lambda "
                        r"- \frac{(\beta+N) \lambda}{2} (\mu-\mu_N)^2\right)",
                        r"complete the square in $\mu$",
                    ),
                    Step(
                        r"\mathcal N\left(\mu \mid \mu_N, \frac{1}{(\beta+N) \lambda}\right) "
                        r"\mathrm{Gam}\left(\lambda \mid a + \frac{N}{2}, b_N\right)",
                        "recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                variables=_PAIR,
                law=lambda x_n, mu_0, beta, a, b: update_normal_gamma(
                    NormalGamma(mu_0, beta, a, b), x_n
                ),
            ),
        ],
    ),
    Result(
        "wishart.normalizer",
        "The Wishart normaliser",
        statement="Write a positive definite matrix by its Cholesky factor, after scaling by $W$. "
        "The integral of the Wishart kernel then splits into a Gaussian "
        "integral for each entry below the diagonal, and a gamma integral for each entry on it.",
        given=_SCALE,
        informal="the change of variables to the Cholesky factor",
        ranges=_DEGREES,
        start=r"(\det W)^{\nu/2} \left(\int_{-\infty}^\infty e^{-z^2/2} \, dz\right)^{D (D-1)/2} "
        r"\prod_{i=1}^D \int_0^\infty t^{(\nu-1-i)/2} e^{-t/2} \, dt",
        steps=[
            Step(
                r"(\det W)^{\nu/2} (2\pi)^{D (D-1)/4} \prod_{i=1}^D 2^{(\nu+1-i)/2} \, "
                r"\Gamma\left(\frac{\nu+1-i}{2}\right)",
                "a Gaussian integral, and gamma integrals with the rate one half",
            ),
            Step(_NORMALISER, "collect the powers of 2"),
        ],
        numeric=lambda W, nu: exp(-Wishart(W, nu).log_normaliser()),
    ),
    Result(
        "wishart.pdf",
        "The Wishart distribution",
        statement="The Wishart density, on the positive definite matrices, has the shape of a "
        "Gaussian likelihood in the precision.",
        given=_WISHART,
        informal="that it integrates to one, which draws confirm",
        ranges=_DEGREES,
        claims=[
            Density(
                r"\mathcal W(\Lambda \mid W, \nu)",
                [
                    Step(
                        r"\frac{(\det \Lambda)^{(\nu-D-1)/2} \exp\left(-\frac12 "
                        r"\operatorname{tr}(W^{-1} \Lambda)\right)}{" + _NORMALISER + "}",
                        "the kernel over its integral",
                        by="wishart.normalizer",
                    ),
                ],
                variables=r"\Lambda",
                law=lambda W, nu: Wishart(W, nu),
                drawn_at=_MANY_DEGREES,
            ),
        ],
    ),
    Result(
        "wishart.posterior",
        "Posterior of a precision matrix",
        statement="With a known mean, a Wishart prior on the precision gives a Wishart posterior. "
        "Each point adds a degree of freedom, and its outer square to the inverse scale.",
        given=[
            *_WISHART,
            r"x_n, \mu \in \mathbb R^D",
            r"S = \sum_{n=1}^N (x_n-\mu) (x_n-\mu)^\top",
        ],
        ranges=_DEGREES,
        claims=[
            Density(
                r"\mathcal W(\Lambda \mid W, \nu) \prod_{n=1}^N \mathcal N(x_n "
                r"\mid \mu, \Lambda^{-1})",
                [
                    Step(
                        r"(\det \Lambda)^{(\nu+N-D-1)/2} \exp\left(-\frac12 "
                        r"\operatorname{tr}(W^{-1} \Lambda) - \frac12 \sum_{n=1}^N (x_n-\mu)^\top "
                        r"\Lambda (x_n-\mu)\right)",
                        "drop the constants, and add the exponents",
                        by="wishart.pdf",
                        sign=r"\propto",
                    ),
                    Step(
                        r"(\det \Lambda)^{(\nu+N-D-1)/2} \exp\left(-\frac12 "
                        r"\operatorname{tr}\left((W^{-1} + S) \Lambda\right)\right)",
                        "a quadratic form is the trace of its matrix times an outer square",
                    ),
                    Step(
                        r"\mathcal W(\Lambda \mid (W^{-1} + S)^{-1}, \nu + N)",
                        "recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                variables=r"\Lambda",
                law=lambda x_n, mu, W, nu: update_wishart(Wishart(W, nu), x_n, mu),
                drawn_at=_MANY_DEGREES,
            ),
        ],
    ),
    Result(
        "normal_wishart.pdf",
        "The normal-Wishart distribution",
        statement="A Wishart precision with a Gaussian mean whose precision is a multiple of it "
        "is conjugate when both are unknown: the posterior has the same form.",
        given=[
            *_WISHART,
            r"\beta > 0",
            r"x_n, \mu, \mu_0 \in \mathbb R^D",
            r"\bar x = \frac1N \sum_{n=1}^N x_n",
            r"\mu_N = \frac{\beta \mu_0 + N \bar x}{\beta + N}",
            (
                r"S = \sum_{n=1}^N (x_n - \bar x) (x_n - \bar x)^\top + \frac{\beta N}{\beta "
                r"+ N} (\bar x - \mu_0) (\bar x - \mu_0)^\top"
            ),
        ],
        ranges=_DEGREES,
        claims=[
            Density(
                r"\mathcal N(\mu \mid \mu_0, (\beta\Lambda)^{-1}) \, \mathcal W(\Lambda "
                r"\mid W, \nu) \prod_{n=1}^N \mathcal N(x_n \mid \mu, \Lambda^{-1})",
                [
                    Step(
                        r"(\det \Lambda)^{(\nu+N-D)/2} \exp\left(-\frac12 "
                        r"\operatorname{tr}(W^{-1} \Lambda) - \frac{\beta}{2} (\mu-\mu_0)^\top "
                        r"\Lambda (\mu-\mu_0) - \frac12 \sum_{n=1}^N (x_n-\mu)^\top \Lambda "
                        r"(x_n-\mu)\right)",
                        "drop the constants, and add the exponents",
                        by="wishart.pdf",
                        sign=r"\propto",
                    ),
                    Step(
                        r"(\det \Lambda)^{(\nu+N-D)/2} \exp\left(-\frac12 "
                        r"\operatorname{tr}\left((W^{-1} + S) \Lambda\right) "
                        r"- \frac{\beta+N}{2} (\mu-\mu_N)^\top \Lambda (\mu-\mu_N)\right)",
                        r"complete the square in $\mu$, and write the rest as a trace",
                    ),
                    Step(
                        r"\mathcal N\left(\mu \mid \mu_N, \frac{1}{\beta+N} \Lambda^{-1}\right) "
                        r"\mathcal W(\Lambda \mid (W^{-1} + S)^{-1}, \nu + N)",
                        "recognise the two kernels",
                        sign=r"\propto",
                    ),
                ],
                variables=(r"\mu", r"\Lambda"),
                law=lambda x_n, mu_0, beta, W, nu: update_normal_wishart(
                    NormalWishart(mu_0, beta, W, nu), x_n
                ),
                drawn_at=_MANY_DEGREES,
            ),
        ],
    ),
)
