"""Sums and products of any length, and integrals as linear operations.

Whatever is free of the index stands outside, so the sum of x_n' A x_n is tr(A sum x_n x_n').
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable
from dataclasses import replace

from derive.context.domains import INDEX
from derive.symbolic.algebra import factoring, functions, matrices, powers, rebuilding, signs
from derive.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Atom,
    Expr,
    Kind,
    Monomial,
    Variable,
    Word,
    add,
    columns_of,
    depends,
    lift,
    make,
    multiply,
    rows_of,
    separated,
    term,
    transposed,
    whole_part,
)
from derive.symbolic.algebra.workspace import (
    Unsupported,
    current,
    note,
    rank,
    tentatively,
)
from derive.symbolic.rules import Rule

LINEAR = (Kind.SUM, Kind.INTEGRAL)
_MOST_WRITTEN_OUT = 12


def index_over(low: Expr, high: Expr | None) -> Variable:
    """A new index; with no `high`, it runs for ever."""
    return Variable("i", INDEX, low=low, high=high)


def count_of(index: Variable) -> Expr | None:
    return None if index.low is None or index.high is None else index.high - index.low + 1


def diagonal(index: Variable, weight: Expr) -> Expr:
    axis = matrices.unit(index(), index.high)
    return total(index, weight * axis * axis.T)


def standard(variable: Variable, place: int) -> Variable:
    """One of a fixed series of variables with the range of `variable`."""
    key = ("bound", place, variable.domain, variable.low, variable.high)
    fresh = replace(variable, name=f"#{place}")
    found: Variable = current().memo.setdefault((*key, variable.rows, variable.columns), fresh)
    return found


def _binder(kind: Kind, variable: Variable, body: Expr) -> Expr:
    """The atom, with the first standard variable that is not in use."""
    taken = body.free - {variable}
    options = (standard(variable, place) for place in itertools.count())
    bound = next(option for option in options if option not in taken)
    if bound is not variable:
        body = rebuilding.renamed(body, variable, bound)
        # Which way round a sum is written can change with the name of its variable.
        if kind in LINEAR and list(body.terms.values()) != [1]:
            return add(_linear(kind, bound, summand) for summand in body.summands())
    return oriented(kind, bound, body)


def oriented(kind: Kind, tag: Hashable, body: Expr, *more: Expr) -> Expr:
    """The atom of a linear operation, which is one for a body and for its transpose."""
    rows, columns = body.shape
    is_turned = rows is None or (columns is not None and rank(body.T) < rank(body))
    if is_turned and not body.is_scalar:
        return make(kind, tag, (body.T, *more), columns, rows).T
    return make(kind, tag, (body, *more), rows, columns, symmetric=body == body.T)


def opened(atom: Atom, fresh: Variable | None = None) -> tuple[Variable, Expr]:
    fresh = fresh or replace(atom.variable)
    return fresh, rebuilding.renamed(atom.args[0], atom.variable, fresh)


def opened_letter(word: Word, place: int, fresh: Variable | None = None) -> tuple[Variable, Expr]:
    """The index of the sum at `place`, and the word with the body of that sum there."""
    atom, turned = word[place]
    index, body = opened(atom, fresh)
    before, after = matrices.spelled(word[:place]), matrices.spelled(word[place + 1 :])
    return index, before * (body.T if turned else body) * after


def binders_in(summand: Expr) -> list[Atom]:
    """The sums and integrals in which a term is linear, or a polynomial."""
    _, monomial, word = next(iter(summand))
    found = [atom for atom, _ in word]
    for atom, exponent in monomial:
        if isinstance(exponent, int) and exponent > 0:
            found += [a for a, _ in atom.word] if atom.kind is Kind.TRACE else [atom]
    return [atom for atom in found if atom.kind in LINEAR]


def opened_term(
    summand: Expr, binder: Atom, fresh: Variable | None = None
) -> tuple[Variable, Expr]:
    """A term with the rest of it taken under one of its `binders_in`."""
    value, monomial, word = next(iter(summand))
    for place, (atom, _) in enumerate(word):
        if atom is binder:
            index, body = opened_letter(word, place, fresh)
            return index, term(monomial) * body * value
    for atom, exponent in monomial:
        letters = [a for a, _ in atom.word] if atom.kind is Kind.TRACE else [atom]
        if binder in letters and isinstance(exponent, int) and exponent > 0:
            if atom is binder:
                index, body = opened(atom, fresh)
            else:
                index, body = opened_letter(atom.word, letters.index(binder), fresh)
            return index, summand * powers.raised(atom, -1) * matrices.trace(body)
    raise Unsupported("a term is not linear in a sum")


def opened_around(summand: Expr, variable: Variable) -> tuple[Kind, Variable, Expr] | None:
    """A term taken under a sum or integral whose body has `variable`."""
    for binder in binders_in(summand):
        if variable in binder.free and not any(variable in e.free for e in binder.variable.limits):
            return binder.kind, *opened_term(summand, binder)
    return None


def closed(kind: Kind, variable: Variable, body: Expr) -> Expr:
    if kind is Kind.INTEGRAL:
        return add(_linear(kind, variable, summand) for summand in body.summands())
    return total(variable, body) if kind is Kind.SUM else product(variable, body)


def values_of(index: Variable) -> list[Expr] | None:
    """The values of an index that takes only a few."""
    count = count_of(index)
    if count is None or index.low is None or count.constant is None:
        return None
    places = range(max(whole_part(count), 0))
    return [index.low + k for k in places] if count.constant <= _MOST_WRITTEN_OUT else None


def _written_out(index: Variable, body: Expr) -> list[Expr] | None:
    note(Rule.SUMS)
    if (places := values_of(index)) is not None:
        return [rebuilding.substituted(body, index, place) for place in places]
    if (count := count_of(index)) is not None and not signs.level(count):
        raise Unsupported("a range may run backwards")
    return None


def total(index: Variable, body: Expr) -> Expr:
    if (terms := _written_out(index, body)) is not None:
        return add(terms)
    parts = []
    for summand in body.summands():
        if (collapsed := _collapsed(index, summand)) is not None:
            parts.append(collapsed)
            continue
        moved, inner, added, removed = _standard_range(index, summand)
        parts += [_linear(Kind.SUM, moved, part) for part in inner.summands()]
        parts += [*added, *(-part for part in removed)]
    return add(parts)


def product(index: Variable, body: Expr) -> Expr:
    if (factors := _written_out(index, body)) is not None:
        return multiply(factors)
    count = count_of(index)
    if count is None or not body.is_scalar:
        raise Unsupported("the product is infinite, or of arrays")
    scale, powers_of = factoring.factored(body)
    result = lift(scale) ** count
    for atom, exponent in powers_of.items():
        if not depends((atom, exponent), index):
            result = result * powers.raised(atom, exponent * count)
        elif index not in atom.free:
            summed = total(index, lift(exponent))
            result = result * (
                powers.exp(summed) if atom.kind is Kind.E else powers.raised(atom, summed)
            )
        elif signs.level(powers.raised(atom, 1)) == signs.POSITIVE:
            result = result * powers.exp(total(index, powers.log_of(atom) * exponent))
        else:
            outer, inner = (exponent, 1) if isinstance(exponent, int) else (1, exponent)
            moved, factor, added, removed = _standard_range(index, powers.raised(atom, inner))
            if removed:  # one of them may be zero
                moved, factor, added = index, powers.raised(atom, inner), []
            result = result * (_binder(Kind.PRODUCT, moved, factor) * multiply(added)) ** outer
    return result


def _collapsed(index: Variable, summand: Expr) -> Expr | None:
    """The one term that a Kronecker delta leaves."""
    for atom, exponent in next(iter(summand))[1]:
        slope = atom.args[0].terms.get(next(iter(index().terms))) if atom.kind is Kind.DELTA else 0
        if slope and exponent == 1:
            place = index() - atom.args[0] / slope
            if index not in place.free and signs.is_whole(place):
                gaps = [place - index.low if index.low is not None else None]
                gaps.append(index.high - place if index.high is not None else None)
                inside = multiply(1 - functions.step(-gap) for gap in gaps if gap is not None)
                if inside == ONE:
                    return rebuilding.substituted(summand, index, place)
                with tentatively():
                    return (
                        inside * rebuilding.substituted(summand, index, place) if inside else ZERO
                    )
    return None


def _standard_range(index: Variable, body: Expr) -> tuple[Variable, Expr, list[Expr], list[Expr]]:
    """The body over a range such as 1 to N or k + 1 to N, and the terms to add and to remove."""
    low, high = index.low, index.high
    if low is None or high is None or index not in body.free:
        return index, body, [], []
    atoms = body.walk()
    scripts = [s for a in atoms if a.kind in (Kind.SYMBOL, Kind.UNIT) for s in a.args]
    shift = whole_part(min((s.offset for s in scripts if s - s.offset == index()), default=0))
    first, beyond = whole_part(low) + shift, whole_part(high) + shift
    last = high + shift - beyond
    for atom in atoms:  # the entries of a vector stop at its length
        if (
            atom.kind is Kind.UNIT
            and index in atom.free
            and atom.rows
            and (gap := (high + shift - atom.rows).constant) is not None
        ):
            last, beyond = atom.rows, int(gap)
    if (first, beyond, shift) == (1, 0, 0) or abs(first) + abs(beyond) > _MOST_WRITTEN_OUT:
        return index, body, [], []
    start = low - whole_part(low)
    added = [*(start + k for k in range(first, 1)), *(last + k + 1 for k in range(beyond))]
    removed = [*(start + k for k in range(1, first)), *(last - k for k in range(-beyond))]
    moved = replace(index, low=start + 1, high=last)
    try:
        with tentatively():
            inner, *ends = (
                rebuilding.substituted(body, index, place - shift)
                for place in (moved(), *added, *removed)
            )
    except Unsupported:
        return index, body, [], []
    if not signs.level(last - start):
        return index, body, [], []
    return moved, inner, ends[: len(added)], ends[len(added) :]


def _linear(kind: Kind, variable: Variable, summand: Expr) -> Expr:
    """The sum or integral of one term."""
    if kind is Kind.SUM:
        value, monomial, word = next(iter(summand))
        outside, inside = separated(monomial, variable)
        if (found := _known_sum(variable, inside, word)) is not None:
            return outside * found * value
    return linear(summand, frozenset({variable}), lambda core: _binder(kind, variable, core))


def linear(summand: Expr, moving: frozenset[Variable], operation: Callable[[Expr], Expr]) -> Expr:
    """A linear `operation` on a term, applied only to the part that has the `moving` variables."""
    value, monomial, word = next(iter(summand))
    outside, inside = separated(monomial, *moving)
    inside, cycle, is_trace = _inward(moving, inside, word)
    places = [k for k, (atom, _) in enumerate(cycle) if moving & atom.free]
    start, end = (places[0], places[-1] + 1) if places else (0, 0)
    core = operation(term(inside) * matrices.spelled(cycle[start:end]))
    result = matrices.spelled(cycle[:start]) * core * matrices.spelled(cycle[end:])
    return outside * (matrices.trace(result) if is_trace else result) * value


def _inward(
    moving: frozenset[Variable], inside: Monomial, word: Word
) -> tuple[Monomial, Word, bool]:
    """A trace as letters, so that its constant ones can leave; and whether to trace again."""
    traces = [factor for factor in inside if factor[0].kind is Kind.TRACE]
    if len(traces) != 1 or traces[0][1] != 1:
        return inside, word, False
    letters = traces[0][0].word
    if any(atom.kind is Kind.UNIT and moving & atom.free for atom, _ in (*letters, *word)):
        return inside, word, False
    rest = tuple(factor for factor in inside if factor is not traces[0])

    def span(option: Word) -> tuple[bool, int, bool]:
        places = [k for k, (atom, _) in enumerate(option) if moving & atom.free]
        return places[0] > 0, places[-1], rows_of(option[0]) is None

    if not word:
        return rest, min(matrices.rotations(letters), key=span), True
    if rows_of(letters[0]) is None and moving & word[-1][0].free and not columns_of(word[-1]):
        return rest, word + min(letters, transposed(letters), key=span), False
    return inside, word, False


def _known_sum(index: Variable, inside: Monomial, word: Word) -> Expr | None:
    body, count = term(inside, word), count_of(index)
    if count is None or index.low is None:
        return None
    if index not in body.free:
        return body * count
    if len(inside) == 1 and inside[0][0].tag is index and inside[0][0].kind is Kind.SYMBOL:
        degree, rest = inside[0][1], term((), word)
        if isinstance(degree, int) and 0 < degree <= _MOST_WRITTEN_OUT and index not in rest.free:
            return _of_powers(index.low, index.low + count, degree) * rest
    atom = term(inside).atom
    is_whole_range = index.low == ONE and not any(index in a.free for a, _ in word)
    if is_whole_range and atom is not None and (found := matrices.entry_of(atom)):
        places, family = (*found[0].args, *found[1]), found[0].variable
        is_last = places[-1:] == (index(),) and not any(index in p.free for p in places[:-1])
        if is_last and family.length == count:
            return term((), word)
    return _resolution_of_identity(index, inside, word) or _swapped(index, inside, word)


def _of_powers(first: Expr, beyond: Expr, degree: int) -> Expr:
    """The sum of k^degree, from the telescoping of (k + 1)^(degree + 1) - k^(degree + 1)."""
    totals: list[Expr] = []
    for order in range(1, degree + 2):
        known = add(total * math.comb(order, k) for k, total in enumerate(totals))
        totals.append((beyond**order - first**order - known) / order)
    return totals[-1]


def _resolution_of_identity(index: Variable, inside: Monomial, word: Word) -> Expr | None:
    """The sum of e_k e_k' is the identity, wherever in a term the two stand."""
    if any(a.kind is not Kind.TRACE or not isinstance(e, int) or e < 0 for a, e in inside):
        return None
    letters = [*word, *(x for a, e in inside if isinstance(e, int) for x in a.word * min(e, 3))]
    moving = [atom.value for atom, _ in letters if index in atom.free]
    axis = matrices.unit(index(), index.high)
    if index.low != ONE or moving != [axis, axis]:
        return None
    first, second = (Variable(name, rows=index.high) for name in "uv")
    both = rebuilding.replaced(term(inside, word), next(axis.atoms()), first() + second())
    mixed = add(part for part in both.summands() if {first, second} <= part.free)
    return matrices.contracted(mixed, first, second, matrices.identity(index.high)) / 2


def _swapped(index: Variable, inside: Monomial, word: Word) -> Expr | None:
    """A double sum with the outer one done first, if that one has a closed form."""
    body = term(inside, word)
    inner = [b for b in binders_in(body) if b.kind is Kind.SUM and index in b.free]
    if len(inner) != 1 or inner[0].variable.high is None:
        return None
    if any(index in end.free for end in inner[0].variable.limits):
        return None
    other, opened_body = opened_term(body, inner[0])
    parts = []
    for value, monomial, letters in opened_body:
        outside, moving = separated(monomial, index)
        found = _collapsed(index, term(moving, letters)) or _known_sum(index, moving, letters)
        if found is None:
            return None
        parts.append(outside * found * value)
    return total(other, add(parts))
