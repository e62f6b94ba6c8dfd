import json
from dataclasses import replace

import nbformat
import pytest
from markdown_it import MarkdownIt
from showing_helpers import in_article, needs_pdflatex, typeset, unverified

import derive
from derive.catalog import RESULTS
from derive.derivations.evidence import Evidence, RowEvidence
from derive.derivations.result import Definition, Result, Simulated, Step
from derive.derivations.verifier import verify
from derive.reports.derivation.display import display_result
from derive.reports.derivation.formats import FORMATS
from derive.reports.derivation.outline import Derivation
from derive.reports.derivation.portable import portable

SYNTAXES = {"latex": "latex", "latex-document": "latex", "markdown": "markdown"}
TERMS = " + ".join(f"{n} a^{{{n}}} b" for n in range(2, 18))
LONG = Result(
    "long",
    "A long row",
    given=["a > 0"],
    start=rf"\sqrt{{a^2}} \left({TERMS}\right)",
    steps=[
        Step(
            rf"a \left({TERMS}\right)", "since $a$ is positive, " + "which takes long to say, " * 8
        ),
        Step(" + ".join(f"{n} a^{{{n + 1}}} b" for n in range(2, 18)), "multiply out"),
    ],
)


@pytest.fixture(scope="module")
def variance():
    result = RESULTS["beta.variance"]
    return Derivation(result, verify(result, RESULTS))


def rows_read_back(derivation, form):
    report = derive.check(FORMATS[form](derivation), syntax=SYNTAXES.get(form, form))
    assert not report.problems
    return [step.verdict for step in report.steps if step.relation == "="]


@pytest.mark.parametrize("form", ["text", "latex", "latex-document", "markdown", "notebook"])
def test_each_format_has_the_conditions_reasons_and_evidence(variance, form):
    text = FORMATS[form](variance)
    for part in ("a > 0", "over a common denominator", "moments.variance", "Monte Carlo"):
        assert part in text
    assert f"{variance.evidence.digits} digits" in " ".join(text.split())


@pytest.mark.parametrize("form", [*SYNTAXES, "notebook"])
def test_the_checker_confirms_what_is_printed_and_finds_a_slip_in_it(variance, form):
    assert rows_read_back(variance, form) == ["confirmed"] * len(variance.evidence.rows)
    assert rows_read_back(unverified(LONG), form) == ["confirmed"] * 2
    last = LONG.chains[0].steps[-1]
    slip = replace(last, tex=last.tex.replace("+ 17", "- 17"))
    claim = replace(LONG.chains[0], steps=[LONG.chains[0].steps[0], slip])
    faulty = Result("slip", "A slip", given=LONG.given, claims=[claim])
    assert rows_read_back(unverified(faulty), form) == ["confirmed", "wrong"]


def test_json_has_the_answer_and_each_row_with_its_verdict(variance):
    record = json.loads(FORMATS["json"](variance))
    assert (record["schema"], record["answer"]) == (1, variance.result.answer)
    assert record["given"] == list(variance.result.given)
    rows = [(row.tex, row.verdict) for row in variance.evidence.rows]
    assert [(step["tex"], step["verdict"]) for step in record["steps"]] == rows
    assert record["steps"][0]["reason"] == "by moments.variance"
    assert record["evidence"]["monte_carlo"] is True


def test_the_notebook_is_valid(variance):
    nbformat.validate(nbformat.reads(FORMATS["notebook"](variance), as_version=4))


def test_a_result_displays_itself_with_fresh_evidence():
    shown = RESULTS["bernoulli.variance"]._repr_markdown_()
    assert "\\begin{aligned}" in shown
    assert "digits" in shown
    false = Result("false", "False", start="(a+b)^2", steps=[Step("a^2 + b^2", "wishful")])
    assert "NOT VERIFIED" in display_result(false)


def test_the_evidence_claims_no_more_than_was_found():
    rows = (RowEvidence(1, 1, "", "proved", "proved", 40), RowEvidence(1, 2, "", "confirmed"))
    evidence = Evidence("long", "none", 31, rows, notes=("argued in words only: the limit",))
    assert Derivation(LONG, evidence).grounds == (
        "Every row holds numerically; proved symbolically: 1 of 2. The sides agree with each other"
        " to 31 digits. Argued in words only: the limit."
    )


def test_a_definition_and_a_simulation_are_marked():
    claims = [Definition("s", [Step("a + b", "the sum")]), Simulated(r"s_N \to s", lambda: None)]
    result = Result("limit", "A limit", claims=claims)
    text = FORMATS["latex"](Derivation(result, Evidence("limit", "none", None, simulated=True)))
    assert "s &:= a + b" in text
    assert "A limit (simulated)" in text
    assert "simulated, not proved" in text
    assert text.count("% derive: skip") == 1


@needs_pdflatex
def test_every_result_fits_an_article_as_a_fragment(tmp_path):
    fragments = "\n".join(FORMATS["latex"](unverified(r)) for r in (LONG, *RESULTS.values()))
    (tmp_path / "handout.tex").write_text(in_article(fragments), encoding="utf-8")
    assert typeset(tmp_path / "handout.tex") == []


@needs_pdflatex
def test_a_row_off_the_page_would_be_noticed(tmp_path):
    (tmp_path / "wide.tex").write_text(in_article(rf"\begin{{align*}} {TERMS} \end{{align*}}"))
    assert "Overfull" in typeset(tmp_path / "wide.tex")[0]


AWKWARD = Result(
    "awkward_1",
    r"50% of #1 & <b>λ ≤ é</b> \input{secret} ~ ^ costs $",
    statement="[a link](target) *starred* \x1b[31m",
    given=["λ > 0 % a comment\n", r"\bm{x} \in \mathbb R^D"],
    start=r"\argmax_x \nicefrac{1}{2} \text{\input{secret} <script>} \begin{input}",
    steps=[Step(r"\text{\immediate\write18{ls}}", r"see $\input{secret}$", by="my_own")],
)


@needs_pdflatex
def test_any_words_compile_and_run_nothing(tmp_path):
    text = FORMATS["latex-document"](unverified(AWKWARD))
    assert "\\input" not in text
    assert "\\write" not in text
    (tmp_path / "awkward.tex").write_text(text, encoding="utf-8")
    assert typeset(tmp_path / "awkward.tex") == []


def test_words_are_no_markup_in_markdown_or_a_terminal():
    page = MarkdownIt().render(FORMATS["markdown"](unverified(AWKWARD)))
    assert [tag for tag in ("<b>", "<script", "<a ", "<em>starred") if tag in page] == []
    assert "\x1b" not in FORMATS["text"](unverified(AWKWARD))


def test_a_backslash_cannot_be_spelled_by_its_code():
    assert "^^" not in portable("^^5cinput")
