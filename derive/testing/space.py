"""The inputs of a function. A point is one flat array of floats, and many points are its rows."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from derive.derivations.domains import Covariance, Domain, Integer, Real, Simplex, Vector

Floats = NDArray[np.float64]

_NOTABLE = (0, 1, -1, 0.5, 2)
_DECADES = 18  # how near to 0 or to an end a point comes; the square still fits a float32


class Block(NamedTuple):
    """The coordinates of one number, one covariance or one simplex."""

    domain: Real | Integer | Covariance | Simplex
    place: slice


class Space:
    def __init__(self, domains: Sequence[Domain]) -> None:
        self.domains = tuple(domains)
        self.blocks: list[Block] = []
        self.places: list[slice] = []
        self.size = 0
        for domain in domains:
            start = self.size
            self._lay_out(domain)
            self.places.append(slice(start, self.size))

    def _lay_out(self, domain: Domain) -> None:
        if isinstance(domain, Vector):
            for _ in range(domain.length):
                self._lay_out(domain.entries)
        else:
            start, self.size = self.size, self.size + math.prod(domain.shape)
            self.blocks.append(Block(domain, slice(start, self.size)))

    def columns(self, points: NDArray[Any]) -> list[NDArray[Any]]:
        """The values of each argument, with the points along the first axis."""
        pairs = zip(self.domains, self.places, strict=True)
        return [points[:, place].reshape(len(points), *domain.shape) for domain, place in pairs]

    def arguments(self, point: Floats) -> list[Any]:
        """Fresh arguments for a call, as `int`, `float` and `ndarray`."""
        found = []
        for domain, place in zip(self.domains, self.places, strict=True):
            value = point[place].astype(int if is_whole(domain) else float).reshape(domain.shape)
            found.append(value if domain.shape else value.item())
        return found

    def contains(self, point: Floats) -> bool:
        return all(_contains(domain, point[place]) for domain, place in self.blocks)

    def plain(self, rng: Generator, count: int) -> Floats:
        """Points spread as the domains say."""
        return self._filled(count, lambda domain: domain.draw(rng))

    def corners(self, rng: Generator, count: int) -> Floats:
        """Points at the ends of the domains, and at 0, 1 and the like; the two extremes first."""
        points = self._filled(count, lambda domain: _corner(domain, rng))
        for row, end in zip(points, ("low", "high"), strict=False):
            for domain, place in self.blocks:
                if isinstance(domain, Real | Integer):
                    row[place] = getattr(domain, end)
        return points

    def magnitudes(self, rng: Generator, count: int) -> Floats:
        """Points of every size, points near the ends, and points whose numbers nearly coincide."""
        points = self._filled(count, lambda domain: _magnitude(domain, rng))
        reals = [block for block in self.blocks if isinstance(block.domain, Real)]
        for row in points[::4] if len(reals) > 1 else ():
            centre, gap = row[reals[rng.integers(len(reals))].place].item(), _small(rng)
            for domain, place in reals:
                near = np.array([centre * (1 + gap * rng.uniform(-1, 1))])
                if rng.random() < 0.8 and _contains(domain, near):
                    row[place] = near
        return points

    def _filled(self, count: int, draw: Any) -> Floats:
        points = np.empty((count, self.size))
        for domain, place in self.blocks:
            cells = [draw(domain) for _ in range(count)]
            points[:, place] = np.reshape(cells, points[:, place].shape)
        return points

    def near(self, point: Floats, reach: float, rng: Generator) -> Floats:
        """`point` after a random step, of about the share `reach` of its size."""
        moved = point.copy()
        always = rng.integers(len(self.blocks))
        for number, (domain, place) in enumerate(self.blocks):
            if number == always or rng.random() < 0.3:
                moved[place] = _step(domain, point[place], reach, rng)
        return moved

    def held_in(self, dtype: Any, points: Floats) -> Floats:
        """`points` with each real number rounded to `dtype`, where that keeps it in its domain."""
        points = points.copy()
        for domain, place in self.blocks:
            if isinstance(domain, Real):
                with np.errstate(over="ignore"):
                    short = points[:, place].astype(dtype)
                short = np.where(
                    short.astype(float) < domain.low, np.nextafter(short, dtype(np.inf)), short
                )
                short = np.where(
                    short.astype(float) > domain.high, np.nextafter(short, -dtype(np.inf)), short
                )
                rounded = short.astype(float)
                inside = (domain.low <= rounded) & (rounded <= domain.high)
                points[:, place] = np.where(inside, rounded, points[:, place])
        return points

    def roundings(self, point: Floats) -> Floats:
        """A row for each number that rounding can move, with the scale on which it moves.

        Whole numbers stay, and a covariance stays symmetric. The entries of a signed matrix move
        on the scale of the largest, since linear algebra promises no more than that.
        """
        point = point.copy()
        for whole, place in zip(self.domains, self.places, strict=True):
            if _is_signed_matrix(whole):
                point[place] = abs(point[place]).max()
        moves = []
        for domain, place in self.blocks:
            values = point[place]
            if isinstance(domain, Covariance):
                scales = np.sqrt(values[:: domain.size + 1])
                for i, j in zip(*np.triu_indices(domain.size), strict=True):
                    cells = place.start + np.array([i * domain.size + j, j * domain.size + i])
                    moves.append((cells, scales[i] * scales[j]))
            elif not isinstance(domain, Integer):
                moves += [(np.array([place.start + k]), x) for k, x in enumerate(values)]
        rows = np.zeros((len(moves), self.size))
        for row, (cells, scale) in zip(rows, moves, strict=True):
            row[cells] = scale
        return rows


def _is_signed_matrix(domain: Domain) -> bool:
    match domain:
        case Vector(entries=Vector(entries=Real(low=low, high=high))):
            return low < 0 < high
    return False


def is_whole(domain: Domain) -> bool:
    return is_whole(domain.entries) if isinstance(domain, Vector) else isinstance(domain, Integer)


def _contains(domain: Real | Integer | Covariance | Simplex, values: Floats) -> bool:
    if not np.isfinite(values).all():
        return False
    if isinstance(domain, Simplex):
        return bool(values.min() >= domain.low and values.sum() == 1)
    if isinstance(domain, Covariance):
        matrix = values.reshape(domain.shape)
        spectrum = np.linalg.eigvalsh(matrix)
        rounding = 1e-14 * domain.high
        fits = domain.low - rounding <= spectrum[0] and spectrum[-1] <= domain.high + rounding
        return bool(fits and (matrix == matrix.T).all())
    value = values.item()
    return domain.low <= value <= domain.high and (isinstance(domain, Real) or value.is_integer())


def _small(rng: Generator) -> float:
    return float(10 ** (-_DECADES * rng.random() ** 1.5))


def _corner(domain: Real | Integer | Covariance | Simplex, rng: Generator) -> Any:
    if rng.random() < 0.2:
        return domain.draw(rng)
    if isinstance(domain, Simplex):
        weights = rng.integers(2, size=domain.length).astype(float)
        return domain.normalised(weights if weights.any() else weights + 1)
    if isinstance(domain, Covariance):
        spectrum = np.array([_corner(domain.eigenvalues, rng) for _ in range(domain.size)])
        return np.diag(spectrum) if rng.random() < 0.3 else domain.rotated(spectrum, rng)
    choices = [domain.low, domain.high] if rng.random() < 0.5 else _NOTABLE
    return domain.nearest(choices[rng.integers(len(choices))])


def _magnitude(domain: Real | Integer | Covariance | Simplex, rng: Generator) -> Any:
    if isinstance(domain, Simplex):
        return domain.normalised(np.array([_small(rng) for _ in range(domain.length)]))
    if isinstance(domain, Covariance):
        return domain.draw(rng)
    low, high, choice = domain.low, domain.high, rng.random()
    if choice < 0.25:
        anchor = (low, high, domain.nearest(1))[rng.integers(3)]
        side = 1 if anchor == low else -1 if anchor == high else rng.choice((-1, 1))
        return domain.nearest(anchor + side * _small(rng) * min(high - low, abs(anchor) or 1))
    sign = -1 if high <= 0 or (low < 0 and choice < 0.625) else 1
    least, most = (low, high) if sign > 0 else (-high, -low)
    if least <= 0:
        least = 0.5 if isinstance(domain, Integer) else min(most, 1) * _small(rng)
    if not 0 < least < most:
        return domain.draw(rng)
    return domain.nearest(sign * Real(least, most, log=True).draw(rng))


def _step(
    domain: Real | Integer | Covariance | Simplex, values: Floats, reach: float, rng: Generator
) -> Any:
    if isinstance(domain, Real | Integer):
        value, noise = values.item(), reach * rng.standard_normal()
        if rng.random() < 0.7:
            moved = value * math.exp(noise)
        else:
            moved = value + noise * (domain.high / 8 - domain.low / 8)
        # Climbing goes no nearer to 0 than the search over magnitudes does.
        floor = min(abs(value), 10.0**-_DECADES) if domain.low <= 0 <= domain.high else 0
        return domain.nearest(moved) if abs(moved) >= floor else value
    share = min(reach, 1)
    mixed = (1 - share) * values + share * domain.draw(rng).ravel()
    return onto_simplex(domain, mixed) if isinstance(domain, Simplex) else mixed


def onto_simplex(domain: Simplex, shares: Floats) -> Floats:
    """The member nearest to `shares`, which sum to 1 only roughly."""
    return domain.normalised(np.maximum(shares - domain.low, 0))


def simpler(block: Block, point: Floats) -> Iterator[Floats]:
    """`point` with plainer values in one block, the plainest first."""
    domain, values = block.domain, point[block.place]
    options: list[Any]
    if isinstance(domain, Simplex):
        options = [_in_parts(values, 2**bits) for bits in (2, 3, 4, 7, 10)]
    elif isinstance(domain, Covariance):
        matrix = values.reshape(domain.shape)
        options = [np.eye(domain.size) * domain.eigenvalues.nearest(x) for x in (1, 2)]
        options.append(np.eye(domain.size) + 1)
        options += [
            part.round(n) for n in range(4) for part in (np.diag(matrix.diagonal()), matrix)
        ]
    else:
        value = values.item()
        decade = math.floor(math.log10(abs(value))) if value else 0
        options = [0, 1, -1, 2, 0.5]
        options += [math.copysign(float(f"1e{decade + up}"), value) for up in (0, 1)]
        options += [float(f"{value:.{digits}e}") for digits in (0, 1, 2, 3, 5, 8, 11)]
    for option in options:
        cells = np.ravel(option) + 0.0
        if (cells == values).all():
            return
        if _contains(domain, cells):
            changed = point.copy()
            changed[block.place] = cells
            yield changed


def _in_parts(shares: Floats, parts: int) -> Floats:
    counts = np.maximum(np.round(shares * parts), 1)
    counts[counts.argmax()] += parts - counts.sum()
    return np.asarray(counts / parts)
