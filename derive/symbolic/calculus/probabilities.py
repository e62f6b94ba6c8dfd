"""Joint densities as unknown functions of named variables, and the sum rule."""

from __future__ import annotations

from collections.abc import Hashable

from derive.context.domains import POSITIVE
from derive.symbolic.algebra.terms import (
    ONE,
    Atom,
    Call,
    Expr,
    Kind,
    Variable,
    add,
    make,
    separated,
    term,
)
from derive.symbolic.algebra.workspace import note, rank
from derive.symbolic.rules import Rule

Label = tuple[Hashable, tuple[Expr, ...]]  # a variable's name, and its indices


def joint_density(measure: Hashable, points: dict[Label, Expr]) -> Expr:
    """The density of some variables at these values. Each gives its indices and then its value."""
    labels = sorted(points, key=lambda label: (rank(label[0]), rank(label[1])))
    tag = Call(measure, POSITIVE, tuple((name, len(indices)) for name, indices in labels))
    args = tuple(arg for label in labels for arg in (*label[1], points[label]))
    return make(Kind.CALL, tag, args) if points else ONE


def marginalised(variable: Variable, body: Expr, only: Label | None = None) -> tuple[Expr, Expr]:
    """The sum rule as `variable` takes all its values: what it gives, and the other terms."""
    done, others = [], []
    for summand in body.summands():
        value, monomial, word = next(iter(summand))
        outside, inside = separated(monomial, variable)
        joint = term(inside).atom if variable not in term((), word).free else None
        if joint is not None and (smaller := _without(joint, variable, only)) is not None:
            note(Rule.PROBABILITY)
            done.append(outside * smaller * term((), word) * value)
        else:
            others.append(summand)
    return add(done), add(others)


def _without(joint: Atom, variable: Variable, only: Label | None) -> Expr | None:
    call, args = joint.tag, iter(joint.args)
    if not isinstance(call, Call) or call.by_scalars or call.by_arrays:
        return None
    labels = ((name, tuple(next(args) for _ in range(count))) for name, count in call.variables)
    points: dict[Label, Expr] = {label: next(args) for label in labels}
    for label, value in points.items():
        if value == variable() and only in (None, label):
            rest = joint_density(call.name, {k: v for k, v in points.items() if k != label})
            return None if variable in rest.free else rest
    return None
