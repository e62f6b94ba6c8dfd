"""A derivation as plain text, whose mathematics can be copied as TeX."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from derive.reports.derivation.outline import Derivation, Display
from derive.reports.wording import one_line

COLUMNS = 100


def render_text(derivation: Derivation, columns: int = COLUMNS) -> str:
    result = derivation.result
    paragraphs = [_wrap(derivation.title, columns), _wrap(result.statement, columns)]
    if result.given:
        given = (_wrap(tex, columns, "  ", "      ") for tex in result.given)
        paragraphs.append("\n".join(["Given", *given]))
    paragraphs += ["\n".join(_display(display, columns)) for display in derivation.displays()]
    if derivation.answer:
        paragraphs.append(_wrap(derivation.answer, columns, "Answer: ", "  "))
    paragraphs.append(_wrap(derivation.grounds, columns, "Evidence: ", "  "))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _display(display: Display, columns: int) -> Iterator[str]:
    if display.says:
        yield _wrap(display.says, columns)
    yield _wrap(display.start, columns, "  ", "      ")
    for row in display.rows:
        yield _wrap(f"{row.sign} {row.tex}", columns, "    ", "        ")
        yield _wrap(f"[{row.verdict}] {row.reason()}", columns, " " * 10, " " * 12)


def _wrap(text: str, columns: int, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        one_line(text),
        columns,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
