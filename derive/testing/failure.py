"""The message of a failed comparison."""

from __future__ import annotations

import decimal
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from derive.testing.causes import likely_cause
from derive.testing.judging import Judge, Trial
from derive.testing.references import Gradient
from derive.testing.space import Floats
from derive.testing.wording import assignments, call_text, name_of, readable, table

_ENOUGH_FAILURES = 4  # to draw bounds around


def describe(
    judge: Judge,
    trial: Trial,
    first: list[Trial],
    climbed: list[Trial],
    notes: list[tuple[str, str]],
) -> str:
    """Points that were climbed to crowd together, so they count only if few others fail."""
    trials = first if sum(t.fails for t in first) >= _ENOUGH_FAILURES else [*first, *climbed]
    truth = judge.reference.truth
    got, true = trial.pair
    entry = f" at {_subscript(judge, trial)}" if judge.reference.shape else ""
    if trial.anchor is not None:
        entry += f" more than at {assignments(truth.formula, judge.space.arguments(trial.anchor))}"
    what = "the gradient of " * isinstance(judge.reference, Gradient) + truth.formula.tex
    sizes = ", ".join(f"{readable(symbol)} = {n}" for symbol, n in truth.sizes.items())
    return table(
        f"{name_of(judge.function)} does not match {what}",
        [
            ("input", assignments(truth.formula, judge.space.arguments(trial.point))),
            ("sizes", sizes),
            ("got", trial.output.fault or f"{got!r}{entry}"),
            ("true", f"{true!r}{entry}"),
            ("lost", _digits_lost(judge, trial)),
            ("fails", _region(judge, trials)),
            ("cause", likely_cause(judge, trial, trials)),
            *notes,
            ("test", _regression_test(judge, trial)),
        ],
    )


def _subscript(judge: Judge, trial: Trial) -> str:
    shape = judge.reference.shape
    return str([int(k) for k in np.unravel_index(trial.entry, shape)]) if shape else ""


def _digits_lost(judge: Judge, trial: Trial) -> str:
    got, true = trial.pair
    if not math.isfinite(got - true):
        return ""
    rounding = float(np.finfo(trial.output.dtype).eps) / 2
    digits = -math.log10(rounding)
    error = abs(got - true) / abs(true) if true else 1
    lost = f"{max(0, digits + math.log10(min(error, 1))):.0f} of {digits:.0f} digits"
    if judge.rtol is not None:
        return f"{lost}; the relative error is {error:.2g}, and rtol is {judge.rtol:g}"
    if not true:
        return lost
    condition = float(trial.sensitivity[trial.entry]) / abs(true)
    if condition < 10:
        return f"{lost}, though the input is well conditioned"
    return f"{lost}; a condition number of {condition:.2g} explains {math.log10(condition):.0f}"


def _region(judge: Judge, trials: list[Trial]) -> str:
    """How many points fail, and the bounds that best set them apart from the others."""
    fails = np.array([trial.fails for trial in trials])
    points = np.array([trial.point for trial in trials])
    count = f"at {fails.sum()} of {len(trials)} points"
    if fails.sum() < _ENOUGH_FAILURES:
        return count
    for which, strays in (("all", 0), ("nearly all", 0.04)):
        bounds = list(_bounds(judge, points, fails, strays))
        inside = ~fails
        chosen: list[str] = []
        while bounds and len(chosen) < 2 and inside.sum() > len(trials) / 20:
            text, holds = min(bounds, key=lambda bound: (inside & bound[1]).sum())
            if (inside & holds).sum() > 0.6 * inside.sum():
                break
            inside = inside & holds
            chosen.append(text)
        if chosen:
            return f"{count}, {which} with {' and '.join(chosen)}"
    return f"{count}, across the domains"


def _bounds(judge: Judge, points: Floats, fails: Any, strays: float) -> Iterator[tuple[str, Any]]:
    """Inequalities that hold at all failing points but a share `strays`, and where each holds."""
    arguments = judge.reference.truth.formula.arguments
    for argument, place in zip(arguments, judge.space.places, strict=True):
        name, cells = readable(argument.name), points[:, place]
        measures = {name: cells[:, 0], f"|{name}|": abs(cells[:, 0])}
        if argument.domain.shape:
            measures = {
                f"max |{name}|": abs(cells).max(axis=1),
                f"min |{name}|": abs(cells).min(axis=1),
            }
        for label, values in measures.items():
            low, high = np.quantile(values[fails], [strays, 1 - strays], method="nearest")
            yield f"{label} ≥ {_rounded(low, -1)}", values >= low
            yield f"{label} ≤ {_rounded(high, 1)}", values <= high


def _rounded(value: float, direction: int) -> str:
    """Three digits of `value`, rounded up or down."""
    context = decimal.Context(3, decimal.ROUND_CEILING if direction > 0 else decimal.ROUND_FLOOR)
    return f"{float(context.create_decimal(repr(float(value)))):g}"


def _regression_test(judge: Judge, trial: Trial) -> str:
    def value_at(point: Floats) -> str:
        call = call_text(judge.function, judge.space.arguments(point))
        if isinstance(judge.reference, Gradient) and len(judge.reference.positions) > 1:
            call = f"np.concatenate({call}, axis=None)"
        return call

    call = value_at(trial.point)
    if trial.output.fault.startswith("returns the shape"):
        return f"assert np.shape({call}) == {judge.reference.shape}"
    call += _subscript(judge, trial)
    if trial.anchor is not None:
        call += f" - {value_at(trial.anchor)}{_subscript(judge, trial)}"
    true = trial.pair[1]
    if math.isinf(true):
        return f"assert {call} == float('{true}')"
    return f"assert {call} == pytest.approx({true!r}, abs={trial.tolerance[trial.entry]:.2g})"
