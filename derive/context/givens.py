"""Reads a formula that is given: its relations, ranges and laws.

Notes, the questions of `derive find` and the conditions of `derive.testing` are all read here.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.context.ellipses import close_ellipses
from derive.context.statements import Statement
from derive.expression.tree import (
    ABSENT,
    BAR,
    Node,
    Op,
    negate,
    number,
    relation,
    split_arguments,
    symbol,
)
from derive.tex import vocabulary as words

_SET = r"\{\}"


class Bound(NamedTuple):
    """`low` is below `high`, or at most `high` if the bound is closed."""

    low: Node
    high: Node
    is_closed: bool

    @property
    def relation(self) -> Node:
        return relation(r"\le" if self.is_closed else "<", self.low, self.high)


class StatedLaw(NamedTuple):
    r"""`variable \mid conditions \sim law`. A list `x_1, \dots, x_n` is one SEQUENCE."""

    variable: Node
    conditions: tuple[Node, ...]
    law: Node


def subjects_of(statement: Statement) -> list[Node]:
    r"""What a formula speaks of: the `a, b` of `a, b > 0`, and the `x` of `0 < x < 1`."""
    trees = [side.tree for side in (*statement.subjects, statement.sides[0])]
    if len(statement.sides) > 1 and not trees[-1].free and statement.signs[0].text in words.ORDERS:
        return [statement.sides[1].tree]
    if trees[-1].op is Op.TUPLE and trees[-1].name == _SET and not statement.signs:
        return list(trees[-1].args)
    return _with_lists(trees)


def subjects_in(statements: Sequence[Statement]) -> list[Node]:
    r"""Those of a whole formula, with a list `x_1, \dots, x_n` as one SEQUENCE."""
    return _with_lists([tree for statement in statements for tree in subjects_of(statement)])


def _with_lists(trees: list[Node]) -> list[Node]:
    if len(trees) < 3 or not any(tree.op is Op.ELLIPSIS for tree in trees):
        return trees
    return close_ellipses(list(map(_counted, trees)), Op.SEQUENCE)


def _counted(tree: Node) -> Node:
    """Among dots, a subscript counts, though the document may show no other index there."""
    if tree.op is not Op.LABEL:
        return tree.map(_counted)
    return (
        number(tree.name)
        if tree.name.isdigit()
        else symbol(tree.name)
        if len(tree.name) == 1
        else tree
    )


def relations(statement: Statement) -> Iterator[Node]:
    r"""Each relation, for each of its subjects. `k = 0, 1, \dots` is `k \in \{0, 1, \dots\}`."""
    trees = [side.tree for side in statement.sides]
    for place, sign in enumerate(statement.signs):
        right = trees[place + 1]
        subjects = [*(side.tree for side in statement.subjects), trees[0]]
        for left in [trees[place]] if place else _with_lists(subjects):
            if not (left and right):
                continue
            if _is_list(statement):
                items = (right, *(side.tree for side in statement.rest))
                yield relation(r"\in", left, Node(Op.TUPLE, items, _SET))
            else:
                yield relation(sign.text, left, right)


def _is_list(statement: Statement) -> bool:
    is_equation = [sign.text for sign in statement.signs] == ["="]
    return is_equation and bool(statement.rest) and statement.sides[0].tree.op is Op.SYMBOL


def bounds(given: Node) -> list[Bound]:
    r"""What a relation such as `x > 0`, `|r| < 1` or `p \in [0, 1)` says of the order of things."""
    left, right = given.args
    if given.name in words.ORDERS:
        low, high = (left, right) if given.name in ("<", r"\le") else (right, left)
        is_closed = given.name in (r"\le", r"\ge")
        if low.op is Op.BARS and low.args[0].op is Op.SYMBOL and high.op is Op.NUMBER:
            return [
                Bound(negate(high), low.args[0], is_closed),
                Bound(low.args[0], high, is_closed),
            ]
        return [Bound(low, high, is_closed)]
    if (
        given.name == r"\in"
        and right.op is Op.TUPLE
        and right.name != _SET
        and len(right.args) == 2
    ):
        low, high = right.args
        return [Bound(low, left, right.name[:1] == "["), Bound(left, high, right.name[-1:] == "]")]
    return []


def listed(given: Node) -> tuple[Node, ...]:
    r"""The items of `k \in \{0, 1, \dots, n\}`; none for any other relation."""
    collection = given.args[1]
    is_list = given.name == r"\in" and collection.op is Op.TUPLE and collection.name == _SET
    return collection.args if is_list else ()


def stated_law(given: Node) -> StatedLaw | None:
    if given.name != r"\sim":
        return None
    subject, law = given.args
    if subject.op is not Op.TUPLE or BAR not in subject.args:
        return StatedLaw(subject, (), law)
    variables, conditions = split_arguments(subject.args)
    return StatedLaw(next(iter(variables), ABSENT), tuple(conditions), law)


def member_of(subject: Node) -> Node:
    r"""The `x_i` that stands for a list `x_1, \dots, x_n`."""
    return subject.args[0] if subject.op is Op.SEQUENCE else subject
