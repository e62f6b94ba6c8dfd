"""Sums in closed form: a polynomial times a binomial, exponential or geometric term."""

from __future__ import annotations

from contextlib import suppress

from derive.symbolic.algebra import (
    derivatives,
    factoring,
    functions,
    inverses,
    powers,
    rebuilding,
    signs,
    sums,
)
from derive.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Expr,
    Kind,
    Monomial,
    Variable,
    add,
    lift,
    multiply,
    separated,
    term,
    whole_part,
)
from derive.symbolic.algebra.workspace import Unsupported, current, note
from derive.symbolic.calculus.kernels import require, require_positive
from derive.symbolic.rules import Axiom, Rule

_MOST_END_TERMS = 6
_HIGHEST_DEGREE = 8


def summation(index: Variable, body: Expr) -> Expr:
    count = sums.count_of(index)
    if count is not None and (count.constant is not None or not signs.level(count)):
        return sums.total(index, body)
    parts, others = [], []
    for summand in body.summands():
        value, monomial, word = next(iter(summand))
        outside, inside = separated(monomial, index)
        with suppress(Unsupported):
            require(inside and index not in term((), word).free)
            parts.append(outside * _closed_form(index, inside) * term((), word) * value)
            continue
        others.append(summand)
    return add(parts) + sums.total(index, add(others))


def _closed_form(index: Variable, inside: Monomial) -> Expr:
    place = index()
    degree, ratios, factorials = 0, [], []
    for atom, exponent in inside:
        if atom.value == place and isinstance(exponent, int) and 0 < exponent <= _HIGHEST_DEGREE:
            degree = exponent
        elif atom.tag == "gamma" and exponent == -1:
            factorials.append(atom.args[0] - 1)
        else:
            slope = lift(exponent) / place
            require(index not in atom.free | slope.free)
            ratios.append(powers.exp(slope) if atom.kind is Kind.E else powers.raised(atom, slope))
    ratio = factoring.cancelled(multiply(ratios))
    require(factorials or ratio != ONE)
    unknown = Variable("ratio", low=ZERO if signs.level(ratio) == signs.POSITIVE else None)
    total, last = _generating(index, factorials, unknown, ratio)
    for _ in range(degree):
        total = derivatives.derivative(total, unknown) * unknown()
    return rebuilding.substituted(total, unknown, ratio) - _left_out(index, term(inside), last)


def _generating(
    index: Variable, factorials: list[Expr], unknown: Variable, ratio: Expr
) -> tuple[Expr, Expr | None]:
    """The sum from 0 of r^k over the factorials, as a function of r, and where it ends."""
    place, point = index(), unknown()
    if len(factorials) == 2 and place in factorials:
        last = add(factorials)
        require(index not in last.free and signs.is_whole(last) and signs.level(last))
        note(Axiom.BINOMIAL_THEOREM)
        return (1 + point) ** last / functions.factorial(last), last
    if factorials:
        require(factorials == [place])
        note(Axiom.EXPONENTIAL_SERIES)
        return powers.exp(point), None
    note(Rule.SUMS)
    if index.high is None:
        require_positive(1 - ratio, 1 + ratio)
        return (1 - point) ** -1, None
    require(_may_divide(1 - ratio))
    return (1 - point ** (index.high + 1)) / (1 - point), index.high


def _may_divide(divisor: Expr) -> bool:
    """Whether its zeros are excluded, or else are covered by continuity."""
    space = current()
    written = {value for value, is_tentative in space.divisors if not is_tentative}
    if written & {divisor, -divisor} or inverses.is_invertible(divisor):
        return True
    is_discrete = any(variable.domain.is_discrete for variable in divisor.free)
    return not (is_discrete or space.relations or space.ends_matter)


def _left_out(index: Variable, body: Expr, last: Expr | None) -> Expr:
    """The terms from 0 to `last` that are outside the range of `index`."""
    require((last is None) == (index.high is None) and index.low is not None)
    before = (index.low or ZERO).constant
    after = 0 if last is None or index.high is None else (last - index.high).constant
    require(all(count is not None and 0 <= count <= _MOST_END_TERMS for count in (before, after)))
    places = [*map(lift, range(whole_part(before or 0)))]
    places += [(last or ZERO) - k for k in range(whole_part(after or 0))]
    return add(rebuilding.substituted(body, index, place) for place in places)
