"""The evidence for results, as a table and as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from derive.derivations.evidence import FALSE_ALARM_RATE, RESOLUTION, WANTED_DIGITS, Evidence
from derive.reports.wording import one_line

_HEADINGS = ("result", "outcome", "symbolic", "digits", "implementation", "Monte Carlo")


def render_json(evidence: Sequence[Evidence]) -> str:
    results = [
        {"id": one.id, "passed": one.passed, "monte_carlo": one.monte_carlo, **asdict(one)}
        for one in evidence
    ]
    return json.dumps(
        {"schema": 1, "false_alarm_rate": FALSE_ALARM_RATE, "results": results}, indent=1
    )


def render_table(evidence: Sequence[Evidence], *, verbose: bool = False) -> str:
    rows = [_HEADINGS, *map(_cells, evidence)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    output = [heading]
    for line, one in zip(lines, evidence, strict=True):
        details = (*one.failures, *(_details(one) if verbose else ()))
        output += [line, *(f"    {one_line(detail)}" for detail in details)]
    return "\n".join([*output, "", *_summary(evidence)])


def _cells(one: Evidence) -> tuple[str, ...]:
    if not one.passed:
        return (one_line(one.id), "FAILED", "", "", "", "")
    return (
        one_line(one.id),
        "passed",
        "simulated" if one.simulated else one.symbolic,
        "-" if one.digits is None else str(one.digits),
        "agrees" if one.implemented else "-",
        f"{one.draws:,} draws" if one.monte_carlo else "-",
    )


def _details(one: Evidence) -> Iterator[str]:
    yield from one.notes
    yield from (f"axiom: {axiom}" for axiom in one.axioms)
    for row in one.rows:
        if row.verdict == "confirmed":
            extent = "proved at small sizes only" if row.symbolic == "small-sizes" else "not proved"
            yield f"row {row.claim}.{row.row} is {extent}: {row.tex}"


def _summary(evidence: Sequence[Evidence]) -> Iterator[str]:
    passed = [one for one in evidence if one.passed]
    sampled = sum(one.monte_carlo for one in passed)
    counts = {
        "proved": sum(one.symbolic == "proved" for one in passed),
        f"to {WANTED_DIGITS} digits or more": sum((o.digits or 0) >= WANTED_DIGITS for o in passed),
        "by Monte Carlo": sampled,
        "simulated": sum(one.simulated for one in passed),
    }
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    yield f"{len(passed)} of {len(evidence)} passed" + (f": {kinds}" if kinds else "")
    if sampled:
        yield (
            f"Each Monte Carlo test would reject an error of {RESOLUTION:.0%}, "
            f"at a false-alarm rate of {FALSE_ALARM_RATE:g}."
        )
