"""A scalar as a product of powers of atoms, with each irreducible sum as an atom."""

from __future__ import annotations

import math
from fractions import Fraction

from derive.symbolic.algebra import powers, signs
from derive.symbolic.algebra.terms import (
    ONE,
    Atom,
    Exponent,
    Expr,
    Kind,
    Monomial,
    Rational,
    Term,
    add,
    lift,
    lowered,
    magnitude,
    make,
    multiply,
    term,
    whole_part,
)
from derive.symbolic.algebra.workspace import current, rank, remembered

Factors = dict[Atom, Exponent]
Generator = tuple[Atom, Term]  # an atom to the power of one term of its exponent

# FLINT cannot be interrupted, so it is given only what it factors in a moment.
_MOST_TERMS, _MOST_GENERATORS, _HIGHEST_DEGREE = 300, 30, 40


def together(expr: Expr) -> tuple[Expr, Factors]:
    """A numerator in which no sum has a whole power, and the powers of sums that multiply it."""
    outside: Factors = {}
    while True:
        bases = [
            atom
            for monomial, _ in expr.terms
            for atom, exponent in monomial
            if atom.kind is Kind.BASE and whole_part(exponent)
        ]
        if not bases:
            return expr, outside
        base = max(bases, key=lambda atom: atom.serial)
        groups: dict[int, list[Expr]] = {}
        for value, monomial, word in expr:
            whole = whole_part(dict(monomial).get(base, 0))
            kept = ((a, lowered(e - whole) if a is base else e) for a, e in monomial)
            groups.setdefault(whole, []).append(term((f for f in kept if f[1] != 0), word) * value)
        least = min(groups)
        expr = add(add(parts) * base.args[0] ** (whole - least) for whole, parts in groups.items())
        outside[base] = outside.get(base, 0) + least


def _coordinates(monomial: Monomial) -> dict[Generator, Rational]:
    return {
        (atom, key): value for atom, power in monomial for key, value in lift(power).terms.items()
    }


def _monomial(coordinates: dict[Generator, Rational]) -> Factors:
    factors: Factors = {}
    for (atom, key), value in coordinates.items():
        if value:
            factors[atom] = lowered(Expr({key: value}) + factors.get(atom, 0))
    return factors


def product_of(factors: Factors) -> Expr:
    return multiply(powers.raised(atom, exponent) for atom, exponent in factors.items())


def common_factor(expr: Expr) -> Expr:
    """The greatest product of powers, with a positive rational, that divides every term."""
    points = [_coordinates(monomial) for monomial, _ in expr.terms]
    shared = {
        generator: min((point[generator] for point in points), key=magnitude)
        for generator in points[0]
        if len({point[generator] > 0 if generator in point else None for point in points}) == 1
    }
    values = expr.terms.values()
    scale = Fraction(
        math.gcd(*(v.numerator for v in values)), math.lcm(*(v.denominator for v in values))
    )
    return product_of(_monomial(shared)) * scale


@remembered
def split(expr: Expr) -> tuple[Rational, Factors, list[tuple[Expr, int]]]:
    """A rational, powers of atoms, and irreducible sums with their multiplicities."""
    numerator, outside = together(expr)
    if not numerator:
        return 0, {}, []
    points = [_coordinates(monomial) for monomial, _ in numerator.terms]
    generators = sorted(
        {g for point in points for g in point}, key=lambda g: (g[0].serial, rank(g[1]))
    )
    least = {g: min(point.get(g, 0) for point in points) for g in generators}
    factors = _monomial(least)
    for atom, exponent in outside.items():
        factors[atom] = lowered(factors.get(atom, 0) + exponent)
    if len(points) == 1:
        return numerator.leading, factors, []
    heights = [{g: point.get(g, 0) - least[g] for g in generators} for point in points]
    steps = {
        g: Fraction(1, math.lcm(*(height[g].denominator for height in heights)))
        for g in generators
        if any(height[g] for height in heights)
    }
    degrees = [tuple(int(height[g] / step) for g, step in steps.items()) for height in heights]
    scale, parts = _factor(dict(zip(degrees, numerator.terms.values(), strict=True)))

    def decoded(polynomial: dict[tuple[int, ...], Rational]) -> Expr:
        return add(
            product_of(_monomial({g: s * d for (g, s), d in zip(steps.items(), key, strict=True)}))
            * value
            for key, value in polynomial.items()
        )

    return scale, factors, [(decoded(part), count) for part, count in parts]


def _factor(
    polynomial: dict[tuple[int, ...], Rational],
) -> tuple[Rational, list[tuple[dict[tuple[int, ...], Rational], int]]]:
    count, highest = len(next(iter(polynomial))), max(map(max, polynomial))
    if len(polynomial) > _MOST_TERMS or count > _MOST_GENERATORS or highest > _HIGHEST_DEGREE:
        return 1, [(polynomial, 1)]
    import flint

    current().tick(50)
    scale = math.lcm(*(value.denominator for value in polynomial.values()))
    ring = flint.fmpz_mpoly_ctx.get(("g", count), "lex")
    content, parts = ring.from_dict({k: int(v * scale) for k, v in polynomial.items()}).factor()
    return Fraction(int(content), scale), [
        ({tuple(map(int, key)): int(value) for key, value in part.to_dict().items()}, int(times))
        for part, times in parts
    ]


def factored(expr: Expr) -> tuple[Rational, Factors]:
    """`expr` as one term. A sum whose sign is known is turned so that it is positive."""
    if len(expr.terms) == 1:
        value, monomial, _ = next(iter(expr))
        return value, dict(monomial)
    scale, found, sums = split(expr)
    factors = dict(found)
    for part, count in sums:
        if len(part.terms) < 2:  # as (sqrt(2) g)^2 - g^2 is
            value, inner = factored(part)
        else:
            is_turned = not signs.evident(part) and (signs.evident(-part) or part.leading < 0)
            value = -1 if is_turned else 1
            inner = {base_of(part * value): 1}
        scale *= value**count
        for atom, exponent in inner.items():
            factors[atom] = lowered(factors.get(atom, 0) + exponent * count)
    return scale, {atom: exponent for atom, exponent in factors.items() if exponent != 0}


def base_of(expr: Expr) -> Atom:
    return next(make(Kind.BASE, None, (expr,)).atoms())


def cancelled(expr: Expr) -> Expr:
    """`expr` over one denominator, in lowest terms; an array has each coefficient so."""
    if not any(atom.kind is Kind.BASE for atom in expr.atoms()):
        return expr
    parts = []
    for word, coefficient in expr.by_word().items():
        scale, factors = factored(coefficient)
        parts.append(product_of(factors) * scale * (term((), word) if word else ONE))
    return add(parts)
