"""Which files are left out: by `.gitignore`, and by the `exclude` of the settings."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from derive.checking.settings import Settings, SettingsError, up_to_repository

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Rules(NamedTuple):
    """Patterns in the syntax of `.gitignore`, relative to `folder`."""

    folder: Path
    patterns: "GitIgnoreSpec"

    def leave_out(self, path: Path, is_folder: bool) -> bool | None:
        """None if no pattern speaks of `path`."""
        relative = path.relative_to(self.folder).as_posix() + "/" * is_folder
        return self.patterns.check_file(relative).include


def gitignore_in(folder: Path) -> list[Rules]:
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
    except OSError:
        return []
    return [Rules(folder, _patterns(tuple(filter(_is_pattern, lines))))]


def gitignores_above(folder: Path) -> list[Rules]:
    """Those of the repository that `folder` is in, innermost first.

    A folder that they ignore whole was asked for all the same, so then they do not apply.
    """
    parents = list(up_to_repository(folder))
    if not os.path.exists(parents[-1] / ".git"):
        return []
    rules = [found for parent in parents[1:] for found in gitignore_in(parent)]
    return [] if ignored(folder, True, rules) else rules


def ignored(path: Path, is_folder: bool, innermost_first: Iterable[Rules]) -> bool:
    answers = (rules.leave_out(path, is_folder) for rules in innermost_first)
    return next((answer for answer in answers if answer is not None), False)


def excluded(path: Path, is_folder: bool, settings: Settings) -> bool:
    if not settings.exclude or not settings.folder:
        return False
    try:
        rules = Rules(settings.folder, _patterns(settings.exclude))
    except (ValueError, re.error) as error:
        raise SettingsError(f"{settings.folder}: `exclude`: {error}") from None
    return bool(rules.leave_out(path, is_folder))


@lru_cache(maxsize=256)
def _patterns(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line, where the library raises."""
    try:
        _patterns((line,))
    except (ValueError, re.error):
        return False
    return True
