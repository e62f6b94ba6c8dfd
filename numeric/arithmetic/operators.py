"""The table of real operators: a row for each, with a column for each arithmetic."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from numeric.arithmetic import float_functions as floats
from numeric.arithmetic import precise_functions as precise
from numeric.arithmetic.float_functions import Function, special


class Operator(NamedTuple):
    """A real function. A string names a method: of the mpmath context, or of the first ball."""

    float64: Function  # on scalars and arrays
    multiprecision: Function | str  # (context, *scalars)
    ball: Function | str  # (flint, *scalars)
    domain: Function | None = None  # needed only where some library would give a value outside it
    any_size: bool = False  # its cost in mpmath does not grow with the exponent of its argument
    has_order: bool = False  # mpmath's work grows with the first argument itself


OPERATORS: Mapping[str, Operator] = {
    "exp": Operator(np.exp, "exp", "exp"),
    "log": Operator(np.log, "ln", precise.ball_log, any_size=True),
    "log1p": Operator(np.log1p, "log1p", precise.ball_log1p, any_size=True),
    # ln(1 - x). Negating first would round away the extra digits of a quadrature node near 1.
    "log1m": Operator(
        lambda x: np.log1p(-x),
        lambda mp, x: mp.ln(1 - x) if x > 0.5 else mp.log1p(-x),
        lambda flint, x: precise.ball_log1p(flint, -x),
    ),
    "expm1": Operator(np.expm1, "expm1", "expm1"),
    "sqrt": Operator(np.sqrt, "sqrt", "sqrt", any_size=True),
    "abs": Operator(np.abs, "fabs", "__abs__", any_size=True),
    "sign": Operator(np.sign, "sign", "sgn", any_size=True),
    "floor": Operator(np.floor, "floor", "floor", any_size=True),
    "ceil": Operator(np.ceil, "ceil", "ceil", any_size=True),
    "maximum": Operator(np.maximum, lambda _, a, b: max(a, b), "max", any_size=True),
    "minimum": Operator(np.minimum, lambda _, a, b: min(a, b), "min", any_size=True),
    "sin": Operator(np.sin, "sin", "sin"),
    "cos": Operator(np.cos, "cos", "cos"),
    "tan": Operator(np.tan, "tan", "tan"),
    "cot": Operator(lambda x: 1 / np.tan(x), "cot", "cot", lambda x: x != 0),
    "sec": Operator(lambda x: 1 / np.cos(x), "sec", "sec"),
    "csc": Operator(lambda x: 1 / np.sin(x), "csc", "csc", lambda x: x != 0),
    "arcsin": Operator(np.arcsin, "asin", "asin"),
    "arccos": Operator(np.arccos, "acos", "acos"),
    "arctan": Operator(np.arctan, "atan", "atan"),
    "atan2": Operator(np.arctan2, "atan2", "atan2", any_size=True),
    "sinh": Operator(np.sinh, "sinh", "sinh"),
    "cosh": Operator(np.cosh, "cosh", "cosh"),
    "tanh": Operator(np.tanh, "tanh", "tanh"),
    "arcsinh": Operator(np.arcsinh, "asinh", "asinh", any_size=True),
    "arccosh": Operator(np.arccosh, "acosh", "acosh", any_size=True),
    "arctanh": Operator(np.arctanh, "atanh", "atanh"),
    "sigmoid": Operator(floats.sigmoid, "sigmoid", lambda _, x: 1 / (1 + (-x).exp())),
    "gamma": Operator(floats.gamma, "gamma", "gamma"),
    "loggamma": Operator(floats.loggamma, "loggamma", "lgamma", lambda x: x > 0),
    "factorial": Operator(lambda x: floats.gamma(x + 1), "factorial", "fac"),
    "beta": Operator(
        floats.beta, precise.beta, lambda _, a, b: a.gamma() * b.gamma() * (a + b).rgamma()
    ),
    "binomial": Operator(floats.binomial, precise.binomial, precise.ball_binomial),
    "digamma": Operator(lambda x: special().digamma(x), "digamma", "digamma", lambda x: x != 0),
    "polygamma": Operator(
        floats.polygamma,
        precise.polygamma,
        lambda flint, n, x: flint.acb(x).polygamma(flint.acb(n)).real,
        lambda n, _: (n >= 0) & (np.floor(np.asarray(n, dtype=float)) == n),
        has_order=True,
    ),
    "zeta": Operator(lambda x: special().zeta(x), "zeta", "zeta", lambda x: x != 1),
    "erf": Operator(floats.erf, "erf", "erf"),
    "erfc": Operator(floats.erfc, "erfc", "erfc"),
    "erfinv": Operator(lambda x: special().erfinv(x), "erfinv", "erfinv"),
    "normal_cdf": Operator(
        lambda x: floats.erfc(-x * math.sqrt(0.5)) / 2,
        "ncdf",
        lambda flint, x: (-x / flint.arb(2).sqrt()).erfc() / 2,
    ),
    "normal_quantile": Operator(
        floats.normal_quantile,
        precise.normal_quantile,
        precise.ball_normal_quantile,
        lambda p: (p >= 0) & (p <= 1),
    ),
    "besseli": Operator(
        floats.besseli,
        precise.besseli,
        lambda _, v, x: x.bessel_i(v),
        has_order=True,
    ),
    "besselj": Operator(
        lambda v, x: special().jv(v, x), "besselj", lambda _, v, x: x.bessel_j(v), has_order=True
    ),
    "besselk": Operator(
        lambda v, x: special().kv(v, x),
        "besselk",
        lambda _, v, x: x.bessel_k(v),
        lambda _, x: x > 0,
        has_order=True,
    ),
    "scaled_besseli": Operator(
        floats.scaled_besseli,
        lambda mp, v, x: precise.besseli(mp, v, x) * mp.exp(-abs(x)),
        lambda _, v, x: x.bessel_i(v) * (-abs(x)).exp(),
        has_order=True,
    ),
    "lower_gamma": Operator(
        lambda s, x: special().gammainc(s, x) * floats.gamma(s),
        lambda mp, s, x: mp.gammainc(s, 0, x) if x else mp.zero,
        lambda _, s, x: x.gamma_lower(s),
        lambda s, x: (s > 0) & (x >= 0),
    ),
    "upper_gamma": Operator(
        floats.upper_gamma,
        "gammainc",
        lambda _, s, x: x.gamma_upper(s),
        lambda s, x: (s >= 0) & (x >= 0),
        has_order=True,
    ),
    "incomplete_beta": Operator(
        lambda x, a, b: special().betainc(a, b, x) * floats.beta(a, b),
        lambda mp, x, a, b: mp.betainc(a, b, 0, x),
        "beta_lower",
        lambda x, a, b: (x >= 0) & (x <= 1) & (a > 0) & (b > 0),
    ),
}
