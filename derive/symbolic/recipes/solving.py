"""Solves for the point at which a gradient vanishes, and for parameters in terms of others."""

from __future__ import annotations

import sympy
from sympy import Add, Mul

from derive.symbolic.recipes.rules import affine, collected, powers_joined, solved, spread
from derive.symbolic.recipes.signs import factored, sign
from derive.symbolic.recipes.terms import (
    ONE,
    ZERO,
    Chain,
    Expr,
    Inverse,
    Letter,
    Total,
    depends,
    is_array,
    shape,
    terms_of,
    transposed,
    turned,
)
from derive.symbolic.recipes.tidying import tidy, tidy_sums


def root(expr: Expr, x: Letter) -> Expr | None:
    """The one value of `x`, within its range, at which `expr` is zero."""
    if is_array(x):
        return _array_root(expr, x)
    product = factored(_outside_sums(expr, x)).as_numer_denom()[0]
    factors = [factor.as_base_exp()[0] for factor in Mul.make_args(product)]
    varying = [factor for factor in factors if depends(factor, x) and sign(factor) is None]
    return _scalar_root(varying[0], x) if len(varying) == 1 else None


def _outside_sums(expr: Expr, x: Letter) -> Expr:
    return spread(expr, x) if any(depends(total, x) for total in expr.atoms(Total)) else expr


def _scalar_root(expr: Expr, x: Letter) -> Expr | None:
    weights = collected(expr, x)
    if len(weights) == 3 and weights.keys() == {ONE, x, x**2}:
        a, b, c = weights[x**2], weights[x], weights[ONE]
        if x.low < 0 or sign(a * c) != -1:
            return None
        return tidy((-b + sign(a) * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a)) if sign(a) else None
    if len(weights) > 2:
        return None
    first, second = sorted([*weights, ONE][:2], key=lambda statistic: statistic == ONE)
    value = -weights.get(second, ZERO) / weights[first]
    found = _inverted(powers_joined(first / second), value, x)
    return None if found is None else tidy_sums(found)


def _inverted(function: Expr, value: Expr, x: Letter) -> Expr | None:
    """The `x` at which a monotonic `function` has `value`."""
    if function == x:
        return value
    if isinstance(function, sympy.log):
        return root(function.args[0] - sympy.exp(value), x)
    if isinstance(function, sympy.exp):
        return root(function.args[0] - sympy.log(value), x)
    base, power = function.as_base_exp()
    if base == x and not depends(power, x) and (x.low >= 0 or power == -1):
        return value ** (1 / power)
    return None


def _array_root(expr: Expr, x: Letter) -> Expr | None:
    if (found := affine(expr, x)) and found[0] != 0:
        matrix, offset = found
        flip = -1 if all(term.could_extract_minus_sign() for term in terms_of(matrix)) else 1
        return solved(tidy(flip * matrix), tidy(-flip * offset))
    if not x.symmetric:
        return _right_root(expr, x) if shape(x)[1] != 1 else None
    # The gradient by a covariance is linear once it is multiplied by that on both sides.
    found = affine(Add(*(_between(x, term) for term in terms_of(expr))), x)
    if found and found[0] != 0 and found[1] != 0:
        return tidy(solved(found[0], -found[1]))
    found = affine(expr.xreplace({x: Inverse(x)}), x)
    return None if not found or 0 in found else Inverse(tidy(solved(found[0], -found[1])))


def _right_root(expr: Expr, x: Letter) -> Expr | None:
    """For a matrix that is multiplied on its right: solve the transposed equation."""
    y = Letter("transposed")
    y.dims = shape(x)[1], shape(x)[0]
    found = affine(turned(spread(expr, x)).xreplace({x: transposed(y)}), y)
    if found is None or found[0] == 0:
        return None
    return transposed(solved(tidy(-found[0]), tidy(found[1])))


def _between(x: Letter, term: Expr) -> Expr:
    for total in term.atoms(Total):
        if is_array(total) and total in Mul.make_args(term):
            inside = Add(*(Chain(x, part, x) for part in terms_of(total.args[0])))
            return term / total * Total(inside, *total.args[1:])
    return Chain(x, term, x)


def in_terms_of(values: dict[Letter, Expr], unknowns: list[Letter]) -> dict[Letter, Expr] | None:
    """`unknowns` as functions of the keys of `values`, which are functions of them."""
    equations = [value - name for name, value in values.items()]
    solution: dict[Letter, Expr] = {}
    while equations:
        pending = [unknown for unknown in unknowns if unknown not in solution]
        equations.sort(key=lambda equation: sum(depends(equation, u) for u in pending))
        equation = equations.pop(0)
        unknown = next((u for u in pending if depends(equation, u)), None)
        value = None if unknown is None else root(equation, unknown)
        if unknown is None or value is None:
            return None
        solution = {u: v.xreplace({unknown: value}) for u, v in solution.items()} | {unknown: value}
        equations = [other.xreplace({unknown: value}) for other in equations]
    return {u: tidy(v) for u, v in solution.items()} if len(solution) == len(unknowns) else None
