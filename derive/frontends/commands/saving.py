"""How every command writes a file, and which files it replaces without `--force`."""

import errno
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

from derive.checking.own_output import is_own_output
from derive.checking.replacing import replace_files

force_option = click.option("--force", is_flag=True, help="Overwrite a file, whatever it holds.")


class CannotWrite(click.ClickException):
    exit_code = 2


class Destination:
    """The file of `-o`. With `renews`, it may be an empty file or derive's own earlier output."""

    def __init__(self, path: Path, force: bool, *, renews: bool = True) -> None:
        self.path = path
        self._force = force
        self._renews = renews
        with _writing(path):
            self._require_replaceable(())  # before the work, which may be long

    def write(self, text: str, consulted: Iterable[str] = ()) -> None:
        """`consulted` holds the paths of what the run has read."""
        with _writing(self.path):
            self._require_replaceable(consulted)
            if self.path.exists() and not self.path.is_file():
                self.path.write_bytes(_encoded(text))  # a device or a pipe must stay one
            else:
                save({self.path: text})

    def _require_replaceable(self, consulted: Iterable[str]) -> None:
        path = self.path
        if not path.parent.is_dir():
            raise CannotWrite(f"cannot write {path}: its folder does not exist")
        if self._force or not path.is_file():
            return
        if not self._renews:
            why = "exists"
        elif path.stat().st_size and not is_own_output(path):
            why = "exists, and is not a report or vectors that derive wrote"
        elif any(map(path.samefile, filter(os.path.exists, consulted))):
            why = "was read in this run"
        else:
            return
        raise CannotWrite(f"{path} {why}; give --force to overwrite it")


def save(texts: Mapping[Path, str]) -> None:
    """Write all of the files, or leave all as they were. Raises OSError."""
    for path in texts:
        if path.exists() and not os.access(path, os.W_OK):  # renaming over it would succeed
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    replace_files({path: _encoded(text) for path, text in texts.items()})


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # it has an exit status of its own
    except OSError as error:
        raise CannotWrite(f"cannot write {path}: {error.strerror}") from None
