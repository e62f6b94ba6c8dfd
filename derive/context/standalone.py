"""Formulas that come from a program and not from a document."""

from collections.abc import Sequence

from derive.context.scope import Scope
from derive.context.statements import Statement, read_passages
from derive.documents.model import Document, Formula, Source
from derive.tex.items import ParseError
from derive.tex.tokens import tokenize


def as_document(formulas: Sequence[str]) -> Document:
    """A document that has each of `formulas` as a display, and no prose."""
    source = Source("\n".join(formulas))
    blocks, start = [], 0
    for tex in formulas:
        end = start + len(tex)
        blocks.append(
            Formula(source, start, end, tuple(tokenize(source.text, start, end)), display=True)
        )
        start = end + 1
    return Document("<formula>", (source,), tuple(blocks))


def read_formulas(
    formulas: Sequence[str], given: Sequence[str] = ()
) -> tuple[list[Statement], Scope]:
    """The statements of `formulas`, and a scope that holds `given`. Raises ParseError."""
    scope = Scope(read_passages(as_document(formulas), tuple(given)))
    statements: list[Statement] = []
    for passage in scope.walk():
        errors = [passage.error, *(side.error for s in passage.statements for side in s.sides)]
        is_formula = isinstance(passage.block, Formula)
        if any(errors) and (is_formula or any(s.signs for s in passage.statements)):
            block = passage.block
            raise ParseError(f"{block.source.text[block.start : block.end]}: {max(errors)}")
        statements += passage.statements if is_formula else []
    return statements, scope
