"""The report as SARIF 2.1.0, which code-scanning services read."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from derive import __version__
from derive.documents.model import Problem, Source
from derive.reports.records import CheckedDocument, Finding, Report, failing
from derive.reports.wording import MEANINGS, SHOWN_REPAIRS, describe_edit, message, one_line
from derive.verdicts.records import Repair, Span, Step, Verdict

Json = dict[str, object]

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
RULES = {
    "wrong": ("error", f"The step {MEANINGS[Verdict.WRONG]}."),
    "doubtful": ("warning", f"The step {MEANINGS[Verdict.DOUBTFUL]}."),
    "unchecked": ("note", f"The step {MEANINGS[Verdict.UNCHECKED]}."),
    "problem": ("warning", "Part of the document could not be checked."),
}


def render_sarif(report: Report, *, strict: bool = False) -> str:
    rules = [
        {"id": rule, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for rule, (level, text) in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "derive", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [result for d in report.documents for result in _results(d, strict)],
        "properties": {"counts": report.counts},
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _results(document: CheckedDocument, strict: bool) -> Iterator[Json]:
    for finding in document.findings(failing(strict)):
        step = finding.step
        result = _result(
            step.verdict, step, message(finding), _region(finding.source, finding.mark)
        )
        if step.code:  # Not the rule's id, by which services filter and remember their alerts.
            result["properties"] = {"code": step.code}
        if step.repairs and step.cell is None:
            result["fixes"] = [_fix(finding, repair) for repair in step.repairs[:SHOWN_REPAIRS]]
        yield result
    for problem in document.problems:
        yield _result("problem", problem, one_line(problem.message), {"startLine": problem.line})


def _result(rule: str, record: Step | Problem, text: str, region: Json) -> Json:
    location: Json = {"artifactLocation": _artifact(record.path)}
    if record.cell is None:
        location["region"] = region
    else:  # Lines within a cell are not lines of the notebook's file.
        text = f"cell {record.cell}, line {record.line}: {text}"
    return {
        "ruleId": rule,
        "level": RULES[rule][0],
        "message": _message(text),
        "locations": [{"physicalLocation": location}],
    }


def _fix(finding: Finding, repair: Repair) -> Json:
    replacement = {
        "deletedRegion": _region(finding.source, repair.span),
        "insertedContent": {"text": repair.replacement},
    }
    return {
        "description": _message(describe_edit(repair, finding.source)),
        "artifactChanges": [
            {"artifactLocation": _artifact(finding.step.path), "replacements": [replacement]}
        ],
    }


def _message(text: str) -> Json:
    # In a SARIF message `{0}` is a placeholder, and `[words](target)` a link.
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _artifact(path: str) -> Json:
    file = Path(path)
    return {"uri": file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))}


def _region(source: Source, span: Span) -> Json:
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    return dict(zip(keys, (*source.position(span[0]), *source.position(span[1])), strict=True))
