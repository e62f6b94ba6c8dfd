import os
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.frontends.cli import cli
from derive.frontends.commands import book
from derive.frontends.commands.check import FORMATS

TRUE, SLIP = "$(x+1)^2 = x^2 + 2x + 1$\n", "$(x+1)^2 = x^2 + 3x + 1$\n"
VECTORS = "vectors x_k --domain 'x=Vector(2, Real(0, 1))' --count 9"
WRITERS = ["check slip.md", "show bernoulli.mean", VECTORS]
PROOFS = Path(__file__).parents[2] / "proofs"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs links and /dev/full")


def run(arguments):
    return CliRunner().invoke(cli, shlex.split(arguments), catch_exceptions=False)


def process(arguments, *, room=None, **streams):
    """The real command. With `room`, a write fails once a file has that many bytes."""
    limit = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({room}, {room}));" * bool(room)
    code = f"{limit}from derive.frontends.cli import main; main()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    command = [sys.executable, "-B", "-c", code, *shlex.split(arguments)]
    return subprocess.run(command, text=True, check=False, **streams)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def notes(course):
    return course({"slip.md": SLIP, "true.md": TRUE, "prose.md": "Words.\n"})


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["true.md", "macros.sty", "README", "data.json", "link.txt"])
def test_a_users_file_is_replaced_only_by_force(course, notes, command, name):
    course({"macros.sty": r"\def\a{b}", "README": TRUE, "data.json": '{"schema": 1}'})
    Path("link.txt").symlink_to("true.md")
    before = contents(notes)
    refused = run(f"{command} -o {name}")
    assert (refused.exit_code, contents(notes)) == (2, before)
    assert "--force" in refused.stderr
    assert run(f"{command} -o {name} --force").exit_code < 2
    assert Path(name).read_bytes() != before[notes / name]
    assert Path("link.txt").is_symlink()


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("empty.md", "empty.md"),
        ("empty.md", "."),
        ("given.sty", "--preamble given.sty true.md"),
        ("given.sty", "--preamble given.sty --formula x=x"),
        ("set.sty", "--formula x=x"),
        ("style.sty", "main.tex"),
        ("chapter.tex", "main.tex"),
        ("part/derive.toml", "part/a.md"),
        (".gitignore", "part"),
    ],
)
def test_a_file_that_the_run_read_is_kept_even_if_empty(course, notes, name, arguments, link):
    main = r"\documentclass{book}\usepackage{style}\begin{document}\input{chapter}\end{document}"
    course({"derive.toml": "preambles = ['set.sty']", "main.tex": main, "part/a.md": TRUE})
    course({"set.sty": "", name: ""})
    if link:
        link(name, "out")
    for _ in ("fresh", "from the cache"):
        refused = run(f"check -o {'out' if link else name} {arguments}")
        assert (refused.exit_code, Path(name).read_text()) == (2, "")
        assert "was read in this run" in refused.stderr


@pytest.mark.parametrize(
    "command",
    [
        *(f"check --format {form} ." for form in FORMATS),
        *(f"check {arguments}" for arguments in ("true.md", "prose.md", "-v .", "unclosed.tex")),
        VECTORS,
        f"{VECTORS} --format csv",
        "vectors x --domain 'x=Real(0, 1)' --count 9 --format csv",
    ],
)
def test_earlier_output_is_replaced_and_not_taken_for_notes(course, notes, command):
    course({"unclosed.tex": r"\[ x"})
    printed = run(command)
    for _ in range(2):
        assert run(f"{command} -o out.txt").exit_code == printed.exit_code
        assert Path("out.txt").read_text(encoding="utf-8") == printed.stdout


def test_an_empty_file_is_replaced_but_not_notes_that_quote_a_report(course, notes):
    report = run("check slip.md").stdout
    course({"made-for-it": "", "before.md": TRUE + report, "after.md": report + TRUE})
    statuses = [run(f"check true.md -o {name}").exit_code for name in ("before.md", "after.md")]
    assert statuses == [2, 2]
    assert run("check true.md -o made-for-it").exit_code == 0


def test_a_replaced_file_keeps_its_permissions(notes):
    run("check true.md -o report")
    assert Path("report").stat().st_mode == Path("true.md").stat().st_mode
    Path("report").chmod(0o640)
    assert run("check slip.md -o report").exit_code == 1
    assert stat.S_IMODE(Path("report").stat().st_mode) == 0o640


@pytest.mark.parametrize("command", WRITERS)
def test_a_failed_write_leaves_the_earlier_file(notes, command):
    before = contents(notes)
    failed = process(f"{command} -o true.md --force", room=50)
    assert (failed.returncode, contents(notes)) == (2, before)
    assert failed.stderr == "Error: cannot write true.md: File too large\n"


@pytest.mark.parametrize("command", WRITERS)
def test_a_device_is_written_to_and_a_full_one_is_an_error(notes, command):
    assert process(f"{command} -o /dev/stdout").stdout == run(command).stdout
    failed = run(f"{command} -o /dev/full")
    assert failed.exit_code == 2
    assert failed.stderr == "Error: cannot write /dev/full: No space left on device\n"


@pytest.mark.parametrize("command", [*WRITERS, "list", "--help", "verify bernoulli.mean"])
def test_a_full_standard_output_is_an_error(notes, command):
    with Path("/dev/full").open("w") as full:
        failed = process(command, stdout=full)
    assert failed.returncode == 2
    (line,) = failed.stderr.splitlines()
    assert "No space left on device" in line


def test_with_both_streams_full_the_status_still_tells(notes):
    with Path("/dev/full").open("w") as full:
        assert process("check true.md", stdout=full, stderr=full).returncode == 2


def test_a_cache_with_no_room_costs_nothing_and_is_left_clean(notes):
    checked = process("check true.md", room=50)
    assert (checked.returncode, checked.stdout, checked.stderr) == (0, "1 step: 1 confirmed\n", "")
    assert list(Path(os.environ["DERIVE_CACHE_DIR"]).iterdir()) == []


@pytest.fixture
def proofs(notes, monkeypatch):
    """A copy of the book, which is then rewritten without the time that verifying takes."""
    unverified = {name: book.Evidence(name, "none", None) for name in book.RESULTS}
    monkeypatch.setattr(book, "_verify_all", lambda: unverified)
    return shutil.copytree(PROOFS, notes / "proofs")


def test_the_book_spares_a_users_files_and_copies(proofs):
    shutil.copy(proofs / "01-binary-variables.tex", proofs / "handout.tex")
    (proofs / "book.tex").write_text("mine")
    assert (run("book").exit_code, (proofs / "book.tex").read_text()) == (2, "mine")
    assert run("book --force").exit_code == run("book --check").exit_code == 0
    assert (proofs / "handout.tex").exists()


def test_a_book_that_fails_half_way_is_left_as_it_was(proofs, monkeypatch):
    before, room = contents(proofs), [None] * 5

    def fsync(_descriptor):
        if not room:
            raise OSError(28, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    assert (run("book").exit_code, contents(proofs)) == (2, before)
