"""What a run of the checker found, as every format receives it."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from derive.documents.model import Block, Problem, Source
from derive.verdicts.records import Span, Step, Verdict


@dataclass(frozen=True)
class Finding:
    """Steps that are reported as one, such as the two links that one bad row breaks."""

    source: Source
    steps: tuple[Step, ...]

    @property
    def step(self) -> Step:
        return self.steps[0]

    @property
    def mark(self) -> Span:
        """The faulty sub-term if it is known, or else the relation sign."""
        return self.step.fault or self.step.sign_span


@dataclass(frozen=True)
class CheckedDocument:
    """One document's steps and problems, with the text that their spans point into."""

    path: str
    steps: tuple[Step, ...] = ()
    problems: tuple[Problem, ...] = ()
    formulas: int | None = None  # None if the document could not be read
    sources: tuple[Source, ...] = field(default=(), repr=False)
    blocks: tuple[Block, ...] = field(default=(), repr=False)  # kept only to draw the notes
    markdown: bool = field(default=True, repr=False)  # whether `sources` can be drawn as that
    named: bool = True  # its path was given, not found in a folder or through a root file

    def findings(self, verdicts: Collection[Verdict]) -> Iterator[Finding]:
        """The steps that have one of `verdicts`, in order, grouped by their fault."""
        sources = {source.cell: source for source in self.sources}
        groups: dict[object, list[Step]] = {}
        for number, step in enumerate(self.steps):
            if step.verdict in verdicts:
                shared = step.verdict is Verdict.WRONG and step.fault
                groups.setdefault((step.cell, step.fault) if shared else number, []).append(step)
        for steps in groups.values():
            yield Finding(sources[steps[0].cell], tuple(steps))

    @property
    def refused(self) -> bool:
        """Whether it was asked for by name and could not be opened as a document."""
        return self.named and self.formulas is None


@dataclass(frozen=True, repr=False)
class Report:
    """Every step and problem of a run. `print` it for the text that the command line shows."""

    documents: tuple[CheckedDocument, ...]

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for document in self.documents for step in document.steps)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(problem for document in self.documents for problem in document.problems)

    @property
    def wrong(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.verdict is Verdict.WRONG)

    @property
    def counts(self) -> dict[Verdict, int]:
        """How many steps have each verdict, zeros included."""
        counted = Counter(step.verdict for step in self.steps)
        return {verdict: counted[verdict] for verdict in Verdict}

    @property
    def summary(self) -> str:
        """One line of counts, such as `4 steps: 3 confirmed, 1 wrong`."""
        line = plural(len(self.steps), "step")
        if len(self.documents) > 1:
            line += f" in {plural(sum(d.formulas is not None for d in self.documents), 'file')}"
        if self.steps:
            line += ": " + ", ".join(f"{n} {verdict}" for verdict, n in self.counts.items() if n)
        if self.problems:
            line += f"; {plural(len(self.problems), 'problem')}"
        return line

    def exit_status(self, *, strict: bool = False) -> int:
        """2 if a given path could not be opened, 1 if the notes fail, and 0 if all is well."""
        if any(document.refused for document in self.documents):
            return 2
        failed = any(step.verdict in failing(strict) for step in self.steps)
        return int(failed or (strict and bool(self.problems)))

    def __repr__(self) -> str:
        return f"<Report of {self.summary}>"

    def __str__(self) -> str:
        from derive.reports.terminal import render_terminal

        return render_terminal(self).rstrip("\n")

    def _repr_html_(self) -> str:
        from derive.reports.page import render_report_fragment

        return render_report_fragment(self)


def failing(strict: bool) -> frozenset[Verdict]:
    """The verdicts that fail a run, which are also those that a report dwells on."""
    unsettled = {Verdict.DOUBTFUL, Verdict.UNCHECKED} if strict else set()
    return frozenset({Verdict.WRONG, *unsettled})


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
