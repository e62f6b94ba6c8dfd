"""Quadrature rules: nodes and weights such that an integral is about sum(weights * f(nodes))."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from numeric.arithmetic import Arithmetic, Value

Rule = tuple[Value, Value]

# With the usual pi/2, a peak a few units from the origin needs a whole level more.
_STRETCH = 0.625


def quadrature(arithmetic: Arithmetic, low: Value, high: Value, level: int) -> Rule:
    """The double-exponential rule of step 2^-level; either end may be infinite.

    `nodes[::2]` with `2 * weights[::2]` is the rule of the level below. A node that would round to
    a finite end is moved inside and given no weight. Infinite ranges suit integrands whose mass
    lies within a few units of the finite end, or of 0.
    """
    with arithmetic.active():
        low, high = arithmetic.number(low), arithmetic.number(high)
        if low > high:
            nodes, weights = quadrature(arithmetic, high, low, level)
            return nodes, -weights
        unbounded_below, unbounded_above = low == -arithmetic.inf, high == arithmetic.inf
        if unbounded_below and unbounded_above:
            return _whole_line(arithmetic, level)
        if unbounded_below or unbounded_above:
            offsets, weights = _half_line(arithmetic, level)
            ends, offsets = (low, offsets) if unbounded_above else (high, -offsets)
        else:
            offsets, weights = _unit_interval(arithmetic, level)
            ends = np.where(offsets > 0, low, high)
            offsets, weights = offsets * (high - low), weights * (high - low)
        # Unrounded nodes keep their distance to the end, on which a singular integrand depends.
        nodes = arithmetic.add_unrounded(ends, offsets)
        inside = (nodes > low) & (nodes < high)
        if inside.all():
            return nodes, weights
        middle = len(nodes) // 2
        spare = nodes[middle if inside[middle] else -1]
        return np.where(inside, nodes, spare), np.where(inside, weights, weights * 0)


def _grid(arithmetic: Arithmetic, level: int, below: int, above: int) -> tuple[Value, Value, Value]:
    """t, sinh t and its increment, for t reaching `below` and `above` past the usual range."""
    # Far enough to integrate an inverse square root at an end to full precision.
    reach = math.ceil(math.asinh(2.3 * arithmetic.digits * math.log(10) / math.pi))
    steps = 2**level
    t = np.arange(-(reach + below) * steps, (reach + above) * steps + 1) / steps
    exact = arithmetic.array(t)
    return t, arithmetic.apply("sinh", exact), arithmetic.apply("cosh", exact) / steps


@lru_cache(maxsize=64)
def _unit_interval(arithmetic: Arithmetic, level: int) -> Rule:
    """Each node as its signed offset from the nearer end."""
    t, sinh, increment = _grid(arithmetic, level, 0, 0)
    gap = arithmetic.apply("sigmoid", -abs(sinh) * arithmetic.pi)
    return _frozen(np.where(t > 0, -gap, gap), gap * (1 - gap) * increment * arithmetic.pi)


@lru_cache(maxsize=64)
def _half_line(arithmetic: Arithmetic, level: int) -> Rule:
    _, sinh, increment = _grid(arithmetic, level, 2, 1)
    nodes = arithmetic.apply("exp", sinh * _STRETCH)
    return _frozen(nodes, nodes * increment * _STRETCH)


@lru_cache(maxsize=64)
def _whole_line(arithmetic: Arithmetic, level: int) -> Rule:
    _, sinh, increment = _grid(arithmetic, level, 1, 1)
    inner = sinh * _STRETCH
    weights = arithmetic.apply("cosh", inner) * increment * _STRETCH
    return _frozen(3 * arithmetic.apply("sinh", inner), 3 * weights)


@lru_cache(maxsize=64)
def gauss_hermite(arithmetic: Arithmetic, n: int) -> Rule:
    """The n-point rule for the standard normal law, exact below degree 2n."""
    with arithmetic.active():
        return _frozen(*_gauss(arithmetic, n, lambda k: k))


@lru_cache(maxsize=64)
def gauss_legendre(arithmetic: Arithmetic, n: int) -> Rule:
    """The n-point rule on [0, 1], exact below degree 2n."""
    with arithmetic.active():
        nodes, weights = _gauss(arithmetic, n, lambda k: k * k / (4 * k * k - 1))
        return _frozen((nodes + 1) / 2, weights)


def _gauss(arithmetic: Arithmetic, n: int, recurrence: Callable[[Value], Value]) -> Rule:
    """The rule of a symmetric law, with monic p[k+1] = x p[k] - recurrence(k) p[k-1]."""
    if n < 1:
        raise ValueError(f"n must be at least 1, not {n}")
    links = arithmetic.apply("sqrt", recurrence(arithmetic.array(np.arange(1, n + 1))))
    jacobi = np.diag(arithmetic.to_float(links[:-1]), -1)
    nodes = arithmetic.array(np.linalg.eigvalsh(jacobi))
    # Each Newton step doubles the twelve digits that the eigenvalues can be trusted for.
    for _ in range(max(1, math.ceil(math.log2(arithmetic.digits / 12)))):
        last, previous, squares = _orthonormal(nodes, links)
        nodes = nodes - last * previous * links[-1] / squares  # Christoffel-Darboux, at a root
    return nodes, 1 / _orthonormal(nodes, links)[2]


def _orthonormal(x: Value, links: Value) -> tuple[Value, Value, Value]:
    """The last two orthonormal polynomials at x, and the sum of squares of all but the last."""
    previous, last, squares, behind = x * 0, x * 0 + 1, x * 0, 0
    for link in links:
        squares = squares + last * last
        previous, last, behind = last, (x * last - previous * behind) / link, link
    return last, previous, squares


def _frozen(nodes: Value, weights: Value) -> Rule:
    """Cached arrays are shared, so nobody may write to them."""
    nodes.flags.writeable = weights.flags.writeable = False
    return nodes, weights
