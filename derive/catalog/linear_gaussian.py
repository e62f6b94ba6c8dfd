"""Bayes' theorem when x is Gaussian, and y is Gaussian about a linear function of x."""

from derive.derivations.result import Cite, Claim, Definition, Density, Result, Step
from numeric import LinearGaussian, MultivariateGaussian
from numeric.monte_carlo import paired_spread

_MODEL = [
    r"x, \mu \in \mathbb R^M",
    r"y, b \in \mathbb R^D",
    r"A \in \mathbb R^{D \times M}",
    r"\Lambda \in \mathbb R^{M \times M}",
    r"\Lambda \succ 0",
    r"L \in \mathbb R^{D \times D}",
    r"L \succ 0",
]
_JOINT = r"\mathcal N(x \mid \mu, \Lambda^{-1}) \, \mathcal N(y \mid A x + b, L^{-1})"
_PRECISION = r"\begin{pmatrix} \Lambda + A^\top L A & -A^\top L \\ -L A & L \end{pmatrix}"
_POSTERIOR = [r"S = (\Lambda + A^\top L A)^{-1}", r"m = S (A^\top L (y-b) + \Lambda \mu)"]
_prior = MultivariateGaussian.from_precision

RESULTS = (
    Result(
        "linear_gaussian.joint.precision",
        "Joint precision of a linear-Gaussian model",
        statement="The logarithm of the joint density is quadratic in $x$ stacked on $y$, so they "
        "are jointly Gaussian. The quadratic term shows the precision.",
        given=_MODEL,
        claims=[
            Definition(
                "R",
                [Step(_PRECISION, "the joint precision")],
                numeric=lambda mu, Lambda, A, b, L: (
                    LinearGaussian(_prior(mu, Lambda), A, b, L).joint().precision()
                ),
            ),
            Claim(
                rf"\ln\left({_JOINT}\right)",
                [
                    Step(
                        r"-\frac12 (x-\mu)^\top \Lambda (x-\mu) - \frac12 (y - A x - b)^\top L (y "
                        r"- A x - b) + \text{const}",
                        "add the two exponents",
                    ),
                    Step(
                        r"-\frac12 x^\top (\Lambda + A^\top L A) x + x^\top A^\top L y "
                        r"- \frac12 y^\top L y + x^\top (\Lambda \mu - A^\top L b) + y^\top L b "
                        r"+ \text{const}",
                        "multiply out, and collect by degree",
                    ),
                    Step(
                        r"-\frac12 \begin{pmatrix} x \\ y \end{pmatrix}^\top R \begin{pmatrix} x "
                        r"\\ y \end{pmatrix} + \begin{pmatrix} x \\ y \end{pmatrix}^\top "
                        r"\begin{pmatrix} \Lambda \mu - A^\top L b \\ L b \end{pmatrix} "
                        r"+ \text{const}",
                        "stack the two vectors",
                    ),
                ],
                variables=("x", "y"),
            ),
        ],
    ),
    Result(
        "linear_gaussian.joint.covariance",
        "Joint covariance of a linear-Gaussian model",
        statement="The covariance of $x$ stacked on $y$ is the inverse of the joint precision.",
        given=_MODEL,
        start=_PRECISION + "^{-1}",
        steps=[
            Step(
                r"\begin{pmatrix} \Lambda^{-1} & \Lambda^{-1} A^\top L L^{-1} "
                r"\\ L^{-1} L A \Lambda^{-1} & L^{-1} + L^{-1} L A \Lambda^{-1} A^\top L L^{-1} "
                r"\end{pmatrix}",
                r"the Schur complement of $L$ is $\Lambda$",
                by=Cite(
                    "matrix.block_inverse",
                    {"A": r"\Lambda + A^\top L A", "B": r"-A^\top L", "C": "-L A", "D": "L"},
                ),
            ),
            Step(
                r"\begin{pmatrix} \Lambda^{-1} & \Lambda^{-1} A^\top \\ A \Lambda^{-1} & L^{-1} "
                r"+ A \Lambda^{-1} A^\top \end{pmatrix}",
                "cancel $L$ with its inverse",
            ),
        ],
        numeric=lambda mu, Lambda, A, b, L: (
            LinearGaussian(_prior(mu, Lambda), A, b, L).joint().covariance()
        ),
        draws=lambda rng, size, mu, Lambda, A, b, L: paired_spread(
            LinearGaussian(_prior(mu, Lambda), A, b, L).sample(rng, 2 * size)
        ),
    ),
    Result(
        "linear_gaussian.joint.mean",
        "Joint mean of a linear-Gaussian model",
        statement="The mean of $x$ stacked on $y$ is the covariance times the coefficient of the "
        "linear term in the exponent.",
        given=_MODEL,
        start=_PRECISION + r"^{-1} \begin{pmatrix} \Lambda \mu - A^\top L b \\ L b \end{pmatrix}",
        steps=[
            Step(
                r"\begin{pmatrix} \Lambda^{-1} (\Lambda \mu - A^\top L b) "
                r"+ \Lambda^{-1} A^\top L b \\ A \Lambda^{-1} (\Lambda \mu - A^\top L b) "
                r"+ (L^{-1} + A \Lambda^{-1} A^\top) L b \end{pmatrix}",
                by="linear_gaussian.joint.covariance",
            ),
            Step(
                r"\begin{pmatrix} \mu \\ A \mu + b \end{pmatrix}",
                r"the terms with $A^\top L b$ cancel",
            ),
        ],
        numeric=lambda mu, Lambda, A, b, L: (
            LinearGaussian(_prior(mu, Lambda), A, b, L).joint().mean()
        ),
        draws=lambda rng, size, mu, Lambda, A, b, L: LinearGaussian(
            _prior(mu, Lambda), A, b, L
        ).sample(rng, size),
    ),
    Result(
        "linear_gaussian.posterior",
        "Posterior of a linear-Gaussian model",
        statement="Given $y$, the vector $x$ is Gaussian. Its precision is that of the prior plus "
        "that which the observation carries back through $A$.",
        given=[*_MODEL, *_POSTERIOR],
        claims=[
            Density(
                _JOINT,
                [
                    Step(
                        r"\exp\left(-\frac12 x^\top (\Lambda + A^\top L A) x "
                        r"+ x^\top (A^\top L (y-b) + \Lambda \mu)\right)",
                        "keep the terms with $x$",
                        by="linear_gaussian.joint.precision",
                        sign=r"\propto",
                    ),
                    Step(
                        r"\exp\left(-\frac12 (x-m)^\top S^{-1} (x-m)\right)",
                        by=Cite("matrix.complete_square", {"A": "S^{-1}", "m": "S^{-1} m"}),
                        sign=r"\propto",
                    ),
                    Step(r"\mathcal N(x \mid m, S)", "recognise the kernel", sign=r"\propto"),
                ],
                says="As a function of $x$,",
                variables="x",
                law=lambda y, mu, Lambda, A, b, L: LinearGaussian(
                    _prior(mu, Lambda), A, b, L
                ).posterior(y),
            ),
        ],
    ),
    Result(
        "linear_gaussian.evidence",
        "Evidence of a linear-Gaussian model",
        statement="With $x$ integrated out, $y$ is Gaussian. Its covariance is that of the noise "
        "plus that of $A x$.",
        given=_MODEL,
        claims=[
            Density(
                rf"\int {_JOINT} \, dx",
                [
                    Step(
                        r"\int \mathcal N\left(\begin{pmatrix} x \\ y \end{pmatrix} \mid "
                        r"\begin{pmatrix} \mu \\ A \mu + b \end{pmatrix}, \begin{pmatrix} "
                        r"\Lambda^{-1} & \Lambda^{-1} A^\top \\ A \Lambda^{-1} & L^{-1} "
                        r"+ A \Lambda^{-1} A^\top \end{pmatrix}\right) dx",
                        by=["linear_gaussian.joint.mean", "linear_gaussian.joint.covariance"],
                    ),
                    Step(
                        r"\mathcal N(y \mid A \mu + b, L^{-1} + A \Lambda^{-1} A^\top)",
                        "a marginal keeps its own blocks of the mean and the covariance",
                    ),
                ],
                variables="y",
                law=lambda mu, Lambda, A, b, L: LinearGaussian(
                    _prior(mu, Lambda), A, b, L
                ).evidence(),
                draws=lambda rng, size, mu, Lambda, A, b, L: LinearGaussian(
                    _prior(mu, Lambda), A, b, L
                ).sample(rng, size)[:, len(mu) :],
            ),
        ],
    ),
)
