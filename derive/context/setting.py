"""All that must be settled about a step's symbols before it can be evaluated."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

from derive.context.declarations import Declarations
from derive.context.dimensions import Dim, ShapeError
from derive.context.domains import (
    REAL,
    Domain,
    Family,
    family,
    family_of,
)
from derive.context.independence import Cast
from derive.context.kinds import Kind, infer_kinds
from derive.context.randomness import random_families
from derive.context.shapes import Shapes
from derive.context.step_domains import StepDomains
from derive.expression.names import letter, plain
from derive.expression.tree import Key, Node, Op, is_indexed

_EVENT_LETTERS = "ABCEH"
_JUMPS = frozenset({"max", "min", "sign", "floor", "ceil"})


class Setting:
    """The shapes, domains and random variables of `sides`, which have one shape.

    `companions` are the other sides of the chain: evidence of how the symbols are used.
    `extras` are further trees that will be evaluated, such as constraints.
    """

    def __init__(
        self,
        sides: Sequence[Node],
        declarations: Declarations,
        companions: Sequence[Node] = (),
        extras: Sequence[Node] = (),
    ) -> None:
        self.declarations = declarations
        self.trees = [*sides, *extras]
        self.free = frozenset[Node]().union(*(tree.free for tree in self.trees))
        self.predicates = [p for p in declarations.predicates if p.free <= self.free]
        self.has = Node(Op.TUPLE, tuple(self.trees)).has
        self.slots: dict[Key, Any] = {}  # what its evaluators have learnt of each symbol
        self.domain: Callable[[Family], Domain]
        self.domain = StepDomains(self.trees, companions, declarations).__getitem__
        self.random: set[Family] = set()
        if self.has(Op.MOMENT, Op.PROBABILITY):
            self.random = random_families(self.trees, companions, declarations, self.domain)
        self.shapes = self._find_shapes(sides, companions, extras)
        sizes = [member for member in self.free if self.domain(family(member)).kind == "size"]
        for size in sorted(sizes, key=repr):
            if not is_indexed(size.key):
                self.shapes.sized(size)

    @cached_property
    def free_indices(self) -> list[Family]:
        return sorted(f for f in set(map(family, self.free)) if self.domain(f).kind == "index")

    @cached_property
    def cast(self) -> Cast:
        return Cast(self.trees, self.random)

    @cached_property
    def named_events(self) -> set[tuple[str, bool]]:
        """The letters that name events, and whether with subscripts; others name variables."""
        joined = (
            n
            for tree in self.trees
            for n in tree.find(Op.LOGIC)
            if n.name != "and" or n.has(Op.SEQUENCE)
        )
        parts = (
            part.args[0] if part.op is Op.SEQUENCE else part for n in joined for part in n.args
        )
        found = {(letter(part.name), bool(part.args)) for part in parts if part.op is Op.SYMBOL}
        return found | {(name, False) for name in _EVENT_LETTERS}

    @cached_property
    def exclusions(self) -> list[Node]:
        """That no two events which are said to be disjoint both occur."""
        facts = (f for f in self.declarations.relations if f.name == "disjoint" and not f.is_denied)
        pairs = (pair for f in facts for pair in combinations((*f.variables, *f.others), 2))
        events = {m for m in self.free if (letter(m.name), bool(m.args)) in self.named_events}
        both = (Node(Op.LOGIC, pair, "and") for pair in pairs if events.issuperset(pair))
        return [Node(Op.LOGIC, (event,), "not") for event in both]

    @cached_property
    def is_ranged(self) -> bool:
        """Whether the text gives a range, and leaves no real symbol without one."""
        families, stated = set(map(family, self.free)), self.declarations.domains
        is_open = any(f not in stated and self.domain(f) == REAL for f in families)
        return not is_open and not families.isdisjoint(stated)

    @cached_property
    def subjects(self) -> set[Node]:
        """The symbols that stand alone as the variable of a density."""
        return {n.args[1] for tree in self.trees for n in tree.find(Op.PROBABILITY)}

    @cached_property
    def invertible(self) -> set[str]:
        """The unknown functions whose inverse the step uses."""
        heads = (n.args[0].name for tree in self.trees for n in tree.find(Op.CALL))
        return {plain(name).removesuffix("^{-1}") for name in heads if "^{-1}" in name}

    @cached_property
    def has_events(self) -> bool:
        """Whether a probability is that of an inequality."""
        return self.has(Op.PROBABILITY) and any(
            node.name not in ("=", r"\sim")
            for tree in self.trees
            for call in tree.find(Op.PROBABILITY)
            for node in call.find(Op.RELATION)
        )

    @cached_property
    def is_piecewise(self) -> bool:
        """Whether the sides could agree at a few points by luck."""
        domains = (self.domain(family(member)) for member in self.free)
        if (
            self.has(Op.CASES, Op.INDICATOR, Op.EXTREMUM)
            or self.has_events
            or any(d.values or d.kind == "one_hot" for d in domains)
        ):
            return True
        return any(n.name in _JUMPS for tree in self.trees for n in tree.find(Op.FUNCTION))

    def _find_shapes(
        self, sides: Sequence[Node], companions: Sequence[Node], extras: Sequence[Node]
    ) -> Shapes:
        declarations = self.declarations
        whole = Node(Op.RELATION, tuple(sides), "=") if len(sides) == 2 else sides[0]
        evidence = [whole, *extras, *companions]
        if declarations.kinds or declarations.used_kinds:
            try:
                known = declarations.used_kinds | declarations.kinds
                return self._unify(infer_kinds(evidence, known), whole, extras, companions)
            except ShapeError:
                pass  # the letter may have had another meaning earlier in the document
        return self._unify(infer_kinds(evidence, {}), whole, extras, companions)

    def _unify(
        self,
        kinds: dict[Key, Kind],
        whole: Node,
        extras: Sequence[Node],
        companions: Sequence[Node],
    ) -> Shapes:
        shapes = Shapes(kinds, self.declarations.dims, self.domain)
        for tree in (whole, *extras):
            shapes.of(tree)
        for companion in companions:
            for node in companion.find(Op.SUM, Op.PRODUCT) if shapes.ranges else ():
                if node.args[1].name in shapes.ranges:
                    shapes.note_range(node)
        shapes.link_entries()
        shapes.name_ranges(self.free)
        shapes.name_dimension(self.free)
        return shapes

    def simplex_length(self, key: Key) -> Dim | None:
        """The length over which the entries of `key` add up to one."""
        found = family_of(key)
        if length := self.domain(found).length:
            return self.shapes.sized(length)
        for other, (rows, columns) in self.shapes.symbols.items():
            if family_of(other) == found and (rows or columns):
                return columns or rows
        for tree in self.trees:
            for node in tree.walk():
                if (
                    node.op is Op.SYMBOL
                    and node.key == key
                    and node.args
                    and node.args[-1].name in self.shapes.ranges
                ):
                    return self.shapes.ranges[node.args[-1].name]
        return None
