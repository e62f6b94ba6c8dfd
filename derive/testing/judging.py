"""Whether a function's value at a point is as near the truth as rounding allows."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from derive.process_state import without_warnings
from derive.testing.references import Gradient, Reference
from derive.testing.space import Floats

# How many roundings, times one more than the condition number, a sound algorithm may lose.
# A short float has too few digits to spare as many.
_ROUNDINGS = {np.float64: 4096, np.float32: 512, np.float16: 16}
_NUDGE = 4  # roundings by which an input is moved, to see how far the truth follows
# Shares of the tolerance, below which an error is not worth the cost of a condition number.
_NEGLIGIBLE, _NEGLIGIBLE_IF_COSTLY = 1 / 512, 1 / 16
_COSTLY = 24  # evaluations of the truth


class Output(NamedTuple):
    """What a call gave: its entries, or else what was wrong with it."""

    values: Floats
    dtype: Any = np.float64
    fault: str = ""
    error: Exception | None = None


@dataclass
class Trial:
    """One point. `excess` is the error of the worst entry over its tolerance: above 1, a defect."""

    point: Floats
    output: Output
    true: Floats
    tolerance: Floats
    sensitivity: Floats  # the condition number times the size of the truth, where it was needed
    excess: float = 0.0
    entry: int = 0
    anchor: Floats | None = None  # the point at which the free constant was fixed

    @property
    def fails(self) -> bool:
        return self.excess > 1

    @property
    def is_excused(self) -> bool:
        """Whether no digit is right, and only ill-conditioning lets it pass."""
        got, true = self.pair
        return bool(self.sensitivity[self.entry]) and abs(got - true) > abs(true) / 10 > 0

    @property
    def pair(self) -> tuple[float, float]:
        """What was returned and what is true, at the worst entry."""
        return float(self.output.values[self.entry]), float(self.true[self.entry])


def as_numbers(returned: Any) -> tuple[Floats, Any]:
    """An output as floats, and the precision that it came in. Raises TypeError or ValueError."""
    if isinstance(returned, int) and returned.bit_length() > 1024:
        returned = math.inf if returned > 0 else -math.inf
    array = np.asarray(returned)
    if returned is None or array.dtype.kind not in "biufO":
        raise TypeError("not real numbers")
    return array.astype(float), array.dtype.type if array.dtype.type in _ROUNDINGS else np.float64


def sensitivities(reference: Reference, points: Floats, true: Floats, dtype: Any) -> Floats:
    """How far each entry of the truth moves, in roundings, when each input is rounded."""
    nudge = _NUDGE * float(np.finfo(dtype).eps) / 2
    moves = np.array([reference.space.roundings(point) for point in points]) * nudge
    if not moves.size:
        return np.zeros_like(true)
    with np.errstate(over="ignore"):
        moved = np.stack([points[:, None] + moves, points[:, None] - moves])
    values = reference(moved.reshape(-1, points.shape[1])).reshape(*moved.shape[:3], -1)
    with np.errstate(all="ignore"):
        gaps = abs(values - true[:, None])
        return np.asarray(np.where(np.isfinite(gaps), gaps, 0).max(axis=0).sum(axis=1) / nudge)


def tolerances(true: Floats, sensitivity: Floats, dtype: Any, rtol: float | None = None) -> Floats:
    """The largest absolute errors that are no defect; an infinity must be met exactly."""
    info = np.finfo(dtype)
    share = _ROUNDINGS[dtype] * float(info.eps) / 2 if rtol is None else rtol
    size = np.where(np.isfinite(true), abs(true), 0)
    return np.asarray(share * size + share * np.minimum(sensitivity, 1e308) + float(info.tiny))


class Judge:
    """A free constant is fixed with the arguments at `constant_in` moved to the `anchor`."""

    def __init__(
        self,
        function: Callable[..., Any],
        reference: Reference,
        rtol: float | None = None,
        atol: float = 0.0,
        constant_in: Sequence[int] = (),
    ) -> None:
        for name, value in (("rtol", rtol or 0), ("atol", atol)):
            if not 0 <= value < math.inf:
                raise ValueError(f"{name} must be finite and not negative, not {value!r}")
        self.function = function
        self.reference = reference
        self.space = reference.space
        self.rtol = rtol
        self.atol = atol
        self.cost = self.space.size * reference.evaluations  # about that of a condition number
        self.constant_in = constant_in
        self.anchor: Floats | None = None

    def against(self, reference: Reference) -> Judge:
        other = copy.copy(self)
        other.reference = reference
        return other

    def call(self, point: Floats) -> Output:
        shape = self.reference.shape
        nothing = np.full(math.prod(shape), np.nan)
        try:
            returned = self.function(*self.space.arguments(point))
        except Exception as error:
            return Output(nothing, fault=f"raises {type(error).__name__}: {error}", error=error)
        try:
            values, dtype = as_numbers(self._joined(returned))
        except (TypeError, ValueError, OverflowError):
            return Output(nothing, fault=f"returns {returned!r:.80}, which is not real numbers")
        # Libraries differ on whether an axis of length 1 is kept.
        loose = any(1 in domain.shape for domain in self.space.domains)
        if values.shape != shape and not (
            loose and values.squeeze().shape == nothing.reshape(shape).squeeze().shape
        ):
            return Output(nothing, fault=f"returns the shape {values.shape} in place of {shape}")
        values = values.ravel()
        if isinstance(self.reference, Gradient):
            values = values / 2 + values[self.reference.mirrored] / 2
        return Output(values, dtype)

    def _joined(self, returned: Any) -> Any:
        """A gradient by several arguments may come as one part for each."""
        is_flat = isinstance(self.reference, Gradient) and len(self.reference.shape) == 1
        if is_flat and isinstance(returned, tuple | list):
            return np.concatenate([np.ravel(part) for part in returned])
        return returned

    def __call__(self, points: Floats) -> list[Trial | None]:
        """A trial for each point, or None where it has no reference."""
        trials = self.unscored(points)
        if self.anchor is not None:
            anchors = points.copy()
            for place in (self.space.places[position] for position in self.constant_in):
                anchors[:, place] = self.anchor[place]
            trials = list(map(_levelled, trials, self.unscored(anchors)))
        judged = [trial for trial in trials if trial]
        for dtype in dict.fromkeys(trial.output.dtype for trial in judged):
            self._score([trial for trial in judged if trial.output.dtype is dtype], dtype)
        return trials

    def unscored(self, points: Floats) -> list[Trial | None]:
        """The function's value and the truth at each point, not yet compared."""
        values = self.reference(points)
        zeros = np.zeros(values.shape[1])
        with without_warnings:  # corners make sound code overflow on the way
            return [
                Trial(point, self.call(point), true, zeros, zeros) if known else None
                for point, true, known in zip(points, values, ~np.isnan(values[:, 0]), strict=True)
            ]

    def _score(self, trials: list[Trial], dtype: Any) -> None:
        true = np.array([trial.true for trial in trials])
        slack = np.array([trial.sensitivity for trial in trials])
        errors = _errors(np.array([trial.output.values for trial in trials]), true, dtype)
        if self.rtol is None:
            is_costly = self.cost > _COSTLY or not self.reference.certified
            share = _NEGLIGIBLE_IF_COSTLY if is_costly else _NEGLIGIBLE
            suspect = np.isfinite(errors) & (errors > share * tolerances(true, slack, dtype))
            rows = np.flatnonzero(suspect.any(axis=1))
            slack[rows] += self._sensitivities([trials[row] for row in rows], dtype)
            errors[self._beside_a_pole(trials, errors, true, dtype)] = 0
        allowed = tolerances(true, slack, dtype, self.rtol) + self.atol
        with np.errstate(over="ignore"):
            excess = errors / allowed
        for k, (trial, entry) in enumerate(
            zip(trials, excess.argmax(axis=1).tolist(), strict=True)
        ):
            trial.tolerance, trial.sensitivity = allowed[k], slack[k]
            trial.entry, trial.excess = entry, float(excess[k, entry])

    def _beside_a_pole(self, trials: list[Trial], errors: Floats, true: Floats, dtype: Any) -> Any:
        """The trials that gave no number where rounding could reach a singularity of the truth."""
        rounding, size = float(np.finfo(dtype).eps), abs(true).max(axis=1)
        rows = np.flatnonzero(
            np.isinf(errors).any(axis=1) & (size > rounding**-0.5) & (size < np.inf)
        )
        if not len(rows):
            return rows
        moves = np.max(self._sensitivities([trials[row] for row in rows], dtype), axis=1)
        return rows[_NUDGE * rounding * moves > size[rows]]

    def _sensitivities(self, trials: list[Trial], dtype: Any) -> Floats | float:
        if not trials:
            return 0.0
        points = np.array([trial.point for trial in trials])
        if self.anchor is None:
            true = np.array([trial.true for trial in trials])
            return sensitivities(self.reference, points, true, dtype)
        anchors = np.array([t.point if t.anchor is None else t.anchor for t in trials])
        return sum(
            sensitivities(self.reference, p, self.reference(p), dtype) for p in (points, anchors)
        )


def _levelled(trial: Trial | None, base: Trial | None) -> Trial | None:
    """`trial` as a difference from `base`, in which a constant cancels."""
    if trial is None or base is None or not np.isfinite(base.true).all():
        return None
    if not np.isfinite(base.output.values).all():
        return base
    sizes = abs(base.true) + abs(base.output.values)
    output = trial.output._replace(values=trial.output.values - base.output.values)
    return Trial(
        trial.point, output, trial.true - base.true, trial.tolerance, sizes, anchor=base.point
    )


def _errors(got: Floats, true: Floats, dtype: Any) -> Floats:
    """Absolute errors, in which infinity is the same as a finite truth too large for `dtype`."""
    most = float(np.finfo(dtype).max)
    with np.errstate(all="ignore"):
        errors = abs(np.clip(got, -most, most) - np.clip(true, -most, most))
    wrong = (
        np.isnan(got) | (np.isinf(true) & (got != true)) | (np.isinf(got) & (abs(true) < most / 2))
    )
    underflows = np.maximum(abs(got), abs(true)) <= np.finfo(dtype).tiny
    return np.where(wrong, np.inf, np.where(underflows, 0, errors))
