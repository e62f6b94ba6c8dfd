"""A document's formulas as statements: chains of resolved trees, with the words around them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from derive.context.discourse import Sentence, Situation, read_sentences
from derive.context.lexicon import Word
from derive.context.notation import Notation, bracket_of
from derive.context.resolve import Resolver
from derive.documents.model import Block, Directive, Document, Formula, Heading, Prose, Source
from derive.expression.tree import ABSENT, Node, Op, Span
from derive.tex import vocabulary as words
from derive.tex.chains import Chain, Sign, read_chains
from derive.tex.items import Item, ParseError
from derive.tex.parser import Choices, parse_items
from derive.tex.tokens import tokenize

_NO_SENTENCE = Sentence(0, [], opens_paragraph=False)


@dataclass(eq=False, repr=False)
class Side:
    """One side of a relation. If it cannot be read, `tree` is ABSENT and `error` says why."""

    items: list[Item]
    span: Span
    formula: Formula
    tree: Node = ABSENT
    error: str = ""
    choices: Choices = field(default_factory=Choices)
    notations: tuple[Notation, Notation] | None = None

    def parse(self) -> None:
        try:
            self.tree = parse_items(self.items, self.choices)
        except ParseError as error:
            self.error = str(error)
        except RecursionError:
            self.error = "it is nested too deeply"

    def resolve(self, document: Notation, chain: Notation, *, is_law: bool = False) -> None:
        self.notations = document, chain
        resolver = Resolver(document, chain, self.choices)
        resolver.after_tilde = is_law
        try:
            self.tree = resolver.resolve(self.tree)
        except ParseError as error:
            self.tree, self.error = ABSENT, str(error)
        except RecursionError:
            self.tree, self.error = ABSENT, "it is nested too deeply"

    def has_written(self, member: Node) -> bool:
        """Whether a symbol's span lies in this side's formula, so that it can be quoted."""
        return (
            bool(member.span) and self.formula.start <= (member.span or (0,))[0] < self.formula.end
        )

    def flipped(self, kind: str) -> Node:
        """The tree if the notation of this `kind` has its less usual reading."""
        if kind not in self.choices.met or self.notations is None:
            return self.tree
        other = Side(self.items, self.span, self.formula, choices=Choices(frozenset({kind})))
        other.parse()
        other.resolve(*self.notations)
        return other.tree or self.tree


@dataclass(eq=False, repr=False)
class Statement:
    """A chain `sides[0] signs[0] sides[1] ...`; an expression alone has no sign."""

    formula: Formula
    chain: Chain
    sides: list[Side]
    subjects: list[Side]
    rest: list[Side]
    sentence: Sentence = _NO_SENTENCE
    place: int = 0  # of its formula among the document's blocks
    before: str = ""  # the words that lead up to its formula
    variables: tuple[Node, ...] = ()  # the `x` of "as a function of $x$" in those words
    number: int = 0
    section: int = 0
    continued: bool = False  # its first side is the last of the formula before

    @property
    def signs(self) -> list[Sign]:
        return self.chain.signs

    @property
    def source(self) -> Source:
        return self.formula.source

    @cached_property
    def lead(self) -> list[Word]:
        """The words of its sentence that come before its formula."""
        return self.sentence.around(self.place)[0]

    @cached_property
    def trail(self) -> list[Word]:
        return self.sentence.around(self.place)[1]

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(filter(None, (*self.chain.labels, self.formula.label)))

    @cached_property
    def line(self) -> int:
        return self.source.position(self.signs[0].span[0] if self.signs else self.formula.start)[0]

    @property
    def trees(self) -> list[Node]:
        return [side.tree for side in self.sides if side.tree]

    def all_sides(self) -> list[Side]:
        return [*self.sides[self.continued :], *self.subjects, *self.rest]


@dataclass(eq=False, repr=False)
class Passage:
    """A block of the document, with its statements if it holds mathematics."""

    block: Block
    statements: list[Statement] = field(default_factory=list)
    error: str = ""
    sentences: list[Sentence] = field(default_factory=list)  # those that begin in it


def implied(beside: Statement, equation: Node) -> Statement:
    """A relation that the words around `beside` stand for, as a statement in the same place."""
    span = beside.formula.start, beside.formula.end
    chain = Chain([[], []], [Sign(equation.name, span)], "where")
    sides = [Side([], span, beside.formula, tree) for tree in equation.args]
    return replace(beside, chain=chain, sides=sides, subjects=[], rest=[], continued=False)


def read_passages(document: Document, assume: tuple[str, ...] = ()) -> list[Passage]:
    """Every block, with each formula read by how the whole document uses its letters."""
    blocks = [*map(_assumption, assume), *document.blocks]
    passages = [_passage(block) for block in blocks]
    for sentence in read_sentences(blocks, Situation("document")):
        passages[sentence.start].sentences.append(sentence)
        for place in sentence.places or [sentence.start]:
            for statement in passages[place].statements:
                statement.sentence, statement.place = sentence, place
    resets = [
        n
        for n, block in enumerate(blocks)
        if isinstance(block, Directive) and block.verb == "reset"
    ]
    for start, end in pairwise([0, *resets, len(blocks)]):
        _resolve(passages[start:end])
    _connect(passages)
    return passages


def _resolve(passages: list[Passage]) -> None:
    blocks = [passage.block for passage in passages]
    statements = [statement for passage in passages for statement in passage.statements]
    local = [Notation.of(side.tree for side in s.all_sides()) for s in statements]
    whole = Notation(words=" ".join(b.text.lower() for b in blocks if isinstance(b, Prose)))
    for statement, notation in zip(statements, local, strict=True):
        whole.absorb(notation)
        whole.integrated += notation.integrated
        _note_definitions(statement, whole)
    whole.settle()
    for statement, notation in zip(statements, local, strict=True):
        laws = {
            id(s)
            for s, sign in zip(statement.sides[1:], statement.signs, strict=True)
            if sign.text == r"\sim"
        }
        for side in statement.all_sides():
            side.resolve(whole, notation, is_law=id(side) in laws)


def _assumption(tex: str) -> Directive:
    return Directive(Source(tex), 0, len(tex), "assume", tuple(tokenize(tex)))


def _passage(block: Block) -> Passage:
    if isinstance(block, Directive) and block.verb == "assume":
        formula = Formula(block.source, block.start, block.end, block.tokens, display=False)
    elif isinstance(block, Formula):
        formula = block
    else:
        return Passage(block)
    try:
        chains = read_chains(formula.tokens)
    except ParseError as error:
        return Passage(block, error=str(error))
    return Passage(block, [_statement(formula, chain) for chain in chains])


def _statement(formula: Formula, chain: Chain) -> Statement:
    def side(items: list[Item], near: int) -> Side:
        span = (min(i.start for i in items), max(i.end for i in items)) if items else (near, near)
        made = Side(items, span, formula, error=formula.failure or "")
        if not made.error:
            made.parse()
        return made

    starts = [sign.span[0] for sign in chain.signs[:1]] or [formula.start]
    starts += [sign.span[1] for sign in chain.signs]
    return Statement(
        formula,
        chain,
        [side(items, start) for items, start in zip(chain.sides, starts, strict=True)],
        [side(items, formula.start) for items in chain.subjects],
        [side(items, formula.start) for items in chain.rest],
    )


def _note_definitions(statement: Statement, notation: Notation) -> None:
    first = statement.sides[0].tree
    if not statement.signs:
        return
    if statement.signs[0].text in words.EQUALS and first.op is Op.MUL and len(first.args) == 2:
        head, bracket = first.args
        if (
            head.op is Op.SYMBOL
            and bracket_of(bracket) is bracket
            and all(arg.op in (Op.SYMBOL, Op.SEPARATOR) for arg in bracket.args)
        ):
            notation.defined.add((head.name, sum(a.op is Op.SYMBOL for a in bracket.args)))
    is_laid_down = any(word.tag == "define" for word in statement.lead)
    if first.op is Op.FUNCTION and first.name in ("erf", "erfc") and is_laid_down:
        notation.defined.add((first.name, 1))
    if (
        all(sign.text in words.ORDERS for sign in statement.signs)
        and any(side.tree.name == r"\pi" for side in statement.sides)
        and all(
            not side.tree.args and side.tree.name in ("0", "1", r"\pi") for side in statement.sides
        )
    ):
        notation.variables.add(r"\pi")  # only a probability would be compared with 0 and 1
    last = statement.sides[-1].tree
    is_constant = last.op is Op.NUMBER or last.has(Op.LIMIT) or not (last.free - {first})
    if (
        first.op is Op.SYMBOL
        and not first.args
        and first.name in ("e", r"\pi", "I")
        and not is_constant
        and not last.has(Op.MATRIX, Op.TRANSPOSE)
    ):
        notation.variables.add(first.name)
    if statement.signs[0].text == r"\in" and statement.rest == [] and first.op is Op.SYMBOL:
        notation.variables.add(first.name)


def _connect(passages: list[Passage]) -> None:
    """Number the statements, give them their words, and join a display that opens with a sign."""
    section = number = 0
    previous: Statement | None = None
    for place, passage in enumerate(passages):
        section += isinstance(passage.block, Heading)
        for statement in passage.statements:
            statement.section, statement.number = section, number
            statement.before = "".join(reversed(list(_words_before(passages, place))))[-300:]
            statement.variables = _variables_named(passages, place) or _in_remark(
                statement, passage
            )
            number += bool(statement.signs)
            if (
                statement.signs
                and not statement.sides[0].items
                and previous is not None
                and previous.source is statement.source
                and statement.formula.display
            ):
                statement.sides[0], statement.continued = previous.sides[-1], True
            if statement.formula.display and statement.chain.role in ("claim", "consequence"):
                previous = statement


def _variables_named(passages: list[Passage], place: int) -> tuple[Node, ...]:
    """The symbols after "function of" in the paragraph that leads up to a formula."""
    named: list[Node] = []
    for passage in reversed(passages[max(0, place - 12) : place]):
        block = passage.block
        if isinstance(block, Prose):
            if block.text.rstrip().endswith("function of"):
                return tuple(named)
            if block.text.strip() not in (",", "and"):
                named = []
            if "\n\n" in block.text.rstrip():
                break
        elif isinstance(block, Formula) and not block.display:
            named += [t for s in passage.statements for t in s.trees if t.op is Op.SYMBOL]
        else:
            break
    return ()


def _in_remark(statement: Statement, passage: Passage) -> tuple[Node, ...]:
    r"""The `x` of a closing `\text{in } x` or `\text{as a function of } x`."""
    remark = statement.signs[-1].remark.split()[-1:] if statement.signs else []
    if remark not in (["in"], ["of"], ["to"], ["wrt"], ["w.r.t."]):
        return ()
    return tuple(side.tree for side in statement.rest if side.tree.op is Op.SYMBOL)


def _words_before(passages: list[Passage], place: int) -> Iterator[str]:
    """The prose back to a display, last first, with a mark for each inline formula."""
    for other in range(place - 1, max(place - 9, -1), -1):
        block = passages[other].block
        if isinstance(block, Heading) or (isinstance(block, Formula) and block.display):
            return
        yield block.text if isinstance(block, Prose) else " § "
