"""TeX as tokens that remember where they stand in the source."""

import re
from typing import NamedTuple


class Token(NamedTuple):
    r"""A control sequence (`\alpha`, `\\`), one character, or `" "` for a run of white space.

    A token from a macro's body has the range of the whole call; one from an argument keeps its own.
    """

    text: str
    start: int
    end: int


_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of `text[start:end]`, with offsets into `text`."""
    matches = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(" " if m[0].isspace() else m[0], m.start(), m.end()) for m in matches]


def word_set(words: str) -> frozenset[str]:
    """The words of a table that is written as one string."""
    return frozenset(words.split())
