"""The second witness: each row, and the independent implementation, in mpmath."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

import numpy as np

import numeric
from derive.context.domains import Family, family
from derive.context.setting import Setting
from derive.derivations.arguments import (
    admitted_styles,
    as_plain,
    setting_for,
    symbols_of,
    values_of,
)
from derive.derivations.evidence import WANTED_DIGITS
from derive.derivations.precise import PreciseEvaluator
from derive.derivations.result import Claim, Maximum
from derive.derivations.worksheet import Malformed, Worksheet
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Model, Style
from derive.evaluation.values import NotEvaluable, TooCostly, Value, dims, transposed
from derive.expression.tree import ZERO, Node, Op
from derive.tex.printer import to_tex
from derive.verdicts.claims import Form
from derive.verdicts.comparison import Trial
from numeric.arithmetic import FLOAT64, Arithmetic, Multiprecision

DIGITS = 40  # the working precision, and the most agreement that is reported
_MANY_DIGITS = 72  # a second derivative by differences keeps half of them
_MODELS, _MODELS_WITH_QUADRATURE = 4, 3
_FINEST_LEVEL = 3
_MOST_OPERATIONS = 400_000  # on single numbers, in one model: a second or two in mpmath
_NUDGE = "1e-12"


class Refuted(Exception):
    """A claim that a witness found to be false. The message gives the numbers."""


@cache
def arithmetic_of(digits: int) -> Arithmetic:
    return Multiprecision(digits)


def _evaluator(setting: Setting, style: Style, mode: Mode, digits: int = DIGITS) -> Evaluator:
    if digits == FLOAT64.digits:
        return Evaluator(Model(setting, style), FLOAT64, mode)
    digits = _MANY_DIGITS if setting.has(Op.DERIVATIVE, Op.LIMIT) else digits
    return PreciseEvaluator(Model(setting, style), arithmetic_of(digits), mode, 10**9)


def agreement(arithmetic: Arithmetic, left: Value, right: Value, scale: float = 0) -> float | None:
    """The digits that two values share, relative to their size or `scale`; None without a value."""
    if np.ndim(left) == np.ndim(right) == 2 and 1 in dims(left) and dims(left) == dims(right)[::-1]:
        right = transposed(right)
    gap = float(np.abs(arithmetic.to_float(left - right)).max())
    size = max(scale, *(float(np.abs(arithmetic.to_float(side)).max()) for side in (left, right)))
    if not math.isfinite(gap + size):
        return None
    most = min(DIGITS, arithmetic.digits)
    return max(0, min(most, -math.log10(gap / size))) if gap else most


class RowCheck:
    """A row that held in float64, again in a few models at high precision."""

    def __init__(self, trial: Trial, mode: Mode, variables: frozenset[Family]) -> None:
        self.trial = trial
        self.mode = mode
        self.variables = variables
        self.limitation = ""  # why float64 had to do, if it had to
        self._level = int(mode.exact)

    def holds_roughly(self) -> bool:
        """Whether it holds in float64. Raises NotEvaluable."""
        try:
            return bool(self._measure(self._rough, self._styles()))
        except Refuted:
            return False

    def digits(self, *, quick: bool = False) -> int | None:
        """The least agreement; None for an inequality. Raises Refuted."""
        try:
            if quick and self.mode.exact:
                raise NotEvaluable("quadrature at high precision was not asked for")
            found = self._measure(self._refined, self._affordable_styles())
            if not found and self.mode.exact:
                raise NotEvaluable("its integrals converge too slowly")
        except NotEvaluable as error:
            self.limitation = str(error)
            found = self._measure(self._rough, self._styles())
        if not found:
            raise Refuted("no model was found in which both sides have a value")
        return None if self.trial.claim.form is Form.ORDER else int(min(found))

    def _measure(
        self, check: Callable[[Style], float | None], styles: Iterable[Style]
    ) -> list[float]:
        wanted = _MODELS_WITH_QUADRATURE if self.mode.exact else _MODELS
        return list(islice((d for d in map(check, styles) if d is not None), wanted))

    def _styles(self) -> Iterator[Style]:
        return islice(self.trial.styles(self.mode), 8)

    def _affordable_styles(self) -> Iterator[Style]:
        """Those that a dry run in float64 shows to be cheap enough. Raises NotEvaluable."""
        if self.trial.constraints:
            raise NotEvaluable("its models meet a constraint only to float64")
        claim, costs = self.trial.claim, []
        for style in self._styles():
            mode = self.mode._replace(level=int(self.mode.exact))
            dry = PreciseEvaluator(
                Model(self.trial.setting, style), FLOAT64, mode, _MOST_OPERATIONS
            )
            with suppress(TooCostly):
                dry.value(claim.left), dry.value(claim.right)
                costs.append(dry.work)
                yield style
            if len(costs) > 1 and sum(costs) > _MOST_OPERATIONS / 2:
                return
        if not costs:
            raise NotEvaluable("it would take too long in mpmath")

    def _rough(self, style: Style) -> float | None:
        mode = self.mode._replace(level=int(self.mode.exact))
        digits = self._compare(style, mode, FLOAT64.digits)
        if digits is not None and digits < 5:
            raise Refuted(f"the sides agree to only {int(digits)} digits")
        return digits

    def _refined(self, style: Style) -> float | None:
        """A finer rule for as long as that gains digits. None if it stays too coarse."""
        before = -math.inf
        while True:
            mode = self.mode._replace(level=self._level)
            digits = self._compare(style, mode)
            if digits is None or digits >= WANTED_DIGITS:
                return digits
            if not mode.exact or abs(digits - before) < 0.01:
                # More digits outlast a cancellation, and reach further into a singularity.
                more = self._compare(style, mode, _MANY_DIGITS) or 0
                if more > digits + 0.01:
                    return more if more >= WANTED_DIGITS else None
                raise Refuted(f"the sides agree to only {int(digits)} digits")
            if self._level == _FINEST_LEVEL:
                return None
            before, self._level = digits, self._level + 1

    def _compare(self, style: Style, mode: Mode, digits: int = DIGITS) -> float | None:
        claim, setting = self.trial.claim, self.trial.setting
        evaluate = _evaluator(setting, style, mode, digits)
        arithmetic = evaluate.arithmetic
        left, right = (evaluate.number(evaluate.value(side)) for side in (claim.left, claim.right))
        if claim.form is Form.EQUAL:
            # Zero has no size of its own, and every symbol is drawn near 1.
            vanishes = not (np.any(left) and np.any(right)) or ZERO in (claim.left, claim.right)
            is_noise = np.abs(arithmetic.to_float(left)).max() < arithmetic.epsilon**0.6
            return agreement(arithmetic, left, right, scale=float(vanishes or is_noise))
        if claim.form is Form.ORDER:
            return agreement(arithmetic, np.maximum(left, right), right, scale=1)
        for salt in (1, 2, 3):
            moved = style._replace(salts=dict.fromkeys(self.variables, salt))
            other = _evaluator(setting, moved, mode, digits)
            far_left, far_right = other.value(claim.left), other.value(claim.right)
            if np.any(far_left != left) or np.any(far_right != right):
                if claim.form is Form.PROPORTIONAL:
                    if np.any(arithmetic.to_float(left) * arithmetic.to_float(right) < 0):
                        raise Refuted("the sides have opposite signs")
                    return agreement(arithmetic, left * far_right, far_left * right)
                return agreement(arithmetic, left + far_right, far_left + right)
        return None


def against_implementation(sheet: Worksheet, claim: Claim) -> int:
    """The least agreement of the last row with `numeric` and with `law`. Raises Refuted."""
    law = claim.distribution
    point = [sheet.read(variable) for variable in claim.variables] if law else []
    own, parameters = symbols_of(sheet, claim.numeric), symbols_of(sheet, law)
    setting = setting_for(sheet, claim, [*own, *parameters, *point])
    found = []
    for evaluate, value in _defined_models(setting, sheet.formula(claim)):
        with numeric.precision(evaluate.arithmetic):
            theirs = [claim.numeric(*values_of(sheet, evaluate, own))] if claim.numeric else []
            if law:
                distribution = law(*values_of(sheet, evaluate, parameters))
                theirs.append(distribution.density(*values_of(sheet, evaluate, point)))
        found += [_against(evaluate, as_plain(value), other) for other in theirs]
    return int(min(found))


def _defined_models(setting: Setting, formula: Node) -> Iterator[tuple[Evaluator, Value]]:
    """A few models in which `formula` has a value, each with that value."""
    count = 0
    for style in admitted_styles(setting, 4 * _MODELS):
        evaluate = _evaluator(setting, style, Mode(exact=True, level=2))
        value = evaluate.number(evaluate.value(formula))
        if np.isfinite(evaluate.arithmetic.to_float(value)).all():
            yield evaluate, value
            if (count := count + 1) == (
                _MODELS_WITH_QUADRATURE if evaluate.approximate else _MODELS
            ):
                return
    if not count:
        raise Refuted(f"no model was found in which {to_tex(formula)} has a value")


def _against(evaluate: Evaluator, ours: Value, theirs: Value) -> float:
    arithmetic = evaluate.arithmetic
    # An implementation that works in floats can be held to no more than their precision.
    is_float = np.asarray(theirs).dtype.kind == "f"
    theirs = as_plain(arithmetic.array(theirs))
    if np.shape(ours) != np.shape(theirs):
        shapes = f"{np.shape(ours)}, and the implementation's {np.shape(theirs)}"
        raise Refuted(f"the formula's value has the shape {shapes}")
    digits = agreement(arithmetic, ours, theirs, scale=float(not np.any(ours))) or 0
    if digits < (10 if is_float else WANTED_DIGITS):
        formula, other = (arithmetic.to_float(side).tolist() for side in (ours, theirs))
        raise Refuted(
            f"the formula gives {formula} and the implementation {other}: "
            f"they agree to {int(digits)} digits"
        )
    return digits


def check_peak(sheet: Worksheet, claim: Maximum) -> None:
    """Refute a maximum that a point just beside it beats, which random points would miss."""
    objective = sheet.expand(sheet.sides(claim)[0])
    variables = [sheet.read(variable) for variable in claim.variables]
    peak = [sheet.expand(sheet.read(value)) for value in claim.at]
    if missing := [variable for variable in variables if variable not in objective.free]:
        raise Malformed(f"the objective does not depend on {to_tex(missing[0])}")
    setting = sheet.setting(claim, [objective], peak)
    for style in admitted_styles(setting, _MODELS):
        evaluate = _evaluator(setting, style, Mode(exact=True, level=2))
        top = [evaluate.value(value) for value in peak]
        height = _value_at(evaluate, objective, variables, top)
        for sign in (1, -1):
            step = sign * evaluate.arithmetic.number(_NUDGE)
            pairs = zip(variables, top, strict=True)
            beside = [
                value + step * (evaluate.value(variable) - value) for variable, value in pairs
            ]
            if _value_at(evaluate, objective, variables, beside) - height > 1e-32 * abs(height):
                raise Refuted("the objective is greater at a point just beside the maximum")


def _value_at(
    evaluate: Evaluator, objective: Node, variables: Sequence[Node], values: Sequence[Value]
) -> Value:
    """NaN where a scalar variable is outside its range."""
    for variable, value in zip(variables, values, strict=True):
        domain = evaluate.setting.domain(family(variable))
        if not np.ndim(value) and not domain.low <= value <= domain.high:
            return evaluate.arithmetic.nan
    with evaluate.binding(dict(zip(map(evaluate.slot, variables), values, strict=True))):
        return evaluate.value(objective)
