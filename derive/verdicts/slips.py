"""Turns a failing link into a wrong one, where there is evidence of a slip."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derive.context.equations import isolate
from derive.context.reading import Reading, quantities
from derive.context.statements import Statement
from derive.expression.tree import Op, add
from derive.tex import vocabulary as words
from derive.tex.parser import BRACE_LABEL
from derive.tex.printer import to_tex
from derive.verdicts import evidence
from derive.verdicts.comparison import Status
from derive.verdicts.counterexample import refute
from derive.verdicts.edits import SYMBOL
from derive.verdicts.links import Attempt, Link
from derive.verdicts.records import Repair, Verdict
from derive.verdicts.repair import Fix, Wanted, find_fixes
from derive.verdicts.rulings import Ruling
from derive.verdicts.splicing import fault_of, splice

_BRIDGE_ATTEMPTS = 6
_TELLTALE_FLIPS = ("sum reach", BRACE_LABEL)


def look_for_slips(statement: Statement, rulings: list[Ruling]) -> None:
    """Replace those of a chain's `rulings` that turn out to be wrong."""
    for place in range(len(rulings)):
        if _is_open(rulings[place]):
            _look_for_slip(statement, rulings, place)
    for search in (_look_for_broken_row, _look_for_odd_row):
        for place in range(len(rulings) - 1):
            if _is_open(rulings[place]) and _is_open(rulings[place + 1]):
                search(statement, rulings, place)


def _is_open(ruling: Ruling) -> bool:
    link = ruling.link
    return (
        link is not None
        and bool(link.attempts)
        and not ruling.verdict.holds
        and ruling.verdict is not Verdict.WRONG
    )


def _look_for_odd_row(statement: Statement, rulings: list[Ruling], place: int) -> None:
    """A row that differs from both its neighbours, which agree with each other without it."""
    first, second = (ruling.link for ruling in rulings[place : place + 2])
    assert first is not None
    assert second is not None
    if (
        first.sign != "="
        or second.sign != "="
        or first.left == second.right
        or not second.right.free
        or not first.right.free
    ):
        return
    if first.right.has(Op.OPAQUE, Op.ELLIPSIS, Op.INDICATOR):
        return
    around = Link("=", first.left, second.right, first.context)
    bridge = around.search(thorough=False, most=_BRIDGE_ATTEMPTS)
    if not bridge.holds or evidence.may_be_summed(first.right, bridge.reading):
        return
    failures = [
        link.attempt(link.replay(bridge.reading, link.left, link.right)) for link in (first, second)
    ]
    known = set().union(*bridge.reading.quantities)
    if quantities(failures[0].reading.right) - known or any(
        f.outcome.status is not Status.FAILS for f in failures
    ):
        return
    reason = "the sides are not equal; the rows before and after this one agree with each other"
    for offset, (link, failure) in enumerate(zip((first, second), failures, strict=True)):
        if refutation := refute(failure):
            fault = statement.sides[place + 1].span
            rulings[place + offset] = Ruling(
                Verdict.WRONG, reason, failure, link, *refutation, fault=fault
            )


def _look_for_slip(statement: Statement, rulings: list[Ruling], place: int) -> None:
    link = rulings[place].link
    assert link is not None
    if link.sign in words.ORDERS or link.sign == r"\approx":
        return
    if rulings[place].verdict is Verdict.GIVEN and not _may_be_slip(link):
        return
    stands_alone = len(rulings) == 1 or rulings[1].verdict.holds
    is_doubtful = rulings[place].verdict is Verdict.DOUBTFUL
    wanted = partial(_of_use, link, rulings, place)
    if place == 0 and stands_alone and not statement.continued and isolate(link.left, link.right):
        fixes = find_fixes(link, (1,), partial(evidence.may_restate, link), wanted)
    else:
        # An edit of the left side would break the step before, if that held as it stands.
        before = rulings[place - 1].attempt if place else None
        is_fixed = before and before.holds and not before.reading.rules
        fixes = find_fixes(link, (1,) if is_fixed else (1, 0), wanted=wanted)
    if not fixes and is_doubtful and (other := _other_reading(link)):
        # A slip can change how far a sum seems to reach, so the other reading is searched too.
        link, fixes = other, find_fixes(other)
    for fix in fixes:
        neighbour = _corroboration(link, rulings, place, fix)
        if (neighbour or evidence.is_conclusive(link, fix, place)) and (
            ruling := accuse(link, fix, fixes)
        ):
            rulings[place] = ruling
            if neighbour and (second := _share_blame(rulings[neighbour[0]], neighbour[1], ruling)):
                rulings[neighbour[0]] = second
            return
    if fixes and is_doubtful:
        rulings[place].repairs = _repairs(link, fixes, statement.source.text)
    if not (link.left.free or link.right.free):
        _arithmetic(statement, rulings, place)
    elif (
        place
        and evidence.is_closed(link)
        and not evidence.sets_to_zero(statement)
        and link.sign == "="
        and (refutation := refute(link.attempts[0]))
    ):
        fault = statement.sides[place + 1].span
        reason = "the sides are not equal"
        rulings[place] = Ruling(
            Verdict.WRONG,
            reason,
            link.attempts[0],
            link,
            *refutation,
            rulings[place].repairs,
            fault,
        )


def _look_for_broken_row(statement: Statement, rulings: list[Ruling], place: int) -> None:
    """Two links that fail because a long sum was carried onto the next row with an equals sign."""
    first, second = rulings[place : place + 2]
    assert first.link is not None
    assert second.link is not None
    upper, lower = second.link.left, second.link.right
    if upper.op is not Op.ADD or lower.size < 5 or second.link.sign != "=":
        return
    joined = Link(first.link.sign, first.link.left, add(upper, lower), first.link.context).search()
    if not joined.holds:
        return
    sign = statement.signs[place + 1].span
    repair = Repair(sign, "" if to_tex(lower)[0] == "-" else "+", to_tex(add(upper, lower)))
    reason = "the sides are not equal; this equals sign seems to stand in the middle of a sum"
    for offset, link in enumerate((first.link, second.link)):
        failure = link.attempt(link.replay(joined.reading, link.left, link.right))
        if refutation := refute(failure):
            rulings[place + offset] = Ruling(
                Verdict.WRONG, reason, failure, link, *refutation, (repair,), sign
            )


def _other_reading(link: Link) -> Link | None:
    flipped = (
        a.reading
        for a in link.attempts
        if a.reading.flip in _TELLTALE_FLIPS and not a.reading.rules
    )
    reading = next(flipped, None)
    if reading is None:
        return None
    other = Link(link.sign, reading.left, reading.right, link.context, link.sides, supposes=True)
    other.attempts.append(other.attempt(Reading(reading.left, reading.right)))
    return other


def _may_be_slip(link: Link) -> bool:
    if not link.attempts:
        return False
    if any(attempt.reading.follows for attempt in link.attempts):
        return True
    if len(link.context.statement.signs) > 1:
        return link.left.size + link.right.size > 6
    if evidence.is_supposed(link.context.statement):
        return False
    return min(attempt.reading.imbalance for attempt in link.attempts) <= 1 and link.right.size > 3


def _of_use(link: Link, rulings: list[Ruling], place: int, failure: Attempt) -> Wanted | None:
    """Tells the fixes that may accuse the link, or are worth showing beside a doubt."""
    is_doubtful = rulings[place].verdict is Verdict.DOUBTFUL
    shared = [side for side in (0, 1) if _failing_neighbour(rulings, place, side)]
    may_accuse = evidence.may_accuse(link, failure, place)

    def is_of_use(fix: Fix) -> bool:
        if fix.side in shared or (is_doubtful and fix.edit.what != SYMBOL):
            return True
        return may_accuse and evidence.is_telling(link, fix, place)

    return is_of_use if is_doubtful or shared or may_accuse else None


def _failing_neighbour(rulings: list[Ruling], place: int, side: int) -> tuple[int, Link] | None:
    other = place + 1 if side else place - 1
    link = rulings[other].link if 0 <= other < len(rulings) else None
    return (other, link) if link and link.attempts and not rulings[other].verdict.holds else None


def _corroboration(
    link: Link, rulings: list[Ruling], place: int, fix: Fix
) -> tuple[int, Attempt] | None:
    """The other link of the edited side, if it fails too and the same edit mends it."""
    if (failing := _failing_neighbour(rulings, place, fix.side)) is None:
        return None
    other, neighbour = failing
    if not fix.edit.telling and fix.tree in (
        link.left,
        link.right,
        neighbour.left,
        neighbour.right,
    ):
        return None  # undoing a substitution mends both links too
    pair = (fix.tree, neighbour.right) if fix.side else (neighbour.left, fix.tree)
    mended = Link(neighbour.sign, *pair, neighbour.context).search()
    if not mended.holds:
        return None
    return other, neighbour.attempt(
        neighbour.replay(mended.reading, neighbour.left, neighbour.right)
    )


def accuse(link: Link, fix: Fix, fixes: list[Fix], where: Statement | None = None) -> Ruling | None:
    """The ruling `wrong`, if the failure stands up at high precision."""
    refutation = refute(fix.failure)
    if refutation is None or link.sides is None or fix.failure.trial is None:
        return None
    ordered = [fix, *(other for other in fixes if other is not fix)]
    source = (where or link.context.statement).source.text
    form = fix.failure.trial.claim.form
    reason = f"the sides are not {form.value}; the slip looks like {fix.edit.what}"
    fault = fault_of(source, link.sides[fix.side], fix.edit)
    return Ruling(
        Verdict.WRONG,
        reason,
        fix.failure,
        link,
        *refutation,
        _repairs(link, ordered, source),
        fault,
    )


def _repairs(link: Link, fixes: list[Fix], source: str) -> tuple[Repair, ...]:
    if link.sides is None:
        return ()
    found = (splice(source, link.sides[fix.side], fix.edit, fix.tree) for fix in fixes)
    return tuple({repair.side: repair for repair in found}.values())


def _share_blame(ruling: Ruling, failure: Attempt, first: Ruling) -> Ruling | None:
    if ruling.verdict is Verdict.WRONG or (refutation := refute(failure)) is None:
        return None
    return replace(
        first,
        attempt=failure,
        link=ruling.link,
        counterexample=refutation[0],
        curves=refutation[1],
        repairs=first.repairs[:1],
    )


def _arithmetic(statement: Statement, rulings: list[Ruling], place: int) -> None:
    """Numbers alone lean on no context, but rounded inputs may move the result a little."""
    link = rulings[place].link
    assert link is not None
    base = link.attempts[0]
    if (
        base.outcome.status is not Status.FAILS
        or base.trial is None
        or evidence.is_supposed(statement)
    ):
        return
    if (
        not evidence.looks_like_identity(link.left, link.right)
        or link.left.size + link.right.size < 4
    ):
        return
    sample = base.trial.sample(base.outcome.style, base.outcome.mode)
    is_rounded = any(
        "." in n.name for side in (link.left, link.right) for n in side.find(Op.NUMBER)
    )
    has_log = any(n.name == "log" for side in (link.left, link.right) for n in side.walk())
    if (
        sample is None
        or has_log
        or (is_rounded and sample.gap < 0.03)
        or (refutation := refute(base)) is None
    ):
        return
    fault = statement.sides[place + 1].span
    rulings[place] = Ruling(
        Verdict.WRONG, "the sides are not equal", base, link, *refutation, fault=fault
    )
