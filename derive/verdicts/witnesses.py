"""The grounds on which a failing step may be called wrong. Their names are findings' codes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.context.equations import is_name
from derive.context.reading import Reading, quantities
from derive.context.roles import Role, rearranges
from derive.context.rules import Use
from derive.expression.names import is_capital
from derive.expression.tree import Op, add
from derive.tex.printer import to_tex
from derive.verdicts.array_edits import reorderings
from derive.verdicts.cases import Case, Evidence, Witness
from derive.verdicts.claims import Form
from derive.verdicts.closure import is_closed
from derive.verdicts.comparison import Status
from derive.verdicts.densities import misnormalised, mistaken_parameter
from derive.verdicts.links import Attempt, Link
from derive.verdicts.records import Repair
from derive.verdicts.repair import Fix, find_fixes
from derive.verdicts.slips import is_natural, is_substitution
from derive.verdicts.true_values import true_value

_REVERSED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}


def _mended(case: Case, fix: Fix, link: Link | None = None) -> Evidence | None:
    """The evidence of a fix that is natural, or that mends the link on its other side as well."""
    accomplice = None if link else _corroboration(case, fix)
    if accomplice is None and not is_natural(link or case.link, fix):
        return None
    assert fix.failure.trial is not None
    reason = f"the sides are not {fix.failure.trial.claim.form.value}; the slip looks like "
    evidence = case.blaming(fix, reason + fix.edit.what, link)
    is_useless = fix.changes_the_question(case.link) or not (evidence.repairs or fix.written.free)
    if is_useless and accomplice is None and link is None:
        return replace(_against_the_right(case, fix.failure), fix=fix)
    return replace(evidence, accomplice=accomplice, is_after=bool(fix.side))


def _corroboration(case: Case, fix: Fix) -> Attempt | None:
    neighbour, link = case.after if fix.side else case.before, case.link
    if neighbour is None:
        return None
    if is_substitution(fix):
        return None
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
    return neighbour.attempt(neighbour.replay(mended.reading, neighbour.left, neighbour.right))


def _kind(case: Case, fix: Fix) -> str:
    """Which of three witnesses an edit speaks for, going by what the step was compared with."""
    reading = fix.failure.reading
    if case.rival or case.restating(fix.failure):
        return "disagreement"
    is_solved = case.name is not None and case.name.op is Op.SYMBOL
    return "does-not-follow" if reading.follows or (is_solved and reading.rules) else "slip"


def _by_edit(case: Case, code: str) -> Iterator[Evidence]:
    for fix in case.fixes if case.purpose.role in (Role.CLAIM, Role.OPEN) else ():
        if _kind(case, fix) == code and (evidence := _mended(case, fix)):
            yield evidence


def _slip(case: Case) -> Iterator[Evidence]:
    link = case.link
    is_worked = not case.opens or (
        rearranges(link.left, link.right) and not case.purpose.is_by_form
    )
    is_worked = is_worked or (case.is_claim and case.name is not None)
    for evidence in _by_edit(case, "slip"):
        has_facts = evidence.failure.reading.rules or link.left.op is Op.PROBABILITY
        if is_worked or has_facts or _is_near_an_identity(case, evidence):
            yield evidence
    if case.is_claim and not case.fixes:
        yield from _under_other_reach(case)
        yield from _reversed_sign(case)


def _is_near_an_identity(case: Case, evidence: Evidence) -> bool:
    """Whether a bare equation, once mended, states a rule for an operation, and not just x = x."""
    left, fix = case.link.left, evidence.fix
    if fix is None or not fix.side or fix.tree == left or left.free != fix.tree.free:
        return False
    is_bracket = left.op is Op.MUL and left.has(Op.ADD) and len(left.free) > 2
    is_operation = is_bracket or left.has(Op.FUNCTION, Op.NORM, Op.BARS)
    return is_operation and not case.purpose.is_by_form and bool(left.free)


def _under_other_reach(case: Case) -> Iterator[Evidence]:
    """A slip can change how far an operator seems to reach, so the other reading is searched."""
    link, readings = case.link, (attempt.reading for attempt in case.link.attempts)
    reading = next((r for r in readings if r.flip and not r.rules), None)
    if reading is not None and link.claim_form is not Form.ORDER:
        other = Link(link.sign, reading.left, reading.right, link.context, link.sides)
        other.attempts.append(other.attempt(Reading(reading.left, reading.right)))
        for fix in find_fixes(other):
            if evidence := _mended(case, fix, other):
                yield evidence


def _reversed_sign(case: Case) -> Iterator[Evidence]:
    link = case.link
    if link.sign not in _REVERSED or not case.failures or case.failures[0].reading.imbalance:
        return
    turned = Link(_REVERSED[link.sign], link.left, link.right, link.context)
    if turned.attempt(case.failures[0].reading).holds:
        sign = case.statement.signs[case.place].span
        text, sides = case.statement.source.text, case.statement.sides[case.place :][:2]
        left, right = (" ".join(text[slice(*side.span)].split()) for side in sides)
        repair = Repair(sign, turned.sign, f"{left} {turned.sign} {right}")
        yield Evidence("the inequality points the wrong way", case.failures[0], sign, (repair,))


def _stray_sign(case: Case) -> Iterator[Evidence]:
    link, following = case.link, case.after
    if following is None or following.sign != "=" or link.right.op is not Op.ADD:
        return
    whole = add(link.right, following.right)
    joined = Link(link.sign, link.left, whole, link.context).search()
    if joined.holds and following.right.free:
        sign = case.statement.signs[case.place + 1].span
        repair = Repair(sign, "" if to_tex(following.right)[0] == "-" else "+", to_tex(whole))
        own, other = (
            x.attempt(x.replay(joined.reading, x.left, x.right)) for x in (link, following)
        )
        reason = "the sides are not equal; this equals sign seems to stand in the middle of a sum"
        if own.outcome.status is Status.FAILS:
            yield Evidence(reason, own, sign, (repair,), accomplice=other)


def _detour(case: Case) -> Iterator[Evidence]:
    """A row that differs from both its neighbours, which agree with each other."""
    link, following = case.link, case.after
    if following is None or (link.sign, following.sign) != ("=", "=") or not link.left.free:
        return
    if any(is_name(side) or not side.free for side in (link.left, link.right)):
        return
    around = quantities(link.left) | quantities(following.right)
    if link.left == following.right or not quantities(link.right) <= around:
        return  # it may bring in something that the next row takes out again
    direct = Link("=", link.left, following.right, link.context).search(thorough=False)
    if direct.holds and not any(rule.is_restriction for rule in direct.reading.rules):
        own, other = (
            x.attempt(x.replay(direct.reading, x.left, x.right)) for x in (link, following)
        )
        if own.outcome.status is other.outcome.status is Status.FAILS:
            reason = "the sides are not equal, though the rows before and after this one are"
            yield Evidence(reason, own, case.statement.sides[case.place + 1].span, accomplice=other)


def _closed(case: Case) -> Iterator[Evidence]:
    if case.purpose.role not in (Role.CLAIM, Role.OPEN) or case.rival:
        return
    for failure in (failure for failure in case.failures if is_closed(case, failure)):
        yield _against_the_right(case, failure)


def _against_the_right(case: Case, failure: Attempt) -> Evidence:
    """Blames the right side, and offers an edit of it or else its true value."""
    assert failure.trial is not None
    link, side = case.link, case.statement.sides[case.place + 1]
    reason = f"the sides are not {failure.trial.claim.form.value}"
    is_unsearched = not case.fixes and link.sign == "="  # here any edit will do, natural or not
    fixes = find_fixes(link, (1,)) if is_unsearched else case.fixes
    fix = next((f for f in fixes if f.side and f.failure is failure), None)
    if fix is not None and (evidence := case.blaming(fix, reason)).repairs:
        return replace(evidence, fix=None)
    return Evidence(reason, failure, side.span, true_value(link, failure, side))


def _disagreement(case: Case) -> Iterator[Evidence]:
    for evidence in _by_edit(case, "disagreement"):
        rule = case.restating(evidence.failure)
        line = rule.statement.line if rule and rule.statement else case.statement.line
        yield replace(
            evidence, reason=f"{evidence.reason}, going by line {line}", culprit=case.rival
        )
    yield from mistaken_parameter(case)


def _shapes(case: Case) -> Iterator[Evidence]:
    """Operands that cannot conform, where a transpose or another order makes the step hold."""
    link, base = case.link, case.link.attempts[:1]
    if not (case.is_claim and base and base[0].is_misfit) or link.sides is None:
        return
    declared = {key[0] for key in link.context.declarations.kinds}
    if any(is_capital(m.name) and m.name not in declared for m in link.left.free | link.right.free):
        return  # a capital is only guessed to be a matrix
    readings = [attempt.reading for attempt in link.attempts if not attempt.reading.constraints]
    for edit in reorderings(link.right):
        fix = Fix(1, edit, link.right, base[0], changes_symbols=False)
        if any(link.attempt(link.replay(r, link.left, fix.tree)).holds for r in readings[:3]):
            yield case.blaming(
                fix, f"{base[0].outcome.reason}; the slip looks like {edit.what}", link
            )
            return


def _not_normalised(case: Case) -> Iterator[Evidence]:
    laws = (r for a in case.failures for r in a.reading.rules if r.use is Use.LAW)
    if case.opens and not any(case.link.context.is_sure(law, is_alone=False) for law in laws):
        yield from misnormalised(case)


WITNESSES = [
    Witness("slip", "One natural edit makes the step hold.", _slip),
    Witness(
        "does-not-follow",
        "An equation does not follow from the one that it transforms, but would after one edit.",
        lambda case: _by_edit(case, "does-not-follow"),
    ),
    Witness("disagreement", "Two statements of one quantity are one edit apart.", _disagreement),
    Witness("stray-sign", "An equals sign stands in the middle of a sum.", _stray_sign),
    Witness("detour", "A row differs from both its neighbours, which agree.", _detour),
    Witness("closed", "Both sides are fixed by what the text has said, and differ.", _closed),
    Witness("not-normalised", "A density does not integrate to 1.", _not_normalised),
    Witness("shapes", "Its arrays cannot conform, but would in another order.", _shapes),
]
