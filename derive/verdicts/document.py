"""Judges a document from its first formula to its last."""

from collections.abc import Sequence

from derive.documents.model import Document
from derive.verdicts.records import Judgement


def judge_document(document: Document, *, assume: Sequence[str] = (), prove: bool = False) -> Judgement:
    """Judge every top-level relation. `assume` holds TeX declarations for the whole document."""
    raise NotImplementedError
