"""What a symbol followed by brackets is: a special function, a density, a probability or a call."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from derive.context.densities import GAUSSIAN, LAWS, PAIRED, law_named
from derive.context.ellipses import column
from derive.context.notation import is_variance
from derive.expression.names import decorate, is_bold, letter, plain
from derive.expression.substitution import fresh, substitute
from derive.expression.tree import (
    ABSENT,
    Node,
    Op,
    function,
    number,
    split_arguments,
    symbol,
)
from derive.tex.parser import parse

if TYPE_CHECKING:
    from derive.context.resolve import Resolver

_MEASURES = frozenset({"p", "P", r"\mathrm{Pr}", r"\mathbb{P}", r"\mathrm{Prob}", r"\mathrm{prob}"})
_INDICATORS = frozenset({"I", r"\mathbb{I}", r"\mathbb{1}", r"\delta", r"\chi"})
_CONDITIONS = (Op.RELATION, Op.LOGIC)
# Letter, number of arguments: the function, and the words of which the prose must have one.
_SPECIAL = {
    (r"\Gamma", 1): ("gamma", ()),
    (r"\Gamma", 2): ("upper_gamma", ("incomplete",)),
    (r"\gamma", 2): ("lower_gamma", ("incomplete",)),
    ("B", 2): ("beta", ()),
    (r"\mathcal{B}", 2): ("beta", ()),
    ("B", 3): ("incomplete_beta", ("incomplete",)),
    (r"\psi", 1): ("digamma", ()),
    (r"\Psi", 1): ("digamma", ("digamma",)),
    (r"\Phi", 1): ("normal_cdf", ()),
    (r"\Phi^{-1}", 1): ("normal_quantile", ()),
    (r"\zeta", 1): ("zeta", ("zeta",)),
    (r"\mathrm{erf}^{-1}", 1): ("erfinv", ()),
}
_VARIANCE_WORDS = ("varian", "дисперс", "方差", "分散")
_AFTER_TILDE = {"B": "Bin", r"\mathcal{B}": "Bin", r"\Gamma": "Gam", r"\mathcal{P}": "Poisson"}
_ALWAYS = frozenset({"gamma", "lower_gamma", "upper_gamma", "incomplete_beta"})


def is_always_called(head: Node) -> bool:
    name = head.name
    return name == r"\Gamma" or name in _MEASURES - {"p", "P"} or name.startswith(r"\mathrm{")


def make_call(resolver: Resolver, head: Node, args: list[Node]) -> Node:
    before, after = split_arguments(args)
    if plain(head.name) in _INDICATORS and len(args) == 1 and args[0].op in _CONDITIONS:
        return Node(Op.INDICATOR, (args[0],))
    if head.name == r"\mathbb{1}" and len(args) == 1 and len(head.args) == 1:
        return Node(Op.CALL, (head, *args))
    if (density := _density(resolver, head, before, after)) is not None:
        return density
    if (
        head.name in ("V", "D")
        and len(args) == 1
        and not head.args
        and _is_variance(resolver, args[0])
    ):
        return Node(Op.MOMENT, (ABSENT, *args), "var")
    if (special := _special(resolver, head, [*before, *after])) is not None:
        return special
    if (
        plain(head.name).endswith("'")
        and len(args) == 1
        and (
            not resolver.is_defined(head)
            or head.name[0] in "fgh"
            or resolver.is_defined(symbol(head.name[:-1]))
        )
        and not is_bold(args[0].name)
    ):
        return _derivative(resolver, head, args[0])
    if _is_probability(head, before, after) or head.name in resolver.document.measures:
        name = "p" if plain(head.name) in _MEASURES else plain(head.name)
        args = [
            symbol("e").at(a.span) if (a.op, a.name) == (Op.CONSTANT, "e") else _with_complements(a)
            for a in args
        ]
        return Node(Op.PROBABILITY, (Node(Op.SYMBOL, head.args, name, head.span), *args))
    return Node(Op.CALL, (head, *args))


def _is_variance(resolver: Resolver, operand: Node) -> bool:
    is_random = any(letter(member.name) in "XYZ" for member in operand.free)
    return is_random and any(word in resolver.document.words for word in _VARIANCE_WORDS)


def _with_complements(event: Node) -> Node:
    inner = event.args[0] if event.args else ABSENT
    is_event = inner.op is Op.LOGIC or (inner.op is Op.SYMBOL and letter(inner.name).isupper())
    is_raised = event.op is Op.POW and event.args[1].name in ("c", "C")
    if is_event and (is_raised or event.name == r"\bar over an expression"):
        return Node(Op.LOGIC, (_with_complements(inner),), "not", event.span)
    if event.name == "a set difference" and is_event:
        first, second = map(_with_complements, event.args)
        return Node(Op.LOGIC, (first, Node(Op.LOGIC, (second,), "not")), "and", event.span)
    return event.map(_with_complements) if event.op in (Op.LOGIC, Op.SEQUENCE) else event


def _is_probability(head: Node, before: list[Node], after: list[Node]) -> bool:
    name = plain(head.name)
    if name in _MEASURES or name in ("q", "q^{*}"):
        return True
    if name == "f" and head.args:
        return all(arg.name[:1].isupper() for arg in head.args)
    return name in ("Q", r"\pi") and bool(after) and bool(before)


def _special(resolver: Resolver, head: Node, args: list[Node]) -> Node | None:
    if head.args:
        if len(head.args) != 1 or len(args) != 1:
            return None
        script = head.args[0]
        order = script.args[0] if script.op is Op.UPPER else script
        order = _unlabelled(order)
        if head.name == r"\Gamma":
            return function("multigamma", order, *args)
        if head.name == r"\psi" and script.op is Op.UPPER:
            return function("polygamma", order, *args)
        is_bessel = order.op is Op.NUMBER or "bessel" in resolver.document.words
        if head.name in ("I", "K") and is_bessel and (head.name == "I" or order.op is Op.SYMBOL):
            return function("bessel" + head.name.lower(), order, *args)
        return None
    name, cues = _SPECIAL.get((head.name, len(args)), ("", ()))
    if not name or (resolver.is_defined(head, len(args)) and name not in _ALWAYS):
        return None
    prose = resolver.document.words
    if cues and prose and not any(cue in prose for cue in cues):
        return None
    return function(name, *args)


def _unlabelled(script: Node) -> Node:
    if script.op is not Op.LABEL:
        return script
    return number(script.name) if script.name.isdigit() else symbol(script.name)


def _derivative(resolver: Resolver, head: Node, argument: Node) -> Node:
    """`f'(u)` as the derivative of `f`, taken at `u`."""
    name = plain(head.name)[:-1]
    base = Node(Op.SYMBOL, head.args, decorate(head.name, "%.0s" + name), head.span)
    return derivative_at(lambda x: make_call(resolver, base, [x]), argument)


def derivative_at(call: Callable[[Node], Node], argument: Node) -> Node:
    if argument.op is Op.SYMBOL:
        return Node(Op.DERIVATIVE, (call(argument), argument))
    variable = fresh(symbol("u"), argument.free)
    return Node(Op.AT, (Node(Op.DERIVATIVE, (call(variable), variable)), variable, argument))


def _density(resolver: Resolver, head: Node, before: list[Node], after: list[Node]) -> Node | None:
    name = None if head.args else law_named(head.name)
    if resolver.after_tilde and not head.args and head.name in _AFTER_TILDE:
        is_count = before[0].name in "nNm" or before[0].name.isdigit() or "B" not in head.name
        name = rf"\mathrm{{{_AFTER_TILDE[head.name]}}}" if is_count else None
    if name is None:
        return None
    variables, parameters = (before, after) if after else ([], before)
    if name in PAIRED:
        _, symbols, formula = PAIRED[name]
        if len(variables) != 2 or len(parameters) != len(symbols):
            return None
        slots = map(symbol, ("x", "y", *symbols))
        values = dict(zip(slots, (*variables, *parameters), strict=True))
        return substitute(template(formula), values)
    law = LAWS[name]
    if law.parameters[-1][1] in ("simplex", "positives"):  # its entries may be listed one by one
        count = len(law.parameters) - 1
        if len(parameters) > count + 1 or parameters[-1].op is Op.SEQUENCE:
            parameters = [*parameters[:count], column(parameters[count:])]
    if len(variables) > 1 or len(parameters) != len(law.parameters):
        return None
    if letter(head.name) in ("N", "U") and not (after or resolver.after_tilde):
        return None
    if law.other == GAUSSIAN and (is_variance(parameters[1]) or resolver.document.squares_spread):
        name = GAUSSIAN
    if (
        law.parameters[0][1] == "size"
        and parameters[1].name in ("n", "N")
        and parameters[0].name not in "mMnN"
    ):
        parameters = parameters[::-1]
    return Node(Op.DENSITY, (variables[0] if variables else ABSENT, *parameters), name)


@cache
def template(tex: str) -> Node:
    """One of our own formulas, read with no document around it and with no place in any."""
    from derive.context.resolve import resolve_alone

    def unplaced(tree: Node) -> Node:
        return tree.map(unplaced).at(None)

    return unplaced(resolve_alone(parse(tex)))
