"""`derive lsp`."""

import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def command() -> None:
    """Serve an editor over the Language Server Protocol, on standard input and output.

    A document is checked when it is opened and when it is saved. Hovering over a step shows how
    it was read, and its repairs are offered as quick fixes.
    """
    from derive.frontends.language_server import build_server

    build_server().start_io()
