"""From a stated density, that of a sample, of a stack or its parts, or of a new variable."""

from __future__ import annotations

from collections.abc import Iterator

from derive.context.calculus import is_sample_of
from derive.context.customs import over, summed
from derive.context.domains import REAL, family
from derive.context.matching import valued, variable_name
from derive.context.rules import Exactly, Rule, Use
from derive.expression.names import is_bold, is_capital
from derive.expression.substitution import replace_equal, substitute
from derive.expression.tree import (
    ABSENT,
    ONE,
    ZERO,
    Node,
    Op,
    divide,
    function,
    multiply,
    split_arguments,
    symbol,
)
from derive.verdicts.readings import Context
from derive.verdicts.results.goals import Density, Goal, densities_of, latest


def _probability_in(left: Node) -> tuple[Node, list[Node], list[Node]] | None:
    """The density that a side is, or is the logarithm of, with its variables and conditions."""
    while left.op is Op.NEG or (left.op is Op.FUNCTION and left.name == "log"):
        left = left.args[0]
    if left.op is not Op.PROBABILITY or left.args[0].name not in ("p", "f"):
        return None
    subjects, conditions = split_arguments(left.args[1:])
    return (left, subjects, conditions) if all(s.op is Op.SYMBOL for s in subjects) else None


def _with_value(step: Goal, probability: Node, value: Node, *rules: Rule) -> Goal:
    made = Exactly(probability, value, Use.CONVENTION)
    return step._replace(left=replace_equal(step.left, probability, value), rules=(*rules, made))


def likelihood(context: Context, step: Goal) -> Iterator[Goal]:
    """That of an independent sample, from the density of one member."""
    if (found := _probability_in(step.left)) is None or len(found[1]) != 1:
        return
    probability, (data,), conditions = found
    if step.right.has(Op.PROBABILITY) and not context.declarations.relations:
        return  # the bare product is how a text assumes independence
    members = (pair for pair in summed([step.right]) if is_sample_of(data, pair[0]))
    for member, sums in members:
        if context.scope.signs_of(["independent"], [member]) is False:
            return
        stated = list(densities_of(context, member))
        # A general form outlasts its examples, and is known by its unknown functions.
        calls = set(map(family, step.right.find(Op.CALL)))
        general = [d for d in stated if calls & set(map(family, d.formula.find(Op.CALL)))]
        near = general or [d for d in stated if d.section == stated[0].section]
        for density in latest([d for d in near if _is_given(context, d, conditions)]):
            product = over(Op.PRODUCT, density.at(member), sums[0])
            yield _with_value(step, probability, product, density.rule)
        if stated:
            return


def _is_given(context: Context, density: Density, conditions: list[Node]) -> bool:
    """Whether all that is random in a density is held fixed, so that nothing is averaged out."""
    named = set(map(variable_name, conditions))
    sizes = {node.args[3] for node in density.formula.find(Op.SUM, Op.PRODUCT)}
    for member in (density.formula.free - sizes).union(density.conditions):
        name = variable_name(member)
        if member.op is not Op.SYMBOL:
            continue
        if name == variable_name(density.point):
            if len(member.args) == len(density.point.args) and member != density.point:
                return False  # each member leans on another
        elif name in context.scope.subjects and name not in named:
            # A likelihood often lists only the parameters that are unknown.
            is_known_parameter = name.startswith("\\") and bool(conditions)
            if not is_known_parameter:
                return False
    return True


def _stack(rule: Rule) -> list[Node]:
    """The parts that a definition puts one above another."""
    value = rule.replacement
    if rule.use is not Use.DEFINITION or value.op is not Op.MATRIX:
        return []
    parts = [row.args[0] for row in value.args if len(row.args) == 1]
    is_plain = len(parts) == len(value.args) and all(part.op is Op.SYMBOL for part in parts)
    return parts if is_plain else []


def of_a_stack(context: Context, step: Goal) -> Iterator[Goal]:
    """The density of a stacked variable is the joint density of its parts."""
    if (found := _probability_in(step.left)) is None or len(found[1]) != 1:
        return
    probability, (whole,), _ = found
    rules = (r for r in context.rules_for(family(whole)) if r.pattern == whole and _stack(r))
    if rule := next(rules, None):
        joint = probability.with_args([probability.args[0], *_stack(rule), *probability.args[2:]])
        yield _with_value(step, probability, joint, rule)


def of_parts(context: Context, step: Goal) -> Iterator[Goal]:
    """The joint, marginal or conditional density of the parts of a variable with a stated one."""
    if (found := _probability_in(step.left)) is None:
        return
    probability, subjects, conditions = found
    if not subjects or not subjects[0].args or is_capital(subjects[0].name):
        return
    for rule in context.rules_for((family(subjects[0])[0],)):
        parts = _stack(rule)
        if not {*subjects, *conditions} <= set(parts):
            continue
        stated = [d for d in densities_of(context, rule.pattern) if d.point == rule.pattern]
        for density in latest([d for d in stated if not d.conditions]):
            joint = density.at(rule.replacement)
            hidden = [part for part in parts if part not in (*subjects, *conditions)]
            value = _integrated(joint, hidden)
            if conditions:
                value = divide(value, _integrated(joint, [*hidden, *subjects]))
            yield _with_value(step, probability, value, rule, density.rule)
        return


def of_a_function(context: Context, step: Goal) -> Iterator[Goal]:
    """The density after a change of one variable, which must be monotone, with its Jacobian."""
    if step.left.op is not Op.PROBABILITY or step.right.has(Op.PROBABILITY):
        return
    if step.left.has(Op.RELATION):
        return
    _, subjects, conditions = valued(step.left)
    if len(subjects) != 1 or conditions or (point := subjects[0][1]) not in step.right.free:
        return
    names = dict.fromkeys((point, symbol(point.name.upper())))
    rules = (r for name in names for r in context.rules_for(family(name)) if r.pattern in names)
    rule = next((r for r in rules if r.use is Use.DEFINITION), None)
    if rule is None or rule.pattern.args or is_bold(point.name) or _repeats(rule.replacement):
        return
    stated = {old: list(densities_of(context, old)) for old in rule.replacement.free}
    random = [old for old in stated if stated[old] and not old.args]
    if len(random) != 1:
        return
    old, density = random[0], stated[random[0]][0]
    if _counts(context, old, density.formula):
        return  # probabilities of single values are carried over with no Jacobian
    slope = Node(Op.DERIVATIVE, (rule.replacement, old))
    pulled = multiply(substitute(step.right, {point: rule.replacement}), Node(Op.BARS, (slope,)))
    goal = Goal("=", density.at(old), pulled, (rule, density.rule))
    if step.sign == r"\propto":
        kernel = replace_equal(goal.left, Node(Op.ANY_CONSTANT), ONE)
        gap = Node(Op.DERIVATIVE, (function("log", divide(kernel, pulled)), old))
        goal = goal._replace(left=gap, right=ZERO)
    if not goal.left.has(Op.ANY_CONSTANT):
        yield from (goal._replace(besides=Goal(sign, slope, ZERO)) for sign in (r"\ge", r"\le"))


def _counts(context: Context, variable: Node, density: Node) -> bool:
    declared = context.declarations
    domains = (
        known.get(family(variable), REAL) for known in (declared.domains, declared.used_domains)
    )
    is_discrete = family(variable) in declared.having("discrete") or any(
        d.is_discrete for d in domains
    )
    return is_discrete or any(
        f.name in ("factorial", "binomial") for f in density.find(Op.FUNCTION)
    )


def _repeats(tree: Node) -> bool:
    """Whether it can take a value twice though its slope keeps one sign."""
    is_piecewise = tree.has(Op.CASES, Op.INDICATOR)
    broken = ("tan", "cot", "floor", "ceil", "max", "min")
    has_pole = any(node.args[1].free for node in tree.find(Op.DIV)) and tree.op is Op.ADD
    return is_piecewise or has_pole or any(f.name in broken for f in tree.find(Op.FUNCTION))


def _integrated(body: Node, variables: list[Node]) -> Node:
    for variable in variables:
        body = Node(Op.INTEGRAL, (body, variable, ABSENT, ABSENT))
    return body
