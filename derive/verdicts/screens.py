"""A quick first test for each edit: one model in which the claim fails."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derive.context.domains import family
from derive.context.equations import antiderivative
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Style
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
from derive.verdicts.claims import Claim, Form
from derive.verdicts.comparison import Trial
from derive.verdicts.edit_kinds import Edit
from derive.verdicts.links import Link
from derive.verdicts.samples import compare
from numeric.arithmetic import FLOAT64, Arithmetic


class _Sharing(Trial):
    """A trial of an edited claim in the models of `original`, with evaluators that are kept."""

    def __init__(self, claim: Claim, original: Trial, kept: dict[object, Evaluator]) -> None:
        super().__init__(claim, original.setting, purse=original.purse)
        self._kept = kept

    def evaluator(self, style: Style, mode: Mode, arithmetic: Arithmetic = FLOAT64) -> Evaluator:
        key = frozenset(style.salts.items()), mode, arithmetic
        if key not in self._kept:
            self._kept[key] = super().evaluator(style, mode, arithmetic)
        self._kept[key].work = 0
        return self._kept[key]


class Screen:
    """An edit leaves most of a tree as it was, so all edits share this model's evaluators."""

    def __init__(self, trial: Trial, evaluate: Evaluator) -> None:
        self.trial = trial
        self.evaluate = evaluate
        self._evaluators: dict[object, Evaluator] = {}
        self.values = {tree: evaluate.value(tree) for tree in (trial.claim.left, trial.claim.right)}

    @classmethod
    def of(cls, trial: Trial, mode: Mode) -> Screen | None:
        if mode.is_supposed:
            return None
        with suppress(NotEvaluable):
            if style := trial.failing_style(mode):
                return cls(trial, trial.evaluator(style, mode))
        return None

    def lacks(self, side: int) -> bool:
        """Whether the other side varies with a symbol, or a law, that this one does not have."""
        claim, model = self.trial.claim, self.evaluate.model
        own, other = (claim.right, claim.left) if side else (claim.left, claim.right)
        names = (*other.free, *other.find(Op.CALL))
        lonely = [found for found in map(family, names) if not own.marks & mark_of(found[0])]
        lonely = [found for found in lonely if model.setting.domain(found).kind == "real"]
        if other.has(Op.MOMENT, Op.PROBABILITY) and not own.has(Op.MOMENT, Op.PROBABILITY):
            lonely.append(())  # the draws that belong to no symbol, as those of the joint law do
        if claim.form is not Form.EQUAL or not lonely:
            return False
        moved = model.style._replace(salts=dict.fromkeys(lonely, 1))
        evaluate = self.trial.evaluator(moved, self.evaluate.mode)
        try:
            theirs, ours = (
                compare(evaluate, evaluate.value(tree), self.values[tree]) for tree in (other, own)
            )
        except NotEvaluable:
            return False
        is_still = ours is not None and not ours.difference
        return is_still and theirs is not None and theirs.gap > 1e-4 and theirs.difference > 1e-6

    def passes(self, link: Link, left: Node, right: Node) -> bool:
        try:
            return self._passes(link, left, right)
        except NotEvaluable:
            return False

    def _passes(self, link: Link, left: Node, right: Node) -> bool:
        evaluate = self.evaluate
        evaluate.work = 0
        if self.trial.claim.form is not Form.EQUAL:
            edited = _Sharing(link.claim(left, right), self.trial, self._evaluators)
            return bool(edited.holds_at(evaluate.model.style, evaluate.mode))
        if antiderivative(left, right):
            claim = link.claim(left, right)
            left, right = claim.left, claim.right
        else:
            left, right = link.prepared(left, right)
        values = [self.values[t] if t in self.values else evaluate.value(t) for t in (left, right)]
        sample = compare(evaluate, *values)
        if sample is None:
            return False
        if sample.size > 1e-9:
            return sample.gap < 1e-4
        # An edit that makes everything vanish explains nothing, unless a side was zero before it.
        return ZERO in (link.left, link.right) or self._cancels(left)

    def _cancels(self, side: Node) -> bool:
        return side.op is Op.ADD and side in self.values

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
                    middle = max(1, len(terms) - bool(factors))  # a constant goes last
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
