"""Integrals and derivatives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expression.tree import (
    ABSENT,
    ONE,
    Node,
    Op,
    add,
    integer_value,
    multiply,
)
from derive.tex import vocabulary as words
from derive.tex.items import Item, ParseError
from derive.tex.scripts import limits

if TYPE_CHECKING:
    from derive.tex.parser import Parser

INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}


def _is_d(item: Item) -> bool:
    if item.is_brace and item.items and len(item.items) == 1:
        return _is_d(item.items[0])
    return item.text in ("d", r"\partial") and item.items is None and item.font != "bold"


def starts_differential(parser: Parser, ahead: int = 0) -> bool:
    item, following = parser.peek(ahead), parser.peek(ahead + 1)
    if item.is_brace and item.items and len(item.items) > 1:
        return starts_differential(parser.inside(item))
    if not _is_d(item) or item.text == r"\partial":
        return False
    if following.text in ("(", "["):
        return item.font == "upright" or item.spaced
    return following.is_letter or following.text in words.ACCENTS or following.is_brace


def _differential(parser: Parser) -> Node:
    if parser.peek().is_brace and len(parser.peek().items or []) > 1:
        return _differential(parser.inside(parser.take()))
    parser.take()
    variable = parser.factor()
    if variable.name in ("F", "G", "P", "Q") and parser.peek().text == "(":
        raise ParseError("an integral by a distribution function or a measure is not read")
    return variable


def integral(parser: Parser, count: int) -> Node:
    low, high = (parser.read(script) for script in parser.scripts())
    inner = parser.inside(parser.peek()) if parser.peek().is_brace else None
    if inner and any(starts_differential(inner, ahead) for ahead in range(1, len(inner.items))):
        parser.items[parser.position : parser.position + 1] = inner.items
    if starts_differential(parser):
        variables, body = [_differential(parser)], ONE
        if not parser.at_term_end() and parser.peek().text not in INTEGRALS:
            body = parser.term()
    else:
        remaining = range(len(parser.items) - parser.position)
        ends = any(starts_differential(parser, ahead) for ahead in remaining)
        parser.integrals += 1
        body = parser.sum() if ends else parser.signed_term()
        parser.integrals -= 1
        variables = []
        while starts_differential(parser) and (len(variables) < count or not parser.integrals):
            variables.append(_differential(parser))
    if not variables:
        variable = ABSENT
        if low.op is Op.SYMBOL and not high and low in body.free:
            variable, low = low, ABSENT
        variables = [variable]
    if low.op is Op.RELATION and low.name in ("=", r"\in"):
        variables = [v or low.args[0] for v in variables]
        low = low.args[1]
    for variable in variables:
        body = Node(Op.INTEGRAL, (body, variable, low, high), span=body.span)
    return body


def evaluation_bar(parser: Parser, body: Node) -> Node:
    start = body.span[0] if body.span else parser.peek().start
    return limits(parser, body, *parser.scripts()).at(parser.span_from(start))


def derivative(parser: Parser) -> Node | None:
    r"""After `\frac`: a derivative in Leibniz's notation, if that is what follows."""
    top, bottom = parser.inside(parser.peek()), parser.inside(parser.peek(1))
    if (
        top.peek().text == r"\partial"
        and bottom.items
        and not _is_d(bottom.peek())
        and top.peek(1).text != "^"
    ):
        bottom.items.insert(0, top.peek())  # the second \partial was left out
    if not (_is_d(top.peek()) and _is_d(bottom.peek())) or len(bottom.items) < 2:
        return None
    if bottom.peek(1).text in ("+", "-", "_"):
        return None
    parser.position += 2
    top.take()
    order = integer_value(top.read(top.scripts()[1]) or ONE)
    variables: list[Node] = []
    while not bottom.done:
        if not _is_d(bottom.take()):
            raise ParseError("the variable of a derivative is not understood")
        bottom.scripts()
        variables.append(multiply(*bottom.tight_factors()))
    if order is None or order > 4:
        raise ParseError("derivatives of an order above 4, or of a general one, are not read")
    if order > len(variables) and variables[-1].op is Op.POW:
        variables[-1:] = [variables[-1].args[0]] * (order - len(variables) + 1)
    if order != len(variables):
        raise ParseError("the order of a derivative does not match its variables")
    body = _differentiated(parser, variables[0]) if top.done else top.sum()
    if not top.done:
        raise ParseError("the numerator of a derivative is not understood")
    for variable in variables:
        body = Node(Op.DERIVATIVE, (body, variable), span=body.span)
    return body


def _differentiated(parser: Parser, variable: Node) -> Node:
    mark = parser.position
    if parser.peek().text not in ("+", "-") and not parser.at_operator():
        first = parser.tight_factors()
        if not parser.at_term_end() and not parser.choices.usual("derivative of one factor"):
            return multiply(*first)
        parser.position = mark
    body = parser.signed_term()
    if (
        parser.peek().text in ("+", "-")
        and variable
        and not parser.choices.usual("derivative reach")
    ):
        terms = [body]
        while parser.peek().text in ("+", "-"):
            terms.append(parser.signed_term())
        return add(*terms)
    return body


def nabla(parser: Parser) -> Node:
    is_partial = parser.take().text == r"\partial"
    lower, upper = parser.scripts()
    variable = parser.read(lower)
    if is_partial and not variable:
        raise ParseError(r"\partial has no variable")
    if upper and upper.source() not in ("2", "T", r"\top"):
        raise ParseError(r"the superscript of \nabla is not understood")
    if variable or parser.at_operator():
        body = _differentiated(parser, variable)
    else:
        body = multiply(*parser.tight_factors())
    tree = Node(Op.DERIVATIVE, (body, variable))
    return Node(Op.DERIVATIVE, (tree, variable)) if upper and upper.source() == "2" else tree
