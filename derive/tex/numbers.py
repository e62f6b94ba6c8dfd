"""Numbers as people write them: 1,000,000 and 1.000.000, 0,5, 0.1\\dot 6, 3\\frac12 and 5\\%."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.expression.tree import Node, Op, add, divide, number, symbol
from derive.tex.items import Item, ParseError

if TYPE_CHECKING:
    from derive.tex.parser import Parser

MAX_DIGITS = 1000
SEPARATOR, MIXED = "thousands or decimals", "mixed number"

_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?P<mark>[,.])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[,.]\d+)?"
)
_DECIMAL = re.compile(r"\d*[.,]?\d+")


def _mark(item: Item) -> str:
    """The character that an item adds to a number, if any; `{,}` is a comma with no space."""
    text = item.source() if item.is_brace else item.text
    return text if text in (",", ".") or (text.isdigit() and item.items is None) else ""


def numeral_at(items: Sequence[Item], position: int) -> str:
    """The digits and marks that stand together from `position`, one character an item."""
    text = ""
    for place in range(position, len(items)):
        item, previous = items[place], items[place - 1]
        if not (mark := _mark(item)):
            break
        if text.endswith(",") and item.start > previous.end:
            break
        is_group = all(_mark(i).isdigit() for i in items[place : place + 3]) and items[place + 2 :]
        if text and item.spaced and not is_group:
            break
        text += mark
    return text.rstrip(",.")


def is_one_number(text: str, *, may_be_list: bool) -> bool:
    """Whether the commas in a numeral belong to it. Where a list may stand, `,000` shows so."""
    if _GROUPED.fullmatch(text):
        return not may_be_list or ",0" in text or "," not in text
    return bool(_DECIMAL.fullmatch(text)) and not (may_be_list and "," in text)


def read_number(parser: Parser) -> Node:
    first, text = parser.peek(), numeral_at(parser.items, parser.position)
    is_tight = any(item.is_brace for item in parser.items[parser.position :][: len(text)])
    if not is_one_number(text, may_be_list=parser.is_list and not is_tight):
        text = text.split(",")[0]
    if not text.isascii() or not is_one_number(text, may_be_list=False):
        raise ParseError(f"the digits {text} are not understood")
    if len(text) > MAX_DIGITS:
        raise ParseError(f"a number has more than {MAX_DIGITS} digits")
    parser.position += len(text)
    if text in ("0", "1") and (first.font in ("bold", "bb") or parser.peek().text == "_"):
        return symbol(rf"\mathbb{{{text}}}")  # a vector of ones or zeros, or an indicator
    digits = _plain(parser, text)
    value = _repeating(parser, digits) or _mixed(parser, digits) or number(digits)
    if not parser.skip(r"\%"):
        return value
    if parser.peek().text.isdigit():
        raise ParseError("a remainder is not read")
    return Node(Op.DIV, (value, number(100)), "percent")


def _plain(parser: Parser, text: str) -> str:
    """`text` with no marks but a decimal point."""
    if grouped := _GROUPED.fullmatch(text):
        is_lone = sum(map(text.count, ",.")) == 1
        if not is_lone or parser.choices.usual(SEPARATOR) == (grouped["mark"] == ","):
            text = text.replace(grouped["mark"], "")
    return text.replace(",", ".")


def _repeating(parser: Parser, digits: str) -> Node | None:
    mark = parser.position
    has_point = "." in digits or parser.skip(".")
    period = ""
    while has_point and (parser.peek().text in (r"\bar", r"\dot") or period):
        is_marked = parser.peek().text in (r"\bar", r"\dot")
        part = parser.peek(is_marked).source()
        if not part.isdigit():
            break
        period += part
        parser.position += 1 + is_marked
    if not period:
        parser.position = mark
        return None
    whole, _, decimals = digits.partition(".")
    top = int(whole + decimals + period) - int(whole + decimals or "0")
    return divide(number(top), number("9" * len(period) + "0" * len(decimals)))


def _mixed(parser: Parser, digits: str) -> Node | None:
    if parser.peek().text != r"\frac" or not digits.isdigit():
        return None
    top, bottom = parser.peek(1).source(), parser.peek(2).source()
    is_proper = top.isdecimal() and bottom.isdecimal() and float(top) < float(bottom)
    if not is_proper or parser.choices.usual(MIXED):
        return None
    parser.position += 3
    return add(number(digits), divide(number(top), number(bottom)))
