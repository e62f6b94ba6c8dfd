import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.frontends.cli import cli

VARIANCE = ["find", r"\operatorname{var}[x]", "--given", r"x \sim \mathrm{Exp}(\lambda)"]
MANUAL = (Path(__file__).parents[2] / "docs" / "deriving.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^derive ((?:find|family) .*)$", MANUAL.replace("\\\n", ""), re.MULTILINE)


def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def test_json_has_the_answer_and_a_verdict_for_each_step():
    record = json.loads(run(*VARIANCE, "--format", "json").stdout)
    assert (record["schema"], record["answer"]) == (1, r"\frac{1}{\lambda^{2}}")
    assert record["steps"][-1]["tex"].endswith(record["answer"])
    assert all(step["reason"] for step in record["steps"])
    assert {step["verdict"] for step in record["steps"]} <= {"proved", "confirmed"}


@pytest.mark.parametrize(
    ("status", "arguments"),
    [
        (1, ["find", r"\mathbb E[x]", "--given", r"x \sim \mathrm{Cauchy}(0, 1)"]),
        (1, ["family", r"\mathrm{Cauchy}(x \mid m, s)"]),
        (2, ["find", r"\frac{x"]),
        (2, ["family", "a + b"]),
    ],
)
def test_refusal_prints_no_rows_and_writes_no_file(status, arguments, tmp_path):
    result = run(*arguments, "-o", str(tmp_path / "answer.tex"))
    assert (result.exit_code, result.stdout) == (status, "")
    assert result.stderr.startswith("Error: ")
    assert not list(tmp_path.iterdir())


def test_file_is_overwritten_only_by_force(tmp_path):
    path = tmp_path / "answer.md"
    path.write_text("mine")
    assert run(*VARIANCE, "-o", str(path)).exit_code == 2
    assert path.read_text() == "mine"
    assert run(*VARIANCE, "-o", str(path), "--force").exit_code == 0
    assert r"\frac{1}{\lambda^{2}}" in path.read_text()


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_in_the_manual_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(*shlex.split(example)).exit_code == 0


def test_manual_has_examples():
    assert len(EXAMPLES) > 5
