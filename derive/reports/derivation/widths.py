"""How wide TeX sets a displayed formula, estimated without running TeX.

Widths are in ems of Computer Modern, and err on the wide side.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from derive.tex import vocabulary as words
from derive.tex.tokens import Token, tokenize, word_set

SCRIPT_SCALE = 0.8  # script letters are 0.7 em high, but are cut wider
TEXT_LETTER = 0.48
_ORDINARY = 0.6
_CAPITAL = 0.84

_WIDTHS = {
    **dict.fromkeys([*"ijlt|.!'", r"\ell", r"\!", r"\cdot"], 0.36),
    **dict.fromkeys([*"0123456789/ceors", r"\{", r"\}", r"\|"], 0.5),
    **dict.fromkeys("()[]", 0.39),
    **dict.fromkeys([*"mNwX", r"\top"], 0.9),
    **dict.fromkeys([*"MW", r"\infty", r"\quad", r"\to", r"\int"], 1.08),
    **dict.fromkeys([*"+-=<>", r"\times", r"\pm", r"\le", r"\ge", r"\sim", r"\propto"], 0.78),
    **dict.fromkeys([",", ";", ":", r"\mid", r"\;", r"\:", "\\ ", "~"], 0.3),
    **dict.fromkeys([r"\dots", r"\ldots", r"\cdots", r"\sum", r"\prod"], 1.45),
    r"\,": 0.17,
    r"\qquad": 2.0,
}
_SIGNS = word_set(r"+ - \pm \mp \times \cdot")
_OPENERS = word_set(r"( [ \{ \lbrace \langle \lvert \lVert \lfloor \lceil")
_CLOSERS = word_set(r") ] \} \rbrace \rangle \rvert \rVert \rfloor \rceil")
_FRACTIONS = word_set(r"\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom \overset \underset")
_LIMITS = word_set(r"\sum \prod \lim \max \min \sup \inf")
_WRAPPERS = {*words.FONTS, *words.ACCENTS, *words.TRANSPARENT}


class Kind(Enum):
    ORDINARY = auto()
    FRACTION = auto()
    OPERATOR = auto()
    SIGN = auto()
    RELATION = auto()
    COMMA = auto()
    OPEN = auto()
    CLOSE = auto()
    SPACE = auto()


_SPACING = {Kind.OPERATOR: 0.3, Kind.SIGN: 0.45, Kind.RELATION: 0.56, Kind.COMMA: 0.17}


@dataclass(frozen=True)
class Atom:
    """A piece that no line may break inside, with its scripts. `head` is its first token."""

    head: str
    kind: Kind
    start: int
    end: int
    width: float


def atoms(tex: str) -> list[Atom]:
    return _Reader(tex).run()


def width(tex: str) -> float:
    return sum(atom.width for atom in atoms(tex))


class _Reader:
    def __init__(self, tex: str) -> None:
        self.tokens = [token for token in tokenize(tex) if token.text != " "]
        self.place = 0
        self.in_script = False

    def peek(self) -> str:
        return self.tokens[self.place].text if self.place < len(self.tokens) else ""

    def take(self) -> Token:
        token = self.tokens[min(self.place, len(self.tokens) - 1)]
        self.place = min(self.place + 1, len(self.tokens))
        return token

    def run(self, *stops: str) -> list[Atom]:
        found = []
        while self.peek() not in ("", *stops):
            found.append(self.atom())
        return found

    def atom(self) -> Atom:
        first = self.tokens[self.place]
        kind, size = self.nucleus()
        scripts, outer, self.in_script = 0.0, self.in_script, True
        while self.peek() in ("^", "_"):
            self.take()
            scripts = max(scripts, SCRIPT_SCALE * self.argument() + 0.05)
        self.in_script = outer
        size = max(size, scripts) if first.text in _LIMITS and not outer else size + scripts
        size += 0 if outer else _SPACING.get(kind, 0)
        return Atom(first.text, kind, first.start, self.tokens[self.place - 1].end, size)

    def argument(self) -> float:
        return self.nucleus()[1] if self.peek() else 0

    def nucleus(self) -> tuple[Kind, float]:
        text = self.take().text
        name = words.SPELLINGS.get(text, text)
        if text == "{":
            size = sum(atom.width for atom in self.run("}"))
            self.take()
            return Kind.ORDINARY, size
        if text == r"\begin":
            return Kind.ORDINARY, self.table()
        if text in _FRACTIONS:
            margins = 1.5 if "binom" in text else 0.3
            return Kind.FRACTION, max(self.argument(), self.argument()) + margins
        if text in words.SIZERS:
            return _sized(text, self.take().text), 0.85
        if text == r"\sqrt":
            return Kind.ORDINARY, 1.0 + self.argument()
        if text in words.TEXT_COMMANDS or text == r"\operatorname":
            kind = Kind.OPERATOR if text == r"\operatorname" else Kind.ORDINARY
            return kind, 0.55 * len(self.verbatim())
        if name in _WRAPPERS:
            return Kind.ORDINARY, 1.08 * self.argument()
        if text in words.OPERATOR_COMMANDS:
            return Kind.OPERATOR, 0.52 * len(text[1:])
        is_capital = text.lstrip("\\")[:1].isupper()
        return _kind(text, name), _WIDTHS.get(text, _CAPITAL if is_capital else _ORDINARY)

    def verbatim(self) -> range:
        """Pass over an argument, and give the range of its characters."""
        if self.peek() == "*":
            self.take()
        first = self.tokens[min(self.place, len(self.tokens) - 1)]
        self.argument()
        return range(first.start + 1, self.tokens[self.place - 1].end - 1)

    def table(self) -> float:
        self.verbatim()
        columns: dict[int, float] = {}
        column = 0
        while True:
            cell = sum(atom.width for atom in self.run("&", "\\\\", r"\end"))
            columns[column] = max(columns.get(column, 0), cell)
            stop = self.peek()
            self.take()
            if stop in ("", r"\end"):
                self.verbatim()
                return sum(columns.values()) + len(columns) + 0.8
            column = column + 1 if stop == "&" else 0


def _sized(sizer: str, delimiter: str) -> Kind:
    if sizer.endswith(("left", "l")):
        return Kind.OPEN
    if sizer.endswith(("right", "r")):
        return Kind.CLOSE
    return _kind(delimiter, delimiter)


def _kind(text: str, name: str) -> Kind:
    if text in _OPENERS or text in _CLOSERS:
        return Kind.OPEN if text in _OPENERS else Kind.CLOSE
    if text in _SIGNS:
        return Kind.SIGN
    if name in words.RELATIONS or text == r"\mid":
        return Kind.RELATION
    if text in (r"\sum", r"\prod", r"\int"):
        return Kind.OPERATOR
    if text in words.SPACES or name == r"\quad":
        return Kind.SPACE
    return Kind.COMMA if text in (",", ";") else Kind.ORDINARY
