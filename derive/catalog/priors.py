"""Priors that are meant to say little: flat, and invariant under shifts or rescaling."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.domains import Real
from derive.derivations.result import Cite, Claim, Density, Result, Step
from numeric import Gamma, Gaussian
from numeric.formulas.functions import sqrt
from numeric.priors import (
    change_of_variables,
    flat_prior_mean_posterior,
    location_scale_density,
    scale_prior,
    scale_prior_mass,
    scale_prior_precision_posterior,
)

_INTERVAL = ["0 < A < B"]


RESULTS = (
    Result(
        "prior.improper",
        "Improper priors",
        statement="A constant prior on an infinite range cannot be normalised. Its posterior can, "
        "if the likelihood $f$ has a finite positive integral.",
        given=["c > 0", "R > 0", r"f(\theta) > 0"],
        claims=[
            Claim(
                r"\int_{-R}^R c \, d\theta", [Step("2 R c", "this grows without bound with $R$")]
            ),
            Claim(
                r"\int \frac{c \, f(\theta)}{\int c \, f(\theta) \, d\theta} \, d\theta",
                [
                    Step(
                        r"\frac{\int f(\theta) \, d\theta}{\int f(\theta) \, d\theta}",
                        "the prior cancels",
                    ),
                    Step("1", "the integral is finite and not zero"),
                ],
                says="Yet the posterior is normalised.",
            ),
            Density(
                r"\frac{c \, \mathcal N(x \mid \theta, 1)}{\int_{-\infty}^\infty c \, "
                r"\mathcal N(x \mid \theta, 1) \, d\theta}",
                [
                    Step(
                        r"\mathcal N(\theta \mid x, 1)",
                        "the density is symmetric in the point and the mean",
                    )
                ],
                says="For instance, after one Gaussian observation the posterior is",
                variables=r"\theta",
                law=lambda x: flat_prior_mean_posterior([x], 1),
            ),
        ],
    ),
    Result(
        "density.change_of_variables",
        "A density under a change of variables",
        statement=r"If $\lambda$ has the density $f$, its square root $\eta$ has that density "
        r"times $2\eta$. So a density that is flat in one is not flat in the other.",
        given=[r"\eta > 0", "a > 0", "b > 0"],
        claims=[
            Claim(
                r"\frac{d}{d\eta} \int_0^{\eta^2} f(\lambda) \, d\lambda",
                [
                    Step(
                        r"f(\eta^2) \, \frac{d}{d\eta} \eta^2",
                        "the fundamental theorem of calculus, and the chain rule",
                    ),
                    Step(r"2 \eta \, f(\eta^2)", "differentiate"),
                ],
                says=r"The density of $\eta$ is the derivative of its distribution function.",
            ),
            Density(
                r"2 \eta \, \mathrm{Gam}(\eta^2 \mid a, b)",
                [
                    Step(
                        r"\frac{2 b^a}{\Gamma(a)} \eta^{2a-1} e^{-b \eta^2}",
                        by=Cite("gamma.pdf", {r"\lambda": r"\eta^2"}),
                    )
                ],
                says="For instance, the root of a gamma variable has the density",
                variables=r"\eta",
                numeric=lambda eta, a, b: change_of_variables(
                    Gamma(a, b).density, lambda y: y * y, lambda y: 2 * y, eta
                ),
                draws=lambda rng, size, a, b: sqrt(Gamma(a, b).sample(rng, size)),
            ),
        ],
    ),
    Result(
        "location_family.invariance",
        "Location families",
        statement="A density that depends only on the offset from its location is unchanged when "
        "the point and the location are shifted together.",
        given=[r"\sigma > 0"],
        claims=[
            Claim(r"f((x + c) - (\mu + c))", [Step(r"f(x - \mu)", "the shift cancels")]),
            Density(
                r"\mathcal N(x + c \mid \mu + c, \sigma^2)",
                [Step(r"\mathcal N(x \mid \mu, \sigma^2)", by="gaussian.univariate.pdf")],
                says="A Gaussian's mean is a location.",
                variables="x",
                numeric=lambda x, mu, sigma: location_scale_density(
                    Gaussian(0, 1).density, x, mu, sigma
                ),
                draws=lambda rng, size, mu, sigma, c: (
                    Gaussian(mu + c, sigma**2).sample(rng, size) - c
                ),
            ),
        ],
    ),
    Result(
        "prior.location",
        "The prior for a location",
        statement="A continuous prior $f$ that gives every interval the same mass as its shifts "
        "is constant.",
        given=["A < B"],
        claims=[
            Claim(
                r"\int_{A-c}^{B-c} f(\mu) \, d\mu",
                [Step(r"\int_A^B f(\mu - c) \, d\mu", "shift the variable")],
                says="The mass of a shifted interval is",
            ),
            Claim(
                r"\frac{\partial}{\partial B} \left(\int_A^B f(\mu) \, d\mu - \int_A^B f(\mu "
                r"- c) \, d\mu\right)",
                [Step("f(B) - f(B - c)", "the fundamental theorem of calculus")],
                says="The difference of the masses is zero for every $B$, and so is its "
                "derivative:",
            ),
            Claim(
                r"\left. f(B - c) \right|_{c=B}",
                [Step("f(0)", "this does not depend on $B$")],
                says="So $f(B)$ equals $f(B - c)$ for every shift, and in particular",
            ),
        ],
    ),
    Result(
        "prior.location.gaussian_limit",
        "A Gaussian prior of infinite width",
        statement="As the variance $v$ of the prior grows, the posterior of a Gaussian mean tends "
        "to a Gaussian about the sample mean. One point is enough to make it proper.",
        given=[r"\sigma > 0", "v > 0", r"\mu_{ML} = \frac1N \sum_{n=1}^N x_n"],
        claims=[
            Density(
                r"\lim_{v \to \infty} \mathcal N\left(\mu \mid \frac{\sigma^2 \mu_0 "
                r"+ N v \mu_{ML}}{N v + \sigma^2}, \frac{\sigma^2 v}{N v + \sigma^2}\right)",
                [
                    Step(
                        r"\lim_{v \to \infty} \mathcal N\left(\mu \mid \frac{\sigma^2 \mu_0 / v "
                        r"+ N \mu_{ML}}{N + \sigma^2 / v}, \frac{\sigma^2}{N "
                        r"+ \sigma^2 / v}\right)",
                        "divide above and below by $v$",
                        by=Cite("gaussian.mean_posterior.mean", {r"\sigma_0": r"\sqrt v"}),
                    ),
                    Step(
                        r"\mathcal N\left(\mu \mid \mu_{ML}, \frac{\sigma^2}{N}\right)",
                        "the prior's terms vanish, and the density is continuous in its parameters",
                    ),
                ],
                variables=r"\mu",
                law=lambda x_n, sigma: flat_prior_mean_posterior(x_n, sigma**2),
            ),
        ],
    ),
    Result(
        "scale_family.invariance",
        "Scale families",
        statement="A density that depends only on the ratio to its scale keeps its form when the "
        "point and the scale are multiplied together.",
        given=[r"\sigma > 0", "c > 0"],
        claims=[
            Claim(
                r"\frac{c}{c \sigma} f\left(\frac{c x}{c \sigma}\right)",
                [Step(r"\frac{1}{\sigma} f\left(\frac{x}{\sigma}\right)", "the factor cancels")],
                says="The density of $c x$ at the scale $c\\sigma$, times the Jacobian $c$, is",
            ),
            Density(
                r"c \, \mathcal N(c x \mid 0, c^2 \sigma^2)",
                [Step(r"\mathcal N(x \mid 0, \sigma^2)", by="gaussian.univariate.pdf")],
                says="A Gaussian's standard deviation is a scale.",
                variables="x",
                numeric=lambda x, sigma: location_scale_density(
                    Gaussian(0, 1).density, x, 0, sigma
                ),
                draws=lambda rng, size, sigma, c: (
                    Gaussian(0, (c * sigma) ** 2).sample(rng, size) / c
                ),
            ),
        ],
    ),
    Result(
        "prior.scale",
        "The prior for a scale",
        statement="A continuous prior $f$ that gives every interval the same mass as its "
        "rescalings is inversely proportional to the scale.",
        given=[*_INTERVAL, "c > 0", r"\sigma > 0"],
        claims=[
            Claim(
                r"\int_{A/c}^{B/c} f(\sigma) \, d\sigma",
                [
                    Step(
                        r"\int_A^B \frac{1}{c} f\left(\frac{\sigma}{c}\right) d\sigma",
                        "rescale the variable",
                    )
                ],
                says="The mass of a rescaled interval is",
            ),
            Claim(
                r"\frac{\partial}{\partial \sigma} \int_{A/c}^{\sigma/c} f(t) \, dt",
                [
                    Step(
                        r"\frac{1}{c} f\left(\frac{\sigma}{c}\right)",
                        "the fundamental theorem of calculus, and the chain rule",
                    )
                ],
                says=r"If the mass does not depend on $c$, nor does its derivative in the upper "
                r"end. So $f(\sigma)$ equals",
            ),
            Claim(
                r"\left. \frac{1}{c} f\left(\frac{\sigma}{c}\right) \right|_{c=\sigma}",
                [Step(r"\frac{f(1)}{\sigma}", "the argument becomes 1")],
                says="That holds for every $c$, and in particular",
            ),
            Claim(
                r"\frac{1}{c} \left(\frac{\sigma}{c}\right)^{-1}",
                [Step(r"\frac{1}{\sigma}", "the factor cancels")],
                says="Conversely, the reciprocal is invariant.",
                numeric=lambda sigma: scale_prior(sigma),
            ),
        ],
    ),
    Result(
        "prior.scale.improper",
        "The scale prior is improper",
        statement="The scale prior gives an interval the logarithm of the ratio of its ends. That "
        "grows without bound towards zero and towards infinity.",
        given=_INTERVAL,
        start=r"\int_A^B \frac{1}{\sigma} \, d\sigma",
        steps=[
            Step(r"\ln B - \ln A", "the logarithm is an antiderivative"),
            Step(r"\ln \frac{B}{A}", "a difference of logarithms"),
        ],
        numeric=lambda A, B: scale_prior_mass(A, B),
        ranges={"A": Real(1e-3, 1, log=True), "B": Real(1, 1e3, log=True)},
    ),
    Result(
        "prior.scale.precision",
        "The scale prior, for a precision",
        statement="In the precision the scale prior is again a reciprocal: the gamma kernel with "
        "shape and rate zero. With a known mean, the posterior is a gamma density "
        "if the mean squared offset $v$ is positive.",
        given=[r"\lambda > 0", r"v = \frac1N \sum_{n=1}^N (x_n-\mu)^2", "v > 0"],
        claims=[
            Density(
                r"\frac{1}{\lambda} \prod_{n=1}^N \mathcal N(x_n \mid \mu, \lambda^{-1})",
                [
                    Step(
                        r"\lambda^{N/2 - 1} e^{-N v \lambda / 2}",
                        by=Cite("gaussian.univariate.likelihood", {r"\sigma": r"\lambda^{-1/2}"}),
                        sign=r"\propto",
                    ),
                    Step(
                        r"\mathrm{Gam}\left(\lambda \mid \frac{N}{2}, \frac{N v}{2}\right)",
                        "recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                variables=r"\lambda",
                law=lambda x_n, mu: scale_prior_precision_posterior(x_n, mu),
            ),
            Claim(
                r"\frac{1}{\lambda^{-1/2}} \left|\frac{d}{d\lambda} \lambda^{-1/2}\right|",
                [
                    Step(r"\frac12 \lambda^{1/2} \lambda^{-3/2}", "differentiate"),
                    Step(r"\frac{1}{2\lambda}", "add the exponents"),
                ],
                says=r"That is the right prior: the reciprocal of the scale $\lambda^{-1/2}$, "
                r"times the Jacobian, is",
                numeric=lambda lambda_: change_of_variables(
                    scale_prior, lambda y: y**-0.5, lambda y: -(y**-1.5) / 2, lambda_
                ),
            ),
        ],
    ),
)
