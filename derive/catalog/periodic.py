"""Periodic variables and the von Mises distribution."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.result import Cite, Claim, Definition, Density, Maximum, Result, Step
from numeric import Gaussian, Mixture, VonMises, fit_von_mises
from numeric.formulas.functions import cos, exp, sin
from numeric.special import bessel_i, bessel_ratio

_MEANS = [
    r"C = \frac1N \sum_{n=1}^N \cos\theta_n",
    r"S = \frac1N \sum_{n=1}^N \sin\theta_n",
    "C^2 + S^2 > 0",
]
_FITTED = [*_MEANS, r"\theta_{ML} = \operatorname{atan2}(S, C)"]
_VON_MISES = r"\mathrm{VonMises}(\theta \mid \theta_0, m)"
_AGREEMENT = r"\frac1N \sum_{n=1}^N \cos(\theta_n - \theta_{ML})"
_MIXTURE = r"\sum_{k=1}^K w_k \, \mathrm{VonMises}(\theta \mid \phi_k, m_k)"

RESULTS = (
    Result(
        "von_mises.from_gaussian",
        "A Gaussian on the circle",
        statement=r"Restrict a round Gaussian in the plane, centred at the distance $r_0$ in the "
        r"direction $\theta_0$, to the unit circle. What is left is a von Mises density.",
        given=["r_0 > 0", r"\sigma > 0", r"m = \frac{r_0}{\sigma^2}"],
        claims=[
            Density(
                r"\exp\left(-\frac{(\cos\theta - r_0 \cos\theta_0)^2 + (\sin\theta "
                r"- r_0 \sin\theta_0)^2}{2\sigma^2}\right)",
                [
                    Step(
                        r"\exp\left(-\frac{1 + r_0^2}{2\sigma^2} "
                        r"+ \frac{r_0}{\sigma^2} (\cos\theta \cos\theta_0 "
                        r"+ \sin\theta \sin\theta_0)\right)",
                        "expand; the squares of a sine and a cosine add up to one",
                    ),
                    Step(
                        r"\exp(m \cos(\theta - \theta_0))",
                        "the cosine of a difference",
                        sign=r"\propto",
                    ),
                    Step(_VON_MISES, "normalise", sign=r"\propto"),
                ],
                variables=r"\theta",
                law=lambda r_0, theta_0, sigma: VonMises.from_gaussian(
                    [r_0 * cos(theta_0), r_0 * sin(theta_0)], sigma**2
                ),
            ),
        ],
    ),
    Result(
        "bessel.i0",
        "The Bessel function of order zero",
        statement="The modified Bessel function of order zero is the average of an exponentiated "
        "cosine over one turn.",
        given=[r"m \ge 0"],
        start="I_0(m)",
        steps=[Step(r"\frac{1}{2\pi} \int_0^{2\pi} e^{m \cos\theta} \, d\theta", "by definition")],
        numeric=lambda m: bessel_i(0, m),
        draws=lambda rng, size, m: exp(m * cos(VonMises(0, 0).sample(rng, size))),
    ),
    Result(
        "bessel.i0_derivative",
        "Derivative of the Bessel function",
        statement="The derivative of the modified Bessel function of order zero is that of order "
        "one.",
        given=[r"m \ge 0"],
        start=r"\frac{d}{dm} I_0(m)",
        steps=[
            Step(
                r"\frac{1}{2\pi} \int_0^{2\pi} e^{m \cos\theta} \cos\theta \, d\theta",
                "differentiate under the integral",
                by="bessel.i0",
            ),
            Step("I_1(m)", "that integral defines the function of order one"),
        ],
        numeric=lambda m: bessel_i(1, m),
    ),
    Result(
        "von_mises.pdf",
        "The von Mises distribution",
        statement="The von Mises density is periodic, and integrates to one over any whole turn.",
        given=[r"m \ge 0"],
        claims=[
            Density(
                _VON_MISES,
                [Step(r"\frac{\exp(m \cos(\theta - \theta_0))}{2\pi I_0(m)}", "by definition")],
                variables=r"\theta",
                law=lambda theta_0, m: VonMises(theta_0, m),
            ),
            Claim(
                rf"\int_c^{{c+2\pi}} {_VON_MISES} \, d\theta",
                [
                    Step(
                        r"\frac{1}{2\pi I_0(m)} \int_0^{2\pi} e^{m \cos t} \, dt",
                        "a periodic function has one integral over every period",
                    ),
                    Step("1", by="bessel.i0"),
                ],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "von_mises.mode",
        "Mode of the von Mises distribution",
        statement=r"At any positive concentration the density has one peak in each turn, at "
        r"$\theta_0$.",
        given=["m > 0"],
        claims=[
            Definition(
                r"\hat\theta",
                [Step(r"\theta_0", "the mode")],
                numeric=lambda theta_0, m: VonMises(theta_0, m).mode(),
            ),
            Maximum(
                r"\ln " + _VON_MISES,
                [
                    Step(r"m \cos(\theta - \theta_0) - \ln(2\pi I_0(m))", by="von_mises.pdf"),
                    Step(
                        r"m - \ln(2\pi I_0(m))",
                        "a cosine is at most 1, which it reaches once in a turn",
                        sign=r"\le",
                    ),
                ],
                variables=r"\theta",
                at=r"\hat\theta",
            ),
        ],
    ),
    Result(
        "von_mises.gaussian_limit",
        "The Gaussian limit of the von Mises",
        statement=r"As the concentration grows, the offset from $\theta_0$, taken within half a "
        r"turn and scaled by $\sqrt m$, becomes a standard Gaussian.",
        given=["m > 0"],
        claims=[
            Claim(
                r"\lim_{m \to \infty} \frac{1}{\sqrt m} \mathrm{VonMises}\left(\theta_0 "
                r"+ \frac{z}{\sqrt m} \mid \theta_0, m\right)",
                [
                    Step(
                        r"\left(\lim_{m \to \infty} \frac{e^m}{2\pi \sqrt m \, I_0(m)}\right) "
                        r"\exp\left(\lim_{m \to \infty} \left(\cos\left(\frac{z}{\sqrt m}\right) "
                        r"- 1\right) m\right)",
                        "multiply and divide by $e^m$",
                        by="von_mises.pdf",
                    ),
                    Step(
                        r"\frac{1}{\sqrt{2\pi}} e^{-z^2/2}",
                        r"$I_0(m)$ grows like $e^m/\sqrt{2\pi m}$; expand the cosine to second "
                        r"order",
                    ),
                ],
                says="The density of the scaled offset $z$ converges at every point, and so its "
                "distribution does.",
                numeric=lambda z: Gaussian(0, 1).density(z),
            ),
        ],
    ),
    Result(
        "von_mises.log_likelihood",
        "Log likelihood of the von Mises",
        statement="The log likelihood of independent angles depends on the direction through a "
        "sum of cosines.",
        given=[r"m \ge 0"],
        start=r"\ln \prod_{n=1}^N \mathrm{VonMises}(\theta_n \mid \theta_0, m)",
        steps=[
            Step(
                r"\sum_{n=1}^N \left(m \cos(\theta_n - \theta_0) - \ln(2\pi I_0(m))\right)",
                "the logarithm of a product is a sum",
                by="von_mises.pdf",
            ),
            Step(
                r"-N \ln(2\pi) - N \ln I_0(m) + m \sum_{n=1}^N \cos(\theta_n - \theta_0)",
                "the normaliser is the same for every angle",
            ),
        ],
        numeric=lambda theta_n, theta_0, m: VonMises(theta_0, m).log_likelihood(theta_n),
    ),
    Result(
        "von_mises.ml.direction",
        "Maximum-likelihood direction",
        statement="The likelihood is greatest in the direction of the average of the angles' unit "
        "vectors, unless that average is zero.",
        given=_MEANS,
        claims=[
            Definition(
                r"\theta_{ML}",
                [
                    Step(
                        r"\operatorname{atan2}(S, C)",
                        "the angle of the average, in its own quadrant",
                    )
                ],
                numeric=lambda theta_n: fit_von_mises(theta_n).mode(),
            ),
            Maximum(
                r"\frac1N \sum_{n=1}^N \cos(\theta_n - \phi)",
                [
                    Step(r"C \cos\phi + S \sin\phi", "the cosine of a difference"),
                    Step(
                        r"\sqrt{C^2 + S^2} \, \cos(\phi - \theta_{ML})",
                        "write the average in polar coordinates",
                    ),
                    Step(r"\sqrt{C^2 + S^2}", "a cosine is at most 1", sign=r"\le"),
                ],
                says=r"The log likelihood of a direction $\phi$ increases with",
                variables=r"\phi",
                at=r"\theta_{ML}",
            ),
        ],
    ),
    Result(
        "von_mises.ml.resultant",
        "The mean resultant length",
        statement="The average cosine about the fitted direction is the length of the average "
        "unit vector.",
        given=_FITTED,
        start=_AGREEMENT,
        steps=[
            Step(r"C \cos\theta_{ML} + S \sin\theta_{ML}", "the cosine of a difference"),
            Step(
                r"\frac{C^2 + S^2}{\sqrt{C^2 + S^2}}",
                "the fitted direction is that of the average",
                by="von_mises.ml.direction",
            ),
            Step(r"\sqrt{C^2 + S^2}", "cancel"),
        ],
        numeric=lambda theta_n: fit_von_mises(theta_n).mean_resultant_length(),
    ),
    Result(
        "von_mises.ml.concentration",
        "Maximum-likelihood concentration",
        statement="The fitted concentration makes the ratio of two Bessel functions equal to the "
        "average cosine. The ratio rises from 0 towards 1, "
        "so there is one such concentration, unless all the angles coincide.",
        given=["m > 0", *_FITTED],
        claims=[
            Claim(
                r"\frac1N \frac{\partial}{\partial m} \sum_{n=1}^N \ln \mathrm{VonMises}(\theta_n "
                r"\mid \theta_{ML}, m)",
                [
                    Step(
                        _AGREEMENT + r" - \frac{\partial}{\partial m} \ln I_0(m)",
                        by=Cite("von_mises.log_likelihood", {r"\theta_0": r"\theta_{ML}"}),
                    ),
                    Step(_AGREEMENT + r" - \frac{I_1(m)}{I_0(m)}", by="bessel.i0_derivative"),
                ],
                says="The maximum is where this slope vanishes:",
                numeric=lambda theta_n, m: bessel_ratio(fit_von_mises(theta_n).m) - bessel_ratio(m),
            ),
        ],
    ),
    Result(
        "von_mises.mixture",
        "Mixtures of von Mises distributions",
        statement="A weighted average of von Mises densities is a periodic density, and may have "
        "several peaks.",
        given=["w_k > 0", r"\sum_{k=1}^K w_k = 1", "m_k > 0", "c > 0"],
        claims=[
            Density(
                _MIXTURE,
                [
                    Step(
                        r"\frac{1}{2\pi} \sum_{k=1}^K \frac{w_k}{I_0(m_k)} \exp(m_k \cos(\theta "
                        r"- \phi_k))",
                        "each term is periodic",
                        by=Cite("von_mises.pdf", {"m": "m_k", r"\theta_0": r"\phi_k"}),
                    )
                ],
                variables=r"\theta",
                law=lambda w_k, phi_k, m_k: Mixture(w_k, list(map(VonMises, phi_k, m_k))),
            ),
            Claim(
                rf"\int_0^{{2\pi}} {_MIXTURE} \, d\theta",
                [
                    Step(
                        r"\sum_{k=1}^K w_k",
                        by=Cite("von_mises.pdf", {"m": "m_k", r"\theta_0": r"\phi_k", "c": "0"}),
                    ),
                    Step("1", "the weights add up to one"),
                ],
                says="It is normalised.",
            ),
            Claim(
                r"\frac12 \mathrm{VonMises}(\theta \mid 0, c) + \frac12 \mathrm{VonMises}(\theta "
                r"\mid \pi, c)",
                [
                    Step(
                        r"\frac{\cosh(c \cos\theta)}{2\pi I_0(c)}",
                        "half a turn changes the sign of a cosine",
                    )
                ],
                says=r"This mixture peaks at both 0 and $\pi$:",
            ),
        ],
    ),
)
