"""Gradients by a scalar, a vector or a matrix, by the chain rule from the outside in."""

from __future__ import annotations

import sympy
from sympy import Add, Mul, Pow

from derive.symbolic.recipes import terms
from derive.symbolic.recipes.rules import affine
from derive.symbolic.recipes.terms import (
    ONE,
    ZERO,
    Chain,
    Expr,
    Inverse,
    Letter,
    NoClosedForm,
    depends,
    inner,
    is_array,
    shape,
    transposed,
    turned,
)


def gradient(expr: Expr, letter: Letter) -> Expr:
    """It has the shape of `letter`; that of a vector by a vector has a column for each entry."""
    if not is_array(expr):
        return _pulled_back(expr, ONE, letter)
    if shape(expr)[1] != 1 or shape(letter)[1] != 1:
        raise NoClosedForm(
            "there is no recipe for the derivative of a matrix, or of a vector by one"
        )
    probe = Letter("probe")
    probe.dims, probe.rank = shape(expr), 10_000
    found = affine(_pulled_back(expr, probe, letter), probe)
    if found is None:
        raise NoClosedForm("there is no recipe for this Jacobian")
    return found[0] if is_array(letter) else turned(found[0])


def _pulled_back(expr: Expr, weight: Expr, letter: Letter) -> Expr:
    """The gradient of the inner product of `expr` with `weight`, which is held fixed."""
    if expr == letter:
        return weight
    if not depends(expr, letter):
        return ZERO
    if isinstance(expr, Letter):
        raise NoClosedForm(f"the question does not say how {expr.name} depends on {letter.name}")
    if isinstance(expr, terms.Total):
        body, index, *limits = expr.args
        if depends(weight, index):
            raise NoClosedForm("there is no recipe for nested sums over one index")
        return terms.Total(_pulled_back(body, weight, letter), index, *limits)
    parts = [(place, arg) for place, arg in enumerate(expr.args) if depends(arg, letter)]
    return Add(
        *(_pulled_back(arg, _passed_on(expr, place, weight), letter) for place, arg in parts)
    )


def _passed_on(expr: Expr, place: int, weight: Expr) -> Expr:
    """The weight of the argument at `place`, given that of `expr`."""
    operand, before, after = expr.args[place], expr.args[:place], expr.args[place + 1 :]
    match expr:
        case Add():
            return weight
        case Mul():
            others = Mul(*before, *after)
            return inner(weight, others) if is_array(others) else Chain(others, weight)
        case Chain():
            left, right = ([transposed(link) for link in part[::-1]] for part in (before, after))
            return Chain(*left, weight, *right)
        case terms.Transposed():
            return transposed(weight)
        case Inverse():
            return -Chain(transposed(expr), weight, transposed(expr))
        case terms.Determinant():
            return weight * expr * transposed(Inverse(operand))
        case terms.Trace():
            return weight * terms.Identity(shape(operand)[0])
        case terms.SquaredNorm():
            return Chain(2 * weight, operand)
        case terms.Product():
            raise NoClosedForm("take the logarithm of a product before its gradient")
        case Pow():
            slope = expr * sympy.log(expr.base) if place else expr.exp * operand ** (expr.exp - 1)
            return weight * slope
        case sympy.Abs():
            return weight * operand / expr
        case sympy.binomial() | terms.Multigamma() | terms.Term():
            raise NoClosedForm("there is no recipe for the derivative of this function")
    return weight * expr.fdiff(place + 1)
