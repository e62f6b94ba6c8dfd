"""Scalars, vectors and matrices as SymPy expressions.

A product of arrays is one opaque term, a `Chain`. An array is then a linear combination of such
terms, so SymPy never meets anything that does not commute. `Chain`, `transposed`, `Inverse` and the
rest accept scalars too, which lets one recipe serve one dimension and many.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import sympy
from sympy import Add, Mul, S

from derive.expression.tree import TWO, Node, Op, multiply

Expr: TypeAlias = Any
Shape = tuple[Expr, Expr]
ZERO, ONE, HALF, INFINITY = S.Zero, S.One, S.Half, S.Infinity
exp, log, terms_of, factors_of = sympy.exp, sympy.log, Add.make_args, Mul.make_args
SCALAR: Shape = (ONE, ONE)


class NoClosedForm(Exception):
    """A question that is understood and gets no answer. The message says why."""


class Letter(sympy.Dummy):  # type: ignore[misc]
    """A symbol of the question, or any part of it that is kept whole and printed as `node`."""

    node: Node
    dims: Shape = SCALAR
    symmetric = False
    indices: frozenset[Letter] = frozenset()  # and whatever else it varies with
    mirror: Letter | None = None  # its transpose, if that has a name of its own
    low: float = -math.inf
    high: float = math.inf
    rank = 0  # the order of the terms of a sum, in print
    depth = 0  # the order of factors: sizes, parameters, then each variable after its parents
    whole: Letter | None = None  # the vector that it is an entry of


class Term(sympy.Expr):  # type: ignore[misc]
    """What SymPy must treat as a whole."""

    is_commutative = True
    is_real = True

    @classmethod
    def raw(cls, *args: Expr) -> Expr:
        return sympy.Expr.__new__(cls, *map(sympy.sympify, args))

    def _sympystr(self, printer: Any) -> str:
        # SymPy picks a printer by the name of the class, and has classes of its own with ours.
        return f"{type(self).__name__}({', '.join(map(printer.doprint, self.args))})"


class Identity(Term):
    """Argument: the size."""

    def __new__(cls, size: Expr) -> Expr:
        return ONE if size == 1 else cls.raw(size)


class Transposed(Term):
    def __new__(cls, array: Expr) -> Expr:
        return transposed(array)


class Inverse(Term):
    def __new__(cls, matrix: Expr) -> Expr:
        scale, core = parted(matrix)
        if core is None or isinstance(core, Identity):
            return (ONE if core is None else core) / scale
        if isinstance(core, Inverse):
            return core.args[0] / scale
        if isinstance(core, Add):
            parts = [parted(term) for term in core.args]
            if len({array for _, array in parts}) == 1:
                return Inverse(parts[0][1]) / (scale * Add(*(weight for weight, _ in parts)))
            if all(term.could_extract_minus_sign() for term in core.args):
                return -cls.raw(-core) / scale
        return cls.raw(core) / scale


class Determinant(Term):
    def __new__(cls, matrix: Expr) -> Expr:
        scale, core = parted(matrix)
        if core is None:
            return scale
        scale **= shape(core)[0]
        if isinstance(core, Inverse):
            return scale / Determinant(core.args[0])
        return scale if isinstance(core, Identity) else scale * cls.raw(core)

    def _eval_is_positive(self) -> bool | None:
        return True if is_symmetric(self.args[0]) else None


class Trace(Term):
    def __new__(cls, matrix: Expr) -> Expr:
        scale, core = parted(matrix)
        if core is None:
            return scale
        if isinstance(core, Add):
            return scale * Add(*map(Trace, core.args))
        if isinstance(core, Identity):
            return scale * core.args[0]
        chain = links(core)
        for place, factor in enumerate(chain):
            if shape(factor)[0] == 1:
                return scale * Chain(*chain[place:], *chain[:place])
        return scale * cls.raw(core)


class SquaredNorm(Term):
    is_positive = True

    def __new__(cls, array: Expr) -> Expr:
        scale, core = parted(array)
        return scale**2 if core is None else scale**2 * cls.raw(core)


class Chain(Term):
    """A product of arrays, in order. One that runs from a row to a column is a scalar."""

    def __new__(cls, *factors: Expr) -> Expr:
        scale, stack, identity = ONE, list[Expr](), ONE
        for factor in factors:
            weight, core = parted(sympy.sympify(factor))
            if isinstance(core, Add) and sum(map(is_array, map(sympy.sympify, factors))) > 1:
                content = _content(core)
                weight, core = weight * content, core / content
            scale *= weight
            for link in [] if core is None else links(core):
                if isinstance(link, Identity):
                    identity = link
                elif stack and _cancel(stack[-1], link):
                    identity = Identity(shape(stack.pop())[0])
                else:
                    stack.append(link)
                    if (start := _closed_from(stack)) is not None:
                        scale *= _inner_product(stack[start:])
                        identity = ONE
                        del stack[start:]
        if not stack:
            return scale * identity
        return scale * (stack[0] if len(stack) == 1 else cls.raw(*stack))


class Total(Term):
    """Arguments: the body, the index, and its first and last values."""

    def __new__(cls, body: Expr, index: Expr, low: Expr, high: Expr) -> Expr:
        return ZERO if body == 0 else cls.raw(body, index, low, high)

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive or None

    def _eval_is_nonnegative(self) -> bool | None:
        return self.args[0].is_nonnegative or None


class Product(Term):
    """Arguments as for `Total`."""

    is_positive = True

    def __new__(cls, body: Expr, index: Expr, low: Expr, high: Expr) -> Expr:
        return ONE if body == 1 else cls.raw(body, index, low, high)


class Area(Term):
    """An integral: the body, the variable and the limits, which are infinite for an array."""


class Stack(Term):
    """A vector or matrix of scalars, for printing: the number of columns, then the entries."""


class Sigmoid(sympy.Function):  # type: ignore[misc]
    is_positive = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * (1 - self)


class Multigamma(sympy.Function):  # type: ignore[misc]
    is_positive = True


BINDERS = (Total, Product, Area)

# SymPy would part the 2 from the pi under a root or a logarithm.
TWO_PI = Letter("2pi", positive=True)
TWO_PI.node, TWO_PI.depth, TWO_PI.rank = multiply(TWO, Node(Op.CONSTANT, name="pi")), -2, -1


def _content(total: Expr) -> Expr:
    """The number that all the terms of a sum share."""
    numbers = [term.as_coeff_Mul()[0] for term in total.args]
    return (
        numbers[0]
        if len(set(numbers)) == 1
        else min(map(abs, numbers))
        if len(set(map(abs, numbers))) == 1
        else ONE
    )


def _cancel(left: Expr, right: Expr) -> bool:
    pairs = ((left, right), (right, left))
    return any(isinstance(one, Inverse) and one.args[0] == other for one, other in pairs)


def _closed_from(stack: Sequence[Expr]) -> int | None:
    """Where the row stands that the last factor turns into a scalar."""
    if shape(stack[-1])[1] != 1:
        return None
    return max((k for k, link in enumerate(stack[:-1]) if shape(link)[0] == 1), default=None)


def _inner_product(chain: Sequence[Expr]) -> Expr:
    """Of a scalar product and its transpose always the same one, so that like terms meet."""
    mirrored = [transposed(link) for link in reversed(chain)]
    if any(isinstance(link, Mul | Chain) for link in mirrored):
        return Chain.raw(*chain)

    def order(option: Sequence[Expr]) -> Any:
        turns = sum(isinstance(link, Transposed) for link in option)
        return first_rank(option[0]), turns, [sympy.default_sort_key(link) for link in option]

    return Chain.raw(*min(chain, mirrored, key=order))


def first_rank(expr: Expr) -> int:
    return min((letter.rank for letter in expr.atoms(Letter)), default=0)


def shape(expr: Expr) -> Shape:
    if isinstance(expr, Letter):
        return expr.dims
    if isinstance(expr, Chain):
        return shape(expr.args[0])[0], shape(expr.args[-1])[1]
    if isinstance(expr, Transposed):
        rows, columns = shape(expr.args[0])
        return columns, rows
    if isinstance(expr, Identity):
        return expr.args[0], expr.args[0]
    if isinstance(expr, Add | Inverse | Total | Area):
        return shape(expr.args[0])
    if isinstance(expr, Mul):
        return next((found for found in map(shape, expr.args) if found != SCALAR), SCALAR)
    return SCALAR


def is_array(expr: Expr) -> bool:
    return shape(expr) != SCALAR


def parted(expr: Expr) -> tuple[Expr, Expr | None]:
    """A scalar, and the array that it multiplies if there is one."""
    factors = Mul.make_args(expr)
    core = next((factor for factor in factors if is_array(factor)), None)
    return (expr, None) if core is None else (Mul(*(f for f in factors if f is not core)), core)


def links(array: Expr) -> Sequence[Expr]:
    return array.args if isinstance(array, Chain) else (array,)


def transposed(expr: Expr) -> Expr:
    scale, core = parted(expr)
    if core is None or isinstance(core, Identity) or getattr(core, "symmetric", False):
        return expr
    if isinstance(core, Transposed):
        return scale * core.args[0]
    if isinstance(core, Letter) and core.mirror is not None:
        return scale * core.mirror
    if isinstance(core, Chain):
        return scale * Chain(*map(transposed, reversed(core.args)))
    if isinstance(core, Inverse):
        return scale * Inverse(transposed(core.args[0]))
    if isinstance(core, Add | Total) and is_symmetric(core):
        return expr
    if isinstance(core, Total) and 1 not in shape(core):
        return turned(expr)
    return scale * Transposed.raw(core)


def turned(expr: Expr) -> Expr:
    """The transpose, taken term by term."""
    scale, core = parted(expr)
    if isinstance(core, Add):
        return scale * Add(*map(turned, core.args))
    if isinstance(core, Total):
        return scale * Total(turned(core.args[0]), *core.args[1:])
    return transposed(expr)


def is_symmetric(matrix: Expr) -> bool:
    rows, columns = shape(matrix)
    return bool(rows == columns and turned(matrix) == matrix)


def inner(left: Expr, right: Expr) -> Expr:
    """The sum of the products of matching entries."""
    return Trace(Chain(transposed(left), right))


def depends(expr: Expr, *letters: Expr) -> bool:
    """Whether `expr` varies with any of `letters`; `x_n` varies with its index."""
    if isinstance(expr, Letter):
        return expr in letters or not expr.indices.isdisjoint(letters)
    if isinstance(expr, BINDERS):
        body, bound, *limits = expr.args
        others = [letter for letter in letters if letter != bound]
        return depends(body, *others) or any(depends(limit, *letters) for limit in limits)
    return any(depends(arg, *letters) for arg in expr.args)


def apart(product: Expr, *letters: Expr) -> tuple[Expr, Expr]:
    """The factors of `product` that are free of `letters`, and the others."""
    factors = Mul.make_args(product)
    varying = [factor for factor in factors if depends(factor, *letters)]
    return Mul(*(factor for factor in factors if factor not in varying)), Mul(*varying)


def varying_part(total: Expr, *letters: Expr) -> Expr:
    return Add(*(term for term in Add.make_args(total) if depends(term, *letters)))
