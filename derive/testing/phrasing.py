"""Whether the relations of a given are all that it says."""

from __future__ import annotations

import re

from derive.context.givens import counted, quantified, stated_relations
from derive.context.statements import Statement
from derive.expression.tree import ONE, Node, Op
from derive.tex.items import read_items

_JOINING = frozenset({"and", "where", "with", "for", "all", "each", "every", "forall"})


def is_plain(statement: Statement) -> bool:
    """Whether it holds outright: it has no "or", no "if" and nothing left over."""
    is_list = statement.sides[0].tree.op is Op.SYMBOL and _is_equation(statement)
    is_over = any(side.tree not in quantified(statement) for side in statement.rest)
    return (
        bool(statement.signs)
        and (statement.chain.role in ("claim", "where") or bool(quantified(statement)))
        and (is_list or not is_over)
        and all(side.tree for side in statement.all_sides())
        and _words(statement) <= _JOINING
    )


def is_whole_range(statement: Statement, arguments: set[Node]) -> bool:
    """Whether it is like `i = 1, ..., N` for a size N, which a free index means anyway."""
    ends = [counted(given) for given in stated_relations(statement)]
    return _is_equation(statement) and all(
        found
        and found[0].low == ONE
        and found[1].high.op is Op.SYMBOL
        and arguments.isdisjoint((found[1].low, found[1].high))
        for found in ends or [[]]
    )


def _is_equation(statement: Statement) -> bool:
    return [sign.text for sign in statement.signs] == ["="]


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
