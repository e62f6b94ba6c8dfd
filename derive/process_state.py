"""Settings of the whole process that derive changes while it works, from any number of threads."""

import gc
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import Lock

_RECURSION_LIMIT = 8000  # the deepest nesting that the parser accepts, with room to spare
_OBJECTS_PER_COLLECTION = 500_000


class _Shared:
    """A change that the first to enter makes, and the last to leave undoes.

    If each saved and restored for itself, one would save what another had changed, and would
    take the change away from one that is still at work.
    """

    def __init__(self, change: Callable[[], AbstractContextManager[None]]) -> None:
        self._change = change
        self._lock = Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@_Shared
@contextmanager
def suited_interpreter() -> Iterator[None]:
    """Deep recursion, and few collections: judging makes many objects and few cycles."""
    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.set_threshold(_OBJECTS_PER_COLLECTION, *thresholds[1:])
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)


@_Shared
@contextmanager
def without_warnings() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):
        yield
