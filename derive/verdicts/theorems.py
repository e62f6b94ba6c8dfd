"""Holds an earlier statement of a quantity against a later derivation of it."""

from __future__ import annotations

from collections.abc import Sequence

from derive.context.equations import isolate
from derive.context.reading import Reading, unlikeness
from derive.context.rules import Use, head_of
from derive.context.statements import Statement
from derive.verdicts import evidence
from derive.verdicts.links import Link
from derive.verdicts.repair import find_fixes
from derive.verdicts.rulings import Ruling
from derive.verdicts.slips import accuse

_MOST_UNLIKE = 1.2
_SMALLEST = 8  # shorter formulas are one edit apart by chance


def against_proof(
    statement: Statement, rulings: Sequence[Ruling]
) -> tuple[Statement, Ruling] | None:
    """An earlier statement that is one slip away from what this chain derives, and its ruling."""
    link = rulings[-1].link if rulings else None
    if link is None or not all(ruling.verdict.holds for ruling in rulings):
        return None
    name, derived = statement.sides[0].tree, link.right
    solved = isolate(name, derived)
    if (
        solved is None
        or derived.size < _SMALLEST
        or any(sign.text != "=" for sign in statement.signs)
    ):
        return None
    used = {
        rule.statement
        for ruling in rulings
        if ruling.attempt
        for rule in ruling.attempt.reading.rules
    }
    rules = (
        rule for rule in link.context.rules_for(head_of(solved[0])) if rule.use is Use.DEFINITION
    )
    for earlier in dict.fromkeys(rule.statement for rule in rules):
        if (
            earlier is None
            or earlier in used
            or earlier.number >= statement.number
            or len(earlier.signs) > 1
        ):
            continue
        stated = earlier.sides[1]
        if earlier.sides[0].tree != name or stated.tree == derived or stated.tree.size < _SMALLEST:
            continue
        if earlier.section != statement.section or evidence.is_supposed(earlier):
            continue
        if unlikeness(Reading(derived, stated.tree)) > _MOST_UNLIKE:
            continue
        check = Link("=", derived, stated.tree, link.context, (statement.sides[-1], stated))
        if check.search(thorough=False).holds:
            continue
        fixes = find_fixes(check, (1,))
        for fix in fixes:
            if evidence.is_conclusive(check, fix, 1) and (
                ruling := accuse(check, fix, fixes, earlier)
            ):
                ruling.reason = f"{ruling.reason}, going by line {statement.line}"
                return earlier, ruling
    return None
