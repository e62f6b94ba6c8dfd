"""A document as the checker sees it: formulas, and the prose around them, in reading order."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from derive.tex.tokens import Token


@dataclass(frozen=True)
class Source:
    """The text that offsets point into: a whole file, or one cell of a notebook."""

    text: str
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of `offset`, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def offset(self, line: int) -> int:
        """Where `line` starts, counting from 1; past the last line, the end of the text."""
        return self._line_starts[line - 1] if line <= len(self._line_starts) else len(self.text)


@dataclass(frozen=True)
class Formula:
    r"""One piece of mathematics, with the author's macros expanded and comments removed.

    `tokens` leave out `$`, `$$`, `\(` and `\[`, but keep every `\begin{..}` and `\end{..}`.
    """

    source: Source
    start: int
    end: int
    tokens: tuple[Token, ...]
    display: bool
    label: str | None = None  # one given outside the TeX, such as Quarto's {#eq-a}
    failure: str | None = None  # why the macros could not be expanded; `tokens` are then as written


@dataclass(frozen=True)
class Prose:
    """The words between two formulas. A blank line in `text` parts paragraphs."""

    source: Source
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Heading:
    """The title of a section; level 1 is the outermost."""

    source: Source
    start: int
    end: int
    text: str
    level: int


@dataclass(frozen=True)
class Directive:
    """A `derive:` comment, such as `assume x > 0`: its first word, and the rest as TeX."""

    source: Source
    start: int
    end: int
    verb: str
    tokens: tuple[Token, ...]


Block = Formula | Prose | Heading | Directive


@dataclass(frozen=True)
class Problem:
    """Something that kept part of a document from being checked."""

    path: str
    cell: int | None
    line: int
    message: str


@dataclass(frozen=True)
class Document:
    """Blocks are ordered by cell and start, so a directive inside a formula follows it."""

    path: str
    sources: tuple[Source, ...]
    blocks: tuple[Block, ...]
    problems: tuple[Problem, ...] = ()
    includes: tuple[str, ...] = ()  # the TeX files that it inputs, at any depth, in order
    dependencies: tuple[str, ...] = ()  # other files and folders consulted, absent ones too

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that verdicts depend on; macros count through what they expand to."""
        from hashlib import blake2b

        parts = [self.path, repr(self.problems)]
        parts += (f"{source.cell}:{source.text}" for source in self.sources)
        for block in self.blocks:
            parts.append(f"{type(block).__name__}:{block.start}:{block.end}")
            if isinstance(block, Prose | Heading):
                parts.append(block.text)
            else:
                parts.append("\1".join([token.text for token in block.tokens]))
            if isinstance(block, Formula):
                parts.append(f"{block.display}:{block.failure}")
        return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=16).hexdigest()
