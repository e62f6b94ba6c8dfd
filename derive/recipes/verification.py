"""Turns finished working into a derivation, if the verifier passes every row of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.derivations.evidence import LEVELS, Evidence, RowEvidence
from derive.derivations.result import Claim, Definition, Result, Step
from derive.derivations.verifier import verify
from derive.expression.tree import Op, symbol
from derive.recipes.coordinates import Coordinates
from derive.recipes.declarations import inferred, readings
from derive.recipes.derivation import Derivation
from derive.recipes.model import BadQuestion
from derive.recipes.printing import Spelling
from derive.recipes.working import Chain, Check, Working
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

_PROVING_SECONDS = 1.0  # what is not proved by then is confirmed


def verified(work: Working, name: str, title: str) -> Derivation:
    chains = [chain for chain in work.chains if chain.rows]
    if not chains:
        raise NoClosedForm(
            "there is nothing to work out: the target is as simple as derive can make it"
        )
    _require_one_pi(work, chains)
    conditions = [*inferred(work), *map(to_tex, work.conditions)]
    checks = [*work.premises, *(check for c in chains for row in c.rows for check in row.checks)]
    outcomes, evidence = _outcomes(work, list(dict.fromkeys(checks)), conditions)
    tex = Spelling([work.question.asked, *work.question.given])
    claims = [_claim(chain, tex) for chain in chains]
    rows = tuple(_row_evidence(chains, claims, outcomes))
    concluding = chains.index(work.concluding) if work.concluding else len(chains) - 1
    return Derivation(
        name,
        tex.respelled(title),
        given=(*work.question.given, *map(tex.respelled, conditions)),
        statement=tex.respelled(" ".join(dict.fromkeys([*work.notes, *readings(work)]))),
        claims=claims,
        evidence=replace(evidence, id=name, rows=rows, notes=_notes(evidence)),
        parts={part: tex(tree) for part, tree in work.parts.items()},
        concluding=concluding,
    )


def _require_one_pi(work: Working, chains: Sequence[Chain]) -> None:
    constants = (n for chain in chains for row in chain.rows for n in row.tree.find(Op.CONSTANT))
    if symbol(r"\pi") in work.vocabulary.letters and any(n.name == "pi" for n in constants):
        raise BadQuestion(
            r"\pi is a letter of the question, and the derivation needs the number \pi too; "
            "use another letter"
        )


def _claim(chain: Chain, tex: Spelling) -> Claim:
    steps = [Step(tex(row.tree), tex.respelled(row.because), sign=row.sign) for row in chain.rows]
    kind = Definition if chain.is_definition else Claim
    return kind(tex(chain.start), steps, says=chain.says, variables=[*map(tex, chain.variables)])


def _outcomes(
    work: Working, checks: Sequence[Check], conditions: Sequence[str]
) -> tuple[dict[Check, RowEvidence], Evidence]:
    """The verifier's word on each check. Raises NoClosedForm unless all of them pass."""
    coordinates, claims = Coordinates(work), []
    for check in checks:
        left, right = coordinates.sides(check)
        variables = [coordinates.name(variable) for variable in check.variables]
        claims.append(Claim(left, [Step(right, "a row", sign=check.sign)], variables=variables))
    given = [*work.question.declared, *conditions, *coordinates.given]
    evidence = verify(
        Result("question", "", given=given, claims=claims), quick=True, seconds=_PROVING_SECONDS
    )
    outcomes = dict(zip(checks, evidence.rows, strict=False))
    if not evidence.passed:
        failed = next((c for c, row in outcomes.items() if row.verdict == "failed"), None)
        if failed and failed.complaint:
            raise NoClosedForm(failed.complaint)
        reason = evidence.failures[0].split(": ", 1)[-1]
        error = NoClosedForm(
            f"a derivation was found, but a row of it could not be verified ({reason})"
        )
        error.add_note(outcomes[failed].tex if failed else evidence.failures[0])
        raise error
    return outcomes, evidence


def _row_evidence(
    chains: Sequence[Chain], claims: Sequence[Claim], outcomes: dict[Check, RowEvidence]
) -> Iterator[RowEvidence]:
    """A row is as strong as the weakest of its checks."""
    for number_, (chain, claim) in enumerate(zip(chains, claims, strict=True), 1):
        sides = [claim.start, *(step.tex for step in claim.steps)]
        for place, row in enumerate(chain.rows, 1):
            tex = f"{sides[place - 1]} {row.sign} {sides[place]}"
            found = [outcomes[check] for check in row.checks]
            weakest = min(found, key=lambda one: LEVELS.index(one.symbolic), default=None)
            base = weakest or RowEvidence(0, 0, "", "given")
            yield replace(base, claim=number_, row=place, tex=tex)


def _notes(evidence: Evidence) -> tuple[str, ...]:
    is_rough = any("float64" in note for note in evidence.notes)
    return ("some rows are checked numerically in float64 only",) * is_rough
