"""What a relation sign claims of its two sides."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from derive.context.domains import Family, family
from derive.context.equations import antiderivative
from derive.expression.substitution import substitute
from derive.expression.tree import ZERO, Node, Op, add, multiply, negate, split_arguments
from derive.tex import vocabulary as words

_CONSTANT_LETTERS = frozenset({"C", r"\mathcal{C}"})


class Form(Enum):
    EQUAL = "equal"
    PROPORTIONAL = "proportional"
    OFFSET = "equal up to a constant"
    ORDER = "ordered"  # left is at most right
    MAXIMISER = "maximised at the same point"


class Claim(NamedTuple):
    """`interest` holds choices of variables in which a ratio or a difference may be constant."""

    form: Form
    left: Node
    right: Node
    interest: tuple[frozenset[Family], ...] = ()
    is_stated: bool = False  # the text names the variables, so no others are tried
    is_strict: bool = False  # of an inequality
    is_approximate: bool = False  # so a whole number may be a rounded one


def make_claim(sign: str, left: Node, right: Node, subject: Node | None = None) -> Claim:
    """`subject` is the first side of the chain, which may show what the variables are."""
    if sign in words.ORDERS:
        low, high = (left, right) if sign in ("<", r"\le") else (right, left)
        return Claim(Form.ORDER, low, high, is_strict=sign in ("<", ">"))
    is_problem = (
        left.op is right.op is Op.EXTREMUM
        and left.name != right.name
        and left.args[1]
        and right.args[1]
    )
    if (is_problem or (_is_maximiser(left) and _is_maximiser(right))) and _one_set(left, right):
        return _maximisers(left, right)
    if antiderivative(left, right):
        return Claim(
            Form.EQUAL,
            left.args[0],
            Node(Op.DERIVATIVE, (_without_constant(right, left), left.args[1])),
        )
    bare = _without_constant(left, right), _without_constant(right, left)
    if bare == (left, right) and sign != r"\propto":
        return Claim(Form.EQUAL, left, right, is_approximate=sign == r"\approx")
    interest = _interest(subject or left)
    if bare != (left, right):
        is_factor = any(
            side.op is Op.MUL for side, b in zip((left, right), bare, strict=True) if side != b
        )
        return Claim(Form.PROPORTIONAL if is_factor else Form.OFFSET, *bare, interest)
    # On the log scale, authors write "proportional" for "equal up to a constant".
    return Claim(Form.OFFSET if _is_log_scale(left) else Form.PROPORTIONAL, left, right, interest)


def _is_log_scale(tree: Node) -> bool:
    if tree.op in (Op.ADD, Op.NEG, Op.SUM):
        return any(map(_is_log_scale, tree.args))
    factors = tree.args if tree.op is Op.MUL else (tree,)
    return any(factor.op is Op.FUNCTION and factor.name == "log" for factor in factors)


def _is_maximiser(tree: Node) -> bool:
    return tree.op is Op.EXTREMUM and tree.name.startswith("arg")


def _one_set(left: Node, right: Node) -> bool:
    """Whether two optima range over the same values; a set that is left out is taken as kept."""
    sets = {(test.name, test.args[1]) for side in (left, right) if (test := side.args[2])}
    return len(sets) < 2


def _maximisers(left: Node, right: Node) -> Claim:
    variable = left.args[1] or right.args[1]
    bodies = []
    for side in (left, right):
        body = side.args[0]
        if side.args[1].op is variable.op is Op.SYMBOL:
            body = substitute(body, {side.args[1]: variable})
        body = _without_constant(body, body)
        bodies.append(body if side.name.endswith("max") else negate(body))
    variables = variable.args if variable.op is Op.TUPLE else (variable,)
    named = frozenset(family(v) for v in variables if v.op is Op.SYMBOL)
    named |= {(*found, "()") for found in named}  # the variable may be a function
    return Claim(Form.MAXIMISER, bodies[0], bodies[1], (named,))


def _without_constant(tree: Node, other: Node) -> Node:
    """`tree` without the unnamed constants among its terms, or among its factors."""
    if tree.op not in (Op.ADD, Op.MUL):
        return tree
    last = tree.args[-1]
    is_letter = tree.op is Op.ADD and last.name in _CONSTANT_LETTERS and last not in other.free
    parts = [
        _without_constant(part, other) if part.op is tree.op else part
        for part in tree.args[: -1 if is_letter and last.op is Op.SYMBOL else None]
        if (part.args[0] if part.op is Op.NEG else part).op is not Op.ANY_CONSTANT
    ]
    if parts == list(tree.args):
        return tree
    return (add if tree.op is Op.ADD else multiply)(*parts) if parts else ZERO


def _interest(subject: Node) -> tuple[frozenset[Family], ...]:
    """The variables of a density, or else its conditions, as when it is read as a likelihood."""
    while subject.op is Op.NEG or (subject.op is Op.FUNCTION and subject.name == "log"):
        subject = subject.args[0]
    if subject.op is Op.DENSITY:
        groups = [list(subject.args[:1]), list(subject.args[1:])]
    elif subject.op is Op.PROBABILITY:
        groups = list(split_arguments(subject.args[1:]))
    else:
        return ()
    variables, conditions = (
        frozenset(family(s) for item in group for s in item.free - item.subscripts)
        for group in groups
    )
    return (variables, *(frozenset({found}) for found in sorted(conditions)))
