"""Reading and judging one document. Whatever goes wrong becomes a problem of that document."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_tb
from typing import NamedTuple

from derive.checking.options import Options
from derive.checking.targets import STANDARD_INPUT, Target
from derive.documents import reading
from derive.documents.files import too_large
from derive.documents.limits import MAX_FILE_BYTES
from derive.documents.model import Block, Directive, Document, Formula, Problem, Source
from derive.reports.records import CheckedDocument
from derive.verdicts.records import Judgement


@dataclass(frozen=True)
class Outcome:
    """All that is kept of a document. Without `formulas`, it could not be read."""

    judgement: Judgement
    problems: tuple[Problem, ...] = ()  # those met in reading it
    formulas: int | None = None
    sources: tuple[Source, ...] = ()
    includes: tuple[str, ...] = ()
    consulted: tuple[str, ...] = ()  # the files and folders that it depends on, its own first
    fingerprint: str | None = None  # None if the result may not be repeatable


class Done(NamedTuple):
    outcome: Outcome
    blocks: tuple[Block, ...] = ()

    def record(self, target: Target) -> CheckedDocument:
        outcome = self.outcome
        problems = outcome.problems + outcome.judgement.problems
        return CheckedDocument(
            path=name_of(target),
            steps=outcome.judgement.steps,
            problems=tuple(sorted(problems, key=lambda p: (p.cell or 0, p.line))),
            formulas=outcome.formulas,
            sources=outcome.sources,
            blocks=self.blocks,
            markdown=syntax_of(target) in ("markdown", "notebook"),
            named=target.named,
        )


class Task(NamedTuple):
    """Work for a worker. It needs no disk if the document has been read for it."""

    target: Target
    earlier: Outcome | None = None  # from the cache, and perhaps out of date
    document: Document | None = None


def perform(task: Task) -> Done:
    document = task.document or read(task.target)
    if isinstance(document, Done):
        return document
    return judge(document, task.target.options, task.earlier)


def read(target: Target) -> Document | Done:
    """The target's document, or the end of the matter if there is none."""
    options = target.options

    def open_target() -> Document:
        if target.refusal:
            raise reading.UnreadableDocument(target.refusal)
        if target.path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise too_large(MAX_FILE_BYTES)
            return read_text(reading.decode(data, options.encoding), target)
        return reading.read_file(
            target.path,
            encoding=options.encoding,
            syntax=options.syntax,
            preambles=options.preambles,
            project=target.project,
            root=target.root,
        )

    return guarded(open_target, name_of(target))


def read_text(text: str, target: Target) -> Document:
    return reading.read_text(
        text, syntax=syntax_of(target), path=name_of(target), preambles=target.options.preambles
    )


def guarded(reader: Callable[[], Document], path: str) -> Document | Done:
    try:
        return reader()
    except reading.UnreadableDocument as error:
        return unread(path, str(error))
    except Exception as error:
        return unread(path, _our_fault("reading", error))


def judge(document: Document, options: Options, earlier: Outcome | None = None) -> Done:
    if earlier and earlier.fingerprint == document.fingerprint:
        return judged(document, options, earlier.judgement)
    if not any(isinstance(block, Formula | Directive) for block in document.blocks):
        return judged(document, options, Judgement(()))
    # Imported here, since a run that finds everything in the cache never needs NumPy.
    from derive.verdicts.document import judge_document

    try:
        judgement = judge_document(document, assume=options.given, prove=options.prove)
    except Exception as error:
        return unjudged(document, options, _our_fault("judging", error))
    return judged(document, options, judgement)


def judged(
    document: Document, options: Options, judgement: Judgement, *, repeatable: bool = True
) -> Done:
    outcome = Outcome(
        judgement,
        document.problems,
        formulas=sum(isinstance(block, Formula) for block in document.blocks),
        sources=document.sources,
        includes=document.includes,
        consulted=(document.path, *document.dependencies, *options.preambles),
        fingerprint=document.fingerprint if repeatable and options.cache else None,
    )
    return Done(outcome, document.blocks if options.keep_blocks else ())


def unjudged(document: Document, options: Options, why: str) -> Done:
    problem = Problem(document.path, None, 1, why)
    return judged(document, options, Judgement((), (problem,)), repeatable=False)


def unread(path: str, why: str) -> Done:
    return Done(Outcome(Judgement(()), (Problem(path, None, 1, why),)))


def name_of(target: Target) -> str:
    return "<stdin>" if target.path == STANDARD_INPUT else target.path


def syntax_of(target: Target) -> str:
    return target.options.syntax or reading.syntax_of(target.path) or "markdown"


def _our_fault(doing: str, error: Exception) -> str:
    *_, (frame, line) = walk_tb(error.__traceback__)
    where = f"{Path(frame.f_code.co_filename).name}:{line}"
    return f"not checked, because derive failed in {doing} it: {error!r:.200} at {where}"
