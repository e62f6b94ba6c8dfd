"""Searches for the edits that make a failing link hold."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import itemgetter

from derive.context.dependence import CONSTANT_READING
from derive.context.domains import Family, family
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import (
    Node,
    Op,
)
from derive.verdicts.blemishes import is_contorted
from derive.verdicts.edit_kinds import SYMBOL, Edit
from derive.verdicts.edits import edits_of
from derive.verdicts.links import Attempt, Link
from derive.verdicts.screens import Screen

_MOST_REPAIRS = 3
_WORK = 100_000  # for all the edits of one link
_KEPT_FOR_COMMON, _KEPT_FOR_FITTED = 60_000, 10_000  # of that, what earlier edits must leave
_COMMON, _FITTED = 3.5, 9  # ranks of edits: the last of the common ones, and those read off numbers
_READINGS = 3
_LARGEST = 3000  # nodes; the edits of a long sum take room by the square of its length
_MOST_IMBALANCE = 3  # that one edit may remove

_Edits = dict[int, list[tuple[Edit, list[Family]]]]  # by side; with the symbols that come or go


@dataclass
class Fix:
    """An edit of side 0 (the left) or 1, which mends the link under the reading of `failure`."""

    side: int
    edit: Edit
    written: Node  # that side before the edit
    failure: Attempt
    changes_symbols: bool

    @cached_property
    def tree(self) -> Node:
        return self.edit.applied_to(self.written)

    def changes_the_question(self, link: Link) -> bool:
        """Whether it bends the side that the author started from, to fit what was made of it."""
        is_answered = not link.right.free and link.right.op is not Op.ADD
        return not self.side and (self.edit.takes_away or is_answered)


Wanted = Callable[[Fix], bool]


def find_fixes(link: Link, sides: tuple[int, ...] = (1, 0), wanted: Wanted = bool) -> list[Fix]:
    """Up to three `wanted` fixes a side, under the first reading that has any, likeliest first."""
    failures = _promising(link.attempts)
    if not failures or link.left.size + link.right.size > _LARGEST:
        return []
    edits = _edits(link, sides)
    link.purse.left = _WORK
    for place, failure in enumerate(failures):
        found = _Round(link, failure, edits, is_remote=place > 1).fixes(wanted)
        if link.purse.left > 0 and (fixes := list(found)):
            return sorted(fixes, key=lambda fix: (-fix.side, is_contorted(fix.tree, fix.written)))
    return []


def _edits(link: Link, sides: tuple[int, ...]) -> _Edits:
    trees = link.left, link.right
    nearest = min((a.reading for a in link.attempts), key=lambda reading: reading.imbalance)
    symbols = _symbols(*trees, nearest.left, nearest.right)
    return {
        side: [
            (edit, list(map(family, edit.old.free ^ edit.new.free)))
            for edit in edits_of(trees[side], trees[1 - side], symbols)
        ]
        for side in sides
    }


def _promising(attempts: list[Attempt]) -> list[Attempt]:
    """The failures whose sides depend on the same quantities, or nearly."""
    usable = [a for a in attempts if a.trial and a.reading.flip in ("", CONSTANT_READING)]
    ranked = sorted(
        usable,
        key=lambda a: (a.reading.imbalance, bool(a.reading.constraints), len(a.reading.rules)),
    )
    chosen = [a for a in usable[:2] if not (a.reading.rules or a.reading.constraints)]
    chosen += ranked[:_READINGS]
    chosen += [a for a in usable[-1:] if a.reading.imbalance <= 2]
    near = (a for a in chosen if a.reading.imbalance <= _MOST_IMBALANCE or _is_of_chances(a))
    return list({id(a): a for a in near}.values())


def _is_of_chances(attempt: Attempt) -> bool:
    """Whether both sides speak of one joint law, in which unlike probabilities can be equal."""
    reading = attempt.reading
    lonely = reading.quantities[0] ^ reading.quantities[1]
    values = [head for head in lonely if head[0] not in ("probability", "event", Op.MOMENT)]
    return (
        reading.left.has(Op.PROBABILITY) and reading.right.has(Op.PROBABILITY) and len(values) < 3
    )


def _symbols(*trees: Node) -> list[Node]:
    """What a mistyped symbol may have been meant for; first what only one side has."""
    nodes = [node for tree in trees for node in tree.walk()]
    names = {id(node.args[0]) for node in nodes if node.op is Op.PROBABILITY}
    found = dict.fromkeys(node for node in nodes if node.op is Op.SYMBOL and id(node) not in names)
    shared = set(trees[-1].walk()) & set(trees[-2].walk())
    return sorted(found, key=lambda node: node in shared)[:12]


class _Round:
    """The edits of a link under one reading. Under a remote one only common slips are tried."""

    def __init__(self, link: Link, failure: Attempt, edits: _Edits, *, is_remote: bool) -> None:
        self.link, self.failure, self.edits, self.is_remote = link, failure, edits, is_remote
        self._tried: dict[int, bool] = {}  # by the identity of the fix

    def fixes(self, wanted: Wanted) -> Iterator[Fix]:
        """A fix of the left side does not end the search of the right, which is likelier wrong."""
        purse, is_begun = self.link.purse, False
        limits, counts = [math.inf, math.inf], [0, 0]  # by side
        for rank, fix in self._candidates:
            if purse.left < _KEPT_FOR_FITTED or rank > limits[1] or counts[1] == _MOST_REPAIRS:
                break
            if rank > limits[fix.side] or counts[fix.side] == _MOST_REPAIRS:
                continue
            if rank > _COMMON and (self.is_remote or purse.left < _KEPT_FOR_COMMON):
                break
            purse.left -= 10 * (1 + len(self.failure.reading.rules))
            if wanted(fix):
                is_begun = True
                if not self._screens:
                    return
                if not self._is_futile(fix) and self._mends(fix):
                    limits[fix.side] = min(limits[fix.side], rank + 2)
                    counts[fix.side] += 1
                    yield fix
        if is_begun and limits[1] >= _FITTED:
            fitted = (fix for fix in self._fitted if wanted(fix) and self._mends(fix))
            yield from islice(fitted, _MOST_REPAIRS - counts[1])

    @cached_property
    def _candidates(self) -> list[tuple[float, Fix]]:
        """A symbol that only one side has points at the slip; some cannot be left as they are."""
        link, reading, found = self.link, self.failure.reading, []
        lonely = reading.quantities[0] ^ reading.quantities[1]
        must_go = not reading.rules and link.claims_identity(reading) and reading.is_hopeless
        for side, edits in self.edits.items():
            for edit, changed in edits:
                is_aimed = not lonely.isdisjoint(changed)
                if is_aimed or not must_go:
                    is_early = is_aimed and edit.what in (SYMBOL, "a missing index")
                    rank = edit.rank + (side == 0) / 2 - 4 * is_early
                    found.append((rank, self._fix(side, edit, changes_symbols=bool(changed))))
        return sorted(found, key=itemgetter(0))

    @cached_property
    def _fitted(self) -> list[Fix]:
        if 1 in self.edits:
            with suppress(NotEvaluable):
                return [self._fix(1, edit) for edit in self._screens[-1].fitted(self.link.right)]
        return []

    def _fix(self, side: int, edit: Edit, *, changes_symbols: bool = True) -> Fix:
        written = self.link.right if side else self.link.left
        return Fix(side, edit, written, self.failure, changes_symbols)

    @cached_property
    def _screens(self) -> list[Screen]:
        trial = self.failure.trial
        assert trial is not None
        return [screen for mode in trial.modes if (screen := Screen.of(trial, mode))]

    @cached_property
    def _lacking(self) -> list[int]:
        if not self.link.claims_identity(self.failure.reading):
            return []
        return [side for side in self.edits if all(s.lacks(side) for s in self._screens)]

    def _is_futile(self, fix: Fix) -> bool:
        return not fix.changes_symbols and fix.side in self._lacking

    def _mends(self, fix: Fix) -> bool:
        if id(fix) not in self._tried:
            link = self.link
            pair = (link.left, fix.tree) if fix.side else (fix.tree, link.right)
            reading = link.replay(self.failure.reading, *pair)
            self._tried[id(fix)] = False
            with suppress(ValueError):  # NumPy's, at arrays that an edit has made senseless
                passes = any(s.passes(link, reading.left, reading.right) for s in self._screens)
                self._tried[id(fix)] = passes and link.attempt(reading).holds
        return self._tried[id(fix)]
