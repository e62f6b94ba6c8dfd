"""Every entry passes, and together they have the evidence that the documentation promises."""

import re
from functools import cache

import numpy as np
import pytest
import scipy.stats
import sympy

import derive
from derive.catalog import RESULTS, TOPICS
from derive.catalog.library import UnknownResult
from derive.derivations.verifier import verify


@cache
def evidence(key):
    return verify(RESULTS[key], RESULTS)


@pytest.mark.parametrize("key", RESULTS)
def test_entry_passes(key):
    found = evidence(key)
    assert found.failures == ()
    assert not any("would miss" in note for note in found.notes)
    if RESULTS[key].is_simulated or RESULTS[key].informal:
        assert found.symbolic == "none"


def test_the_figures():
    everything = list(map(evidence, RESULTS))
    assert len(everything) == sum(len(topic.results) for topic in TOPICS) == 147
    assert sum(one.symbolic == "proved" for one in everything) >= 100
    assert sum((one.digits or 0) >= 30 for one in everything) >= 120
    assert sum(one.monte_carlo for one in everything) >= 60


def test_each_entry_is_stated_in_words_and_cites_only_earlier_ones():
    earlier = set()
    for key, result in RESULTS.items():
        assert result.statement.endswith("."), key
        assert {cite.id for cite in result.citations} <= earlier, key
        earlier.add(key)


def has_plain_domains(result):
    """No domain describes a one-of-K vector or an orthogonal matrix."""
    is_implemented = result.main and (result.main.numeric or result.main.distribution)
    return is_implemented and not any(re.search(r"sum.* x_.*= 1$|= I$", g) for g in result.given)


@pytest.mark.parametrize("key", [key for key in RESULTS if has_plain_domains(RESULTS[key])])
def test_a_formula_has_a_value_throughout_its_domains(key):
    result, rng = RESULTS[key], np.random.default_rng(0)
    for _ in range(2):
        assert np.isfinite(result(*(domain.draw(rng) for domain in result.domains.values()))).all()


def test_a_result_is_tex_sympy_and_a_function():
    variance = derive.result("beta.variance")
    assert variance.tex == r"\operatorname{var}[x] = \frac{a b}{(a+b)^2 (a+b+1)}"
    assert list(variance.domains) == ["a", "b"]
    assert variance(2, b=5) == pytest.approx(scipy.stats.beta.var(2, 5), rel=1e-14)
    values = {symbol: {"a": 2, "b": 5}[symbol.name] for symbol in variance.sympy.free_symbols}
    assert variance.sympy.subs(values) == sympy.Rational(5, 196)
    assert "Variance of the beta" in variance._repr_markdown_()


def test_a_formula_takes_its_sizes_from_its_data():
    data, mean = np.random.default_rng(0).normal(size=(70, 2)), [0.5, -1]
    covariance = [[2, 0.3], [0.3, 1]]
    expected = scipy.stats.multivariate_normal(mean, covariance).logpdf(data).sum()
    found = derive.result("gaussian.ml.log_likelihood")(data, mean, covariance)
    assert found == pytest.approx(expected, rel=1e-13)


def test_a_formula_does_not_overflow_on_the_way():
    found = derive.result("beta.pdf")(0.5, 300, 300)
    assert found == pytest.approx(scipy.stats.beta.pdf(0.5, 300, 300), rel=1e-12)


@pytest.mark.parametrize(
    ("key", "values", "error", "message"),
    [
        ("beta.mean", (1,), TypeError, "takes the parameters a, b"),
        ("beta.mean", (-1, 2), ValueError, "needs a > 0"),
        ("beta.mean", ([1, 2], 2), ValueError, "a must have 0 axes"),
        ("binomial.mean", (2.5, 0.5), ValueError, "N must be whole"),
        ("gaussian.second_moment", ([1, 2], np.eye(3)), ValueError, "Sigma does not fit"),
        ("gaussian.pdf", ([0, 0], [0, 0], -np.eye(2)), ValueError, r"needs \\Sigma \\succ 0"),
        ("dirichlet.pdf", ([0.5, 0.6], [1, 1]), ValueError, r"needs \\sum"),
        ("dirichlet.pdf", ([0.5, 0.5], [1, -1]), ValueError, r"needs \\alpha"),
        ("location_family.invariance", (1, 2), ValueError, "about any function"),
        ("gamma_function.definition", (0.01,), ValueError, "does not settle"),
        ("kde.consistency", (), ValueError, "has no formula"),
    ],
)
def test_a_bad_call_is_explained(key, values, error, message):
    with pytest.raises(error, match=message):
        derive.result(key)(*values)


def test_an_unknown_id_suggests_near_ones():
    with pytest.raises(UnknownResult, match=r"did you mean beta\.variance"):
        derive.result("beta.varaince")
