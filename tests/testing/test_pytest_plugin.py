import subprocess
import sys

import pytest

WRONG = "$$(a+b)^2 = a^2 + b^2 + ab$$\n"
RIGHT = "$$(a+b)^2 = a^2 + 2ab + b^2$$\n"


@pytest.fixture
def run(course, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(files, *args):
        course(files)
        command = [sys.executable, "-m", "pytest", "-q", "-p", "derive.frontends.pytest_plugin"]
        done = subprocess.run([*command, *args], capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    return run


def test_the_plugin_is_registered_with_pytest(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("derive")


def test_a_run_that_does_not_use_it_loads_nothing_and_collects_no_notes(run):
    test = """
import sys
def test_modules():
    loaded = {name for name in sys.modules if name.startswith(("derive", "numpy", "numeric"))}
    assert loaded == {"derive", "derive.frontends", "derive.frontends.pytest_plugin"}
"""
    assert "1 passed in" in run({"test_plain.py": test, "notes.md": WRONG})


def test_options_set_the_seed_and_effort_and_a_traceback_ends_at_the_user_s_line(run):
    test = """
from derive.testing import Real, assert_matches
def test_double():
    assert_matches(abs, "2x", {"x": Real(1, 2)})
"""
    printed = run({"test_code.py": test}, "--derive-seed=7", "--derive-effort=0.1")
    assert "seed   7" in printed
    assert "of 100 points" in printed
    assert "test_code.py:4: AssertionError" in printed
    assert "matching.py" not in printed


def test_notes_are_collected_as_derive_check_finds_them(run):
    files = {
        "right.md": RIGHT,
        "week/wrong.md": WRONG,
        "words.md": "No formulas.\n",
        "drafts/old.md": WRONG,
        "derive.toml": "exclude = ['drafts']\n",
    }
    printed = run(files, "--derive-notes")
    assert "1 failed, 1 passed, 1 skipped" in printed
    assert "week/wrong.md:1:11: wrong" in printed
    assert "[slip]" in printed


def test_strict_fails_on_what_could_not_be_checked(run):
    files = {"notes.md": "$$(a+b)^2 = \\unknown{a}{b}$$\n"}
    assert "1 failed" in run(files, "--derive-notes", "--derive-strict", "notes.md")


def test_a_bad_option_is_a_usage_error(run):
    assert "-1 is not a positive number" in run({}, "--derive-effort=-1")
