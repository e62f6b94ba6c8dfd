"""The bounded sets that the arguments of a formula range over.

NumPy is imported only when an array is drawn, so that listing results stays quick.
"""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import NDArray

MAX_LENGTH = 64
MAX_INTEGER = 2**53  # past this a float cannot hold every whole number
MAX_EIGENVALUE_RATIO = 1e12  # past this, rounding may leave a matrix indefinite


@dataclass(frozen=True)
class Real:
    """The floats from `low` to `high`, ends included; with `log`, spread over their magnitudes."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        _require(math.isfinite(self.low) and math.isfinite(self.high), self, "finite ends")
        _require(self.low <= self.high, self, "low <= high")
        _require(self.low > 0 or not self.log, self, "low > 0 for a log scale")

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    def at(self, share: float) -> float:
        """The value that lies `share` of the way from `low` to `high`."""
        if self.log:
            value = math.exp((1 - share) * math.log(self.low) + share * math.log(self.high))
        else:
            value = (1 - share) * self.low + share * self.high
        return self.nearest(value)

    def nearest(self, value: float) -> float:
        return float(min(max(value, self.low), self.high))

    def draw(self, rng: Generator) -> float:
        return self.at(rng.random())


@dataclass(frozen=True)
class Integer:
    """The whole numbers from `low` to `high`, ends included."""

    low: int
    high: int

    def __post_init__(self) -> None:
        fits = all(abs(end) <= MAX_INTEGER and end == int(end) for end in (self.low, self.high))
        _require(fits, self, "whole ends, no larger than 2**53")
        _require(self.low <= self.high, self, "low <= high")

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    def at(self, share: float) -> int:
        """The value that lies `share` of the way from `low` to `high`."""
        return self.nearest(self.low + math.floor(share * (self.high - self.low + 1)))

    def nearest(self, value: float) -> int:
        return round(min(max(value, self.low), self.high))

    def draw(self, rng: Generator) -> int:
        return self.at(rng.random())


@dataclass(frozen=True)
class Vector:
    """`length` members of `entries`. A vector of vectors is a matrix, with those as its rows."""

    length: int
    entries: Domain

    def __post_init__(self) -> None:
        _require_length(self.length, self)
        _require(isinstance(self.entries, Domain), self, "a domain, such as Real(0, 1), of entries")

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length, *self.entries.shape)

    def draw(self, rng: Generator) -> NDArray[Any]:
        import numpy as np

        return np.array([self.entries.draw(rng) for _ in range(self.length)])


@dataclass(frozen=True)
class Covariance:
    """The symmetric `size` by `size` matrices with eigenvalues from `low` to `high`."""

    size: int
    low: float = 0.1
    high: float = 10.0

    def __post_init__(self) -> None:
        _require_length(self.size, self)
        _require(0 < self.low <= self.high < math.inf, self, "0 < low <= high, both finite")
        _require(self.high <= self.low * MAX_EIGENVALUE_RATIO, self, "high / low <= 1e12")

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size, self.size)

    @property
    def eigenvalues(self) -> Real:
        return Real(self.low, self.high, log=True)

    def draw(self, rng: Generator) -> NDArray[Any]:
        return self.rotated(Vector(self.size, self.eigenvalues).draw(rng), rng)

    def rotated(self, eigenvalues: NDArray[Any], rng: Generator) -> NDArray[Any]:
        """A matrix with these eigenvalues and random axes."""
        import numpy as np

        axes = np.linalg.qr(rng.standard_normal(self.shape)).Q
        matrix: NDArray[Any] = (axes * eigenvalues) @ axes.T
        return np.asarray((matrix + matrix.T) / 2)


@dataclass(frozen=True)
class Simplex:
    """The vectors of `length` probabilities that sum to 1, each at least `low`."""

    length: int
    low: float = 1e-6

    def __post_init__(self) -> None:
        _require_length(self.length, self)
        _require(0 <= self.low * self.length < 1, self, "0 <= low < 1 / length")

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length,)

    def draw(self, rng: Generator) -> NDArray[Any]:
        return self.normalised(rng.standard_exponential(self.length))

    def normalised(self, weights: NDArray[Any]) -> NDArray[Any]:
        """The member that shares out by `weights` what is left above `low`.

        Its entries are multiples of 2^-53, so they sum to exactly 1 in any order.
        """
        import numpy as np

        shares = self.low + (1 - self.low * self.length) * weights / weights.sum()
        grains: NDArray[Any] = np.ceil(shares * 2**53).astype(np.int64)
        grains[grains.argmax()] += 2**53 - grains.sum()
        return np.asarray(grains / 2.0**53)


Domain = Real | Integer | Vector | Covariance | Simplex


def _require(holds: bool, domain: Domain, what: str) -> None:
    if not holds:
        raise ValueError(f"{domain!r} needs {what}")


def _require_length(length: int, domain: Domain) -> None:
    _require(1 <= operator.index(length) <= MAX_LENGTH, domain, f"a size from 1 to {MAX_LENGTH}")
