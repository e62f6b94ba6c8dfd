"""The domain of each symbol in one step, from convention, declarations and use."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.context.domains import (
    COUNT,
    INDEX,
    INTEGER,
    POSITIVE,
    REAL,
    SIZE,
    Domain,
    Family,
    conventional,
    family,
    hints,
)
from derive.context.notation import INDEX_LETTERS
from derive.expression.names import is_bold
from derive.expression.tree import COUNTER, RANGED, Node, Op
from derive.tex.vocabulary import ORDERS

if TYPE_CHECKING:
    from derive.context.declarations import Declarations


_OPEN_ENDS = (("K",), ("M",), ("T",))


def _overrules(
    declared: Domain, guessed: Domain, is_unbounded: bool, hinted: Domain | None
) -> bool:
    """Whether a stated range leaves no room for what convention and use suggest."""
    if is_unbounded:
        return not (hinted and hinted.is_discrete) and guessed.kind in ("real", "integer", "size")
    is_number = declared.kind == guessed.kind == "real"
    return is_number and not declared.low <= guessed.low < guessed.high <= declared.high


class StepDomains(dict[Family, Domain]):
    """A table that is filled as it is read. `companions` only add evidence of use."""

    def __init__(
        self, trees: Sequence[Node], companions: Sequence[Node], declarations: Declarations
    ) -> None:
        self.trees = trees
        self.declarations = declarations
        self._hinted: dict[Family, Domain] = {}
        for found, domain in hints([*companions, *trees]):
            earlier = self._hinted.get(found)
            self._hinted[found] = domain if earlier is None else earlier.meet(domain)

    def __missing__(self, found: Family) -> Domain:
        domain = self[found] = self._find_domain(found)
        return domain

    def _find_domain(self, found: Family) -> Domain:
        whole = tuple(part for part in found if part != COUNTER)
        domain = (
            self[whole]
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
        if self._counts(found):
            domain = INTEGER
        for other in (used, declared, hinted):
            domain = domain if other is None else domain.meet(other)
        if declared and _overrules(declared, domain, found in self.declarations.unbounded, hinted):
            return declared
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

    def _counts(self, found: Family) -> bool:
        """Whether it is a discrete variable in an inequality, or its bound: the two must tie."""
        for tree in self.trees:
            tests = (t for call in tree.find(Op.PROBABILITY) for t in call.find(Op.RELATION))
            for test in (test for test in tests if test.name in ORDERS):
                sides = [family(side) for side in test.args if side.op is Op.SYMBOL]
                if found in sides and any(map(self._is_discrete, sides)):
                    return True
        return False

    def _is_discrete(self, found: Family) -> bool:
        stated = self.declarations
        known = stated.domains.get(found) or stated.used_domains.get(found, REAL)
        return found in stated.having("discrete") or (known.is_discrete and found in stated.random)

    def _is_length(self, found: Family) -> bool:
        if (
            found in _OPEN_ENDS
            and self._is_open_end(found)
            and self._hinted.get(found, POSITIVE).high == math.inf
        ):
            return True
        if (
            found in (("D",), ("d",))
            and found not in self.declarations.sizes
            and self._hinted.get(found, POSITIVE) == POSITIVE
        ):
            return (
                not any(key[0] == found[0] for key in self.declarations.kinds)
                and self._has_arrays()
            )
        if found not in self.declarations.sizes or found in self.declarations.random:
            return False
        declared = self.declarations.domains.get(found, REAL)
        return min(declared.high, self._hinted.get(found, REAL).high) > 1

    def _index_or_size(self, found: Family) -> Domain:
        return INDEX if found == ("n",) and ("N",) in self._hinted else SIZE

    def _is_open_end(self, found: Family) -> bool:
        """Whether it is the K that a sum over k with no range is taken to reach."""
        sums = (
            n for tree in self.trees if tree.has(Op.SUM, Op.PRODUCT) for n in tree.find(*RANGED)
        )
        return any(not n.args[3] and n.args[1].name == found[0].lower() for n in sums)

    def _has_arrays(self) -> bool:
        return any(
            tree.has(Op.TRANSPOSE, Op.BARS) or any(is_bold(s.name) for s in tree.free)
            for tree in self.trees
        )
