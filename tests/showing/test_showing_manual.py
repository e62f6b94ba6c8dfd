import doctest
import re
import shlex

from click.testing import CliRunner
from showing_helpers import ROOT

from derive.frontends.cli import cli
from derive.reports.derivation.formats import FORMATS

MANUAL = (ROOT / "docs" / "showing.md").read_text(encoding="utf-8")


def test_the_commands_print_what_the_page_says(course):
    examples = re.findall(r"^\$ derive (.*)\n((?:(?![$`]).*\n)*)", MANUAL, re.MULTILINE)
    assert examples
    for line, expected in examples:
        printed = CliRunner().invoke(cli, shlex.split(line)).output
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


def test_the_page_lists_every_format_and_notebook():
    assert [form for form in FORMATS if f"| `{form}` |" not in MANUAL] == []
    listed = set(re.findall(r"notebooks/([\w.-]+)\)", MANUAL))
    assert listed == {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}
