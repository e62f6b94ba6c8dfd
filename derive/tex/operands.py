"""The operands of a formula: numbers, symbols, brackets, fractions, matrices and cases."""

from __future__ import annotations

from itertools import dropwhile
from typing import TYPE_CHECKING

from derive.expression import names
from derive.expression.tree import ABSENT, Node, Op, divide, hull, number, power, symbol
from derive.tex import calculus, operators
from derive.tex import vocabulary as words
from derive.tex.brackets import split
from derive.tex.items import Item, ParseError
from derive.tex.numbers import read_number

if TYPE_CHECKING:
    from derive.tex.parser import Parser

_STYLES = {"cal": r"\mathcal{%s}", "bb": r"\mathbb{%s}", "frak": r"\mathfrak{%s}"}
_ROUNDING = {r"\lfloor": "floor", r"\lceil": "ceil"}
_OTHERWISE = ("otherwise", "else", "o.w", "其他", "其它", "иначе", "elsewhere")


def operand(parser: Parser) -> Node:
    """The next operand, without the scripts that follow it."""
    start = parser.peek().start
    tree = _operand(parser)
    if tree.op is Op.SYMBOL and tree.args:
        return tree
    span = parser.span_from(start)
    return tree if tree.span == span else tree.at(span)


def _operand(parser: Parser) -> Node:
    if (found := operators.operator(parser)) is not None:
        return found
    item = parser.take()
    if item.font == "environment":
        return _environment(parser, item)
    if item.items is not None:
        return _group(parser, item)
    if item.is_letter or item.font in ("word", "text"):
        return Node(Op.SYMBOL, (), name_of(item), (item.start, item.end))
    if item.text.isdigit() or (item.text == "." and parser.peek().text.isdigit()):
        parser.position -= 1
        return read_number(parser)
    if item.text in words.ACCENTS:
        return _accented(item.text, parser.argument())
    return _command(parser, item)


def name_of(item: Item) -> str:
    if item.font == "bold":
        return names.bold(item.text)
    if item.font in ("word", "text") and len(item.text) > 1:
        kept = "".join(c for c in item.text if c.isalnum() or c in " -")
        return rf"\mathrm{{{kept}}}" if item.font == "word" else rf"\text{{{kept}}}"
    return _STYLES.get(item.font, "%s") % item.text


def _accented(accent: str, base: Node) -> Node:
    if base.op is Op.SYMBOL:
        return Node(Op.SYMBOL, base.args, names.decorate(base.name, accent + "{%s}"))
    if base.op is Op.POW and base.args[0].op is Op.SYMBOL and accent != r"\bar":
        return power(_accented(accent, base.args[0]), base.args[1])
    return Node(Op.OPAQUE, (base,), f"{accent} over an expression")


def _command(parser: Parser, item: Item) -> Node:
    match item.text:
        case r"\frac":
            if (derivative := calculus.derivative(parser)) is not None:
                return derivative
            return divide(parser.argument(), parser.argument())
        case r"\binom":
            return _binomial(parser.argument(), parser.argument())
        case r"\sqrt":
            if parser.peek().text == "[" and parser.peek(1).is_brace:
                degree = parser.inside(parser.take()).whole()
                return power(parser.argument(), divide(number(1), degree))
            return Node(Op.FUNCTION, (parser.argument(),), "sqrt")
        case r"\infty":
            return Node(Op.CONSTANT, name="inf")
        case r"\dots" | r"\vdots" | r"\ddots":
            return Node(Op.ELLIPSIS)
        case r"\neg":
            return Node(Op.LOGIC, (parser.factor(),), "not")
    if item.text[1:].isalpha() and item.text not in words.RELATIONS:
        raise ParseError(f"the command {item.text} is not known")
    raise ParseError(f"{item.text} is not understood here")


def _binomial(top: Node, bottom: Node) -> Node:
    if bottom.op is Op.TUPLE and len(bottom.args) > 1:
        return Node(Op.FUNCTION, (top, *bottom.args), "multinomial")
    return Node(Op.FUNCTION, (top, bottom), "binomial")


def _group(parser: Parser, item: Item) -> Node:
    inner = item.items or []
    if len(inner) == 1 and inner[0].font == "environment" and not item.is_brace:
        if item.text == r"\{" and "&" in inner[0].source():
            return _cases(parser, inner[0])
        if inner[0].text in words.MATRICES:
            return _matrix(parser, inner[0])
    for infix in words.INFIXES:
        if len(parts := split(inner, infix)) == 2:
            top, bottom = (parser.over(part).whole() for part in parts)
            return divide(top, bottom) if infix == r"\over" else _binomial(top, bottom)
    if item.is_brace:
        return parser.inside(item).whole()
    try:
        found = tuple(parser.inside(item).arguments())
    except ParseError as error:
        found = (_unreadable(item, error),)
    if item.text in _ROUNDING and len(found) == 1:
        return Node(Op.FUNCTION, found, _ROUNDING[item.text])
    if not found:
        raise ParseError("brackets are empty")
    return Node(Op.TUPLE, found, item.text + item.closer)


def _unreadable(item: Item, error: ParseError) -> Node:
    """A stand-in that equals only the same text, and varies with every letter in it."""
    letters: dict[str, None] = {}
    stack = [item]
    while stack:
        inner = stack.pop()
        stack += inner.items or []
        if inner.is_letter:
            letters[name_of(inner)] = None
    text = Node(Op.LABEL, name=item.source())
    return Node(Op.OPAQUE, (text, *map(symbol, letters)), str(error), (item.start, item.end))


def _environment(parser: Parser, item: Item) -> Node:
    if item.text in ("cases", "dcases"):
        return _cases(parser, item)
    if item.text in words.MATRICES:
        matrix = _matrix(parser, item)
        return Node(Op.BARS, (matrix,)) if item.text == "vmatrix" else matrix
    if item.text in words.LAYOUTS:
        return parser.over(item.items or []).whole()
    raise ParseError(f"the environment {item.text} is not known")


def _rows(item: Item) -> list[list[Item]]:
    return [row for row in split(item.items or [], "\\\\") if any(i.text != "&" for i in row)]


def _matrix(parser: Parser, item: Item) -> Node:
    rows = []
    for row in _rows(item):
        cells = [parser.over(cell).whole() if cell else ABSENT for cell in split(row, "&")]
        if len(cells) == 1 and cells[0].op is Op.TUPLE and not cells[0].name:
            cells = list(cells[0].args)
        rows.append(Node(Op.TUPLE, tuple(cells), span=hull(cells)))
    if not rows:
        raise ParseError("a matrix is empty")
    return Node(Op.MATRIX, tuple(rows))


def _cases(parser: Parser, item: Item) -> Node:
    parts: list[Node] = []
    for cells in _rows(item):
        row = list(dropwhile(lambda cell: cell.text == "&", cells))
        cut = next(
            (n for n, i in enumerate(row) if n and (i.text in ("&", r"\quad") or i.font == "text")),
            None,
        )
        if cut is None:
            raise ParseError("a case has no condition")
        parts += [parser.over(_trimmed(row[:cut])).whole(), _case_condition(parser, row[cut:])]
    if not parts:
        raise ParseError("there are no cases")
    return Node(Op.CASES, tuple(parts))


def _case_condition(parser: Parser, items: list[Item]) -> Node:
    if any(item.text.lower().startswith(_OTHERWISE) for item in items):
        return ABSENT
    items = [
        i for i in items if i.font != "text" or i.text not in ("if", "for", "when", "若", "当")
    ]
    found = parser.over(_trimmed(items)).arguments()
    if not found or any(part.op not in (Op.RELATION, Op.LOGIC) for part in found):
        raise ParseError("the condition of a case is not a relation")
    return found[0] if len(found) == 1 else Node(Op.LOGIC, tuple(found), "and", hull(found))


def _trimmed(items: list[Item]) -> list[Item]:
    kept = [item for item in items if item.text not in ("&", r"\quad")]
    while kept and kept[-1].text in (",", ".", ";"):
        kept.pop()
    return kept
