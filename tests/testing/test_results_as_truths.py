import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import derive
from derive.frontends.cli import cli
from derive.testing import Integer, Real, UnusableTruth, assert_matches, assert_samples


def mixture(x, weights, means, covariances):
    return weights @ list(
        map(stats.multivariate_normal.pdf, [x] * len(weights), means, covariances)
    )


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("beta.variance", stats.beta.var),
        ("beta.pdf", stats.beta.pdf),
        ("gaussian.pdf", stats.multivariate_normal.pdf),
        ("dirichlet.pdf", stats.dirichlet.pdf),
        ("mixture.pdf", mixture),
    ],
)
def test_a_result_brings_its_own_domains(name, function):
    assert_matches(function, derive.result(name), effort=0.2)
    with pytest.raises(AssertionError, match="a constant factor"):
        assert_matches(lambda *args: 2 * function(*args), derive.result(name), effort=0.05)


def test_other_domains_replace_those_of_a_result():
    domains = {"b": Real(1, 2), "a": Real(3, 4)}
    assert_matches(lambda b, a: a / (a + b), derive.result("beta.mean"), domains, effort=0.1)


def test_the_conditions_of_a_result_hold_at_every_point():
    def probability(x, mu):
        assert x.sum() == 1
        return mu[x.argmax()]

    assert_matches(probability, derive.result("categorical.pmf"), effort=0.2)


@pytest.mark.parametrize("name", ["kde.consistency", "exponential_family.likelihood"])
def test_a_result_with_no_one_value_is_refused(name):
    with pytest.raises(UnusableTruth):
        assert_matches(lambda *_: 0.0, derive.result(name))


def test_an_answer_of_find_is_a_truth():
    answer = derive.find(r"\operatorname{var}[x]", given=[r"x \sim \mathrm{Gam}(a, b)"])
    assert_matches(lambda a, b: a / b**2, answer, effort=0.1)
    with pytest.raises(AssertionError, match="b in place of b²"):
        assert_matches(lambda a, b: a / b, answer, effort=0.1)


def test_a_posterior_that_find_names_is_a_law():
    given = [r"\mu \sim \mathrm{Beta}(a, b)", r"m \sim \mathrm{Bin}(N, \mu)"]
    posterior = derive.find(r"p(\mu \mid m)", given=given)
    domains = {"a": Real(1, 5), "b": Real(1, 5), "m": Integer(0, 9), "N": Integer(9, 20)}
    assert_samples(
        lambda rng, k, a, b, m, n: rng.beta(a + m, b + n - m, k), posterior, domains, effort=0.1
    )
    with pytest.raises(AssertionError):
        assert_samples(
            lambda rng, k, a, b, m, n: rng.beta(a + m, b + n, k), posterior, domains, effort=0.1
        )


def test_vectors_are_written_for_a_result():
    cases = json.loads(CliRunner().invoke(cli, ["vectors", "beta.variance"]).stdout)["cases"]
    a, b = np.transpose([case["inputs"] for case in cases])
    np.testing.assert_allclose([case["value"] for case in cases], stats.beta.var(a, b), rtol=1e-13)
