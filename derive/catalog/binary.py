"""Binary variables: the Bernoulli, binomial and beta distributions."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.domains import Integer, Real
from derive.derivations.result import Cite, Claim, Density, Result, Step
from numeric import Bernoulli, Beta, Binomial, Finite
from numeric.conjugate import sequentially, update_beta
from numeric.monte_carlo import paired_spread, posterior_draws
from numeric.special import beta_function, gamma_function

_CHANCE = r"0 < \mu < 1"
_TRIALS = [_CHANCE, r"x_n \overset{\text{iid}}{\sim} \mathrm{Bern}(\mu)", r"m = \sum_{n=1}^N x_n"]
_SHAPES = ["a > 0", "b > 0"]


RESULTS = (
    Result(
        "bernoulli.pmf",
        "The Bernoulli distribution",
        statement=r"One formula gives the chance of either outcome of a trial that succeeds with "
        r"probability $\mu$, and the two chances add up to one.",
        given=[_CHANCE, r"x \in \{0, 1\}"],
        claims=[
            Density(
                r"\mathrm{Bern}(x \mid \mu)",
                [
                    Step(
                        r"\mu^x (1-\mu)^{1-x}",
                        "the exponents switch one factor on and the other off",
                    )
                ],
                variables="x",
                law=lambda mu: Bernoulli(mu),
            ),
            Claim(
                r"\sum_{x=0}^1 \mathrm{Bern}(x \mid \mu)",
                [Step(r"(1-\mu) + \mu", "write out both terms"), Step("1", "cancel")],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "bernoulli.mean",
        "Mean of the Bernoulli distribution",
        statement="The mean of a trial is its chance of success.",
        given=[_CHANCE, r"x \sim \mathrm{Bern}(\mu)"],
        start=r"\mathbb E[x]",
        steps=[
            Step(
                r"\sum_{x=0}^1 x \, \mu^x (1-\mu)^{1-x}",
                "weigh each value by its chance",
                by="bernoulli.pmf",
            ),
            Step(r"\mu", "only a success contributes"),
        ],
        numeric=lambda mu: Bernoulli(mu).mean(),
        draws=lambda rng, size, mu: Bernoulli(mu).sample(rng, size),
    ),
    Result(
        "moments.variance",
        "Variance from the first two moments",
        statement="A variance is the mean of the square less the square of the mean.",
        given=[r"\mathbb E[x^2] < \infty"],
        start=r"\operatorname{var}[x]",
        steps=[
            Step(r"\mathbb E[(x - \mathbb E[x])^2]", "the definition of variance"),
            Step(r"\mathbb E[x^2 - 2 x \, \mathbb E[x] + \mathbb E[x]^2]", "expand the square"),
            Step(
                r"\mathbb E[x^2] - \mathbb E[x]^2",
                "expectation is linear, and the mean is a constant",
            ),
        ],
        claims=[
            Claim(
                r"\frac1N \sum_{n=1}^N \left(v_n - \frac1N \sum_{j=1}^N v_j\right)^2",
                [
                    Step(
                        r"\frac1N \sum_{n=1}^N v_n^2 - \left(\frac1N \sum_{n=1}^N v_n\right)^2",
                        "the same expansion",
                    )
                ],
                says="For instance, when $x$ is picked at random from $N$ values:",
                numeric=lambda v_n: Finite(v_n, (v_n * 0 + 1) / len(v_n)).variance(),
                draws=lambda rng, size, v_n: paired_spread(rng.choice(v_n, 2 * size)),
            ),
        ],
    ),
    Result(
        "bernoulli.variance",
        "Variance of the Bernoulli distribution",
        statement="The variance of a trial is the product of its two chances.",
        given=[_CHANCE, r"x \sim \mathrm{Bern}(\mu)"],
        start=r"\operatorname{var}[x]",
        steps=[
            Step(r"\mathbb E[x^2] - \mathbb E[x]^2", by="moments.variance"),
            Step(r"\mu - \mu^2", "0 and 1 are their own squares", by="bernoulli.mean"),
            Step(r"\mu (1-\mu)", "factorise"),
        ],
        numeric=lambda mu: Bernoulli(mu).variance(),
        draws=lambda rng, size, mu: paired_spread(Bernoulli(mu).sample(rng, 2 * size)),
    ),
    Result(
        "binomial.pmf",
        "The binomial distribution",
        statement="The chance of $m$ successes in $N$ independent trials is that of one such "
        "sequence, times the number of such sequences.",
        given=[_CHANCE, r"m \in \mathbb N", r"m \le N"],
        ranges={"m": Integer(0, 20), "N": Integer(20, 200)},
        claims=[
            Density(
                r"\mathrm{Bin}(m \mid N, \mu)",
                [
                    Step(
                        r"\binom{N}{m} \mu^m (1-\mu)^{N-m}",
                        "choose which $m$ of the trials succeed",
                    )
                ],
                variables="m",
                law=lambda N, mu: Binomial(N, mu),
                draws=lambda rng, size, N, mu: Bernoulli(mu).sample(rng, (size, N)).sum(axis=1),
            ),
            Claim(
                r"\mu \, \mathrm{Bin}(m-1 \mid N, \mu) + (1-\mu) \, \mathrm{Bin}(m \mid N, \mu)",
                [
                    Step(
                        r"\left(\binom{N}{m-1} + \binom{N}{m}\right) \mu^m (1-\mu)^{N+1-m}",
                        "both terms have the same powers",
                    ),
                    Step(r"\mathrm{Bin}(m \mid N+1, \mu)", "Pascal's rule"),
                ],
                says="By induction it is right, since one more trial either succeeds or fails.",
            ),
            Claim(
                r"\sum_{m=0}^N \binom{N}{m} \mu^m (1-\mu)^{N-m}",
                [Step(r"(\mu + 1 - \mu)^N", "the binomial theorem"), Step("1", "cancel")],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "binomial.mean",
        "Mean of the binomial distribution",
        statement=r"Each of $N$ trials adds $\mu$ to the expected number of successes.",
        given=_TRIALS,
        start=r"\mathbb E[m]",
        steps=[
            Step(r"\sum_{n=1}^N \mathbb E[x_n]", "expectation is linear"),
            Step(r"N \mu", by=Cite("bernoulli.mean", {"x": "x_n"})),
        ],
        numeric=lambda N, mu: Binomial(N, mu).mean(),
        draws=lambda rng, size, N, mu: Binomial(N, mu).sample(rng, size),
    ),
    Result(
        "binomial.variance",
        "Variance of the binomial distribution",
        statement="The variance of the number of successes is $N$ times that of one trial.",
        given=_TRIALS,
        start=r"\operatorname{var}[m]",
        steps=[
            Step(r"\sum_{n=1}^N \operatorname{var}[x_n]", "variances of independent terms add"),
            Step(r"N \mu (1-\mu)", by=Cite("bernoulli.variance", {"x": "x_n"})),
        ],
        numeric=lambda N, mu: Binomial(N, mu).variance(),
        draws=lambda rng, size, N, mu: paired_spread(Binomial(N, mu).sample(rng, 2 * size)),
    ),
    Result(
        "gamma_function.definition",
        "The gamma function",
        statement="For a positive argument the gamma function is Euler's integral.",
        given=["x > 0"],
        ranges={"x": Real(0.5, 50, log=True)},
        start=r"\Gamma(x)",
        steps=[
            Step(r"\int_0^\infty u^{x-1} e^{-u} \, du", "by definition; it converges at both ends")
        ],
        numeric=lambda x: gamma_function(x),
        draws=lambda rng, size, x: rng.standard_exponential(size) ** (x - 1),
    ),
    Result(
        "gamma_function.recurrence",
        "Recurrence of the gamma function",
        statement="Adding one to the argument multiplies the gamma function by the argument.",
        given=["x > 0"],
        start=r"\Gamma(x+1)",
        steps=[
            Step(
                r"\int_0^\infty u^x e^{-u} \, du",
                by=Cite("gamma_function.definition", {"x": "x+1"}),
            ),
            Step(
                r"x \int_0^\infty u^{x-1} e^{-u} \, du",
                "integrate by parts; the boundary term vanishes at both ends",
            ),
            Step(r"x \, \Gamma(x)", by="gamma_function.definition"),
        ],
        numeric=lambda x: gamma_function(x + 1),
    ),
    Result(
        "beta.integral",
        "The beta integral",
        statement="The integral that normalises the beta distribution is a ratio of gamma "
        "functions.",
        given=_SHAPES,
        start=r"\int_0^1 \mu^{a-1} (1-\mu)^{b-1} \, d\mu",
        steps=[
            Step(
                r"\frac{\int_0^\infty t^{a+b-1} e^{-t} \, dt \int_0^1 \mu^{a-1} (1-\mu)^{b-1} \, "
                r"d\mu}{\Gamma(a+b)}",
                "multiply and divide by the same number",
                by=Cite("gamma_function.definition", {"x": "a+b"}),
            ),
            Step(
                r"\frac{\int_0^\infty u^{a-1} e^{-u} \, du \int_0^\infty v^{b-1} e^{-v} \, "
                r"dv}{\Gamma(a+b)}",
                r"write $u$ for $t\mu$ and $v$ for $t(1-\mu)$; the Jacobian is $t$",
            ),
            Step(
                r"\frac{\Gamma(a) \Gamma(b)}{\Gamma(a+b)}",
                by=Cite("gamma_function.definition", {"x": "a"}),
            ),
        ],
        numeric=lambda a, b: beta_function(a, b),
    ),
    Result(
        "beta.pdf",
        "The beta distribution",
        statement="The beta density has the shape of a Bernoulli likelihood, and integrates to "
        "one over the unit interval.",
        given=[*_SHAPES, _CHANCE],
        claims=[
            Density(
                r"\mathrm{Beta}(\mu \mid a, b)",
                [
                    Step(
                        r"\frac{\Gamma(a+b)}{\Gamma(a) \Gamma(b)} \mu^{a-1} (1-\mu)^{b-1}",
                        "by definition",
                    )
                ],
                variables=r"\mu",
                law=lambda a, b: Beta(a, b),
            ),
            Claim(
                r"\int_0^1 \mathrm{Beta}(\mu \mid a, b) \, d\mu",
                [
                    Step(
                        r"\frac{\Gamma(a+b)}{\Gamma(a) \Gamma(b)} \int_0^1 \mu^{a-1} "
                        r"(1-\mu)^{b-1} \, d\mu",
                        "take the constant out",
                    ),
                    Step("1", by="beta.integral"),
                ],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "beta.mean",
        "Mean of the beta distribution",
        statement="The mean is the share that $a$ has in the sum of the two parameters.",
        given=[*_SHAPES, r"x \sim \mathrm{Beta}(a, b)"],
        start=r"\mathbb E[x]",
        steps=[
            Step(
                r"\frac{\Gamma(a+b)}{\Gamma(a) \Gamma(b)} \int_0^1 x^a (1-x)^{b-1} \, dx",
                "the extra $x$ raises one exponent",
                by=Cite("beta.pdf", {r"\mu": "x"}),
            ),
            Step(
                r"\frac{\Gamma(a+b)}{\Gamma(a) \Gamma(b)} \frac{\Gamma(a+1) "
                r"\Gamma(b)}{\Gamma(a+b+1)}",
                by=Cite("beta.integral", {"a": "a+1"}),
            ),
            Step(r"\frac{a}{a+b}", by=Cite("gamma_function.recurrence", {"x": "a"})),
        ],
        numeric=lambda a, b: Beta(a, b).mean(),
        draws=lambda rng, size, a, b: Beta(a, b).sample(rng, size),
    ),
    Result(
        "beta.variance",
        "Variance of the beta distribution",
        statement="At a fixed mean, the variance shrinks as the sum of the parameters grows.",
        given=[*_SHAPES, r"x \sim \mathrm{Beta}(a, b)"],
        start=r"\operatorname{var}[x]",
        steps=[
            Step(r"\mathbb E[x^2] - \mathbb E[x]^2", by="moments.variance"),
            Step(
                r"\frac{\Gamma(a+b)}{\Gamma(a) \Gamma(b)} \frac{\Gamma(a+2) "
                r"\Gamma(b)}{\Gamma(a+b+2)} - \frac{a^2}{(a+b)^2}",
                by=[Cite("beta.integral", {"a": "a+2"}), "beta.mean"],
            ),
            Step(
                r"\frac{a (a+1)}{(a+b) (a+b+1)} - \frac{a^2}{(a+b)^2}",
                by=Cite("gamma_function.recurrence", {"x": "a"}),
            ),
            Step(r"\frac{a b}{(a+b)^2 (a+b+1)}", "over a common denominator"),
        ],
        numeric=lambda a, b: Beta(a, b).variance(),
        draws=lambda rng, size, a, b: paired_spread(Beta(a, b).sample(rng, 2 * size)),
    ),
    Result(
        "beta.posterior",
        "Posterior of a Bernoulli mean",
        statement="A beta prior times a Bernoulli likelihood is again a beta density: the $m$ "
        "ones are added to $a$, and the zeros to $b$.",
        given=[*_SHAPES, _CHANCE, r"x_n \in \{0, 1\}", r"m = \sum_{n=1}^N x_n"],
        claims=[
            Density(
                r"\mathrm{Beta}(\mu \mid a, b) \prod_{n=1}^N \mathrm{Bern}(x_n \mid \mu)",
                [
                    Step(
                        r"\mu^{a-1} (1-\mu)^{b-1} \prod_{n=1}^N \mu^{x_n} (1-\mu)^{1-x_n}",
                        "drop the constant",
                        by=["beta.pdf", Cite("bernoulli.pmf", {"x": "x_n"})],
                        sign=r"\propto",
                    ),
                    Step(r"\mu^{a+m-1} (1-\mu)^{b+N-m-1}", "add the exponents"),
                    Step(
                        r"\mathrm{Beta}(\mu \mid a+m, b+N-m)",
                        "recognise the kernel",
                        sign=r"\propto",
                    ),
                ],
                variables=r"\mu",
                law=lambda a, b, x_n: update_beta(Beta(a, b), x_n),
                draws=lambda rng, size, a, b, x_n: posterior_draws(
                    rng,
                    size,
                    Beta(a, b).sample,
                    lambda mu: Bernoulli(mu).log_likelihood(x_n[:, None]),
                ),
            ),
        ],
    ),
    Result(
        "bayes.sequential",
        "Sequential Bayesian updating",
        statement=r"Let $f$ be a prior, and $L$ the likelihood of one of $N$ points that are "
        r"independent given $\theta$. "
        "Taking the posterior $g$ of all but the last point as the prior for the last gives the "
        "posterior of all the points.",
        given=[
            *_SHAPES,
            _CHANCE,
            r"z_n \in \{0, 1\}",
            r"f(\theta) > 0",
            r"L(x, \theta) > 0",
            r"Z = \int f(\theta) \prod_{n=1}^{N-1} L(x_n, \theta) \, d\theta",
            r"g(\theta) = \frac{1}{Z} f(\theta) \prod_{n=1}^{N-1} L(x_n, \theta)",
        ],
        start=r"\frac{g(\theta) L(x_N, \theta)}{\int g(\theta) L(x_N, \theta) \, d\theta}",
        steps=[
            Step(
                r"\frac{\frac{1}{Z} f(\theta) \prod_{n=1}^N L(x_n, \theta)}{\frac{1}{Z} "
                r"\int f(\theta) \prod_{n=1}^N L(x_n, \theta) \, d\theta}",
                "the last point's factor joins the product",
            ),
            Step(
                r"\frac{f(\theta) \prod_{n=1}^N L(x_n, \theta)}{\int f(\theta) \prod_{n=1}^N "
                r"L(x_n, \theta) \, d\theta}",
                "the earlier normaliser cancels",
            ),
        ],
        claims=[
            Density(
                r"\mathrm{Beta}\left(\mu \mid a + \sum_{n=1}^{N-1} z_n, b + \sum_{n=1}^{N-1} (1 "
                r"- z_n)\right) \mathrm{Bern}(z_N \mid \mu)",
                [
                    Step(
                        r"\mathrm{Beta}\left(\mu \mid a + \sum_{n=1}^N z_n, b + \sum_{n=1}^N (1 "
                        r"- z_n)\right)",
                        "the last point adds one to $a$ or to $b$",
                        by=Cite("beta.posterior", {"x_n": "z_n"}),
                        sign=r"\propto",
                    )
                ],
                says="For instance, with Bernoulli data and a beta prior,",
                variables=r"\mu",
                law=lambda a, b, z_n: list(sequentially(update_beta, Beta(a, b), z_n))[-1],
            ),
        ],
    ),
)
