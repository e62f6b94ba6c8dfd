"""Expectations under a law that is not stated: linear, and nothing more."""

from __future__ import annotations

from derive.symbolic.algebra import sums
from derive.symbolic.algebra.terms import Average, Expr, Kind, add, multiply, term
from derive.symbolic.algebra.workspace import note, rank
from derive.symbolic.rules import Rule


def mean(average: Average, body: Expr, *values: Expr) -> Expr:
    note(Rule.EXPECTATION)
    return add(_of_term(average, summand, values) for summand in body.summands())


def _of_term(average: Average, summand: Expr, values: tuple[Expr, ...]) -> Expr:
    random = average.random & summand.free
    if not random:
        return summand
    for variable in sorted(random, key=rank):
        if found := sums.opened_around(summand, variable):
            kind, index, body = found
            if kind is Kind.SUM and index.high is not None:
                return sums.total(index, mean(average, body, *values))
    if (inner := _without_condition(average, summand)) is not None:
        return mean(average, inner, *values)
    own = Average(average.measure, random, average.given)
    return sums.linear(summand, random, lambda core: sums.oriented(Kind.MEAN, own, core, *values))


def _without_condition(average: Average, summand: Expr) -> Expr | None:
    """The tower rule: E[h(y) E[g | y]] is E[h(y) g]."""
    value, monomial, word = next(iter(summand))
    for atom, exponent in (*monomial, *((a, 1) for a, _ in word)):
        inner = atom.tag
        if not isinstance(inner, Average) or exponent != 1 or average.given:
            continue
        is_plain = atom.args[1:] == tuple(variable() for variable in inner.given)
        others = [a for a, _ in (*monomial, *word) if a is not atom]
        known = {variable for a in others for variable in a.free} | term(monomial).free
        is_measurable = known & average.random <= set(inner.given)
        is_covered = inner.random | set(inner.given) <= average.random
        if (
            inner.measure == average.measure
            and is_plain
            and is_measurable
            and is_covered
            and len(others) == len(monomial) + len(word) - 1
        ):
            body = atom.args[0]
            scalars = term(factor for factor in monomial if factor[0] is not atom) * value
            letters = [
                (body.T if t else body) if a is atom else term((), ((a, t),)) for a, t in word
            ]
            return scalars * (body if body.is_scalar else term()) * multiply(letters)
    return None
