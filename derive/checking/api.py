"""Checking from Python."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from derive.checking.options import Options
from derive.checking.outcomes import Done, guarded, judge, read_text
from derive.checking.run import run
from derive.checking.settings import check_encoding
from derive.checking.targets import Target, Targets, consulted_for
from derive.documents.model import Document
from derive.documents.reading import SYNTAXES, read_formula, syntax_of
from derive.reports.records import CheckedDocument, Report

if TYPE_CHECKING:
    from concurrent.futures import Executor

AnyPath = str | os.PathLike[str]


def check(
    text: str,
    *,
    syntax: str = "markdown",
    given: str | Iterable[str] = (),
    preambles: AnyPath | Iterable[AnyPath] = (),
    prove: bool = False,
) -> Report:
    r"""Check the formulas in `text`. `given` is TeX to assume throughout; no settings are read.

    >>> check("$(a+b)^2 = a^2 + 2ab + b^2$").summary
    '1 step: 1 confirmed'
    """
    if not isinstance(text, str):
        raise TypeError(f"check takes a str, not {type(text).__name__}; for files use check_files")
    options = Options(_strings(given), _files(preambles), _syntax(syntax), prove=prove, cache=False)
    target = Target("<text>", options, named=True)
    return Report((_check_one(lambda: read_text(text, target), target).record(target),))


def check_files(
    paths: AnyPath | Iterable[AnyPath],
    *,
    given: str | Iterable[str] = (),
    preambles: AnyPath | Iterable[AnyPath] = (),
    syntax: str | None = None,
    encoding: str | None = None,
    prove: bool = False,
    cache: bool = True,
    jobs: int | None = None,
    executor: "Executor | None" = None,
) -> Report:
    """Check files and folders, as `derive check` does.

    Documents are judged on `executor` if there is one. They are read here, so its workers need
    derive but not this disk. A file that cannot be opened is one of the report's problems; a faulty
    settings file raises `SettingsError`.
    """
    if jobs is not None and jobs < 1:
        raise ValueError("jobs must be at least 1")
    if encoding is not None:
        check_encoding(encoding)
    options = Options(_strings(given), _files(preambles), _syntax(syntax), encoding, prove, cache)
    return run(_strings(paths), options, jobs=jobs, executor=executor)


def check_formula(tex: str, options: Options, consulted: set[str] | None = None) -> Report:
    """Check one formula, without delimiters, under the settings of the working folder."""
    options = Targets(options).options_in(Path.cwd())
    target = Target("<formula>", options, named=True)
    done = _check_one(lambda: read_formula(tex, preambles=options.preambles), target)
    if consulted is not None:
        consulted.update(consulted_for(target), done.outcome.consulted)
    return Report((done.record(target),))


def check_buffer(text: str, path: str | None, *, latex: bool) -> CheckedDocument:
    """Check an editor's text as the file at `path`, unless the settings leave that out."""
    if path is None:
        return check(text, syntax="latex" if latex else "markdown").documents[0]
    finder = Targets(Options(syntax=syntax_of(path) or ("latex" if latex else None), cache=False))
    if finder.excludes(path):
        return CheckedDocument(path)
    target = Target(path, finder.options_in(Path(path).parent), named=True)
    return _check_one(lambda: read_text(text, target), target).record(target)


def _check_one(reader: Callable[[], Document], target: Target) -> Done:
    document = guarded(reader, target.path)
    return document if isinstance(document, Done) else judge(document, target.options)


def _strings(items: AnyPath | Iterable[AnyPath]) -> tuple[str, ...]:
    several = [items] if isinstance(items, str | os.PathLike) else items
    return tuple(os.fspath(item) for item in several)


def _files(paths: AnyPath | Iterable[AnyPath]) -> tuple[str, ...]:
    return tuple(str(Path(path).resolve(strict=True)) for path in _strings(paths))


def _syntax(name: str | None) -> str | None:
    if name is not None and name not in SYNTAXES:
        raise ValueError(f"unknown syntax {name!r}; choose from {', '.join(SYNTAXES)}")
    return name
