"""Expectations, variances and covariances, under stated laws or the random joint law."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from derive.context.densities import GAUSSIAN, LAWS, Law
from derive.context.domains import NAMED, Family, family
from derive.evaluation import measures
from derive.evaluation.analysis import over_all
from derive.evaluation.degrees import degree
from derive.evaluation.frames import Average, Watch
from derive.evaluation.joint_law import bind_all, collapse, conditional, variable_of
from derive.evaluation.probability import (
    as_column,
    density_at,
    points_of,
    support,
)
from derive.evaluation.series import members
from derive.evaluation.values import (
    NotEvaluable,
    Slot,
    Value,
    dims,
    is_scalar,
    lifted,
    on_new_axis,
    product,
    transposed,
)
from derive.expression.names import plain
from derive.expression.tree import Node, Op, integer_value, split_arguments

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_MATRIX_NORMAL = r"\mathcal{MN}"
_MOST_REFINED = 3  # dimensions; beyond that the Gaussian rule is exact to degree five, and no finer
_NOT_POLYNOMIAL = (
    Op.FUNCTION,
    Op.BARS,
    Op.CALL,
    Op.INDICATOR,
    Op.CASES,
    Op.DENSITY,
    Op.PROBABILITY,
)


def _moment(evaluate: Evaluator, node: Node) -> Value:
    operands = split_arguments(node.args[1:])[0]
    if not 1 <= len(operands) <= 2 or (node.name == "E" and len(operands) > 1):
        raise NotEvaluable(f"{node.name} has the wrong number of arguments")

    enclosing = evaluate.frame.average
    if enclosing and len(operands) == len(node.args) - 1 and _rebinds(evaluate, node, enclosing):
        with evaluate.within(enclosing.start):
            return evaluate(node)

    def mean(body: Callable[[], Value]) -> Value:
        return _average(evaluate, node, body)

    if node.name == "E":
        return mean(lambda: evaluate(operands[0]))

    def covariance(first: Node, second: Node) -> Value:
        centres = [mean(partial(evaluate, part)) for part in dict.fromkeys((first, second))]

        def deviation(part: Node, centre: Value) -> Value:
            value = evaluate(part)
            if not is_scalar(value) and not is_scalar(centre) and dims(value) != dims(centre):
                raise NotEvaluable("a variable and its mean differ in size")
            return as_column(value - centre)

        def outer() -> Value:
            left = deviation(first, centres[0])
            right = left if first == second else deviation(second, centres[-1])
            return product([left, transposed(right)])

        return mean(outer)

    first, second = operands[0], operands[-1]
    value = covariance(first, second)
    if node.name == "sd":
        return evaluate.arithmetic.apply("sqrt", value)
    if node.name == "corr":
        scale = evaluate.arithmetic.apply(
            "sqrt", covariance(first, first) * covariance(second, second)
        )
        return evaluate.arithmetic.divide(value, scale)
    return value


def _rebinds(evaluate: Evaluator, node: Node, enclosing: Average) -> bool:
    """Whether an average runs over all that the enclosing one does, and so is constant in it."""
    under = node.args[0]
    parts = under.args if under.op is Op.TUPLE else (under,) if under else ()
    if not all(part.op is Op.RELATION and part.args[1].op is Op.DENSITY for part in parts):
        return False
    return enclosing.families <= _random_families(evaluate, node, parts, parts)[0]


def _average(evaluate: Evaluator, node: Node, body: Callable[[], Value]) -> Value:
    under = node.args[0]
    parts = under.args if under.op is Op.TUPLE else (under,) if under else ()
    laws = [part for part in parts if part.op is Op.RELATION and part.name == r"\sim"]
    if len(laws) == 1 and laws[0].args[1].op is not Op.DENSITY:
        variables, density = laws[0].args
        return over_all(evaluate, members(evaluate, variables), lambda: evaluate(density) * body())
    conditions = split_arguments(node.args[1:])[1]
    given, events = points_of(evaluate, conditions)
    if events:
        raise NotEvaluable("an average given an event is not evaluated")
    fixed = {
        evaluate.slot(c.args[0]): evaluate(c.args[1]) for c in conditions if c.op is Op.RELATION
    }
    held = {slot for c in conditions if c.op is not Op.RELATION for slot, _ in _held(evaluate, c)}
    random, measure = _random_families(evaluate, node, parts, laws)
    with evaluate.binding(fixed) as start:
        sample = _Sample(evaluate, node, random, held | set(fixed), laws)
        found = sample.discover(body)
        sample.share_a_rule(found, 1 if node.name == "E" else 2)
        for slot, symbol in found.items():
            sample.include(slot, symbol)
        if (
            given
            and sample.lawful
            and any(family(c) in sample.laws for c in conditions if c.op is Op.SYMBOL)
        ):
            raise NotEvaluable("an average given a variable with its own law is not evaluated")
        points, volume = bind_all(evaluate, sample.lawless.items())
        weights = sample.weights * volume if sample.lawful else volume
        if points:
            weights = weights * conditional(evaluate, measure, points, given)
        axes = [*sample.axes, *[False] * len(points)]
        roots, graph = list(map(variable_of, sample.roots)), evaluate.mode.graph
        if len(roots) + bool(points) > 1 and (given or not sample.is_linear(node)):
            others = [point.variable for point in points]
            evaluate.assumed_independence |= graph is None or not graph.isolates(roots, others)
        sampled = frozenset(sample.lawful.union(sample.lawless))
        evaluate.mark_sampled(sampled, Average(random, start))
        evaluate.charge(node.size)
        terms = weights * body()
    return collapse(evaluate, terms, axes)


def _held(evaluate: Evaluator, condition: Node) -> list[tuple[Slot, Node]]:
    return members(evaluate, condition.args[0] if condition.op is Op.POW else condition)


def _random_families(
    evaluate: Evaluator, node: Node, parts: Sequence[Node], laws: Sequence[Node]
) -> tuple[set[Family], object]:
    """What is averaged over, and the name of the joint law for whatever has no law of its own."""
    random = evaluate.setting.random | {
        family(law.args[0]) for law in laws if law.args[0].op is Op.SYMBOL
    }
    names = {plain(part.name) for part in parts if part.op is Op.SYMBOL}
    inside = {family(member) for arg in node.args[1:] for member in arg.free} if names else ()
    chosen = {found for found in inside if names.intersection(found)}
    if chosen:
        return chosen | {family(law.args[0]) for law in laws}, "p"
    measure = next((part for part in parts if part.op is Op.SYMBOL), None)
    name = "p" if measure is None or names <= {"p", "P"} else plain(measure.name)
    return random, (name, evaluate.index(measure)) if measure and measure.args else name


class _Sample:
    """The random variables of one average. Each that has a law is bound as it is included."""

    def __init__(
        self,
        evaluate: Evaluator,
        node: Node,
        random: set[Family],
        held: set[Slot],
        laws: Sequence[Node],
    ) -> None:
        self.evaluate, self.random, self.held = evaluate, random, held
        self.laws = {family(law.args[0]): law.args for law in laws if law.args[1].op is Op.DENSITY}
        self.operands = node.args[1:]
        self.lawful: set[Slot] = set()
        self.lawless: dict[Slot, Node] = {}
        self.roots: list[Slot] = []  # whose laws name no other variable; drawn independently
        self.parents: set[Family] = set()
        self.axes: list[bool] = []  # whether each was opened by a rule for an interval
        self.weights: Value = 1
        self._found = 0
        self._pending: list[Family] = []
        self._shared: dict[Slot, Value] = {}  # each member's coordinates in one standard rule

    def discover(self, body: Callable[[], Value]) -> dict[Slot, Node]:
        """The random variables that `body` reads."""
        evaluate, watch = self.evaluate, Watch(self.random, {})
        with evaluate.within(evaluate.frame.watching(watch)):
            body()
        found = {slot: node for slot, node in watch.found.items() if slot not in self.held}
        wholes = {slot[:2] for slot in found if slot[2]}
        self._found = max(self._found, len(found))
        return {
            s: n for s, n in found.items() if s[2] or (s[0], s[1][:-1]) not in wholes or not s[1]
        }

    def is_linear(self, node: Node) -> bool:
        """Whether the average is the same however the variables depend on each other."""
        return node.name == "E" and not self.parents and degree(node.args[1], self.random) <= 1

    def share_a_rule(self, found: dict[Slot, Node], times: int) -> None:
        """One rule for a whole sample of Gaussian vectors; one for each would cost too much.

        It is exact to degree five. The operands are multiplied together `times` times.
        """
        evaluate, families = self.evaluate, set(map(family, found.values()))
        if len(found) < 2 or len(families) > 1 or self.laws.keys() != families:
            return
        ((variable, law),) = self.laws.values()
        if law.name != GAUSSIAN or not all(is_array for _, _, is_array in found):
            return
        rows, columns = evaluate.lengths(evaluate.shape(variable))
        if columns > 1 or times * max(degree(tree, self.random) for tree in self.operands) > 5:
            return
        evaluate.charge((rows * len(found)) ** 2)
        standard, weights = measures.standard_normal(evaluate, rows * len(found), 0)
        for place, slot in enumerate(found):
            own = standard[:, place * rows : (place + 1) * rows]
            self._shared[slot] = on_new_axis(own, evaluate.depth)
        self.weights = on_new_axis(weights, evaluate.depth)
        evaluate.approximate = True
        evaluate.bind({}, len(weights))
        self.axes.append(False)

    def include(self, slot: Slot, symbol: Node) -> None:
        evaluate = self.evaluate
        if family(symbol) not in self.laws:
            self.lawless[slot] = symbol
            return
        variable, density = self.laws[family(symbol)]
        name, index, is_array = slot
        if len(index) < len(variable.args):  # a vector whose entries have the law
            for place in range(1, max(evaluate.lengths(evaluate.shape(symbol))) + 1):
                self._found += 1
                self.include((name, (*index, place), False), variable)
            return
        if not is_array and any(evaluate.shape(variable)):  # an entry of a vector with the law
            slot = (name, index[: -sum(map(bool, evaluate.shape(variable)))], True)
        if slot in self.lawful:
            return
        scripts = (s.args[0] if s.op is Op.UPPER else s for s in variable.args)
        indices = {
            evaluate.slot(s): i for s, i in zip(scripts, index, strict=False) if s.op is Op.SYMBOL
        }

        def parameters() -> list[Value]:
            with evaluate.binding(indices):
                return [as_column(evaluate.number(evaluate(p))) for p in density.args[1:]]

        if family(symbol) in self._pending:
            raise NotEvaluable("two laws depend on each other")
        self._pending.append(family(symbol))
        parents = self.discover(parameters)
        for parent, parent_symbol in parents.items():
            if family(parent_symbol) not in self.laws or parent == slot:
                raise NotEvaluable("a law depends on a random variable that has none")
            self.include(parent, parent_symbol)
        self._pending.pop()
        # A parent that is bound already is not discovered again. Its second child is a root,
        # since no law says how the two go together.
        named = (set(map(family, density.free)) - {family(symbol)}) & self.laws.keys()
        self.roots += [] if parents or (named and not named & self.parents) else [slot]
        self.parents |= named
        if slot in self._shared:
            centre, spread = parameters()
            root, standard = evaluate.arithmetic.cholesky(lifted(spread)), self._shared[slot]
            evaluate.bind({slot: centre + product([root, standard])})
            self.lawful.add(slot)
            return
        lengths = evaluate.lengths(evaluate.shape(variable))
        is_polynomial = all(map(_is_low_polynomial, self.operands))
        evaluate.is_crude |= not is_polynomial and math.prod(lengths) > _MOST_REFINED
        few = self._found > 2 or is_polynomial
        nodes, weights = _law_rule(
            evaluate,
            LAWS[density.name],
            parameters(),
            lengths,
            few=few,
            is_smooth=self._found > 1 and all(map(_is_wave, self.operands)),
        )
        evaluate.bind({slot: nodes}, len(weights))
        is_line = lengths == (1, 1) and not NAMED[LAWS[density.name].support].is_discrete
        self.axes.append(is_line)
        self.lawful.add(slot)
        self.weights = self.weights * weights


def _is_wave(tree: Node) -> bool:
    return tree.op is Op.FUNCTION and tree.name == "cos" and _is_low_polynomial(tree.args[0])


def _is_low_polynomial(tree: Node) -> bool:
    exponents = (integer_value(node.args[1]) for node in tree.find(Op.POW))
    return not tree.has(*_NOT_POLYNOMIAL) and all(e is not None and e < 5 for e in exponents)


def _law_rule(
    evaluate: Evaluator,
    law: Law,
    values: list[Value],
    lengths: tuple[int, int],
    *,
    few: bool,
    is_smooth: bool,
) -> measures.Rule:
    """Points and probabilities for a law. With `few`, exactness for polynomials is enough."""
    if law.name == r"\mathrm{Normal}":
        law, values = LAWS[GAUSSIAN], [values[0], values[1] * values[1]]
    if law.name in (GAUSSIAN, _MATRIX_NORMAL) and (few or is_smooth or lengths != (1, 1)):
        return _gaussian_rule(evaluate, values, lengths, few=few)
    if not evaluate.mode.exact:
        raise NotEvaluable("a stated law needs exact integrals")
    nodes, weights = _support_rule(evaluate, law, values, lengths)
    if law.name == GAUSSIAN:  # the rule is moved to where the mass lies
        deviation = evaluate.arithmetic.apply("sqrt", values[1])
        nodes, weights = values[0] + deviation * nodes, deviation * weights
    with evaluate.binding({}, len(weights)):
        weights = weights * density_at(evaluate, law, values, nodes)
    mass = evaluate.arithmetic.to_float(measures.weighted_sum(evaluate, 1, weights))
    if not evaluate.depth and not np.all(abs(mass - 1) < 1e-3):
        weights = weights * math.nan  # the rule has missed the peak
    return nodes, weights


def _gaussian_rule(
    evaluate: Evaluator, values: list[Value], lengths: tuple[int, int], *, few: bool
) -> measures.Rule:
    evaluate.approximate = True
    rows, columns = lengths if len(values) == 3 else (max(lengths), 1)
    dimension, level = rows * columns, evaluate.mode.level
    if few:
        points = 3 + level if dimension <= _MOST_REFINED else 0
    else:
        points = {1: 30, 2: 14, 3: 8}.get(dimension, 0) + 4 * level * (dimension <= _MOST_REFINED)
    standard, weights = measures.standard_normal(evaluate, dimension, points)
    standard = on_new_axis(standard.reshape(-1, rows, columns), evaluate.depth)
    roots = [evaluate.arithmetic.cholesky(lifted(spread)) for spread in values[1:]]
    if dims(roots[0])[0] not in (1, rows) or dims(values[0])[0] not in (1, rows):
        raise NotEvaluable("a law does not have the size of its variable")
    offsets = roots[0] @ standard if dims(roots[0])[0] == rows else roots[0] * standard
    nodes = values[0] + (offsets @ transposed(roots[1]) if len(roots) > 1 else offsets)
    return transposed(nodes) if lengths[0] == 1 else nodes, on_new_axis(weights, evaluate.depth)


def _support_rule(
    evaluate: Evaluator, law: Law, values: list[Value], lengths: tuple[int, int]
) -> measures.Rule:
    domain, count = NAMED[law.support], max(lengths)
    low, high = support(evaluate, law, values, period=True)
    if law.support == "simplex":
        return measures.simplex(evaluate, lengths)
    if law.support in ("one_hot", "counts"):
        trials = round(float(high)) if law.high else 1
        cells = itertools.product(range(trials + 1), repeat=count)
        evaluate.charge((trials + 1) ** count)
        vectors = np.array([cell for cell in cells if sum(cell) == trials], dtype=float)
        return measures.counting(
            evaluate, list(evaluate.arithmetic.array(vectors.reshape(-1, *lengths)))
        )
    if count > 1:
        raise NotEvaluable(f"an average under {law.name} in several dimensions is not evaluated")
    if domain.values:
        return measures.counting(evaluate, domain.values)
    if domain.is_discrete:
        evaluate.approximate |= not law.high
        last = round(float(high)) if law.high else 150 * (1 + evaluate.mode.level * bool(law.other))
        return measures.counting(evaluate, range(round(float(low)), last + 1))
    if not is_scalar(values[0]):
        raise NotEvaluable("a law has an array for a parameter of a scalar")
    return measures.interval(evaluate, low, high)


def _standardised(evaluate: Evaluator, node: Node) -> Value:
    """A variable of the joint law, shifted and scaled to the moments that the text gives it."""
    variable, mean, variance = node.args
    value, slot = evaluate(variable), evaluate.slot(variable)
    if variance and not is_scalar(value):
        raise NotEvaluable("a stated variance of a vector is not modelled")
    if (key := ("moments", slot)) not in evaluate.memo:
        with evaluate.within(evaluate.outermost):
            (point,), volume = bind_all(evaluate, [(slot, variable)])
            weights = volume * conditional(evaluate, "p", [point], [])
        centre = collapse(evaluate, weights * point.value, [False])
        spread = collapse(evaluate, weights * (point.value - centre) ** 2, [False])
        evaluate.memo[key] = centre, spread
    centre, spread = evaluate.memo[key]
    scale = evaluate.arithmetic.apply("sqrt", evaluate(variance) / spread) if variance else 1
    return (value - centre) * scale + (evaluate(mean) if mean else centre)


RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {
    Op.MOMENT: _moment,
    Op.STANDARDISED: _standardised,
}
