"""The lengths of arrays, as unknowns that unification joins."""

from __future__ import annotations

from derive.expression.tree import (
    ABSENT,
    Key,
    Node,
    Op,
    is_indexed,
)


class ShapeError(ValueError):
    """Operands that cannot conform. `node` is where."""

    def __init__(self, message: str, node: Node) -> None:
        super().__init__(message)
        self.node = node


class Dim:
    """A length other than 1: `size` if the text gives it, else the sum of `parts`, else free."""

    __slots__ = ("link", "parts", "size")

    def __init__(self, size: Node = ABSENT, parts: tuple[Part, ...] = ()) -> None:
        self.link: Dim | None = None
        self.size = size
        self.parts = parts

    @property
    def root(self) -> Dim:
        dim = self
        while dim.link is not None:
            dim = dim.link
        return dim

    def contains(self, other: Dim) -> bool:
        inner = (dim.root for dim, _ in self.parts if dim is not None)
        return any(dim is other or dim.contains(other) for dim in inner)


Length = Dim | None  # None is the length 1

Part = tuple[Length, Length]  # a block's length, and how often it repeats

Shape = tuple[Length, Length]

SCALAR: Shape = (None, None)


def rank(dim: Dim) -> int:
    """Of two lengths that are one, the better described stands for both."""
    if dim.size.op is Op.NUMBER:
        return 4
    return 3 if dim.parts else 0 if not dim.size else 1 if dim.size.op is Op.SYMBOL else 2


def is_off_diagonal(key: Key) -> bool:
    """Whether a key is that of a block such as Sigma_ab."""
    return len(key) == 3 and not is_indexed(key) and key[1] != key[2]


def is_stacked(items: Node) -> bool:
    """Whether a TUPLE parts its items with semicolons, which stack them."""
    return any(item.op is Op.SEPARATOR and item.name == ";" for item in items.args)
