"""The built-in functions under their SymPy names, and what SymPy lacks."""

from collections.abc import Callable
from typing import Any

import sympy

Sympy = Any

# Those that take the same arguments in the same order.
SAME: dict[str, Sympy] = {
    **{
        name: getattr(sympy, name)
        for name in (
            *("exp", "log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"),
            *("atan2", "sign", "floor", "gamma", "loggamma", "factorial", "beta", "binomial"),
            *("polygamma", "zeta", "erf", "erfc", "erfinv", "besseli", "besselj", "besselk"),
        )
    },
    **{f"arc{name}": getattr(sympy, f"a{name}") for name in ("sin", "cos", "tan")},
    **{f"arc{name}": getattr(sympy, f"a{name}") for name in ("sinh", "cosh", "tanh")},
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "max": sympy.Max,
    "min": sympy.Min,
    "lower_gamma": sympy.lowergamma,
    "upper_gamma": sympy.uppergamma,
    "hadamard": sympy.HadamardProduct,
    "kronecker": sympy.KroneckerProduct,
}

COMPOSED: dict[str, Callable[..., Sympy]] = {
    "sqrt": lambda x: x**sympy.S.Half,
    "log1p": lambda x: sympy.log(1 + x),
    "expm1": lambda x: sympy.exp(x) - 1,
    "sigmoid": lambda x: 1 / (1 + sympy.exp(-x)),
    "logit": lambda x: sympy.log(x / (1 - x)),
    "softplus": lambda x: sympy.log(1 + sympy.exp(x)),
    "digamma": lambda x: sympy.polygamma(0, x),
    "multigamma": lambda size, x: sympy.multigamma(x, size),
    "normal_cdf": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "normal_quantile": lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1),
    "incomplete_beta": lambda x, a, b: sympy.betainc(a, b, 0, x),
    "det": lambda x: sympy.Determinant(x) if is_array(x) else x,
    "trace": lambda x: sympy.Trace(x) if is_array(x) else x,
    "inner": lambda x, y: sympy.Trace(x.T * y) if is_array(x) else x * y,
    "diag": lambda x: sympy.DiagonalOf(x) if x.is_square else sympy.DiagMatrix(x),
}

RELATIONS = {
    "=": sympy.Eq,
    r"\ne": sympy.Ne,
    "<": sympy.Lt,
    ">": sympy.Gt,
    r"\le": sympy.Le,
    r"\ge": sympy.Ge,
}
LOGIC = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}
CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo}


class NotConvertible(ValueError):
    """An expression with no counterpart on the other side. The message names the construct."""


def is_array(value: Sympy) -> bool:
    return isinstance(value, sympy.MatrixExpr | sympy.MatrixBase)


class ArrayFunction(sympy.MatrixExpr):  # type: ignore[misc]
    """An array that has arguments, such as the vector x_n: name, rows, columns, arguments."""

    @property
    def shape(self) -> Sympy:
        return self.args[1:3]

    def _entry(self, row: Sympy, column: Sympy, **_: object) -> Sympy:
        return sympy.matrices.expressions.matexpr.MatrixElement(self, row, column)

    def _sympystr(self, printer: Sympy) -> str:
        return f"{self.args[0]}({', '.join(map(printer.doprint, self.args[3:]))})"

    def _latex(self, printer: Sympy) -> str:
        return rf"{self.args[0]}\left({', '.join(map(printer.doprint, self.args[3:]))}\right)"


class ArraySum(sympy.MatrixExpr):  # type: ignore[misc]
    """A `Sum` or `Integral` of arrays, which SymPy would otherwise multiply as a scalar."""

    @property
    def shape(self) -> Sympy:
        return self.args[0].function.shape

    def _entry(self, row: Sympy, column: Sympy, **_: object) -> Sympy:
        total = self.args[0]
        return total.func(total.function[row, column], *total.limits)

    def doit(self, **hints: object) -> Sympy:
        done = self.args[0].doit(**hints)
        return done if is_array(done) else self

    def _sympystr(self, printer: Sympy) -> str:
        return str(printer.doprint(self.args[0]))

    def _latex(self, printer: Sympy) -> str:
        return rf"\left({printer.doprint(self.args[0])}\right)"
