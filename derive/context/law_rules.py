"""Rules that give a random variable its stated law, mean or variance."""

from __future__ import annotations

from functools import cached_property

from derive.context.densities import GAUSSIAN, LAWS
from derive.context.domains import NAMED, family
from derive.context.events import chance_of
from derive.context.matching import Bindings, match, valued
from derive.context.rules import Head, Rule, Site
from derive.expression.names import is_bold, is_capital, plain
from derive.expression.substitution import fresh, substitute
from derive.expression.tree import (
    ABSENT,
    MINUS_ONE,
    TWO,
    Node,
    Op,
    divide,
    power,
    relation,
    split_arguments,
    symbol,
)
from derive.tex.printer import to_tex

_STUDENT = {r"\mathrm{St}": True, r"\mathrm{StScale}": False}  # whether its matrix is a precision


class LawRule(Rule):
    """`x ~ law`: gives the law to each average of `x`, and a formula to each probability of it."""

    @cached_property
    def tex(self) -> str:
        return to_tex(relation(r"\sim", self.pattern, self.replacement))

    @cached_property
    def needs(self) -> int:
        return 0

    @property
    def _names(self) -> set[str]:
        return set()

    @cached_property
    def heads(self) -> set[Head]:
        name = valued(Node(Op.PROBABILITY, (self.pattern, self.pattern)))[1][0][0]
        return {family(self.pattern), ("probability", "p", name), ("event",)}

    @cached_property
    def hosts(self) -> int:
        return Op.MOMENT.mark | Op.PROBABILITY.mark

    def instance(self, node: Node, site: Site) -> Node | None:
        if node.op is Op.MOMENT:
            return self._attached(node, site)
        if node.op is not Op.PROBABILITY:
            return None
        measure, subjects, conditions = valued(node)
        parameters = {plain(member.name).lower() for member in self.replacement.free}
        if measure != "p" or any(
            n in site.subjects and n.lower() not in parameters for n, _ in conditions
        ):
            return None
        item = node.args[1]
        is_value = item.op is not Op.RELATION or (item.name == "=" and item.args[0].op is Op.SYMBOL)
        if len(subjects) == 1 and is_value and ("probability", "p", subjects[0][0]) in self.heads:
            value = subjects[0][1]
            if value.op is Op.SEQUENCE or any(script.op is Op.SLICE for script in value.args):
                return None
            is_data = is_capital(value.name) and not is_capital(self.pattern.name)
            if value.op is Op.SYMBOL and (is_data or len(value.args) < len(self.pattern.args)):
                return None
            indices = (
                dict(zip(self.pattern.args, value.args, strict=False))
                if value.op is Op.SYMBOL
                else {}
            )
            return self._density(value, {k: v for k, v in indices.items() if k.op is Op.SYMBOL})
        return self._chance(node) if len(subjects) == 1 else None

    def _density(self, value: Node, indices: Bindings) -> Node:
        law = substitute(self.replacement, indices)
        if law.op is not Op.DENSITY:
            return substitute(law, {self.pattern: value})
        return law.with_args([value, *law.args[1:]])

    def _chance(self, probability: Node) -> Node | None:
        """That of an event: from the distribution function, or else as a mean over the counts."""
        event, law = probability.args[1], self.replacement
        if event.op not in (Op.RELATION, Op.LOGIC) or self.pattern not in event.free:
            return None
        is_discrete = law.op is Op.DENSITY and NAMED[LAWS[law.name].support].is_discrete
        if (
            (found := chance_of(event, self.pattern, law))
            or not is_discrete
            or probability.args[2:]
        ):
            return found
        under = Node(Op.TUPLE, (relation(r"\sim", self.pattern, law),))
        return Node(Op.MOMENT, (under, Node(Op.INDICATOR, (event,))), "E")

    def _attached(self, node: Node, site: Site) -> Node | None:
        under = node.args[0]
        laws = list(under.args) if under.op is Op.TUPLE else [under] if under else []
        stated = [law for law in laws if law.op is Op.RELATION]
        own = family(self.pattern)
        if any(family(member) == own for law in stated for member in law.args[0].free):
            return None
        if any(law.args[1].op is not Op.DENSITY for law in stated) or (
            stated and self.replacement.op is not Op.DENSITY
        ):
            return None
        if not any(family(member) == own for member in node.free):
            return None
        inner = (self.apply(arg, site) for arg in node.args[1:])
        return node.with_args([Node(Op.TUPLE, (*laws, *self._drawn(node))), *inner])

    def _drawn(self, moment: Node) -> list[Node]:
        """How to draw the variable. Student's law of a vector is a scale mixture of Gaussians."""
        law = self.replacement
        if law.name not in _STUDENT or not is_bold(self.pattern.name) or self.pattern.args:
            return [relation(r"\sim", self.pattern, law)]
        _, centre, spread, degrees = law.args
        scale, half = fresh(symbol(r"\tau"), moment.free | law.free), divide(degrees, TWO)
        covariance = divide(power(spread, MINUS_ONE) if _STUDENT[law.name] else spread, scale)
        return [
            relation(r"\sim", scale, Node(Op.DENSITY, (ABSENT, half, half), r"\mathrm{Gam}")),
            relation(
                r"\sim", self.pattern, Node(Op.DENSITY, (ABSENT, centre, covariance), GAUSSIAN)
            ),
        ]


class MeanRule(LawRule):
    """A density that was stated by an equation, whose own rule covers the probabilities."""

    @cached_property
    def heads(self) -> set[Head]:
        return {family(self.pattern)}

    def instance(self, node: Node, site: Site) -> Node | None:
        return self._attached(node, site) if node.op is Op.MOMENT else None


class Moment(Rule):
    """A stated mean or variance, which settles every average and event that has the variable.

    `replacement` is that variable STANDARDISED.
    """

    @cached_property
    def heads(self) -> set[Head]:
        return {family(self.pattern)}

    @cached_property
    def hosts(self) -> int:
        return Op.SYMBOL.mark | Op.STANDARDISED.mark

    @cached_property
    def literal(self) -> Rule | None:
        return None

    @cached_property
    def is_restriction(self) -> bool:
        return True

    def apply(self, tree: Node, site: Site) -> Node:
        if not tree.has(Op.MOMENT, Op.PROBABILITY):
            return tree
        if tree.op is Op.MOMENT and not tree.args[0].has(Op.RELATION):
            count = 1 + len(split_arguments(tree.args[1:])[0])
            operands = (self._rewrite(arg, site, frozenset()) for arg in tree.args[1:count])
            is_conditional = count < len(tree.args)
            return tree if is_conditional else tree.with_args([tree.args[0], *operands])
        if tree.op is Op.PROBABILITY:
            return super().apply(tree, site)
        return tree if tree.op is Op.MOMENT else tree.map(lambda arg: self.apply(arg, site))

    def instance(self, node: Node, site: Site) -> Node | None:
        own = node.args[0] if node.op is Op.STANDARDISED else node
        bindings: Bindings = {}
        if not match(self.pattern, own, self.variables, bindings):
            return None
        new = substitute(self.replacement, bindings)
        return (
            new
            if own is node
            else new.with_args(a or b for a, b in zip(node.args, new.args, strict=True))
        )
