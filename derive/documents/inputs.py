r"""Follows `\input` and `\usepackage` to TeX sources inside the project."""

import re
from collections.abc import Callable
from pathlib import Path

from derive.documents.files import Project, load, real
from derive.documents.limits import (
    MAX_INCLUDE_DEPTH,
    MAX_INCLUDED_LENGTH,
    MAX_INCLUDES,
    UnreadableDocument,
)
from derive.tex.macros_model import Macros

INPUT = (
    r"\\(?P<loader>usepackage|RequirePackage|documentclass|LoadClass)\s*(?:\[[^\]]{0,2000}\]\s*)?"
    r"\{(?P<packages>[^{}]{1,500})\}"
    r"|\\(?:input|include|subfile|InputIfFileExists|(?:sub)?import\*?\s*\{(?P<folder>[^{}]{0,500})\})"
    r"\s*\{(?P<file>[^{}]{1,500})\}"
    r"|\\input[ \t]+(?P<bare>[\w./-]{1,500})"
)
TEX_SUFFIXES = (".tex", ".ltx", ".latex")

_SOURCE_SUFFIXES = (*TEX_SUFFIXES, ".sty", ".cls", ".def", ".clo", ".tikz", ".pgf", ".bbl")
_MAX_FOLDERS = 300  # searched for a style that is not beside the document
_STYLE_FOLDER = re.compile(
    r"sty|tex|macro|preamble|pack|class|cls|common|shared|inc|lib|head", re.IGNORECASE
)


class Unread(Exception):
    """An input that was not followed, with the reason."""


class Inputs:
    """The files entered while one document is read, and the macros in force at each."""

    def __init__(self, project: Project, file: Path, macros: Macros) -> None:
        self.project = project
        self.macros = macros
        self.entered: dict[Path, Macros] = {}
        self.switched_off: dict[Path, Macros] = {}
        self.refusals: dict[str, str] = {}  # a message for each limit that was met, at any depth
        self.base = file.parent  # TeX looks from the root file's folder
        self._open = [file]
        self._packages: set[str] = set()
        self._styles: dict[str, Path] | None = None
        self._count = self._length = 0

    def follow(self, command: re.Match[str], scan: Callable[[str], None]) -> None:
        """Hand `scan` the text of each file that `command` names. Raises `Unread`."""
        if command["loader"]:
            suffix = ".cls" if command["loader"].lower().endswith("class") else ".sty"
            for name in re.sub(r"%[^\n]*", "", command["packages"]).split(","):
                if style := self._style(name.strip() + suffix):
                    self._enter(style, scan)
            return
        name = self._name(command)
        file = self._find(name)
        if file.suffix.lower() in TEX_SUFFIXES:
            self.entered.setdefault(file, dict(self.macros))
        self._enter(file, scan)

    def note_switched_off(self, command: re.Match[str]) -> None:
        """A chapter that is commented out for now still belongs to this root."""
        if not command["loader"]:
            try:
                self.switched_off.setdefault(self._find(self._name(command)), dict(self.macros))
            except Unread:
                return

    def _name(self, command: re.Match[str]) -> str:
        def value(word: re.Match[str]) -> str:
            macro = self.macros.get(word[1])
            return "".join(map(str, macro.body)) if macro and not macro.parameters else word[0]

        name = command["bare"] or str(Path(command["folder"] or "", command["file"].strip()))
        return re.sub(r"(\\[A-Za-z]+) *", value, name)[:1000].strip('"')

    def _find(self, name: str) -> Path:
        spellings = [name] if name.lower().endswith(_SOURCE_SUFFIXES) else [name + ".tex", name]
        folders = dict.fromkeys((self.base, self._open[-1].parent))
        places = [real(folder / spelling) for folder in folders for spelling in spellings]
        inside = [place for place in places if self.project.holds(place)]
        if not inside:
            raise Unread(f"the input {name} is outside the project, so it is not read")
        file = next(filter(self.project.is_file, inside), None)
        if file is None:
            raise Unread(f"the input {name} is not found")
        if file.suffix.lower() not in _SOURCE_SUFFIXES:
            raise Unread(f"the input {name} is not a TeX source, so it is not read")
        return file

    def _style(self, name: str) -> Path | None:
        """A local style or class that is not yet loaded. Most are TeX's own, and absent here."""
        if name in self._packages:
            return None
        self._packages.add(name)
        try:
            return self._find(name)
        except Unread:
            if self._styles is None:
                self._styles = self._styles_nearby()
            return self._styles.get(name)

    def _styles_nearby(self) -> dict[str, Path]:
        """Styles where TEXINPUTS may point: the folders above, and their likely subfolders."""
        styles: dict[str, Path] = {}
        folders = [self.base, *self.project.folders_above(0)]
        for index, folder in enumerate(folders):
            if index == _MAX_FOLDERS:
                break
            for entry in self.project.listing(folder):
                if entry.name.endswith((".sty", ".cls")) and self.project.holds(Path(entry)):
                    styles.setdefault(entry.name, real(entry.path))
                elif _STYLE_FOLDER.search(entry.name) and entry.is_dir(follow_symlinks=False):
                    folders += [Path(entry)] if Path(entry) not in folders else []
        return {name: file for name, file in styles.items() if file.suffix in _SOURCE_SUFFIXES}

    def _enter(self, file: Path, scan: Callable[[str], None]) -> None:
        if refusal := self._refusal(file):
            self.refusals.setdefault(refusal, f"the input {file.name} {refusal}")
            return
        try:
            text = load(file) if self.project.is_file(file) else ""
        except UnreadableDocument as error:
            raise Unread(f"the input {file.name} cannot be read: {error}") from None
        self._count, self._length = self._count + 1, self._length + len(text)
        self._open.append(file)
        try:
            scan(text)
        finally:
            self._open.pop()

    def _refusal(self, file: Path) -> str | None:
        if file in self._open:
            return "includes itself, so it is read only once"
        if len(self._open) > MAX_INCLUDE_DEPTH:
            return f"is nested over {MAX_INCLUDE_DEPTH} deep, so it is not read"
        if self._count >= MAX_INCLUDES or self._length > MAX_INCLUDED_LENGTH:
            return "is past the limit on the inputs of one document, so it is not read"
        return None
