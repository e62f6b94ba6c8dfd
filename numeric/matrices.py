"""The matrix identities behind Gaussian conditionals and marginals."""

import numpy as np

from numeric.arithmetic import Value
from numeric.formulas.constraints import (
    Definite,
    Matrix,
    Points,
    Square,
    Vector,
    require,
    require_points,
    require_shape,
)
from numeric.formulas.functions import dot, exp, is_finite, log_determinant, log_two_pi
from numeric.formulas.precision import current, formula


def _inverse(name: str, matrix: Value) -> Value:
    inverse = current().inverse(matrix)
    require(is_finite(inverse).all(), name, "invertible", matrix)
    return inverse


@formula
def quadratic_form(matrix: Square, x: Points) -> Value:
    """x^T matrix x, for each vector in x."""
    require_points("x", x, (len(matrix),))
    return dot(x @ matrix, x)


@formula
def schur_complement(a: Square, b: Matrix, c: Matrix, d: Square) -> Value:
    """a - b d^-1 c, for the matrix with block rows (a, b) and (c, d)."""
    require_shape("b", b, (len(a), len(d)))
    require_shape("c", c, (len(d), len(a)))
    return a - b @ _inverse("d", d) @ c


@formula
def block_inverse(a: Square, b: Matrix, c: Matrix, d: Square) -> Value:
    """The inverse of the matrix with block rows (a, b) and (c, d), by the Schur complement."""
    corner = _inverse("the Schur complement a - b d^-1 c", schur_complement(a, b, c, d))
    d_inverse = _inverse("d", d)
    right, left = b @ d_inverse, d_inverse @ c
    return np.block(
        [[corner, -corner @ right], [-left @ corner, d_inverse + left @ corner @ right]]
    )


@formula
def complete_square(matrix: Square, linear: Vector) -> tuple[Value, Value]:
    """(c, k) such that -x^T matrix x/2 + x^T linear = -(x - c)^T matrix (x - c)/2 + k."""
    require(current().is_symmetric(matrix), "matrix", "symmetric", matrix)
    require_shape("linear", linear, (len(matrix),))
    centre = _inverse("matrix", matrix) @ linear
    return centre, linear @ centre / 2


@formula
def gaussian_integral(matrix: Definite) -> Value:
    """The integral of exp(-x^T matrix x/2) over all x."""
    return exp((len(matrix) * log_two_pi() - log_determinant(matrix)) / 2)


@formula
def coordinates(basis: Square, x: Vector) -> Value:
    """The weights with which the columns of `basis` add up to x."""
    require_shape("x", x, (len(basis),))
    return _inverse("basis", basis) @ x


@formula
def from_axes(values: Vector, axes: Square) -> Value:
    """The matrix that stretches each column of `axes` by its entry of `values`."""
    require_shape("values", values, (len(axes),))
    return (axes * values) @ _inverse("axes", axes)


@formula
def root_determinant(matrix: Definite) -> Value:
    """The square root of the determinant."""
    return exp(log_determinant(matrix) / 2)
