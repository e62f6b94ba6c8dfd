"""Whether the sides agree in one model, for each form of claim. None where it shows nothing."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from derive.context.domains import Family, family
from derive.evaluation.evaluator import Mode
from derive.evaluation.model import Style
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import Node, Op, integer_value
from derive.verdicts.claims import Claim, Form
from derive.verdicts.samples import RULE_TOLERANCE, Sample, high_precision

if TYPE_CHECKING:
    from derive.verdicts.comparison import Trial


_CLOSE = 1e-5


def equal(trial: Trial, sample: Sample, style: Style, mode: Mode) -> bool | None:
    if (sign := trial.exact_sign) is not None:
        return not sign or _is_rounded(trial.claim, sample)
    is_arithmetic = not trial.setting.free and not sample.evaluator.approximate
    if sample.gap <= sample.tolerance and not (is_arithmetic and sample.difference):
        return bool(sample.size) or not _has_underflowed(trial, style, mode)
    if _is_rounded(trial.claim, sample):
        return True
    if sample.evaluator.approximate:
        return _equal_by_finer_rule(trial, sample, style, mode)
    if trial.constraints:
        return sample.difference < 1e-9
    if sample.gap > _CLOSE and sample.difference > 1e-9:
        return False
    # Rounding errors shrink with the precision; a true difference stays.
    settled = trial.sample(style, mode, high_precision())
    return None if settled is None else settled.difference <= 1e-15 * sample.difference


def _has_underflowed(trial: Trial, style: Style, mode: Mode) -> bool:
    """Whether sides that are both zero in float64 are only too small for it, and differ."""
    sides = trial.claim.left, trial.claim.right
    names = {node.name for side in sides for node in side.find(Op.FUNCTION)}
    is_small = "exp" in names or trial.setting.has(Op.DENSITY)
    if not is_small or trial.setting.has(Op.DERIVATIVE, Op.INTEGRAL, Op.MOMENT, Op.LIMIT):
        return False
    evaluate = trial.evaluator(style, mode, high_precision())
    left, right = (np.sum(abs(evaluate.number(evaluate.value(side)))) for side in sides)
    return bool(max(left, right) < 1e-250 and abs(left - right) * 1e10 > max(left, right))


def ordered(trial: Trial, sample: Sample, style: Style, mode: Mode) -> bool | None:
    is_strict = trial.claim.is_strict
    if (sign := trial.exact_sign) is not None:
        return sign >= is_strict
    slack, room = sample.tolerance * sample.size, float(np.min(sample.right - sample.left))
    if room > slack or (room >= -slack and not is_strict):
        return True
    if room < -max(slack, _CLOSE * sample.size, 1e-9):
        return False
    if sample.evaluator.approximate:
        return not is_strict
    settled = trial.sample(style, mode, high_precision())
    is_extreme = style.scale in ("large", "tiny", "wide")
    if settled is None or (is_strict and (is_extreme or _has_underflowed(trial, style, mode))):
        return None  # a tail may be too thin for any precision
    is_tiny = 0 < settled.size < 1e-60  # far below the rounding of a sum that cancels
    is_tie = settled.difference <= 1e-30 * max(settled.size, 1) and not is_tiny
    return not is_strict if is_tie else bool(np.all(settled.left <= settled.right))


def _equal_by_finer_rule(trial: Trial, sample: Sample, style: Style, mode: Mode) -> bool | None:
    if sample.difference < 1e-7 and not (sample.left.any() and sample.right.any()):
        return True
    if sample.evaluator.is_crude:
        return None
    if not mode.exact:
        return False if sample.gap > 1e-4 and sample.difference > 1e-9 else None
    finer = trial.sample(style, mode._replace(level=mode.level + 1))
    if finer is None:
        return None
    if finer.gap <= RULE_TOLERANCE or (
        finer.difference < 1e-7 and not (finer.left.any() and finer.right.any())
    ):
        return True
    change = np.abs(finer.left - sample.left).max() + np.abs(finer.right - sample.right).max()
    return False if change < 0.05 * finer.difference and finer.gap > 1e-4 else None


def constant_apart(trial: Trial, sample: Sample, style: Style, mode: Mode) -> bool | None:
    """Whether the ratio, or the difference, stays put as the variables of interest change."""
    is_ratio = trial.claim.form is Form.PROPORTIONAL
    if is_ratio and not (sample.left.any() and sample.right.any()):
        return None  # 0 is proportional to anything

    @cache
    def stays(families: frozenset[Family]) -> bool | None:
        others = (trial.varied(style, mode, families, salt) for salt in (1, 2, 3))
        other = next(
            (
                o
                for o in others
                if o and o.right.shape == sample.right.shape and np.any(o.right != sample.right)
            ),
            None,
        )
        if other is None:
            return None
        if is_ratio:
            # Each side is scaled first, or the products could underflow to 0 = 0.
            left = max(np.abs(sample.left).max(), np.abs(other.left).max())
            right = max(np.abs(sample.right).max(), np.abs(other.right).max())
            first = (sample.left / left) * (other.right / right)
            second = (other.left / left) * (sample.right / right)
        else:
            first, second = sample.left + other.right, other.left + sample.right
        scale = max(np.abs(first).max(), np.abs(second).max())
        return bool(np.abs(first - second).max() <= 10 * sample.tolerance * scale)

    present = {family(member) for member in trial.claim.right.free}
    for choice in trial.claim.interest:
        if choice & present:
            result = stays(choice)
            # A likelihood is read in its conditions only if nothing in them was dropped.
            if result or trial.claim.is_stated or _is_posterior(trial):
                return result

    def has_steady(families: Iterable[Family]) -> bool:
        return any(_varies(trial, f) and stays(frozenset({f})) for f in sorted(families))

    of_interest = present & frozenset[Family]().union(*trial.claim.interest)
    if of_interest and not has_steady(of_interest):
        return False
    terms = _parts(trial.claim.right, Op.MUL if is_ratio else Op.ADD)
    parts = [{family(member) for member in term.free} for term in terms]
    varying = [part for part in parts if any(_varies(trial, found) for found in part)]
    return bool(varying) and all(map(has_steady, varying))


def _is_posterior(trial: Trial) -> bool:
    """Whether the variables are parameters, so that the conditions can only be data."""
    return any(found[0].startswith("\\") or found[0] == "w" for found in trial.claim.interest[0])


def _varies(trial: Trial, found: Family) -> bool:
    return trial.setting.domain(found).kind not in ("size", "index")


def same_order(trial: Trial, sample: Sample, style: Style, mode: Mode) -> bool | None:
    """Objectives that rank all points alike have the same maximiser."""
    if sample.gap <= sample.tolerance:
        return True
    others = (trial.varied(style, mode, trial.claim.interest[0], salt) for salt in range(1, 12))
    samples = [sample, *filter(None, others)]
    if any(np.size(s.left) + np.size(s.right) != 2 for s in samples):
        raise NotEvaluable("an objective is not a scalar")
    lefts, rights = (
        np.array([getattr(s, side).item() for s in samples]) for side in ("left", "right")
    )
    if len(set(lefts)) < 2:
        return None if len(set(rights)) < 2 else False
    left_signs, right_signs = (
        np.sign(np.round((v[:, None] - v) / (np.abs(v).max() or 1), 9)) for v in (lefts, rights)
    )
    # Values that differ by less than the rounding show nothing; a true tie on one side does.
    ties = ((v[:, None] == v) & (v != 0) for v in (lefts, rights))
    is_flat = any(
        np.any(tie & (other != 0))
        for tie, other in zip(ties, (right_signs, left_signs), strict=True)
    )
    return not is_flat and bool((left_signs * right_signs >= 0).all())


def _parts(tree: Node, op: Op) -> list[Node]:
    is_compound = tree.op in (op, Op.NEG) or (op is Op.MUL and tree.op is Op.DIV)
    return [part for arg in tree.args for part in _parts(arg, op)] if is_compound else [tree]


def _is_rounded(claim: Claim, sample: Sample) -> bool:
    """Whether one side is a decimal or a percentage to which the other rounds."""
    sides = claim.left, claim.right
    units = [_last_digits(side, is_loose=claim.is_approximate) for side in sides]
    unit, left, right = max(units, key=sum), np.ravel(sample.left), np.ravel(sample.right)
    if not (any(unit) and len(unit) == len(left) == len(right)):
        return False
    errors = np.abs(left - right)
    is_near = errors <= 0.11 * np.maximum(np.abs(left), np.abs(right))
    return bool(errors.any() and np.all(is_near & (errors <= 0.5000001 * np.array(unit) + 1e-14)))


def _last_digits(side: Node, *, is_loose: bool) -> list[float]:
    if side.op in (Op.TUPLE, Op.MATRIX):
        return [unit for part in side.args for unit in _last_digits(part, is_loose=is_loose)]
    return [_last_digit(side, is_loose=is_loose)]


def _last_digit(side: Node, *, is_loose: bool) -> float:
    """What a unit in the last written place is worth; 0 for what is exact."""
    if side.op is Op.NEG:
        return _last_digit(side.args[0], is_loose=is_loose)
    if side.op is Op.DIV and side.name == "percent":
        return _last_digit(side.args[0], is_loose=True) / 100
    if side.op is Op.MUL and len(side.args) == 2 and side.args[1].op is Op.POW:
        base, exponent = side.args[1].args
        if (
            base.name == "10"
            and (shift := integer_value(exponent)) is not None
            and abs(shift) < 300
        ):
            return _last_digit(side.args[0], is_loose=is_loose) * 10.0**shift
    if side.op is not Op.NUMBER:
        return 0
    whole, point, decimals = side.name.partition(".")
    if point:
        return 10.0 ** -len(decimals)
    return 10.0 ** min(len(whole) - len(whole.rstrip("0")), 300) if is_loose and whole != "0" else 0
