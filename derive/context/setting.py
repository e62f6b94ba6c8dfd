"""All that must be settled about a step's symbols before it can be evaluated."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from derive.context.dimensions import Dim, ShapeError
from derive.context.domains import (
    COUNT,
    INDEX,
    POSITIVE,
    REAL,
    SIZE,
    Domain,
    Family,
    conventional,
    family,
    family_of,
    hints,
)
from derive.context.kinds import Kind, infer_kinds
from derive.context.notation import INDEX_LETTERS
from derive.context.shapes import Shapes
from derive.expression.names import is_bold, letter, plain
from derive.expression.tree import COUNTER, RANGED, Key, Node, Op, is_indexed, split_arguments

_RANDOM_LETTERS = frozenset({"X", "Y", "Z", r"\varepsilon", r"\epsilon"})
_COEFFICIENTS = frozenset({*"abcABC", r"\alpha", r"\beta", r"\mu", r"\sigma", r"\lambda"})
_PIECEWISE = frozenset({Op.CASES, Op.INDICATOR, Op.EXTREMUM})
_JUMPS = frozenset({"max", "min", "sign", "floor", "ceil"})


@dataclass
class Declarations:
    """What a document has said of its symbols so far, and what their use has shown."""

    kinds: dict[Key, Kind] = field(default_factory=dict)
    dims: dict[Key, tuple[Node, Node]] = field(default_factory=dict)
    domains: dict[Family, Domain] = field(default_factory=dict)
    predicates: list[Node] = field(default_factory=list)
    random: set[Family] = field(default_factory=set)
    constant: set[Family] = field(default_factory=set)
    sizes: set[Family] = field(default_factory=set)  # symbols that give the length of an array
    independent: bool = False
    increasing: bool = False  # the text speaks of an increasing function
    used_kinds: dict[Key, Kind] = field(default_factory=dict)
    used_domains: dict[Family, Domain] = field(default_factory=dict)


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
        self.ops = frozenset[object]().union(*(tree.marks for tree in self.trees))
        self.slots: dict[
            int, Any
        ] = {}  # for evaluators, which share what they learn of each symbol
        self._domains: dict[Family, Domain] = {}
        self._hinted: dict[Family, Domain] = {}
        for found, domain in hints([*companions, *self.trees]):
            self._hinted[found] = self._hinted.get(found, REAL).meet(domain)
        self.random = self._find_random(companions) if self.is_probabilistic else set()
        self.shapes = self._find_shapes(sides, companions, extras)
        for member in sorted(self.free, key=repr):
            if self.domain(family(member)).kind == "size" and not is_indexed(member.key):
                self.shapes.sized(member)

    @cached_property
    def is_probabilistic(self) -> bool:
        return Op.MOMENT in self.ops or Op.PROBABILITY in self.ops

    @cached_property
    def _open_ranges(self) -> set[Family]:
        """The K that a sum over k with no range is taken to reach."""
        sums = (
            n
            for tree in self.trees
            if tree.has(Op.SUM, Op.PRODUCT)
            for n in tree.walk()
            if n.op in RANGED
        )
        return {
            (n.args[1].name.upper(),)
            for n in sums
            if not n.args[3] and n.args[1].name in ("k", "m", "t")
        }

    @cached_property
    def _has_arrays(self) -> bool:
        return (
            Op.TRANSPOSE in self.ops
            or Op.BARS in self.ops
            or any(is_bold(s.name) for s in self.free)
        )

    @cached_property
    def subjects(self) -> set[Node]:
        """The symbols that stand alone as the variable of a density."""
        return {n.args[1] for tree in self.trees for n in tree.walk() if n.op is Op.PROBABILITY}

    @cached_property
    def invertible(self) -> set[str]:
        """The unknown functions whose inverse the step uses."""
        heads = (n.args[0].name for tree in self.trees for n in tree.walk() if n.op is Op.CALL)
        return {plain(name).removesuffix("^{-1}") for name in heads if "^{-1}" in name}

    @cached_property
    def has_events(self) -> bool:
        """Whether a probability is that of an inequality."""
        return Op.PROBABILITY in self.ops and any(
            node.op is Op.RELATION and node.name not in ("=", r"\sim")
            for tree in self.trees
            for call in tree.walk()
            if call.op is Op.PROBABILITY
            for node in call.walk()
        )

    @cached_property
    def is_piecewise(self) -> bool:
        """Whether the sides could agree at a few points by luck."""
        domains = (self.domain(family(member)) for member in self.free)
        if (
            self.ops & _PIECEWISE
            or self.has_events
            or any(d.values or d.kind == "one_hot" for d in domains)
        ):
            return True
        return Op.FUNCTION in self.ops and any(
            n.op is Op.FUNCTION and n.name in _JUMPS for t in self.trees for n in t.walk()
        )

    def domain(self, found: Family) -> Domain:
        if found not in self._domains:
            self._domains[found] = self._find_domain(found)
        return self._domains[found]

    def _find_domain(self, found: Family) -> Domain:
        whole = tuple(part for part in found if part != COUNTER)
        domain = (
            self.domain(whole)
            if whole != found
            else SIZE
            if self._is_length(found)
            else conventional(found)
        )
        hinted = self._hinted.get(found)
        if hinted is not None and hinted.kind == "index":
            return (
                INDEX
                if found[0] in INDEX_LETTERS or domain is not SIZE
                else self._index_or_size(found)
            )
        used = self.declarations.used_domains.get(found)
        declared = self.declarations.domains.get(found)
        for other in (used, declared, hinted):
            domain = domain if other is None else domain.meet(other)
        if declared and declared.values:
            return declared
        if (
            domain.kind == "integer"
            and found[0] in INDEX_LETTERS
            and domain == COUNT
            and not hinted
        ):
            return INDEX
        return domain

    def _is_length(self, found: Family) -> bool:
        if found in self._open_ranges and self._hinted.get(found, POSITIVE).high == math.inf:
            return True
        if (
            found in (("D",), ("d",))
            and found not in self.declarations.sizes
            and self._hinted.get(found, POSITIVE) == POSITIVE
        ):
            return (
                not any(key[0] == found[0] for key in self.declarations.kinds) and self._has_arrays
            )
        if found not in self.declarations.sizes or found in self.declarations.random:
            return False
        declared = self.declarations.domains.get(found, REAL)
        return min(declared.high, self._hinted.get(found, REAL).high) > 1

    def _index_or_size(self, found: Family) -> Domain:
        return INDEX if found == ("n",) and ("N",) in self._hinted else SIZE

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
            for node in companion.walk():
                if node.op in (Op.SUM, Op.PRODUCT) and node.args[1].name in shapes.ranges:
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

    def _find_random(self, companions: Sequence[Node]) -> set[Family]:
        """A symbol is random if the text says so, or if it is only ever seen being averaged."""
        inside: set[Family] = set()
        outside: set[Family] = set()
        for tree in self.trees:
            for found, averaged in _places(tree, averaged=False):
                (inside if averaged else outside).add(found)
        for tree in companions:
            outside.update(
                found for found, averaged in _places(tree, averaged=False) if not averaged
            )
        declared = self.declarations
        alone = {
            family(node.args[1])
            for tree in self.trees
            for node in tree.walk()
            if node.op is Op.MOMENT and node.args[1].op is Op.SYMBOL
        }
        coefficients = {found for found in inside - alone if letter(found[0]) in _COEFFICIENTS}
        if coefficients != inside:
            inside -= coefficients - declared.random
        return {
            found
            for found in inside
            if found in declared.random
            or (
                found not in declared.constant
                and self.domain(found).kind not in ("size", "index", "definite")
                and (found not in outside or self._looks_random(found))
            )
        }

    def _looks_random(self, found: Family) -> bool:
        key = (found[0], *found[1:])
        is_array = key in self.declarations.kinds or key in self.declarations.used_kinds
        return letter(found[0]) in _RANDOM_LETTERS and not is_array and not self.declarations.random


def _places(
    tree: Node, *, averaged: bool, bound: frozenset[Node] = frozenset()
) -> Iterator[tuple[Family, bool]]:
    """Each symbol in `tree`, and whether it stands where an average is taken."""
    if tree.op is Op.SYMBOL:
        if tree not in bound:
            yield family(tree), averaged
    elif tree.op is Op.MOMENT:
        operands, conditions = split_arguments(tree.args[1:])
        for operand in operands:
            yield from _places(operand, averaged=True, bound=bound)
        for condition in conditions:
            if condition.op is Op.RELATION:
                yield from _places(condition.args[1], averaged=averaged, bound=bound)
            else:
                yield from _places(condition, averaged=True, bound=bound)
        for law in tree.args[0].walk():
            if law.op is Op.DENSITY:
                for parameter in law.args[1:]:
                    yield from _places(parameter, averaged=False, bound=bound)
    elif tree.op is Op.PROBABILITY:
        for item in tree.args[1:]:
            if item.op in (Op.RELATION, Op.LOGIC):
                for member in item.free - bound:
                    yield family(member), letter(member.name).isupper() or member == item.args[0]
            else:
                yield from _places(item, averaged=averaged, bound=bound)
    else:
        inner = bound.union(tree.bound) if tree.bound else bound
        for arg in tree.args[1:] if tree.op is Op.CALL else tree.args:
            yield from _places(arg, averaged=averaged, bound=inner)
