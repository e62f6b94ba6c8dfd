"""Sorts what a question gives into laws, definitions and ranges."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from derive.context.calls import template
from derive.context.densities import LAWS
from derive.context.domains import NAMED, REAL, family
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
    divide,
    negate,
    number,
    relation,
    split_arguments,
    symbol,
)
from derive.recipes.indices import (
    Address,
    Place,
    address,
    indices_in,
    indices_of,
    is_member,
    is_recursive,
    place_of,
    places,
    shift,
    shifted,
)
from derive.recipes.model import (
    LONGEST_RECURSION,
    BadQuestion,
    Factor,
    probability,
    product,
    unknowns_in,
)
from derive.recipes.noise import with_noise_absorbed
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex import vocabulary as words
from derive.tex.printer import to_tex

_DEEPEST_DEFINITION = 8 + LONGEST_RECURSION
_LARGEST_TREE = 2000
_ABOVE, _BELOW = (">", r"\ge"), ("<", r"\le")
_DEFINITE = (r"\succ", r"\succeq")
_PROPERTIES = ("simplex", "one_hot", "symmetric", "definite", "orthogonal", "orthonormal")
_NUMBERS = re.compile(r"(?:\\math(?:bb|cal)\{)?([RZNS])\}?(\^\{\+\})?")
_POSITIVE_PART = {"+": r"\ge", "++": ">", ">0": ">", r"\ge 0": r"\ge", "0": r"\ge"}
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
# Words that say nothing beyond the formulas, or that say what derive assumes anyway.
_HARMLESS = re.compile(
    "(?i)iid|ind|indep|independent(ly)?|mutually|conditionally|identically|distributed|of|each"
    "|other|are|is|and|for|all|any|every|with|where|if|when|otherwise|elsewhere|known|fixed"
    "|constants?|variables?|random"
)


class Restriction(NamedTuple):
    """A relation that is no law and no definition, and the given that states it."""

    test: Node
    given: str

    def refusal(self, obstacle: str) -> NoClosedForm:
        return NoClosedForm(
            f"there is no recipe that respects the given '{self.given}': {obstacle}"
        )


class Bound(NamedTuple):
    end: Node
    side: int  # 1 if it is below the variable
    is_strict: bool
    given: str


class Property(NamedTuple):
    """That `tree` is of a `kind` of domain, such as symmetric."""

    tree: Node
    kind: str
    given: str


@dataclass
class Range:
    low: Node = ABSENT
    high: Node = ABSENT
    discrete: bool = False

    @classmethod
    def within(cls, bounds: Sequence[Bound], variable: Node) -> Range:
        ends = [{b.end for b in bounds if b.side == side} or {ABSENT} for side in (1, -1)]
        if any(len(found) > 1 for found in ends):
            raise BadQuestion(f"give {to_tex(variable)} one lower and one upper bound at most")
        return cls(ends[0].pop(), ends[1].pop())


@dataclass
class Givens:
    factors: list[Factor] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    ranges: dict[Node, Range] = field(default_factory=dict)
    restrictions: list[Restriction] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    independences: list[Restriction] = field(default_factory=list)  # of two, given any others
    defining: list[Statement] = field(default_factory=list)
    cuts: list[Node] = field(default_factory=list)  # ranges that stand inside a density
    listed: list[Statement] = field(default_factory=list)  # ranges such as k = 0, 1, 2, ...
    written: dict[Address, Node] = field(default_factory=dict)  # the members that are named

    def defined(self, tree: Node) -> Node:
        """`tree` with the definitions put in."""
        plain_rules = [r for r in self.rules if not is_recursive(r.pattern, r.replacement)]
        for _ in range(_DEEPEST_DEFINITION):
            before = tree
            for rule in sorted(plain_rules, key=lambda rule: bool(indices_of(rule.pattern))):
                tree = rule.apply(tree, Site(set()))
                if tree.size > _LARGEST_TREE:
                    raise BadQuestion("the definitions make too long a formula")
            if tree == before and (tree := self._members_defined(tree, ())) == before:
                return tree
        raise BadQuestion("the definitions go round in a circle")

    def _members_defined(self, tree: Node, kept: Sequence[Node]) -> Node:
        """A definition of y_n is one of y_3 too, unless that has a law of its own."""
        if tree.op is Op.PROBABILITY:
            return tree
        if tree.op is not Op.SYMBOL:
            kept = (*kept, *tree.bound, *(tree.args[1:] if tree.op is Op.DERIVATIVE else ()))
            return tree.map(lambda arg: self._members_defined(arg, kept))
        starts = [*kept, *(part for factor in self.factors for part in factor.parts)]
        for rule in self.rules if tree not in starts else ():
            is_general = indices_of(rule.pattern) & indices_in(rule.replacement)
            if is_general and is_member(tree, rule.pattern):
                if is_recursive(rule.pattern, rule.replacement) and not _is_near(tree, starts):
                    raise NoClosedForm(
                        f"the given '{_source(rule)}' defines {to_tex(tree)} by a recursion, and "
                        f"there is no recipe for more than {LONGEST_RECURSION} steps of one, or "
                        "for any number of them"
                    )
                return shifted(rule.replacement, shift(rule.pattern, tree), self.written)
        return tree

    def at_given_indices(self, tree: Node, names: Collection[str]) -> Node:
        """`tree` with a given such as n = m put into the scripts of the letters `names`."""
        if tree.op is not Op.SYMBOL:
            names = () if any(self.index_values.get(v.name) for v in tree.bound) else names
            return tree.map(lambda arg: self.at_given_indices(arg, names))
        is_moved = tree.args and tree.name in names
        return shifted(tree, self.index_values, self.written) if is_moved else tree

    @property
    def index_values(self) -> dict[str, Place]:
        letters = (r.pattern for r in self.rules if r.pattern.op is Op.SYMBOL)
        values = {s.name: place_of(self.defined(s)) for s in letters if _is_letter(s)}
        return {name: place for name, place in values.items() if len(place.base) < 2}

    def bounds(self, variable: Node, *, is_continuous: bool = False) -> list[Bound]:
        """To ignore a restriction on `variable` that is no bound would answer another question,
        so that is refused. A single value is of no account to a continuous law."""
        found = []
        for restriction in self.restrictions:
            test = restriction.test
            letters = {family(s) for s in variable.free - variable.subscripts}
            if letters.isdisjoint(map(family, test.free)) or (
                is_continuous and test.name == r"\ne"
            ):
                continue
            own = [
                family(side) == family(variable)
                if side.op is variable.op is Op.SYMBOL
                else side == variable
                for side in test.args
            ]
            if test.name in (*_ABOVE, *_BELOW) and sum(own) == 1:
                side = 1 if own[0] == (test.name in _ABOVE) else -1
                found.append(Bound(test.args[own[0]], side, test.name in "<>", restriction.given))
            elif test.name == "=" or not _is_about_data(test, variable):
                raise restriction.refusal(f"it restricts {to_tex(variable)}, and not by a bound")
        return found

    def properties_of(self, variable: Node) -> list[Property]:
        own = family(variable)
        return [p for p in self.properties if own in map(family, p.tree.free)]

    def whole_range(self, variable: Node) -> Range:
        """The range of `variable`, which must be all that restricts it."""
        return Range.within(self.bounds(variable), variable)

    def range(self, variable: Node) -> Range:
        return self.ranges.setdefault(variable, Range())

    def index_range(self, index: str) -> Range:
        return self.range(symbol(index))


def _is_letter(node: Node) -> bool:
    return len(node.name) == 1 and not node.args


def _source(rule: Rule) -> str:
    return rule.statement.source.text if rule.statement else rule.tex


def _is_near(member: Node, starts: Sequence[Node]) -> bool:
    """Whether a recursion comes from `member` to its start in a few steps."""
    last = places(member)[-1]
    firsts = [Place(""), *(places(s)[-1] for s in starts if s.name == member.name and s.args)]
    return any(
        first.base == last.base and 0 < last.offset - first.offset <= LONGEST_RECURSION
        for first in firsts
    )


def _is_about_data(test: Node, variable: Node) -> bool:
    """Whether `test` is about a sum over a sample, which is never averaged over."""
    sums = (node.args[1] for node in test.find(Op.SUM, Op.PRODUCT))
    return bool(indices_of(variable) & {index.name for index in sums})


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
    subjects, conditions = _subjects(statement)
    # What follows "for all" is no further value.
    rest = [s.tree for s in statement.rest if s.tree.name not in indices_of(first)]
    if conditions and signs[0] == "=":
        raise _only_one_case(source)
    if signs == [r"\sim"]:
        laws = [_law(subject, last, source) for subject in _counted(subjects, givens)]
        givens.factors += [_stated(law, source, conditions) for law in laws]
    elif first.op is Op.PROBABILITY and set(signs) <= {*words.EQUALS, r"\propto"}:
        formula, conditions = _cut(last, givens, source), split_arguments(first.args[1:])[1]
        laws = _densities(first, formula, source, normalised=r"\propto" not in signs)
        givens.factors += [_stated(law, source, conditions) for law in laws]
    elif rest and signs == ["="]:
        _note_list(givens, first, [last, *rest], source)
        givens.listed.append(statement)
    elif set(signs) <= words.EQUALS and definitions:
        others = [*subjects[:-1], *(side.tree for side in statement.sides[1:-1])]
        givens.rules.append(definitions[-1])
        givens.rules += [
            Rule(name, last, Use.DEFINITION, statement) for name in others if name.op is Op.SYMBOL
        ]
        givens.defining.append(statement)
    else:
        _note_relations(givens, statement, scope)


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
        name, source = to_tex(rule.pattern), _source(rule)
        for other in givens.rules[:place]:
            if other.pattern == rule.pattern and other.replacement != rule.replacement:
                raise BadQuestion(
                    f"the givens '{_source(other)}' and '{source}' both define {name}"
                )
        for law in givens.factors:
            if rule.pattern in law.parts and rule.replacement.op is not Op.MATRIX:
                raise BadQuestion(
                    f"{name} has the law '{law.given}', so the given '{source}' cannot define it; "
                    f"an observed value goes after the bar, as in p(y \\mid {name} = 1)"
                )
            is_index = _is_letter(rule.pattern) and name in indices_of(law.variable)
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
        is_fixed = is_varied and (target.op is Op.EXTREMUM or not rule.replacement.free)
        if is_fixed or (is_unused and (is_binding or rule.replacement.has(Op.MOMENT))):
            yield Restriction(relation("=", rule.pattern, rule.replacement), _source(rule))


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


def _subjects(statement: Statement) -> tuple[list[Node], list[Node]]:
    """What stands before the first sign: the items before a bar, and those after it."""
    items = [side.tree for side in (*statement.subjects, statement.sides[0])]
    return split_arguments([part for item in items for part in _unbarred(item)])


def _unbarred(tree: Node) -> tuple[Node, ...]:
    return tree.args if tree.op is Op.TUPLE and BAR in tree.args else (tree,)


def _counted(subjects: list[Node], givens: Givens) -> list[Node]:
    """`x_1, ..., x_N` and `x_{1:N}` are one variable with an index."""
    last = subjects[-1]
    script = last.args[-1] if last.op is Op.SYMBOL and last.args else ABSENT
    if not script or not (script.op is Op.SLICE or any(s.op is Op.ELLIPSIS for s in subjects)):
        return subjects
    size = script.args[1] if script.op is Op.SLICE else script
    size = template(size.name) if size.op is Op.LABEL else size
    index = symbol("i" if size.name == "n" else "n")
    givens.range(index).high = size
    return [last.with_args([*last.args[:-1], index])]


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


def _note_list(givens: Givens, variable: Node, items: Sequence[Node], source: str) -> None:
    """The range `0, 1, 2, ...` or `1, ..., n`."""
    first, last = items[0], items[-1]
    if last.op is Op.SEQUENCE:
        first, last = (last.args[2] if first is last else first), last.args[3] or INFINITY
    head = list(takewhile(lambda item: item.op not in (Op.ELLIPSIS, Op.SEQUENCE), items))
    steps = [(place_of(a), place_of(b)) for a, b in pairwise(head)]
    is_counting = items[-1].op is not Op.SEQUENCE or items[-1].args[0] == items[-1].args[1]
    if not is_counting or any(b != Place(a.base, a.offset + 1) for a, b in steps):
        raise BadQuestion(
            f"the list of values in the given '{source}' must be whole numbers in a row, "
            "as in 0, 1, 2"
        )
    last = INFINITY if last.op is Op.ELLIPSIS else last
    _note_ends(givens, variable, Node(Op.TUPLE, (first, last), "[]"), source)
    givens.range(variable).discrete = True
    givens.properties.append(Property(variable, "integer", source))


def _note_relations(givens: Givens, statement: Statement, scope: Scope) -> None:
    trees, source = [side.tree for side in statement.sides], statement.source.text
    for place, sign in enumerate(statement.signs):
        name = "=" if sign.text in words.EQUALS else sign.text
        for left in (trees[place], *(side.tree for side in statement.subjects if place == 0)):
            test = relation(name, left, trees[place + 1])
            if name == r"\perp":
                (right, *others), conditions = split_arguments(
                    [*_unbarred(test.args[1]), *(side.tree for side in statement.rest)]
                )
                givens.independences += [
                    Restriction(Node(Op.TUPLE, (left, one, *conditions)), source)
                    for one in (right, *others)
                ]
            elif kind := _property(test, scope):
                givens.properties.append(Property(left, kind, source))
            elif not _note_range(givens, test, source):
                givens.restrictions.append(Restriction(test, source))


def _property(test: Node, scope: Scope) -> str:
    """The kind of domain that `test` declares, as A = A^T does, if any."""
    if test.name in _DEFINITE and not test.args[1].free:
        return "definite"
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
    left, right = test.args
    if test.name in (*_ABOVE, *_BELOW):
        low, high = (right, left) if test.name in _ABOVE else (left, right)
        givens.range(high).low, givens.range(low).high = low, high
        givens.restrictions.append(Restriction(test, source))
        return True
    if test.name != r"\in":
        return False
    entries = right.args[0] if right.op is Op.POW else right
    if entries.op is Op.TUPLE and entries.name == r"\{\}":
        _note_list(givens, left, entries.args, source)
    elif entries.op is Op.TUPLE and len(entries.args) == 2:
        _note_ends(givens, left, entries, source)
    else:
        return _note_numbers(givens, left, entries, source)
    return True


def _note_ends(givens: Givens, variable: Node, interval: Node, source: str) -> None:
    low, high = interval.args
    if low != negate(INFINITY):
        sign = r"\ge" if interval.name.startswith("[") else ">"
        _note_range(givens, relation(sign, variable, low), source)
    if high != INFINITY:
        sign = r"\le" if interval.name.endswith("]") else "<"
        _note_range(givens, relation(sign, variable, high), source)
    givens.range(variable).low, givens.range(variable).high = low, high


def _note_numbers(givens: Givens, variable: Node, numbers: Node, source: str) -> bool:
    """Whether `numbers` is the reals, the integers, the symmetric matrices or a positive part."""
    found = _NUMBERS.fullmatch(numbers.name) if numbers.op is Op.SYMBOL else None
    part = "".join(map(to_tex, numbers.args))
    if found is None or numbers.name in ("Z", "N", "S") or (part and part not in _POSITIVE_PART):
        return False
    letter, is_positive = found[1], bool(found[2] or part)
    if letter == "S":
        kind = "definite" if is_positive else "symmetric"
        givens.properties.append(Property(variable, kind, source))
        return "bb" in numbers.name
    if letter in "ZN":
        givens.range(variable).discrete = True
        givens.properties.append(Property(variable, "integer", source))
    if is_positive or letter == "N":
        starts_at_one = letter in "ZN" and (found[2] or part in ("+", "++", ">0"))
        sign = r"\ge" if letter in "ZN" else _POSITIVE_PART.get(part, ">")
        _note_range(givens, relation(sign, variable, ONE if starts_at_one else ZERO), source)
    return True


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
