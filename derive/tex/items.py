"""Tokens to items: fonts applied, words joined, spacing dropped, braces and environments nested."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_letters, digits

from derive.tex import vocabulary as words
from derive.tex.tokens import Token

MAX_NESTING = 150


class ParseError(ValueError):
    """TeX that cannot be read. The message names the construct."""


@dataclass(slots=True)
class Item:
    """A token, a word or a group.

    `font` is "word" for a name of several letters, "text" for a phrase, "label" for an equation's
    label and "environment" for a group that `text` names. A bracket group's `text` is its opener.
    """

    text: str
    start: int
    end: int
    font: str = ""
    items: list[Item] | None = None
    closer: str = ""
    spaced: bool = field(default=False, compare=False)  # explicit space, such as `\,`, comes before

    @property
    def is_letter(self) -> bool:
        return self.items is None and (
            (len(self.text) == 1 and self.text.isalpha()) or self.text in words.LETTERS
        )

    @property
    def is_brace(self) -> bool:
        return self.text == "{" and self.items is not None

    def source(self) -> str:
        """The item's text with that of all inside it."""
        if self.items is None:
            return self.text
        inner = "".join(item.source() for item in self.items)
        return inner if self.is_brace else self.text + inner + self.closer


_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*\.?")
_WIDE = re.compile(
    r" ?(?:[1-9][\d.]* ?(?:em|cm|in)|0?\.[3-9]\d* ?(?:cm|in)|\d\d[\d.]* ?(?:pt|mm)|[4-9] ?mm) ?"
)
_SPACES_IN_A_GAP = 4
_SIMPLE = frozenset(ascii_letters + digits)  # most tokens, which no rule joins or renames
_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): r"\le", (">", "="): r"\ge"}
_PAIRS |= {(r"\not", "="): r"\ne", (r"\not", r"\in"): r"\notin", ("=", "="): "="}
_PAIRS |= {(r"\mid", r"\mid"): r"\|", ("=", ">"): r"\Rightarrow", (r"\perp", r"\perp"): r"\perp"}


def read_items(tokens: Sequence[Token]) -> list[Item]:
    reader = _Reader(tokens)
    items: list[Item] = []
    while reader.position < len(tokens):
        items += reader.sequence("")  # a stray closing brace ends a sequence early
    return items


class _Reader:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.position = 0
        self.depth = 0

    def peek(self) -> str:
        while self.position < len(self.tokens) and self.tokens[self.position].text == " ":
            self.position += 1
        return self.tokens[self.position].text if self.position < len(self.tokens) else ""

    def end(self) -> int:
        return self.tokens[min(self.position, len(self.tokens)) - 1].end

    def sequence(self, font: str) -> list[Item]:
        r"""Items up to and past the next unmatched `}` or `\end`."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ParseError(f"groups are nested more than {MAX_NESTING} deep")
        items: list[Item] = []
        spaced = 0
        while self.position < len(self.tokens):
            token = self.tokens[self.position]
            self.position += 1
            if token.text == "}":
                break
            if token.text in _SIMPLE and not spaced:
                items.append(Item(token.text, token.start, token.end, font))
                continue
            if token.text == r"\end":
                self.raw_argument()
                break
            if token.text in words.SPACES:
                spaced += token.text not in (" ", r"\!")
                if spaced == _SPACES_IN_A_GAP and token.text != " ":
                    items.append(Item(r"\quad", token.start, token.end))
            elif token.text in words.FONT_SWITCHES:
                font = words.FONT_SWITCHES[token.text]
            else:
                count = len(items)
                self.read(token, font, items)
                if spaced and len(items) > count:
                    items[count].spaced, spaced = True, 0
        self.depth -= 1
        return _join_words(items)

    def argument(self, font: str) -> list[Item]:
        text = self.peek()
        if not text or text == "}":
            return []
        self.position += 1
        if text == "{":
            return self.sequence(font)
        items: list[Item] = []
        self.read(self.tokens[self.position - 1], font, items)
        return items

    def raw_argument(self, opener: str = "{", closer: str = "}") -> str:
        if self.peek() != opener:
            self.position += 1
            return self.tokens[self.position - 1].text if self.position <= len(self.tokens) else ""
        first, depth = self.position + 1, 0
        while self.position < len(self.tokens):
            text = self.tokens[self.position].text
            self.position += 1
            depth += (text == opener) - (text == closer)
            if not depth:
                break
        return "".join(token.text for token in self.tokens[first : self.position - 1])

    def skip(self, text: str) -> bool:
        found = self.peek() == text
        self.position += found
        return found

    def read(self, token: Token, font: str, items: list[Item]) -> None:
        """Add to `items` what `token` begins."""
        text = words.SPELLINGS.get(token.text, token.text)
        if text == "{":
            inner = self.sequence(font)
            if len(inner) == 1 and inner[0].font in ("bb", "word") and inner[0].items is None:
                self.splice(token, inner, items)  # macros wrap an operator's name in braces
            else:
                items.append(Item("{", token.start, self.end(), items=inner))
        elif text[0] != "\\" or not self.command(text, token, font, items):
            if items and (items[-1].text, text) in _PAIRS and not items[-1].font:
                items[-1].text, items[-1].end = _PAIRS[items[-1].text, text], token.end
            elif text == "." and [item.text for item in items[-2:]] == [".", "."]:
                items[-2:] = [Item(r"\dots", items[-2].start, token.end)]
            elif not (text == "." and items and items[-1].text == r"\dots"):
                styled = text.isalnum() or text in words.LETTERS
                items.append(Item(text, token.start, token.end, font if styled else ""))

    def command(self, text: str, token: Token, font: str, items: list[Item]) -> bool:
        if text in words.FONTS:
            self.skip("*")
            new = words.FONTS[text]
            inner = self.argument(font if font == "bold" and new == "upright" else new)
            self.splice(token, inner, items)
        elif text in words.TEXT_COMMANDS:
            self.text(token, font, items)
        elif text in words.OPERATOR_COMMANDS:
            items.append(Item(text[1:], token.start, token.end, "word"))
        elif text in words.SIZERS:
            self.delimiter(token, items)
        elif text in words.IGNORED_WITH_ARGUMENT:
            self.skip("*")
            if _WIDE.fullmatch(self.raw_argument()) and text == r"\hspace":
                items.append(Item(r"\quad", token.start, self.end()))
        elif text in (r"\label", r"\tag", r"\eqref", r"\ref"):
            self.skip("*")
            kind = "label" if text in (r"\label", r"\tag") else "text"
            items.append(Item(self.raw_argument(), token.start, self.end(), kind))
        elif text in (r"\textcolor", r"\colorbox"):
            self.raw_argument()
            self.splice(token, self.argument(font), items)
        elif text == r"\cancelto":  # as a brace, labelled with what its content comes to
            value, content = (
                Item("{", token.start, token.end, items=self.argument(font)) for _ in range(2)
            )
            content.end = value.end = self.end()
            brace, script = (Item(sign, token.start, token.start) for sign in (r"\overbrace", "^"))
            items += [brace, content, script, value]
        elif text in words.TRANSPARENT:
            self.splice(token, self.argument(font), items)
        elif text == r"\begin":
            items.append(self.environment(token, font))
        elif text == "\\\\":
            following = self.tokens[self.position : self.position + 8]
            if re.match(r"\*?\[-?[\d.]+ ?[a-z]{2}", "".join(t.text for t in following)):
                self.skip("*")
                self.raw_argument("[", "]")
            items.append(Item(text, token.start, token.end))
        else:
            return text in words.IGNORED
        return True

    def delimiter(self, token: Token, items: list[Item]) -> None:
        if self.skip(".") or not (text := self.peek()):
            return
        if text == "{":
            return
        self.position += 1
        text = {"<": r"\langle", ">": r"\rangle"}.get(text) or words.SPELLINGS.get(text, text)
        items.append(Item(text, token.start, self.end()))

    def splice(self, token: Token, inner: list[Item], items: list[Item]) -> None:
        """Add a command's argument without its braces, unless they make it one argument."""
        if len(inner) == 1:
            inner[0].start, inner[0].end = token.start, self.end()
        previous = items[-1].text if items else ""
        if len(inner) > 1 and (previous in ("^", "_") or previous in words.ACCENTS):
            inner = [Item("{", token.start, self.end(), items=inner)]
        items += inner

    def text(self, token: Token, font: str, items: list[Item]) -> None:
        content = re.sub(r"\\[ ,;]|~", " ", self.raw_argument()).strip().replace(r"\_", "_")
        if not content:
            return
        if token.text == r"\textcircled":
            kind = "text"
        elif len(content) == 1 and content.isascii():
            kind = ("bold" if font == "bold" else "upright") if content.isalnum() else ""
        elif _NAME.fullmatch(content) and content.lower() not in words.CONNECTIVES:
            kind, content = "word", content.rstrip(".")
        else:
            kind = "text"
        items.append(Item(content, token.start, self.end(), kind))

    def environment(self, token: Token, font: str) -> Item:
        name = self.raw_argument().rstrip("*")
        if name in ("aligned", "array", "gathered") and self.peek() == "[":
            following = self.tokens[self.position + 1 : self.position + 3]
            if "".join(t.text for t in following) in ("t]", "b]", "c]"):
                self.raw_argument("[", "]")
        if name in ("array", "subarray", "alignat", "alignedat", "IEEEeqnarray"):
            self.raw_argument()
        inner = self.sequence(font)
        return Item(name, token.start, self.end(), "environment", inner)


def _join_words(items: list[Item]) -> list[Item]:
    """Runs of letters that spell a word become one item."""
    joined: list[Item] = []
    position = 0
    while position < len(items):
        first = items[position]
        end = position + 1
        if _is_ascii_letter(first) and not (joined and joined[-1].text in ("_", "^")):
            while end < len(items) and _continues(items[end - 1], items[end]):
                end += 1
        if end == position + 1:
            joined.append(first)
        else:
            joined += _words_in(items[position:end])
        position = end
    return joined


def _is_ascii_letter(item: Item) -> bool:
    is_letter = len(item.text) == 1 and item.text in ascii_letters
    return is_letter and item.items is None and item.font != "text"


def _continues(previous: Item, item: Item) -> bool:
    if item.font != previous.font or item.spaced:
        return False
    if item.font == "upright":
        touching = item.start - previous.end <= 1
        return touching and (_is_ascii_letter(item) or item.text.isdigit())
    return _is_ascii_letter(item) and item.start <= previous.end


def _words_in(run: list[Item]) -> list[Item]:
    text = "".join(item.text for item in run)
    if run[0].font == "upright":
        if len(text) == 2 and text[0] == "d":
            return run
        font = "text" if text in words.CONNECTIVES else "word"
        return [Item(text, run[0].start, run[-1].end, font)]
    if run[0].font == "cal" and len(text) > 2 and text[1:].islower():
        return [Item(text, run[0].start, run[-1].end, "word")]
    if run[0].font not in ("", "bold"):
        return run
    for word in words.BARE_WORDS:
        if text == word or (
            len(word) > 2
            and text.startswith(word)
            and len(text) == len(word) + 1
            and text[-1] in "xyzABXY"
        ):
            head = Item(word, run[0].start, run[len(word) - 1].end, "word", spaced=run[0].spaced)
            return [head, *run[len(word) :]]
    if text in words.CONNECTIVES and len(text) > 2:
        return [Item(text, run[0].start, run[-1].end, "text")]
    if len(text) > 3 and re.fullmatch(r"[A-Za-z][a-z]*[aeiou][a-z]*", text):
        return [Item(text, run[0].start, run[-1].end, "word")]
    return run
