"""Whether a sum or an integral has a value.

One of an unknown function is taken to have one. One that is written out in full either has or has
not, and linearity would prove anything of one that has not.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.symbolic.algebra import factoring, inverses, powers, rebuilding, signs, sums, vacuity
from derive.symbolic.algebra.terms import Atom, Expr, Kind, Variable, term
from derive.symbolic.algebra.workspace import Undefined, Unsupported, current, tentatively
from derive.symbolic.calculus import continuity, limits

_JUMPS = (Kind.ABS, Kind.STEP, Kind.DELTA)
_WAVES = ("cos", "sin")


def check_range(variable: Variable) -> None:
    """Raises Undefined if what a body needs in order to have a value fails at an end."""
    if variable.rows:
        return
    is_sum = variable.domain.is_discrete
    for fact, strength in list(current().facts.items()):
        if variable in fact.free and fact.is_scalar:
            for end, side in ((variable.low, 1), (variable.high, -1)):
                against = _negativity(fact, variable, end, side)
                if against == signs.POSITIVE or (is_sum and against and strength == signs.POSITIVE):
                    raise Undefined("a body has no value in a part of its range")


def _negativity(fact: Expr, variable: Variable, end: Expr | None, side: int) -> int:
    try:
        with tentatively():
            if end is None:
                epsilon = limits.small()
                far = rebuilding.substituted(fact, variable, epsilon() ** -1 * -side)
                value = limits.at_zero(far, epsilon)
                return signs.POSITIVE * (signs.evident(-value) == signs.POSITIVE)
            return signs.evident(-rebuilding.substituted(fact, variable, end))
    except limits.Diverges as divergence:
        return signs.POSITIVE * (divergence.sign < 0)
    except Unsupported:
        return signs.UNKNOWN


def check_divisors(index: Variable, divisors: list[tuple[Expr, bool]]) -> None:
    """For a sum or product, with the divisors in its body."""
    count = sums.count_of(index)
    may_be_empty = count is not None and signs.level(count) < signs.POSITIVE
    for divisor, is_tentative in divisors:
        if index not in divisor.free:
            # An empty sum has a value even where its terms would divide by zero.
            is_at_risk = may_be_empty and count is not None and divisor.free & count.free
            current().has_doubt |= bool(is_at_risk) and not vacuity.is_nonzero(divisor)
        elif not is_tentative:
            for end in (index.low, index.high):
                if end is not None and not rebuilding.substituted(divisor, index, end):
                    raise Undefined("a term divides by zero")


def settle(variable: Variable, body: Expr, value: Expr) -> bool:
    """Doubts `value`, the sum or integral of `body`, if it is left open and may not exist.

    The answer is whether it is left open and is tame enough to be handed to SymPy.
    """
    inner = set(body.walk())
    is_open = any(map(_is_improper, set(value.walk()) - inner))
    if any(_is_improper(atom) and variable in atom.free for atom in inner):
        # The two may have changed places, which is safe where nothing can cancel (Tonelli).
        is_open = is_open or not signs.level(body)
    if not is_open or not _is_explicit(body, variable):
        return False
    used = dict(current().used)
    converges = _converges(variable, body)
    current().used = used
    current().has_doubt |= not converges
    return converges and _is_tame(body, variable)


def _is_improper(atom: Atom) -> bool:
    return atom.kind is Kind.INTEGRAL or (atom.kind is Kind.SUM and atom.variable.high is None)


def _is_explicit(body: Expr, variable: Variable) -> bool:
    return not any(
        atom.kind in (Kind.CALL, Kind.OPAQUE, Kind.MEAN)
        or (atom.kind is Kind.SYMBOL and atom.tag is not variable)
        for atom in body.walk()
        if variable in atom.free
    )


def _is_tame(body: Expr, variable: Variable) -> bool:
    """SymPy's antiderivative may jump where a wave stands under a root or in a divisor."""
    holders = (a for a in body.walk() if a.kind in (Kind.BASE, *_JUMPS) and variable in a.free)
    return not any(atom.tag in _WAVES for holder in holders for atom in holder.value.walk())


def _converges(variable: Variable, body: Expr) -> bool:
    if variable.rows:
        return False
    with suppress(Unsupported), tentatively():
        if variable.low is not None and variable.high is not None:
            anywhere = replace(variable, low=None, high=None)
            if _is_regular(rebuilding.renamed(body, variable, anywhere), anywhere):
                return True
        ends = [(variable.high, -1), *[(variable.low, 1)] * (not variable.domain.is_discrete)]
        return _is_regular(body, variable) and all(
            _is_small(scale, variable, *end) for scale in body.by_word().values() for end in ends
        )
    return False


def _is_regular(body: Expr, variable: Variable) -> bool:
    """Whether `body` is bounded on each closed part of the range."""
    atoms = (atom for atom in body.walk() if variable in atom.free)
    return all(a.kind in _JUMPS or continuity.is_smooth(a, variable) for a in atoms) and all(
        signs.level(part) == signs.POSITIVE if is_positive else inverses.is_invertible(part)
        for part, is_positive in continuity.poles(body, variable)
    )


def _is_small(body: Expr, variable: Variable, end: Expr | None, side: int) -> bool:
    """By comparison with 1 / (t ln(t)^2), whose integral converges both at 0 and at infinity."""
    scale, factors = factoring.factored(body)
    whole = term(sorted(factors.items(), key=lambda pair: pair[0].serial)) * scale
    return _is_small_term(whole, variable, end, side) or all(
        _is_small_term(part, variable, end, side) for part in body.summands()
    )


def _is_small_term(summand: Expr, variable: Variable, end: Expr | None, side: int) -> bool:
    epsilon = limits.small()
    distance = epsilon() ** (-1 if end is None else 1)
    point = -distance * side if end is None else end + distance * side
    weight, kept = distance * powers.log(epsilon()) ** 2, []
    factors = next(iter(summand))[1]
    is_wavy = any(atom.tag in _WAVES for atom in summand.walk())
    for atom, exponent in factors:
        if atom.tag == -1 and variable.domain.is_discrete:
            # Alternating terms need only fall to zero, which without a wave they do steadily.
            if not is_wavy and exponent == variable():
                weight = powers.log(epsilon())
        elif not (
            atom.tag in _WAVES and end is None and isinstance(exponent, int) and exponent > 0
        ):
            kept.append((atom, exponent))
    with suppress(Unsupported):
        limits.at_zero(rebuilding.substituted(term(kept), variable, point) * weight, epsilon)
        return True
    return False
