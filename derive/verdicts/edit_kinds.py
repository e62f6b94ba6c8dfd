"""One edit of a tree, and what kind of slip it undoes."""

from __future__ import annotations

from typing import NamedTuple

from derive.expression import substitution
from derive.expression.tree import (
    Node,
)


class Edit(NamedTuple):
    """`new` in place of the very node `old`.

    An edit is `telling` if no substitution or constraint would have the same effect; dropping a
    term, for one, is what a constraint that makes it vanish would do too.
    """

    old: Node
    new: Node
    what: str
    rank: float
    telling: bool = True
    is_repeated: bool = False  # made wherever a part equal to `old` stands

    @property
    def takes_away(self) -> bool:
        """Whether it removes or rebuilds something, rather than mend a character or add one."""
        return self.what not in _MISTYPED and not self.what.startswith("a missing")

    def applied_to(self, tree: Node) -> Node:
        change = substitution.replace_equal if self.is_repeated else substitution.replace
        return change(tree, self.old, self.new)


SYMBOL, INDEX = "a symbol", "an index"
_MISTYPED = (
    SYMBOL,
    INDEX,
    "a sign",
    "a number",
    "the index of a sum",
    "the range of a sum",
    "an argument off by one",
    "the variable of an integral",
)
