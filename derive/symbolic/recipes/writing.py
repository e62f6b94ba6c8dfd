"""An expression as a tree, laid out as a textbook would."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Add, Mul, Pow

from derive.expression import tree
from derive.expression.substitution import substitute
from derive.expression.tree import ABSENT, Node, Op
from derive.symbolic.recipes import terms
from derive.symbolic.recipes.terms import BINDERS, HALF, Chain, Expr, Letter, is_array
from derive.symbolic.recipes.vocabulary import FUNCTIONS

_NAMES = {rule: name for name, rule in FUNCTIONS.items()}
_CONSTANTS = {sympy.pi: "pi", sympy.E: "e", sympy.oo: "inf"}
_SHORT_EXPONENT = 12
# Factors are printed in this order. Those from `_BESIDE` on stand beside a fraction, not in it.
_NUMBER, _PLAIN, _FUNCTION, _POWER, _BESIDE, _LOG, _INNER, _BINDER, _ARRAY = range(9)


def write(expr: Expr) -> Node:
    expr = sympy.sympify(expr)
    if isinstance(expr, Letter):
        return expr.node
    if expr in _CONSTANTS:
        return Node(Op.CONSTANT, name=_CONSTANTS[expr])
    if expr == -sympy.oo:
        return tree.negate(tree.INFINITY)
    if expr.is_Integer:
        return tree.number(int(expr))
    if expr.has(sympy.EulerGamma):  # the checker has no letter for it
        return write(expr.xreplace({sympy.EulerGamma: -sympy.polygamma(0, 1, evaluate=False)}))
    if isinstance(expr, Add):
        return _sum(expr)
    if isinstance(expr, Mul | Pow | sympy.Rational):
        return _product(expr)
    if isinstance(expr, terms.Term):
        return _term(expr)
    return _function(expr)


def length(expr: Expr) -> int:
    """How much there is to print."""
    return write(expr).size


def in_order(parts: Sequence[Expr]) -> Node:
    """The sum of `parts`, in the order given."""
    written = [write(part) for part in parts if part != 0]
    flat = [term for part in written for term in (part.args if part.op is Op.ADD else (part,))]
    return tree.add(*flat) if flat else tree.ZERO


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _sum(expr: Expr) -> Node:
    denominators = {term.as_coeff_Mul()[0].q for term in expr.args}
    has_fractions = any(
        power.exp.is_negative for term in expr.args for power in Mul.make_args(term) if power.is_Pow
    )
    may_share = expr.has(Chain) or not (has_fractions or expr.has(sympy.log, *BINDERS))
    if may_share and len(denominators) == 1 and (common := denominators.pop()) > 1:
        sign = -1 if all(map(_is_negative, expr.args)) else 1
        return _product(Mul(sympy.Rational(sign, common), sign * common * expr, evaluate=False))

    def order(term: Expr) -> Any:
        last = term.is_Number and not expr.has(sympy.exp, sympy.log)
        rank = -2 if term.is_Number else terms.first_rank(term)
        return (
            _is_negative(term),
            last,
            term.has(*BINDERS),
            _depth(term) > 0,
            rank,
            sympy.default_sort_key(term),
        )

    return tree.add(*map(write, sorted(expr.args, key=order)))


def _kind(factor: Expr) -> int:
    base, power = factor.as_base_exp()
    if is_array(factor):
        return _ARRAY
    if isinstance(factor, sympy.exp):
        return _BESIDE
    if factor.is_number and not isinstance(base, sympy.Function):
        return _NUMBER
    if not power.is_Rational:
        return _POWER
    if isinstance(base, BINDERS):
        return _BINDER
    if isinstance(base, Chain | terms.Trace | terms.SquaredNorm):
        return _INNER
    if isinstance(base, sympy.log) or (isinstance(base, Letter) and base.node.op is Op.MOMENT):
        return _LOG
    if isinstance(base, Add):
        return _INNER if base.has(Chain, terms.SquaredNorm) else _PLAIN
    return _FUNCTION if base.args else _PLAIN


def _depth(expr: Expr) -> int:
    return max((letter.depth for letter in expr.atoms(Letter)), default=-3)


def _factor_order(factor: Expr) -> Any:
    base = factor.as_base_exp()[0]
    return _kind(factor), _depth(base), bool(base.args), terms.first_rank(base), str(factor)


def _product(expr: Expr) -> Node:
    number, rest = expr.as_coeff_mul()
    number, rest = _sign_absorbed(sympy.Rational(number), rest)
    above: list[Expr] = []
    below: list[Expr] = []
    for factor in rest:
        base, power = factor.as_base_exp()
        if base.is_Integer and power == HALF and number.q % base == 0:
            number *= base
            below.append(factor)
        elif _goes_below(factor, rest):
            below.append(base**-power)
        else:
            above.append(factor)
    above.sort(key=_factor_order)
    below.sort(key=_factor_order)
    top = [sympy.Integer(abs(number.p))] * (abs(number.p) != 1) + above
    bottom = [sympy.Integer(number.q)] * (number.q != 1) + below
    if bottom:
        is_quotient = any(_kind(f) >= _BESIDE or f.has(*BINDERS) for f in below)
        beside = [
            f for f in above if _kind(f) >= (_ARRAY if is_quotient else _BESIDE) and not f.is_Pow
        ]
        fraction = tree.divide(_joined([f for f in top if f not in beside]), _joined(bottom))
        node = tree.multiply(fraction, *_written(beside))
    else:
        node = _joined(top)
    return tree.negate(node) if number < 0 else node


def _sign_absorbed(number: Expr, factors: Sequence[Expr]) -> tuple[Expr, Sequence[Expr]]:
    """`(-a - b) c` as `-(a + b) c`, and `-a / (b - c)` as `a / (c - b)`."""
    factors = list(factors)
    for test in (all, any):
        for place, factor in enumerate(factors):
            base, power = factor.as_base_exp()
            is_bracket = isinstance(base, Add) and abs(power) == 1
            may_turn = test is all or (number < 0 and not base.has(Chain))
            if is_bracket and may_turn and test(map(_is_negative, base.args)):
                number, factors[place] = -number, (-base) ** power
    return number, factors


def _goes_below(factor: Expr, factors: Sequence[Expr]) -> bool:
    """A kernel keeps its negative exponents; a closed form puts them under the line."""
    base, power = factor.as_base_exp()
    if isinstance(factor, sympy.exp) or not all(map(_is_negative, Add.make_args(power))):
        return False
    is_kernel = any(isinstance(f, sympy.exp) and f.has(base) for f in factors)
    return bool(power.is_Rational or (len(factors) > 1 and not is_kernel))


def _joined(factors: Sequence[Expr]) -> Node:
    return tree.multiply(*_written(factors)) if factors else tree.ONE


def _written(factors: Sequence[Expr]) -> list[Node]:
    norms = [f for f in factors if f.is_Pow and isinstance(f.base, terms.SquaredNorm)]
    roots = [f for f in factors if f.is_Pow and f.exp == HALF and f not in norms]
    nodes = []
    for place, factor in enumerate(factors):
        if factor in roots:
            if factor == roots[0]:
                nodes.append(tree.function("sqrt", _joined([root.base for root in roots])))
        elif factor in norms:
            norm = write(factor.base).args[0]
            nodes.append(norm if factor.exp == HALF else tree.power(norm, write(2 * factor.exp)))
        elif isinstance(factor, Pow):
            nodes.append(tree.power(write(factor.base), write(factor.exp)))
        elif isinstance(factor, Chain) and place + 1 < len(factors):
            nodes.append(Node(Op.TUPLE, (write(factor),), "()"))
        else:
            nodes.append(write(factor))
    return nodes


def _function(expr: Expr) -> Node:
    args = [write(arg) for arg in expr.args]
    is_short = args[0].size <= _SHORT_EXPONENT and not args[0].has(Op.DIV, Op.SUM, Op.TRANSPOSE)
    if isinstance(expr, sympy.exp) and is_short:
        return tree.power(Node(Op.CONSTANT, name="e"), args[0])
    if isinstance(expr, sympy.Abs):
        deepest = max(Add.make_args(expr.args[0]), key=_depth)
        return Node(Op.BARS, (write(-expr.args[0]) if _is_negative(deepest) else args[0],))
    if isinstance(expr, terms.Sigmoid):
        return Node(Op.CALL, (tree.symbol(r"\sigma"), *args))
    if isinstance(expr, sympy.polygamma) and expr.args[0] == 0:
        return tree.function("digamma", args[1])
    if expr.func not in _NAMES:
        raise terms.NoClosedForm("the answer has no closed form in the functions that derive knows")
    return tree.function(_NAMES[expr.func], *args)


def _term(expr: Expr) -> Node:
    args = [write(arg) for arg in expr.args]
    match expr:
        case Chain():
            return tree.multiply(*args)
        case terms.Identity():
            return Node(Op.SPECIAL, name="identity")
        case terms.Transposed():
            return Node(Op.TRANSPOSE, (args[0],))
        case terms.Inverse():
            return tree.power(args[0], tree.MINUS_ONE)
        case terms.Determinant():
            return Node(Op.BARS, (args[0],))
        case terms.Trace():
            return tree.function("trace", args[0])
        case terms.SquaredNorm():
            kind = "" if 1 in terms.shape(expr.args[0]) else "F"
            return tree.power(Node(Op.NORM, (args[0],), kind), tree.TWO)
        case terms.Area():
            limits = (ABSENT, ABSENT) if is_array(expr.args[1]) else args[2:]
            return Node(Op.INTEGRAL, (*args[:2], *limits))
        case terms.Stack():
            width = int(expr.args[0])
            rows = (tuple(args[k : k + width]) for k in range(1, len(args), width))
            return Node(Op.MATRIX, tuple(Node(Op.TUPLE, row) for row in rows))
    body, index, low, high = args
    op = Op.SUM if isinstance(expr, terms.Total) else Op.PRODUCT
    return Node(op, (_unshadowed(body, index), index, low, high, ABSENT))


def _unshadowed(body: Node, index: Node) -> Node:
    """`body` with another index for any inner sum over `index`."""
    if body.op not in tree.RANGED or body.args[1] != index:
        return body.map(lambda arg: _unshadowed(arg, index))
    used = {node.name for node in body.walk()}
    other = tree.symbol(next(name for name in ("j", "l", "i", "k", "j'") if name not in used))
    return body.with_args([substitute(body.args[0], {index: other}), other, *body.args[2:]])
