"""Arithmetic, functions, matrices and conditions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from derive.context.dimensions import SCALAR, is_stacked
from derive.context.kinds import key_of
from derive.evaluation.formulas import formula_value
from derive.evaluation.series import items, set_size
from derive.evaluation.unknowns import invertible, unknown, varying
from derive.evaluation.values import (
    Misfit,
    NotEvaluable,
    Value,
    dims,
    entry,
    is_scalar,
    joined,
    lifted,
    product,
    require_alike,
    square,
    tidy,
    total,
    transposed,
)
from derive.expression.names import plain
from derive.expression.tree import Node, Op
from derive.tex.vocabulary import split_words

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_WORST_CONDITION = 1e7
_TESTS = {
    "=": lambda gap: abs(gap) < 1e-12,
    r"\ne": lambda gap: abs(gap) >= 1e-12,
    "<": lambda gap: gap < 0,
    ">": lambda gap: gap > 0,
    r"\le": lambda gap: gap <= 0,
    r"\ge": lambda gap: gap >= 0,
}
_ARITIES = {"incomplete_beta": 3} | dict.fromkeys(
    split_words("atan2 beta binomial polygamma besseli besselk lower_gamma upper_gamma multigamma"),
    2,
)
# Functions that are formulas in others.
_COMPOSED = {
    "logit": r"\ln(x) - \operatorname{log1p}(-x)",
    "softplus": r"\operatorname{log1p}(e^x)",
    "multigamma": r"\pi^{x(x-1)/4} \prod_{i=1}^x \Gamma(y + \frac{1-i}{2})",
}


def _number(evaluate: Evaluator, node: Node) -> Value:
    text = node.name
    return int(text) if len(text) < 16 and text.isdigit() else evaluate.arithmetic.number(text)


def _add(evaluate: Evaluator, node: Node) -> Value:
    result = evaluate(node.args[0])
    for term in node.args[1:]:
        # Negating first would round away the extra digits that quadrature nodes carry.
        value = evaluate(term.args[0] if term.op is Op.NEG else term)
        if type(value) is np.ndarray and dims(value) != dims(result):
            require_alike(result, value)
        result = result - value if term.op is Op.NEG else result + value
    return result


def _multiply(evaluate: Evaluator, node: Node) -> Value:
    factors = list(map(evaluate, node.args))
    if np.ndarray not in map(type, factors):
        return reduce(operator.mul, factors)
    return product(factors, dot=node.name == "dot")


def _divide(evaluate: Evaluator, node: Node) -> Value:
    top, bottom = evaluate(node.args[0]), evaluate(node.args[1])
    if type(bottom) is np.ndarray:
        require_alike(top, bottom)
    return evaluate.arithmetic.divide(top, bottom)


def inverse(evaluate: Evaluator, matrix: Value) -> Value:
    if not evaluate.is_float or matrix.ndim > 2:
        return evaluate.arithmetic.inverse(matrix)
    result = evaluate.arithmetic.untested_inverse(matrix)
    condition = math.prod(max(map(abs, part.ravel().tolist())) for part in (matrix, result))
    return result if condition < _WORST_CONDITION else result * math.nan  # rounding would decide


def _power(evaluate: Evaluator, node: Node) -> Value:
    base, exponent = evaluate(node.args[0]), evaluate(node.args[1])
    if type(base) is not np.ndarray or is_scalar(base):
        if type(base) is int and type(exponent) is int and 0 <= exponent < 16 and abs(base) < 16:
            return base**exponent
        return evaluate.arithmetic.power(base, exponent)
    square(base)
    if not is_scalar(exponent):
        raise Misfit
    if type(exponent) is not int:
        if np.ndim(exponent):
            raise NotEvaluable("a power of a matrix is not evaluated at many exponents at once")
        return evaluate.arithmetic.symmetric_power(base, exponent)
    evaluate.charge(abs(exponent))
    factor = inverse(evaluate, base) if exponent < 0 else base
    return (
        reduce(operator.matmul, [factor] * abs(exponent))
        if exponent
        else _eye(evaluate, dims(base)[0])
    )


def _eye(evaluate: Evaluator, length: int) -> Value:
    key = ("identity", length)
    if key not in evaluate.memo:
        evaluate.memo[key] = evaluate.arithmetic.array(np.identity(length))
    return evaluate.memo[key]


def determinant(evaluate: Evaluator, matrix: Value) -> Value:
    if is_scalar(matrix):
        return matrix
    result = evaluate.arithmetic.determinant(square(matrix))
    return tidy(result[..., None, None]) if isinstance(result, np.ndarray) else result


def _bars(evaluate: Evaluator, node: Node) -> Value:
    if (size := set_size(evaluate, node.args[0])) is not None:
        return size
    value = evaluate(node.args[0])
    if is_scalar(value):
        return abs(value)
    if 1 in dims(value):
        return evaluate.arithmetic.apply("sqrt", total(value * value))
    return determinant(evaluate, value)


def _norm(evaluate: Evaluator, node: Node) -> Value:
    value = evaluate(node.args[0])
    if min(dims(value)) > 1 and node.name in ("1", "2", "inf"):
        return _induced_norm(evaluate, node.name, value)
    if node.name == "1":
        return total(abs(value))
    if node.name == "inf":
        return _extreme(evaluate, "maximum", [abs(value)])
    return evaluate.arithmetic.apply("sqrt", total(value * value))


def _induced_norm(evaluate: Evaluator, order: str, matrix: Value) -> Value:
    if order != "2":
        sums = abs(matrix).sum(axis=-2 if order == "1" else -1, keepdims=True)
        return _extreme(evaluate, "maximum", [sums])
    largest = evaluate.arithmetic.eigh(transposed(matrix) @ matrix)[0][..., -1:, None]
    return evaluate.arithmetic.apply("sqrt", tidy(largest))


def _entries(value: Value) -> list[Value]:
    rows, columns = dims(value)
    return [entry(value, (r + 1, c + 1)) for r in range(rows) for c in range(columns)]


def _extreme(evaluate: Evaluator, name: str, values: Sequence[Value]) -> Value:
    cells = [cell for value in values for cell in _entries(evaluate.number(value))]
    return reduce(lambda a, b: evaluate.arithmetic.apply(name, a, b), cells)


def _diag(evaluate: Evaluator, values: Sequence[Value]) -> Value:
    value = values[0] if len(values) == 1 else joined([evaluate.number(v) for v in values], -2)
    rows, columns = dims(value)
    if rows == columns:
        return (lifted(value) * _eye(evaluate, rows)).sum(axis=-1, keepdims=True)
    if min(rows, columns) > 1:
        raise NotEvaluable("a diagonal is taken of a matrix that is not square")
    return value * _eye(evaluate, max(rows, columns))


def _hadamard(left: Value, right: Value) -> Value:
    require_alike(left, right)
    return left * right


def _kronecker(left: Value, right: Value) -> Value:
    left, right = lifted(left), lifted(right)
    blocks = left[..., :, None, :, None] * right[..., None, :, None, :]
    *batch, a, b, c, d = blocks.shape
    return tidy(blocks.reshape(*batch, a * b, c * d))


def _vec(value: Value) -> Value:
    turned = transposed(lifted(value))
    return turned.reshape(*turned.shape[:-2], -1, 1)


def _multinomial(evaluate: Evaluator, values: Sequence[Value]) -> Value:
    top, *parts = (evaluate.arithmetic.apply("factorial", value) for value in values)
    return evaluate.arithmetic.divide(top, product(parts))


def _log(evaluate: Evaluator, values: Sequence[Value]) -> Value:
    apply = evaluate.arithmetic.apply
    log = apply("log", values[0])
    return evaluate.arithmetic.divide(log, apply("log", values[1])) if len(values) == 2 else log


def _rank(evaluate: Evaluator, values: Sequence[Value]) -> Value:
    if np.ndim(values[0]) > 2:
        raise NotEvaluable("a rank is not evaluated at many points at once")
    matrix = evaluate.arithmetic.to_float(lifted(values[0]))
    return int(np.linalg.matrix_rank(matrix, tol=1e-8)) if np.isfinite(matrix).all() else np.nan


_FUNCTIONS: dict[str, Callable[[Evaluator, Sequence[Value]], Value]] = {
    "log": _log,
    "det": lambda evaluate, v: determinant(evaluate, v[0]),
    "trace": lambda evaluate, v: total(square(v[0]) * _eye(evaluate, dims(v[0])[0])),
    "inner": lambda _, v: total(_hadamard(*v)),
    "hadamard": lambda _, v: _hadamard(*v),
    "kronecker": lambda _, v: _kronecker(*v),
    "vec": lambda _, v: _vec(v[0]),
    "diag": _diag,
    "rank": _rank,
    "max": lambda evaluate, v: _extreme(evaluate, "maximum", v),
    "min": lambda evaluate, v: _extreme(evaluate, "minimum", v),
    "multinomial": _multinomial,
}


def _function(evaluate: Evaluator, node: Node) -> Value:
    values = items(evaluate, node.args)
    if node.name in _FUNCTIONS:
        return _FUNCTIONS[node.name](evaluate, values)
    if len(values) != _ARITIES.get(node.name, 1):
        raise NotEvaluable(f"{node.name} has the wrong number of arguments")
    if node.name in _COMPOSED:
        return formula_value(evaluate, _COMPOSED[node.name], dict(zip("xy", values, strict=False)))
    if node.name == "exp" and min(dims(values[0])) > 1:
        raise NotEvaluable("the exponential of a matrix is not evaluated")
    return evaluate.arithmetic.apply(node.name, *values)


def _call(evaluate: Evaluator, node: Node) -> Value:
    head = node.args[0]
    shape = evaluate.setting.shapes.symbols.get(key_of(node), SCALAR)
    identity = (plain(head.name), *evaluate.index(head))
    if (
        plain(head.name).removesuffix("^{-1}") in evaluate.setting.invertible
        and len(node.args) == 2
    ):
        return invertible(evaluate, plain(head.name), evaluate.index(head), evaluate(node.args[1]))
    return unknown(evaluate, identity, items(evaluate, node.args[1:]), shape, key_of(node))


def _opaque(evaluate: Evaluator, node: Node) -> Value:
    texts = [arg.name for arg in node.args if arg.op is Op.LABEL]
    values = [evaluate(arg) for arg in node.args if arg.op is not Op.LABEL]
    return unknown(evaluate, (node.name, *texts), values, SCALAR, (node.name, "()"))


def _blocks(evaluate: Evaluator, node: Node, axis: int) -> Value:
    blocks = items(evaluate, node.args)
    return tidy(joined([evaluate.number(block) for block in blocks], axis))


def _entry(evaluate: Evaluator, node: Node) -> Value:
    whole = evaluate(node.args[0])
    if node.name != "block":
        return entry(whole, [evaluate.integer(index) for index in node.args[1:]])
    cuts = []
    for spec in node.args[1:]:
        which, *sizes = (evaluate.integer(arg) for arg in spec.args)
        cuts.append(slice(sum(sizes[:which]), sum(sizes[: which + 1])))
    return lifted(whole)[(..., *cuts, slice(None))[:3]]


def _build(evaluate: Evaluator, node: Node) -> Value:
    return _along(evaluate, node.args[0], node.args[1:], -2)


def _along(evaluate: Evaluator, body: Node, indices: Sequence[Node], axis: int) -> Value:
    if not indices:
        return evaluate.number(evaluate(body))
    cells = []
    for place in range(evaluate.model.length(evaluate.setting.shapes.range_of(indices[0].name))):
        with evaluate.binding({evaluate.slot(indices[0]): place + 1}):
            cells.append(_along(evaluate, body, indices[1:], -1))
    return joined(cells, axis)


def _special(evaluate: Evaluator, node: Node) -> Value:
    shape = evaluate.setting.shapes.specials.get(id(node))
    if shape is None or (node.name == "zeros" and len(node.args) == 1):
        if node.name != "zeros":
            raise NotEvaluable("the size of an identity matrix is not known")
        return 0
    rows, columns = evaluate.lengths(shape)
    if node.name == "identity":
        return tidy(_eye(evaluate, rows))
    return tidy(evaluate.arithmetic.array(np.full((rows, columns), float(node.name == "ones"))))


def truth(evaluate: Evaluator, node: Node) -> Value:
    """Whether a condition holds: a Boolean, or an array of them."""
    if node.op is Op.LOGIC:
        parts = [truth(evaluate, part) for part in node.args]
        if node.name == "not":
            return np.logical_not(parts[0])
        return reduce(np.logical_and if node.name == "and" else np.logical_or, parts)
    if node.op is not Op.RELATION:
        raise NotEvaluable("a condition is not a relation")
    left, right = node.args
    if node.name in (r"\in", r"\notin") and right.op is Op.TUPLE:
        inside = truth(evaluate, _membership(left, right))
        return inside if node.name == r"\in" else np.logical_not(inside)
    if node.name not in _TESTS:
        raise NotEvaluable(f"a condition with {node.name} is not evaluated")
    require_alike(*(sides := (evaluate(left), evaluate(right))))
    difference = sides[0] - sides[1]
    gap = evaluate.arithmetic.to_float(difference)
    if node.name in ("=", r"\ne") and type(difference) is not int and not evaluate.ties.get(node):
        evaluate.ties[node] = bool((gap == np.round(gap)).any())
    holds = _TESTS[node.name](gap)
    return holds.all(axis=(-2, -1), keepdims=True) if np.ndim(holds) else holds


def _membership(member: Node, collection: Node) -> Node:
    if collection.name == r"\{\}":
        tests = tuple(Node(Op.RELATION, (member, item), "=") for item in collection.args)
        return Node(Op.LOGIC, tests, "or")
    low, high = collection.args
    above = Node(Op.RELATION, (low, member), r"\le" if collection.name[0] == "[" else "<")
    below = Node(Op.RELATION, (member, high), r"\le" if collection.name[-1] == "]" else "<")
    return Node(Op.LOGIC, (above, below), "and")


def indicator(evaluate: Evaluator, holds: Value) -> Value:
    return evaluate.arithmetic.array(holds * 1.0) if np.ndim(holds) else int(holds)


def _cases(evaluate: Evaluator, node: Node) -> Value:
    result: Value = evaluate.number(math.nan)
    for value, condition in reversed(list(zip(node.args[::2], node.args[1::2], strict=True))):
        holds = truth(evaluate, condition) if condition else True
        if np.ndim(holds):
            result = np.where(holds, lifted(evaluate.number(evaluate(value))), lifted(result))
        elif holds:
            result = evaluate(value)
    return result


def _tuple(evaluate: Evaluator, node: Node) -> Value:
    if node.name == r"\{\}":
        raise NotEvaluable("a set has no value")
    return _blocks(evaluate, node, -2 if is_stacked(node) else -1)


RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {
    Op.NUMBER: _number,
    Op.CONSTANT: lambda evaluate, node: getattr(evaluate.arithmetic, node.name),
    Op.ADD: _add,
    Op.NEG: lambda evaluate, node: -evaluate(node.args[0]),
    Op.MUL: _multiply,
    Op.DIV: _divide,
    Op.POW: _power,
    Op.TRANSPOSE: lambda evaluate, node: transposed(evaluate(node.args[0])),
    Op.BARS: _bars,
    Op.NORM: _norm,
    Op.FUNCTION: _function,
    Op.CALL: _call,
    Op.OPAQUE: _opaque,
    Op.VARYING: varying,
    Op.MATRIX: lambda evaluate, node: _blocks(evaluate, node, -2),
    Op.TUPLE: _tuple,
    Op.ENTRY: _entry,
    Op.BUILD: _build,
    Op.SPECIAL: _special,
    Op.CASES: _cases,
    Op.INDICATOR: lambda evaluate, node: indicator(evaluate, truth(evaluate, node.args[0])),
}
