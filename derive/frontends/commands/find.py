"""`derive find`."""

import click

from derive.frontends.commands.output import Output, output_options
from derive.frontends.commands.questions import answer, given_option


@click.command("find")
@click.argument("target")
@given_option
@output_options
def command(target: str, given: tuple[str, ...], output: Output) -> None:
    """Work out TARGET step by step, and verify every step.

    TARGET is TeX for a moment, an entropy, a divergence, an integral, a posterior or marginal
    density, a gradient or an arg max:

    \b
      derive find '\\mathbb E[x^2]' --given 'x \\sim \\mathrm{Exp}(\\lambda)'

    The exit status is 1 if there is no verified answer, and 2 if the question cannot be read.
    """
    answer("find", target, given, output)
