"""Student's t-distribution: a Gaussian whose precision is uncertain."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.result import Cite, Claim, Definition, Density, Maximum, Result, Step
from numeric import Gamma, Gaussian, MultivariateStudentT, StudentT, cauchy
from numeric.monte_carlo import paired_spread

_SCALAR = [r"\lambda > 0", r"\nu > 0"]
_VECTOR = [r"x, \mu \in \mathbb R^D", r"\Lambda \in \mathbb R^{D \times D}", r"\Lambda \succ 0"]
_DISTANCE = r"s = (x-\mu)^\top \Lambda (x-\mu)"
_MIXED = [
    *_VECTOR,
    r"\eta \sim \mathrm{Gam}(\nu/2, \nu/2)",
    r"x \sim \mathcal N(\mu, (\eta\Lambda)^{-1})",
]
_CONSTANT = r"\frac{\Gamma((\nu+1)/2)}{\Gamma(\nu/2)} \left(\frac{\lambda}{\pi\nu}\right)^{1/2}"
_KERNEL = r"\left(1 + \frac{\lambda}{\nu} (x-\mu)^2\right)^{-(\nu+1)/2}"
_STUDENT = r"\mathrm{St}(x \mid \mu, \lambda, \nu)"
_VECTOR_CONSTANT = (
    r"\frac{\Gamma((\nu+D)/2)}{\Gamma(\nu/2)} \frac{(\det \Lambda)^{1/2}}{(\pi\nu)^{D/2}}"
)
_HALVES = {"a": r"\nu/2", "b": r"\nu/(2\lambda)"}
_LIGHT_TAILS = {r"\nu": 10}  # the test needs draws with a variance

RESULTS = (
    Result(
        "student.gamma_marginal",
        "A Gaussian with a gamma precision",
        statement="Averaging a Gaussian over a gamma distribution of its precision leaves a "
        "density that decays as a power.",
        given=["a > 0", "b > 0", r"\tau > 0"],
        claims=[
            Density(
                r"\int_0^\infty \mathcal N(x \mid \mu, \tau^{-1}) \, \mathrm{Gam}(\tau \mid a, b) "
                r"\, d\tau",
                [
                    Step(
                        r"\frac{b^a}{\Gamma(a) \sqrt{2\pi}} \int_0^\infty \tau^{a-1/2} "
                        r"\exp\left(-\left(b + \frac{(x-\mu)^2}{2}\right) \tau\right) d\tau",
                        r"collect the factors with $\tau$",
                    ),
                    Step(
                        r"\frac{b^a \, \Gamma(a + 1/2)}{\Gamma(a) \sqrt{2\pi}} \left(b "
                        r"+ \frac{(x-\mu)^2}{2}\right)^{-a-1/2}",
                        "the integrand is a gamma density but for its constant",
                        by=Cite(
                            "gamma.pdf",
                            {"a": "a + 1/2", "b": r"b + (x-\mu)^2/2", r"\lambda": r"\tau"},
                        ),
                    ),
                ],
                variables="x",
                law=lambda mu, a, b: StudentT.from_gamma(mu, a, b),
                draws=lambda rng, size, mu, a, b: Gaussian(
                    mu, 1 / Gamma(a, b).sample(rng, size)
                ).sample(rng),
            ),
        ],
    ),
    Result(
        "student.pdf",
        "Student's t-distribution",
        statement=r"That average is Student's density, with the precision $\lambda$ and $\nu$ "
        r"degrees of freedom.",
        given=[*_SCALAR, r"a = \frac{\nu}{2}", r"b = \frac{\nu}{2\lambda}"],
        claims=[
            Density(
                _STUDENT,
                [
                    Step(
                        r"\frac{b^a \, \Gamma(a + 1/2)}{\Gamma(a) \sqrt{2\pi}} \left(b "
                        r"+ \frac{(x-\mu)^2}{2}\right)^{-a-1/2}",
                        "by definition",
                    ),
                    Step(
                        r"\frac{\Gamma(a + 1/2)}{\Gamma(a) \sqrt{2\pi b}} \left(1 "
                        r"+ \frac{(x-\mu)^2}{2b}\right)^{-a-1/2}",
                        "take $b$ out of the bracket",
                    ),
                    Step(f"{_CONSTANT} {_KERNEL}", "put in $a$ and $b$"),
                ],
                variables="x",
                law=lambda mu, lambda_, nu: StudentT(mu, lambda_, nu),
            ),
        ],
    ),
    Result(
        "student.cauchy",
        "The Cauchy distribution",
        statement=r"With one degree of freedom, Student's density is the Cauchy density of scale "
        r"$\lambda^{-1/2}$.",
        given=[r"\lambda > 0"],
        claims=[
            Density(
                r"\mathrm{St}(x \mid \mu, \lambda, 1)",
                [
                    Step(
                        r"\frac{\lambda^{1/2}}{\pi} \left(1 + (x-\mu)^2 \lambda\right)^{-1}",
                        r"the gamma function is 1 at 1, and $\sqrt\pi$ at one half",
                        by=Cite("student.pdf", {r"\nu": "1"}),
                    ),
                    Step(r"\mathrm{Cauchy}(x \mid \mu, \lambda^{-1/2})", "recognise the density"),
                ],
                variables="x",
                law=lambda mu, lambda_: cauchy(mu, lambda_**-0.5),
            ),
        ],
    ),
    Result(
        "student.gaussian_limit",
        "The Gaussian limit of Student's t",
        statement="As the degrees of freedom grow, Student's density tends at every point to a "
        "Gaussian.",
        given=_SCALAR,
        start=r"\lim_{\nu \to \infty} " + _STUDENT,
        steps=[
            Step(
                rf"\left(\lim_{{\nu \to \infty}} {_CONSTANT}\right) \left(\lim_{{\nu \to \infty}} "
                rf"{_KERNEL}\right)",
                "each factor has a limit",
                by="student.pdf",
            ),
            Step(
                r"\left(\frac{\lambda}{2\pi}\right)^{1/2} \exp\left(-\frac{\lambda}{2} "
                r"(x-\mu)^2\right)",
                r"the ratio of gamma functions grows like $\sqrt{\nu/2}$, and the power tends to "
                r"an exponential",
            ),
            Step(r"\mathcal N(x \mid \mu, \lambda^{-1})", "recognise the density"),
        ],
        numeric=lambda x, mu, lambda_: Gaussian(mu, 1 / lambda_).density(x),
    ),
    Result(
        "student.tails",
        "Heavy tails, and outliers",
        statement="Student's density decays only as a power. So a distant point's pull on the "
        "fitted location fades, where under a Gaussian it grows with the distance.",
        given=_SCALAR,
        claims=[
            Claim(
                r"\frac{\partial}{\partial \mu} \ln " + _STUDENT,
                [
                    Step(
                        r"-\frac{\nu+1}{2} \frac{\partial}{\partial \mu} \ln\left(1 "
                        r"+ \frac{\lambda}{\nu} (x-\mu)^2\right)",
                        by="student.pdf",
                    ),
                    Step(
                        r"\frac{(\nu+1) (x-\mu) \lambda}{\nu + (x-\mu)^2 \lambda}", "the chain rule"
                    ),
                ],
                says="The pull of one point is",
                numeric=lambda x, mu, lambda_, nu: StudentT(mu, lambda_, nu).location_score(x),
            ),
            Claim(
                r"\lim_{x \to \infty} \frac{(\nu+1) (x-\mu) \lambda}{\nu + (x-\mu)^2 \lambda}",
                [Step("0", "the denominator has the higher degree")],
                says="It fades far away,",
            ),
            Claim(
                r"\frac{\partial}{\partial \mu} \ln \mathcal N(x \mid \mu, \lambda^{-1})",
                [Step(r"(x-\mu) \lambda", "differentiate the exponent")],
                says="unlike the pull under least squares.",
            ),
            Claim(
                rf"\lim_{{x \to \infty}} x^{{\nu+1}} {_KERNEL}",
                [
                    Step(
                        r"\left(\frac{\nu}{\lambda}\right)^{(\nu+1)/2}",
                        "the square outgrows the rest of the bracket",
                    )
                ],
                says=r"The density decays like $x^{-\nu-1}$.",
            ),
        ],
    ),
    Result(
        "student.scale_mixture",
        "Student's t as a scale mixture",
        statement=r"Student's density is a Gaussian whose precision is scaled by a gamma factor "
        r"$\eta$ of mean one.",
        given=[*_SCALAR, r"\eta > 0", r"\tau > 0"],
        claims=[
            Density(
                r"\int_0^\infty \mathcal N(x \mid \mu, (\eta\lambda)^{-1}) \, \mathrm{Gam}(\eta "
                r"\mid \nu/2, \nu/2) \, d\eta",
                [
                    Step(
                        r"\int_0^\infty \mathcal N(x \mid \mu, \tau^{-1}) \, "
                        r"\mathrm{Gam}\left(\tau \mid \frac{\nu}{2}, \frac{\nu}{2\lambda}\right) "
                        r"d\tau",
                        r"write $\tau$ for $\eta\lambda$",
                    ),
                    Step(_STUDENT, by=[Cite("student.gamma_marginal", _HALVES), "student.pdf"]),
                ],
                variables="x",
                law=lambda mu, lambda_, nu: StudentT(mu, lambda_, nu),
                draws=lambda rng, size, mu, lambda_, nu: Gaussian(
                    mu, 1 / (lambda_ * Gamma(nu / 2, nu / 2).sample(rng, size))
                ).sample(rng),
            ),
        ],
    ),
    Result(
        "student.multivariate.scale_mixture",
        "The scale mixture in several dimensions",
        statement="The same mixture of a multivariate Gaussian is a gamma integral, whose rate "
        "has the squared Mahalanobis distance $s$.",
        given=[*_VECTOR, r"\nu > 0", r"\eta > 0", _DISTANCE],
        claims=[
            Density(
                r"\int_0^\infty \mathcal N(x \mid \mu, (\eta\Lambda)^{-1}) \, \mathrm{Gam}(\eta "
                r"\mid \nu/2, \nu/2) \, d\eta",
                [
                    Step(
                        r"\frac{(\nu/2)^{\nu/2} (\det \Lambda)^{1/2}}{\Gamma(\nu/2) (2\pi)^{D/2}} "
                        r"\int_0^\infty \eta^{(\nu+D)/2 - 1} \exp\left(-\frac{\nu+s}{2} "
                        r"\eta\right) d\eta",
                        r"collect the factors with $\eta$; the determinant has it $D$ times",
                    ),
                    Step(
                        r"\frac{(\nu/2)^{\nu/2} (\det \Lambda)^{1/2}}{\Gamma(\nu/2) (2\pi)^{D/2}} "
                        r"\Gamma\left(\frac{\nu+D}{2}\right) "
                        r"\left(\frac{\nu+s}{2}\right)^{-(\nu+D)/2}",
                        by=Cite(
                            "gamma.pdf", {"a": r"(\nu+D)/2", "b": r"(\nu+s)/2", r"\lambda": r"\eta"}
                        ),
                    ),
                ],
                variables="x",
                law=lambda mu, Lambda, nu: MultivariateStudentT(mu, Lambda, nu),
                drawn_at={r"\nu": 3},
            ),
        ],
    ),
    Result(
        "student.multivariate.pdf",
        "The multivariate Student's t-distribution",
        statement="The multivariate density decays as a power of the squared Mahalanobis distance "
        "$s$.",
        given=[*_VECTOR, r"\nu > 0", _DISTANCE],
        claims=[
            Density(
                r"\mathrm{St}(x \mid \mu, \Lambda, \nu)",
                [
                    Step(
                        r"\frac{(\nu/2)^{\nu/2} (\det \Lambda)^{1/2}}{\Gamma(\nu/2) (2\pi)^{D/2}} "
                        r"\Gamma\left(\frac{\nu+D}{2}\right) "
                        r"\left(\frac{\nu+s}{2}\right)^{-(\nu+D)/2}",
                        "by definition it is the scale mixture",
                    ),
                    Step(
                        _VECTOR_CONSTANT + r" \left(1 + \frac{s}{\nu}\right)^{-(\nu+D)/2}",
                        r"take $\nu/2$ out of the bracket",
                    ),
                ],
                variables="x",
                law=lambda mu, Lambda, nu: MultivariateStudentT(mu, Lambda, nu),
                drawn_at={r"\nu": 3},
            ),
        ],
    ),
    Result(
        "student.mean",
        "Mean of Student's t",
        statement=r"Draw a Student vector as a scale mixture. With more than one degree of "
        r"freedom its mean is $\mu$; with fewer, or just one, it has none.",
        given=[r"\nu > 1", *_MIXED],
        claims=[
            Claim(
                r"\mathbb E[x]",
                [
                    Step(
                        r"\int_0^\infty \mu \, \mathrm{Gam}(\eta \mid \nu/2, \nu/2) \, d\eta",
                        r"at every $\eta$ the Gaussian has the same mean",
                    ),
                    Step(
                        r"\mu",
                        by=Cite("gamma.pdf", {"a": r"\nu/2", "b": r"\nu/2", r"\lambda": r"\eta"}),
                    ),
                ],
                numeric=lambda mu, Lambda, nu: MultivariateStudentT(mu, Lambda, nu).mean(),
                draws=lambda rng, size, mu, Lambda, nu: MultivariateStudentT(mu, Lambda, nu).sample(
                    rng, size
                ),
                drawn_at=_LIGHT_TAILS,
            ),
            Claim(
                r"\mathbb E[\eta^{-1/2}]",
                [
                    Step(
                        r"\frac{(\nu/2)^{\nu/2}}{\Gamma(\nu/2)} \int_0^\infty \eta^{(\nu-3)/2} "
                        r"e^{-\nu\eta/2} \, d\eta",
                        r"this converges at zero only if $\nu$ exceeds 1",
                    ),
                    Step(
                        r"\left(\frac{\nu}{2}\right)^{1/2} \frac{\Gamma((\nu-1)/2)}{\Gamma(\nu/2)}",
                        by=Cite(
                            "gamma.pdf", {"a": r"(\nu-1)/2", "b": r"\nu/2", r"\lambda": r"\eta"}
                        ),
                    ),
                ],
                says=r"The mean exists when the expected distance from $\mu$ is finite, and that "
                r"is a multiple of",
            ),
        ],
    ),
    Result(
        "student.covariance",
        "Covariance of Student's t",
        statement="With more than two degrees of freedom, the covariance is a little more than "
        "the inverse of the precision.",
        given=[r"\nu > 2", *_MIXED],
        claims=[
            Claim(
                r"\mathbb E[(x-\mu) (x-\mu)^\top]",
                [
                    Step(
                        r"\mathbb E[\eta^{-1}] \, \Lambda^{-1}",
                        r"average the Gaussian's covariance over $\eta$",
                        by=Cite("gaussian.covariance", {r"\Sigma": r"(\eta\Lambda)^{-1}"}),
                    ),
                    Step(
                        r"\frac{\nu}{2} \frac{\Gamma(\nu/2 - 1)}{\Gamma(\nu/2)} \Lambda^{-1}",
                        by=Cite(
                            "gamma.pdf", {"a": r"\nu/2 - 1", "b": r"\nu/2", r"\lambda": r"\eta"}
                        ),
                    ),
                    Step(
                        r"\frac{\nu}{\nu-2} \Lambda^{-1}",
                        by=Cite("gamma_function.recurrence", {"x": r"\nu/2 - 1"}),
                    ),
                ],
                numeric=lambda mu, Lambda, nu: MultivariateStudentT(mu, Lambda, nu).covariance(),
                draws=lambda rng, size, mu, Lambda, nu: paired_spread(
                    MultivariateStudentT(mu, Lambda, nu).sample(rng, 2 * size)
                ),
                drawn_at=_LIGHT_TAILS,
            ),
        ],
    ),
    Result(
        "student.mode",
        "Mode of Student's t",
        statement=r"At any degrees of freedom the density peaks at $\mu$.",
        given=[*_VECTOR, r"\nu > 0"],
        claims=[
            Definition(
                r"\hat x",
                [Step(r"\mu", "the mode")],
                numeric=lambda mu, Lambda, nu: MultivariateStudentT(mu, Lambda, nu).mode(),
            ),
            Maximum(
                r"\ln \mathrm{St}(x \mid \mu, \Lambda, \nu)",
                [
                    Step(
                        r"\ln \mathrm{St}(\hat x \mid \mu, \Lambda, \nu) "
                        r"- \frac{\nu+D}{2} \ln\left(1 + \frac{1}{\nu} (x-\mu)^\top \Lambda "
                        r"(x-\mu)\right)",
                        by="student.multivariate.pdf",
                    ),
                    Step(
                        r"\ln \mathrm{St}(\hat x \mid \mu, \Lambda, \nu)",
                        "the precision is positive definite",
                        sign=r"\le",
                    ),
                ],
                variables="x",
                at=r"\hat x",
            ),
        ],
    ),
)
