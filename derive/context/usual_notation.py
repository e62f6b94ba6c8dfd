"""Notation that authors use without defining it: entropy, divergence, distribution functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from derive.context.domains import Family
from derive.expression.names import letter, plain
from derive.expression.substitution import fresh
from derive.expression.tree import (
    ABSENT,
    BAR,
    TWO,
    Node,
    Op,
    divide,
    function,
    negate,
    power,
    relation,
    split_arguments,
    subtract,
    symbol,
)

_ENTROPIES = frozenset({"H", "h", r"\mathbb{H}", r"\mathcal{H}"})
_INFORMATION = frozenset({"I", r"\mathbb{I}", r"\mathrm{MI}"})
_DIVERGENCES = frozenset({r"\mathrm{KL}", r"\mathbb{KL}", "D", r"\mathrm{DKL}"})


def usual_meaning(call: Node, variable: Node = ABSENT) -> Node | None:
    """`variable` is what a law that is named alone, as in KL(q || p), is the law of."""
    head, *args = call.args
    name = plain(head.name)
    before, after = split_arguments(args)
    if name == r"\sigma" and len(args) == 1 and not head.args:
        return function("sigmoid", args[0])
    if (
        name == "F"
        and len(args) == 1
        and len(head.args) <= 1
        and (head.args or args[0].op is Op.SYMBOL)
    ):
        random = symbol(head.args[0].name if head.args else letter(args[0].name).upper())
        return Node(Op.PROBABILITY, (symbol("p"), relation(r"\le", random, args[0])))
    if (
        name in _DIVERGENCES
        and len(before) + len(after) == 2
        and (name != "D" or head.args or any(arg.name == "||" for arg in args))
    ):
        return _divergence((*before, *after), variable)
    if head.args:
        return None
    is_point = args[0].op is Op.SYMBOL and not (
        letter(args[0].name).isupper() or _is_measure(args[0])
    )
    if name in _ENTROPIES and not (is_point and name in ("h", "H")):
        return _entropy(before, after, variable)
    if name in _INFORMATION and len(before) + len(after) == 2:
        first, second = (*before, *after)
        alone, given = _entropy([first], []), _entropy([first], [second])
        return subtract(alone, given) if alone and given else None
    return None


def _is_measure(node: Node) -> bool:
    return node.op in (Op.PROBABILITY, Op.DENSITY, Op.CALL) or plain(node.name) in (
        "p",
        "q",
        "P",
        "Q",
    )


def _as_densities(measures: Sequence[Node], variable: Node) -> tuple[Node, list[Node]] | None:
    """A variable, and each of `measures` as a density in it."""
    variable = variable or symbol("x")
    for measure in measures:
        if measure.op in (Op.PROBABILITY, Op.CALL):
            variable = split_arguments(measure.args[1:])[0][0]
        elif measure.op is Op.DENSITY:
            variable = measure.args[0] or fresh(variable, [s for m in measures for s in m.free])
        elif measure.op is not Op.SYMBOL:
            return None
    densities = []
    for measure in measures:
        if measure.op is Op.SYMBOL:
            head = symbol(plain(measure.name).lower(), *measure.args)
            densities.append(Node(Op.PROBABILITY, (head, variable)))
        else:
            is_law = measure.op is Op.DENSITY
            densities.append(
                measure.with_args([variable, *measure.args[1:]]) if is_law else measure
            )
    return (variable, densities) if variable.op is Op.SYMBOL else None


def _mean(variable: Node, density: Node, body: Node) -> Node:
    return Node(Op.MOMENT, (relation(r"\sim", variable, density), body), "E")


def _divergence(measures: Sequence[Node], variable: Node) -> Node | None:
    if (found := _as_densities(measures, variable)) is None:
        return None
    variable, (ours, theirs) = found
    return _mean(variable, ours, function("log", divide(ours, theirs)))


def _entropy(
    subjects: Sequence[Node], conditions: Sequence[Node], variable: Node = ABSENT
) -> Node | None:
    if subjects and all(map(_is_measure, subjects)) and len(subjects) <= 2 and not conditions:
        if (found := _as_densities(subjects, variable)) is None:
            return None
        variable, densities = found
        return negate(_mean(variable, densities[0], function("log", densities[-1])))
    if not subjects or any(node.op is not Op.SYMBOL for node in (*subjects, *conditions)):
        return None
    if not all(letter(node.name).isupper() for node in conditions):
        return None
    joint = Node(Op.PROBABILITY, (symbol("p"), *subjects, *conditions))
    inner = joint.with_args([symbol("p"), *subjects, BAR, *conditions]) if conditions else joint
    everything = (*subjects, *conditions)
    if len(everything) == 1:
        return negate(Node(Op.MOMENT, (subjects[0], function("log", inner)), "E"))
    return negate(_mean(Node(Op.TUPLE, everything), joint, function("log", inner)))


def fisher_information(call: Node, laws: Mapping[Family, Node]) -> Node | None:
    """Of one draw, about a parameter that just one stated law names."""
    head, *args = call.args
    if letter(head.name) not in ("I", r"\mathcal{I}", "J") or len(args) != 1 or head.args:
        return None
    naming = {law for law in laws.values() if law.op is Op.DENSITY and args[0] in law.free}
    if len(naming) != 1:
        return None
    law = naming.pop()
    point = fresh(symbol("x"), law.free)
    score = Node(Op.DERIVATIVE, (function("log", law.with_args([point, *law.args[1:]])), args[0]))
    return _mean(point, law, power(score, TWO))
