"""Equations that may be used in a proof. One with a free index holds for each of its values."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from derive.symbolic.algebra import factoring, inverses, matrices, rebuilding, signs
from derive.symbolic.algebra.terms import Atom, Expr, Kind, Variable, add, term
from derive.symbolic.algebra.workspace import Unsupported, current, note, tentatively
from derive.symbolic.rules import Rule

_MOST_INSTANCES = 27


@dataclass(frozen=True)
class Equation:
    """`atom` equals `value`; with no atom to solve for, `value` is zero."""

    atom: Atom | None
    value: Expr
    indices: tuple[Variable, ...]


def learn(left: Expr, right: Expr, indices: tuple[Variable, ...] = ()) -> None:
    difference = applied(left - right)
    numerator = factoring.together(difference)[0]
    if not numerator or numerator.constant is not None:
        return
    indices = tuple(index for index in indices if index in numerator.free)
    relations = current().relations
    for atom in sorted(set(numerator.atoms()), key=lambda a: _preference(a, left)):
        with suppress(Unsupported):
            if found := _solved(numerator, atom):
                relations.append(Equation(*found, indices))
                return
    relations.append(Equation(None, numerator, indices))
    groups = numerator.by_word()
    product = max(groups, key=len)
    if len(groups) == len(product) == 2 and all(a.rows == a.columns for a, _ in product):
        unit = matrices.identity(product[0][0].rows)
        if (scale := groups.get(next(iter(unit))[2])) is not None and inverses.is_invertible(scale):
            # A square matrix commutes with its inverse.
            swapped = groups[product] * matrices.spelled(product[::-1]) + scale * unit
            relations.append(Equation(None, swapped, indices))


def _preference(atom: Atom, left: Expr) -> tuple[bool, bool, bool, int]:
    is_symbol = atom.kind is Kind.SYMBOL
    is_count = is_symbol and atom.variable.domain.kind in ("size", "index")
    return is_count, atom is not left.atom, is_symbol, -atom.serial


def _solved(expr: Expr, atom: Atom) -> tuple[Atom, Expr] | None:
    if not atom.free or atom.kind in (Kind.UNIT, Kind.DELTA, Kind.STEP):
        return None
    holders = add(part for part in expr.summands() if atom in part.atoms())
    rest = expr - holders
    if atom.value.is_scalar:
        exponents = {dict(monomial)[atom] for _, monomial, _ in holders}
        exponent = exponents.pop()
        if exponents or isinstance(exponent, Expr) or not expr.is_scalar:
            return None
        scale = add(term(f for f in m if f[0] is not atom) * v for v, m, _ in holders)
    else:
        (word, scale), *others = holders.by_word().items()
        if others or len(word) > 1:
            return None
        exponent, rest = 1, rest.T if word[0][1] else rest
    if atom in rest.walk() or atom in scale.walk() or not inverses.is_invertible(scale):
        return None
    value = factoring.cancelled(-rest / scale)
    if exponent not in (1, -1) and not signs.evident(atom.value):
        return None
    value = value ** (1 / Fraction(exponent))
    if atom.kind is Kind.INVERSE and (inner := atom.args[0].atom) and inner not in value.walk():
        atom, value = inner, inverses.inverse(value)
    if strength := signs.level(atom.value):
        signs.know(value, strength)
    return atom, value


def _assignments(equation: Equation, expr: Expr) -> Iterator[dict[Variable, Expr]]:
    """The ways to give the equation's indices the values that are in use in `expr`."""
    if not equation.indices:
        yield {}
        return
    holders = (atom for atom in expr.walk() if atom.kind in (Kind.SYMBOL, Kind.UNIT))
    used = dict.fromkeys(arg for atom in holders for arg in atom.args if arg.free <= expr.free)
    choices = [
        [v for v in used if signs.evident(v - 1) and (i.high is None or signs.evident(i.high - v))]
        for i in equation.indices
    ]
    for values in itertools.islice(itertools.product(*choices), _MOST_INSTANCES):
        yield dict(zip(equation.indices, values, strict=True))


def _change(equation: Equation, atom: Atom) -> Expr | None:
    pattern = equation.atom
    if pattern is None or pattern.kind is not atom.kind:
        return None
    if pattern is atom:
        return equation.value
    if equation.indices and pattern.free - set(equation.indices) <= atom.free:
        for values in _assignments(equation, atom.value):
            with tentatively():
                found = rebuilding.assigned(pattern.value, values)
            if found in (atom.value, atom.value.T):
                value = rebuilding.assigned(equation.value, values)
                return value if found == atom.value else value.T
    return None


def applied(expr: Expr) -> Expr:
    """`expr` with the value of each atom that an equation was solved for."""
    before = expr
    for equation in current().relations:
        if equation.atom is not None and equation.atom.free - set(equation.indices) <= expr.free:
            with suppress(Unsupported):
                expr = rebuilding.rewritten(
                    expr,
                    partial(_change, equation),
                    equation.atom.free - set(equation.indices) or None,
                )
    note(*[Rule.LEMMA] * (expr != before))
    return expr


def unsolved(expr: Expr) -> tuple[Expr, ...]:
    """The instances of the other equations that may bear on `expr`."""
    return tuple(
        found
        for equation in current().relations
        if equation.atom is None and equation.value.free & expr.free
        for values in _assignments(equation, expr)
        if (found := applied(rebuilding.assigned(equation.value, values)))
    )
