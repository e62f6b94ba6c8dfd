"""Moves a model's draws until stated equations hold in it, by Gauss-Newton steps."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from derive.context.setting import Setting
from derive.evaluation.draws import Draw
from derive.evaluation.evaluator import Evaluator, Mode, Purse
from derive.evaluation.model import Model, Style
from derive.evaluation.values import NotEvaluable, Slot, Value, dims, lifted, transposed
from derive.expression.tree import Node

_ITERATIONS = 14
_STEP = 1e-7
_MOST_DRAWS = 150


def satisfy(
    setting: Setting,
    style: Style,
    mode: Mode,
    equations: Sequence[Node],
    purse: Purse,
    *,
    moving: str = "",  # the plain name of the one symbol to move, if not all
) -> Style | None:
    """`style` adjusted so that every equation holds for all values of its free indices."""
    model = Model(setting, style)
    first = Evaluator(model, mode=mode, purse=purse)
    try:
        _residuals(first, equations)
        draws = [d for d, (_, domain) in model.drawn.items() if not domain.is_discrete]
        draws = [draw for draw in draws if moving in ("", draw[0])]
        if not 0 < len(draws) <= _MOST_DRAWS:
            return None
        point = np.array([model.drawn[draw][0] for draw in draws], dtype=float)
        bounds = np.array([(model.drawn[d][1].low, model.drawn[d][1].high) for d in draws]).T
        step, errors = np.ones(1), []
        for _ in range(_ITERATIONS):
            residual, jacobian = _linearise(first, equations, draws, point)
            if not (np.isfinite(residual).all() and np.isfinite(jacobian).all()):
                return None
            errors.append(np.abs(residual).max())
            if errors[-1] < 1e-12 or (not np.abs(step).max() > 1e-13 and errors[-1] < 1e-10):
                return style._replace(adjusted=dict(zip(draws, point.tolist(), strict=True)))
            if _is_creeping(errors):
                return None
            step = np.linalg.lstsq(jacobian, -residual, rcond=1e-6)[0]
            if np.abs(step).max() < 1e-9 * errors[-1]:
                return None
            point = _moved(point, step, bounds)
    except NotEvaluable:
        return None
    return None


def _is_creeping(errors: list[float]) -> bool:
    """Near a solution each step gains more digits than the last; towards an edge it does not."""
    if len(errors) < 5 or errors[-1] < 1e-9:
        return False
    gains = [earlier / later for earlier, later in pairwise(errors[-4:])]
    return gains[-1] < (8 if errors[-1] < 0.1 else 1.5) and max(gains) < 1.05 * min(gains)


def _moved(point: Value, step: Value, bounds: Value) -> Value:
    """A step that stops well short of the edge of a domain."""
    moved = point + step / max(1, np.abs(step).max() / 2)
    low, high = bounds
    moved = np.where(moved <= low, (point + np.where(np.isfinite(low), low, 0)) / 2, moved)
    return np.where(moved >= high, (point + np.where(np.isfinite(high), high, 0)) / 2, moved)


def _linearise(
    first: Evaluator, equations: Sequence[Node], draws: list[Draw], point: Value
) -> tuple[Value, Value]:
    """The residuals and their Jacobian, from one pass with each draw nudged along an axis."""
    count = len(draws)
    nudged = point + np.vstack([np.zeros(count), _STEP * np.eye(count)])
    adjusted = {draw: nudged[:, k].reshape(-1, 1, 1) for k, draw in enumerate(draws)}
    model = Model(first.setting, first.model.style._replace(adjusted=adjusted))
    evaluate = Evaluator(model, mode=first.mode, purse=first.purse)
    evaluate.charge(10 * count)
    with evaluate.binding({}, count + 1):
        parts = _residuals(evaluate, equations)
    columns = [np.broadcast_to(p, (count + 1, *dims(p))).reshape(count + 1, -1) for p in parts]
    values = np.concatenate(columns, axis=1).astype(float)
    with np.errstate(all="ignore"):
        return values[0], (values[1:] - values[0]).T / _STEP


def _residuals(evaluate: Evaluator, equations: Sequence[Node]) -> list[Value]:
    parts = []
    for equation in equations:
        for indices in _instances(evaluate, equation):
            with evaluate.binding(indices):
                left, right = (evaluate.value(side) for side in equation.args)
            if dims(left) != dims(right) and dims(left) == dims(right)[::-1]:
                right = transposed(right)
            if (1, 1) not in (dims(left), dims(right)) and dims(left) != dims(right):
                raise NotEvaluable("the sides of a constraint have different shapes")
            parts.append(lifted(evaluate.number(left - right)))
    return parts


def _instances(evaluate: Evaluator, equation: Node) -> list[dict[Slot, Value]]:
    setting = evaluate.setting
    instances: list[dict[Slot, Value]] = [{}]
    for index in sorted(equation.free, key=repr):
        if not index.args and setting.domain((index.name,)).kind == "index":
            count = max(2, evaluate.model.length(setting.shapes.ranges.get(index.name)))
            slot = evaluate.slot(index)
            instances = [{**chosen, slot: k} for chosen in instances for k in range(1, count + 1)]
    return instances
