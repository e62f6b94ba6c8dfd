"""A link that does not hold, and what can be said against it or for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derive.context.equations import is_integrated, isolate
from derive.context.roles import Purpose, Role, cue_of
from derive.context.rules import Rule, Use
from derive.context.statements import Statement
from derive.expression.tree import Node, Op, Span
from derive.verdicts.claims import Form
from derive.verdicts.comparison import Status
from derive.verdicts.links import Attempt, Link
from derive.verdicts.records import Repair
from derive.verdicts.repair import Fix, find_fixes
from derive.verdicts.slips import is_worth_trying
from derive.verdicts.splicing import fault_of, splice


@dataclass(eq=False)
class Case:
    """`before` and `after` are the links on either side, if they fail too."""

    link: Link
    purpose: Purpose
    place: int
    best: Attempt
    before: Link | None = None
    after: Link | None = None
    is_left_confirmed: bool = False
    rival: Statement | None = None  # which states the right side, where `link` derives the left

    @property
    def statement(self) -> Statement:
        return self.link.context.statement

    @property
    def is_claim(self) -> bool:
        return self.purpose.role is Role.CLAIM

    @property
    def opens(self) -> bool:
        """Whether its left side is where a chain begins."""
        return not self.place and not self.statement.continued and self.rival is None

    @cached_property
    def name(self) -> Node | None:
        """The quantity that its left side names, if it opens a chain with one."""
        solved = isolate(self.link.left, self.link.right) if self.opens else None
        return solved and solved[0]

    @cached_property
    def is_consequence(self) -> bool:
        """Whether a word such as "hence" leads to it."""
        cue = cue_of(self.statement)
        return cue is not None and cue.role is Role.CLAIM

    @cached_property
    def failures(self) -> list[Attempt]:
        """The readings under which it was seen to fail, plainest first."""
        failing = (Status.FAILS, Status.CONDITIONAL)
        return [a for a in self.link.attempts if a.trial and a.outcome.status in failing]

    @cached_property
    def fixes(self) -> list[Fix]:
        """The edits that mend it, likeliest first. A name or a confirmed side is left alone."""
        link = self.link
        if link.claim_form is Form.ORDER or link.sign == r"\approx" or not link.attempts:
            return []
        nearest = min(attempt.reading.imbalance for attempt in link.attempts)
        is_solved = any(attempt.reading.follows for attempt in link.attempts)
        means = (rule for attempt in link.attempts for rule in attempt.reading.rules)
        is_of_chances = link.left.has(Op.PROBABILITY) or any(
            rule.replacement.has(Op.PROBABILITY) for rule in means
        )
        has_chances = is_of_chances and link.right.has(Op.PROBABILITY)
        hides_symbols = is_integrated(link.left, link.right) or link.left.has(Op.NORM, Op.DENSITY)
        if not (self.is_claim or nearest <= 1 or is_solved or has_chances or hides_symbols):
            return []  # too many symbols stand on one side only
        is_fixed = (
            self.is_left_confirmed or self.rival or (self.name and not self.name.has(Op.MOMENT))
        )
        return find_fixes(link, (1,) if is_fixed else (1, 0), self._is_worth_trying)

    def _is_worth_trying(self, fix: Fix) -> bool:
        has_neighbour = (self.after if fix.side else self.before) is not None
        return has_neighbour or is_worth_trying(self.link, fix)

    def restating(self, failure: Attempt) -> Rule | None:
        """The rule by which a reading gives the name on the left the value that it had before."""
        rules = (
            rule for rule in failure.reading.rules if rule.statement and rule.use is not Use.LAW
        )
        site, name = self.link.context.site, self.name or self.link.left
        names = (name, self.link.left) if self.opens else ()
        return next((r for r in rules if any(r.instance(one, site) for one in names)), None)

    def blaming(self, fix: Fix, reason: str, link: Link | None = None) -> Evidence:
        """The evidence that one of its fixes gives."""
        sides = (link or self.link).sides
        assert sides is not None
        others = [] if link else [other for other in self.fixes if other is not fix]
        found = (
            splice(sides[f.side], f.edit, f.tree) for f in (fix, *others) if f.side == fix.side
        )
        repairs = tuple({repair.side: repair for repair in found if repair}.values())
        if self.statement.signs[self.place].text == r"\sim" and fix.written.has(Op.MOMENT):
            # Printed whole, the side would be the equation that only stands for the law.
            repairs = tuple(r for r in repairs if r.span != sides[fix.side].span)
        return Evidence(reason, fix.failure, fault_of(sides[fix.side], fix.edit), repairs, fix)


@dataclass
class Evidence:
    """What a witness says: `failure` is the reading to refute, and `fault` where the slip lies."""

    reason: str
    failure: Attempt
    fault: Span
    repairs: tuple[Repair, ...] = ()
    fix: Fix | None = None
    accomplice: Attempt | None = None  # the failure of a neighbouring link, which it explains too
    is_after: bool = True  # whether that link is the next, or the one before
    culprit: Statement | None = None  # the statement at fault, if it is another
    mended: Attempt | None = None  # how the step holds once the culprit is mended
    compared: tuple[str, str] | None = None  # what the two values are, if not the two sides
    needs: set[str] = field(default_factory=set)  # the properties that would make it hold


class Doubt(NamedTuple):
    """What an excuse says, and the declaration that would settle the step."""

    reason: str
    hint: str | None = None


class Witness(NamedTuple):
    code: str
    meaning: str
    find: Callable[[Case], Iterator[Evidence]]


class Excuse(NamedTuple):
    code: str
    meaning: str
    find: Callable[[Case, Evidence], Doubt | None]
    is_late: bool = False  # it may come to apply only after later steps have been judged
