"""`derive check`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Timer
from typing import Any

import click

from derive.checking.api import check_formula
from derive.checking.options import Options
from derive.checking.run import Progress, run
from derive.checking.settings import SettingsError, check_encoding
from derive.checking.targets import STANDARD_INPUT
from derive.documents.reading import SYNTAXES
from derive.frontends.commands.saving import Destination, force_option
from derive.reports.records import Report
from derive.reports.terminal import describe_problem, render_terminal
from derive.reports.wording import one_line

FORMATS = ("text", "json", "html", "github", "sarif")
NOTHING_TO_CHECK = "give a file, a folder, - for standard input, or --formula"
QUIET_SECONDS = 1.0  # a shorter run shows no progress bar


class BadInput(click.ClickException):
    exit_code = 2


def _encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    try:
        if name is not None:
            check_encoding(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not a text encoding") from None
    return name


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--formula", metavar="TEX", help="Check this one formula instead of files.")
@click.option("--given", metavar="TEX", multiple=True, help="Assume this, as in 'x > 0'.")
@click.option("--format", "form", type=click.Choice(FORMATS), default="text", help="How to report.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report to this file.",
)
@force_option
@click.option("-v", "--verbose", is_flag=True, help="List every step, and how it was read.")
@click.option("--strict", is_flag=True, help="Fail on doubtful and unchecked steps, and problems.")
@click.option("--prove", is_flag=True, help="Also try to prove steps symbolically (slower).")
@click.option(
    "--preamble",
    "preambles",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    multiple=True,
    help="Take macros from this file too.",
)
@click.option("--syntax", type=click.Choice(list(SYNTAXES)), help="Instead of going by extension.")
@click.option("--encoding", metavar="NAME", callback=_encoding, help="Instead of detecting it.")
@click.option("--force-exclude", is_flag=True, help="Apply `exclude` to files given by name too.")
@click.option(
    "-j", "--jobs", metavar="N", type=click.IntRange(1), help="Processes; one a core by default."
)
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
def command(
    paths: tuple[str, ...],
    formula: str | None,
    form: str,
    output: Path | None,
    force: bool,
    verbose: bool,
    strict: bool,
    jobs: int | None,
    no_cache: bool,
    **choices: Any,
) -> None:
    """Check the formulas in notes: Markdown, LaTeX, notebooks, web pages and plain text.

    A PATH is a file, a folder, or - for standard input. --given and --preamble can be repeated.

    \b
      derive check notes/
      derive check --format html -o report.html notes.tex
      derive check --formula '\\sqrt{x^2} = x' --given 'x > 0'

    The exit status is 0 if no step is wrong, 1 if one is, and 2 for bad usage, a PATH that cannot
    be opened or a report that cannot be written.
    """
    destination = Destination(output, force) if output else None
    consulted: set[str] = set()
    options = Options(cache=not no_cache, keep_blocks=form == "html", **choices)
    try:
        report = _check(paths, formula, options, jobs, consulted if output else None)
    except SettingsError as error:
        raise BadInput(one_line(str(error))) from None
    for document in report.documents:
        for problem in document.problems if document.refused else ():
            click.echo(describe_problem(problem, document), err=True)
    text = _render(report, form, strict, verbose or formula is not None, colour=not output)
    if destination:
        destination.write(text, consulted)
        click.echo(f"{report.summary}; written to {output}", err=True)
    else:
        click.echo(text, nl=False)
    sys.exit(report.exit_status(strict=strict))


def _check(
    paths: tuple[str, ...],
    formula: str | None,
    options: Options,
    jobs: int | None,
    consulted: set[str] | None,
) -> Report:
    if formula is not None and paths:
        raise click.UsageError("give either a PATH or --formula, not both")
    if formula is not None:
        return check_formula(formula, options, consulted)
    if paths:
        with _progress_bar() as progress:
            return run(paths, options, jobs=jobs, progress=progress, consulted=consulted)
    if not sys.stdin.isatty():
        # A script that forgot its PATH must not pass for having checked an empty input.
        report = run([STANDARD_INPUT], options, consulted=consulted)
        if report.problems or any(source.text for source in report.documents[0].sources):
            return report
    raise click.UsageError(NOTHING_TO_CHECK)


def _render(report: Report, form: str, strict: bool, verbose: bool, colour: bool) -> str:
    match form:
        case "json":
            from derive.reports.json_report import render_json

            return render_json(report)
        case "html":
            from derive.reports.page import render_page

            return render_page(report)
        case "github":
            from derive.reports.github import render_github

            return render_github(report, strict=strict)
        case "sarif":
            from derive.reports.sarif import render_sarif

            return render_sarif(report, strict=strict)
    colour = colour and not os.environ.get("NO_COLOR")
    return render_terminal(report, strict=strict, verbose=verbose, colour=colour, refusals=False)


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    """A bar on standard error, which appears only in a terminal and once a run proves long."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True)
    task = bar.add_task("Checking", total=None)
    timer = Timer(QUIET_SECONDS, bar.start)
    timer.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        timer.cancel()
        timer.join()
        bar.stop()
