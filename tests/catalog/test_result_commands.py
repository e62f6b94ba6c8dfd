"""`derive verify` and `derive list`, and the examples of their page."""

import doctest
import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.frontends.cli import cli

PAGE = Path(__file__).parents[2] / "docs" / "catalog.md"
BLOCK = re.compile(r"^```(\w+) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
OWN = """
from derive.derivations.result import Result, Step
print("loading")
square = Result("mine.square", "A square", start="(a+b)^2", steps=[Step("a^2+%s+b^2", "expand")])
"""


def run(*arguments):
    return CliRunner().invoke(cli, arguments)


def verified(*arguments):
    return json.loads(run("verify", "--format", "json", *arguments).stdout)["results"]


def test_json_has_the_agreed_fields():
    (found,) = verified("beta.variance")
    wanted = {"id": "beta.variance", "passed": True, "symbolic": "proved", "monte_carlo": True}
    assert wanted.items() <= found.items()
    assert found["digits"] >= 30


def test_a_prefix_selects_and_an_id_selects_only_itself():
    assert [one["id"] for one in verified("histogram")] == [
        "histogram.density",
        "histogram.bin_count",
    ]
    assert [one["id"] for one in verified("prior.scale")] == ["prior.scale"]


def test_an_unknown_id_is_bad_usage():
    outcome = run("verify", "beta.varaince")
    assert outcome.exit_code == 2
    assert "did you mean beta.variance" in outcome.stderr


def test_a_users_file_passes_or_fails(course):
    course({"right.py": OWN % "2ab", "wrong.py": OWN % "ab"})
    assert [(r["id"], r["passed"]) for r in verified("--from", "right.py")] == [
        ("mine.square", True)
    ]
    outcome = run("verify", "--from", "wrong.py")
    assert outcome.exit_code == 1
    assert "claim 1, row 1" in outcome.stdout
    assert run("list", "mine", "--from", "right.py").stdout == "mine.square  A square\n"


def test_processes_give_the_same_evidence(course):
    many = (
        "\nfrom dataclasses import replace\nmany = [replace(square, id=f'n{k}') for k in range(24)]"
    )
    course({"many.py": OWN % "2ab" + many})
    assert verified("--from", "many.py", "-j", "2") == verified("--from", "many.py", "-j", "1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "defines no Result"),
        ("x = 1\n1 / 0", "own.py:2: ZeroDivisionError"),
        ("x = (", "SyntaxError"),
        ("raise SystemExit(0)", "own.py:1: SystemExit"),
        ((OWN % "2ab").replace("mine.square", "beta.mean"), "already a result called beta.mean"),
    ],
)
def test_a_bad_file_is_bad_usage(course, text, message):
    course({"own.py": text})
    outcome = run("verify", "--from", "own.py")
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_list_searches_ids_titles_and_statements():
    assert len(run("list").stdout.splitlines()) == 147
    assert run("list", "OUTLIERS").stdout.startswith("student.tails")
    assert "no result mentions" in run("list", "zebra").stderr
    (found,) = json.loads(run("list", "beta.mean", "--format", "json").stdout)["results"]
    assert found["tex"] == r"\mathbb E[x] = \frac{a}{a+b}"


def test_the_examples_do_what_the_page_says(course):
    blocks = BLOCK.findall(PAGE.read_text(encoding="utf-8"))
    assert {language for language, _, _ in blocks} == {"console", "pycon", "python"}
    for language, name, text in blocks:
        if name:
            course({name: text})
        elif language == "console":
            line, expected = text.split("\n", 1)
            printed = run(*shlex.split(line)[2:]).stdout
            assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), (
                printed
            )
        else:
            session = doctest.DocTestParser().get_doctest(text, {}, "session", None, 0)
            assert doctest.DocTestRunner().run(session).failed == 0
