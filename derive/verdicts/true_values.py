"""What the left side of a closed claim really comes to, as a replacement for its right side."""

from __future__ import annotations

from fractions import Fraction

from derive.context.reading import Reading
from derive.context.statements import Side
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import Node, Op, divide, negate, number
from derive.tex.printer import to_tex
from derive.verdicts.claims import Form
from derive.verdicts.links import Attempt, Link
from derive.verdicts.records import Repair

_LARGEST_DENOMINATOR = 10_000


def true_value(link: Link, failure: Attempt, side: Side) -> tuple[Repair, ...]:
    """Nothing, unless the value can be written down and is then seen to hold."""
    trial = failure.trial
    if trial is None or trial.claim.form is not Form.EQUAL or link.right != side.tree:
        return ()
    value = _formula(failure) if trial.claim.right.free else _number(failure, link.right)
    if value is None or not link.attempt(Reading(failure.reading.left, value)).holds:
        return ()
    return (Repair(side.span, to_tex(value), to_tex(value)),)


def _number(failure: Attempt, written: Node) -> Node | None:
    assert failure.trial is not None
    try:
        sample = failure.trial.sample(failure.outcome.style, failure.outcome.mode)
    except NotEvaluable:
        return None
    if sample is None or sample.left.size != 1 or not 1e-4 < abs(sample.left.item()) < 1e15:
        return None
    size = abs(sample.left.item())
    fraction = Fraction(size).limit_denominator(_LARGEST_DENOMINATOR)
    is_decimal = any("." in node.name for node in written.find(Op.NUMBER))
    if written.name == "percent":
        value = written.with_args([number(f"{100 * size:.1f}"), written.args[1]])
    elif fraction.denominator == 1 and abs(fraction - size) < 1e-9:
        value = number(fraction.numerator)
    elif abs(fraction - size) < 1e-11 and not is_decimal:
        value = divide(number(fraction.numerator), number(fraction.denominator))
    else:
        value = number(f"{size:.4g}" if size < 1000 else f"{size:.1f}")
    return negate(value) if sample.left.item() < 0 else value


def _formula(failure: Attempt) -> Node | None:
    assert failure.trial is not None
    left = failure.trial.claim.left
    if not left.has(Op.MOMENT, Op.INTEGRAL, Op.DERIVATIVE, Op.SUM):
        return None  # a row of algebra has no one simplest form
    from derive.symbolic.closed_forms import simplest_form

    return simplest_form(left, failure.trial.setting)
