"""Macro definitions that stand outside any formula."""

import re
from collections.abc import Callable

from derive.documents.cleaning import lazy_tokens
from derive.documents.limits import MAX_DEFINITION_LENGTH
from derive.tex.macros_definitions import DEFINERS, define
from derive.tex.macros_model import MacroError, Macros, Stream

DEFINER = r"\\(?:" + "|".join(name[1:] for name in DEFINERS) + r")(?![A-Za-z@])"

_MAX_FAILURES = 50  # each may cost a search to the length limit


def stream_at(text: str, offset: int) -> Stream:
    return Stream(lazy_tokens(text, offset, offset + MAX_DEFINITION_LENGTH))


class Definitions:
    """Reads the definitions in one text into `macros`; `complain` hears of broken ones."""

    def __init__(self, text: str, macros: Macros, complain: Callable[[int, str], None]) -> None:
        self._text = text
        self._macros = macros
        self._complain = complain
        self._failures = 0

    def read(self, command: re.Match[str]) -> int:
        """Enter the definition that `command` opens, and say where it ends."""
        if self._failures >= _MAX_FAILURES:
            return command.end()
        stream = stream_at(self._text, command.end())
        try:
            define(command[0], stream, self._macros)
        except MacroError as error:
            self._failures += stream.taken > 1000
            last = "; no later definition is read" if self._failures == _MAX_FAILURES else ""
            self._complain(command.start(), f"this {command[0]} cannot be read: {error}{last}")
            return command.end()
        return max(stream.reached, command.end())


def define_all(text: str, macros: Macros) -> None:
    """Enter every TeX definition in `text`, whatever markup surrounds it."""
    definitions = Definitions(text, macros, lambda offset, message: None)
    marks = re.compile(
        rf"(?P<definition>{DEFINER})|^[ \t]*%[^\n]*|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE
    )
    position = 0
    while mark := marks.search(text, position):
        position = definitions.read(mark) if mark.lastgroup else mark.end()
