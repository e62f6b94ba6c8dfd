"""Whether the relations of a given are all that it says."""

from __future__ import annotations

import re

from derive.context.statements import Statement
from derive.expression.tree import ONE, Node, Op
from derive.tex.items import read_items

_JOINING = frozenset({"and", "where", "with", "for", "all", "each", "every", "forall"})


def is_plain(statement: Statement) -> bool:
    """Whether it holds outright: it has no "or", no "if" and no list of values."""
    listed = statement.rest and not _says_for_all(statement)
    return (
        bool(statement.signs)
        and (statement.chain.role in ("claim", "where") or bool(quantified(statement)))
        and not listed
        and all(side.tree for side in statement.all_sides())
        and _words(statement) <= _JOINING
    )


def quantified(statement: Statement) -> set[Node]:
    """The i of `\\forall i, x_i > 0`, which is listed among the subjects but is none."""
    return {side.tree for side in statement.subjects} & statement.sides[0].tree.subscripts


def is_whole_range(statement: Statement, arguments: set[Node]) -> bool:
    """Whether it is like `i = 1, ..., N` for a size N, which a free index means anyway."""
    trees = [side.tree for side in statement.all_sides()]
    if [sign.text for sign in statement.signs] != ["="] or len(trees) < 4:
        return False
    index, first, *_, dots, last = trees
    is_size = last.op is Op.SYMBOL and arguments.isdisjoint((index, last))
    return is_size and first == ONE and dots.op is Op.ELLIPSIS


def _says_for_all(statement: Statement) -> bool:
    are_indices = all(side.tree.op is Op.SYMBOL for side in statement.rest)
    return are_indices and not _words(statement).isdisjoint({"all", "each", "every", "forall"})


def _words(statement: Statement) -> set[str]:
    """Those of the whole given that stand outside this statement's sides."""
    spans = [side.span for side in statement.all_sides()]
    texts = [sign.remark for sign in statement.signs]
    items = read_items(statement.formula.tokens)
    for before, item in zip([None, *items], items, strict=False):
        is_script = before is not None and before.text in ("_", "^")
        is_inside = any(start <= item.start < end for start, end in spans)
        if (item.font == "text" or item.text == r"\forall") and not (is_script or is_inside):
            texts.append(item.text)
    return set(re.findall(r"[^\W\d_]+", " ".join(texts).lower()))
