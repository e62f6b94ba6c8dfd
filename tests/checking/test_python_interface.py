from pathlib import Path

import pytest

import derive
from derive.verdicts import document as judging

SLIP = "$(x+1)^2 = x^2 + 3x + 1$"


def test_check_returns_typed_records():
    report = derive.check(f"Expand.\n\n{SLIP}")
    (step,) = report.wrong
    assert isinstance(report, derive.Report)
    assert isinstance(step, derive.Step)
    assert (step.line, step.column, step.verdict) == (3, 10, derive.Verdict.WRONG)
    assert step.repairs[0].side == "x^2 + 2x + 1"
    assert str(report).endswith("1 step: 1 wrong")


def test_syntax_decides_what_is_a_comment():
    assert derive.check(f"Words % {SLIP}").wrong
    assert not derive.check(f"Words % {SLIP}", syntax="latex").steps


def test_one_assumption_need_not_be_in_a_list():
    assert not derive.check(r"$\sqrt{x^2} = x$").steps[0].verdict.holds
    assert derive.check(r"$\sqrt{x^2} = x$", given="x > 0").steps[0].verdict.holds


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: derive.check(Path("a.md")), TypeError),
        (lambda: derive.check("", syntax="word"), ValueError),
        (lambda: derive.check("", preambles="absent.sty"), FileNotFoundError),
        (lambda: derive.check_files([], jobs=0), ValueError),
        (lambda: derive.check_files([], encoding="nonsense"), LookupError),
    ],
)
def test_bad_arguments_raise(call, error):
    with pytest.raises(error):
        call()


def test_a_fault_in_the_judge_costs_one_document_and_is_not_cached(course, monkeypatch):
    course({"a.md": SLIP, "b.md": SLIP})
    judge = judging.judge_document

    def faulty(document, **options):
        return 1 / 0 if document.path == "a.md" else judge(document, **options)

    with monkeypatch.context() as patch:
        patch.setattr(judging, "judge_document", faulty)
        report = derive.check_files(".")
    assert [step.path for step in report.wrong] == ["b.md"]
    assert [p.path for p in report.problems if "ZeroDivisionError" in p.message] == ["a.md"]
    assert len(derive.check_files(".").wrong) == 2


def test_every_public_name_can_be_imported():
    assert all(getattr(derive, name) for name in derive.__all__)
    assert not hasattr(derive, "absent")
