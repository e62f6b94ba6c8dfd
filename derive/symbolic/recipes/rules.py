"""The rewritings that a row of a derivation stands for: expand, take logarithms, collect."""

from __future__ import annotations

import itertools
from collections import defaultdict

import sympy
from sympy import Add, Mul, Pow, exp, log

from derive.symbolic.recipes.signs import factored, positive_factors
from derive.symbolic.recipes.terms import (
    ONE,
    ZERO,
    Chain,
    Expr,
    Identity,
    Inverse,
    Letter,
    NoClosedForm,
    Product,
    SquaredNorm,
    Total,
    Trace,
    Transposed,
    apart,
    depends,
    inner,
    is_array,
    links,
    parted,
    shape,
    transposed,
    varying_part,
)

_MOST_TERMS = 400


def logarithm(expr: Expr) -> Expr:
    """The logarithm of a product of positive factors, as a sum."""
    if isinstance(expr, Mul) and not expr.could_extract_minus_sign():
        return Add(*map(logarithm, expr.args))
    if isinstance(expr, exp):
        return expr.args[0]
    if isinstance(expr, Pow):
        return Add(*(expr.exp * term for term in Add.make_args(logarithm(expr.base))))
    if isinstance(expr, Product):
        return Total(logarithm(expr.args[0]), *expr.args[1:])
    if expr.is_Rational and expr > 0:
        return log(expr.p) - log(expr.q)
    return log(expr)


def logs_opened(expr: Expr) -> Expr:
    return expr.replace(log, logarithm)


def exponential(expr: Expr) -> Expr:
    """The inverse of `logarithm`: multiples of logarithms become powers."""
    powers: dict[Expr, Expr] = defaultdict(lambda: ZERO)
    rest = ZERO
    for term in Add.make_args(expr):
        special = [f for f in Mul.make_args(term) if isinstance(f, log) or _sums_logs(f)]
        if len(special) != 1:
            rest += term
        elif isinstance(special[0], log):
            powers[special[0].args[0]] += term / special[0]
        else:
            body, *limits = special[0].args
            powers[Product(exponential(body), *limits)] += term / special[0]
    return Mul(*(base**power for base, power in powers.items())) * exp(rest)


def _sums_logs(expr: Expr) -> bool:
    if not isinstance(expr, Total):
        return False
    return any(isinstance(f, log) or _sums_logs(f) for f in Mul.make_args(expr.args[0]))


def spread(expr: Expr, *letters: Expr) -> Expr:
    """`expr` multiplied out as far as it varies with `letters`; other brackets stay shut."""
    if not depends(expr, *letters):
        return expr
    if isinstance(expr, Add):
        return Add(*(spread(term, *letters) for term in expr.args))
    if isinstance(expr, Mul | Chain):
        return _multiplied_out(expr.func, [_pieces(factor, letters) for factor in expr.args])
    if isinstance(expr, Pow) and expr.exp.is_Integer and expr.exp > 1:
        pieces, result = _pieces(expr.base, letters), ONE
        if expr.exp * len(pieces) > _MOST_TERMS // 10:
            raise NoClosedForm("a power is too high to multiply out")
        for _ in range(expr.exp):
            result = _multiplied_out(Mul, [list(Add.make_args(result)), pieces])
        return result
    if isinstance(expr, Pow) and isinstance(expr.base, Mul) and expr.base.is_positive:
        return Mul(*(factor**expr.exp for factor in expr.base.args))
    if isinstance(expr, Transposed):
        return Add(*map(transposed, _pieces(expr.args[0], letters)))
    if isinstance(expr, Trace):
        return Trace(spread(expr.args[0], *letters))
    if isinstance(expr, SquaredNorm):
        return spread(inner(expr.args[0], expr.args[0]), *letters)
    if isinstance(expr, Total):
        return summed(spread(expr.args[0], *letters), *expr.args[1:])
    return expr


def _pieces(expr: Expr, letters: tuple[Expr, ...]) -> list[Expr]:
    """The terms that vary, one by one, and all the others as one."""
    whole = spread(expr, *letters)
    varying = varying_part(whole, *letters)
    return [piece for piece in (*Add.make_args(varying), whole - varying) if piece != 0]


def _multiplied_out(times: type, factors: list[list[Expr]]) -> Expr:
    choices = list(itertools.islice(itertools.product(*factors), _MOST_TERMS + 1))
    if len(choices) > _MOST_TERMS:
        raise NoClosedForm("a product has too many terms to multiply out")
    return Add(*(times(*choice) for choice in choices))


def expanded(expr: Expr) -> Expr:
    return spread(expr, *expr.atoms(Letter))


def summed(body: Expr, index: Expr, low: Expr, high: Expr) -> Expr:
    """The sum of `body`, term by term, with whatever does not vary taken outside."""
    result = ZERO
    for term in Add.make_args(body):
        outside, inside = apart(term, index)
        if inside == 1:
            result += outside * (high - low + 1)
        elif isinstance(inside, Add):
            result += outside * summed(inside, index, low, high)
        else:
            result += outside * _sum_of_chain(inside, index, low, high)
    return result


def _sum_of_chain(term: Expr, index: Expr, low: Expr, high: Expr) -> Expr:
    scale, core = parted(term)
    if not isinstance(core, Chain):
        return Total(term, index, low, high)
    places = [k for k, link in enumerate(core.args) if depends(link, index)]
    first, last = places[0], places[-1] + 1
    middle = Total(scale * Chain(*core.args[first:last]), index, low, high)
    return Chain(*core.args[:first], middle, *core.args[last:])


def sums_split(expr: Expr) -> Expr:
    return expr.replace(Total, summed)


def collected(expr: Expr, *letters: Expr) -> dict[Expr, Expr]:
    """The coefficient of each function of `letters` in `expr`; that of 1 is the constant."""
    found: dict[Expr, Expr] = defaultdict(lambda: ZERO)
    for term in Add.make_args(spread(expr, *letters)):
        coefficient, statistic = apart(term, *letters)
        found[statistic] += coefficient
    return {statistic: weight for statistic, weight in found.items() if weight != 0}


def exponents(product: Expr, *letters: Expr) -> dict[Expr, Expr]:
    """`product` as the exponential of a linear combination of statistics of `letters`."""
    return collected(logarithm(product), *letters)


def combination(weights: dict[Expr, Expr]) -> Expr:
    return Add(*(weight * statistic for statistic, weight in weights.items()))


def kernel_of(density: Expr, *letters: Expr) -> Expr:
    """`density` without the factors that are free of `letters`."""
    factors = []
    for factor in Mul.make_args(density):
        if isinstance(factor, Product):
            factor = Product(kernel_of(factor.args[0], *letters), *factor.args[1:])  # noqa: PLW2901
        elif isinstance(factor, Pow) and not depends(factor.exp, *letters):
            factor = apart(factor.base, *letters)[1] ** factor.exp  # noqa: PLW2901
        factors.append(factor)
    return apart(Mul(*factors), *letters)[1]


def powers_joined(expr: Expr) -> Expr:
    """One power for each base, and one exponential."""
    if isinstance(expr, Add):
        return Add(*map(powers_joined, expr.args))
    powers: dict[Expr, Expr] = defaultdict(lambda: ZERO)
    for factor in Mul.make_args(expr):
        base, power = (factor, ONE) if factor.is_Rational else factor.as_base_exp()
        for part in [base] if power.is_Integer else positive_factors(base):
            inner_base, inner_power = part.as_base_exp()
            powers[inner_base] += inner_power * power
    return Mul(*(base ** _shorter(power) for base, power in powers.items()))


def _shorter(power: Expr) -> Expr:
    options = (
        (power, expanded(power), factored(power)) if power.is_Add else (power, expanded(power))
    )
    return min(options, key=sympy.count_ops)


def affine(expr: Expr, letter: Expr) -> tuple[Expr, Expr] | None:
    """`M` and `b` with `expr = M letter + b`, if there are such."""
    matrix = offset = ZERO
    for term in Add.make_args(spread(expr, letter)):
        if not depends(term, letter):
            offset += term
        elif (slope := _slope(term, letter)) is None:
            return None
        else:
            matrix += slope
    return matrix, offset


def _slope(term: Expr, letter: Expr) -> Expr | None:
    fixed, varying = apart(term, letter)
    if varying == letter:
        return Chain(fixed, Identity(shape(letter)[0]))
    if isinstance(varying, Total):
        inside = _slope(varying.args[0], letter)
        return None if inside is None else Chain(fixed, summed(inside, *varying.args[1:]))
    if not isinstance(varying, Chain):
        return None
    chain = list(links(varying))
    if not is_array(varying) and not depends(chain[-1], letter):
        chain = [transposed(link) for link in reversed(chain)]
    last = _slope(chain[-1], letter)
    if last is None or any(depends(link, letter) for link in chain[:-1]):
        return None
    return Chain(fixed, *chain[:-1], last)


def solved(matrix: Expr, vector: Expr) -> Expr:
    """The inverse of `matrix` times `vector`, with any common scalar cancelled."""
    weights = [parted(term)[0] for side in (matrix, vector) for term in Add.make_args(side)]
    common = weights[-1] if len({abs(weight) for weight in weights}) < len(weights) else ONE
    options = [
        Chain(Inverse(_scaled(matrix, scale)), _scaled(vector, scale))
        for scale in (ONE, common, -common, abs(weights[-1].as_coeff_Mul()[0]))
        if scale != 0 and is_array(matrix)
    ]
    return min(options, key=_clutter, default=Chain(Inverse(matrix), vector))


def _clutter(expr: Expr) -> tuple[int, int]:
    fractions = (p for p in sympy.preorder_traversal(expr) if p.is_Pow and p.exp.is_negative)
    return sum(1 for _ in fractions), sympy.count_ops(expr)


def _scaled(expr: Expr, divisor: Expr) -> Expr:
    return Add(*(term / divisor for term in Add.make_args(expr)))


def gathered(product: Expr, *letters: Expr, whole: bool = False) -> Expr:
    """`product` with one power for each function of `letters`; with `whole`, times its constant."""
    weights = exponents(product, *letters)
    constant = weights.pop(ONE, ZERO)
    kernel = exponential(combination({s: _shorter(w) for s, w in weights.items()}))
    return kernel * exponential(sums_split(constant)) if whole else kernel


def linear_terms(expr: Expr, *letters: Expr) -> dict[Expr, Expr]:
    """As `collected`, but a power of a bracket in one letter stays whole."""
    parts = sorted(expr.atoms(Pow, exp, log, sympy.Abs), key=sympy.default_sort_key)
    kept = {part: Letter("kept") for part in parts if sum(depends(part, x) for x in letters) == 1}
    masked, restore = expr.xreplace(kept), {letter: part for part, letter in kept.items()}
    found: dict[Expr, Expr] = defaultdict(lambda: ZERO)
    for statistic, weight in collected(masked, *letters, *restore).items():
        found[statistic.xreplace(restore)] += weight
    return dict(found)
