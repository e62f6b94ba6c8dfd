"""Maximum likelihood for the Gaussian, in a batch and one point at a time."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.result import Cite, Claim, Definition, Maximum, Result, Simulated, Step
from numeric import (
    MultivariateGaussian,
    expected_sample_covariance,
    fit_gaussian,
    robbins_monro_step,
    running_moments,
    simulations,
)
from numeric.monte_carlo import scatters

_DATA = [r"x_n, \mu \in \mathbb R^D", r"\Sigma \in \mathbb R^{D \times D}", r"\Sigma \succ 0"]
_MEAN = r"\mu_{ML} = \frac1N \sum_{n=1}^N x_n"
_SAMPLE = [*_DATA, r"x_n \overset{\text{iid}}{\sim} \mathcal N(\mu, \Sigma)", _MEAN]
_SCATTER = r"\sum_{n=1}^N (x_n - \mu_{ML}) (x_n - \mu_{ML})^\top"
_LOG_LIKELIHOOD = r"\sum_{n=1}^N \ln \mathcal N(x_n \mid \mu, \Sigma)"
_CONSTANTS = r"-\frac{N D}{2} \ln(2\pi) - \frac{N}{2} \ln \det \Sigma"

RESULTS = (
    Result(
        "gaussian.ml.log_likelihood",
        "Log likelihood of a Gaussian",
        statement="The log likelihood of independent points is a constant less half the sum of "
        "their squared Mahalanobis distances.",
        given=_DATA,
        start=r"\ln \prod_{n=1}^N \mathcal N(x_n \mid \mu, \Sigma)",
        steps=[
            Step(
                r"\sum_{n=1}^N \left(-\frac{D}{2} \ln(2\pi) - \frac12 \ln \det \Sigma "
                r"- \frac12 (x_n-\mu)^\top \Sigma^{-1} (x_n-\mu)\right)",
                "the logarithm of a product is a sum",
                by=Cite("gaussian.pdf", {"x": "x_n"}),
            ),
            Step(
                _CONSTANTS + r" - \frac12 \sum_{n=1}^N (x_n-\mu)^\top \Sigma^{-1} (x_n-\mu)",
                "two of the terms are the same for every point",
            ),
        ],
        numeric=lambda x_n, mu, Sigma: MultivariateGaussian(mu, Sigma).log_likelihood(x_n),
    ),
    Result(
        "gaussian.ml.mean_gradient",
        "Gradient of the log likelihood in the mean",
        statement="Each point pulls on the mean with its offset times the precision.",
        given=_DATA,
        start=r"\nabla_\mu " + _LOG_LIKELIHOOD,
        steps=[
            Step(
                r"-\frac12 \sum_{n=1}^N \nabla_\mu \left((x_n-\mu)^\top \Sigma^{-1} "
                r"(x_n-\mu)\right)",
                "only the distances depend on the mean",
                by="gaussian.ml.log_likelihood",
            ),
            Step(r"\sum_{n=1}^N \Sigma^{-1} (x_n-\mu)", "differentiate a symmetric quadratic form"),
        ],
        numeric=lambda x_n, mu, Sigma: MultivariateGaussian(mu, Sigma).mean_gradient(x_n),
    ),
    Result(
        "gaussian.ml.mean",
        "Maximum-likelihood mean",
        statement="Whatever the covariance, the likelihood is greatest when the mean is the "
        "average of the data.",
        given=_DATA,
        claims=[
            Definition(
                r"\mu_{ML}",
                [
                    Step(
                        r"\frac1N \sum_{n=1}^N x_n",
                        "where the gradient vanishes",
                        by="gaussian.ml.mean_gradient",
                    )
                ],
                numeric=lambda x_n: fit_gaussian(x_n).mean(),
            ),
            Maximum(
                _LOG_LIKELIHOOD,
                [
                    Step(
                        r"\sum_{n=1}^N \ln \mathcal N(x_n \mid \mu_{ML}, \Sigma) "
                        r"- \frac{N}{2} (\mu - \mu_{ML})^\top \Sigma^{-1} (\mu - \mu_{ML})",
                        "expand each distance about the average; the cross terms add up to zero",
                        by="gaussian.ml.log_likelihood",
                    ),
                    Step(
                        r"\sum_{n=1}^N \ln \mathcal N(x_n \mid \mu_{ML}, \Sigma)",
                        "the precision is positive definite",
                        sign=r"\le",
                    ),
                ],
                says="No other mean does better.",
                variables=r"\mu",
                at=r"\mu_{ML}",
            ),
        ],
    ),
    Result(
        "gaussian.ml.covariance",
        "Maximum-likelihood covariance",
        statement="The likelihood is greatest when the covariance is the average outer square of "
        "the offsets from the sample mean. "
        "That must be invertible, which needs more points than dimensions.",
        given=[r"x_n \in \mathbb R^D", *_DATA[1:], "N > D", _MEAN],
        claims=[
            Definition(
                r"\Sigma_{ML}",
                [Step(r"\frac1N " + _SCATTER, "the sample covariance")],
                numeric=lambda x_n: fit_gaussian(x_n).covariance(),
            ),
            Maximum(
                r"\sum_{n=1}^N \ln \mathcal N(x_n \mid \mu_{ML}, \Sigma)",
                [
                    Step(
                        _CONSTANTS + r" - \frac{N}{2} \operatorname{tr}(\Sigma^{-1} \Sigma_{ML})",
                        "a quadratic form is the trace of its matrix times an outer square",
                        by=Cite("gaussian.ml.log_likelihood", {r"\mu": r"\mu_{ML}"}),
                    ),
                    Step(
                        r"-\frac{N D}{2} \ln(2\pi) - \frac{N}{2} \ln \det \Sigma_{ML} "
                        r"- \frac{N D}{2}",
                        r"each eigenvalue of $\Sigma^{-1} \Sigma_{ML}$ exceeds its logarithm by "
                        r"at least 1",
                        sign=r"\le",
                    ),
                ],
                says="No other covariance does better.",
                variables=r"\Sigma",
                at=r"\Sigma_{ML}",
            ),
        ],
    ),
    Result(
        "gaussian.ml.mean_unbiased",
        "The sample mean is unbiased",
        statement="Averaged over data sets, the maximum-likelihood mean is the true mean.",
        given=_SAMPLE,
        start=r"\mathbb E[\mu_{ML}]",
        steps=[
            Step(r"\frac1N \sum_{n=1}^N \mathbb E[x_n]", "expectation is linear"),
            Step(r"\mu", by=Cite("gaussian.mean", {"x": "x_n"})),
        ],
        numeric=lambda mu, Sigma: MultivariateGaussian(mu, Sigma).mean(),
        draws=lambda rng, size, N, mu, Sigma: (
            MultivariateGaussian(mu, Sigma).sample(rng, (size, N)).mean(axis=1)
        ),
    ),
    Result(
        "gaussian.ml.covariance_bias",
        "The sample covariance is biased",
        statement="The maximum-likelihood covariance is too small on average, since it measures "
        "spread about a mean that was fitted to the same points.",
        given=[*_SAMPLE, r"\Sigma_{ML} = \frac1N " + _SCATTER],
        start=r"\mathbb E[\Sigma_{ML}]",
        steps=[
            Step(
                r"\frac1N \sum_{n=1}^N \mathbb E[x_n x_n^\top] - \frac{1}{N^2} \sum_{n=1}^N "
                r"\sum_{j=1}^N \mathbb E[x_n x_j^\top]",
                "multiply out, and put in the sample mean",
            ),
            Step(
                r"\mu \mu^\top + \Sigma - \frac{1}{N^2} (N^2 \mu \mu^\top + N \Sigma)",
                "different points are independent, so only $N$ of the pairs have a covariance",
                by=Cite("gaussian.second_moment", {"x": "x_n"}),
            ),
            Step(r"\frac{N-1}{N} \Sigma", "the means cancel"),
        ],
        numeric=lambda N, Sigma: expected_sample_covariance(Sigma, N),
        draws=lambda rng, size, N, mu, Sigma: (
            scatters(MultivariateGaussian(mu, Sigma).sample(rng, (size, N))) / N
        ),
    ),
    Result(
        "gaussian.unbiased_covariance",
        "An unbiased covariance",
        statement="Dividing the scatter by one less than the number of points removes the bias.",
        given=[*_SAMPLE, r"N \ge 2"],
        start=rf"\mathbb E\left[\frac{{1}}{{N-1}} {_SCATTER}\right]",
        steps=[
            Step(
                r"\frac{1}{N-1} \left(\sum_{n=1}^N \mathbb E[x_n x_n^\top] "
                r"- \frac1N \sum_{n=1}^N \sum_{j=1}^N \mathbb E[x_n x_j^\top]\right)",
                "multiply out, and put in the sample mean",
            ),
            Step(r"\frac{N}{N-1} \cdot \frac{N-1}{N} \Sigma", by="gaussian.ml.covariance_bias"),
            Step(r"\Sigma", "cancel"),
        ],
        numeric=lambda N, Sigma: expected_sample_covariance(Sigma, N) * N / (N - 1),
        draws=lambda rng, size, N, mu, Sigma: (
            scatters(MultivariateGaussian(mu, Sigma).sample(rng, (size, N))) / (N - 1)
        ),
    ),
    Result(
        "sequential.mean",
        "The sample mean, one point at a time",
        statement="A new point moves the sample mean towards itself, by one part in $N$ of the "
        "way.",
        given=[
            r"x_n \in \mathbb R^D",
            r"N \ge 2",
            r"\mu_{\text{old}} = \frac{1}{N-1} \sum_{n=1}^{N-1} x_n",
        ],
        start=r"\frac1N \sum_{n=1}^N x_n",
        steps=[
            Step(r"\frac1N x_N + \frac1N \sum_{n=1}^{N-1} x_n", "set the last point apart"),
            Step(
                r"\frac1N x_N + \frac{N-1}{N} \mu_{\text{old}}",
                "the other points add up to a multiple of their mean",
            ),
            Step(r"\mu_{\text{old}} + \frac1N (x_N - \mu_{\text{old}})", "rearrange"),
        ],
        numeric=lambda x_n: list(running_moments(x_n))[-1][0],
    ),
    Result(
        "robbins_monro.update",
        "The Robbins-Monro step",
        statement=r"To find the root $r$ of a regression function that is positive above it and "
        r"negative below, observe the noisy value $z$ at $\theta$ "
        "and step against it.",
        given=["a > 0"],
        claims=[
            Definition(
                r"\theta_{\text{new}}",
                [Step(r"\theta - a z", "$a$ is the size of this step")],
                numeric=lambda theta, z, a: robbins_monro_step(theta, z, a),
            ),
            Claim(
                r"(\theta_{\text{new}} - r)^2",
                [
                    Step(r"(\theta - r - a z)^2", "put in the step"),
                    Step(
                        r"(\theta - r)^2 - 2 a z \cdot (\theta - r) + a^2 z^2", "expand the square"
                    ),
                ],
                says=r"On average $z$ has the sign of $\theta - r$, so the middle term below "
                r"shrinks the error, and outweighs the last once the steps are small.",
            ),
        ],
    ),
    Result(
        "robbins_monro.convergence",
        "Convergence of Robbins-Monro",
        statement="The iteration reaches the root almost surely if the steps are positive, with "
        "an infinite sum and a finite sum of squares, "
        "the noise has a bounded variance, and the regression function is continuous and grows at "
        "most linearly.",
        claims=[
            Simulated(
                r"\lim_{N \to \infty} \theta^{(N)} = r",
                simulations.robbins_monro,
                says="The infinite sum lets the steps travel any distance, and the finite sum of "
                "squares bounds the noise that they gather.",
            ),
        ],
    ),
)
