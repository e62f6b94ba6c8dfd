"""The report as workflow commands, which GitHub Actions shows beside the changed lines."""

from collections.abc import Iterator

from derive.documents.model import Problem
from derive.reports.records import CheckedDocument, Report, failing
from derive.reports.wording import message, one_line, place, printable
from derive.verdicts.records import Step, Verdict

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render_github(report: Report, *, strict: bool = False) -> str:
    lines = [line for document in report.documents for line in _document(document, strict)]
    return "\n".join([*lines, report.summary]) + "\n"


def _document(document: CheckedDocument, strict: bool) -> Iterator[str]:
    for finding in document.findings(failing(strict)):
        step = finding.step
        level = "error" if step.verdict is Verdict.WRONG else "warning"
        yield _command(level, step.verdict, step, message(finding))
    for problem in document.problems:
        level = "error" if document.refused else "warning"
        yield _command(level, "problem", problem, one_line(problem.message))


def _command(level: str, title: str, record: Step | Problem, text: str) -> str:
    properties = {"title": f"derive: {title}", "file": printable(record.path)}
    # Lines within a cell are not lines of the notebook's file.
    if record.cell is None:
        properties["line"] = str(record.line)
        if isinstance(record, Step):
            properties["col"] = str(record.column)
    listed = ",".join(f"{key}={value.translate(_PROPERTY)}" for key, value in properties.items())
    # The log shows the message alone, so that repeats the place.
    return f"::{level} {listed}::{f'{place(record)}: {text}'.translate(_DATA)}"
