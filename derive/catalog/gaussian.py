"""The Gaussian distribution: its geometry and its moments."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.result import Cite, Claim, Density, Result, Step
from numeric import Gaussian, MultivariateGaussian
from numeric.formulas.functions import identity, sqrt
from numeric.matrices import coordinates, from_axes, gaussian_integral, root_determinant
from numeric.monte_carlo import outer_squares, paired_spread

_AXES = [
    r"U \in \mathbb R^{D \times D}",
    r"U^\top U = I",
    r"\lambda \in \mathbb R^D",
    r"\lambda_i > 0",
    r"\Sigma = U \operatorname{diag}(\lambda) U^\top",
]
_COLUMNS = r"u_i = [U^\top]_i"
_POINT = [r"x \in \mathbb R^D", r"\mu \in \mathbb R^D"]
_COVARIANCE = [r"\Sigma \in \mathbb R^{D \times D}", r"\Sigma \succ 0"]
_ROTATED = [*_AXES, r"\mu \in \mathbb R^D", r"y \in \mathbb R^D"]
_RANDOM = [*_POINT, *_COVARIANCE, r"x \sim \mathcal N(\mu, \Sigma)", r"z \in \mathbb R^D"]


RESULTS = (
    Result(
        "gaussian.univariate.pdf",
        "The Gaussian distribution of one variable",
        statement=r"The bell curve with centre $\mu$ and variance $\sigma^2$ integrates to one.",
        given=[r"\sigma > 0"],
        claims=[
            Density(
                r"\mathcal N(x \mid \mu, \sigma^2)",
                [
                    Step(
                        r"\frac{1}{\sqrt{2\pi\sigma^2}} "
                        r"\exp\left(-\frac{(x-\mu)^2}{2\sigma^2}\right)",
                        "by definition",
                    )
                ],
                variables="x",
                law=lambda mu, sigma: Gaussian(mu, sigma**2),
            ),
            Claim(
                r"\int_{-\infty}^\infty \mathcal N(x \mid \mu, \sigma^2) \, dx",
                [
                    Step(
                        r"\frac{1}{\sqrt{2\pi}} \int_{-\infty}^\infty e^{-z^2/2} \, dz",
                        r"write $z$ for $(x-\mu)/\sigma$",
                    ),
                    Step(
                        r"\left(\int_0^\infty r \, e^{-r^2/2} \, dr\right)^{1/2}",
                        "square the integral, and pass to polar coordinates",
                    ),
                    Step("1", "the integrand is the derivative of $-e^{-r^2/2}$"),
                ],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "gaussian.eigen.covariance",
        "A covariance in its eigenvectors",
        statement="By the spectral theorem a covariance has orthonormal eigenvectors $u_i$, the "
        "columns of $U$. "
        "It is the sum of the projections on them, each weighted by its eigenvalue.",
        given=[*_AXES, _COLUMNS],
        start=r"\Sigma",
        steps=[
            Step(
                r"\sum_{i=1}^D \lambda_i u_i u_i^\top",
                "multiply out the decomposition, column by row",
            ),
        ],
        numeric=lambda U, lambda_: from_axes(lambda_, U),
        claims=[
            Claim(
                r"\Sigma U",
                [
                    Step(r"U \operatorname{diag}(\lambda) U^\top U", "put in the decomposition"),
                    Step(r"U \operatorname{diag}(\lambda)", "the columns are orthonormal"),
                ],
                says="Each column is only stretched, so it is an eigenvector.",
            ),
        ],
    ),
    Result(
        "gaussian.eigen.precision",
        "A precision in its eigenvectors",
        statement="The inverse of a covariance has the same eigenvectors, and the reciprocal "
        "eigenvalues.",
        given=[*_AXES, _COLUMNS],
        start=r"\Sigma^{-1}",
        steps=[
            Step(
                r"U \operatorname{diag}(\lambda)^{-1} U^\top",
                "invert the factors in reverse order; the inverse of $U$ is its transpose",
                by="gaussian.eigen.covariance",
            ),
            Step(r"\sum_{i=1}^D \frac{1}{\lambda_i} u_i u_i^\top", "multiply out, column by row"),
        ],
        numeric=lambda lambda_, Sigma: MultivariateGaussian(0 * lambda_, Sigma).precision(),
    ),
    Result(
        "gaussian.eigen.determinant",
        "The determinant of a covariance",
        statement="The root of the determinant is the product of the standard deviations along "
        "the eigenvectors.",
        given=_AXES,
        start=r"(\det \Sigma)^{1/2}",
        steps=[
            Step(
                r"\left(\det(U^\top U) \det(\operatorname{diag}(\lambda))\right)^{1/2}",
                "the determinant of a product is the product of the determinants",
            ),
            Step(
                r"\prod_{j=1}^D \lambda_j^{1/2}",
                "the first matrix is the identity, and the second is diagonal",
            ),
        ],
        numeric=lambda Sigma: root_determinant(Sigma),
    ),
    Result(
        "gaussian.eigen.coordinates",
        "Coordinates along the eigenvectors",
        statement=r"The projections of $x - \mu$ on the columns of $U$ are its coordinates $y$ in "
        r"that basis.",
        given=[*_AXES[:2], *_POINT, _COLUMNS, r"y = U^{-1} (x-\mu)"],
        start="y",
        steps=[
            Step(r"U^\top (x-\mu)", "the inverse of $U$ is its transpose"),
        ],
        numeric=lambda U, x, mu: coordinates(U, x - mu),
        claims=[
            Claim(
                r"\sum_{i=1}^D \left(u_i^\top (x-\mu)\right) u_i",
                [
                    Step(r"U U^\top (x-\mu)", "a sum of columns times rows is a matrix product"),
                    Step(r"x - \mu", "$U$ is orthogonal"),
                ],
                says="The projections add up to the whole.",
            ),
        ],
    ),
    Result(
        "gaussian.mahalanobis",
        "The Mahalanobis distance",
        statement="Along the eigenvectors, the squared Mahalanobis distance is a sum of squares, "
        "each in units of its own variance.",
        given=[*_AXES, *_POINT, r"y = U^\top (x-\mu)"],
        start=r"(x-\mu)^\top \Sigma^{-1} (x-\mu)",
        steps=[
            Step(
                r"(x-\mu)^\top U \operatorname{diag}(\lambda)^{-1} U^\top (x-\mu)",
                by="gaussian.eigen.precision",
            ),
            Step(r"y^\top \operatorname{diag}(\lambda)^{-1} y", by="gaussian.eigen.coordinates"),
            Step(r"\sum_{i=1}^D \frac{y_i^2}{\lambda_i}", "the matrix is diagonal"),
        ],
        numeric=lambda x, mu, Sigma: MultivariateGaussian(mu, Sigma).squared_mahalanobis(x),
    ),
    Result(
        "gaussian.eigen.jacobian",
        "The Jacobian of the change of axes",
        statement=r"The map from the coordinates $y$ to the point $\mu + U y$ has the Jacobian "
        r"$U$, and preserves volume.",
        given=[*_AXES[:2], r"\mu \in \mathbb R^D", r"y \in \mathbb R^D"],
        start=r"\frac{\partial [\mu + U y]_i}{\partial y_j}",
        steps=[
            Step(
                r"\frac{\partial}{\partial y_j} \sum_{k=1}^D [U]_{ik} \, y_k",
                "the mean is a constant",
            ),
            Step(r"[U]_{ij}", "only one term has $y_j$"),
        ],
        numeric=lambda U, i, j: coordinates(U.T, identity(len(U))[j - 1])[i - 1],
        claims=[
            Claim(
                r"(\det U)^2",
                [
                    Step(r"\det(U^\top U)", "a matrix and its transpose have one determinant"),
                    Step("1", "the columns are orthonormal"),
                ],
                says="So the determinant is 1 or $-1$:",
            ),
        ],
    ),
    Result(
        "gaussian.eigen.factorization",
        "Independence along the eigenvectors",
        statement="In the coordinates $y$ a Gaussian density is a product, so they are "
        "independent, with the eigenvalues as their variances.",
        given=_ROTATED,
        claims=[
            Density(
                r"\mathcal N(\mu + U y \mid \mu, \Sigma)",
                [
                    Step(
                        r"\frac{1}{(2\pi)^{D/2} \prod_{j=1}^D \lambda_j^{1/2}} \exp\left(-\frac12 "
                        r"\sum_{j=1}^D \frac{y_j^2}{\lambda_j}\right)",
                        by=["gaussian.eigen.determinant", "gaussian.mahalanobis"],
                    ),
                    Step(
                        r"\prod_{j=1}^D \mathcal N(y_j \mid 0, \lambda_j)",
                        "one factor for each coordinate",
                    ),
                ],
                says="The change of axes preserves volume, so the density of $y$ is",
                variables="y",
                numeric=lambda y, U, mu, Sigma: MultivariateGaussian(mu, Sigma).density(mu + U @ y),
                draws=lambda rng, size, U, mu, Sigma: (
                    (MultivariateGaussian(mu, Sigma).sample(rng, size) - mu) @ U
                ),
            ),
        ],
    ),
    Result(
        "gaussian.contours",
        "Contours of a Gaussian",
        statement="Stretch a sphere by the root of each eigenvalue, and turn its axes to the "
        "eigenvectors. On that ellipsoid the Mahalanobis "
        "distance, and so the density, is constant. If the covariance is diagonal no turn is "
        "needed, and if its eigenvalues are equal the sphere stays one.",
        given=[
            *_AXES,
            r"\mu \in \mathbb R^D",
            r"z \in \mathbb R^D",
            r"x = \mu + U \operatorname{diag}(\lambda)^{1/2} z",
        ],
        start=r"(x-\mu)^\top \Sigma^{-1} (x-\mu)",
        steps=[
            Step(
                r"z^\top \operatorname{diag}(\lambda)^{1/2} U^\top U "
                r"\operatorname{diag}(\lambda)^{-1} U^\top U \operatorname{diag}(\lambda)^{1/2} z",
                by="gaussian.eigen.precision",
            ),
            Step(
                r"z^\top z",
                "everything between cancels, which leaves the squared radius of the sphere",
            ),
        ],
        numeric=lambda z, U, lambda_, mu, Sigma: MultivariateGaussian(
            mu, Sigma
        ).squared_mahalanobis(mu + U @ (sqrt(lambda_) * z)),
    ),
    Result(
        "gaussian.integral",
        "The Gaussian integral",
        statement="The integral of the exponential of a negative definite quadratic does not "
        "depend on its centre.",
        given=[
            r"x \in \mathbb R^D",
            r"c \in \mathbb R^D",
            r"z \in \mathbb R^D",
            r"A \in \mathbb R^{D \times D}",
            r"A \succ 0",
        ],
        start=r"\int \exp\left(-\frac12 (x-c)^\top A (x-c)\right) dx",
        steps=[
            Step(
                r"(\det A)^{-1/2} \int \exp\left(-\frac12 z^\top z\right) dz",
                "write $z$ for $A^{1/2}(x-c)$, which scales volume by the root of the determinant",
            ),
            Step(
                r"(\det A)^{-1/2} \left(\int_{-\infty}^\infty e^{-t^2/2} \, dt\right)^D",
                "the integrand is a product over the coordinates",
            ),
            Step(
                r"(2\pi)^{D/2} (\det A)^{-1/2}",
                by=Cite("gaussian.univariate.pdf", {r"\sigma": "1"}),
            ),
        ],
        numeric=lambda A: gaussian_integral(A),
    ),
    Result(
        "gaussian.pdf",
        "The multivariate Gaussian distribution",
        statement="The density falls with the squared Mahalanobis distance from the mean, and "
        "integrates to one.",
        given=[*_POINT, *_COVARIANCE],
        claims=[
            Density(
                r"\mathcal N(x \mid \mu, \Sigma)",
                [
                    Step(
                        r"(2\pi)^{-D/2} (\det \Sigma)^{-1/2} \exp\left(-\frac12 (x-\mu)^\top "
                        r"\Sigma^{-1} (x-\mu)\right)",
                        "by definition",
                    )
                ],
                variables="x",
                law=lambda mu, Sigma: MultivariateGaussian(mu, Sigma),
            ),
            Claim(
                r"\int \mathcal N(x \mid \mu, \Sigma) \, dx",
                [
                    Step(
                        r"(2\pi)^{-D/2} (\det \Sigma)^{-1/2} (2\pi)^{D/2} \det(\Sigma^{-1})^{-1/2}",
                        by=Cite("gaussian.integral", {"A": r"\Sigma^{-1}", "c": r"\mu"}),
                    ),
                    Step("1", "the determinant of an inverse is the reciprocal"),
                ],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "gaussian.mean",
        "Mean of the Gaussian distribution",
        statement=r"The parameter $\mu$ is the mean.",
        given=_RANDOM,
        start=r"\mathbb E[x]",
        steps=[
            Step(
                r"\int (\mu + z) \, \mathcal N(z \mid 0, \Sigma) \, dz", r"write $z$ for $x - \mu$"
            ),
            Step(
                r"\mu \int \mathcal N(z \mid 0, \Sigma) \, dz",
                "the density is even, so the odd term integrates to zero",
            ),
            Step(r"\mu", by="gaussian.pdf"),
        ],
        numeric=lambda mu, Sigma: MultivariateGaussian(mu, Sigma).mean(),
        draws=lambda rng, size, mu, Sigma: MultivariateGaussian(mu, Sigma).sample(rng, size),
    ),
    Result(
        "gaussian.covariance",
        "Covariance of the Gaussian distribution",
        statement=r"The parameter $\Sigma$ is the covariance.",
        given=_RANDOM,
        start=r"\mathbb E[(x-\mu) (x-\mu)^\top]",
        steps=[
            Step(
                r"\Sigma^{1/2} \left(\int z z^\top \mathcal N(z \mid 0, I) \, dz\right) "
                r"\Sigma^{1/2}",
                r"write $z$ for $\Sigma^{-1/2}(x-\mu)$",
            ),
            Step(
                r"\Sigma \int_{-\infty}^\infty t^2 \, \mathcal N(t \mid 0, 1) \, dt",
                "off the diagonal the integrand is odd, and on it every entry is the same",
            ),
            Step(r"\Sigma", "integrating by parts leaves the integral of the density"),
        ],
        numeric=lambda mu, Sigma: MultivariateGaussian(mu, Sigma).covariance(),
        draws=lambda rng, size, mu, Sigma: paired_spread(
            MultivariateGaussian(mu, Sigma).sample(rng, 2 * size)
        ),
    ),
    Result(
        "gaussian.second_moment",
        "Second moment of the Gaussian distribution",
        statement="The second moment is the covariance plus the outer square of the mean.",
        given=_RANDOM[:-1],
        start=r"\mathbb E[x x^\top]",
        steps=[
            Step(
                r"\mu \mu^\top + \mu \, \mathbb E[x-\mu]^\top + \mathbb E[x-\mu] \, \mu^\top "
                r"+ \mathbb E[(x-\mu) (x-\mu)^\top]",
                r"split $x$ into $\mu$ and $x - \mu$, and expand",
            ),
            Step(r"\mu \mu^\top + \Sigma", by=["gaussian.mean", "gaussian.covariance"]),
        ],
        numeric=lambda mu, Sigma: MultivariateGaussian(mu, Sigma).second_moment(),
        draws=lambda rng, size, mu, Sigma: outer_squares(
            MultivariateGaussian(mu, Sigma).sample(rng, size)
        ),
    ),
)
