"""What the givens state, once they are read: laws, definitions, ranges and restrictions."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.context.densities import LAWS
from derive.context.domains import NAMED, family
from derive.context.rules import Rule, Site
from derive.context.statements import Statement
from derive.expression.tree import (
    ABSENT,
    Node,
    Op,
    symbol,
)
from derive.recipes.indices import (
    Address,
    Place,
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
)
from derive.symbolic.recipes.laws import ends_of
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

_DEEPEST_DEFINITION = 8 + LONGEST_RECURSION
_LARGEST_TREE = 2000
ABOVE, BELOW = (">", r"\ge"), ("<", r"\le")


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
                        f"the given '{source_of(rule)}' defines {to_tex(tree)} by a recursion, and "
                        "there is no recipe for its general term; ask for one of the first "
                        f"{LONGEST_RECURSION} by its number"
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
        values = {s.name: place_of(self.defined(s)) for s in letters if is_letter(s)}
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
            if test.name in (*ABOVE, *BELOW) and sum(own) == 1:
                side = 1 if own[0] == (test.name in ABOVE) else -1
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


def is_letter(node: Node) -> bool:
    return len(node.name) == 1 and not node.args


def source_of(rule: Rule) -> str:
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
    sums = test.find(Op.SUM, Op.PRODUCT)
    return any(
        s.name == variable.name and t.args[1] in s.args for t in sums for s in t.args[0].free
    )


def support_of_law(density: Node) -> Range:
    return Range(*ends_of(density), NAMED[LAWS[density.name].support].is_discrete)
