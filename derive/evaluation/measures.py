"""The points and weights over which a variable is summed, integrated or averaged."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from derive.context.domains import Domain, family
from derive.context.notation import INDEX_LETTERS
from derive.evaluation.draws import draw_atoms
from derive.evaluation.values import (
    NotEvaluable,
    Slot,
    TooCostly,
    Value,
    joined,
    lifted,
    on_new_axis,
    tidy,
    total,
    transposed,
)
from derive.expression.tree import Node
from numeric.arithmetic import Arithmetic
from numeric.calculus import gauss_hermite, quadrature

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

Rule = tuple[Value, Value]  # nodes and weights, along a new axis
_ATOMS, _DENSE_ATOMS = 3, 30
_COUNTS = 60
_ADAPTATIONS = 6
_HERMITE_POINTS = {1: 40, 2: 16, 3: 9, 4: 6, 5: 4}


def domain_of(evaluate: Evaluator, variable: Node) -> Domain:
    return evaluate.setting.domain(family(variable))


def atoms(evaluate: Evaluator, variable: Node, count: int, identity: object = "all") -> list[Value]:
    """Random values for `variable`. Variables of one domain share them, so renaming is harmless."""
    domain, shape = domain_of(evaluate, variable), evaluate.shape(variable)
    lengths = evaluate.lengths(shape)
    key = ("atoms", domain, lengths, count, identity)
    if key not in evaluate.memo:
        model = evaluate.model
        arrays = draw_atoms(model.seed_of(()), model.style.scale, domain, lengths, count, identity)
        evaluate.memo[key] = [tidy(evaluate.arithmetic.array(array)) for array in arrays]
    found: list[Value] = evaluate.memo[key]
    return found


def enumerated(evaluate: Evaluator, variable: Node) -> Sequence[Value]:
    """The values over which a sum with no range runs."""
    domain, shape = domain_of(evaluate, variable), evaluate.shape(variable)
    lengths = evaluate.lengths(shape)
    if lengths != (1, 1):
        if domain.kind == "one_hot":
            units = np.eye(max(lengths)).reshape(-1, *lengths)
            return list(evaluate.arithmetic.array(units))
    elif domain.values:
        return domain.values
    elif domain.kind in ("index", "size") or (variable.name in INDEX_LETTERS and not variable.args):
        return range(1, evaluate.model.length(evaluate.setting.shapes.range_of(variable.name)) + 1)
    elif domain.kind == "integer":
        evaluate.approximate |= evaluate.mode.exact
        return range(_COUNTS * (1 + evaluate.mode.level) if evaluate.mode.exact else _ATOMS)
    elif (dim := evaluate.setting.shapes.ranges.get(variable.name)) and dim.root.size:
        return range(1, evaluate.model.length(dim) + 1)
    # An inequality needs many atoms to show.
    return atoms(evaluate, variable, _DENSE_ATOMS if evaluate.setting.has_events else _ATOMS)


def counting(evaluate: Evaluator, values: Sequence[Value]) -> Rule:
    numbers = list(map(evaluate.number, values))
    points = np.array(numbers if evaluate.is_float else list(map(lifted, numbers)))
    ones = evaluate.arithmetic.array([1.0] * len(values))
    return on_new_axis(points, evaluate.depth), on_new_axis(ones, evaluate.depth)


def whole_range(evaluate: Evaluator, variable: Node) -> Rule:
    """The rule for an integral over all values of a variable that needs no adapting."""
    key = ("range", variable.key, evaluate.depth, _level(evaluate))
    if key not in evaluate.memo:
        evaluate.memo[key] = _whole_range(evaluate, variable)
    rule: Rule = evaluate.memo[key]
    return rule


def _whole_range(evaluate: Evaluator, variable: Node) -> Rule:
    domain = domain_of(evaluate, variable)
    lengths = evaluate.lengths(evaluate.shape(variable))
    if not evaluate.mode.exact or domain.is_discrete:
        return counting(evaluate, enumerated(evaluate, variable))
    if lengths == (1, 1):
        return interval(evaluate, evaluate.number(domain.low), evaluate.number(domain.high))
    if domain.kind == "simplex":
        return simplex(evaluate, lengths)
    raise NotEvaluable("an integral over a matrix, or over part of a space, is not evaluated")


def _level(evaluate: Evaluator) -> int:
    """Each level doubles the points and about doubles the digits."""
    nested = evaluate.width > 2000 and evaluate.is_float
    return 4 + evaluate.mode.level - nested


def interval(evaluate: Evaluator, low: Value, high: Value) -> Rule:
    arithmetic, depth = evaluate.arithmetic, evaluate.depth
    ends = [arithmetic.to_float(end) for end in (low, high)]
    if any(np.isnan(end).any() for end in ends):
        raise NotEvaluable("a limit of an integral has no value")
    infinite = [bool(np.isinf(end).all()) for end in ends]
    if not evaluate.mode.exact:
        draws = [[evaluate.model.uniform((), part, k) for k in range(_ATOMS)] for part in "uw"]
        nodes, weights = (on_new_axis(arithmetic.array(np.array(d)), depth) for d in draws)
        if not any(infinite):
            return low + (high - low) * nodes, (high - low) * weights
        return (high - 3 * nodes if infinite[0] else low + 3 * nodes), weights
    evaluate.approximate = True
    if not any(end.ndim for end in ends):
        nodes, weights = quadrature(arithmetic, low, high, _level(evaluate))
        return on_new_axis(nodes, depth), on_new_axis(weights, depth)
    top = arithmetic.inf if any(infinite) else 1
    nodes, weights = (
        on_new_axis(a, depth) for a in quadrature(arithmetic, 0, top, _level(evaluate))
    )
    if not any(infinite):
        return low + (high - low) * nodes, (high - low) * weights
    return (high - nodes if infinite[0] else low + nodes), weights


def simplex(evaluate: Evaluator, lengths: tuple[int, int]) -> Rule:
    """By breaking a stick: each coordinate takes a share of what the others left."""
    count = max(lengths)
    if count > 4:
        raise TooCostly
    evaluate.approximate = True
    shares, widths = quadrature(evaluate.arithmetic, 0, 1, evaluate.mode.level + 5 - count)
    picks = np.indices((len(shares),) * (count - 1)).reshape(count - 1, -1).T
    left: Value = 1
    weights: Value = 1
    columns = []
    for pick in picks.T:
        columns.append(left * shares[pick])
        weights, left = weights * left * widths[pick], left * shares[::-1][pick]
    nodes = np.stack([*columns, left], axis=1).reshape(-1, *lengths)
    return on_new_axis(nodes, evaluate.depth), on_new_axis(weights, evaluate.depth)


def weighted_sum(
    evaluate: Evaluator, weights: Value, values: Value, *, is_quadrature: bool = False
) -> Value:
    """The sum along the outermost axis, which is that of `weights`.

    The terms of a quadrature die away at both ends of the axis, unless the integral diverges.
    """
    terms = weights * values
    if evaluate.mode.exact and len(terms) > _DENSE_ATOMS:
        rough = np.abs(evaluate.arithmetic.to_float(terms))
        broken = ~np.isfinite(rough)
        if broken.any():
            # Far out, a vanishing factor meets an overflowing one. That is zero if the terms
            # have died away before it.
            rough = np.where(broken, 0, rough)
            beside = np.zeros_like(broken)
            beside[1:] |= broken[:-1]
            beside[:-1] |= broken[1:]
            edge = np.where(beside, rough, 0).max(axis=0)
            settled = (edge <= 1e-7 * rough.sum(axis=0)) & (broken.mean(axis=0) < 0.6)
            terms = np.where(broken & settled, evaluate.number(0), terms)
            evaluate.has_diverged |= bool((edge >= rough.max(axis=0))[edge > 0].any())
        if is_quadrature:
            # Far out on an enclosing axis, where nothing is left, the rule need not have settled.
            whole = rough.sum(axis=0)
            is_open = np.maximum(rough[0], rough[-1]) > 1e-3 * whole + 1e-30 * (evaluate.depth > 1)
            if is_open.any():
                # Terms that still fall at both ends may only be slow to settle.
                is_rising = (rough[0] >= rough[1]) & (rough[0] > 0)
                is_rising |= (rough[-1] >= rough[-2]) & (rough[-1] > 0)
                evaluate.has_diverged |= bool((is_open & is_rising).any())
                terms = np.where(is_open, evaluate.number(math.nan), terms)
    return tidy(np.add.reduce(terms))


def standard_normal(evaluate: Evaluator, dimension: int, points: int) -> Rule:
    """A rule for the standard normal law, with nodes as columns; not yet on its axis."""
    arithmetic = evaluate.arithmetic
    if points < 3:
        return _degree_five(arithmetic, dimension)
    nodes, weights = gauss_hermite(arithmetic, points)
    picks = np.indices((points,) * dimension).reshape(dimension, -1).T
    return nodes[picks][:, :, None], weights[picks].prod(axis=1)


@lru_cache(maxsize=32)
def _degree_five(arithmetic: Arithmetic, dimension: int) -> Rule:
    """2d^2 + 1 points that are exact for polynomials of degree five."""
    units = [sign * unit for unit in np.eye(dimension) for sign in (1, -1)]
    pairs = [a + b for a, b in itertools.combinations(units, 2) if not a @ b]
    weights = [36 + 2 * (dimension**2 - 7 * dimension), *[8 - 2 * dimension] * len(units)]
    nodes = arithmetic.array(np.array([np.zeros(dimension), *units, *pairs])[:, :, None])
    shares = arithmetic.array(np.array(weights + [1] * len(pairs), dtype=float)) / 36
    return nodes * arithmetic.apply("sqrt", 3), shares


def over_space(evaluate: Evaluator, slot: Slot, dimension: int, body: Callable[[], Value]) -> Value:
    """An integral over a vector, by a Gaussian rule that is moved to where the mass lies."""
    if dimension not in _HERMITE_POINTS:
        raise TooCostly
    arithmetic, depth = evaluate.arithmetic, evaluate.depth
    evaluate.approximate = True
    centre: Value = arithmetic.array(np.zeros((dimension, 1)))
    spread: Value = arithmetic.array(2 * np.eye(dimension))
    is_last = False
    for round_ in range(1, _ADAPTATIONS + 2):
        points = _HERMITE_POINTS[dimension] * (2 + is_last * (1 + evaluate.mode.level)) // 2
        standard, weights = (
            on_new_axis(a, depth) for a in standard_normal(evaluate, dimension, points)
        )
        nodes = centre + spread @ standard
        volume = joined([spread[..., k : k + 1, k : k + 1] for k in range(dimension)], -1)
        weights = weights * volume.prod(axis=-1, keepdims=True)
        weights = weights * arithmetic.apply("exp", total(standard * standard) / 2)
        with evaluate.binding({slot: nodes}, len(nodes)):
            terms = weights * body()
        if is_last:
            break
        mass = total(abs(terms))
        mass = arithmetic.divide(mass, mass.sum(axis=0))
        old_centre, old_spread = centre, spread
        centre = (mass * nodes).sum(axis=0)
        offsets = nodes - centre
        covariance = (mass * (offsets @ transposed(offsets))).sum(axis=0)
        # Early rounds keep some of the old spread, lest one node with all the mass trap the rule.
        kept = spread @ transposed(spread) / 8 if round_ < 3 else 0
        spread = arithmetic.cholesky(covariance + kept)
        change = total(abs(centre - old_centre)) + total(abs(spread - old_spread))
        change = arithmetic.to_float(change)
        if np.isnan(change).all():
            return tidy(terms.sum(axis=0)) * math.nan
        narrowest = arithmetic.to_float(volume).min(axis=-1, keepdims=True)
        is_last = round_ == _ADAPTATIONS or (round_ > 2 and bool(np.all(change < narrowest / 5)))
    scale = arithmetic.power(2 * arithmetic.pi, arithmetic.divide(dimension, 2))
    return tidy(terms.sum(axis=0)) * scale
