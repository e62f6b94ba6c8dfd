"""Conditionals and marginals of a Gaussian whose vector is split into two blocks."""

from derive.derivations.result import Cite, Claim, Definition, Density, Result, Step
from numeric import MultivariateGaussian
from numeric.matrices import quadratic_form
from numeric.monte_carlo import paired_spread

_VECTORS = [
    r"x_a, \mu_a \in \mathbb R^{D_a}",
    r"x_b, \mu_b \in \mathbb R^{D_b}",
    r"x = \begin{pmatrix} x_a \\ x_b \end{pmatrix}",
    r"\mu = \begin{pmatrix} \mu_a \\ \mu_b \end{pmatrix}",
]
_BY_PRECISION = [
    *_VECTORS,
    (
        r"\Lambda = \begin{pmatrix} \Lambda_{aa} & \Lambda_{ab} \\ \Lambda_{ba} & \Lambda_{bb} "
        r"\end{pmatrix}"
    ),
    r"\Lambda \succ 0",
    r"\Lambda_{aa} \in \mathbb R^{D_a \times D_a}",
    r"\Lambda_{bb} \in \mathbb R^{D_b \times D_b}",
]
_BY_COVARIANCE = [
    *_VECTORS,
    (
        r"\Sigma = \begin{pmatrix} \Sigma_{aa} & \Sigma_{ab} \\ \Sigma_{ba} & \Sigma_{bb} "
        r"\end{pmatrix}"
    ),
    r"\Sigma \succ 0",
    r"\Sigma_{aa} \in \mathbb R^{D_a \times D_a}",
    r"\Sigma_{bb} \in \mathbb R^{D_b \times D_b}",
]
_SCHUR = r"\Sigma_{aa} - \Sigma_{ab} \Sigma_{bb}^{-1} \Sigma_{ba}"
_REGRESSION = r"\mu_a + \Sigma_{ab} \Sigma_{bb}^{-1} (x_b-\mu_b)"
_OTHER_SCHUR = r"\Sigma_{bb} - \Sigma_{ba} \Sigma_{aa}^{-1} \Sigma_{ab}"
_OTHER_REGRESSION = r"\mu_b + \Sigma_{ba} \Sigma_{aa}^{-1} (x_a-\mu_a)"
_PRECISION_BLOCKS = [
    r"\Lambda_{aa} = (\Sigma_{aa} - \Sigma_{ab} \Sigma_{bb}^{-1} \Sigma_{ba})^{-1}",
    r"\Lambda_{ab} = -\Lambda_{aa} \Sigma_{ab} \Sigma_{bb}^{-1}",
]
_PRECISION_SCHUR = r"\Lambda_{aa} - \Lambda_{ab} \Lambda_{bb}^{-1} \Lambda_{ba}"
_INVERSE_OF_COVARIANCE = Cite(
    "matrix.block_inverse",
    {"A": r"\Sigma_{aa}", "B": r"\Sigma_{ab}", "C": r"\Sigma_{ba}", "D": r"\Sigma_{bb}"},
)
_from_precision = MultivariateGaussian.from_precision


RESULTS = (
    Result(
        "gaussian.partition.quadratic",
        "A quadratic form in blocks",
        statement="The quadratic form of a partitioned vector has one term for each block of the "
        "precision.",
        given=_BY_PRECISION,
        start=r"(x-\mu)^\top \Lambda (x-\mu)",
        steps=[
            Step(
                r"\begin{pmatrix} x_a-\mu_a \\ x_b-\mu_b \end{pmatrix}^\top \begin{pmatrix} "
                r"\Lambda_{aa} (x_a-\mu_a) + \Lambda_{ab} (x_b-\mu_b) \\ \Lambda_{ba} (x_a-\mu_a) "
                r"+ \Lambda_{bb} (x_b-\mu_b) \end{pmatrix}",
                "multiply the last two factors, block by block",
            ),
            Step(
                r"(x_a-\mu_a)^\top \Lambda_{aa} (x_a-\mu_a) + (x_a-\mu_a)^\top \Lambda_{ab} "
                r"(x_b-\mu_b) + (x_b-\mu_b)^\top \Lambda_{ba} (x_a-\mu_a) "
                r"+ (x_b-\mu_b)^\top \Lambda_{bb} (x_b-\mu_b)",
                "take the inner product",
            ),
        ],
        numeric=lambda x, mu, Lambda: quadratic_form(Lambda, x - mu),
    ),
    Result(
        "gaussian.conditional.covariance_from_precision",
        "Conditional covariance, from the precision",
        statement="Given $x_b$, the covariance of $x_a$ is the inverse of its own block of the "
        "precision.",
        given=_BY_PRECISION,
        claims=[
            Definition(
                r"\Sigma_{a|b}",
                [Step(r"\Lambda_{aa}^{-1}", "the conditional covariance")],
                numeric=lambda x_b, mu, Lambda: (
                    _from_precision(mu, Lambda).given_last(x_b).covariance()
                ),
                draws=lambda rng, size, x_b, mu, Lambda: paired_spread(
                    _from_precision(mu, Lambda).given_last(x_b).sample(rng, 2 * size)
                ),
            ),
            Claim(
                r"\ln \mathcal N(x \mid \mu, \Lambda^{-1})",
                [
                    Step(
                        r"-\frac12 (x_a-\mu_a)^\top \Lambda_{aa} (x_a-\mu_a) "
                        r"- (x_a-\mu_a)^\top \Lambda_{ab} (x_b-\mu_b) + \text{const}",
                        "keep the terms with $x_a$",
                        by="gaussian.partition.quadratic",
                    ),
                    Step(
                        r"-\frac12 x_a^\top \Sigma_{a|b}^{-1} x_a "
                        r"+ x_a^\top \left(\Lambda_{aa} \mu_a - \Lambda_{ab} (x_b-\mu_b)\right) "
                        r"+ \text{const}",
                        "the matrix of the quadratic term is the precision",
                        by=Cite(
                            "gaussian.exponent.expansion",
                            {r"\Lambda": r"\Lambda_{aa}", "x": "x_a", r"\mu": r"\mu_a"},
                        ),
                    ),
                ],
                says="As a function of $x_a$, the conditional density is the joint density but "
                "for a constant.",
                variables="x_a",
            ),
        ],
    ),
    Result(
        "gaussian.conditional.mean_from_precision",
        "Conditional mean, from the precision",
        statement="Given $x_b$, the mean of $x_a$ moves against the coupling that the precision "
        "has between the blocks.",
        given=_BY_PRECISION,
        claims=[
            Definition(
                r"\mu_{a|b}",
                [
                    Step(
                        r"\mu_a - \Lambda_{aa}^{-1} \Lambda_{ab} (x_b-\mu_b)",
                        "the conditional mean",
                    )
                ],
                numeric=lambda x_b, mu, Lambda: _from_precision(mu, Lambda).given_last(x_b).mean(),
                draws=lambda rng, size, x_b, mu, Lambda: (
                    _from_precision(mu, Lambda).given_last(x_b).sample(rng, size)
                ),
            ),
            Claim(
                r"\ln \mathcal N(x \mid \mu, \Lambda^{-1})",
                [
                    Step(
                        r"-\frac12 x_a^\top \Lambda_{aa} x_a + x_a^\top \left(\Lambda_{aa} \mu_a "
                        r"- \Lambda_{ab} (x_b-\mu_b)\right) + \text{const}",
                        by="gaussian.conditional.covariance_from_precision",
                    ),
                    Step(
                        r"-\frac12 (x_a - \mu_{a|b})^\top \Lambda_{aa} (x_a - \mu_{a|b}) "
                        r"+ \text{const}",
                        by=Cite(
                            "matrix.complete_square",
                            {
                                "A": r"\Lambda_{aa}",
                                "x": "x_a",
                                "m": r"\Lambda_{aa} \mu_a - \Lambda_{ab} (x_b-\mu_b)",
                            },
                        ),
                    ),
                ],
                says="As a function of $x_a$, the exponent is a square about that point.",
                variables="x_a",
            ),
        ],
    ),
    Result(
        "gaussian.conditional.covariance",
        "Conditional covariance",
        statement="Given $x_b$, whatever its value, the covariance of $x_a$ is the Schur "
        "complement of the covariance of $x_b$.",
        given=[*_BY_COVARIANCE, *_PRECISION_BLOCKS],
        claims=[
            Claim(
                r"\Lambda_{aa}^{-1}",
                [Step(_SCHUR, "the first block of the precision", by=_INVERSE_OF_COVARIANCE)],
                says="The conditional covariance is",
                numeric=lambda x_b, mu, Sigma: (
                    MultivariateGaussian(mu, Sigma).given_last(x_b).covariance()
                ),
                draws=lambda rng, size, x_b, mu, Sigma: paired_spread(
                    MultivariateGaussian(mu, Sigma).given_last(x_b).sample(rng, 2 * size)
                ),
            ),
            Claim(
                r"\begin{pmatrix} \Lambda_{aa} & \Lambda_{ab} \end{pmatrix} \Sigma x",
                [
                    Step(
                        r"\Lambda_{aa} (\Sigma_{aa} - \Sigma_{ab} \Sigma_{bb}^{-1} \Sigma_{ba}) "
                        r"x_a + \Lambda_{aa} (\Sigma_{ab} - \Sigma_{ab} \Sigma_{bb}^{-1} "
                        r"\Sigma_{bb}) x_b",
                        "multiply block by block",
                    ),
                    Step("x_a", "the first bracket cancels its inverse, and the second is zero"),
                ],
                says="Those blocks are indeed the first row of the precision, since for every $x$",
            ),
        ],
    ),
    Result(
        "gaussian.conditional.mean",
        "Conditional mean",
        statement="The mean of $x_a$ given $x_b$ is an affine function of $x_b$: its linear "
        "regression.",
        given=[*_BY_COVARIANCE, *_PRECISION_BLOCKS],
        claims=[
            Claim(
                r"\mu_a - \Lambda_{aa}^{-1} \Lambda_{ab} (x_b-\mu_b)",
                [
                    Step(
                        r"\mu_a + \Lambda_{aa}^{-1} \Lambda_{aa} \Sigma_{ab} \Sigma_{bb}^{-1} "
                        r"(x_b-\mu_b)",
                        "the second block of the precision",
                        by=_INVERSE_OF_COVARIANCE,
                    ),
                    Step(_REGRESSION, "cancel"),
                ],
                says="The conditional mean is",
                numeric=lambda x_b, mu, Sigma: (
                    MultivariateGaussian(mu, Sigma).given_last(x_b).mean()
                ),
                draws=lambda rng, size, x_b, mu, Sigma: (
                    MultivariateGaussian(mu, Sigma).given_last(x_b).sample(rng, size)
                ),
            ),
        ],
    ),
    Result(
        "gaussian.conditional.pdf",
        "The conditional of a Gaussian",
        statement="Given one block of a Gaussian vector, the other is Gaussian.",
        given=[*_BY_COVARIANCE, r"\mu_{a|b} = " + _REGRESSION, r"\Sigma_{a|b} = " + _SCHUR],
        claims=[
            Density(
                r"\mathcal N(x \mid \mu, \Sigma)",
                [
                    Step(
                        r"\exp\left(-\frac12 (x-\mu)^\top \Sigma^{-1} (x-\mu)\right)",
                        "drop the constant",
                        by="gaussian.pdf",
                        sign=r"\propto",
                    ),
                    Step(
                        r"\exp\left(-\frac12 (x_a - \mu_{a|b})^\top \Sigma_{a|b}^{-1} (x_a "
                        r"- \mu_{a|b})\right)",
                        "complete the square in $x_a$",
                        by=["gaussian.conditional.mean", "gaussian.conditional.covariance"],
                        sign=r"\propto",
                    ),
                    Step(
                        r"\mathcal N(x_a \mid \mu_{a|b}, \Sigma_{a|b})",
                        "recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                says="As a function of $x_a$,",
                variables="x_a",
                law=lambda x_b, mu, Sigma: MultivariateGaussian(mu, Sigma).given_last(x_b),
            ),
        ],
    ),
    Result(
        "gaussian.marginal.exponent",
        "The exponent of a marginal",
        statement="Integrating out $x_b$ leaves a quadratic in $x_a$ whose matrix is the Schur "
        "complement $S$ of the precision.",
        given=[
            *_BY_PRECISION,
            r"m = \Lambda_{bb} \mu_b - \Lambda_{ba} (x_a-\mu_a)",
        ],
        claims=[
            Definition(
                "S",
                [Step(_PRECISION_SCHUR, "the precision of $x_a$")],
                numeric=lambda mu_a, mu, Lambda: (
                    _from_precision(mu, Lambda).marginal(range(len(mu_a))).precision()
                ),
            ),
            Claim(
                r"\ln \int \exp\left(-\frac12 (x-\mu)^\top \Lambda (x-\mu)\right) dx_b",
                [
                    Step(
                        r"-\frac12 x_a^\top \Lambda_{aa} x_a + x_a^\top (\Lambda_{aa} \mu_a "
                        r"+ \Lambda_{ab} \mu_b) + \ln \int \exp\left(-\frac12 x_b^\top "
                        r"\Lambda_{bb} x_b + x_b^\top m\right) dx_b + \text{const}",
                        "take out the terms without $x_b$",
                        by="gaussian.partition.quadratic",
                    ),
                    Step(
                        r"-\frac12 x_a^\top \Lambda_{aa} x_a + x_a^\top (\Lambda_{aa} \mu_a "
                        r"+ \Lambda_{ab} \mu_b) + \frac12 m^\top \Lambda_{bb}^{-1} m "
                        r"+ \text{const}",
                        "the square integrates to a constant, wherever its centre is",
                        by=[
                            Cite("matrix.complete_square", {"A": r"\Lambda_{bb}", "x": "x_b"}),
                            Cite(
                                "gaussian.integral",
                                {"A": r"\Lambda_{bb}", "x": "x_b", "c": r"\Lambda_{bb}^{-1} m"},
                            ),
                        ],
                    ),
                    Step(
                        r"-\frac12 x_a^\top S x_a + x_a^\top S \mu_a + \text{const}",
                        "put in $m$, and collect the terms with $x_a$",
                    ),
                ],
                variables="x_a",
            ),
        ],
    ),
    Result(
        "gaussian.marginal.covariance",
        "Covariance of a marginal",
        statement="The inverse of the Schur complement of the precision is the first block of the "
        "covariance.",
        given=[
            (
                r"C = \begin{pmatrix} \Sigma_{aa} & \Sigma_{ab} \\ \Sigma_{ba} & \Sigma_{bb} "
                r"\end{pmatrix}"
            ),
            r"C \succ 0",
            *_BY_COVARIANCE[-2:],
            *_PRECISION_BLOCKS,
            r"\Lambda_{ba} = \Lambda_{ab}^\top",
            r"\Lambda_{bb} = \Sigma_{bb}^{-1} - \Sigma_{bb}^{-1} \Sigma_{ba} \Lambda_{ab}",
        ],
        start=r"(\Lambda_{aa} - \Lambda_{ab} \Lambda_{bb}^{-1} \Lambda_{ba})^{-1}",
        steps=[
            Step(
                r"(\Lambda_{aa} + \Lambda_{ab} \Sigma_{ba} \Sigma_{aa}^{-1})^{-1}",
                r"the lower left block of the precision times $C$ is zero",
                by=_INVERSE_OF_COVARIANCE,
            ),
            Step(
                r"\Sigma_{aa} (\Lambda_{aa} \Sigma_{aa} + \Lambda_{ab} \Sigma_{ba})^{-1}",
                r"take out $\Sigma_{aa}^{-1}$ on the right",
            ),
            Step(
                r"\Sigma_{aa}", r"the upper left block of the precision times $C$ is the identity"
            ),
        ],
        numeric=lambda Sigma_aa, C: (
            MultivariateGaussian(0 * C[0], C).marginal(range(len(Sigma_aa))).covariance()
        ),
        draws=lambda rng, size, Sigma_aa, C: paired_spread(
            MultivariateGaussian(0 * C[0], C).sample(rng, 2 * size)[:, : len(Sigma_aa)]
        ),
    ),
    Result(
        "gaussian.marginal.pdf",
        "The marginal of a Gaussian",
        statement="One block of a Gaussian vector is Gaussian, with its own blocks of the mean "
        "and the covariance.",
        given=[*_BY_COVARIANCE],
        claims=[
            Density(
                r"\int \mathcal N\left(\begin{pmatrix} x_a \\ x_b \end{pmatrix} \mid "
                r"\begin{pmatrix} \mu_a \\ \mu_b \end{pmatrix}, \begin{pmatrix} \Sigma_{aa} & "
                r"\Sigma_{ab} \\ \Sigma_{ba} & \Sigma_{bb} \end{pmatrix}\right) dx_b",
                [
                    Step(
                        r"\int \mathcal N(x_a \mid \mu_a, \Sigma_{aa}) \, \mathcal N(x_b \mid "
                        f"{_OTHER_REGRESSION}, {_OTHER_SCHUR})"
                        r" \, dx_b",
                        "complete the square in $x_b$; the determinant splits in the same way",
                    ),
                    Step(
                        r"\mathcal N(x_a \mid \mu_a, \Sigma_{aa})",
                        by=Cite(
                            "gaussian.pdf",
                            {"x": "x_b", r"\mu": _OTHER_REGRESSION, r"\Sigma": _OTHER_SCHUR},
                        ),
                    ),
                ],
                variables="x_a",
                law=lambda mu_a, mu, Sigma: MultivariateGaussian(mu, Sigma).marginal(
                    range(len(mu_a))
                ),
                draws=lambda rng, size, mu_a, mu, Sigma: MultivariateGaussian(mu, Sigma).sample(
                    rng, size
                )[:, : len(mu_a)],
            ),
        ],
    ),
)
