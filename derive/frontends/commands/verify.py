"""`derive verify`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cache, partial

import click

from derive.catalog import RESULTS
from derive.catalog.library import load, select
from derive.checking.workers import Workers
from derive.derivations.evidence import Evidence
from derive.derivations.result import Result
from derive.derivations.verifier import verify
from derive.frontends.commands.results import from_option, usage_errors
from derive.reports.evidence import render_json, render_table

_RESULTS_A_PROCESS = 12  # fewer do not repay its start


@click.command("verify")
@click.argument("names", nargs=-1, metavar="[ID or PREFIX]...")
@from_option
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@click.option("-v", "--verbose", is_flag=True, help="Add the axioms, the notes and unproved rows.")
@click.option(
    "-j", "--jobs", metavar="N", type=click.IntRange(1), help="Processes; one a core by default."
)
def command(
    names: tuple[str, ...], files: tuple[str, ...], form: str, verbose: bool, jobs: int | None
) -> None:
    """Verify results symbolically, to 40 digits and against random draws.

    With no ID, it verifies the results of the --from files or, without any, the whole catalog.

    \b
      derive verify
      derive verify beta.variance student.
      derive verify --from my_results.py

    The exit status is 0 if every result passes, 1 if one fails, and 2 for bad usage.
    """
    _library.cache_clear()
    with usage_errors():
        library = _library(files)
        own = [key for key in library if not (files and key in RESULTS)]
        ids = [result.id for result in select(library, names)] if names else own
    evidence = _verify_all(ids, files, jobs)
    click.echo(render_json(evidence) if form == "json" else render_table(evidence, verbose=verbose))
    sys.exit(0 if all(one.passed for one in evidence) else 1)


@cache
def _library(files: tuple[str, ...]) -> dict[str, Result]:
    return load(files)


def _verify_one(files: tuple[str, ...], key: str) -> Evidence:
    library = _library(files)
    with redirect_stdout(sys.stderr):  # an implementation that prints must not spoil the report
        return verify(library[key], library)


def _verify_all(ids: Sequence[str], files: tuple[str, ...], jobs: int | None) -> list[Evidence]:
    work, useful = partial(_verify_one, files), len(ids) // _RESULTS_A_PROCESS
    if useful < 2 or jobs == 1:
        return [work(key) for key in ids]
    from loky import cpu_count

    with Workers(min(jobs or cpu_count(), useful)) as workers:
        outcomes = dict(workers.run(work, ids))
    return [_as_evidence(key, outcomes[place]) for place, key in enumerate(ids)]


def _as_evidence(key: str, outcome: Evidence | BaseException) -> Evidence:
    if isinstance(outcome, Evidence):
        return outcome
    return Evidence(key, "none", None, failures=(f"its process ended: {type(outcome).__name__}",))
