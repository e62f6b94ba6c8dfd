"""A verdict with its grounds."""

from dataclasses import dataclass

from derive.expression.tree import Span
from derive.verdicts.links import Attempt, Link
from derive.verdicts.records import Counterexample, Curves, Repair, Verdict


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
