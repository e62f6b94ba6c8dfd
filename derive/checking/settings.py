"""A course's settings, from the nearest `derive.toml` or `[tool.derive]` of `pyproject.toml`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

LISTS = ("assume", "exclude", "preambles")
KEYS = (*LISTS, "encoding")


class SettingsError(ValueError):
    """A settings file cannot be used. The message names the file and the key."""


@dataclass(frozen=True)
class Settings:
    folder: Path | None = None  # of the settings file; `exclude` is relative to it
    exclude: tuple[str, ...] = ()
    preambles: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()
    encoding: str | None = None


class SettingsFinder:
    """Gives the settings in force in a folder. It reads each file once, so it serves one run."""

    def __init__(self) -> None:
        self._found: dict[Path, Settings] = {}

    def __call__(self, folder: Path) -> Settings:
        if folder not in self._found:
            own = _settings_in(folder)
            self._found[folder] = own or (Settings() if _is_top(folder) else self(folder.parent))
        return self._found[folder]


def up_to_repository(folder: Path) -> Iterator[Path]:
    """An absolute `folder` and its parents, as far as the top of its Git repository, if any."""
    for candidate in (folder, *folder.parents):
        yield candidate
        if _is_top(candidate):
            return


def _is_top(folder: Path) -> bool:
    return folder == folder.parent or os.path.exists(folder / ".git")


def check_encoding(name: str) -> None:
    """Raise LookupError unless `name` is a text encoding."""
    "".encode(name)


def _settings_in(folder: Path) -> Settings | None:
    if os.path.isfile(file := folder / "derive.toml"):
        return _validate(_load(file), file)
    if os.path.isfile(file := folder / "pyproject.toml"):
        tools = _load(file).get("tool")
        if isinstance(tools, dict) and "derive" in tools:
            return _validate(tools["derive"], file)
    return None


def _load(file: Path) -> dict[str, object]:
    import tomllib

    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"{file}: {error}") from None


def _validate(table: object, file: Path) -> Settings:
    if not isinstance(table, dict):
        raise SettingsError(f"{file}: `tool.derive` must be a table")
    for key in table:
        if key not in KEYS:
            from difflib import get_close_matches

            guess = "".join(f"did you mean `{k}`? " for k in get_close_matches(key, KEYS, 1, 0.55))
            raise SettingsError(f"{file}: unknown key `{key}`; {guess}(keys: {', '.join(KEYS)})")
    assume, exclude, preambles = (_strings(table.get(key, []), key, file) for key in LISTS)
    for preamble in preambles:
        if not (file.parent / preamble).is_file():
            raise SettingsError(f"{file}: `preambles` names {preamble}, which is not a file")
    if (encoding := table.get("encoding")) is not None:
        try:
            check_encoding(encoding)
        except (LookupError, TypeError):
            raise SettingsError(f"{file}: `encoding` {encoding!r} is not known") from None
    preambles = tuple(str(file.parent / preamble) for preamble in preambles)
    return Settings(file.parent, exclude, preambles, assume, encoding)


def _strings(value: object, key: str, file: Path) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise SettingsError(f"{file}: `{key}` must be a list of strings")
    # In a double-quoted TOML string, "\beta" and "\theta" start with a control character.
    if any(character < " " for item in value for character in item):
        raise SettingsError(
            f"{file}: `{key}` holds a control character; put TeX in 'single quotes'"
        )
    return tuple(value)
