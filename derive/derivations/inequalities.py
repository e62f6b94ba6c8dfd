"""Hunts for the narrow places where an inequality fails, which random models would miss."""

from __future__ import annotations

import math
from itertools import islice

import numpy as np

from derive.context.domains import family
from derive.derivations.high_precision import Refuted
from derive.evaluation.draws import Draw
from derive.evaluation.evaluator import Mode
from derive.evaluation.model import Style
from derive.expression.names import plain
from derive.verdicts.comparison import Trial
from derive.verdicts.samples import Sample

_STARTS = 8
_MOVES = 80
_CLEAR_EXCESS = 1e-7  # relative to the sides, and to 1: well above rounding and differencing


def hunt(trial: Trial, mode: Mode) -> None:
    """From the tightest of a few models, move the real symbols towards failure. Raises Refuted."""
    starts = [(s, trial.sample(s, mode)) for s in islice(trial.styles(mode), _STARTS)]
    style, best = max(starts, key=lambda start: _excess(start[1]), default=(Style(), None))
    if best is None or trial.constraints:
        return
    ranges = _movable(trial, best)
    point = {draw: best.evaluator.model.drawn[draw][0] for draw in ranges}
    rng, stride = np.random.default_rng(0), 0.5
    for _ in range(_MOVES if point else 0):
        moved = {draw: value + stride * rng.standard_normal() for draw, value in point.items()}
        is_inside = all(low < moved[draw] < high for draw, (low, high) in ranges.items())
        admitted = trial.admitted(style._replace(adjusted=moved), mode) if is_inside else None
        sample = trial.sample(admitted, mode) if admitted else None
        if sample and _excess(sample) > _excess(best):
            point, best, stride = moved, sample, min(2 * stride, 1)
        else:
            stride *= 0.85
    if _excess(best) > _CLEAR_EXCESS * max(best.size, 1):
        values = ", ".join(f"{_spelled(draw)} = {value:.6g}" for draw, value in point.items())
        raise Refuted(f"with {values} the inequality fails by {_excess(best):.2g}")


def _excess(sample: Sample | None) -> float:
    return float(np.max(sample.left - sample.right)) if sample else -math.inf


def _movable(trial: Trial, sample: Sample) -> dict[Draw, tuple[float, float]]:
    """The numbers that only their bounds restrict, with those bounds."""
    setting = trial.setting
    tied = {plain(s.name) for s in setting.free if setting.domain(family(s)).kind != "real"}
    drawn = sample.evaluator.model.drawn.items()
    return {draw: (domain.low, domain.high) for draw, (_, domain) in drawn if draw[0] not in tied}


def _spelled(draw: Draw) -> str:
    name, index = draw
    return f"{name}_{{{','.join(map(str, index))}}}" if index else name
