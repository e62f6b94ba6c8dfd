"""A derivation as Markdown with dollar signs, and as a notebook."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reports.derivation.layout import lay_out, width_of_words
from derive.reports.derivation.outline import Derivation, Display, Row, with_mathematics
from derive.reports.derivation.portable import portable

PAGE = 40.0  # ems
_MARKUP = re.compile(r"[\\`*_\[\]<>&$|#~]")
_PLAIN_WORDS = re.compile(r"[A-Za-z0-9 ,.;:'()/-]*")


def words(text: str) -> str:
    return with_mathematics(
        text, lambda t: _MARKUP.sub(r"\\\g<0>", t), lambda t: f"${portable(t)}$"
    )


def render_markdown(derivation: Derivation) -> str:
    return "\n\n".join(_sections(derivation)) + "\n"


def render_notebook(derivation: Derivation) -> str:
    import nbformat

    cells = [
        {"cell_type": "markdown", "id": f"part-{number}", "metadata": {}, "source": source}
        for number, source in enumerate(_sections(derivation), 1)
    ]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}
    return f"{nbformat.writes(nbformat.from_dict(notebook))}\n"  # type: ignore[no-untyped-call]


def _sections(derivation: Derivation) -> Iterator[str]:
    result = derivation.result
    given = [portable(tex) for tex in result.given]
    opening = [
        f"### {words(derivation.title)}",
        words(result.statement),
        "\n".join(f"<!-- derive: assume {tex} -->" for tex in given),
        f"*Given* {'; '.join(f'${tex}$' for tex in given)}." if given else "",
    ]
    yield "\n\n".join(filter(None, opening))
    for display in derivation.displays():
        yield "\n\n".join(filter(None, _display(display)))
    yield f"*Evidence.* {words(derivation.grounds)}"


def _display(display: Display) -> Iterator[str]:
    """Reasons stand beside their rows if all fit, and are otherwise listed below."""
    lines = lay_out(display, PAGE - 3)
    reasons = [row.reason() for row in display.rows]
    room = PAGE - 2 - max(line.width for line in lines)
    are_beside = all(width_of_words(r) <= room and _PLAIN_WORDS.fullmatch(r) for r in reasons)
    numbers = iter(range(1, len(reasons) + 1))

    def remark(row: Row | None) -> str:
        if row is None or not (are_beside or len(reasons) > 1):
            return ""
        return rf" && \text{{{row.reason() if are_beside else f'({next(numbers)})'}}}"

    yield words(display.says)
    yield "" if display.rows else "<!-- derive: skip -->"
    rows = " \\\\\n".join(line.tex + remark(line.ends) for line in lines)
    yield f"$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$"
    if not are_beside:
        listed = [row.reason(words, "`{}`".format) for row in display.rows]
        numbered = "\n".join(f"{number}. {reason}" for number, reason in enumerate(listed, 1))
        yield numbered if len(listed) > 1 else f"({listed[0]})"
