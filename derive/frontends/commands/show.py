"""`derive show`."""

import sys
from contextlib import redirect_stdout

import click

from derive.catalog.library import UnknownResult, load
from derive.derivations.verifier import verify
from derive.frontends.commands.output import Output, output_options
from derive.frontends.commands.results import from_option, usage_errors
from derive.reports.derivation.outline import Derivation
from derive.reports.wording import one_line


@click.command("show")
@click.argument("name", metavar="ID")
@from_option
@output_options
def command(name: str, files: tuple[str, ...], output: Output) -> None:
    """Verify a result, and print it with its conditions, derivation and evidence.

    \b
      derive show beta.variance
      derive show gaussian.conditional.mean --format latex
      derive show student.pdf -o handout.tex

    The exit status is 1 if the result fails verification, and then nothing is printed of it.
    """
    with usage_errors():
        library = load(files)
        if name not in library:
            raise UnknownResult(name, library)
    with redirect_stdout(sys.stderr):  # an implementation that prints must not spoil the output
        evidence = verify(library[name], library)
    if not evidence.passed:
        raise click.ClickException(one_line(f"{name} fails: {'; '.join(evidence.failures)}"))
    output.write(Derivation(library[name], evidence))
