"""Runs the examples of the pages about checking. A block with a file name is that file."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from derive.frontends.cli import cli
from derive.frontends.commands.check import command
from derive.frontends.magic import derive_magic

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^```(\w+) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)


def run_console(text):
    line, expected = text.split("\n", 1)
    printed = CliRunner().invoke(cli, shlex.split(line.removeprefix("$ derive "))).output
    assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


def run_session(text):
    session = doctest.DocTestParser().get_doctest(text, {}, "session", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session).failed == 0


def run_script(text):
    Path("script.py").write_text(text)
    assert b"1 wrong" in subprocess.check_output([sys.executable, "script.py"])


def run_cell(text):
    line, cell = text.removeprefix("%%derive").split("\n", 1)
    assert derive_magic(line, cell).summary == "1 step: 1 confirmed"


RUNNERS = {
    "console": run_console,
    "pycon": run_session,
    "python": run_script,
    "ipython": run_cell,
    "yaml": yaml.safe_load,
}


@pytest.mark.parametrize("page", ["checking.md", "editors-and-ci.md", "notation.md", "verdicts.md"])
def test_the_examples_do_what_the_page_says(course, page):
    blocks = BLOCK.findall((DOCS / page).read_text(encoding="utf-8"))
    assert any(language == "console" for language, _, _ in blocks)
    for language, name, text in blocks:
        if name:
            course({name: text})
        elif language in RUNNERS:
            RUNNERS[language](text)


def test_the_readme_shows_what_happens(monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    blocks = BLOCK.findall(Path("README.md").read_text(encoding="utf-8"))
    examples = [(language, text) for language, _, text in blocks if language != "sh"]
    assert len(examples) == 3
    for language, text in examples:
        RUNNERS[language](text)


def test_every_option_is_in_the_manual():
    manual = (DOCS / "checking.md").read_text(encoding="utf-8")
    flags = [flag for option in command.params for flag in option.opts if flag.startswith("-")]
    assert [flag for flag in flags if f"`{flag}" not in manual] == []
