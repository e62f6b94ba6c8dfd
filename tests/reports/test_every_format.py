"""What every format has to say about a step, whatever its layout."""

import json

import pytest
from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

import derive
from derive.frontends.language_server import Checked
from derive.reports.github import render_github
from derive.reports.json_report import render_json
from derive.reports.page import render_page
from derive.reports.sarif import render_sarif
from derive.reports.terminal import render_terminal
from derive.verdicts.records import Counterexample, Verdict

TEXT = "a = b - c"


def in_an_editor(report):
    (document,) = report.documents
    return Checked(document.sources[0].text, document, PositionCodec())


def hover(report):
    step = report.steps[-1]
    return in_an_editor(report).hover(lsp.Position(step.line - 1, step.column - 1)).contents.value


FORMATS = {
    "terminal": lambda report: render_terminal(report, strict=True),
    "json": render_json,
    "sarif": lambda report: render_sarif(report, strict=True),
    "github": lambda report: render_github(report, strict=True),
    "page": render_page,
    "diagnostic": lambda report: next(in_an_editor(report).diagnostics()).message,
    "hover": hover,
    "notebook": lambda report: report._repr_html_(),
    "notebook step": lambda report: report.steps[-1]._repr_html_(),
}
every_format = pytest.mark.parametrize("render", FORMATS.values(), ids=FORMATS)


@every_format
def test_a_wrong_step_has_its_code_and_says_what_was_compared(made_report, render):
    example = Counterexample({}, "2", "1", ("its integral", "that of a density"))
    text = render(made_report(TEXT, code="not-normalised", counterexample=example))
    assert all(part in text for part in ("not-normalised", *example.compared))
    assert "left side is" not in text


@every_format
def test_a_doubtful_step_names_its_excuse_and_what_would_settle_it(made_report, render):
    fields = {"code": "house-style", "hint": "S is symmetric", "counterexample": None}
    text = render(made_report(TEXT, verdict=Verdict.DOUBTFUL, **fields))
    assert "house-style" in text
    assert "S is symmetric" in text


@every_format
def test_shapes_that_cannot_conform_need_no_counterexample(render):
    report = derive.check(
        r"Let $A \in \mathbb{R}^{2 \times 3}$ and $B \in \mathbb{R}^{3 \times 4}$."
        "\n"
        r"Then $$(AB)^\top = A^\top B^\top$$"
    )
    (step,) = report.wrong
    assert (step.code, step.counterexample) == ("shapes", None)
    text = render(report)
    assert "shapes" in text
    assert "None" not in text


@pytest.mark.parametrize("name", ["page", "notebook"])
def test_what_was_compared_stays_text_in_html(made_report, name):
    example = Counterexample({}, "2", "1", ("<img src=x>", "<img src=y>"))
    assert "<img" not in FORMATS[name](made_report(TEXT, counterexample=example))


def test_sarif_keeps_its_rules_and_gives_the_code_beside_them(made_report):
    (result,) = json.loads(render_sarif(made_report(TEXT, code="slip")))["runs"][0]["results"]
    assert (result["ruleId"], result["properties"]) == ("wrong", {"code": "slip"})


def test_the_role_is_shown_on_request(made_report):
    report = made_report(TEXT, verdict=Verdict.GIVEN, role="assumption")
    assert "  role: assumption\n" in render_terminal(report, verbose=True)
    assert json.loads(render_json(report))["steps"][0]["role"] == "assumption"
    assert "role:" not in render_terminal(made_report(TEXT))
