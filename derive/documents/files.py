"""The files around a document: which may be read, and a record of those consulted."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from derive.documents.limits import MAX_FILE_BYTES, MAX_TEXT_LENGTH, UnreadableDocument

Stamp = tuple[int, int, int] | None

# Among all that it knows, chardet takes a lone `×` in Windows-1252 for a letter of some rarer code.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 gb18030 cp1251 cp932 cp949"
_PROJECT_MARKS = (".git", ".hg", "derive.toml", "pyproject.toml")
_OTHER_FORMATS = {
    (b"%PDF-",): "this is a PDF; give the LaTeX or Markdown source that it was made from",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"): (
        "this is a Word or other office file, or an archive; give Markdown or LaTeX instead, "
        "which `pandoc notes.docx -o notes.md` makes from Word"
    ),
}


def load(path: Path, encoding: str | None = None, limit: int = MAX_TEXT_LENGTH) -> str:
    """The text of a file, with `\\n` for every line end."""
    try:
        if path.is_dir():
            raise UnreadableDocument("this is a folder, not a file")
        with path.open("rb") as file:
            data = file.read(min(4 * limit, MAX_FILE_BYTES) + 1)
    except (OSError, ValueError) as error:
        raise UnreadableDocument(str(getattr(error, "strerror", None) or error).lower()) from None
    if len(data) > min(4 * limit, MAX_FILE_BYTES):
        raise too_large(limit)
    text = decode(data, encoding)
    if len(text) > limit:
        raise too_large(limit)
    return text


def too_large(limit: int) -> UnreadableDocument:
    return UnreadableDocument(f"the file is too large: the limit is {limit // 10**6} MB")


def decode(data: bytes, encoding: str | None = None) -> str:
    """Bytes as text, such as those of standard input. Raises `UnreadableDocument`."""
    for signatures, advice in _OTHER_FORMATS.items():
        if data.startswith(signatures):
            raise UnreadableDocument(advice)
    if encoding is None and data.isascii() and b"\0" not in data:
        encoding = "ascii"  # nothing to detect, and loading chardet costs as much as NumPy
    if encoding is None:
        import chardet

        guess = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS.split())
        encoding = guess["encoding"]
    if encoding is None:
        raise UnreadableDocument("this is not a text file; give Markdown, LaTeX or a notebook")
    try:
        return with_plain_line_ends(data.decode(encoding))
    except LookupError:
        raise UnreadableDocument(f"there is no encoding named {encoding}") from None
    except UnicodeError:
        raise UnreadableDocument(f"this is not {encoding} text; name its encoding") from None


def with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def stamp(path: Path) -> Stamp:
    """Something that changes when the file or folder does; None if it is absent."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def real(path: Path | str) -> Path:
    """`path` with links resolved; one that no file could have is left to be found absent."""
    try:
        return Path(os.path.realpath(path))
    except ValueError:
        return Path(path)


class Project:
    """The surroundings of one document, through which every other file is reached."""

    def __init__(self, file: Path, given: str | None = None) -> None:
        self.file = real(file)
        self.consulted: dict[Path, Stamp] = {}
        self._given = given
        self._also: list[Path] = []

    @cached_property
    def _marked(self) -> Path | None:
        """The nearest folder above that is a repository or holds settings."""
        folders = (folder for folder in self.file.parents if not _is_shared(folder))
        return next((f for f in folders if any(self.exists(f / m) for m in _PROJECT_MARKS)), None)

    @cached_property
    def _folders(self) -> list[Path]:
        here = Path.cwd()
        working = here if self.file.is_relative_to(here) and not _is_shared(here) else None
        given = real(self._given) if self._given else None
        return [folder for folder in (self.file.parent, self._marked or working, given) if folder]

    def admit(self, folder: Path) -> None:
        """Count `folder` as part of the project."""
        self._also.append(folder)

    def holds(self, path: Path) -> bool:
        return any(real(path).is_relative_to(folder) for folder in self._folders + self._also)

    def folders_above(self, unmarked: int) -> Iterator[Path]:
        """The document's folder and those above it: to the project's top, or `unmarked` more."""
        for steps, folder in enumerate(self.file.parents):
            if steps and (_is_shared(folder) or (steps > unmarked and not self.holds(folder))):
                return
            yield folder
            if folder == self._marked:
                return

    def exists(self, path: Path) -> bool:
        if path.name in (".git", ".hg"):  # these change with every commit
            return stamp(path) is not None
        found = self.consulted[path] = stamp(path)
        return found is not None

    def is_file(self, path: Path) -> bool:
        return self.exists(path) and path.is_file()

    def listing(self, folder: Path) -> list[os.DirEntry[str]]:
        """The entries of `folder` that are not hidden, by name."""
        self.exists(folder)
        try:
            with os.scandir(folder) as entries:
                return sorted((e for e in entries if e.name[0] != "."), key=lambda e: e.name)
        except OSError:
            return []

    def text(self, path: Path) -> str:
        """The text of a file of settings or macros; empty if it cannot be had."""
        try:
            return load(path) if self.is_file(path) else ""
        except UnreadableDocument:
            return ""


def _is_shared(folder: Path) -> bool:
    """Whether `folder` holds unrelated things, so that it is nobody's project."""
    temporary = (os.environ.get(name) for name in ("TMPDIR", "TEMP"))
    places = (os.path.expanduser("~"), *temporary)  # noqa: PTH111 (Path.home may raise)
    return folder == folder.parent or folder.name == "tmp" or str(folder) in places
