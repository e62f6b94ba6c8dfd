"""Runs tasks on an executor, so that one which kills its worker costs no other result."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from contextlib import contextmanager
from itertools import count
from typing import Self, TypeVar

from derive.checking.threads import ONE_THREAD

Task = TypeVar("Task")
Result = TypeVar("Result")


class Workers:
    """The caller's executor or, without one or once it breaks, `jobs` processes of our own."""

    def __init__(self, jobs: int, executor: Executor | None = None) -> None:
        self._jobs = jobs
        self._executor = executor
        self._owned: list[Callable[..., None]] = []  # how to shut down each pool that we started
        self._attempts = count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        for shutdown in self._owned:
            shutdown(kill_workers=error is not None)

    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result | BaseException]]:
        """Each task's index with its result, or with the error that lost it, as they finish."""
        pending = list(range(len(tasks)))
        while pending:
            futures = {self._submit(work, tasks[index]): index for index in pending}
            suspects = []
            try:
                for future in as_completed(futures):
                    if future.exception() is None:
                        yield futures[future], future.result()
                    else:
                        suspects.append(futures[future])
            finally:
                if not self._owned:
                    for future in futures:
                        future.cancel()
            # A dying worker fails its neighbours too. Only a task that fails alone is to blame,
            # and once one has, the others can run together again.
            pending = sorted(suspects)
            while pending:
                index = pending.pop(0)
                alone = self._submit(work, tasks[index])
                if error := alone.exception():
                    yield index, error
                    break
                yield index, alone.result()

    def _submit(self, work: Callable[[Task], Result], task: Task) -> Future[Result]:
        if self._executor is None:
            self._executor = self._start_pool()
        try:
            return self._executor.submit(_attempt, work, task, next(self._attempts))
        except BrokenExecutor:
            self._executor = self._start_pool()
            return self._executor.submit(_attempt, work, task, next(self._attempts))

    def _start_pool(self) -> Executor:
        # Unlike the standard pool, loky's neither forks nor runs the caller's script again.
        from loky import ProcessPoolExecutor

        with _deaf_to_ctrl_c():
            pool: Executor = ProcessPoolExecutor(
                self._jobs, env=ONE_THREAD, initializer=_end_with, initargs=(os.getpid(),)
            )
            self._owned.append(pool.shutdown)
            pool.submit(int)  # the first task starts the processes
        return pool


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started meanwhile stay deaf to it, and so leave it to us."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _end_with(parent: int) -> None:
    """Keep this worker from outliving a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher stands between a worker and its parent
        threading.Thread(target=watch, daemon=True).start()


def _attempt(work: Callable[[Task], Result], task: Task, _number: int) -> Result:
    # Dask answers a call that it has seen before from memory, so each attempt is numbered.
    return work(task)
