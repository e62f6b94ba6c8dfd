"""Other things that an author may have meant, which never confirm a step but can excuse one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.context.densities import LAWS
from derive.context.reading import Reading
from derive.expression.tree import (
    ABSENT,
    ONE,
    TWO,
    Node,
    Op,
    divide,
    multiply,
    number,
    power,
    subtract,
)
from derive.tex.vocabulary import split_words
from derive.verdicts.cases import Case

Change = Callable[[Node], Node]

_PI = Node(Op.CONSTANT, name="pi")
_PARAMETER_WORDS = frozenset(
    split_words(
        "precision rate scale failure failures standard-deviation notation parametrisation"
        " parametrization parameterisation parameterization parametrised parameterized"
    )
)
_OF_PARAMETERS: tuple[Change, ...] = (
    lambda value: divide(ONE, value),
    lambda value: power(value, TWO),
    lambda value: subtract(ONE, value),
    lambda value: power(value, divide(ONE, TWO)),
)


def rereadings(case: Case, reading: Reading) -> Iterator[tuple[str, Reading]]:
    """Each with the words that complete "it holds if"."""
    sides = reading.left, reading.right
    for meaning, change in _changes(case, reading):
        left, right = map(change, sides)
        if (left, right) != sides:
            yield meaning, replace(reading, left=left, right=right)
    for flipped in case.link.flips() if reading.rules else ():
        other = case.link.replay(replace(reading, flip=flipped.flip), flipped.left, flipped.right)
        yield f"its notation is read another way ({flipped.flip})", other
    if summed := _summed(reading):
        yield "a repeated index is summed over", summed
    if any(not n.args[2] for side in sides for n in side.find(Op.INTEGRAL)):
        variable = next(n.args[1] for side in sides for n in side.find(Op.INTEGRAL))
        left, right = (_differentiated(side, variable) for side in sides)
        yield "its integrals are indefinite", replace(reading, left=left, right=right)
    if reading.right.op in (Op.ADD, Op.MUL) and not reading.right.free and case.after is None:
        yield "each sign only carries the sum on", replace(reading, right=reading.right.args[0])


def _everywhere(op: Op, change: Change) -> Change:
    def changed(tree: Node) -> Node:
        inner = tree.map(changed) if tree.has(op) else tree
        return change(inner) if inner.op is op else inner

    return changed


def _changes(case: Case, reading: Reading) -> Iterator[tuple[str, Change]]:
    for convention in case.link.context.scope.conventions.open_in((reading.left, reading.right)):
        yield f"{convention.name} is the less usual one", convention.turned
    if not _PARAMETER_WORDS.isdisjoint(
        w.text for s in case.statement.sentence.so_far for w in s.words
    ):
        for change in _OF_PARAMETERS:
            yield "a law has other parameters", _everywhere(Op.DENSITY, _of_last_parameter(change))
    for base in (2, 10):
        yield f"logarithms are to base {base}", _everywhere(Op.FUNCTION, _to_base(base))
    yield "angles are in degrees", _everywhere(Op.FUNCTION, _in_degrees)
    yield (
        "the norm is that of Frobenius",
        _everywhere(Op.NORM, lambda n: Node(Op.NORM, n.args, "F")),
    )
    yield "a function reaches over a slash", _everywhere(Op.DIV, _over_slash)


def _of_last_parameter(change: Change) -> Change:
    def changed(law: Node) -> Node:
        is_open = LAWS[law.name].parameters[-1][1] in ("positive", "covariance", "unit")
        return law.with_args([*law.args[:-1], change(law.args[-1])]) if is_open else law

    return changed


def _to_base(base: int) -> Change:
    def changed(node: Node) -> Node:
        is_natural = node.name == "log" and len(node.args) == 1
        return node.with_args([*node.args, number(base)]) if is_natural else node

    return changed


def _in_degrees(node: Node) -> Node:
    if node.name not in ("sin", "cos", "tan") or node.free:
        return node
    return node.with_args([multiply(node.args[0], divide(_PI, number(180)))])


def _over_slash(node: Node) -> Node:
    top, bottom = node.args
    is_function = (
        top.op is Op.FUNCTION and len(top.args) == 1 and top.name in ("sin", "cos", "tan", "log")
    )
    is_slash = top.span and node.span and top.span[0] == node.span[0]
    return top.with_args([divide(top.args[0], bottom)]) if is_function and is_slash else node


def _summed(reading: Reading) -> Reading | None:
    """By Einstein's convention: each term is summed over an index that it has twice."""

    def summed(term: Node) -> Node:
        if term.op in (Op.ADD, Op.NEG, Op.DERIVATIVE):
            return (
                term.with_args([summed(term.args[0]), *term.args[1:]])
                if term.op is Op.DERIVATIVE
                else term.map(summed)
            )
        scripts = [script for member in term.find(Op.SYMBOL) for script in member.args]
        for index in sorted(term.free & term.subscripts, key=repr):
            if scripts.count(index) == 2:
                term = Node(Op.SUM, (term, index, ABSENT, ABSENT, ABSENT))
        return term

    left, right = summed(reading.left), summed(reading.right)
    return (
        replace(reading, left=left, right=right)
        if (left, right) != (reading.left, reading.right)
        else None
    )


def _differentiated(tree: Node, variable: Node) -> Node:
    if tree.op in (Op.ADD, Op.NEG):
        return tree.map(lambda term: _differentiated(term, variable))
    if tree.op is Op.INTEGRAL and not tree.args[2]:
        return tree.args[0]
    if tree.op is Op.MUL and tree.args[-1].has(Op.INTEGRAL):
        return tree.with_args([*tree.args[:-1], _differentiated(tree.args[-1], variable)])
    return Node(Op.DERIVATIVE, (tree, variable))
