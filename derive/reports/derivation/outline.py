"""What every format says about a derivation, before any of them lays it out.

Words may hold mathematics between dollar signs.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive.derivations.evidence import Evidence
from derive.derivations.result import Claim, Definition, Maximum, Result, Simulated, Step
from derive.reports.wording import one_line

_MATHEMATICS = re.compile(r"\$((?:\\.|[^$\\])+)\$")
_CONSTANT = re.compile(r"\\propto|\{const\.?\}")
_SYMBOLIC = {
    "proved": "Every row is proved symbolically, for all sizes.",
    "small-sizes": "Every row is proved symbolically, but some only for small sizes.",
}


@dataclass(frozen=True)
class Row:
    sign: str
    tex: str
    because: str = ""
    cites: tuple[str, ...] = ()
    verdict: str = ""

    def reason(self, words: Callable[[str], str] = str, cite: Callable[[str], str] = str) -> str:
        cited = f"by {', '.join(map(cite, self.cites))}" if self.cites else ""
        return "; ".join(filter(None, (words(self.because), cited)))


@dataclass(frozen=True)
class Display:
    """A chain with the words that lead to it. A simulated claim is a `start` with no rows."""

    says: str
    start: str
    rows: tuple[Row, ...] = ()


@dataclass(frozen=True)
class Derivation:
    """A result with the evidence for it. `answer` is the TeX that a question asked for."""

    result: Result
    evidence: Evidence
    answer: str = ""

    def displays(self) -> Iterator[Display]:
        verdicts = {(row.claim, row.row): row.verdict for row in self.evidence.rows}
        for number, claim in enumerate(self.result.claims, 1):
            if isinstance(claim, Simulated):
                yield Display(claim.says, claim.tex)
                continue
            found = [
                verdicts.get((number, n + 1), "unchecked") for n in range(len(claim.steps) + 1)
            ]
            rows = (_row(claim, *pair) for pair in zip(claim.steps, found, strict=False))
            yield Display(_lead_in(claim), claim.start, tuple(rows))
            if isinstance(claim, Maximum):
                yield _attained(claim, found[-1])

    @property
    def title(self) -> str:
        return self.result.title + " (simulated)" * self.result.is_simulated

    @property
    def grounds(self) -> str:
        """The evidence, in sentences."""
        return " ".join(_grounds(self.evidence))


def _lead_in(claim: Claim) -> str:
    """A row that holds up to a constant means nothing until its variables are named."""
    if not (claim.variables and _CONSTANT.search(claim.chain)) or "function of $" in claim.says:
        return claim.says
    names = " and ".join(f"${tex}$" for tex in claim.variables)
    if claim.says.endswith((".", ":")) or not claim.says:
        return f"{claim.says} As a function of {names}:".strip()
    return f"{claim.says.rstrip(',')}, as a function of {names}:"


def _row(claim: Claim, step: Step, verdict: str) -> Row:
    sign = ":=" if isinstance(claim, Definition) else step.sign
    cites = tuple(dict.fromkeys(cite.id for cite in step.citations))
    return Row(sign, step.tex, step.because, cites, verdict)


def _attained(claim: Maximum, verdict: str) -> Display:
    point = r",\; ".join(f"{v} = {at}" for v, at in zip(claim.variables, claim.at, strict=True))
    row = Row("=", claim.formula, "substituting", verdict=verdict)
    return Display("The bound is reached:", rf"\left. {claim.start} \right|_{{{point}}}", (row,))


def _grounds(evidence: Evidence) -> Iterator[str]:
    if not evidence.passed:
        yield "NOT VERIFIED."
        yield from map(sentence, evidence.failures)
        return
    checked = [row for row in evidence.rows if row.verdict != "given"]
    proved = sum(row.verdict == "proved" for row in checked)
    if evidence.simulated:
        yield "The limit is simulated, not proved."
    if evidence.symbolic in _SYMBOLIC:
        yield _SYMBOLIC[evidence.symbolic]
    elif checked:
        yield f"Every row holds numerically; proved symbolically: {proved} of {len(checked)}."
    if evidence.axioms:
        yield f"The proof takes as known: {'; '.join(evidence.axioms)}."
    digits = "" if evidence.digits is None else f" to {evidence.digits} digits"
    if digits and any(row.digits is not None for row in checked):
        witness = ", and with an independent implementation," * evidence.implemented
        yield f"The sides agree with each other{witness}{digits}."
    elif evidence.implemented:
        yield f"Its formula agrees with an independent implementation{digits}."
    if evidence.monte_carlo:
        yield f"It passes Monte Carlo testing, on {evidence.draws:,} draws."
    yield from map(sentence, evidence.notes)


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + "." * (not words.endswith((".", ":", "?")))


def with_mathematics(text: str, words: Callable[[str], str], tex: Callable[[str], str]) -> str:
    """`text` on one line, with `words` applied outside its dollar signs and `tex` inside."""
    parts = _MATHEMATICS.split(one_line(text))
    return "".join((tex if place % 2 else words)(part) for place, part in enumerate(parts))
