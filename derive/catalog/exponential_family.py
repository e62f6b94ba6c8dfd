"""The exponential family: its members, its moments, and its conjugate priors."""

from derive.derivations.result import Cite, Claim, Density, Result, Simulated, Step
from numeric import (
    Bernoulli,
    BernoulliFamily,
    Categorical,
    CategoricalFamily,
    Gaussian,
    GaussianFamily,
    simulations,
)
from numeric.formulas.functions import exp
from numeric.monte_carlo import paired_spread
from numeric.special import logit, reference_logits, reference_softmax, sigmoid

_PARTS = [r"\eta \in \mathbb R^M", r"u(x) \in \mathbb R^M", r"h(x) \ge 0"]
_DENSITY = r"p(x \mid \eta) = h(x) \, g(\eta) \exp(\eta^\top u(x))"
_FAMILY = [*_PARTS, r"g(\eta) = \frac{1}{\int h(x) \exp(\eta^\top u(x)) \, dx}", _DENSITY]
_ANY_NORMALISER = [*_PARTS, r"g(\eta) > 0"]
_LIKELIHOOD = r"\prod_{n=1}^N h(x_n) \, g(\eta) \exp(\eta^\top u(x_n))"
_PSEUDO_DATA = [*_ANY_NORMALISER, r"\chi \in \mathbb R^M", r"\nu > 0"]
_SIGMOID = r"\sigma(t) = \frac{1}{1 + e^{-t}}"
_CHANCES = [r"\mu_k > 0", r"\sum_{k=1}^M \mu_k = 1"]
_ONE_OF_M = [r"x_k \in \{0, 1\}", r"\sum_{k=1}^M x_k = 1"]
_LOG_ODDS = r"\eta_k = \ln \frac{\mu_k}{\mu_M}"

RESULTS = (
    Result(
        "exponential_family.form",
        "The exponential family",
        statement=r"A member of the family is a base measure $h$, tilted by the exponential of a "
        r"statistic $u$. The factor $g$ makes it a density; for a discrete $x$, read sums for "
        r"integrals.",
        given=_FAMILY,
        start=r"\int p(x \mid \eta) \, dx",
        steps=[
            Step(r"g(\eta) \int h(x) \exp(\eta^\top u(x)) \, dx", "$g$ does not depend on $x$"),
            Step("1", "$g$ is the reciprocal of that integral"),
        ],
    ),
    Result(
        "sigmoid.logit_inverse",
        "The sigmoid and the log odds",
        statement="The sigmoid undoes the log odds, and the log odds undo the sigmoid.",
        given=[r"0 < \mu < 1", _SIGMOID],
        claims=[
            Claim(
                r"\sigma\left(\ln \frac{\mu}{1-\mu}\right)",
                [
                    Step(
                        r"\frac{1}{1 + \frac{1-\mu}{\mu}}", "the exponential undoes the logarithm"
                    ),
                    Step(r"\mu", "clear the fraction"),
                ],
                numeric=lambda mu: sigmoid(logit(mu)),
            ),
            Claim(
                r"\ln \frac{\sigma(\eta)}{1 - \sigma(\eta)}",
                [
                    Step(
                        r"\ln \frac{1}{e^{-\eta}}", r"multiply above and below by $1 + e^{-\eta}$"
                    ),
                    Step(r"\eta", "the logarithm undoes the exponential"),
                ],
                says="Conversely,",
                numeric=lambda eta: logit(sigmoid(eta)),
            ),
        ],
    ),
    Result(
        "exponential_family.bernoulli",
        "The Bernoulli in exponential form",
        statement=r"With the log odds as its natural parameter, the Bernoulli has the statistic "
        r"$x$, the base measure 1 and the normaliser $\sigma(-\eta)$.",
        given=[r"x \in \{0, 1\}", _SIGMOID],
        claims=[
            Density(
                r"\mathrm{Bern}(x \mid \sigma(\eta))",
                [
                    Step(
                        r"(1 - \sigma(\eta)) \left(\frac{\sigma(\eta)}{1 - \sigma(\eta)}\right)^x",
                        by=Cite("bernoulli.pmf", {r"\mu": r"\sigma(\eta)"}),
                    ),
                    Step(r"\sigma(-\eta) \, e^{\eta x}", r"the odds are $e^\eta$"),
                ],
                variables="x",
                numeric=lambda x, eta: BernoulliFamily().density(x, [eta]),
                law=lambda eta: BernoulliFamily().distribution([eta]),
            ),
        ],
    ),
    Result(
        "exponential_family.categorical",
        "The categorical in exponential form",
        statement="With the log probabilities as its natural parameters, the categorical has the "
        "statistic $x$, and needs no base measure or normaliser. "
        "But those parameters are not free.",
        given=[*_CHANCES, *_ONE_OF_M, r"\eta_k = \ln \mu_k"],
        claims=[
            Claim(
                r"\prod_{k=1}^M \mu_k^{x_k}",
                [
                    Step(
                        r"\exp\left(\sum_{k=1}^M x_k \ln \mu_k\right)",
                        "the exponential of the logarithm",
                    ),
                    Step(r"\exp\left(\sum_{k=1}^M \eta_k x_k\right)", "name the logarithms"),
                ],
                numeric=lambda x_k, mu_k: Categorical(mu_k).density(x_k),
                draws=lambda rng, size, x_k, mu_k: Categorical(mu_k).sample(rng, size) @ x_k,
            ),
            Claim(
                r"\sum_{k=1}^M e^{\eta_k}",
                [
                    Step(r"\sum_{k=1}^M \mu_k", "undo the logarithms"),
                    Step("1", "they are probabilities"),
                ],
                says="They obey one constraint:",
            ),
        ],
    ),
    Result(
        "exponential_family.categorical.elimination",
        "Eliminating the last category",
        statement="Since the indicators add up to one, the last can be eliminated. What is left "
        "are the log odds of each category against the last.",
        given=[*_CHANCES, *_ONE_OF_M],
        start=r"\sum_{k=1}^M x_k \ln \mu_k",
        steps=[
            Step(
                r"\left(\sum_{k=1}^{M-1} x_k \ln \mu_k\right) + \left(1 "
                r"- \sum_{k=1}^{M-1} x_k\right) \ln\left(1 - \sum_{k=1}^{M-1} \mu_k\right)",
                "the last indicator and the last probability are what the others leave",
            ),
            Step(
                r"\ln \mu_M + \sum_{k=1}^{M-1} x_k \ln \frac{\mu_k}{\mu_M}",
                "collect the terms with each $x_k$",
            ),
        ],
        numeric=lambda x_k, mu_k: Categorical(mu_k).log_density(x_k),
    ),
    Result(
        "softmax.inverse",
        "The softmax",
        statement="The softmax recovers each probability from the log odds against the last "
        "category.",
        given=[*_CHANCES, _LOG_ODDS],
        start=r"\mu_k",
        steps=[
            Step(r"\frac{\mu_k}{\mu_M + \sum_{j=1}^{M-1} \mu_j}", "the denominator is one"),
            Step(
                r"\frac{\mu_k / \mu_M}{1 + \sum_{j=1}^{M-1} \mu_j / \mu_M}",
                r"divide above and below by $\mu_M$",
            ),
            Step(
                r"\frac{e^{\eta_k}}{1 + \sum_{j=1}^{M-1} e^{\eta_j}}",
                "each ratio is the exponential of its log odds",
            ),
        ],
        numeric=lambda k, mu_j: reference_softmax(reference_logits(mu_j))[k - 1],
    ),
    Result(
        "exponential_family.categorical.minimal",
        "The categorical in minimal form",
        statement="In the log odds against the last category, which may be any real numbers, the "
        "categorical is an exponential family with no constraint.",
        given=[*_CHANCES, *_ONE_OF_M, _LOG_ODDS],
        start=r"\prod_{k=1}^M \mu_k^{x_k}",
        steps=[
            Step(
                r"\mu_M \exp\left(\sum_{k=1}^{M-1} \eta_k x_k\right)",
                by="exponential_family.categorical.elimination",
            ),
            Step(
                r"\frac{\exp\left(\sum_{k=1}^{M-1} \eta_k x_k\right)}{1 "
                r"+ \sum_{k=1}^{M-1} e^{\eta_k}}",
                "the last category's own log odds are zero",
                by="softmax.inverse",
            ),
        ],
        numeric=lambda x_k, mu_k: CategoricalFamily(len(mu_k)).density(x_k, reference_logits(mu_k)),
        draws=lambda rng, size, x_k, mu_k: Categorical(mu_k).sample(rng, size) @ x_k,
    ),
    Result(
        "exponential_family.gaussian",
        "The Gaussian in exponential form",
        statement="The Gaussian has the statistics $x$ and $x^2$, and a constant base measure.",
        given=[r"\sigma > 0", r"\eta_1 = \frac{\mu}{\sigma^2}", r"\eta_2 = -\frac{1}{2\sigma^2}"],
        claims=[
            Density(
                r"\mathcal N(x \mid \mu, \sigma^2)",
                [
                    Step(
                        r"(2\pi\sigma^2)^{-1/2} \exp\left(-\frac{1}{2\sigma^2} x^2 "
                        r"+ \frac{\mu}{\sigma^2} x - \frac{1}{2\sigma^2} \mu^2\right)",
                        "expand the square",
                        by="gaussian.univariate.pdf",
                    ),
                    Step(
                        r"(2\pi)^{-1/2} (-2\eta_2)^{1/2} "
                        r"\exp\left(\frac{\eta_1^2}{4\eta_2}\right) \exp(\eta_1 x + \eta_2 x^2)",
                        "write everything in the natural parameters",
                    ),
                ],
                variables="x",
                numeric=lambda x, eta_1, eta_2: GaussianFamily().density(x, [eta_1, eta_2]),
                law=lambda mu, sigma: Gaussian(mu, sigma**2),
            ),
        ],
    ),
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
        given=_ANY_NORMALISER,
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
    ),
    Result(
        "exponential_family.ml",
        "Maximum likelihood in an exponential family",
        statement="At an interior maximum of the likelihood, minus the gradient of the log "
        "normaliser equals the average statistic: the model's mean matches that of the data.",
        given=_ANY_NORMALISER,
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
        given=_PSEUDO_DATA,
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
        ],
    ),
)
