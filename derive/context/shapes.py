"""The dimensions of every array in a step, by unification."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce

from derive.context.densities import LAWS
from derive.context.dimensions import (
    SCALAR,
    Dim,
    Length,
    Part,
    Shape,
    ShapeError,
    is_off_diagonal,
    is_stacked,
    rank,
)
from derive.context.domains import Domain, Family, family_of
from derive.context.kinds import Kind, key_of
from derive.expression.names import bold, plain
from derive.expression.tree import (
    ABSENT,
    ONE,
    Key,
    Node,
    Op,
    integer_value,
    split_arguments,
    symbol,
)
from derive.tex.printer import to_tex

_DIMENSIONS = tuple(map(symbol, "DdnpkM"))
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
        self._entries: list[Node] = []
        self._memo: dict[int, Shape | None] = {}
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
        for other in known[1:]:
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
        if id(node) not in self._memo:
            self._kept.append(node)
            self._memo[id(node)] = _RULES.get(node.op, Shapes._scalar)(self, node)
        return self._memo[id(node)]

    def firm(self, node: Node) -> Shape:
        return self.of(node) or SCALAR

    def variables(self, node: Node) -> list[Shape]:
        """The shapes of a list of variables, which need not have one length."""
        parts = node.args if node.op is Op.TUPLE else (node,)
        return [self.firm(part) for part in parts]

    def _scalar(self, node: Node) -> Shape:
        for arg in node.args:
            self.of(arg)
        return SCALAR

    def _symbol(self, node: Node) -> Shape:
        for arg in node.args[1:] if node.op is Op.CALL else node.args:
            self.of(arg)
        if node.op is Op.SYMBOL and node.args:
            self._entries.append(node)
        return self.symbol(key_of(node))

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
        is_square = self.domain(family_of(key)).kind in (
            "definite",
            "symmetric",
            "diagonal",
            "orthogonal",
        )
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
        for node in self._entries:
            for place, script in enumerate(node.args):
                if script.op is Op.SYMBOL and script.name in self.ranges:
                    dim = self.ranges[script.name]
                    other = first.setdefault((node.key, place), dim)
                    if not (dim.root.size and other.root.size):
                        self.unify(dim, other, node)
        for node in self._entries:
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
        unnamed = {d.root for shape in self.symbols.values() for d in shape if d}
        unnamed = {dim for dim in unnamed if not dim.size and not dim.parts}
        if len(unnamed) > 1:
            unnamed &= {a.root for a, b in self.symbols.values() if a and b and a.root is b.root}
        used = {d.root for shape in self.symbols.values() for d in shape if d}
        used |= {dim.root for dim in self.ranges.values()}
        for size in _DIMENSIONS if len(unnamed) == 1 else ():
            is_loose = size not in self.sizes or self.sizes[size].root not in used
            if size in free and is_loose and self.domain((size.name,)).kind == "size":
                self.unify(unnamed.pop(), self.sized(size), size)
                return

    def _add(self, node: Node) -> Shape | None:
        return self.same([self.of(term) for term in node.args], node)

    def _first(self, node: Node) -> Shape | None:
        shapes = [self.of(arg) for arg in node.args]
        return shapes[0]

    def _product(self, node: Node) -> Shape | None:
        shapes = [self.of(factor) for factor in node.args]
        stack: list[Shape] = []
        for shape in shapes:
            if shape is None or shape == SCALAR:
                continue
            if stack and stack[-1][1] and shape[0]:
                rows, inner = stack.pop()
                self.unify(inner, shape[0], node)
                stack += [(rows, shape[1])] if rows or shape[1] else []
            else:
                stack.append(shape)
        if node.name == "dot" and len(stack) == 2 and not (stack[0][1] or stack[1][1]):
            self.unify(stack[0][0], stack[1][0], node)
            return SCALAR

        def join(left: Shape, right: Shape) -> Shape:
            self.unify(left[1], right[0], node)
            return left[0], right[1]

        result = reduce(join, stack) if stack else SCALAR
        return None if None in shapes else result

    def _divide(self, node: Node) -> Shape | None:
        self.same((SCALAR, self.of(node.args[1])), node)
        return self.of(node.args[0])

    def _power(self, node: Node) -> Shape:
        self.same((SCALAR, self.of(node.args[1])), node)
        return self._square(node.args[0], node)

    def _square(self, operand: Node, node: Node) -> Shape:
        shape = self.firm(operand)
        self.unify(*shape, node)
        return shape

    def _transpose(self, node: Node) -> Shape | None:
        shape = self.of(node.args[0])
        return shape and (shape[1], shape[0])

    def _bars(self, node: Node) -> Shape:
        if all(self.firm(node.args[0])):
            self._square(node.args[0], node)
        return SCALAR

    def _function(self, node: Node) -> Shape | None:
        shapes = [self.firm(arg) for arg in node.args]
        rows, columns = shapes[0]
        match node.name:
            case "trace" | "det":
                self._square(node.args[0], node)
            case "inner" | "hadamard":
                shape = self.same(shapes, node)
                return SCALAR if node.name == "inner" else shape
            case "diag":
                if node.args[0].op is Op.SEQUENCE or len(shapes) > 1:
                    length = self._stacked([self._part(arg, 0) for arg in node.args])
                    return length, length
                return (rows, None) if rows and columns else (rows or columns, rows or columns)
            case "kronecker":
                return self._times(rows, shapes[1][0]), self._times(columns, shapes[1][1])
            case "vec":
                return self._times(rows, columns), None
            case "rank" | "max" | "min" | "multinomial":
                pass
            case _:
                return next((shape for shape in shapes if shape != SCALAR), SCALAR)
        return SCALAR

    def _times(self, first: Length, second: Length) -> Length:
        return self.fresh(((first, second),)) if first and second else first or second

    def _ranged(self, node: Node) -> Shape | None:
        for arg in node.args[1:]:
            self.of(arg)
        self.note_range(node)
        body = node.args[0]
        return self._square(body, node) if node.op is Op.PRODUCT else self.of(body)

    def note_range(self, node: Node) -> None:
        """Let a sum with no range run as far as one over the same index that has it."""
        _, index, low, high, _ = node.args
        if high.op is Op.SYMBOL and low in (ONE, ABSENT) and not high.args:
            dim, length = self.range_of(index.name), self.sized(high)
            if not dim.root.size and length:
                self.unify(dim, length, node)
        elif not high and not index.args and index.op is Op.SYMBOL:
            self.range_of(index.name)

    def _integral(self, node: Node) -> Shape | None:
        self.integrated += [dim for shape in self.variables(node.args[1]) for dim in shape if dim]
        return next(self.of(arg) for arg in (node.args[0], *node.args[2:]))

    def _at(self, node: Node) -> Shape | None:
        self.same([self.of(arg) for arg in node.args[1:]], node)
        return self.of(node.args[0])

    def _derivative(self, node: Node) -> Shape:
        body, variable = (self.firm(arg) for arg in node.args)
        if variable == SCALAR:
            return body
        if body == SCALAR:
            return (variable[1], variable[0]) if node.name == "row" else variable
        if all(body) or all(variable):
            raise ShapeError(f"{to_tex(node)} would have more than two dimensions", node)
        shape = (variable[0] or variable[1], body[0] or body[1])
        return (shape[1], shape[0]) if node.name == "row" else shape

    def _extremum(self, node: Node) -> Shape:
        body, variable = self.firm(node.args[0]), self.variables(node.args[1])[0]
        return variable if node.name.startswith("arg") else body

    def _part(self, item: Node, axis: int) -> Part:
        if item.op is not Op.SEQUENCE:
            return self.firm(item)[axis], None
        body, _, low, high, _ = item.args
        count = high if low == ONE else Node(Op.ADD, (high, Node(Op.NEG, (low,)), ONE))
        self.of(item)
        return self.firm(body)[axis], self.sized(count)

    def _stacked(self, parts: list[Part]) -> Length:
        if len(parts) == 1 and not all(parts[0]):
            return parts[0][0] or parts[0][1]
        if not any(any(part) for part in parts):
            return self.sized(Node(Op.NUMBER, name=str(len(parts))))
        return self.fresh(tuple(parts))

    def _joined(self, items: Iterable[Node], axis: int, node: Node) -> Shape:
        """The shape of `items` side by side (axis 1) or one above another (axis 0)."""
        items = [item for item in items if item.op is not Op.SEPARATOR]
        across = [shape[1 - axis] for item in items if (shape := self.of(item))]
        for other in across[1:]:
            self.unify(across[0], other, node)
        along = self._stacked([self._part(item, axis) for item in items])
        width = across[0] if across else None
        return (width, along) if axis else (along, width)

    def _tuple(self, node: Node) -> Shape:
        return self._joined(node.args, 0 if is_stacked(node) else 1, node)

    def _matrix(self, node: Node) -> Shape:
        return self._joined(node.args, 0, node)

    def _entry(self, node: Node) -> Shape:
        whole = self.firm(node.args[0])
        lengths = [dim for dim in whole if dim]
        if node.name == "block":
            picked = []
            for dim, spec in zip(lengths, node.args[1:], strict=False):
                parts = tuple((self.sized(size), None) for size in spec.args[1:])
                self.unify(dim, self.fresh(parts), node)
                picked.append(parts[int(spec.args[0].name)][0])
            return (*picked, None, None)[:2]  # type: ignore[return-value]
        if len(lengths) < len(node.args) - 1:
            raise ShapeError(f"{to_tex(node)} has more indices than dimensions", node)
        for dim, index in zip(lengths, node.args[1:], strict=False):
            self.of(index)
            if index.op is Op.SYMBOL and not (
                dim.root.size and self.range_of(index.name).root.size
            ):
                self.unify(dim, self.range_of(index.name), node)
        return (lengths[1], None) if len(lengths) > len(node.args) - 1 else SCALAR

    def _build(self, node: Node) -> Shape:
        self.same((SCALAR, self.of(node.args[0])), node)
        lengths = [self.range_of(index.name) for index in node.args[1:]]
        return lengths[0], lengths[1] if len(lengths) > 1 else None

    def _special(self, node: Node) -> Shape | None:
        lengths = [self.sized(size) for size in node.args]
        if node.name == "zeros" and not lengths:
            return None
        if len(lengths) != 2:
            length = lengths[0] if lengths else self.fresh()
            lengths = [length, length if node.name == "identity" else None]
        self.specials[id(node)] = (lengths[0], lengths[1])
        return None if node.name == "zeros" and len(node.args) == 1 else self.specials[id(node)]

    def _cases(self, node: Node) -> Shape | None:
        self._scalar(node)
        return self.same([self.of(value) for value in node.args[::2]], node)

    def _relation(self, node: Node) -> Shape:
        left, right = node.args
        if node.name == r"\sim" and right.op is Op.DENSITY:
            self._law(right, left)
        elif node.name == "=":
            self.equate(left, right)
        self.variables(left)
        self.variables(right)
        return SCALAR

    def _moment(self, node: Node) -> Shape | None:
        for arg in node.args:
            self.variables(arg) if arg is node.args[0] else self.of(arg)
        operands = split_arguments(node.args[1:])[0]
        if node.name == "E" or not operands:
            return self.of(node.args[1])
        first, last = self.firm(operands[0]), self.firm(operands[-1])
        return first[0] or first[1], last[0] or last[1]

    def _density(self, node: Node) -> Shape:
        self._law(node, node.args[0])
        return SCALAR

    def _law(self, node: Node, variable: Node) -> None:
        law = LAWS[node.name]
        whole = self.of(variable) or self.of(node.args[1])
        axis = 0
        for parameter, (_, domain) in zip(node.args[1:], law.parameters, strict=True):
            shape = self.of(parameter)
            if domain == "covariance" and whole:
                length = whole[axis] if all(whole) else whole[0] or whole[1]
                self.same((shape, (length, length)), node)
                axis += 1
            elif domain in ("location", "simplex", "positives") and variable:
                self.equate(variable, parameter)

    def _probability(self, node: Node) -> Shape:
        for arg in node.args[1:]:
            self.of(arg)
        return SCALAR


_RULES: dict[Op, Callable[[Shapes, Node], Shape | None]] = {
    Op.SYMBOL: Shapes._symbol,
    Op.CALL: Shapes._symbol,
    Op.ADD: Shapes._add,
    Op.NEG: Shapes._first,
    Op.MUL: Shapes._product,
    Op.DIV: Shapes._divide,
    Op.POW: Shapes._power,
    Op.TRANSPOSE: Shapes._transpose,
    Op.BARS: Shapes._bars,
    Op.FUNCTION: Shapes._function,
    Op.SUM: Shapes._ranged,
    Op.PRODUCT: Shapes._ranged,
    Op.SEQUENCE: Shapes._ranged,
    Op.INTEGRAL: Shapes._integral,
    Op.DERIVATIVE: Shapes._derivative,
    Op.AT: Shapes._at,
    Op.BETWEEN: Shapes._first,
    Op.LIMIT: Shapes._first,
    Op.EXTREMUM: Shapes._extremum,
    Op.MATRIX: Shapes._matrix,
    Op.TUPLE: Shapes._tuple,
    Op.ENTRY: Shapes._entry,
    Op.BUILD: Shapes._build,
    Op.SPECIAL: Shapes._special,
    Op.CASES: Shapes._cases,
    Op.RELATION: Shapes._relation,
    Op.MOMENT: Shapes._moment,
    Op.DENSITY: Shapes._density,
    Op.PROBABILITY: Shapes._probability,
}
