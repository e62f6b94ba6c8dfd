"""Breaks a long side of an equation into lines, where a typesetter would."""

from __future__ import annotations

import re
from itertools import accumulate, pairwise
from typing import NamedTuple

from derive.context.standalone import read_formulas
from derive.reports.derivation.widths import Atom, Kind, atoms
from derive.tex.items import ParseError

INDENT = 2.0  # ems, of each line after the first
TIMES = r"\times "

# What a break costs, beyond the line that it adds.
_AT_SIGN, _AT_COMMA, _AT_FACTOR, _PER_BRACKET = 0.0, 0.3, 0.6, 1.5
_PER_EM_TOO_WIDE = 100.0
_TALL = re.compile(r"\\(?:d?frac|binom|sum|prod|int|begin)(?![A-Za-z])")
_DIFFERENTIAL = re.compile(r"d|\\(?:mathrm|text)\s*\{?d\b")
_DERIVATIVE = re.compile(r"\\d?frac\s*\{\s*(?:\\partial|d|\\mathrm\s*\{?d\}?)(?:\^\S+?)?\s*\}")


class _Break(NamedTuple):
    place: int  # the atom that opens the new line
    cost: float
    prefix: str = ""


def break_lines(tex: str, room: float) -> list[str]:
    """`tex` in lines at most `room` ems wide, as far as it can be broken.

    Read one after another, the lines mean what `tex` does.
    """
    pieces = atoms(tex)
    if sum(piece.width for piece in pieces) <= room:
        return [tex]
    breaks = _best(pieces, _breaks(tex, pieces), room)
    texts = _with_fixed_brackets(tex, pieces, [one.place for one in breaks])
    spans = pairwise([0, *(one.place for one in breaks), len(pieces)])
    lines = ["".join(texts[start:end]).strip() for start, end in spans]
    marked = [lines[0], *(b.prefix + line for b, line in zip(breaks, lines[1:], strict=True))]
    return marked if marked == lines or _mean_the_same(tex, " ".join(marked)) else lines


def _mean_the_same(one: str, other: str) -> bool:
    r"""A `\times` can end the reach of an operator, as in `\ln (a) \times (b)`."""
    try:
        first, second = (read_formulas([tex])[0][0].trees for tex in (one, other))
    except ParseError:
        return False
    return first == second


def _breaks(tex: str, pieces: list[Atom]) -> list[_Break]:
    found, depth = [], 0
    before: Atom | None = None
    for place, piece in enumerate(pieces):
        if piece.kind is Kind.SPACE:
            continue
        if before and (allowed := _break_between(tex, before, piece)):
            found.append(_Break(place, allowed[0] + _PER_BRACKET * depth**2, allowed[1]))
        depth = max(0, depth + (piece.kind is Kind.OPEN) - (piece.kind is Kind.CLOSE))
        before = piece
    return found


def _break_between(tex: str, before: Atom, after: Atom) -> tuple[float, str] | None:
    if before.kind is Kind.COMMA:
        return _AT_COMMA, ""
    ends_operand = before.kind in (Kind.ORDINARY, Kind.FRACTION, Kind.CLOSE)
    if not ends_operand or _DERIVATIVE.match(tex, before.start) or before.head == r"\nabla":
        return None
    if after.kind is Kind.SIGN:
        return _AT_SIGN if after.head in "+-" else _AT_FACTOR, ""
    if after.head in (r"\mid", r"\middle"):
        return _AT_FACTOR, ""
    if after.head in ("/", "|", r"\|", "!") or _DIFFERENTIAL.match(tex, after.start):
        return None
    opens_factor = after.kind in (Kind.OPERATOR, Kind.FRACTION) or (
        before.kind is not Kind.ORDINARY and after.kind in (Kind.ORDINARY, Kind.OPEN)
    )
    return (_AT_FACTOR, TIMES) if opens_factor else None


def _best(pieces: list[Atom], breaks: list[_Break], room: float) -> list[_Break]:
    """The cheapest choice among `breaks`; of two alike, the one with the more even lines."""
    offsets = [0.0, *accumulate(piece.width for piece in pieces)]

    def cost(start: _Break, end: _Break) -> float:
        used = offsets[end.place] - offsets[start.place]
        used += INDENT * bool(start.place) + 1.2 * bool(start.prefix)
        return 1 + end.cost + _PER_EM_TOO_WIDE * max(0, used - room) + (used / room) ** 2 / 2

    paths: list[tuple[float, list[_Break]]] = [(0.0, [_Break(0, 0)])]
    for end in (*breaks, _Break(len(pieces), 0)):
        total, path = min((total + cost(path[-1], end), path) for total, path in paths)
        paths.append((total, [*path, end]))
    return paths[-1][1][1:-1]


def _with_fixed_brackets(tex: str, pieces: list[Atom], places: list[int]) -> list[str]:
    r"""The text of each atom. `\left` and `\right` cannot span lines, so get a size there."""
    edges = [0, *(piece.start for piece in pieces[1:]), len(tex)]
    texts = [tex[start:end] for start, end in pairwise(edges)]
    groups: list[list[int]] = []
    for place, piece in enumerate(pieces):
        if piece.head == r"\left":
            groups.append([])
        if groups and piece.head in (r"\left", r"\middle", r"\right"):
            groups[-1].append(place)
        if groups and piece.head == r"\right":
            group = groups.pop()
            if any(group[0] < one <= place for one in places):
                size = r"\bigg" if _TALL.search("".join(texts[group[0] : place])) else r"\big"
                for member in group:
                    head = pieces[member].head
                    texts[member] = texts[member].replace(head, size + head[1], 1)
    return texts
