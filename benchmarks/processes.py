"""Measures a command as a user runs it. Needs Linux or macOS."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

DERIVE = [str(Path(sys.executable).with_name("derive"))]


class Cost(NamedTuple):
    wall: float
    cpu: float  # of the process, and of those that it waited for
    megabytes: float  # the peak of the largest one of them
    output: bytes


def measure(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Cost:
    started = time.perf_counter()
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1) or (process.returncode and not output):
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, output)


def best(repeats: int, *commands: Sequence[str | Path]) -> list[Cost]:
    """Each command's quickest run. They take turns, so that other load falls on all alike."""
    rounds = [[measure(command) for command in commands] for _ in range(repeats)]
    return [min(runs) for runs in zip(*rounds, strict=True)]
