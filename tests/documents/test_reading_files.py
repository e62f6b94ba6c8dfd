import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading_helpers import blocks, formulas, found_in, place, problems, write

from derive.documents.limits import MAX_FORMULA_LENGTH, MAX_TEXT_LENGTH
from derive.documents.model import Formula
from derive.documents.reading import UnreadableDocument, read_file, read_text, syntax_of

FRENCH = "# Résumé\n\nL’égalité suivante est vérifiée, même à l’étape “finale”:\n$a × b = c$\n"
CHINESE = "# 概率分布\n\n下面的等式对于所有的参数都成立，因此我们得到：\n$a × b = c$\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk")),
        (FRENCH, "cp1252"),
        ("So $2 × 3\xa0= 6$.", "cp1252"),
        ("Отсюда получаем, что $a=b$.", "cp1251"),
        ("$a × b = c$", "utf-8"),
        ("$a = b$ and so on", "utf-16-be"),
    ],
)
def test_encodings_and_line_ends_change_nothing(tmp_path, text, encoding):
    file = tmp_path / "NOTES.MD"
    file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_file(str(file)).blocks == read_text(text).blocks


@pytest.mark.parametrize(
    ("name", "content", "options", "reason"),
    [
        ("absent.md", None, {}, "no such file"),
        ("a.pdf", b"%PDF-1.7", {}, "give the LaTeX or Markdown source"),
        ("a.docx", b"PK\x03\x04", {}, "pandoc"),
        ("a.md", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a text file"),
        ("a.md", b"\xff", {"encoding": "utf-8"}, "not utf-8 text"),
        ("a.md", b"a", {"encoding": "nonesuch"}, "no encoding named"),
        ("a.md", b"a" * (MAX_TEXT_LENGTH + 1), {}, "too large"),
        ("a.ipynb", b'{"cells": [', {}, "not valid JSON"),
        ("a.ipynb", b"[]", {}, "not a Jupyter notebook"),
        ("a.ipynb", b'{"nbformat": 4, "metadata": {}, "cells": [1]}', {}, "not a Jupyter notebook"),
    ],
    ids=range(10),
)
def test_what_is_no_document_is_refused(tmp_path, name, content, options, reason):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableDocument, match=reason):
        read_file(str(tmp_path / name), **options)


def test_a_formula_past_the_limit_is_refused_alone():
    document = read_text(f"\n$${'x' * (MAX_FORMULA_LENGTH + 1)}$$ $y$")
    assert formulas(document) == ["y"]
    assert problems(document) == [(2, "the formula is longer than 250,000 characters")]


def test_syntax_follows_the_extension():
    names = ["a.Rmd", "a.TEX", "a.ipynb", "a.HTM", "a.txt", "a.py"]
    assert [*map(syntax_of, names)] == ["markdown", "latex", "notebook", "html", "text", None]


def test_a_notebook_is_one_document():
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": r"$\def\a{1}$"},
        {"cell_type": "code", "metadata": {}, "source": "'$x=y$'", "outputs": []},
        {"cell_type": "markdown", "metadata": {}, "source": ["So\n", r"$b = \a$ $$c="]},
    ]
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})
    document = read_text(notebook, syntax="notebook")
    [formula] = blocks(document)
    assert (formulas(document), formula.source.cell, place(formula, "=")) == (["b=1"], 3, (2, 4))
    assert [(problem.cell, problem.line) for problem in document.problems] == [(3, 2)]
    copy = pickle.loads(pickle.dumps(document))
    assert (copy, copy.fingerprint) == (document, document.fingerprint)


SCRIPT = r"""<script>MathJax = {tex: {macros: { // it's a table
  b: '\\beta', "a": ["#1+#2", 2, "1"], /* c: "no" */ }}};</script>"""
DEFINITION = r"\newcommand{\a}[1]{1+#1}"
PAGE = "part/page.md"


@pytest.mark.parametrize(
    "files",
    [
        {"_layouts/post.html": SCRIPT},
        {"_config.yml": "", "_includes/head.html": f"<div hidden>$${DEFINITION}$$</div>"},
        {
            "_layouts/a.html": SCRIPT,
            "_layouts/z.html": r"\(\def\a{2}\)",
            PAGE: "---\nlayout: a\n---\n$\\a{x}$",
        },
        {"_config.yml": "sphinx: {config: {mathjax3_config: {tex: {macros: {a: ['1+#1', 1]}}}}}"},
        {"myst.yml": "project:\n  math:\n    '\\a': '1+#1'"},
        {"conf.py": "mathjax3_config = {'tex': {'macros': {'a': [r'1+#1', 1]}}}"},
        {"mkdocs.yml": "extra_javascript: [js/m.js]", "docs/js/m.js": SCRIPT},
        {
            "_quarto.yml": "format:\n  html: {include-in-header: [{file: h.html}]}\n"
            "  pdf: {include-in-header: p.tex}",
            "h.html": SCRIPT,
            "p.tex": r"\def\a{2}",
        },
        {"_output.yml": "pdf_book: {includes: {in_header: p.tex}}", "p.tex": DEFINITION},
        {PAGE: f"---\nheader-includes:\n  - {DEFINITION}\n---\n$\\a{{x}}$"},
        {PAGE: "{{< include _m.qmd >}}\n$\\a{x}$", "part/_m.qmd": f"$${DEFINITION}$$"},
        {PAGE: SCRIPT + "\n$\\a{x}$"},
    ],
)
def test_a_page_finds_the_macros_of_its_site(tmp_path, files):
    write(tmp_path, {PAGE: r"$\a{x}$"} | files)
    assert found_in(tmp_path / PAGE) == ["1+x"]


def test_settings_cannot_name_a_header_outside_the_project(tmp_path):
    settings = {"site/_quarto.yml": "include-in-header: ../p.tex", "p.tex": DEFINITION}
    write(tmp_path, {"site/page.qmd": r"$\a{x}$", **settings})
    assert found_in(tmp_path / "site/page.qmd") == [r"\a{x}"]


def test_broken_settings_are_reported(tmp_path):
    write(tmp_path, {"page.md": "$x$", "_config.yml": "title: a\nmacros: {a: ["})
    document = read_file(str(tmp_path / "page.md"))
    assert formulas(document) == ["x"]
    assert "_config.yml" in document.problems[0].message


def test_preambles_are_read_or_reported(tmp_path):
    write(tmp_path, {"p.sty": DEFINITION})
    preambles = [str(tmp_path / "p.sty"), str(tmp_path / "absent.tex")]
    document = read_text(r"$\a{x}$", preambles=preambles)
    assert formulas(document) == ["1+x"]
    assert [problem.path for problem in document.problems] == preambles[1:]


PIECES = (
    r"$ $$ \[ \] \( \) { } [ ] % # #1 \ \\ ` ``` ::: > <!-- --> derive: a = 1 α ² &lt; \a \def"
    r" \newcommand \let \begin{align} \end{align} \begin \section \iffalse \fi \pdv \abs \qty("
    r" <math> </math> <h1> </h1> <script> <span> </span> {math} --- \ensuremath \NewDocumentCommand"
    " <![ \\input{\0}"
)


@settings(derandomize=True, max_examples=250, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "\n\n"]), max_size=40))
def test_any_text_is_read_into_ordered_blocks(pieces):
    text = "".join(pieces)
    for syntax in ("markdown", "latex", "html", "text"):
        document = read_text(text, syntax=syntax)
        starts = [block.start for block in document.blocks]
        assert starts == sorted(starts)
        for formula in blocks(document, Formula):
            assert all(formula.start <= t.start < t.end <= formula.end for t in formula.tokens)
