"""Judges a document from its first formula to its last."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.context.scope import Scope
from derive.context.statements import Passage, Statement, read_passages
from derive.documents.model import Directive, Document, Formula, Problem, Source
from derive.evaluation.evaluator import quietly
from derive.process_state import suited_interpreter
from derive.verdicts.chain import judge_chain
from derive.verdicts.decision import decide, excused_later
from derive.verdicts.densities import needed_parameters
from derive.verdicts.directives import SKIPPED, Directives
from derive.verdicts.excuses import signature
from derive.verdicts.proof import with_proof
from derive.verdicts.records import Judgement, Step, Verdict
from derive.verdicts.rulings import Ruling, record
from derive.verdicts.theorems import rival_statements

_UNKNOWN_COMMAND = re.compile(r"the command (\S+) is not known")


def judge_document(
    document: Document, *, assume: Sequence[str] = (), prove: bool = False
) -> Judgement:
    """Judge every top-level relation. `assume` holds TeX declarations for the whole document."""
    with suited_interpreter, quietly():
        return _Walk(document, tuple(assume), prove=prove).run()


class _Walk:
    def __init__(self, document: Document, assume: tuple[str, ...], *, prove: bool) -> None:
        self.path = document.path
        self.prove = prove
        self.scope = Scope(read_passages(document, assume))
        self.directives = Directives(document.blocks)
        self.steps: dict[tuple[Statement, int], Step] = {}
        self.problems: dict[str, Problem] = {}
        self.foreseen: dict[Statement, Ruling] = {}  # settled by an earlier line
        self.accusations: dict[tuple[Statement, int], Ruling] = {}

    def run(self) -> Judgement:
        for passage in self.scope.walk():
            block = passage.block
            if isinstance(block, Formula):
                self._judge(passage, block)
            elif isinstance(block, Directive) and (message := self.directives.obey(passage, block)):
                self._report(block.source, block.start, message)
        self._weigh_again()
        steps = sorted(self.steps.values(), key=lambda step: (step.cell or 0, step.sign_span))
        return Judgement(tuple(steps), tuple(self.problems.values()))

    def _report(self, source: Source, offset: int, message: str) -> None:
        """Each message is given once, at its first place."""
        problem = Problem(self.path, source.cell, source.position(offset)[0], message)
        self.problems.setdefault(message, problem)

    def _judge(self, passage: Passage, formula: Formula) -> None:
        if passage.error:
            self._report(
                formula.source, formula.start, f"a formula cannot be read: {passage.error}"
            )
        is_skipped = self.directives.skips(passage)
        for statement in passage.statements:
            rulings = [SKIPPED] * len(statement.signs) if is_skipped else self._guarded(statement)
            for place, ruling in enumerate(rulings):
                final = self.directives.amend(statement, place, ruling)
                self._enter(statement, place, final)
                if unknown := _UNKNOWN_COMMAND.search(final.reason):
                    self._report(formula.source, statement.signs[place].span[0], unknown[0])
            verdicts = [ruling.verdict for ruling in rulings]
            is_suspect = Verdict.WRONG in verdicts or verdicts == [Verdict.DOUBTFUL]
            self.scope.add(statement, is_suspect=is_suspect)

    def _guarded(self, statement: Statement) -> list[Ruling]:
        """A fault of ours must cost one statement, and never the rest of the document."""
        try:
            return self._rulings(statement)
        except Exception as error:
            reason = f"derive failed on it ({type(error).__name__})"
            self._report(statement.source, statement.formula.start, f"a formula was left: {reason}")
            return [Ruling(Verdict.UNCHECKED, reason)] * len(statement.signs)

    def _rulings(self, statement: Statement) -> list[Ruling]:
        rulings = judge_chain(self.scope, statement)
        if not rulings:
            return rulings
        self._look_ahead(rulings)
        foreseen = self.foreseen.pop(statement, None)
        if foreseen and rulings[0].verdict is Verdict.GIVEN:
            rulings[0] = foreseen
        if (last := rulings[-1].case) and all(ruling.verdict.holds for ruling in rulings):
            held = [ruling.attempt for ruling in rulings if ruling.attempt]
            for case in rival_statements(last.link, held):
                self._overrule(case.rival, decide(case))
        return [with_proof(ruling) for ruling in rulings] if self.prove else rulings

    def _look_ahead(self, rulings: list[Ruling]) -> None:
        """The parameters that follow a density stand or fall with it."""
        first = rulings[0]
        if first.case and first.attempt and first.verdict.holds:
            reason = f"with it, line {first.case.statement.line} held in every model tried"
            needed = needed_parameters(first.case.link, first.attempt)
            self.foreseen |= dict.fromkeys(needed, replace(first, reason=reason))
        elif first.case and first.evidence and (culprit := first.evidence.culprit):
            if mended := first.evidence.mended:
                reason = f"line {first.case.statement.line} needs it, once its slip is mended"
                sound = Ruling(Verdict.CONFIRMED, reason, mended, first.case)
                self.foreseen |= dict.fromkeys(needed_parameters(first.case.link, mended), sound)
            self.foreseen[culprit] = first
            reason = f"it rests on line {culprit.line}"
            rulings[0] = Ruling(Verdict.GIVEN, reason, None, first.case)

    def _overrule(self, earlier: Statement | None, ruling: Ruling) -> None:
        step = self.steps.get((earlier, 0)) if earlier else None
        is_open = step and step.verdict in (Verdict.GIVEN, Verdict.DOUBTFUL)
        is_open = step and is_open and step.reason != SKIPPED.reason
        if earlier and is_open and ruling.verdict is Verdict.WRONG:
            self._enter(earlier, 0, ruling)

    def _enter(self, statement: Statement, place: int, ruling: Ruling) -> None:
        self.steps[statement, place] = record(self.path, statement, place, ruling)
        evidence = ruling.evidence
        if evidence and not (place and evidence.accomplice):
            self.scope.needs.update(evidence.needs)
        elif ruling.code == "property" and ruling.hint:
            self.scope.needs[ruling.hint] += 1
        if evidence and ruling.verdict is Verdict.WRONG:
            self.scope.accused.setdefault(statement, []).append(evidence.fault)
            self.scope.slips.setdefault(signature(evidence.fix), statement)
            self.accusations[statement, place] = ruling

    def _weigh_again(self) -> None:
        """What the rest of the document shows may excuse an earlier step."""
        for (statement, place), ruling in self.accusations.items():
            if (later := excused_later(ruling)) is not None:
                self.steps[statement, place] = record(self.path, statement, place, later)
