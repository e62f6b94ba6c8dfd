"""A row with each probability, moment and entropy replaced by what the question makes it mean.

The verifier knows nothing of a question's independences, so it is given these trees. They are
built from the user's own densities by definitions alone, and owe nothing to the recipes' algebra.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive.expression.substitution import substitute
from derive.expression.tree import (
    ABSENT,
    BAR,
    INFINITY,
    ONE,
    TWO,
    Node,
    Op,
    add,
    divide,
    function,
    multiply,
    negate,
    power,
    relation,
    split_arguments,
    subtract,
)
from derive.recipes import information
from derive.recipes.model import BadQuestion, Factor, Model, probability, product, values_in
from derive.recipes.stated import Givens
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

_LAPLACE = r"\mathrm{Laplace}"


@dataclass(frozen=True)
class Meanings:
    """`known` and `values` have the densities and the averages that earlier chains have derived."""

    model: Model
    givens: Givens
    known: Mapping[Node, Factor] = field(default_factory=dict)
    values: Mapping[Node, Node] = field(default_factory=dict)

    def knowing(self, asked: Node, factor: Factor) -> Meanings:
        return replace(self, known={**self.known, asked: factor})

    def of(self, tree: Node, *, up_to_a_factor: bool = False) -> Node:
        tree = self.givens.defined(tree)
        if up_to_a_factor:
            tree = self._unnormalised(tree)
        return _split_at_kinks(self._meaning(tree))

    def _unnormalised(self, tree: Node) -> Node:
        if tree.op is Op.NEG or (tree.op is Op.FUNCTION and tree.name == "log"):
            return tree.map(self._unnormalised)
        if tree.op is Op.PROBABILITY and tree not in self.known:
            return self.model.meaning(tree, up_to_a_factor=True)
        return tree

    def _meaning(self, tree: Node) -> Node:
        if tree in self.values:
            return self.values[tree]
        if tree.op is Op.PROBABILITY:
            return self._probability(tree)
        if tree.op is Op.MOMENT:
            return self._moment(tree)
        if tree.op is Op.INTEGRAL and not tree.args[2] and not self.model.factor(tree.args[1]):
            stated = self.givens.whole_range(tree.args[1])
            if stated.low or stated.high:
                ends = (stated.low or negate(INFINITY), stated.high or INFINITY)
                tree = tree.with_args([*tree.args[:2], *ends])
        if information.operands(tree):
            ours, *others = (f.proper for f in information.factors_of(tree, self.model))
            theirs = others[0].density if others else ours.density
            ratio = function("log", divide(ours.density, theirs))
            surprise = negate(function("log", theirs))
            return self._averaged(ours, surprise if information.is_entropy(tree) else ratio)
        for factor in self.model.factors:
            if factor.constant and tree in (factor.constant, *factor.constant.args[1:2]):
                return factor.mass if tree == factor.constant else divide(ONE, factor.mass)
        return tree.map(self._meaning)

    def _probability(self, tree: Node) -> Node:
        if tree in self.known:
            return self.known[tree].density
        subjects, conditions = split_arguments(tree.args[1:])
        if event := self.event(tree):
            return event.over(self._probability(probability([event.variable], conditions)))
        # Inside a product over the sample, a factor stands for one member of it.
        own = self.model.factor(subjects[0], tree.args[0].name)
        if own and own.size and len(subjects) == 1:
            return own.proper.density
        return self.model.meaning(tree)

    def event(self, asked: Node) -> Factor | None:
        """For the chance that a variable is beyond a bound: its factor, cut to that range."""
        test = asked.args[1]
        if test.op is not Op.RELATION or test.name not in ("<", ">", r"\le", r"\ge"):
            return None
        variable, bound = test.args
        factor = self.model.factor(variable)
        if factor is None or factor.is_array or self.model.random_in(bound):
            raise NoClosedForm(f"there is no recipe for the event {to_tex(test)}")
        is_lower = test.name in (">", r"\ge")
        if factor.discrete and test.name in "<>":
            bound = add(bound, ONE) if is_lower else subtract(bound, ONE)
        return replace(factor, low=bound) if is_lower else replace(factor, high=bound)

    def measure(self, moment: Node) -> str:
        """The name of the density that `moment` averages over."""
        under = moment.args[0]
        under = under.args[1] if under.op is Op.RELATION else under
        name = to_tex(under.args[0] if under.op is Op.PROBABILITY else under)
        measures = [factor.measure for factor in self.model.factors]
        if name in measures or not measures:
            return name
        if under and not self.model.random_in(under):
            raise BadQuestion(f"no law is given for {to_tex(under)}")
        return "p" if "p" in measures else measures[0]

    def _moment(self, tree: Node) -> Node:
        operands, conditions = split_arguments(tree.args[1:])
        measure = self.measure(tree)

        if tree.name == "E":
            return self._mean(self._meaning(operands[0]), conditions, measure)
        return self._meaning(self.expanded_spread(tree))

    def expanded_spread(self, tree: Node) -> Node:
        """A variance or a covariance as the mean of a product, less the product of the means."""
        operands, conditions = split_arguments(tree.args[1:])
        if tree.name not in ("var", "cov") or len(operands) > 2:
            raise NoClosedForm(f"there is no recipe for {to_tex(tree)}")
        random = self.model.random_in(tree.with_args([ABSENT, *operands]), self.measure(tree))
        is_array = any(f.is_array for f in self.model.factors if f.variable in random)

        def mean(body: Node) -> Node:
            return expectation(tree.args[0], body, conditions)

        def times(left: Node, right: Node) -> Node:
            if is_array:
                return multiply(left, Node(Op.TRANSPOSE, (right,)))
            return power(left, TWO) if left == right else product([left, right])

        first, second = operands[0], operands[-1]
        return subtract(mean(times(first, second)), times(mean(first), mean(second)))

    def _mean(self, body: Node, conditions: list[Node], measure: str) -> Node:
        body = substitute(body, values_in(conditions))
        variables = [
            v
            for v in self.model.random_in(body, measure)
            if v not in self.model.named_by(conditions)
        ]
        if not variables:
            return body
        asked = probability(variables, conditions, measure)
        if asked in self.known:
            return self._averaged(self.known[asked], body)
        query = self.model.query(asked)
        if query.observed:
            raise NoClosedForm("there is no recipe for this conditional average")
        for factor in reversed(query.factors):
            body = self._averaged(factor.proper, body)
        return substitute(body, query.values)

    def _averaged(self, factor: Factor, body: Node) -> Node:
        if factor.is_named and factor.is_array and not self.model.parents(factor):
            law = factor.density.with_args([ABSENT, *factor.density.args[1:]])
            return Node(Op.MOMENT, (relation(r"\sim", factor.variable, law), body), "E")
        return factor.over(product([body, factor.density]))


def expectation(under: Node, body: Node, conditions: Sequence[Node] = ()) -> Node:
    return Node(Op.MOMENT, (under, body, *((BAR, *conditions) if conditions else ())), "E")


def _split_at_kinks(tree: Node) -> Node:
    """Quadrature needs a smooth integrand, so an integral over |x - m| is cut at m."""
    tree = tree.map(_split_at_kinks)
    if tree.op is not Op.INTEGRAL or not tree.args[3]:
        return tree
    body, variable, low, high = tree.args
    kink = next(filter(None, (_kink(node, variable) for node in body.walk())), None)
    if kink is None or low.op is not Op.NEG or high.op is not Op.CONSTANT:
        return tree
    return add(*(tree.with_args([body, variable, *ends]) for ends in ((low, kink), (kink, high))))


def _kink(node: Node, variable: Node) -> Node | None:
    if node.op is Op.DENSITY and node.name == _LAPLACE and node.args[0] == variable:
        return node.args[1]
    if node.op is not Op.BARS:
        return None
    operand = node.args[0]
    if operand == variable:
        return Node(Op.NUMBER, name="0")
    is_difference = operand.op is Op.ADD and len(operand.args) == 2 and operand.args[1].op is Op.NEG
    ends = (operand.args[0], operand.args[1].args[0]) if is_difference else ()
    return next((end for end in ends if end != variable), None) if variable in ends else None
