"""Sorts what a question gives into laws, definitions and ranges."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.context.domains import REAL, family
from derive.context.givens import (
    Bound,
    bounds,
    counted,
    listed,
    number_set,
    stated_laws,
    stated_relations,
    unbarred,
)
from derive.context.rules import Rule, Use
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.expression.names import plain
from derive.expression.substitution import substitute
from derive.expression.tree import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    Op,
    divide,
    negate,
    relation,
    split_arguments,
    symbol,
)
from derive.recipes.indices import (
    address,
    indices_of,
    place_of,
)
from derive.recipes.model import (
    BadQuestion,
    Factor,
    probability,
    product,
    unknowns_in,
)
from derive.recipes.noise import with_noise_absorbed
from derive.recipes.stated import Givens, Property, Restriction, is_letter, source_of
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex import vocabulary as words
from derive.tex.printer import to_tex

_DEFINITE = (r"\succ", r"\succeq")
_PROPERTIES = ("simplex", "one_hot", "symmetric", "definite", "orthogonal", "orthonormal")
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
# Words that say nothing beyond the formulas, or that say what derive assumes anyway.
_HARMLESS = re.compile(
    "(?i)iid|ind|indep|independent(ly)?|mutually|conditionally|identically|distributed|of|each"
    "|other|are|is|and|for|all|any|every|with|where|if|when|otherwise|elsewhere|known|fixed"
    "|constants?|variables?|random"
)


def require_read(tex: str, scope: Scope) -> None:
    """Refuse a given that says nothing, or says something in words that are not read."""
    statements = [s for s in scope.assumed if s.source.text == tex and s.signs]
    if not statements and "indep" not in tex.lower() and "iid" not in tex.replace(".", ""):
        raise BadQuestion(f"the given '{tex}' is not a law, an equation or a range")
    rest = tex
    for start, end in (side.span for s in statements for side in s.all_sides()):
        rest = rest[:start] + " " * (end - start) + rest[end:]
    if unread := [word for word in _WORD.findall(rest) if not _HARMLESS.fullmatch(word)]:
        raise BadQuestion(
            f"derive does not read the words '{' '.join(unread)}' in the given '{tex}'; "
            "say it in formulas"
        )


def sort_givens(scope: Scope, target: Node) -> Givens:
    givens = Givens()
    trees = [target, *(side.tree for s in scope.assumed for side in s.all_sides())]
    givens.written = {address(s): s for tree in trees[::-1] for s in tree.find(Op.SYMBOL)}
    for statement in scope.assumed:
        if statement.signs:
            _sort(statement, scope, target, givens)
    givens.independences += _independent_in_words(scope, givens)
    _require_one_meaning(givens)
    tests = [restriction.test for restriction in givens.restrictions]
    givens.factors, givens.rules = with_noise_absorbed(
        givens.factors, givens.rules, [target, *tests]
    )
    idle = list(_idle_equations(givens, target))
    givens.factors = [_defined(factor, givens) for factor in givens.factors]
    givens.restrictions = [r._replace(test=givens.defined(r.test)) for r in givens.restrictions]
    givens.restrictions += idle
    for restriction in givens.restrictions:
        if restriction.test.has(Op.MOMENT, Op.PROBABILITY):
            raise restriction.refusal("a moment or a probability can only follow from the laws")
    return givens


def _sort(statement: Statement, scope: Scope, target: Node, givens: Givens) -> None:
    signs, source = [sign.text for sign in statement.signs], statement.source.text
    first, last = statement.sides[0].tree, statement.sides[-1].tree
    if signs == ["="] and target.has(Op.MOMENT) and _is_density_function(first, scope):
        first = probability(first.args[1:2])
    definitions = [rule for rule in scope.rules_from(statement) if _is_definition(rule)]
    if not definitions and is_letter(first) and len(place_of(last).base) < 2:
        definitions = [Rule(first, last, Use.VALUE, statement)]  # i = j
    stated = list(stated_relations(statement))
    if signs[0] == "=" and len(unbarred(first)) > 1:
        raise _only_one_case(source)
    if signs == [r"\sim"]:
        givens.factors += [
            _stated(_law(_member(variable, givens, source), law, source), source, conditions)
            for variable, conditions, law in stated_laws(statement)
        ]
    elif first.op is Op.PROBABILITY and set(signs) <= {*words.EQUALS, r"\propto"}:
        formula, conditions = _cut(last, givens, source), split_arguments(first.args[1:])[1]
        laws = _densities(first, formula, source, normalised=r"\propto" not in signs)
        givens.factors += [_stated(law, source, conditions) for law in laws]
    elif signs == ["="] and any(map(listed, stated)):
        for test in stated:
            _note_range(givens, test, source)
        givens.listed.append(statement)
    elif set(signs) <= words.EQUALS and definitions:
        others = [test.args[0] for test in stated if test.args[0] != first]
        givens.rules.append(definitions[-1])
        givens.rules += [
            Rule(name, last, Use.DEFINITION, statement) for name in others if name.op is Op.SYMBOL
        ]
        givens.defining.append(statement)
    else:
        _note_relations(givens, stated, statement, scope)


def _independent_in_words(scope: Scope, givens: Givens) -> Iterator[Restriction]:
    for tex in (
        p.block.source.text for p in scope.passages if not any(s.signs for s in p.statements)
    ):
        if "indep" in tex.lower() and "conditional" not in tex.lower():
            tokens = re.findall(r"\\?[A-Za-z]+", tex)
            named = [f.variable for f in givens.factors if to_tex(f.variable) in tokens]
            yield from (Restriction(Node(Op.TUPLE, pair), tex) for pair in combinations(named, 2))


def _stated(factor: Factor, source: str, conditions: Sequence[Node]) -> Factor:
    if any(condition.op in (Op.RELATION, Op.LOGIC) for condition in conditions):
        raise _only_one_case(source)
    return replace(factor, given=source, stated=factor.variable, conditions=tuple(conditions))


def _only_one_case(source: str) -> NoClosedForm:
    return NoClosedForm(
        f"the given '{source}' holds in one case only, and there is no recipe for a law that is "
        "given case by case; write one formula for all the values"
    )


def _require_one_meaning(givens: Givens) -> None:
    for place, rule in enumerate(givens.rules):
        name, source = to_tex(rule.pattern), source_of(rule)
        for other in givens.rules[:place]:
            if other.pattern == rule.pattern and other.replacement != rule.replacement:
                raise BadQuestion(
                    f"the givens '{source_of(other)}' and '{source}' both define {name}"
                )
        for law in givens.factors:
            if rule.pattern in law.parts and rule.replacement.op is not Op.MATRIX:
                raise BadQuestion(
                    f"{name} has the law '{law.given}', so the given '{source}' cannot define it; "
                    f"an observed value goes after the bar, as in p(y \\mid {name} = 1)"
                )
            is_index = is_letter(rule.pattern) and name in indices_of(law.variable)
            if is_index and rule.pattern in _outside_scripts(law.density):
                raise BadQuestion(
                    f"the given '{source}' fixes the index that '{law.given}' runs over; "
                    "write the value into the target"
                )


def _outside_scripts(tree: Node) -> list[Node]:
    return [tree] if tree.op is Op.SYMBOL else [s for a in tree.args for s in _outside_scripts(a)]


def _idle_equations(givens: Givens, target: Node) -> Iterator[Restriction]:
    """Equations such as b = Ax that look like definitions, of a name that nothing uses."""
    trees = [target, *(f.density for f in givens.factors), *(r.replacement for r in givens.rules)]
    used = {plain(node.name) for tree in trees for node in tree.walk()}
    for rule in givens.rules:
        name = rule.pattern.args[0] if rule.pattern.op is Op.CALL else rule.pattern
        is_binding = target.op is Op.EXTREMUM and not rule.replacement.free.isdisjoint(
            target.args[1].free
        )
        is_varied = rule.pattern in unknowns_in(target) and rule.replacement.op is not Op.MATRIX
        is_unused = plain(name.name) not in used
        if is_varied or (is_unused and (is_binding or rule.replacement.has(Op.MOMENT))):
            yield Restriction(relation("=", rule.pattern, rule.replacement), source_of(rule))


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


def _member(subject: Node, givens: Givens, source: str) -> Node:
    """A list `x_1, ..., x_N` is one variable with an index."""
    if subject.op is Op.ELLIPSIS:
        raise BadQuestion(f"write the list in the given '{source}' as in x_1, \\dots, x_N")
    if subject.op is not Op.SEQUENCE:
        return subject
    member, counter, first, size, _ = subject.args
    index = symbol("i" if size.name == "n" else "n")
    givens.range(index).high = size
    if first != ONE:
        givens.range(index).low = first
    return substitute(member, {counter: index})


def _law(subject: Node, law: Node, source: str) -> Factor:
    if law.op is not Op.DENSITY:
        raise BadQuestion(
            f"{to_tex(law)} is not a law that derive knows with that many parameters; "
            f"write its density, as in p({to_tex(subject)}) = ..."
        )
    if law.name == r"\mathcal{U}" and law.span and source[: law.span[1]].endswith(r"\}"):
        raise BadQuestion(
            f"the given '{source}' is a discrete uniform law, which derive does not know; "
            f"write p({to_tex(subject)}) \\propto 1 and list the values"
        )
    variable = as_column(subject)
    return Factor(variable, law.with_args([variable, *law.args[1:]]))


def as_column(tree: Node) -> Node:
    """`(a, b)` and its transpose as the stacked vector that they stand for."""
    inner = tree.args[0] if tree.op is Op.TRANSPOSE else tree
    if inner.op is not Op.TUPLE:
        return tree
    return Node(Op.MATRIX, tuple(Node(Op.TUPLE, (item,)) for item in inner.args))


def _cut(formula: Node, givens: Givens, source: str) -> Node:
    """A density that is zero outside a range, as a formula and that range."""
    tests = []
    if formula.op is Op.CASES and len(formula.args) == 4 and formula.args[2] == ZERO:
        formula, tests = formula.args[0], [formula.args[1]]
    elif formula.op is Op.MUL:
        tests = [part.args[0] for part in formula.args if part.op is Op.INDICATOR]
        formula = product(p for p in formula.args if p.op is not Op.INDICATOR) if tests else formula
    for test in (part for t in tests for part in (t.args if t.name == "and" else (t,))):
        if test.op is not Op.RELATION or not _note_range(givens, test, source):
            raise BadQuestion(f"give the range {to_tex(test)} by its ends, as in 0 < x < 1")
        givens.cuts.append(test)
    return formula


def _densities(asked: Node, formula: Node, source: str, *, normalised: bool) -> list[Factor]:
    subjects, measure = split_arguments(asked.args[1:])[0], asked.args[0].name
    measure = "p" if measure == "f" else measure
    parts = formula.args if formula.op is Op.MUL else (formula,)
    if len(subjects) > 1 and all(part.op is Op.DENSITY for part in parts):
        return [Factor(as_column(part.args[0]), part, measure) for part in parts]
    if len(subjects) > 1:
        raise BadQuestion(f"give {to_tex(asked)} as one density for each variable")
    variable = subjects[0]
    if variable.op is Op.RELATION:
        if variable.name != "=" or variable.args[1].op is not Op.SYMBOL:
            raise _only_one_case(source)
        formula = substitute(formula, {variable.args[1]: variable.args[0]})
        variable = variable.args[0]
    if formula.op is Op.DENSITY and not formula.args[0]:
        formula = formula.with_args([variable, *formula.args[1:]])
    is_proper = normalised or formula.op is Op.DENSITY
    return [Factor(variable, formula, measure, normalised=is_proper)]


def _note_relations(
    givens: Givens, stated: Sequence[Node], statement: Statement, scope: Scope
) -> None:
    source = statement.source.text
    for given in stated:
        left, right = given.args
        test = relation("=", left, right) if given.name in words.EQUALS else given
        if test.name == r"\perp":
            others, conditions = split_arguments(
                [*unbarred(right), *(side.tree for side in statement.rest)]
            )
            givens.independences += [
                Restriction(Node(Op.TUPLE, (left, one, *conditions)), source) for one in others
            ]
        elif kind := _property(test, scope):
            givens.properties.append(Property(left, kind, source))
        elif not _note_range(givens, test, source):
            givens.restrictions.append(Restriction(test, source))


def _property(test: Node, scope: Scope) -> str:
    """The kind of domain that `test` declares, as A = A^T does, if any."""
    if test.name in _DEFINITE and not test.args[1].free:
        return "definite"
    if test.name == "=" and "rank" in to_tex(test.args[0]) and test.args[0].args:
        sizes = scope.declarations.dims.get(test.args[0].args[-1].key, ())
        return "full rank" if test.args[1] in sizes else ""
    letters = {family(s) for s in test.free - test.subscripts if s not in _limits(test)}
    if test.name != "=" or len(letters) != 1:
        return ""
    left, right = test.args
    kind = scope.declarations.domains.get(letters.pop(), REAL).kind
    if Node(Op.TRANSPOSE, (left,)) == right or Node(Op.TRANSPOSE, (right,)) == left:
        return "symmetric"
    is_sum = left.op is Op.SUM and left.args[0].op is Op.SYMBOL and right == ONE
    return kind if kind in _PROPERTIES and (is_sum or right.name == "identity") else ""


def _limits(test: Node) -> set[Node]:
    sizes = [end for node in test.find(Op.SUM) for end in node.args[2:4]]
    return {s for size in (*sizes, *test.find(Op.SPECIAL)) for s in size.free}


def _note_range(givens: Givens, test: Node, source: str) -> bool:
    """Whether the relation is a bound, or names a set that derive knows."""
    variable, collection = test.args
    if test.name == r"\in" and collection.op is Op.POW:  # the size is among the declarations
        test = test.with_args([variable, collection.args[0]])
    if listed(test) and not counted(test):
        raise BadQuestion(
            f"the list of values in the given '{source}' must be whole numbers in a row, "
            "as in 0, 1, 2"
        )
    named = number_set(test)
    kind, found = named or ("integer" if listed(test) else "real", counted(test) or bounds(test))
    if kind != "real":
        givens.properties.append(Property(variable, kind, source))
    if kind == "integer":
        givens.range(variable).discrete = True
    for bound in found:
        givens.range(bound.high).low, givens.range(bound.low).high = bound.low, bound.high
        if test.name != r"\in" or _is_finite(bound):
            givens.restrictions.append(Restriction(bound.relation, source))
    return bool(named or found)


def _is_finite(bound: Bound) -> bool:
    return bound.low != negate(INFINITY) and bound.high != INFINITY


def _defined(factor: Factor, givens: Givens) -> Factor:
    variable, density = givens.defined(factor.variable), givens.defined(factor.density)
    if variable != factor.variable and variable.op is not Op.MATRIX:
        raise BadQuestion(
            f"{to_tex(factor.variable)} has the law '{factor.given}', so no other given can "
            "define it"
        )
    if variable.op is Op.MATRIX and density.op is Op.DENSITY:
        density = density.with_args([variable, as_column(density.args[1]), *density.args[2:]])
    factor = replace(factor, variable=variable, stated=variable, density=density)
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
