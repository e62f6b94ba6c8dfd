"""What `find` and `family` share."""

from collections.abc import Sequence
from typing import Literal

import click

from derive.frontends.commands.output import Output
from derive.reports.derivation.outline import Derivation

given_option = click.option(
    "--given",
    multiple=True,
    metavar="FORMULA",
    help="A law, a density, a definition, a range or a shape, in TeX. May be repeated.",
)


class NoAnswer(click.ClickException):
    exit_code = 1


class Unreadable(click.ClickException):
    exit_code = 2


def answer(
    recipe: Literal["find", "family"], tex: str, given: Sequence[str], output: Output
) -> None:
    from derive.recipes import api  # SymPy is slow to import, and --help does not need it

    try:
        found = (api.find if recipe == "find" else api.family)(tex, given)
    except api.BadQuestion as error:
        raise Unreadable(str(error)) from None
    except api.NoClosedForm as error:
        raise NoAnswer(str(error)) from None
    output.write(Derivation(found, found.evidence, found.answer))
