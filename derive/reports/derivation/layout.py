"""A chain as the lines of an aligned display, which LaTeX and Markdown share."""

from __future__ import annotations

from typing import NamedTuple

from derive.reports.derivation.breaking import INDENT, break_lines
from derive.reports.derivation.outline import Display, Row, with_mathematics
from derive.reports.derivation.portable import portable
from derive.reports.derivation.widths import TEXT_LETTER, width

NARROW_PAGE = 32.0  # ems: a line of LaTeX's article class at any of its sizes
_SIGN = 1.6
_WIDEST_LEFT = 0.3  # of the page; a wider left side may get a line of its own


class Line(NamedTuple):
    tex: str
    width: float
    ends: Row | None = None


def lay_out(display: Display, page: float) -> list[Line]:
    """Lines that align at their `&`, for a page that is `page` ems wide."""
    start = portable(display.start)
    sides = [portable(row.tex) for row in display.rows]
    left = width(start)
    widest = max(map(width, sides), default=0)
    is_beside = bool(sides) and (left + _SIGN + widest <= page or left <= _WIDEST_LEFT * page)
    lines = [] if is_beside else _lines("& ", start, 0, 0, page)
    for place, (row, side) in enumerate(zip(display.rows, sides, strict=True)):
        if is_beside:
            opening = f"{start} &{row.sign} " if place == 0 else f"&{row.sign} "
            lines += _lines(opening, side, left, _SIGN, page)
        else:
            lines += _lines(rf"&\quad {row.sign} ", side, 0, 1 + _SIGN, page)
        lines[-1] = lines[-1]._replace(ends=row)
    return lines


def _lines(opening: str, side: str, left: float, sign: float, page: float) -> list[Line]:
    first, *rest = break_lines(side, page - left - sign)
    return [
        Line(opening + first, left + sign + width(first)),
        *(Line(rf"&\qquad {tex}", left + INDENT + width(tex)) for tex in rest),
    ]


def width_of_words(text: str) -> float:
    def stand_in(tex: str) -> str:
        return "x" * round(width(tex) / TEXT_LETTER)

    return TEXT_LETTER * len(with_mathematics(text, str, stand_in))
