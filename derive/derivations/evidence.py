"""What the witnesses found."""

from dataclasses import dataclass

LEVELS = ("none", "small-sizes", "proved")  # weakest first
WANTED_DIGITS = 30
FALSE_ALARM_RATE = 1e-6  # of each Monte Carlo test
RESOLUTION = 0.02  # the relative error that such a test must be able to reject


@dataclass(frozen=True)
class RowEvidence:
    """Row `row` of claim `claim`, both counted from 1.

    `digits` is None for a definition or an inequality, which have no two sides that agree.
    """

    claim: int
    row: int
    tex: str  # the row with the one before it
    verdict: str  # proved, confirmed, given (a definition) or failed
    symbolic: str = "none"
    digits: int | None = None
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    """`digits` is the least agreement over all rows and the independent implementation."""

    id: str
    symbolic: str
    digits: int | None
    rows: tuple[RowEvidence, ...] = ()
    implemented: bool = False  # whether it was compared with an independent implementation
    draws: int = 0
    resolution: float | None = None  # the relative error that every Monte Carlo test would reject
    simulated: bool = False
    axioms: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was not checked, or was checked more weakly
    failures: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def monte_carlo(self) -> bool:
        return self.draws > 0
