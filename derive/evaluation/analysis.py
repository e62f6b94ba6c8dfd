"""Integrals, derivatives and extrema."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING

import numpy as np

from derive.context.densities import LAWS
from derive.context.domains import REAL, family
from derive.evaluation import measures
from derive.evaluation.probability import support
from derive.evaluation.series import elements, is_whole_space, members
from derive.evaluation.values import (
    NotEvaluable,
    Slot,
    Value,
    dims,
    on_new_axis,
    tidy,
    transposed,
)
from derive.expression.tree import INFINITY, MINUS_ONE, Node, Op, mark_of, negate
from derive.tex.printer import to_tex
from numeric.arithmetic import Arithmetic
from numeric.calculus import stencil

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_FAR = 8  # from the origin, for the rule over the whole line


def _integral(evaluate: Evaluator, node: Node) -> Value:
    body, variable, low, high = node.args
    if variable.op not in (Op.SYMBOL, Op.TUPLE):
        raise NotEvaluable("the differential of an integral is not a plain symbol")

    def integrand() -> Value:
        evaluate.charge(body.size)
        return evaluate(body)

    if not high or _covers_domain(evaluate, variable, low, high):
        if low and not high and low.op is not Op.SYMBOL and low.op is not Op.POW:
            raise NotEvaluable("an integral runs over a region that is not understood")
        if low and not high and not is_whole_space(evaluate, variable, low):
            return _over_region(evaluate, variable, low, integrand)
        if evaluate.mode.exact and _never_decays(evaluate, body, variable):
            raise NotEvaluable("an integral of unknown functions has no value of its own")
        peak = _distant_peak(evaluate, body, variable)
        moved = partial(_shifted, evaluate, body, variable, peak) if peak else integrand
        return over_all(evaluate, members(evaluate, variable), moved)
    start, end = (evaluate.number(evaluate(limit)) for limit in (low, high))
    if evaluate.mode.exact:
        start, end = _within_support(evaluate, body, variable, [start, end])
    nodes, weights = measures.interval(evaluate, start, end)
    if evaluate.lengths(evaluate.shape(variable)) != (1, 1):
        raise NotEvaluable("an integral over a vector has limits")
    with evaluate.binding({evaluate.slot(variable): nodes}, len(nodes)):
        return measures.weighted_sum(evaluate, weights, integrand(), is_quadrature=True)


def _distant_peak(evaluate: Evaluator, body: Node, variable: Node) -> Value:
    """A large number in an integrand over the whole line, if its mass lies there; or else 0."""
    if not evaluate.mode.exact or variable.op is not Op.SYMBOL or evaluate.depth:
        return 0
    if measures.domain_of(evaluate, variable) != REAL or any(evaluate.shape(variable)):
        return 0
    named = {float(node.name) for node in body.find(Op.NUMBER)}
    points = [sign * value for value in sorted(named) if _FAR < value < 1e9 for sign in (1, -1)]

    def height(point: float) -> float:
        with evaluate.binding({evaluate.slot(variable): evaluate.number(point + 0.125)}):
            return float(np.nan_to_num(np.abs(evaluate.arithmetic.to_float(evaluate(body)))).max())

    return max([0, *points], key=height) if points else 0


def _shifted(evaluate: Evaluator, body: Node, variable: Node, shift: Value) -> Value:
    evaluate.charge(body.size)
    with evaluate.binding({evaluate.slot(variable): evaluate(variable) + shift}):
        return evaluate(body)


def _over_region(
    evaluate: Evaluator, variable: Node, region: Node, body: Callable[[], Value]
) -> Value:
    if evaluate.mode.exact or region.op is not Op.SYMBOL:
        raise NotEvaluable("an integral over part of a space has no value of its own")
    nodes, weights = measures.counting(evaluate, elements(evaluate, variable, region))
    with evaluate.binding({evaluate.slot(variable): nodes}, len(nodes)):
        return measures.weighted_sum(evaluate, weights, body())


def _never_decays(evaluate: Evaluator, body: Node, variable: Node) -> bool:
    """Whether only unknown functions, which are waves, take a variable that has no bound."""
    if variable.op is not Op.SYMBOL or not body.has(Op.CALL) or evaluate.setting.invertible:
        return False
    domain = measures.domain_of(evaluate, variable)
    is_unbounded = domain.kind == "real" and domain.high - domain.low == math.inf
    return is_unbounded and not _stands_outside_calls(body, mark_of(variable.name))


def _stands_outside_calls(tree: Node, mark: int) -> bool:
    if tree.op is Op.CALL or not tree.marks & mark:
        return False
    return tree.op is Op.SYMBOL or any(_stands_outside_calls(arg, mark) for arg in tree.args)


def _within_support(
    evaluate: Evaluator, body: Node, variable: Node, ends: list[Value]
) -> list[Value]:
    """The limits moved to where a density in `body` begins and ends: no rule follows a jump."""
    for factor in body.args if body.op is Op.MUL else (body,):
        if factor.op is Op.DENSITY and factor.args[0] == variable:
            low, high = support(evaluate, LAWS[factor.name], [evaluate(p) for p in factor.args[1:]])
            apply = evaluate.arithmetic.apply
            ends = [apply("minimum", apply("maximum", end, low), high) for end in ends]
    return ends


def _covers_domain(evaluate: Evaluator, variable: Node, low: Node, high: Node) -> bool:
    if variable.op is not Op.SYMBOL:
        return False
    domain = measures.domain_of(evaluate, variable)
    ends = [
        math.inf if end == INFINITY else -math.inf if end == negate(INFINITY) else
        float(end.name) if end.op is Op.NUMBER else math.nan
        for end in (low, high)
    ]  # fmt: skip
    return ends == [domain.low, domain.high] and not domain.is_discrete


def over_all(
    evaluate: Evaluator, variables: list[tuple[Slot, Node]], body: Callable[[], Value]
) -> Value:
    """The integral of `body` over all values of `variables`."""
    if not variables:
        return body()
    (slot, variable), rest = variables[0], variables[1:]
    rows, columns = evaluate.lengths(evaluate.shape(variable))
    domain = measures.domain_of(evaluate, variable)
    if evaluate.mode.exact and rows > 1 == columns and domain.kind == "real" and domain.low < 0:
        return measures.over_space(evaluate, slot, rows, lambda: over_all(evaluate, rest, body))
    nodes, weights = measures.whole_range(evaluate, variable)
    with evaluate.binding({slot: nodes}, len(nodes)):
        is_line = domain.kind == "real" and rows == columns == 1
        values = over_all(evaluate, rest, body)
        return measures.weighted_sum(evaluate, weights, values, is_quadrature=is_line)


def _derivative(evaluate: Evaluator, node: Node) -> Value:
    body, variable = node.args
    if variable.op is not Op.SYMBOL:
        return _by_function(evaluate, node)
    slot = evaluate.slot(variable)
    point = evaluate.number(evaluate(variable))
    rows, columns = dims(point)
    evaluate.approximate = True
    order = evaluate.frame.derivatives + _order(node)
    steps, weights = _differences(evaluate.arithmetic, order, rows, columns)
    depth = evaluate.depth
    with evaluate.binding({slot: point + on_new_axis(steps, depth)}, len(steps)) as frame:
        frame.derivatives += 1
        evaluate.charge(body.size)
        values = evaluate(body)
    values = values * on_new_axis(weights, depth)
    slopes = values.reshape(rows * columns, len(steps) // (rows * columns), *values.shape[1:]).sum(
        axis=1
    )
    if rows * columns == 1:
        return tidy(slopes[0])
    slopes = slopes.reshape(*slopes.shape[:-2], -1)
    slopes = slopes.transpose(*range(1, slopes.ndim - 1), 0, -1)
    if slopes.shape[-1] == 1:
        slopes = slopes.reshape(*slopes.shape[:-2], rows, columns)
    return transposed(slopes) if node.name == "row" else slopes


@lru_cache(maxsize=64)
def _differences(arithmetic: Arithmetic, order: int, rows: int, columns: int) -> measures.Rule:
    """The steps of a stencil along each entry of an array in turn, and their weights."""
    offsets, weights = stencil(arithmetic, order)
    units = arithmetic.array(np.eye(rows * columns).reshape(-1, 1, rows, columns))
    steps = (units * offsets[:, None, None]).reshape(-1, rows, columns)
    return steps, np.tile(weights, rows * columns)


def _order(node: Node) -> int:
    inner = max((_order(arg) for arg in node.args if arg.has(Op.DERIVATIVE)), default=0)
    return inner + (node.op is Op.DERIVATIVE)


def _by_function(evaluate: Evaluator, node: Node) -> Value:
    """A derivative by a power or an inverse of one symbol, such as a variance."""
    body, variable = node.args
    if variable.op is not Op.POW or variable.args[0].op is not Op.SYMBOL:
        raise NotEvaluable("the variable of a derivative is not a plain symbol")
    base, exponent = variable.args
    root = (
        MINUS_ONE if exponent == MINUS_ONE else Node(Op.DIV, (Node(Op.NUMBER, name="1"), exponent))
    )
    inner = Node(Op.AT, (body, base, Node(Op.POW, (base, root))))
    return evaluate(Node(Op.AT, (Node(Op.DERIVATIVE, (inner, base), node.name), base, variable)))


def _extremum(evaluate: Evaluator, node: Node) -> Value:
    """Over a random finite set, so only what holds for every feasible set holds."""
    body, variable, condition = node.args
    if node.name.startswith("arg") or not variable or evaluate.mode.exact:
        raise NotEvaluable(f"the value of this {node.name} is not computed")
    values = []
    variables = members(evaluate, variable)
    is_all = not condition or (
        condition.name == r"\in" and is_whole_space(evaluate, variable, condition.args[1])
    )
    feasible = "all" if is_all else f"{condition.name} {to_tex(condition.args[1])}"
    for k in range(3):
        chosen = {}
        for slot, symbol in variables:
            if evaluate.setting.domain(family(symbol)).is_discrete:
                options = measures.enumerated(evaluate, symbol)
                skipped = int(len(options) * evaluate.model.uniform((), feasible))
                options = options if is_all else [*options[:skipped], *options[skipped + 1 :]]
            else:
                identity = (feasible, slot) if len(variables) > 1 else feasible
                options = measures.atoms(evaluate, symbol, 3, identity)
            chosen[slot] = options[k % len(options)]
        with evaluate.binding(chosen):
            values.append(evaluate.number(evaluate(body)))
    return reduce(lambda a, b: evaluate.arithmetic.apply(node.name + "imum", a, b), values)


RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {
    Op.INTEGRAL: _integral,
    Op.DERIVATIVE: _derivative,
    Op.EXTREMUM: _extremum,
}
