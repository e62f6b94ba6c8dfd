"""One way to read a step: its sides after some rules, and the equations that its models obey."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from derive.context.customs import Summed, has_custom, summed
from derive.context.domains import family
from derive.context.rules import Head, Rule, Site, head_of, heads_in
from derive.context.statements import Statement
from derive.expression.names import plain
from derive.expression.tree import CALLS, ZERO, Node, Op, remembered

_LARGEST_TREE = 1500
_LAW = ""  # among names, any average or probability

_TRANSPARENT = frozenset({Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.FUNCTION, Op.TRANSPOSE})

_SIZE_LETTERS = frozenset("nNmMdDpkK")  # these may be the length of an array on the other side


@dataclass(unsafe_hash=True)  # never changed; a frozen one takes longer to make
class Reading:
    left: Node
    right: Node
    rules: tuple[Rule, ...] = ()
    constraints: tuple[Node, ...] = ()
    flip: str = ""  # the notation that was given its less usual meaning
    follows: Statement | None = None  # the equation that the step was solved from

    @property
    def quantities(self) -> tuple[set[Head], set[Head]]:
        return quantities(self.left), quantities(self.right)

    @property
    def heads(self) -> dict[Head, None]:
        return heads_in((self.left, self.right))

    @cached_property
    def customary(self) -> dict[Head, list[Node]]:
        """By head, the first two distinct nodes to which custom may give a meaning."""
        found: dict[Head, list[Node]] = {}
        for side in (self.left, self.right):
            for node in _customary(side):
                if len(nodes := found.setdefault(head_of(node), [])) < 2 and node not in nodes:
                    nodes.append(node)
        return found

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
        """Whether a symbol or an unknown density stands just once, where it must matter."""
        left, right = self.quantities
        if left == right or self.left.has(Op.ANY_CONSTANT) or self.right.has(Op.ANY_CONSTANT):
            return False
        for own, other in ((self.left, self.right), (self.right, self.left)):
            for name in _exposed_once(own):
                if name not in _names(other) and (name != _LAW or self.imbalance > 1):
                    return True
        return False

    @property
    def is_unrelated(self) -> bool:
        """Whether several quantities would have to cancel at once, in ways that do not happen."""
        left, right = self.quantities
        if self.imbalance < 3 or self.left.has(Op.ANY_CONSTANT) or self.right.has(Op.ANY_CONSTANT):
            return False
        for own, other in ((self.left, self.right), (self.right, self.left)):
            is_formula = other.free and not other.has(Op.MOMENT, Op.PROBABILITY)
            if is_formula and own.has(Op.PROBABILITY):
                return True
        fewer, more = sorted(sum(map(_is_value, heads)) for heads in (left - right, right - left))
        return fewer > 0 and more > 2

    def lone_calls(self) -> list[Node]:
        """The unknown functions that are called just once, so that nothing can cancel them."""
        sides = self.left, self.right
        calls = [node for side in sides for node in side.find(Op.CALL)]
        if not calls or any(side.has(Op.ANY_CONSTANT, Op.EXTREMUM) for side in sides):
            return []
        if any(ZERO in node.args for side in sides for node in side.find(Op.MUL)):
            return []
        names = [plain(call.args[0].name).removesuffix("^{-1}") for call in calls]
        return [call for call, name in zip(calls, names, strict=True) if names.count(name) == 1]

    def rewritten(self, rule: Rule, site: Site) -> Reading | None:
        left, right = rule.apply(self.left, site), rule.apply(self.right, site)
        if (left is self.left and right is self.right) or left.size + right.size > _LARGEST_TREE:
            return None
        return Reading(left, right, (*self.rules, rule), self.constraints, self.flip, self.follows)


def _is_value(head: Head) -> bool:
    name = head[0]
    return isinstance(name, str) and name not in ("probability", "event", *_SIZE_LETTERS)


def _customary(tree: Node) -> list[Node]:
    is_own = tree.op in CALLS or (tree.op is Op.SYMBOL and has_custom(tree.name))
    below = _customary_below(tree) if tree.args else []
    return [tree, *below] if is_own else below


@remembered
def _customary_below(tree: Node) -> list[Node]:
    parts = tree.args[1:] if tree.op in CALLS else tree.args
    return list({node.digest: node for part in parts for node in _customary(part)}.values())


@remembered
def _names(tree: Node) -> Counter[str]:
    """How often each symbol stands in `tree`, and how many averages and probabilities do."""
    nodes = tree.find(Op.SYMBOL, Op.PROBABILITY, Op.MOMENT)
    return Counter([plain(node.name) if node.op is Op.SYMBOL else _LAW for node in nodes])


@remembered
def _exposed_once(tree: Node) -> list[str]:
    found, stack = [], [(tree, True)]
    while stack:
        node, laws_count = stack.pop()
        if node.op is Op.SYMBOL:
            found += [plain(node.name)] if node.name not in _SIZE_LETTERS else []
        elif node.op is Op.PROBABILITY:
            found += [_LAW] if laws_count and not node.has(Op.RELATION) else []
        elif node.op is Op.SUM:  # a probability may add up to one
            stack += [(node.args[0], False)] if node.has(Op.PROBABILITY) or _is_open(node) else []
        elif node.op in _TRANSPARENT and _is_open(node):
            stack += [(arg, laws_count) for arg in node.args]
    return [name for name in found if _names(tree)[name] == 1]


def _is_open(tree: Node) -> bool:
    """Whether no operand is one that could make another vanish."""
    if not tree.has(Op.SPECIAL, Op.NUMBER):
        return True
    return not any(a.op is Op.SPECIAL or (a.op is Op.NUMBER and a == ZERO) for a in tree.args)


@remembered
def quantities(tree: Node) -> set[Head]:
    """The symbols, unknown functions and probabilities that a value depends on; not indices."""
    scripts = tree.subscripts
    found: set[Head] = {
        family(member) for member in tree.free if member not in scripts or member.name.isupper()
    }
    for node in tree.find(Op.CALL, Op.PROBABILITY, Op.MOMENT):
        if node.op is Op.CALL:
            found.add(family(node))
        elif node.op is Op.PROBABILITY:
            found.add(head_of(node))
        elif not node.args[0].has(Op.RELATION):
            found.add((Op.MOMENT,))
    return found


def unlikeness(reading: Reading) -> float:
    """The share of sub-terms that stand on one side only."""
    left, right = _digests(reading.left), _digests(reading.right)
    shared, total = len(left & right), len(left) + len(right)
    return 2 * (total - 2 * shared) / (total - shared)


@remembered
def _digests(tree: Node) -> set[int]:
    return {node.digest for node in tree.walk()}
