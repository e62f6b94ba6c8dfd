"""Integrals and infinite sums in one variable, from a table of kernels.

Each entry of the table is the integral of `exp(sum of weight * statistic)`. A statistic that also
multiplies the integrand, as `ln x` does in an entropy, comes from a derivative by its weight.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Add, Mul, Pow, exp, factorial, gamma, log, oo, pi, sqrt

from derive.symbolic.recipes.rules import exponents, powers_joined, spread
from derive.symbolic.recipes.signs import sign
from derive.symbolic.recipes.terms import (
    ONE,
    TWO_PI,
    ZERO,
    Area,
    Expr,
    Letter,
    Total,
    apart,
    depends,
)

_MOST_LISTED = 24


@dataclass(frozen=True)
class Support:
    low: Expr = -oo
    high: Expr = oo
    discrete: bool = False

    def over(self, body: Expr, variable: Letter) -> Expr:
        return (Total if self.discrete else Area)(body, variable, self.low, self.high)


@dataclass(frozen=True)
class Value:
    """What an integral comes to, by which rule, and what must be positive for it to converge."""

    expr: Expr
    rule: str
    positive: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class _Kernel:
    rule: str
    statistics: tuple[Expr, ...]
    integral: Callable[..., Expr]  # of the weights
    positive: Callable[..., tuple[Expr, ...]] = lambda *_: ()
    carrier: Expr = ONE


def simple_terms(body: Expr, variable: Letter) -> Iterator[tuple[Expr, Expr]]:
    """`body` as a sum of constants times products of powers."""
    groups: dict[Expr, Expr] = {}
    for term in Add.make_args(spread(body, variable)):
        outside, inside = apart(powers_joined(_roots_apart(term, variable)), variable)
        groups[inside] = groups.get(inside, ZERO) + outside
    return ((outside, inside) for inside, outside in groups.items() if outside != 0)


def _roots_apart(term: Expr, variable: Letter) -> Expr:
    """`(x / s)^k` as two powers."""
    factors = []
    for factor in Mul.make_args(term):
        if isinstance(factor, Pow) and isinstance(factor.base, Mul):
            factors += [part**factor.exp for part in apart(factor.base, variable)]
        else:
            factors.append(factor)
    return Mul(*factors)


def integral(body: Expr, x: Letter, support: Support) -> Value | None:
    """The integral or sum of one product of powers, if the table has it."""
    count = support.high - support.low
    if support.discrete and count.is_Integer and count < _MOST_LISTED:
        values = (body.xreplace({x: support.low + k}) for k in range(count + 1))
        return Value(Add(*values), "the terms, one by one")
    kernels = _series if support.discrete else _integrals
    for kernel in kernels(body, x, support.low, support.high):
        if found := _looked_up(kernel, body, x):
            return found
    return _by_antiderivative(body, x, support)


def _looked_up(kernel: _Kernel, body: Expr, x: Letter) -> Value | None:
    orders = dict.fromkeys(kernel.statistics, 0)
    rest = ONE
    for factor in Mul.make_args(body / kernel.carrier):
        base, power = factor.as_base_exp()
        if base in orders and power.is_Integer and power > 0 and log(base) not in orders:
            orders[base] = int(power)
        else:
            rest *= factor
    weights = exponents(rest, x)
    constant = weights.pop(ONE, ZERO)
    if not weights.keys() <= orders.keys():
        return None
    slots = [sympy.Dummy(real=True) for _ in orders]
    value = kernel.integral(*slots)
    for slot, order in zip(slots, orders.values(), strict=True):
        value = value.diff(slot, order)
    actual = [weights.get(statistic, ZERO) for statistic in orders]
    positive = kernel.positive(*actual)
    if any(sign(part) in (0, -1) for part in positive):
        return Value(sympy.nan, kernel.rule, positive)
    value = _exp(constant) * value.xreplace(dict(zip(slots, actual, strict=True)))
    value = value.replace(exp, _exp)
    rule = kernel.rule + (", differentiated by its parameter" if any(orders.values()) else "")
    return Value(powers_joined(value), rule, positive)


def _exp(power: Expr) -> Expr:
    """The exponential, with each multiple of a logarithm as a power."""
    factors = []
    for term in Add.make_args(spread(power, *power.atoms(Letter)) if power.has(log) else power):
        logs = [factor for factor in Mul.make_args(term) if isinstance(factor, log)]
        factors.append(logs[0].args[0] ** (term / logs[0]) if len(logs) == 1 else exp(term))
    return Mul(*factors)


def _euler(a: Expr, b: Expr) -> Expr:
    return gamma(a) * gamma(b) / gamma(a + b)


def _powers_of(body: Expr, x: Letter) -> list[Expr]:
    """Each `k` for which `x^k` stands in an exponential."""
    statistics = (s for call in body.atoms(exp) for s in exponents(call, x))
    return [s.as_base_exp()[1] for s in statistics if s.as_base_exp()[0] == x]


def _binomials(body: Expr, x: Letter) -> Iterator[tuple[Expr, Expr, Expr, Expr]]:
    """Each bracket `c + d x^k` in `body`, with `c`, `d` and `k`."""
    for bracket in sorted(body.atoms(Add), key=sympy.default_sort_key):
        varying = [term for term in bracket.args if depends(term, x)]
        if len(varying) == 1:
            d, power = apart(_roots_apart(varying[0], x), x)
            if power.as_base_exp()[0] == x and not depends(power.as_base_exp()[1], x):
                yield bracket, bracket - varying[0], d, power.as_base_exp()[1]


def _integrals(body: Expr, x: Letter, low: Expr, high: Expr) -> Iterator[_Kernel]:
    if (low, high) == (-oo, oo):
        yield _Kernel(
            "the Gaussian integral",
            (x, x**2),
            lambda h, a: sqrt(TWO_PI) * (-2 * a) ** -sympy.S.Half * exp(-(h**2) / (4 * a)),
            lambda h, a: (-a,),
        )
    if (low, high) == (-pi, pi):
        yield _Kernel(
            "the integral that defines the Bessel function",
            (sympy.cos(x),),
            lambda m: TWO_PI * sympy.besseli(0, m),
        )
    if low == 0:
        yield from _from_zero(body, x, high)
    elif high == oo and low != -oo:
        yield _Kernel(
            "the integral of a power",
            (log(x),),
            lambda s: low ** (s + 1) / (-s - 1),
            lambda s: (-s - 1,),
        )
        yield _Kernel(
            "the integral of an exponential", (x,), lambda b: exp(b * low) / -b, lambda b: (-b,)
        )


def _from_zero(body: Expr, x: Letter, high: Expr) -> Iterator[_Kernel]:
    for k in _powers_of(body, x) if high == oo else ():
        yield _Kernel(
            "the integral that defines the gamma function",
            (log(x), x**k),
            lambda s, b, k=k: gamma((s + 1) / k) * (-b) ** (-(s + 1) / k) / abs(k),
            lambda s, b, k=k: ((s + 1) / k, -b),
        )
    rule = "the integral that defines the beta function"
    for bracket, c, d, k in _binomials(body, x):
        if high == oo and sign(d) != -1 and sign(c) != -1:
            yield _Kernel(
                rule + ", on the half-line",
                (log(x), log(bracket)),
                lambda s, r, c=c, d=d, k=k: (
                    c**r * (c / d) ** ((s + 1) / k) * _euler((s + 1) / k, -r - (s + 1) / k) / k
                ),
                lambda s, r, k=k: ((s + 1) / k, -r - (s + 1) / k),
            )
        elif high != oo and sympy.expand(bracket.xreplace({x: high})) == 0:
            yield _Kernel(
                rule,
                (log(x), log(bracket)),
                lambda s, r, c=c, k=k: c**r * high ** (s + 1) * _euler((s + 1) / k, r + 1) / k,
                lambda s, r, k=k: ((s + 1) / k, r + 1),
            )
    if high != oo:
        yield _Kernel(
            "the integral of a power",
            (log(x),),
            lambda s: high ** (s + 1) / (s + 1),
            lambda s: (s + 1,),
        )


def _series(body: Expr, x: Letter, low: Expr, high: Expr) -> Iterator[_Kernel]:
    if high == oo:
        yield _Kernel(
            "the geometric series",
            (x,),
            lambda t: exp(t) ** low / (1 - exp(t)),
            lambda t: (1 - _exp(t),),
        )
    if low != 0:
        return
    if high != oo:
        carrier = sympy.binomial(high, x)
        yield _Kernel("the binomial theorem", (x,), lambda t: (1 + exp(t)) ** high, carrier=carrier)
        return
    yield _Kernel("the exponential series", (x,), lambda t: exp(exp(t)), carrier=1 / factorial(x))
    for call in sorted(body.atoms(gamma, sympy.binomial), key=sympy.default_sort_key):
        is_gamma = isinstance(call, gamma)
        r = call.args[0] - x + int(not is_gamma)
        if not depends(r, x) and (is_gamma or call.args[1] in (x, r - 1)):
            scale = gamma(r) if is_gamma else ONE
            yield _Kernel(
                "the binomial series",
                (x,),
                lambda t, r=r, scale=scale: scale * (1 - exp(t)) ** -r,
                lambda t: (1 - _exp(t),),
                call / factorial(x) if is_gamma else call,
            )


def _by_antiderivative(body: Expr, x: Letter, support: Support) -> Value | None:
    """Powers, exponentials and sines over a finite range, for which SymPy's methods are quick."""
    if support.low == -oo or support.high == oo:
        return None
    if support.discrete:
        if not body.is_polynomial(x):
            return None
        return Value(sympy.summation(body, (x, support.low, support.high)), "the sum of a power")
    if sign(support.low) != 1 and depends(body.as_numer_denom()[1].replace(exp, lambda _: ONE), x):
        return None  # there may be a pole inside the range
    varying = [factor for factor in Mul.make_args(body) if depends(factor, x)]
    if len(varying) > 3 or not all(_is_elementary(factor, x, len(varying)) for factor in varying):
        return None
    primitive = sympy.integrate(body, x, conds="none", meijerg=False)
    if primitive.has(sympy.Integral, sympy.Piecewise):
        return None
    ends = [primitive.xreplace({x: end}) for end in (support.high, support.low)]
    return Value(ends[0] - ends[1], "an antiderivative, between the limits")


def _is_elementary(factor: Expr, x: Letter, count: int) -> bool:
    base, power = factor.as_base_exp()
    is_small = power.is_Integer and 0 < power < 8
    if base == x:
        return bool(is_small or (count == 1 and not depends(power, x)))
    operand = power if isinstance(factor, exp) else base.args[0] if base.args else x
    is_linear = operand.is_polynomial(x) and sympy.degree(operand, x) == 1
    is_known = isinstance(factor, exp) or (
        is_small and isinstance(base, sympy.sin | sympy.cos | log)
    )
    return bool(is_linear and is_known)
