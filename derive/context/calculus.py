"""Probabilities that the text has not given, written in terms of those that it has."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.context.customs import Summed, over
from derive.context.matching import variable_name
from derive.expression.names import is_capital, letter
from derive.expression.tree import ABSENT, BAR, Node, Op, multiply, split_arguments

# The symbols on which the stated density of a variable depends; None if it has no such density.
Stated = Callable[[Node], frozenset[Node] | None]


def _probability(head: Node, subjects: Sequence[Node], conditions: Sequence[Node]) -> Node:
    return Node(Op.PROBABILITY, (head, *subjects, *([BAR, *conditions] if conditions else [])))


def is_data(node: Node) -> bool:
    return (
        node.op is Op.SYMBOL
        and not node.args
        and (is_capital(node.name) or letter(node.name) == r"\mathcal{D}")
    )


def is_sample_of(data: Node, member: Node) -> bool:
    is_own = letter(data.name) in (letter(member.name).upper(), r"\mathcal{D}", "D")
    return is_data(data) and is_own and len(member.args) == 1


def factorisations(probability: Node, stated: Stated, members: Sequence[Summed]) -> Iterator[Node]:
    """By the product rule, by the sum rule, or as the likelihood of independent data."""
    head = probability.args[0]
    subjects, conditions = split_arguments(probability.args[1:])
    if any(node.op is not Op.SYMBOL for node in subjects):
        return
    if len(subjects) == 2:
        for first, second in (subjects, subjects[::-1]):
            if stated(first) is not None and stated(second) is not None:
                given = _probability(head, [first], [second, *conditions])
                yield multiply(given, _probability(head, [second], conditions))
    elif len(subjects) == 1 and is_data(subjects[0]):
        for member, sums in members:
            if is_sample_of(subjects[0], member) and stated(member) is not None:
                yield over(Op.PRODUCT, _probability(head, [member], conditions), sums[0])
                return
    elif len(subjects) == 1:
        known = {variable_name(node) for node in (*subjects, *conditions)}
        for parent in sorted(stated(subjects[0]) or (), key=repr):
            if (
                variable_name(parent) not in known
                and not parent.args
                and stated(parent) is not None
            ):
                joint = multiply(
                    _probability(head, subjects, [parent]), _probability(head, [parent], conditions)
                )
                yield Node(Op.INTEGRAL, (joint, parent, ABSENT, ABSENT))


def likelihood_times_prior(posterior: Node) -> Node | None:
    """What Bayes' theorem makes a posterior proportional to, its first condition being the data."""
    if posterior.op is not Op.PROBABILITY:
        return None
    head = posterior.args[0]
    unknowns, conditions = split_arguments(posterior.args[1:])
    if not conditions:
        return None
    data, *rest = conditions
    return multiply(_probability(head, [data], unknowns), _probability(head, unknowns, rest))
