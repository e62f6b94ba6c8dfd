"""Whether a symbol can take the values that bound it, which a domain does not say.

What is continuous and holds inside a range holds at its ends too. So the ends are left out, unless
the claim can jump there or a condition says that they belong.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from derive.context.domains import Domain, Family, conventional, family
from derive.context.givens import bounds
from derive.expression.tree import ZERO, Node, Op

_JUMPING_OPS = (Op.INDICATOR, Op.CASES, Op.LIMIT)
_JUMPING_FUNCTIONS = ("sign", "floor", "ceil", "atan2")


class Ends:
    def __init__(
        self,
        sides: Sequence[Node] = (),
        conditions: Sequence[Node] = (),
        closed: Iterable[Family] = (),
        *,
        strict: bool = False,
    ) -> None:
        """`closed` are the symbols that are declared to reach an end of their range."""
        stated = [bound for condition in conditions for bound in _bounds(condition)]
        self._weak = {found for found, _, is_strict in stated if not is_strict} | set(closed)
        self._strict = {(found, is_low) for found, is_low, is_strict in stated if is_strict}
        self.matter = strict or bool(self._weak) or any(map(_may_jump, sides))

    def are_reached(self, found: Family, domain: Domain) -> bool:
        if not self.matter or domain.kind == "definite":
            return False
        if found in self._weak:
            return True
        has_low = math.isfinite(domain.low) and domain.low != conventional(found).low
        ends = [True] * has_low + [False] * math.isfinite(domain.high)
        return any((found, is_low) not in self._strict for is_low in ends)


def _may_jump(tree: Node) -> bool:
    return (
        tree.has(*_JUMPING_OPS)
        or any(node.name in _JUMPING_FUNCTIONS for node in tree.find(Op.FUNCTION))
        or any(node.args[0] == ZERO for node in tree.find(Op.POW))
    )


def _bounds(condition: Node) -> Iterator[tuple[Family, bool, bool]]:
    """A symbol that a number bounds, whether from below, and whether strictly."""
    if condition.op is not Op.RELATION:
        return
    for low, high, is_closed in bounds(condition):
        for symbol, end, is_from_below in ((high, low, True), (low, high, False)):
            if symbol.op in (Op.SYMBOL, Op.CALL) and not end.free:
                yield family(symbol), is_from_below, not is_closed
