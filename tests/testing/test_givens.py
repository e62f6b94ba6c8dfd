"""Whatever is given is used as it is stated, or refused."""

import numpy as np
import pytest
from scipy import stats

from derive.testing import (
    Covariance,
    Integer,
    Real,
    UnusableTruth,
    Vector,
    assert_gradient,
    assert_matches,
    assert_samples,
)

LINE = Real(-5, 5)
DOMAINS = {"x": LINE, r"\mu_0": LINE, "m": Integer(-3, 9), "v": Vector(3, LINE), "S": Covariance(2)}
STANDARD = r"x \sim \mathcal N(0, 1)"
CUT = {"a": Real(-1, 1.5)}


@pytest.mark.parametrize(
    ("given", "holds"),
    [
        (r"x \in (0, 1]", lambda x, **_: 0 < x <= 1),
        (r"x \notin [-1, 1]", lambda x, **_: abs(x) > 1),
        (r"x \in \mathbb R_{>0}", lambda x, **_: x > 0),
        (r"\mu_0, x > 0", lambda x, mu, **_: min(x, mu) > 0),
        (r"c = 2\mu_0 \text{ and } x > c", lambda x, mu, **_: x > 2 * mu),
        (r"m \in \{2, 7\}", lambda m, **_: m in (2, 7)),
        (r"m \in \{1, \dots, 4\}", lambda m, **_: 1 <= m <= 4),
        (r"m \in \mathbb N", lambda m, **_: m >= 0),
        (r"m/2 \in \mathbb Z", lambda m, **_: m % 2 == 0),
        (r"m \le N", lambda m, **_: m <= 3),
        ("m := 4", lambda m, **_: m == 4),
        ("v_1 = 0", lambda v, **_: v[0] == 0),
        (r"v \in [0, \infty)^3", lambda v, **_: v.min() >= 0),
        (r"v_i > 0 \text{ for } i = 1, \dots, N", lambda v, **_: v.min() > 0),
        (r"v_1, \dots, v_N > 0", lambda v, **_: v.min() > 0),
        (r"v_i > 0 \quad \forall i", lambda v, **_: v.min() > 0),
        (r"\forall i, v_i > 0", lambda v, **_: v.min() > 0),
    ],
)
def test_a_relation_restricts_the_points(given, holds):
    def function(x, mu, m, v, _):
        return v.sum() if holds(x=x, mu=mu, m=m, v=v) else np.nan

    truth = r"\sum_{n=1}^N v_n"
    assert assert_matches(function, truth, DOMAINS, given=given, effort=0.1).points > 10
    with pytest.raises(AssertionError):
        assert_matches(function, truth, DOMAINS, effort=0.1)


@pytest.mark.parametrize(
    "given",
    [
        r"S \succ 0",
        r"S \in \mathbb S^2_{++}",
        r"v \in \mathbb R^D",
        r"x \sim \mathrm{Exp}(1)",
        "c = x",
    ],
)
def test_what_agrees_with_the_domains_is_accepted(given):
    assert assert_matches(lambda x, *_: x, "x", DOMAINS, given=given, effort=0.05).points > 20


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ("x > b", "no domain for b"),
        ("g(x) > 0", "unknown function"),
        (r"x > 1 \text{ or } x < -1", "relations that all hold"),
        (r"c = 1 \text{ if } x > 0", "relations that all hold"),
        (r"x > 0 \Rightarrow m > 0", "relations that all hold"),
        (r"x \text{ is positive}", "relations that all hold"),
        (r"v_i > 0, i = 2, \dots, N", "no domain for i"),
        (r"m = 0, 2, \dots, 8", "whole numbers in a row"),
        (r"\mathbb E[x] = 0", "relations that all hold"),
        (r"x \approx 1", "cannot be chosen"),
        (r"x \in \mathbb N", "a domain of Integer"),
        (r"v \succ 0", "a domain of Covariance"),
        (r"x \in \mathbb R^D", "the shape"),
        (r"x \in \mathcal X", "is not known"),
        (r"x \sim \mathrm{Zipf}(2)", "a named one"),
        (r"y \sim \mathrm{Exp}(1)", "has a domain"),
        (r"x \sim \mathrm{Exp}(b)", "no domain for b"),
    ],
)
@pytest.mark.parametrize("assertion", [assert_matches, assert_gradient])
def test_what_cannot_be_used_is_refused_by_name(assertion, given, reason):
    with pytest.raises(UnusableTruth, match=reason) as caught:
        assertion(lambda x, *_: x, "x", DOMAINS, given=given)
    assert given in str(caught.value)


def truncated(rng, size, a):
    return stats.norm.isf(rng.random(size) * stats.norm.sf(a))


@pytest.mark.parametrize("given", ["x > a", r"x \in [a, \infty)", ["z = x - a", "z > 0"]])
def test_a_relation_on_the_variable_truncates_the_law(given):
    options = {"given": given, "effort": 0.1}
    assert_samples(truncated, STANDARD, CUT, **options)
    with pytest.raises(AssertionError, match="impossible"):
        assert_samples(lambda rng, n, a: rng.normal(size=n), STANDARD, CUT, **options)
    with pytest.raises(AssertionError, match="for a sound sampler"):
        assert_samples(lambda rng, n, a: rng.normal(size=n).clip(a), STANDARD, CUT, **options)


def test_one_chain_restricts_both_the_parameters_and_the_draws():
    def draw(rng, size, a):
        assert a > 0
        return truncated(rng, size, a).astype(np.float32)

    assert_samples(draw, STANDARD, CUT, given="0 < a < x", effort=0.1)


def test_counts_and_vectors_are_truncated():
    def positive(rng, size):
        counts = rng.poisson(2, 2 * size)
        return counts[counts > 0][:size]

    poisson = r"k \sim \mathrm{Poisson}(2)"
    assert_samples(positive, poisson, given="k > 0", effort=0.1)
    with pytest.raises(AssertionError, match="1 of 10000 draws are impossible"):
        assert_samples(lambda r, n: [0, *positive(r, n - 1)], poisson, given="k > 0", effort=0.1)
    pair, given = r"x \sim \mathcal N(0, I_2)", ["x_1 < x_2", r"x \in \mathbb R^2"]
    assert_samples(lambda r, n: np.sort(r.normal(size=(n, 2))), pair, given=given, effort=0.1)
    with pytest.raises(AssertionError, match="impossible"):
        assert_samples(lambda r, n: r.normal(size=(n, 2)), pair, given=given, effort=0.1)


def test_a_draw_that_underflows_onto_a_boundary_is_no_defect():
    law = r"x \sim \mathrm{Gam}(0.001, 1)"
    assert_samples(lambda rng, n: rng.gamma(0.001, size=n), law, given="x > 0", effort=0.1)


@pytest.mark.parametrize(
    ("law", "given", "reason"),
    [
        (STANDARD, "x > a + 9", "too few"),
        (STANDARD, "x > b", "no domain for b"),
        (STANDARD, "y > a", "no domain for y"),
        (STANDARD, "x = 2a", "cannot define it"),
        (STANDARD, r"x \in \{0, 1\}", "always or never"),
        (STANDARD, r"a \sim \mathrm{Exp}(1)", "not drawn"),
        (r"x \sim \mathcal N(0, I_2)", "x_1 = 0", "always or never"),
        (r"x \sim \mathrm{VonMises}(0, 1)", "x > a", "any turn"),
    ],
)
def test_a_sampler_is_not_tested_under_a_given_that_cannot_be_used(law, given, reason):
    with pytest.raises(UnusableTruth, match=reason):
        assert_samples(truncated, law, CUT, given=given)
