"""Whether a letter before brackets is called on them or multiplies them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.context.calls import derivative_at, is_always_called, make_call
from derive.context.notation import FUNCTION_LETTERS, bracket_of, is_simple
from derive.expression.names import decorate
from derive.expression.tree import (
    MINUS_ONE,
    TWO,
    Node,
    Op,
    hull,
    symbol,
)

if TYPE_CHECKING:
    from derive.context.resolve import Resolver


def factors_of(resolver: Resolver, parts: list[Node]) -> list[Node]:
    factors: list[Node] = []
    while parts:
        part = parts.pop(0)
        if (
            parts
            and part.name in (r"\mathcal{M}", r"\mathcal{I}", r"\mathcal{N}")
            and parts[0].op is Op.SYMBOL
            and parts[0].name.startswith(r"\mathcal{")
        ):
            part = symbol(part.name[:-1] + parts.pop(0).name[-2:]).at(part.span)
        is_doubled = part.op is Op.SYMBOL and part.name.isupper() and parts[:1] == [part]
        if is_doubled and not part.args and parts[1:] and bracket_of(parts[1]):
            part = symbol(rf"\mathrm{{{2 * part.name}}}").at(hull((part, parts.pop(0))))  # LL(t)
        bracket = bracket_of(parts[0]) if parts else None
        call = _call(resolver, part, bracket) if bracket else None
        if call is None or bracket is None:
            factors.append(resolver.resolve(part))
        else:
            whole = parts.pop(0)
            span = hull((part, whole))
            factors.append(_rewrap(resolver, whole, call.at(hull((part, bracket)))).at(span))
    return factors


def _rewrap(resolver: Resolver, wrapper: Node, call: Node) -> Node:
    """`wrapper`, whose innermost operand is the brackets, around the `call` that owns them."""
    if wrapper.op is Op.TUPLE:
        return call
    inner = _rewrap(resolver, wrapper.args[0], call)
    return Node(wrapper.op, (inner, *resolver.each(wrapper.args[1:])), wrapper.name, wrapper.span)


def _call(resolver: Resolver, head: Node, bracket: Node) -> Node | None:
    """The call of `head` on `bracket`, or None if the two are factors."""
    if head.op is Op.DERIVATIVE and len(bracket.args) == 1:
        return _called_derivative(resolver, head, bracket)
    if head.op in (Op.POW, Op.TRANSPOSE) and head.args[0].op is Op.SYMBOL:
        base = head.args[0]
        if base.name == r"\chi" and head.args[1:] == (TWO,):
            return make_call(resolver, symbol(r"\mathrm{ChiSq}"), resolver.listed(bracket.args))
        if not (resolver.document.called[base.name] or is_always_called(base)):
            return None
        if not is_simple(bracket) and resolver.chain.bare[base.name] > (
            base.name in FUNCTION_LETTERS
        ):
            return None
        if head.args[1:] == (MINUS_ONE,):
            inverse = Node(Op.SYMBOL, base.args, decorate(base.name, "%s^{-1}"))
            return make_call(resolver, resolver.scripted(inverse), resolver.listed(bracket.args))
        if not is_simple(bracket):
            return None
        call = make_call(resolver, resolver.scripted(base), resolver.listed(bracket.args))
        return Node(head.op, (call, *resolver.each(head.args[1:])), head.name)
    if head.op is not Op.SYMBOL or not _is_called(resolver, head, bracket):
        return None
    return make_call(resolver, resolver.scripted(head), resolver.listed(bracket.args))


def _is_called(resolver: Resolver, head: Node, bracket: Node) -> bool:
    name = head.name
    if bracket.name.startswith((r"\langle", "[")) and len(bracket.args) > 1:
        return bracket.name[0] == "[" and (
            any(a.op is Op.SEPARATOR for a in bracket.args) or name in "LQ"
        )
    if len(bracket.args) > 1 or bracket.args[0].op in (Op.RELATION, Op.LOGIC):
        return True
    if name == r"\Gamma" or (is_always_called(head) and not resolver.chain.bare[name]):
        return True
    if any(s.name == name for s in bracket.args[0].find(Op.SYMBOL)):
        return name in FUNCTION_LETTERS and not resolver.chain.bare[name]
    if is_simple(bracket) and (bracket.args[0].op is not Op.NEG or not resolver.chain.bare[name]):
        if bracket.args[0].op is Op.NUMBER and not resolver.document.called[name] > 1:
            return not resolver.chain.bare[name]
        if bracket.args[0].op is Op.NEG:
            return bool(resolver.document.called[name]) or name in FUNCTION_LETTERS
        is_scalar = (
            resolver.chain.bare[name]
            and resolver.document.bare[name] > 3 * resolver.document.called[name]
        )
        if is_scalar and name not in ("p", "P", "q", "Q") and bracket.args[0].op is Op.SYMBOL:
            return not resolver.choices.usual("call or product")
        return name not in resolver.bound
    if resolver.chain.bare[name] or name in resolver.bound:
        return False
    is_entropy = name in "hH" and bracket.name == "[]" and "entrop" in resolver.document.words
    if resolver.chain.called[name] or name in FUNCTION_LETTERS or is_entropy:
        return True
    usually = (
        resolver.document.called[name] > 0
        and not resolver.document.bare[name] > 3 * (resolver.document.called[name])
    )
    if usually or resolver.document.called[name]:
        return resolver.choices.usual("call or product") == usually
    is_special = name in ("p", "P", "I", "h", r"\sigma") and not resolver.document.bare[name]
    return is_special or (name == "I" and bool(head.args) and head.args[0].op is Op.NUMBER)


def _called_derivative(resolver: Resolver, head: Node, bracket: Node) -> Node | None:
    """`\\frac{df}{dx}(u)`, where the brackets give the point."""
    inner = head
    while inner.op is Op.DERIVATIVE:
        inner = inner.args[0]
    if inner.op is not Op.SYMBOL or not resolver.document.called[inner.name]:
        return None

    def differentiated(tree: Node, variable: Node) -> Node:
        if tree.op is Op.SYMBOL:
            return make_call(resolver, resolver.scripted(tree), [variable])
        return Node(Op.DERIVATIVE, (differentiated(tree.args[0], variable), variable))

    point = resolver.resolve(bracket.args[0])
    return derivative_at(lambda variable: differentiated(head.args[0], variable), point)
