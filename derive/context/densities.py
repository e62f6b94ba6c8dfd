"""The named distributions: their spellings, parameters and densities."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Law:
    """A density in `x`. Its TeX may use `D`, the number of rows of `x`, and `C`, its columns.

    `parameters` pairs each symbol with its domain's name, and `support` names the domain of `x`,
    with `low` and `high` where the parameters bound it. `other` is the law that some authors mean
    by the same spelling.
    """

    name: str
    spellings: str
    parameters: tuple[tuple[str, str], ...]
    support: str
    density: str
    low: str = ""
    high: str = ""
    other: str = ""


def _law(
    name: str, spellings: str, parameters: str, support: str, density: str, **more: str
) -> Law:
    pairs = (parameter.split(":") for parameter in parameters.split())
    tex = name if name.startswith("\\") else rf"\mathrm{{{name}}}"
    return Law(tex, spellings, tuple((s, domain) for s, domain in pairs), support, density, **more)


LAWS = {
    law.name: law
    for law in (
        _law("Bern", "bern bernoulli ber", r"\mu:unit", "binary", r"\mu^x (1-\mu)^{1-x}"),
        _law(
            "Bin", "bin binomial binom", r"N:size \mu:unit", "count",
            r"\binom{N}{x} \mu^x (1-\mu)^{N-x}", high="N",
        ),
        _law(
            "BetBin", "betbin betabin betabinomial bb", "N:size a:positive b:positive", "count",
            r"\binom{N}{x} \frac{\mathrm{B}(x+a, N-x+b)}{\mathrm{B}(a,b)}", high="N",
        ),
        _law(
            "Cat", "cat categorical", r"\mu:simplex", "one_hot", r"\prod_{k=1}^D \mu_k^{x_k}"
        ),
        _law(
            "Mult", "mult multinomial multi mu", r"N:size \mu:simplex", "counts",
            r"N! \prod_{k=1}^D \frac{\mu_k^{x_k}}{x_k!}", high="N",
        ),
        _law(
            "Poisson", "poisson poiss pois poi po", r"\lambda:positive", "count",
            r"\frac{\lambda^x e^{-\lambda}}{x!}",
        ),
        _law(
            "Geom", "geom geo geometric", r"\mu:unit", "count", r"(1-\mu)^{x-1} \mu",
            low="1", other=r"\mathrm{GeomFailures}",
        ),
        _law("GeomFailures", "geomfailures", r"\mu:unit", "count", r"(1-\mu)^x \mu"),
        _law(
            r"\mathcal{U}", r"\mathcal{U} u unif uniform", "a:real b:real", "real",
            r"\frac{1}{b-a}", low="a", high="b",
        ),
        _law(
            "Exp", "exp exponential expon", r"\lambda:positive", "positive",
            r"\lambda e^{-\lambda x}", other=r"\mathrm{ExpScale}",
        ),
        _law("ExpScale", "expscale", "s:positive", "positive", r"\frac{e^{-x/s}}{s}"),
        _law(
            "Beta", "beta bet", "a:positive b:positive", "unit",
            r"\frac{\Gamma(a+b)}{\Gamma(a)\Gamma(b)} x^{a-1} (1-x)^{b-1}",
        ),
        _law(
            "Dir", "dir dirichlet", r"\alpha:positives", "simplex",
            r"\Gamma(\sum_{k=1}^D \alpha_k)"
            r" \prod_{k=1}^D \frac{x_k^{\alpha_k-1}}{\Gamma(\alpha_k)}",
        ),
        _law(
            r"\mathcal{N}", r"\mathcal{N} n norm gaussian mvn multi_normal multinormal",
            r"\mu:location \Sigma:covariance", "location",
            r"(2\pi)^{-D/2} \det(\Sigma)^{-1/2} \exp(-\frac12 "
            r"(x-\mu)^\top \Sigma^{-1} (x-\mu))",
        ),
        _law(
            "Normal", "normal", r"\mu:real \sigma:positive", "real",
            r"\frac{1}{\sqrt{2\pi} \sigma} \exp(-\frac{(x-\mu)^2}{2\sigma^2})",
            other=r"\mathcal{N}",
        ),
        _law(
            r"\mathcal{MN}", r"\mathcal{MN} mn", "M:location U:covariance V:covariance", "location",
            r"(2\pi)^{-DC/2} \det(V)^{-D/2} \det(U)^{-C/2}"
            r" \exp(-\frac12 \operatorname{tr}(V^{-1} (x-M)^\top U^{-1} (x-M)))",
        ),
        _law(
            "Gam", "gam gamma ga", "a:positive b:positive", "positive",
            r"\frac{b^a}{\Gamma(a)} x^{a-1} e^{-bx}", other=r"\mathrm{GamScale}",
        ),
        _law(
            "GamScale", "gamscale", "a:positive s:positive", "positive",
            r"\frac{x^{a-1} e^{-x/s}}{\Gamma(a) s^a}",
        ),
        _law(
            "InvGam", "invgam invgamma inv-gamma inv_gamma ig inversegamma",
            "a:positive b:positive", "positive", r"\frac{b^a}{\Gamma(a)} x^{-a-1} e^{-b/x}",
        ),
        _law(
            "ChiSq", "chisq chi2 chi_square", r"\nu:positive", "positive",
            r"\frac{x^{\nu/2-1} e^{-x/2}}{2^{\nu/2} \Gamma(\nu/2)}",
        ),
        _law(
            "Laplace", "laplace lap", r"\mu:real b:positive", "real",
            r"\frac{1}{2b} \exp(-\frac{|x-\mu|}{b})",
        ),
        _law(
            "LogNormal", "lognormal logn log-normal", r"\mu:real v:positive", "positive",
            r"\frac{1}{x \sqrt{2\pi v}} \exp(-\frac{(\ln(x)-\mu)^2}{2v})",
        ),
        _law(
            "Pareto", "pareto", "m:positive a:positive", "positive", r"\frac{a m^a}{x^{a+1}}",
            low="m", other=r"\mathrm{ParetoShapeFirst}",
        ),
        _law(
            "ParetoShapeFirst", "paretoshapefirst", "a:positive m:positive", "positive",
            r"\frac{a m^a}{x^{a+1}}", low="m",
        ),
        _law(
            "Cauchy", "cauchy", r"\mu:real s:positive", "real", r"\frac{s}{\pi (s^2 + (x-\mu)^2)}"
        ),
        _law(
            "St", "st student", r"\mu:location \Lambda:covariance \nu:positive", "location",
            r"\frac{\Gamma((\nu+D)/2) \det(\Lambda)^{1/2}}{\Gamma(\nu/2) (\pi\nu)^{D/2}}"
            r" (1 + \frac{(x-\mu)^\top \Lambda (x-\mu)}{\nu})^{-(\nu+D)/2}",
        ),
        _law(
            "StScale", r"stscale \mathcal{T}", r"\mu:location \Sigma:covariance \nu:positive",
            "location",
            r"\frac{\Gamma((\nu+D)/2) \det(\Sigma)^{-1/2}}{\Gamma(\nu/2) (\pi\nu)^{D/2}}"
            r" (1 + \frac{(x-\mu)^\top \Sigma^{-1} (x-\mu)}{\nu})^{-(\nu+D)/2}",
        ),
        _law(
            r"\mathcal{W}", r"\mathcal{W} wishart wi wish", r"W:covariance \nu:degrees",
            "covariance",
            r"\frac{\det(x)^{(\nu-D-1)/2} \exp(-\frac12 \operatorname{tr}(W^{-1} x))}"
            r"{\det(W)^{\nu/2} 2^{\nu D/2} \Gamma_D(\nu/2)}",
        ),
        _law(
            "IW", r"iw \mathcal{IW} invwishart inv-wishart inv_wishart",
            r"\Psi:covariance \nu:degrees", "covariance",
            r"\frac{\det(\Psi)^{\nu/2} \exp(-\frac12 \operatorname{tr}(\Psi x^{-1}))}"
            r"{\det(x)^{(\nu+D+1)/2} 2^{\nu D/2} \Gamma_D(\nu/2)}",
        ),
        _law(
            "VonMises", "vonmises vm von_mises", r"\mu:real m:positive", "real",
            r"\frac{\exp(m \cos(x-\mu))}{2\pi I_0(m)}", low=r"\mu-\pi", high=r"\mu+\pi",
        ),
    )
}  # fmt: skip

# Laws of a pair (x, y), each a product of two of the above.
PAIRED = {
    r"\mathrm{NG}": (
        r"ng normalgamma normal-gamma \mathcal{NG}",
        (r"\mu", r"\beta", "a", "b"),
        r"\mathcal{N}(x \mid \mu, (y \beta)^{-1}) \mathrm{Gam}(y \mid a, b)",
    ),
    r"\mathrm{NW}": (
        r"nw normalwishart normal-wishart \mathcal{NW}",
        (r"\mu", r"\beta", "W", r"\nu"),
        r"\mathcal{N}(x \mid \mu, (\beta y)^{-1}) \mathcal{W}(y \mid W, \nu)",
    ),
}

GAUSSIAN = r"\mathcal{N}"
_BY_SPELLING = {spelling: law.name for law in LAWS.values() for spelling in law.spellings.split()}
_BY_SPELLING |= {spelling: name for name, entry in PAIRED.items() for spelling in entry[0].split()}


def law_named(name: str) -> str | None:
    """The law that a symbol's name spells."""
    if name.startswith((r"\mathrm{", r"\text{")):
        return _BY_SPELLING.get(name[name.index("{") + 1 : -1].lower().replace(" ", ""))
    return _BY_SPELLING.get(name.lower() if name in ("N", "U") else name if "{" in name else "")
