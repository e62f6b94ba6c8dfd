"""An unknown function as a random smooth one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from derive.context.dimensions import Shape
from derive.context.domains import Family, family_of
from derive.evaluation.draws import uniforms
from derive.evaluation.values import Value, dims, is_scalar, total, transposed
from derive.expression.tree import Key, Node

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator


def coefficients(evaluate: Evaluator, found: Family, what: object, shape: tuple[int, int]) -> Value:
    """Random numbers in (0, 1), one for each entry of `shape`."""
    draws = uniforms(evaluate.model.seed_of(found), what, shape)
    return evaluate.number(draws.item()) if draws.size == 1 else evaluate.arithmetic.array(draws)


def projection(evaluate: Evaluator, what: object, value: Value) -> Value:
    """A scalar that varies with every entry of `value`."""
    if is_scalar(value):
        return value
    key = ("entries", what), dims(value)
    if key not in evaluate.memo:
        evaluate.memo[key] = coefficients(evaluate, (), *key) - 0.3
    return total(value * evaluate.memo[key])


def unknown(
    evaluate: Evaluator, identity: object, args: Sequence[Value], shape: Shape, key: Key
) -> Value:
    """The value at `args` of the function that `identity` names."""
    found, lengths = family_of(key), evaluate.lengths(shape)
    scalars = [projection(evaluate, place, arg) for place, arg in enumerate(args)]
    evaluate.charge(12 + 6 * len(args))
    wave: Value = 0
    for start, slopes in _waves(evaluate, found, identity, lengths, len(args)):
        phase = start
        for slope, scalar in zip(slopes, scalars, strict=True):
            phase = phase + slope * scalar
        wave = wave + evaluate.arithmetic.apply("sin", phase)
    share = (wave + 2.25) / 4.5
    domain = evaluate.setting.domain(found)
    if domain.values or domain.is_discrete:
        values = np.array(domain.values or (1, 2), dtype=float)
        picks = (np.nan_to_num(evaluate.arithmetic.to_float(share)) * 997).astype(int) % len(values)
        return evaluate.arithmetic.array(values[picks]) if picks.ndim else int(values[picks])
    if domain.high - domain.low < math.inf:
        return share * (domain.high - domain.low) + domain.low
    if domain.low > -math.inf:
        return share * 2 + domain.low
    if domain.high < math.inf:
        return domain.high - share * 2
    return share * 2 if evaluate.model.style.signs == 0 and lengths == (1, 1) else share * 4 - 2


def _waves(
    evaluate: Evaluator, found: Family, identity: object, lengths: tuple[int, int], count: int
) -> list[tuple[Value, list[Value]]]:
    """For each of two sine waves, its phase at 0 and its slope in each of `count` arguments."""

    def drawn(*what: int) -> Value:
        return coefficients(evaluate, found, (identity, *what), lengths)

    key = ("waves", identity, lengths, count)
    if key not in evaluate.memo:
        evaluate.memo[key] = [
            (6 * drawn(term), [0.3 + drawn(term, place) * (1 + term) for place in range(count)])
            for term in range(2)
        ]
    waves: list[tuple[Value, list[Value]]] = evaluate.memo[key]
    return waves


def varying(evaluate: Evaluator, node: Node) -> Value:
    """A symbol as a smooth function of others. At their drawn values it has its own."""
    member, *variables = node.args
    value, slot, shape = evaluate(member), evaluate.slot(member), evaluate.shape(member)
    if node.name == "imaginary":
        return unknown(evaluate, (slot, node.name), [value], shape, (node.name,)) * 2 - 1
    kind = evaluate.setting.domain(family_of(member.key)).kind
    if kind not in ("real", "symmetric", "definite", "diagonal", "skew"):
        return value  # a count does not vary, and a simplex would not stay one
    for moved, variable in {evaluate.slot(variable): variable for variable in variables}.items():
        now = evaluate.lookup(moved, variable)
        with evaluate.within(evaluate.outermost):
            start = evaluate.lookup(moved, variable)
        waves = [unknown(evaluate, (slot, moved), [at], shape, ("",)) for at in (now, start)]
        change = waves[0] - waves[1]
        value = value * (1 + (change if kind == "real" else change + transposed(change)) / 16)
    return value


def invertible(evaluate: Evaluator, name: str, index: object, value: Value) -> Value:
    """A monotonic function, or its inverse. Only a distribution function is known to increase."""
    base = name.removesuffix("^{-1}")
    slope, shift = (coefficients(evaluate, (), (base, index, part), (1, 1)) + 0.5 for part in "ab")
    if (
        base != "F"
        and not evaluate.setting.declarations.having("increasing")
        and evaluate.model.style.signs < 0
    ):
        slope = -slope
    if name == base:
        return evaluate.arithmetic.apply("sinh", slope * value + shift)
    return (evaluate.arithmetic.apply("arcsinh", value) - shift) / slope
