"""Gathers the blocks that a format's scanner finds, and makes a Document of them."""

import re
from collections.abc import Callable, Iterator, Sequence

from derive.documents.cleaning import clean_tokens
from derive.documents.limits import MAX_FORMULA_LENGTH
from derive.documents.model import Block, Directive, Formula, Heading, Problem, Prose, Source
from derive.tex.macros import Expander
from derive.tex.macros_model import MacroError, Macros
from derive.tex.tokens import Token

UNCLOSED = "the formula is never closed"

_DIRECTIVE = re.compile(r"\s*derive:[ \t]*([\w-]*)[ \t]*")
_INNER_COMMENT = re.compile(r"\\.|%+(?P<tex>[^\n]*)|<!--(?P<html>.*?)(?:-->|\Z)", re.DOTALL)
_OUTER_DELIMITERS = {"$": "$", r"\[": r"\]", r"\(": r"\)"}


class Collector:
    """The blocks and problems of one file, and the macros in force as it is read."""

    def __init__(self, path: str, macros: Macros) -> None:
        self.path = path
        self.macros = macros
        self.sources: list[Source] = []
        self.blocks: list[Block] = []
        self.problems: list[Problem] = []
        self._expander = Expander(macros)
        self._failures: set[str] = set()

    def expand(self, tokens: Sequence[Token]) -> tuple[Sequence[Token], str | None]:
        """The expanded tokens, or those given and the reason that they cannot be expanded."""
        try:
            return self._expander.expand(tokens), None
        except MacroError as error:
            return tokens, str(error)

    def is_new_failure(self, failure: str) -> bool:
        new = failure not in self._failures
        self._failures.add(failure)
        return new


class Sheet:
    """Takes the findings in one source from left to right; what lies between them is prose.

    `text` is the source's text, or a copy of the same length with its markup blanked.
    """

    def __init__(
        self,
        collector: Collector,
        source: Source,
        words: Callable[[str], str],
        *,
        web: bool,
        text: str | None = None,
    ) -> None:
        collector.sources.append(source)
        self.collector = collector
        self.source = source
        self.text = source.text if text is None else text
        self._words = words
        self._web = web
        self._pieces: list[str] = []
        self._prose_start = 0
        self._read_to = 0

    def skip(self, start: int, end: int, gap: str = " ") -> None:
        """Leave code or markup out of the prose, with `gap` in its place."""
        self._pieces += [self.text[self._read_to : start], gap]
        self._read_to = max(self._read_to, end)

    def problem(self, offset: int, message: str) -> None:
        line, _ = self.source.position(offset)
        self.collector.problems.append(
            Problem(self.collector.path, self.source.cell, line, message)
        )

    def heading(self, start: int, end: int, title: str, level: int) -> None:
        """Words up to `end` are then no prose, though formulas among them may still be added."""
        text = " ".join(self._words(title).split())
        self._add(Heading(self.source, start, end, text, level))

    def comment(self, start: int, end: int, inside: tuple[int, int], gap: str = "") -> None:
        """A comment, which is a directive if its `inside` opens with `derive:`."""
        if directive := self._directive(start, end, inside):
            self._add(directive)
        else:
            self.skip(start, end, gap)

    def formula(
        self,
        start: int,
        end: int,
        inside: tuple[int, int],
        *,
        display: bool,
        label: str | None = None,
        quotes: int = 0,
    ) -> None:
        """A formula from `start` to `end` with its delimiters, whose TeX is at `inside`."""
        if inside[1] - inside[0] > MAX_FORMULA_LENGTH:
            self.problem(start, f"the formula is longer than {MAX_FORMULA_LENGTH:,} characters")
            self.skip(start, end)
            return
        written = clean_tokens(self.text, *inside, web=self._web, quotes=quotes)
        expanded, failure = self.collector.expand(written)
        if failure and self.collector.is_new_failure(failure):
            self.problem(start, failure)
        if tokens := _bare(expanded):
            self._add(Formula(self.source, start, end, tokens, display, label, failure))
        else:
            self.skip(start, end)
        self.collector.blocks += self._directives_within(*inside)

    def finish(self, end: int | None = None) -> None:
        self._end_prose(len(self.text) if end is None else end)

    def _add(self, block: Block) -> None:
        self._end_prose(block.start)
        self.collector.blocks.append(block)
        self._prose_start = self._read_to = max(self._read_to, block.end)

    def _end_prose(self, end: int) -> None:
        text = self._words("".join([*self._pieces, self.text[self._read_to : end]]))
        self._pieces = []
        if self._prose_start < end and (text.strip() or "\n\n" in text):
            self.collector.blocks.append(Prose(self.source, self._prose_start, end, text))

    def _directive(self, start: int, end: int, inside: tuple[int, int]) -> Directive | None:
        opening = _DIRECTIVE.match(self.text, *inside)
        if not opening:
            return None
        stop = min(inside[1], opening.end() + MAX_FORMULA_LENGTH)
        written = clean_tokens(self.text, opening.end(), stop, web=self._web)
        tokens, failure = self.collector.expand([t for t in written if t.text != "$"])
        if failure:
            self.problem(start, failure)
        return Directive(self.source, start, end, opening[1], _bare(tokens))

    def _directives_within(self, start: int, end: int) -> Iterator[Directive]:
        if self.text.find("derive:", start, end) < 0:
            return
        for comment in _INNER_COMMENT.finditer(self.text, start, end):
            kind = comment.lastgroup
            if kind and (directive := self._directive(*comment.span(), comment.span(kind))):
                yield directive


def _bare(tokens: Sequence[Token]) -> tuple[Token, ...]:
    """`tokens` without the spaces at their ends, or delimiters there that a macro supplied."""
    first, last = 0, len(tokens) - 1
    while first <= last:
        if tokens[first].text == " ":
            first += 1
        elif tokens[last].text == " ":
            last -= 1
        elif first < last and _OUTER_DELIMITERS.get(tokens[first].text) == tokens[last].text:
            first, last = first + 1, last - 1
        else:
            break
    return tuple(tokens[first : last + 1])
