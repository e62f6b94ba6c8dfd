"""Reduces matrix products by the relations that inverses and cited equations satisfy.

The relations are completed in the manner of Knuth and Bendix, as far as a bound allows. Each rule
follows from them, so stopping early can lose a proof but never makes one.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator

from derive.symbolic.algebra import factoring, inverses, matrices, rebuilding
from derive.symbolic.algebra.terms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Expr,
    Kind,
    Size,
    Word,
    add,
    rows_of,
    transposed,
)
from derive.symbolic.algebra.workspace import current, note, remembered
from derive.symbolic.rules import Rule

Polynomial = dict[Word, Expr]  # its words are not simplified, and the empty one is the identity
_LONGEST_OVERLAP, _MOST_RULES = 10, 120
_MAY_VANISH = frozenset({Kind.DELTA, Kind.STEP, Kind.ABS})


def _order(word: Word) -> tuple[int, tuple[tuple[int, bool], ...]]:
    return len(word), tuple((atom.serial, turned) for atom, turned in word)


def _polynomial(expr: Expr) -> Polynomial:
    groups = expr.by_word().items()
    return {() if not w or w[0][0].kind is Kind.IDENTITY else w: scale for w, scale in groups}


def _expression(polynomial: Polynomial, size: Size) -> Expr:
    return add(
        scale * (matrices.spelled(word) if word else matrices.identity(size))
        for word, scale in polynomial.items()
    )


def _add_to(
    target: Polynomial, source: Polynomial, scale: Expr, left: Word = (), right: Word = ()
) -> None:
    for word, value in source.items():
        key = left + word + right
        target[key] = target.get(key, ZERO) + value * scale


class System:
    """Rules, each of which takes a word to a polynomial in lesser words."""

    def __init__(self, relations: list[Polynomial], *, is_generic: bool) -> None:
        # What holds of inverses for almost all scalars holds for all, by continuity. What a cited
        # equation implies need not, so then a divisor must be known not to vanish.
        self.is_generic = is_generic
        self.rules: dict[Word, Polynomial] = {}
        order = itertools.count()
        queue = [(max(map(len, r)), next(order), r) for r in relations]
        heapq.heapify(queue)
        for _ in range(_MOST_RULES):
            lead = None
            while queue and lead is None:
                lead = self._adopt(heapq.heappop(queue)[2])
            if lead is None:
                return
            for length, relation in self._consequences(lead):
                if length <= _LONGEST_OVERLAP:
                    heapq.heappush(queue, (length, next(order), relation))

    def _adopt(self, relation: Polynomial) -> Word | None:
        relation = self.reduced(relation)
        lead = max(relation, key=_order, default=())
        if not lead or any(atom.kind in _MAY_VANISH for atom in relation[lead].walk()):
            return None
        if not (self.is_generic or inverses.is_invertible(relation[lead])):
            return None
        scale = -(relation.pop(lead) ** -1)
        self.rules[lead] = {word: factoring.cancelled(v * scale) for word, v in relation.items()}
        return lead

    def _consequences(self, lead: Word) -> Iterator[tuple[int, Polynomial]]:
        for other in list(self.rules):
            if other != lead and any(other[k : k + len(lead)] == lead for k in range(len(other))):
                yield 0, self.rules.pop(other) | {other: -ONE}
                continue
            for first, second in dict.fromkeys(((lead, other), (other, lead))):
                for shared in range(1, min(len(first), len(second))):
                    if first[-shared:] == second[:shared]:
                        relation: Polynomial = {}
                        _add_to(relation, self.rules[first], ONE, right=second[shared:])
                        _add_to(relation, self.rules[second], -ONE, left=first[:-shared])
                        yield len(first) + len(second) - shared, relation

    def match(self, word: Word) -> tuple[int, int] | None:
        for start in range(len(word)):
            for end in range(start + 1, min(len(word), start + _LONGEST_OVERLAP) + 1):
                if word[start:end] in self.rules:
                    return start, end
        return None

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        pending, done = dict(polynomial), {}
        while pending:
            current().tick(5 + len(pending))
            word = max(pending, key=_order)
            if not (scale := factoring.cancelled(pending.pop(word))):
                continue
            if found := self.match(word):
                start, end = found
                _add_to(pending, self.rules[word[start:end]], scale, word[:start], word[end:])
            else:
                done[word] = scale
        return done

    def matrix(self, expr: Expr) -> Expr:
        if not any(self.match(word) for word in expr.by_word()):
            return expr
        return _expression(self.reduced(_polynomial(expr)), expr.shape[0])

    def trace(self, atom: Atom) -> Expr | None:
        """A word and its transpose have one trace, so their reductions are averaged."""
        for word in matrices.rotations(atom.word):
            if self.match(word) or self.match(transposed(word)):
                both = (self.reduced({one: ONE}) for one in (word, transposed(word)))
                return add(matrices.trace(_expression(p, rows_of(word[0]))) for p in both) * HALF
        return None


def _relations_of(atom: Atom) -> Iterator[Polynomial]:
    letter: Word = ((atom, False),)
    if atom.kind is Kind.INVERSE:
        for left, right in ((letter, ()), ((), letter)):
            relation: Polynomial = {(): -ONE}
            _add_to(relation, _polynomial(atom.args[0]), ONE, left, right)
            yield relation
    elif atom.kind is Kind.ROOT:
        yield _polynomial(atom.args[0]) | {letter * 2: -ONE}
    elif atom.kind is Kind.TRACE:
        yield {atom.word: ONE, (): -atom.value}
    elif inverses.is_orthogonal(atom):
        yield {transposed(letter) + letter: ONE, (): -ONE}
        if atom.rows == atom.columns:
            yield {letter + transposed(letter): ONE, (): -ONE}


def _is_inert(product: Atom) -> bool:
    """Whether an inner product has no inverse of a sum, by which it might be reduced."""
    return all(a.kind is not Kind.INVERSE or a.args[0].atom for a, _ in product.word)


@remembered
def _system(atoms: tuple[Atom, ...], cited: tuple[Expr, ...]) -> System:
    relations = [r for atom in atoms for r in _relations_of(atom)] + list(map(_polynomial, cited))
    relations += [{transposed(w): v for w, v in r.items()} for r in relations]
    return System(relations, is_generic=not cited)


def reduced(expr: Expr, cited: tuple[Expr, ...]) -> Expr:
    """`expr` with its words and traces reduced; the matrices in `cited` are zero."""
    found = sorted({a for part in (expr, *cited) for a in part.walk()}, key=lambda a: a.serial)
    atoms = tuple(a for a in found if a.kind is not Kind.TRACE and any(_relations_of(a)))
    is_plain = all(
        a.kind is Kind.SYMBOL or (a.kind is Kind.INVERSE and a.args[0].atom) for a in atoms
    )
    if is_plain and not cited:
        return expr  # multiplication has done all that these relations can
    if any(
        rows_of(letter) is None
        for atom in atoms
        for arg in atom.args
        for _, _, w in arg
        for letter in w
    ):
        # With an outer product under an inverse, it matters which words are scalars.
        products = (a for a in found if a.kind is Kind.TRACE and not rows_of(a.word[0]))
        atoms += tuple(filter(_is_inert, products))
    system = _system(atoms, cited)
    result = system.matrix(expr)
    result = rebuilding.rewritten(
        result, lambda a: system.trace(a) if a.kind is Kind.TRACE else None
    )
    if result != expr:
        note(Rule.INVERSES, *[Rule.LEMMA] * bool(cited))
    return result
