"""`--format`, `-o` and `--force`, for the commands that print a derivation."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from derive.frontends.commands.saving import Destination, force_option
from derive.reports.derivation.formats import FORMATS
from derive.reports.derivation.outline import Derivation
from derive.reports.derivation.terminal import render_text

FORMAT_OF_SUFFIX = {
    ".tex": "latex-document",
    ".md": "markdown",
    ".ipynb": "notebook",
    ".json": "json",
}


@dataclass(frozen=True)
class Output:
    form: str
    destination: Destination | None

    def write(self, derivation: Derivation) -> None:
        if self.destination:
            self.destination.write(FORMATS[self.form](derivation))
            click.echo(f"written to {self.destination.path}", err=True)
        elif self.form == "text" and sys.stdout.isatty():
            click.echo(render_text(derivation, shutil.get_terminal_size().columns), nl=False)
        else:
            click.echo(FORMATS[self.form](derivation), nl=False)


def output_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the three options to a command, which receives them as one argument, `output`."""

    @click.option(
        "--format",
        "form",
        type=click.Choice(list(FORMATS)),
        help="By default text, or what the extension of the output file suggests.",
    )
    @click.option(
        "-o",
        "--output",
        "path",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write to this file.",
    )
    @force_option
    @wraps(function)
    def command(form: str | None, path: Path | None, force: bool, **arguments: Any) -> None:
        form = form or FORMAT_OF_SUFFIX.get(path.suffix.lower() if path else "", "text")
        # A derivation is written to be edited, so an earlier one is a document like any other.
        destination = Destination(path, force, renews=False) if path else None
        function(output=Output(form, destination), **arguments)

    return command
