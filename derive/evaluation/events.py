"""The chance of an event, such as an inequality or a union, under the random joint law."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from derive.context.domains import family
from derive.evaluation import measures
from derive.evaluation.algebra import indicator, truth
from derive.evaluation.joint_law import Point, bind_all, collapse, joint, variable_of
from derive.evaluation.series import each
from derive.evaluation.values import NotEvaluable, Slot, Value
from derive.expression.names import letter, plain
from derive.expression.tree import Node, Op

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator


def is_event(evaluate: Evaluator, item: Node) -> bool:
    if item.op is Op.RELATION:
        return item.name != "=" or item.args[0].op is not Op.SYMBOL
    if item.op is Op.SYMBOL:
        is_named = (letter(item.name), bool(item.args)) in evaluate.setting.named_events
        return is_named and not evaluate.slot(item)[2]
    return item.op is Op.LOGIC


def chance(evaluate: Evaluator, measure: object, points: list[Point], events: list[Node]) -> Value:
    """The joint density of `points` together with the chance of `events`."""
    if not events:
        return joint(evaluate, measure, points)
    flags = sorted({slot for event in events for slot in _flags(evaluate, event)}, key=repr)
    tests = [test for event in events for test in event.find(Op.RELATION)]
    random = {
        evaluate.slot(member): member
        for test in tests
        for member in sorted(test.free, key=repr)
        if family(member) in evaluate.setting.random
        and variable_of(evaluate.slot(member)) not in {point.variable for point in points}
    }
    indices = {node.args[1] for test in tests for node in test.find(Op.EXTREMUM)}
    if any(indices & member.subscripts for member in random.values()):
        raise NotEvaluable("the chance of an extreme of a sample is not evaluated")
    if not random and not flags:
        raise NotEvaluable("an event has no random variable in it")
    variables = [*((slot, None) for slot in flags), *random.items()]
    with evaluate.within(evaluate.frame):
        sampled, volume = bind_all(evaluate, variables)
        evaluate.mark_sampled(frozenset(random))
        if not all(_divides(evaluate, test, random.values()) for test in tests):
            return evaluate.number(math.nan)
        holds = True
        for event in events:
            holds = np.logical_and(holds, _occurs(evaluate, event))
        terms = volume * indicator(evaluate, holds) * joint(evaluate, measure, [*sampled, *points])
    return collapse(evaluate, terms, [False] * len(variables))


def _divides(evaluate: Evaluator, test: Node, random: Iterable[Node]) -> bool:
    """Whether the model has values on both sides of a test; if not, 0 or 1 would show nothing."""
    holds = truth(evaluate, test)
    is_whole = all(measures.domain_of(evaluate, member).values for member in random)
    return is_whole or (bool(np.any(holds)) and not np.all(holds))


def _slot(evaluate: Evaluator, event: Node) -> Slot:
    return letter(event.name), evaluate.index(event), False


def _flags(evaluate: Evaluator, event: Node) -> list[Slot]:
    """The named events, such as A and B, that `event` is made of."""
    if event.op is Op.SYMBOL:
        return [_slot(evaluate, event)]
    if event.op is Op.SEQUENCE:
        return [
            s for part in each(evaluate, event, lambda body: _flags(evaluate, body)) for s in part
        ]
    return (
        [s for part in event.args for s in _flags(evaluate, part)] if event.op is Op.LOGIC else []
    )


def _occurs(evaluate: Evaluator, event: Node) -> Value:
    if event.op is Op.SYMBOL:
        happens = evaluate.arithmetic.to_float(evaluate.frame.bound[_slot(evaluate, event)]) > 0
        return happens if plain(event.name) == letter(event.name) else ~happens
    if event.op is not Op.LOGIC:
        return truth(evaluate, event)
    found = []
    for part in event.args:
        is_list = part.op is Op.SEQUENCE
        found += (
            each(evaluate, part, lambda e: _occurs(evaluate, e))
            if is_list
            else [_occurs(evaluate, part)]
        )
    parts = np.broadcast_arrays(*found)
    if event.name == "not":
        return ~parts[0]
    return np.all(parts, axis=0) if event.name == "and" else np.any(parts, axis=0)
