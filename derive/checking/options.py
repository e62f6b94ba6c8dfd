"""How documents are to be read and judged."""

from dataclasses import dataclass, replace
from typing import Self

from derive.checking.settings import Settings


@dataclass(frozen=True)
class Options:
    given: tuple[str, ...] = ()  # TeX that is assumed throughout
    preambles: tuple[str, ...] = ()
    syntax: str | None = None
    encoding: str | None = None
    prove: bool = False
    cache: bool = True
    force_exclude: bool = False  # apply the settings' `exclude` even to files given by name
    keep_blocks: bool = False  # for a report that draws the notes

    def under(self, settings: Settings) -> Self:
        """These options added to a course's settings, over which they take precedence."""
        return replace(
            self,
            given=settings.assume + self.given,
            preambles=settings.preambles + self.preambles,
            encoding=self.encoding or settings.encoding,
        )
