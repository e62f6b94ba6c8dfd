"""The likely cause of a defect, where the evidence fits one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from derive.expression.substitution import replace
from derive.expression.tree import (
    ABSENT,
    ONE,
    Node,
    Op,
    add,
    divide,
    integer_value,
    multiply,
    number,
)
from derive.testing.errors import UnusableTruth
from derive.testing.judging import Judge, Trial, tolerances
from derive.testing.space import Floats
from derive.testing.truth import Truth
from derive.testing.wording import readable
from derive.verdicts.edits import edits_of
from numeric.arithmetic import Balls

_EVIDENCE = 40  # points at which a cause must account for what was returned
_MOST_EDITS = 400
_MOST_TERMS = 30
_SEVERAL_ROUNDINGS = 32
_QUOTED_SIZE = 20  # in nodes
_CONSTANTS = {
    "ln 2": math.log(2),
    "ln 2π": math.log(2 * math.pi),
    "ln π": math.log(math.pi),
    "√(2π)": math.sqrt(2 * math.pi),
    "/ √(2π)": 1 / math.sqrt(2 * math.pi),
    "/ ln 2": 1 / math.log(2),
    "√2": math.sqrt(2),
    "π": math.pi,
}


def likely_cause(judge: Judge, trial: Trial, trials: list[Trial]) -> str:
    """`trial` is the failure to explain, and `trials` are all that were made."""
    finite = [t for t in trials if np.isfinite([t.true, t.output.values]).all()]
    evidence = finite[:: max(1, len(finite) // _EVIDENCE)]
    if trial.output.fault and not isinstance(trial.output.error, ArithmeticError | ValueError):
        return ""
    widespread = math.isfinite(trial.pair[0]) and sum(t.fails for t in evidence) > 2
    if widespread and (
        cause := _constant(evidence) or _variant(judge, trial, evidence) or _short(finite)
    ):
        return cause
    return _out_of_range(judge, trial) or _cancellation(judge, trial, finite)


def _constant(trials: list[Trial]) -> str:
    got, true, slack = (
        np.concatenate(part)
        for part in zip(*((t.output.values, t.true, t.tolerance) for t in trials), strict=True)
    )
    with np.errstate(all="ignore"):
        best = int(np.argmin(slack))
        offset = got[best] - true[best]
        rounding = tolerances(got, 0 * got, trials[0].output.dtype)
        if (abs(got - true - offset) <= slack + rounding + rounding[best] + slack[best]).all():
            way = "large" if offset > 0 else "small"
            return f"a constant offset: it is too {way} by {_named(abs(offset))}"
        best = int(np.argmax(abs(true) / slack))
        factor = got[best] / true[best]
        if factor and (abs(got - factor * true) <= 2 * abs(factor) * slack + rounding).all():
            return f"a constant factor: it is {_named(factor)} times the truth"
    return ""


def _named(value: float) -> str:
    for name, constant in _CONSTANTS.items():
        ratio = Fraction(value / constant).limit_denominator(4)
        if 0 < abs(ratio) < 100 and math.isclose(ratio * constant, value, rel_tol=1e-9):
            return f"{value:.6g} = {name if ratio == 1 and name[0] != '/' else f'{ratio} {name}'}"
    return f"{value:.6g}"


def _variant(judge: Judge, trial: Trial, evidence: list[Trial]) -> str:
    """An edit of the formula after which the function passes."""
    formula = judge.reference.truth.formula
    if not judge.reference.certified:
        return ""  # each variant would take seconds
    points = np.array([trial.point, *(t.point for t in evidence)])
    symbols = [argument.symbol for argument in formula.arguments]
    parents = {id(part): node for node in formula.tree.walk() for part in node.args}
    for edit in edits_of(formula.tree, ABSENT, symbols)[:_MOST_EDITS]:
        # A number alone does not say where it stands, and a power of 1 is another edit's base.
        old = edit.old
        while integer_value(old) is not None and id(old) in parents:
            old = parents[id(old)]
        new = replace(old, edit.old, edit.new)
        if new.op is Op.POW and new.args[1] == ONE:
            continue
        with suppress(UnusableTruth):
            truth = Truth(formula, replace(formula.tree, edit.old, edit.new))
            other = judge.against(judge.reference.of(truth))
            if truth.shape == judge.reference.truth.shape and _passes(other, points):
                return f"it matches with {readable(new)} in place of {readable(old)}"
    return ""


def _passes(judge: Judge, points: Floats) -> bool:
    (first,) = judge(points[:1])
    if first is None or first.fails:
        return False
    trials = [trial for trial in judge(points) if trial]
    return 2 * len(trials) > len(points) and not any(trial.fails for trial in trials)


def _short(trials: list[Trial]) -> str:
    errors = np.array([abs(t.pair[0] - t.pair[1]) / t.tolerance[t.entry] for t in trials])
    rounding = [abs(t.pair[0] / t.pair[1] - 1) for t in trials if t.pair[1]]
    everywhere = trials[0].output.dtype is np.float64 and np.mean(errors > 1) > 0.6
    if everywhere and 1e-9 < np.median(rounding or 0) < 1e-6 and errors.max() < 2**20:
        return "single precision: it has about the digits of a float32, but returns a float64"
    return ""


def _terms(judge: Judge, *ops: Op) -> Iterator[Node]:
    """The parts of the formula of these kinds, the smallest first."""
    nodes = [node for node in judge.reference.truth.formula.tree.walk() if node.op in ops]
    if judge.reference.certified:
        yield from sorted(nodes, key=lambda node: node.size)[:_MOST_TERMS]


def _logarithms(judge: Judge, trial: Trial, term: Node) -> Floats:
    """The base-2 logarithms of a term's sizes, which cannot overflow; NaN where it is 0."""
    balls = Balls(1280)
    try:
        truth = Truth(judge.reference.truth.formula, term)
        values = truth(judge.space.columns(balls.array(trial.point[None])), balls)
    except UnusableTruth:
        return np.array([np.nan])
    with balls.active():
        logs = balls.to_float(balls.apply("log", abs(values))).ravel() / math.log(2)
    return np.where(np.isfinite(logs), logs, np.nan)


def _out_of_range(judge: Judge, trial: Trial) -> str:
    got, info = trial.pair[0], np.finfo(trial.output.dtype)
    for term in _terms(judge, Op.FUNCTION, Op.POW, Op.DENSITY, Op.PRODUCT, Op.BARS):
        logs = _logarithms(judge, trial, term)
        if (logs >= info.maxexp).any() and (not math.isfinite(got) or not got):
            return f"overflow: {readable(term)} is too large for a {info.dtype} here"
        if (logs < info.minexp).any() and (
            not math.isfinite(got) or not got or logs.max() > info.minexp - info.nmant
        ):
            return f"underflow: {readable(term)} is too small for a {info.dtype} here"
    if isinstance(trial.output.error, OverflowError):
        return "overflow on the way"
    if math.isnan(got) and not trial.output.fault and np.isin(trial.point, (0, 1)).any():
        return "0 times infinity, or 0/0, at an edge of the domain"
    return ""


def _cancellation(judge: Judge, trial: Trial, trials: list[Trial]) -> str:
    got, true = trial.pair
    if not math.isfinite(true) or math.isnan(got):
        return ""
    if any(not other.fails for other in trials):
        effects = list(_rounded_terms(judge, trial))
        most = max((effect for effect, _ in effects), default=0)
        if _SEVERAL_ROUNDINGS * most >= min(abs(got - true), abs(true) or math.inf):
            # An error inside a term shows in every sum around it; the outermost is what cancels.
            term = [term for effect, term in effects if 4 * effect >= most][-1]
            where = readable(term) if term.size <= _QUOTED_SIZE else "a sum of large terms"
            return f"cancellation: rounding in {where} would cause such an error"
    # A difference of two large numbers ends in zero bits, about as far up as its error.
    failing = [t.pair for t in trials if t.fails and t.pair[0]]
    coarse = [abs(a - b) <= 64 * _last_bit(a) for a, b in failing]
    if len({a for a, _ in failing}) > 2 and np.mean(coarse) > 0.8:
        return "cancellation: its results end in zero bits, as differences of large numbers do"
    return ""


def _rounded_terms(judge: Judge, trial: Trial) -> Iterator[tuple[float, Node]]:
    """Each sum in the formula, with how far the truth moves if one of its terms is rounded."""
    formula, point = judge.reference.truth.formula, trial.point[None]
    rounding = add(ONE, divide(ONE, number(2 ** (np.finfo(trial.output.dtype).nmant + 1))))
    exact = judge.reference(point)[0, trial.entry]
    for term in _terms(judge, Op.ADD):
        for place, part in enumerate(term.args):
            rounded = add(*term.args[:place], multiply(rounding, part), *term.args[place + 1 :])
            with suppress(UnusableTruth):
                moved = judge.reference.of(Truth(formula, replace(formula.tree, term, rounded)))
                yield float(np.nan_to_num(abs(moved(point)[0, trial.entry] - exact))), term


def _last_bit(value: float) -> float:
    numerator, denominator = value.as_integer_ratio()
    return (numerator & -numerator) / denominator
