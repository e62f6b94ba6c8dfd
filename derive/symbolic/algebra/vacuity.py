"""Finds out that nothing satisfies the givens and gives both sides a value.

Anything follows from that, so a proof that was reached under it is thrown away.
"""

from __future__ import annotations

from derive.symbolic.algebra import equations, signs, zero
from derive.symbolic.algebra.terms import Expr
from derive.symbolic.algebra.workspace import Undefined, current, tentatively

_MOST_TERMS_SEARCHED = 8


def needs_nonzero(value: Expr) -> None:
    """Note that the statement, or a part of it that may not count, has no value at a zero."""
    space = current()
    if value.is_scalar and value.constant is None:
        space.divisors.append((value, space.is_tentative))


def divides(divisor: Expr) -> None:
    needs_nonzero(divisor)
    if signs.is_whole(divisor) and signs.evident(divisor):
        signs.assume(divisor, signs.POSITIVE)


def is_nonzero(value: Expr) -> bool:
    return signs.POSITIVE in (signs.evident(value), signs.evident(-value))


def is_vacuous() -> bool:
    space = current()
    facts = [pair for pair in space.facts.items() if pair[0].is_scalar]
    zeros = [e.value for e in space.relations if e.atom is None and e.value.is_scalar]
    divisors = dict.fromkeys(value for value, is_tentative in space.divisors if not is_tentative)
    used = dict(space.used)
    try:
        with tentatively():
            return (
                any(_level(-fact) + strength > signs.POSITIVE for fact, strength in facts)
                or any(signs.POSITIVE in (_level(value), _level(-value)) for value in zeros)
                or any(not is_nonzero(value) and zero.is_zero(value) for value in divisors)
            )
    except Undefined:
        return True
    finally:
        space.used = used


def _level(value: Expr) -> int:
    value = equations.applied(value)
    is_small = len(value.terms) <= _MOST_TERMS_SEARCHED
    return signs.level(value) if is_small else signs.evident(value)
