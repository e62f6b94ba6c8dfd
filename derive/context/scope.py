"""What is known at each point of a document, as it is read from first to last."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.context.calls import template
from derive.context.conventions import Conventions
from derive.context.declarations import Declarations
from derive.context.described import described
from derive.context.discourse import Sentence, Situation
from derive.context.domains import Family, family
from derive.context.equations import rules_of
from derive.context.facts import Fact, Origin
from derive.context.formula_facts import facts_in_formula, is_supposed, reasons
from derive.context.givens import member_of
from derive.context.matching import valued
from derive.context.properties import PROPERTIES
from derive.context.prose import facts_in_words, introduced, named_together
from derive.context.rules import Head, Rule, Use
from derive.context.statements import Passage, Statement, implied
from derive.documents.model import Directive, Formula, Heading
from derive.expression.substitution import substitute
from derive.expression.tree import ONE, ZERO, Node, Op, Span, symbol

_RULES_PER_HEAD = 20
_EQUATIONS_KEPT = 30
_RIDERS = frozenset({"where", "for", "if", "let"})
_LASTING = {"shape", "law", "random", *(row.name for row in PROPERTIES.values() if row.is_noun)}


class Scope:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.declarations = Declarations()
        self.conventions = Conventions(passages)
        self.situation = Situation("document")
        self.equations: list[Statement] = []  # the latest statements with a sign, oldest first
        self.labelled: dict[str, list[Statement]] = defaultdict(list)
        self.ahead: list[Statement] = []  # stated beside the present formula, or just after it
        self.assumed: list[Statement] = []
        self.suspects: set[Statement] = set()  # with a step that is wrong or doubtful
        self.accused: dict[Statement, list[Span]] = {}  # with the places of their slips
        self.slips: dict[object, Statement] = {}  # where each reported edit was first needed
        self.needs: Counter[str] = Counter()  # how many failing steps each property would mend
        self.introduced: dict[Family, int] = {}  # the place where words last said what a symbol is
        self._heard: dict[str, set[Family]] = defaultdict(set)  # who has had each property
        self._cues: set[str] = set()  # the properties that this section has spoken of
        self._denied: set[tuple[str, Family]] = set()
        statements = [statement for passage in passages for statement in passage.statements]
        self.subjects = {
            name
            for statement in statements
            for tree in statement.trees
            for node in tree.find(Op.PROBABILITY)
            for name, _ in valued(node)[1]
        }
        self.mentions = Counter(
            found
            for statement in statements
            for found in {n.key for tree in statement.trees for n in tree.find(Op.SYMBOL)}
        )
        self._heard["binary"] = _dummies(statements)
        self._facts: list[Fact] = []  # those in force, oldest first
        self._has_heading = False
        self._declared: set[Statement] = set()
        self._recent: list[Node] = []
        self._rules: dict[Head, list[Rule]] = defaultdict(list)
        self._made: dict[Statement, list[Rule]] = {}

    def walk(self) -> Iterator[Passage]:
        """Each passage, with the scope brought up to it."""
        waiting = deque(sentence for passage in self.passages for sentence in passage.sentences)
        for place, passage in enumerate(self.passages):
            if isinstance(passage.block, Heading):
                self._has_heading = True
                self._cues, self._denied = set(), set()
                self.assumed = [statement for statement in self.assumed if statement.section == 0]
                self.declarations.used_kinds.clear()
                self.declarations.used_domains.clear()
            while waiting and waiting[0].start <= place:
                self._read(waiting.popleft())
            if isinstance(passage.block, Directive):
                self._obey(passage, passage.block)
            elif passage.statements:
                self.ahead = [*passage.statements, *self._riders(passage.statements[0])]
                for statement in self.ahead:
                    self._declare(statement)
            yield passage
            for statement in passage.statements:
                self.declarations.note_use(statement)

    def declarations_for(self, statement: Statement) -> Declarations:
        """Those in force, without what `statement` itself restricts: it may not confirm itself."""
        others = [f for f in self._facts if f.statement is not statement or f.name in _LASTING]
        return self.declarations if len(others) == len(self._facts) else self._gathered(others)

    def _read(self, sentence: Sentence) -> None:
        self.situation = sentence.situation
        self._keep(f for f in self._facts if _lasts(f) or f.situation.holds(self.situation))
        self.conventions.hear(sentence)
        self._cues.update(word.tag for word in sentence.words)
        self.introduced |= dict.fromkeys(
            map(family, introduced(sentence, self.passages)), sentence.start
        )
        for fact in facts_in_words(sentence, self.passages, self._recent):
            self._learn(fact)
            if fact.name == "arbitrary" and not fact.is_denied:
                self._rules.pop(family(fact.variables[0]), None)
                self._rules.pop((*family(fact.variables[0]), "()"), None)
            elif (row := PROPERTIES.get(fact.name)) and row.equation and not fact.is_denied:
                owners = [member_of(owner) for owner in (*fact.variables, *fact.others)]
                if len(owners) == len((equation := template(row.equation)).free):
                    values = dict(zip(map(symbol, "ab"), owners, strict=False))
                    self._imply(sentence, substitute(equation, values))
        for stated in described(sentence, self.passages):
            if stated.args[0].op is not Op.SYMBOL or stated.args[0].key in self.mentions:
                self._imply(sentence, stated)
        self._recent = named_together(sentence, self.passages) or self._recent

    def _imply(self, sentence: Sentence, stated: Node) -> None:
        """Take in a relation that the words of a sentence stand for."""
        nearby = self.passages[sentence.start : sentence.start + 8]
        beside = next((s for passage in nearby for s in passage.statements), None)
        if beside is not None:
            statement = replace(implied(beside, stated), sentence=sentence, place=sentence.start)
            self._declare(statement)
            self.add(statement, is_equation=stated.args[0].op is not Op.SYMBOL)

    def _declare(self, statement: Statement, origin: Origin = Origin.FORMULA) -> None:
        if statement.signs and statement not in self._declared:
            self._declared.add(statement)
            remarks = (
                text for sign in statement.signs for text in (sign.note, sign.remark) if text
            )
            for fact in (
                *facts_in_formula(statement, origin),
                *(fact for text in remarks for fact in reasons(self.situation, text)),
            ):
                self._learn(fact)

    def _learn(self, fact: Fact) -> None:
        if fact.origin is Origin.DIRECTIVE:
            # It holds to the end of its section, and before the first heading, throughout.
            kind = "section" if self._has_heading else "document"
            fact = replace(fact, situation=self.situation.enclosing(kind))
        owners = {family(member_of(owner)) for owner in fact.variables}
        if fact.is_denied or fact.name == "dependent":
            name = "independent" if fact.name == "dependent" else fact.name
            self._denied |= {(name, owner) for owner in owners or [()]}
        elif fact.domain is not None and fact.domain.values:
            self._heard["binary"] |= owners
        else:
            self._heard[fact.name] |= owners
        self._facts.append(fact)
        self.declarations.add(fact)
        if fact.origin is not Origin.DIRECTIVE:
            for earlier in self._facts:
                if earlier.origin is Origin.DIRECTIVE and earlier.variables == fact.variables:
                    self.declarations.add(earlier)

    def _keep(self, facts: Iterable[Fact]) -> None:
        kept = list(facts)
        if len(kept) < len(self._facts):
            # Of what lasts, only the latest word on each symbol matters.
            latest = {(f.name, f.variables) if f.name in _LASTING else f: f for f in kept}
            self._facts = [f for f in kept if latest.get((f.name, f.variables), f) is f]
            self.declarations = self._gathered(self._facts)

    def _gathered(self, facts: Sequence[Fact]) -> Declarations:
        gathered = Declarations()
        for fact in sorted(facts, key=lambda fact: fact.origin is Origin.DIRECTIVE):
            gathered.add(fact)
        gathered.used_kinds = self.declarations.used_kinds
        gathered.used_domains = self.declarations.used_domains
        return gathered

    def _obey(self, passage: Passage, directive: Directive) -> None:
        if directive.verb == "reset":
            self._forget(directive)
        elif directive.verb == "assume":
            text = "".join(token.text for token in directive.tokens).replace("\\text", " ")
            for statement in passage.statements:
                self.assumed.append(statement)
                self._declare(statement, Origin.DIRECTIVE)
                self.add(statement)
            for fact in reasons(self.situation, text, Origin.DIRECTIVE):
                self._learn(fact)

    def _forget(self, directive: Directive) -> None:
        """All but the assumptions that came from outside the document."""
        own = {id(self.passages[-1].block.source), id(directive.source)}
        self.assumed = [s for s in self.assumed if s.section == 0 and id(s.source) not in own]
        self.equations, self._rules = [], defaultdict(list)
        self._facts = [f for f in self._facts if f.origin is Origin.DIRECTIVE]
        self._facts = [f for f in self._facts if f.statement in (*self.assumed, None)]
        self.declarations = Declarations()
        self.declarations = self._gathered(self._facts)
        for statement in self.assumed:
            self.add(statement)

    def _riders(self, statement: Statement) -> list[Statement]:
        """The statements of a "where" or a "for" that follows a formula in its sentence."""
        rest = [word for word in statement.trail if word.tag not in (",", ";", "filler")]
        if not rest or rest[0].tag not in _RIDERS:
            return []
        places = [int(word.text) for word in rest if word.tag == "formula"]
        displays = [n for n in places if _is_display(self.passages[n])]
        places = [n for n in places if not displays or n <= displays[0]]
        return [found for place in places for found in self.passages[place].statements]

    def rules_from(self, statement: Statement) -> list[Rule]:
        if statement not in self._made:
            self._made[statement] = rules_of(statement) if statement.signs else []
        return self._made[statement]

    def add(
        self, statement: Statement, *, is_suspect: bool = False, is_equation: bool = True
    ) -> None:
        """Let later steps rely on `statement`; if it is suspect, only for what it names."""
        if not statement.signs:
            return
        if is_equation:
            self.equations = [*self.equations[1 - _EQUATIONS_KEPT :], statement]
        if is_suspect:
            self.suspects.add(statement)
            self._made[statement] = [r for r in self.rules_from(statement) if r.use <= Use.LAW]
        for label in statement.labels:
            self.labelled[label].append(statement)
        for rule in self.rules_from(statement):
            for head in rule.heads:
                self._rules[head].append(rule)

    def is_in_force(self, statement: Statement, *, is_equation: bool = False) -> bool:
        """Whether what `statement` restricts is still so restricted.

        A displayed equation that was found, and not supposed, outlives its section.
        """
        reach = statement.sentence.reach
        if statement in self.assumed or reach.holds(self.situation):
            return True
        is_found = is_equation and statement.formula.display and not is_supposed(statement)
        return is_found and reach.enclosing("example", "case", "sentence").kind == "document"

    def signs_of(self, names: Sequence[str], owners: Sequence[Node]) -> bool | None:
        """True if the text hints at one of these properties, and False if it denies them."""
        families = set(map(family, owners))
        if any(name in names and (not families or who in families) for name, who in self._denied):
            return False
        is_hinted = any(name in self._cues or self._heard[name] & families for name in names)
        return is_hinted or None

    def rules_for(self, head: Head) -> list[Rule]:
        """The latest rules for `head`, latest first."""
        return self._rules[head][:-_RULES_PER_HEAD:-1] if head in self._rules else []

    def cited(self, text: str) -> list[Statement]:
        names = re.findall(r"[\w:.-]+", text)
        return [statement for name in names for statement in self.labelled.get(name, ())]


def _dummies(statements: Sequence[Statement]) -> set[Family]:
    """The symbols that are somewhere said to be 0, and somewhere to be 1."""
    events = [n for s in statements for tree in s.trees for n in tree.find(Op.RELATION)]
    zeros, ones = (
        {family(e.args[0]) for e in events if e.args[1:] == (value,) and e.args[0].op is Op.SYMBOL}
        for value in (ZERO, ONE)
    )
    return zeros & ones


def _lasts(fact: Fact) -> bool:
    """Whether it says what a symbol is: a matrix, a random variable, or a sign."""
    return fact.name in _LASTING or (fact.domain is not None and fact.domain.values == (-1, 1))


def _is_display(passage: Passage) -> bool:
    return isinstance(passage.block, Formula) and passage.block.display
