"""Holds an earlier statement of a quantity against a later derivation of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.context.equations import isolate
from derive.context.roles import Purpose, Role, cue_of
from derive.context.rules import Use, head_of
from derive.verdicts.cases import Case
from derive.verdicts.links import Attempt, Link


def rival_statements(link: Link, held: Sequence[Attempt]) -> Iterator[Case]:
    """A case against each earlier statement that differs from the end of a chain that `held`."""
    statement, derived = link.context.statement, link.right
    name = statement.sides[0].tree
    solved = isolate(name, derived)
    if solved is None or not derived.free or any(sign.text != "=" for sign in statement.signs):
        return
    used = {rule.statement for attempt in held for rule in attempt.reading.rules}
    rules = (r for r in link.context.rules_for(head_of(solved[0])) if r.use is Use.DEFINITION)
    for earlier in dict.fromkeys(rule.statement for rule in rules):
        if earlier is None or earlier in used or earlier.number >= statement.number:
            continue
        cue, stated = cue_of(earlier), earlier.sides[-1]
        is_asserted = len(earlier.signs) == 1 and (cue is None or cue.role is Role.CLAIM)
        if not is_asserted or earlier.sides[0].tree != name or stated.tree == derived:
            continue
        # Only a theorem is known to speak of the same thing as its proof.
        if statement.sentence.reach.enclosing("proof").kind == "proof" and (
            earlier.sentence.reach.enclosing("theorem", "proof").kind == "theorem"
            and earlier.sentence.reach.holds(statement.sentence.situation)
        ):
            check = Link("=", derived, stated.tree, link.context, (statement.sides[-1], stated))
            if not (best := check.search(thorough=False)).holds:
                yield Case(check, Purpose(Role.OPEN), 0, best, rival=earlier)
