"""A web page copied as text, where each formula comes three times and without delimiters.

The copies are the MathML (symbols parted by white space), the TeX, and the glyphs as drawn. They
differ in order and in signs, but have the same letters and digits, which is how they are found.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, chain
from typing import NamedTuple
from zlib import crc32

from derive.documents.characters import GREEK, INVISIBLE
from derive.documents.collector import Sheet
from derive.tex.tokens import word_set

_SPELLED_OUT = word_set(
    "exp log ln lg sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det max min sup"
    " inf lim liminf limsup arg argmax argmin Pr dim ker deg gcd mod"
)
_LETTERS = {name[1:]: letter for letter, name in GREEK.items()}
_LETTERS |= {"ell": "l", "Re": "R", "Im": "I", "R": "R", "N": "N", "Z": "Z", "hbar": "ħ"}
_LETTERS |= {"bmod": "mod", "pmod": "mod"}
_PIECE = re.compile(
    r"\\begin\s*\{(?:array|alignat\*?|alignedat)\}\s*\{[^{}]{0,80}\}|\\\\\[[^\]]{0,20}\]"
    r"|\\(?:begin|end|label|color|textcolor|hspace)\s*\{[^{}]{0,80}\}"
    r"|\\(?P<command>[A-Za-z]+)|\\.|(?P<letter>\w)"
)
_WORD = re.compile(rf"[^\s{INVISIBLE}]+")
_TEX = re.compile(r"\\\S|\S[\^_]|[\^_]\S")
_COMMAND = re.compile(r"\\[A-Za-z]{2}|\w\^[\w{]")
_ENDS_MATHML = re.compile(r"[^ -~]+|[)\]}.,;:!/<>=+*^~']")
_OPENS_GLYPHS = re.compile(r"[^\\]*[^ -~].*|[(\[{]+")
_LEADING_SIGNS = re.compile(r"(?:(?<!\S)[(\[{\u2200-\u22ff⟨]\s+)+\Z")
_TRAILING_SIGNS = re.compile(rf"[)\]}}!′\u2200-\u23ff⟩{INVISIBLE}]+")
_ENDS_A_LINE = re.compile(r"[.,; ]{0,3}(?:\n|\Z|- |-\n)")
_HEADING = re.compile(r"^(\d+(?:\.\d+)+)\.? +[^\W\d][^\n]{1,100}$", re.MULTILINE)
_NEAR = 40  # words that the TeX may run before its first command or script
_LONGEST = 5_000  # words of one formula's MathML


class Copy(NamedTuple):
    start: int
    end: int
    tex: tuple[int, int]


def find_copies(text: str) -> list[Copy]:
    """The formulas that `text` has three times over; none, unless some are plainly TeX."""
    copies = list(_Page(text).copies())
    return copies if any(_TEX.search(text, *copy.tex) for copy in copies) else []


def read_copies(sheet: Sheet, copies: list[Copy]) -> None:
    text, position = sheet.text, 0
    for start, end, tex in copies:
        _read_between(sheet, position, start)
        in_a_list = text.endswith(("- ", "-\n"), 0, start)
        display = bool(_ENDS_A_LINE.match(text, end)) and not in_a_list
        sheet.formula(start, end, tex, display=display)
        position = end
    _read_between(sheet, position, len(text))
    sheet.finish()


def _read_between(sheet: Sheet, start: int, end: int) -> None:
    if stray := _COMMAND.search(sheet.text, start, end):
        sheet.problem(stray.start(), "the three copies of this formula differ, so it is not read")
    for heading in _HEADING.finditer(sheet.text, start, end):
        sheet.heading(*heading.span(), heading[0], heading[1].count(".") + 1)


@cache
def _weights(letters: str) -> tuple[int, ...]:
    """A number for each letter or digit, such that equal sums mean equal collections."""
    plain = unicodedata.normalize("NFKC", letters)
    kept = (c for c in plain if c.isalnum() and unicodedata.category(c) != "Lm")
    return tuple(crc32(c.encode()) ** 2 + 1 for c in kept)


class _Page:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ends: list[int] = []  # of each letter, in the text
        weights: list[int] = []
        for piece in _PIECE.finditer(text):
            command = piece["command"] or ""
            letters = command if command in _SPELLED_OUT else _LETTERS.get(command, "")
            for weight in _weights(piece["letter"] or letters):
                weights.append(weight)
                self._ends.append(piece.end())
        self._sums = [0, *accumulate(weights)]
        self._words = [word.span() for word in _WORD.finditer(text)]
        # How many letters come before each word, and the last word that has so many before it.
        self._before = [bisect_left(self._ends, start + 1) for start, _ in self._words]
        self._word_at = {count: index for index, count in enumerate(self._before)}
        self._tex_words = [i for i, span in enumerate(self._words) if _TEX.search(text, *span)]

    def copies(self) -> Iterator[Copy]:
        position = 0
        for index, (start, _) in enumerate(self._words):
            has_letters = self._word_at[self._before[index]] == index
            if start >= position and has_letters and (length := self._length_of_copy(index)):
                copy = self._copy(index, length, position)
                if copy.tex[0] < copy.tex[1]:
                    position = copy.end
                    yield copy

    def _length_of_copy(self, first: int) -> int:
        """The most letters of MathML, from word `first` on, that then come twice more."""
        following = bisect_left(self._tex_words, first)
        tex = self._tex_words[following] if following < len(self._tex_words) else len(self._words)
        tex = min(tex, len(self._words) - 1)
        far = range(tex, max(tex - _NEAR, first), -1) if tex - first < _LONGEST else ()
        sums, start = self._sums, self._before[first]
        for second in chain(far, range(min(tex - _NEAR, first + _NEAR), first, -1)):
            length = self._before[second] - start
            if 0 < length <= (len(sums) - 1 - start) // 3:
                a, b, c = sums[start], sums[start + length], sums[start + 2 * length]
                same = b - a == c - b == sums[start + 3 * length] - c
                if same and start + 2 * length in self._word_at:
                    return length
        return 0

    def _copy(self, first: int, length: int, floor: int) -> Copy:
        text, letter = self._text, self._before[first]
        opening = self._between(letter + length)
        while len(opening) > 1 and _ENDS_MATHML.fullmatch(text, *opening[0]):
            opening.pop(0)
        closing = self._between(letter + 2 * length)
        stop = next((w for w in closing if _OPENS_GLYPHS.fullmatch(text, *w)), closing[-1])
        start = self._words[first][0]
        signs = _LEADING_SIGNS.search(text, max(floor, start - 20), start)
        last = self._ends[letter + 3 * length - 1]
        end = _TRAILING_SIGNS.match(text, last)
        return Copy(
            signs.start() if signs else start, end.end() if end else last, (opening[0][0], stop[0])
        )

    def _between(self, letters: int) -> list[tuple[int, int]]:
        """The words without letters that follow so many letters, and then the next word."""
        return self._words[bisect_left(self._before, letters) : self._word_at[letters] + 1]
