"""Our trees as SymPy expressions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce

import sympy

from derive.context.calls import template
from derive.context.densities import LAWS
from derive.context.dimensions import SCALAR, Dim, Length, Shape, is_stacked
from derive.context.domains import NAMED, family
from derive.context.kinds import key_of
from derive.context.setting import Setting
from derive.expression.names import plain
from derive.expression.tree import Node, Op, split_arguments
from derive.symbolic import sympy_names as names
from derive.symbolic.reading import indices_of, scripts_of, whole_of
from derive.symbolic.sympy_names import NotConvertible, Sympy, is_array

_LARGEST_EXPONENT = 1000  # SymPy works out a power of a number at once


class Exporter:
    """`originals` maps each SymPy symbol that was made back to its node."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.shapes = setting.shapes
        self.originals: dict[Sympy, Node] = {}
        self.parameters: dict[str, Sympy] = {}  # of the law whose formula is being converted
        self._bound: dict[Node, Sympy] = {}
        self._unnamed: dict[Dim, Sympy] = {}

    def __call__(self, node: Node) -> Sympy:
        if node.op not in _RULES:
            raise NotConvertible(f"SymPy has nothing for this {node.op.name.lower()}")
        return _RULES[node.op](self, node)

    def each(self, nodes: Sequence[Node]) -> list[Sympy]:
        return [self(node) for node in nodes if node.op is not Op.SEPARATOR]

    def length(self, dim: Length) -> Sympy:
        if dim is None:
            return sympy.S.One
        dim = dim.root
        if dim.parts:
            return sum(self.length(one) * self.length(count) for one, count in dim.parts)
        if dim.size:
            return self._scalar(dim.size) if dim.size.op is Op.SYMBOL else self(dim.size)
        fresh = sympy.Symbol(f"size_{len(self._unnamed) + 1}", integer=True, positive=True)
        return self._unnamed.setdefault(dim, fresh)

    def _array(self, name: str, shape: Shape, args: Sequence[Sympy]) -> Sympy:
        rows, columns = map(self.length, shape)
        if args:
            return names.ArrayFunction(sympy.core.symbol.Str(name), rows, columns, *args)
        return sympy.MatrixSymbol(name, rows, columns)

    def _assumptions(self, node: Node) -> dict[str, bool]:
        domain = self.setting.domain(family(node))
        found = {"integer" if domain.is_discrete else "real": True}
        if domain.kind == "index" or (domain.kind == "size" and not node.args) or domain.low > 0:
            return found | {"positive": True}
        if domain.low == 0 and (domain.kind != "definite" or not node.args):
            return found | {"nonnegative" if domain.is_discrete else "positive": True}
        return found

    def _scalar(self, node: Node) -> Sympy:
        found = sympy.Symbol(_name(node), **self._assumptions(node))
        self.originals[found] = node
        return found

    def symbol(self, node: Node) -> Sympy:
        indices = self.each(indices_of(node))
        if node in self._bound:
            return self._bound[node]
        if node.name in self.parameters:
            return _entry(self.parameters[node.name], indices)
        if found := whole_of(node, self.shapes):
            return _entry(self(found[0]), self.each(found[1]))
        shape = self.shapes.symbols.get(node.key, SCALAR)
        if shape != SCALAR:
            return self._array(_name(node), shape, indices)
        if indices:
            return sympy.IndexedBase(_name(node), **self._assumptions(node))[tuple(indices)]
        return (
            self.length(self.shapes.sizes[node])
            if node in self.shapes.sizes
            else self._scalar(node)
        )

    def under(self, variable: Node, parts: Sequence[Node], **assumptions: bool) -> list[Sympy]:
        """A bound variable, then `parts`. Its range may go outside its letter's domain."""
        saved = self._bound
        if self.parameters or self(variable).is_Symbol:
            self._bound = saved | {variable: sympy.Symbol(_name(variable), **assumptions)}
            self.originals[self._bound[variable]] = variable
        try:
            return self.each([variable, *parts])
        finally:
            self._bound = saved

    def call(self, node: Node) -> Sympy:
        head = node.args[0]
        args = self.each([*indices_of(head), *node.args[1:]])
        shape = self.shapes.symbols.get(key_of(node), SCALAR)
        if shape != SCALAR:
            return self._array(_name(head), shape, args)
        return sympy.Function(_name(head), real=True)(*args)

    def probability(self, node: Node) -> Sympy:
        """`p(x | y)` is the function named "p(x|y)": the names of its variables are part of it."""
        groups = [group for group in split_arguments(node.args[1:]) if group]
        if any(item.op is not Op.SYMBOL for group in groups for item in group):
            raise NotConvertible("SymPy has nothing for the probability of an event")
        signature = "|".join(",".join(map(_name, group)) for group in groups)
        function = sympy.Function(f"{_name(node.args[0])}({signature})", positive=True)
        return function(*self.each([*indices_of(node.args[0]), *node.args[1:]]))

    def moment(self, node: Node) -> Sympy:
        operands, conditions = split_arguments(node.args[1:])
        name = node.name + "_given" * bool(conditions)
        args, shape = self.each([*operands, *conditions]), self.shapes.firm(node)
        return sympy.Function(name)(*args) if shape == SCALAR else self._array(name, shape, args)

    def density(self, node: Node) -> Sympy:
        law = LAWS[node.name]
        point, *values = self.each(node.args)
        rows, columns = point.shape if is_array(point) else (sympy.S.One, sympy.S.One)
        for place, (_, domain) in enumerate(law.parameters):
            if is_array(point) and values[place] == 0 and NAMED[domain].kind == "real":
                values[place] = sympy.ZeroMatrix(rows, columns)
        inner = Exporter(self.setting)
        inner.parameters = dict(zip((name for name, _ in law.parameters), values, strict=True))
        inner.parameters |= {
            "x": point,
            "D": rows,
            "C": columns,
        }
        value = inner(template(law.density))
        if law.support not in ("real", "positive") or not law.low or "pi" in law.low:
            return value
        inside = point >= inner(template(law.low))
        inside &= point <= inner(template(law.high)) if law.high else True
        return sympy.Piecewise((value, inside), (0, True))

    def product(self, node: Node) -> Sympy:
        scale, stack = sympy.S.One, list[Sympy]()
        factors = self.each(node.args)
        if node.name == "dot" and all(is_array(f) and f.cols == 1 for f in factors):
            factors[0] = factors[0].T
        for factor in factors:
            if is_array(factor) and stack and 1 not in (stack[-1].cols, factor.rows):
                factor = stack.pop() * factor  # noqa: PLW2901
            if not is_array(factor):
                scale *= factor
            elif factor.shape == (1, 1):
                scale *= sympy.Trace(factor)
            else:
                stack.append(factor)
        return scale * reduce(operator.mul, stack) if stack else scale

    def add(self, node: Node) -> Sympy:
        return reduce(
            operator.add, [term for term in self.each(node.args) if term != 0] or [sympy.S.Zero]
        )

    def power(self, node: Node) -> Sympy:
        base, exponent = self.each(node.args)
        if exponent.is_Rational and abs(exponent) > _LARGEST_EXPONENT:
            return sympy.UnevaluatedExpr(base) ** exponent
        return base**exponent

    def function(self, node: Node) -> Sympy:
        convert = names.SAME.get(node.name) or names.COMPOSED.get(node.name)
        if convert is None:
            raise NotConvertible(f"SymPy has nothing for {node.name}")
        args = self.each(node.args)
        if node.name in ("gamma", "factorial", "binomial") and all(a.is_Number for a in args):
            return convert(*args, evaluate=max(map(abs, args)) <= _LARGEST_EXPONENT)
        return convert(*args)

    def size(self, node: Node) -> Sympy:
        value = self(node.args[0])
        if not is_array(value):
            return sympy.Abs(value)
        if node.op is Op.BARS and 1 not in value.shape:
            return sympy.Determinant(value)
        if node.name in ("1", "inf") or (node.name == "2" and 1 not in value.shape):
            raise NotConvertible(f"SymPy has nothing for the {node.name}-norm")
        return sympy.sqrt(sympy.Trace(value.T * value))

    def ranged(self, node: Node) -> Sympy:
        body, index, low, high, condition = node.args
        operation, neutral = (sympy.Sum, 0) if node.op is Op.SUM else (sympy.Product, 1)
        if condition.name == r"\in" and condition.args[1].name == r"\{\}":
            variable, value = self.under(index, [body], real=True)
            terms = [value.subs(variable, item) for item in self.each(condition.args[1].args)]
            return reduce(operator.add if node.op is Op.SUM else operator.mul, terms)
        if not high and index.name not in self.shapes.ranges:
            raise NotConvertible("SymPy needs the range of a sum")
        variable, value, *test = self.under(index, [body, *filter(None, [condition])], integer=True)
        if test:
            value = sympy.Piecewise((value, test[0]), (neutral, True))
        last = self(high) if high else self.length(self.shapes.ranges[index.name])
        total = operation(value, (variable, self(low) if low else 1, last))
        return names.ArraySum(total) if is_array(value) else total

    def integral(self, node: Node) -> Sympy:
        body, variable, low, high = node.args
        value, symbol = self(body), self(variable)
        if is_array(symbol):
            limits = symbol  # SymPy can show such an integral, though not work it out
        elif high:
            symbol, value = self.under(variable, [body], real=True)
            limits = (symbol, self(low), self(high))
        elif low and (low.name != r"\mathbb{R}" or low.args):
            raise NotConvertible("SymPy has nothing for an integral over a region")
        else:
            domain = self.setting.domain(family(variable))
            limits = (symbol, *map(sympy.nsimplify, (domain.low, domain.high)))
        total = sympy.Integral(value, limits)
        return names.ArraySum(total) if is_array(value) else total

    def limit(self, node: Node) -> Sympy:
        variable, body = self.under(node.args[1], node.args[:1], real=True)
        return sympy.Limit(body, variable, self(node.args[2]), node.name or "+-")

    def between(self, node: Node) -> Sympy:
        body, variable, low, high = self.each(node.args)
        return sympy.Limit(body, variable, high, "-") - sympy.Limit(body, variable, low, "+")

    def special(self, node: Node) -> Sympy:
        shape = self.shapes.specials.get(id(node))
        if node.name == "zeros" and (shape is None or len(node.args) < 2):
            return sympy.S.Zero
        if shape is None:
            raise NotConvertible("the size of an identity matrix is not known")
        rows, columns = map(self.length, shape)
        if node.name == "identity":
            return sympy.Identity(rows)
        return (sympy.OneMatrix if node.name == "ones" else sympy.ZeroMatrix)(rows, columns)

    def blocks(self, node: Node) -> Sympy:
        if node.op is Op.MATRIX:
            grid = [list(row.args) for row in node.args]
        else:
            items = [item for item in node.args if item.op is not Op.SEPARATOR]
            grid = [[item] for item in items] if is_stacked(node) else [items]
        cells = [self.each(row) for row in grid]
        if not any(is_array(cell) for row in cells for cell in row):
            return sympy.ImmutableMatrix(cells)
        heights = [next((c.rows for c in row if is_array(c)), 1) for row in cells]
        widths = [
            next((c.cols for c in line if is_array(c)), 1) for line in zip(*cells, strict=True)
        ]
        return sympy.BlockMatrix(
            [
                [
                    c if is_array(c) else c * sympy.OneMatrix(h, w)
                    for c, w in zip(row, widths, strict=True)
                ]
                for row, h in zip(cells, heights, strict=True)
            ]
        )

    def entry(self, node: Node) -> Sympy:
        whole = self(node.args[0])
        if node.name != "block":
            return _entry(whole, self.each(node.args[1:]))
        cuts = [slice(None), slice(None)]
        for axis, spec in enumerate(node.args[1:]):
            which, sizes = int(spec.args[0].name), self.each(spec.args[1:])
            cuts[axis] = slice(sum(sizes[:which]), sum(sizes[: which + 1]))
        return whole[tuple(cuts)]

    def cases(self, node: Node) -> Sympy:
        pairs = zip(node.args[::2], node.args[1::2], strict=True)
        return sympy.Piecewise(
            *((self(value), self(test) if test else True) for value, test in pairs)
        )

    def relation(self, node: Node) -> Sympy:
        if node.name not in names.RELATIONS:
            raise NotConvertible(f"SymPy has nothing for the relation {node.name}")
        return names.RELATIONS[node.name](*self.each(node.args), evaluate=False)


def _name(node: Node) -> str:
    """A name that SymPy prints as the symbol was written, such as `mu_0`."""
    labels = "".join(script.name for script in scripts_of(node) if script.op is Op.LABEL)
    name = plain(node.name)
    name = name[1:] if name[1:].isalpha() and name[0] == "\\" else name
    return f"{name}_{labels}" if labels else name


def _entry(whole: Sympy, indices: Sequence[Sympy]) -> Sympy:
    """SymPy counts from 0, and we from 1."""
    places = [index - 1 for index in indices]
    if len(places) != 1:
        return whole[tuple(places)] if places else whole
    if 1 not in whole.shape:
        return whole[places[0], :].T
    return whole[places[0], 0] if whole.cols == 1 else whole[0, places[0]]


def _transposed(value: Sympy) -> Sympy:
    return value.T if is_array(value) else value


_RULES: dict[Op, Callable[[Exporter, Node], Sympy]] = {
    Op.NUMBER: lambda _, node: sympy.Rational(node.name),
    Op.CONSTANT: lambda _, node: names.CONSTANTS[node.name],
    Op.SYMBOL: Exporter.symbol,
    Op.ADD: Exporter.add,
    Op.NEG: lambda export, node: -export(node.args[0]),
    Op.MUL: Exporter.product,
    Op.DIV: lambda export, node: export(node.args[0]) / export(node.args[1]),
    Op.POW: Exporter.power,
    Op.TRANSPOSE: lambda export, node: _transposed(export(node.args[0])),
    Op.BARS: Exporter.size,
    Op.NORM: Exporter.size,
    Op.FUNCTION: Exporter.function,
    Op.CALL: Exporter.call,
    Op.SUM: Exporter.ranged,
    Op.PRODUCT: Exporter.ranged,
    Op.INTEGRAL: Exporter.integral,
    Op.DERIVATIVE: lambda export, node: sympy.Derivative(*export.each(node.args)),
    Op.AT: lambda export, node: sympy.Subs(*export.each(node.args)),
    Op.BETWEEN: Exporter.between,
    Op.LIMIT: Exporter.limit,
    Op.MATRIX: Exporter.blocks,
    Op.TUPLE: Exporter.blocks,
    Op.ENTRY: Exporter.entry,
    Op.SPECIAL: Exporter.special,
    Op.CASES: Exporter.cases,
    Op.RELATION: Exporter.relation,
    Op.LOGIC: lambda export, node: names.LOGIC[node.name](*export.each(node.args)),
    Op.INDICATOR: lambda export, node: sympy.Piecewise((1, export(node.args[0])), (0, True)),
    Op.MOMENT: Exporter.moment,
    Op.PROBABILITY: Exporter.probability,
    Op.DENSITY: Exporter.density,
}
