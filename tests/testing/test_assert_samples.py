import math

import numpy as np
import pytest
from scipy import stats

from derive.context.densities import LAWS
from derive.testing import (
    Covariance,
    Integer,
    Real,
    Simplex,
    UnusableTruth,
    Vector,
    assert_matches,
    assert_samples,
)
from derive.testing.laws import SAMPLERS
from derive.testing.statistics import compare, statistics

LINE, POSITIVE, UNIT = Real(-5, 5), Real(0.5, 5, log=True), Real(0.1, 0.9)
PAIR, COUNT = Vector(2, LINE), Integer(1, 12)
STANDARD = r"x \sim \mathcal N(0, 1)"
GAUSSIAN = r"x \sim \mathcal N(\mu, \Sigma)", {r"\mu": PAIR, r"\Sigma": Covariance(2)}

# Each law as SciPy has it, the domain of a point, and those of its parameters.
SCIPY = {
    r"\mathrm{Bern}": (stats.bernoulli, Integer(0, 1), UNIT),
    r"\mathrm{Bin}": (stats.binom, Integer(0, 1), COUNT, UNIT),
    r"\mathrm{BetBin}": (stats.betabinom, Integer(0, 1), COUNT, POSITIVE, POSITIVE),
    r"\mathrm{Cat}": (lambda p: stats.multinomial(1, p), None, Simplex(3)),
    r"\mathrm{Mult}": (stats.multinomial, None, COUNT, Simplex(3)),
    r"\mathrm{Poisson}": (stats.poisson, COUNT, POSITIVE),
    r"\mathrm{Geom}": (stats.geom, COUNT, UNIT),
    r"\mathrm{GeomFailures}": (lambda p: stats.geom(p, -1), COUNT, UNIT),
    r"\mathcal{U}": (lambda a, b: stats.uniform(a, b - a), LINE, Real(-3, 0), POSITIVE),
    r"\mathrm{Exp}": (lambda rate: stats.expon(0, 1 / rate), POSITIVE, POSITIVE),
    r"\mathrm{ExpScale}": (lambda s: stats.expon(0, s), POSITIVE, POSITIVE),
    r"\mathrm{Beta}": (stats.beta, UNIT, POSITIVE, POSITIVE),
    r"\mathrm{Dir}": (stats.dirichlet, Simplex(3), Vector(3, POSITIVE)),
    r"\mathcal{N}": (stats.multivariate_normal, PAIR, PAIR, Covariance(2)),
    r"\mathrm{Normal}": (stats.norm, LINE, LINE, POSITIVE),
    r"\mathcal{MN}": (stats.matrix_normal, *[Vector(2, PAIR)] * 2, *[Covariance(2, 1)] * 2),
    r"\mathrm{Gam}": (lambda a, b: stats.gamma(a, 0, 1 / b), POSITIVE, POSITIVE, POSITIVE),
    r"\mathrm{GamScale}": (lambda a, s: stats.gamma(a, 0, s), POSITIVE, POSITIVE, POSITIVE),
    r"\mathrm{InvGam}": (lambda a, b: stats.invgamma(a, 0, b), POSITIVE, POSITIVE, POSITIVE),
    r"\mathrm{ChiSq}": (stats.chi2, POSITIVE, POSITIVE),
    r"\mathrm{Laplace}": (stats.laplace, LINE, LINE, POSITIVE),
    r"\mathrm{LogNormal}": (lambda m, v: stats.lognorm(v**0.5, 0, math.exp(m)), UNIT, LINE, UNIT),
    r"\mathrm{Pareto}": (lambda m, a: stats.pareto(a, 0, m), POSITIVE, POSITIVE, POSITIVE),
    r"\mathrm{ParetoShapeFirst}": (lambda a, m: stats.pareto(a, 0, m), *[POSITIVE] * 3),
    r"\mathrm{Cauchy}": (stats.cauchy, LINE, LINE, POSITIVE),
    r"\mathrm{St}": (lambda m, p, nu: stats.t(nu, m, p**-0.5), LINE, LINE, POSITIVE, POSITIVE),
    r"\mathrm{StScale}": (stats.multivariate_t, PAIR, PAIR, Covariance(2), POSITIVE),
    r"\mathcal{W}": (lambda w, nu: stats.wishart(nu, w), *[Covariance(2)] * 2, Real(2, 9)),
    r"\mathrm{IW}": (lambda w, nu: stats.invwishart(nu, w), *[Covariance(2)] * 2, Real(2, 9)),
    r"\mathrm{VonMises}": (lambda mu, m: stats.vonmises(m, mu), LINE, LINE, POSITIVE),
}


def message(sampler, *args, **options):
    with pytest.raises(AssertionError) as caught:
        assert_samples(sampler, *args, **options)
    return str(caught.value)


def test_every_sampler_is_of_a_named_law_and_is_compared_with_scipy():
    assert SAMPLERS.keys() == SCIPY.keys() <= LAWS.keys()


@pytest.mark.parametrize("name", SCIPY)
def test_a_law_s_draws_and_density_are_those_of_one_scipy_law(name):
    family, point, *parameters = SCIPY[name]
    # Subscripts keep the reader from guessing a parametrisation by the letters.
    domains = {f"u_{k}": domain for k, domain in enumerate(parameters)}
    listed = ", ".join(domains)

    def draw(rng, size, *values):
        return family(*values).rvs(size=size, random_state=rng)

    def skewed(rng, size, *values):
        """Draws that are all possible, but without the fifth whose first entry is least."""
        draws = draw(rng, size + size // 4, *values)
        order = np.argsort(draws.reshape(len(draws), -1)[:, 0])
        return rng.permutation(draws[order[-size:]])

    def density(x, *values):
        law = family(*values)
        return law.pdf(x) if hasattr(law, "pdf") else law.pmf(x)

    assert_samples(draw, rf"x \sim {name}({listed})", domains, effort=0.05)
    with pytest.raises(AssertionError, match="for a sound sampler"):
        assert_samples(skewed, rf"x \sim {name}({listed})", domains, effort=0.05)
    if point:
        assert_matches(density, rf"{name}(z \mid {listed})", {"z": point, **domains}, effort=0.01)


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        (lambda rng, n: rng.normal(0, 1.06, n), "times the spread"),
        (lambda rng, n: rng.normal(0.06, 1, n), "is shifted by 0.0"),
        (lambda rng, n: rng.standard_t(12, n), "tails are too heavy"),
        (lambda rng, n: rng.normal(size=n).clip(-3, 3), "in 0.000% of"),
        (lambda rng, n: np.sort(rng.normal(size=n)), "not independent"),
        (lambda rng, n: np.append(rng.normal(size=n - 1), np.nan), "1 of 100000 draws"),
        (lambda rng, n: rng.normal(size=(n, 2)), "the shape (100000, 2) in place of (100000,)"),
        (lambda rng, n: rng.normal(0, -1, n), "raises ValueError"),
        (lambda rng, n: None, "not real numbers"),
    ],
)
def test_a_faulty_scalar_sampler_is_caught_and_described(sampler, expected):
    assert expected in message(sampler, STANDARD)


def test_right_marginals_with_wrong_dependence_are_caught():
    def uncorrelated(rng, size, mu, sigma):
        return rng.normal(mu, np.sqrt(sigma.diagonal()), (size, 2))

    def tied_signs(rng, size):
        x = rng.normal(size=size)
        return np.stack([x, x * rng.choice([-1, 1], size)], axis=1)

    assert "dependence between entries" in message(uncorrelated, *GAUSSIAN)
    assert "dependence between entries" in message(tied_signs, r"x \sim \mathcal N(0, I_2)")


def test_a_coin_that_is_two_per_cent_off_is_caught():
    message(lambda rng, n: rng.random(n) < 0.52, r"\mathrm{Bern}(0.5)")


def test_a_fault_at_one_end_of_the_domain_is_caught():
    def capped(rng, size, rate):
        return rng.poisson(min(rate, 99), size)

    assert "λ = 100.0" in message(
        capped, r"k \sim \mathrm{Poisson}(\lambda)", {r"\lambda": Real(1, 100)}
    )


@pytest.mark.parametrize(
    ("sampler", "law"),
    [
        (lambda rng, n: np.append(rng.exponential(size=n - 1), -1e-9), r"\mathrm{Exp}(1)"),
        (lambda rng, n: rng.geometric(0.5, n) - 1, r"\mathrm{Geom}(0.5)"),
        (lambda rng, n: rng.poisson(3, n) + 1e-3, r"\mathrm{Poisson}(3)"),
        (lambda rng, n: np.append(rng.binomial(40, 0.1, n - 1), 41), r"\mathrm{Bin}(40, 0.1)"),
    ],
)
def test_one_draw_outside_the_support_is_a_defect(sampler, law):
    assert "impossible" in message(sampler, rf"x \sim {law}", effort=0.05)


def dirichlet_in_logs(rng, size, alpha):
    shape = size, len(alpha)
    logs = np.log(rng.gamma(alpha + 1, size=shape)) + np.log(rng.random(shape)) / alpha
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_rounding_onto_the_edge_of_the_support_is_no_defect(kind):
    def draw(rng, size, alpha):
        return dirichlet_in_logs(rng, size, alpha).astype(kind)

    domains = {r"\alpha": Vector(3, Real(0.01, 100, log=True))}
    assert_samples(draw, r"x \sim \mathrm{Dir}(\alpha)", domains, effort=0.3)


@pytest.mark.parametrize(("length", "high", "seed"), [(3, 0.01, 1), (4, 1, 0)])
def test_shares_below_a_rounding_of_1_are_no_evidence_in_any_statistic(length, high, seed):
    law = r"x \sim \mathrm{Dir}(\alpha)", {r"\alpha": Vector(length, Real(1e-4, high, log=True))}
    assert_samples(dirichlet_in_logs, *law, seed=seed)
    assert "sound sampler" in message(lambda r, n, a: dirichlet_in_logs(r, n, 2 * a), *law)


def test_the_bound_on_false_alarms_holds_where_it_can_be_counted():
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(150):
        pilot, sample, truth = rng.poisson(3, (3, 2, 300)).astype(float)
        gaps = compare(statistics(pilot, ["a", "b"], np.float64, rng), pilot, sample, truth)
        alarms += min(gap.log_chance for gap in gaps) < math.log(0.5)
    assert alarms <= 10


@pytest.mark.parametrize(
    ("law", "reason"),
    [
        ("v^2", "not a named law"),
        (r"x \sim \mathrm{Zipf}(v)", "not a named law"),
        (r"x \sim \mathcal N(m, v)", "no domain for m"),
        (r"x \sim \mathcal N(0, -v)", "is no law at v = "),
        (r"x \sim \mathcal N(0, vI)", "no domain gives"),
    ],
)
def test_a_law_that_cannot_be_drawn_from_never_passes(law, reason):
    with pytest.raises(UnusableTruth, match=reason):
        assert_samples(lambda rng, size, v: rng.normal(size=size), law, {"v": POSITIVE})
