"""Searches for the edits that make a failing link hold."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

from derive.context.domains import family
from derive.context.reading import Reading
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import (
    Node,
    Op,
)
from derive.verdicts.comparison import Status
from derive.verdicts.edits import SYMBOL, Edit, edits_of
from derive.verdicts.links import Attempt, Link
from derive.verdicts.screens import Screen

_MOST_REPAIRS = 3
_WORK = 100_000  # for all the edits of one link
_KEPT_FOR_COMMON, _KEPT = 60_000, 10_000  # of that, not for rare edits; only for fitted ones
_COMMON, _FITTED = 3.5, 9  # ranks of edits: the last of the common ones, and those read off numbers
_READINGS = 3
_MOST_IMBALANCE = 3  # that one edit may remove


@dataclass
class Fix:
    """An edit of side 0 (the left) or 1, which mends the link under the reading of `failure`."""

    side: int
    edit: Edit
    written: Node  # that side before the edit
    failure: Attempt

    @cached_property
    def tree(self) -> Node:
        return self.edit.applied_to(self.written)


def find_fixes(
    link: Link,
    sides: tuple[int, ...] = (1, 0),
    usable: Callable[[Attempt], bool] = bool,
    wanted: Callable[[Fix], bool] | None = None,
) -> list[Fix]:
    """Up to three fixes under the first reading that has any, likeliest first.

    The other fixes matter only as rivals of one that is `wanted`, so such a one is sought first.
    """
    failures = _promising([attempt for attempt in link.attempts if usable(attempt)])
    if not failures:
        return []
    search = _Search(link, sides)
    if wanted and not search.first(failures, 1, wanted):
        return []
    return search.first(failures, _MOST_REPAIRS)


def _promising(attempts: list[Attempt]) -> list[Attempt]:
    """The failures whose sides depend on the same quantities, or nearly."""
    usable = [
        attempt
        for attempt in attempts
        if attempt.trial
        and not attempt.reading.flip
        and attempt.outcome.status is not Status.CONDITIONAL
    ]
    ranked = sorted(
        usable,
        key=lambda a: (a.reading.imbalance, bool(a.reading.constraints), len(a.reading.rules)),
    )
    chosen = [a for a in usable[:1] if not a.reading.rules]
    chosen += ranked[:_READINGS]
    chosen += [a for a in usable[-1:] if a.reading.imbalance <= 2]
    return list({id(a): a for a in chosen if a.reading.imbalance <= _MOST_IMBALANCE}.values())


def _symbols(*trees: Node) -> list[Node]:
    """What a mistyped symbol may have been meant for; first what only one side has."""
    nodes = [node for tree in trees for node in tree.walk()]
    names = {id(node.args[0]) for node in nodes if node.op is Op.PROBABILITY}
    found = dict.fromkeys(node for node in nodes if node.op is Op.SYMBOL and id(node) not in names)
    shared = set(trees[-1].walk()) & set(trees[-2].walk())
    return sorted(found, key=lambda node: node in shared)[:12]


class _Search:
    def __init__(self, link: Link, sides: tuple[int, ...]) -> None:
        self.link = link
        self.trees = (link.left, link.right)
        nearest = min((a.reading for a in link.attempts), key=lambda reading: reading.imbalance)
        symbols = _symbols(*self.trees, nearest.left, nearest.right)
        self.edits = {
            side: edits_of(self.trees[side], self.trees[1 - side], symbols) for side in sides
        }

    def first(
        self, failures: list[Attempt], count: int, wanted: Callable[[Fix], bool] = bool
    ) -> list[Fix]:
        self.link.purse.left = _WORK
        for place, failure in enumerate(failures):
            found = self.fixes(failure, wanted, is_remote=place > 1)
            if fixes := list(itertools.islice(found, count)):
                return fixes
        return []

    def fixes(
        self, failure: Attempt, wanted: Callable[[Fix], bool] = bool, *, is_remote: bool = False
    ) -> Iterator[Fix]:
        """Under a remote reading, and once much work is spent, only common slips are tried."""
        assert failure.trial is not None
        purse, screens, limit = self.link.purse, None, 99.0
        if purse.left < 0:
            return
        is_identity = self.link.claims_identity(failure.reading)
        futile: Collection[int] = ()
        candidates = sorted(self._ranked(failure.reading), key=itemgetter(0))
        for rank, side, edit in candidates:
            if purse.left < 0 or rank > limit:
                return
            if rank > _COMMON and rank != _FITTED and is_remote:
                continue
            if rank != _FITTED and purse.left < (_KEPT_FOR_COMMON if rank > _COMMON else _KEPT):
                continue
            purse.left -= 10 * (1 + len(failure.reading.rules))
            fix = Fix(side, edit, self.trees[side], failure)
            if not wanted(fix):
                continue
            if screens is None:
                screens = [s for m in failure.trial.modes if (s := Screen.of(failure.trial, m))]
                if not screens:
                    return
                futile = screens[0].futile_sides() if is_identity else ()
                if 1 in self.edits:
                    with suppress(NotEvaluable):
                        candidates += [(_FITTED, 1, e) for e in screens[-1].fitted(self.trees[1])]
            if side in futile and rank != _FITTED and edit.old.free == edit.new.free:
                continue
            if self._mends(fix, screens):
                limit = min(limit, rank + 2)
                yield fix

    def _mends(self, fix: Fix, screens: list[Screen]) -> bool:
        pair = (self.trees[0], fix.tree) if fix.side else (fix.tree, self.trees[1])
        reading = self.link.replay(fix.failure.reading, *pair)
        for screen in screens:
            try:
                if screen.passes(self.link, reading.left, reading.right):
                    return self.link.attempt(reading).holds
            except NotEvaluable:
                continue
        return False

    def _ranked(self, reading: Reading) -> Iterator[tuple[float, int, Edit]]:
        """A symbol that only one side has points at the slip; some cannot be left as they are."""
        lonely = reading.quantities[0] ^ reading.quantities[1]
        must_go = not reading.rules and self.link.claims_identity(reading) and reading.is_hopeless
        for side, edits in self.edits.items():
            for edit in edits:
                changed = edit.old.free ^ edit.new.free if lonely else ()
                is_aimed = any(family(member) in lonely for member in changed)
                if is_aimed or not must_go:
                    is_early = is_aimed and edit.what in (SYMBOL, "a missing index")
                    yield edit.rank + (side == 0) / 2 - 4 * is_early, side, edit
