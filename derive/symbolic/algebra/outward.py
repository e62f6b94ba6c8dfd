"""An expression as one multiple sum, whose body can then be examined for every index at once."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterator
from dataclasses import replace

from derive.symbolic.algebra import matrices, powers, rebuilding, signs, sums
from derive.symbolic.algebra.terms import (
    ONE,
    Atom,
    Expr,
    Kind,
    Variable,
    add,
    columns_of,
    multiply,
    term,
)
from derive.symbolic.algebra.workspace import Unsupported, note
from derive.symbolic.rules import Axiom

_MOST_INDICES = 4
Used = dict[Hashable, int]  # how many indices of each range a term has taken


def has_sums(expr: Expr) -> bool:
    return any(sums.binders_in(summand) for summand in expr.summands())


def enclosed(expr: Expr) -> frozenset[Atom]:
    """The sums that also stand where they cannot be opened, as under a logarithm."""
    holders = (a for a in expr.walk() if a.kind not in (*sums.LINEAR, Kind.TRACE))
    inside = (atom for holder in holders for arg in holder.args for atom in arg.walk())
    return frozenset(atom for atom in inside if atom.kind in sums.LINEAR)


def _range(kind: Kind, variable: Variable) -> Hashable:
    return kind, sums.standard(variable, 0)


class Opening:
    """Opens the sums of many terms with the same indices.

    Products over the `lengths` are written out in entries, and the sums that are `kept` stay shut.
    """

    def __init__(self, lengths: frozenset[Expr], kept: frozenset[Atom]) -> None:
        self.lengths, self.kept = lengths, kept
        self.indices: dict[Hashable, list[Variable]] = {}
        self.volumes: dict[Hashable, Variable] = {}

    def _next(self, kind: Kind, like: Variable, used: Used) -> tuple[Variable, Used]:
        key = _range(kind, like)
        pool, place = self.indices.setdefault(key, []), used.get(key, 0)
        if place >= _MOST_INDICES:
            raise Unsupported("a term has too many sums")
        if place == len(pool):
            pool.append(replace(like, name=f"i{place}"))
        return pool[place], used | {key: place + 1}

    def terms(self, expr: Expr, used: Used) -> Iterator[tuple[Expr, Used]]:
        taken = {index for pool in self.indices.values() for index in pool}
        for summand in expr.summands():
            binders = [
                binder
                for binder in sums.binders_in(summand)
                if binder not in self.kept
                and all(taken.isdisjoint(end.free) for end in binder.variable.limits)
            ]
            if binders:
                index, more = self._next(binders[0].kind, binders[0].variable, used)
                yield from self.terms(sums.opened_term(summand, binders[0], index)[1], more)
            elif found := self._in_entries(summand, used):
                yield from self.terms(*found)
            else:
                yield summand, used

    def _in_entries(self, summand: Expr, used: Used) -> tuple[Expr, Used] | None:
        """A term with the sum of e_k e_k' put between two neighbours in one of its traces."""
        for atom, exponent in next(iter(summand))[1]:
            if atom.kind is not Kind.TRACE or not isinstance(exponent, int) or exponent < 0:
                continue
            for word in matrices.rotations(atom.word):
                size = columns_of(word[-1])
                if size in self.lengths and Kind.UNIT not in (word[0][0].kind, word[-1][0].kind):
                    index, more = self._next(Kind.SUM, sums.index_over(ONE, size), used)
                    cell = matrices.entry(matrices.spelled(word), index(), index())
                    return summand * powers.raised(atom, -1) * cell, more
        return None


def under_sums(
    expr: Expr,
    lengths: frozenset[Expr] = frozenset(),
    kept: frozenset[Atom] = frozenset(),
    *,
    is_signed: bool = False,
) -> Expr | None:
    """A body whose sum over all its new indices is `expr`, and which is symmetric in them."""
    opening = Opening(lengths, kept)
    terms = list(opening.terms(expr, {}))
    if not opening.indices:
        return None
    body = add(part * _padding(opening, used, is_signed=is_signed) for part, used in terms)
    for pool in opening.indices.values():
        orders = list(itertools.permutations(pool))
        body = add(_permuted(body, pool, order) for order in orders) / math.factorial(len(pool))
    return body


def _padding(opening: Opening, used: Used, *, is_signed: bool) -> Expr:
    """What makes up for the sums that a term does not have."""
    factors = []
    for key, pool in opening.indices.items():
        index = pool[0]
        count = sums.count_of(index) if index.domain.kind == "index" else None
        if count is None:
            if len(opening.indices) > 1 or len(pool) > 1:
                note(Axiom.INTERCHANGE)
            if is_signed and (len(pool) > used.get(key, 0) or not _is_forwards(index)):
                raise Unsupported("a constant cannot be taken under an integral")
            # An integral has no count. With an unknown in its place, each power of that vanishes.
            count = opening.volumes.setdefault(key, Variable("volume", low=ONE))()
        elif is_signed and len(pool) > used.get(key, 0) and signs.level(count) < signs.POSITIVE:
            raise Unsupported("a constant cannot be spread over a sum that may be empty")
        factors.append(count ** (used.get(key, 0) - len(pool)))
    return multiply(factors)


def has_terms(expr: Expr) -> bool:
    """Whether no sum or integral in `expr` can be over an empty range."""
    for atom in expr.walk():
        if atom.kind in sums.LINEAR:
            low, high = atom.variable.low, atom.variable.high
            extent = ONE if low is None or high is None else high - low + int(atom.kind is Kind.SUM)
            if signs.evident(extent) < signs.POSITIVE:
                return False
    return True


def _is_forwards(variable: Variable) -> bool:
    low, high = variable.low, variable.high
    return low is None or high is None or bool(signs.evident(high - low))


def _permuted(body: Expr, pool: list[Variable], order: tuple[Variable, ...]) -> Expr:
    moves = {old: new() for old, new in zip(pool, order, strict=True) if old is not new}
    return rebuilding.assigned(body, moves)


def without_divisors(expr: Expr) -> Expr:
    """`expr` times the sums and traces that it is divided by, so that they can be opened."""
    least: dict[Atom, int] = {}
    for _, monomial, _ in expr:
        for atom, exponent in monomial:
            if (
                atom.kind in (*sums.LINEAR, Kind.TRACE)
                and isinstance(exponent, int)
                and exponent < 0
            ):
                least[atom] = min(least.get(atom, 0), exponent)
    return expr * multiply(term([(atom, -exponent)]) for atom, exponent in least.items())
