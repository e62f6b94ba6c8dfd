"""A small random world for a step: sizes, values of symbols, and unknown functions.

Each value is a hash of the model's seed and the symbol's name and indices. So a model is the same
on every machine and in every arithmetic, and `x_2` agrees with the second entry of `x`.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from derive.context.dimensions import Dim, Length
from derive.context.domains import Domain, Family, family_of
from derive.context.setting import Setting
from derive.evaluation.draws import (
    Draw,
    Drawn,
    Indices,
    draw_entries,
    draw_symmetric,
    mirrored,
    uniform,
)
from derive.evaluation.values import Index, NotEvaluable, Value
from derive.expression.tree import Key, Node, Op, integer_value, is_indexed

_COUNTS = frozenset({"n", "N", "m", "T"})
_LENGTHS = ((3, 2, 4, 5), (2, 4, 3, 5), (4, 3, 2, 5), (2, 3, 5, 4), (3, 4, 2, 5))
_LONGER = {"many": 7, "most": 19}
MAX_LENGTH = 64


class Style(NamedTuple):
    """How a model is drawn.

    `signs` is 0 for positive reals, and 1 or -1 for random signs and their mirror image. `scale`
    is "plain", "small", "tiny", "wide" or "large" for reals; "simple" for numbers that can be
    worked by hand; "least", "many" or "most" for counts and sizes; or "tied" for equal indices. The
    families in `salts` are drawn afresh, and `adjusted` overrides single draws.
    """

    seed: int = 0
    signs: int = 0
    scale: str = "plain"
    salts: Mapping[Family, int] = {}
    adjusted: Mapping[Draw, Value] = {}


class Model:
    def __init__(
        self, setting: Setting, style: Style, lengths: Mapping[Dim, int] | None = None
    ) -> None:
        self.setting = setting
        self.style = style
        self.lengths = dict(lengths or {})
        self.drawn: dict[Draw, Drawn] = {}
        self._pending: set[Dim] = set()
        if setting.shapes.dims:
            self._assign_lengths()

    def _assign_lengths(self) -> None:
        shapes, seed = self.setting.shapes, self.style.seed
        roots = [
            dim
            for dim in shapes.dims
            if dim.link is None and not dim.parts and dim.size.op in (Op.ABSENT, Op.SYMBOL)
        ]
        if not roots:
            return
        small = {dim.root for dim in shapes.integrated}
        small |= {d.root for root in shapes.dims for part in root.parts for d in part if d}
        pool = (2, 3, 2, 4) if self.style.scale == "simple" else _LENGTHS[seed % len(_LENGTHS)]
        # Named sizes come first, so that they differ from each other.
        roots.sort(key=lambda dim: not dim.size)
        oblong = [
            (a.root, b.root) for a, b in shapes.symbols.values() if a and b and a.root is not b.root
        ]
        tall = {rows for rows, _ in oblong} - {columns for _, columns in oblong}
        counts = [
            d
            for d in roots
            if (d.size.name in _COUNTS or (d in tall and seed > 2)) and d not in small
        ]
        others = [dim for dim in roots if dim not in counts]
        if self.style.scale in _LONGER:
            arrays = {d.root for shape in shapes.symbols.values() for d in shape if d}
            named = [d for d in others if d.size and d not in arrays and d not in small]
            for place, dim in enumerate([*counts, *named]):
                self.lengths.setdefault(dim, _LONGER[self.style.scale] - min(place, 1))
        for place, dim in enumerate(others):
            length = 2 + (place + seed) % 2 if dim in small else pool[place % len(pool)]
            self.lengths.setdefault(dim, length)
        # More data than dimensions, or a Gram matrix would have no inverse.
        longest = max((self.lengths[dim] for dim in others[:3]), default=2 + seed % 2)
        for place, dim in enumerate(counts):
            extra = 3 * (dim in tall and seed > 2) + (place + seed * (len(counts) > 1)) % 2
            self.lengths.setdefault(dim, min(longest, 4) + 1 + extra)

    def length(self, dim: Length) -> int:
        if dim is None:
            return 1
        dim = dim.root
        if dim not in self.lengths:
            if dim in self._pending:
                raise NotEvaluable("the sizes of its parts contradict each other")
            self._pending.add(dim)
            if dim.parts and dim.size.op is not Op.NUMBER:
                length = sum(self.length(one) * self.length(count) for one, count in dim.parts)
            else:
                length = self._size(dim.size) if dim.size.op not in (Op.ABSENT, Op.SYMBOL) else 3
            if not 0 < length <= MAX_LENGTH:
                raise NotEvaluable(f"a length is not between 1 and {MAX_LENGTH}")
            self.lengths[dim] = length
        return self.lengths[dim]

    def _size(self, size: Node) -> int:
        if size.op is Op.SYMBOL:
            return self.length(self.setting.shapes.sized(size))
        parts = [self._size(arg) for arg in size.args]
        if size.op is Op.ADD:
            return sum(parts)
        if size.op is Op.NEG:
            return -parts[0]
        if size.op is Op.MUL:
            return math.prod(parts)
        if (value := integer_value(size)) is None:
            raise NotEvaluable("a size is not a whole number")
        return value

    def seed_of(self, found: Family) -> int:
        return self.style.seed + 1000 * self.style.salts.get(found, 0)

    def uniform(self, found: Family, *what: object) -> float:
        return uniform(self.seed_of(found), what)

    def scalar(self, node: Node, name: str, index: Index) -> Value:
        """The value of a scalar symbol: an int if it counts."""
        found = family_of(node.key)
        domain = self.setting.domain(found)
        if domain.kind == "size":
            if node in self.setting.shapes.sizes and not is_indexed(node.key):
                return self.length(self.setting.shapes.sizes[node])
            if self.style.scale == "least" and index and domain.low <= 0:
                return 0  # a count among data, which only looks like a size
            return 2 + int(3 * self.uniform((), name, index))
        if domain.kind == "index":
            span = self.length(self.setting.shapes.ranges.get(node.name)) if not index else 1
            indices = self.setting.free_indices
            rank = indices.index(found) if found in indices and self.style.scale != "tied" else 0
            rank += sum(i for i in index if isinstance(i, int))
            if self.style.scale in ("many", "most") and span == 1:
                return (3 if self.style.scale == "many" else 7) + rank
            span = 2 if self.style.scale == "tied" else max(span, 2)
            return 1 + (rank + self.style.seed + self.style.salts.get(found, 0)) % span
        return self.entries(node.key, name, (index,))[0]

    def entries(
        self, key: Key, name: str, indices: Indices, *, of_matrix: bool = False
    ) -> list[Value]:
        """Entries of one array, whose indices differ only in their last places."""
        found, first = family_of(key), indices[0]
        domain = self.setting.domain(found)
        if domain.kind in ("definite", "symmetric", "diagonal") and _pair(first):
            return self._symmetric(found, domain, name, indices)
        if (
            domain.kind in ("simplex", "one_hot")
            and first
            and isinstance(first[-1], int)
            and (dim := self.setting.simplex_length(key))
        ):
            return [self._share(found, domain, name, index, self.length(dim)) for index in indices]
        seed, signs, scale, _, _ = self.style
        salt, signs = self.seed_of(found) - seed, signs or int(of_matrix)
        return self._settled(draw_entries(seed, salt, signs, scale, domain, name, indices))

    def _symmetric(self, found: Family, domain: Domain, name: str, indices: Indices) -> list[Value]:
        seed = self.seed_of((found[0], *sorted(found[1:])))
        is_block = len(found) == 3
        is_simple, signs = self.style.scale == "simple", self.style.signs * (domain.low < 0)
        draws = draw_symmetric(seed, is_simple, is_block, name, indices, signs=signs)
        if domain.kind != "diagonal":
            return self._settled(draws)
        pairs = zip(indices, draws, strict=True)
        return [self._settled([d])[0] if i == mirrored(i, is_block) else 0.0 for i, d in pairs]

    def _settled(self, draws: list[tuple[Draw, Drawn]]) -> list[Value]:
        """An entry keeps the value that it was adjusted to, or else the first that it drew."""
        adjusted, first = self.style.adjusted, self.drawn.setdefault
        if len(draws) == 1 and not adjusted:
            return [first(*draws[0])[0]]
        return [adjusted[draw] if draw in adjusted else first(draw, new)[0] for draw, new in draws]

    def _share(self, found: Family, domain: Domain, name: str, index: Index, count: int) -> Value:
        """An entry of a vector that sums to one; shares are multiples of 2^-20, so exactly."""
        *outer, place = index
        assert isinstance(place, int)
        if domain.kind == "one_hot":
            return int(place == 1 + int(count * self.uniform(found, name, *outer)))
        grain = 16 if self.style.scale == "simple" else 2**20
        raw = [0.5 + self.uniform(found, name, *outer, k) for k in range(count)]
        shares = [round(grain * part / sum(raw)) for part in raw[:-1]]
        shares.append(grain - sum(shares))
        return shares[(place - 1) % count] / grain


def _pair(index: Index) -> bool:
    return len(index) >= 2 and isinstance(index[-1], int) and isinstance(index[-2], int)
