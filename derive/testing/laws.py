"""Draws from the named laws, at parameters that a formula gives."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.context.densities import GAUSSIAN, LAWS
from derive.expression.tree import ABSENT, Node, Op
from derive.testing.reading import Formula
from derive.testing.references import Reference
from derive.testing.space import Floats
from derive.testing.truth import Truth
from numeric import samplers

Sampler = Callable[..., Any]


def _isotropic(mean: Any, spread: Any) -> Any:
    """A number as the spread of a vector stands for that multiple of the identity."""
    return spread * np.eye(len(mean)) if np.ndim(mean) > np.ndim(spread) else spread


def _student_by_scale(rng: Generator, size: int, mean: Any, scale: Any, nu: Any) -> Any:
    precision = np.linalg.inv(scale) if np.ndim(scale) else 1 / scale
    return samplers.student_t(rng, size, mean, _isotropic(mean, precision), nu)


def _matrix_normal(rng: Generator, size: int, mean: Any, rows: Any, columns: Any) -> Any:
    noise = rng.standard_normal((size, len(rows), len(columns)))
    return mean + np.linalg.cholesky(rows) @ noise @ np.linalg.cholesky(columns).T


SAMPLERS: dict[str, Sampler] = {
    r"\mathrm{Bern}": samplers.bernoulli,
    r"\mathrm{Bin}": samplers.binomial,
    r"\mathrm{BetBin}": lambda rng, size, n, a, b: samplers.binomial(
        rng, (), n, samplers.beta(rng, size, a, b)
    ),
    r"\mathrm{Cat}": samplers.categorical,
    r"\mathrm{Mult}": samplers.multinomial,
    r"\mathrm{Poisson}": samplers.poisson,
    r"\mathrm{Geom}": samplers.geometric,
    r"\mathrm{GeomFailures}": lambda rng, size, p: samplers.geometric(rng, size, p) - 1,
    r"\mathcal{U}": samplers.uniform,
    r"\mathrm{Exp}": samplers.exponential,
    r"\mathrm{ExpScale}": lambda rng, size, s: samplers.exponential(rng, size, 1 / s),
    r"\mathrm{Beta}": samplers.beta,
    r"\mathrm{Dir}": samplers.dirichlet,
    GAUSSIAN: lambda rng, size, mu, v: samplers.gaussian(rng, size, mu, _isotropic(mu, v)),
    r"\mathrm{Normal}": lambda rng, size, mu, s: samplers.gaussian(rng, size, mu, s * s),
    r"\mathcal{MN}": _matrix_normal,
    r"\mathrm{Gam}": samplers.gamma,
    r"\mathrm{GamScale}": lambda rng, size, a, s: samplers.gamma(rng, size, a, 1 / s),
    r"\mathrm{InvGam}": samplers.inverse_gamma,
    r"\mathrm{ChiSq}": samplers.chi_squared,
    r"\mathrm{Laplace}": samplers.laplace,
    r"\mathrm{LogNormal}": samplers.log_normal,
    r"\mathrm{Pareto}": samplers.pareto,
    r"\mathrm{ParetoShapeFirst}": lambda rng, size, a, m: samplers.pareto(rng, size, m, a),
    r"\mathrm{Cauchy}": samplers.cauchy,
    r"\mathrm{St}": lambda rng, size, mu, precision, nu: samplers.student_t(
        rng, size, mu, _isotropic(mu, precision), nu
    ),
    r"\mathrm{StScale}": _student_by_scale,
    r"\mathcal{W}": samplers.wishart,
    r"\mathrm{IW}": samplers.inverse_wishart,
    r"\mathrm{VonMises}": samplers.von_mises,
}


class NamedLaw:
    """The law of a DENSITY node, whose parameters are functions of the formula's arguments."""

    def __init__(self, formula: Formula, density: Node) -> None:
        assert density.op is Op.DENSITY
        self.law = LAWS[density.name]
        # The name of the variable shows its shape only if something has declared it.
        known = {*formula.declarations.kinds, *(a.symbol.key for a in formula.arguments)}
        if density.args[0].key not in known:
            density = density.with_args([ABSENT, *density.args[1:]])
        self._parameters = [Reference(Truth(formula, part, density)) for part in density.args[1:]]
        if density.name not in SAMPLERS:
            raise self._parameters[0].truth.refusal(f"{density.name} has no sampler")

    def parameters(self, points: Floats) -> list[tuple[Floats, ...]]:
        """The law's parameters at each point."""
        columns = [part(points).reshape(len(points), *part.shape) for part in self._parameters]
        return list(zip(*columns, strict=True))

    def draw(self, rng: Generator, size: int, parameters: tuple[Floats, ...]) -> Floats:
        """Raises ValueError for parameters that the law does not have."""
        with np.errstate(all="ignore"):
            return np.asarray(SAMPLERS[self.law.name](rng, size, *parameters), dtype=float)
