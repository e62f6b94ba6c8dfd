"""`derive lsp`."""

import sys

import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def command() -> None:
    """Serve an editor over the Language Server Protocol, on standard input and output.

    A document is checked when it is opened and when it is saved. Hovering over a step shows how
    it was read, and its repairs are offered as quick fixes.
    """
    from derive.frontends.language_server import build_server

    server = build_server()
    # The library closes the stream that it is given, and standard output is still to be flushed.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        server.start_io(stdout=stream)
    sys.exit(server.exit_status)
