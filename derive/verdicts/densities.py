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
    add,
    divide,
    negate,
    split_arguments,
    symbol,
)
from derive.verdicts.cases import Case, Evidence
from derive.verdicts.comparison import Status
from derive.verdicts.edit_kinds import Edit
from derive.verdicts.edits import edits_of
from derive.verdicts.links import Attempt, Link
from derive.verdicts.repair import find_fixes
from derive.verdicts.splicing import fault_of, splice

_OPEN = (
    Op.CALL, Op.PROBABILITY, Op.MOMENT, Op.OPAQUE, Op.INTEGRAL, Op.CASES, Op.INDICATOR,
    Op.ANY_CONSTANT, Op.DENSITY, Op.DERIVATIVE,
)  # fmt: skip
_WORK = 200_000


def misnormalised(case: Case) -> Iterator[Evidence]:
    """A formula that is given as a density, and is one slip away from integrating to 1."""
    link, density = case.link, case.link.right
    variable = _variable_of(link)
    if variable is None:
        return
    if _counts(density, variable):
        total = Node(Op.SUM, (density, variable, ZERO, INFINITY, ABSENT))
    else:
        ends = (ABSENT, ABSENT) if is_bold(variable.name) else (negate(INFINITY), INFINITY)
        total = Node(Op.INTEGRAL, (density, variable, *ends))
    whole = Link("=", total, ONE, link.context)
    failure = whole.attempt(Reading(total, ONE))
    if failure.outcome.status is not Status.FAILS or not failure.outcome.mode.exact:
        return
    whole.attempts.append(failure)
    edits = [
        e
        for e in _dimension_edits(density)
        if whole.attempt(Reading(e.applied_to(total), ONE)).holds
    ]
    if not is_bold(variable.name):
        fixes = find_fixes(whole, (0,))
        edits += [fix.edit for fix in fixes if fix.edit.telling and fix.edit.old is not total]
    for edit in edits[:1]:
        side = case.statement.sides[1]
        repair = splice(side, edit, edit.applied_to(density))
        reason = f"this density does not integrate to 1; the slip looks like {edit.what}"
        compared = "its integral" if total.op is Op.INTEGRAL else "its sum", "that of a density"
        repairs = (repair,) if repair else ()
        yield Evidence(reason, failure, fault_of(side, edit), repairs, compared=compared)


def _variable_of(link: Link) -> Node | None:
    """The variable of a density that is written out in full, and shows its own range."""
    density = link.right
    if link.left.op is not Op.PROBABILITY or link.sign != "=" or density.has(*_OPEN):
        return None
    variables, conditions = split_arguments(link.left.args[1:])
    if len(variables) != 1 or density.op not in (Op.MUL, Op.DIV):
        return None  # with no factor before it, a kernel is not meant to be normalised
    variable = variables[0]
    if not (_is_unbounded(density, variable) or _counts(density, variable)):
        return None
    stated = link.context.declarations.domains.get(family(variable))
    parameters = density.free - {variable, *conditions}
    is_defined = any(link.context.rules_for(family(member)) for member in parameters)
    if (stated and stated.low == 0 and not _counts(density, variable)) or (
        is_defined and not is_bold(variable.name)  # such a symbol may be what normalises it
    ):
        return None
    return variable


def _counts(density: Node, variable: Node) -> bool:
    """Whether a factorial of the variable, and of nothing else, makes it a count with no bound."""
    factorials = [n for n in density.find(Op.FUNCTION) if n.name in ("factorial", "binomial")]
    return bool(factorials) and all(node.args == (variable,) for node in factorials)


def _is_unbounded(density: Node, variable: Node) -> bool:
    """Whether the formula dies away by itself, so that its range need not be guessed."""
    exponentials = (node for node in density.find(Op.FUNCTION) if node.name == "exp")
    return any(variable in node.free and node.has(Op.POW, Op.TRANSPOSE) for node in exponentials)


def _dimension_edits(density: Node) -> Iterator[Edit]:
    """The normaliser of one dimension, where there are D."""
    half = divide(symbol("D"), TWO)
    for node in density.walk():
        if node.op is Op.POW and node.args[1] == divide(ONE, TWO):
            yield Edit(node.args[1], half, "a dimension left out", 0)
        elif node.op is Op.FUNCTION and node.name == "sqrt":
            yield Edit(node, Node(Op.POW, (node.args[0], half)), "a dimension left out", 0)


def needed_parameters(link: Link, held: Attempt) -> Iterator[Statement]:
    """The formulas just after a density that give it parameters, without which it would fail."""
    for source, rule in _later(link, held):
        others = tuple(used for used in held.reading.rules if used is not rule)
        reading = link.replay(replace(held.reading, rules=others), link.left, link.right)
        if link.attempt(reading).outcome.status is Status.FAILS:
            yield source


def mistaken_parameter(case: Case) -> Iterator[Evidence]:
    """One of those formulas, if one edit of it makes the density what the text has derived."""
    link = case.link
    failures = [a for a in case.failures if a.reading.imbalance <= 2 and _later(link, a)]
    for failure in sorted(failures, key=lambda a: (a.reading.imbalance, -len(_later(link, a))))[:2]:
        link.purse.left = _WORK
        for source, rule in _later(link, failure):
            yield from _mend_parameter(link, failure, source, rule)


def _later(link: Link, attempt: Attempt) -> list[tuple[Statement, Rule]]:
    rules = attempt.reading.rules if link.left.op is Op.PROBABILITY else ()
    return [
        (r.statement, r)
        for r in rules
        if r.statement and r.statement in link.context.later and r.pattern.op is Op.SYMBOL
    ]


def _mend_parameter(
    link: Link, failure: Attempt, source: Statement, rule: Rule
) -> Iterator[Evidence]:
    name, side, failed = source.sides[0].tree, source.sides[1], failure.reading
    if any(family(rule.pattern) in heads for heads in failed.quantities):
        return  # m_1 was put in, but a sum over m_k has it still, which explains the failure
    lacking = sorted(failed.left.free - failed.right.free, key=repr)
    for edit in (*_fraction_bars(side.tree), *edits_of(side.tree, name, lacking)):
        tree = edit.applied_to(side.tree)
        solved = isolate(name, tree) if edit.telling or edit.what == "a missing factor" else None
        if solved is None or solved[0] != rule.pattern or link.purse.left < 0:
            continue
        rules = tuple(replace(r, replacement=solved[1]) if r is rule else r for r in failed.rules)
        mended = link.attempt(link.replay(replace(failed, rules=rules), link.left, link.right))
        if mended.holds:
            line, repair = link.context.statement.line, splice(side, edit, tree)
            reason = f"with it, line {line} does not hold; the slip looks like {edit.what}"
            compared = f"the left side of line {line}", "its right side"
            repairs, fault = (repair,) if repair else (), fault_of(side, edit)
            yield Evidence(
                reason, failure, fault, repairs, culprit=source, compared=compared, mended=mended
            )
            return


def _fraction_bars(tree: Node) -> Iterator[Edit]:
    """`a + b/c` for `(a + b)/c`, or the other way about."""
    for node in tree.find(Op.ADD, Op.DIV):
        first, last = node.args[0], node.args[-1]
        if node.op is Op.ADD and last.op is Op.DIV:
            whole = divide(add(*node.args[:-1], last.args[0]), last.args[1])
            yield Edit(node, whole, "a misplaced bracket", 5)
        elif node.op is Op.DIV and first.op is Op.ADD:
            split = add(*first.args[:-1], divide(first.args[-1], last))
            yield Edit(node, split, "a misplaced bracket", 5)
