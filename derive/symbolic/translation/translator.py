"""Arithmetic, functions, arrays and conditions; and a part with no rule, as an opaque atom."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from fractions import Fraction

from derive.context.dimensions import ShapeError, is_stacked
from derive.context.domains import INDEX, family_of
from derive.context.kinds import key_of
from derive.context.setting import Setting
from derive.expression.names import plain
from derive.expression.tree import INFINITY, Node, Op
from derive.symbolic.algebra import (
    blocks,
    functions,
    inverses,
    matrices,
    powers,
    signs,
    sums,
    vacuity,
)
from derive.symbolic.algebra.terms import (
    HALF,
    ONE,
    ZERO,
    Call,
    Expr,
    Kind,
    Size,
    Variable,
    add,
    lift,
    lowered,
    make,
    multiply,
)
from derive.symbolic.algebra.workspace import Undefined, Unsupported, current, tentatively
from derive.symbolic.calculus import kernels
from derive.symbolic.calculus.kernels import require
from derive.symbolic.dependence import Dependence
from derive.symbolic.ends import Ends
from derive.symbolic.known import DOMAINS, is_known
from derive.symbolic.reading import indices_of
from derive.symbolic.translation import laws, operators
from derive.symbolic.translation.symbols import Member, Symbols

_LONGEST_NUMBER = 400
# A part of these kinds that has no rule is still equal to itself.
_MAY_BE_OPAQUE = frozenset(
    {*operators.RULES, *laws.RULES, Op.EXTREMUM, Op.FUNCTION, Op.NORM, Op.POW, Op.INDICATOR}
)


class Translator:
    """`fallback` may give a closed form for a tree that our own rules leave as it is."""

    def __init__(
        self, setting: Setting, lemmas: Sequence[tuple[Node, Node]], ends: Ends, *, is_small: bool
    ) -> None:
        self.setting, self.shapes = setting, setting.shapes
        self.symbols = Symbols(setting, self, ends, is_small=is_small)
        self.dependence = Dependence(setting, lemmas)
        self.parameters: dict[str, Expr] | None = None  # of the law whose formula is being read
        self.copies: dict[tuple[Variable, str], Variable] = {}  # of those that are averaged over
        self.fallback: Callable[[Node], Node | None] | None = None
        self.stuck: set[Node] = set()
        self._anywhere = Variable("any", INDEX, low=ONE)

    def __call__(self, node: Node) -> Expr:
        current().tick()
        try:
            if node.op not in _RULES or not is_known(node):
                raise Unsupported(f"there is no rule for this {node.op.name.lower()}")
            if (closed := self._closed_elsewhere(node)) is not None:
                return closed
            if self.parameters is None:
                require(not any(self.dependence.hides(*pair) for pair in operators.varied(node)))
            return _RULES[node.op](self, node)
        except Undefined:
            raise
        except Unsupported:
            if node.op not in _MAY_BE_OPAQUE or self.parameters is not None:
                raise
            if node.op is Op.LIMIT:
                self.stuck.add(node)
            return self._opaque(node)

    def _closed_elsewhere(self, node: Node) -> Expr | None:
        if self.fallback is None or node not in self.stuck:
            return None
        # A bound symbol may be outside the domain that the setting gives its letter.
        if any(self.symbols.name(symbol) in self.symbols.bound for symbol in node.free):
            return None
        # SymPy takes a symbol with a bound to be strictly within it.
        if any(self.symbols.variable(symbol).has_ends for symbol in node.free):
            return None
        if (closed := self.fallback(node)) is None:
            return None
        space = current()
        known, value = space.knowledge, self(closed)
        space.has_doubt |= space.knowledge != known  # its answer is real for fewer values
        return value

    def _opaque(self, node: Node) -> Expr:
        if not all(map(is_known, node.walk())):
            raise Unsupported("a part has no definite value")
        current().has_doubt |= _may_not_exist(node)
        inner = {symbol for part in node.walk() for symbol in part.bound} - node.free
        anywhere = {self.symbols.name(s): Member((), self._anywhere()) for s in inner if not s.args}
        with self.symbols.binding(anywhere), tentatively():
            args = tuple(map(self, sorted(node.free, key=repr)))
        try:
            shape = self.symbols.lengths(self.shapes.firm(node))
        except ShapeError as error:
            raise Unsupported(str(error)) from error
        return make(Kind.OPAQUE, node, args, *shape)

    def each(self, nodes: Iterable[Node]) -> list[Expr]:
        return [self(node) for node in nodes if node.op is not Op.SEPARATOR]

    def symbol(self, node: Node) -> Expr:
        if self.parameters is None:
            return self.symbols.value(node)
        value = self.parameters[node.name]
        return matrices.entry(value, *self.each(node.args)) if node.args else value

    def product(self, node: Node) -> Expr:
        """As in the evaluator, any run of factors that comes to a scalar commutes."""
        scale, stack = ONE, list[Expr]()
        # Where an indicator is zero, what it multiplies need have no value.
        with tentatively() if any(a.op is Op.INDICATOR for a in node.args) else nullcontext():
            values = self.each(node.args)
        for value in values:
            if not scale or not all(values):
                return ZERO  # it has no shape to conform with
            factor = (
                stack.pop() * value if stack and stack[-1].shape[1] and value.shape[0] else value
            )
            if factor.is_scalar:
                scale *= factor
            else:
                stack.append(factor)
        if node.name == "dot" and len(stack) == 2 and not any(part.shape[1] for part in stack):
            stack[0] = stack[0].T
        return scale * multiply(stack) if scale else ZERO

    def quotient(self, node: Node) -> Expr:
        numerator, denominator = self.each(node.args)
        if not denominator.is_scalar:
            raise Unsupported("a divisor is an array")
        vacuity.divides(denominator)
        return numerator / denominator

    def power(self, node: Node) -> Expr:
        base, exponent = self.each(node.args)
        inner = node.args[0]
        self._require_shape(inner, base)
        if exponent.constant is not None and exponent.constant < 0:
            vacuity.divides(base)
        if base.is_scalar and (
            inner.op is Op.POW or (inner.op, inner.name) == (Op.FUNCTION, "sqrt")
        ):
            # The square of a root is the radicand, whatever the signs of its factors.
            root = self(inner.args[1]) if inner.op is Op.POW else lift(HALF)
            if isinstance(lowered(root), Fraction) and isinstance(lowered(root * exponent), int):
                return self(inner.args[0]) ** (root * exponent)
        if node.args[0].op is Op.CONSTANT and node.args[0].name == "e":
            return self.apply("exp", [exponent])
        return base**exponent

    def _require_shape(self, node: Node, value: Expr) -> None:
        """An array that has cancelled looks like the number zero."""
        if not value and self.parameters is None and node.free:
            require(not any(self.shapes.firm(node)))

    def size(self, node: Node) -> Expr:
        value = self(node.args[0])
        if node.op is Op.BARS and self.symbols.is_set(node.args[0]):
            return self.symbols.count(value)
        if value.is_scalar:
            return powers.absolute(value)
        if node.op is Op.BARS and all(value.shape):
            return inverses.determinant(value)
        if all(value.shape) and node.name not in ("", "F"):
            raise Unsupported("an operator norm has no rule")
        if node.op is Op.NORM and node.name in ("1", "inf"):
            sizes = self.apply("abs", [value if value.shape[0] else value.T])
            return (
                functions.greatest(sizes) if node.name == "inf" else _ones(sizes.shape[0]).T * sizes
            )
        square = matrices.trace(value.T * value)
        signs.know(square, signs.NONNEGATIVE)
        return square**HALF

    def function(self, node: Node) -> Expr:
        if node.name == "multinomial":
            top, *parts = node.args
            return functions.factorial(self(top)) / multiply(map(self._factorials, parts))
        if node.name == "diag":
            return _diagonal(self._joined(node.args, 0))
        if node.name in ("max", "min") and len(node.args) == 1:
            sign, vector = 1 if node.name == "max" else -1, self._joined(node.args, 0)
            require(not all(vector.shape))
            return functions.greatest((vector if vector.shape[0] else vector.T) * sign) * sign
        args = self.each(node.args)
        if node.name not in _OF_ARRAYS:
            for part, value in zip(node.args, args, strict=False):
                self._require_shape(part, value)
        if node.name == "log":
            vacuity.needs_nonzero(args[0])
        return self.apply(node.name, args)

    def _factorials(self, part: Node) -> Expr:
        if part.op is not Op.SEQUENCE:
            return functions.factorial(self(part))
        body = Node(Op.FUNCTION, part.args[:1], "factorial")
        return self(Node(Op.PRODUCT, (body, *part.args[1:])))

    def apply(self, name: str, args: list[Expr]) -> Expr:
        if name in _OF_ARRAYS:
            return _OF_ARRAYS[name](*args)
        require(name == "hadamard" or functions.is_known(name))
        shapes = {arg.shape for arg in args} - {(None, None)}
        if not shapes:
            return multiply(args) if name == "hadamard" else functions.apply(name, *args)
        if len(shapes) != 1 or shapes != {(args[0].shape[0], None)} or name in ("max", "min"):
            raise Unsupported(f"{name} of these arrays has no rule")
        index = sums.index_over(ONE, args[0].shape[0])
        cells = [arg if arg.is_scalar else matrices.entry(arg, index()) for arg in args]
        value = multiply(cells) if name == "hadamard" else functions.apply(name, *cells)
        return sums.total(index, value * matrices.unit(index(), index.high))

    def call(self, node: Node) -> Expr:
        head, key = node.args[0], key_of(node)
        domain = self.setting.domain(family_of(key))
        require(domain.kind in DOMAINS)
        args = tuple(self.each((*indices_of(head), *node.args[1:])))
        tag = Call((plain(head.name), *head.key[1:]), domain)
        rows, columns = self.symbols.lengths(self.symbols.shape(key))
        if rows is None and columns:
            return make(Kind.CALL, tag, args, columns).T
        return make(Kind.CALL, tag, args, rows, columns)

    def _joined(self, items: Iterable[Node], axis: int) -> Expr:
        """`items` one above another (axis 0) or side by side (axis 1)."""
        items = [item for item in items if item.op is not Op.SEPARATOR]
        if len(items) == 1 and items[0].op is Op.SEQUENCE:
            return operators.listed(self, items[0], axis)
        values = self.each(items)
        parts = tuple(
            self._extent(item, value, axis) for item, value in zip(items, values, strict=True)
        )
        if len(items) == 1:
            return values[0]
        pieces = (blocks.injection(parts, k) * (v.T if axis else v) for k, v in enumerate(values))
        return add(pieces).T if axis else add(pieces)

    def _extent(self, item: Node, value: Expr, axis: int) -> Size:
        return value.shape[axis] if value else self.symbols.length(self.shapes.firm(item)[axis])

    def matrix(self, node: Node) -> Expr:
        if any(row.op is not Op.TUPLE for row in node.args):
            return self._joined(node.args, 0)
        nodes = [[item for item in row.args if item.op is not Op.SEPARATOR] for row in node.args]
        if len({len(row) for row in nodes}) > 1 or any(
            n.op is Op.SEQUENCE for r in nodes for n in r
        ):
            return self._joined(node.args, 0)
        grid = [self.each(row) for row in nodes]

        def extent(cells: Iterable[tuple[Node, Expr]], axis: int) -> Size:
            return next(filter(None, (self._extent(*cell, axis) for cell in cells)), None)

        paired = [list(zip(*pair, strict=True)) for pair in zip(nodes, grid, strict=True)]
        rows = tuple(extent(row, 0) for row in paired)
        return blocks.assembled(
            grid, rows, tuple(extent(line, 1) for line in zip(*paired, strict=True))
        )

    def brackets(self, node: Node) -> Expr:
        if node.name == r"\{\}":
            raise Unsupported("a set has no value")
        return self._joined(node.args, 0 if is_stacked(node) else 1)

    def entry(self, node: Node) -> Expr:
        whole = self(node.args[0])
        if node.name != "block":
            return self.symbols.entry(whole, list(node.args[1:]))
        sides = []
        for spec in node.args[1:]:
            parts = tuple(None if size == ONE else size for size in self.each(spec.args[1:]))
            sides.append(blocks.injection(parts, int(spec.args[0].name)))
        return sides[0].T * whole * multiply(sides[1:])

    def special(self, node: Node) -> Expr:
        if node.name == "zeros":
            return ZERO
        if id(node) not in self.shapes.specials:
            raise Unsupported("the size of an identity matrix is not known")
        rows, columns = self.symbols.lengths(self.shapes.specials[id(node)])
        return (
            matrices.identity(rows) if node.name == "identity" else _ones(rows) * _ones(columns).T
        )

    def cases(self, node: Node) -> Expr:
        parts, remaining = [], ONE
        for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
            holds = self.truth(condition) if condition else ONE
            with tentatively():
                parts.append(remaining * holds * self(value) if remaining * holds else ZERO)
            remaining *= 1 - holds
        # Where no case applies there is no value, which is equal to nothing else.
        return add(parts) + remaining * (remaining and self._opaque(node))

    def truth(self, node: Node) -> Expr:
        """1 where a condition holds, and 0 where it does not."""
        if node.op is Op.LOGIC:
            parts = list(map(self.truth, node.args))
            if node.name == "and":
                return multiply(parts)
            neither = multiply(1 - part for part in parts)
            return neither if node.name == "not" else 1 - neither
        if node.op is not Op.RELATION:
            raise Unsupported("a condition is not a relation")
        if node.name in (r"\in", r"\notin") and node.args[1].op is Op.TUPLE:
            inside = self._membership(self(node.args[0]), node.args[1])
            return inside if node.name == r"\in" else 1 - inside
        return _test(node.name, self(node.args[0]) - self(node.args[1]))

    def _membership(self, member: Expr, collection: Node) -> Expr:
        items = self.each(collection.args)
        if collection.name == r"\{\}":
            return 1 - multiply(_test(r"\ne", member - item) for item in items)
        low, high = items
        above = _test(r"\ge" if collection.name[0] == "[" else ">", member - low)
        return above * _test(r"\le" if collection.name[-1] == "]" else "<", member - high)


def _may_not_exist(node: Node) -> bool:
    """Whether `node` has a limiting operation, on known functions, that was not carried out."""
    if node.has(Op.CALL, Op.PROBABILITY) or any(map(indices_of, node.free)):
        return False
    return (
        node.has(Op.LIMIT, Op.EXTREMUM)
        or any(part.args[3] for part in node.find(Op.INTEGRAL))
        or any(part.args[3] == INFINITY for part in node.find(Op.SUM, Op.PRODUCT))
    )


def _test(sign: str, gap: Expr) -> Expr:
    if not gap.is_scalar or sign not in ("=", r"\ne", "<", ">", r"\le", r"\ge"):
        raise Unsupported("this condition has no rule")
    if sign in ("=", r"\ne"):
        return functions.delta(gap) if sign == "=" else 1 - functions.delta(gap)
    strict = functions.step(gap if sign in (">", r"\le") else -gap)
    return strict if sign in "<>" else 1 - strict


def _ones(size: Size) -> Expr:
    index = sums.index_over(ONE, matrices.size_of(size))
    return sums.total(index, matrices.unit(index(), size))


def _diagonal(value: Expr) -> Expr:
    rows, columns = value.shape
    if value.is_scalar:
        return value
    index = sums.index_over(ONE, rows or columns)
    if rows and columns:
        return sums.total(
            index, matrices.entry(value, index(), index()) * matrices.unit(index(), rows)
        )
    return sums.diagonal(index, matrices.entry(value, index()))


def _number(_: Translator, node: Node) -> Expr:
    if len(node.name) > _LONGEST_NUMBER or len(node.name.lower().partition("e")[2]) > 4:
        raise Unsupported("a number is too long")
    value = Fraction(node.name)
    return lift(int(value) if value.denominator == 1 else value)


def _constant(_: Translator, node: Node) -> Expr:
    if node.name == "inf":
        raise Unsupported("infinity is no number")
    return powers.pi() if node.name == "pi" else powers.exp(ONE)


_OF_ARRAYS: dict[str, Callable[..., Expr]] = {
    "det": inverses.determinant,
    "trace": matrices.trace,
    "inner": lambda first, second: matrices.trace(first.T * second),
    "multigamma": kernels.multivariate_gamma,
}

_RULES: dict[Op, Callable[[Translator, Node], Expr]] = {
    Op.NUMBER: _number,
    Op.CONSTANT: _constant,
    Op.SYMBOL: Translator.symbol,
    Op.ADD: lambda translate, node: add(translate.each(node.args)),
    Op.NEG: lambda translate, node: -translate(node.args[0]),
    Op.MUL: Translator.product,
    Op.DIV: Translator.quotient,
    Op.POW: Translator.power,
    Op.TRANSPOSE: lambda translate, node: translate(node.args[0]).T,
    Op.BARS: Translator.size,
    Op.NORM: Translator.size,
    Op.FUNCTION: Translator.function,
    Op.CALL: Translator.call,
    Op.MATRIX: Translator.matrix,
    Op.TUPLE: Translator.brackets,
    Op.ENTRY: Translator.entry,
    Op.SPECIAL: Translator.special,
    Op.CASES: Translator.cases,
    Op.INDICATOR: lambda translate, node: translate.truth(node.args[0]),
    **operators.RULES,
    **laws.RULES,
}
