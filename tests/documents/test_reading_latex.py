import pytest
from reading_helpers import blocks, formulas, found, found_in, problems, prose, spell, write

from derive.documents.model import Directive, Heading
from derive.documents.reading import read_file, read_text
from derive.documents.words import END_OF_UNIT

ROOT = "\\documentclass{book}\n%s\n\\begin{document}\n%s\n\\end{document}\n"
EQUATION = r"\begin{equation}a=b\end{equation}"


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("$a=b$", "a=b"),
        ("$$a=b$$", "a=b"),
        (r"\(a=b\)", "a=b"),
        (r"x\\[2pt] \[a=b\]", "a=b"),
        (r"\ensuremath{a=b}", "a=b"),
        ("$a % $\n=b$", "a=b"),
        (r"$a=\mbox{$b$}$", r"a=\mbox{$b$}"),
        (rf"\begin{{mine}}\item {EQUATION}\end{{mine}}", EQUATION),
        ("\\begin{equation}a%\\end{equation}\n=b\\end{equation}", EQUATION),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b \ee", EQUATION),
        (r"\def\be{\[}\def\ee{\]} \be a=b \ee", "a=b"),
        (r"\newcommand\eq[1]{\begin{equation}#1\end{equation}} \eq{a=b}", EQUATION),
        (r"\def\be#1\ee{\begin{equation}#1\end{equation}} \be a=b \ee", EQUATION),
        (r"\newenvironment{e}{\begin{equation}}{\end{equation}}\begin{e}a=b\end{e}", EQUATION),
        (r"\NewEnviron{e}{\begin{equation}\BODY\end{equation}}\begin{e}a=b\end{e}", EQUATION),
    ],
)
def test_every_delimiter(text, tex):
    assert found(text + " and $c$", "latex") == [tex, "c"]


@pytest.mark.parametrize(
    "text",
    [
        "% $a=b$\n",
        r"\verb|$a=b$| \$5 \url{a.b/$c%20}",
        r"\begin{verbatim}$a=b$ % \end{verbatim}",
        r"\begin{lstlisting}$a=b$\end{lstlisting}",
        r"\begin{comment}$a=b$\end{comment}",
        r"\iffalse $a \iff b$ \ifx ab \fi $c$ \fi",
        r"\newcommand{\unused}{$a=b$}",
    ],
)
def test_code_and_comments_are_not_claims(text):
    assert found(text + " $x=y$", "latex") == ["x=y"]


def test_only_the_body_of_a_root_is_read():
    document = read_text(ROOT % (r"\title{$t$}", "Hello $x$") + "$y$", syntax="latex")
    assert (formulas(document), prose(document)) == (["x"], "Hello")


@pytest.mark.parametrize("broken", ["$a=b", r"\[a=b", "$$a=b", r"\begin{equation}a=b"])
def test_an_unclosed_formula_spoils_nothing_else(broken):
    document = read_text(f"\n{broken}\n\nAnd then $x$ \\[y\\] $$z$$ {EQUATION}", syntax="latex")
    assert formulas(document) == ["x", "y", "z", EQUATION]
    assert problems(document) == [(2, "the formula is never closed")]


def test_prose_headings_and_directives():
    document = read_text(
        "\\def\\iid{\\textsc{iid}\\xspace}\\section*[s]{The $k$ \\emph{case}}\\label{a}\n"
        "% derive: assume x > 0\n\\begin{proof}Take \\iid~draws, by \\eqref{b}. % no\n\\end{proof}",
        syntax="latex",
    )
    assert [(h.text, h.level) for h in blocks(document, Heading)] == [("The $k$ case", 2)]
    assert [(d.verb, spell(d.tokens)) for d in blocks(document, Directive)] == [("assume", "x>0")]
    assert prose(document) == r"Proof. Take iid draws, by \eqref{b}. " + END_OF_UNIT
    assert formulas(document) == ["k"]


def test_a_redefinition_ends_with_its_environment():
    text = r"\def\a{1}\def\b{1}\begin{proof}\def\a{2}\gdef\b{2}$\a\b$\end{proof}$\a\b$"
    assert found(text, "latex") == ["22", "12"]


@pytest.mark.parametrize(
    "files",
    [
        {"ch/one.tex": r"\input{defs} $\a$", "ch/defs.tex": r"\def\a{1}"},
        {"main.tex": ROOT % (r"\def\a{1}", r"\include{ch/one}\def\a{2}")},
        {"main.tex": ROOT % (r"\def\a{1}", r"%\include{ch/one}")},
        {"main.tex": ROOT % (r"\input defs", r"\input{ch/one.tex}"), "defs.tex": r"\def\a{1}"},
        {
            "main.tex": ROOT % (r"\usepackage[x]{amsmath, mine}", r"\input{ch/one}"),
            "styles/mine.sty": r"\newcommand\a{1}",
        },
        {
            "main.tex": ROOT.replace("book", "cls/mine") % ("", r"\import{ch/}{one}"),
            "cls/mine.cls": r"\def\@x{2}\def\a@b{3}\def\a{1}",
        },
        {
            "book/main.tex": ROOT
            % (r"\def\a{1}\newcommand\chap[1]{\input{../#1}}", r"\chap{ch/one}")
        },
        {"main.tex": ROOT % (r"\def\a{1}\def\dir{ch}", r"\input{\dir/one}")},
        {"ch/one.tex": "% !TeX root = ../main.tex\n$\\a$", "main.tex": ROOT % (r"\def\a{1}", "")},
        {
            "ch/one.tex": r"\documentclass[../main]{subfiles}\begin{document}$\a$\end{document}",
            "main.tex": ROOT % (r"\def\a{1}", r"\subfile{ch/one}"),
        },
        {
            "another.tex": ROOT % (r"\def\a{2}", ""),
            "main.tex": ROOT % ("", r"\input{part}"),
            "part.tex": r"\def\a{1}\input{ch/one}",
        },
    ],
)
def test_a_chapter_finds_its_macros(tmp_path, files):
    write(tmp_path, {"ch/one.tex": r"$\a$"} | files)
    assert found_in(tmp_path / "ch/one.tex") == ["1"]


def test_a_changed_root_is_noticed(tmp_path):
    chapter = str(tmp_path / "one.tex")
    write(tmp_path, {"main.tex": ROOT % (r"\input{defs}", r"\input{one}"), "one.tex": r"$\a$"})
    before = read_file(chapter)
    write(tmp_path, {"defs.tex": r"\def\a{1}"})
    after = read_text(r"$\a$", syntax="latex", path=chapter)
    assert (formulas(before), formulas(after)) == ([r"\a"], ["1"])
    assert before.fingerprint != after.fingerprint == read_file(chapter).fingerprint
    assert str(tmp_path.resolve() / "defs.tex") in before.dependencies


def test_a_root_lists_its_chapters_once(tmp_path, monkeypatch):
    body = "\\input{ch/a}\\input{ch/a}\n\\input{absent}%\\input{off}\n$x$"
    chapters = {"ch/a.tex": r"$y$\input{ch/b}", "ch/b.tex": "", "off.tex": ""}
    write(tmp_path / "book", {"main.tex": ROOT % ("", body), **chapters})
    monkeypatch.chdir(tmp_path)
    document = read_file("book/main.tex")
    assert document.includes == ("book/ch/a.tex", "book/ch/b.tex")
    assert formulas(document) == ["x"]
    assert problems(document) == [(5, "the input absent is not found")]


def test_input_reads_only_tex_inside_the_project(tmp_path):
    outside = tmp_path / "outside.tex"
    inputs = ["../outside", str(outside), "link", "data.txt"]
    text = "".join(f"\\input{{{name}}}\n" for name in inputs) + r"$\a$"
    files = {"outside.tex": r"\def\a{1}", "notes/data.txt": r"\def\a{2}", "notes/main.tex": text}
    write(tmp_path, files)
    (tmp_path / "notes/link.tex").symlink_to(outside)
    document = read_file(str(tmp_path / "notes/main.tex"))
    assert (formulas(document), document.includes) == ([r"\a"], ())
    assert [line for line, _ in problems(document)] == [1, 2, 3, 4]
    assert found_in(tmp_path / "notes/main.tex", project=str(tmp_path)) == ["1"]


def test_cycles_and_deep_inputs_end(tmp_path):
    write(tmp_path, {f"{n}.tex": rf"\input{{{n + 1}}}" * 2 for n in range(30)})
    write(tmp_path, {"a.tex": r"\input{b}\input{0}$\a$", "b.tex": r"\def\a{1}\input{a}"})
    document = read_file(str(tmp_path / "a.tex"))
    assert formulas(document) == ["1"]
    messages = " ".join(problem.message for problem in document.problems)
    assert "a.tex includes itself" in messages
    assert "nested over 20 deep" in messages
