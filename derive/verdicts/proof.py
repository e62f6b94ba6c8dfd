"""Raises a confirmed step to a proved one."""

from dataclasses import replace

from derive.context.domains import family
from derive.verdicts.claims import Form
from derive.verdicts.records import Verdict
from derive.verdicts.rulings import Ruling

FORMS = {
    Form.EQUAL: "equal",
    Form.PROPORTIONAL: "proportional",
    Form.OFFSET: "offset",
    Form.ORDER: "at_most",
}
_SECONDS = 1.0


def with_proof(ruling: Ruling) -> Ruling:
    """A proof counts only where the numbers agree, and under the reading in which they did."""
    from derive.symbolic.prover import prove

    attempt = ruling.attempt
    if ruling.verdict is not Verdict.CONFIRMED or attempt is None or attempt.trial is None:
        return ruling
    claim, setting = attempt.trial.claim, attempt.trial.setting
    if claim.form not in FORMS:
        return ruling
    interest = claim.interest[0] if claim.interest else frozenset()
    proof = prove(
        claim.left,
        claim.right,
        setting,
        form=FORMS[claim.form],
        variables=sorted((s for s in setting.free if family(s) in interest), key=repr),
        lemmas=[(equation.args[0], equation.args[1]) for equation in attempt.trial.constraints],
        seconds=_SECONDS,
    )
    if proof.level != "proved":
        return ruling
    return replace(ruling, verdict=Verdict.PROVED, reason="it was proved for all sizes")
