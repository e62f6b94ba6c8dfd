"""Macros in the settings of a site or book: Jekyll, Jupyter Book, MyST, Sphinx, Quarto, MkDocs."""

import re
from collections.abc import Iterator
from pathlib import Path

from derive.documents.files import Project, load, real
from derive.documents.mathjax import macros_in_script, macros_in_table
from derive.documents.preamble import define_all
from derive.tex.macros_model import Macros

_SETTINGS = (
    *("_config.yml", "_config.yaml", "_quarto.yml", "_quarto.yaml", "myst.yml", "mkdocs.yml"),
    *("_output.yml", "conf.py"),
)
_LAYOUTS = ("_includes", "_layouts", "layouts/partials")
_HEADER_KEYS = re.compile(
    r"include-in-header|include-before-body|header-includes|in_header|before_body|preamble"
    r"|extra_javascript|mathjax_config|html_js_files"
)
_WORTH_PARSING = re.compile(rf"[Mm]acros|\bmath:|{_HEADER_KEYS.pattern}")
_HEADER_SUFFIXES = (".html", ".htm", ".js", ".md", ".qmd", ".rmd", ".markdown")
_PRINT_SUFFIXES = (".tex", ".sty", ".ltx", ".latex")
_LAYOUT = re.compile(r"^layout:[ \t]*[\"']?([\w-]+)", re.MULTILINE)
_FOR_PRINT = ("pdf", "latex", "beamer")
_MAX_LAYOUTS = 200


class Site:
    """Enters in `macros` those that a site gives one of its pages."""

    def __init__(self, project: Project, macros: Macros, *, on_disk: bool = True) -> None:
        self._project = project
        self._macros = macros
        self._on_disk = on_disk
        self.faults: list[str] = []

    def load(self, front_matter: str) -> None:
        for folder in self._project.folders_above(4) if self._on_disk else ():
            names = [n for n in (*_SETTINGS, *_LAYOUTS) if self._project.exists(folder / n)]
            if names:
                self._project.admit(folder)
                self._load_folder(folder, names, _LAYOUT.search(front_matter))
                break
        self._load_settings(front_matter, self._project.file.parent, "the front matter")

    def include(self, name: str) -> None:
        """Take the definitions from a file that the page includes by name."""
        self._load_file(self._project.file.parent / name)

    def load_preamble(self, file: Path) -> None:
        """Take the definitions from a file that the user names. Raises `UnreadableDocument`."""
        self._project.exists(file)
        text = load(file)
        self._project.admit(file.parent)
        if file.suffix.lower() in (".yml", ".yaml"):
            self._load_settings(text, file.parent, file.name)
        elif file.suffix.lower() in (*_HEADER_SUFFIXES, ".py", ".json"):
            _define_anywhere(text, self._macros)
        else:
            self._load_tex(text, file)

    def _load_folder(self, folder: Path, names: list[str], layout: re.Match[str] | None) -> None:
        for name in names:
            if name in _LAYOUTS:
                files = [Path(entry) for entry in self._project.listing(folder / name)]
                # The page's own layout comes last, so that it wins.
                files.sort(key=lambda file: bool(layout and file.stem == layout[1]))
                for file in files[-_MAX_LAYOUTS:]:
                    self._load_file(file)
            elif self._project.holds(folder / name):
                text = self._project.text(folder / name)
                if name.endswith(".py"):
                    self._macros |= macros_in_script(text)
                else:
                    self._load_settings(text, folder, name)

    def _load_settings(self, text: str, folder: Path, name: str) -> None:
        if not _WORTH_PARSING.search(text):
            return
        import yaml

        try:
            entries = list(_entries(yaml.load(text, yaml.BaseLoader), "", set()))
        except (yaml.YAMLError, RecursionError):
            self.faults.append(f"{name} is not valid YAML, so any macros in it are not read")
            return
        for key, value in entries:
            if isinstance(value, dict) and key in ("macros", "Macros", "math"):
                self._macros |= macros_in_table(value)
            elif isinstance(value, str) and _HEADER_KEYS.fullmatch(key):
                _define_anywhere(value, self._macros)
                if "\n" not in value and len(value) < 300:
                    self._load_file(folder / value)
                    if key == "extra_javascript":
                        self._load_file(folder / "docs" / value)

    def _load_file(self, file: Path) -> None:
        file = real(file)
        if not (self._on_disk and self._project.holds(file)):
            return
        if file.suffix.lower() in _PRINT_SUFFIXES:
            self._load_tex(self._project.text(file), file)
        elif file.suffix.lower() in _HEADER_SUFFIXES:
            _define_anywhere(self._project.text(file), self._macros)

    def _load_tex(self, text: str, file: Path) -> None:
        from derive.documents.inputs import Inputs
        from derive.documents.latex import MacroScanner

        MacroScanner(text, Inputs(self._project, file, self._macros)).scan()


def _define_anywhere(text: str, macros: Macros) -> None:
    """Enter the macros of a header, whether in a script's table or as TeX."""
    macros |= macros_in_script(text)
    define_all(text, macros)


def _entries(value: object, key: str, seen: set[int]) -> Iterator[tuple[str, object]]:
    """Every value with its key; those for print first, since a page's own set is the web's."""
    if isinstance(value, dict | list):
        if id(value) in seen:  # YAML's aliases can make a small file a huge tree
            return
        seen.add(id(value))
    yield key, value
    if isinstance(value, list):
        for item in value:
            yield from _entries(item, key, seen)
    elif isinstance(value, dict):
        for name in sorted(value, key=lambda name: not any(w in name for w in _FOR_PRINT)):
            yield from _entries(value[name], key if name in ("text", "file") else name, seen)
