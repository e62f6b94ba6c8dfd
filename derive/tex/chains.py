"""A formula's rows as chains: sides with relation signs between them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.expression.tree import Span
from derive.tex import vocabulary as words
from derive.tex.brackets import closes, opens, split
from derive.tex.items import Item, read_items
from derive.tex.numbers import is_one_number, numeral_at
from derive.tex.tokens import Token

_OPERATORS = frozenset({"+", "-", r"\cdot", r"\times", "/", r"\pm", "*"})
_PUNCTUATION = frozenset({",", ";", ".", "。", "、"})
_MOST_UNCLOSED = 8
_BLANK = frozenset({"&", r"\quad"})
_CONDITION = re.compile(r"\b(for|if|when|whenever|provided|assuming|s\.t|subject)\b|forall|若|当")
_WHERE = re.compile(r"\b(where|with|let)\b|其中|令|где")


@dataclass(eq=False)
class Sign:
    text: str
    span: Span
    note: str = ""  # what is written over or under it
    remark: str = ""  # words at the end of its row


@dataclass(eq=False)
class Chain:
    """`role` is "claim", "condition" (after "for" or "if"), "where" or "consequence"."""

    sides: list[list[Item]] = field(default_factory=lambda: [[]])
    signs: list[Sign] = field(default_factory=list)
    role: str = "claim"
    row: int = 0
    labels: list[str] = field(default_factory=list)
    subjects: list[list[Item]] = field(default_factory=list)  # `a` of `a, b > 0`
    rest: list[list[Item]] = field(default_factory=list)  # `\dots` and `n` of `i = 1, \dots, n`

    @property
    def is_empty(self) -> bool:
        return not self.signs and not self.sides[0]


def read_chains(tokens: Sequence[Token]) -> list[Chain]:
    """The statements of a formula, in order. One without a relation has a single side."""
    items = list(_flatten(read_items(tokens)))
    rows = [row for row in split(items, "\\\\") if any(i.text not in _BLANK for i in row)]
    builder = _Builder(_never_closed(items))
    for number, row in enumerate(rows):
        builder.add_row(number, row, rows[number + 1] if number + 1 < len(rows) else [])
    labels = [item.text for item in items if item.font == "label"]
    chains = [chain for chain in builder.chains if not chain.is_empty]
    for chain in chains:
        chain.labels = labels
    return chains


def _never_closed(items: list[Item]) -> set[int]:
    """The identities of the brackets that stay open, and would swallow a sign in their row."""
    waiting: list[int] = []
    for place, item in enumerate(items):
        if opens(item):
            waiting.append(place)
        elif closes(item) and waiting:
            waiting.pop()
    rests = {place: split(items[place + 1 :], "\\\\")[0] for place in waiting[-_MOST_UNCLOSED:]}
    return {id(items[place]) for place, rest in rests.items() if _has_relation(rest)}


def is_relation(item: Item) -> bool:
    return item.text in words.RELATIONS and item.font in ("", "sign")


def _flatten(items: list[Item]) -> Iterator[Item]:
    """Opens the environments that only lay out rows, and reads decorated signs."""
    depth = position = 0
    while position < len(items):
        item = items[position]
        position += 1
        if item.items is None and item.text.isalnum():
            yield item
            continue
        if item.text in (r"\overset", r"\stackrel", r"\underset") and position + 1 < len(items):
            note, sign = items[position : position + 2]
            if (text := sign.source()) in words.RELATIONS | words.IMPLICATIONS | _OPERATORS:
                position += 2
                core = sign.items[0] if sign.items else sign
                yield Item(
                    text,
                    core.start,
                    core.end,
                    "" if text in _OPERATORS else "sign",
                    closer=_note(note),
                )
                continue
        following = items[position] if position < len(items) else None
        if item.text == r"\{" and following and _is_system(following) and depth == 0:
            yield Item("\\\\", item.start, item.end)
            continue
        if item.is_brace and item.source() in words.RELATIONS and item.items:
            yield item.items[0]
        elif item.is_brace and item.items == [] and (not following or following.text not in "^_"):
            continue
        elif depth == 0 and item.items and _is_layout(item, len(items) == 1):
            yield from _flatten(item.items)
        else:
            depth = max(0, depth + opens(item) - closes(item))
            yield item


def _note(item: Item) -> str:
    return " ".join(_note(inner) for inner in item.items) if item.items else item.text


def _is_layout(item: Item, alone: bool) -> bool:
    inner = item.items or []
    if item.is_brace:
        return alone and any(is_relation(i) or i.font == "environment" for i in inner)
    if item.font != "environment":
        return False
    if item.text in ("array", "matrix", "cases"):
        return _is_system(item) or (item.text == "array" and any(map(is_relation, inner)))
    return item.text in words.LAYOUTS


def _is_system(item: Item) -> bool:
    """Whether each row of an environment is an equation, rather than a value and its case."""
    if item.font != "environment":
        return False
    rows = [row for row in split(item.items or [], "\\\\") if row]
    return bool(rows) and all(_opens_with_equation(row) for row in rows)


def _opens_with_equation(row: list[Item]) -> bool:
    depth, seen = 0, False
    for position, item in enumerate(row):
        depth += opens(item) - closes(item)
        if depth:
            continue
        if is_relation(item):
            return True
        following = row[position + 1] if position + 1 < len(row) else None
        parts = item.text in (",", "&", r"\quad") or item.font == "text"
        if parts and seen and not (following and is_relation(following)):
            return False
        seen = seen or not (parts or closes(item))
    return False


def _content(row: list[Item]) -> list[Item]:
    return [item for item in row if item.text not in _BLANK and item.font != "label"]


def _has_relation(row: Sequence[Item]) -> bool:
    """Whether a relation comes at the top level before the statement ends."""
    depth = 0
    for item in row:
        depth = max(0, depth + opens(item) - closes(item))
        if not depth and is_relation(item):
            return True
        if not depth and item.font == "text":
            return False
    return False


class _Builder:
    def __init__(self, unclosed: set[int]) -> None:
        self.unclosed = unclosed
        self.chains = [Chain()]
        self.main = self.chains[0]  # the chain that a row opening with a sign continues
        self.depth = 0
        self.closed = False  # the last row ended in punctuation or a remark
        self.row = 0
        self.after_comma = False

    @property
    def side(self) -> list[Item]:
        return self.chains[-1].sides[-1]

    def begin(self, role: str, *, main: bool = True) -> None:
        if self.chains[-1].is_empty:
            self.chains[-1].row = self.row
            if role != "claim":
                self.chains[-1].role = role
        else:
            self.chains.append(Chain(role=role, row=self.row))
        if main:
            self.main = self.chains[-1]
        self.depth, self.after_comma = 0, False

    def add_row(self, number: int, row: list[Item], following: list[Item]) -> None:
        self.row = number
        content = _content(row)
        if not content or all(i.text in (r"\vdots", r"\dots") for i in content):
            return
        if is_relation(content[0]):
            self.resume()
        elif not self.continues(row, content, _content(following)):
            self.begin("claim")
        elif self.chains[-1] is not self.main:
            self.resume()
        self.closed = False
        position = 0
        row = [item for item in row if item.font != "label"]
        while position < len(row):
            position = self.add(row, position)
        self.settle_list()

    def resume(self) -> None:
        self.chains.remove(self.main) if self.chains[-1] is not self.main else self.chains.pop()
        self.chains.append(self.main)
        self.depth, self.after_comma = 0, False

    def continues(self, row: list[Item], content: list[Item], following: list[Item]) -> bool:
        """Whether a row that opens with no relation goes on with the expression above."""
        first, side = content[0], self.main.sides[-1]
        if first.text in words.IMPLICATIONS or first.font == "text" or self.main.is_empty:
            return False
        if not side or side[-1].text in _OPERATORS:
            return True
        has_relation = _has_relation(content)
        if self.depth:
            return not has_relation or any(map(closes, content))
        aligned = row[0].text in _BLANK
        if first.text in _OPERATORS:
            lone = not self.main.signs
            return first.text != "-" or not has_relation or (lone and aligned)
        if has_relation or self.closed:
            return False
        return aligned or not (following and is_relation(following[0]))

    def add(self, row: list[Item], position: int) -> int:
        item = row[position]
        if item.text.isdigit() and not self.depth and (length := self.numeral(row, position)):
            self.side.extend(row[position : position + length])
            return position + length
        is_plain = not item.font and item.text.isalnum() and len(item.text) == 1
        if is_plain or id(item) in self.unclosed:
            self.side.append(item)
        elif self.depth or opens(item):
            if not self.depth and (end := _remark_end(row, position, bool(self.side))):
                self.remark("".join(_note(i) for i in row[position:end]))
                return end
            self.depth += opens(item) - closes(item)
            if item.text not in _BLANK:
                self.side.append(item)
        elif is_relation(item):
            self.add_sign(item)
        elif item.text in words.IMPLICATIONS:
            self.settle_list()
            self.begin("consequence" if item.text != r"\Leftarrow" else "claim")
        elif item.text in _BLANK:
            if self.parts_statements(row, position):
                self.settle_list()
                self.begin(self.chains[-1].role, main=False)
        elif item.text in _PUNCTUATION and not self.is_inner_mark(row, position):
            self.punctuate(item)
        elif item.font == "text" and item.text.strip()[:1] == "," and self.chains[-1].signs:
            self.punctuate(item)
            name = item.text.strip(" ,")
            if name and self.is_named(row, position):
                self.side.append(Item(name, item.start, item.end, "text"))
            elif name:
                self.remark(name)
        elif item.text == r"\forall" or (
            item.font == "text" and not self.is_operand(row, position)
        ):
            self.remark(item.text)
        elif item.text == ":" and not self.chains[-1].signs:
            self.begin("claim")
        else:
            self.side.append(item)
        return position + 1

    def numeral(self, row: list[Item], position: int) -> int:
        """How many items make one number with commas in it. After `n =`, a list is likelier."""
        if position and (
            row[position - 1].text in (",", "_", "^") or row[position - 1].text.isdigit()
        ):
            return 0
        text, chain = numeral_at(row, position), self.chains[-1]
        following = row[position + len(text) : position + len(text) + 2]
        is_named = len(chain.signs) == 1 and not self.side and _is_name(chain.sides[0])
        goes_on = len(following) == 2 and following[0].text == "," and following[1].text == r"\dots"
        is_one = "," in text and not goes_on and is_one_number(text, may_be_list=is_named)
        return len(text) * is_one

    def add_sign(self, item: Item) -> None:
        chain = self.chains[-1]
        sign = Sign(item.text, (item.start, item.end), item.closer)
        if chain.signs and not self.side:
            chain.signs[-1] = sign  # repeated at a line break
        else:
            chain.signs.append(sign)
            chain.sides.append([])

    def is_inner_mark(self, row: list[Item], position: int) -> bool:
        r"""Whether it is a decimal point, or a comma among the conditions of `x \mid a, b \sim`."""
        if row[position].text != "," or self.chains[-1].signs:
            return _is_decimal_point(row, position)
        sign = next((item.text for item in row[position:] if is_relation(item)), "")
        return sign == r"\sim" and sum(item.text in ("|", r"\mid") for item in self.side) == 1

    def punctuate(self, item: Item) -> None:
        self.closed = True
        was_list = self.after_comma
        role = self.chains[-1].role
        self.begin("claim" if role == "consequence" else role, main=False)
        self.after_comma = item.text == "," or was_list

    def remark(self, text: str) -> None:
        self.settle_list()
        self.closed = True
        if self.main.signs:
            self.main.signs[-1].remark += " " + text
        role = self.chains[-1].role
        if _CONDITION.search(text):
            role = "condition"
        elif _WHERE.search(text):
            role = "where"
        self.begin(
            role, main=self.main.is_empty or (self.main.row != self.row and not self.main.signs)
        )

    def is_named(self, row: list[Item], position: int) -> bool:
        return any(map(is_relation, _content(row[position + 1 : position + 3])[:1]))

    def is_operand(self, row: list[Item], position: int) -> bool:
        """Whether a phrase stands for a quantity, as in `\\text{total cost} = a + b`."""
        text = row[position].text
        if text.split()[0].lower() in words.CONNECTIVES or not text[0].isalpha():
            return False
        if self.side:
            return self.side[-1].text in _OPERATORS or self.side[-1].text in ("_", "^")
        following = _content(row[position + 1 : position + 4])
        if following and (is_relation(following[0]) or following[0].text in _OPERATORS):
            return True
        return bool(self.chains[-1].signs)

    def parts_statements(self, row: list[Item], position: int) -> bool:
        if not self.side or self.side[-1].text in _OPERATORS or not self.chains[-1].signs:
            return False
        rest = _content(row[position + 1 :])
        if not rest or is_relation(rest[0]) or rest[0].text in _OPERATORS - {"-"}:
            return False
        if self.side[-1].end <= row[0].start:  # only indentation so far on this row
            return False
        wide = row[position].text == r"\quad" or row[position + 1].text == "&"
        return rest[0].text != "-" and (_has_relation(rest) or (wide and rest[0].font == "word"))

    def settle_list(self) -> None:
        """Attach the pieces of a list, which have no relation, to the statement that has one."""
        tail: list[Chain] = []
        while self.chains and self.chains[-1].row == self.row:
            tail.insert(0, self.chains.pop())
        waiting: list[Chain] = []
        for chain in tail:
            if chain.signs and waiting:
                owner = self.chains[-1] if self.chains else None
                if owner and owner.signs and any(_is_dots(piece) for piece in waiting[:2]):
                    owner.rest += [piece.sides[0] for piece in waiting]
                else:
                    chain.subjects += [piece.sides[0] for piece in waiting]
                    self.main = chain if any(self.main is w for w in waiting) else self.main
                waiting = []
            if chain.signs:
                self.chains.append(chain)
            elif not chain.is_empty:
                waiting.append(chain)
        if waiting and self.chains and self.chains[-1].row == self.row and self.chains[-1].signs:
            self.chains[-1].rest += [piece.sides[0] for piece in waiting]
        else:
            self.chains += waiting
        if tail and tail[-1].is_empty:
            self.chains.append(tail[-1])
        if not any(chain is self.main for chain in self.chains[-8:]):
            self.main = self.chains[-1]


def _is_name(side: list[Item]) -> bool:
    return len(side) == 1 or (len(side) == 3 and side[1].text == "_")


def _is_dots(chain: Chain) -> bool:
    return [item.text for item in chain.sides[0]] == [r"\dots"]


def _is_decimal_point(row: list[Item], position: int) -> bool:
    following = row[position + 1].text if position + 1 < len(row) else ""
    repeats = following in (r"\bar", r"\dot") and position > 0 and row[position - 1].text.isdigit()
    return row[position].text == "." and (following.isdigit() or repeats)


def _remark_end(row: list[Item], position: int, after_content: bool) -> int:
    """Where a bracketed remark such as `\\quad (\\text{by symmetry})` ends; 0 if there is none."""
    depth = 0
    for end in range(position, len(row)):
        depth += opens(row[end]) - closes(row[end])
        if not depth:
            break
    inner = row[position + 1 : end]
    if not after_content:
        return end + 1 if inner and all(item.font == "text" for item in inner) else 0
    set_off = (
        position > 0
        and row[position - 1].text in _BLANK
        and row[0].text != ""
        and any(item.text not in _BLANK for item in row[:position])
    )
    if not set_off or (_content(row[end + 1 : end + 3]) and row[end + 1].text not in _PUNCTUATION):
        return 0
    previous = _content(row[:position])[-1]
    return 0 if previous.text in _OPERATORS or is_relation(previous) else end + 1
