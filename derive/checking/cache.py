"""Results kept between runs: one JSON file for each document and way of checking it."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b, file_digest
from importlib.util import find_spec
from pathlib import Path

import msgspec

from derive import __version__
from derive.checking.outcomes import Outcome
from derive.checking.replacing import replace_files
from derive.checking.targets import Target

OWN_PACKAGES = ("derive", "numeric")
LIBRARIES = ("chardet", "markdown_it", "mpmath", "numpy", "scipy", "sympy")
_SUFFIX = ".derive-cache"  # the folder may be one that holds other things
_LIFETIME = 30 * 24 * 3600


@dataclass(frozen=True)
class Entry:
    program: str
    states: tuple[str, ...]  # of all that the reading consulted
    outcome: Outcome


class Cache:
    """Serves one run. Whatever goes wrong with its files only makes the run slower."""

    def __init__(self) -> None:
        self._folder = cache_folder()
        self._program = _program()
        self._started = time.time()
        self._is_pruned = False
        self._states: dict[str, str] = {}

    def load(self, target: Target) -> Entry | None:
        """The last result for `target` from this very program, whether or not it is current."""
        try:
            entry = msgspec.json.decode(self._file(target).read_bytes(), type=Entry)
        except (OSError, ValueError, msgspec.DecodeError):
            return None
        return entry if entry.program == self._program else None

    def is_current(self, entry: Entry) -> bool:
        return entry.states == tuple(map(self._state, entry.outcome.consulted))

    def store(self, target: Target, outcome: Outcome) -> None:
        states = tuple(map(self._state, outcome.consulted))
        if any(map(self._changed_in_this_run, outcome.consulted)):
            states = ()  # they may not be what was read, so only the fingerprint can be trusted
        with suppress(OSError, ValueError):
            content = msgspec.json.encode(
                Entry(self._program, states, outcome),
                enc_hook=float,  # for NumPy's numbers
            )
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_files({self._file(target): content}, private=True)
            if not self._is_pruned:
                self._is_pruned = True
                self._prune()

    def _prune(self) -> None:
        """Entries hold the text of documents, which should not outlive them for long."""
        for file in self._folder.glob(f"*{_SUFFIX}*"):
            with suppress(OSError):
                if file.stat().st_mtime < self._started - _LIFETIME:
                    file.unlink()

    def _file(self, target: Target) -> Path:
        options = target.options
        how = (options.given, options.preambles, options.syntax, options.encoding, options.prove)
        # Records hold paths as they were given, which mean something only from this folder.
        name = _digest((Path.cwd(), target.path, target.project, target.root, how))
        return self._folder / f"{name}{_SUFFIX}.json"

    def _state(self, path: str) -> str:
        if path not in self._states:
            self._states[path] = _digest((os.path.realpath(path), _content(Path(path))))
        return self._states[path]

    def _changed_in_this_run(self, path: str) -> bool:
        try:
            return self._started <= os.path.getmtime(path) <= time.time()
        except (OSError, ValueError):
            return False


def cache_folder() -> Path:
    if chosen := os.environ.get("DERIVE_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("derive", appauthor=False)


def _content(path: Path) -> object:
    try:
        if path.is_dir():
            return sorted(os.listdir(path))
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, blake2b).digest()
    except (OSError, ValueError):
        pass
    return None


def _program() -> str:
    """Changes with derive's version, with an edit to its source, and with a library's upgrade."""
    files = []
    for package in (*OWN_PACKAGES, *LIBRARIES):
        if (spec := find_spec(package)) and spec.origin:
            origin = Path(spec.origin)
            files += sorted(origin.parent.rglob("*.py")) if package in OWN_PACKAGES else [origin]
    stats = [file.stat() for file in files]
    return _digest((__version__, [(stat.st_size, stat.st_mtime_ns) for stat in stats]))


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=16).hexdigest()
