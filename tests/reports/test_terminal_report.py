from dataclasses import replace

import pytest

from derive.reports.records import CheckedDocument, Report
from derive.reports.terminal import render_terminal
from derive.verdicts.records import Repair, Verdict

CHAIN = "(a+b)^2 \\\\\n  &= a^2 - 2ab + b^2\n"


def underlined(report):
    lines = render_terminal(report).splitlines()
    carets = next(number for number, line in enumerate(lines) if line.endswith("^"))
    return lines[carets - 1], lines[carets]


def test_a_wrong_step_reads_like_a_compiler_error(made_report):
    assert render_terminal(made_report(CHAIN, problem="the formula is never closed")) == (
        "notes.tex:2:4: wrong: the sides differ\n"
        "\n"
        "  1 | (a+b)^2 \\\\\n"
        "  2 |   &= a^2 - 2ab + b^2\n"
        "    |          ^\n"
        "\n"
        "  with a = 1, b = 2: the left side is 9, the right side is 1\n"
        "  likely fix: replace `-` with `+`, giving a^{2} + b\n"
        "\n"
        "notes.tex:1: problem: the formula is never closed\n"
        "\n"
        "1 step: 1 wrong; 1 problem\n"
    )


def test_a_notebook_step_names_its_cell(made_report):
    assert str(made_report(CHAIN, "a.ipynb", cell=3)).startswith("a.ipynb:cell 3:2:4: wrong")


@pytest.mark.parametrize(
    "text", ["\ta =\tb - c", "x " * 500 + "= b - c" + " y" * 500, "a\x07 = b - c", "a = b -"]
)
def test_the_caret_stays_under_the_fault(made_report, text):
    line, carets = underlined(made_report(text))
    assert line[carets.index("^")] == "-"
    assert len(line) < 160


def test_wide_characters_take_two_columns(made_report):
    line, carets = underlined(made_report("所以 a = b - c"))
    assert carets.index("^") == line.index("-") + 2


@pytest.mark.parametrize(("fault", "marked"), [((4, 4), "    ^"), ((9, 9), "         ^")])
def test_a_place_to_insert_is_marked(made_report, fault, marked):
    assert underlined(made_report("a = b - c", fault=fault))[1] == f"    | {marked}"


def test_the_middle_of_a_long_side_is_left_out(made_report):
    text = render_terminal(made_report("a = b\n" + "+ c\n" * 30 + "- d"))
    assert "   2 | + c\n     :\n  31 | + c\n  32 | - d" in text


def test_two_links_with_one_fault_are_one_finding(made_report):
    (document,) = made_report(CHAIN).documents
    steps = (*document.steps, replace(document.steps[0], line=3))
    text = str(Report((replace(document, steps=steps),)))
    assert text.count(": wrong:") == 1
    assert "the same slip breaks the step at line 3" in text
    assert text.endswith("2 steps: 2 wrong")


def test_unsettled_steps_are_shown_when_they_fail_the_run_or_are_asked_for(made_report):
    report = made_report(CHAIN, verdict=Verdict.DOUBTFUL, reading="p = q", hint="a > 0")
    assert render_terminal(report) == "1 step: 1 doubtful\n"
    assert "hint: to settle it, state a > 0" in render_terminal(report, strict=True)
    assert "read as: p = q" in render_terminal(report, verbose=True)
    assert (report.exit_status(), report.exit_status(strict=True)) == (0, 1)


def test_control_characters_do_not_reach_the_terminal(made_report):
    bad = "\x1b]0;title\x07\x9b2J\u202e\r"
    report = made_report(
        f"{bad}a = b - c", bad, problem=bad, reason=bad, reading=bad, hint=bad, assumptions=(bad,)
    )
    assert all(line.isprintable() for line in render_terminal(report, verbose=True).split("\n"))


def test_files_without_steps_say_so():
    empty = [CheckedDocument(f"{number}.md", formulas=number) for number in range(5)]
    assert str(Report(tuple(empty[:2]))).splitlines() == [
        "0.md: no formulas found",
        "1.md: no formula has a relation to check",
        "0 steps in 2 files",
    ]
    assert str(Report(tuple(empty))).startswith("5 files have no formulas")


def test_a_long_edit_is_given_as_the_new_side_alone(made_report):
    text = "a =\n" + "b - " * 20 + "c"
    report = made_report(text, repairs=(Repair((4, len(text)), "-(new)", "-(new)"),))
    assert "  likely fix: make the side at line 2 read -(new)\n" in str(report)
