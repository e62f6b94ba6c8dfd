"""A fix as a change to the author's own text."""

from __future__ import annotations

from collections.abc import Iterator

from derive.context.statements import Side
from derive.expression.tree import ABSENT, Node, Op, Span
from derive.tex.items import ParseError, read_items
from derive.tex.printer import to_tex
from derive.tex.tokens import tokenize
from derive.verdicts.edits import Edit
from derive.verdicts.records import Repair


def splice(source: str, side: Side, edit: Edit, tree: Node) -> Repair:
    """The smallest change to `source` that reads as `tree`; failing that, the side written anew."""
    start, end = side.span
    for (low, high), text in _candidates(source, side, edit):
        if start <= low <= high <= end:
            whole = source[start:low] + text + source[high:end]
            if _flat(_read(whole, side)) == _flat(tree):
                return Repair((low, high), text, " ".join(whole.split()))
    return Repair(side.span, to_tex(tree), to_tex(tree))


def fault_of(source: str, side: Side, edit: Edit) -> Span:
    if edit.what == "a sign" and (sign := _sign_before(source, side, edit.old)):
        return sign
    return edit.old.span or side.span


def _sign_before(source: str, side: Side, term: Node) -> Span | None:
    if term.span is None:
        return None
    if term.op is Op.NEG:
        return (term.span[0], term.span[0] + 1) if source[term.span[0]] == "-" else None
    lead = source[side.span[0] : term.span[0]].rstrip()
    return (side.span[0] + len(lead) - 1, side.span[0] + len(lead)) if lead.endswith("+") else None


def _candidates(source: str, side: Side, edit: Edit) -> Iterator[tuple[Span, str]]:
    old, new = edit.old, edit.new
    if old.span is None:
        return
    if edit.what == "a sign" and (sign := _sign_before(source, side, old)):
        for text in ("", "+") if old.op is Op.NEG else ("-",):
            yield sign, text
    written = source[old.span[0] : old.span[1]]
    if new.op is Op.POW and new.args[0] is old:
        exponent = to_tex(new.args[1])
        yield old.span, f"{written}^{{{exponent}}}"
        yield old.span, f"({written})^{{{exponent}}}"
    printed = to_tex(new)
    for text in (printed, "{" + printed + "}", f"({printed})"):
        yield old.span, text


def _read(text: str, like: Side) -> Node:
    assert like.notations is not None
    try:
        side = Side(read_items(tokenize(text)), like.span)
    except ParseError:
        return ABSENT
    side.parse()
    side.resolve(*like.notations)
    return side.tree


def _flat(tree: Node) -> Node:
    """`tree` without the brackets that do not matter in a sum of sums or a product of products."""
    tree = tree.map(_flat)
    if tree.op in (Op.ADD, Op.MUL):
        return Node(
            tree.op,
            tuple(p for arg in tree.args for p in (arg.args if arg.op is tree.op else (arg,))),
        )
    return tree
