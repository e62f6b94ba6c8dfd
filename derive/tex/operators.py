"""Operators that reach over what follows: functions, sums, integrals, derivatives and moments."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.expression.tree import (
    ABSENT,
    MINUS_ONE,
    ONE,
    Node,
    Op,
    add,
    function,
    multiply,
    number,
    power,
    subtract,
)
from derive.tex import vocabulary as words
from derive.tex.brackets import nest, split
from derive.tex.calculus import INTEGRALS, integral, nabla, starts_differential
from derive.tex.items import Item, ParseError
from derive.tex.scripts import postfix

if TYPE_CHECKING:
    from derive.tex.parser import Parser

_RANGED = {r"\sum": Op.SUM, r"\prod": Op.PRODUCT}
_JOINED = {r"\bigcup": "or", r"\bigcap": "and"}
_STACKED = frozenset({r"\underset", r"\overset", r"\stackrel"})
_BRACKETS = ("(", "[", r"\{")
_INVERSES = {"sin": "arcsin", "cos": "arccos", "tan": "arctan", "tanh": "arctanh"}
_INVERSES |= {"logit": "sigmoid", "exp": "log", "log": "exp"}
_INVERSES |= {"erf": "erfinv", "sigmoid": "logit", "sinh": "arcsinh", "cosh": "arccosh"}
_OF_MATRICES = frozenset({"det", "trace", "diag"})  # where the power of the value is meant


def starts_operator(parser: Parser) -> bool:
    item = parser.peek()
    if item.text in _RANGED or item.text in INTEGRALS or item.text in (r"\nabla", r"\partial"):
        return True
    named = item.font == "word" and (item.text in words.FUNCTIONS or item.text in words.EXTREMA)
    return named or _moment_name(parser) is not None


def operator(parser: Parser) -> Node | None:
    """The operator that comes next, with its operand; None if something else does."""
    item = parser.peek()
    if item.items is not None:
        return None
    if item.text in _RANGED:
        return _ranged(parser, _RANGED[parser.take().text])
    if item.text in _JOINED:
        parser.take()
        return Node(Op.LOGIC, (_ranged(parser, Op.SEQUENCE),), _JOINED[item.text])
    if item.text in INTEGRALS:
        return integral(parser, INTEGRALS[parser.take().text])
    if item.text in (r"\nabla", r"\partial"):
        return nabla(parser)
    if item.text in _STACKED:
        return _annotated(parser)
    if item.font == "upright" and starts_differential(parser):
        parser.take()
        return Node(
            Op.OPAQUE,
            (Node(Op.LABEL, name="d"), parser.factor()),
            "a differential outside an integral",
        )
    if (name := _moment_name(parser)) is not None:
        return _moment(parser, name)
    if item.font != "word":
        return None
    if item.text in words.CONSTANT_WORDS:
        parser.take()
        return Node(Op.ANY_CONSTANT)
    if item.text in words.FUNCTIONS:
        return _function(parser)
    if item.text in words.EXTREMA or item.text in ("arg", "lim"):
        return _extremum(parser)
    return None


def _bracketed(parser: Parser) -> Node | None:
    """The brackets that come next, also when braces hide them, as in `\\exp{(x)}`."""
    item = parser.peek()
    if item.text in _BRACKETS and item.items is not None:
        return parser.argument()
    return None


def _reach(parser: Parser) -> Node:
    r"""The operand of a function with no brackets, as in `\log a b`."""
    if parser.peek().text == "-":
        return parser.signed_term()
    if starts_operator(parser):
        return parser.factor()
    is_braced = parser.peek().is_brace
    factors = [parser.factor()] if is_braced else parser.tight_factors()
    more = not (parser.at_factor_end() or parser.peek().spaced or starts_operator(parser))
    whole = is_braced or factors[-1].op in (Op.DIV, Op.BARS)
    if more and parser.choices.usual("function reach") != whole:
        factors += parser.juxtaposed(plain=True)
    return multiply(*factors)


def _function(parser: Parser) -> Node:
    name = words.FUNCTIONS[parser.take().text]
    lower, upper = parser.scripts()
    base, exponent = parser.read(lower), parser.read(upper)
    if exponent == MINUS_ONE and name in _INVERSES:
        name, exponent = _INVERSES[name], ABSENT
    elif exponent == MINUS_ONE and name not in _OF_MATRICES:
        raise ParseError(f"the inverse of {name} is not known")
    start = parser.peek().start
    inner = _bracketed(parser)
    if inner is None:
        inner = _reach(parser)
    elif parser.peek().text == "!" or (
        parser.peek().text == "^" and name == "log" and parser.choices.usual("power of a logarithm")
    ):
        inner = postfix(parser, inner, start)
    elif (
        name == "log"
        and not (parser.at_factor_end() or starts_operator(parser))
        and not parser.peek().spaced
        and not parser.choices.usual("function reach")
    ):
        inner = multiply(inner, *parser.juxtaposed(plain=True))
    args = inner.args if inner.op is Op.TUPLE else (inner,)
    tree = function("log" if name == "lg" else name, *args)
    if base or name == "lg":
        if name not in ("log", "lg"):
            raise ParseError(f"{name} has a subscript")
        tree = function("log", *args, base or number(10))
    return power(tree, exponent) if exponent else tree


def _moment_name(parser: Parser) -> str | None:
    item = parser.peek()
    if item.font == "word":
        return words.MOMENTS.get(item.text)
    if item.text not in ("E", "V", "D") or item.items is not None:
        return None
    if item.font == "bb":
        return "E" if item.text == "E" else "var"
    group = parser.peek(3 if parser.peek(1).text == "_" else 1)
    if group.text not in _BRACKETS or not group.items:
        return None
    if item.text != "E":
        return "var" if group.text == "[" and len(group.items) < 4 else None
    # A plain E(w) is more often an error or an energy; random variables are capitals.
    inside = (inner for item in group.items for inner in (item, *(item.items or ())))
    is_random = any(len(i.text) == 1 and (i.text.isupper() or i.text in "+-") for i in inside)
    return "E" if item.font == "upright" or group.text != "(" or is_random else None


def _moment(parser: Parser, name: str) -> Node:
    parser.take()
    lower, upper = parser.scripts()
    subscript = parser.read(lower)
    start = parser.peek().start
    inner = _bracketed(parser)
    if inner is None:
        inner = _reach(parser) if not starts_operator(parser) else parser.term()
    elif parser.peek().text == "^" and len(inner.args) == 1:
        is_round = inner.name.startswith("(")
        if inner.args[0].op is Op.ADD and parser.choices.usual("power of a mean") == is_round:
            inner = postfix(parser, inner, start)
    args = inner.args if inner.op is Op.TUPLE else (inner,)
    tree = Node(Op.MOMENT, (subscript, *args), name)
    return power(tree, parser.read(upper)) if upper else tree


def _annotated(parser: Parser) -> Node:
    r"""`\underset{..}{..}`: a note, or the variable of the operator that it stands under."""
    parser.take()
    note, content = parser.take(), parser.take()
    opened = nest(content.items) if content.is_brace and content.items else [content]
    if opened[0].font == "word" or opened[0].text in _RANGED:
        opened = [*opened, Item("_", note.start, note.start), note]
    parser.items[parser.position : parser.position] = opened
    return parser.factor()


def _extremum(parser: Parser) -> Node:
    name = parser.take().text
    if name == "arg":
        if parser.peek().text == r"\underset":
            parser.take()
            note, content = parser.take(), parser.take()
            parser.items[parser.position : parser.position] = [
                *(content.items or [content]),
                Item("_", note.start, note.start),
                note,
            ]
        name += parser.take().text
    lower, _ = parser.scripts()
    under = parser.read(lower)
    if name == "lim":
        return _limit(parser, lower)
    if name not in words.EXTREMA:
        raise ParseError(f"{name} is not known")
    name = words.EXTREMA[name]
    if not under and not name.startswith("arg") and (inner := _bracketed(parser)) is not None:
        return function(name, *inner.args)
    variable, condition = under, ABSENT
    if under.op is Op.RELATION:
        variable, condition = under.args[0], under
    return Node(Op.EXTREMUM, (parser.sum(), variable, condition), name)


def _limit(parser: Parser, lower: Item | None) -> Node:
    items = list(lower.items or []) if lower else []
    side = ""
    if items and items[-1].source() in ("+", "-"):
        side = items.pop().source()
        items = items[:-1] if items and items[-1].text == "^" else items
    parts = split(items, r"\to")
    if len(parts) != 2:
        raise ParseError("a limit does not say what tends where")
    variable, target = (parser.over(part).whole() for part in parts)
    return Node(Op.LIMIT, (_body(parser, variable), variable, target), side)


def _body(parser: Parser, *variables: Node) -> Node:
    """The next term, and those after it that use a bound variable freely."""
    terms = [parser.signed_term()]
    while parser.peek().text in ("+", "-"):
        mark = parser.position
        following = parser.signed_term()
        uses = following.op is Op.ELLIPSIS or any(v in following.free for v in variables)
        if following.op is Op.ELLIPSIS or not uses or not parser.choices.usual("sum reach"):
            parser.position = mark
            break
        terms.append(following)
    return add(*terms)


def _ranged(parser: Parser, op: Op) -> Node:
    lower, upper = parser.scripts()
    if lower and lower.items:
        lower = Item(
            "{", 0, 0, items=[Item(",", 0, 0) if i.text == "\\\\" else i for i in lower.items]
        )
    if lower and upper:  # bold that spilled over from around the sum
        lower, upper = _unbolded(lower), _unbolded(upper)
    ranges = _ranges(parser.read(lower), parser.read(upper))
    body = _body(parser, *(index for index, *_ in ranges))
    outside: list[Node] = []
    if op is Op.PRODUCT and body.op is Op.MUL:
        factors = _factors(body)
        indices = {index for index, *_ in ranges}
        count = max(
            (n + 1 for n, f in enumerate(factors) if indices & f.free), default=len(factors)
        )
        if count < len(factors) and parser.choices.usual("reach of a product"):
            body, outside = (
                Node(Op.MUL, tuple(factors[:count]), "times") if count > 1 else factors[0],
                factors[count:],
            )
    for index, low, high, condition in reversed(ranges):
        body = Node(op, (body, index, low, high, condition), span=body.span)
    return Node(Op.MUL, (body, *outside), "times") if outside else body


def _unbolded(item: Item) -> Item:
    inner = None if item.items is None else [_unbolded(part) for part in item.items]
    return replace(item, font="" if item.font == "bold" else item.font, items=inner)


def _factors(product: Node) -> list[Node]:
    """The factors of a product, with a symbol and the brackets after it kept together."""
    if product.op is not Op.MUL:
        return [product]
    if product.name:
        return [factor for part in product.args for factor in _factors(part)]
    groups: list[list[Node]] = []
    for factor in product.args:
        is_bracket = factor.op is Op.TUPLE or (
            factor.op is Op.POW and factor.args[0].op is Op.TUPLE
        )
        if groups and is_bracket and groups[-1][-1].op is Op.SYMBOL:
            groups[-1].append(factor)
        else:
            groups.append([factor])
    return [multiply(*group) for group in groups]


def _ranges(lower: Node, high: Node) -> list[tuple[Node, Node, Node, Node]]:
    """Index, low, high and condition for each index under a sum, outermost first."""
    if not lower:
        return [(ABSENT, ABSENT, high, ABSENT)]
    if lower.op is Op.ADD and high and lower == subtract(lower.args[0], ONE):
        return [(lower.args[0], ONE, high, ABSENT)]  # k-1 for k=1 has one sensible reading
    parts = lower.args if lower.op in (Op.TUPLE, Op.MUL) else (lower,)
    ranges: list[tuple[Node, Node, Node, Node]] = []
    for part in parts:
        links = part.args if part.op is Op.LOGIC and part.name == "and" else (part,)
        if part.op in (Op.SYMBOL, Op.ELLIPSIS):
            ranges.append((part, ABSENT, high, ABSENT))
        elif any(link.op is not Op.RELATION for link in links):
            raise ParseError("the range of a sum is not understood")
        elif len(links) > 1:
            ranges += _bounded_ranges(links, high)
        elif ranges and part.args[0] in [r[0] for r in ranges]:
            ranges[-1] = (*ranges[-1][:3], part)
        elif part.name == "=":
            ranges = [(i, low or part.args[1], h, c) for i, low, h, c in ranges]
            ranges.append((part.args[0], part.args[1], high, ABSENT))
        else:
            ranges.append((part.args[0], ABSENT, high, part))
    if any(index.op not in (Op.SYMBOL, Op.ELLIPSIS) for index, *_ in ranges):
        raise ParseError("the index of a sum is not a symbol")
    return ranges


def _bounded_ranges(links: tuple[Node, ...], high: Node) -> list[tuple[Node, Node, Node, Node]]:
    r"""The indices of `1 \le i < j \le n`, or of `i = 1, i \ne j` run together."""
    first, last = links[0], links[-1]
    if first.name != r"\le" or last.name != r"\le":
        raise ParseError("the range of a sum is not understood")
    conditions = [ABSENT, *links[1:-1]]
    return [
        (link.args[1], first.args[0], last.args[1] or high, condition)
        for link, condition in zip(links[:-1], conditions, strict=True)
    ]
