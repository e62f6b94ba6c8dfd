"""Reads a formula that is given: its relations, ranges and laws.

Notes, the questions of `derive find` and the conditions of `derive.testing` are all read here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.context.ellipses import close_ellipses, shift
from derive.context.statements import Statement
from derive.expression.tree import (
    ABSENT,
    BAR,
    INFINITY,
    ONE,
    ZERO,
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
_FOR_ALL = re.compile(r"all|each|every")
_NUMBERS = re.compile(r"(?:\\mathbb\{([RZNS])\}|\\mathcal\{(R)\}|(R))(?:\^\{(\+)\})?")
# The sign that the mark on a set puts between 0 and a member.
_MARKS = {"": "", **dict.fromkeys(("+", "0", r"\ge0"), r"\le"), "++": "<", ">0": "<", "^+": "<"}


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


class NumberSet(NamedTuple):
    """`kind` is "real", "integer", "symmetric" or "definite". `bounds` are on the member."""

    kind: str
    bounds: tuple[Bound, ...] = ()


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


def stated_relations(statement: Statement) -> Iterator[Node]:
    r"""The relations of a given, which holds for all values of its indices.

    So the `n` of "for all n" is no subject and no value, and `x_1, \dots, x_N` is any `x_i`.
    """
    indices = quantified(statement)
    subjects, rest = (
        [side for side in sides if side.tree not in indices]
        for sides in (statement.subjects, statement.rest)
    )
    for given in relations(replace(statement, subjects=subjects, rest=rest)):
        left, right = given.args
        is_whole = left.op is Op.SEQUENCE and left.args[2] == ONE and left.args[3].op is Op.SYMBOL
        yield given.with_args([member_of(left), right]) if is_whole else given


def quantified(statement: Statement) -> set[Node]:
    r"""The `i` of `\forall i, x_i > 0` or of `x_i = 0 \text{ for all } i`."""
    first, rest = statement.sides[0].tree, statement.rest
    scripts = {n.name for s in first.find(Op.SYMBOL) for script in s.args for n in script.walk()}
    others = [side.tree for side in statement.subjects]
    if rest and all(side.tree.op is Op.SYMBOL for side in rest):
        if _FOR_ALL.search(statement.source.text, statement.sides[-1].span[1], rest[0].span[0]):
            scripts |= {side.tree.name for side in rest}
        others += [side.tree for side in rest]
    return {tree for tree in others if tree.op is Op.SYMBOL and tree.name in scripts}


def stated_laws(statement: Statement) -> list[StatedLaw]:
    r"""One for each subject of `x, y \mid z \sim law`. `x_{1:N}` is a list."""
    trees = [side.tree for side in (*statement.subjects, statement.sides[0])]
    parts = [part for tree in trees for part in unbarred(tree)]
    variables, conditions = split_arguments(parts)
    variables = [member for variable in variables for member in _unsliced(variable)]
    if any(variable.op is Op.ELLIPSIS for variable in variables):
        variables[-1] = _with_one_number(variables[-1], len(variables[0].args))
    law = statement.sides[-1].tree
    return [StatedLaw(variable, tuple(conditions), law) for variable in _with_lists(variables)]


def unbarred(tree: Node) -> tuple[Node, ...]:
    r"""The items of `x \mid a, b`, with the bar among them."""
    return tree.args if tree.op is Op.TUPLE and BAR in tree.args else (tree,)


def _unsliced(tree: Node) -> list[Node]:
    if tree.op is not Op.SYMBOL or not tree.args or tree.args[-1].op is not Op.SLICE:
        return [tree]
    first, last = (tree.with_args([*tree.args[:-1], end]) for end in tree.args[-1].args[:2])
    return [first, Node(Op.ELLIPSIS), last]


def _with_one_number(last: Node, scripts: int) -> Node:
    r"""The digits of `x_{10}` are read as two scripts, but `x_1, \dots` shows that it has one."""
    digits = last.args[scripts - 1 :]
    if len(digits) < 2 or not all(digit.name.isdigit() for digit in digits):
        return last
    return last.with_args([*last.args[: scripts - 1], number("".join(d.name for d in digits))])


def counted(given: Node) -> list[Bound]:
    r"""The ends of `k \in \{0, 1, \dots, n\}`; none unless it lists whole numbers in a row."""
    low = high = ABSENT
    is_open = False
    for item in listed(given):
        if item.op is Op.ELLIPSIS and low:
            is_open = True
            continue
        first, last = (item.args[2], item.args[3] or INFINITY) if _is_run(item) else (item, item)
        is_next = not low or is_open or shift(high, 1) == shift(first, 0)
        is_fraction = first.has(Op.DIV) or any("." in n.name for n in first.find(Op.NUMBER))
        if not is_next or is_fraction or first.op in (Op.ELLIPSIS, Op.SEQUENCE):
            return []
        low, high, is_open = low or first, last, False
    member, high = given.args[0], INFINITY if is_open else high
    return [Bound(low, member, True), Bound(member, high, high != INFINITY)] if low else []


def _is_run(item: Node) -> bool:
    return item.op is Op.SEQUENCE and item.args[0] == item.args[1] and bool(item.args[2])


def number_set(given: Node) -> NumberSet | None:
    r"""What `x \in \mathbb{R}_+` says of `x`, or the like with Z, N or the symmetric matrices."""
    member, collection = given.args
    found = _NUMBERS.fullmatch(collection.name) if collection.op is Op.SYMBOL else None
    if found is None or given.name != r"\in":
        return None
    mark = "^+" * bool(found[4]) + "".join(s.name for s in collection.args).replace(" ", "")
    if mark not in _MARKS:
        return None
    letter, sign = found[1] or "R", _MARKS[mark]
    if letter == "S":
        return NumberSet("definite" if mark else "symmetric")
    if letter == "R":
        return NumberSet("real", (Bound(ZERO, member, sign != "<"),) if mark else ())
    least = ONE if sign == "<" or mark == "+" else ZERO
    return NumberSet("integer", (Bound(least, member, True),) if mark or letter == "N" else ())
