"""Searches for the edits that make a failing link hold."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import itemgetter

from derive.context.domains import family
from derive.context.reading import Reading
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Model
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import (
    ZERO,
    Node,
    Op,
    add,
    divide,
    mark_of,
    multiply,
    negate,
    number,
    power,
)
from derive.verdicts.claims import Form, make_claim
from derive.verdicts.comparison import Status, Trial, compare
from derive.verdicts.edits import SYMBOL, Edit, edits_of
from derive.verdicts.links import Attempt, Link

_MOST_REPAIRS = 3
_WORK = 100_000  # for all the edits of one link
_WORK_ON_RARE = 40_000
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
            if _COMMON < rank < _FITTED and (is_remote or purse.left < _WORK - _WORK_ON_RARE):
                continue
            purse.left -= 10 * (1 + len(failure.reading.rules))
            fix = Fix(side, edit, self.trees[side], failure)
            if not wanted(fix):
                continue
            if screens is None:
                screens = [s for m in failure.trial.modes if (s := _Screen.of(failure.trial, m))]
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

    def _mends(self, fix: Fix, screens: list[_Screen]) -> bool:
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


class _Screen:
    """One model in which a claim fails: a quick first test for each edit."""

    def __init__(self, trial: Trial, evaluate: Evaluator) -> None:
        self.trial = trial
        self.evaluate = evaluate
        self.values = {tree: evaluate.value(tree) for tree in (trial.claim.left, trial.claim.right)}

    @classmethod
    def of(cls, trial: Trial, mode: Mode) -> _Screen | None:
        if mode.independent and not trial.setting.declarations.independent:
            return None
        with suppress(NotEvaluable):
            if style := trial.failing_style(mode):
                model = Model(trial.setting, style)
                return cls(trial, Evaluator(model, mode=mode, purse=trial.purse))
        return None

    def futile_sides(self) -> set[int]:
        """The sides that need a new symbol, since the other side varies with one that they lack."""
        claim, model, futile = self.trial.claim, self.evaluate.model, set()
        for side, (own, other) in enumerate(((claim.left, claim.right), (claim.right, claim.left))):
            lonely = [family(s) for s in other.free if not own.marks & mark_of(s.name)]
            lonely = [found for found in lonely if model.setting.domain(found).kind == "real"]
            if claim.form is not Form.EQUAL or not lonely or len(self.trial.modes) > 1:
                continue
            moved = Model(model.setting, model.style._replace(salts=dict.fromkeys(lonely, 1)))
            evaluate = Evaluator(moved, mode=self.evaluate.mode, purse=self.trial.purse)
            with suppress(NotEvaluable):
                sample = compare(evaluate, evaluate.value(other), self.values[other])
                if sample and sample.gap > 1e-4 and sample.difference > 1e-6:
                    futile.add(side)
        return futile

    def passes(self, link: Link, left: Node, right: Node) -> bool:
        evaluate = self.evaluate
        evaluate.work = 0
        if self.trial.claim.form is not Form.EQUAL:
            claim = make_claim(link.sign, left, right, link.context.statement.sides[0].tree)
            return bool(
                Trial(claim, self.trial.setting, purse=link.purse).holds_at(
                    evaluate.model.style, evaluate.mode
                )
            )
        values = [self.values[t] if t in self.values else evaluate.value(t) for t in (left, right)]
        sample = compare(evaluate, *values)
        if sample is None:
            return False
        # An edit that makes everything vanish explains nothing, unless a side was written as 0.
        return sample.gap < 1e-4 if sample.size > 1e-9 else ZERO in (link.left, link.right)

    def fitted(self, tree: Node) -> Iterator[Edit]:
        """Edits read off the numbers: a constant factor, or a term that is a short product."""
        sample = compare(
            self.evaluate,
            *(self.values[t] for t in (self.trial.claim.left, self.trial.claim.right)),
        )
        if sample is None or self.trial.claim.form is not Form.EQUAL or not sample.right.any():
            return
        left, right = sample.left.flat[0], sample.right.flat[0]
        if right and (ratio := _simple(float(left / right))) is not None:
            yield Edit(tree, _scaled(ratio, tree), "a factor", 9)
        if sample.left.size > 1:
            return
        scalars = [
            s
            for s in sorted(tree.free | self.trial.claim.left.free, key=repr)
            if self._is_scalar(s)
        ]
        values = {scalar: float(self.evaluate.value(scalar)) for scalar in scalars[:6]}
        for count in range(4):
            for factors in itertools.combinations_with_replacement(values, count):
                size = math.prod(values[factor] for factor in factors)
                if size and (share := _simple(float(left - right) / size)) is not None:
                    term = _scaled(share, _monomial(factors)) if factors else _scaled(share, None)
                    terms = tree.args if tree.op is Op.ADD else (tree,)
                    middle = max(1, len(terms) - 1)
                    yield Edit(
                        tree,
                        add(*terms[:middle], term, *terms[middle:]),
                        "a missing term",
                        9,
                        telling=False,
                    )

    def _is_scalar(self, member: Node) -> bool:
        setting = self.trial.setting
        return (
            member in setting.free
            and not any(self.evaluate.shape(member))
            and setting.domain(family(member)).kind != "index"
        )


def _simple(value: float) -> Fraction | None:
    if not 1e-3 < abs(value) < 1e3:
        return None
    near = (Fraction(round(value * d), d) for d in range(1, 13) if _is_whole(value * d, 1e-7 * d))
    return next(near, None)


def _is_whole(value: float, tolerance: float) -> bool:
    return abs(value - round(value)) < tolerance


def _monomial(factors: tuple[Node, ...]) -> Node:
    counts = {factor: factors.count(factor) for factor in factors}
    return multiply(*(f if count == 1 else power(f, number(count)) for f, count in counts.items()))


def _scaled(share: Fraction, tree: Node | None) -> Node:
    top = number(abs(share.numerator))
    factors = [top if share.denominator == 1 else divide(top, number(share.denominator))]
    if tree is not None:
        factors = [*factors * (abs(share) != 1), *(tree.args if tree.op is Op.MUL else (tree,))]
    return negate(multiply(*factors)) if share < 0 else multiply(*factors)
