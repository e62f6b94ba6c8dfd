"""The shape of each kind of node, from those of its operands."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import TYPE_CHECKING

from derive.context.densities import LAWS
from derive.context.dimensions import (
    SCALAR,
    Length,
    Part,
    Shape,
    ShapeError,
    is_stacked,
)
from derive.context.kinds import key_of
from derive.expression.tree import (
    ONE,
    Node,
    Op,
    split_arguments,
)
from derive.tex.printer import to_tex

if TYPE_CHECKING:
    from derive.context.shapes import Shapes


def scalar(known: Shapes, node: Node) -> Shape:
    for arg in node.args:
        known.of(arg)
    return SCALAR


def _symbol(known: Shapes, node: Node) -> Shape:
    for arg in node.args[1:] if node.op is Op.CALL else node.args:
        known.of(arg)
    if node.op is Op.SYMBOL and node.args:
        known.entries.append(node)
    return known.symbol(key_of(node))


def _add(known: Shapes, node: Node) -> Shape | None:
    return known.same([known.of(term) for term in node.args], node)


def _first(known: Shapes, node: Node) -> Shape | None:
    shapes = [known.of(arg) for arg in node.args]
    return shapes[0]


def _product(known: Shapes, node: Node) -> Shape | None:
    shapes = [known.of(factor) for factor in node.args]
    stack: list[Shape] = []
    for shape in shapes:
        if shape is None or shape == SCALAR:
            continue
        if stack and stack[-1][1] and shape[0]:
            rows, inner = stack.pop()
            known.unify(inner, shape[0], node)
            stack += [(rows, shape[1])] if rows or shape[1] else []
        else:
            stack.append(shape)
    if node.name == "dot" and len(stack) == 2 and not (stack[0][1] or stack[1][1]):
        known.unify(stack[0][0], stack[1][0], node)
        return SCALAR

    def join(left: Shape, right: Shape) -> Shape:
        known.unify(left[1], right[0], node)
        return left[0], right[1]

    result = reduce(join, stack) if stack else SCALAR
    return None if None in shapes else result


def _divide(known: Shapes, node: Node) -> Shape | None:
    known.same((SCALAR, known.of(node.args[1])), node)
    return known.of(node.args[0])


def _power(known: Shapes, node: Node) -> Shape:
    known.same((SCALAR, known.of(node.args[1])), node)
    return _square(known, node.args[0], node)


def _square(known: Shapes, operand: Node, node: Node) -> Shape:
    shape = known.firm(operand)
    known.unify(*shape, node)
    return shape


def _transpose(known: Shapes, node: Node) -> Shape | None:
    shape = known.of(node.args[0])
    return shape and (shape[1], shape[0])


def _bars(known: Shapes, node: Node) -> Shape:
    if all(known.firm(node.args[0])):
        _square(known, node.args[0], node)
    return SCALAR


def _function(known: Shapes, node: Node) -> Shape | None:
    shapes = [known.firm(arg) for arg in node.args]
    rows, columns = shapes[0]
    match node.name:
        case "trace" | "det":
            _square(known, node.args[0], node)
        case "inner" | "hadamard":
            shape = known.same(shapes, node)
            return SCALAR if node.name == "inner" else shape
        case "diag":
            if node.args[0].op is Op.SEQUENCE or len(shapes) > 1:
                length = _stacked(known, [_part(known, arg, 0) for arg in node.args])
                return length, length
            return (rows, None) if rows and columns else (rows or columns, rows or columns)
        case "kronecker":
            return _times(known, rows, shapes[1][0]), _times(known, columns, shapes[1][1])
        case "vec":
            return _times(known, rows, columns), None
        case "rank" | "max" | "min" | "multinomial":
            pass
        case _:
            return next((shape for shape in shapes if shape != SCALAR), SCALAR)
    return SCALAR


def _times(known: Shapes, first: Length, second: Length) -> Length:
    return known.fresh(((first, second),)) if first and second else first or second


def _ranged(known: Shapes, node: Node) -> Shape | None:
    for arg in node.args[1:]:
        known.of(arg)
    known.note_range(node)
    body = node.args[0]
    return _square(known, body, node) if node.op is Op.PRODUCT else known.of(body)


def _integral(known: Shapes, node: Node) -> Shape | None:
    known.integrated += [dim for shape in known.variables(node.args[1]) for dim in shape if dim]
    return next(known.of(arg) for arg in (node.args[0], *node.args[2:]))


def _at(known: Shapes, node: Node) -> Shape | None:
    known.same([known.of(arg) for arg in node.args[1:]], node)
    return known.of(node.args[0])


def _standardised(known: Shapes, node: Node) -> Shape | None:
    known.of(node.args[2])
    return known.same([known.of(arg) for arg in node.args[:2]], node)


def _derivative(known: Shapes, node: Node) -> Shape:
    body, variable = (known.firm(arg) for arg in node.args)
    if variable == SCALAR:
        return body
    if body == SCALAR:
        return (variable[1], variable[0]) if node.name == "row" else variable
    if all(body) or all(variable):
        raise ShapeError(f"{to_tex(node)} would have more than two dimensions", node)
    shape = (variable[0] or variable[1], body[0] or body[1])
    return (shape[1], shape[0]) if node.name == "row" else shape


def _extremum(known: Shapes, node: Node) -> Shape:
    body, variable = known.firm(node.args[0]), known.variables(node.args[1])[0]
    return variable if node.name.startswith("arg") else body


def _part(known: Shapes, item: Node, axis: int) -> Part:
    if item.op is not Op.SEQUENCE:
        return known.firm(item)[axis], None
    body, _, low, high, _ = item.args
    count = high if low == ONE else Node(Op.ADD, (high, Node(Op.NEG, (low,)), ONE))
    known.of(item)
    return known.firm(body)[axis], known.sized(count)


def _stacked(known: Shapes, parts: list[Part]) -> Length:
    if len(parts) == 1 and not all(parts[0]):
        return parts[0][0] or parts[0][1]
    if not any(any(part) for part in parts):
        return known.sized(Node(Op.NUMBER, name=str(len(parts))))
    return known.fresh(tuple(parts))


def _joined(known: Shapes, items: Iterable[Node], axis: int, node: Node) -> Shape:
    """The shape of `items` side by side (axis 1) or one above another (axis 0)."""
    items = [item for item in items if item.op is not Op.SEPARATOR]
    across = [shape[1 - axis] for item in items if (shape := known.of(item))]
    for other in across[1:]:
        known.unify(across[0], other, node)
    along = _stacked(known, [_part(known, item, axis) for item in items])
    width = across[0] if across else None
    return (width, along) if axis else (along, width)


def _tuple(known: Shapes, node: Node) -> Shape:
    return _joined(known, node.args, 0 if is_stacked(node) else 1, node)


def _matrix(known: Shapes, node: Node) -> Shape:
    return _joined(known, node.args, 0, node)


def _entry(known: Shapes, node: Node) -> Shape:
    whole = known.firm(node.args[0])
    lengths = [dim for dim in whole if dim]
    if node.name == "block":
        picked = []
        for dim, spec in zip(lengths, node.args[1:], strict=False):
            parts = tuple((known.sized(size), None) for size in spec.args[1:])
            known.unify(dim, known.fresh(parts), node)
            picked.append(parts[int(spec.args[0].name)][0])
        return (*picked, None, None)[:2]  # type: ignore[return-value]
    if len(lengths) < len(node.args) - 1:
        raise ShapeError(f"{to_tex(node)} has more indices than dimensions", node)
    for dim, index in zip(lengths, node.args[1:], strict=False):
        known.of(index)
        if index.op is Op.SYMBOL and not (dim.root.size and known.range_of(index.name).root.size):
            known.unify(dim, known.range_of(index.name), node)
    return (lengths[1], None) if len(lengths) > len(node.args) - 1 else SCALAR


def _build(known: Shapes, node: Node) -> Shape:
    known.same((SCALAR, known.of(node.args[0])), node)
    lengths = [known.range_of(index.name) for index in node.args[1:]]
    return lengths[0], lengths[1] if len(lengths) > 1 else None


def _special(known: Shapes, node: Node) -> Shape | None:
    lengths = [known.sized(size) for size in node.args]
    if node.name == "zeros" and not lengths:
        return None
    if len(lengths) != 2:
        length = lengths[0] if lengths else known.fresh()
        lengths = [length, length if node.name == "identity" else None]
    known.specials[id(node)] = (lengths[0], lengths[1])
    return None if node.name == "zeros" and len(node.args) == 1 else known.specials[id(node)]


def _cases(known: Shapes, node: Node) -> Shape | None:
    scalar(known, node)
    return known.same([known.of(value) for value in node.args[::2]], node)


def _relation(known: Shapes, node: Node) -> Shape:
    left, right = node.args
    if node.name == r"\sim" and right.op is Op.DENSITY:
        _law(known, right, left)
    elif node.name == "=":
        known.equate(left, right)
    known.variables(left)
    known.variables(right)
    return SCALAR


def _moment(known: Shapes, node: Node) -> Shape | None:
    for arg in node.args:
        known.variables(arg) if arg is node.args[0] else known.of(arg)
    operands = split_arguments(node.args[1:])[0]
    if node.name == "E" or not operands:
        return known.of(node.args[1])
    first, last = known.firm(operands[0]), known.firm(operands[-1])
    return first[0] or first[1], last[0] or last[1]


def _density(known: Shapes, node: Node) -> Shape:
    _law(known, node, node.args[0])
    return SCALAR


def _law(known: Shapes, node: Node, variable: Node) -> None:
    law = LAWS[node.name]
    whole = known.of(variable) or known.of(node.args[1])
    axis = 0
    for parameter, (_, domain) in zip(node.args[1:], law.parameters, strict=True):
        shape = known.of(parameter)
        if domain == "covariance" and whole:
            length = whole[axis] if all(whole) else whole[0] or whole[1]
            known.same((shape, (length, length)), node)
            axis += 1
        elif domain in ("location", "simplex", "positives") and variable:
            known.equate(variable, parameter)


def _probability(known: Shapes, node: Node) -> Shape:
    for arg in node.args[1:]:
        known.of(arg)
    return SCALAR


RULES: dict[Op, Callable[[Shapes, Node], Shape | None]] = {
    Op.SYMBOL: _symbol,
    Op.CALL: _symbol,
    Op.ADD: _add,
    Op.NEG: _first,
    Op.MUL: _product,
    Op.DIV: _divide,
    Op.POW: _power,
    Op.TRANSPOSE: _transpose,
    Op.BARS: _bars,
    Op.FUNCTION: _function,
    Op.SUM: _ranged,
    Op.PRODUCT: _ranged,
    Op.SEQUENCE: _ranged,
    Op.INTEGRAL: _integral,
    Op.DERIVATIVE: _derivative,
    Op.AT: _at,
    Op.BETWEEN: _first,
    Op.LIMIT: _first,
    Op.VARYING: _first,
    Op.STANDARDISED: _standardised,
    Op.EXTREMUM: _extremum,
    Op.MATRIX: _matrix,
    Op.TUPLE: _tuple,
    Op.ENTRY: _entry,
    Op.BUILD: _build,
    Op.SPECIAL: _special,
    Op.CASES: _cases,
    Op.RELATION: _relation,
    Op.MOMENT: _moment,
    Op.DENSITY: _density,
    Op.PROBABILITY: _probability,
}
