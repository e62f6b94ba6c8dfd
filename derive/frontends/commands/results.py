"""What the commands about results share: files of a user's own, and the errors in naming one."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from derive.catalog.library import BadResultFile, UnknownResult
from derive.reports.wording import one_line

from_option = click.option(
    "--from",
    "files",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    help="Also take the results of this Python file, which is run.",
)


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except (BadResultFile, UnknownResult) as error:
        raise click.UsageError(one_line(str(error))) from None
