"""The variable that each symbol stands for, with the shape and bounds that the setting gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from derive.context.dimensions import SCALAR, Dim, Length, Shape, is_off_diagonal
from derive.context.domains import COUNT, REAL, SIZE, Domain, family_of
from derive.context.setting import Setting
from derive.expression.names import plain
from derive.expression.tree import RANGED, Key, Node, Op
from derive.expression.tree import ZERO as NUMBER_ZERO
from derive.symbolic.algebra import blocks, matrices, signs, sums
from derive.symbolic.algebra.terms import ONE, ZERO, Expr, Size, Variable, add, lift
from derive.symbolic.algebra.workspace import Unsupported
from derive.symbolic.ends import Ends
from derive.symbolic.known import DOMAINS
from derive.symbolic.reading import indices_of, scripts_of, whole_of

Name = tuple[Key, bool]  # a family, without bold, and whether its members are arrays
_SYMMETRIC = ("definite", "symmetric", "diagonal")


@dataclass(frozen=True)
class Member:
    """One member of a family, bound to a value."""

    indices: tuple[Expr, ...]
    value: Expr


# A family is bound to another family, or in one member; None is a family of which a part is bound.
Binding = Variable | Member | None


class Symbols:
    """With `is_small`, the lengths are 2, 3 and so on, no two alike."""

    def __init__(
        self, setting: Setting, translate: Callable[[Node], Expr], ends: Ends, *, is_small: bool
    ) -> None:
        self.setting, self.shapes = setting, setting.shapes
        self.translate, self.ends = translate, ends
        self.is_small = is_small
        self.bound: dict[Name, Binding] = {}
        self.variables: dict[Name, Variable] = {}
        self.count = Variable("count", COUNT, low=ZERO)  # of the elements of each set
        self._elements: dict[tuple[Domain, Size, Size], Variable] = {}
        self._lengths: dict[Dim, Size] = {}

    @contextmanager
    def binding(self, bindings: Mapping[Name, Binding], *, afresh: bool = False) -> Iterator[None]:
        saved = self.bound
        self.bound = dict(bindings) if afresh else {**saved, **bindings}
        try:
            yield
        finally:
            self.bound = saved

    def shape(self, key: Key) -> Shape:
        return self.shapes.symbols.get(key, SCALAR)

    def _counted(self, node: Node) -> Node:
        """x_0 as the first member of the family x_n, where an index of that family can be 0."""
        if node.key[1:] != ("0",) or not self._reaches_zero:
            return node
        zero = node.args[0].with_args([NUMBER_ZERO]) if node.args[0].op is Op.UPPER else NUMBER_ZERO
        member = node.with_args([zero])
        ours, theirs = (
            (self.lengths(self.shape(n.key)), self.domain(n.key)) for n in (node, member)
        )
        return member if ours == theirs and member.key in self.shapes.symbols else node

    @cached_property
    def _reaches_zero(self) -> bool:
        nodes = [node for tree in self.setting.trees for node in tree.walk()]
        starts = any(node.op in RANGED and node.args[2] == NUMBER_ZERO for node in nodes)
        steps_back = any(node.op is Op.SYMBOL and node.has(Op.NEG) for node in nodes)
        return (starts or steps_back) and not self.setting.random

    def name(self, node: Node) -> Name:
        if node.op is not Op.SYMBOL:
            raise Unsupported("a variable is not a plain symbol")
        node = self._counted(node)
        return (plain(node.name), *node.key[1:]), self.shape(node.key) != SCALAR

    def indices(self, node: Node) -> tuple[Expr, ...]:
        return tuple(map(self.translate, indices_of(self._counted(node))))

    def bound_to(self, node: Node, value: Expr) -> dict[Name, Binding]:
        """The bindings that give the symbol `node` a value."""
        found: dict[Name, Binding] = {self.name(node): Member(self.indices(node), value)}
        if whole := whole_of(node, self.shapes):
            found[self.name(whole[0])] = None
        return found

    def value(self, node: Node) -> Expr:
        name = self.name(node)
        bound = self.bound.get(name)
        if isinstance(bound, Member):
            if bound.indices != self.indices(node):
                raise Unsupported("a symbol may or may not be the one that is bound")
            return bound.value
        if whole := whole_of(node, self.shapes):
            return self.entry(self.value(whole[0]), whole[1])
        if name in self.bound and bound is None:
            raise Unsupported("only a part of an array is bound")
        if bound is None and node in self.shapes.sizes and self.domain(node.key).kind == "size":
            return matrices.size_of(self.length(self.shapes.sizes[node]))
        if self._is_mirrored(node.key):
            return self.value(node.with_args(node.args[::-1])).T
        variable = bound or self.variable(node)
        value = variable(*self.indices(node))
        if variable.domain.kind == "diagonal" and variable.rows:
            index = sums.index_over(ONE, variable.rows)
            return sums.diagonal(index, matrices.entry(value, index(), index()))
        return value.T if self.shape(node.key)[0] is None else value

    def entry(self, array: Expr, picks: list[Node]) -> Expr:
        places = [self.translate(pick) for pick in picks]
        for place, size in zip(places, filter(None, array.shape), strict=False):
            signs.assume(size - place, signs.NONNEGATIVE)
        return matrices.entry(array, *places)

    def is_set(self, node: Node) -> bool:
        """Whether something is said to be in `node`, or in another member of its family."""
        tests = (n for tree in self.setting.trees for n in tree.walk() if n.name == r"\in")
        return node.op is Op.SYMBOL and any(test.args[1].name == node.name for test in tests)

    def element(self, symbol: Node) -> Variable:
        """The elements of sets of things like `symbol`, by the set and a place in it."""
        like = self.variable(symbol)
        return self._elements.setdefault(
            (like.domain, like.rows, like.columns),
            replace(like, length=None, high=signs.finite(like.domain.high)),
        )

    def _is_block(self, key: Key) -> bool:
        """Whether `key` is a block off the diagonal of a symmetric matrix, such as Sigma_ab."""
        return is_off_diagonal(key) and self.setting.domain(family_of(key)).kind in _SYMMETRIC

    def _is_mirrored(self, key: Key) -> bool:
        return (
            self._is_block(key)
            and all(self.shape(key))
            and list(key[1:]) != sorted(key[1:], key=str)
        )

    def domain(self, key: Key) -> Domain:
        domain = self.setting.domain(family_of(key))
        if domain.kind not in DOMAINS:
            raise Unsupported(f"there are no rules for a {domain.kind} symbol")
        if domain.kind in ("orthogonal", "orthonormal"):
            return Domain("orthogonal") if all(self.shape(key)) else REAL
        if domain.kind in ("idempotent", "projection", "skew"):
            # The equation that defines it serves as a lemma, where it is given as one.
            is_symmetric = domain.kind == "projection" and all(self.shape(key))
            return Domain("symmetric") if is_symmetric and not self._is_block(key) else REAL
        if domain.kind not in _SYMMETRIC:
            return domain
        is_matrix = all(self.shape(key))
        if self._is_block(key) or (not is_matrix and list(key)[-2:] == [None, None]):
            return REAL
        return domain if is_matrix else Domain(low=domain.low)

    def variable(self, node: Node) -> Variable:
        name = self.name(node)
        if name not in self.variables:
            with self.binding({}, afresh=True):
                self.variables[name] = self._new_variable(node)
                if self._is_block(node.key) and all(self.shape(node.key)):
                    self._know_whole(node)
        return self.variables[name]

    def _new_variable(self, node: Node) -> Variable:
        domain, (rows, columns) = (
            self.domain(node.key),
            self.lengths(self._shape_of_block(node.key)),
        )
        rows, columns = (rows, columns) if rows else (columns, None)
        variable = Variable(plain(node.name), domain, rows, columns)
        variable.low, variable.high = signs.finite(domain.low), signs.finite(domain.high)
        variable.has_ends = self.ends.are_reached(family_of(node.key), domain)
        if domain.values:
            variable.low, variable.high = (signs.finite(end(domain.values)) for end in (min, max))
        elif domain.kind == "one_hot":
            variable.low, variable.high = ZERO, ONE
        elif domain.kind in ("size", "index"):
            may_be_zero = domain.kind == "size" and bool(node.args)  # the count of one class
            variable.low = signs.finite(max(domain.low, 0 if may_be_zero else 1))
            variable.high = variable.high if node.args else self._range(node) or variable.high
        if domain.kind in ("simplex", "one_hot"):
            variable.length = self.length(self.setting.simplex_length(node.key))
        return variable

    def _shape_of_block(self, key: Key) -> Shape:
        mirror = self.shape((key[0], *reversed(key[1:]))) if self._is_block(key) else SCALAR
        return self.shapes.symbols.get(key, mirror[::-1])

    def _know_whole(self, block: Node) -> None:
        """The blocks of a matrix that is definite make a definite matrix together."""
        corners = [block.with_args([label, label]) for label in block.args]
        if all(self.domain(corner.key).kind == "definite" for corner in corners):
            first, second, side = map(self.value, (*corners, block))
            blocks.know_definite([[first, side], [side.T, second]])

    def _range(self, index: Node) -> Size:
        """A free index runs as far as the sums do that pick the same symbols."""
        if self.setting.domain(family_of(index.key)).kind != "index":
            return None
        names = [index.name]
        symbols = [n for tree in self.setting.trees for n in tree.find(Op.SYMBOL) if n.args]
        for node in symbols:
            for place in (k for k, script in enumerate(scripts_of(node)) if script == index):
                names += [
                    scripts_of(other)[place].name for other in symbols if other.key == node.key
                ]
        found = [self.shapes.ranges[name] for name in names if name in self.shapes.ranges]
        return self.length(found[0]) if found else None

    def lengths(self, shape: Shape) -> tuple[Size, Size]:
        return self.length(shape[0]), self.length(shape[1])

    def length(self, dim: Length) -> Size:
        if dim is None:
            return None
        dim = dim.root
        if any(self.name(size) in self.bound for size in dim.size.free):
            raise Unsupported("a length is a bound variable")
        if dim not in self._lengths:
            self._lengths[dim] = self._new_length(dim)
        return self._lengths[dim]

    def _free_dims(self) -> list[Dim]:
        """The lengths that nothing fixes, in the order of the small values that they are given."""
        roots = [d for d in self.shapes.dims if d.root is d and not d.parts]
        arrays = {d.root for shape in self.shapes.symbols.values() for d in shape if d}
        free = [d for d in roots if d.size.op in (Op.ABSENT, Op.SYMBOL)]
        return sorted(free, key=lambda d: (d not in arrays, d.size.name in ("n", "N")))

    def _new_length(self, dim: Dim) -> Size:
        if dim.parts and dim.size.op is not Op.NUMBER:
            sizes = (map(matrices.size_of, map(self.length, part)) for part in dim.parts)
            return add(one * count for one, count in sizes)
        if dim.size.op not in (Op.ABSENT, Op.SYMBOL):
            length = self.translate(dim.size)
            signs.know(length, signs.POSITIVE)
            return length
        if self.is_small:
            return lift(2 + self._free_dims().index(dim))
        domain = self.domain(dim.size.key) if dim.size else SIZE
        size = Variable(dim.size.name or "size", SIZE, low=signs.finite(max(domain.low, 1)))
        return size()


def relaxed(variable: Variable) -> Variable:
    """A variable of the same shape and bounds, whose entries move freely and continuously."""
    is_symmetric = variable.domain.kind in _SYMMETRIC
    low, high = (None, None) if is_symmetric else (variable.low, variable.high)
    return replace(variable, domain=REAL, low=low, high=high, length=None)
