"""A derivation as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict

from derive.reports.derivation.outline import Derivation, Display

SCHEMA = 1


def render_json(derivation: Derivation) -> str:
    result, evidence = derivation.result, derivation.evidence
    displays = list(derivation.displays())
    summary = {
        name: value for name, value in asdict(evidence).items() if name not in ("id", "rows")
    }
    record = {
        "schema": SCHEMA,
        "id": result.id,
        "title": result.title,
        "statement": result.statement,
        "given": list(result.given),
        "answer": derivation.answer or (result.main.formula if result.main else result.tex),
        "steps": [step for n, display in enumerate(displays, 1) for step in _steps(n, display)],
        "evidence": {"passed": evidence.passed, "monte_carlo": evidence.monte_carlo, **summary},
    }
    if parts := getattr(result, "parts", None):
        record["parts"] = dict(parts)
    return json.dumps(record, indent=2) + "\n"


def _steps(chain: int, display: Display) -> Iterator[dict[str, object]]:
    if not display.rows:
        yield {"chain": chain, "tex": display.start, "reason": display.says, "verdict": "simulated"}
    left = display.start
    for row in display.rows:
        yield {
            "chain": chain,
            "tex": f"{left} {row.sign} {row.tex}",
            "left": left,
            "relation": row.sign,
            "right": row.tex,
            "reason": row.reason(),
            "cites": list(row.cites),
            "verdict": row.verdict,
        }
        left = row.tex
