"""Files and texts to Documents."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from derive.documents.collector import Collector, Sheet
from derive.documents.files import Project, decode, load, real, too_large, with_plain_line_ends
from derive.documents.limits import MAX_FILE_BYTES, MAX_TEXT_LENGTH, UnreadableDocument
from derive.documents.model import Document, Problem, Source
from derive.documents.sites import Site
from derive.documents.words import markdown_words, plain_words
from derive.tex.macros_model import Macros

__all__ = [
    "SYNTAXES",
    "UnreadableDocument",
    "decode",
    "read_file",
    "read_formula",
    "read_text",
    "syntax_of",
]

_EXTENSIONS = {
    "markdown": ".md .markdown .mdown .mkd .mdx .myst .qmd .rmd .rmarkdown",
    "latex": ".tex .ltx .latex",
    "notebook": ".ipynb",
    "html": ".html .htm .xhtml",
    "text": ".txt .text",
}
SYNTAXES = tuple(_EXTENSIONS)


def syntax_of(path: str | os.PathLike[str]) -> str | None:
    """The syntax that the extension of `path` stands for, in any letter case."""
    suffix = PurePath(path).suffix.lower()
    return next((name for name, known in _EXTENSIONS.items() if suffix in known.split()), None)


def read_file(
    path: str,
    *,
    encoding: str | None = None,
    syntax: str | None = None,
    preambles: Sequence[str] = (),
    project: str | None = None,
    root: str | None = None,
) -> Document:
    """Read a file, as Markdown if neither `syntax` nor its extension says otherwise.

    `project` is a folder whose files may be input; `root` is a LaTeX file that includes this one.
    Raises `UnreadableDocument`.
    """
    syntax = syntax or syntax_of(path) or "markdown"
    text = load(Path(path), encoding, _limit(syntax))
    return read_text(
        text, syntax=syntax, path=path, preambles=preambles, project=project, root=root
    )


def read_text(
    text: str,
    *,
    syntax: str = "markdown",
    path: str = "<text>",
    preambles: Sequence[str] = (),
    project: str | None = None,
    root: str | None = None,
) -> Document:
    """Read `text` as if saved at `path`. A path in angle brackets has no files around it."""
    if syntax not in SYNTAXES:
        raise ValueError(f"unknown syntax {syntax!r}; choose from {', '.join(SYNTAXES)}")
    if len(text) > _limit(syntax):
        raise too_large(_limit(syntax))
    reading = _Reading(path, preambles, project)
    text = with_plain_line_ends(text)
    match syntax:
        case "latex":
            reading.latex(text, root)
        case "notebook":
            reading.notebook(text)
        case "html":
            reading.web_page(text)
        case _ if _has_bare_tex(text) and reading.copied_page(text):
            pass
        case _:
            reading.markdown(text, plain=syntax == "text")
    return reading.document()


def read_formula(tex: str, *, path: str = "<formula>", preambles: Sequence[str] = ()) -> Document:
    """Read all of `tex` as one display formula; it needs no delimiters."""
    reading = _Reading(path, preambles, None)
    reading.load_preambles()
    source = Source(with_plain_line_ends(tex))
    whole = 0, len(source.text)
    Sheet(reading.collector, source, plain_words, web=True).formula(*whole, whole, display=True)
    return reading.document()


def _limit(syntax: str) -> int:
    return MAX_FILE_BYTES if syntax in ("notebook", "html") else MAX_TEXT_LENGTH


def _has_bare_tex(text: str) -> bool:
    """Whether `text` has far more TeX than its few delimiters and code marks could hold."""
    marks = sum(map(text.count, ("$", "`", r"\(", "{%"))) + len(re.findall(r"(?<!\\)\\\[", text))
    return "$$" not in text and text.count("\\") + text.count("^") > 10 * marks


class _Reading:
    """One document being read. Each format's reader is imported only when it is needed."""

    def __init__(self, path: str, preambles: Sequence[str], project: str | None) -> None:
        self.macros: Macros = {}
        self.collector = Collector(path, self.macros)
        self._path = path
        self._on_disk = not (path.startswith("<") and path.endswith(">"))
        self._preambles = preambles
        self._project = Project(Path(path), project)
        self._site = Site(self._project, self.macros, on_disk=self._on_disk)
        self._includes: list[Path] = []

    def load_preambles(self) -> None:
        for name in self._preambles:
            try:
                self._site.load_preamble(real(name))
            except UnreadableDocument as error:
                problem = Problem(name, None, 1, f"the preamble cannot be read: {error}")
                self.collector.problems.append(problem)

    def latex(self, text: str, known_root: str | None) -> None:
        from derive.documents.inputs import Inputs
        from derive.documents.latex import Latex
        from derive.documents.roots import common_folder, is_root, root_of

        inputs = Inputs(self._project, self._project.file, self.macros)
        if self._on_disk and not is_root(text):
            root, macros = root_of(self._project, text, known_root) or (self._project.file, {})
            self._project.admit(common_folder(root, self._project.file))
            inputs.base = root.parent
            self.macros |= macros
        self.load_preambles()
        Latex(text, inputs, self.collector).read()
        self._includes = [file for file in inputs.entered if file != self._project.file]

    def markdown(self, text: str, *, plain: bool) -> None:
        from derive.documents.markdown import FRONT_MATTER

        front_matter = FRONT_MATTER.match(text)
        self._pages([Source(text)], front_matter[1] if front_matter else "", plain=plain)

    def notebook(self, text: str) -> None:
        from derive.documents.markdown import FRONT_MATTER
        from derive.documents.notebook import markdown_cells

        cells = markdown_cells(text)
        if sum(len(cell.text) for cell in cells) > MAX_TEXT_LENGTH:
            raise too_large(MAX_TEXT_LENGTH)
        front_matter = FRONT_MATTER.match(cells[0].text) if cells else None
        self._pages(cells, front_matter[1] if front_matter else "", plain=False)

    def _pages(self, sources: list[Source], front_matter: str, *, plain: bool) -> None:
        from derive.documents.markdown import Markdown, PlainText

        self._site.load(front_matter)
        self.load_preambles()
        for source in sources:
            sheet = Sheet(self.collector, source, markdown_words, web=True)
            (PlainText if plain else Markdown)(sheet, self._site.include).read()

    def copied_page(self, text: str) -> bool:
        """Read `text` as a page copied from a browser, if that is what it is."""
        from derive.documents.copied import find_copies, read_copies

        copies = find_copies(text)
        if 2 * len(copies) <= text.count("$"):
            return False
        self.load_preambles()
        read_copies(Sheet(self.collector, Source(text), plain_words, web=False), copies)
        return True

    def web_page(self, text: str) -> None:
        from derive.documents.web_page import read_web_page

        self.load_preambles()
        read_web_page(text, self.collector)

    def document(self) -> Document:
        found = self.collector
        found.problems += [Problem(self._path, None, 1, fault) for fault in self._site.faults]
        return Document(
            self._path,
            tuple(found.sources),
            tuple(found.blocks),
            tuple(dict.fromkeys(found.problems)),
            tuple(map(self._as_given, self._includes)),
            tuple(map(str, self._project.consulted)),
        )

    def _as_given(self, file: Path) -> str:
        """The path of `file` in the manner of the document's own: relative, if that is."""
        relative = os.path.relpath(file, self._project.file.parent)
        given = os.path.normpath(Path(self._path).parent / relative)
        return given if real(given) == file else str(file)
