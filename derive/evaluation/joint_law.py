"""One random joint law for all the variables of a step, with just the independences of a graph.

Each variable has three bumps. With no graph the law is a mixture of three products of bumps, which
leaves no variable independent of another. With one, it is a product of marginals plus a term for
each pair and triple that may depend on each other. Every such term has total mass zero in each of
its variables. Either way a marginal is had by leaving factors out, so no table is needed.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from derive.context.independence import Graph, Variable, variable_name
from derive.evaluation import measures
from derive.evaluation.draws import uniforms
from derive.evaluation.unknowns import coefficients, projection
from derive.evaluation.values import NotEvaluable, Slot, Value, is_scalar, tidy
from derive.expression.tree import Node, Op

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator

_COMPONENTS = 3
_EVENT = Node(Op.SYMBOL, name="event")


class Point(NamedTuple):
    """A variable of the joint law at a value; `symbol` gives its domain and shape."""

    variable: Variable
    value: Value
    symbol: Node


def variable_of(slot: Slot) -> Variable:
    return variable_name(slot[0]), tuple(int(i) if str(i).isdecimal() else i for i in slot[1])


def conditional(
    evaluate: Evaluator, measure: object, points: Sequence[Point], given: Sequence[Point]
) -> Value:
    """The density of `points` given `given`, under the law that `measure` names."""
    whole = joint(evaluate, measure, [*points, *given])
    return evaluate.arithmetic.divide(whole, joint(evaluate, measure, given)) if given else whole


def joint(evaluate: Evaluator, measure: object, points: Sequence[Point]) -> Value:
    evaluate.met_dependence |= len(points) > 1
    graph = evaluate.mode.graph
    if graph is None:
        return _mixture(evaluate, measure, points)
    hubs = {variable_of(evaluate.slot(hub)): hub for hub in graph.hubs}
    rest = [point for point in points if point.variable not in hubs]
    if not rest:
        return _mixture(evaluate, measure, points)
    present = {point.variable for point in points}
    hidden = [
        (evaluate.slot(hub), hub) for variable, hub in hubs.items() if variable not in present
    ]
    hidden += [(slot, rest[0].symbol) for slot in _skipped(graph, rest) if graph.chain]
    with evaluate.within(evaluate.frame):
        summed, volume = bind_all(evaluate, hidden)
        parents = [point for point in (*points, *summed) if point.variable in hubs]
        children = [point for point in (*points, *summed) if point.variable not in hubs]
        network = _Network(evaluate, measure, graph, parents)
        density = network.chain(children) if graph.chain else network.clusters(children)
        terms = volume * density * _mixture(evaluate, measure, parents)
    return collapse(evaluate, terms, [False] * len(hidden))


def _skipped(graph: Graph, members: Sequence[Point]) -> list[Slot]:
    """The states of a chain, from time 0, that lie before or between those in `members`."""
    times = {point.variable[1] for point in members} if graph.chain else set()
    if any(len(time) != 1 or not isinstance(time[0], int) or time[0] < 0 for time in times):
        raise NotEvaluable("a state of a Markov chain has no time")
    last = max((int(time[0]) for time in times), default=0)
    return [(graph.chain, (t,), False) for t in range(last) if (t,) not in times]


def _mixture(evaluate: Evaluator, measure: object, points: Sequence[Point]) -> Value:
    evaluate.charge(12 * len(points) + 6)
    key = ("mixture", measure)
    if key not in evaluate.memo:
        shares = coefficients(evaluate, (), key, (_COMPONENTS, 1)) + 0.3
        evaluate.memo[key] = shares / sum(shares.flat)
    terms = evaluate.memo[key]
    for point in points:
        terms = terms * _bumps(evaluate, measure, point.variable, point).at(evaluate, point.value)
    return _over_components(terms)


def _over_components(terms: Value) -> Value:
    return sum(terms.flat) if terms.size == _COMPONENTS else np.add.reduce(terms, -2, keepdims=True)


class _Network:
    """The densities of variables, given values for the hubs of a graph."""

    def __init__(
        self, evaluate: Evaluator, measure: object, graph: Graph, hubs: Sequence[Point]
    ) -> None:
        self.evaluate, self.measure, self.graph, self.hubs = evaluate, measure, graph, hubs

    def _draws(self, *what: object) -> Value:
        return coefficients(self.evaluate, (), (self.measure, *what), (_COMPONENTS, 1))

    def _shares(self, law: Hashable, parents: Sequence[Point]) -> Value:
        """How much of each bump a variable has, which changes smoothly with its parents."""
        evaluate, phase = self.evaluate, 6 * self._draws("phase", law)
        evaluate.charge(12 + 6 * len(parents))
        for parent in parents:
            slope = 0.5 + self._draws("slope", law, parent.variable)
            phase = phase + slope * projection(evaluate, "variable", evaluate.number(parent.value))
        shares = evaluate.arithmetic.apply("sin", phase) + 1.3
        return shares / _over_components(shares)

    def chain(self, states: Sequence[Point]) -> Value:
        density: Value = 1
        previous: list[Point] = []
        for state in sorted(states, key=lambda point: point.variable[1]):
            shares = self._shares(state.variable, [*self.hubs, *previous])
            bumps = _bumps(self.evaluate, self.measure, state.variable, state)
            density = density * _over_components(shares * bumps.at(self.evaluate, state.value))
            previous = [state]
        return density

    def clusters(self, points: Sequence[Point]) -> Value:
        """The sum, over the ways to part the variables into clusters, of their terms' product."""
        laws = [self.graph.law_of(point.variable) for point in points]
        bumps = [
            _bumps(self.evaluate, self.measure, *pair) for pair in zip(laws, points, strict=True)
        ]
        shares = [self._shares(law, self.hubs) for law in laws]
        heights = [
            b.at(self.evaluate, p.value) * s for b, p, s in zip(bumps, points, shares, strict=True)
        ]
        terms: dict[tuple[int, ...], Value]
        terms = {(n,): _over_components(height) for n, height in enumerate(heights)}
        for cluster, tie in _clusters(self.graph, tuple(point.variable for point in points)):
            name = sorted((points[n].variable for n in cluster), key=repr)
            terms[cluster] = 0
            # Two variables stay uncorrelated if, in each term, one of them has its mean unmoved.
            for unmoved in cluster if tie == "uncorrelated" else (None,):
                term: Value = 1
                for n in cluster:
                    tilt = 2 * self._draws("tilt", *name, points[n].variable)
                    if n == unmoved:
                        tilt = _without_slope(tilt, bumps[n].means, shares[n])
                    centred = tilt - _over_components(shares[n] * tilt)
                    term = term * _over_components(heights[n] * centred)
                terms[cluster] = terms[cluster] + term
        return self._partitions(tuple(range(len(points))), terms, {(): 1})

    def _partitions(
        self,
        left: tuple[int, ...],
        terms: dict[tuple[int, ...], Value],
        known: dict[tuple[int, ...], Value],
    ) -> Value:
        if left not in known:
            usable = [c for c in terms if c[0] == left[0] and all(n in left for n in c)]
            self.evaluate.charge(4 * len(usable))
            known[left] = sum(
                terms[c] * self._partitions(tuple(n for n in left if n not in c), terms, known)
                for c in usable
            )
        return known[left]


@lru_cache(maxsize=1 << 10)
def _clusters(graph: Graph, variables: tuple[Variable, ...]) -> list[tuple[tuple[int, ...], str]]:
    """The places of the pairs and triples that may depend on each other, and in what way."""
    groups = (group for size in (2, 3) for group in combinations(range(len(variables)), size))
    ties = ((group, graph.tie([variables[n] for n in group])) for group in groups)
    return [(group, tie) for group, tie in ties if tie != "none"]


def _without_slope(tilt: Value, means: Value | None, shares: Value) -> Value:
    """`tilt` less its regression on the bumps' means, so that it moves no covariance."""
    if means is None:
        raise NotEvaluable("uncorrelated vectors are not modelled")
    spread = means - _over_components(shares * means)
    covariance, variance = (_over_components(shares * spread * part) for part in (tilt, spread))
    return tilt - spread * covariance / variance


def _bumps(evaluate: Evaluator, measure: object, law: Hashable, point: Point) -> _Bumps:
    key = ("bumps", measure, law, point.symbol.key)
    known: _Bumps | None = evaluate.memo.get(key)
    if known is None:
        known = evaluate.memo[key] = _Bumps(evaluate, (measure, law), point.symbol)
    return known


class _Bumps:
    """One bump for each component, normalised over the values of a variable."""

    def __init__(self, evaluate: Evaluator, what: object, variable: Node) -> None:
        shapes = _bump_shapes(evaluate.model.seed_of(()), what)
        self._centres, self._widths = map(evaluate.arithmetic.array, shapes)
        with evaluate.within(evaluate.outermost):
            nodes, weights = measures.whole_range(evaluate, variable)
        masses = weights * self._heights(evaluate, nodes)
        self._masses = np.add.reduce(masses)
        self.means = np.add.reduce(masses * nodes) / self._masses if is_scalar(nodes) else None
        self._known: dict[int, tuple[Value, Value]] = {}  # the value is kept, and so its identity

    def at(self, evaluate: Evaluator, value: Value) -> Value:
        """The density of each bump, as a column."""
        if known := self._known.get(id(value)):
            return known[1]
        densities = self._heights(evaluate, evaluate.number(value)) / self._masses
        if evaluate.has_room(densities):
            self._known[id(value)] = value, densities
        return densities

    def _heights(self, evaluate: Evaluator, value: Value) -> Value:
        offset = projection(evaluate, "variable", value) - self._centres
        return evaluate.arithmetic.apply("exp", offset * offset / self._widths)


@lru_cache(maxsize=1 << 12)
def _bump_shapes(seed: int, what: object) -> tuple[Value, Value]:
    centres, widths = (
        uniforms(seed, (part, what), (_COMPONENTS, 1)) for part in ("centre", "width")
    )
    return centres * 3 - 1, widths * -4 - 3


def bind_all(
    evaluate: Evaluator, variables: Iterable[tuple[Slot, Node | None]]
) -> tuple[list[Point], Value]:
    """Bind each variable to all its values on an axis of its own; None is a named event.

    Gives the points and their weights. The caller restores the frame.
    """
    points, volume = [], 1
    for slot, variable in variables:
        nodes, weights = measures.whole_range(evaluate, variable or _EVENT)
        evaluate.bind({slot: nodes}, len(nodes))
        points.append(Point(variable_of(slot), nodes, variable or _EVENT))
        volume = weights * volume if len(points) > 1 else weights
    return points, volume


def collapse(evaluate: Evaluator, terms: Value, axes: Sequence[bool]) -> Value:
    """The sum over axes that were opened at the present depth. True marks a quadrature rule."""
    for is_quadrature in reversed(axes):
        terms = measures.weighted_sum(evaluate, 1, terms, is_quadrature=is_quadrature)
    return tidy(terms)
