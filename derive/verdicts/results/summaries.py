"""Moments, modes and estimates, against the law or the likelihood that the text has written out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.context.calculus import is_data
from derive.context.domains import family
from derive.context.law_rules import LawRule
from derive.context.rules import Rule, Use
from derive.expression.names import is_bold, letter, plain
from derive.expression.substitution import substitute
from derive.expression.tree import ZERO, Node, Op, function, split_arguments
from derive.verdicts.readings import Context
from derive.verdicts.results.goals import Goal

_MODE = re.compile(r"\\\w+\{mode\}", re.IGNORECASE)
_LIKELIEST = re.compile(r"(\^\{(\\\w+\{)?|_)MLE?\}*$", re.IGNORECASE)


def _law_of(context: Context, variable: Node) -> Rule | None:
    """The last law that this section has given it."""
    laws = (rule for rule in context.rules_for(family(variable)) if isinstance(rule, LawRule))
    law = next(laws, None)
    is_own = law and law.statement and law.statement.section == context.statement.section
    return law if is_own else None


def moment(context: Context, step: Goal) -> Iterator[Goal]:
    """One that the words pose as a task, and the formula answers."""
    if step.left.op is not Op.MOMENT or step.sign != "=" or step.right.has(Op.MOMENT):
        return
    laws = (_law_of(context, member) for member in sorted(step.left.args[1].free, key=repr))
    for law in filter(None, laws):
        if (left := law.apply(step.left, context.site)) is not step.left:
            yield step._replace(left=left, rules=(law,))


def mode(context: Context, step: Goal) -> Iterator[Goal]:
    """No point has a higher density, and the slope there is zero, which a near miss fails."""
    left = step.left
    if left.op is not Op.CALL or len(left.args) != 2 or not _MODE.fullmatch(left.args[0].name):
        return
    point = left.args[1]
    if point.op is not Op.SYMBOL or point in step.right.free or step.sign != "=":
        return
    if (rule := _law_of(context, point)) is None:
        return
    law = rule.replacement
    density = law.with_args([point, *law.args[1:]]) if law.op is Op.DENSITY else law
    highest = Goal(r"\le", density, substitute(density, {point: step.right}))
    yield Goal("=", _slope(function("log", density), point, step.right), ZERO, (rule,), highest)


def _slope(objective: Node, variable: Node, value: Node) -> Node:
    return Node(Op.AT, (Node(Op.DERIVATIVE, (objective, variable)), variable, value))


def _estimated(estimate: Node) -> tuple[str, ...] | None:
    """The family of the parameter of which a symbol is marked as the likeliest value."""
    name, *labels = map(str, family(estimate))
    bare = [label for label in labels if not set(label.upper()) <= set("MLE")]
    is_marked = "".join(label for label in labels if label not in bare).upper() in ("ML", "MLE")
    return (letter(name), *bare) if is_marked or _LIKELIEST.search(plain(name)) else None


def estimate(context: Context, step: Goal) -> Iterator[Goal]:
    """A maximum likelihood estimate solves the score equation of this section's likelihood."""
    if step.left.op is not Op.SYMBOL or step.sign != "=" or not (own := _estimated(step.left)):
        return
    for statement in reversed(context.scope.equations):
        if statement.section != context.statement.section:
            return
        for rule in reversed(context.scope.rules_from(statement)):
            parameters = {family(p): p for p in _parameters(rule)}
            if own not in parameters or parameters[own] in step.right.free:
                continue
            others = {parameters.get(_estimated(m) or ()): m for m in step.right.free}
            objective = substitute(rule.replacement, {p: m for p, m in others.items() if p})
            is_logged = objective.op is Op.FUNCTION and objective.name == "exp"
            objective = objective.args[0] if is_logged else function("log", objective)
            slope = _slope(objective, parameters[own], step.right)
            yield Goal("=", slope, ZERO, (rule,), _bends_down(slope))
            return


def _bends_down(slope: Node) -> Goal | None:
    """That a scalar's stationary point is no minimum. An inverse tangent leaves its branch open."""
    derivative, variable, value = slope.args
    if is_bold(variable.name) or (value.op is Op.FUNCTION and value.name == "arctan"):
        return None
    return Goal(r"\le", _slope(derivative, variable, value), ZERO)


def _parameters(rule: Rule) -> list[Node]:
    """Those of a rule that writes out the likelihood of a data set."""
    is_written = rule.use is Use.DEFINITION and not rule.replacement.has(Op.PROBABILITY)
    if rule.pattern.op is not Op.PROBABILITY or not is_written:
        return []
    subjects, conditions = split_arguments(rule.pattern.args[1:])
    bases = (c.args[0] if c.op is Op.POW else c for c in conditions)
    return [c for c in bases if c.op is Op.SYMBOL] if all(map(is_data, subjects)) else []
