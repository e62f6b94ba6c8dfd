"""What a document says of its symbols: who owns it, where it came from and how far it holds."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from derive.context.discourse import Situation
from derive.context.domains import Domain
from derive.expression.tree import Node

if TYPE_CHECKING:
    from derive.context.statements import Statement


class Origin(IntEnum):
    """Where two facts conflict, the higher wins, and of equals the later."""

    WORDS = 0
    FORMULA = 1
    DIRECTIVE = 2


@dataclass(frozen=True, eq=False)
class Fact:
    """`name` is that of a property, or one that only formulas give:

    - "shape": `details` are the rows and columns;
    - "range": the variable lies in `domain`, and reaches the ends in `details`;
    - "condition": `details` is a relation that the variables satisfy;
    - "law": the variable is random, and `details` is its law.

    An independence may set its variables apart from `others`, and be `given` some more.
    """

    name: str
    variables: tuple[Node, ...]
    origin: Origin
    situation: Situation
    details: tuple[Node, ...] = ()
    domain: Domain | None = None
    others: tuple[Node, ...] = ()
    given: tuple[Node, ...] = ()
    manner: str = ""  # of an independence: "pairwise" or "conditionally"
    is_of_sample: bool = False  # said of "the observations", with no symbol
    is_denied: bool = False
    statement: Statement | None = None  # the formula that gave it, which it must not confirm
