"""Mixtures of Gaussians."""

from derive.derivations.result import Cite, Claim, Density, Result, Simulated, Step
from numeric import Mixture, MultivariateGaussian, simulations

_COMPONENTS = [
    r"\mu_k \in \mathbb R^D",
    r"\Sigma_k \in \mathbb R^{D \times D}",
    r"\Sigma_k \succ 0",
    r"\pi_k \ge 0",
    r"\sum_{k=1}^K \pi_k = 1",
]
_AT_A_POINT = [r"x \in \mathbb R^D", *_COMPONENTS]
_LATENT = [*_AT_A_POINT, r"p(k) = \pi_k", r"p(x \mid k) = \mathcal N(x \mid \mu_k, \Sigma_k)"]
_MIXTURE = r"\sum_{k=1}^K \pi_k \, \mathcal N(x \mid \mu_k, \Sigma_k)"
_RESPONSIBILITY = (
    r"\frac{\pi_k \, \mathcal N(x \mid \mu_k, \Sigma_k)}{\sum_{j=1}^K \pi_j \, "
    r"\mathcal N(x \mid \mu_j, \Sigma_j)}"
)
_COMPONENT = Cite("gaussian.pdf", {r"\mu": r"\mu_k", r"\Sigma": r"\Sigma_k"})

RESULTS = (
    Result(
        "mixture.pdf",
        "A mixture of Gaussians",
        statement="A weighted average of Gaussian densities is a density.",
        given=_AT_A_POINT,
        claims=[
            Density(
                _MIXTURE,
                [
                    Step(
                        r"(2\pi)^{-D/2} \sum_{k=1}^K \pi_k \, (\det \Sigma_k)^{-1/2} "
                        r"\exp\left(-\frac12 (x-\mu_k)^\top \Sigma_k^{-1} (x-\mu_k)\right)",
                        "no term is negative",
                        by=_COMPONENT,
                    ),
                ],
                variables="x",
                law=lambda pi_k, mu_k, Sigma_k: Mixture(
                    pi_k, list(map(MultivariateGaussian, mu_k, Sigma_k))
                ),
            ),
            Claim(
                rf"\int {_MIXTURE} \, dx",
                [
                    Step(
                        r"\sum_{k=1}^K \pi_k \int \mathcal N(x \mid \mu_k, \Sigma_k) \, dx",
                        "integrate term by term",
                    ),
                    Step(r"\sum_{k=1}^K \pi_k", by=_COMPONENT),
                    Step("1", "the weights add up to one"),
                ],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "mixture.latent_form",
        "A mixture as a marginal",
        statement="Pick a component by its weight, and then draw a point from it. The point has "
        "the mixture's density.",
        given=_LATENT,
        claims=[
            Density(
                r"\sum_{k=1}^K p(x, k)",
                [
                    Step(r"\sum_{k=1}^K p(k) \, p(x \mid k)", "the product rule"),
                    Step(_MIXTURE, "put in the two laws"),
                ],
                says="By the sum rule the density of $x$ is",
                variables="x",
                law=lambda pi_k, mu_k, Sigma_k: Mixture(
                    pi_k, list(map(MultivariateGaussian, mu_k, Sigma_k))
                ),
            ),
        ],
    ),
    Result(
        "mixture.responsibility",
        "Responsibilities",
        statement="The chance that a point came from a component is that component's share of the "
        "density there.",
        given=_LATENT,
        claims=[
            Claim(
                r"p(k \mid x)",
                [
                    Step(
                        r"\frac{p(k) \, p(x \mid k)}{\sum_{k=1}^K p(k) \, p(x \mid k)}",
                        "Bayes' theorem",
                    ),
                    Step(_RESPONSIBILITY, by="mixture.latent_form"),
                ],
                numeric=lambda x, k, pi_k, mu_k, Sigma_k: Mixture(
                    pi_k, list(map(MultivariateGaussian, mu_k, Sigma_k))
                ).responsibilities(x)[k - 1],
            ),
            Claim(
                r"\sum_{k=1}^K " + _RESPONSIBILITY,
                [Step("1", "the numerators add up to the denominator")],
                says="The shares add up to one.",
            ),
        ],
    ),
    Result(
        "mixture.log_likelihood",
        "Log likelihood of a mixture",
        statement="The logarithm stops at the sum over components, so the maxima have no closed "
        "form in general. With two or more components there is no global maximum either.",
        given=[r"x_n \in \mathbb R^D", *_COMPONENTS, "s > 0"],
        claims=[
            Claim(
                r"\ln \prod_{n=1}^N \sum_{k=1}^K \pi_k \, \mathcal N(x_n \mid \mu_k, \Sigma_k)",
                [
                    Step(
                        r"\sum_{n=1}^N \ln \sum_{k=1}^K \pi_k \, \mathcal N(x_n "
                        r"\mid \mu_k, \Sigma_k)",
                        "the logarithm of a product is a sum",
                    )
                ],
                numeric=lambda x_n, pi_k, mu_k, Sigma_k: Mixture(
                    pi_k, list(map(MultivariateGaussian, mu_k, Sigma_k))
                ).log_likelihood(x_n),
            ),
            Claim(
                r"\ln \mathcal N(x_n \mid x_n, s^2 I)",
                [
                    Step(
                        r"-\frac{D}{2} \ln(2\pi) - D \ln s",
                        "this grows without bound as $s$ shrinks",
                    )
                ],
                says="Let one component of width $s$ sit on a point, while another keeps the "
                "other points likely. Its term is",
            ),
        ],
    ),
    Result(
        "mixture.approximation",
        "Mixtures approximate any density",
        statement="For any density $f$ there are finite Gaussian mixtures $f_K$ that come as "
        "close to it as one likes, in the integral of the absolute difference.",
        claims=[
            Simulated(
                r"\lim_{K \to \infty} \int |f(x) - f_K(x)| \, dx = 0",
                simulations.mixture_approximation,
                says="Smoothing by a narrow Gaussian changes a density little, and a fine grid of "
                "components approximates that smoothing.",
            ),
        ],
    ),
)
