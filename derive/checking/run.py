"""Checks many documents: from the cache where it can, and in parallel where that pays."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from derive.checking.options import Options
from derive.checking.outcomes import Done, Task, perform, read, unjudged
from derive.checking.targets import STANDARD_INPUT, Target, Targets, consulted_for
from derive.documents.model import Document
from derive.reports.records import Report

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from derive.checking.cache import Cache

Progress = Callable[[int, int], None]  # called with the documents done, and the total so far

BYTES_PER_WORKER = 20_000  # less than this is checked sooner than a process starts


def run(
    paths: Iterable[str],
    options: Options,
    *,
    jobs: int | None = None,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
    consulted: set[str] | None = None,
) -> Report:
    """Documents are reported in the order given, each TeX root followed by what it inputs.

    The paths of all that the run depends on are added to `consulted`.
    """
    finder = Targets(options)
    runner = _Runner(_open_cache() if options.cache else None, jobs, executor, progress, consulted)
    targets = list(finder.given(paths))
    results = runner.check(targets)
    chapters = [
        list(finder.included(target.path, done.outcome.includes)) if target.named else []
        for target, done in zip(targets, results, strict=True)
    ]
    chapter_results = iter(runner.check([target for group in chapters for target in group]))
    documents = []
    for target, done, group in zip(targets, results, chapters, strict=True):
        documents.append(done.record(target))
        inputs = [next(chapter_results).record(chapter) for chapter in group]
        documents += [document for document in inputs if document.formulas or document.problems]
    return Report(tuple(documents))


def _open_cache() -> "Cache":
    from derive.checking.cache import Cache

    return Cache()


class _Runner:
    def __init__(
        self,
        cache: "Cache | None",
        jobs: int | None,
        executor: "Executor | None",
        progress: Progress | None,
        consulted: set[str] | None,
    ) -> None:
        self._cache = cache
        self._jobs = jobs
        self._executor = executor
        self._progress = progress
        self._consulted = consulted

    def check(self, targets: Sequence[Target]) -> list[Done]:
        results: dict[int, Done] = {}
        tasks: dict[int, Task] = {}
        for index, target in enumerate(targets):
            prepared = self._prepare(target)
            if isinstance(prepared, Done):
                results[index] = prepared
            else:
                tasks[index] = prepared
        with closing(self._perform(tasks)) as finishing:
            for index, done in finishing:
                results[index] = done
                if self._cache and done.outcome.fingerprint and _is_file(targets[index]):
                    self._cache.store(targets[index], done.outcome)
                if self._progress:
                    self._progress(len(results), len(targets))
        if self._consulted is not None:
            for index, target in enumerate(targets):
                self._consulted.update(consulted_for(target), results[index].outcome.consulted)
        return [results[index] for index in range(len(targets))]

    def _prepare(self, target: Target) -> Task | Done:
        earlier = None
        if self._cache and _is_file(target) and (entry := self._cache.load(target)):
            if self._cache.is_current(entry) and not target.options.keep_blocks:
                return Done(entry.outcome)
            earlier = entry.outcome
        if _is_file(target) and not self._executor:
            return Task(target, earlier)
        # A pipe is open only in this process, and the caller's workers may not see this disk.
        document = read(target)
        return Task(target, earlier, document) if isinstance(document, Document) else document

    def _perform(self, tasks: dict[int, Task]) -> Generator[tuple[int, Done], None, None]:
        sizes = {index: _size(task) for index, task in tasks.items()}
        jobs = min(len(tasks), self._jobs or _worthwhile_jobs(sum(sizes.values())))
        if jobs < 2 and not self._executor:
            yield from ((index, perform(task)) for index, task in tasks.items())
            return
        from derive.checking.workers import Workers

        # The largest go first, so that no worker is left with a long one at the end.
        order = sorted(tasks, key=lambda index: -sizes[index])
        with Workers(max(jobs, 1), self._executor) as workers:
            for position, result in workers.run(perform, [tasks[index] for index in order]):
                index = order[position]
                yield index, result if isinstance(result, Done) else _lost(tasks[index], result)


def _worthwhile_jobs(size: int) -> int:
    if size < 2 * BYTES_PER_WORKER:
        return 1
    from loky import cpu_count

    return min(int(cpu_count()), size // BYTES_PER_WORKER)


def _lost(task: Task, error: BaseException) -> Done:
    why = f"not checked, because its worker died or failed ({type(error).__name__})"
    if task.document:
        return unjudged(task.document, task.target.options, why)
    # It is not read again here, in case reading it is what kills.
    return unjudged(Document(task.target.path, (), ()), task.target.options, why)


def _is_file(target: Target) -> bool:
    return target.path != STANDARD_INPUT and os.path.isfile(target.path)


def _size(task: Task) -> int:
    if task.document:
        return sum(len(source.text) for source in task.document.sources)
    try:
        return os.path.getsize(task.target.path)
    except OSError:
        return 0
