"""The report as JSON: every step, whatever its verdict."""

import json
from dataclasses import asdict

from derive.reports.records import Report
from derive.verdicts.records import Step

SCHEMA = 1


def render_json(report: Report) -> str:
    content = {
        "schema": SCHEMA,
        "steps": [_step(step) for step in report.steps],
        "problems": [asdict(problem) for problem in report.problems],
        "documents": [{"path": d.path, "formulas": d.formulas} for d in report.documents],
        "counts": report.counts,
    }
    return json.dumps(content) + "\n"


def _step(step: Step) -> dict[str, object]:
    return {
        "path": step.path,
        "cell": step.cell,
        "line": step.line,
        "column": step.column,
        "relation": step.relation,
        "left": step.left,
        "right": step.right,
        "verdict": step.verdict,
        "role": step.role,
        "code": step.code,
        "reason": step.reason,
        "assumptions": step.assumptions,
        "counterexample": asdict(step.counterexample) if step.counterexample else None,
        "repairs": [repair.side for repair in step.repairs],
        "reading": step.reading,
        "hint": step.hint,
    }
