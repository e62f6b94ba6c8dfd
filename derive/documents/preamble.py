"""Definitions and other commands that stand outside any formula."""

import re
from collections.abc import Callable
from typing import TypeVar

from derive.documents.cleaning import lazy_tokens
from derive.documents.limits import MAX_DEFINITION_LENGTH
from derive.tex.macros_definitions import DEFINERS, define
from derive.tex.macros_model import MacroError, Macros, Stream

DEFINER = r"\\(?:" + "|".join(name[1:] for name in DEFINERS) + r")(?![A-Za-z@])"

_MAX_FAILURES = 30  # each may cost a search to the length limit

_Result = TypeVar("_Result")


class TextCommands:
    """Reads commands with their arguments from one text; `complain` hears of broken ones."""

    def __init__(self, text: str, macros: Macros, complain: Callable[[int, str], None]) -> None:
        self._text = text
        self._macros = macros
        self._complain = complain
        self._failures = 0

    def define(self, command: re.Match[str]) -> int:
        """Enter the definition that `command` opens, and say where it ends."""
        return self.read(command, lambda stream: define(command[0], stream, self._macros))[1]

    def read(
        self, command: re.Match[str], reader: Callable[[Stream], _Result]
    ) -> tuple[_Result | None, int]:
        """What `reader` makes of the tokens after `command`, and where it stopped."""
        start = command.end()
        if self._failures >= _MAX_FAILURES:
            return None, start
        stream = Stream(lazy_tokens(self._text, start, start + MAX_DEFINITION_LENGTH))
        try:
            return reader(stream), max(stream.reached, start)
        except MacroError as error:
            self._failures += stream.taken > 500
            last = "; later ones are passed over" if self._failures == _MAX_FAILURES else ""
            self._complain(command.start(), f"this {command[0]} cannot be read: {error}{last}")
            return None, start


def define_all(text: str, macros: Macros) -> None:
    """Enter every TeX definition in `text`, whatever markup surrounds it."""
    commands = TextCommands(text, macros, lambda offset, message: None)
    marks = re.compile(
        rf"(?P<definition>{DEFINER})|^[ \t]*%[^\n]*|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE
    )
    position = 0
    while mark := marks.search(text, position):
        position = commands.define(mark) if mark.lastgroup else mark.end()
