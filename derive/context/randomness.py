"""Which symbols of a step are random variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from derive.context.domains import (
    Domain,
    Family,
    family,
)
from derive.expression.names import letter
from derive.expression.tree import (
    Node,
    Op,
    remembered,
    split_arguments,
)

if TYPE_CHECKING:
    from derive.context.declarations import Declarations

_RANDOM_LETTERS = frozenset({"X", "Y", "Z", r"\varepsilon", r"\epsilon"})
_COEFFICIENTS = frozenset({*"abcABC", r"\alpha", r"\beta", r"\mu", r"\sigma", r"\lambda"})


def is_coefficient(member: Node) -> bool:
    return letter(member.name) in _COEFFICIENTS


def random_families(
    trees: Sequence[Node],
    companions: Sequence[Node],
    declared: Declarations,
    domain: Callable[[Family], Domain],
) -> set[Family]:
    """A symbol is random if the text says so, or if it is only ever seen being averaged."""
    inside = {found for tree in trees for found, averaged in _uses(tree) if averaged}
    if not inside:
        return inside
    outside = {f for tree in (*trees, *companions) for f, averaged in _uses(tree) if not averaged}
    operands = [node.args[1] for tree in trees for node in tree.find(Op.MOMENT)]
    operands += [node.args[0] for tree in trees for node in tree.find(Op.STANDARDISED)]
    alone = {family(operand) for operand in operands if operand.op is Op.SYMBOL}
    coefficients = {found for found in inside - alone if letter(found[0]) in _COEFFICIENTS}
    if coefficients != inside:
        inside -= coefficients - declared.random
    return {
        found
        for found in inside
        if found in declared.random
        or (
            found not in declared.constant
            and domain(found).kind not in ("size", "index", "definite")
            and (found not in outside or _looks_random(found, declared))
        )
    }


def _looks_random(found: Family, declared: Declarations) -> bool:
    key = (found[0], *found[1:])
    is_array = key in declared.kinds or key in declared.used_kinds
    return letter(found[0]) in _RANDOM_LETTERS and not is_array and not declared.random


@remembered
def _uses(tree: Node) -> set[tuple[Family, bool]]:
    return set(_places(tree, averaged=False))


def _places(
    tree: Node, *, averaged: bool, bound: frozenset[Node] = frozenset()
) -> Iterator[tuple[Family, bool]]:
    """Each symbol in `tree`, and whether it stands where an average is taken."""
    if tree.op is Op.SYMBOL:
        if tree not in bound:
            yield family(tree), averaged
    elif tree.op is Op.STANDARDISED:
        yield family(tree.args[0]), True
        for moment in tree.args[1:]:
            yield from _places(moment, averaged=False, bound=bound)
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
