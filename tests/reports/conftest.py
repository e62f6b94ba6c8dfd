from dataclasses import replace

import pytest

from derive.documents.model import Problem, Source
from derive.reports.records import CheckedDocument, Report
from derive.verdicts.records import Counterexample, Repair, Step, Verdict


@pytest.fixture
def made_report():
    """A report on `text`, in which the first `=` is wrong and the last `-` should be `+`."""

    def make(text, path="notes.tex", cell=None, problem=None, **fields):
        source = Source(text, cell)
        sign, slip = text.index("="), text.rindex("-")
        line, column = source.position(sign)
        spans = (sign, sign + 1), (0, sign), (sign + 1, len(text.rstrip()))
        step = Step(
            *(path, cell, line, column, "=", "L", "R", Verdict.WRONG, "the sides differ", *spans),
            counterexample=Counterexample({"a": "1", "b": "2"}, "9", "1"),
            repairs=(Repair((slip, slip + 1), "+", "a^{2} + b"),),
            fault=(slip, slip + 1),
        )
        problems = (Problem(path, cell, 1, problem),) if problem else ()
        return Report((CheckedDocument(path, (replace(step, **fields),), problems, 1, (source,)),))

    return make
