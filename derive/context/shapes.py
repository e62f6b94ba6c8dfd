"""The dimensions of every array in a step, by unification."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from derive.context import shape_rules
from derive.context.dimensions import (
    SCALAR,
    Dim,
    Length,
    Part,
    Shape,
    ShapeError,
    is_off_diagonal,
    rank,
)
from derive.context.domains import SQUARE, Domain, Family, family_of
from derive.context.kinds import Kind
from derive.expression.names import bold, plain
from derive.expression.tree import (
    ABSENT,
    ONE,
    Key,
    Node,
    Op,
    integer_value,
    symbol,
)
from derive.tex.printer import to_tex

_DIMENSIONS = tuple(map(symbol, "DdnpkM"))
_UNSEEN: Shape = (Dim(), None)
Declared = Mapping[Key, tuple[Node, Node]]


class Shapes:
    """The shape of each symbol, the range of each index, and the length that each size names."""

    def __init__(
        self, kinds: Mapping[Key, Kind], declared: Declared, domain: Callable[[Family], Domain]
    ) -> None:
        self.kinds = kinds
        self.declared = declared
        self.domain = domain
        self.symbols: dict[Key, Shape] = {}
        self.specials: dict[int, Shape] = {}  # by the identity of the node
        self.ranges: dict[str, Dim] = {}  # by the name of the index
        self.sizes: dict[Node, Dim] = {}
        self.integrated: list[Dim] = []
        self.dims: list[Dim] = []
        self.entries: list[Node] = []
        self._memo: dict[object, Shape | None] = {}
        self._kept: list[Node] = []

    def fresh(self, parts: tuple[Part, ...] = ()) -> Dim:
        self.dims.append(Dim(parts=parts))
        return self.dims[-1]

    def sized(self, size: Node) -> Length:
        if not size:
            return self.fresh()
        if size == ONE:
            return None
        if size not in self.sizes:
            self.sizes[size] = self.fresh()
            self.sizes[size].size = size
        return self.sizes[size]

    def range_of(self, index: str) -> Dim:
        if index not in self.ranges:
            self.ranges[index] = self.fresh()
        return self.ranges[index]

    def unify(self, first: Length, second: Length, node: Node) -> None:
        if first is None or second is None:
            if first is not second:
                raise ShapeError(f"the shapes in {to_tex(node)} do not conform", node)
            return
        first, second = first.root, second.root
        if first is second:
            return
        numbers = {integer_value(first.size), integer_value(second.size)}
        if (
            (len(numbers) == 2 and None not in numbers)
            or first.contains(second)
            or second.contains(first)
        ):
            raise ShapeError(f"the sizes in {to_tex(node)} do not conform", node)
        if rank(second) > rank(first):
            first, second = second, first
        second.link = first
        if len(first.parts) == len(second.parts):
            for ours, theirs in zip(first.parts, second.parts, strict=True):
                for a, b in zip(ours, theirs, strict=True):
                    if a and b:
                        self.unify(a, b, node)

    def same(self, shapes: Iterable[Shape | None], node: Node) -> Shape | None:
        known = [shape for shape in shapes if shape is not None]
        for other in known:
            if other != known[0]:
                self.unify(known[0][0], other[0], node)
                self.unify(known[0][1], other[1], node)
        return known[0] if known else None

    def equate(self, left: Node, right: Node) -> None:
        """Give both sides one shape, but let a row stand for a column."""
        a, b = self.of(left), self.of(right)
        if (
            a
            and b
            and (a[0] is None) != (a[1] is None)
            and (a[0] is None) == (b[1] is None) != (b[0] is None)
        ):
            b = (b[1], b[0])
        if a != b:
            self.same((a, b), Node(Op.RELATION, (left, right), "="))

    def of(self, node: Node) -> Shape | None:
        """None fits any shape, as 0 does."""
        if not node.args:
            if node.op is Op.SYMBOL:
                return self.symbols.get(node.key) or self.symbol(node.key)
            if node.op is Op.NUMBER:
                return None if node.name == "0" else SCALAR
            if node.op is not Op.SPECIAL:
                return None if node.op in (Op.ANY_CONSTANT, Op.ABSENT) else SCALAR
        # Equal parts have one shape, unless they hold an identity matrix, whose size is its own.
        key = id(node) if node.marks & Op.SPECIAL.mark else node
        shape = self._memo.get(key, _UNSEEN)
        if shape is _UNSEEN:
            self._kept.append(node)
            shape = self._memo[key] = shape_rules.RULES.get(node.op, shape_rules.scalar)(self, node)
        return shape

    def firm(self, node: Node) -> Shape:
        return self.of(node) or SCALAR

    def variables(self, node: Node) -> list[Shape]:
        """The shapes of a list of variables, which need not have one length."""
        parts = node.args if node.op is Op.TUPLE else (node,)
        return [self.firm(part) for part in parts]

    def symbol(self, key: Key) -> Shape:
        if key not in self.symbols:
            self.symbols[key] = self._new_shape(key)
        return self.symbols[key]

    def _new_shape(self, key: Key) -> Shape:
        kind = self.kinds.get(key, Kind.SCALAR)
        if kind is Kind.SCALAR:
            return SCALAR
        for twin in ((plain(key[0]), *key[1:]), (bold(key[0]), *key[1:])):
            if twin in self.symbols and self.kinds.get(twin) is kind:
                return self.symbols[twin]  # authors drop the bold
        rows, columns = self.declared.get(key, (ABSENT, ABSENT))
        if kind is not Kind.MATRIX:
            length = self.sized(columns if rows == ONE else rows) or self.fresh()
            return (length, None) if kind is Kind.COLUMN else (None, length)
        is_square = self.domain(family_of(key)).kind in SQUARE
        if is_square and is_off_diagonal(key):
            first, second = ((key[0], label, label) for label in key[1:])
            for block in (first, second):
                self.symbols.setdefault(block, (dim := self.fresh(), dim))
            return self.symbols[first][0], self.symbols[second][0]
        height = self.sized(rows) or self.fresh()
        return height, height if is_square else self.sized(columns) or self.fresh()

    def link_entries(self) -> None:
        """Make an index run over the length of the array whose entries it picks."""
        first: dict[tuple[Key, int], Dim] = {}
        for node in self.entries:
            for place, script in enumerate(node.args):
                if script.op is Op.SYMBOL and script.name in self.ranges:
                    dim = self.ranges[script.name]
                    other = first.setdefault((node.key, place), dim)
                    if not (dim.root.size and other.root.size):
                        self.unify(dim, other, node)
        for node in self.entries:
            for count in (1, 2):
                scripts = node.args[-count:]
                if len(scripts) < count or any(s.op is not Op.SYMBOL for s in scripts):
                    break
                for name in dict.fromkeys((bold(node.name), plain(node.name))):
                    whole = self.symbols.get((name, *node.key[1:-count]), SCALAR)
                    lengths = [dim for dim in whole if dim]
                    own = [dim for dim in self.symbols[node.key] if dim]
                    if len(lengths) == count + len(own):
                        dims = [*(self.range_of(s.name) for s in scripts), *own]
                        for dim, length in zip(dims, lengths, strict=True):
                            if not (dim.root.size and length.root.size):
                                self.unify(dim, length, node)

    def name_ranges(self, free: frozenset[Node]) -> None:
        """A size that nothing else explains is how far a sum with no range runs."""
        for index, dim in self.ranges.items():
            taken = {other.root for other in self.ranges.values()}
            for size in map(symbol, (index.upper(), "N", "n", "m") if not dim.root.size else ()):
                is_loose = size not in self.sizes or self.sizes[size].root not in taken
                if size in free and is_loose and self.domain((size.name,)).kind == "size":
                    self.unify(dim, self.sized(size), size)
                    break

    def name_dimension(self, free: frozenset[Node]) -> None:
        """A size such as D that nothing else explains is the dimension of the step's vectors."""
        if free.isdisjoint(_DIMENSIONS):
            return
        unnamed = {d.root for shape in self.symbols.values() for d in shape if d}
        unnamed = {dim for dim in unnamed if not dim.size and not dim.parts}
        if len(unnamed) > 1:
            unnamed &= {a.root for a, b in self.symbols.values() if a and b and a.root is b.root}
        used = {d.root for shape in self.symbols.values() for d in shape if d}
        # A product up to D whose index picks out no members, as in a multivariate gamma function.
        scripts = {index.name for member in free for index in member.subscripts}
        used |= {
            dim.root
            for index, dim in self.ranges.items()
            if index in scripts or dim.root.size != _DIMENSIONS[0]
        }
        for size in _DIMENSIONS if len(unnamed) == 1 else ():
            is_loose = size not in self.sizes or self.sizes[size].root not in used
            if size in free and is_loose and self.domain((size.name,)).kind == "size":
                self.unify(unnamed.pop(), self.sized(size), size)
                return

    def note_range(self, node: Node) -> None:
        """Let a sum with no range run as far as one over the same index that has it."""
        _, index, low, high, _ = node.args
        if high.op is Op.SYMBOL and low in (ONE, ABSENT) and not high.args:
            dim, length = self.range_of(index.name), self.sized(high)
            if not dim.root.size and length:
                self.unify(dim, length, node)
        elif not high and not index.args and index.op is Op.SYMBOL:
            self.range_of(index.name)
