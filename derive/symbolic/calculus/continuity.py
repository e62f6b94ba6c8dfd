"""Where an expression is continuous in a variable."""

from __future__ import annotations

from collections.abc import Iterator

from derive.symbolic.algebra import powers, signs
from derive.symbolic.algebra.terms import Atom, Expr, Kind, Variable, lift

_SMOOTH = frozenset({Kind.BASE, Kind.LOG, Kind.TRACE, Kind.DET, Kind.INVERSE})
_SMOOTH_FUNCTIONS = frozenset({"cos", "sin", "erf", "arctan", "besseli", "gamma", "polygamma"})


def is_smooth(atom: Atom, variable: Variable) -> bool:
    """Whether `atom` is smooth in its arguments, away from its `poles`."""
    if atom.kind is Kind.SUM:
        limits = atom.variable.limits
        return atom.variable.high is not None and not any(variable in end.free for end in limits)
    if atom.kind is Kind.SYMBOL:
        return atom.tag is variable
    return atom.kind in _SMOOTH or atom.tag in _SMOOTH_FUNCTIONS


def poles(expr: Expr, variable: Variable) -> Iterator[tuple[Expr, bool]]:
    """The parts that must be invertible for `expr` to be finite, and whether also positive."""
    atoms = [atom for atom in expr.walk() if variable in atom.free]
    pending = [expr, *(arg for atom in expr.walk() for arg in atom.args)]
    while pending:
        for _, monomial, _ in pending.pop():
            for atom, exponent in monomial:
                pending += [exponent] if isinstance(exponent, Expr) else []
                is_moving = variable in lift(exponent).free  # 0^t jumps at t = 0
                if is_moving or (variable in atom.free and not signs.level(lift(exponent))):
                    yield powers.raised(atom, 1), False
    for atom in atoms:
        if atom.kind is Kind.LOG:
            yield powers.raised(next(atom.args[0].atoms()), 1), False
        elif atom.kind is Kind.INVERSE:
            yield atom.args[0], False
        elif atom.tag in ("gamma", "polygamma"):
            yield atom.args[-1], True
