"""`derive family`."""

import click

from derive.frontends.commands.output import Output, output_options
from derive.frontends.commands.questions import answer, given_option


@click.command("family")
@click.argument("density")
@given_option
@output_options
def command(density: str, given: tuple[str, ...], output: Output) -> None:
    """Put DENSITY in exponential-family form, with its moments and its conjugate prior.

    DENSITY is TeX for a named law or a written density:

    \b
      derive family 'p(x) = \\lambda e^{-\\lambda x}' --given 'x > 0'

    The exit status is 1 if it is no such family, and 2 if the question cannot be read.
    """
    answer("family", density, given, output)
