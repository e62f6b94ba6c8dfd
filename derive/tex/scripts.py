"""What follows an operand: subscripts, superscripts, primes and factorials."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expression import names
from derive.expression.tree import (
    ABSENT,
    MINUS_ONE,
    Node,
    Op,
    divide,
    integer_value,
    multiply,
    number,
)
from derive.tex.brackets import nest, split
from derive.tex.items import Item, ParseError

if TYPE_CHECKING:
    from derive.tex.parser import Parser

_DOTS = frozenset({r"\bullet", r"\cdot", ".", "*", ":"})
_MARKS = frozenset({"*", "+", "-", r"\dagger", r"\circ", r"\perp", "**", r"\#"})
_TRANSPOSES = {"T": "T", r"\top": "", "-T": "T", r"-\top": ""}


def postfix(parser: Parser, tree: Node, start: int) -> Node:
    while (item := parser.peek()).items is None:
        text = item.text
        if text in ("_", "^"):
            tree = _scripted(parser, tree, *parser.scripts(), start)
        elif text == "'":
            parser.take()
            tree = _primed(tree)
        elif text == "!":
            parser.take()
            if parser.peek().text == "!":
                raise ParseError("double factorials are not read")
            tree = Node(Op.FUNCTION, (tree,), "factorial")
        else:
            break
        tree = tree.at(parser.span_from(start))
    return tree


def _primed(tree: Node) -> Node:
    if tree.op is Op.SYMBOL:
        return Node(Op.SYMBOL, tree.args, names.decorate(tree.name, "%s'"))
    return Node(Op.TRANSPOSE, (tree,), "'")


def _scripted(
    parser: Parser, tree: Node, lower: Item | None, upper: Item | None, start: int
) -> Node:
    if lower and upper and tree.op is Op.TUPLE and _are_limits(tree, lower, upper):
        return limits(parser, tree, lower, upper)
    if lower:
        tree = _subscripted(parser, tree, lower).at((start, lower.end))
    return _superscripted(parser, tree, upper) if upper else tree


def _are_limits(tree: Node, lower: Item, upper: Item) -> bool:
    """Whether scripts on a bracket are limits, as in `[F]_a^b`, and not an index and a power."""
    if len(tree.args) != 1 or upper.source() in _TRANSPOSES:
        return False
    is_index = all(c in "ijkl," for c in lower.source())
    return not (is_index and upper.source() in ("2", "-1"))


def limits(parser: Parser, body: Node, lower: Item | None, upper: Item | None) -> Node:
    """`body` evaluated between two limits, or at one point."""
    low, high = parser.read(lower), parser.read(upper)
    variable = ABSENT
    if low.op is Op.RELATION and low.name == "=":
        variable, low = low.args
    if high.op is Op.RELATION and high.name == "=":
        variable, high = high.args
    return (
        Node(Op.BETWEEN, (body, variable, low, high))
        if high
        else Node(Op.AT, (body, variable, low))
    )


def _subscripted(parser: Parser, tree: Node, lower: Item) -> Node:
    if (
        r"\times" in lower.source()
        and (tree.op is not Op.SYMBOL or names.is_bold(tree.name))
        and "mathbb" not in tree.name
    ):
        return tree  # a reminder of the size
    if tree.op is Op.NORM:
        order = {r"\infty": "inf"}.get(lower.source(), lower.source())
        if order in ("1", "2", "F", "inf"):
            return Node(Op.NORM, tree.args, order)
        return Node(Op.OPAQUE, (*tree.args, parser.read(lower)), "a norm of another kind")
    if tree.op is Op.SYMBOL:
        uppers = tuple(arg for arg in tree.args if arg.op is Op.UPPER)
        lowers = tuple(arg for arg in tree.args if arg.op is not Op.UPPER)
        return Node(Op.SYMBOL, (*uppers, *lowers, *subscripts(parser, lower)), tree.name)
    if tree.op is Op.TUPLE and tree.name.startswith(r"\langle"):
        return Node(Op.MOMENT, (parser.read(lower), *tree.args), "E")
    if tree.op is Op.POW and tree.args[0].op is Op.SYMBOL:
        return tree.with_args([_subscripted(parser, tree.args[0], lower), tree.args[1]])
    return Node(Op.ENTRY, (tree, *subscripts(parser, lower)))


def subscripts(parser: Parser, lower: Item) -> list[Node]:
    """The indices in a subscript; what is no index becomes a LABEL."""
    items = nest(lower.items or []) if lower.is_brace else [lower]
    while len(items) == 1 and items[0].is_brace:
        items = nest(items[0].items or [])
    items = [Item(i.text, i.start, i.end) if i.font == "bold" else i for i in items]
    try:
        return [index for part in split(items, ",") for index in _indices(parser, part)]
    except ParseError:
        return [_label(items)]


def _indices(parser: Parser, items: list[Item]) -> list[Node]:
    if len(ends := split(items, ":")) == 2 and all(ends):
        return [Node(Op.SLICE, tuple(parser.over(end).whole() for end in ends))]
    if all(_stands_alone(item) for item in items):
        return [_index(parser, item) for item in items]
    tree = parser.over(items).whole()
    if tree.op is Op.MUL and tree.name == "times":
        return list(tree.args)
    if tree.op is Op.MUL and all(f.op in (Op.SYMBOL, Op.NUMBER) for f in tree.args):
        return list(tree.args)
    if tree.op in (Op.NEG, Op.TUPLE, Op.RELATION) or tree.has(Op.OPAQUE):
        return [_label(items)]
    return [tree]


def _stands_alone(item: Item) -> bool:
    return item.is_letter or item.text.isdigit() or item.text in _DOTS or item.font == "word"


def _index(parser: Parser, item: Item) -> Node:
    if item.text in _DOTS:
        return Node(Op.LABEL, name=r"\bullet")
    if item.font in ("word", "text") or (item.font == "upright" and item.text.islower()):
        return _label([item])
    return parser.read(item)


def _label(items: list[Item]) -> Node:
    def spelled(item: Item) -> str:
        if item.font in ("word", "text"):
            return "".join(c for c in item.text if c.isalnum())
        if item.items is not None:
            return item.text + "".join(map(spelled, item.items)) + (item.closer or "}")
        text = "|" if item.text == r"\mid" else item.text
        return text + " " if text[-1:].isalpha() and text[0] == "\\" else text

    return Node(Op.LABEL, name="".join(map(spelled, items)).strip())


def _superscripted(parser: Parser, tree: Node, upper: Item) -> Node:
    text = upper.source()
    items = nest(upper.items or []) if upper.is_brace else [upper]
    if not text:
        return tree
    if text in _TRANSPOSES:
        italic = all(not item.font for item in items)
        turned = Node(Op.TRANSPOSE, (tree,), _TRANSPOSES[text] if italic else "")
        return Node(Op.POW, (turned, MINUS_ONE)) if text[0] == "-" else turned
    if not text.replace(r"\prime", ""):
        for _ in items:
            tree = _primed(tree)
        return tree
    if tree.op is Op.SYMBOL and (named := _named_by(parser, tree, items)) is not None:
        return named
    if text == r"\circ" and tree.op is Op.NUMBER:
        return divide(multiply(tree, Node(Op.CONSTANT, name="pi")), number(180))
    if text in _MARKS:
        return Node(Op.OPAQUE, (tree,), f"the superscript {text} on an expression")
    return Node(Op.POW, (tree, parser.read(upper)))


def _named_by(parser: Parser, tree: Node, items: list[Item]) -> Node | None:
    """The symbol that a superscript makes, if it is a mark or a counter and no power."""
    first = items[0]
    text = "".join(item.source() for item in items)
    if text in _MARKS or (len(items) == 1 and first.font in ("word", "text")):
        mark = _label(items).name
        mark = mark if text in _MARKS else rf"\mathrm{{{mark}}}"
        return Node(Op.SYMBOL, tree.args, names.decorate(tree.name, "%s^{" + mark + "}"))
    if first.text in _MARKS - {"+", "-"} and len(items) > 1:  # as in x^{*T}
        starred = _named_by(parser, tree, items[:1])
        rest = Item("{", items[1].start, items[-1].end, items=items[1:])
        return _superscripted(parser, starred, rest) if starred else None
    if first.text != "(" or tree.name == "e" or not first.items:
        return None
    rest_text = "".join(item.source() for item in items[1:])
    if rest_text and rest_text not in (*_TRANSPOSES, "-1", "2"):
        return None
    indices = subscripts(parser, Item("{", first.start, first.end, items=first.items))
    if not all(map(_is_counter, indices)):
        return None
    uppers = tuple(Node(Op.UPPER, (index,)) for index in indices)
    counted = Node(Op.SYMBOL, (*uppers, *tree.args), tree.name)
    if rest_text:
        return _superscripted(parser, counted, Item("{", first.end, items[-1].end, items=items[1:]))
    return counted


def _is_counter(index: Node) -> bool:
    if index.op is Op.ADD:
        first, *rest = index.args
        is_latin = first.op is Op.SYMBOL and first.name in "ijklmnstNT"
        return is_latin and all(integer_value(term) is not None for term in rest)
    return index.op in (Op.SYMBOL, Op.LABEL) or index == number(index.name)
