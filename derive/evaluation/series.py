"""Sums, products and lists: over a range of an index, over a set, or over a variable's values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from derive.context.domains import family
from derive.context.notation import INDEX_LETTERS
from derive.evaluation.measures import atoms, counting, enumerated, weighted_sum
from derive.evaluation.values import NotEvaluable, NoValue, Slot, Value, product
from derive.expression.names import is_capital, letter
from derive.expression.tree import INFINITY, Node, Op
from numeric.calculus import series_sum
from numeric.calculus.limits import magnitude

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_FORMAL_TERMS = 7
_SERIES_TERMS = 60
_SPACES = frozenset({r"\mathbb{R}", r"\Omega", r"\Theta", "D"})


def items(evaluate: Evaluator, args: Sequence[Node]) -> list[Value]:
    """The values of a list of arguments, with each sequence written out."""
    values = []
    for arg in args:
        if arg.op is Op.SEQUENCE:
            values += each(evaluate, arg, evaluate)
        elif arg.op is not Op.SEPARATOR:
            values.append(evaluate(arg))
    return values


def members(evaluate: Evaluator, variables: Node) -> list[tuple[Slot, Node]]:
    """The variables in a list such as `x, z_1, \\dots, z_n`, each with its symbol."""
    if not variables.args:
        return [(evaluate.slot(variables), variables)]
    if variables.op is Op.TUPLE:
        return [found for part in variables.args for found in members(evaluate, part)]
    if variables.op is Op.SEQUENCE:
        parts = each(evaluate, variables, lambda body: members(evaluate, body))
        return [found for part in parts for found in part]
    slices = [place for place, script in enumerate(variables.args) if script.op is Op.SLICE]
    slot = evaluate.slot(variables)
    if len(slices) != 1:
        return [(slot, variables)]
    (name, index, is_array), place = slot, slices[0]
    first, last = (evaluate.integer(end) for end in variables.args[place].args)
    evaluate.charge(max(last - first, 0))
    return [
        ((name, (*index[:place], k, *index[place + 1 :]), is_array), variables)
        for k in range(first, last + 1)
    ]


def each(evaluate: Evaluator, node: Node, action: Callable[[Node], Value]) -> list[Value]:
    """`action` on the body of a sum, once for each value of its index."""
    body, index, _, _, condition = node.args
    variables = members(evaluate, index)
    ranges = _ranges(evaluate, node, variables)
    evaluate.charge(body.size * math.prod(map(len, ranges)))
    is_filtered = condition and condition.name != r"\in"
    results = []
    saved = evaluate.frame
    try:
        for frame in evaluate.frames_over([slot for slot, _ in variables], ranges):
            evaluate.frame = frame
            is_kept = evaluate.holds(condition) if is_filtered else True
            if np.size(is_kept) != 1:
                raise NotEvaluable("the condition of a sum has more than one truth value")
            if is_kept:
                results.append(action(body))
    finally:
        evaluate.frame = saved
    return results


def _ranges(
    evaluate: Evaluator, node: Node, variables: list[tuple[Slot, Node]]
) -> list[Sequence[Value]]:
    _, index, low, high, condition = node.args
    if low or high:
        if condition.name == r"\in":
            raise NotEvaluable("a sum has both a range and a set")
        first = evaluate.integer(low) if low else 1
        last = _last(evaluate, node, first)
        if last < first - 1 or (last < first and high.op is Op.ADD and len(high.free) > 1):
            raise NoValue
        return [range(first, last + 1)] * len(variables)
    if condition and condition.name == r"\in":
        return [elements(evaluate, index, condition.args[1])] * len(variables)
    return [enumerated(evaluate, symbol) for _, symbol in variables]


def _last(evaluate: Evaluator, node: Node, first: int) -> int:
    _, index, _, high, _ = node.args
    if high == INFINITY:
        terms = _SERIES_TERMS * (1 + evaluate.mode.level) if evaluate.mode.exact else _FORMAL_TERMS
        return first + terms - 1 if evaluate.mode.exact else terms
    if high:
        return evaluate.integer(high)
    return evaluate.model.length(evaluate.setting.shapes.range_of(index.name))


def elements(evaluate: Evaluator, variable: Node, collection: Node) -> Sequence[Value]:
    if collection.op is Op.TUPLE and collection.name == r"\{\}":
        return items(evaluate, collection.args)
    if collection.op not in (Op.SYMBOL, Op.CALL):
        raise NotEvaluable("a sum runs over a set that is not understood")
    if is_whole_space(evaluate, variable, collection):
        return enumerated(evaluate, variable)
    identity = _identity(evaluate, collection)
    count = _count(evaluate, identity)
    if evaluate.setting.domain(family(variable)).kind == "index" or variable.name in INDEX_LETTERS:
        order = sorted(range(1, 6), key=lambda k: evaluate.model.uniform((), identity, k))
        return sorted(order[:count])
    return atoms(evaluate, variable, count, identity)


def is_whole_space(evaluate: Evaluator, variable: Node, collection: Node) -> bool:
    """Whether a set is named as all the values of a variable are, and no other is given for it."""
    space = collection.args[0] if collection.op is Op.POW else collection
    key = ("whole", variable, collection)
    if key not in evaluate.memo:
        sums = (n for tree in evaluate.setting.trees for n in tree.find(Op.SUM))
        ranges = {n.args[2:] for n in sums if n.args[1] == variable and any(n.args[2:])}
        is_alone = len(ranges) <= 1 and variable.name not in INDEX_LETTERS
        is_own = letter(space.name).lower() == letter(variable.name).lower() or space.name.islower()
        is_named = is_own or space.name.startswith(r"\mathcal") or space.name in _SPACES
        evaluate.memo[key] = space.op is Op.SYMBOL and not space.args and is_alone and is_named
    return bool(evaluate.memo[key])


def _identity(evaluate: Evaluator, collection: Node) -> object:
    if collection.op is Op.CALL:
        values = [
            evaluate.arithmetic.to_float(v).tolist() for v in items(evaluate, collection.args[1:])
        ]
        return collection.args[0].name, repr(values)
    return collection.name, evaluate.index(collection)


def _count(evaluate: Evaluator, identity: object) -> int:
    return 2 + int(3 * evaluate.model.uniform((), "elements", identity))


def set_size(evaluate: Evaluator, collection: Node) -> int | None:
    """How many elements `collection` has, if the step uses it as a set."""
    if collection.op is not Op.SYMBOL or not (
        is_capital(collection.name) or "cal" in collection.name
    ):
        return None
    for tree in evaluate.setting.trees:
        for node in tree.find(Op.RELATION, Op.SUM):
            if (
                node.op is Op.RELATION
                and node.name == r"\in"
                and node.args[1].name == collection.name
            ):
                return len(elements(evaluate, node.args[0], collection))
            if (
                node.op is Op.SUM
                and node.args[3].op is Op.BARS
                and node.args[3].args[0] == collection
            ):
                return _count(evaluate, _identity(evaluate, collection))
    return None


def _over_values(evaluate: Evaluator, variables: list[tuple[Slot, Node]], body: Node) -> Value:
    """A sum over many variables at once, each along an axis of its own."""
    if not variables:
        evaluate.charge(body.size)
        return evaluate(body)
    slot, variable = variables[0]
    nodes, weights = counting(evaluate, enumerated(evaluate, variable))
    with evaluate.binding({slot: nodes}, len(nodes)):
        return weighted_sum(evaluate, weights, _over_values(evaluate, variables[1:], body))


def _sum(evaluate: Evaluator, node: Node) -> Value:
    body, index, low, high, condition = node.args
    if not (low or high or condition) and index.op is not Op.SYMBOL:
        return _over_values(evaluate, members(evaluate, index), body)
    terms = each(evaluate, node, evaluate)
    if evaluate.mode.exact and node.args[3] == INFINITY:
        if len({np.shape(term) for term in terms}) > 1:
            raise NotEvaluable("a series is not evaluated at many points at once")
        evaluate.approximate = True
        value, error = series_sum(evaluate.arithmetic, [evaluate.number(term) for term in terms])
        sizes = [magnitude(evaluate.arithmetic, terms[n]) for n in (len(terms) // 2, -1)]
        evaluate.has_diverged |= sizes[1] >= sizes[0] > 0
        return value if error < 1e-6 else value * float("nan")
    result: Value = 0
    for term in terms:
        result = result + term
    return result


def _product(evaluate: Evaluator, node: Node) -> Value:
    if evaluate.mode.exact and node.args[3] == INFINITY:
        raise NotEvaluable("infinite products are not evaluated")
    return product(each(evaluate, node, evaluate))


RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {Op.SUM: _sum, Op.PRODUCT: _product}
