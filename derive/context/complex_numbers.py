"""A claim about complex numbers as one about their real and imaginary parts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from derive.context.declarations import Declarations
from derive.context.domains import family
from derive.expression.names import decorate, plain
from derive.expression.tree import (
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Node,
    Op,
    add,
    divide,
    function,
    integer_value,
    multiply,
    negate,
    power,
    symbol,
)
from derive.tex.printer import to_tex

Parts = tuple[Node, Node]  # real and imaginary; ZERO for one that is missing

_ROOT = function("sqrt", MINUS_ONE)
_UNITS = (symbol("i"), symbol("j"))
_LINEAR = frozenset(
    {Op.SUM, Op.INTEGRAL, Op.DERIVATIVE, Op.LIMIT, Op.BETWEEN, Op.TRANSPOSE, Op.NEG}
)
_WEIGHT = symbol(r"\varkappa^{\mathrm{im}}")  # a + wb = c + wd for every w only if both parts agree
_HIGHEST_POWER = 8


class NotSplit(ValueError):
    """A complex expression whose parts we cannot write down."""


class Splitter:
    """Knows which symbols of a statement are complex. The unit is declared, or stands in e^{ix}."""

    def __init__(self, trees: Sequence[Node], declarations: Declarations) -> None:
        self.complex = declarations.having("complex")
        indices = {s for t in trees for n in t.walk() for s in (*n.subscripts, *n.bound)} if any(
            unit in tree.free for tree in trees for unit in _UNITS
        ) else set()  # fmt: skip
        declared = {symbol(found[0]) for found in declarations.having("imaginary")}
        self.units = (declared | set(_in_exponents(trees))) - indices

    def is_complex(self, tree: Node) -> bool:
        if self.units and not self.units.isdisjoint(tree.free):
            return True
        if self.complex and any(family(_unconjugated(m)) in self.complex for m in tree.free):
            return True
        return _ROOT in tree.find(Op.FUNCTION)

    def as_real(self, left: Node, right: Node, *, is_ordered: bool) -> Parts:
        """Two real sides that are equal, or ordered, just if these are. Raises NotSplit."""
        sides = self._parts(left), self._parts(right)
        if is_ordered and any(imaginary != ZERO for _, imaginary in sides):
            raise NotSplit("complex numbers have no order")
        first, second = (_sum(real, _product(_WEIGHT, imaginary)) for real, imaginary in sides)
        return first, second

    def _parts(self, tree: Node) -> Parts:
        if not self.is_complex(tree):
            return tree, ZERO
        if tree in self.units or tree == _ROOT:
            return ZERO, ONE
        if tree.op is Op.SYMBOL:
            base = _unconjugated(tree)
            imaginary = Node(Op.VARYING, (base,), "imaginary")
            return base, imaginary if base is tree else negate(imaginary)
        if tree.op in _LINEAR and not any(map(self.is_complex, tree.args[1:])):
            return self._each(tree, 0)
        if tree.op is Op.MOMENT and tree.name == "E" and len(tree.args) == 2:
            return self._each(tree, 1)
        operands = tree.args[1:] if tree.op is Op.CALL else tree.args
        found = _combined(tree, [self._parts(arg) for arg in operands])
        if found is None:
            raise NotSplit(f"{to_tex(tree)} is not evaluated at complex values")
        return found

    def _each(self, tree: Node, place: int) -> Parts:
        real, imaginary = (
            tree.with_args([*tree.args[:place], part, *tree.args[place + 1 :]])
            if part != ZERO
            else ZERO
            for part in self._parts(tree.args[place])
        )
        return real, imaginary


def _in_exponents(trees: Sequence[Node]) -> list[Node]:
    exponents = (n.args[0] for tree in trees for n in tree.find(Op.FUNCTION) if n.name == "exp")
    factors = [f for exponent in exponents for n in exponent.find(Op.MUL) for f in n.args]
    counted = (n for t in trees for n in t.find(Op.FUNCTION) if n.name in ("factorial", "binomial"))
    units = [unit for unit in _UNITS if unit in factors][:1]
    return [] if units and any(units[0] in node.free for node in counted) else units


def _unconjugated(member: Node) -> Node:
    name = plain(member.name)
    bare = name[5:-1] if name.startswith(r"\bar{") else name.removesuffix("^{*}")
    return member if bare == name else symbol(decorate(member.name, "%.0s" + bare), *member.args)


def _sum(*terms: Node) -> Node:
    return add(*([term for term in terms if term != ZERO] or [ZERO]))


def _product(*factors: Node) -> Node:
    return ZERO if ZERO in factors else multiply(*([f for f in factors if f != ONE] or [ONE]))


def _minus(tree: Node) -> Node:
    return tree if tree == ZERO else negate(tree)


def _times(first: Parts, second: Parts) -> Parts:
    (a, b), (c, d) = first, second
    return _sum(_product(a, c), _minus(_product(b, d))), _sum(_product(a, d), _product(b, c))


def _squared_size(parts: Parts) -> Node:
    return _sum(*(power(Node(Op.NORM, (part,), "F"), TWO) for part in parts if part != ZERO))


def _modulus(parts: Parts) -> Node:
    return function("sqrt", _sum(*(power(part, TWO) for part in parts if part != ZERO)))


def _reciprocal(parts: Parts) -> Parts:
    scale = divide(ONE, _sum(*(power(part, TWO) for part in parts if part != ZERO)))
    return _product(parts[0], scale), _minus(_product(parts[1], scale))


def _exp(parts: Parts) -> Parts:
    size = function("exp", parts[0])
    return _product(size, function("cos", parts[1])), _product(size, function("sin", parts[1]))


def _log(parts: Parts) -> Parts:
    return function("log", _modulus(parts)), function("atan2", parts[1], parts[0])


def _power(base: Parts, exponent: Parts) -> Parts:
    whole = integer_value(exponent[0]) if exponent[1] == ZERO else None
    if whole is None or not 0 < abs(whole) <= _HIGHEST_POWER:
        return _exp(_times(exponent, _log(base)))
    return reduce(_times, [base if whole > 0 else _reciprocal(base)] * abs(whole))


def _combined(tree: Node, operands: list[Parts]) -> Parts | None:
    if not operands:
        return None
    x, y = operands[0]
    match tree.op, tree.args[0].name if tree.op is Op.CALL else tree.name:
        case Op.ADD, _:
            return _sum(*(real for real, _ in operands)), _sum(*(part for _, part in operands))
        case Op.MUL, _:
            return reduce(_times, operands)
        case Op.DIV, _:
            return _times(operands[0], _reciprocal(operands[1]))
        case Op.POW, _:
            return _power(*operands)
        case (Op.BARS, _) | (Op.FUNCTION, "abs"):
            return _modulus(operands[0]), ZERO
        case Op.NORM, "" | "2" | "F":
            return function("sqrt", _squared_size(operands[0])), ZERO
        case Op.CALL, r"\mathrm{Re}" | r"\mathrm{Im}" as name:
            return x if "Re" in name else y, ZERO
        case Op.OPAQUE, r"\bar over an expression" | "the superscript * on an expression":
            return x, _minus(y)
        case Op.FUNCTION, "exp":
            return _exp(operands[0])
        case Op.FUNCTION, "log" if len(operands) == 1:
            return _log(operands[0])
        case Op.FUNCTION, "sqrt":
            return _power(operands[0], (divide(ONE, TWO), ZERO))
        case Op.FUNCTION, "sin":
            return _wave("sin", x, "cosh", y), _wave("cos", x, "sinh", y)
        case Op.FUNCTION, "cos":
            return _wave("cos", x, "cosh", y), negate(_wave("sin", x, "sinh", y))
    return None


def _wave(circular: str, x: Node, hyperbolic: str, y: Node) -> Node:
    return multiply(function(circular, x), function(hyperbolic, y))
