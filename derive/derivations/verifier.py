"""Puts a result before its three witnesses."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from derive.context.dimensions import ShapeError
from derive.context.domains import family
from derive.derivations.citations import Instance, check_order
from derive.derivations.confirming import confirm
from derive.derivations.evidence import LEVELS, RESOLUTION, Evidence, RowEvidence
from derive.derivations.high_precision import (
    Refuted,
    RowCheck,
    against_implementation,
    check_peak,
)
from derive.derivations.result import Claim, Definition, Maximum, Result, Simulated, Step
from derive.derivations.sampling import against_draws
from derive.derivations.worksheet import Malformed, Worksheet, worksheet_of
from derive.evaluation.values import NotEvaluable
from derive.expression.substitution import substitute
from derive.expression.tree import Node
from numeric.monte_carlo import MeanTest

_SECONDS_A_ROW = 10.0  # far more than a proof takes, so that a busy machine loses none


def verify(
    result: Result,
    library: Mapping[str, Result] | None = None,
    *,
    prove: bool = True,
    quick: bool = False,
    seconds: float = math.inf,
) -> Evidence:
    """The evidence for `result`, whose citations are looked up in `library`.

    A fault in the result, or in its implementation, is a failure in the evidence and never raises.
    With `quick`, rows that need quadrature stay in float64. `seconds` bounds all the proving.
    """
    return Verification(result, library or {}, seconds if prove else 0, quick=quick).run()


class Verification:
    def __init__(
        self,
        result: Result,
        library: Mapping[str, Result],
        seconds: float = 0,
        *,
        quick: bool = False,
    ) -> None:
        self.result = result
        self.library = library
        self.quick = quick
        self._seconds = seconds  # what is left for the prover
        self.rows: list[RowEvidence] = []
        self.agreements: list[int] = []  # with the implementations
        self.tests: list[MeanTest] = []
        self.axioms: list[str] = []
        self.notes = [f"argued in words only: {result.informal}"] if result.informal else []
        self.failures: list[str] = []

    @cached_property
    def sheet(self) -> Worksheet:
        return worksheet_of(self.result)

    def run(self) -> Evidence:
        with self._examining(""):
            check_order(self.result, self.library)
            worksheet_of(self.result)
        for number, claim in enumerate(() if self.failures else self.result.claims, 1):
            if isinstance(claim, Simulated):
                self._simulate(number, claim)
            else:
                self.check_implementation(number, claim)
                self.check_rows(number, claim)
                self.check_draws(number, claim)
        is_checked = self.agreements or self.tests or self.result.is_simulated
        if (
            not is_checked
            and all(row.verdict == "given" for row in self.rows)
            and not self.failures
        ):
            self.failures.append(
                "it only defines, and has no implementation, so nothing is checked"
            )
        return self._evidence()

    @contextmanager
    def _examining(self, place: str) -> Iterator[None]:
        """Record whatever goes wrong inside as a failure at `place`."""
        try:
            yield
        except (Refuted, Malformed, NotEvaluable, ShapeError) as error:
            self.failures.append(f"{place}: {error}" if place else str(error))
        except (Exception, SystemExit) as error:  # an implementation may raise anything
            self.failures.append(f"{place or 'reading it'}: {type(error).__name__}: {error}")

    def _simulate(self, number: int, claim: Simulated) -> None:
        with self._examining(f"claim {number}, simulation"):
            simulation = claim.run()
            errors = ", ".join(f"{error:.2g}" for error in simulation.errors)
            outcome = f"{simulation.measure} {errors} at sizes {simulation.sizes}"
            if not simulation.passed:
                raise Refuted(f"{outcome}, against a tolerance of {simulation.tolerance}")
            self.notes.append(f"simulated: {outcome}")

    def check_implementation(self, number: int, claim: Claim) -> None:
        if claim.numeric or claim.distribution:
            with self._examining(f"claim {number}, implementation"):
                self.agreements.append(against_implementation(self.sheet, claim))

    def check_draws(self, number: int, claim: Claim) -> None:
        if claim.draws or claim.distribution:
            with self._examining(f"claim {number}, Monte Carlo"):
                test = against_draws(self.sheet, claim)
                if test.resolution <= RESOLUTION:
                    self.tests.append(test)
                else:
                    self.notes.append(
                        f"claim {number}: the draws would miss a {RESOLUTION:.0%} error"
                    )

    def check_rows(self, number: int, claim: Claim) -> None:
        sides = self.sheet.sides(claim)
        for place in range(len(claim.steps)):
            self.check_row(number, claim, place + 1, sides[place], sides[place + 1])
        if isinstance(claim, Maximum):
            with self._examining(f"claim {number}, maximum"):
                check_peak(self.sheet, claim)
                point = zip(claim.variables, claim.at, strict=True)
                values = {self.sheet.read(old): self.sheet.read(new) for old, new in point}
                top = substitute(self.sheet.expand(sides[0]), values)
                if top != self.sheet.expand(sides[-1]):
                    self.check_row(number, claim, len(sides), sides[-1], top)

    def check_row(self, number: int, claim: Claim, row: int, left: Node, right: Node) -> None:
        """The row after the last of a maximum is the objective at the claimed point."""
        steps = [*claim.steps, Step(f"{claim.start} \\text{{ at its maximum}}", "it is attained")]
        step = steps[row - 1]
        tex = f"{steps[row - 2].tex if row > 1 else claim.start} {step.sign} {step.tex}"
        found = RowEvidence(number, row, tex, "failed")
        with self._examining(f"claim {number}, row {row}"):
            self._check_citations(step)
            if isinstance(claim, Definition):
                found = RowEvidence(number, row, tex, "given")
            else:
                check = confirm(self.sheet, claim, step.sign, left, right)
                digits = check.digits(quick=self.quick)
                if check.limitation:
                    self.notes.append(f"row {number}.{row} is in float64 only: {check.limitation}")
                level, rules = self._prove(claim, step, (left, right), check)
                verdict = "proved" if level == "proved" else "confirmed"
                found = RowEvidence(number, row, tex, verdict, level, digits, rules)
        self.rows.append(found)

    def _instances(self, step: Step) -> list[Instance]:
        return [Instance(self.sheet, cite, self.library[cite.id]) for cite in step.citations]

    def _check_citations(self, step: Step) -> None:
        for instance in self._instances(step):
            if unmet := ", ".join(instance.unmet()):
                cited = instance.cited.result.id
                raise Refuted(f"{cited} needs {unmet}, which does not follow from the givens")

    def _prove(
        self, claim: Claim, step: Step, sides: tuple[Node, Node], check: RowCheck
    ) -> tuple[str, tuple[str, ...]]:
        if self._seconds <= 0:
            return "none", ()
        from derive.derivations.proving import prove_row  # SymPy is slow to import

        named = (s for s in check.trial.setting.free if family(s) in check.variables)
        variables = [self.sheet.read(tex) for tex in claim.variables] or sorted(named, key=repr)
        started = time.monotonic()
        seconds = min(self._seconds, _SECONDS_A_ROW)
        proof = prove_row(
            self.sheet,
            check.trial,
            step.sign,
            sides,
            variables,
            lambda: self._lemmas(step),
            seconds,
        )
        self._seconds -= time.monotonic() - started
        self.axioms += proof.axioms
        return proof.level, tuple(proof.rules)

    def _lemmas(self, step: Step) -> list[tuple[Node, Node]]:
        """The cited equations that are themselves proved."""
        lemmas = []
        for instance in self._instances(step):
            for claim in instance.cited.result.chains:
                if claim.sign == "=" and not isinstance(claim, Definition):
                    cited = Verification(instance.cited.result, self.library, self._seconds)
                    cited.check_rows(0, claim)
                    if all(row.verdict == "proved" for row in cited.rows):
                        lemmas.append(instance.lemma(claim))
                        self.axioms += cited.axioms
        return lemmas

    def _evidence(self) -> Evidence:
        levels = [row.symbolic for row in self.rows if row.verdict != "given"]
        is_complete = not (self.failures or self.result.is_simulated or self.result.informal)
        measured = [*self.agreements, *(row.digits for row in self.rows if row.digits is not None)]
        return Evidence(
            self.result.id,
            symbolic=min(levels, key=LEVELS.index, default="none") if is_complete else "none",
            digits=None
            if self.failures or self.result.is_simulated
            else min(measured, default=None),
            rows=tuple(self.rows),
            implemented=bool(self.agreements),
            draws=sum(test.draws for test in self.tests),
            resolution=max((test.resolution for test in self.tests), default=None),
            simulated=self.result.is_simulated,
            axioms=tuple(dict.fromkeys(self.axioms)),
            notes=tuple(self.notes),
            failures=tuple(self.failures),
        )
