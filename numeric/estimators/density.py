"""Histogram and kernel estimates of a density."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Annotated

import numpy as np

from numeric.arithmetic import Value
from numeric.distributions.base import Seed
from numeric.formulas.constraints import (
    Count,
    Data,
    NonNegative,
    Points,
    Positive,
    PositiveNumber,
    Probability,
    Size,
    Vector,
    check,
    require,
    require_points,
    require_shape,
)
from numeric.formulas.functions import array, dot, exp, log, log_sum_exp, log_two_pi, where
from numeric.formulas.precision import Model, formula

# The most offsets that a kernel estimate holds in memory at once.
_BLOCK = 2**18


def as_rows(x: Value, data: Value) -> tuple[Value, Value, tuple[int, ...]]:
    """The queries and the data as rows, and the shape of a result with one value a query."""
    require_points("x", x, data.shape[1:])
    points = data.reshape(len(data), -1)
    shape = np.shape(x)[: np.ndim(x) - data.ndim + 1]
    return np.reshape(x, (-1, points.shape[1])), points, shape


@formula
def local_density(count: Count, n: Size, volume: Positive) -> Value:
    """The density estimated from `count` of `n` points in a region of this volume."""
    require(count <= n, "count", "at most n", count)
    return count / (volume * n)


@formula
def fraction_moments(probability: Probability, n: Size) -> tuple[Value, Value]:
    """The mean and variance of the fraction of `n` points in a region of this probability."""
    return probability, probability * (1 - probability) / n


@formula
def cell_count(bins: Size, dimension: Size) -> int:
    """The number of cells in a grid with `bins` bins on each axis."""
    return int(bins**dimension)


def _edges(name: str, edges: Value) -> tuple[Value, ...]:
    require(isinstance(edges, Sequence | np.ndarray) and len(edges) > 0, name, "a list", edges)
    axes = tuple(check(Vector, name, e).copy() for e in (edges if np.ndim(edges[0]) else [edges]))
    for axis in axes:
        require(len(axis) > 1 and (np.diff(axis) > 0).all(), name, "increasing, two or more", axis)
    return axes


@dataclass(frozen=True, eq=False)
class Histogram(Model):
    """A step density. `edges` is a list of bin edges, or one such list for each axis.

    A bin holds its lower edge, and the last bin its upper edge too. The bins must hold all data.
    """

    data: Data
    edges: Annotated[Value, _edges]

    def _validate(self) -> None:
        points = self.data.reshape(len(self.data), -1)
        lists = f"one list for each of the {points.shape[1]} axes"
        require(len(self.edges) == points.shape[1], "edges", lists, len(self.edges))
        require(self._locate(points)[1].all(), "edges", "wide enough for all data", self.edges)

    def _locate(self, points: Value) -> tuple[tuple[Value, ...], Value]:
        """The cell of each row, and whether the row is inside the grid at all."""
        pairs = list(zip(self.edges, points.T, strict=True))
        cells = tuple(np.searchsorted(axis[1:-1], x, side="right") for axis, x in pairs)
        return cells, np.all([(x >= axis[0]) & (x <= axis[-1]) for axis, x in pairs], axis=0)

    def counts(self) -> Value:
        """The number of points in each cell."""
        counts = np.zeros([len(axis) - 1 for axis in self.edges], dtype=int)
        np.add.at(counts, self._locate(self.data.reshape(len(self.data), -1))[0], 1)
        return counts

    @formula
    def heights(self) -> Value:
        """The density in each cell."""
        volumes = reduce(np.multiply.outer, map(np.diff, self.edges))
        return local_density(self.counts(), len(self.data), volumes)

    @formula
    def density(self, x: Points) -> Value:
        """The density at each point; 0 outside the grid."""
        queries, _, shape = as_rows(x, self.data)
        cells, inside = self._locate(queries)
        values = where(~inside, 0, self.heights()[cells])
        return where((queries != queries).any(axis=1), np.nan, values).reshape(shape)[()]


_LOG_KERNELS: dict[str, Callable[[Value], Value]] = {
    "gaussian": lambda u: dot(u, u) * -0.5 - u.shape[-1] * log_two_pi() / 2,
    "cube": lambda u: np.where((abs(u) <= 0.5).all(axis=-1), array(0), array(-np.inf)),
}


@dataclass(frozen=True, eq=False)
class KernelDensity(Model):
    """The mean of kernels of width `bandwidth`, one centred on each point.

    `kernel` is "gaussian", "cube" (of side `bandwidth`), or a density that takes offsets of shape
    (..., D) and gives values of shape (...).
    """

    data: Data
    bandwidth: PositiveNumber
    kernel: str | Callable[[Value], Value] = "gaussian"

    def _validate(self) -> None:
        known = callable(self.kernel) or self.kernel in list(_LOG_KERNELS)
        require(known, "kernel", '"gaussian", "cube" or a function', self.kernel)

    def sample(self, rng: Seed = None, size: int = 1) -> Value:
        """Draws in float64: a point of the data, moved by a draw from a named kernel."""
        require(isinstance(self.kernel, str), "kernel", '"gaussian" or "cube"', self.kernel)
        rng = np.random.default_rng(rng)
        centres = rng.choice(np.asarray(self.data, dtype=float), size)
        is_cube = self.kernel == "cube"
        noise = rng.random(centres.shape) - 0.5 if is_cube else rng.standard_normal(centres.shape)
        return centres + float(self.bandwidth) * noise

    def _log_kernel(self, offsets: Value) -> Value:
        if isinstance(self.kernel, str):
            return _LOG_KERNELS[self.kernel](offsets)
        values = check(NonNegative, "the kernel's values", self.kernel(offsets))
        require_shape("the kernel's values", values, offsets.shape[:-1])
        return log(values)

    @formula
    def log_density(self, x: Points) -> Value:
        """The log density at each point, finite even where every Gaussian kernel underflows."""
        queries, points, shape = as_rows(x, self.data)
        blocks = np.array_split(
            queries, 1 + min(len(queries), len(queries) * points.size // _BLOCK)
        )
        sums = [
            log_sum_exp(self._log_kernel((block[:, None] - points) / self.bandwidth).T)
            for block in blocks
        ]
        values = np.concatenate(sums) - log(len(points)) - points.shape[1] * log(self.bandwidth)
        return where((queries != queries).any(axis=1), np.nan, values).reshape(shape)[()]

    @formula
    def density(self, x: Points) -> Value:
        """The density at each point."""
        return exp(self.log_density(x))
