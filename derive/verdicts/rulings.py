"""A verdict with its grounds, and the record that reports it."""

from dataclasses import dataclass

from derive.context.roles import Role
from derive.context.statements import Statement
from derive.expression.tree import Span, relation
from derive.tex.printer import to_tex
from derive.verdicts.cases import Case, Evidence
from derive.verdicts.links import Attempt
from derive.verdicts.records import Counterexample, Curves, Step, Verdict


@dataclass
class Ruling:
    """A verdict and its grounds, before it is given a place in a file."""

    verdict: Verdict
    reason: str
    attempt: Attempt | None = None
    case: Case | None = None
    evidence: Evidence | None = None
    code: str | None = None
    counterexample: Counterexample | None = None
    curves: Curves | None = None
    hint: str | None = None
    role: Role = Role.CLAIM  # of a sign that came to no case

    @property
    def settled_role(self) -> Role:
        """An open sign is a claim unless it is given."""
        role = self.case.purpose.role if self.case else self.role
        if self.verdict is not Verdict.GIVEN:
            return Role.CLAIM if role is Role.OPEN or self.case else role
        is_name = self.case is not None and self.case.purpose.is_by_form
        return (
            role
            if role not in (Role.OPEN, Role.CLAIM)
            else Role.DEFINITION
            if is_name
            else Role.ASSUMPTION
        )


def record(path: str, statement: Statement, place: int, ruling: Ruling) -> Step:
    source, sign = statement.source, statement.signs[place]
    left, right = statement.sides[place : place + 2]

    def text(span: Span) -> str:
        return " ".join(source.text[span[0] : span[1]].split())

    trees, assumptions = (left.tree, right.tree), []
    if attempt := ruling.attempt:
        reading = attempt.reading
        trees = (reading.left, reading.right) if reading.flip and not reading.rules else trees
        assumptions = [*(rule.tex for rule in reading.rules), *map(to_tex, reading.constraints)]
        assumptions += [attempt.outcome.assumption] if attempt.outcome.assumption else []
    line, column = source.position(sign.span[0])
    evidence = ruling.evidence
    return Step(
        path=path,
        cell=source.cell,
        line=line,
        column=column,
        relation=sign.text,
        left=text(left.span),
        right=text(right.span),
        verdict=ruling.verdict,
        reason=ruling.reason,
        sign_span=sign.span,
        left_span=left.span,
        right_span=right.span,
        reading=to_tex(relation(sign.text, *trees)) if all(trees) else None,
        assumptions=tuple(dict.fromkeys(assumptions)),
        counterexample=ruling.counterexample,
        repairs=evidence.repairs if evidence else (),
        fault=evidence.fault if evidence and ruling.verdict is Verdict.WRONG else None,
        hint=ruling.hint,
        curves=ruling.curves,
        role=ruling.settled_role.value,
        code=ruling.code,
    )
