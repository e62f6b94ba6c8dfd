"""The source lines of a finding, with the faulty sub-term underlined."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from derive.documents.model import Source
from derive.reports.records import Finding
from derive.reports.wording import printable
from derive.verdicts.records import Span

WIDTH = 140  # characters shown of a long line
LINES_AT_EACH_END = 2  # of a side that spans many lines


class Line(NamedTuple):
    """A source line, cut into what comes before the mark, the mark, and what follows it."""

    number: int
    before: str
    marked: str
    after: str

    @property
    def underline(self) -> str:
        return " " * cell_len(self.before) + "^" * max(1, cell_len(self.marked))


def excerpt(finding: Finding) -> Iterator[Line]:
    source, mark = finding.source, finding.mark
    spans = [s for step in finding.steps for s in (step.left_span, step.sign_span, step.right_span)]
    starts: dict[int, int] = {}  # for each line, an offset in it that the reader should see
    for span in [mark, *spans]:
        for number, offset in _lines(source, span):
            starts.setdefault(number, offset)
    for number, offset in sorted(starts.items()):
        yield _cut(source.text, number, offset, mark)


def _lines(source: Source, span: Span) -> list[tuple[int, int]]:
    """The first and last lines that `span` touches, each with the span's first offset there."""
    offset, end = span
    offsets = [offset]
    while 0 < (offset := source.text.find("\n", offset, end) + 1) < end:
        offsets.append(offset)
    ends = offsets[:LINES_AT_EACH_END] + offsets[-LINES_AT_EACH_END:]
    return [(source.position(offset)[0], offset) for offset in ends]


def _cut(text: str, number: int, focus: int, mark: Span) -> Line:
    line_start = text.rfind("\n", 0, focus) + 1
    line_end = text.find("\n", focus)
    line_end = len(text) if line_end < 0 else line_end
    start = max(line_start, min(focus - WIDTH // 2, line_end - WIDTH))
    end = min(line_end, start + WIDTH)
    # An empty mark is a place to insert; it is shown on the character after it.
    first, last = (min(max(at, start), end) for at in (mark[0], max(mark[1], mark[0] + 1)))
    marked = printable(text[first:last])
    if not marked and start <= mark[0] <= end:
        marked = " "
    elif mark[0] < start:
        first, marked = last - len(marked.lstrip()), marked.lstrip()
    before = ("... " if start > line_start else "") + printable(text[start:first])
    after = printable(text[last:end]) + (" ..." if end < line_end else "")
    return Line(number, before, marked, after)
