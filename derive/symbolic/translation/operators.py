"""Sums, products, integrals, derivatives and limits: the operators that bind a variable."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.context.domains import COUNT, REAL, Domain
from derive.context.notation import INDEX_LETTERS
from derive.expression.names import letter, plain
from derive.expression.tree import (
    ABSENT,
    INFINITY,
    MINUS_ONE,
    Node,
    Op,
    divide,
    negate,
    number,
    power,
)
from derive.symbolic.algebra import derivatives, matrices, rebuilding, signs, sums, vacuity, zero
from derive.symbolic.algebra.terms import ONE, ZERO, Expr, Kind, Variable, add, lift, multiply
from derive.symbolic.algebra.workspace import Undefined, Unsupported, current, note, tentatively
from derive.symbolic.calculus import convergence, integrals, limits, probabilities, series
from derive.symbolic.calculus.kernels import require
from derive.symbolic.reading import whole_of
from derive.symbolic.rules import Rule
from derive.symbolic.translation.symbols import Binding, Name, relaxed

if TYPE_CHECKING:
    from derive.symbolic.translation.translator import Translator

MINUS_INFINITY = negate(INFINITY)


def varied(node: Node) -> list[tuple[Node, Node]]:
    """The body of an operator, with each symbol that it varies."""
    if node.op is Op.DERIVATIVE:
        by = node.args[1]
        return [(node.args[0], symbol) for symbol in by.free - by.subscripts]
    if node.op is Op.MOMENT:
        drawn = [law.args[0] for law in node.args[0].find(Op.RELATION) if law.name == r"\sim"]
        lawless = Node(Op.TUPLE, tuple(s for s in node.args[1].free if s not in drawn))
        return [(lawless, symbol) for symbol in drawn if symbol.op is Op.SYMBOL]
    return [(node.args[0], symbol) for symbol in node.bound]


def at(translate: Translator, body: Node, symbol: Node, value: Expr) -> Expr:
    """`body` with `value` for `symbol`."""
    if translate.parameters is None:
        with translate.symbols.binding(translate.symbols.bound_to(symbol, value)):
            return translate(body)
    translate.parameters[symbol.name] = value
    return translate(body)


def fresh(translate: Translator, symbol: Node) -> tuple[Variable, Expr]:
    """A new variable like `symbol`, and its value: a row, if the symbol is one."""
    variable = replace(translate.symbols.variable(symbol), has_ends=False)
    if whole_of(symbol, translate.shapes) and variable.domain.kind != "real":
        raise Unsupported("the variable is a part of a constrained array")
    is_row = translate.symbols.shape(symbol.key)[0] is None
    return variable, variable().T if is_row else variable()


def random_name(translate: Translator, symbol: Node) -> probabilities.Label:
    """What a probability calls the variable `symbol`: a random X and its value x are one."""
    name = plain(symbol.name)
    return (name if name[0] == "\\" else name.lower(), *symbol.key[1:]), translate.symbols.indices(
        symbol
    )


def _one_at_a_time(node: Node) -> Node:
    """A sum or integral over several variables as one inside another."""
    body, variables, *rest = node.args
    items = [item for item in variables.args if item.op is not Op.SEPARATOR]
    for place, item in enumerate(items):
        keeps_condition = place == 0 or node.op is Op.INTEGRAL or rest[-1].name == r"\in"
        body = node.with_args([body, item, *(rest if keeps_condition else [*rest[:-1], ABSENT])])
    return body


def _range(translate: Translator, node: Node) -> Variable | list[Expr]:
    """The index of a sum, or the values that it takes."""
    _, symbol, low, high, condition = node.args
    symbols = translate.symbols
    if low or high:
        require(condition.name != r"\in")
        last = None if high == INFINITY else translate(high) if high else _end(translate, symbol)
        first = translate(low) if low else ONE
        require(signs.is_whole(first) and (last is None or signs.is_whole(last)))
        return sums.index_over(first, last)
    if condition.name == r"\in":
        require(condition.args[1].op is Op.TUPLE and condition.args[1].name == r"\{\}")
        members = translate.each(condition.args[1].args)
        # A set has each member once, however often it is written.
        require(all(vacuity.is_nonzero(a - b) for a, b in itertools.combinations(members, 2)))
        return members
    domain = symbols.domain(symbol.key)
    # The values of one letter need not be those of another.
    unknown = Domain("integer", length=Node(Op.LABEL, name=letter(symbol.name)))
    if any(symbols.shape(symbol.key)):
        return Variable("values", unknown, *symbols.variable(symbol)().shape)
    if domain.values:
        return [lift(int(value)) for value in domain.values]
    dim = translate.shapes.ranges.get(symbol.name)
    is_index = domain.kind in ("index", "size") or (
        symbol.name in INDEX_LETTERS and not symbol.args
    )
    if is_index or (domain.kind != "integer" and dim and dim.root.size):
        return sums.index_over(ONE, _end(translate, symbol))
    return sums.index_over(ZERO, None) if domain == COUNT else Variable("values", unknown)


def _end(translate: Translator, index: Node) -> Expr:
    return matrices.size_of(translate.symbols.length(translate.shapes.range_of(index.name)))


def _narrowed(translate: Translator, node: Node, index: Variable) -> Variable | None:
    """The range of a sum whose condition is only a bound, as in k < M."""
    _, symbol, _, _, condition = node.args
    if (
        condition.name not in ("<", r"\le")
        or condition.args[0] != symbol
        or symbol in condition.args[1].free
    ):
        return None
    last = translate(condition.args[1]) - int(condition.name == "<")
    fits = index.high is not None and signs.is_whole(last) and signs.evident(index.high - last)
    return replace(index, high=last) if fits else None


def _ranged(translate: Translator, node: Node) -> Expr:
    _, symbol, low, high, condition = node.args
    if symbol.op is Op.TUPLE:
        return translate(_one_at_a_time(node))
    if not (low or high) and condition.name == r"\in" and condition.args[1].op is Op.SYMBOL:
        if _is_all_of(translate, node, condition.args[1]):
            return translate(node.with_args([*node.args[:-1], ABSENT]))
        return _over_set(translate, node)
    is_unlimited = node.op is Op.SUM and not (low or high or condition)
    if is_unlimited and (found := _over_all_values(translate, node)) is not None:
        return found
    index = _range(translate, node)
    if isinstance(index, list):
        return _over_values(translate, node, index)
    if narrow := _narrowed(translate, node, index):
        index, node = narrow, node.with_args([*node.args[:-1], ABSENT])
    if index.domain.kind == "index":
        return _over_index(translate, node, index)
    require(node.op is Op.SUM)
    return sums.closed(Kind.INTEGRAL, index, _item(translate, node, index()))


def _item(translate: Translator, node: Node, value: Expr) -> Expr:
    """The term or factor at `value`; it is neutral where the condition of `node` fails."""
    body, symbol, _, _, condition = node.args
    if not condition or condition.name == r"\in":
        return at(translate, body, symbol, value)
    holds = at(translate, Node(Op.INDICATOR, (condition,)), symbol, value)
    with tentatively():
        found = at(translate, body, symbol, value) if holds else ONE
        return holds * found if node.op is Op.SUM else found**holds


def _over_values(translate: Translator, node: Node, values: list[Expr]) -> Expr:
    note(Rule.SUMS)
    return (add if node.op is Op.SUM else multiply)(_item(translate, node, v) for v in values)


def _over_index(translate: Translator, node: Node, index: Variable) -> Expr:
    symbol, count = node.args[1], sums.count_of(index)
    has_density = node.args[0].has(Op.PROBABILITY)
    if not has_density and (values := sums.values_of(index)):
        return _over_values(translate, node, values)
    has_terms = count is None or signs.level(count) == signs.POSITIVE
    divisors, earlier = current().divisors, len(current().divisors)
    with nullcontext() if has_terms else tentatively():
        value = _item(translate, node, index())
    convergence.check_divisors(index, divisors[earlier:])
    convergence.check_range(index)
    if node.op is Op.PRODUCT:
        return sums.product(index, value)
    done = ZERO
    if has_density and index.low == ONE and index.high == _end(translate, symbol):
        done, value = probabilities.marginalised(index, value, random_name(translate, symbol))
    return done + _settled(translate, node, index, value, series.summation(index, value))


def _is_all_of(translate: Translator, node: Node, region: Node) -> bool:
    """Whether a set is that of all the values of the variable of `node`, as a script X is for x."""
    name = letter(node.args[1].name)
    own = [name[:2].upper() + name[2:]] if name[0] == "\\" else [rf"\mathcal{{{name.upper()}}}"]
    used = {symbol.name for symbol in translate.setting.free}
    if node.has(Op.PROBABILITY) and used.isdisjoint(own):
        own.append(r"\Omega")  # the sample space; elsewhere it may be any region
    return not region.args and region.name in own


def _over_set(translate: Translator, node: Node) -> Expr:
    """A sum or product over an unknown set, as one over the places in it."""
    body, symbol, _, _, condition = node.args
    collection = translate(condition.args[1])
    index = sums.index_over(ONE, translate.symbols.count(collection))
    element = translate.symbols.element(symbol)(collection, index())
    is_row = translate.symbols.shape(symbol.key)[0] is None
    divisors, earlier = current().divisors, len(current().divisors)
    with tentatively():
        value = at(translate, body, symbol, element.T if is_row else element)
    convergence.check_divisors(index, divisors[earlier:])
    return sums.total(index, value) if node.op is Op.SUM else sums.product(index, value)


def _over_all_values(translate: Translator, node: Node) -> Expr | None:
    """A sum over the one-of-K vectors, or one that the sum rule does."""
    body, symbol = node.args[:2]
    variable = replace(translate.symbols.variable(symbol))
    if variable.domain.kind == "one_hot" and variable.rows:
        index = sums.index_over(ONE, variable.rows)
        return sums.total(index, at(translate, body, symbol, matrices.unit(index(), variable.rows)))
    if not body.has(Op.PROBABILITY):
        return None
    value = at(translate, body, symbol, variable())
    done, others = probabilities.marginalised(variable, value)
    return None if others else done


def _settled(
    translate: Translator, node: Node, variable: Variable, body: Expr, value: Expr
) -> Expr:
    """Remember an integral or a series that converges and is left with no closed form."""
    if convergence.settle(variable, body, value):
        translate.stuck.add(node)
    return value


def listed(translate: Translator, node: Node, axis: int) -> Expr:
    """The items x_1, ..., x_n one above another (axis 0) or side by side (axis 1)."""
    body, symbol, low, high, condition = node.args
    require(not condition and translate(low) == ONE)
    index = sums.index_over(ONE, translate(high))
    item, place = at(translate, body, symbol, index()), matrices.unit(index(), index.high)
    require(item.shape[axis] is None)
    return sums.total(index, item * place.T if axis else place * item)


def _built(translate: Translator, node: Node) -> Expr:
    body, *symbols = node.args
    indices = [sums.index_over(ONE, _end(translate, symbol)) for symbol in symbols]
    bindings: dict[Name, Binding] = {}
    for symbol, index in zip(symbols, indices, strict=True):
        bindings |= translate.symbols.bound_to(symbol, index())
    with translate.symbols.binding(bindings):
        value = translate(body)
    for place, index in enumerate(indices):
        axis = matrices.unit(index(), index.high)
        value = sums.total(index, value * (axis.T if place else axis))
    return value


def _absorbed(end: Node) -> Node:
    """An infinite limit with a finite term added is that limit."""
    infinite = [part for part in end.args if INFINITY in part.walk()] if end.op is Op.ADD else []
    return infinite[0] if infinite in ([INFINITY], [MINUS_INFINITY]) else end


def _integral(translate: Translator, node: Node) -> Expr:
    body, symbol, low, high = node.args
    if symbol.op is Op.TUPLE:
        return translate(_one_at_a_time(node))
    variable, value = fresh(translate, symbol)
    sign, own = 1, (variable.low, variable.high)
    if high:
        low, high = _absorbed(low), _absorbed(high)
        require(variable.rows is None and low != INFINITY and high != MINUS_INFINITY)
        ends = [
            None if end in (INFINITY, MINUS_INFINITY) else translate(end) for end in (low, high)
        ]
        if ends[0] is not None and ends[1] is not None:
            if ends[0] == ends[1]:
                return ZERO
            sign = -1 if signs.evident(ends[0] - ends[1]) else 1
        variable = Variable(variable.name, REAL, low=ends[::sign][0], high=ends[::sign][1])
        value = variable()
    elif low:
        region = low.args[0] if low.op is Op.POW else low
        is_space = region.name == r"\mathbb{R}" and not region.args and variable.domain == REAL
        require(is_space or _is_all_of(translate, node, low))
    if variable.domain.is_discrete:
        return translate(Node(Op.SUM, (body, symbol, ABSENT, ABSENT, ABSENT)))
    integrand, done = at(translate, body, symbol, value), ZERO
    convergence.check_range(variable)
    if body.has(Op.PROBABILITY) and (variable.low, variable.high) == own:
        done, integrand = probabilities.marginalised(variable, integrand)
    rest = integrals.integral(variable, integrand)
    return (done + _settled(translate, node, variable, integrand, rest)) * sign


def _derivative(translate: Translator, node: Node) -> Expr:
    body, symbol = node.args
    if symbol.op is Op.POW and symbol.args[0].op is Op.SYMBOL:
        return _by_power(translate, node)
    symbols = translate.symbols
    # Where the text does not say how one symbol depends on another, zero would be a guess.
    require(body.op is not Op.SYMBOL or plain(body.name) == plain(symbol.name))
    whole, picks = whole_of(symbol, translate.shapes) or (symbol, [])
    name, member = symbols.name(whole), symbols.indices(whole)
    bound = symbols.bound.get(name)
    moving = relaxed(bound if isinstance(bound, Variable) else symbols.variable(whole))
    if name in symbols.bound and not isinstance(bound, Variable):
        require(not member)
        moving.low = moving.high = None
    with symbols.binding({name: moving}):
        value = translate(body)
    if picks:
        sizes = [size for size in (moving.rows, moving.columns) if size]
        require(len(sizes) == len(picks))
        axes = [
            matrices.unit(translate(pick), size) for pick, size in zip(picks, sizes, strict=True)
        ]
        result = derivatives.differential(value, moving, axes[0] * multiply(axes[1:]).T, member)
    else:
        result = derivatives.derivative(value, moving, member)
        is_row = moving.rows and value.is_scalar and symbols.shape(whole.key)[0] is None
        result = result.T if moving.rows and bool(is_row) != (node.name == "row") else result
    note(Rule.DERIVATIVES)
    if member:
        family = bound or symbols.variable(whole)
        assert isinstance(family, Variable)
        return rebuilding.renamed(result, moving, family)
    point = translate(whole)
    return rebuilding.substituted(result, moving, point if point.shape[0] else point.T)


def _by_power(translate: Translator, node: Node) -> Expr:
    """A derivative by a power or an inverse of one symbol, such as a variance."""
    body, (base, exponent) = node.args[0], node.args[1].args
    require(exponent == MINUS_ONE or signs.level(translate(base)) == signs.POSITIVE)
    root = MINUS_ONE if exponent == MINUS_ONE else divide(number(1), exponent)
    inner = Node(Op.AT, (body, base, power(base, root)))
    return at(
        translate, Node(Op.DERIVATIVE, (inner, base), node.name), base, translate(node.args[1])
    )


def approached(translate: Translator, body: Node, symbol: Node, target: Node, side: int) -> Expr:
    """The limit from above if `side` is 1, and from below if it is -1."""
    require(not any(translate.symbols.shape(symbol.key)))
    epsilon = limits.small()
    # With a square for the distance, a root of it still has a Taylor series.
    has_root = any(part.name == "sqrt" and symbol in part.free for part in body.walk())
    distance = epsilon() ** (1 + has_root)
    if target in (INFINITY, MINUS_INFINITY):
        point = distance**-1 * (1 if target == INFINITY else -1)
    else:
        point = translate(target) + distance * side
    return limits.at_zero(at(translate, body, symbol, point), epsilon)


def limit(translate: Translator, node: Node) -> Expr:
    body, symbol, target = node.args
    sides = {"+": [1], "-": [-1]}.get(node.name, [1])
    if not node.name and target not in (INFINITY, MINUS_INFINITY):
        variable, point = translate.symbols.variable(symbol), translate(target)
        sides = [side for side, end in ((1, variable.high), (-1, variable.low)) if end != point]
    try:
        first, *others = (approached(translate, body, symbol, target, side) for side in sides)
    except (limits.Diverges, Undefined) as error:
        if len(sides) == 1 and isinstance(error, limits.Diverges):
            raise
        raise Unsupported("a limit may not exist") from error
    require(all(zero.is_zero(first - other) for other in others))
    return first


def _between(translate: Translator, node: Node) -> Expr:
    body, symbol, low, high = node.args

    def end(point: Node, side: int) -> Expr:
        try:
            return at(translate, body, symbol, translate(point))
        except Unsupported:
            return approached(translate, body, symbol, point, side)

    return end(high, -1) - end(low, 1)


RULES: dict[Op, Callable[[Translator, Node], Expr]] = {
    Op.SUM: _ranged,
    Op.PRODUCT: _ranged,
    Op.BUILD: _built,
    Op.INTEGRAL: _integral,
    Op.DERIVATIVE: _derivative,
    Op.AT: lambda translate, node: at(
        translate, node.args[0], node.args[1], translate(node.args[2])
    ),
    Op.BETWEEN: _between,
    Op.LIMIT: limit,
}
