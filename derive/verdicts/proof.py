"""Raises a confirmed step to a proved one."""

from dataclasses import replace

from derive.context.domains import family
from derive.verdicts.claims import Form
from derive.verdicts.records import Verdict
from derive.verdicts.rulings import Ruling

_FORMS = {
    Form.EQUAL: "equal",
    Form.PROPORTIONAL: "proportional",
    Form.OFFSET: "offset",
    Form.ORDER: "at_most",
}
_SECONDS = 1.0


def form_of(form: Form, sign: str) -> str | None:
    """What the prover is to show of a claim that was written with `sign`, if anything."""
    if sign == r"\ne":
        return None
    return "less" if form is Form.ORDER and sign in ("<", ">") else _FORMS.get(form)


def with_proof(ruling: Ruling) -> Ruling:
    """A proof counts only where the numbers agree, and under the reading in which they did."""
    from derive.symbolic.prover import prove

    attempt = ruling.attempt
    if ruling.verdict is not Verdict.CONFIRMED or attempt is None or attempt.trial is None:
        return ruling
    claim, setting = attempt.trial.claim, attempt.trial.setting
    form = form_of(claim.form, ruling.case.link.sign) if ruling.case else None
    if form is None:
        return ruling
    interest = claim.interest[0] if claim.interest else frozenset()
    proof = prove(
        claim.left,
        claim.right,
        setting,
        form=form,
        variables=sorted((s for s in setting.free if family(s) in interest), key=repr),
        lemmas=[(equation.args[0], equation.args[1]) for equation in attempt.trial.constraints],
        seconds=_SECONDS,
    )
    if proof.level != "proved":
        return ruling
    return replace(ruling, verdict=Verdict.PROVED, reason="it was proved for all sizes")
