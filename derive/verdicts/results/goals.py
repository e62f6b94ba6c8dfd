"""What would show a stated result, and the densities that it may start from."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.context.domains import family
from derive.context.law_rules import LawRule
from derive.context.matching import valued, variable_name
from derive.context.rules import Rule, Use
from derive.context.statements import Statement
from derive.expression.substitution import substitute
from derive.expression.tree import Node, Op
from derive.verdicts.readings import Context


class Goal(NamedTuple):
    """A relation that holds just if the step does, given `rules`; `besides` must hold with it."""

    sign: str
    left: Node
    right: Node
    rules: tuple[Rule, ...] = ()
    besides: Goal | None = None


class Density(NamedTuple):
    """A formula in `point` that the text has given as its density."""

    point: Node
    conditions: tuple[Node, ...]
    formula: Node
    rule: Rule

    @property
    def section(self) -> int:
        return self.rule.statement.section if self.rule.statement else 0

    def at(self, value: Node) -> Node:
        """For `x_m`, the indices in the law of `x_n` follow too."""
        pairs = zip(self.point.args, value.args, strict=False) if value.op is Op.SYMBOL else ()
        indices = {old: new for old, new in pairs if old.op is Op.SYMBOL}
        return substitute(self.formula, {self.point: value} | indices)


def densities_of(context: Context, variable: Node) -> Iterator[Density]:
    """Those that are written out or named, latest first."""
    for rule in context.rules_for(("probability", "p", variable_name(variable))):
        if rule.use > Use.LAW or rule.replacement.has(Op.PROBABILITY):
            continue
        if isinstance(rule, LawRule):
            law = rule.replacement
            yield Density(rule.pattern, (), law.with_args([rule.pattern, *law.args[1:]]), rule)
        elif rule.pattern.op is Op.PROBABILITY:
            _, [(_, point)], conditions = valued(rule.pattern)
            if point.op is Op.SYMBOL and family(point) in map(family, rule.replacement.free):
                yield Density(point, tuple(v for _, v in conditions), rule.replacement, rule)


def latest(densities: list[Density]) -> list[Density]:
    """The forms that the last statement gave: an earlier one belongs to another example."""
    return [d for d in densities if d.rule.statement is densities[0].rule.statement]


def beside(context: Context) -> list[Statement]:
    """The statements of this formula, and of the one before it in the section, in order."""
    own = context.statement
    before = [s for s in context.scope.equations if s.formula is not own.formula]
    before = [s for s in before if s.formula is before[-1].formula and s.section == own.section]
    return [*before, *(s for s in context.scope.ahead if s.formula is own.formula)]


def definition_in(context: Context, statement: Statement) -> Rule | None:
    """The rule that gives a statement's first side the value that follows it."""
    rules = context.scope.rules_from(statement)
    return next((r for r in rules if r.use in (Use.DEFINITION, Use.VALUE) and r.stated), None)
