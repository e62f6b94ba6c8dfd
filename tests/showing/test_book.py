import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from showing_helpers import ROOT, needs_pdflatex, typeset, unverified

import derive
from derive.catalog import RESULTS, Topic
from derive.derivations.result import Density, Result, Step
from derive.frontends.cli import cli
from derive.frontends.commands import book
from derive.reports.derivation.latex import EVIDENCE

PROOFS = ROOT / "proofs"
LAYOUT = re.compile(r"\\(?:left|right|middle|bigg?[lrm]|q?quad|times)(?![a-z])\.?|\\[\\,;]|[\s&{}]")


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(PROOFS, tmp_path / "proofs")


@pytest.fixture(scope="module")
def report():
    return derive.check_files([PROOFS], jobs=1)


def entry_at(lines, number):
    return re.findall(r"\\label\{(.*?)\}", "\n".join(lines[:number]))[-1]


def displayed_steps(report):
    """The steps of each entry that stand in its displays, rather than in its words."""
    found = {name: [] for name in RESULTS}
    for document in report.documents:
        lines = Path(document.path).read_text(encoding="utf-8").split("\n")
        for step in document.steps:
            if lines[step.line - 1].startswith("  "):
                found[entry_at(lines, step.line)].append(step)
    return found


def test_the_book_is_not_stale():
    checked = run("book", "--check", PROOFS)
    assert checked.exit_code == 0, checked.stderr


def test_the_evidence_names_the_witnesses_that_each_entry_has():
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(PROOFS.glob("[0-9]*.tex")))
    paragraphs = [line for line in text.split("\n") if line.startswith(EVIDENCE)]
    for result, paragraph in zip(RESULTS.values(), paragraphs, strict=True):
        has_law = any(isinstance(claim, Density) for claim in result.chains)
        is_implemented = has_law or any(claim.numeric for claim in result.chains)
        is_drawn = has_law or any(claim.draws for claim in result.chains)
        assert ("independent implementation" in paragraph) == is_implemented, result.id
        assert "passes Monte Carlo" not in paragraph or is_drawn, result.id
        assert ("in words only" in paragraph) == bool(result.informal), result.id
        assert ("simulated, not proved" in paragraph) == result.is_simulated, result.id


def test_the_book_passes_a_strict_check(report):
    assert report.exit_status(strict=True) == 0, run("check", "--strict", PROOFS).output


def test_every_row_is_read_back_as_it_was_verified_and_holds(report):
    for name, steps in displayed_steps(report).items():
        rows = [row for display in unverified(RESULTS[name]).displays() for row in display.rows]
        read = [step for step in steps if "skipped" not in step.reason]
        assert RESULTS[name].is_simulated or read == steps, name
        assert [(s.relation, LAYOUT.sub("", s.right), s.verdict) for s in read] == [
            (row.sign, LAYOUT.sub("", row.tex), "given" if row.sign == ":=" else "confirmed")
            for row in rows
        ], name


def test_only_entries_labelled_as_simulated_skip_anything():
    for path in PROOFS.glob("*.tex"):
        for entry in path.read_text(encoding="utf-8").split("% derive: reset\n"):
            verbs = set(re.findall(r"% derive: (\w+)", entry)) - {"assume", "claims"}
            assert verbs == ({"skip"} if "(simulated)}" in entry.split("\n")[0] else set())


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("beta.variance", "(a+b)^2 (a+b+1)", "(a+b)^2 (a+b-1)"),
        ("matrix.complete_square", r"+ \frac12 m^\top A^{-1} m", r"- \frac12 m^\top A^{-1} m"),
        ("location_family.invariance", r"f(x - \mu)", r"f(x + \mu)"),
        ("gamma.variance", r"\frac{a}{b^2}", r"\frac{a}{b^3}"),
    ],
)
def test_a_slip_planted_in_the_book_fails(copy, name, right, wrong):
    label = rf"\label{{{name}}}"
    path = next(p for p in copy.glob("*.tex") if label in p.read_text(encoding="utf-8"))
    text = path.read_text(encoding="utf-8")
    start = text.index(label)
    place = text.rindex(right, start, text.index(EVIDENCE, start))
    path.write_text(text[:place] + wrong + text[place + len(right) :], encoding="utf-8")
    assert run("check", "--strict", "--jobs", 1, path).exit_code == 1
    assert path.name in run("book", "--check", copy).stderr


@needs_pdflatex
def test_the_book_compiles_with_every_row_on_the_page(copy):
    assert typeset(copy / "book.tex", runs=3) == []


def use_catalog(monkeypatch, title, last):
    square = Result("square", "A square", start="(a+1)^2", steps=[Step(last, "expand")])
    shifted = Result("less", "Less one", start="(a+1)^2 - 1", steps=[Step("a^2 + 2a", by="square")])
    monkeypatch.setattr(book, "TOPICS", [Topic("1", title, (square, shifted))])
    monkeypatch.setattr(book, "RESULTS", {"square": square, "less": shifted})


def test_the_command_writes_a_book_and_replaces_only_its_own_files(tmp_path, monkeypatch):
    use_catalog(monkeypatch, "Squares", "a^2 + 2a + 1")
    (tmp_path / "mine.tex").write_text("mine")
    assert run("book", "--check", tmp_path).exit_code == 1
    assert run("book", tmp_path).exit_code == 0
    assert run("book", "--check", tmp_path).exit_code == 0
    chapter = (tmp_path / "01-squares.tex").read_text()
    assert r"by \ref{square}" in chapter
    assert r"Used in \ref{less}" in chapter

    use_catalog(monkeypatch, "Powers", "a^2 + 2a + 1")
    assert run("book", "--check", tmp_path).exit_code == 1
    assert run("book", tmp_path).exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"book.tex", "01-powers.tex", "mine.tex"}

    (tmp_path / "book.tex").write_text("mine")
    assert run("book", tmp_path).exit_code == 2
    assert (tmp_path / "book.tex").read_text() == "mine"


def test_no_book_is_written_from_a_faulty_catalog(tmp_path, monkeypatch):
    use_catalog(monkeypatch, "Squares", "a^2 + 1")
    refused = run("book", tmp_path)
    assert (refused.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "square: claim 1, row 1" in refused.stderr
