"""The exponential family, and three of its members."""

from derive.derivations.result import Cite, Claim, Density, Result, Step
from numeric import (
    BernoulliFamily,
    Categorical,
    CategoricalFamily,
    Gaussian,
    GaussianFamily,
)
from numeric.formulas.functions import exp
from numeric.special import logit, reference_logits, reference_softmax, sigmoid

_PARTS = [r"\eta \in \mathbb R^M", r"u(x) \in \mathbb R^M", r"h(x) \ge 0"]
_DENSITY = r"p(x \mid \eta) = h(x) \, g(\eta) \exp(\eta^\top u(x))"
_FAMILY = [*_PARTS, r"g(\eta) = \frac{1}{\int h(x) \exp(\eta^\top u(x)) \, dx}", _DENSITY]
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
        claims=[
            Claim(
                r"\left(\sum_{z=0}^1 e^{t z}\right)^{-1}",
                [Step(r"\frac{1}{1 + e^t}", "write out both terms")],
                says="For a binary $z$ that is its own statistic, with the parameter $t$, the "
                "normaliser is",
                numeric=lambda t: exp(BernoulliFamily().log_g([t])),
            ),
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
)
