"""The value of an expression at a point, between two, and in a limit."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from derive.evaluation import measures
from derive.evaluation.values import NotEvaluable, Value, is_scalar
from derive.expression.tree import Node, Op
from numeric.calculus import extrapolate

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_LIMIT_STEPS = 10
_COUNTING = frozenset("ijklmnNKMT")


def _value_at(evaluate: Evaluator, body: Node, variable: Node, value: Value) -> Value:
    with evaluate.binding({evaluate.slot(variable): value}):
        evaluate.charge(body.size)
        return evaluate(body)


def _at(evaluate: Evaluator, node: Node) -> Value:
    body, variable, point = node.args
    return _value_at(evaluate, body, variable, evaluate(point))


def _between(evaluate: Evaluator, node: Node) -> Value:
    body, variable, low, high = node.args

    def end(point: Node, side: int) -> Value:
        target = evaluate.number(evaluate(point))
        if np.isfinite(evaluate.arithmetic.to_float(target)).all():
            value = _value_at(evaluate, body, variable, target)
            if not np.isnan(evaluate.arithmetic.to_float(value)).any():
                return value
        return _approach(evaluate, body, variable, target, side)

    return end(high, -1) - end(low, 1)


def _limit(evaluate: Evaluator, node: Node) -> Value:
    body, variable, target = node.args
    point = evaluate.number(evaluate(target))
    rough, domain = evaluate.arithmetic.to_float(point), measures.domain_of(evaluate, variable)
    if node.name or np.isinf(rough).all():
        return _approach(evaluate, body, variable, point, -1 if node.name == "-" else 1)
    sides = [side for side, end in ((1, domain.high), (-1, domain.low)) if (rough != end).all()]
    # A side on which the expression has no value does not count, as for x ln(x) at 0.
    near = (_value_at(evaluate, body, variable, point + side / 1024) for side in sides)
    sides = [s for s, value in zip(sides, near, strict=True) if not _is_nan(evaluate, value)]
    values = [_approach(evaluate, body, variable, point, side) for side in sides or [1]]
    if _are_near(evaluate, values[0], values[-1], 1e-5):
        return values[0]
    evaluate.has_diverged = True
    return values[0] * math.nan


def _is_nan(evaluate: Evaluator, value: Value) -> bool:
    return bool(np.isnan(evaluate.arithmetic.to_float(value)).any())


def _are_near(evaluate: Evaluator, first: Value, second: Value, tolerance: float) -> bool:
    gap, size = (np.abs(evaluate.arithmetic.to_float(v)).max() for v in (first - second, first))
    return bool(gap <= tolerance * max(size, 1))


def _approach(evaluate: Evaluator, body: Node, variable: Node, target: Value, side: int) -> Value:
    arithmetic = evaluate.arithmetic
    rough = arithmetic.to_float(target)
    infinite = bool(np.isinf(rough).all())
    if not is_scalar(target) or (
        body.has(Op.SUM, Op.PRODUCT) and infinite and _counts(body, variable)
    ):
        raise NotEvaluable("a limit of ever longer sums is not evaluated")
    evaluate.approximate = True
    count = _LIMIT_STEPS * (1 if evaluate.is_float else 3) + 2 * evaluate.mode.level
    steps: list[Value] = []
    values: list[Value] = []
    for k in range(count):
        step = arithmetic.divide(1, 2 ** (k + 3))
        point = int(np.sign(rough.flat[0])) * 2 ** (k + 3) if infinite else target + side * step
        value = evaluate.number(_value_at(evaluate, body, variable, evaluate.number(point)))
        if not np.isfinite(arithmetic.to_float(value)).all():
            if len(values) >= 3:
                break
            steps, values = [], []
            continue
        steps.append(step)
        values.append(value)
    if len(values) < 3:
        return evaluate.number(math.nan)
    limit, error = extrapolate(arithmetic, steps, values)
    sizes = [float(np.abs(arithmetic.to_float(v)).max()) for v in (limit, values[0], values[-1])]
    evaluate.has_diverged |= sizes[2] > 100 * max(sizes[1], 1)
    if infinite:
        # Powers of two are all even and whole, so they would not show (-1)^n swinging.
        last = arithmetic.divide(int(np.sign(rough.flat[0])), steps[-1])
        offsets = (1,) if variable.name in _COUNTING else (1, 0.375)
        beside = (_value_at(evaluate, body, variable, last + offset) for offset in offsets)
        if not all(_are_near(evaluate, values[-1], value, 1e-2) for value in beside):
            evaluate.has_diverged = True
            return limit * math.nan
    return limit if error < 1e-7 * max(sizes[0], 1) else limit * math.nan


def _counts(body: Node, variable: Node) -> bool:
    return any(n.op in (Op.SUM, Op.PRODUCT) and variable in n.args[3].free for n in body.walk())


RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {
    Op.AT: _at,
    Op.BETWEEN: _between,
    Op.LIMIT: _limit,
}
