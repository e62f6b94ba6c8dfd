"""`derive book`."""

import re
from collections.abc import Mapping
from pathlib import Path

import click

from derive.catalog import RESULTS, TOPICS
from derive.derivations.evidence import Evidence
from derive.derivations.verifier import verify
from derive.frontends.commands.saving import CannotWrite, force_option, save
from derive.reports.derivation.book import GENERATED, ROOT, render_book, without_evidence
from derive.reports.wording import one_line

_CHAPTER = re.compile(r"\d\d-[a-z0-9-]+\.tex")


@click.command("book")
@click.argument("folder", default="proofs", type=click.Path(file_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Only say whether the book's text is up to date.")
@force_option
def command(folder: Path, check: bool, force: bool) -> None:
    """Verify the whole catalog, and write it as a LaTeX book into FOLDER, by default proofs.

    Without --force it replaces only files that it wrote itself. --check verifies nothing, so it
    compares all but the paragraphs of evidence.

    The exit status is 1 if a result fails verification, or if --check finds the book out of date.
    """
    expected = render_book(TOPICS, {name: Evidence(name, "none", None) for name in RESULTS})
    try:
        present = _written_before(folder)
        if check:
            _compare(folder, present, expected)
            return
        for path in (folder / name for name in expected if name not in present):
            if not force and (path.exists() or path.is_symlink()):
                raise CannotWrite(f"derive book did not write {path}; give --force to overwrite it")
        folder.mkdir(parents=True, exist_ok=True)
        save({folder / name: text for name, text in render_book(TOPICS, _verify_all()).items()})
        for name in present.keys() - expected.keys():
            (folder / name).unlink()
    except OSError as error:
        raise CannotWrite(f"cannot use {error.filename or folder}: {error.strerror}") from None
    click.echo(f"{len(RESULTS)} results written; typeset {folder / ROOT} with pdflatex", err=True)


def _written_before(folder: Path) -> dict[str, str]:
    # A copy under another name has the mark too, but is the user's.
    files = (p for p in folder.glob("*.tex") if p.name == ROOT or _CHAPTER.fullmatch(p.name))
    texts = {p.name: p.read_text(encoding="utf-8", errors="replace") for p in files}
    return {name: text for name, text in texts.items() if text.startswith(GENERATED)}


def _compare(folder: Path, present: Mapping[str, str], expected: Mapping[str, str]) -> None:
    stale = [
        name
        for name in sorted({*present, *expected})
        if without_evidence(present.get(name, "")) != without_evidence(expected.get(name, ""))
    ]
    if stale:
        raise click.ClickException(f"out of date: {', '.join(stale)}; run `derive book {folder}`")
    click.echo(f"{folder} is up to date")


def _verify_all() -> dict[str, Evidence]:
    found = {name: verify(result, RESULTS) for name, result in RESULTS.items()}
    if failed := [name for name, evidence in found.items() if not evidence.passed]:
        for name in failed:
            click.echo(one_line(f"{name}: {'; '.join(found[name].failures)}"), err=True)
        raise click.ClickException("nothing is written, since not every result is verified")
    return found
