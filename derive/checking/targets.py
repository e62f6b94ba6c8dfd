"""From the paths that were given to the documents to check, each under its own settings."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derive.checking.ignoring import Rules, excluded, gitignore_in, gitignores_above, ignored
from derive.checking.options import Options
from derive.checking.own_output import is_own_output
from derive.checking.settings import SettingsFinder, up_to_repository
from derive.documents.reading import syntax_of

STANDARD_INPUT = "-"
NOT_NOTES = frozenset({"node_modules", "__pycache__", "site-packages"})
STEERING = ("derive.toml", "pyproject.toml", ".gitignore")


class Target(NamedTuple):
    path: str
    options: Options
    named: bool
    refusal: str | None = None  # why a folder gave no documents
    project: str | None = None  # the folder that it was found in
    root: str | None = None  # the TeX file that it was found through


class Targets:
    """Finds the targets of one run. A file that is reached twice is a target only once."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._settings = SettingsFinder()
        self._seen: set[str] = set()

    def given(self, paths: Iterable[str]) -> Iterator[Target]:
        for path in paths:
            if path == STANDARD_INPUT:
                yield Target(path, self.options_in(Path.cwd()), named=True)
            elif not os.path.isdir(path):
                yield from self._file(path, self._options.force_exclude, named=True)
            else:
                yield from self._folder(path)

    def included(self, root: str, paths: Iterable[str]) -> Iterator[Target]:
        """The files that a TeX `root` inputs."""
        for path in paths:
            for target in self._file(path, exclude=True, named=False):
                yield target._replace(options=replace(target.options, syntax="latex"), root=root)

    def options_in(self, folder: Path) -> Options:
        return self._options.under(self._settings(folder))

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        absolute = Path(os.path.abspath(path))
        return excluded(absolute, is_folder, self._settings(absolute.parent))

    def _file(self, path: str, exclude: bool, named: bool) -> Iterator[Target]:
        real = os.path.realpath(path)
        if real not in self._seen and not (exclude and self.excludes(path)):
            self._seen.add(real)
            yield Target(path, self.options_in(Path(os.path.abspath(path)).parent), named)

    def _folder(self, path: str) -> Iterator[Target]:
        absolute = Path(os.path.abspath(path))
        found = list(self._walk(path, absolute, gitignores_above(absolute)))
        if not found:
            yield Target(path, self._options, True, "this folder has no documents to check")
        for entry, refusal in found:
            if refusal:
                yield Target(entry, self._options, entry == path, refusal)
            else:
                for target in self._file(entry, exclude=False, named=False):
                    yield target._replace(project=path)

    def _walk(
        self, folder: str, absolute: Path, outer: list[Rules]
    ) -> Iterator[tuple[str, str | None]]:
        """Each document below `folder`, and each folder that cannot be listed, with the reason."""
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield folder, f"cannot list this folder: {error.strerror}"
            return
        rules = gitignore_in(absolute) + outer
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = entry.name if folder == os.curdir else entry.path
            if (
                entry.name.startswith(".")
                or entry.name in NOT_NOTES
                or not (is_folder or _is_notes(path))
                or ignored(absolute / entry.name, is_folder, rules)
                or self.excludes(path, is_folder)
            ):
                continue
            if is_folder:
                yield from self._walk(path, absolute / entry.name, rules)
            else:
                yield path, None


def consulted_for(target: Target) -> Iterator[str]:
    """The files that decide whether and how `target` is checked, some of which may be absent."""
    yield from (target.path, *target.options.preambles)
    for folder in up_to_repository(Path(os.path.abspath(target.path)).parent):
        yield from (os.path.join(folder, name) for name in STEERING)


def _is_notes(path: str) -> bool:
    return bool(syntax_of(path)) and os.path.isfile(path) and not is_own_output(path)
