"""What `find` and `family` return."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derive.derivations.evidence import Evidence
from derive.derivations.result import Claim, Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Derivation(Result):
    """A result that was worked out for a question. Every row of it has passed the verifier.

    `answer` is in the symbols of the question alone. `parts` names the pieces of an exponential
    family, and `concluding` counts from 0 to the claim whose last row is the answer.
    """

    evidence: Evidence
    parts: Mapping[str, str] = field(default_factory=dict)
    concluding: int = -1

    @property
    def main(self) -> Claim:
        return self.chains[self.concluding]

    @property
    def answer(self) -> str:
        return self.main.formula
