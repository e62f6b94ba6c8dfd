"""The special functions of scalars, and the indicators of equations and inequalities."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from derive.symbolic.algebra import factoring, powers, signs
from derive.symbolic.algebra.terms import HALF, ONE, ZERO, Expr, Kind, add, lift, make, multiply
from derive.symbolic.algebra.workspace import Undefined, Unsupported, note
from derive.symbolic.rules import Rule

_LONGEST_RECURRENCE = 200
_ODD = frozenset({"erf", "erfinv", "arcsin", "arctan", "arcsinh"})
_WITHOUT_RULES = frozenset(
    {"arccos", "floor", "ceil", "normal_quantile", "lower_gamma", "upper_gamma", "incomplete_beta"}
)


def is_known(name: str) -> bool:
    """Whether `name` is a real function that acts on each entry of a vector."""
    return name in _RULES or name in _ODD or name in _WITHOUT_RULES


def apply(name: str, *args: Expr) -> Expr:
    if name in _RULES:
        return _RULES[name](*args)
    if name in ("arcsin", "arccos"):
        signs.assume(1 - args[0] * args[0], signs.NONNEGATIVE)
    if name in _ODD and (not args[0] or args[0].leading < 0):
        return -_atom(name, -args[0]) if args[0] else ZERO
    return _atom(name, *args)


def _atom(name: str, *args: Expr) -> Expr:
    return make(Kind.FUNCTION, name, tuple(map(factoring.cancelled, args)))


def _shifted(argument: Expr) -> tuple[Expr, list[Expr], int]:
    """`argument` moved to a constant term in (0, 1], the points passed, and the direction.

    The upper end is included so that the factorial of a count that is zero meets no pole.
    """
    argument = factoring.cancelled(argument)
    steps = math.ceil(argument.offset) - 1
    if abs(steps) > _LONGEST_RECURRENCE:
        raise Unsupported("a recurrence is too long")
    start = argument - steps
    note(*[Rule.GAMMA] * bool(steps))
    return start, [start + k for k in range(min(steps, 0), max(steps, 0))], 1 if steps > 0 else -1


def gamma(argument: Expr) -> Expr:
    start, passed, direction = _shifted(argument)
    known = {1: ONE, HALF: powers.pi() ** HALF}.get(start.constant or 0)
    return (known or _atom("gamma", start)) * multiply(point**direction for point in passed)


def _polygamma(order: Expr, argument: Expr) -> Expr:
    count = order.constant
    if not isinstance(count, int) or not 0 <= count < _LONGEST_RECURRENCE:
        return _atom("polygamma", order, argument)
    start, passed, direction = _shifted(argument)
    scale = direction * (-1 if count % 2 else 1) * math.factorial(count)
    return _atom("polygamma", order, start) + add(point ** (-count - 1) for point in passed) * scale


def factorial(argument: Expr) -> Expr:
    return gamma(argument + 1)


def _binomial(top: Expr, bottom: Expr) -> Expr:
    for count in (bottom.constant, (top - bottom).constant):
        if isinstance(count, int) and 0 <= count < _LONGEST_RECURRENCE:
            return multiply(top - k for k in range(count)) / math.factorial(count)
    return factorial(top) / factorial(bottom) / factorial(top - bottom)


def circular(angle: Expr) -> tuple[Expr, Expr]:
    """The cosine and the sine, by the addition formulas."""
    cosine, sine = ONE, ZERO
    for part in angle.summands():
        count = abs(part.leading.numerator) if abs(part.leading.numerator) <= 8 else 1
        c, s = _circular_term(part * Fraction(1 if part.leading > 0 else -1, count))
        s = s if part.leading > 0 else -s
        for _ in range(count):
            cosine, sine = cosine * c - sine * s, sine * c + cosine * s
    note(Rule.TRIGONOMETRY)
    return cosine, sine


def _circular_term(angle: Expr) -> tuple[Expr, Expr]:
    turns = (angle / powers.pi()).constant
    if turns is not None and (2 * turns).denominator == 1:
        cosine, sine = ((1, 0), (0, 1), (-1, 0), (0, -1))[int(2 * turns) % 4]
        return lift(cosine), lift(sine)
    atom = angle.atom
    if atom is not None and atom.tag in ("atan2", "arctan"):
        rise, run = (*atom.args, ONE)[:2]
        radius = (rise * rise + run * run) ** -HALF
        return run * radius, rise * radius
    return make(Kind.FUNCTION, "cos", (angle,)), make(Kind.FUNCTION, "sin", (angle,))


def bessel(order: Expr, argument: Expr) -> Expr:
    """The modified Bessel function of the first kind; a whole order comes down to 0 and 1."""
    count = order.constant
    if not isinstance(count, int) or abs(count) > 8:
        return _atom("besseli", order, argument)
    count = abs(count)
    if not argument:
        return lift(int(count == 0))
    if count < 2:
        return _atom("besseli", lift(count), argument)
    lower, lowest = (bessel(lift(count - k), argument) for k in (1, 2))
    return lowest - lower * (2 * count - 2) / argument


def _without_positives(difference: Expr) -> Expr:
    """`difference` over those of its factors that are positive."""
    scale, factors = factoring.factored(difference)
    kept = {a: e for a, e in factors.items() if signs.evident(powers.raised(a, 1)) < signs.POSITIVE}
    return difference if len(kept) == len(factors) else factoring.product_of(kept) * scale


def delta(difference: Expr) -> Expr:
    """1 where `difference` is zero, and otherwise 0."""
    if signs.POSITIVE in (signs.evident(difference), signs.evident(-difference)):
        return ZERO
    if not (difference := _without_positives(difference)):
        return ONE
    return make(Kind.DELTA, None, (difference / difference.leading,))


def step(difference: Expr) -> Expr:
    """1 where `difference` is positive, and otherwise 0."""
    difference = _without_positives(difference)
    if signs.evident(-difference):
        return ZERO
    if signs.evident(difference):
        return 1 - delta(difference)
    if difference.leading < 0:
        return 1 - step(-difference) - delta(difference)
    return make(Kind.STEP, None, (difference / difference.leading,))


def _maximum(first: Expr, *others: Expr) -> Expr:
    for other in others:
        first = (first + other + powers.absolute(first - other)) / 2
    return first


def greatest(vector: Expr) -> Expr:
    """The greatest entry."""
    if vector.is_scalar:
        return vector
    scale = factoring.common_factor(vector)
    scale = scale if signs.evident(scale) == signs.POSITIVE else ONE
    return _atom("greatest", vector / scale) * scale


def _hyperbolic(argument: Expr, sign: int) -> Expr:
    return (powers.exp(argument) + powers.exp(-argument) * sign) / 2


def _atan2(rise: Expr, run: Expr) -> Expr:
    if not rise and not run:
        raise Undefined("the origin has no angle")
    scale = factoring.common_factor(Expr(rise.terms | run.terms))
    if signs.evident(scale) == signs.POSITIVE and len(scale.terms) == 1:
        scale = scale / scale.leading
        rise, run = rise / scale, run / scale
    return _atom("atan2", rise, run)


_RULES: dict[str, Callable[..., Expr]] = {
    "exp": lambda x: powers.exp(x),  # noqa: PLW0108  (powers may not be loaded yet)
    "log": lambda x, base=None: powers.log(x) if base is None else powers.log(x) / powers.log(base),
    "log1p": lambda x: powers.log(1 + x),
    "expm1": lambda x: powers.exp(x) - 1,
    "sqrt": lambda x: x**HALF,
    "abs": lambda x: powers.absolute(x),  # noqa: PLW0108
    "sign": lambda x: step(x) - step(-x),
    "max": _maximum,
    "greatest": greatest,
    "min": lambda *args: -_maximum(*(-arg for arg in args)),
    "sigmoid": lambda x: (1 + powers.exp(-x)) ** -1,
    "logit": lambda x: powers.log(x / (1 - x)),
    "softplus": lambda x: powers.log(1 + powers.exp(x)),
    "cos": lambda x: circular(x)[0],
    "sin": lambda x: circular(x)[1],
    "tan": lambda x: circular(x)[1] / circular(x)[0],
    "cot": lambda x: circular(x)[0] / circular(x)[1],
    "sec": lambda x: circular(x)[0] ** -1,
    "csc": lambda x: circular(x)[1] ** -1,
    "atan2": _atan2,
    "cosh": lambda x: _hyperbolic(x, 1),
    "sinh": lambda x: _hyperbolic(x, -1),
    "tanh": lambda x: _hyperbolic(x, -1) / _hyperbolic(x, 1),
    "arctanh": lambda x: powers.log((1 + x) / (1 - x)) / 2,
    "gamma": gamma,
    "loggamma": lambda x: powers.log(powers.absolute(gamma(x))),
    "factorial": factorial,
    "beta": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "binomial": _binomial,
    "digamma": lambda x: _polygamma(ZERO, x),
    "polygamma": _polygamma,
    "erfc": lambda x: 1 - apply("erf", x),
    "normal_cdf": lambda x: (1 + apply("erf", x * lift(2) ** -HALF)) / 2,
    "besseli": bessel,
}
