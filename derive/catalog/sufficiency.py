"""Moments, sufficient statistics and conjugate priors in any exponential family."""

from derive.derivations.result import Cite, Claim, Result, Simulated, Step
from numeric import (
    Bernoulli,
    BernoulliFamily,
    Gaussian,
    simulations,
)
from numeric.formulas.functions import exp
from numeric.monte_carlo import paired_spread

_PARTS = [r"\eta \in \mathbb R^M", r"u(x) \in \mathbb R^M", r"h(x) \ge 0"]
_DENSITY = r"p(x \mid \eta) = h(x) \, g(\eta) \exp(\eta^\top u(x))"
_FAMILY = [*_PARTS, r"g(\eta) = \frac{1}{\int h(x) \exp(\eta^\top u(x)) \, dx}", _DENSITY]
_ANY_NORMALISER = [*_PARTS, r"g(\eta) > 0"]
_LIKELIHOOD = r"\prod_{n=1}^N h(x_n) \, g(\eta) \exp(\eta^\top u(x_n))"
_PSEUDO_DATA = [*_ANY_NORMALISER, r"\chi \in \mathbb R^M", r"\nu > 0"]
_SIGMOID = r"\sigma(t) = \frac{1}{1 + e^{-t}}"

RESULTS = (
    Result(
        "exponential_family.mean",
        "The mean from the normaliser",
        statement="Where the normalising integral is finite in a neighbourhood, the gradient of "
        "the log normaliser gives the mean of the statistic.",
        given=[*_FAMILY, _SIGMOID],
        claims=[
            Claim(
                r"-\nabla_\eta \ln g(\eta)",
                [
                    Step(
                        r"g(\eta) \, \nabla_\eta \int h(x) \exp(\eta^\top u(x)) \, dx",
                        "the chain rule, since $1/g$ is the integral",
                    ),
                    Step(
                        r"g(\eta) \int h(x) \exp(\eta^\top u(x)) \, u(x) \, dx",
                        "differentiate under the integral",
                    ),
                    Step(r"\mathbb E[u(x)]", "that weighs the statistic by the density"),
                ],
            ),
            Claim(
                r"-\frac{d}{dt} \ln \sigma(-t)",
                [Step(r"\sigma(t)", "the chance of a success")],
                says="For the Bernoulli with log odds $t$, this gives",
                numeric=lambda t: BernoulliFamily().statistic_mean([t]),
                draws=lambda rng, size, t: BernoulliFamily().distribution([t]).sample(rng, size),
            ),
        ],
    ),
    Result(
        "exponential_family.covariance",
        "The covariance from the normaliser",
        statement="The Hessian of the log normaliser gives the covariance of the statistic.",
        given=[*_FAMILY, _SIGMOID],
        claims=[
            Claim(
                r"-\nabla_\eta^2 \ln g(\eta)",
                [
                    Step(
                        r"\nabla_\eta \left(g(\eta) \int h(x) \exp(\eta^\top u(x)) \, u(x) \, "
                        r"dx\right)",
                        by="exponential_family.mean",
                    ),
                    Step(
                        r"g(\eta) \int h(x) \exp(\eta^\top u(x)) \, u(x) u(x)^\top dx "
                        r"+ \left(\nabla_\eta \ln g(\eta)\right) g(\eta) \int h(x) "
                        r"\exp(\eta^\top u(x)) \, u(x)^\top dx",
                        "the product rule",
                    ),
                    Step(
                        r"\mathbb E[u(x) u(x)^\top] + \left(\nabla_\eta \ln g(\eta)\right) "
                        r"\mathbb E[u(x)]^\top",
                        "both integrals are averages",
                    ),
                    Step(
                        r"\mathbb E[u(x) u(x)^\top] - \mathbb E[u(x)] \, \mathbb E[u(x)]^\top",
                        by="exponential_family.mean",
                    ),
                    Step(
                        r"\operatorname{cov}[u(x)]",
                        "the second moment less the square of the first",
                    ),
                ],
            ),
            Claim(
                r"-\frac{d^2}{dt^2} \ln \sigma(-t)",
                [Step(r"\sigma(t) \, \sigma(-t)", "the product of the two chances")],
                says="For the Bernoulli with log odds $t$, this gives",
                numeric=lambda t: BernoulliFamily().statistic_covariance([t]),
                draws=lambda rng, size, t: paired_spread(
                    BernoulliFamily().distribution([t]).sample(rng, 2 * size)
                ),
            ),
        ],
    ),
    Result(
        "exponential_family.likelihood",
        "Likelihood in an exponential family",
        statement="The likelihood of independent points has the form of the density, with the "
        "statistics summed.",
        given=[*_ANY_NORMALISER, _SIGMOID, r"z_n \in \{0, 1\}"],
        start=_LIKELIHOOD,
        steps=[
            Step(
                r"\left(\prod_{n=1}^N h(x_n)\right) g(\eta)^N \prod_{n=1}^N \exp(\eta^\top u(x_n))",
                "the normaliser is the same for every point",
            ),
            Step(
                r"\left(\prod_{n=1}^N h(x_n)\right) g(\eta)^N \exp\left(\eta^\top \sum_{n=1}^N "
                r"u(x_n)\right)",
                "add the exponents",
            ),
        ],
        claims=[
            Claim(
                r"\prod_{n=1}^N \mathrm{Bern}(z_n \mid \sigma(t))",
                [
                    Step(
                        r"\sigma(-t)^N \exp\left(t \sum_{n=1}^N z_n\right)",
                        by=Cite("exponential_family.bernoulli", {"x": "z_n", r"\eta": "t"}),
                    )
                ],
                says="For the Bernoulli with log odds $t$, this gives",
                numeric=lambda z_n, t: exp(BernoulliFamily().log_likelihood(z_n, [t])),
            ),
        ],
    ),
    Result(
        "exponential_family.ml",
        "Maximum likelihood in an exponential family",
        statement="At an interior maximum of the likelihood, minus the gradient of the log "
        "normaliser equals the average statistic: the model's mean matches that of the data.",
        given=[*_ANY_NORMALISER, _SIGMOID, r"z_n \in \{0, 1\}"],
        claims=[
            Claim(
                rf"\frac1N \nabla_\eta \ln {_LIKELIHOOD}",
                [
                    Step(
                        r"\frac1N \nabla_\eta \left(N \ln g(\eta) "
                        r"+ \eta^\top \sum_{n=1}^N u(x_n)\right)",
                        "the base measure is a constant",
                        by="exponential_family.likelihood",
                    ),
                    Step(
                        r"\frac1N \sum_{n=1}^N u(x_n) + \nabla_\eta \ln g(\eta)",
                        "differentiate each term",
                    ),
                ],
                says="The maximum is where this gradient vanishes:",
            ),
            Claim(
                r"\frac1N \frac{d}{dt} \sum_{n=1}^N \ln \mathrm{Bern}(z_n \mid \sigma(t))",
                [
                    Step(
                        r"\left(\frac1N \sum_{n=1}^N z_n\right) - \sigma(t)",
                        "it vanishes when the chance of a one is their frequency",
                    )
                ],
                says="For the Bernoulli with log odds $t$, the gradient is",
                numeric=lambda z_n, t: (
                    BernoulliFamily().sufficient_statistic(z_n) / len(z_n)
                    - BernoulliFamily().statistic_mean([t])
                ),
            ),
        ],
    ),
    Result(
        "exponential_family.ml.consistency",
        "Consistency of maximum likelihood",
        statement="As the data grow, the average statistic tends almost surely to its mean, and "
        "in a minimal family the fitted parameter tends to the true one.",
        claims=[
            Simulated(
                r"\lim_{N \to \infty} \eta_{ML} = \eta",
                simulations.likelihood_consistency,
                says="The first is the law of large numbers. In a minimal family the parameter is "
                "a continuous function of the mean, which gives the second.",
            ),
        ],
    ),
    Result(
        "exponential_family.sufficient_statistic",
        "Sufficient statistics",
        statement="As a function of the parameter, the likelihood of $N$ points depends on them "
        "only through the sum $s$ of their statistics.",
        given=[
            *_ANY_NORMALISER,
            r"s = \sum_{n=1}^N u(x_n)",
            r"z_n \in \{0, 1\}",
            r"0 < \mu < 1",
            "v > 0",
        ],
        claims=[
            Claim(
                _LIKELIHOOD,
                [
                    Step(
                        r"g(\eta)^N \exp(\eta^\top s)",
                        "the base measure is a constant",
                        by="exponential_family.likelihood",
                        sign=r"\propto",
                    )
                ],
                variables=r"\eta",
            ),
            Claim(
                r"\prod_{n=1}^N \mathrm{Bern}(z_n \mid \mu)",
                [
                    Step(
                        r"(1-\mu)^N \left(\frac{\mu}{1-\mu}\right)^{\sum_{n=1}^N z_n}",
                        "add the exponents",
                    )
                ],
                says="For the Bernoulli the number of ones is enough,",
                numeric=lambda z_n, mu: Bernoulli(mu).likelihood(z_n),
            ),
            Claim(
                r"\prod_{n=1}^N \mathcal N(y_n \mid c, v)",
                [
                    Step(
                        r"(2\pi v)^{-N/2} \exp\left(\frac{c}{v} \sum_{n=1}^N y_n "
                        r"- \frac{1}{2v} \sum_{n=1}^N y_n^2 - \frac{N c^2}{2v}\right)",
                        "expand the squares",
                    )
                ],
                says="and for the Gaussian the sum and the sum of squares.",
                numeric=lambda y_n, c, v: Gaussian(c, v).likelihood(y_n),
            ),
        ],
    ),
    Result(
        "exponential_family.conjugate_prior",
        "The conjugate prior of an exponential family",
        statement=r"Where it is integrable, the likelihood of $\nu$ imagined points whose "
        r"statistics average $\chi$ serves as a prior. A real point leaves its form alone.",
        given=[*_PSEUDO_DATA, _SIGMOID],
        claims=[
            Claim(
                r"\left(g(\eta) \exp(\eta^\top \chi)\right)^\nu",
                [
                    Step(
                        r"g(\eta)^\nu \exp(\nu \eta^\top \chi)",
                        "one factor for each imagined point",
                    )
                ],
            ),
            Claim(
                r"g(\eta)^\nu \exp(\nu \eta^\top \chi) \, h(x) \, g(\eta) \exp(\eta^\top u(x))",
                [
                    Step(
                        r"g(\eta)^{\nu+1} \exp\left((\nu+1) \, \eta^\top \frac{\nu \chi "
                        r"+ u(x)}{\nu+1}\right)",
                        "one more point, and a new average",
                        sign=r"\propto",
                    ),
                ],
                says="It is conjugate.",
                variables=r"\eta",
            ),
            Claim(
                r"\sigma(-t)^\nu e^{\nu t c}",
                [
                    Step(
                        r"\sigma(t)^{\nu c} \, \sigma(-t)^{\nu - \nu c}",
                        "$e^t$ is the ratio of the two chances",
                    )
                ],
                says="For the Bernoulli with log odds $t$ and the average $c$, it has the beta's "
                "shape:",
                numeric=lambda t, c, nu: exp(BernoulliFamily().conjugate_log_kernel([t], [c], nu)),
            ),
        ],
    ),
    Result(
        "exponential_family.posterior",
        "The posterior in an exponential family",
        statement="The posterior has the prior's form, with the real points added to the imagined "
        "ones.",
        given=[*_PSEUDO_DATA, _SIGMOID, r"z_n \in \{0, 1\}"],
        claims=[
            Claim(
                r"g(\eta)^\nu \exp(\nu \eta^\top \chi) " + _LIKELIHOOD,
                [
                    Step(
                        r"g(\eta)^\nu \exp(\nu \eta^\top \chi) \, g(\eta)^N \exp\left(\eta^\top "
                        r"\sum_{n=1}^N u(x_n)\right)",
                        by="exponential_family.likelihood",
                        sign=r"\propto",
                    ),
                    Step(
                        r"g(\eta)^{\nu+N} \exp\left(\eta^\top \left(\nu \chi "
                        r"+ \sum_{n=1}^N u(x_n)\right)\right)",
                        "add the exponents",
                    ),
                ],
                variables=r"\eta",
            ),
            Claim(
                r"\sigma(-t)^\nu e^{\nu t c} \prod_{n=1}^N \mathrm{Bern}(z_n \mid \sigma(t))",
                [
                    Step(
                        r"\sigma(-t)^{\nu+N} \exp\left(\left(\nu c + \sum_{n=1}^N z_n\right) "
                        r"t\right)",
                        "add the exponents",
                    )
                ],
                says="For the Bernoulli with log odds $t$ and the imagined average $c$, this gives",
                numeric=lambda z_n, t, c, nu: exp(
                    BernoulliFamily().conjugate_log_kernel(
                        [t], *BernoulliFamily().update_conjugate([c], nu, z_n)
                    )
                ),
            ),
        ],
    ),
)
