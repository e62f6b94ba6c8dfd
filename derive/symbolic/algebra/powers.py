"""Powers, exponentials, logarithms and absolute values of scalars.

An exponent that is not known to be whole only ever stands on an atom that is not negative.
"""

from __future__ import annotations

from fractions import Fraction

from derive.symbolic.algebra import factoring, functions, inverses, signs
from derive.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Expr,
    Kind,
    Rational,
    add,
    lift,
    lowered,
    magnitude,
    make,
    multiply,
    term,
    whole_part,
)
from derive.symbolic.algebra.workspace import Undefined, Unsupported, current, note
from derive.symbolic.rules import Rule

_LARGEST_EXPONENT = 1000
_LARGEST_TRIAL_DIVISOR = 1000


def raised(atom: Atom, exponent: Exponent) -> Expr:
    exponent = lowered(exponent)
    if exponent == 0:
        return ONE
    if atom.kind is Kind.NUMBER:
        assert isinstance(atom.tag, int)
        whole = whole_part(exponent)
        rest = lowered(exponent - whole)
        return (term([(atom, rest)]) if rest != 0 else ONE) * _rational_power(atom.tag, whole)
    if isinstance(exponent, int):
        pairs, odd = divmod(exponent, 2)
        if atom.kind is Kind.BASE and exponent > 0:
            return power(atom.args[0], exponent)
        if atom.kind in (Kind.DELTA, Kind.STEP) and exponent > 0:
            return atom.value
        if pairs and (square := _square(atom, exponent)):
            return power(square, pairs) * (atom.value if odd else ONE)
    return term([(atom, exponent)])


def _square(atom: Atom, exponent: int) -> Expr | None:
    if atom.kind is Kind.ABS:
        return power(atom.args[0], 2)
    if atom.tag == "sin" and exponent > 0:
        return 1 - make(Kind.FUNCTION, "cos", atom.args) ** 2
    return ONE if _is_sign(atom) else None


def _is_sign(atom: Atom) -> bool:
    """Whether `atom` is the determinant of an orthogonal matrix."""
    inner = atom.args[0].atom if atom.kind is Kind.DET else None
    return inner is not None and inverses.is_orthogonal(inner)


def _rational_power(base: Rational, exponent: int) -> Rational:
    if abs(exponent) * (base.numerator * base.denominator).bit_length() > 20 * _LARGEST_EXPONENT:
        raise Unsupported("a number is too large")
    return base**exponent if exponent >= 0 else Fraction(base) ** exponent


def power(base: Expr, exponent: Exponent) -> Expr:
    exponent = lowered(exponent)
    if not base.is_scalar:
        return inverses.matrix_power(base, exponent)
    if not lift(exponent).is_scalar or abs(whole_part(exponent)) > _LARGEST_EXPONENT:
        raise Unsupported("an exponent is an array, or too large")
    if exponent == 1:
        return base
    if isinstance(exponent, int) and exponent >= 0 and len(base.terms) != 1:
        return multiply([base] * exponent)
    scale, factors = factoring.factored(base)
    if not scale:
        return _power_of_zero(lift(exponent))
    if not isinstance(exponent, int):
        note(Rule.POWERS)
        if not signs.is_whole(lift(exponent)):
            scale, factors = _base_factors(base, lift(exponent))
        pairs = [*factors.items(), *_primes(scale).items()]
        return multiply(_nested(atom, inner, exponent) for atom, inner in pairs)
    result = multiply(_nested(atom, inner, exponent) for atom, inner in factors.items())
    return result * _rational_power(scale, exponent)


def _base_factors(base: Expr, exponent: Expr) -> tuple[Rational, factoring.Factors]:
    """The factors of a base whose exponent is not known to be whole."""
    is_counted = exponent.free and all(v.domain.is_discrete for v in exponent.free)
    is_odd_root = exponent.constant is not None and exponent.constant.denominator % 2
    if (is_counted or is_odd_root) and not signs.level(base):
        # With the exponent n(n + 1)/2 or 1/3, the power's having a value says nothing of the base.
        raise Unsupported("the base of a power may be negative")
    if exponent.constant is not None or current().ends_matter:
        is_strict = signs.evident(-exponent) == signs.POSITIVE
    else:
        is_strict = True
    return _positive_factors(*factoring.factored(base), strict=is_strict)


def _nested(atom: Atom, inner: Exponent, outer: Exponent) -> Expr:
    return exp(lift(inner * outer)) if atom.kind is Kind.E else raised(atom, inner * outer)


def _power_of_zero(exponent: Expr) -> Expr:
    if signs.level(exponent) == signs.POSITIVE:
        return ZERO
    if signs.level(exponent):
        return functions.delta(exponent)
    raise Undefined("a division by zero")


def _primes(value: Rational) -> factoring.Factors:
    counts = {-1: 1} if value < 0 else {}
    for whole, sign in ((abs(value.numerator), 1), (value.denominator, -1)):
        rest = whole
        for divisor in range(2, _LARGEST_TRIAL_DIVISOR):
            if rest == 1:
                break
            while rest % divisor == 0:
                counts[divisor], rest = counts.get(divisor, 0) + sign, rest // divisor
        if rest > 1:
            counts[rest] = sign
    return {next(make(Kind.NUMBER, prime).atoms()): count for prime, count in counts.items()}


def _positive_factors(
    scale: Rational, factors: factoring.Factors, *, strict: bool
) -> tuple[Rational, factoring.Factors]:
    """The magnitudes of the factors of a product that must be positive to have a value."""
    sign = 1 if scale > 0 else -1
    unknown = []
    for atom, exponent in factors.items():
        is_even = isinstance(exponent, int) and exponent % 2 == 0
        if not is_even and not signs.evident(raised(atom, 1)):
            is_negative = isinstance(exponent, int) and signs.evident(-raised(atom, 1))
            sign *= -1 if is_negative else 1
            unknown += [] if is_negative else [atom]
    if not unknown and sign < 0:
        raise Undefined("a negative number has no such power or logarithm")
    if len(unknown) == 1 and isinstance(factors[unknown[0]], int):
        value = raised(unknown[0], 1) * sign
        is_strict = strict and not signs.is_whole(value)
        signs.assume(value, signs.POSITIVE if is_strict else signs.NONNEGATIVE)
    return magnitude(scale), _magnitudes(factors, deep=len(unknown) > 1 or current().is_tentative)


def _magnitudes(factors: factoring.Factors, *, deep: bool) -> factoring.Factors:
    level = signs.level if deep else signs.evident
    found: factoring.Factors = {}
    for atom, exponent in factors.items():
        value = raised(atom, 1)
        if _is_sign(atom) or atom.tag == -1:
            continue
        if atom.kind is Kind.NUMBER or level(value):
            size = atom
        elif level(-value):
            size = factoring.base_of(-value)
        else:
            size = next(make(Kind.ABS, None, (value,)).atoms())
        found[size] = lowered(found.get(size, 0) + exponent)
    return found


def absolute(expr: Expr) -> Expr:
    scale, factors = factoring.factored(expr)
    return factoring.product_of(_magnitudes(factors, deep=True)) * magnitude(scale)


def exp(exponent: Expr) -> Expr:
    factors, rest = [], []
    for value, monomial, _ in exponent:
        logs = [factor for factor in monomial if factor[0].kind is Kind.LOG]
        if len(logs) == 1 and logs[0][1] == 1:
            coefficient = term(factor for factor in monomial if factor is not logs[0]) * value
            factors.append(raised(next(logs[0][0].args[0].atoms()), coefficient))
        else:
            rest.append(term(monomial) * value)
    note(Rule.POWERS)
    return multiply(factors) * raised(next(make(Kind.E).atoms()), add(rest))


def log(expr: Expr) -> Expr:
    scale, factors = factoring.factored(expr)
    if not scale:
        raise Undefined("the logarithm of zero")
    note(Rule.POWERS)
    scale, factors = _positive_factors(scale, factors, strict=True)
    pairs = [*factors.items(), *_primes(scale).items()]
    return add(log_of(atom) * exponent for atom, exponent in pairs)


def log_of(atom: Atom) -> Expr:
    """The logarithm of an atom that is positive."""
    return ONE if atom.kind is Kind.E else make(Kind.LOG, None, (atom.value,))


def pi() -> Expr:
    return make(Kind.PI)
