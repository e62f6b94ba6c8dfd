"""Judges a document from its first formula to its last."""

import re
from collections.abc import Sequence

from derive.context.scope import Scope
from derive.context.statements import Passage, Statement, read_passages
from derive.documents.model import Directive, Document, Formula, Problem, Source
from derive.evaluation.evaluator import quietly
from derive.process_state import suited_interpreter
from derive.verdicts.chain import judge_chain
from derive.verdicts.densities import misnormalised, on_parameters
from derive.verdicts.directives import SKIPPED, Directives
from derive.verdicts.proof import with_proof
from derive.verdicts.records import Judgement, Step, Verdict
from derive.verdicts.rulings import Ruling, record
from derive.verdicts.theorems import against_proof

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

    def run(self) -> Judgement:
        for passage in self.scope.walk():
            block = passage.block
            if isinstance(block, Formula):
                self._judge(passage, block)
            elif isinstance(block, Directive) and (message := self.directives.obey(passage, block)):
                self._report(block.source, block.start, message)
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
                self.steps[statement, place] = record(self.path, statement, place, final)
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
        if (link := rulings[0].link) and rulings[0].verdict is not Verdict.WRONG:
            self.foreseen |= on_parameters(link, rulings[0])
            if rulings[0].verdict is Verdict.GIVEN:
                rulings[0] = misnormalised(link) or rulings[0]
        foreseen = self.foreseen.pop(statement, None)
        if foreseen and rulings[0].verdict is Verdict.GIVEN:
            rulings[0] = foreseen
        if found := against_proof(statement, rulings):
            self._overrule(*found)
        return [with_proof(ruling) for ruling in rulings] if self.prove else rulings

    def _overrule(self, earlier: Statement, ruling: Ruling) -> None:
        step = self.steps.get((earlier, 0))
        if step and step.verdict is Verdict.GIVEN and step.reason != SKIPPED.reason:
            self.steps[earlier, 0] = record(self.path, earlier, 0, ruling)
