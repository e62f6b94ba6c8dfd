"""A verdict with its grounds, and the record that reports it."""

from dataclasses import dataclass

from derive.context.statements import Statement
from derive.expression.tree import Span, relation
from derive.tex.printer import to_tex
from derive.verdicts.links import Attempt, Link
from derive.verdicts.records import Counterexample, Curves, Repair, Step, Verdict


@dataclass
class Ruling:
    """A verdict and its grounds, before it is given a place in a file."""

    verdict: Verdict
    reason: str
    attempt: Attempt | None = None
    link: Link | None = None
    counterexample: Counterexample | None = None
    curves: Curves | None = None
    repairs: tuple[Repair, ...] = ()
    fault: Span | None = None
    hint: str | None = None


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
        repairs=ruling.repairs,
        fault=ruling.fault,
        hint=ruling.hint,
        curves=ruling.curves,
    )
