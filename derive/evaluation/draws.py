"""Random values as pure functions of a seed and a name. Steps share names, so they are cached."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from derive.context.domains import REAL, Domain
from derive.evaluation.values import Index, Value

Draw = tuple[str, Index]  # a symbol's plain name, and the indices of one entry
Drawn = tuple[float, Domain]  # a value, and where a constraint may move it
Indices = tuple[Index, ...]
_MASK = 2**64 - 1
_SCALES: dict[str, Callable[[float], float]] = {
    "plain": lambda u: 0.6 + 1.8 * u,
    "small": lambda u: 0.08 + 0.3 * u,
    "wide": lambda u: round(0.3 * 25**u * 2**20) / 2**20,
    "simple": lambda u: 1.0 + int(3 * u),
    "large": lambda u: round(3 * 12**u * 2**20) / 2**20,
    "tiny": lambda u: round(0.002 * 25**u * 2**30) / 2**30,
}
_COUNTS = {"least": (0, 1), "many": (3, 3), "most": (6, 6)}  # the least, and how many from there


@lru_cache(maxsize=1 << 16)
def uniform(seed: int, what: object) -> float:
    """A number in (0, 1) that depends on `seed` and on the text of `what` alone."""
    mixed = (zlib.crc32(repr(what).encode()) + (seed + 1) * 0x9E3779B97F4A7C15) & _MASK
    mixed = ((mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & _MASK
    return (((mixed ^ (mixed >> 31)) >> 34) + 0.5) / 2**30


@lru_cache(maxsize=1 << 12)
def uniforms(seed: int, what: object, shape: tuple[int, int]) -> Value:
    draws = [uniform(seed, (what, *place)) for place in np.ndindex(shape)]
    return _shared(np.array(draws).reshape(shape))


def quantile(domain: Domain, u: float, sign: int, scale: str) -> float:
    """The value in `domain` at `u`, which is in (0, 1)."""
    if domain.values:
        return domain.values[int(u * len(domain.values))]
    if domain.is_discrete:
        least, choices = _COUNTS.get(scale, (1, 2))
        count = max(math.ceil(max(domain.low, 0)), least) + int(u * choices)
        is_negative = domain.high <= 0 or (sign < 0 and domain.low == -math.inf)
        return int(min(-count if is_negative else count, domain.high))
    if domain.high - domain.low < math.inf:
        share = (1 + int(u * 3)) / 4 if scale == "simple" else 0.1 + 0.8 * u
        share *= 0.3 if scale == "small" else 1
        if scale in ("tiny", "large"):
            share = _SCALES["tiny"](u) if scale == "tiny" else 1 - _SCALES["tiny"](u)
        return domain.low + (domain.high - domain.low) * share
    size = _SCALES.get(scale, _SCALES["plain"])(u)
    if domain.low > -math.inf:
        return domain.low + size
    return domain.high - size if domain.high < math.inf else sign * size


@lru_cache(maxsize=1 << 13)
def draw_entries(
    seed: int, salt: int, signs: int, scale: str, domain: Domain, name: str, indices: Indices
) -> list[tuple[Draw, Drawn]]:
    def drawn(draw: Draw) -> Drawn:
        # Seeds 1 and 2 share their signs but for the mirror, so each real is negative in one.
        is_mirrored = signs and uniform((seed + 1) // 2 + salt, ("sign", draw)) >= 0.5
        sign = -signs if is_mirrored else signs or 1
        return quantile(domain, uniform(seed + salt, (draw,)), sign, scale), domain

    return [((name, index), drawn((name, index))) for index in indices]


def mirrored(index: Index, is_block: bool) -> Index:
    """The place across the diagonal. The two labels of a block change places as well."""
    *labels, row, column = index
    return (*(labels[::-1] if is_block and len(labels) == 2 else labels), column, row)


@lru_cache(maxsize=1 << 11)
def draw_symmetric(
    seed: int, is_simple: bool, is_block: bool, name: str, indices: Indices, *, signs: int
) -> list[tuple[Draw, Drawn]]:
    """Entries of a symmetric matrix: a positive definite one, unless its diagonal has `signs`."""
    found: list[tuple[Draw, Drawn]] = []
    for index in indices:
        image = mirrored(index, is_block)
        draw = (name, min(index, image, key=repr))
        u = uniform(seed, (draw,))
        if index == image:
            value = 2.0 + int(2 * u) if is_simple else 1.3 + 1.5 * u
            value *= -1 if signs < 0 and index[-1] == 1 else 1
        else:
            value = 0.5 * int(3 * u - 1.5) if is_simple else 0.7 * (u - 0.5)
        found.append((draw, (value, REAL)))
    return found


@lru_cache(maxsize=1 << 10)
def draw_atoms(
    seed: int, scale: str, domain: Domain, lengths: tuple[int, int], count: int, identity: object
) -> list[Value]:
    """`count` arrays in `domain`: the support of a random finite measure."""
    unbounded = domain.low == -math.inf and domain.high == math.inf and not domain.is_discrete

    reach = 0.125 if scale in ("small", "tiny") else 1

    def atom(rank: int) -> Value:
        cells = np.empty(lengths)
        for place in np.ndindex(lengths):
            u = uniform(seed, ((identity, rank), place))
            if lengths == (1, 1):
                u = (rank + u) / count  # spread out, so that no two coincide
            cells[place] = (5 * u - 2.5) * reach if unbounded else quantile(domain, u, 1, scale)
        if domain.kind == "definite" and lengths[0] == lengths[1] > 1:
            return cells @ cells.T / 8 + np.eye(lengths[0])
        return cells / cells.sum() if domain.kind == "simplex" and cells.size > 1 else cells

    return [_shared(atom(rank)) for rank in range(count)]


def _shared(array: Value) -> Value:
    array.flags.writeable = False
    return array
