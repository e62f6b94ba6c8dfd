"""Limits, from the leading behaviour of each factor as a small positive quantity goes to zero."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction

from derive.symbolic.algebra import derivatives, factoring, inverses, powers, rebuilding, signs
from derive.symbolic.algebra.terms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Expr,
    Kind,
    Rational,
    Variable,
    add,
    lift,
    separated,
    term,
)
from derive.symbolic.algebra.workspace import Unsupported, note, tentatively
from derive.symbolic.calculus import continuity
from derive.symbolic.calculus.kernels import require, require_positive
from derive.symbolic.rules import Axiom, Rule

_MOST_DERIVATIVES = 6


class Diverges(Unsupported):
    """The limit is infinite, with this sign."""

    def __init__(self, sign: int) -> None:
        super().__init__("the limit is infinite")
        self.sign = sign


def small() -> Variable:
    return Variable("small", low=ZERO)


def at_zero(expr: Expr, epsilon: Variable) -> Expr:
    """The limit of `expr` as `epsilon` falls to zero."""
    note(Rule.LIMITS)
    with tentatively():
        parts = []
        for word, scale in expr.by_word().items():
            parts.append(_of_scalar(scale, epsilon) * _value(term((), word), epsilon))
        return add(parts)


def _of_scalar(expr: Expr, epsilon: Variable) -> Expr:
    finite, signs_seen = [], set()
    with suppress(Unsupported):
        for summand in expr.summands():
            try:
                finite.append(_of_product(summand, epsilon))
            except Diverges as divergence:
                signs_seen.add(divergence.sign)
        if not signs_seen:
            return add(finite)
        if len(signs_seen) == 1:
            signs_seen.add(0)  # every term was examined, and they do not pull against each other
    if 0 in signs_seen:
        raise Diverges(sum(signs_seen))
    require(len(expr.terms) > 1)
    return _of_product(expr, epsilon)


def _value(expr: Expr, epsilon: Variable) -> Expr:
    """The value at zero of an expression that is continuous there."""
    require(all(continuity.is_smooth(a, epsilon) for a in expr.walk() if epsilon in a.free))
    for part, is_positive in continuity.poles(expr, epsilon):
        there = rebuilding.substituted(part, epsilon, ZERO)
        if is_positive:
            require_positive(there)
        else:
            require(inverses.is_invertible(there))
    return rebuilding.substituted(expr, epsilon, ZERO)


def _laurent(expr: Expr, epsilon: Variable) -> tuple[Rational, Expr]:
    """The order and the coefficient of the first term of the series of `expr`."""
    atom = next(epsilon().atoms())
    expr = factoring.cancelled(expr)
    orders = [dict(monomial).get(atom, 0) for _, monomial, _ in expr]
    require(expr and not any(isinstance(order, Expr) for order in orders))
    least = min(order for order in orders if not isinstance(order, Expr))
    rest = expr * epsilon() ** -least
    for count in range(_MOST_DERIVATIVES):
        if value := factoring.cancelled(_value(rest, epsilon)):
            return least + count, value / math.factorial(count)
        if not (rest := derivatives.derivative(rest, epsilon)):
            break
    raise Unsupported("a series has no first term")


def _stirling(atom: Atom, epsilon: Variable) -> Expr | None:
    """What a gamma or Bessel function tends to in ratio, where its argument grows."""
    if atom.tag not in ("gamma", "besseli") or any(epsilon in a.free for a in atom.args[:-1]):
        return None
    argument = atom.args[-1]
    order, coefficient = _laurent(argument, epsilon)
    if order >= 0:
        return None
    require(signs.level(coefficient) == signs.POSITIVE)
    note(Axiom.STIRLING)
    signs.know(argument, signs.POSITIVE)  # near zero, which is all that is asked about
    circle = (powers.pi() * 2) ** HALF
    if atom.tag == "besseli":
        return powers.exp(argument) / circle * argument**-HALF
    return circle * argument ** (argument - HALF) * powers.exp(-argument)


def _of_product(expr: Expr, epsilon: Variable) -> Expr:
    """The limit of sign * scale * epsilon^order * ln(1/epsilon)^logs * exp(growth)."""
    value, factors = factoring.factored(expr)
    scale, inside = separated(tuple(factors.items()), epsilon)
    scale, order, growth, logs = scale * value, ZERO, ZERO, Fraction(0)
    pending = list(inside)
    while pending:
        atom, exponent = pending.pop()
        power = lift(exponent)
        if epsilon not in atom.free:
            require_positive(powers.raised(atom, 1))
            growth += powers.log(atom.value) * power
        elif (like := _stirling(atom, epsilon)) is not None:
            require(epsilon not in power.free)
            more, replaced = factoring.factored(like**power)
            outside, moving = separated(tuple(replaced.items()), epsilon)
            scale, pending = scale * outside * more, [*pending, *moving]
        elif atom.kind is Kind.LOG and atom.args[0] == epsilon() and isinstance(exponent, int):
            scale, logs = scale * (-1) ** abs(exponent), logs + exponent
        else:
            base = powers.raised(atom, 1)
            first, coefficient = _laurent(base, epsilon)
            order += power * first
            if epsilon in power.free:
                require(signs.level(coefficient) == signs.POSITIVE)
                growth += _plain_log(base * epsilon() ** -first) * power
            else:
                is_natural = isinstance(exponent, int) and exponent > 0
                require(is_natural or inverses.is_invertible(coefficient))
                scale *= coefficient**power
    return _combined(scale, order, growth, logs, epsilon)


def _plain_log(positive: Expr) -> Expr:
    """The logarithm of what is positive near zero, though perhaps not everywhere."""
    signs.know(positive, signs.POSITIVE)
    return powers.log(positive)


def _combined(scale: Expr, order: Expr, growth: Expr, logs: Fraction, epsilon: Variable) -> Expr:
    order, growth = factoring.cancelled(order), factoring.cancelled(growth)
    fast, rate = _laurent(growth, epsilon) if growth else (1, ZERO)
    slow, power = _laurent(order, epsilon) if order else (1, ZERO)
    # The logarithm of the term is like -power * epsilon^slow * ln(1/epsilon) + rate * epsilon^fast.
    if slow <= min(fast, 0):
        trend = -power
    elif fast < 0:
        trend = rate
    elif logs:
        trend = lift(logs)
    else:
        return scale * (powers.exp(rate) if fast == 0 else ONE)
    if signs.level(-trend) == signs.POSITIVE:
        return ZERO
    require(signs.level(trend) == signs.POSITIVE)
    for sign in (1, -1):
        if signs.level(scale * sign) == signs.POSITIVE:
            raise Diverges(sign)
    raise Unsupported("the sign of a divergence is not known")
