"""Proves that two trees are equal, proportional, a constant apart or in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from derive.context.setting import Setting
from derive.expression.tree import Node
from derive.symbolic.conversion import from_sympy, to_sympy

__all__ = ["Proof", "from_sympy", "prove", "to_sympy"]


@dataclass(frozen=True)
class Proof:
    level: Literal["proved", "small-sizes", "none"]
    rules: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()


def prove(
    left: Node,
    right: Node,
    setting: Setting,
    *,
    form: str = "equal",
    variables: Sequence[Node] = (),
    lemmas: Sequence[tuple[Node, Node]] = (),
    conditions: Sequence[Node] = (),
    seconds: float = 2.0,
) -> Proof:
    """So far, only sides that are written alike are proved."""
    return Proof("proved" if left == right else "none")
