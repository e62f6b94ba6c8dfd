import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from showing_helpers import in_article, needs_pdflatex, typeset

import derive
from derive.frontends.cli import cli

OWN = """
from derive.derivations.result import Result, Step
square = Result("my.square", "Square", start="(a+b)^2", steps=[Step("a^2 {} 2ab + b^2", "expand")])
"""
COMMANDS = [
    ["show", "bernoulli.mean"],
    ["find", r"\mathbb E[x]", "--given", r"x \sim \mathrm{Gam}(a, b)"],
    ["family", r"\mathrm{Poisson}(x \mid \lambda)"],
]


def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def test_show_prints_a_derivation():
    shown = run("show", "bernoulli.variance")
    assert shown.exit_code == 0
    assert r"= \mu (1-\mu)" in shown.stdout
    assert "Evidence:" in shown.stdout


def test_an_unknown_id_gets_a_suggestion():
    shown = run("show", "beta.varience")
    assert (shown.exit_code, shown.stdout) == (2, "")
    assert "beta.variance" in shown.stderr


def test_a_result_of_ones_own_is_shown_only_if_it_holds(course):
    course({"right.py": OWN.format("+"), "wrong.py": OWN.format("-"), "broken.py": "1 / 0"})
    assert "2ab" in run("show", "my.square", "--from", "right.py").stdout
    refused = run("show", "my.square", "--from", "wrong.py", "-o", "out.tex")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "row 1" in refused.stderr
    assert not Path("out.tex").exists()
    assert run("show", "my.square", "--from", "broken.py").exit_code == 2


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_file_is_overwritten_only_by_force(course, command):
    course({"out.json": "mine"})
    refused = run(*command, "-o", "out.json")
    assert (refused.exit_code, Path("out.json").read_text()) == (2, "mine")
    assert "--force" in refused.stderr
    forced = run(*command, "-o", "out.json", "--force")
    assert (forced.exit_code, forced.stdout) == (0, "")
    assert json.loads(Path("out.json").read_text())["steps"]


def test_the_extension_chooses_the_format_unless_one_is_given(course):
    run("show", "bernoulli.mean", "-o", "whole.tex")
    run("show", "bernoulli.mean", "-o", "part.tex", "--format", "latex")
    assert r"\documentclass" in Path("whole.tex").read_text()
    assert r"\documentclass" not in Path("part.tex").read_text()


@pytest.mark.parametrize("path", ["absent/out.tex", "."])
def test_a_path_that_cannot_be_written_is_bad_usage(course, path):
    assert run("show", "bernoulli.mean", "-o", path).exit_code == 2


@needs_pdflatex
def test_a_new_derivation_goes_into_a_handout(tmp_path):
    given = [
        r"z \sim \mathcal N(m, P)",
        r"y \sim \mathcal N(Hz, R)",
        r"H \in \mathbb R^{k \times d}",
    ]
    found = run("find", r"p(z \mid y)", *(f"--given={tex}" for tex in given), "--format", "latex")
    (tmp_path / "handout.tex").write_text(in_article(found.stdout))
    assert typeset(tmp_path / "handout.tex") == []
    assert derive.check_files([tmp_path / "handout.tex"]).exit_status(strict=True) == 0
