"""Probabilities that the text has not given, written in terms of those that it has."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.context.customs import Summed, over
from derive.context.facts import Fact
from derive.context.matching import variable_name
from derive.expression.names import is_capital, letter
from derive.expression.tree import (
    ABSENT,
    BAR,
    ONE,
    Node,
    Op,
    multiply,
    power,
    relation,
    split_arguments,
    subtract,
    symbol,
)

# The symbols on which the stated density of a variable depends; None if it has no such density.
Stated = Callable[[Node], frozenset[Node] | None]
_OPPOSITE = {"<": r"\ge", r"\le": ">", ">": r"\le", r"\ge": "<"}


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


def of_an_extreme(probability: Node, facts: Sequence[Fact]) -> Iterator[Node]:
    """The largest of an i.i.d. sample is below a bound just if each member is."""
    event = probability.args[1]
    if len(probability.args) > 2 or event.op is not Op.RELATION or event.name not in _OPPOSITE:
        return
    extreme, bound = event.args
    if extreme.op is not Op.EXTREMUM or extreme.name not in ("max", "min"):
        return
    member, index, _ = extreme.args
    samples = (v for f in facts if f.name == "i.i.d." and not f.is_denied for v in f.variables)
    for sample in (s for s in samples if s.op is Op.SEQUENCE and s.args[2] == ONE):
        if member.args != (index,) or member.key != sample.args[0].key or extreme.args[2]:
            continue
        is_of_all = (extreme.name == "max") == (event.name in ("<", r"\le"))
        sign = event.name if is_of_all else _OPPOSITE[event.name]
        # With no index, the letter stands for any one member.
        for typical in (symbol(member.name), sample.args[0]):
            one = _probability(probability.args[0], [relation(sign, typical, bound)], ())
            every = power(one, sample.args[3])
            yield every if is_of_all else subtract(ONE, every)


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
