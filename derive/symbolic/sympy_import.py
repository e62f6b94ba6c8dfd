"""SymPy expressions as our trees."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.latex import translate

from derive.context.calls import template
from derive.expression.names import bold
from derive.expression.tree import (
    ABSENT,
    INFINITY,
    MINUS_ONE,
    ONE,
    Node,
    Op,
    add,
    divide,
    function,
    multiply,
    negate,
    number,
    power,
    relation,
    symbol,
)
from derive.symbolic import sympy_names as names
from derive.symbolic.sympy_names import NotConvertible, Sympy

_FUNCTIONS = {theirs: ours for ours, theirs in names.SAME.items()}
_FUNCTIONS |= {sympy.Determinant: "det", sympy.Trace: "trace", sympy.DiagMatrix: "diag"}
_RELATIONS = {theirs: ours for ours, theirs in names.RELATIONS.items()}
_LOGIC = {theirs: ours for ours, theirs in names.LOGIC.items()}
_CONSTANTS = {theirs: Node(Op.CONSTANT, name=ours) for ours, theirs in names.CONSTANTS.items()}
_CONSTANTS |= {-sympy.oo: negate(INFINITY), sympy.EulerGamma: negate(function("digamma", ONE))}
_SUBSCRIPTED = re.compile(r"([^_]+)_\{?(\w+)\}?|([A-Za-z]+)(\d+)")


class Importer:
    def __init__(self, originals: Mapping[Sympy, Node]) -> None:
        self.originals = originals

    def __call__(self, value: Sympy) -> Node:
        if isinstance(value, sympy.MatrixBase):
            rows = (Node(Op.TUPLE, self.each(row)) for row in value.tolist())
            return Node(Op.MATRIX, tuple(rows))
        if known := self.originals.get(value) or _CONSTANTS.get(value):
            return known
        if value.func in _FUNCTIONS:
            return function(_FUNCTIONS[value.func], *self.each(value.args))
        if value.func in _RELATIONS:
            return relation(_RELATIONS[value.func], *self.each(value.args))
        if value.func in _LOGIC:
            return Node(Op.LOGIC, self.each(value.args), _LOGIC[value.func])
        for kind, rule in _RULES:
            if isinstance(value, kind):
                return rule(self, value)
        raise NotConvertible(f"SymPy's {type(value).__name__} has no counterpart here")

    def each(self, values: Sympy) -> tuple[Node, ...]:
        return tuple(map(self, values))

    def rational(self, value: Sympy) -> Node:
        exact = sympy.Rational(value)
        return number(exact.p) if exact.q == 1 else divide(number(exact.p), number(exact.q))

    def product(self, value: Sympy) -> Node:
        if value.could_extract_minus_sign() and value.args[0].is_Number:
            return negate(self(-value))
        top, bottom = sympy.fraction(value, exact=True)
        if bottom != 1:
            return divide(self(top), self(bottom))
        return multiply(*self.each(value.args))

    def power(self, value: Sympy) -> Node:
        if value.exp == sympy.S.Half:
            return function("sqrt", self(value.base))
        return power(self(value.base), self(value.exp))

    def ranged(self, value: Sympy) -> Node:
        tree = self(value.function)
        for limits in value.limits:
            if len(limits) != 3:
                raise NotConvertible("an integral with no limits has no one value")
            if isinstance(value, sympy.Integral):
                tree = Node(Op.INTEGRAL, (tree, *self.each(limits)))
            else:
                op = Op.SUM if isinstance(value, sympy.Sum) else Op.PRODUCT
                tree = Node(op, (tree, *self.each(limits), ABSENT))
        return tree

    def derivative(self, value: Sympy) -> Node:
        tree = self(value.expr)
        for variable in value.variables:
            tree = Node(Op.DERIVATIVE, (tree, self(variable)))
        return tree

    def at(self, value: Sympy) -> Node:
        if len(value.variables) != 1:
            raise NotConvertible("SymPy's Subs of several variables has no counterpart here")
        return Node(Op.AT, self.each((value.expr, *value.variables, *value.point)))

    def limit(self, value: Sympy) -> Node:
        side = str(value.args[3])
        is_sided = side != "+-" and not value.args[2].is_infinite
        return Node(Op.LIMIT, self.each(value.args[:3]), side * is_sided)

    def cases(self, value: Sympy) -> Node:
        pairs = (
            (self(part), ABSENT if test is sympy.true else self(test)) for part, test in value.args
        )
        return Node(Op.CASES, tuple(node for pair in pairs for node in pair))

    def indexed(self, value: Sympy) -> Node:
        base = _named(value.base.name)
        return symbol(base.name, *base.args, *self.each(value.indices))

    def element(self, value: Sympy) -> Node:
        pairs = zip(value.args[1:], value.parent.shape, strict=True)
        places = [place + 1 for place, length in pairs if length != 1]
        return Node(Op.ENTRY, self.each((value.parent, *places))) if places else self(value.parent)

    def array(self, value: Sympy) -> Node:
        base = _named(value.name)
        return base if value.shape == (1, 1) else symbol(bold(base.name), *base.args)

    def blocks(self, value: Sympy) -> Node:
        return self(value.blocks)


def _named(name: str) -> Node:
    """The symbol that SymPy prints for `name`: `mu_0` and `mu0` are both mu with the label 0."""
    found = _SUBSCRIPTED.fullmatch(name)
    if found is None:
        return symbol(_letter(name))
    stem, label = (part for part in found.groups() if part)
    written = template(f"x_{{{translate(label)}}}")
    return symbol(_letter(stem), *written.args)


def _letter(name: str) -> str:
    tex = str(translate(name))
    return tex if len(tex) == 1 or tex.startswith("\\") else rf"\mathrm{{{tex}}}"


_RULES: tuple[tuple[Sympy, Callable[[Importer, Sympy], Node]], ...] = (
    (sympy.Rational | sympy.Float, Importer.rational),
    (sympy.Symbol, lambda _, value: _named(value.name)),
    (sympy.MatrixSymbol, Importer.array),
    (sympy.Indexed, Importer.indexed),
    (MatrixElement, Importer.element),
    (sympy.Identity, lambda *_: Node(Op.SPECIAL, (), "identity")),
    (sympy.ZeroMatrix, lambda *_: Node(Op.SPECIAL, (), "zeros")),
    (sympy.BlockMatrix, Importer.blocks),
    (sympy.Inverse, lambda read, value: power(read(value.arg), MINUS_ONE)),
    (sympy.Transpose, lambda read, value: Node(Op.TRANSPOSE, (read(value.arg),))),
    (sympy.MatMul, lambda read, value: multiply(*read.each(value.args))),
    (sympy.Add, lambda read, value: add(*read.each(value.args))),
    (sympy.Mul, Importer.product),
    (sympy.Pow | sympy.MatPow, Importer.power),
    (sympy.Sum | sympy.Product | sympy.Integral, Importer.ranged),
    (sympy.Derivative, Importer.derivative),
    (sympy.Subs, Importer.at),
    (sympy.Limit, Importer.limit),
    (sympy.Piecewise, Importer.cases),
    (sympy.UnevaluatedExpr | names.ArraySum, lambda read, value: read(value.args[0])),
    (sympy.multigamma, lambda read, value: function("multigamma", *read.each(value.args[::-1]))),
    (
        sympy.KroneckerDelta,
        lambda read, value: Node(Op.INDICATOR, (relation("=", *read.each(value.args)),)),
    ),
    (
        sympy.core.function.AppliedUndef,
        lambda read, value: Node(Op.CALL, (_named(value.name), *read.each(value.args))),
    ),
)
