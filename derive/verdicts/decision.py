"""The one rule: a failing claim is wrong if it has a witness and no excuse, and else doubtful."""

from __future__ import annotations

from dataclasses import replace

from derive.context.domains import family
from derive.context.rules import Use
from derive.expression.tree import ZERO, Node, Op
from derive.tex.printer import to_tex
from derive.verdicts.cases import Case, Doubt, Evidence
from derive.verdicts.comparison import Status
from derive.verdicts.counterexample import refute
from derive.verdicts.excuses import EXCUSES
from derive.verdicts.links import Attempt
from derive.verdicts.records import Verdict
from derive.verdicts.rulings import Ruling
from derive.verdicts.suppositions import spoken
from derive.verdicts.witnesses import WITNESSES

NO_WITNESS = "no-witness"


def decide(case: Case) -> Ruling:
    excused: Ruling | None = None
    for witness in WITNESSES:
        for evidence in witness.find(case):
            if (ruling := weigh(case, witness.code, evidence)) and ruling.verdict is Verdict.WRONG:
                return ruling
            excused = excused or ruling
    return excused or _with_no_witness(case)


def weigh(case: Case, code: str, evidence: Evidence) -> Ruling | None:
    """None if the failure does not stand up at high precision."""
    failure = evidence.failure
    refutation = None if failure.is_misfit else refute(failure, evidence.compared)
    if refutation is None and not failure.is_misfit:
        return None
    ruling = Ruling(Verdict.WRONG, evidence.reason, failure, case, evidence, code)
    for excuse in EXCUSES:
        if doubt := excuse.find(case, evidence):
            return _doubtful(ruling, excuse.code, doubt)
    example, curves = refutation or (None, None)
    return replace(ruling, counterexample=example, curves=curves)


def excused_later(ruling: Ruling) -> Ruling | None:
    """An accusation withdrawn, by an excuse that needs the whole document to have been read."""
    assert ruling.case is not None
    assert ruling.evidence is not None
    for excuse in (excuse for excuse in EXCUSES if excuse.is_late):
        if doubt := excuse.find(ruling.case, ruling.evidence):
            return _doubtful(replace(ruling, counterexample=None, curves=None), excuse.code, doubt)
    return None


def _doubtful(ruling: Ruling, code: str, doubt: Doubt) -> Ruling:
    return replace(
        ruling, verdict=Verdict.DOUBTFUL, reason=doubt.reason, code=code, hint=doubt.hint
    )


def _with_no_witness(case: Case) -> Ruling:
    link, best = case.link, case.best
    outcome, ruling = best.outcome, Ruling(Verdict.DOUBTFUL, "", best, case)
    is_defined = case.name is not None and case.name.op not in (Op.MOMENT, Op.DERIVATIVE)
    laws = (rule for a in link.attempts for rule in a.reading.rules if rule.use is Use.LAW)
    is_claim = case.is_claim or any(link.context.is_sure(law, is_alone=False) for law in laws)
    is_defined = is_defined and not is_claim
    if outcome.status is Status.CONDITIONAL and not is_defined:
        reason = f"it holds if {spoken(outcome.assumption)}, which the text does not say"
        return _doubtful(ruling, "property", Doubt(reason, outcome.assumption))
    is_given = not is_claim and not (
        case.opens and case.fixes and case.fixes[0].failure.reading.rules
    )
    opaque = next((n for side in (link.left, link.right) for n in side.find(Op.OPAQUE)), None)
    if is_given and (
        is_defined
        or not link.attempts
        or (opaque is None and outcome.status is not Status.UNDECIDED)
    ):
        return Ruling(Verdict.GIVEN, case.purpose.reason, None, case)
    if opaque is not None:
        return Ruling(Verdict.UNCHECKED, f"a part cannot be read: {opaque.name}", None, case)
    if outcome.status is Status.UNDECIDED and not (best.is_misfit and case.is_claim):
        return replace(ruling, verdict=Verdict.UNCHECKED, reason=outcome.reason)
    # With no witness, an edit that takes something away is more often absurd than right.
    gentle = (f for f in case.fixes if not f.edit.takes_away and f.edit.new != ZERO)
    if fix := next(gentle, None):
        evidence = case.blaming(fix, "")
        ruling = replace(ruling, evidence=replace(evidence, repairs=evidence.repairs[:1]))
    return _doubtful(ruling, NO_WITNESS, Doubt(outcome.reason) if best.is_misfit else _doubt(best))


def _doubt(attempt: Attempt) -> Doubt:
    lonely = _lonely(attempt)
    if not lonely:
        return Doubt("it fails as read, but may lean on something that the text does not state")
    names = ", ".join(dict.fromkeys(map(to_tex, lonely[:4])))
    reason = f"it fails as read; only one side has {names}, which no definition explains"
    return Doubt(reason, rf"{to_tex(lonely[0])} = \dots")


def _lonely(attempt: Attempt) -> list[Node]:
    left, right = attempt.reading.left.free, attempt.reading.right.free
    families = {family(member) for member in left} & {family(member) for member in right}
    return sorted((member for member in left ^ right if family(member) not in families), key=repr)
