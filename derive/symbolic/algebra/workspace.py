"""The state of one attempt at a proof: its atoms, facts, clock and the rules that it used."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

if TYPE_CHECKING:
    from derive.symbolic.algebra.equations import Equation
    from derive.symbolic.algebra.terms import Atom, Expr
    from derive.symbolic.rules import Axiom, Rule

_TICKS_PER_LOOK = 200
P = ParamSpec("P")
Q = TypeVar("Q")
T = TypeVar("T")


class Unsupported(Exception):
    """No rule applies, or the guard of a rule cannot be shown."""


class Undefined(Unsupported):
    """A value does not exist, as at a pole."""


class OutOfTime(BaseException):
    """It is no Exception, so that no handler on the way out can swallow it."""


class Workspace:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.thread_time() + seconds
        self.atoms: dict[Hashable, Atom] = {}
        self.ranks: dict[Hashable, int] = {}
        self.memo: dict[Hashable, Any] = {}
        self.facts: dict[Expr, int] = {}  # how positive a scalar or a matrix is known to be
        self.invertible: set[Expr] = set()
        self.relations: list[Equation] = []
        self.used: dict[Rule | Axiom, None] = {}
        self.divisors: list[tuple[Expr, bool]] = []  # as written, and whether tentatively
        self.is_tentative = False
        self.has_doubt = False  # whether a part was met that may have no value at all
        self.ends_matter = False  # whether what is called positive may be zero
        self._ticks = 0

    def tick(self, work: int = 1) -> None:
        self._ticks += work
        if self._ticks > _TICKS_PER_LOOK:
            self._ticks = 0
            if time.thread_time() > self.deadline:
                raise OutOfTime

    @property
    def knowledge(self) -> tuple[int, int, int]:
        """Changes whenever a question that had no answer is worth asking again."""
        return len(self.facts), len(self.invertible), len(self.relations)


_CURRENT: ContextVar[Workspace] = ContextVar("workspace")
current = _CURRENT.get


@contextmanager
def working(seconds: float) -> Iterator[Workspace]:
    token = _CURRENT.set(Workspace(seconds))
    try:
        yield current()
    finally:
        _CURRENT.reset(token)


@contextmanager
def tentatively() -> Iterator[None]:
    """For an expression that need not have a value: nothing is learnt from its having one."""
    space = current()
    before, space.is_tentative = space.is_tentative, True
    try:
        yield
    finally:
        space.is_tentative = before


def note(*used: Rule | Axiom) -> None:
    current().used.update(dict.fromkeys(used))


def rank(thing: Hashable) -> int:
    """An arbitrary order that stays fixed, by which one of several equal forms is chosen."""
    ranks = current().ranks
    return ranks.setdefault(thing, len(ranks))


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Keep the answers of `function` for as long as nothing new is learnt."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        space = current()
        key = (function, space.knowledge, space.is_tentative, args, *kwargs.items())
        if key not in space.memo:
            space.tick(5)
            space.memo[key] = function(*args, **kwargs)
        found: T = space.memo[key]
        return found

    return wrapper


def questioned(function: Callable[..., object]) -> list[object]:
    """What `function` is being asked about just now, outermost first."""
    found: list[object] = current().memo.setdefault(("questions", function.__name__), [])
    return found


def searching(failure: T, depth: int) -> Callable[[Callable[[Q], T]], Callable[[Q], T]]:
    """A remembered search, which gives `failure` where it would go in a circle or too deep."""

    def decorate(function: Callable[[Q], T]) -> Callable[[Q], T]:
        answer = remembered(function)

        @wraps(function)
        def wrapper(question: Q) -> T:
            pending = questioned(function)
            if question in pending or len(pending) > depth:
                return failure
            pending.append(question)
            try:
                return answer(question)
            finally:
                pending.pop()

        return wrapper

    return decorate
