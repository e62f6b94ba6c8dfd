"""The ways to read a step: as it stands, then with more and more of what the document has stated.

Every rule replaces equals by equals, so a step that holds under any reading follows from the text.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

from derive.context.calculus import factorisations, of_an_extreme
from derive.context.complex_numbers import Splitter
from derive.context.customs import Summed, customary_values, summed
from derive.context.declarations import Declarations
from derive.context.domains import Family, family
from derive.context.kinds import Kind
from derive.context.law_rules import LawRule
from derive.context.matching import valued, variable_name
from derive.context.reading import Reading, unlikeness
from derive.context.rules import Convention, Exactly, Head, Rule, Site, Use, head_of
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.context.usual_notation import fisher_information, usual_meaning
from derive.expression.names import is_bold
from derive.expression.tree import ABSENT, Key, Node, Op

_REACH = {Use.DEFINITION: 80, Use.LAW: 80, Use.REVERSED: 20, Use.VALUE: 20, Use.TERM: 20}
_COST = {
    Use.DEFINITION: 0.3,
    Use.LAW: 0.3,
    Use.CONVENTION: 0.6,
    Use.REVERSED: 0.7,
    Use.VALUE: 0.8,
    Use.TERM: 0.4,
}
_RULES_PER_HEAD = 5
_MOST_READINGS = 16
_MOST_RULES = 8
_LAYERS = 5


def site_in(scope: Scope) -> Site:
    """Where rules are applied, for as long as `scope` stays as it is."""

    def is_array(key: Key) -> bool:
        kind = scope.declarations.kinds.get(key) or scope.declarations.used_kinds.get(key)
        return is_bold(key[0]) or kind not in (None, Kind.SCALAR)

    def reparametrised(first: Node, second: Node) -> set[str]:
        """The letters of the conditions of two densities, if one set is defined from the other."""
        ours, theirs = (
            {n: v for n, v in valued(p)[2] if v.op is Op.SYMBOL} for p in (first, second)
        )
        only_ours = ours.keys() - theirs.keys()
        for name in theirs.keys() - ours.keys():
            for rule in scope.rules_for(family(theirs[name])):
                if not only_ours.isdisjoint(map(variable_name, rule.replacement.free)):
                    return set(ours) | set(theirs)
        return set()

    return Site(scope.subjects, is_array, reparametrised)


class Context:
    """The rules and equations that the steps of one statement may rely on."""

    def __init__(
        self,
        scope: Scope,
        site: Site,
        statement: Statement,
        cited: Sequence[Statement],
        *,
        ahead: bool,
    ) -> None:
        self.scope = scope
        self.statement = statement
        self.cited = [other for other in cited if other is not statement]
        later = [s for s in scope.ahead if ahead and s.number > statement.number and s.signs]
        self.later = [s for s in later if s.chain.role != "consequence"]
        self.site = site
        self._excluded: set[Rule] = set()
        self._found: dict[Head, list[Rule]] = {}
        self._customs: dict[tuple[Node, Node], Rule] = {}
        self._near: dict[Head, list[Rule]] = {}
        for rule in scope.rules_from(statement) if ahead and len(statement.signs) > 1 else ():
            if (
                rule.variables
                and rule.pattern.op is Op.SYMBOL
                and rule.use is Use.DEFINITION
                and rule.replacement is statement.sides[1].tree
            ):
                for head in rule.heads:  # a chain may use its own first line at another index
                    self._near.setdefault(head, []).append(rule)
        for other in (*self.cited, *self.later):
            for rule in reversed(scope.rules_from(other)):
                if other in self.cited or rule.use is not Use.TERM:
                    for head in rule.heads:
                        self._near.setdefault(head, []).append(rule)

    @cached_property
    def declarations(self) -> Declarations:
        return self.scope.declarations_for(self.statement)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.statement.trees, self.declarations)

    def is_sure(self, rule: Rule, *, is_alone: bool, is_worked_in: bool = False) -> bool:
        """Whether a rule surely speaks of what this statement does, so that it may accuse it.

        With no edit to back it up, it must be of the same paragraph, example or theorem.
        `is_worked_in` says that the step, once mended, is seen to be worked out from it.
        """
        source, own = rule.statement, self.statement
        if source is None or source in (*self.scope.assumed, *self.cited, *self.later, own):
            return True
        name = rule.pattern.args[1] if rule.pattern.op is Op.MOMENT else rule.pattern
        if self.scope.introduced.get(family(name), -1) > source.place:
            return False
        reach, is_near = source.sentence.reach, source.sentence.opening is own.sentence.opening
        if not reach.holds(own.sentence.situation):
            is_general = reach.enclosing("example", "proof").kind == "document"
            is_lasting = rule.use not in (Use.LAW, Use.VALUE) and bool(rule.replacement.free)
            return is_worked_in and is_general and is_lasting
        unit = reach.enclosing("example", "theorem", "proof")
        if is_near or (unit.kind != "document" and not (is_alone and self._is_reused(rule))):
            return True
        return is_worked_in or not (is_alone or rule.use in (Use.VALUE, Use.LAW))

    def _is_reused(self, rule: Rule) -> bool:
        """Whether the document gives the name of a rule several meanings."""
        others = self.scope.rules_for(head_of(rule.pattern))
        alike = (other for other in others if other.use is rule.use and other.statement)
        return len({o.statement.sentence.opening for o in alike if o.statement}) > 1

    def is_any(self, families: set[Family]) -> bool:
        """Whether the text speaks of any such things, and not of particular ones."""
        quantified = self.declarations.having("any")
        words = (word for sentence in self.statement.sentence.so_far for word in sentence.words)
        is_near = any(word.tag in ("any", "arbitrary") for word in words)
        return is_near and bool(families) and (() in quantified or families <= quantified)

    def meaning_of(self, call: Node) -> Node | None:
        """What a function that the text does not define usually stands for."""
        is_fisher = any(
            w.text.startswith(("fisher", "фишер"))
            for s in self.statement.sentence.so_far
            for w in s.words
        )
        return (
            fisher_information(call, self.declarations.laws) if is_fisher else usual_meaning(call)
        )

    def exclude(self, rule: Rule) -> None:
        self._excluded.add(rule)
        self._found = {}

    def rules_for(self, head: Head) -> list[Rule]:
        if head not in self._found:
            self._found[head] = self._find_rules(head)
        return self._found[head]

    def _find_rules(self, head: Head) -> list[Rule]:
        earlier = [rule for rule in self.scope.rules_for(head) if self._is_in_reach(rule)]
        # A law ends where a later section gives its variable another.
        sections = [r.statement.section for r in earlier if r.use is Use.LAW and r.statement]
        earlier = [r for r in earlier if not _is_older_law(r, max(sections, default=0))]
        if not earlier and head not in self._near:
            return earlier
        found = dict.fromkeys(
            (*self._near.get(head, ()), *sorted(earlier, key=lambda r: r.use > Use.LAW))
        )
        kept = (rule for rule in found if rule not in self._excluded)
        return [form for rule in kept for form in (rule.literal, rule) if form is not None]

    def _is_in_reach(self, rule: Rule) -> bool:
        source = rule.statement
        if source is None or source in self.scope.assumed:
            return True
        is_equation = rule.use is Use.TERM and not rule.pattern.has(Op.MOMENT, Op.PROBABILITY)
        is_in_passing = bool(rule.variables) and not source.formula.display
        is_of_a_case = is_in_passing and source.sentence.reach.kind in ("case", "sentence")
        is_restriction = rule.is_restriction or (is_of_a_case and rule.pattern.op is Op.SYMBOL)
        if is_restriction and not self.scope.is_in_force(source, is_equation=is_equation):
            return source.section == self.statement.section and self._is_written_in(rule)
        return self.statement.number - source.number <= _REACH[rule.use]

    def _is_written_in(self, rule: Rule) -> bool:
        """Whether the step has the very decimal that a rule gives, which is no accident."""
        value = rule.replacement
        is_decimal = value.op is Op.NUMBER and "." in value.name
        return is_decimal and any(value in tree.find(Op.NUMBER) for tree in self.statement.trees)

    def _candidates(self, head: Head, reading: Reading) -> Sequence[Rule]:
        if head not in reading.customary:
            return self.rules_for(head)
        return (*self.rules_for(head), *self._conventions(head, reading))

    def _conventions(self, head: Head, reading: Reading) -> Iterator[Rule]:
        """What custom, or the rules of probability, would put for the nodes that have `head`."""
        for node in reading.customary[head]:
            if node.op is Op.CALL:
                calls = (*reading.left.find(Op.PROBABILITY), *reading.right.find(Op.PROBABILITY))
                variable = next((n.args[1] for n in calls if n.args[1].op is Op.SYMBOL), ABSENT)
                if meaning := usual_meaning(node, variable):
                    yield Convention(node, meaning, Use.CONVENTION, variable=variable)
                    return
                if meaning := self.meaning_of(node):
                    yield self._made(Exactly, node, meaning, frozenset())
            elif node.op is Op.SYMBOL:
                trees = (reading.left, reading.right, *self.statement.trees)
                indices = frozenset(script for script in node.args if script.op is Op.SYMBOL)
                members = reading.members or self._members
                for value in customary_values(node, trees, members, self._parameters):
                    yield self._made(Rule, node, value, indices)
            elif node.op is Op.PROBABILITY and node.has(Op.EXTREMUM):
                for value in of_an_extreme(node, self.declarations.relations):
                    if not any(map(self._is_defined, value.free - node.free)):
                        yield self._made(Exactly, node, value, frozenset())
            elif node.op is Op.PROBABILITY:
                for value in factorisations(node, self.stated, reading.members or self._members):
                    if value not in (reading.left, reading.right) or self.declarations.relations:
                        yield self._made(Exactly, node, value, frozenset())

    def _made(self, kind: type[Rule], node: Node, value: Node, variables: frozenset[Node]) -> Rule:
        """One rule for all readings, so that they share what it has rewritten."""
        if (node, value) not in self._customs:
            self._customs[node, value] = kind(node, value, Use.CONVENTION, variables=variables)
        return self._customs[node, value]

    @cached_property
    def _members(self) -> list[Summed]:
        return summed([tree for s in (self.statement, *self.later) for tree in s.trees])

    def _is_defined(self, name: Node) -> bool:
        rules = self.rules_for(family(name))
        return any(rule.pattern == name and rule.use is Use.DEFINITION for rule in rules)

    def _parameters(self, variable: Node) -> frozenset[Node]:
        laws = (rule for rule in self.rules_for(family(variable)) if isinstance(rule, LawRule))
        return next((law.replacement.free for law in laws), frozenset())

    def stated(self, variable: Node) -> frozenset[Node] | None:
        rules = self.rules_for(("probability", "p", variable_name(variable)))
        rules = [
            rule
            for rule in rules
            if rule.use <= Use.LAW and not rule.replacement.has(Op.PROBABILITY)
        ]
        return rules[0].replacement.free if rules else None

    def _remoteness(self, rule: Rule) -> float:
        source = rule.statement
        if source is None or source in self.scope.assumed:
            return 0
        return (
            0.5 * (source.section != self.statement.section)
            + abs(self.statement.number - source.number) / 100
        )

    def _is_of_a_case(self, rule: Rule, written: set[Head]) -> bool:
        source = rule.statement
        if source is None or source in self.cited or not _is_unused_case(rule, written):
            return False
        is_meant = source in self.scope.assumed or source.signs[0].text == ":="
        return rule.use is Use.VALUE or not is_meant

    def _steps(self, reading: Reading, written: set[Head]) -> Iterator[tuple[float, Reading]]:
        """The readings that one more rule gives, each with the cost of that rule.

        `written` holds the quantities on the right side as the author wrote it.
        """
        left, right = reading.quantities
        shorter = left if reading.left.size <= 2 * reading.right.size else set()
        shorter = shorter | (right if reading.right.size <= 2 * reading.left.size else set())
        tried = {rule for rule in reading.rules if _is_spent(rule, reading)}
        for head in reading.heads:
            rank = 0
            for rule in self._candidates(head, reading):
                if rule in tried or self._is_of_a_case(rule, written):
                    continue
                tried.add(rule)
                is_shared = head in left and head in right
                if _undoes(rule, reading) or (is_shared and self._remoteness(rule) > 0.7):
                    continue
                if (following := reading.rewritten(rule, self.site)) is not None:
                    bonus = 1.5 if rule.statement in self.cited else -self._remoteness(rule)
                    # A step usually spells out what its shorter side only names.
                    detour = 0.6 if is_shared or head not in shorter else 0
                    yield _COST[rule.use] + detour + 0.2 * rank - bonus, following
                    rank += 1
                    if rank == _RULES_PER_HEAD:
                        break

    def readings(self, start: Reading) -> Iterator[Reading]:
        """Readings after `start`, those whose sides are most alike first."""
        order = itertools.count()
        queue = [(0.0, next(order), 0.0, start)]
        seen, written = {(start.left, start.right)}, _written(start)
        for left in range(_MOST_READINGS - 1, -1, -1):
            if not queue:
                return
            _, _, spent, reading = heapq.heappop(queue)
            if reading is not start:
                yield reading
            if left and len(reading.rules) < _MOST_RULES:
                for cost, following in self._steps(reading, written):
                    if (following.left, following.right) not in seen:
                        seen.add((following.left, following.right))
                        priority = 0.5 * following.imbalance + unlikeness(following) + spent + cost
                        heapq.heappush(
                            queue, (priority, next(order), spent + max(cost, 0.05), following)
                        )
        yield from self.expansions(start, Use.DEFINITION, Use.LAW, Use.CONVENTION, lonely=True)
        yield from self.expansions(start, Use.DEFINITION, Use.LAW, Use.CONVENTION)
        yield from self.expansions(start, Use.CONVENTION)
        yield from self.expansions(start, Use.LAW)

    def expansions(self, reading: Reading, *uses: Use, lonely: bool = False) -> Iterator[Reading]:
        """`reading` with the latest definitions put in, layer by layer.

        With `lonely`, only of what stands on one side; otherwise of all that was defined nearby.
        """
        written = _written(reading)
        for _ in range(_LAYERS):
            before = reading
            left, right = before.quantities
            for head in before.heads:
                is_lonely = head not in left or head not in right
                if lonely and not is_lonely:
                    continue
                for rule in self._candidates(head, reading):
                    is_near = is_lonely or self._remoteness(rule) < 0.5
                    if (
                        rule.use in uses
                        and is_near
                        and not _is_spent(rule, reading)
                        and not _undoes(rule, reading)
                        and not self._is_of_a_case(rule, written)
                    ) and (following := reading.rewritten(rule, self.site)) is not None:
                        reading = following
                        break
            if reading is before:
                return
            yield reading


def _is_unused_case(rule: Rule, written: set[Head]) -> bool:
    """Whether it sets one thing to a number, or to another, though the author has kept it apart.

    Such a rule, from another case, could make any step true.
    """
    value = rule.replacement
    if rule.pattern.op not in (Op.SYMBOL, Op.CALL):
        return False
    is_number = rule.use is Use.VALUE or (
        rule.pattern.op is Op.CALL and not value.free and not value.has(Op.MATRIX)
    )
    is_kept = value.op in (Op.SYMBOL, Op.CALL) and head_of(value) in written
    is_bare = rule.pattern.op is Op.CALL and value.op is Op.SYMBOL
    return bool(rule.heads & written) and (is_number or is_kept or is_bare)


def _is_older_law(rule: Rule, section: int) -> bool:
    return rule.use is Use.LAW and rule.statement is not None and rule.statement.section < section


def _written(reading: Reading) -> set[Head]:
    """What the right side speaks of, its counts included."""
    return reading.quantities[1] | set(map(family, reading.right.free))


def _is_spent(rule: Rule, reading: Reading) -> bool:
    """A plain definition may be needed again, when another brings its symbol back."""
    is_plain = rule.use is Use.DEFINITION and rule.pattern.op is Op.SYMBOL and not rule.is_recursive
    is_block = rule.use is Use.DEFINITION and rule.replacement.op is Op.MATRIX
    return reading.rules.count(rule) >= (2 if is_plain or is_block else 1)


def _undoes(rule: Rule, reading: Reading) -> bool:
    """Whether `rule` would bring back what a rule in use took away, by the way that it came."""
    for used in reading.rules:
        if used.statement is rule.statement and used.pattern == rule.replacement:
            return True
        name = rule.pattern.args[0] if rule.pattern.op is Op.CALL else rule.pattern
        is_back = name.op is Op.SYMBOL and name in used.replacement.free
        if is_back and used.pattern in rule.replacement.free:
            return True
    return False
