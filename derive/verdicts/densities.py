"""Claims that a stated density makes beyond its own line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.context.domains import family
from derive.context.equations import isolate
from derive.context.reading import Reading
from derive.context.rules import Rule
from derive.context.statements import Statement
from derive.expression.names import is_bold
from derive.expression.tree import (
    ABSENT,
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Node,
    Op,
    divide,
    negate,
    split_arguments,
    symbol,
)
from derive.verdicts.comparison import Status
from derive.verdicts.counterexample import refute
from derive.verdicts.edits import Edit, edits_of
from derive.verdicts.links import Attempt, Link
from derive.verdicts.records import Verdict
from derive.verdicts.repair import find_fixes
from derive.verdicts.rulings import Ruling
from derive.verdicts.splicing import fault_of, splice

_OPEN: tuple[Op, ...] = (
    Op.CALL,
    Op.PROBABILITY,
    Op.MOMENT,
    Op.OPAQUE,
    Op.INTEGRAL,
    Op.CASES,
    Op.INDICATOR,
)
_OPEN += (Op.ANY_CONSTANT, Op.DENSITY, Op.DERIVATIVE)
_WORK = 200_000


def misnormalised(link: Link) -> Ruling | None:
    """`wrong` for a formula given as a density, if it is one slip away from integrating to 1."""
    density, statement = link.right, link.context.statement
    if (
        link.left.op is not Op.PROBABILITY
        or link.sign != "="
        or density.size < 8
        or density.has(*_OPEN)
    ):
        return None
    variables, conditions = split_arguments(link.left.args[1:])
    if (
        len(variables) != 1
        or variables[0] not in density.free
        or not (_is_unbounded(density, variables[0]) or _counts(density, variables[0]))
    ):
        return None
    if any(
        link.context.rules_for(family(member))
        for member in density.free - {*variables, *conditions}
    ) and not is_bold(variables[0].name):
        return None  # a symbol with a definition may be what normalises it

    def total(formula: Node) -> Link:
        if _counts(density, variables[0]):
            series = Node(Op.SUM, (formula, variables[0], ZERO, INFINITY, ABSENT))
            return Link("=", series, ONE, link.context)
        ends = (ABSENT, ABSENT) if is_bold(variables[0].name) else (negate(INFINITY), INFINITY)
        return Link("=", Node(Op.INTEGRAL, (formula, variables[0], *ends)), ONE, link.context)

    whole = total(density)
    failure = whole.attempt(Reading(whole.left, whole.right))
    if failure.outcome.status is not Status.FAILS or not failure.outcome.mode.exact:
        return None
    whole.attempts.append(failure)
    edits = [
        e
        for e in _dimension_edits(density)
        if total(e.applied_to(density)).search(thorough=False).holds
    ]
    if not is_bold(variables[0].name):
        edits += [
            fix.edit
            for fix in find_fixes(whole, (0,))
            if fix.edit.telling and fix.edit.old is not whole.left
        ]
    if not edits or (refutation := refute(failure)) is None:
        return None
    source, side = statement.source.text, statement.sides[1]
    repair = splice(source, side, edits[0], edits[0].applied_to(density))
    reason = f"this density does not integrate to 1; the slip looks like {edits[0].what}"
    return Ruling(
        Verdict.WRONG,
        reason,
        failure,
        link,
        refutation[0],
        None,
        (repair,),
        fault_of(source, side, edits[0]),
    )


def _counts(density: Node, variable: Node) -> bool:
    """Whether a factorial of the variable, and of nothing else, makes it a count with no bound."""
    factorials = [n for n in density.find(Op.FUNCTION) if n.name in ("factorial", "binomial")]
    return bool(factorials) and all(node.args == (variable,) for node in factorials)


def _is_unbounded(density: Node, variable: Node) -> bool:
    """Whether the formula dies away by itself, so that its range need not be guessed."""
    return any(
        n.op is Op.FUNCTION
        and n.name == "exp"
        and variable in n.free
        and n.has(Op.POW, Op.TRANSPOSE)
        for n in density.walk()
    )


def _dimension_edits(density: Node) -> Iterator[Edit]:
    """The normaliser of one dimension, where there are D."""
    half = divide(symbol("D"), TWO)
    for node in density.walk():
        if node.op is Op.POW and node.args[1] == divide(ONE, TWO):
            yield Edit(node.args[1], half, "a dimension left out", 0)
        elif node.op is Op.FUNCTION and node.name == "sqrt":
            yield Edit(node, Node(Op.POW, (node.args[0], half)), "a dimension left out", 0)


def on_parameters(link: Link, ruling: Ruling) -> dict[Statement, Ruling]:
    """Rulings on the formulas that give a stated density its parameters, just after it."""
    if link.left.op is not Op.PROBABILITY:
        return {}
    if ruling.verdict.holds and ruling.attempt:
        reason = f"with it, line {link.context.statement.line} held in every model tried"
        needed = (
            s for s, rule in _later(link, ruling.attempt) if _is_needed(link, ruling.attempt, rule)
        )
        return dict.fromkeys(needed, replace(ruling, reason=reason))
    failures = [
        a
        for a in link.attempts
        if a.outcome.status is Status.FAILS and a.reading.imbalance <= 2 and _later(link, a)
    ]
    for failure in sorted(failures, key=lambda a: (a.reading.imbalance, -len(_later(link, a))))[:2]:
        link.purse.left = _WORK
        for source, rule in _later(link, failure):
            if found := _mend_parameter(link, failure, source, rule):
                return {source: found}
    return {}


def _is_needed(link: Link, attempt: Attempt, rule: Rule) -> bool:
    others = tuple(used for used in attempt.reading.rules if used is not rule)
    reading = link.replay(replace(attempt.reading, rules=others), link.left, link.right)
    return link.attempt(reading).outcome.status is Status.FAILS


def _later(link: Link, attempt: Attempt) -> list[tuple[Statement, Rule]]:
    rules = attempt.reading.rules
    return [
        (r.statement, r)
        for r in rules
        if r.statement and r.statement in link.context.later and r.pattern.op is Op.SYMBOL
    ]


def _mend_parameter(link: Link, failure: Attempt, source: Statement, rule: Rule) -> Ruling | None:
    name, side = source.sides[0].tree, source.sides[1]
    if any(family(rule.pattern) in heads for heads in failure.reading.quantities):
        return None  # m_1 was put in, but a sum over m_k has it still, which explains the failure
    for edit in edits_of(
        side.tree, name, sorted(failure.reading.left.free - failure.reading.right.free, key=repr)
    ):
        tree = edit.applied_to(side.tree)
        solved = isolate(name, tree)
        if (
            not (edit.telling or edit.what == "a missing factor")
            or solved is None
            or solved[0] != rule.pattern
            or link.purse.left < 0
        ):
            continue
        rules = tuple(
            replace(r, replacement=solved[1]) if r is rule else r for r in failure.reading.rules
        )
        reading = link.replay(replace(failure.reading, rules=rules), link.left, link.right)
        if link.attempt(reading).holds and (refutation := refute(failure)):
            text = source.source.text
            line = link.context.statement.line
            reason = f"with it, line {line} does not hold; the slip looks like {edit.what}"
            repairs = (splice(text, side, edit, tree),)
            return Ruling(
                Verdict.WRONG,
                reason,
                failure,
                None,
                *refutation,
                repairs,
                fault_of(text, side, edit),
            )
    return None
