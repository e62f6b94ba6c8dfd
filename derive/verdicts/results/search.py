"""Tries each kind of result that a step has the form of."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from derive.context.reading import Reading
from derive.context.rules import Use
from derive.expression.tree import Op
from derive.verdicts.links import Attempt, Link
from derive.verdicts.readings import Context
from derive.verdicts.results import joint_densities, parts, summaries
from derive.verdicts.results.goals import Goal

KINDS: tuple[Callable[[Context, Goal], Iterator[Goal]], ...] = (
    joint_densities.likelihood,
    joint_densities.of_a_stack,
    joint_densities.of_parts,
    joint_densities.of_a_function,
    parts.of_a_general_form,
    parts.of_a_named_law,
    parts.normaliser,
    summaries.mode,
    summaries.estimate,
)
_MOST_READINGS = 6


def worked_out(context: Context, *, is_posed: bool) -> tuple[Link, Attempt] | None:
    """The calculation that bears out the first sign of a statement, if there is one."""
    statement = context.statement
    step = Goal(statement.signs[0].text, statement.sides[0].tree, statement.sides[1].tree)
    if step.sign not in ("=", r"\propto") or not (step.left and step.right):
        return None
    for kind in (*KINDS, summaries.moment) if is_posed else KINDS:
        for goal in kind(context, step):
            held = _held(context, goal)
            if held and (goal.besides is None or _held(context, goal.besides)):
                return held
    return None


def _held(context: Context, goal: Goal) -> tuple[Link, Attempt] | None:
    link, start = Link(goal.sign, goal.left, goal.right, context), Reading(goal.left, goal.right)
    moved = {node.args[1] for node in goal.left.find(Op.DERIVATIVE)}
    uses = Use.DEFINITION, Use.CONVENTION
    expanded = context.expansions(start, *uses, lonely=True)
    for reading in islice(chain([start], expanded, context.readings(start)), _MOST_READINGS):
        if any(rule.use is Use.VALUE for rule in reading.rules) or link.purse.left < 0:
            continue
        if any(r.pattern.op is Op.SYMBOL and r.replacement.free & moved for r in reading.rules):
            continue  # the data must stay put while a parameter moves
        if (attempt := link.attempt(reading)).holds:
            rules = (*goal.rules, *reading.rules)
            return link, replace(attempt, reading=replace(reading, rules=rules))
    return None
