import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from derive.frontends.cli import COMMANDS, cli

TRUE, SLIP = "$(x+1)^2 = x^2 + 2x + 1$\n", "$(x+1)^2 = x^2 + 3x + 1$\n"
DERIVE = [sys.executable, "-m", "derive"]
PROJECT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def check(arguments, stdin=None):
    return CliRunner().invoke(
        cli, ["check", *shlex.split(arguments)], stdin, catch_exceptions=False
    )


@pytest.fixture
def notes(course):
    return course(
        {
            "true.md": TRUE,
            "slip.md": SLIP,
            "unknown.md": r"$\unheardof{x} + 1 = 2 \unheardof{y}$",
            "unclosed.tex": TRUE + r"\[ x",
            "bad/broken.ipynb": "{",
            "paper.pdf": b"%PDF-1.7\n",
        }
    )


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("true.md", 0),
        ("--strict true.md", 0),
        ("true.md slip.md", 1),
        ("unknown.md unclosed.tex", 0),
        ("--strict unknown.md", 1),
        ("--strict unclosed.tex", 1),
        ("bad", 0),
        ("--strict bad", 1),
        ("bad/broken.ipynb", 2),
        ("paper.pdf", 2),
        ("absent.md slip.md", 2),
        ("", 2),
        ("--jobs 0 true.md", 2),
        ("--encoding nonsense true.md", 2),
        ("--preamble absent.sty true.md", 2),
        ("--formula x=x true.md", 2),
        ("-o absent/report.txt true.md", 2),
    ],
)
def test_exit_status(notes, arguments, status):
    assert check(arguments).exit_code == status


def test_a_missing_file_is_an_error_and_the_rest_is_checked(notes):
    result = check("--format json absent.md ./slip.md")
    content = json.loads(result.stdout)
    assert result.stderr == "absent.md: error: no such file or directory\n"
    assert [problem["path"] for problem in content["problems"]] == ["absent.md"]
    assert [(s["path"], s["verdict"]) for s in content["steps"]] == [("./slip.md", "wrong")]


@pytest.mark.parametrize("arguments", ["-", ""])
def test_standard_input(course, arguments):
    assert check(arguments, SLIP.encode("utf-16")).stdout.startswith("<stdin>:1:10: wrong")


def test_syntax_encoding_and_preamble_are_obeyed(course):
    text = "Words % " + SLIP + r"Ещё $\sq{x+1} = x^2 + 3x + 1$"
    course({"notes.md": text.encode("koi8-r"), "elsewhere/m.sty": r"\def\sq#1{(#1)^2}"})
    shown = check("--syntax latex --encoding koi8-r --preamble elsewhere/m.sty notes.md").stdout
    assert "2 | Ещё" in shown
    assert shown.endswith("1 step: 1 wrong\n")


def test_one_formula_with_and_without_an_assumption(course):
    assert "confirmed" not in check(r"--formula '\sqrt{x^2} = x'").stdout
    shown = check(r"--formula '\sqrt{x^2} = x' --given 'x > 0'").stdout
    assert shown.startswith("<formula>:1:12: confirmed")


def test_faulty_settings_are_bad_usage(course):
    course({"a.md": TRUE, "derive.toml": "colour = true"})
    result = check("a.md")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "unknown key `colour`" in result.stderr


@pytest.mark.parametrize("form", ["text", "json", "html", "github", "sarif"])
def test_a_report_in_a_file_is_the_one_on_standard_output(notes, form):
    printed = check(f"--format {form} slip.md")
    written = check(f"--format {form} -o report slip.md")
    assert (printed.exit_code, written.exit_code, written.stdout) == (1, 1, "")
    assert (notes / "report").read_text(encoding="utf-8") == printed.stdout


def test_a_report_is_not_written_over_notes_nor_taken_for_them(course):
    folder = course({"slip.md": SLIP})
    assert check("-o slip.md .").exit_code == 2
    assert (folder / "slip.md").read_text() == SLIP
    for _ in range(2):
        assert "1 wrong; written" in check("--format html -o report.html .").stderr


def test_the_pre_commit_hook_respects_exclusions(notes):
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    arguments = hook["entry"].removeprefix("derive check") + " true.md slip.md"
    assert check(arguments).exit_code == 1
    (notes / "derive.toml").write_text("exclude = ['slip.md']")
    assert check(arguments).exit_code == 0
    assert check("slip.md").exit_code == 1


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert CliRunner().invoke(cli, [name, "--help"]).stdout.startswith("Usage: ")


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "derive", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_nothing_is_imported_before_it_is_needed(notes):
    assert not imported("--help") & {"derive.checking.run", "derive.reports.records", "numpy"}
    first, cached = imported("check", "true.md"), imported("check", "true.md")
    assert "numpy" in first - cached
    assert not first & {"sympy", "scipy.stats", "jinja2", "loky", "pygls", "rich.progress"}


@posix_only
def test_a_closed_pipe_ends_the_run_quietly(notes):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [*DERIVE, "check", "true.md"], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


@posix_only
def test_a_long_run_shows_progress_and_ctrl_c_ends_it_cleanly(course):
    import pty

    slow = "".join(f"$(x+{n})^2 = x^2 + {2 * n + 1}x + {n * n}$\n\n" for n in range(1, 300))
    course({f"{number}.md": slow for number in range(40)})
    terminal, device = pty.openpty()
    with subprocess.Popen(
        [*DERIVE, "check", "--jobs", "2", "."],
        stderr=device,
        env={**os.environ, "TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        os.close(device)
        shown = b""
        while b"Checking" not in shown:
            shown += os.read(terminal, 4096)
        os.killpg(process.pid, signal.SIGINT)
        # The terminal closes only once every worker has gone too.
        with suppress(OSError):
            while chunk := os.read(terminal, 4096):
                shown += chunk
    os.close(terminal)
    assert process.returncode == 130
    assert b"Traceback" not in shown
    assert b"Warning" not in shown
