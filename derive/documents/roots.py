"""Finds the root file that includes a LaTeX chapter, and the macros in force where it does."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from derive.documents.files import Project, Stamp, real, stamp
from derive.documents.inputs import TEX_SUFFIXES, Inputs
from derive.documents.latex import MacroScanner
from derive.tex.macros_model import Macros

_CLASS = re.compile(r"^[^%\n]{0,200}\\(?:documentclass(?![^\n]*\{subfiles\})|bye\b)", re.MULTILINE)
_BODY = re.compile(r"^[ \t]*\\begin\{document\}", re.MULTILINE)
_NAMED_ROOT = re.compile(
    r"^%[ \t]*![ \t]*TEX[ \t]+root[ \t]*=[ \t]*([^\n]+)|\\documentclass\[([^\]\n]+)\]\{subfiles\}",
    re.MULTILINE | re.IGNORECASE,
)
_MAX_SUBFOLDERS = 40  # a folder with more is a collection of projects, not one
_MAX_CANDIDATES = 500
_MAX_REMEMBERED = 2_000


class _Book(NamedTuple):
    """What one file includes; nothing, if it is no root."""

    chapters: dict[Path, Macros]
    preamble: Macros
    consulted: dict[Path, Stamp]


_books: dict[tuple[Path, Path], _Book] = {}


def is_root(text: str) -> bool:
    return bool(_CLASS.search(text) or (_BODY.search(text) and "{subfiles}" not in text))


def root_of(project: Project, text: str, known: str | None) -> tuple[Path, Macros] | None:
    """The root of the project's document, which has `text`. `known` is tried first."""
    named = _NAMED_ROOT.search(text, 0, 5000)
    stated = [real(known)] if known else []
    if named:
        file = real(project.file.parent / (named[1] or named[2]).strip())
        file = file if file.suffix or not file.name else file.with_suffix(".tex")
        nearby = any(file.is_relative_to(folder) for folder in project.folders_above(2))
        stated += [file] if nearby and file.suffix.lower() in TEX_SUFFIXES else []
    for root in stated:
        book = _book(project, root)
        if book.preamble or project.file in book.chapters:
            return root, book.chapters.get(project.file, book.preamble)
    for _, root in zip(range(_MAX_CANDIDATES), _candidates(project), strict=False):
        if project.file in (book := _book(project, root)).chapters:
            return root, book.chapters[project.file]
    return None


def common_folder(root: Path, chapter: Path) -> Path:
    return Path(os.path.commonpath([root.parent, chapter.parent]))


def _candidates(project: Project) -> Iterator[Path]:
    """TeX files beside the document and above it, and then one folder down from those."""
    above = list(project.folders_above(2))
    for folder in above:
        yield from _tex_files(project, folder)
    for folder in above:
        below = [Path(e) for e in project.listing(folder) if e.is_dir(follow_symlinks=False)]
        for subfolder in below if len(below) <= _MAX_SUBFOLDERS else []:
            if subfolder not in above:
                yield from _tex_files(project, subfolder)


def _tex_files(project: Project, folder: Path) -> Iterator[Path]:
    for entry in project.listing(folder):
        is_tex = entry.name.lower().endswith(TEX_SUFFIXES) and not entry.is_symlink()
        if is_tex and Path(entry) != project.file:
            yield Path(entry)


def _book(project: Project, root: Path) -> _Book:
    """Remembered, since every chapter asks; but only while no file behind it has changed."""
    key = root, common_folder(root, project.file)
    book = _books.get(key)
    if book is None or any(stamp(path) != was for path, was in book.consulted.items()):
        if len(_books) >= _MAX_REMEMBERED:
            _books.clear()
        book = _books[key] = _scan(*key)
    project.consulted |= book.consulted
    return book


def _scan(root: Path, folder: Path) -> _Book:
    project = Project(root, str(folder))
    inputs = Inputs(project, root, {})
    if is_root(text := project.text(root)):
        MacroScanner(text, inputs).scan()
    return _Book(inputs.switched_off | inputs.entered, inputs.macros, project.consulted)
