"""The ways to read a step: as it stands, then with more and more of what the document has stated.

Every rule replaces equals by equals, so a step that holds under any reading follows from the text.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.context.conventions import likelihood_times_prior, sample_mean, usual_meaning
from derive.context.domains import family
from derive.context.facts import is_name
from derive.context.kinds import Kind
from derive.context.rules import Convention, Head, Rule, Site, Use, head_of, heads_in
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.expression.names import is_bold
from derive.expression.tree import ABSENT, Key, Node, Op, relation
from derive.tex import vocabulary as words

_REACH = {Use.DEFINITION: 80, Use.LAW: 80, Use.REVERSED: 20, Use.VALUE: 20, Use.TERM: 20}
_COST = {Use.DEFINITION: 0.3, Use.LAW: 0.3, Use.CONVENTION: 0.6, Use.REVERSED: 0.7, Use.VALUE: 0.8, Use.TERM: 0.4}
_RULES_PER_HEAD = 4
_MOST_READINGS = 12
_MOST_RULES = 8
_LARGEST_TREE = 1500


@dataclass(frozen=True)
class Reading:
    left: Node
    right: Node
    rules: tuple[Rule, ...] = ()
    constraints: tuple[Node, ...] = ()
    flip: str = ""  # the notation that was given its less usual meaning

    @cached_property
    def quantities(self) -> tuple[set[Head], set[Head]]:
        return quantities(self.left), quantities(self.right)

    @cached_property
    def imbalance(self) -> int:
        """How many quantities stand on one side only."""
        left, right = self.quantities
        return len(left ^ right)

    def rewritten(self, rule: Rule, site: Site) -> Reading | None:
        left, right = rule.apply(self.left, site), rule.apply(self.right, site)
        if (left is self.left and right is self.right) or left.size + right.size > _LARGEST_TREE:
            return None
        return Reading(left, right, (*self.rules, rule), self.constraints, self.flip)


def quantities(tree: Node) -> set[Head]:
    """The symbols, unknown functions and probabilities that a value depends on; not indices."""
    scripts = {s for member in tree.free for script in member.args for s in script.free}
    found: set[Head] = {family(member) for member in tree.free if member not in scripts or member.name.isupper()}
    for node in tree.walk():
        if node.op is Op.CALL:
            found.add(family(node))
        elif node.op is Op.PROBABILITY:
            found.add(head_of(node))
        elif node.op is Op.MOMENT and not node.args[0].has(Op.RELATION):
            found.add((Op.MOMENT,))
    return found


class Context:
    """The rules and equations that the steps of one statement may rely on."""

    def __init__(self, scope: Scope, statement: Statement, cited: Sequence[Statement], *, ahead: bool) -> None:
        self.scope = scope
        self.statement = statement
        self.cited = [other for other in cited if other is not statement]
        later = [s for s in scope.ahead if ahead and s.number > statement.number and s.signs]
        self.later = [s for s in later if s.chain.role != "consequence"]
        self.site = Site(scope.subjects, self._is_array)
        self.excluded: set[Rule] = set()
        self._near: dict[Head, list[Rule]] = {}
        for other in (*self.cited, *self.later):
            for rule in reversed(scope.rules_from(other)):
                if other in self.cited or rule.use is not Use.TERM:
                    for head in rule.heads:
                        self._near.setdefault(head, []).append(rule)

    def _is_array(self, key: Key) -> bool:
        declared = self.scope.declarations
        kind = declared.kinds.get(key) or declared.used_kinds.get(key)
        return is_bold(key[0]) or kind not in (None, Kind.SCALAR)

    def rules_for(self, head: Head) -> list[Rule]:
        earlier = [rule for rule in self.scope.rules_for(head) if self._is_in_reach(rule)]
        found = dict.fromkeys((*self._near.get(head, ()), *sorted(earlier, key=lambda r: r.use > Use.LAW)))
        return [rule for rule in found if rule not in self.excluded]

    def _is_in_reach(self, rule: Rule) -> bool:
        source = rule.statement
        if source is None or source in self.scope.assumed:
            return True
        if rule.use is Use.VALUE and source.section != self.statement.section:
            return False
        return self.statement.number - source.number <= _REACH[rule.use]

    def _steps(self, reading: Reading) -> Iterator[tuple[float, Reading]]:
        """The readings that one more rule gives, each with the cost of that rule."""
        left, right = heads_in(reading.left), heads_in(reading.right)
        tried = set(reading.rules)
        for head in sorted(left | right, key=repr):
            rank = 0
            for rule in (*self.rules_for(head), *_conventions(head, reading, self.statement)):
                # A value from another case could make any step true, unless the symbol vanishes.
                if rule in tried or (rule.use is Use.VALUE and head in left and head in right and rule.statement not in self.cited):
                    continue
                tried.add(rule)
                if (following := reading.rewritten(rule, self.site)) is not None:
                    bonus = 1.5 if rule.statement in self.cited else 0
                    yield _COST[rule.use] + 0.25 * rank - bonus, following
                    rank += 1
                    if rank == _RULES_PER_HEAD:
                        break

    def readings(self, start: Reading) -> Iterator[Reading]:
        """Readings after `start`, those whose sides are most alike first."""
        order = itertools.count()
        queue = [(0.0, next(order), 0.0, start)]
        seen = {(start.left, start.right)}
        for _ in range(_MOST_READINGS):
            if not queue:
                return
            _, _, spent, reading = heapq.heappop(queue)
            if reading is not start:
                yield reading
            if len(reading.rules) < _MOST_RULES:
                for cost, following in self._steps(reading):
                    if (following.left, following.right) not in seen:
                        seen.add((following.left, following.right))
                        priority = 0.5 * following.imbalance + _unlikeness(following) + spent + cost
                        heapq.heappush(queue, (priority, next(order), spent + max(cost, 0.05), following))
        yield from self._expansions(start)

    def _expansions(self, reading: Reading) -> Iterator[Reading]:
        """`reading` with the latest definition of everything put in, layer by layer."""
        for _ in range(4):
            before = reading
            for head in sorted(heads_in(reading.left) | heads_in(reading.right), key=repr):
                for rule in (*self.rules_for(head), *_conventions(head, reading, self.statement)):
                    defined = {used.pattern for used in reading.rules}
                    is_circular = any(member in defined for member in rule.replacement.free) and rule.use is Use.DEFINITION and any(rule.pattern in used.replacement.free and used.pattern in rule.replacement.free for used in reading.rules)
                    if rule.use <= Use.CONVENTION and not is_circular and (following := reading.rewritten(rule, self.site)):
                        reading = following
                        break
            if reading is before:
                return
            yield reading

    def constrained(self, reading: Reading) -> Iterator[Reading]:
        """`reading` in models that satisfy earlier equations which define no one symbol."""
        known = {family(member) for side in (reading.left, reading.right) for member in side.free}
        recent = [s for s in self.scope.equations[-8:] if s.section == self.statement.section]
        found: list[Node] = []
        for other in dict.fromkeys((*self.cited, *self.later, *reversed(recent), *self.scope.assumed)):
            for equation in _equations(other):
                members = {family(member) for member in equation.free}
                if len(members - known) <= (3 if other in self.cited else 1) and members & known:
                    found.append(equation)
        choices = [(equation,) for equation in found[:3]] + ([tuple(found[:3])] if len(found) > 1 else [])
        for constraints in choices:
            yield Reading(reading.left, reading.right, reading.rules, constraints, reading.flip)

    def by_bayes(self, reading: Reading) -> Reading | None:
        product = likelihood_times_prior(reading.left)
        if product is None:
            return None
        rule = Rule(reading.left, product, Use.CONVENTION, stated=relation(r"\propto", reading.left, product))
        return Reading(product, reading.right, (rule,))


def _unlikeness(reading: Reading) -> float:
    """The share of sub-terms that stand on one side only."""
    left, right = (set(side.walk()) for side in (reading.left, reading.right))
    return 2 * len(left ^ right) / len(left | right)


def _conventions(head: Head, reading: Reading, statement: Statement) -> Iterator[Rule]:
    if str(head[0]).startswith(r"\bar{"):
        for node in sorted(reading.left.free | reading.right.free, key=repr):
            trees = (reading.left, reading.right, *statement.trees)
            if family(node) == head and (mean := sample_mean(node, trees)):
                indices = frozenset(script for script in node.args if script.op is Op.SYMBOL)
                yield Rule(node, mean, Use.CONVENTION, variables=indices)
    if head[-1] != "()":
        return
    nodes = [*reading.left.walk(), *reading.right.walk()]
    variables = (n.args[1] for n in nodes if n.op is Op.PROBABILITY and n.args[1].op is Op.SYMBOL)
    variable = next(variables, ABSENT)
    for node in nodes:
        if node.op is Op.CALL and family(node) == head and (meaning := usual_meaning(node, variable)):
            yield Convention(node, meaning, Use.CONVENTION, variable=variable)
            return


def _equations(statement: Statement) -> Iterator[Node]:
    """The equations in `statement` that restrict its symbols without defining one."""
    if not statement.signs or statement.signs[-1].text not in words.EQUALS:
        return
    left, right = (side.tree for side in statement.sides[-2:])
    if len(statement.signs) > 1 and left.free and right.free:
        return
    if left and right and left.op is not Op.SYMBOL and not (is_name(left) and left.op is not Op.MOMENT):
        if not any(side.has(Op.OPAQUE, Op.ELLIPSIS, Op.INTEGRAL, Op.ANY_CONSTANT, Op.EXTREMUM) for side in (left, right)):
            yield relation("=", left, right)
