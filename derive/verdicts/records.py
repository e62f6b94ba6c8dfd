"""What the judge says of a step."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from derive.documents.model import Problem

Span = tuple[int, int]  # offsets into the text of the step's file or cell


class Verdict(StrEnum):
    PROVED = "proved"
    CONFIRMED = "confirmed"
    WRONG = "wrong"
    DOUBTFUL = "doubtful"
    GIVEN = "given"
    UNCHECKED = "unchecked"

    @property
    def holds(self) -> bool:
        return self in (Verdict.PROVED, Verdict.CONFIRMED)


@dataclass(frozen=True)
class Counterexample:
    """Values of the symbols, by their TeX, and what the two things `compared` come to there."""

    values: Mapping[str, str]
    left: str
    right: str
    compared: tuple[str, str] = ("the left side", "the right side")


@dataclass(frozen=True)
class Repair:
    """An edit that makes the step hold: `replacement` in place of the source at `span`."""

    span: Span
    replacement: str
    side: str  # the whole side of the step, as edited


@dataclass(frozen=True)
class Curves:
    """Both sides of a wrong scalar step as one symbol varies; None where a side has no value."""

    symbol: str
    points: tuple[float, ...]
    left: tuple[float | None, ...]
    right: tuple[float | None, ...]


@dataclass(frozen=True)
class Step:
    """One relation sign with its two sides. `line` and `column` are those of the sign."""

    path: str
    cell: int | None
    line: int
    column: int
    relation: str
    left: str
    right: str
    verdict: Verdict
    reason: str
    sign_span: Span
    left_span: Span
    right_span: Span
    reading: str | None = None  # the step as it was understood, in TeX
    assumptions: tuple[str, ...] = ()  # TeX: the declarations and definitions that were used
    counterexample: Counterexample | None = None
    repairs: tuple[Repair, ...] = ()  # likeliest first
    fault: Span | None = None  # wrong steps of one cell with the same fault are one finding
    hint: str | None = None  # a declaration that would settle the step
    curves: Curves | None = None
    role: str = "claim"  # or definition, assumption, problem or update
    code: str | None = None  # the witness against a wrong step, or the excuse of a doubtful one

    def _repr_html_(self) -> str:
        from derive.reports.page import render_step_fragment

        return render_step_fragment(self)


@dataclass(frozen=True)
class Judgement:
    """Every step of one document, in order, and what went wrong while judging it."""

    steps: tuple[Step, ...]
    problems: tuple[Problem, ...] = ()
