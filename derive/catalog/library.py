"""Finds results by id: in the catalog, and in files of a user's own."""

import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from difflib import get_close_matches
from os import PathLike, fspath

from derive.catalog import RESULTS
from derive.derivations.result import Result

Library = Mapping[str, Result]


class UnknownResult(LookupError):
    """An id that no result has. The message suggests near ones."""

    def __init__(self, wanted: str, library: Library) -> None:
        within = [known for known in library if wanted and wanted in known]
        near = list(dict.fromkeys((*get_close_matches(wanted, library), *within)))[:5]
        advice = f"did you mean {', '.join(near)}?" if near else "`derive list` shows them all"
        super().__init__(f"no result is called {wanted!r}; {advice}")


class BadResultFile(ValueError):
    """A file of results that cannot be used. The message says where."""


def result(id: str) -> Result:  # noqa: A002
    """The catalog's result with this id. Raises UnknownResult.

    >>> result("beta.mean")(2, 6)
    0.25
    """
    if id not in RESULTS:
        raise UnknownResult(id, RESULTS)
    return RESULTS[id]


def load(files: Sequence[str | PathLike[str]] = ()) -> dict[str, Result]:
    """The catalog, and then the results of `files`, which are run as Python."""
    library = dict(RESULTS)
    for path in dict.fromkeys(fspath(file) for file in files):
        found = [one for one in _results_in(path) if library.get(one.id) is not one]
        if not found:
            raise BadResultFile(f"{path}: it defines no Result")
        for one in dict.fromkeys(found):
            if library.setdefault(one.id, one) is not one:
                raise BadResultFile(f"{path}: there is already a result called {one.id}")
    return library


def _results_in(path: str) -> Iterator[Result]:
    """Those that the file gives a name, alone or in a list or tuple."""
    try:
        with redirect_stdout(sys.stderr):  # what it prints is no part of a report
            names = runpy.run_path(path)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == path]
        place = path + "".join(lines[-1:])
        raise BadResultFile(f"{place}: {type(error).__name__}: {error}") from error
    for value in names.values():
        items = value if isinstance(value, list | tuple) else [value]
        yield from (item for item in items if isinstance(item, Result))


def select(library: Library, wanted: Sequence[str]) -> list[Result]:
    """The results with these ids or, for what is no id, with this prefix. Raises UnknownResult."""
    chosen: dict[str, Result] = {}
    for name in wanted:
        matches = [name] if name in library else [key for key in library if key.startswith(name)]
        if not (name and matches):
            raise UnknownResult(name, library)
        chosen |= {key: library[key] for key in matches}
    return list(chosen.values())
