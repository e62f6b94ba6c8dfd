"""Settles how a row is read, by the checker's own search, and screens it in float64."""

from __future__ import annotations

from dataclasses import replace

from derive.context.domains import Family, family
from derive.context.reading import Reading
from derive.derivations.high_precision import Refuted, RowCheck
from derive.derivations.result import Claim
from derive.derivations.worksheet import Malformed, Worksheet
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import Node
from derive.verdicts.claims import Form, make_claim
from derive.verdicts.comparison import Status, Trial
from derive.verdicts.counterexample import refute
from derive.verdicts.links import Attempt, Link


def confirm(sheet: Worksheet, claim: Claim, sign: str, left: Node, right: Node) -> RowCheck:
    """The row under the reading in which it holds. Raises Refuted."""
    link = sheet.link(claim, sign, left, right)
    form = make_claim(sign, left, right).form
    if form is Form.MAXIMISER:
        raise Malformed("state a maximiser as a `Maximum`, not as an arg max")
    has_constant = form in (Form.PROPORTIONAL, Form.OFFSET)
    if has_constant and claim.variables:
        variables = frozenset(family(sheet.read(tex)) for tex in claim.variables)
        return _up_to_constant(sheet, claim, link, Reading(left, right), variables)
    attempt = link.search()
    if not attempt.holds or attempt.trial is None:
        raise Refuted(_why_not(attempt))
    if has_constant:
        if not attempt.trial.claim.interest:
            raise Malformed("give the claim `variables`, in which the constant is constant")
        return _up_to_constant(sheet, claim, link, attempt.reading, attempt.trial.claim.interest[0])
    _check_defined(sheet, link, attempt.reading)
    return RowCheck(attempt.trial, attempt.outcome.mode, frozenset())


def _check_defined(sheet: Worksheet, link: Link, reading: Reading) -> None:
    """A defined symbol that was left as a name may have passed for a constant in an integral."""
    left, right = (sheet.define(s, probabilities=False) for s in (reading.left, reading.right))
    defined = replace(reading, left=left, right=right)
    if defined != reading:
        attempt = Link(link.sign, link.left, link.right, link.context).attempt(defined)
        if attempt.outcome.status is Status.FAILS:
            raise Refuted(_why_not(attempt))


def _up_to_constant(
    sheet: Worksheet, claim: Claim, link: Link, reading: Reading, variables: frozenset[Family]
) -> RowCheck:
    """With every definition in, since a name may hide one of the `variables`."""
    comparison = make_claim(link.sign, sheet.expand(reading.left), sheet.expand(reading.right))
    trial = Trial(comparison, sheet.setting(claim, [comparison.left, comparison.right]))
    reason = f"the sides are not {comparison.form.value}"
    for mode in (mode for mode in trial.modes if not mode.is_supposed):
        check = RowCheck(trial, mode, variables)
        try:
            if check.holds_roughly():
                return check
        except NotEvaluable as error:
            reason = f"it cannot be checked: {error}"
    raise Refuted(reason)


def _why_not(attempt: Attempt) -> str:
    outcome = attempt.outcome
    if outcome.status is Status.CONDITIONAL:
        return f"it holds only if {outcome.assumption}, which is not given"
    if outcome.status is Status.UNDECIDED:
        return f"it cannot be checked: {outcome.reason}"
    refutation = None if attempt.reading.imbalance else refute(attempt)
    if refutation is None:
        return "it does not follow from the givens"
    example = refutation[0]
    values = ", ".join(f"{name} = {value}" for name, value in example.values.items())
    return f"{f'with {values} ' * bool(values)}the sides are {example.left} and {example.right}"
