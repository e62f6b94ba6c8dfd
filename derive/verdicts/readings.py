"""The ways to read a step: as it stands, then with more and more of what the document has stated.

Every rule replaces equals by equals, so a step that holds under any reading follows from the text.
"""

from __future__ import annotations

import heapq
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.context.calculus import factorisations, likelihood_times_prior
from derive.context.conventions import usual_meaning
from derive.context.customs import Summed, customary_values, summed
from derive.context.domains import family
from derive.context.facts import is_name
from derive.context.kinds import Kind
from derive.context.matching import valued, variable_name
from derive.context.rules import Convention, Exactly, Head, Rule, Site, Use, head_of, nodes_by_head
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.expression.names import is_bold, letter, plain
from derive.expression.substitution import substitute
from derive.expression.tree import ABSENT, ZERO, Key, Node, Op, multiply, relation
from derive.tex import vocabulary as words

_REACH = {Use.DEFINITION: 80, Use.LAW: 80, Use.REVERSED: 20, Use.VALUE: 20, Use.TERM: 20}
_COST = {Use.DEFINITION: 0.3, Use.LAW: 0.3, Use.CONVENTION: 0.6, Use.REVERSED: 0.7, Use.VALUE: 0.8, Use.TERM: 0.4}
_RULES_PER_HEAD = 5
_MOST_READINGS = 16
_MOST_RULES = 8
_LAYERS = 5
_LARGEST_TREE = 1500
_TRANSPARENT = frozenset({Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.FUNCTION, Op.TRANSPOSE, Op.SUM})
_SIZE_LETTERS = frozenset("nNmMdDpkK")  # these may be the length of an array on the other side


@dataclass(frozen=True)
class Reading:
    left: Node
    right: Node
    rules: tuple[Rule, ...] = ()
    constraints: tuple[Node, ...] = ()
    flip: str = ""  # the notation that was given its less usual meaning
    follows: Statement | None = None  # the equation that the step was solved from

    @cached_property
    def quantities(self) -> tuple[set[Head], set[Head]]:
        return quantities(self.left), quantities(self.right)

    @cached_property
    def named(self) -> dict[Head, list[Node]]:
        """The distinct nodes that a rule might rewrite, by their heads."""
        return nodes_by_head((self.left, self.right))

    @cached_property
    def members(self) -> list[Summed]:
        return summed((self.left, self.right))

    @cached_property
    def imbalance(self) -> int:
        """How many quantities stand on one side only, and in no constraint."""
        left, right = self.quantities
        lonely = (left ^ right).difference(*map(quantities, self.constraints))
        unknown = sum(head[0] == "probability" for head in lonely)
        if self.left.has(Op.ANY_CONSTANT):  # what the left side alone has may be in the constant
            return len(lonely - left) + 2 * unknown
        return len(lonely)

    @cached_property
    def is_hopeless(self) -> bool:
        """Whether a symbol stands just once in all, in a place where it cannot fail to matter."""
        left, right = self.quantities
        if left == right or self.left.has(Op.ANY_CONSTANT) or self.right.has(Op.ANY_CONSTANT):
            return False
        counts = Counter(plain(n.name) for side in (self.left, self.right) for n in side.walk() if n.op is Op.SYMBOL)
        exposed = (node for side in (self.left, self.right) for node in _exposed(side))
        return any(counts[plain(n.name)] == 1 and n.name not in _SIZE_LETTERS for n in exposed)

    def rewritten(self, rule: Rule, site: Site) -> Reading | None:
        left, right = rule.apply(self.left, site), rule.apply(self.right, site)
        if (left is self.left and right is self.right) or left.size + right.size > _LARGEST_TREE:
            return None
        return replace(self, left=left, right=right, rules=(*self.rules, rule))


def _exposed(tree: Node) -> Iterator[Node]:
    if tree.op is Op.SYMBOL:
        yield tree
    elif tree.op in _TRANSPARENT and not any(arg == ZERO or arg.op is Op.SPECIAL for arg in tree.args):
        for arg in tree.args[: 1 if tree.op is Op.SUM else None]:
            yield from _exposed(arg)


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
        self.site = Site(scope.subjects, self._is_array, self._reparametrised)
        self.excluded: set[Rule] = set()
        self._near: dict[Head, list[Rule]] = {}
        for rule in scope.rules_from(statement) if ahead and len(statement.signs) > 1 else ():
            if rule.variables and rule.pattern.op is Op.SYMBOL and rule.use is Use.DEFINITION and rule.replacement is statement.sides[1].tree:
                for head in rule.heads:  # a chain may use its own first line at another index
                    self._near.setdefault(head, []).append(rule)
        for other in (*self.cited, *self.later):
            for rule in reversed(scope.rules_from(other)):
                if other in self.cited or rule.use is not Use.TERM:
                    for head in rule.heads:
                        self._near.setdefault(head, []).append(rule)

    def _is_array(self, key: Key) -> bool:
        declared = self.scope.declarations
        kind = declared.kinds.get(key) or declared.used_kinds.get(key)
        return is_bold(key[0]) or kind not in (None, Kind.SCALAR)

    def _reparametrised(self, first: Node, second: Node) -> set[str]:
        """The letters of the conditions of two densities, if one set is defined from the other."""
        ours, theirs = ({n: v for n, v in valued(p)[2] if v.op is Op.SYMBOL} for p in (first, second))
        for name in theirs.keys() - ours.keys():
            for rule in self.scope.rules_for(family(theirs[name])):
                if {variable_name(s) for s in rule.replacement.free} & (ours.keys() - theirs.keys()):
                    return set(ours) | set(theirs)
        return set()

    def rules_for(self, head: Head) -> list[Rule]:
        earlier = [rule for rule in self.scope.rules_for(head) if self._is_in_reach(rule)]
        found = dict.fromkeys((*self._near.get(head, ()), *sorted(earlier, key=lambda r: r.use > Use.LAW)))
        kept = (rule for rule in found if rule not in self.excluded)
        return [form for rule in kept for form in (rule.literal, rule) if form is not None]

    def _is_in_reach(self, rule: Rule) -> bool:
        source = rule.statement
        if source is None or source in self.scope.assumed:
            return True
        if rule.use is Use.VALUE and source.section != self.statement.section:
            return False
        return self.statement.number - source.number <= _REACH[rule.use]

    def _conventions(self, head: Head, reading: Reading) -> Iterator[Rule]:
        """What custom, or the rules of probability, would put for the nodes that have `head`."""
        trees = (reading.left, reading.right, *self.statement.trees)
        for node in reading.named.get(head, ())[:2]:
            if node.op is Op.CALL:
                calls = (n for nodes in reading.named.values() for n in nodes if n.op is Op.PROBABILITY)
                variable = next((n.args[1] for n in calls if n.args[1].op is Op.SYMBOL), ABSENT)
                if meaning := usual_meaning(node, variable):
                    yield Convention(node, meaning, Use.CONVENTION, variable=variable)
                    return
            elif node.op is Op.SYMBOL:
                indices = frozenset(script for script in node.args if script.op is Op.SYMBOL)
                for value in customary_values(node, trees, reading.members or self._members):
                    yield Rule(node, value, Use.CONVENTION, variables=indices)
            elif node.op is Op.PROBABILITY:
                for value in factorisations(node, self._stated, reading.members or self._members):
                    if value not in (reading.left, reading.right) or self.scope.declarations.independent:
                        yield Exactly(node, value, Use.CONVENTION)

    @cached_property
    def _members(self) -> list[Summed]:
        return summed([tree for s in (self.statement, *self.later) for tree in s.trees])

    def _stated(self, variable: Node) -> frozenset[Node] | None:
        rules = self.rules_for(("probability", "p", variable_name(variable)))
        rules = [rule for rule in rules if rule.use <= Use.LAW and not rule.replacement.has(Op.PROBABILITY)]
        return rules[0].replacement.free if rules else None

    def _remoteness(self, rule: Rule) -> float:
        source = rule.statement
        if source is None or source in self.scope.assumed:
            return 0
        return 0.5 * (source.section != self.statement.section) + abs(self.statement.number - source.number) / 100

    def _steps(self, reading: Reading, written: set[Head]) -> Iterator[tuple[float, Reading]]:
        """The readings that one more rule gives, each with the cost of that rule.

        `written` holds the quantities on the right side as the author wrote it.
        """
        left, right = reading.quantities
        shorter = left if reading.left.size <= 2 * reading.right.size else set()
        shorter = shorter | (right if reading.right.size <= 2 * reading.left.size else set())
        tried = {rule for rule in reading.rules if _is_spent(rule, reading)}
        for head in reading.named:
            rank = 0
            for rule in (*self.rules_for(head), *self._conventions(head, reading)):
                # A value from another case could make any step true, unless the symbol vanishes.
                if rule in tried or (rule.use is Use.VALUE and head in written and rule.statement not in self.cited):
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
        seen = {(start.left, start.right)}
        for _ in range(_MOST_READINGS):
            if not queue:
                return
            _, _, spent, reading = heapq.heappop(queue)
            if reading is not start:
                yield reading
            if len(reading.rules) < _MOST_RULES:
                for cost, following in self._steps(reading, start.quantities[1]):
                    if (following.left, following.right) not in seen:
                        seen.add((following.left, following.right))
                        priority = 0.5 * following.imbalance + _unlikeness(following) + spent + cost
                        heapq.heappush(queue, (priority, next(order), spent + max(cost, 0.05), following))
        yield from self._expansions(start, Use.DEFINITION, Use.LAW, Use.CONVENTION, lonely=True)
        yield from self._expansions(start, Use.DEFINITION, Use.LAW, Use.CONVENTION)
        yield from self._expansions(start, Use.CONVENTION)
        yield from self._expansions(start, Use.LAW)

    def _expansions(self, reading: Reading, *uses: Use, lonely: bool = False) -> Iterator[Reading]:
        """`reading` with the latest definitions put in, layer by layer.

        With `lonely`, only of what stands on one side; otherwise of all that was defined nearby.
        """
        for _ in range(_LAYERS):
            before = reading
            left, right = before.quantities
            for head in before.named:
                is_lonely = head not in left or head not in right
                if lonely and not is_lonely:
                    continue
                for rule in (*self.rules_for(head), *self._conventions(head, reading)):
                    is_near = is_lonely or self._remoteness(rule) < 0.5
                    if rule.use in uses and is_near and not _is_spent(rule, reading) and not _undoes(rule, reading):
                        if (following := reading.rewritten(rule, self.site)) is not None:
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
        if product is None or self._stated(product.args[1].args[1]) is None:
            return None
        scaled = multiply(Node(Op.ANY_CONSTANT), product)
        stated = relation(r"\propto", reading.left, product)
        return reading.rewritten(Exactly(reading.left, scaled, Use.CONVENTION, stated=stated), self.site)

    def following(self, reading: Reading) -> Iterator[Reading]:
        """`reading` in models that satisfy the equation before it, from which it may be solved."""
        previous = self.scope.equations[-1] if self.scope.equations else None
        statement = self.statement
        if previous is None or previous.signs[-1].text != "=" or len(statement.signs) > 1:
            return
        left, right = (side.tree for side in previous.sides[-2:])
        is_solved = evidence_of_solving(previous, statement)
        if not (left and right and is_solved) or left.has(Op.OPAQUE) or right.has(Op.OPAQUE):
            return
        # The solution often gets a hat, a star or a subscript that the unknown did not have.
        equation = relation("=", left, right)
        new = (reading.left.free | reading.right.free) - equation.free
        names = {old: s for old in equation.free for s in new if _is_estimate(s, old)}
        equation = substitute(equation, names)
        yield replace(reading, constraints=(equation,), follows=previous)
        for expanded in self._expansions(Reading(*equation.args), Use.DEFINITION, Use.CONVENTION):
            solved = substitute(relation("=", expanded.left, expanded.right), names)
            yield replace(reading, constraints=(solved,), follows=previous)


def evidence_of_solving(previous: Statement, statement: Statement) -> bool:
    if statement.chain.role == "consequence":
        return previous.formula is statement.formula or statement.formula.display
    is_condition = not is_name(previous.sides[-2].tree) or previous.sides[-1].tree == ZERO
    if statement.chain.role != "claim" or not is_condition:
        return False
    if previous.formula is statement.formula:
        return previous.chain.row < statement.chain.row and (len(previous.signs) == 1 or previous.sides[-1].tree == ZERO)
    return previous.sides[-1].tree == ZERO and statement.formula.display and previous.section == statement.section


def _is_estimate(estimate: Node, unknown: Node) -> bool:
    if letter(estimate.name) != letter(unknown.name) or plain(unknown.name) != letter(unknown.name):
        return False
    marks = [s for s in estimate.args if s not in unknown.args]
    is_marked = "hat" in estimate.name or "^" in estimate.name or any(len(s.name) > 1 for s in marks)
    return is_marked and all(s in estimate.args for s in unknown.args)


def _is_spent(rule: Rule, reading: Reading) -> bool:
    """A plain definition may be needed again, when another brings its symbol back."""
    is_plain = rule.use is Use.DEFINITION and rule.pattern.op is Op.SYMBOL and not rule.needs <= rule.replacement.marks
    is_block = rule.use is Use.DEFINITION and rule.replacement.op is Op.MATRIX
    return reading.rules.count(rule) >= (2 if is_plain or is_block else 1)


def _undoes(rule: Rule, reading: Reading) -> bool:
    """Whether `rule` would bring back what a rule in use took away, by the way that it came."""
    return any(
        (used.statement is rule.statement and used.pattern == rule.replacement)
        or (rule.pattern in used.replacement.free and used.pattern in rule.replacement.free)
        for used in reading.rules
    )


def _unlikeness(reading: Reading) -> float:
    """The share of sub-terms that stand on one side only."""
    left, right = (set(side.walk()) for side in (reading.left, reading.right))
    return 2 * len(left ^ right) / len(left | right)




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
