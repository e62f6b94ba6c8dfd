"""Which expressions are positive, given the bounds of their letters."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy import Add, Mul, Pow, S, oo

from derive.symbolic.recipes.terms import Chain, Expr, Letter, Sigmoid, Term, Total, transposed


def masked(rewrite: Callable[[Expr], Expr], expr: Expr) -> Expr:
    """`rewrite` applied to `expr` as a rational function of its other parts, which stay whole."""
    masks: dict[Expr, Expr] = {}

    def mask(part: Expr) -> Expr:
        if isinstance(part, Add | Mul) or (isinstance(part, Pow) and part.exp.is_Integer):
            return part.func(*map(mask, part.args))
        if part.is_Atom:
            return part
        return masks.setdefault(
            part, sympy.Dummy(f"m{len(masks)}", positive=part.is_positive, real=True)
        )

    result = rewrite(mask(expr))
    return result.xreplace({dummy: part for part, dummy in masks.items()})


def sign(expr: Expr) -> int | None:
    """1 or -1 if the bounds of the letters settle it but for boundary cases, and 0 for zero."""
    if expr == 0:
        return 0
    for option in (expr, _unbounded(expr)):
        if option.is_nonnegative or option.is_nonpositive:
            return 0 if option.is_zero else 1 if option.is_nonnegative else -1
    return None


def _unbounded(expr: Expr) -> Expr:
    """`expr` in positive symbols that sweep out the ranges of its parts."""
    values: dict[Expr, Expr] = {}

    def swept(part: Expr) -> Expr:
        if isinstance(part, Letter | Term | Sigmoid | sympy.log):
            if part not in values:
                low, high = (
                    swept(sympy.nsimplify(end) if isinstance(end, float) else end)
                    for end in _bounds(part)
                )
                t = sympy.Dummy(positive=True)
                if low == -oo:
                    values[part] = sympy.Dummy(real=True, zero=False) if high == oo else high - t
                else:
                    values[part] = low + (t if high == oo else (high - low) * t / (1 + t))
            return values[part]
        return part.func(*map(swept, part.args)) if part.args else part

    return masked(sympy.factor, swept(expr))


def _bounds(part: Expr) -> tuple[Expr, Expr]:
    """Equality with a bound is a boundary case, which a derivation need not mention."""
    if isinstance(part, Letter):
        return float(part.low), float(part.high)
    if isinstance(part, Sigmoid):
        return S.Zero, S.One
    if isinstance(part, Total) and isinstance(part.args[0], Letter):
        count = part.args[3] - part.args[2] + 1
        ends = map(sympy.nsimplify, _bounds(part.args[0]))
        return tuple(end * count if end.is_finite else end for end in ends)
    if isinstance(part, Total | sympy.log):
        side = sign(part.args[0] - int(isinstance(part, sympy.log)))
        return (S.Zero if side == 1 else -oo), (S.Zero if side == -1 else oo)
    is_square = isinstance(part, Chain) and part.args[0] == transposed(part.args[-1])
    return (S.Zero if part.is_nonnegative or is_square else -oo), oo


def factored(expr: Expr) -> Expr:
    """`expr` in factors, of which none is a bracket known to be negative."""
    factors = []
    for factor in Mul.make_args(masked(sympy.factor, expr)):
        base, power = factor.as_base_exp()
        if isinstance(base, Add) and power.is_Integer and sign(base) == -1:
            factors += [(-1) ** power, (-base) ** power]
        else:
            factors.append(factor)
    return Mul(*factors)


def positive_factors(base: Expr) -> tuple[Expr, ...]:
    """Factors of a positive `base` that a power may be taken of one by one."""
    if not isinstance(base, Add | Mul):
        return (base,)
    product = factored(base)
    if isinstance(base, Add) and not product.as_numer_denom()[1].free_symbols:
        return (base,)
    factors: tuple[Expr, ...] = Mul.make_args(product)
    return factors if all(sign(factor) == 1 for factor in factors) else (base,)


def bound_on(expr: Expr) -> tuple[Expr, Expr]:
    """`expr > 0` as one side above another. A bound on one letter narrows that letter's range."""
    factors = [factor.as_base_exp() for factor in Mul.make_args(factored(expr))]
    open_factors = [base for base, power in factors if sign(base**power) is None]
    known = Mul(*(sign(base**power) or 1 for base, power in factors))
    core = known * open_factors[0] if len(open_factors) == 1 else expr
    constant, rest = core.as_coeff_Add()
    slope, letter = rest.as_coeff_Mul()
    if isinstance(letter, Letter):
        if slope > 0:
            letter.low = max(letter.low, float(-constant / slope))
            return letter, -constant / slope
        letter.high = min(letter.high, float(-constant / slope))
        return -constant / slope, letter
    negative = Add(*(term for term in Add.make_args(core) if term.could_extract_minus_sign()))
    return core - negative, -negative
