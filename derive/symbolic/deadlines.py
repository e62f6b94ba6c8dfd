"""Stops SymPy at a deadline, though it never looks at a clock."""

from __future__ import annotations

import inspect
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

from derive.symbolic.algebra.workspace import OutOfTime

T = TypeVar("T")
_CALLS_PER_LOOK = 500


def before(deadline: float, work: Callable[[], T]) -> T:
    """What `work` gives, or OutOfTime. Unlike a signal, a trace function works in any thread."""
    calls = 0

    def watch(frame: FrameType, _event: str, _arg: object) -> None:
        nonlocal calls
        calls += 1
        # Python ignores an error in a generator that is being closed, and then stops tracing.
        if calls > _CALLS_PER_LOOK and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            calls = 0
            if time.thread_time() > deadline and not _is_importing(frame):
                raise OutOfTime

    previous = sys.gettrace()
    sys.settrace(watch)
    try:
        return work()
    finally:
        sys.settrace(previous)


def _is_importing(frame: FrameType | None) -> bool:
    """SymPy imports parts of itself late, and one that is cut short would stay broken."""
    while frame is not None and frame.f_code is not before.__code__:
        if frame.f_code.co_name in ("<module>", "__del__"):
            return True
        frame = frame.f_back
    return False
