"""What is known to be positive. For a matrix, that means symmetric and positive definite."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from derive.symbolic.algebra import factoring, inequalities, matrices, powers, sums
from derive.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Atom,
    Call,
    Exponent,
    Expr,
    Kind,
    Variable,
    add,
    lift,
    magnitude,
    term,
)
from derive.symbolic.algebra.workspace import Undefined, current, remembered, searching

UNKNOWN, NONNEGATIVE, POSITIVE = 0, 1, 2
Bounds = tuple[Expr | None, Expr | None, bool]  # the least, the greatest, and whether both are open
_DEPTH = 3
_DEEPEST_NESTING = 20
_NO_BOUNDS: Bounds = (None, None, False)


def assume(expr: Expr, strength: int) -> None:
    """Take as a fact what must hold for an expression to have a value."""
    if not current().is_tentative:
        know(expr, strength)


def know(expr: Expr, strength: int) -> None:
    if evident(expr) >= strength:
        return
    if expr.constant is not None:
        raise Undefined("a number lacks the sign that it must have")
    facts = current().facts
    facts[_scaled(expr)] = strength
    if not expr.is_scalar and len(expr.terms) == 1:
        number, monomial, word = next(iter(expr))
        if len(word) == 1 and evident(term(monomial) * number) == POSITIVE:
            atom = word[0][0]
            know(atom.args[0] if atom.kind is Kind.INVERSE else atom.value, strength)
    if not expr.is_scalar or strength < POSITIVE:
        return
    if is_whole(expr):
        know(expr - 1, NONNEGATIVE)
    scale, factors = factoring.factored(expr)
    unknown = []
    for atom, exponent in factors.items():
        value = powers.raised(atom, 1)
        if isinstance(exponent, int) and exponent % 2 == 0:
            facts.setdefault(term([(atom, 2)]), POSITIVE)
        elif isinstance(exponent, int) and evident(-value):
            scale = -scale
        elif not evident(value):
            unknown.append((value, exponent))
    if len(unknown) == 1 and isinstance(unknown[0][1], int):
        facts[_scaled(unknown[0][0] * scale)] = POSITIVE


def _scaled(expr: Expr) -> Expr:
    return expr / magnitude(expr.leading)


def stated(expr: Expr) -> int:
    facts = current().facts
    return facts.get(_scaled(expr), UNKNOWN) if facts and expr else UNKNOWN


def level(expr: Expr) -> int:
    """How positive `expr` can be shown to be."""
    found = evident(expr)
    if found == POSITIVE or expr.constant is not None:
        return found
    return max(found, inequalities.shown(expr))


def evident(expr: Expr, depth: int = _DEPTH) -> int:
    """How positive `expr` is by the signs and bounds of its atoms and by the facts: no search."""
    if (value := expr.constant) is not None:
        return POSITIVE if value > 0 else int(value == 0)
    return _evident(expr, depth) if expr.is_scalar else stated(expr)


@remembered
def _evident(expr: Expr, depth: int) -> int:
    levels = [_of_term(summand) for summand in expr.summands()]
    best = max(stated(expr), max(levels) if all(levels) else UNKNOWN)
    if best == POSITIVE or not depth or len(levels) == 1 or len(levels) > 40:
        return best
    for found in _by_bounds(expr, depth):
        if (best := max(best, found)) == POSITIVE:
            return best
    for rest, strength in less_facts(expr):
        if len(rest.terms) <= len(expr.terms) and (found := evident(rest, depth - 1)):
            best = max(best, found, strength)
    return best


def less_facts(expr: Expr) -> Iterator[tuple[Expr, int]]:
    """`expr` less a positive multiple of a fact that cancels a term, and how positive that is."""
    for fact, strength in list(current().facts.items()):
        if fact.shape != expr.shape or len(fact.terms) < 2 or not fact.free <= expr.free:
            continue
        key, value = max(fact.terms.items(), key=lambda item: len(item[0][0]) + len(item[0][1]))
        for ours, monomial, word in expr:
            if word == key[1] and set(key[0]) <= set(monomial) and ours * value > 0:
                scale = term(f for f in monomial if f not in key[0]) * (Fraction(ours) / value)
                if found := _of_term(scale):
                    yield expr - scale * fact, min(found, strength)


def _by_bounds(expr: Expr, depth: int) -> Iterator[int]:
    """An expression that is linear in an atom is least at one end of its range."""
    for atom in sorted(set(expr.atoms()), key=lambda atom: -atom.serial):
        low, high, is_open = bounds(atom)
        if low is None and high is None:
            continue
        holders = [s for s in expr.summands() if atom in s.atoms()]
        if any(dict(monomial)[atom] != 1 for s in holders for _, monomial, _ in s):
            continue
        slope = add(term(f for f in m if f[0] is not atom) * v for s in holders for v, m, _ in s)
        rest = expr - add(holders)
        rising, falling = evident(slope, depth - 1), evident(-slope, depth - 1)
        ends = [low] if rising else [high] if falling else [low, high]
        least = min(
            UNKNOWN if end is None else evident(rest + slope * end, depth - 1) for end in ends
        )
        yield POSITIVE if least and is_open and POSITIVE in (rising, falling) else least


def _of_term(summand: Expr) -> int:
    value, monomial, _ = next(iter(summand))
    sign, strength = 1 if value > 0 else -1, POSITIVE
    for atom, exponent in monomial:
        own, found = _of_power(atom, exponent)
        sign, strength = sign * own, min(strength, found)
    return strength if sign > 0 else UNKNOWN


def _of_power(atom: Atom, exponent: Exponent) -> tuple[int, int]:
    sign, strength = _of_atom(atom)
    if isinstance(exponent, int) and exponent % 2 == 0:
        sign, strength = 1, max(strength, NONNEGATIVE, stated(term([(atom, 2)])))
    elif not is_whole(lift(exponent)):
        sign, strength = 1, max(strength * (sign > 0), NONNEGATIVE)
    elif sign < 0 and not isinstance(exponent, int):
        return 1, UNKNOWN
    # 1 / Gamma has zeros, which a binomial coefficient reaches.
    is_divisor = not isinstance(exponent, Expr) and exponent < 0 and atom.tag != "gamma"
    return sign, POSITIVE if strength and is_divisor else strength


@searching((1, UNKNOWN), _DEEPEST_NESTING)
def _of_atom(atom: Atom) -> tuple[int, int]:
    """A sign, and how surely `atom` has it."""
    if atom.kind is Kind.BASE:
        above, below = evident(atom.args[0]), evident(-atom.args[0])
    else:
        low, high, is_open = bounds(atom)
        above, below = (
            POSITIVE if found and is_open else found
            for found in (low is not None and evident(low), high is not None and evident(-high))
        )
        above = max(above, stated(atom.value), _by_kind(atom))
        below = max(below, stated(-atom.value))
    return (1, above) if above >= below else (-1, below)


def _by_kind(atom: Atom) -> int:
    if atom.kind is Kind.TRACE:
        return inequalities.of_trace(atom.word)
    if atom.kind is Kind.LOG:
        return evident(powers.raised(next(atom.args[0].atoms()), 1) - 1)
    if atom.kind in (Kind.DET, Kind.MEAN, Kind.PRODUCT):
        return level(atom.args[0])
    if atom.kind in sums.LINEAR:
        return _of_total(atom)
    if atom.tag == "gamma":
        return POSITIVE if evident(atom.args[0]) == POSITIVE else UNKNOWN
    if atom.tag == "besseli" and evident(atom.args[0]):
        return evident(atom.args[1]) if atom.args[0] else POSITIVE
    return UNKNOWN


def _of_total(atom: Atom) -> int:
    low, high = atom.variable.low, atom.variable.high
    extent = (
        POSITIVE
        if low is None or high is None
        else evident(high - low + int(atom.kind is Kind.SUM))
    )
    found = extent and min(extent, level(atom.args[0]))
    return POSITIVE if found == NONNEGATIVE and _is_mean_of_positives(atom) else found


def _is_mean_of_positives(total: Atom) -> bool:
    """Weights that add up to one may be zero, but not all of them."""
    body = total.args[0]
    for atom in body.atoms() if total.kind is Kind.SUM else ():
        found = matrices.entry_of(atom)
        if found and found[0].variable.length and atom.value.is_scalar and evident(atom.value):
            rest = body / atom.value
            if atom not in rest.atoms() and sums.total(total.variable, atom.value) == ONE:
                return level(rest) == POSITIVE
    return False


def of_letter(atom: Atom) -> int:
    """How definite one square array is."""
    if atom.kind is Kind.SYMBOL:
        domain = atom.variable.domain
        return POSITIVE if domain.kind == "definite" else stated(atom.value)
    if atom.kind in (Kind.INVERSE, Kind.ROOT):
        found = level(atom.args[0])
        return POSITIVE if found and atom.kind is Kind.INVERSE else found
    if atom.kind in sums.LINEAR:
        return max(stated(atom.value), inequalities.of_diagonal(atom.value), _of_total(atom))
    if atom.kind is Kind.MEAN:
        return level(atom.args[0])
    return POSITIVE if atom.kind is Kind.IDENTITY else stated(atom.value)


def bounds(atom: Atom) -> Bounds:
    if found := matrices.entry_of(atom):
        variable, places = found[0].variable, found[1]
        if variable.domain.kind in ("definite", "symmetric") and len(set(places)) > 1:
            return _NO_BOUNDS
        return _of_variable(variable)
    if isinstance(atom.tag, Call) and not atom.tag.by_scalars and not atom.tag.by_arrays:
        domain = atom.tag.domain
        is_open = not (domain.is_discrete or current().ends_matter)
        return finite(domain.low), finite(domain.high), is_open
    if atom.kind is Kind.NUMBER:
        assert isinstance(atom.tag, int)
        return lift(atom.tag), lift(atom.tag), False
    if atom.kind in (Kind.E, Kind.PI):
        return (lift(2), lift(3), True) if atom.kind is Kind.E else (lift(3), lift(4), True)
    if atom.kind in (Kind.DELTA, Kind.STEP, Kind.ABS):
        return ZERO, None if atom.kind is Kind.ABS else ONE, False
    return (-ONE, ONE, False) if atom.tag in ("cos", "sin", "erf") else _NO_BOUNDS


def _of_variable(variable: Variable) -> Bounds:
    low, high, is_discrete = variable.low, variable.high, variable.domain.is_discrete
    if low is not None and high is not None and not is_discrete and not evident(high - low):
        return _NO_BOUNDS  # the limits of an integral may be either way round
    return low, high, not (is_discrete or variable.has_ends)


def finite(end: float) -> Expr | None:
    return lift(Fraction(str(end))) if math.isfinite(end) else None


def is_whole(expr: Expr) -> bool:
    """Whether `expr` takes only whole values."""
    return all(
        value.denominator == 1
        and not word
        and all(isinstance(e, int) and e > 0 and _is_whole_atom(atom) for atom, e in monomial)
        for value, monomial, word in expr
    )


def _is_whole_atom(atom: Atom) -> bool:
    if found := matrices.entry_of(atom):
        return found[0].variable.domain.is_discrete
    if atom.kind is Kind.SUM:
        return is_whole(atom.args[0])
    return atom.kind in (Kind.DELTA, Kind.STEP)
