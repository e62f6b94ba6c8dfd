"""The report as a compiler would print it."""

from collections.abc import Iterator

from click import style, unstyle

from derive.documents.model import Problem
from derive.reports.excerpt import excerpt
from derive.reports.records import CheckedDocument, Finding, Report, failing
from derive.reports.wording import evidence, grounds, one_line, place, printable, statement
from derive.verdicts.records import Step, Verdict

COLOURS = {
    Verdict.PROVED: "green",
    Verdict.CONFIRMED: "green",
    Verdict.WRONG: "red",
    Verdict.DOUBTFUL: "yellow",
    Verdict.GIVEN: "blue",
    Verdict.UNCHECKED: "magenta",
}
NAMED_EMPTY_FILES = 3  # more files without steps than this are only counted


def render_terminal(
    report: Report,
    *,
    strict: bool = False,
    verbose: bool = False,
    colour: bool = False,
    refusals: bool = True,
) -> str:
    """Findings, problems and one line of counts.

    Without `refusals`, paths that could not be opened are left for the caller to report.
    """
    lines: list[str] = []
    for document in report.documents:
        if refusals or not document.refused:
            lines.extend(_document(document, strict, verbose))
    lines.extend(_empty_files(report, verbose))
    lines.append(style(report.summary, bold=True))
    text = "\n".join(lines) + "\n"
    return text if colour else unstyle(text)


def describe_problem(problem: Problem, document: CheckedDocument) -> str:
    if document.refused:
        where, label = printable(problem.path), style("error", fg="red", bold=True)
    else:
        where, label = place(problem), style("problem", fg="yellow", bold=True)
    return f"{style(where, bold=True)}: {label}: {one_line(problem.message)}"


def _document(document: CheckedDocument, strict: bool, verbose: bool) -> Iterator[str]:
    for finding in document.findings(set(Verdict) if verbose else failing(strict)):
        yield _heading(finding.step)
        if finding.step.verdict is Verdict.WRONG:
            yield from ("", *_excerpt(finding), "")
        else:
            yield f"  {statement(finding.step)}"
        yield from (f"  {line}" for line in evidence(finding, verbose=verbose))
        yield ""
    yield from (describe_problem(problem, document) for problem in document.problems)
    if document.problems:
        yield ""


def _heading(step: Step) -> str:
    verdict = style(step.verdict, fg=COLOURS[step.verdict], bold=True)
    reason = f": {grounds(step)}" if step.reason or step.code else ""
    return f"{style(place(step), bold=True)}: {verdict}{reason}"


def _excerpt(finding: Finding) -> Iterator[str]:
    lines = list(excerpt(finding))
    digits = len(str(lines[-1].number))
    previous = lines[0].number
    for line in lines:
        if line.number > previous + 1:
            yield f"  {'':{digits}} :"
        previous = line.number
        text = f"  {line.number:{digits}} | {line.before}"
        if line.marked:
            yield text + style(line.marked, fg="red", bold=True) + line.after.rstrip()
            yield f"  {'':{digits}} | {style(line.underline, fg='red', bold=True)}"
        else:
            yield (text + line.after).rstrip()


def _empty_files(report: Report, verbose: bool) -> Iterator[str]:
    empty = [d for d in report.documents if not d.steps and not d.problems]
    if len(empty) > NAMED_EMPTY_FILES and not verbose:
        yield f"{len(empty)} files have no formulas, or none with a relation to check"
        return
    for document in empty:
        found = "no formula has a relation to check" if document.formulas else "no formulas found"
        yield f"{printable(document.path)}: {found}"
