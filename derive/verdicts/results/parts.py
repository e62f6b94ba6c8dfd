"""The named parts of a density, which are right if they make it what the text has said."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.context.domains import family
from derive.context.matching import valued
from derive.context.rules import Rule, Use
from derive.context.statements import Passage, Statement
from derive.documents.model import Formula, Heading
from derive.expression.names import plain
from derive.expression.substitution import substitute
from derive.expression.tree import ABSENT, ONE, Node, Op, split_arguments
from derive.verdicts.readings import Context
from derive.verdicts.results.goals import Goal, beside, definition_in, densities_of, latest


def _filled(context: Context, tree: Node, rules: Sequence[Rule]) -> Node:
    for rule in rules:
        tree = rule.apply(tree, context.site)
    return tree


def _listed(context: Context, op: Op) -> list[Rule]:
    """What the present formula says its symbols, or its functions, are."""
    own = (s for s in context.scope.ahead if s.formula is context.statement.formula)
    rules = (definition_in(context, statement) for statement in own)
    return [rule for rule in rules if rule and rule.pattern.op is op]


def of_a_general_form(context: Context, step: Goal) -> Iterator[Goal]:
    """The last of the functions that cast a density in a form, which the others leave no choice."""
    if step.left.op is not Op.CALL or len(parts := _listed(context, Op.CALL)) < 2:
        return
    if parts[-1].statement is not context.statement:
        return
    names = {family(part.pattern) for part in parts}
    arguments = {plain(a.name): a for part in parts for a in part.pattern.args[1:]}
    for variable in (a for a in arguments.values() if a.op is Op.SYMBOL):
        stated = list(densities_of(context, variable))
        forms = [d for d in stated if set(map(family, d.formula.find(Op.CALL))) == names]
        for density in latest([d for d in stated if d not in forms]) if forms else ():
            # The form is written for vectors, and an example may be of scalars.
            spelt = arguments | {plain(density.point.name): density.point}
            values = {m: spelt.get(plain(m.name), m) for m in forms[0].formula.free if not m.args}
            cast = _filled(context, substitute(forms[0].formula, values), parts)
            yield Goal("=", density.formula, cast, (density.rule, forms[0].rule, *parts[:-1]))


def normaliser(context: Context, step: Goal) -> Iterator[Goal]:
    """A constant in the density just before, which must make it integrate to 1."""
    if step.left.op not in (Op.SYMBOL, Op.CALL) or step.sign != "=":
        return
    own = context.statement
    earlier = [s for s in beside(context) if s.number < own.number and _is_density(s)]
    if not earlier or (rule := definition_in(context, own)) is None:
        return
    name, formula = earlier[-1].sides[0].tree, earlier[-1].sides[-1].tree
    if not any(rule.instance(factor, context.site) for factor in _factors(formula)):
        return
    filled = rule.apply(formula, context.site)
    if name.op is Op.DENSITY:
        yield Goal("=", name, filled)
        return
    subjects = valued(name)[1]
    if len(subjects) != 1 or (point := subjects[0][1]).op is not Op.SYMBOL:
        return
    # A constant that is defined as the integral itself says nothing more.
    if point not in step.right.free and not step.right.has(Op.INTEGRAL, Op.SUM):
        yield Goal("=", Node(Op.INTEGRAL, (filled, point, ABSENT, ABSENT)), ONE)


def _is_density(statement: Statement) -> bool:
    is_equation = all(sign.text == "=" for sign in statement.signs) and bool(statement.signs)
    return is_equation and statement.sides[0].tree.op in (Op.DENSITY, Op.PROBABILITY)


def _factors(tree: Node) -> list[Node]:
    if tree.op not in (Op.MUL, Op.DIV, Op.POW):
        return [tree]
    parts = tree.args[:1] if tree.op is Op.POW else tree.args
    return [factor for part in parts for factor in _factors(part)]


def of_a_named_law(context: Context, step: Goal) -> Iterator[Goal]:
    """The parameters of a law that the words name, as read off the kernel before them."""
    own = context.statement
    if step.left.op is not Op.SYMBOL or step.sign != "=":
        return
    kernels = [s for s in beside(context) if s.number < own.number and _is_kernel(s)]
    if not kernels:
        return
    kernel = kernels[-1]
    variables = split_arguments(kernel.sides[0].tree.args[1:])[0]
    if len(variables) != 1 or family(step.left) in map(family, kernel.sides[-1].tree.free):
        return
    passages = context.scope.passages[kernel.place : own.place]
    for named in (s for p in (*_lead_in(context, kernel), *passages) for s in p.statements):
        law = named.sides[0].tree
        if named.signs or law.op is not Op.DENSITY or law.args[0] not in (ABSENT, *variables):
            continue
        if step.left in law.free - set(variables):
            rules = [r for r in _listed(context, Op.SYMBOL) if r.pattern in law.free]
            filled = _filled(context, law.with_args([*variables, *law.args[1:]]), rules)
            used = (r for r in context.scope.rules_from(kernel) if r.use is Use.DEFINITION)
            others = (rule for rule in rules if rule.statement is not own)
            yield Goal(r"\propto", filled, kernel.sides[-1].tree, (*used, *others))
            return


def _is_kernel(statement: Statement) -> bool:
    is_scaled = any(sign.text == r"\propto" for sign in statement.signs)
    return is_scaled and statement.sides[0].tree.op is Op.PROBABILITY


def _lead_in(context: Context, statement: Statement) -> list[Passage]:
    """The passages between a formula and the display or heading before it."""
    found: list[Passage] = []
    for place in reversed(range(statement.place)):
        block = context.scope.passages[place].block
        if isinstance(block, Heading) or (isinstance(block, Formula) and block.display):
            break
        found.append(context.scope.passages[place])
    return found
