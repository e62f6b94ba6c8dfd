"""A fix as a change to the author's own text, in the author's own macros."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.context.statements import Side
from derive.expression.tree import ABSENT, Node, Op, Span
from derive.tex.items import ParseError, read_items
from derive.tex.printer import to_tex
from derive.tex.tokens import Token, tokenize
from derive.verdicts.edits import Edit
from derive.verdicts.records import Repair

Pieces = list[str | Span]  # new TeX, and stretches of the source

_QUOTE = re.compile("\0(\\d+)\0")
_SCRIPT = r"(?:\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|\\[A-Za-z]+|[^\s{\\])"
_DOUBLE_SCRIPT = re.compile(rf"\^\s*{_SCRIPT}\s*(?:_\s*{_SCRIPT}\s*)?[\^']")
_LOOSE = (Op.ADD, Op.NEG)


def splice(side: Side, edit: Edit, tree: Node) -> Repair | None:
    """The smallest change to the source that reads as `tree`. None if no valid TeX does."""
    start, end = side.span
    for (low, high), pieces in _candidates(side, edit, tree):
        if start <= low <= high <= end:
            text, tokens = _spelled(side, [(start, low), *pieces, (high, end)])
            is_valid = not _DOUBLE_SCRIPT.search(" ".join(token.text for token in tokens))
            if is_valid and flat(_read(tokens, side)) == flat(tree):
                return Repair((low, high), _spelled(side, pieces)[0], " ".join(text.split()))
    return None


def fault_of(side: Side, edit: Edit) -> Span:
    if edit.what == "a sign" and (sign := _sign_before(side, edit.old)):
        return sign
    return edit.old.span or side.span


def _sign_before(side: Side, term: Node) -> Span | None:
    source = side.formula.source.text
    if term.span is None:
        return None
    if term.op is Op.NEG:
        return (term.span[0], term.span[0] + 1) if source[term.span[0]] == "-" else None
    lead = source[side.span[0] : term.span[0]].rstrip()
    return (side.span[0] + len(lead) - 1, side.span[0] + len(lead)) if lead.endswith("+") else None


def _candidates(side: Side, edit: Edit, tree: Node) -> Iterator[tuple[Span, Pieces]]:
    old, new = edit.old, edit.new
    if edit.what == "a sign" and (sign := _sign_before(side, old)):
        for text in ("", "+") if old.op is Op.NEG else ("-",):
            yield sign, [text]
    if old.span is not None and not edit.is_repeated:
        if new.op is Op.FUNCTION and new.name == "log" and new.args[0] is old:
            name = "ln" if r"\ln" in side.formula.source.text else "log"
            yield old.span, [f"\\{name} ", old.span]
        for written in _written(new, side):
            for opener, closer in (("", ""), ("{", "}"), ("(", ")")):
                if opener != "{" or new.op not in _LOOSE or _is_script(side, old.span):
                    yield old.span, [opener, *written, closer]
    yield from ((side.span, written) for written in _written(tree, side))


def _is_script(side: Side, span: Span) -> bool:
    return side.formula.source.text[: span[0]].rstrip().endswith(("^", "_"))


def _written(tree: Node, side: Side) -> Iterator[Pieces]:
    """`tree` with the author's parts quoted, bare and then in brackets; then printed anew."""
    originals = {id(node) for node in side.tree.walk()}
    for bracketed in (False, True):
        spans: list[Span] = []

        def quoted(node: Node, spans: list[Span] = spans, bracketed: bool = bracketed) -> Node:
            is_own = id(node) in originals or (node.op is Op.SYMBOL and side.has_written(node))
            if not is_own or node.span is None or node.op in (Op.NEG, Op.LABEL, Op.SEPARATOR):
                return node.map(quoted)
            spans.append(node.span)
            quote = f"\0{len(spans) - 1}\0"
            needs_brackets = bracketed and node.op not in (Op.SYMBOL, Op.NUMBER)
            return Node(Op.SYMBOL, name=f"({quote})" if needs_brackets else quote)

        parts = _QUOTE.split(to_tex(quoted(tree)))
        yield [spans[int(part)] if place % 2 else part for place, part in enumerate(parts)]
    yield [to_tex(tree)]


def _spelled(side: Side, pieces: Pieces) -> tuple[str, list[Token]]:
    """The text of `pieces`, and its tokens with the author's macros expanded."""
    text, tokens = "", []
    for piece in pieces:
        own = piece if isinstance(piece, str) else side.formula.source.text[piece[0] : piece[1]]
        if own[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text):
            text += " "
        if isinstance(piece, str):
            found, shift = tokenize(piece), len(text)
        else:
            found = [t for t in side.formula.tokens if piece[0] <= t.start and t.end <= piece[1]]
            shift = len(text) - piece[0]
        tokens += [Token(token.text, token.start + shift, token.end + shift) for token in found]
        text += own
    return text, tokens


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
