"""Runs the examples of docs/testing-code.md."""

import doctest
import re
import shlex
from pathlib import Path

import scipy
from click.testing import CliRunner

from derive.frontends.cli import cli
from derive.testing import matching

MANUAL = (Path(__file__).parents[2] / "docs" / "testing-code.md").read_text(encoding="utf-8")


def test_the_python_examples_do_what_the_page_says():
    # Another release of SciPy may have mended the defect of the worked example.
    text = MANUAL if scipy.__version__ == "1.17.1" else MANUAL.partition("## Worked example")[0]
    examples = doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0
    assert doctest.testmod(matching) == (0, 3)


def test_the_command_prints_what_the_page_says():
    line, expected = re.findall(r"^\$ derive (.*)\n([^`]*)", MANUAL, re.MULTILINE)[0]
    printed = CliRunner().invoke(cli, shlex.split(line)).output
    assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed
