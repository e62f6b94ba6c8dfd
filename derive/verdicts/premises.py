"""Readings that take an earlier equation, or Bayes' theorem, as a premise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.context.calculus import likelihood_times_prior
from derive.context.domains import family
from derive.context.equations import is_name
from derive.context.reading import Reading
from derive.context.roles import Role, cue_of
from derive.context.rules import Exactly, Use
from derive.context.statements import Statement
from derive.expression.names import letter, plain
from derive.expression.substitution import substitute
from derive.expression.tree import ZERO, Node, Op, multiply, relation
from derive.tex import vocabulary as words
from derive.verdicts.readings import Context


def _is_solved_from(previous: Statement, statement: Statement) -> bool:
    if statement.chain.role == "consequence":
        return previous.formula is statement.formula or statement.formula.display
    if _is_rearranged(previous, statement):
        return True
    is_condition = not is_name(previous.sides[-2].tree) or previous.sides[-1].tree == ZERO
    if statement.chain.role != "claim" or not is_condition:
        return False
    if previous.formula is statement.formula:
        return previous.chain.row < statement.chain.row and (
            len(previous.signs) == 1 or previous.sides[-1].tree == ZERO
        )
    return (
        previous.sides[-1].tree == ZERO
        and statement.formula.display
        and previous.section == statement.section
    )


def _is_rearranged(previous: Statement, statement: Statement) -> bool:
    """Whether a word such as "so" leads from an equation to the value of one of its unknowns."""
    unknown, cue = statement.sides[0].tree, cue_of(statement)
    is_together = previous.sentence in statement.sentence.so_far[:2]
    if not (cue and cue.role is Role.CLAIM and is_together) or unknown.op is not Op.SYMBOL:
        return False
    left, right = (side.tree for side in previous.sides[-2:])
    is_inside = unknown in right.free or (unknown in left.free and unknown != left)
    return is_inside and statement.sides[1].tree.free <= left.free | right.free


def _premise(context: Context) -> Statement | None:
    """The last equation, past the ranges that stand between it and the step."""
    recent = reversed(context.scope.equations[-4:])
    return next(
        (s for s in recent if s.signs[-1].text not in (*words.ORDERS, r"\in", r"\ne")), None
    )


def is_solved_for(context: Context) -> bool:
    previous = _premise(context)
    return previous is not None and _is_rearranged(previous, context.statement)


def _is_estimate(estimate: Node, unknown: Node) -> bool:
    if letter(estimate.name) != letter(unknown.name) or plain(unknown.name) != letter(unknown.name):
        return False
    marks = [s for s in estimate.args if s not in unknown.args]
    is_marked = (
        "hat" in estimate.name or "^" in estimate.name or any(len(s.name) > 1 for s in marks)
    )
    return is_marked and all(s in estimate.args for s in unknown.args)


def _equations(statement: Statement, reading: Reading) -> Iterator[Node]:
    """The equations in `statement` that restrict its symbols without defining one."""
    if not statement.signs or statement.signs[-1].text not in words.EQUALS:
        return
    left, right = (side.tree for side in statement.sides[-2:])
    if len(statement.signs) > 1 and left.free and right.free:
        return
    if {left, right} == {reading.left, reading.right}:
        return  # a step is not confirmed by a copy of itself
    if (
        left
        and right
        and left.op is not Op.SYMBOL
        and not (is_name(left) and left.op is not Op.MOMENT)
    ) and not any(
        side.has(Op.OPAQUE, Op.ELLIPSIS, Op.INTEGRAL, Op.ANY_CONSTANT, Op.EXTREMUM)
        for side in (left, right)
    ):
        yield relation("=", left, right)


def constrained(context: Context, reading: Reading) -> Iterator[Reading]:
    """`reading` in models that satisfy earlier equations which define no one symbol."""
    known = {family(member) for side in (reading.left, reading.right) for member in side.free}
    recent = [s for s in context.scope.equations[-8:] if s.section == context.statement.section]
    recent = [s for s in recent if context.scope.is_in_force(s, is_equation=True)]
    found: list[Node] = []
    for other in dict.fromkeys(
        (*context.cited, *context.later, *reversed(recent), *context.scope.assumed)
    ):
        for equation in _equations(other, reading) if other not in context.scope.suspects else ():
            members = {family(member) for member in equation.free}
            if len(members - known) <= (3 if other in context.cited else 1) and members & known:
                found.append(equation)
    choices = [(equation,) for equation in found[:3]] + (
        [tuple(found[:3])] if len(found) > 1 else []
    )
    for constraints in choices:
        yield Reading(reading.left, reading.right, reading.rules, constraints, reading.flip)


def by_bayes(context: Context, reading: Reading) -> Reading | None:
    product = likelihood_times_prior(reading.left)
    if product is None or context.stated(product.args[1].args[1]) is None:
        return None
    scaled = multiply(Node(Op.ANY_CONSTANT), product)
    stated = relation(r"\propto", reading.left, product)
    return reading.rewritten(
        Exactly(reading.left, scaled, Use.CONVENTION, stated=stated), context.site
    )


def following(context: Context, reading: Reading) -> Iterator[Reading]:
    """`reading` in models that satisfy the equation before it, from which it may be solved."""
    previous = _premise(context)
    statement = context.statement
    if previous is None or previous.signs[-1].text != "=" or len(statement.signs) > 1:
        return
    left, right = (side.tree for side in previous.sides[-2:])
    is_solved = _is_solved_from(previous, statement)
    if not (left and right and is_solved) or left.has(Op.OPAQUE) or right.has(Op.OPAQUE):
        return
    # The solution often gets a hat, a star or a subscript that the unknown did not have.
    equation = relation("=", left, right)
    if {left, right} == {reading.left, reading.right}:
        return
    new = (reading.left.free | reading.right.free) - equation.free
    names = {old: s for old in equation.free for s in new if _is_estimate(s, old)}
    equation = substitute(equation, names)
    yield replace(reading, constraints=(equation,), follows=previous)
    for expanded in context.expansions(
        Reading(equation.args[0], equation.args[1]), Use.DEFINITION, Use.CONVENTION
    ):
        solved = substitute(relation("=", expanded.left, expanded.right), names)
        yield replace(reading, constraints=(solved,), follows=previous)
