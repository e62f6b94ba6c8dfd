"""A claim that something has a named law, as an equation."""

from __future__ import annotations

from derive.context.givens import stated_law
from derive.expression.substitution import fresh
from derive.expression.tree import (
    ABSENT,
    BAR,
    Node,
    Op,
    add,
    divide,
    function,
    multiply,
    number,
    relation,
    symbol,
)


def as_equation(subject: Node, law: Node) -> tuple[Node, Node]:
    """Two sides that are equal, at all values of new symbols, just if `subject` has the law."""
    taken = subject.free | law.free
    point = fresh(symbol("z"), taken)
    if subject.op is Op.DENSITY:
        return _at(subject, point), _at(law, point)
    stated = stated_law(relation(r"\sim", subject, law))
    if stated and stated.conditions:
        posterior = Node(Op.PROBABILITY, (symbol("p"), stated.variable, BAR, *stated.conditions))
        return posterior, _at(law, stated.variable)
    rate, phase = (fresh(symbol(name), taken) for name in "ab")  # letters of constants
    drawn = Node(Op.TUPLE, (relation(r"\sim", point, law),))
    return _wave(ABSENT, subject, rate, phase), _wave(drawn, point, rate, phase)


def _at(law: Node, point: Node) -> Node:
    return law.with_args([point, *law.args[1:]])


def _wave(under: Node, variable: Node, rate: Node, phase: Node) -> Node:
    """Both parts of the characteristic function, at frequencies low enough to show a difference."""
    angle = add(divide(multiply(rate, variable), number(8)), phase)
    return Node(Op.MOMENT, (under, function("cos", angle)), "E")
