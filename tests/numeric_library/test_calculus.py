import math

import numpy as np
import pytest

from numeric.arithmetic import FLOAT64, Multiprecision
from numeric.calculus import (
    extrapolate,
    gauss_hermite,
    gauss_legendre,
    quadrature,
    series_sum,
    stencil,
)

PRECISE = Multiprecision(40)
pytestmark = pytest.mark.parametrize("a", [FLOAT64, PRECISE], ids=repr)

INTEGRALS = {
    "reversed": (2, -1, lambda a, x: x * x, lambda a: -3),
    "singular": (0, 4, lambda a, x: a.power(x, -0.5), lambda a: 4),
    "gamma": (0, math.inf, lambda a, x: x**3 * a.apply("exp", -x), lambda a: 6),
    "left": (-math.inf, 1, lambda a, x: a.apply("exp", x), lambda a: a.e),
    "cauchy": (-math.inf, math.inf, lambda a, x: 1 / (1 + x * x), lambda a: a.pi),
    "off centre": (
        -math.inf,
        math.inf,
        lambda a, x: a.apply("exp", -((x - 3) ** 2)),
        lambda a: a.apply("sqrt", a.pi),
    ),
}


@pytest.mark.parametrize("name", INTEGRALS)
def test_quadrature_is_accurate_and_nested(a, name):
    low, high, integrand, truth = INTEGRALS[name]
    nodes, weights = quadrature(a, low, high, 6)
    assert abs((weights * integrand(a, nodes)).sum() - truth(a)) < 1e3 * a.epsilon
    assert not ((nodes == low) | (nodes == high)).any()
    coarse_nodes, coarse_weights = quadrature(a, low, high, 5)
    assert (coarse_weights == 2 * weights[::2]).all()
    assert (coarse_nodes == nodes[::2]).all()


def test_a_singularity_at_an_end_away_from_zero(a):
    nodes, weights = quadrature(a, 0, 1, 5)
    error = abs((weights * a.power(1 - nodes, -0.5)).sum() - 2)
    assert error < (1e-7 if a is FLOAT64 else 1e-38)


@pytest.mark.parametrize("n", [1, 4, 25])
def test_gauss_rules_are_exact_to_their_degree(a, n):
    nodes, weights = gauss_legendre(a, n)
    assert abs((weights * nodes ** (2 * n - 1)).sum() * 2 * n - 1) < 500 * a.epsilon
    nodes, weights = gauss_hermite(a, n)
    moment = a.number(math.prod(range(1, 2 * n - 2, 2)))
    assert abs((weights * nodes ** (2 * n - 2)).sum() / moment - 1) < 500 * a.epsilon


def test_nested_derivatives(a):
    offsets, weights = stencil(a, 2)
    values = a.apply("exp", offsets[:, None] + offsets + 1)
    assert abs(weights @ values @ weights - a.e) < (1e-9 if a is FLOAT64 else 1e-19)


def test_extrapolation_of_arrays(a):
    steps = [a.number(2.0**-k) for k in range(3, 15)]
    values = [a.power(a.array([1, 2]) * step + 1, 1 / step) for step in steps]
    limit, error = extrapolate(a, steps, values)
    assert abs(limit - a.apply("exp", a.array([1, 2]))).max() <= error
    assert error < (1e-11 if a is FLOAT64 else 1e-20)


@pytest.mark.parametrize("name", ["log", "cot"])
def test_extrapolation_admits_divergence(a, name):
    steps = [a.number(2.0**-k) for k in range(3, 15)]
    assert extrapolate(a, steps, [a.apply(name, step) for step in steps])[1] > 1


CONVERGENT = {
    "squares": (lambda a, n: 1 / n**2, lambda a: a.pi**2 / 6),
    "slow": (lambda a, n: a.power(n, -1.5), lambda a: a.apply("zeta", 1.5)),
    "alternating": (lambda a, n: a.power(-1, n) / n, lambda a: -a.apply("log", 2)),
    "geometric": (lambda a, n: n * a.power(0.875, n), lambda a: 56),
    "factorial": (lambda a, n: 1 / a.apply("factorial", n), lambda a: a.e - 1),
    "finite": (lambda a, n: a.apply("binomial", 5, n), lambda a: 31),
    "fourier": (lambda a, n: a.apply("sin", n) / n, lambda a: (a.pi - 1) / 2),
    "odd only": (lambda a, n: (1 - a.power(-1, n)) / n**2, lambda a: a.pi**2 / 4),
}
DIVERGENT = {
    "harmonic": lambda a, n: 1 / n,
    "shifted harmonic": lambda a, n: (n + 9) / n**2,
    "root": lambda a, n: a.power(n, -0.5),
    "grandi": lambda a, n: a.power(-1, n),
    "grandi in the limit": lambda a, n: a.power(-1, n) * (1 + 10 / n),
    "growing": lambda a, n: a.power(-2, n),
    "barely": lambda a, n: 1 / ((n + 1) * a.apply("log", n + 1)),
    "hidden": lambda a, n: (1 + 2 * a.power(-1, n)) / n,
}


@pytest.mark.parametrize("count", [48, 200])
@pytest.mark.parametrize("name", CONVERGENT)
def test_series_lie_within_their_error(a, name, count):
    term, truth = CONVERGENT[name]
    total, error = series_sum(a, term(a, a.array(np.arange(1, count + 1))))
    assert abs(total - truth(a)) <= error < (1e-7 if a is FLOAT64 else 1e-11)


@pytest.mark.parametrize("count", [40, 200])
@pytest.mark.parametrize("name", DIVERGENT)
def test_divergent_series_have_large_errors(a, name, count):
    assert series_sum(a, DIVERGENT[name](a, a.array(np.arange(1, count + 1))))[1] > 0.01


def test_series_of_arrays(a):
    ratios = a.array([0.5, -0.75])
    total, error = series_sum(a, [ratios**n for n in range(60)])
    assert abs(total - 1 / (1 - ratios)).max() <= error < 1e-12
