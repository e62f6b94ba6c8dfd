"""Integrals, derivatives, limits and infinite sums in any arithmetic."""

from numeric.calculus.limits import extrapolate, stencil
from numeric.calculus.rules import gauss_hermite, gauss_legendre, quadrature
from numeric.calculus.series import series_sum

__all__ = ["extrapolate", "gauss_hermite", "gauss_legendre", "quadrature", "series_sum", "stencil"]
