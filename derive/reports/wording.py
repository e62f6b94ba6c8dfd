"""The sentences about a step that the terminal, CI and editors share."""

import re
from collections.abc import Iterator

from derive.documents.model import Problem, Source
from derive.reports.records import Finding
from derive.verdicts.records import Counterexample, Repair, Step, Verdict

SHOWN_REPAIRS = 3
LONGEST_QUOTED_EDIT = 30  # characters; a longer one would say the new side twice over

MEANINGS = {
    Verdict.PROVED: "shown symbolically for all sizes, and it agrees numerically",
    Verdict.CONFIRMED: "held in every model tried",
    Verdict.WRONG: "has a counterexample or shapes that cannot conform, and no excuse",
    Verdict.DOUBTFUL: "fails as read, or needs an assumption that the text does not state",
    Verdict.GIVEN: "a definition, assumption, constraint or equation to solve",
    Verdict.UNCHECKED: "could not be read or evaluated",
}

# Control codes, line separators, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` as one line that cannot command a terminal. Each character keeps its column."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0] in "\t\r\n" else "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def place(record: Step | Problem) -> str:
    """`notes.md:12:2`, or `notes.ipynb:cell 3:12:2`; a problem has no column."""
    cell = "" if record.cell is None else f":cell {record.cell}"
    column = f":{record.column}" if isinstance(record, Step) else ""
    return f"{printable(record.path)}{cell}:{record.line}{column}"


def statement(step: Step) -> str:
    return one_line(f"{step.left} {step.relation} {step.right}")


def grounds(step: Step) -> str:
    """The reason for a step's verdict, and then its code if it has one."""
    return one_line(f"{step.reason} [{step.code}]" if step.code else step.reason)


def describe_counterexample(example: Counterexample) -> str:
    values = ", ".join(f"{symbol} = {value}" for symbol, value in example.values.items())
    first, second = example.compared
    sides = f"{first} is {example.left}, {second} is {example.right}"
    return one_line(f"with {values}:" if values else "here") + " " + one_line(sides)


def describe_edit(repair: Repair, source: Source) -> str:
    old, new = one_line(source.text[slice(*repair.span)]), one_line(repair.replacement)
    if not old:
        return f"insert `{new}`"
    return f"replace `{old}` with `{new}`" if new else f"remove `{old}`"


def _describe_repair(repair: Repair, finding: Finding) -> str:
    start, end = repair.span
    if end - start > LONGEST_QUOTED_EDIT or repair.replacement == repair.side:
        line = finding.source.position(start)[0]
        return f"make the side at line {line} read {one_line(repair.side)}"
    return f"{describe_edit(repair, finding.source)}, giving {one_line(repair.side)}"


def evidence(finding: Finding, *, verbose: bool = False) -> Iterator[str]:
    """What there is to say about a finding beyond its reason, a line at a time."""
    step = finding.step
    if verbose:
        yield f"role: {step.role}"
    if verbose and step.reading:
        yield f"read as: {one_line(step.reading)}"
    if step.assumptions:
        yield f"using: {one_line('; '.join(step.assumptions))}"
    if step.counterexample:
        yield describe_counterexample(step.counterexample)
    for other in finding.steps[1:]:
        yield f"the same slip breaks the step at line {other.line}, column {other.column}"
    for rank, repair in enumerate(step.repairs[:SHOWN_REPAIRS]):
        yield f"{'or' if rank else 'likely fix'}: {_describe_repair(repair, finding)}"
    if step.hint:
        yield f"hint: to settle it, state {one_line(step.hint)}"


def message(finding: Finding) -> str:
    """The reason and the evidence, for a place that shows the source itself."""
    return "\n".join([grounds(finding.step), *evidence(finding)])
