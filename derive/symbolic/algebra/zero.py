"""Decides that an expression is zero. The answer no means only that no reason was found."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress

from derive.symbolic.algebra import (
    blocks,
    equations,
    factoring,
    functions,
    inverses,
    matrices,
    outward,
    powers,
    rebuilding,
    signs,
    sums,
    words,
)
from derive.symbolic.algebra.terms import ONE, ZERO, Atom, Expr, Kind, add, lift, term
from derive.symbolic.algebra.workspace import (
    Undefined,
    Unsupported,
    current,
    note,
    questioned,
    searching,
    tentatively,
)
from derive.symbolic.rules import Rule

_DEPTH = 24
_COMPARED = frozenset(Kind) - {Kind.SYMBOL, Kind.UNIT, Kind.BASE, Kind.SUM, Kind.INTEGRAL}

# Gives expressions that are all zero only if its argument is, or None if it does not apply.
Method = Callable[[Expr], list[Expr] | None]


def is_zero(expr: Expr) -> bool:
    return not expr or (expr.constant is None and _vanishes(expr))


@searching(False, _DEPTH)
def _vanishes(expr: Expr) -> bool:
    numerator = factoring.together(expr)[0]
    if not numerator:
        return True
    for method in _METHODS:
        try:
            # A branch that is not taken may divide by zero, so cases come before denominators go.
            goals = method(expr if method in _BEFORE_DIVISORS else numerator)
            if goals is not None and not _is_circular(goals):
                return all(map(is_zero, goals))
        except Unsupported as error:
            if isinstance(error, Undefined) and method in _BEFORE_DIVISORS:
                return False  # a divisor is zero in some case, and there any numerator may be
    return False


def _is_circular(goals: list[Expr]) -> bool:
    return any(goal in questioned(_vanishes) for goal in goals)


def _changed(new: Expr, old: Expr) -> list[Expr] | None:
    return None if new == old else [new]


def _by_equations(expr: Expr) -> list[Expr] | None:
    return _changed(equations.applied(expr), expr)


def _by_multiple(expr: Expr) -> list[Expr] | None:
    """A multiple of a cited equation that could not be solved for anything."""
    for cited in equations.unsolved(expr):
        if cited.is_scalar and expr.is_scalar:
            ours, theirs = factoring.factored(expr)[1], factoring.factored(cited)[1]
            # One of the factors of the equation is zero, and it is not known which.
            open_ = [a for a in theirs if not inverses.is_invertible(powers.raised(a, 1))]
            if open_ and all(signs.evident(lift(ours.get(a, 0))) == signs.POSITIVE for a in open_):
                note(Rule.LEMMA)
                return []
    return None


def simplified(expr: Expr) -> Expr:
    """`expr` with its products of matrices reduced by all that is known of them."""
    return words.reduced(expr, tuple(c for c in equations.unsolved(expr) if not c.is_scalar))


def _by_words(expr: Expr) -> list[Expr] | None:
    return _changed(simplified(expr), expr)


def _visible(expr: Expr) -> list[Atom]:
    """The atoms that have one value: those with no variable that a sum in `expr` binds."""
    return [atom for atom in expr.walk() if atom.free <= expr.free]


def _by_cases(expr: Expr) -> list[Expr] | None:
    tests = [a for a in _visible(expr) if a.kind in (Kind.DELTA, Kind.STEP)]
    if not tests:
        return None
    if any(atom.kind is Kind.STEP for atom in tests) and (signed := _by_signs(expr)):
        return signed
    test = min(tests, key=lambda atom: atom.kind is Kind.STEP)
    note(Rule.CASES)
    with tentatively():
        holds, fails = (rebuilding.replaced(expr, test, value) for value in (ONE, ZERO))
        return [_where_zero(holds, test.args[0]) if test.kind is Kind.DELTA else holds, fails]


def _where_zero(expr: Expr, difference: Expr) -> Expr:
    """`expr` where `difference` is zero, if that fixes a symbol."""
    symbols = [a for a in difference.atoms() if a.kind is Kind.SYMBOL]
    for atom in sorted(symbols, key=lambda a: (a.variable.domain.kind == "size", -a.serial)):
        slope = difference.terms.get(next(iter(atom.value.terms)))
        if slope and atom not in (value := atom.value - difference / slope).walk():
            return rebuilding.replaced(expr, atom, value)
    return expr


def _by_signs(expr: Expr) -> list[Expr] | None:
    """An absolute value is its argument or minus that."""
    for atom in sorted(set(expr.atoms()), key=lambda atom: atom.serial):
        exponents = [e for _, monomial, _ in expr for a, e in monomial if a is atom]
        if atom.kind is Kind.ABS and all(isinstance(exponent, int) for exponent in exponents):
            inner = atom.args[0]
            with_sign = powers.absolute(inner)
            if with_sign == atom.value:
                with_sign = inner * (functions.step(inner) * 2 - 1)
            return [_at_top(expr, atom, with_sign)]
    return None


def _at_top(expr: Expr, atom: Atom, value: Expr) -> Expr:
    return add(
        term((f for f in monomial if f[0] is not atom), word)
        * value ** dict(monomial).get(atom, 0)
        * scale
        for scale, monomial, word in expr
    )


def _by_values(expr: Expr) -> list[Expr] | None:
    """A symbol that takes few values is given each in turn."""
    for atom in _visible(expr):
        if found := matrices.entry_of(atom):
            domain = found[0].variable.domain
            values = (0, 1) if domain.kind == "one_hot" else domain.values
            if values and atom.value.is_scalar:
                note(Rule.CASES)
                with tentatively():
                    return [rebuilding.replaced(expr, atom, lift(int(value))) for value in values]
    return None


def _by_division(expr: Expr, *, of_numbers: bool = False) -> list[Expr] | None:
    """Each block, once every array is written in blocks."""
    division = blocks.partitions(expr)
    if not of_numbers and not any(map(blocks.parts_of, expr.walk())):
        return None
    divided = blocks.divided(expr, division)
    rows, columns = (division.get(size, (size,)) for size in expr.shape)
    goals = [cell for row in blocks.cells(divided, rows, columns) for cell in row]
    return None if goals == [expr] else goals


def _by_equal_atoms(expr: Expr) -> list[Expr] | None:
    """Two atoms that are written differently and have one value."""
    for old, new in _equal_pairs(expr):
        return [rebuilding.replaced(expr, old, new)]
    return None


def _equal_pairs(expr: Expr) -> Iterator[tuple[Atom, Expr]]:
    atoms = [atom for atom in _visible(expr) if atom.kind in _COMPARED and atom.args]
    for first, second in itertools.combinations(atoms, 2):
        is_alike = (first.kind, first.tag, first.rows) == (second.kind, second.tag, second.rows)
        if is_alike and len(first.args) == len(second.args) and first not in second.value.walk():
            pairs = list(zip(first.args, second.args, strict=True))
            if all(a.shape == b.shape and _may_be_equal(a, b) and is_zero(a - b) for a, b in pairs):
                yield second, first.value
            elif (
                first.kind in (Kind.DET, Kind.INVERSE)
                and pairs[0][0].shape == pairs[0][1].shape
                and first.args[0] != first.args[0].T
                and is_zero(first.args[0].T - second.args[0])
            ):
                yield second, first.value.T


def _may_be_equal(first: Expr, second: Expr) -> bool:
    """A quick look, which spares most pairs the full test."""
    return bool(current().relations or first.free & second.free or not first.free | second.free)


def _by_equal_bases(expr: Expr) -> list[Expr] | None:
    """Two bases of roots or symbolic powers that have one value."""
    bases = {a for _, monomial, _ in expr for a, e in monomial if not isinstance(e, int) and a.free}
    for first, second in itertools.combinations(sorted(bases, key=lambda a: a.serial), 2):
        one, other = powers.raised(first, 1), powers.raised(second, 1)
        if _may_be_equal(one, other) and is_zero(one - other):
            return [_at_top(expr, second, first.value)]
    return None


def _by_equal_exponents(expr: Expr) -> list[Expr] | None:
    """Two exponents of one base that differ by a number."""
    exponents: dict[Atom, dict[Expr, None]] = {}
    for _, monomial, _ in expr:
        for atom, exponent in monomial:
            if isinstance(exponent, Expr):
                exponents.setdefault(atom, {ZERO: None})[exponent - exponent.offset] = None
    for atom, found in exponents.items():
        for first, second in itertools.combinations(found, 2):
            gap = _constant_value(second - first)
            if gap is not None:
                return [add(_shifted(part, atom, second, first + gap) for part in expr.summands())]
    return None


def _constant_value(expr: Expr) -> Expr | None:
    cancelled = factoring.cancelled(expr)
    return cancelled if cancelled.constant is not None else ZERO if is_zero(expr) else None


def _shifted(summand: Expr, atom: Atom, old: Expr, new: Expr) -> Expr:
    value, monomial, word = next(iter(summand))
    exponent = lift(dict(monomial).get(atom, 0))
    if exponent - exponent.offset != old:
        return summand
    rest = term((factor for factor in monomial if factor[0] is not atom), word)
    return rest * powers.raised(atom, new + exponent.offset) * value


def _by_logarithms(expr: Expr) -> list[Expr] | None:
    """Two positive products are equal if their logarithms are."""
    if len(expr.terms) != 2 or not expr.is_scalar:
        return None
    first, second = expr.summands()
    ratio = -first / second
    if all(isinstance(exponent, int) for _, monomial, _ in ratio for _, exponent in monomial):
        return None
    is_positive = signs.evident(ratio) == signs.POSITIVE
    return [] if is_positive and is_zero(powers.log(ratio)) else None


def _by_telescoping(expr: Expr) -> list[Expr] | None:
    """Two sums whose terms are the same but for a shift by one."""
    totals = [a for a in _visible(expr) if a.kind is Kind.SUM and a.value.is_scalar]
    for first, second in itertools.permutations(totals, 2):
        low, high, last = first.variable.low, first.variable.high, second.variable.high
        if low is None or high is None or last is None or low != second.variable.low:
            continue
        if (extra := (last + 1 - high).constant) not in (0, 1, 2) or not signs.evident(high - low):
            continue
        inner = sums.index_over(low, high - 1)()
        with suppress(Unsupported), tentatively():
            if _term_of(first, inner + 1) == _term_of(second, inner):
                ends = add(_term_of(second, high + k) for k in range(int(extra or 0)))
                return [
                    rebuilding.replaced(expr, first, _term_of(first, low) + second.value - ends)
                ]
    return None


def _term_of(total: Atom, place: Expr) -> Expr:
    index, body = sums.opened(total)
    return rebuilding.substituted(body, index, place)


def _by_hot_place(expr: Expr) -> list[Expr] | None:
    """A one-of-K vector is the unit vector at some place."""

    def change(atom: Atom) -> Expr | None:
        variable = atom.variable if atom.kind is Kind.SYMBOL else None
        if (
            variable is None
            or variable.domain.kind != "one_hot"
            or not variable.length
            or variable.columns
        ):
            return None
        place = current().memo.setdefault(("hot", variable), sums.index_over(ONE, variable.length))
        if variable.rows:
            return matrices.unit(place(*atom.args), variable.rows)
        return functions.delta(place(*atom.args[:-1]) - atom.args[-1]) if atom.args else None

    hot = frozenset(variable for variable in expr.free if variable.domain.kind == "one_hot")
    return _changed(rebuilding.rewritten(expr, change, hot), expr)


def _by_sums(expr: Expr) -> list[Expr] | None:
    expr = outward.without_divisors(expr)
    lengths = frozenset(a.rows for a in expr.walk() if a.kind is Kind.UNIT and a.rows)
    if not outward.has_sums(expr):
        return None
    note(Rule.SUMS)
    kept = outward.enclosed(expr)
    if kept and (body := outward.under_sums(expr, kept=kept)) is not None and is_zero(body):
        return []
    body = outward.under_sums(expr)
    if body is not None and (not lengths or is_zero(body)):
        return [body]
    if not expr.is_scalar:
        places = [sums.index_over(ONE, size)() for size in expr.shape if size]
        return [matrices.entry(expr, *places)]
    body = outward.under_sums(expr, lengths)
    return None if body is None else [body]


_METHODS: tuple[Method, ...] = (
    _by_equations,
    _by_hot_place,
    _by_cases,
    _by_division,
    _by_words,
    _by_equal_atoms,
    _by_equal_bases,
    _by_equal_exponents,
    _by_multiple,
    _by_telescoping,
    _by_logarithms,
    _by_sums,
    _by_values,
    _by_signs,
    lambda expr: _by_division(expr, of_numbers=True),
)
_BEFORE_DIVISORS = (_by_equations, _by_hot_place, _by_cases)
