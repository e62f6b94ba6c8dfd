"""Names the law whose density has a given logarithm, up to a constant."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Add, log, oo

from derive.context.densities import GAUSSIAN
from derive.symbolic.recipes.gradients import gradient
from derive.symbolic.recipes.integrals import Support
from derive.symbolic.recipes.rules import affine, collected, exponential, solved, spread
from derive.symbolic.recipes.terms import (
    ONE,
    ZERO,
    Determinant,
    Expr,
    Inverse,
    Letter,
    Total,
    depends,
    is_array,
    shape,
    turned,
)
from derive.symbolic.recipes.tidying import tidy


@dataclass(frozen=True)
class Named:
    """A law of `LAWS`. For a Gaussian, the exponent is `-x^T precision x / 2 + x^T shift`."""

    name: str
    words: str
    parameters: tuple[Expr, ...]
    precision: Expr = None
    shift: Expr = None


def _named(name: str, words: str, *parameters: Expr) -> Named:
    tex = name if name.startswith("\\") else rf"\mathrm{{{name}}}"
    return Named(tex, words, tuple(map(tidy, parameters)))


def recognise(exponent: Expr, x: Letter, support: Support, kind: str) -> Named | None:
    """`kind` is that of the domain of `x`, such as simplex or definite."""
    if not is_array(x):
        weights = collected(exponent, x)
        weights.pop(ONE, None)
        options = (_discrete if support.discrete else _continuous)(weights, x, support)
        return next(options, None)
    if kind == "simplex":
        return _dirichlet(exponent, x)
    if kind == "definite":
        return _wishart(exponent, x)
    return _gaussian(exponent, x) if kind == "real" and shape(x)[1] == 1 else None


def _continuous(weights: dict[Expr, Expr], x: Letter, support: Support) -> Iterator[Named]:
    def only(*statistics: Expr) -> bool:
        return weights.keys() <= set(statistics) and statistics[-1] in weights

    ends, power = (support.low, support.high), weights.get(log(x), ZERO)
    if ends == (-oo, oo):
        if only(x, x**2) and (law := _gaussian(weights.get(x, 0) * x + weights[x**2] * x**2, x)):
            yield law
        if len(weights) == 1:
            yield from _student(*next(iter(weights.items())), x)
    elif ends == (0, 1) and weights.keys() <= {log(x), log(1 - x)}:
        yield _named("Beta", "a beta", power + 1, weights.get(log(1 - x), ZERO) + 1)
    elif ends == (0, oo):
        if only(log(x), x):
            yield _named("Gam", "a gamma", power + 1, -weights[x])
        if only(log(x), 1 / x):
            yield _named("InvGam", "an inverse-gamma", -power - 1, -weights[1 / x])
        if only(log(x), log(x) ** 2):
            variance = -1 / (2 * weights[log(x) ** 2])
            yield _named("LogNormal", "a log-normal", (power + 1) * variance, variance)
    elif support.high == oo and only(log(x)):
        yield _named("Pareto", "a Pareto", support.low, -power - 1)


def _student(statistic: Expr, weight: Expr, x: Letter) -> Iterator[Named]:
    parts = collected(statistic.args[0], x) if isinstance(statistic, log) else {}
    if x**2 in parts and parts.keys() <= {ONE, x, x**2}:
        mean = -parts.get(x, ZERO) / (2 * parts[x**2])
        floor = tidy(statistic.args[0].xreplace({x: tidy(mean)}))
        freedom = -2 * weight - 1
        yield _named("St", "a Student's t", mean, freedom * parts[x**2] / floor, freedom)


def _discrete(weights: dict[Expr, Expr], x: Letter, support: Support) -> Iterator[Named]:
    ratio = exponential(spread(weights.get(x, ZERO), *weights.get(x, ZERO).atoms(Letter)))
    others = {statistic: weight for statistic, weight in weights.items() if statistic != x}
    if (support.low, support.high) == (0, oo) and others == {log(sympy.factorial(x)): -1}:
        yield _named("Poisson", "a Poisson", ratio)
    if (support.low, support.high) == (1, oo) and not others:
        yield _named("Geom", "a geometric", 1 - ratio)
    if support.low != 0 or others.pop(log(sympy.binomial(support.high, x)), None) != 1:
        return
    if not others:
        yield _named("Bin", "a binomial", support.high, ratio / (1 + ratio))
    points = [s.args[0].args[0] for s, w in others.items() if w == 1 and s.has(sympy.gamma)]
    rising = [point - x for point in points if not depends(point - x, x)]
    falling = [point + x - support.high for point in points if not depends(point + x, x)]
    if len(others) == 2 and len(rising) == len(falling) == 1 and x not in weights:
        yield _named("BetBin", "a beta-binomial", support.high, *rising, *falling)


def _gaussian(exponent: Expr, x: Letter) -> Named | None:
    found = affine(gradient(exponent, x), x)
    if found is None or found[0] == 0:
        return None
    precision, shift = tidy(-found[0]), tidy(found[1])
    mean, covariance = solved(precision, shift), Inverse(precision)
    if not is_array(x):
        mean, covariance = tidy(mean), tidy(covariance)
    return Named(GAUSSIAN, "a Gaussian", (mean, covariance), precision, shift)


def entry_weight(exponent: Expr, x: Letter) -> Expr | None:
    """The `c_k` for which `exponent` is the sum of `c_k ln x_k`, but for a constant."""
    entries = [part for part in exponent.atoms(Letter) if part.whole == x]
    if len(entries) != 1:
        return None
    indices = entries[0].indices - {x}
    term = exponent.replace(
        lambda e: isinstance(e, Total) and e.args[1] in indices, lambda e: e.args[0]
    )
    weights = collected(term, x)
    return weights[log(entries[0])] if weights.keys() - {ONE} == {log(entries[0])} else None


def as_vector(entry: Expr) -> Expr | None:
    """The vector with these entries, if they are a combination of those of other vectors."""
    vector = entry.xreplace({part: part.whole for part in entry.atoms(Letter) if part.whole})
    return vector if all(map(is_array, Add.make_args(vector))) else None


def _dirichlet(exponent: Expr, x: Letter) -> Named | None:
    weight = entry_weight(exponent, x)
    counts = None if weight is None else as_vector(weight + 1)
    return None if counts is None else _named("Dir", "a Dirichlet", counts)


def _wishart(exponent: Expr, x: Letter) -> Named | None:
    size = shape(x)[0]
    for is_inverse in (False, True):
        form = exponent.xreplace({x: Inverse(x)}) if is_inverse else exponent
        form = form.replace(lambda e: e == log(1 / Determinant(x)), lambda _: -log(Determinant(x)))
        power = collected(form, x).get(log(Determinant(x)), ZERO)
        slope = gradient(form.xreplace({Determinant(x): ONE}), x)
        if slope != 0 and not depends(slope, x):
            scatter = tidy(-2 * turned(slope))
            if is_inverse:
                return _named("IW", "an inverse-Wishart", scatter, 2 * power - size - 1)
            return _named(r"\mathcal{W}", "a Wishart", Inverse(scatter), 2 * power + size + 1)
    return None
