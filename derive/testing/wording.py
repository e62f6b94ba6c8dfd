"""Formulas, inputs and calls as text for a terminal."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from derive.expression.tree import Node
from derive.testing.reading import Formula
from derive.tex.printer import to_tex

_SQUARE = re.compile(r"\^(?:2|\{2\})")


def _greek(match: re.Match[str]) -> str:
    name = match[1].replace("ambda", "amda")  # Unicode's spelling
    try:
        return unicodedata.lookup(
            f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name}"
        )
    except KeyError:
        return match[0]


def readable(tex: str | Node) -> str:
    """TeX with Greek letters and squares as characters."""
    text = tex if isinstance(tex, str) else to_tex(tex)
    return _SQUARE.sub("²", re.sub(r"\\([A-Za-z]+)", _greek, text))


def assignments(formula: Formula, values: Sequence[Any]) -> str:
    pairs = zip(formula.arguments, values, strict=True)
    return ", ".join(f"{readable(a.name)} = {np.asarray(value).tolist()}" for a, value in pairs)


def name_of(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else "function"


def call_text(function: Callable[..., Any], values: Sequence[Any]) -> str:
    """Python that calls `function` on these arguments."""
    parts = (f"np.array({v.tolist()})" if isinstance(v, np.ndarray) else repr(v) for v in values)
    return f"{name_of(function)}({', '.join(parts)})"


def table(heading: str, rows: Sequence[tuple[str, str]]) -> str:
    """A heading over labelled lines; those with nothing to say are left out."""
    width = max(len(label) for label, text in rows if text)
    return "\n".join([heading, *(f"  {label:{width}}  {text}" for label, text in rows if text)])
