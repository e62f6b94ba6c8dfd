"""New TeX, spelled as the author spells such things nearby."""

from __future__ import annotations

import re

from derive.documents.model import Formula

_LOGARITHM = re.compile(r"\\(?:ln|log)(?![A-Za-z_])")
_MARK = r"(?:T|\\top|\\intercal|\\(?:mathrm|mathsf|text)\{T\})(?![a-z])"
_TRANSPOSE = re.compile(rf"\^(?:\{{{_MARK}\}}|{_MARK}|T)")
_COEFFICIENT = re.compile(r"^(\d+) $")
_BRACED_DIGIT = re.compile(r"\^\{(\d)\}")


def respelled(tex: str, formula: Formula) -> str:
    """`tex`, which is from the printer, with the author's logarithm, transpose and braces."""
    if r"\ln" in tex:
        tex = tex.replace(r"\ln", _usual(_LOGARITHM, formula) or r"\log")
    if r"^{\top}" in tex:
        tex = tex.replace(r"^{\top}", _usual(_TRANSPOSE, formula) or r"^\top")
    if not _BRACED_DIGIT.search(formula.source.text, formula.start, formula.end):
        tex = _BRACED_DIGIT.sub(r"^\1", tex)
    return _COEFFICIENT.sub(r"\1", tex)


def _usual(spellings: re.Pattern[str], formula: Formula) -> str | None:
    text = formula.source.text
    found = spellings.search(text, formula.start, formula.end) or spellings.search(text)
    return found[0] if found else None


def puts_powers_first(formula: Formula) -> bool:
    r"""Whether it has `\sigma^2_x` rather than `\sigma_x^2`."""
    return bool(re.search(r"\^\{?2\}?_", formula.source.text[formula.start : formula.end]))
