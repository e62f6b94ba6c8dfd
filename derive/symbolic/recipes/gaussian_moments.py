"""The mean of a polynomial of degree two in a Gaussian vector."""

from __future__ import annotations

from sympy import Add

from derive.symbolic.recipes.gradients import gradient
from derive.symbolic.recipes.rules import affine, spread
from derive.symbolic.recipes.terms import (
    ZERO,
    Chain,
    Expr,
    Letter,
    NoClosedForm,
    Trace,
    Transposed,
    apart,
    depends,
    is_array,
    links,
    transposed,
)


def centred(expr: Expr, x: Letter, mean: Expr, step: Letter) -> Expr:
    """`expr` multiplied out in `step`, which is `x - mean`."""
    return spread(expr.xreplace({x: step + mean}), step)


def gaussian_mean(expr: Expr, step: Letter, covariance: Expr) -> Expr:
    return Add(*(_term_mean(term, step, covariance) for term in Add.make_args(expr)))


def _term_mean(term: Expr, step: Letter, covariance: Expr) -> Expr:
    fixed, varying = apart(term, step)
    if varying == 1:
        return term
    if varying.xreplace({step: -step}) == -varying and _is_polynomial(varying, step):
        return ZERO
    chain = list(links(varying))
    places = [k for k, link in enumerate(chain) if depends(link, step)]
    if [chain[k] for k in places] == [step, transposed(step)] and places[1] == places[0] + 1:
        return Chain(fixed, *chain[: places[0]], covariance, *chain[places[1] + 1 :])
    if not is_array(varying):
        if [chain[k] for k in places] == [transposed(step), step]:
            return fixed * Trace(Chain(*chain[1:-1], covariance))
        found = affine(gradient(varying, step), step)
        if found is not None and found[1] == 0:
            return fixed * Trace(spread(Chain(found[0], covariance), *found[0].atoms(Letter))) / 2
    raise NoClosedForm("there is no recipe for a Gaussian moment of a vector above the second")


def _is_polynomial(product: Expr, step: Letter) -> bool:
    bases = [factor.as_base_exp() for factor in product.as_ordered_factors()]
    parts = [
        link for base, power in bases if power.is_Integer and power > 0 for link in links(base)
    ]
    is_plain = all(part in (step, Transposed(step)) or not depends(part, step) for part in parts)
    return is_plain and all(power.is_Integer and power > 0 for _, power in bases)
