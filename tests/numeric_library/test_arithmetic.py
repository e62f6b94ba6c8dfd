"""The three arithmetics check each other: they rest on three unrelated libraries."""

import itertools
import math
import subprocess
import sys
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest

from numeric.arithmetic import FLOAT64, OPERATORS, Balls, Multiprecision, NoBallVersion

PRECISE, BALLS = Multiprecision(40), Balls(200)
TWO_ARGUMENTS = {
    "atan2",
    "beta",
    "binomial",
    "polygamma",
    "maximum",
    "minimum",
    "lower_gamma",
    "upper_gamma",
}
ARITY = {name: 2 for name in OPERATORS if name in TWO_ARGUMENTS or "bessel" in name}
ARITY["incomplete_beta"] = 3


@pytest.fixture(params=[FLOAT64, PRECISE, BALLS], ids=repr)
def arithmetic(request):
    with request.param.active():
        yield request.param


def grid(name):
    points = [-3, -1.5, -0.25, 0.375, 2, 4.5]
    return np.array(list(itertools.product(points, repeat=ARITY.get(name, 1)))).T


@pytest.mark.parametrize("name", OPERATORS)
def test_operators_agree_inside_and_outside_their_domains(name):
    args = grid(name)
    precise = PRECISE.apply(name, *map(PRECISE.array, args))
    balls = BALLS.apply(name, *map(BALLS.array, args))
    expected = PRECISE.to_float(precise)
    with FLOAT64.active():
        scalars = [FLOAT64.apply(name, *point) for point in args.T]
        large = FLOAT64.apply(name, *np.tile(args, 1000))[: len(expected)]
    assert {type(scalar) for scalar in scalars} == {np.float64}
    for values in (scalars, large, BALLS.to_float(balls)):
        np.testing.assert_allclose(values, expected, rtol=1e-12, atol=1e-50)
    finite = np.isfinite(expected)
    assert finite.any()
    for value, ball in zip(precise[finite], balls[finite], strict=True):
        assert abs(value - PRECISE.number(ball.mid().str(50, radius=False))) <= (
            1e-38 * abs(value) + 1e-50
        )


@pytest.mark.parametrize(
    ("name", "args", "expected"),
    [
        ("log", [0], -math.inf),
        ("log1p", [-1], -math.inf),
        ("gamma", [0], math.nan),
        ("factorial", [-1], math.nan),
        ("factorial", [5], 120),
        ("binomial", [5, 7], 0),
        ("binomial", [5, -1], 0),
        ("binomial", [-2, 3], -4),
        ("binomial", [0.5, 2], -0.125),
        ("zeta", [1], math.nan),
        ("lower_gamma", [2, 0], 0),
        ("upper_gamma", [3, 0], 2),
        ("normal_quantile", [1e-200], -30.205594179579634),
        ("sigmoid", [-700], math.exp(-700)),
        ("maximum", [1, math.nan], math.nan),
    ],
)
def test_edges(arithmetic, name, args, expected):
    value = arithmetic.apply(name, *args)
    np.testing.assert_allclose(arithmetic.to_float(value), expected, rtol=1e-14)


def test_division_and_powers_never_raise(arithmetic):
    a, b = arithmetic.array([1, -1, 0, 3]), arithmetic.array([0, 0, 0, 2])
    quotients = arithmetic.to_float(arithmetic.divide(a, b))
    np.testing.assert_equal(quotients, [math.inf, -math.inf, math.nan, 1.5])
    a, b = arithmetic.array([0, 0, 0, -2, -2, 2]), arithmetic.array([0, -1, 0.5, 3, 0.5, -2])
    powers = arithmetic.to_float(arithmetic.power(a, b))
    np.testing.assert_equal(powers, [1, math.inf, 0, -8, math.nan, 0.25])
    assert arithmetic.power(2, -1) == 0.5


def test_astronomical_values_return(arithmetic):
    huge = arithmetic.power(10, 10**10)
    assert arithmetic.to_float(huge) == math.inf
    assert arithmetic.to_float(arithmetic.apply("factorial", 10**9)) == math.inf
    assert not np.isfinite(arithmetic.to_float(arithmetic.power(huge, huge)))
    for name, x in itertools.product(OPERATORS, [huge, -huge, arithmetic.divide(1, huge)]):
        value = arithmetic.apply(name, *[x] * ARITY.get(name, 1))
        assert arithmetic.to_float(value).shape == ()


def test_numbers_are_exact(arithmetic):
    for tenth in ("0.1", "1/10", Fraction(1, 10)):
        assert abs(arithmetic.number(tenth) * 10 - 1) < 4 * arithmetic.epsilon
    assert arithmetic.to_float(-(10**400)) == -math.inf


def test_a_bad_matrix_spoils_only_itself(arithmetic):
    good, singular = [[4, 2], [2, 3]], [[1, 2], [2, 4]]
    stack = arithmetic.array([good, singular, [[1, math.nan], [0, 1]]])
    for method, reference in [("inverse", np.linalg.inv), ("cholesky", np.linalg.cholesky)]:
        result = arithmetic.to_float(getattr(arithmetic, method)(stack))
        np.testing.assert_allclose(result[0], reference(good))
        assert np.isnan(result[1:]).all()
    np.testing.assert_allclose(arithmetic.to_float(arithmetic.determinant(stack[:2])), [8, 0])
    assert arithmetic.determinant(arithmetic.array([[0, 1], [1, 0]])) == -1


def test_singular_to_rounding_is_singular_but_badly_scaled_is_not(arithmetic):
    rank_two = arithmetic.array(np.arange(1, 10).reshape(3, 3)) / 7
    assert np.isnan(arithmetic.to_float(arithmetic.inverse(rank_two))).all()
    scaled = arithmetic.inverse(arithmetic.array(np.diag([1e-90, 1e90])))
    np.testing.assert_allclose(arithmetic.to_float(scaled), np.diag([1e90, 1e-90]))


@pytest.mark.parametrize("arithmetic", [FLOAT64, PRECISE], indirect=True)
def test_symmetric_powers(arithmetic):
    stack = arithmetic.array([[[4, 2], [2, 3]], [[1, 2], [2, 1]], [[2, 1], [0, 2]]])
    root = arithmetic.symmetric_power(stack, 0.5)
    assert abs(root[0] @ root[0] - stack[0]).max() < 50 * arithmetic.epsilon
    assert np.isnan(arithmetic.to_float(root[1:])).all()


def test_balls_have_no_eigenvectors():
    with pytest.raises(NoBallVersion):
        BALLS.eigh(BALLS.array(np.eye(2)))


def test_global_precisions_are_left_alone():
    before = flint.ctx.prec, mpmath.mp.prec
    with pytest.raises(KeyError), Balls(300).active():
        Multiprecision(80).apply("no such operator", 1)
    assert (flint.ctx.prec, mpmath.mp.prec) == before


def test_float64_imports_nothing_heavy():
    program = (
        "import sys, numeric\n"
        "assert 'numpy' not in sys.modules\n"
        "import numeric.calculus\n"
        "from numeric.arithmetic import FLOAT64 as a\n"
        "a.apply('gamma', a.array([1, 2.5])), a.apply('binomial', 5, 2), a.apply('erf', 1)\n"
        "assert not {'scipy', 'mpmath', 'flint', 'sympy', 'derive'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
