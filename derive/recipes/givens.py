"""Sorts what a question gives into laws, definitions and ranges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from derive.context.calls import template
from derive.context.densities import GAUSSIAN, LAWS
from derive.context.domains import NAMED, family
from derive.context.rules import Rule, Site, Use
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.expression.names import plain
from derive.expression.substitution import substitute
from derive.expression.tree import (
    ABSENT,
    BAR,
    INFINITY,
    ONE,
    ZERO,
    Node,
    Op,
    add,
    divide,
    integer_value,
    negate,
    number,
    relation,
    split_arguments,
    symbol,
)
from derive.recipes.model import BadQuestion, Factor, probability, product
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex import vocabulary as words
from derive.tex.printer import to_tex

_DEEPEST_DEFINITION = 8
_LARGEST_TREE = 2000
_ABOVE, _BELOW = (">", r"\ge"), ("<", r"\le")


@dataclass
class Range:
    low: Node = ABSENT
    high: Node = ABSENT
    discrete: bool = False


@dataclass
class Givens:
    factors: list[Factor] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    ranges: dict[Node, Range] = field(default_factory=dict)
    restrictions: list[Node] = field(default_factory=list)  # inequalities, and other equations
    defining: list[Statement] = field(default_factory=list)
    cuts: list[Node] = field(default_factory=list)  # ranges that stand inside a density
    listed: list[Statement] = field(default_factory=list)  # ranges such as k = 0, 1, 2, ...

    def defined(self, tree: Node) -> Node:
        """`tree` with the definitions put in."""
        for _ in range(_DEEPEST_DEFINITION):
            before = tree
            for rule in self.rules:
                tree = rule.apply(tree, Site(set()))
                if tree.size > _LARGEST_TREE:
                    raise BadQuestion("the definitions make too long a formula")
            if tree == before:
                return tree
        raise BadQuestion("the definitions go round in a circle")

    def bounds(self, variable: Node) -> list[tuple[Node, int]]:
        """Each bound on `variable`, with 1 if it is below. To ignore another restriction on the
        variable would answer another question, so that is refused."""
        found = []
        for test in self.restrictions:
            if any(
                family(s) in map(family, variable.free - variable.subscripts) for s in test.free
            ):
                own = [
                    family(side) == family(variable)
                    if side.op is variable.op is Op.SYMBOL
                    else side == variable
                    for side in test.args
                ]
                if test.name not in (*_ABOVE, *_BELOW) or sum(own) != 1:
                    raise NoClosedForm(f"there is no recipe that respects {to_tex(test)}")
                found.append((test.args[own[0]], 1 if own[0] == (test.name in _ABOVE) else -1))
        return found

    def whole_range(self, variable: Node) -> Range:
        """The range of `variable`, which must be all that restricts it."""
        sides = [side for _, side in dict.fromkeys(self.bounds(variable))]
        if len(sides) > len(set(sides)):
            raise BadQuestion(f"give {to_tex(variable)} one lower and one upper bound at most")
        return self.range(variable)

    def range(self, variable: Node) -> Range:
        return self.ranges.setdefault(variable, Range())


def sort_givens(scope: Scope, target: Node) -> Givens:
    givens = Givens()
    for statement in scope.assumed:
        if statement.signs:
            _sort(statement, scope, target, givens)
    _absorb_noise(givens, target)
    givens.restrictions += _idle_equations(givens, target)
    givens.factors = [_defined(factor, givens) for factor in givens.factors]
    return givens


def _sort(statement: Statement, scope: Scope, target: Node, givens: Givens) -> None:
    signs = [sign.text for sign in statement.signs]
    first, last = statement.sides[0].tree, statement.sides[-1].tree
    if signs == ["="] and target.has(Op.MOMENT) and _is_density_function(first, scope):
        first = probability(first.args[1:2])
    definitions = [rule for rule in scope.rules_from(statement) if _is_definition(rule)]
    if signs == [r"\sim"]:
        givens.factors += [_law(subject, last) for subject in _subjects(statement, givens)]
    elif first.op is Op.PROBABILITY and set(signs) <= {*words.EQUALS, r"\propto"}:
        givens.factors += _densities(first, _cut(last, givens), normalised=r"\propto" not in signs)
    elif statement.rest and signs == ["="]:
        _listed(givens.range(first), [last, *(side.tree for side in statement.rest)])
        givens.listed.append(statement)
    elif set(signs) <= words.EQUALS and definitions:
        givens.rules.append(definitions[-1])
        givens.defining.append(statement)
    else:
        _note_range(givens, statement)


def _idle_equations(givens: Givens, target: Node) -> Iterator[Node]:
    """Equations such as b = Ax that look like definitions, of a name that nothing uses."""
    trees = [target, *(f.density for f in givens.factors), *(r.replacement for r in givens.rules)]
    used = {plain(node.name) for tree in trees for node in tree.walk()}
    for rule in givens.rules:
        name = rule.pattern.args[0] if rule.pattern.op is Op.CALL else rule.pattern
        is_binding = target.op is Op.EXTREMUM and not rule.replacement.free.isdisjoint(
            target.args[1].free
        )
        if plain(name.name) not in used and (is_binding or rule.replacement.has(Op.MOMENT)):
            yield relation("=", rule.pattern, rule.replacement)


def _is_density_function(tree: Node, scope: Scope) -> bool:
    """Whether `tree` is the f(x) that some books write for a density, and no law is given."""
    has_law = any(
        s.signs and (s.signs[0].text == r"\sim" or s.sides[0].tree.op is Op.PROBABILITY)
        for s in scope.assumed
    )
    return tree.op is Op.CALL and tree.args[0] == symbol("f") and not has_law


def _is_definition(rule: Rule) -> bool:
    is_name = rule.pattern.op in (Op.SYMBOL, Op.CALL) and rule.replacement.op is not Op.ENTRY
    return is_name and rule.use in (Use.DEFINITION, Use.VALUE)


def _subjects(statement: Statement, givens: Givens) -> list[Node]:
    """`x_1, ..., x_N` and `x_{1:N}` are one variable with an index."""
    subjects = [side.tree for side in (*statement.subjects, statement.sides[0])]
    subjects = [s.args[0] if s.op is Op.TUPLE and BAR in s.args else s for s in subjects]
    last = subjects[-1]
    script = last.args[-1] if last.op is Op.SYMBOL and last.args else ABSENT
    if not script or not (script.op is Op.SLICE or any(s.op is Op.ELLIPSIS for s in subjects)):
        return subjects
    size = script.args[1] if script.op is Op.SLICE else script
    size = template(size.name) if size.op is Op.LABEL else size
    index = symbol("i" if size.name == "n" else "n")
    givens.range(index).high = size
    return [last.with_args([*last.args[:-1], index])]


def _law(subject: Node, law: Node) -> Factor:
    if law.op is not Op.DENSITY:
        raise BadQuestion(
            f"{to_tex(law)} is not a law that derive knows with that many parameters; "
            f"write its density, as in p({to_tex(subject)}) = ..."
        )
    variable = as_column(subject)
    return Factor(variable, law.with_args([variable, *law.args[1:]]))


def as_column(tree: Node) -> Node:
    """`(a, b)` and its transpose as the stacked vector that they stand for."""
    inner = tree.args[0] if tree.op is Op.TRANSPOSE else tree
    if inner.op is not Op.TUPLE:
        return tree
    return Node(Op.MATRIX, tuple(Node(Op.TUPLE, (item,)) for item in inner.args))


def _cut(formula: Node, givens: Givens) -> Node:
    """A density that is zero outside a range, as a formula and that range."""
    tests = []
    if formula.op is Op.CASES and len(formula.args) == 4 and formula.args[2] == ZERO:
        formula, tests = formula.args[0], [formula.args[1]]
    elif formula.op is Op.MUL:
        tests = [part.args[0] for part in formula.args if part.op is Op.INDICATOR]
        formula = product(p for p in formula.args if p.op is not Op.INDICATOR) if tests else formula
    for test in (part for t in tests for part in (t.args if t.name == "and" else (t,))):
        if test.op is not Op.RELATION or not _note_bound(givens, test.name, *test.args):
            raise BadQuestion(f"give the range {to_tex(test)} by its ends, as in 0 < x < 1")
        givens.cuts.append(test)
    return formula


def _densities(asked: Node, formula: Node, *, normalised: bool) -> list[Factor]:
    (subjects, conditions), measure = split_arguments(asked.args[1:]), asked.args[0].name
    measure = "p" if measure == "f" else measure
    parts = formula.args if formula.op is Op.MUL else (formula,)
    if len(subjects) > 1 and all(part.op is Op.DENSITY for part in parts):
        return [Factor(as_column(part.args[0]), part, measure) for part in parts]
    if len(subjects) > 1:
        raise BadQuestion(f"give {to_tex(asked)} as one density for each variable")
    variable = subjects[0]
    if variable.op is Op.RELATION and variable.name == "=":
        formula = substitute(formula, {variable.args[1]: variable.args[0]})
        variable = variable.args[0]
    if formula.op is Op.DENSITY and not formula.args[0]:
        formula = formula.with_args([variable, *formula.args[1:]])
    history = tuple(c for c in conditions if any(script.op is Op.SLICE for script in c.args))
    is_proper = normalised or formula.op is Op.DENSITY
    return [Factor(variable, formula, measure, normalised=is_proper, history=history)]


def _listed(found: Range, items: Sequence[Node]) -> None:
    """The range `0, 1, 2, ...` or `1, ..., n`."""
    first, last = items[0], items[-1]
    if last.op is Op.SEQUENCE:
        first, last = (last.args[2] if first is last else first), last.args[3] or INFINITY
    values = [integer_value(item) for item in items if item.op in (Op.NUMBER, Op.NEG)]
    has_gaps = any(a is None or b != a + 1 for a, b in pairwise(values))
    if has_gaps and not any(item.op is Op.ELLIPSIS for item in items[:2]):
        raise BadQuestion("a list of values must be whole numbers in a row, as in 0, 1, 2")
    found.low, found.high, found.discrete = (
        first,
        INFINITY if last.op is Op.ELLIPSIS else last,
        True,
    )


def _note_range(givens: Givens, statement: Statement) -> None:
    trees = [side.tree for side in statement.sides]
    for place, sign in enumerate(statement.signs):
        for left in (trees[place], *(side.tree for side in statement.subjects if place == 0)):
            _note_bound(givens, sign.text, left, trees[place + 1])


def _note_bound(givens: Givens, sign: str, left: Node, right: Node) -> bool:
    """Whether the relation is a bound."""
    space = right.args[0] if right.op is Op.POW else right
    is_unknown_set = (
        sign == r"\in" and space.op is not Op.TUPLE and not space.name.startswith((r"\mathbb", "R"))
    )
    if is_unknown_set or sign in (*_ABOVE, *_BELOW, *words.EQUALS):
        givens.restrictions.append(relation(sign, left, right))
    if sign in (*_ABOVE, *_BELOW):
        low, high = (right, left) if sign in _ABOVE else (left, right)
        givens.range(high).low, givens.range(low).high = low, high
    elif sign == r"\in" and right.op is Op.TUPLE and right.name == r"\{\}":
        _listed(givens.range(left), right.args)
    elif sign == r"\in" and right.op is Op.TUPLE and len(right.args) == 2:
        givens.range(left).low, givens.range(left).high = right.args
    else:
        return False
    return True


def _absorb_noise(givens: Givens, target: Node) -> None:
    """`y = f + e` with Gaussian `e` is the law of `y`, if `e` has no other use."""
    for rule in list(givens.rules):
        terms = rule.replacement.args if rule.replacement.op is Op.ADD else ()
        noises = [f for f in givens.factors if f.variable in terms and f.density.name == GAUSSIAN]
        noises.sort(key=lambda factor: factor.density.args[1].name in ("0", "zeros"))
        if rule.pattern.op is not Op.SYMBOL or not noises:
            continue
        noise = noises[-1]
        parts = (noise.density.args[1] if term == noise.variable else term for term in terms)
        mean = add(*([part for part in parts if part.name not in ("0", "zeros")] or [ZERO]))
        uses = [target, mean, *(r.replacement for r in givens.rules if r is not rule)]
        uses += [f.density for f in givens.factors if f is not noise]
        if not any(noise.variable in tree.free for tree in uses):
            law = noise.density.with_args([rule.pattern, mean, noise.density.args[2]])
            givens.factors[givens.factors.index(noise)] = Factor(rule.pattern, law)
            givens.rules.remove(rule)


def _defined(factor: Factor, givens: Givens) -> Factor:
    variable, density = givens.defined(factor.variable), givens.defined(factor.density)
    if variable.op is Op.MATRIX and density.op is Op.DENSITY:
        density = density.with_args([variable, as_column(density.args[1]), *density.args[2:]])
    factor = replace(factor, variable=variable, density=density)
    return factor if factor.is_named or not factor.normalised else _without_constant(factor, givens)


def _without_constant(factor: Factor, givens: Givens) -> Factor:
    """A letter that is a factor of a density and stands nowhere else can only normalise it."""
    above, below = _fraction(factor.density)
    stated = givens.range(factor.variable)
    everything = [
        node for tree in (factor.density, stated.low, stated.high) for node in tree.walk()
    ]
    for part in (*above, *below):
        is_letter = part.op in (Op.SYMBOL, Op.CALL) and not part.free >= factor.variable.free
        if is_letter and everything.count(part) == 1:
            top, bottom = ([p for p in side if p not in (part, ONE)] for side in (above, below))
            kernel = divide(product(top), product(bottom)) if bottom else product(top)
            constant = part if part in below else divide(ONE, part)
            return replace(factor, density=kernel, normalised=False, constant=constant)
    return factor


def _fraction(tree: Node) -> tuple[list[Node], list[Node]]:
    if tree.op is Op.DIV:
        (a, b), (c, d) = map(_fraction, tree.args)
        return a + d, b + c
    if tree.op is not Op.MUL or (tree.has(Op.TRANSPOSE) and not tree.has(Op.FUNCTION)):
        return [tree], []
    parts = [_fraction(arg) for arg in tree.args]
    return [f for above, _ in parts for f in above], [f for _, below in parts for f in below]


def support_of_law(density: Node) -> Range:
    law = LAWS[density.name]
    domain = NAMED[law.support]
    values = {symbol(s): v for (s, _), v in zip(law.parameters, density.args[1:], strict=True)}
    low, high = (
        (min(domain.values), max(domain.values)) if domain.values else (domain.low, domain.high)
    )
    ends = [
        substitute(template(tex), values) if tex else end_of(default)
        for tex, default in ((law.low, low), (law.high, high))
    ]
    return Range(ends[0], ends[1], domain.is_discrete)


def end_of(value: float) -> Node:
    if value < 0:
        return negate(end_of(-value))
    return INFINITY if value == float("inf") else number(f"{value:g}")
