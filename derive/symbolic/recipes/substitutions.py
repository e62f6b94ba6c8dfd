"""The changes of variable that bring an integral into the table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import Add, Mul, Pow, exp, log, oo, pi

from derive.symbolic.recipes.integrals import Support, integral, simple_terms
from derive.symbolic.recipes.rules import logs_opened, powers_joined
from derive.symbolic.recipes.terms import ZERO, Expr, Letter, depends


@dataclass(frozen=True)
class Change:
    """`body(u)` is the integrand in the variable `u = new`; `because` has a place for that.

    The integral of `half(u)` must exist too, even if it cancels against the other half.
    """

    new: Expr
    body: Callable[[Letter], Expr]
    support: Support
    because: str = "substitute %s"
    half: Callable[[Letter], Expr] = lambda _: ZERO


def _is_in_table(body: Expr, x: Letter, support: Support) -> bool:
    return all(integral(inside, x, support) for _, inside in simple_terms(body, x))


def _logarithmic(body: Expr, x: Letter, support: Support) -> Change | None:
    if support != Support(ZERO) or not any(call.has(log(x)) for call in body.atoms(exp)):
        return None
    return Change(
        log(x),
        lambda u: powers_joined(logs_opened(body).xreplace({x: exp(u)}) * exp(u)),
        Support(),
    )


def _centred(body: Expr, x: Letter, support: Support) -> Change | None:
    middle = _centre(body, x)
    if middle is None or middle == 0:
        return None
    moved = Support(sympy.expand(support.low - middle), sympy.expand(support.high - middle))
    if support == Support():
        moved = support
    elif support == Support(ZERO, 2 * pi) or support == Support(-pi, pi):
        moved = Support(-pi, pi)
    if moved not in (Support(), Support(-pi, pi)):
        return None
    return Change(x - middle, lambda u: body.xreplace({x: u + middle}), moved)


def _centre(body: Expr, x: Letter) -> Expr | None:
    """The `m` of a term `|x - m|`, `(x - m)^2` or `cos(x - m)` that shapes `body`."""
    shaping = [f for f in Mul.make_args(body) if not f.is_polynomial(x) and not isinstance(f, Add)]
    shaping.sort(key=lambda factor: not isinstance(factor, exp))
    for part in (p for factor in shaping for p in sympy.preorder_traversal(factor)):
        if isinstance(part, sympy.Abs | sympy.cos) or (isinstance(part, Pow) and part.exp == 2):
            operand = part.args[0]
            slope = operand.diff(x) if operand.is_polynomial(x) else ZERO
            if slope != 0 and not depends(slope, x):
                return sympy.expand(x - operand / slope)
    return None


def _folded(body: Expr, x: Letter, support: Support) -> Change | None:
    if support != Support() or _is_in_table(body, x, support):
        return None
    halves = [body.xreplace({x: sign * x}) for sign in (1, -1)]
    return Change(
        abs(x),
        lambda u: Add(*(half.xreplace({x: u}) for half in halves)),
        Support(ZERO),
        "add the two halves of the line, with %s",
        lambda u: halves[0].xreplace({x: u}),
    )


def _from_the_end(body: Expr, x: Letter, support: Support) -> Change | None:
    if support.low in (0, -oo) or support.low == -pi or _is_in_table(body, x, support):
        return None
    moved = Support(ZERO, oo if support.high == oo else support.high - support.low)
    return Change(x - support.low, lambda u: body.xreplace({x: u + support.low}), moved)


PROPOSALS = (_logarithmic, _centred, _folded, _from_the_end)
