"""`derive vectors`."""

import re
from pathlib import Path
from typing import Any

import click

from derive.frontends.commands.check import BadInput
from derive.frontends.commands.saving import Destination, force_option
from derive.reports.wording import one_line

MAX_COUNT = 100_000
_RESULT_ID = re.compile(r"[a-z_]{2,}(\.[a-z_0-9]+)+")


def _domains(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> Any:
    from derive.testing.vectors import parse_domain

    domains = {}
    for text in texts:
        name, _, domain = (part.strip() for part in text.partition("="))
        if not (name and domain) or name in domains:
            raise click.BadParameter(f"{text!r}: give each symbol once, as in 'x=Real(0, 1)'")
        try:
            domains[name] = parse_domain(domain)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None
    return domains


@click.command("vectors", context_settings={"ignore_unknown_options": True})  # for TeX such as -x
@click.argument("truth")
@click.option(
    "--domain",
    "domains",
    metavar="SYMBOL=DOMAIN",
    multiple=True,
    callback=_domains,
    help="An argument and its domain, in order.",
)
@click.option("--given", metavar="TEX", multiple=True, help="A definition or an inequality.")
@click.option("--count", type=click.IntRange(1, MAX_COUNT), default=200, help="Of points, at most.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Of the points.")
@click.option(
    "--precision",
    type=click.Choice(["float64", "float32"]),
    default="float64",
    help="Of the code to be tested.",
)
@click.option(
    "--format", "form", type=click.Choice(["json", "csv"]), help="JSON, but for a .csv file."
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)
@force_option
def command(
    truth: str,
    domains: dict[str, Any],
    given: tuple[str, ...],
    count: int,
    seed: int,
    precision: str,
    form: str | None,
    output: Path | None,
    force: bool,
) -> None:
    """Write inputs, certified values and tolerances, to test code in any language.

    TRUTH is TeX, or the id of a result, which brings its own domains.

    \b
      derive vectors '\\ln(1+e^x)' --domain 'x=Real(-800, 800)' -o softplus.csv
      derive vectors beta.variance
    """
    import numpy as np

    from derive.testing.errors import UnusableTruth
    from derive.testing.reading import read_truth
    from derive.testing.vectors import Vectors

    destination = Destination(output, force) if output else None
    is_result = _RESULT_ID.fullmatch(truth)
    if not (is_result or domains):
        raise click.UsageError("give a --domain for each symbol, as in --domain 'x=Real(0, 1)'")
    try:
        formula = read_truth(_result(truth) if is_result else truth, domains or None, given)
        vectors = Vectors.of(formula, count, seed, np.dtype(precision).type)
    except UnusableTruth as error:
        raise BadInput(one_line(str(error))) from None
    if vectors.note:
        click.echo(f"left out: {vectors.note}", err=True)
    if not vectors.reference.certified:
        click.echo("not certified: these values come from mpmath at two precisions", err=True)
    is_csv = form == "csv" or (not form and output is not None and output.suffix.lower() == ".csv")
    text = vectors.as_csv() if is_csv else vectors.as_json()
    if destination:
        destination.write(text)
    else:
        click.echo(text, nl=False)


def _result(name: str) -> Any:
    from derive.catalog.library import UnknownResult, result

    try:
        return result(name)
    except UnknownResult as error:
        raise BadInput(str(error)) from None
