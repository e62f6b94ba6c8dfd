"""Items to a tree, by precedence.

The parser knows TeX but not the document: brackets stay as TUPLE nodes, and whether `a(b)` is a
call or a product is left to `derive.context`.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.expression.tree import ABSENT, Node, Op, Span, add, hull, multiply, relation
from derive.tex import vocabulary as words
from derive.tex.brackets import closes, nest, opens
from derive.tex.calculus import evaluation_bar, starts_differential
from derive.tex.items import Item, ParseError, read_items
from derive.tex.operands import operand
from derive.tex.operators import starts_operator
from derive.tex.scripts import postfix
from derive.tex.tokens import tokenize

_TIMES = frozenset({r"\cdot", r"\times", "*"})
_BARS = frozenset({"|", r"\|", r"\mid"})
_LOGIC = {r"\cap": "and", r"\wedge": "and", "and": "and", r"\cup": "or", r"\vee": "or", "or": "or"}
_ELEMENTWISE = {r"\otimes": "kronecker", r"\odot": "hadamard", r"\circ": "hadamard"}
_ENDS_TERM = frozenset({"+", "-", ",", ";", ":", r"\pm", r"\mp", r"\setminus", *_LOGIC})
_ENDS_TERM |= words.RELATIONS
_BRACES = frozenset({r"\underbrace", r"\overbrace"})
_LAYOUT = ("&", "\\\\", r"\quad")
_ARGUMENTS = dict.fromkeys(("^", "_", r"\sqrt", *words.ACCENTS), 1)
_ARGUMENTS |= dict.fromkeys((r"\frac", r"\binom", r"\underset", r"\overset", r"\stackrel"), 2)
MAX_DEPTH = 500  # of a tree; a/b/c/... nests with no bracket
UNBALANCED = "a bracket too many or too few at the end"
BRACE_LABEL = "label of a brace"
_END = Item("", 0, 0)


@dataclass
class Choices:
    r"""Notation with two readings, such as `\log a b`. The usual one is taken unless `flipped`."""

    flipped: frozenset[str] = frozenset()
    met: set[str] = field(default_factory=set)

    def usual(self, kind: str) -> bool:
        self.met.add(kind)
        return kind not in self.flipped


def parse_items(items: list[Item], choices: Choices | None = None) -> Node:
    """The tree of one side of a relation."""
    if not items:
        raise ParseError("a side is empty")
    choices = choices or Choices()
    surplus = sum(opens(item) - closes(item) for item in items if not item.text.isalnum())
    last = items[-1]
    if surplus == -1 and closes(last):
        items = items[:-1]
        choices.met.add(UNBALANCED)
    elif surplus == 1 and not any(item.font == "environment" for item in items) and closes(last):
        items = [*items, Item(last.text, last.end, last.end)]
        choices.met.add(UNBALANCED)
    tree = Parser(items, choices).whole()
    if tree.size > MAX_DEPTH and _depth(tree) > MAX_DEPTH:
        raise ParseError(f"operations are nested more than {MAX_DEPTH} deep")
    return tree


def _depth(tree: Node) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [arg for node in level for arg in node.args]
    return depth


def parse(tex: str) -> Node:
    """The tree of one expression or relation."""
    return parse_items(read_items(tokenize(tex)))


def _without_braces(items: list[Item], choices: Choices) -> list[Item]:
    r"""Opens each `\underbrace`. It is no bracket: it may hold a leading sign, or part of a sum."""
    opened: list[Item] = []
    position = 0
    while position < len(items):
        item = items[position]
        position += 1
        if item.text not in _BRACES or position == len(items):
            opened.append(item)
            continue
        content, label = items[position], []
        position += 1
        if position + 1 < len(items) and items[position].text in ("_", "^"):
            label = items[position + 1].items or [items[position + 1]]
            position += 2
        inner = (content.items or []) if content.is_brace else [content]
        while label and label[0].text in (*words.EQUALS, "&"):
            label = label[1:]
        is_value = label and not any(i.font == "text" or i.text in words.RELATIONS for i in label)
        if is_value and not choices.usual(BRACE_LABEL):
            inner = [Item("(", content.start, content.end, "", nest(label), ")")]
        elif opened and _is_sum(inner) and not choices.usual("brace as a bracket"):
            inner = [Item("(", content.start, content.end, "", nest(inner), ")")]
        opened += _without_braces([i for i in inner if i.text not in _LAYOUT], choices)
    return opened


def _ungrouped(items: list[Item]) -> list[Item]:
    """Opens the braces that hold a sum and are no command's argument: they print no brackets."""
    if len(items) < 2 or not any(item.is_brace for item in items):
        return items
    opened: list[Item] = []
    owed = 0  # arguments that the last command has yet to take
    for place, item in enumerate(items):
        inner = nest(item.items or []) if item.is_brace and not owed else []
        is_whole = any(i.text in (*words.INFIXES, *words.RELATIONS, "\\\\") for i in inner)
        is_sum = not is_whole and any(i.text in ("+", "-") for i in inner[1:])
        opened += _ungrouped(inner) if is_sum else [item]
        is_optional = item.text == "[" and items[place - 1].text == r"\sqrt"
        owed = _ARGUMENTS.get(item.text, 0) + max(owed - (not is_optional), 0)
    return opened


def _is_sum(items: list[Item]) -> bool:
    """Whether a brace holds several terms, so that a sign or a factor before it takes them all."""
    return (
        items[0].text not in ("+", "-") and any(i.text in ("+", "-") for i in nest(items))
        if items
        else False
    )


class Parser:
    def __init__(self, items: list[Item], choices: Choices, *, nested: bool = False) -> None:
        items = [
            item
            for place, item in enumerate(items)
            if item.text not in _LAYOUT
            and (
                item.items != [] or not place or items[place - 1].text in "^_" or not item.is_brace
            )
        ]
        self.is_list = nested  # between brackets, where a comma parts arguments
        if not _BRACES.isdisjoint([item.text for item in items]):
            items = _without_braces(items, choices)
            nested = False
        self.items = _ungrouped(items if nested else nest(items))
        self.position = 0
        self.choices = choices
        self.open_bars: list[str] = []
        self.integrals = 0  # how many integrals wait for their differential
        self._terms: dict[tuple[int, int, int], tuple[Node, int]] = {}

    def inside(self, item: Item) -> Parser:
        """A parser for the content of a group, or for a lone item."""
        if item.items is None or item.font == "environment":
            return Parser([item], self.choices)
        return Parser(item.items, self.choices, nested=not item.is_brace)

    def over(self, items: list[Item]) -> Parser:
        return Parser(items, self.choices)

    def peek(self, ahead: int = 0) -> Item:
        position = self.position + ahead
        return self.items[position] if 0 <= position < len(self.items) else _END

    def take(self) -> Item:
        item = self.peek()
        if item is _END:
            raise ParseError("an operand is missing")
        self.position += 1
        return item

    def skip(self, text: str) -> bool:
        item = self.peek()
        found = item.text == text and item.items is None
        self.position += found
        return found

    @property
    def done(self) -> bool:
        return self.position >= len(self.items)

    def span_from(self, start: int) -> Span:
        return start, max(start, self.peek(-1).end)

    def argument(self) -> Node:
        """A command's next argument: a brace group or one item."""
        item = self.take()
        if item.items is not None and not item.is_brace:
            self.position -= 1
            return operand(self)
        if item.text in words.ACCENTS or item.text in (r"\frac", r"\sqrt"):
            self.position -= 1
            return operand(self)
        return self.inside(item).whole()

    def whole(self) -> Node:
        """All the items as one expression; a list becomes a TUPLE."""
        found = self.arguments()
        if not found:
            raise ParseError("a group is empty")
        return found[0] if len(found) == 1 else Node(Op.TUPLE, tuple(found), "", hull(found))

    def arguments(self) -> list[Node]:
        """All the items as a list, with SEPARATORs for bars and semicolons."""
        is_wrapped = len(self.items) == 1 and self.items[0].is_brace
        if is_wrapped and not any(item.text in words.INFIXES for item in self.items[0].items or ()):
            return self.inside(self.items[0]).arguments()
        if len(self.items) == 1 and (self.items[0].is_letter or self.items[0].text.isdigit()):
            return [self.factor()]  # most scripts and arguments
        found: list[Node] = []
        while not self.done:
            if self.peek().text in (r"\cdot", r"\bullet") and self.peek(1).text in (
                "",
                ",",
                *_BARS,
            ):
                raise ParseError("a dot stands for an argument")
            found.append(self.condition())
            if self.done or self.skip(",") or (self.skip(".") and self.done):
                continue
            item = self.take()
            if item.text in (";", ":"):
                found.append(Node(Op.SEPARATOR, name=";"))
            elif item.text in _BARS:
                double = item.text == r"\|" or self.skip("|")
                found.append(Node(Op.SEPARATOR, name="||" if double else "|"))
            else:
                raise ParseError(f"{item.text} is not understood here")
        return found

    def condition(self) -> Node:
        tree = self.comparison()
        while self.peek().text in _LOGIC:
            name = _LOGIC[self.take().text]
            parts = (tree, self.comparison())
            tree = Node(Op.LOGIC, parts, name, hull(parts))
        return tree

    def comparison(self) -> Node:
        left = self.sum()
        links = []
        while self.peek().text in words.RELATIONS:
            sign = self.take().text
            right = self.sum()
            links.append(relation(sign, left, right))
            left = right
        if len(links) > 1:
            return Node(Op.LOGIC, tuple(links), "and", hull(links))
        return links[0] if links else left

    def sum(self) -> Node:
        terms = [self.signed_term()]
        while self.peek().text in ("+", "-"):
            terms.append(self.signed_term())
        if self.peek().text in (r"\pm", r"\mp"):
            raise ParseError(rf"{self.peek().text} gives two values")
        tree = add(*terms)
        while self.skip(r"\setminus"):
            tree = Node(Op.OPAQUE, (tree, self.term()), "a set difference")
        return tree

    def signed_term(self) -> Node:
        start = self.peek().start
        if self.skip("-"):
            return Node(Op.NEG, (self.signed_term(),), span=self.span_from(start))
        return self.signed_term() if self.skip("+") else self.term()

    def term(self) -> Node:
        # A sum looks ahead for terms with its index; without the memo nested sums cost 2^depth.
        place = (self.position, self.integrals, len(self.open_bars))
        if place not in self._terms:
            self._terms[place] = self._term(), self.position
        tree, self.position = self._terms[place]
        return tree

    def _term(self) -> Node:
        factors = self.juxtaposed()
        dotted = False
        while True:
            text = self.peek().text
            if text in _TIMES:
                self.take()
                if self.done or (self.at_term_end() and self.peek().text != "-"):
                    raise ParseError(f"{text} has nothing after it")
                dotted = text == r"\cdot" and len(factors) == 1
                following = [self.signed_term()] if self.peek().text == "-" else self.juxtaposed()
                factors = [multiply(*factors), multiply(*following)]
                factors = [
                    Node(Op.MUL, tuple(factors), "dot" if dotted else "times", hull(factors))
                ]
            elif text in ("/", r"\div"):
                self.take()
                parts = (multiply(*factors), self.denominator())
                factors = [Node(Op.DIV, parts, span=hull(parts))]
            elif text in _ELEMENTWISE:
                self.take()
                parts = (multiply(*factors), multiply(*self.juxtaposed()))
                factors = [Node(Op.FUNCTION, parts, _ELEMENTWISE[text], hull(parts))]
            elif text in ("|", r"\mid") and self.peek(1).text in ("_", "^") and not self.open_bars:
                self.take()
                factors = [evaluation_bar(self, multiply(*factors))]
            elif not self.at_term_end():
                factors += self.juxtaposed()
            else:
                return multiply(*factors)

    def denominator(self) -> Node:
        if self.peek().text == "-":
            return self.signed_term()
        mark = self.position
        first = self.tight_factors()
        if self.peek().text == r"\cdot" and not self.choices.usual("reach of a slash"):
            self.position = mark
            return self.term()
        if self.at_factor_end() or self.peek().spaced or starts_operator(self):
            return multiply(*first)
        bracket_follows = first[0].op is Op.NUMBER and self.peek().items is not None
        if self.choices.usual("slash") != bracket_follows:
            first += self.juxtaposed(plain=True)
        return multiply(*first)

    def tight_factors(self) -> list[Node]:
        """One factor, with the brackets after it if it may be a function."""
        factors = [self.factor()]
        if factors[0].op is Op.SYMBOL and self.peek().text in ("(", "["):
            factors.append(self.factor())
        return factors

    def juxtaposed(self, *, plain: bool = False) -> list[Node]:
        """Factors with no sign between them; `plain` stops at a space or an operator's name."""
        factors = [self.factor()]
        while not self.at_factor_end():
            if plain and (self.peek().spaced or starts_operator(self)):
                break
            factors.append(self.factor())
        return factors

    def at_operator(self) -> bool:
        return starts_operator(self)

    def at_factor_end(self) -> bool:
        text = self.peek().text
        if text in _TIMES or text in _ELEMENTWISE or text in ("/", r"\div"):
            return True
        return self.at_term_end()

    def at_term_end(self) -> bool:
        item = self.peek()
        if item is _END or (item.text in _ENDS_TERM and item.items is None):
            return True
        if item.text in _BARS:
            return not self._bar_opens()
        if item.text == ".":
            return not self.peek(1).text.isdigit()
        return bool(self.integrals) and starts_differential(self)

    def _bar_opens(self) -> bool:
        """Whether a bar after an operand opens a further factor, as in `a|b|`."""
        text = self.peek().text
        if text == r"\mid" or (self.open_bars and self.open_bars[-1].startswith(text)):
            return False
        if self.peek(1).text in ("_", "^"):
            return False
        count = sum(item.text == text for item in self.items[self.position :])
        return count % 2 == 0 and not (count == 2 and self.peek(1).text == text)

    def factor(self) -> Node:
        item = self.peek()
        tree = self._between_bars() if item.text in ("|", r"\|") else operand(self)
        return postfix(self, tree, item.start)

    def _between_bars(self) -> Node:
        opener = self.take()
        bar = opener.text
        if bar == "|" and self.peek().text == "|":
            rest = "".join(
                i.text if i.text == "|" else " " for i in self.items[self.position + 1 :]
            )
            if rest.lstrip().startswith("||"):
                bar = self.take().text * 2
        self.open_bars.append(bar)
        waiting, self.integrals = self.integrals, 0
        inner = self.sum()
        self.integrals = waiting
        self.open_bars.pop()
        if not all(self.skip(opener.text) for _ in range(1 + (bar == "||"))):
            raise ParseError("a bar is never closed")
        if bar == "|":
            return Node(Op.BARS, (inner,), span=self.span_from(opener.start))
        return Node(Op.NORM, (inner,), "", self.span_from(opener.start))

    def scripts(self) -> tuple[Item | None, Item | None]:
        """The subscript and superscript that come next, in either order."""
        found: dict[str, Item] = {}
        while self.peek().text in ("_", "^") and self.peek().text not in found:
            mark = self.take().text
            found[mark] = self.script()
        return found.get("_"), found.get("^")

    def script(self) -> Item:
        item = self.take()
        takes = 2 if item.text == r"\frac" else int(item.text in words.ACCENTS)
        if not takes:
            return item
        parts = [item, *(self.take() for _ in range(takes))]
        return Item("{", item.start, parts[-1].end, items=parts)

    def read(self, item: Item | None) -> Node:
        """A script as an expression."""
        if item is None or item.items == []:
            return ABSENT
        inner = self.inside(item) if item.is_brace else self.over([item])
        inner.is_list = True
        return inner.whole()
