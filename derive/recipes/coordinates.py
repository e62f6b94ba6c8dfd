"""Changes of variable under which the verifier's random values are admissible ones.

They apply to both sides of every check, so they change where a row is tested and nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.expression import tree as build
from derive.expression.substitution import substitute
from derive.expression.tree import INFINITY, ONE, Node, Op
from derive.recipes.declarations import of_abbreviation
from derive.recipes.model import Factor, put
from derive.recipes.printing import exact_tex
from derive.recipes.working import Check, Working
from derive.symbolic.recipes.writing import write
from derive.tex.printer import to_tex

_SMALL = build.number(10)


class Coordinates:
    """`given` is what the verifier must be told about the letters of the changed checks."""

    def __init__(self, work: Working) -> None:
        vocabulary = work.vocabulary
        self.squares = {
            square: vocabulary.unused("v", "s", "r") for square in vocabulary.squares.values()
        }
        self.abbreviations = {
            letter.node: write(value) for letter, value in work.abbreviations.items()
        }
        self.values = {node: build.divide(node, _SMALL) for node in work.small}
        self.values |= {old: substitute(new, self.values) for old, new in work.tied.items()}
        inside = dict(_within_range(work))
        self.values |= inside
        self.given = [f"{to_tex(letter)} > 0" for letter in (*self.squares.values(), *inside)]
        # Every dependence is written out in the checks, so nothing else is left to be dependent.
        self.given += [r"\text{independent}", *map(to_tex, work.drawn)]
        self.given += [tex for letter in work.abbreviations for tex in of_abbreviation(letter)]

    def name(self, variable: Node) -> str:
        return to_tex(self.squares.get(variable, variable))

    def sides(self, check: Check) -> tuple[str, str]:
        left, right = check.left, check.right
        # A row with the same abbreviations on both sides must hold whatever they stand for.
        if any((name in left.free) != (name in right.free) for name in self.abbreviations):
            for name, value in reversed(self.abbreviations.items()):
                left, right = put(left, {name: value}), put(right, {name: value})
        return exact_tex(self._moved(left)), exact_tex(self._moved(right))

    def _moved(self, tree: Node, bound: frozenset[Node] = frozenset()) -> Node:
        if tree in self.squares:
            return self.squares[tree]
        for square, letter in self.squares.items():
            if tree == square.args[0]:
                return build.function("sqrt", letter)
        for old, new in self.values.items():
            if tree.op is Op.SYMBOL and tree not in bound and _is_like(tree, old):
                return put(new, {old: tree})
        if tree.op is Op.DERIVATIVE:
            bound |= {tree.args[1]}
        return tree.map(lambda arg: self._moved(arg, bound.union(tree.bound)))


def _within_range(work: Working) -> Iterator[tuple[Node, Node]]:
    """For each variable that a letter bounds, a point in its range for every positive value."""
    for factor in work.question.model.factors:
        if _has_fixed_letter_bounds(work, factor):
            x, low, high = factor.variable, factor.low, factor.high
            share = build.multiply(build.subtract(high, low), build.divide(x, build.add(ONE, x)))
            yield x, build.add(low, x if high == INFINITY else share)


def _has_fixed_letter_bounds(work: Working, factor: Factor) -> bool:
    letters = factor.low.free | factor.high.free
    is_open = factor.discrete or factor.is_periodic or factor.low == build.negate(INFINITY)
    return (
        bool(letters)
        and not is_open
        and letters.isdisjoint(work.at)
        and factor.variable not in work.at
    )


def _is_like(one: Node, other: Node) -> bool:
    """Whether two symbols differ in the name of an index at most."""
    return one.key == other.key and [s.op for s in one.args] == [s.op for s in other.args]
