"""What is known at each point of a document, as it is read from first to last."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from derive.context.declarations import declare, describe, leave_section, note_use
from derive.context.facts import rules_of
from derive.context.matching import valued
from derive.context.prose import descriptions, says_independent
from derive.context.rules import Head, Rule, Use
from derive.context.setting import Declarations
from derive.context.statements import Passage, Statement
from derive.documents.model import Directive, Formula, Heading, Prose
from derive.expression.tree import Op

_WHERE = re.compile(
    r"^\W*(where|with|here|in which|using|since|because|其中|这里|式中|где)", re.IGNORECASE
)
_RULES_PER_HEAD = 20
_EQUATIONS_KEPT = 30


class Scope:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.declarations = Declarations()
        self.equations: list[Statement] = []  # the latest statements with a sign, oldest first
        self.labelled: dict[str, list[Statement]] = defaultdict(list)
        self.ahead: list[Statement] = []  # stated beside the present formula, or just after it
        self.assumed: list[Statement] = []
        self.suspects: set[Statement] = set()  # with a step that is wrong or doubtful
        self.subjects = {
            name
            for passage in passages
            for statement in passage.statements
            for tree in statement.trees
            for node in tree.find(Op.PROBABILITY)
            for name, _ in valued(node)[1]
        }
        self.mentions = Counter(
            found
            for passage in passages
            for statement in passage.statements
            for found in {n.key for tree in statement.trees for n in tree.find(Op.SYMBOL)}
        )
        self._rules: dict[Head, list[Rule]] = defaultdict(list)
        self._made: dict[Statement, list[Rule]] = {}
        self._described = 0

    def walk(self) -> Iterator[Passage]:
        """Each passage, with the scope brought up to it."""
        for place, passage in enumerate(self.passages):
            block = passage.block
            if isinstance(block, Heading):
                leave_section(self.declarations)
                self._renew_assumptions()
                self.declarations.independent |= says_independent(block.text)
            elif isinstance(block, Directive):
                self._assume(passage)
            elif place >= self._described:
                self._read_paragraph(place)
            if isinstance(block, Formula):
                self.ahead = [*passage.statements, *self._following(place)]
                for statement in self.ahead:
                    declare(self.declarations, statement)
            yield passage
            for statement in passage.statements:
                note_use(self.declarations, statement)

    def _assume(self, passage: Passage) -> None:
        assert isinstance(passage.block, Directive)
        if passage.block.verb == "reset":
            self._forget()
        if passage.block.verb != "assume":
            return
        self.declarations.independent |= says_independent(
            "".join(t.text for t in passage.block.tokens)
        )
        for statement in passage.statements:
            self.assumed.append(statement)
            declare(self.declarations, statement, assumed=True)
            self.add(statement)

    def _forget(self) -> None:
        self.declarations = Declarations()
        self.equations, self._rules = [], defaultdict(list)
        self.assumed = [
            s
            for s in self.assumed
            if not any(s.source is p.block.source for p in self.passages[-1:])
        ]
        self._renew_assumptions()
        for statement in self.assumed:
            self.add(statement)

    def _renew_assumptions(self) -> None:
        """Assumptions before the first heading hold throughout; others end with their section."""
        self.assumed = [statement for statement in self.assumed if statement.section == 0]
        for statement in self.assumed:
            declare(self.declarations, statement, assumed=True)

    def _paragraph(self, place: int) -> list[Passage]:
        """The run of prose and inline formulas from `place`, as far as a blank line."""
        run: list[Passage] = []
        for passage in self.passages[place : place + 200]:
            block = passage.block
            if isinstance(block, Heading) or (isinstance(block, Formula) and block.display):
                break
            run.append(passage)
            if isinstance(block, Prose) and len(run) > 1 and "\n\n" in block.text:
                break
        return run

    def _read_paragraph(self, place: int) -> None:
        run = self._paragraph(place)
        # The prose that ends one paragraph begins the next, so it is read with both.
        self._described = place + max(
            1, len(run) - (len(run) > 1 and isinstance(run[-1].block, Prose))
        )
        self._describe(run)

    def _describe(self, run: list[Passage]) -> None:
        for description in descriptions(run):
            describe(self.declarations, description)
        texts = (passage.block.text for passage in run if isinstance(passage.block, Prose))
        text = " § ".join(t.strip() for t in texts)
        self.declarations.independent |= says_independent(text)
        self.declarations.increasing |= "increasing" in text

    def _following(self, place: int) -> list[Statement]:
        """The statements of a "where" clause after a formula."""
        run = self._paragraph(place + 1)
        if not run or not isinstance(run[0].block, Prose) or not _WHERE.match(run[0].block.text):
            return []
        if "\n\n" in run[0].block.text.strip():
            return []
        self._describe(run)
        end = place + 1 + len(run)
        last = run[-1].block
        if isinstance(last, Prose) and not re.search(r"[.。]", last.text):
            run += self.passages[end : end + 1]  # the sentence runs on into a display
        return [statement for passage in run for statement in passage.statements]

    def rules_from(self, statement: Statement) -> list[Rule]:
        if statement not in self._made:
            self._made[statement] = rules_of(statement) if statement.signs else []
        return self._made[statement]

    def add(self, statement: Statement, *, is_suspect: bool = False) -> None:
        """Let later steps rely on `statement`; if it is suspect, only for what it names."""
        if not statement.signs:
            return
        self.equations = [*self.equations[1 - _EQUATIONS_KEPT :], statement]
        if is_suspect:
            self.suspects.add(statement)
            self._made[statement] = [r for r in self.rules_from(statement) if r.use <= Use.LAW]
        for label in statement.labels:
            self.labelled[label].append(statement)
        for rule in self.rules_from(statement):
            for head in rule.heads:
                self._rules[head].append(rule)

    def rules_for(self, head: Head) -> list[Rule]:
        """The latest rules for `head`, latest first."""
        return self._rules[head][:-_RULES_PER_HEAD:-1] if head in self._rules else []

    def cited(self, text: str) -> list[Statement]:
        names = re.findall(r"[\w:.-]+", text)
        return [statement for name in names for statement in self.labelled.get(name, ())]
