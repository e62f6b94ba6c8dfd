import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import derive
from derive.checking import cache
from derive.documents import reading
from derive.verdicts import document as judging

SLIP = "$(x+1)^2 = x^2 + 3x + 1$"
BOOK = r"\documentclass{book} \input{macros} \begin{document} \input{one} \end{document}"


@pytest.fixture
def calls(monkeypatch):
    """The names of the costly functions, as they are called."""
    made = []

    def record(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, **k: made.append(name) or function(*a, **k))

    record(reading, "read_file")
    record(judging, "judge_document")
    return made


def holds(path):
    return derive.check_files(path).steps[0].verdict.holds


def test_an_unchanged_file_is_neither_read_nor_judged_again(course, calls):
    course({"a.md": SLIP + " and $$ never closed"})
    first = derive.check_files("a.md")
    assert first.wrong[0].repairs
    assert derive.check_files("a.md") == first
    assert calls == ["read_file", "judge_document"]


def test_roles_codes_and_what_was_compared_come_back_from_the_cache(course, calls):
    density = r"The density is $$p(x) = \frac{1}{\sqrt{\pi}} \exp(-x^2/2)$$"
    course({"a.md": f"Define $c := 2$. {density}"})
    first = derive.check_files("a.md")
    definition, wrong = derive.check_files("a.md").steps
    assert calls == ["read_file", "judge_document"]
    assert (definition, wrong) == first.steps
    assert (definition.role, wrong.code) == ("definition", "not-normalised")
    assert wrong.counterexample.compared[0] == "its integral"


def test_an_edit_is_noticed_even_with_the_same_size_and_time(course):
    file = course({"a.md": SLIP}) / "a.md"
    assert not holds("a.md")
    before = file.stat()
    course({"a.md": SLIP.replace("3", "2")})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert holds("a.md")


def test_an_edit_during_the_run_is_noticed_by_the_next(course, monkeypatch):
    course({"a.md": SLIP.replace("3", "2")})
    judge = judging.judge_document

    def judge_while_the_author_saves(*arguments, **options):
        course({"a.md": SLIP})
        return judge(*arguments, **options)

    monkeypatch.setattr(judging, "judge_document", judge_while_the_author_saves)
    assert holds("a.md")
    assert not holds("a.md")


def test_a_new_or_changed_macro_file_is_noticed(course):
    course({"one.tex": r"\[ (x+1)^2 = x^2 + \two x + 1 \]"})
    assert not holds("one.tex")
    course({"main.tex": BOOK, "macros.tex": r"\def\two{2}"})
    assert holds("one.tex")
    course({"macros.tex": r"\def\two{3}"})
    assert not holds("one.tex")


def test_a_change_that_leaves_the_formulas_alone_is_read_but_not_judged(course, calls):
    course({"one.tex": SLIP, "main.tex": BOOK, "macros.tex": r"\def\unused{2}"})
    derive.check_files("one.tex")
    course({"macros.tex": r"\def\unused{3}"})
    assert derive.check_files("one.tex").wrong
    assert calls == ["read_file", "judge_document", "read_file"]


def test_a_changed_setting_is_noticed(course):
    course({"a.md": r"$\sqrt{x^2} = x$", "derive.toml": "assume = ['x > 0']"})
    assert holds("a.md")
    course({"derive.toml": ""})
    assert not holds("a.md")


def test_another_version_is_noticed(course, calls, monkeypatch):
    course({"a.md": SLIP})
    derive.check_files("a.md")
    monkeypatch.setattr(cache, "__version__", "99")
    derive.check_files("a.md")
    assert calls.count("judge_document") == 2


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"[1]", lambda b: b"\xff"]
)
def test_entries_are_plain_json_and_a_damaged_one_is_replaced(course, damage):
    course({"a.md": SLIP})
    first = derive.check_files("a.md")
    (entry,) = cache.cache_folder().iterdir()
    content = json.loads(entry.read_bytes())
    entry.write_bytes(damage(entry.read_bytes()))
    assert derive.check_files("a.md") == first
    assert json.loads(entry.read_bytes()) == content


def test_runs_can_share_the_cache(course):
    course({f"{number}.md": f"Only words, {number}." for number in range(30)})
    with ThreadPoolExecutor(4) as threads:
        reports = list(threads.map(lambda _: derive.check_files("."), range(8)))
    assert all(report == derive.check_files(".", cache=False) for report in reports)
    assert [entry.suffix for entry in cache.cache_folder().iterdir()] == [".json"] * 30


def test_a_cache_that_cannot_be_written_does_no_harm(course):
    course({"a.md": SLIP})
    Path(os.environ["DERIVE_CACHE_DIR"]).write_text("a file where the folder should be")
    assert derive.check_files("a.md").wrong


def test_the_cache_can_be_turned_off(course):
    course({"a.md": SLIP})
    derive.check_files("a.md", cache=False)
    assert not cache.cache_folder().exists()


def test_old_entries_are_removed_and_nothing_else(course):
    course({"a.md": SLIP, "b.md": SLIP, "c.md": SLIP})
    derive.check_files("a.md")
    (old,) = cache.cache_folder().iterdir()
    foreign = cache.cache_folder() / "mine.json"
    foreign.write_text("{}")
    derive.check_files("b.md")
    for file in (old, foreign):
        os.utime(file, (0, 0))
    derive.check_files("c.md")
    assert not old.exists()
    assert foreign.exists()
    assert len(list(cache.cache_folder().iterdir())) == 3
