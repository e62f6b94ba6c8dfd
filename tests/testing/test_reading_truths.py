"""Each truth is met by a plain implementation, and missed by that implementation when corrupted."""

import math

import mpmath
import numpy as np
import pytest
import scipy.linalg
import sympy
from scipy import stats

from derive.testing import (
    Covariance,
    Integer,
    Real,
    Simplex,
    UnusableTruth,
    Vector,
    assert_matches,
)
from derive.testing.reading import read_truth
from derive.testing.references import Reference
from derive.testing.truth import Truth

LINE, POSITIVE = Real(-10, 10), Real(0.1, 10, log=True)
POINT = Vector(3, LINE)
PAIR = Vector(2, Real(-1, 1))


def holds_and_can_fail(function, truth, domains=None, **options):
    agreement = assert_matches(function, truth, domains, effort=0.05, **options)
    with pytest.raises(AssertionError):
        assert_matches(lambda *a: function(*a) * 1.000001, truth, domains, effort=0.01, **options)
    return agreement


def mixture(x, weights, means, covariances):
    parts = zip(weights, means, covariances, strict=True)
    return sum(w * stats.multivariate_normal.pdf(x, m, c) for w, m, c in parts)


@pytest.mark.parametrize(
    ("tex", "domains", "function"),
    [
        ("a(b)^2", {"a": LINE, "b": LINE}, lambda a, b: a * b * b),
        (r"\pi e", {r"\pi": LINE, "e": LINE}, lambda a, b: a * b),
        ("f(x) = 2x", {"x": LINE}, lambda x: 2 * x),
        (r"\mu_1 - \mu_3", {r"\mu": POINT}, lambda mu: mu[0] - mu[2]),
        (r"\mu_1 \mu_2", {r"\mu": POINT, r"\mu_1": LINE}, lambda mu, own: own * mu[1]),
        ("x_k", {"x": POINT, "k": Integer(1, 3)}, lambda x, k: x[k - 1]),
        (r"\sum_n x_n", {"x_n": POINT}, np.sum),
        (r"\sum_{k=1}^n k", {"n": Integer(0, 40)}, lambda n: n * (n + 1) // 2),
        (r"\frac1N\sum_{n=1}^N \mathbf x_n", {"x": Vector(4, POINT)}, lambda x: x.mean(axis=0)),
        (r"\sum_n X_{ni} X_{nj}", {"X": Vector(2, POINT)}, lambda x: x.T @ x),
        (r"x_k - \max_j x_j", {"x": POINT}, lambda x: x - x.max()),
        (r"N x_N - \sum_{n=1}^{N-1} x_n", {"x": POINT}, lambda x: 3 * x[2] - x[0] - x[1]),
        (r"2\pi \pi_k", {r"\pi": Simplex(2)}, lambda weights: math.tau * weights),
        (r"\sum_k x_{nk}", {"x": Vector(2, POINT)}, lambda x: x.sum(axis=1)),
        ("x_{nk}", {"x": Vector(2, POINT)}, lambda x: x),
        ("B_{ij} = A_{ji}", {"A": Vector(2, POINT)}, np.transpose),
        (r"[A^\top]_{nk}", {"A": Vector(2, POINT)}, np.transpose),
        (r"\frac{x_{nk}}{\sum_k x_{nk}}", {"x": Vector(2, Vector(3, POSITIVE))},
         lambda x: x / x.sum(axis=1, keepdims=True)),
        (r"\sum_j x_{njk}", {"x": Vector(4, Vector(2, POINT))}, lambda x: x.sum(axis=1)),
        ("A_{ji} - 2A_{ij}", {"A": Vector(3, POINT)}, lambda a: a.T - 2 * a),
        ("x_n y_k", {"x": POINT, "y": PAIR}, lambda x, y: np.outer(y, x)),
        (r"\sum_i x_i \sum_i y_i", {"x": POINT, "y": PAIR}, lambda x, y: x.sum() * y.sum()),
        (r"\frac{x^\top x}{D}", {"x": POINT}, lambda x: x @ x / 3),
        (r"(\Sigma+I)^{-1}", {r"\Sigma": Covariance(2)}, lambda s: np.linalg.inv(s + np.eye(2))),
        (r"\Sigma^2", {r"\Sigma": LINE}, np.square),
        ("x^m", {"x": Real(0, 2), "m": Integer(0, 2)}, pow),
        (r"\mathrm{Exp}(x|1)", {"x": LINE}, stats.expon.pdf),
        (r"\mathrm{Beta}(x|2,3)", {"x": Real(-1, 2)}, stats.beta(2, 3).pdf),
        (r"\mathcal N(x|0,S)", {"x": Vector(1, LINE), "S": Covariance(1)},
         lambda x, s: stats.multivariate_normal.pdf(x, None, s)),
        (r"\sum_k \pi_k \mathcal N(x|\mu_k,\Sigma_k)",
         {"x": PAIR, r"\pi": Simplex(2), r"\mu": Vector(2, PAIR),
          r"\Sigma": Vector(2, Covariance(2))}, mixture),
        (r"\begin{cases} 5 & x = 0 \\ x & \text{otherwise} \end{cases}", {"x": Real(0, 1e-13)},
         lambda x: x or 5),
    ],
)  # fmt: skip
def test_tex_is_read_in_the_light_of_the_domains(tex, domains, function):
    assert holds_and_can_fail(function, tex, domains).certified


@pytest.mark.parametrize(
    ("tex", "domains", "function"),
    [
        (r"\int_0^x e^{-t} dt", {"x": POSITIVE}, lambda x: -math.expm1(-x)),
        (r"\sum_{k=0}^\infty \frac{x^k}{k!}", {"x": Real(0.1, 3)}, math.exp),
        ("S^{1/2}", {"S": Covariance(2)}, scipy.linalg.sqrtm),
    ],
)
def test_what_has_no_ball_version_is_done_in_mpmath_and_said_to_be(tex, domains, function):
    assert not holds_and_can_fail(function, tex, domains).certified


def test_definitions_are_put_in_and_inequalities_restrict_the_points():
    domains = {"m": Integer(0, 30), "N": Integer(0, 30)}
    given = [r"m \le N", "c = N - m"]
    holds_and_can_fail(lambda m, n: math.factorial(n - m), "c!", domains, given=given)
    with pytest.raises(UnusableTruth, match="no point"):
        assert_matches(max, "m", domains, given="m > 40")


def test_a_defined_name_orders_the_axes_as_it_is_written():
    holds_and_can_fail(np.outer, "r_{nk}", {"x": POINT, "y": PAIR}, given="r_{nk} = x_n y_k")


def test_a_sympy_expression_is_a_truth():
    x, mu, i, n = sympy.symbols("x mu_0 i N")
    y, matrix, vector = sympy.IndexedBase("y"), *(sympy.MatrixSymbol(*a) for a in MATRICES)
    holds_and_can_fail(lambda a, b: (a - b) ** 2 / 3, (x - mu) ** 2 / 3, {x: LINE, "mu_0": LINE})
    holds_and_can_fail(lambda a, _: a, mu, {r"\mu_0": LINE, "unused": LINE})
    holds_and_can_fail(np.mean, sympy.Sum(y[i], (i, 1, n)) / n, {y: POINT})
    holds_and_can_fail(np.linalg.solve, matrix.I * vector, {matrix: Covariance(3), vector: POINT})
    with pytest.raises(UnusableTruth, match="LambertW"):
        assert_matches(abs, sympy.LambertW(x), {x: POSITIVE})


MATRICES = [("A", 3, 3), ("v", 3, 1)]


@pytest.mark.parametrize(
    ("tex", "message"),
    [
        ("x + y", "no domain for y"),
        ("g(x)", "unknown function"),
        (r"\mathbb E[x]", "is an average"),
        (r"x + \text{const}", "up_to_constant"),
        (r"\sum_k x", "no domain gives"),
        (r"\sum_{k=1}^{10^9} x", "too costly"),
        (r"\frac{x", "cannot read"),
        ("", "not one formula"),
        ("x < 1", "not an expression"),
        ("x v_4", "out of range"),
        ("v^\\top w", "length"),
        ("x + v", "do not conform"),
        (r"\ln(-1-x^2)", "no trustworthy reference"),
    ],
)
def test_a_truth_with_no_definite_value_never_passes(tex, message):
    with pytest.raises(UnusableTruth, match=message):
        assert_matches(lambda *_: 0.0, tex, {"x": LINE, "v": POINT, "w": PAIR}, effort=0.05)


@pytest.mark.parametrize(
    ("tex", "x", "exact"),
    [
        (r"\ln(1+e^x)", -300, lambda x: mpmath.log1p(mpmath.exp(x))),
        (r"1-\Phi(x)", 37, lambda x: mpmath.ncdf(-x)),
        (r"\frac{x}{3} \cdot 3 - x", 0.1, lambda x: 0),
        (r"\ln\Gamma(x+1) - \ln\Gamma(x)", 1e300, mpmath.log),
    ],
)
def test_precision_rises_until_the_last_bit_is_certain(tex, x, exact):
    reference = Reference(Truth(read_truth(tex, {"x": Real(x, x)})))
    with mpmath.workdps(50):
        assert reference(np.array([[x]], dtype=float)).item() == float(exact(mpmath.mpf(x)))


def test_a_value_that_no_precision_settles_is_not_guessed():
    reference = Reference(Truth(read_truth(r"\ln(1-\Phi(x))", {"x": Real(0, 300)})))
    assert np.isnan(reference(np.array([[1.0], [300.0]]))).ravel().tolist() == [False, True]
