"""A fix as a change to the author's own text, in the author's own macros."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from derive.context.statements import Side
from derive.expression.tree import ABSENT, Node, Op, Span
from derive.tex.items import ParseError, read_items
from derive.tex.printer import to_tex
from derive.tex.tokens import Token, tokenize
from derive.verdicts.blemishes import is_contorted
from derive.verdicts.edit_kinds import Edit
from derive.verdicts.habits import puts_powers_first, respelled
from derive.verdicts.records import Repair

Pieces = list[str | Span]  # new TeX, and stretches of the source
Change = tuple[Span, Pieces]

_QUOTE = re.compile("\0(\\d+)\0")
_SCRIPT = r"(?:\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|\\[A-Za-z]+|[^\s{\\])"
_DOUBLE_SCRIPT = re.compile(rf"\^\s*{_SCRIPT}\s*(?:_\s*{_SCRIPT}\s*)?[\^']")
_DOUBLE_SIGN = re.compile(r"[+-][\s{]*[+-]")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_SIZE = r"(?:\\(?:left|right|[bB]igg?[lr]?)\s*)?"
_BRACKETED = re.compile(rf"{_SIZE}[(\[]\s*(.*?)\s*{_SIZE}[)\]]", re.DOTALL)
_LOOSE = (Op.ADD, Op.NEG)
_LEAVES = (Op.SYMBOL, Op.NUMBER)
_RANGES = {Op.SUM: r"\sum", Op.PRODUCT: r"\prod"}


def splice(side: Side, edit: Edit, tree: Node) -> Repair | None:
    """The smallest change to the source that reads as `tree`. None if no natural TeX does."""
    if is_contorted(tree, side.tree):
        return None
    start, end = side.span
    for (low, high), pieces in _candidates(side, edit, tree):
        if not (start <= low <= high <= end and _is_safe(side, (low, high), pieces)):
            continue
        text, tokens = _spelled(side, [(start, low), *pieces, (high, end)])
        tokens = _within_a_call(side, (low, high), pieces) or tokens
        if _oddities(tokens) <= _oddities(_tokens_in(side, side.span)) and flat(
            _read(tokens, side)
        ) == flat(tree):
            after = len(text) - (end - high)  # with any space that keeps a command from a letter
            return Repair((low, high), text[low - start : after], " ".join(text.split()))
    return None


def _oddities(tokens: list[Token]) -> int:
    """What our parser would forgive: two superscripts, which TeX refuses, and two signs."""
    text = " ".join(token.text for token in tokens)
    return len(_DOUBLE_SCRIPT.findall(text)) + len(_DOUBLE_SIGN.findall(text))


def fault_of(side: Side, edit: Edit) -> Span:
    if edit.what == "a sign" and (sign := _sign_before(side, edit.old)):
        return sign
    return edit.old.span or side.span


def _text(side: Side, span: Span) -> str:
    return side.formula.source.text[span[0] : span[1]]


def _sign_before(side: Side, term: Node) -> Span | None:
    source = side.formula.source.text
    if term.span is None:
        return None
    if term.op is Op.NEG:
        return (term.span[0], term.span[0] + 1) if source[term.span[0]] == "-" else None
    lead = source[side.span[0] : term.span[0]].rstrip()
    return (side.span[0] + len(lead) - 1, side.span[0] + len(lead)) if lead.endswith("+") else None


def _candidates(side: Side, edit: Edit, tree: Node) -> Iterator[Change]:
    """Changes to the source, the least intrusive first. Any of them may read as something else."""
    old, new = edit.old, edit.new
    if edit.what == "a sign" and (sign := _sign_before(side, old)):
        for text in ("", "+") if old.op is Op.NEG else ("-",):
            yield sign, [text]
    if edit.is_repeated or _is_reshaped(old, new):
        yield from _in_parts(side, list(_differences(side.tree, tree)))
    if old.span is not None and not edit.is_repeated:
        yield from _in_place(side, old, old.span, new)
        yield from _replacing(side, old, old.span, new)
    # Printing the side anew may lose only the commands that the edit takes away.
    kept = set(_COMMAND.findall(_text(side, side.span)))
    kept -= set(_COMMAND.findall(_text(side, old.span or (0, 0))))
    for pieces in _written(tree, side):
        if kept <= set(_COMMAND.findall(_spelled(side, pieces)[0])):
            yield side.span, pieces


def _is_reshaped(old: Node, new: Node) -> bool:
    """Whether the edit changes only the parts of a node, whose own text can then stay."""
    return (old.op, old.name, len(old.args)) == (new.op, new.name, len(new.args)) and bool(old.args)


def _differences(old: Node, new: Node) -> Iterator[tuple[Node, Node]]:
    if old == new:
        return
    if _is_reshaped(old, new) and all(
        a.span or a == b for a, b in zip(old.args, new.args, strict=True)
    ):
        is_moved = any(a != b and a in new.args for a, b in zip(old.args, new.args, strict=True))
        for pair in zip(old.args, new.args, strict=True):
            if not is_moved:
                yield from _differences(*pair)
            elif pair[0] != pair[1]:
                yield pair
    else:
        yield old, new


def _in_parts(side: Side, pairs: list[tuple[Node, Node]]) -> Iterator[Change]:
    """One change that replaces several parts, and keeps the text between them."""
    places = sorted({old.span: new for old, new in pairs if old.span}.items())
    if places:
        pieces: Pieces = []
        low = high = places[0][0][0]
        for span, new in places:
            if span[0] < high:
                return
            pieces += [(high, span[0]), *next(_written(new, side))]
            high = span[1]
        yield (low, high), pieces


def _in_place(side: Side, old: Node, span: Span, new: Node) -> Iterator[Change]:
    """Edits that put in or take out a few characters, and leave the rest of `old` as it is."""
    text, (start, end) = _text(side, span), span
    if new.op is Op.FUNCTION and new.name == "log" and new.args[0] is old:
        yield span, [respelled(r"\ln", side.formula), span]
    if {old.op, new.op} == _RANGES.keys() and text.startswith(_RANGES[old.op]):
        yield (start, start + len(_RANGES[old.op])), [_RANGES[new.op]]
    if new.op is Op.FUNCTION and new.name == "sqrt" and new.args[0] is old and text[0] == "{":
        yield span, [r"\sqrt", span]
    is_power = new.op is Op.POW and new.args[0] is old and old.op is Op.SYMBOL
    if is_power and "_" in text and puts_powers_first(side.formula):
        middle, exponent = start + text.index("_"), f"^{{{to_tex(new.args[1])}}}"
        yield span, [(start, middle), respelled(exponent, side.formula), (middle, end)]
    if old.op in (Op.ADD, Op.MUL) and new.op is old.op and len(new.args) < len(old.args):
        neighbours = list(pairwise(part.span for part in old.args if part.span))
        yield from (((first[1], second[1]), []) for first, second in neighbours)
        yield from (((first[0], second[0]), []) for first, second in neighbours[:1])


def _replacing(side: Side, old: Node, span: Span, new: Node) -> Iterator[Change]:
    text = _text(side, span)
    is_whole = any(node is old for node in new.walk())
    if not is_whole and (inner := _BRACKETED.fullmatch(text)) and _is_balanced(inner[1]):
        inside = span[0] + inner.start(1), span[0] + inner.end(1)
        if not (old.op is Op.ADD and new.op in _LEAVES):  # n! needs no brackets, as (n-1)! did
            yield inside, next(_written(new, side))
    # Braces do not print, so they may only make a script or an argument of what was one token.
    is_script = side.formula.source.text[: span[0]].rstrip().endswith(("^", "_"))
    is_base = _text(side, (span[1], side.span[1])).lstrip().startswith(("^", "'"))
    may_brace = is_script or (len(tokenize(text)) == 1 and new.op not in _LOOSE and not is_base)
    printed: list[Pieces] = (
        [] if _has_macros(side, span) else [[respelled(to_tex(new), side.formula)]]
    )
    for written in (*_written(new, side), *printed):
        yield span, written
        if may_brace:
            yield span, ["{", *written, "}"]
        yield span, ["(", *written, ")"]


def _is_balanced(text: str) -> bool:
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            return False
    return not depth


def _is_expanded(side: Side, token: Token) -> bool:
    return token.text != " " and token.text != _text(side, (token.start, token.end))


def _has_macros(side: Side, span: Span) -> bool:
    return any(_is_expanded(side, token) for token in _tokens_in(side, span))


def _tokens_in(side: Side, span: Span) -> list[Token]:
    return [t for t in side.formula.tokens if span[0] <= t.start and t.end <= span[1]]


def _written(tree: Node, side: Side) -> Iterator[Pieces]:
    """`tree` with the author's parts quoted: bare, and then in brackets."""
    originals = {id(node) for node in side.tree.walk()}
    for bracketed in (False, True):
        spans: list[Span] = []
        parts = _QUOTE.split(to_tex(_quoted(tree, None, side, originals, spans, bracketed)))
        yield [
            spans[int(part)] if place % 2 else respelled(part, side.formula)
            for place, part in enumerate(parts)
        ]


def _quoted(
    node: Node,
    parent: Node | None,
    side: Side,
    originals: set[int],
    spans: list[Span],
    bracketed: bool,
) -> Node:
    """`node` with a numbered placeholder for each part whose source can stand for it."""
    is_own = id(node) in originals or (node.op is Op.SYMBOL and side.has_written(node))
    if not is_own or node.span is None or node.op in (Op.NEG, Op.LABEL, Op.SEPARATOR):
        return node.map(lambda arg: _quoted(arg, node, side, originals, spans, bracketed))
    span, place = node.span, parent.op if parent else None
    inner = _BRACKETED.fullmatch(_text(side, span))
    has_brackets = inner is not None and _is_balanced(inner[1])
    is_base = parent is not None and place in (Op.POW, Op.TRANSPOSE) and node is parent.args[0]
    if inner and has_brackets and place is Op.DIV and node.op is not Op.TUPLE:
        span = span[0] + inner.start(1), span[0] + inner.end(1)  # the bar does their work
    spans.append(span)
    quote = f"\0{len(spans) - 1}\0"
    if is_base and node.op is Op.DIV and not has_brackets:  # or the power seems the numerator's
        quote = rf"\left({quote}\right)"
    elif bracketed and not has_brackets and (is_base or node.op not in _LEAVES):
        quote = f"({quote})"
    return Node(Op.SYMBOL, name=quote)


def _spelled(side: Side, pieces: Pieces) -> tuple[str, list[Token]]:
    """The text of `pieces`, and its tokens with the author's macros expanded."""
    text, tokens = "", []
    for piece in pieces:
        own = piece if isinstance(piece, str) else _text(side, piece)
        if own[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text):
            text += " "
        if isinstance(piece, str):
            found, shift = tokenize(piece), len(text)
        else:
            found, shift = _tokens_in(side, piece), len(text) - piece[0]
        tokens += [Token(token.text, token.start + shift, token.end + shift) for token in found]
        text += own
    return text, tokens


def _calls_around(side: Side, span: Span) -> list[Token]:
    """The tokens from the bodies of the macros that have `span` in an argument."""
    around = (t for t in side.formula.tokens if t.start < span[0] and span[1] <= t.end)
    return [token for token in around if _is_expanded(side, token)]


def _is_safe(side: Side, span: Span, pieces: Pieces) -> bool:
    """Whether a macro will take all of the new text, where it took the old without braces."""
    calls = _calls_around(side, span)
    lead = _text(side, (max(call.start for call in calls), span[0])) if calls else "{"
    if lead.count("{") > lead.count("}"):
        return True
    return pieces[:1] == ["{"] or len(tokenize(_spelled(side, pieces)[0])) == 1


def _within_a_call(side: Side, span: Span, pieces: Pieces) -> list[Token]:
    """The side's tokens after a change to a macro's argument; none if `span` is in no argument."""
    if not _calls_around(side, span):
        return []
    (low, high), (text, new) = span, _spelled(side, pieces)
    growth, tokens, reached = len(text) - (high - low), [], high
    for token in _tokens_in(side, side.span):
        if low <= token.start and token.end <= high:
            if token.start < reached and token.start == low:  # once for each use of the argument
                tokens += [Token(t.text, t.start + low, t.end + low) for t in new]
            reached = token.start
        else:
            start, end = (at + growth * (at >= high) for at in (token.start, token.end))
            tokens.append(Token(token.text, start, end))
            reached = high
    return tokens


def _read(tokens: list[Token], like: Side) -> Node:
    assert like.notations is not None
    try:
        side = Side(read_items(tokens), like.span, like.formula)
    except ParseError:
        return ABSENT
    side.parse()
    side.resolve(*like.notations)
    return side.tree


def flat(tree: Node) -> Node:
    """`tree` without the brackets that do not matter in a sum of sums or a product of products."""
    tree = tree.map(flat)
    if tree.op in (Op.ADD, Op.MUL):
        parts = (part for arg in tree.args for part in (arg.args if arg.op is tree.op else (arg,)))
        return Node(tree.op, tuple(parts))
    return tree
