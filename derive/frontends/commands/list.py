"""`derive list`."""

import json

import click

from derive.catalog.library import load
from derive.frontends.commands.results import from_option, usage_errors


@click.command("list")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@from_option
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def command(words: tuple[str, ...], files: tuple[str, ...], form: str) -> None:
    """List the results, or those with every WORD in their id, title or statement.

    \b
      derive list
      derive list posterior gamma
    """
    with usage_errors():
        library = load(files)
    found = [
        result
        for result in library.values()
        for text in [f"{result.id} {result.title} {result.statement}".casefold()]
        if all(word.casefold() in text for word in words)
    ]
    if form == "json":
        rows = [{"id": r.id, "title": r.title, "tex": r.tex, "given": list(r.given)} for r in found]
        click.echo(json.dumps({"schema": 1, "results": rows}, indent=1))
        return
    width = max((len(result.id) for result in found), default=0)
    for result in found:
        click.echo(f"{result.id:{width}}  {result.title}")
    if not found:
        click.echo(f"no result mentions {' and '.join(words)}", err=True)
