"""The report as one self-contained HTML page, and as a fragment for a notebook."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.reports import plot, wording
from derive.reports.excerpt import excerpt
from derive.reports.mathml import mathml
from derive.reports.notes import SIGNS, draw_notes
from derive.reports.records import CheckedDocument, Finding, Report
from derive.verdicts.records import Step, Verdict

FRAGMENT_STEPS = 40  # a longer report lists only its wrong steps in a notebook, and at most these


class _View(NamedTuple):
    document: CheckedDocument
    counts: dict[Verdict, int]
    steps: list[tuple[str, Step, Finding]]  # each with the id of its panel
    notes: Markup


def render_page(report: Report) -> str:
    """The notes are drawn for those documents that kept their blocks."""
    views = []
    for number, document in enumerate(report.documents, 1):
        sources = {source.cell: source for source in document.sources}
        steps = [
            (f"step-{number}-{index}", step, Finding(sources[step.cell], (step,)))
            for index, step in enumerate(document.steps, 1)
        ]
        notes = draw_notes(document, [(panel, step) for panel, step, _ in steps])
        views.append(_View(document, Report((document,)).counts, steps, notes))
    return _templates().get_template("page.html").render(report=report, documents=views)


def render_report_fragment(report: Report) -> str:
    verdicts = set(Verdict) if len(report.steps) <= FRAGMENT_STEPS else {Verdict.WRONG}
    findings = [f for d in report.documents for f in d.findings(verdicts)][:FRAGMENT_STEPS]
    return _fragment(
        [(finding.step, finding) for finding in findings],
        problems=report.problems,
        omitted=len(report.steps) - sum(len(finding.steps) for finding in findings),
        summary=report.summary,
    )


def render_step_fragment(step: Step) -> str:
    return _fragment([(step, None)], problems=(), omitted=0, summary=None)


def _fragment(steps: Sequence[tuple[Step, Finding | None]], **context: object) -> str:
    return _templates().get_template("fragment.html").render(steps=steps, **context)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("derive.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (excerpt, mathml, plot.plot, wording.one_line, wording.place, wording.statement)
    templates.filters.update({function.__name__: function for function in filters})
    templates.globals.update(
        SIGNS=SIGNS,
        MEANINGS=wording.MEANINGS,
        SHOWN_REPAIRS=wording.SHOWN_REPAIRS,
        PLOT_WIDTH=plot.WIDTH,
        PLOT_HEIGHT=plot.HEIGHT,
    )
    return templates
