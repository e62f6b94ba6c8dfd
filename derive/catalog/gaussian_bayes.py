"""Bayesian inference for a Gaussian's mean or its precision, when the other is known."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.result import Cite, Claim, Definition, Density, Maximum, Result, Step
from numeric import Gamma, Gaussian, MultivariateGaussian, fit_gaussian
from numeric.conjugate import update_gamma, update_gaussian_mean, update_multivariate_gaussian_mean
from numeric.monte_carlo import paired_spread, posterior_draws

_SPREADS = [r"\sigma > 0", r"\sigma_0 > 0"]
_MEAN = r"\mu_{ML} = \frac1N \sum_{n=1}^N x_n"
_POSTERIOR_MEAN = r"\frac{\sigma^2 \mu_0 + N \sigma_0^2 \mu_{ML}}{N \sigma_0^2 + \sigma^2}"
_POSTERIOR_VARIANCE = r"\left(\frac{1}{\sigma_0^2} + \frac{N}{\sigma^2}\right)^{-1}"
_JOINT = r"\mathcal N(\mu \mid \mu_0, \sigma_0^2) \prod_{n=1}^N \mathcal N(x_n \mid \mu, \sigma^2)"
_SHAPE_AND_RATE = ["a > 0", "b > 0"]


RESULTS = (
    Result(
        "gaussian.univariate.likelihood",
        "Likelihood of a Gaussian of one variable",
        statement="The likelihood of independent points depends on the mean only through the sum "
        "of their squared offsets.",
        given=[r"\sigma > 0"],
        start=r"\prod_{n=1}^N \mathcal N(x_n \mid \mu, \sigma^2)",
        steps=[
            Step(
                r"\prod_{n=1}^N (2\pi\sigma^2)^{-1/2} "
                r"\exp\left(-\frac{(x_n-\mu)^2}{2\sigma^2}\right)",
                by=Cite("gaussian.univariate.pdf", {"x": "x_n"}),
            ),
            Step(
                r"(2\pi\sigma^2)^{-N/2} \exp\left(-\frac{1}{2\sigma^2} \sum_{n=1}^N "
                r"(x_n-\mu)^2\right)",
                "add the exponents",
            ),
        ],
        numeric=lambda x_n, mu, sigma: Gaussian(mu, sigma**2).likelihood(x_n),
    ),
    Result(
        "gaussian.mean_posterior.variance",
        "Posterior variance of a Gaussian mean",
        statement="With a Gaussian prior and a known variance, precisions add: each point adds "
        "its own to that of the prior.",
        given=_SPREADS,
        claims=[
            Definition(
                r"\sigma_N^2",
                [Step(_POSTERIOR_VARIANCE, "the posterior variance")],
                numeric=lambda x_n, mu_0, sigma_0, sigma: update_gaussian_mean(
                    Gaussian(mu_0, sigma_0**2), x_n, sigma**2
                ).variance(),
                draws=lambda rng, size, x_n, mu_0, sigma_0, sigma: paired_spread(
                    posterior_draws(
                        rng,
                        2 * size,
                        Gaussian(mu_0, sigma_0**2).sample,
                        lambda mu: Gaussian(mu, sigma**2).log_likelihood(x_n[:, None]),
                    )
                ),
            ),
            Claim(
                rf"\ln\left({_JOINT}\right)",
                [
                    Step(
                        r"-\frac{(\mu-\mu_0)^2}{2\sigma_0^2} - \frac{1}{2\sigma^2} \sum_{n=1}^N "
                        r"(x_n-\mu)^2 + \text{const}",
                        by="gaussian.univariate.likelihood",
                    ),
                    Step(
                        r"-\frac{\mu^2}{2\sigma_N^2} + \left(\frac{\mu_0}{\sigma_0^2} "
                        r"+ \frac{1}{\sigma^2} \sum_{n=1}^N x_n\right) \mu + \text{const}",
                        r"collect the powers of $\mu$",
                    ),
                ],
                says=r"The log posterior is quadratic in $\mu$, and its quadratic term shows the "
                r"variance.",
                variables=r"\mu",
            ),
        ],
    ),
    Result(
        "gaussian.mean_posterior.mean",
        "Posterior mean of a Gaussian mean",
        statement="The posterior is Gaussian, and its mean is an average of the prior mean and "
        "the sample mean, weighted by their precisions.",
        given=[*_SPREADS, _MEAN, r"\sigma_N^2 = " + _POSTERIOR_VARIANCE],
        claims=[
            Definition(
                r"\mu_N",
                [Step(_POSTERIOR_MEAN, "the posterior mean")],
                numeric=lambda x_n, mu_0, sigma_0, sigma: update_gaussian_mean(
                    Gaussian(mu_0, sigma_0**2), x_n, sigma**2
                ).mean(),
                draws=lambda rng, size, x_n, mu_0, sigma_0, sigma: posterior_draws(
                    rng,
                    size,
                    Gaussian(mu_0, sigma_0**2).sample,
                    lambda mu: Gaussian(mu, sigma**2).log_likelihood(x_n[:, None]),
                ),
            ),
            Density(
                _JOINT,
                [
                    Step(
                        r"\exp\left(-\frac{\mu^2}{2\sigma_N^2} + \left(\frac{\mu_0}{\sigma_0^2} "
                        r"+ \frac{N \mu_{ML}}{\sigma^2}\right) \mu\right)",
                        by="gaussian.mean_posterior.variance",
                        sign=r"\propto",
                    ),
                    Step(
                        r"\exp\left(-\frac{(\mu-\mu_N)^2}{2\sigma_N^2}\right)",
                        "complete the square",
                        sign=r"\propto",
                    ),
                    Step(
                        r"\mathcal N(\mu \mid \mu_N, \sigma_N^2)",
                        "recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                says=r"As a function of $\mu$,",
                variables=r"\mu",
                law=lambda x_n, mu_0, sigma_0, sigma: update_gaussian_mean(
                    Gaussian(mu_0, sigma_0**2), x_n, sigma**2
                ),
            ),
        ],
    ),
    Result(
        "gaussian.mean_posterior.limits",
        "The posterior with no data, and with much",
        statement="As the data grow, the posterior mean tends to the sample mean and the variance "
        "to zero. With no data the posterior is the prior.",
        given=_SPREADS,
        claims=[
            Claim(
                r"\lim_{N \to \infty} " + _POSTERIOR_MEAN,
                [
                    Step(
                        r"\mu_{ML} + \lim_{N \to \infty} \frac{\sigma^2 (\mu_0 "
                        r"- \mu_{ML})}{N \sigma_0^2 + \sigma^2}",
                        "take the sample mean out",
                        by="gaussian.mean_posterior.mean",
                    ),
                    Step(r"\mu_{ML}", "the numerator is bounded, and the denominator grows"),
                ],
            ),
            Claim(
                r"\lim_{N \to \infty} " + _POSTERIOR_VARIANCE,
                [Step("0", "the precision grows without bound")],
            ),
            Claim(
                rf"\left. {_POSTERIOR_MEAN} \right|_{{N=0}}",
                [Step(r"\mu_0", "the prior mean is left")],
                says="With no data,",
                numeric=lambda mu_0, sigma_0, sigma: update_gaussian_mean(
                    Gaussian(mu_0, sigma_0**2), [], sigma**2
                ).mean(),
            ),
            Claim(
                rf"\left. {_POSTERIOR_VARIANCE} \right|_{{N=0}}",
                [Step(r"\sigma_0^2", "the prior variance is left")],
                numeric=lambda mu_0, sigma_0, sigma: update_gaussian_mean(
                    Gaussian(mu_0, sigma_0**2), [], sigma**2
                ).variance(),
            ),
        ],
    ),
    Result(
        "gaussian.mean_posterior.multivariate",
        "Posterior of a mean vector",
        statement="With a known precision and a Gaussian prior, the posterior of the mean is "
        "Gaussian. Precisions add, and means are averaged with them as weights.",
        given=[
            r"x_n, \mu, \mu_0 \in \mathbb R^D",
            r"\Lambda, \Lambda_0 \in \mathbb R^{D \times D}",
            r"\Lambda \succ 0",
            r"\Lambda_0 \succ 0",
            r"\bar x = \frac1N \sum_{n=1}^N x_n",
            r"\Lambda_N = \Lambda_0 + N \Lambda",
        ],
        claims=[
            Density(
                r"\mathcal N(\mu \mid \mu_0, \Lambda_0^{-1}) \prod_{n=1}^N \mathcal N(x_n "
                r"\mid \mu, \Lambda^{-1})",
                [
                    Step(
                        r"\exp\left(-\frac12 (\mu-\mu_0)^\top \Lambda_0 (\mu-\mu_0) "
                        r"- \frac12 \sum_{n=1}^N (x_n-\mu)^\top \Lambda (x_n-\mu)\right)",
                        "drop the constants, and add the exponents",
                        sign=r"\propto",
                    ),
                    Step(
                        r"\exp\left(-\frac12 \mu^\top \Lambda_N \mu + \mu^\top (\Lambda_0 \mu_0 "
                        r"+ N \Lambda \bar x)\right)",
                        r"keep the terms with $\mu$",
                        sign=r"\propto",
                    ),
                    Step(
                        r"\mathcal N(\mu \mid \Lambda_N^{-1} (\Lambda_0 \mu_0 "
                        r"+ N \Lambda \bar x), \Lambda_N^{-1})",
                        by=Cite(
                            "matrix.complete_square",
                            {
                                "x": r"\mu",
                                "A": r"\Lambda_N",
                                "m": r"\Lambda_0 \mu_0 + N \Lambda \bar x",
                            },
                        ),
                        sign=r"\propto",
                    ),
                ],
                variables=r"\mu",
                law=lambda x_n, mu_0, Lambda_0, Lambda: update_multivariate_gaussian_mean(
                    MultivariateGaussian.from_precision(mu_0, Lambda_0), x_n, Lambda
                ),
            ),
        ],
    ),
    Result(
        "gamma.pdf",
        "The gamma distribution",
        statement="The gamma density, with shape $a$ and rate $b$, integrates to one over the "
        "positive numbers.",
        given=[*_SHAPE_AND_RATE, r"\lambda > 0"],
        claims=[
            Density(
                r"\mathrm{Gam}(\lambda \mid a, b)",
                [Step(r"\frac{b^a}{\Gamma(a)} \lambda^{a-1} e^{-b\lambda}", "by definition")],
                variables=r"\lambda",
                law=lambda a, b: Gamma(a, b),
            ),
            Claim(
                r"\int_0^\infty \mathrm{Gam}(\lambda \mid a, b) \, d\lambda",
                [
                    Step(
                        r"\frac{1}{\Gamma(a)} \int_0^\infty u^{a-1} e^{-u} \, du",
                        r"write $u$ for $b\lambda$",
                    ),
                    Step("1", by=Cite("gamma_function.definition", {"x": "a"})),
                ],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "gamma.mean",
        "Mean of the gamma distribution",
        statement="The mean is the shape over the rate.",
        given=[*_SHAPE_AND_RATE, r"x \sim \mathrm{Gam}(a, b)"],
        start=r"\mathbb E[x]",
        steps=[
            Step(
                r"\frac{b^a}{\Gamma(a)} \int_0^\infty x^a e^{-b x} \, dx",
                "the extra $x$ raises the exponent",
            ),
            Step(
                r"\frac{b^a}{\Gamma(a)} \frac{\Gamma(a+1)}{b^{a+1}}",
                "that is a gamma density but for its constant",
                by=Cite("gamma.pdf", {"a": "a+1", r"\lambda": "x"}),
            ),
            Step(r"\frac{a}{b}", by=Cite("gamma_function.recurrence", {"x": "a"})),
        ],
        numeric=lambda a, b: Gamma(a, b).mean(),
        draws=lambda rng, size, a, b: Gamma(a, b).sample(rng, size),
    ),
    Result(
        "gamma.variance",
        "Variance of the gamma distribution",
        statement="The variance is the shape over the square of the rate.",
        given=[*_SHAPE_AND_RATE, r"x \sim \mathrm{Gam}(a, b)"],
        start=r"\operatorname{var}[x]",
        steps=[
            Step(r"\mathbb E[x^2] - \mathbb E[x]^2", by="moments.variance"),
            Step(
                r"\frac{b^a}{\Gamma(a)} \frac{\Gamma(a+2)}{b^{a+2}} - \frac{a^2}{b^2}",
                by=[Cite("gamma.pdf", {"a": "a+2", r"\lambda": "x"}), "gamma.mean"],
            ),
            Step(
                r"\frac{a (a+1)}{b^2} - \frac{a^2}{b^2}",
                by=Cite("gamma_function.recurrence", {"x": "a"}),
            ),
            Step(r"\frac{a}{b^2}", "subtract"),
        ],
        numeric=lambda a, b: Gamma(a, b).variance(),
        draws=lambda rng, size, a, b: paired_spread(Gamma(a, b).sample(rng, 2 * size)),
    ),
    Result(
        "gamma.mode",
        "Mode of the gamma distribution",
        statement="With a shape above 1 the gamma density has a peak. At shape 1 it is an "
        "exponential, which peaks at 0, and at a smaller shape it is unbounded.",
        given=["a > 1", "b > 0", r"\lambda > 0", "0 < s < 1"],
        claims=[
            Definition(
                r"\hat\lambda",
                [Step(r"\frac{a-1}{b}", "the mode")],
                numeric=lambda a, b: Gamma(a, b).mode(),
            ),
            Maximum(
                r"\ln \mathrm{Gam}(\lambda \mid a, b)",
                [
                    Step(
                        r"\ln \mathrm{Gam}(\hat\lambda \mid a, b) "
                        r"+ (a-1) \left(\ln \frac{\lambda}{\hat\lambda} "
                        r"- \frac{\lambda}{\hat\lambda} + 1\right)",
                        "compare with the value at the mode",
                        by="gamma.pdf",
                    ),
                    Step(
                        r"\ln \mathrm{Gam}(\hat\lambda \mid a, b)",
                        r"$\ln t$ is at most $t - 1$",
                        sign=r"\le",
                    ),
                ],
                variables=r"\lambda",
                at=r"\hat\lambda",
            ),
            Claim(
                r"\lim_{\lambda \to 0^+} \lambda^{1-s} \, \mathrm{Gam}(\lambda \mid s, b)",
                [
                    Step(
                        r"\frac{b^s}{\Gamma(s)} \lim_{\lambda \to 0^+} e^{-b\lambda}",
                        "the powers cancel",
                    ),
                    Step(r"\frac{b^s}{\Gamma(s)}", "which is positive"),
                ],
                says=r"For a shape $s$ below 1 the density grows like $\lambda^{s-1}$ near zero.",
            ),
        ],
    ),
    Result(
        "gaussian.ml.variance_known_mean",
        "Maximum-likelihood variance about a known mean",
        statement="If the mean is known, the likelihood is greatest when the variance $v$ is the "
        "mean squared offset, provided that is positive.",
        given=["v > 0"],
        claims=[
            Definition(
                r"v_{ML}",
                [Step(r"\frac1N \sum_{n=1}^N (x_n-\mu)^2", "the mean squared offset")],
                numeric=lambda x_n, mu: fit_gaussian(x_n, mu).variance(),
            ),
            Maximum(
                r"\sum_{n=1}^N \ln \mathcal N(x_n \mid \mu, v)",
                [
                    Step(
                        r"-\frac{N}{2} \left(\ln(2\pi v) + \frac{v_{ML}}{v}\right)",
                        by=Cite("gaussian.univariate.likelihood", {r"\sigma": r"\sqrt v"}),
                    ),
                    Step(
                        r"-\frac{N}{2} \left(\ln(2\pi v_{ML}) + 1\right)",
                        r"$\ln t$ is at most $t - 1$, where $t$ is $v_{ML}/v$",
                        sign=r"\le",
                    ),
                ],
                variables="v",
                at="v_{ML}",
            ),
        ],
    ),
    Result(
        "gaussian.precision_posterior",
        "Posterior of a Gaussian precision",
        statement="With a known mean, a gamma prior on the precision gives a gamma posterior. "
        "Each point adds a half to the shape, and half its squared offset to the rate.",
        given=["a_0 > 0", "b_0 > 0", r"\lambda > 0"],
        claims=[
            Density(
                r"\mathrm{Gam}(\lambda \mid a_0, b_0) \prod_{n=1}^N \mathcal N(x_n "
                r"\mid \mu, \lambda^{-1})",
                [
                    Step(
                        r"\lambda^{a_0-1} e^{-b_0 \lambda} \, \lambda^{N/2} "
                        r"\exp\left(-\frac{\lambda}{2} \sum_{n=1}^N (x_n-\mu)^2\right)",
                        by=[
                            Cite("gamma.pdf", {"a": "a_0", "b": "b_0"}),
                            Cite("gaussian.univariate.likelihood", {r"\sigma": r"\lambda^{-1/2}"}),
                        ],
                        sign=r"\propto",
                    ),
                    Step(
                        r"\mathrm{Gam}\left(\lambda \mid a_0 + \frac{N}{2}, b_0 "
                        r"+ \frac12 \sum_{n=1}^N (x_n-\mu)^2\right)",
                        "add the exponents, and recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                variables=r"\lambda",
                law=lambda x_n, mu, a_0, b_0: update_gamma(Gamma(a_0, b_0), x_n, mu),
                draws=lambda rng, size, x_n, mu, a_0, b_0: posterior_draws(
                    rng,
                    size,
                    Gamma(a_0, b_0).sample,
                    lambda precision: Gaussian(mu, 1 / precision).log_likelihood(x_n[:, None]),
                ),
            ),
        ],
    ),
)
