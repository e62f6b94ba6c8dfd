"""Runs the Markdown files beside it, which specify the checker.

Each `##` heading opens a case, which is checked as a document of its own. A comment such as
`<!-- expect: given, confirmed -->` lists the verdicts of the last steps on its line. `unconfirmed`
allows any verdict that does not hold, and `unaccused` any but `wrong`. A code may follow a
verdict, as in `wrong slip`.
"""

import re
from pathlib import Path

import pytest

import derive
from derive.verdicts import decision

EXPECTATION = re.compile(r" ?(?:<!--|%) expect: ([\w, -]+?)(?: -->)?$")


def read_cases():
    for path in sorted(Path(__file__).parent.glob("*.md")):
        for part in re.split(r"^## ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            title, _, text = part.partition("\n")
            yield f"{path.stem}: {title}", text


CASES = dict(read_cases())


def meets(step, expected):
    expected, _, code = expected.partition(" ")
    if code and step.code != code:
        return False
    if expected == "unconfirmed":
        return not step.verdict.holds
    return step.verdict != "wrong" if expected == "unaccused" else step.verdict == expected


def misses(text):
    lines = text.split("\n")
    report = derive.check("\n".join(EXPECTATION.sub("", line) for line in lines))
    found = [problem.message for problem in report.problems if "derive failed" in problem.message]
    for number, line in enumerate(lines, 1):
        if match := EXPECTATION.search(line):
            wanted = match[1].split(", ")
            steps = [step for step in report.steps if step.line == number][-len(wanted) :]
            if len(steps) < len(wanted) or not all(map(meets, steps, wanted)):
                found.append(f"{line} gave {[(s.verdict.value, s.code, s.reason) for s in steps]}")
    return found


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    assert any(map(EXPECTATION.search, CASES[name].split("\n")))
    assert misses(CASES[name]) == []


@pytest.mark.parametrize(
    ("table", "row"),
    [(table, row) for table in ("WITNESSES", "EXCUSES") for row in getattr(decision, table)],
    ids=lambda value: getattr(value, "code", ""),
)
def test_a_case_fails_without_each_row(table, row, monkeypatch):
    texts = [text for text in CASES.values() if re.search(rf"expect:.* {row.code}\b", text)]
    monkeypatch.setattr(decision, table, [r for r in getattr(decision, table) if r is not row])
    assert any(map(misses, texts))


def test_the_manual_lists_every_code():
    manual = (Path(__file__).parents[2] / "docs" / "verdicts.md").read_text(encoding="utf-8")
    codes = [row.code for row in (*decision.WITNESSES, *decision.EXCUSES)]
    tables = manual[manual.index("### Witnesses") : manual.index("## How a step is tested")]
    assert re.findall(r"^\| `([a-z-]+)` \|", tables, re.MULTILINE) == [*codes, decision.NO_WITNESS]


def test_the_driver_sees_a_wrong_expectation():
    assert misses("$$1 + 1 = 2$$ <!-- expect: wrong -->")
    assert misses("$$1 + 1 = 3$$ <!-- expect: wrong shapes -->")
    assert misses("No step. <!-- expect: unaccused -->")
