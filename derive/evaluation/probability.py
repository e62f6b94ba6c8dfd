"""Probabilities of values and of events, and the named densities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from derive.context.densities import LAWS, Law
from derive.context.domains import NAMED
from derive.evaluation.events import chance, is_event
from derive.evaluation.formulas import formula_value
from derive.evaluation.joint_law import Point, conditional, variable_of
from derive.evaluation.series import each, members
from derive.evaluation.unknowns import unknown
from derive.evaluation.values import (
    NotEvaluable,
    Value,
    dims,
    is_scalar,
    transposed,
)
from derive.expression.tree import Node, Op, relation, remembered, split_arguments, symbol

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_PERIODIC = r"\mathrm{VonMises}"


def points_of(evaluate: Evaluator, items: Sequence[Node]) -> tuple[list[Point], list[Node]]:
    """The items of a probability: those that give a variable a value, and the other events."""
    points: list[Point] = []
    events: list[Node] = []
    for item in items:
        if item.op is Op.SEQUENCE:
            for more, others in each(evaluate, item, lambda body: points_of(evaluate, [body])):
                if others:
                    raise NotEvaluable("a list of events is not evaluated")
                points += more
        elif item.op is Op.LOGIC and item.name == "and" and not item.has(Op.SEQUENCE):
            more, others = points_of(evaluate, item.args)
            points, events = points + more, events + others
        elif is_event(evaluate, item):
            events.append(item)
        elif item.op is Op.RELATION:
            variable, value = item.args
            typical = value if value.op is Op.SYMBOL else variable
            points.append(Point(variable_of(evaluate.slot(variable)), evaluate(value), typical))
        else:
            points += _valued(evaluate, item)
    return points, events


def _valued(evaluate: Evaluator, item: Node) -> list[Point]:
    if item.op in (Op.SYMBOL, Op.TUPLE):
        found = members(evaluate, item)
        return [Point(variable_of(slot), evaluate.lookup(slot, node), node) for slot, node in found]
    symbols = sorted(item.free, key=repr)
    if len(symbols) == 1 and item.op is Op.POW:
        return _valued(evaluate, symbols[0])
    # p(x - c) is the density of x, taken elsewhere.
    subjects = [s for s in symbols if s in evaluate.setting.subjects]
    if len(subjects) == 1:
        return [Point(variable_of(evaluate.slot(subjects[0])), evaluate(item), subjects[0])]
    raise _PositionalArguments


class _PositionalArguments(NotEvaluable):
    def __init__(self) -> None:
        super().__init__("an argument of a probability is not a variable")


@remembered
def _arguments(probability: Node) -> tuple[list[Node], list[Node]]:
    return split_arguments(probability.args[1:])


def _probability(evaluate: Evaluator, node: Node) -> Value:
    head, (before, after) = node.args[0], _arguments(node)
    measure: object = head.name if head.name != "f" else "p"
    labels = [s for s in evaluate.index(head) if isinstance(s, str)] if head.args else []
    if labels and all(label[:1].isupper() or label == "|" for label in labels):
        # f_X(u) is the density of X at u.
        names = [c for label in labels for c in label if c.isalpha()]
        if len(names) not in (len(before), len(before) + len(after)):
            return _positional(evaluate, node)
        named = [
            relation("=", symbol(name), item)
            for name, item in zip(names, before + after, strict=False)
        ]
        before, after = named[: len(before)], named[len(before) :] or after
    elif head.args:
        measure = (measure, evaluate.index(head))
    try:
        (points, events), (given, known) = points_of(evaluate, before), points_of(evaluate, after)
    except _PositionalArguments:
        return _positional(evaluate, node)
    everything = [*points, *given]
    if len({point.variable for point in everything}) < len(everything):
        return _positional(evaluate, node)
    if not events and not known:
        return conditional(evaluate, measure, points, given)
    with evaluate.binding(
        {
            evaluate.slot(c.args[0]): evaluate(c.args[1])
            for c in after
            if c.name == "=" and c.args[0].op is Op.SYMBOL
        }
    ):
        known += evaluate.setting.exclusions
        whole = chance(evaluate, measure, everything, [*events, *known])
        return evaluate.arithmetic.divide(whole, chance(evaluate, measure, given, known))


def _positional(evaluate: Evaluator, node: Node) -> Value:
    """A density whose arguments are told apart by position: any positive function."""
    head = node.args[0]
    values = [evaluate(arg) for arg in node.args[1:] if arg.op is not Op.SEPARATOR]
    identity = (head.name, evaluate.index(head))
    wave = unknown(evaluate, identity, values, (None, None), (head.name, "density"))
    return evaluate.arithmetic.apply("exp", wave / 2)


def named_parameters(law: Law, values: Sequence[Value]) -> dict[str, Value]:
    return {name: as_column(value) for (name, _), value in zip(law.parameters, values, strict=True)}


def as_column(value: Value) -> Value:
    return transposed(value) if dims(value)[0] == 1 else value


def support(
    evaluate: Evaluator, law: Law, values: Sequence[Value], *, period: bool = False
) -> list[Value]:
    """Where a density begins and ends. A periodic one goes on for ever, but for one `period`."""
    domain, symbols = NAMED[law.support], named_parameters(law, values)
    ends = (law.low, law.high) if period or law.name != _PERIODIC else ("", "")
    return [
        evaluate.number(formula_value(evaluate, end, symbols) if end else default)
        for end, default in zip(ends, (domain.low, domain.high), strict=True)
    ]


def density_at(evaluate: Evaluator, law: Law, values: Sequence[Value], point: Value) -> Value:
    point = as_column(point)
    rows, columns = dims(point)
    symbols = named_parameters(law, values) | {"x": point, "D": rows, "C": columns}
    if law.support == "one_hot" and is_scalar(point):
        return formula_value(evaluate, r"\mu_x", symbols)
    result = formula_value(evaluate, law.density, symbols)
    if law.support not in ("real", "positive", "unit"):
        return result
    to_float = evaluate.arithmetic.to_float
    low, high = map(to_float, support(evaluate, law, values))
    outside = (to_float(point) < low) | (to_float(point) > high)
    if not outside.any():
        return result
    return np.where(outside, evaluate.number(0), result) if outside.ndim else 0


def _density(evaluate: Evaluator, node: Node) -> Value:
    if not node.args[0]:
        raise NotEvaluable("a distribution stands where a number is needed")
    values = [evaluate(parameter) for parameter in node.args[1:]]
    return density_at(evaluate, LAWS[node.name], values, evaluate(node.args[0]))


RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {
    Op.PROBABILITY: _probability,
    Op.DENSITY: _density,
}
