"""Judges a document from its first formula to its last."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from derive.context.scope import Scope
from derive.context.statements import Passage, Statement, read_passages
from derive.documents.model import Directive, Document, Formula, Problem
from derive.expression.tree import Span, relation
from derive.tex.printer import to_tex
from derive.verdicts.chain import judge_chain
from derive.verdicts.densities import misnormalised, on_parameters
from derive.verdicts.records import Judgement, Step, Verdict
from derive.verdicts.rulings import Ruling
from derive.verdicts.theorems import against_proof

_VERBS = ("assume", "skip", "off", "on", "reset", "claims")
_CLAIMED_SIGNS = ("=", r"\propto", r"\le", r"\ge")
_UNKNOWN_COMMAND = re.compile(r"the command (\S+) is not known")
_RECURSION_LIMIT = 8000  # the deepest nesting that the parser accepts, with room to spare


def judge_document(document: Document, *, assume: Sequence[str] = (), prove: bool = False) -> Judgement:
    """Judge every top-level relation. `assume` holds TeX declarations for the whole document."""
    with _deep_recursion():
        return _Walk(document, tuple(assume), prove=prove).run()


@contextmanager
def _deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


class _Walk:
    def __init__(self, document: Document, assume: tuple[str, ...], *, prove: bool) -> None:
        self.document = document
        self.prove = prove
        self.scope = Scope(read_passages(document, assume))
        self.directives = [block for block in document.blocks if isinstance(block, Directive)]
        self.steps: dict[tuple[Statement, int], Step] = {}
        self.problems: dict[str, Problem] = {}
        self.foreseen: dict[Statement, Ruling] = {}  # settled by an earlier line
        self.is_off = False
        self.claims_all = False  # to the end of the file, every displayed row is meant to hold
        self.skips_next = False

    def run(self) -> Judgement:
        for passage in self.scope.walk():
            if isinstance(passage.block, Directive):
                self._obey(passage, passage.block)
            elif isinstance(passage.block, Formula):
                self._judge(passage, passage.block)
        steps = sorted(self.steps.values(), key=lambda step: (step.cell or 0, step.sign_span))
        return Judgement(tuple(steps), tuple(self.problems.values()))

    def _report(self, block: Formula | Directive, offset: int, message: str) -> None:
        line = block.source.position(offset)[0]
        self.problems.setdefault(message, Problem(self.document.path, block.source.cell, line, message))

    def _obey(self, passage: Passage, directive: Directive) -> None:
        if directive.verb not in _VERBS:
            verbs = ", ".join(_VERBS)
            self._report(directive, directive.start, f"'derive: {directive.verb}' is not known; use {verbs}")
        elif directive.verb == "skip":
            self.skips_next = not self._is_inside_formula(directive)
        elif directive.verb == "claims":
            self.claims_all = True
        elif directive.verb in ("off", "on"):
            self.is_off = directive.verb == "off"
        for statement in passage.statements:
            for side in statement.sides:
                if side.error and statement.signs:
                    self._report(directive, directive.start, f"an assumption cannot be read: {side.error}")

    def _is_inside_formula(self, directive: Directive) -> bool:
        return any(
            isinstance(block, Formula) and block.source is directive.source and block.start < directive.start < block.end
            for block in self.document.blocks
        )

    def _skipped_lines(self, formula: Formula) -> set[int]:
        return {
            formula.source.position(d.start)[0]
            for d in self.directives
            if d.verb == "skip" and d.source is formula.source and formula.start < d.start < formula.end
        }

    def _judge(self, passage: Passage, formula: Formula) -> None:
        if passage.error:
            self._report(formula, formula.start, f"a formula cannot be read: {passage.error}")
        is_skipped, lines = self.is_off or self.skips_next, self._skipped_lines(formula)
        for statement in passage.statements:
            skipped = Ruling(Verdict.GIVEN, "the author asks for it to be skipped")
            rulings = [skipped] * len(statement.signs) if is_skipped else self._rulings(statement)
            for place, ruling in enumerate(rulings):
                line = formula.source.position(statement.signs[place].span[0])[0]
                self.steps[statement, place] = self._record(statement, place, skipped if line in lines else ruling)
                if ruling.verdict is Verdict.UNCHECKED and _UNKNOWN_COMMAND.search(ruling.reason):
                    self._report(formula, statement.signs[place].span[0], ruling.reason.split(": ")[-1])
            self.scope.add(statement)
            self.skips_next = self.skips_next and not statement.signs

    def _rulings(self, statement: Statement) -> list[Ruling]:
        rulings = judge_chain(self.scope, statement)
        if rulings and (link := rulings[0].link) and rulings[0].verdict is not Verdict.WRONG:
            self.foreseen |= on_parameters(link, rulings[0])
            if rulings[0].verdict is Verdict.GIVEN:
                rulings[0] = misnormalised(link) or rulings[0]
        if statement in self.foreseen and rulings[0].verdict is Verdict.GIVEN:
            rulings[0] = self.foreseen[statement]
        if (found := against_proof(statement, rulings)) and (found[0], 0) in self.steps:
            if self.steps[found[0], 0].verdict is Verdict.GIVEN:
                self.steps[found[0], 0] = self._record(found[0], 0, found[1])
        return rulings

    def _record(self, statement: Statement, place: int, ruling: Ruling) -> Step:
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
            path=self.document.path,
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
