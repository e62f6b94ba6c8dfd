"""`--format`, `-o` and `--force`, for the commands that print a derivation."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from derive.reports.derivation.formats import FORMATS
from derive.reports.derivation.outline import Derivation
from derive.reports.derivation.terminal import render_text

FORMAT_OF_SUFFIX = {
    ".tex": "latex-document",
    ".md": "markdown",
    ".ipynb": "notebook",
    ".json": "json",
}


class CannotWrite(click.ClickException):
    exit_code = 2


@dataclass(frozen=True)
class Output:
    form: str
    path: Path | None
    force: bool

    def write(self, derivation: Derivation) -> None:
        if self.path is None and self.form == "text" and sys.stdout.isatty():
            click.echo(render_text(derivation, shutil.get_terminal_size().columns), nl=False)
        elif self.path is None:
            click.echo(FORMATS[self.form](derivation), nl=False)
        else:
            self._save(self.path, FORMATS[self.form](derivation))

    def _save(self, path: Path, text: str) -> None:
        try:
            with path.open("w" if self.force else "x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            raise CannotWrite(f"{path} exists; give --force to overwrite it") from None
        except OSError as error:
            raise CannotWrite(f"cannot write {path}: {error.strerror}") from None
        click.echo(f"written to {path}", err=True)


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
    @click.option("--force", is_flag=True, help="Overwrite the file if it exists.")
    @wraps(function)
    def command(form: str | None, path: Path | None, force: bool, **arguments: Any) -> None:
        form = form or FORMAT_OF_SUFFIX.get(path.suffix.lower() if path else "", "text")
        function(output=Output(form, path, force), **arguments)

    return command
