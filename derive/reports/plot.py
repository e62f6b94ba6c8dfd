"""The two sides of a wrong step, laid out for a small SVG plot."""

import math
from typing import NamedTuple

from derive.verdicts.records import Curves

WIDTH, HEIGHT = 300, 140


class Plot(NamedTuple):
    """SVG paths within WIDTH by HEIGHT, and the values at the ends of the axes."""

    left: str
    right: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]


def plot(curves: Curves) -> Plot | None:
    values = [y for y in (*curves.left, *curves.right) if y is not None and math.isfinite(y)]
    if len(set(curves.points)) < 2 or len(set(values)) < 2:
        return None
    x_range, y_range = (min(curves.points), max(curves.points)), (min(values), max(values))

    def path(side: tuple[float | None, ...]) -> str:
        moves, pen = [], "M"
        for x, y in zip(curves.points, side, strict=True):
            if y is None or not math.isfinite(y):
                pen = "M"  # a gap in the domain is not bridged
                continue
            moves.append(
                f"{pen}{WIDTH * _share(x, x_range):.1f} {HEIGHT * (1 - _share(y, y_range)):.1f}"
            )
            pen = "L"
        return "".join(moves)

    return Plot(path(curves.left), path(curves.right), x_range, y_range)


def _share(value: float, ends: tuple[float, float]) -> float:
    return (value - ends[0]) / (ends[1] - ends[0])
