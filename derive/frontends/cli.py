"""The `derive` command. A subcommand is imported only when it is run."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module

import click

from derive import __version__
from derive.checking.threads import ONE_THREAD

# Each name is a module in derive.frontends.commands; its summary is what `derive --help` shows.
COMMANDS = {
    "check": "Check the formulas in notes.",
    "list": "List the results of the catalog.",
    "show": "Print a result with its derivation.",
    "verify": "Verify results of the catalog, or your own.",
    "book": "Write the whole catalog as a LaTeX book.",
    "find": "Derive a moment, a posterior, a gradient or an estimate.",
    "family": "Put a density in exponential-family form.",
    "vectors": "Write certified test vectors for code in any language.",
    "lsp": "Serve an editor over the Language Server Protocol.",
}

FAILED = 2  # 1 would say that a step is wrong
INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it
PIPE_CLOSED = 141  # 128 + SIGPIPE


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        try:
            import_module("derive.clash").require_own_numeric()
        except ImportError as error:
            raise click.UsageError(str(error)) from None
        command: click.Command = import_module(f"derive.frontends.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        # Click would end both of these with status 1, which here means that something is wrong.
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _discard_output()
            ctx.exit(PIPE_CLOSED)


def _discard_output() -> None:
    """Python flushes both streams at exit, and would fail again on what they still hold."""
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="derive")
def cli() -> None:
    """Check the mathematics in lecture notes."""


def main() -> None:
    os.environ.update(ONE_THREAD)
    gc.set_threshold(500_000)  # at the usual rate, imports alone set off a hundred collections
    atexit.register(gc.freeze)  # the collection at exit would take a tenth of a short run
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="derive")
    except OSError as error:  # such as a full disk behind either stream
        with suppress(OSError):
            click.echo(f"Error: the output is incomplete: {error}", err=True)
        _discard_output()
        sys.exit(FAILED)
