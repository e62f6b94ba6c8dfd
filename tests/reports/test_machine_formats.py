import json

from derive.reports.github import render_github
from derive.reports.json_report import render_json
from derive.reports.sarif import render_sarif
from derive.verdicts.records import Verdict

TEXT = "a\n= b - c"


def sarif_results(report, **options):
    log = json.loads(render_sarif(report, **options))
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    assert {r["ruleId"] for r in run["results"]} <= {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }
    return run["results"]


def test_json_keeps_its_contract(made_report):
    content = json.loads(render_json(made_report(TEXT, problem="never closed")))
    assert content["schema"] == 1
    place = {"path": "notes.tex", "cell": None}
    assert content["problems"] == [{**place, "line": 1, "message": "never closed"}]
    assert content["steps"] == [
        {
            **place,
            "line": 2,
            "column": 1,
            "relation": "=",
            "left": "L",
            "right": "R",
            "verdict": "wrong",
            "role": "claim",
            "code": None,
            "reason": "the sides differ",
            "assumptions": [],
            "counterexample": {
                "values": {"a": "1", "b": "2"},
                "left": "9",
                "right": "1",
                "compared": ["the left side", "the right side"],
            },
            "repairs": ["a^{2} + b"],
            "reading": None,
            "hint": None,
        }
    ]


def test_github_gets_one_escaped_command_a_finding(made_report):
    report = made_report(TEXT, "a,b:c.md", reason="100%\n::stop-commands::x")
    command, summary = render_github(report).splitlines()
    assert command.startswith("::error title=derive%3A wrong,file=a%2Cb%3Ac.md,line=2,col=1::")
    assert "100%25 ::stop-commands::x%0Awith a = 1" in command
    assert summary == "1 step: 1 wrong"


def test_a_line_in_a_cell_is_not_passed_off_as_a_line_of_the_file(made_report):
    report = made_report(TEXT, "a.ipynb", cell=4)
    assert "file=a.ipynb::a.ipynb:cell 4:2:1" in render_github(report)
    (result,) = sarif_results(report)
    assert result["locations"] == [{"physicalLocation": {"artifactLocation": {"uri": "a.ipynb"}}}]
    assert result["message"]["text"].startswith("cell 4, line 2")
    assert "fixes" not in result


def test_sarif_marks_the_fault_and_offers_the_repair(made_report):
    wrong, problem = sarif_results(made_report(TEXT, "my notes.md", problem="never closed"))
    region = {"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 6}
    assert wrong["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes.md"},
        "region": region,
    }
    assert wrong["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": region, "insertedContent": {"text": "+"}}
    ]
    assert "a^{{2}} + b" in wrong["message"]["text"]
    assert (wrong["level"], problem["level"]) == ("error", "warning")


def test_doubtful_steps_are_annotated_only_when_strict(made_report):
    report = made_report(TEXT, verdict=Verdict.DOUBTFUL)
    assert (len(sarif_results(report)), len(sarif_results(report, strict=True))) == (0, 1)
    assert "::" not in render_github(report)
    assert render_github(report, strict=True).startswith("::warning ")
