"""A counterexample simple enough to redo by hand, settled at high precision."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np

from derive.context.domains import Domain, family
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Model, Style
from derive.evaluation.values import NotEvaluable, Slot, TooCostly, Value
from derive.expression.names import plain
from derive.expression.tree import INFINITY, Node, Op, number
from derive.tex.printer import to_tex
from derive.verdicts.claims import Form
from derive.verdicts.comparison import Status, Trial
from derive.verdicts.links import Attempt
from derive.verdicts.records import Counterexample, Curves
from derive.verdicts.samples import Sample, high_precision

_PLOT_POINTS = 41
_WORK = 300_000
_BINDING = (Op.MOMENT, Op.PROBABILITY, Op.INTEGRAL)  # which draw values only to find their bearings


def refute(
    failure: Attempt, compared: tuple[str, str] | None = None
) -> tuple[Counterexample, Curves | None] | None:
    """None unless the failure stands up, at high precision and in other models."""
    trial = failure.trial
    if trial is None:
        return None
    trial.purse.left = _WORK
    for mode in _modes(trial, failure):
        with suppress(NotEvaluable):
            for style in _witnesses(trial, mode, failure):
                if sample := _settled(trial, style, mode):
                    example = _describe(trial, sample, style, mode)
                    example = replace(example, compared=compared or example.compared)
                    return example, _curves(trial, sample)
    return None


def _modes(trial: Trial, failure: Attempt) -> list[Mode]:
    if failure.outcome.status is Status.FAILS:
        return [failure.outcome.mode]
    if failure.outcome.status is Status.CONDITIONAL:
        tried = [mode for mode in trial.outcomes if not mode.is_supposed]
        return [mode for mode in tried if mode.exact] or tried
    # Where the integrals cannot be done, their integrands may still be seen to differ.
    is_series = any(
        n.op is Op.SUM and n.args[3] == INFINITY for t in trial.setting.trees for n in t.walk()
    )
    return [] if is_series else trial.modes[:1]


def _witnesses(trial: Trial, mode: Mode, failure: Attempt) -> Iterator[Style]:
    """Models in which the claim fails: first one with simple numbers, if there is any."""
    styles = islice(trial.styles(mode), 16 if trial.setting.is_piecewise else 8)
    failing = list(islice((s for s in styles if trial.holds_at(s, mode) is False), 2))
    if len(failing) < 2:
        is_rare = failure.outcome.is_probed or trial.claim.form is Form.ORDER
        if failure.outcome.status is not Status.FAILS or not is_rare:
            return
        failing = [failure.outcome.style]
    left = trial.purse.left
    simple = _simple(trial, mode)
    trial.purse.left = left  # the verdict must not depend on how long that search took
    yield from filter(None, (simple, failing[0]))


def _simple(trial: Trial, mode: Mode) -> Style | None:
    styles = [Style(seed, signs, "simple") for signs in (0, 1) for seed in range(4)]
    # An equation that is solved for one symbol leaves the others whole numbers.
    unknowns = sorted({plain(s.name) for s in trial.claim.left.free}) if trial.constraints else []
    tries = [(style, name) for name in unknowns[:2] for style in styles[:2]]
    with suppress(NotEvaluable):
        for style, moving in (*tries, *((style, "") for style in styles)):
            admitted = trial.admitted(style, mode, moving)
            if admitted is not None and trial.holds_at(admitted, mode) is False:
                return admitted
    return None


def _settled(trial: Trial, style: Style, mode: Mode) -> Sample | None:
    rough = trial.sample(style, mode)
    if rough is None:
        return None
    try:
        if rough.evaluator.work > 1500:
            raise TooCostly
        fine = trial.sample(style, mode, high_precision())
    except TooCostly:
        # Too large for mpmath: the gap must then dwarf any error of float64.
        return rough if rough.gap > 1e-3 or trial.claim.form is not Form.EQUAL else None
    agrees = fine is not None and abs(fine.difference - rough.difference) <= 0.01 * rough.difference
    return rough if agrees else None


def show(value: Value, *, decimal: bool = False) -> str:
    """A fraction where the value is one, unless it is to be compared with a `decimal`."""
    array = np.asarray(value, dtype=float)
    if array.size > 1:
        rows = [
            ", ".join(map(show, row))
            for row in (array.reshape(1, -1) if 1 in array.shape else array)
        ]
        return "(" + "; ".join(rows) + ")"
    single = array.item()
    fraction = Fraction(single).limit_denominator(1000)
    # A numerical derivative has fewer digits, which are enough to tell a small fraction.
    tolerance = 1e-9 if fraction.denominator * abs(fraction.numerator) < 1000 else 1e-12
    is_exact = abs(fraction - single) <= tolerance * abs(single) and abs(fraction.numerator) < 1e7
    if is_exact and not (decimal and fraction.denominator > 1):
        return str(fraction)
    return f"{single:.6g}"


def _name(slot: Slot, symbol: Node) -> str:
    def filled(script: Node, index: int | str) -> Node:
        if script.op is Op.UPPER:
            return script.with_args([filled(script.args[0], index)])
        return number(index) if isinstance(index, int) else script

    return to_tex(symbol.with_args(map(filled, symbol.args, slot[1])))


def _values(evaluate: Evaluator, idle: Collection[Slot] = ()) -> dict[str, str]:
    named = {
        _name(slot, symbol): evaluate.drawn[slot]
        for slot, symbol in evaluate.symbols.items()
        if slot in evaluate.drawn and slot not in idle
    }
    return {name: show(named[name]) for name in sorted(named)}


def _idle(trial: Trial, sample: Sample, style: Style, mode: Mode) -> set[Slot]:
    """The symbols that were given values which neither side uses, as the X of E[X] is."""
    first, idle = sample.evaluator, set[Slot]()
    if not trial.setting.has(*_BINDING) or trial.constraints:
        return idle
    with suppress(NotEvaluable):
        for name in sorted({slot[0] for slot in first.symbols}):
            own = {draw: drawn for draw, drawn in first.model.drawn.items() if draw[0] == name}
            slots = {slot for slot in first.symbols if slot[0] == name}
            if not own:
                continue
            moves = ({draw: _other(*drawn, far) for draw, drawn in own.items()} for far in (-9, 9))
            others = (
                trial.sample(style._replace(adjusted={**style.adjusted, **moved}), mode)
                for moved in moves
            )
            if all(other and _is_unmoved(sample, other) for other in others):
                idle |= slots
    return idle


def _other(value: float, domain: Domain, step: int) -> float:
    """A value well away in one direction, so as to cross any threshold that a side tests for."""
    if domain.values:
        return min(domain.values) if step < 0 else max(domain.values)
    if domain.is_discrete:
        return int(min(max(value + step // 3, domain.low), domain.high))
    end = domain.low if step < 0 else domain.high
    return value + step / 2 if math.isinf(end) else (value + 4 * end) / 5


def _is_unmoved(first: Sample, second: Sample) -> bool:
    return all(np.array_equal(a, b) for a, b in zip(first[:2], second[:2], strict=True))


def _describe(trial: Trial, sample: Sample, style: Style, mode: Mode) -> Counterexample:
    numbers = (n for side in (trial.claim.left, trial.claim.right) for n in side.find(Op.NUMBER))
    decimal = any("." in numeral.name for numeral in numbers)
    left, right = (show(side, decimal=decimal) for side in (sample.left, sample.right))
    if trial.claim.form in (Form.EQUAL, Form.ORDER):
        return Counterexample(
            _values(sample.evaluator, _idle(trial, sample, style, mode)), left, right
        )
    values = _values(sample.evaluator)
    # A ratio, a difference or a ranking needs a second point to be seen to change.
    present = {family(member) for member in trial.claim.right.free}
    moving = next(
        (choice for choice in trial.claim.interest if choice & present), frozenset(present)
    )
    for salt in range(1, 6):
        other = trial.varied(style, mode, moving, salt)
        if other is not None and np.any(other.right != sample.right):
            later = _values(other.evaluator)
            values = {
                k: v if later.get(k, v) == v else f"{v}, then {later[k]}" for k, v in values.items()
            }
            return _in_two_places(trial.claim.form, values, sample, other)
    return Counterexample(values, left, right)


def _in_two_places(
    form: Form, values: dict[str, str], first: Sample, second: Sample
) -> Counterexample:
    if form is Form.MAXIMISER or first.left.size > 1 or not (first.right and second.right):
        left, right = (
            f"{show(a)}, then {show(b)}" for a, b in zip(first[:2], second[:2], strict=True)
        )
        return Counterexample(values, left, right)
    is_ratio = form is Form.PROPORTIONAL
    one, other = (show(s.left / s.right if is_ratio else s.left - s.right) for s in (first, second))
    what = "ratio" if is_ratio else "difference"
    return Counterexample(values, one, other, (f"the first {what} of the sides", "the second"))


def _curves(trial: Trial, sample: Sample) -> Curves | None:
    """Both sides of a scalar equation as one real symbol moves, the others staying put."""
    first = sample.evaluator
    if (
        trial.claim.form is not Form.EQUAL
        or sample.left.size > 1
        or first.approximate
        or trial.constraints
    ):
        return None
    movable = [
        (slot, s) for slot, s in first.symbols.items() if isinstance(first.drawn.get(slot), float)
    ]
    movable = [(slot, s) for slot, s in movable if trial.setting.domain(family(s)).kind == "real"]
    if not movable:
        return None
    slot, symbol = movable[0]
    domain, centre = trial.setting.domain(family(symbol)), float(first.drawn[slot])
    points = np.linspace(
        max(centre - 2, domain.low), min(centre + 2, domain.high), _PLOT_POINTS + 2
    )[1:-1]
    evaluate = Evaluator(Model(trial.setting, first.model.style), mode=first.mode)
    try:
        with evaluate.binding({slot: points.reshape(-1, 1, 1)}, len(points)):
            sides = [
                evaluate.value(side) + np.zeros((len(points), 1, 1))
                for side in (trial.claim.left, trial.claim.right)
            ]
    except NotEvaluable:
        return None
    left, right = (
        tuple(float(v) if np.isfinite(v) else None for v in side.ravel()) for side in sides
    )
    return Curves(_name(slot, symbol), tuple(points.tolist()), left, right)
