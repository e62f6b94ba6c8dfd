"""Variables with several outcomes: the categorical, multinomial and Dirichlet distributions."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.result import Cite, Claim, Density, Result, Step
from numeric import Categorical, Dirichlet, Multinomial
from numeric.conjugate import update_dirichlet
from numeric.formulas.functions import log
from numeric.monte_carlo import posterior_draws

_CHANCES = [r"\mu \in \mathbb R^K", r"\mu_k > 0", r"\sum_{k=1}^K \mu_k = 1"]
_SHAPES = [r"\alpha \in \mathbb R^K", r"\alpha_k > 0"]
_COUNTS = [r"m \in \mathbb N^K"]

RESULTS = (
    Result(
        "categorical.pmf",
        "The categorical distribution",
        statement="When an outcome is coded as a vector with a single 1, its probability is a "
        "product over the categories.",
        given=[*_CHANCES, r"x \in \{0, 1\}^K", r"\sum_{k=1}^K x_k = 1"],
        claims=[
            Density(
                r"\mathrm{Cat}(x \mid \mu)",
                [
                    Step(r"\sum_{k=1}^K x_k \mu_k", "the single 1 picks its category's chance"),
                    Step(r"\prod_{k=1}^K \mu_k^{x_k}", "every other factor has the exponent 0"),
                ],
                variables="x",
                law=lambda mu: Categorical(mu),
            ),
        ],
    ),
    Result(
        "categorical.likelihood",
        "Likelihood of categorical data",
        statement="The likelihood depends on the data only through the count of each category.",
        given=[
            *_CHANCES,
            r"x_{nk} \in \{0, 1\}",
            r"\sum_{k=1}^K x_{nk} = 1",
            r"m_k = \sum_{n=1}^N x_{nk}",
        ],
        start=r"\prod_{n=1}^N \prod_{k=1}^K \mu_k^{x_{nk}}",
        steps=[
            Step(
                r"\prod_{k=1}^K \mu_k^{\sum_{n=1}^N x_{nk}}",
                "swap the products, and add the exponents",
            ),
            Step(r"\prod_{k=1}^K \mu_k^{m_k}", "the exponents are the counts"),
        ],
        numeric=lambda mu, x_nk: Categorical(mu).likelihood(x_nk),
    ),
    Result(
        "multinomial.pmf",
        "The multinomial distribution",
        statement="The chance of given counts is that of one sequence with those counts, times "
        "the number of such sequences.",
        given=[*_CHANCES, *_COUNTS, r"N = \sum_{k=1}^K m_k"],
        claims=[
            Density(
                r"\mathrm{Mult}(m \mid N, \mu)",
                [
                    Step(
                        r"\frac{N!}{\prod_{k=1}^K m_k!} \prod_{k=1}^K \mu_k^{m_k}",
                        "of the $N!$ orders of the trials, those that only permute a category are "
                        "alike",
                    ),
                ],
                variables="m",
                law=lambda mu, N: Multinomial(N, mu),
                draws=lambda rng, size, mu, N: Categorical(mu).sample(rng, (size, N)).sum(axis=1),
            ),
        ],
    ),
    Result(
        "dirichlet.pdf",
        "The Dirichlet distribution",
        statement="The Dirichlet density has the shape of a categorical likelihood. It is a "
        "density for all but the last "
        "probability, which the others fix.",
        given=[*_SHAPES, *_CHANCES],
        claims=[
            Density(
                r"\mathrm{Dir}(\mu \mid \alpha)",
                [
                    Step(
                        r"\frac{\Gamma\left(\sum_{k=1}^K \alpha_k\right)}{\prod_{k=1}^K "
                        r"\Gamma(\alpha_k)} \prod_{k=1}^K \mu_k^{\alpha_k-1}",
                        "by definition",
                    ),
                ],
                variables=r"\mu",
                law=lambda alpha: Dirichlet(alpha),
            ),
            Claim(
                r"\int \prod_{k=1}^K \mu_k^{\alpha_k-1} \, d\mu",
                [
                    Step(
                        r"\prod_{k=1}^{K-1} \int_0^1 t^{\alpha_k-1} (1-t)^{\left(\sum_{j=k+1}^K "
                        r"\alpha_j\right) - 1} \, dt",
                        "let each probability take a share $t$ of what the earlier ones left",
                    ),
                    Step(
                        r"\prod_{k=1}^{K-1} \frac{\Gamma(\alpha_k) \Gamma\left(\sum_{j=k+1}^K "
                        r"\alpha_j\right)}{\Gamma\left(\sum_{j=k}^K \alpha_j\right)}",
                        by=Cite("beta.integral", {"a": r"\alpha_k", "b": r"\alpha_j"}),
                    ),
                    Step(
                        r"\frac{\prod_{k=1}^K \Gamma(\alpha_k)}{\Gamma\left(\sum_{k=1}^K "
                        r"\alpha_k\right)}",
                        "the product telescopes",
                    ),
                ],
                says="The constant is right, since over the simplex",
            ),
        ],
    ),
    Result(
        "dirichlet.posterior",
        "Posterior of category probabilities",
        statement="A Dirichlet prior times a categorical likelihood is again a Dirichlet density, "
        "with the counts added to its parameters.",
        given=[*_SHAPES, *_COUNTS, *_CHANCES],
        claims=[
            Density(
                r"\mathrm{Dir}(\mu \mid \alpha) \prod_{k=1}^K \mu_k^{m_k}",
                [
                    Step(
                        r"\prod_{k=1}^K \mu_k^{\alpha_k + m_k - 1}",
                        "drop the constant, and add the exponents",
                        by="dirichlet.pdf",
                        sign=r"\propto",
                    ),
                    Step(
                        r"\mathrm{Dir}(\mu \mid \alpha + m)",
                        "recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                variables=r"\mu",
                law=lambda alpha, m: update_dirichlet(Dirichlet(alpha), m),
                draws=lambda rng, size, alpha, m: posterior_draws(
                    rng, size, Dirichlet(alpha).sample, lambda mu: log(mu) @ m
                ),
            ),
        ],
    ),
)
