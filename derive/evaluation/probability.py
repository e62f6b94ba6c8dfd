"""Probabilities of values and of events, and the named densities."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from derive.context.densities import LAWS, Law
from derive.context.domains import NAMED, family
from derive.evaluation import measures
from derive.evaluation.algebra import indicator, truth
from derive.evaluation.formulas import formula_value
from derive.evaluation.joint_law import Point, bind_all, collapse, conditional, joint, variable_of
from derive.evaluation.series import each, members
from derive.evaluation.unknowns import unknown
from derive.evaluation.values import (
    NotEvaluable,
    Value,
    dims,
    is_scalar,
    transposed,
)
from derive.expression.names import letter, plain
from derive.expression.tree import Node, Op, relation, remembered, split_arguments, symbol

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_PERIODIC = r"\mathrm{VonMises}"
_EVENT_LETTERS = frozenset("ABCEH")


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
        elif item.op is Op.LOGIC and item.name == "and":
            more, others = points_of(evaluate, item.args)
            points, events = points + more, events + others
        elif _is_event(evaluate, item):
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


def _is_event(evaluate: Evaluator, item: Node) -> bool:
    if item.op is Op.RELATION:
        return item.name != "=" or item.args[0].op is not Op.SYMBOL
    if item.op is Op.SYMBOL:
        return letter(item.name) in _EVENT_LETTERS and not item.args and not evaluate.slot(item)[2]
    return item.op is Op.LOGIC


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
        chance = _chance(evaluate, measure, everything, [*events, *known])
        return evaluate.arithmetic.divide(chance, _chance(evaluate, measure, given, known))


def _positional(evaluate: Evaluator, node: Node) -> Value:
    """A density whose arguments are told apart by position: any positive function."""
    head = node.args[0]
    values = [evaluate(arg) for arg in node.args[1:] if arg.op is not Op.SEPARATOR]
    identity = (head.name, evaluate.index(head))
    wave = unknown(evaluate, identity, values, (None, None), (head.name, "density"))
    return evaluate.arithmetic.apply("exp", wave / 2)


def _chance(evaluate: Evaluator, measure: object, points: list[Point], events: list[Node]) -> Value:
    """The joint density of `points` together with the chance of `events`."""
    if not events:
        return joint(evaluate, measure, points)
    flags = sorted({letter(n.name) for e in events for n in _flags(e)})
    random = {
        evaluate.slot(member): member
        for event in events
        if not any(_flags(event))
        for member in sorted(event.free, key=repr)
        if family(member) in evaluate.setting.random
        and variable_of(evaluate.slot(member)) not in {point.variable for point in points}
    }
    if not random and not flags:
        raise NotEvaluable("an event has no random variable in it")
    variables = [*(((name, (), False), None) for name in flags), *random.items()]
    with evaluate.within(evaluate.frame):
        sampled, volume = bind_all(evaluate, variables)
        holds = True
        for event in events:
            holds = np.logical_and(holds, _occurs(evaluate, event))
        tests = (test for event in events for test in event.find(Op.RELATION))
        if not all(_divides(evaluate, test, random.values()) for test in tests):
            return evaluate.number(math.nan)
        terms = (
            volume
            * indicator(evaluate, holds)
            * conditional(evaluate, measure, [*sampled, *points], [])
        )
    return collapse(evaluate, terms, [False] * len(variables))


def _divides(evaluate: Evaluator, test: Node, random: Iterable[Node]) -> bool:
    """Whether the model has values on both sides of a test; if not, 0 or 1 would show nothing."""
    holds = truth(evaluate, test)
    is_whole = all(measures.domain_of(evaluate, member).values for member in random)
    return is_whole or (bool(np.any(holds)) and not np.all(holds))


def _flags(event: Node) -> Iterator[Node]:
    """The named events, such as A and B, that `event` is made of."""
    if event.op is Op.SYMBOL:
        yield event
    elif event.op is Op.LOGIC:
        for part in event.args:
            yield from _flags(part)


def _occurs(evaluate: Evaluator, event: Node) -> Value:
    if event.op is Op.SYMBOL:
        flag = evaluate.frame.bound[letter(event.name), (), False]
        happens = evaluate.arithmetic.to_float(flag) > 0
        return happens if plain(event.name) == letter(event.name) else ~happens
    if event.op is not Op.LOGIC:
        return truth(evaluate, event)
    parts = np.broadcast_arrays(*(_occurs(evaluate, part) for part in event.args))
    if event.name == "not":
        return ~parts[0]
    return np.all(parts, axis=0) if event.name == "and" else np.any(parts, axis=0)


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
