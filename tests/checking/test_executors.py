import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cloudpickle
import pytest

import derive
from derive.checking.workers import Workers

NOTES = {f"{n}.md": f"$(x+{n})^2 = x^2 + {2 * n + n % 2}x + {n * n}$" for n in range(1, 7)}


def die_on_three(number):
    return os._exit(1) if number == 3 else number * number


def run_unless_fatal(function, work, task, *rest):
    if task.target.path == "3.md":
        os._exit(1)
    return function(work, task, *rest)


class Fatal(Executor):
    """Makes one document kill whichever of the inner executor's workers takes it."""

    def __init__(self, inner):
        self.inner = inner

    def submit(self, function, /, *arguments):
        return self.inner.submit(partial(run_unless_fatal, function), *arguments)


class Diskless(Executor):
    """Removes each file before a worker can look for it."""

    def __init__(self, inner):
        self.inner = inner

    def submit(self, function, /, work, task, *rest):
        Path(task.target.path).unlink(missing_ok=True)
        return self.inner.submit(function, work, task, *rest)


@pytest.fixture(scope="module", autouse=True)
def _send_this_module_to_workers():
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    yield
    cloudpickle.unregister_pickle_by_value(sys.modules[__name__])


def test_a_task_that_kills_our_own_worker_loses_no_other():
    with Workers(2) as workers:
        results = dict(workers.run(die_on_three, range(7)))
    assert isinstance(results.pop(3), Exception)
    assert results == {number: number * number for number in (0, 1, 2, 4, 5, 6)}


def test_output_is_identical_on_one_core_and_two(course):
    course(NOTES)
    command = [sys.executable, "-m", "derive", "check", "--no-cache", "--format", "json", ".", "-j"]
    one, two = (
        subprocess.run([*command, jobs], capture_output=True, check=False) for jobs in ("1", "2")
    )
    assert (one.returncode, one.stdout, one.stderr) == (two.returncode, two.stdout, b"")
    assert one.stdout.count(b'"verdict": "wrong"') == 3


def test_a_script_needs_no_main_guard(course):
    script = "import derive\nprint(derive.check_files('.', jobs=2).summary)"
    course({**NOTES, "script.py": script})
    printed = subprocess.check_output([sys.executable, "script.py"], text=True)
    assert printed == "6 steps in 6 files: 3 confirmed, 3 wrong\n"


def test_work_goes_on_here_when_the_callers_pool_is_broken(course):
    course(NOTES)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(os._exit, 1).exception()
        report = derive.check_files(".", cache=False, executor=pool)
    assert report == derive.check_files(".")


def test_a_dask_cluster_needs_no_disk_and_survives_a_fatal_document(course):
    import dask
    from distributed import Client, LocalCluster

    course(NOTES)
    expected = derive.check_files(".", cache=False)
    # Dask may wait out its timeout in trying to reach the worker that has just died.
    impatient = {"scheduler.allowed-failures": 0, "comm.timeouts.connect": "8s"}
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    with (
        dask.config.set({f"distributed.{key}": value for key, value in impatient.items()}),
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        report = derive.check_files(".", executor=Diskless(Fatal(client.get_executor())))
    assert report.steps == tuple(step for step in expected.steps if step.path != "3.md")
    assert [(p.path, "worker died" in p.message) for p in report.problems] == [("3.md", True)]
