"""Tests a claim in random models."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from derive.context.domains import REAL, Family, family
from derive.context.setting import Setting
from derive.evaluation.constraints import satisfy
from derive.evaluation.evaluator import Evaluator, Mode, Purse
from derive.evaluation.model import Model, Style
from derive.evaluation.values import NotEvaluable, Value
from derive.expression.names import plain
from derive.expression.tree import INFINITY, ZERO, Node, Op
from derive.tex.printer import to_tex
from derive.verdicts.claims import Claim, Form
from numeric.arithmetic import FLOAT64, Arithmetic, Multiprecision

EXACT_TOLERANCE = 1e-10
RULE_TOLERANCE = 1e-6  # where quadrature or finite differences have their own error
BOTH_VANISH = "both sides are zero in every model, which shows nothing"
_CLOSE = 1e-5
_POINTS, _PIECEWISE_POINTS, _ORDER_POINTS = 3, 14, 40
_DIGITS = 40
_STYLES = (
    (0, "plain"),
    (1, "plain"),
    (-1, "plain"),
    (0, "small"),
    (0, "wide"),
    (1, "wide"),
    (-1, "wide"),
    (0, "plain"),
)


class Status(Enum):
    HOLDS = "holds"
    CONDITIONAL = "holds under an assumption"
    FAILS = "fails"
    UNDECIDED = "undecided"


class Outcome(NamedTuple):
    """`style` and `mode` give the model in which a claim failed."""

    status: Status
    reason: str = ""
    style: Style = Style()
    mode: Mode = Mode()
    assumption: str = ""


@cache
def high_precision() -> Arithmetic:
    return Multiprecision(_DIGITS)


class Sample(NamedTuple):
    """Both sides in one model, as floats, and the gap between them relative to their size."""

    left: Value
    right: Value
    difference: float
    size: float
    evaluator: Evaluator

    @property
    def gap(self) -> float:
        return self.difference / self.size if self.difference else 0.0

    @property
    def tolerance(self) -> float:
        return RULE_TOLERANCE if self.evaluator.approximate else EXACT_TOLERANCE


class Trial:
    """A claim with its setting, and the equations that its models must satisfy."""

    def __init__(
        self,
        claim: Claim,
        setting: Setting,
        constraints: Sequence[Node] = (),
        purse: Purse | None = None,
    ) -> None:
        self.purse = purse or Purse(math.inf)
        self.claim = claim
        self.setting = setting
        self.constraints = constraints
        self.assumed_independence = False
        self.met_dependence = False
        self.vanished = True
        self._ties: dict[Node, bool] = {}
        self.outcomes: dict[Mode, Outcome] = {}

    @cached_property
    def modes(self) -> list[Mode]:
        """The cheap and general first."""
        kinds = Op.MOMENT, Op.INTEGRAL, Op.SUM, Op.PROBABILITY, Op.SEQUENCE
        nodes = [node for tree in self.setting.trees for node in tree.find(*kinds)]
        has_law = any(n.op is Op.MOMENT and n.args[0].has(Op.DENSITY) for n in nodes)
        has_law |= any(n.op is Op.MOMENT and n.args[0].op is Op.TUPLE for n in nodes)
        ranges = has_law or any(
            n.op is Op.INTEGRAL
            or (n.op is Op.SUM and (n.args[3] == INFINITY or self._sums_over_counts(n)))
            for n in nodes
        )
        modes = [Mode(), Mode(exact=True)] if ranges else [Mode()]
        if (
            len(self.setting.random) > 1
            or any(
                (n.op is Op.PROBABILITY and len(n.args) > 2) or n.op is Op.SEQUENCE for n in nodes
            )
            or (self.setting.random and self.setting.has(Op.SUM))
        ):
            modes.append(Mode(exact=has_law, independent=True))
        return modes

    def _sums_over_counts(self, node: Node) -> bool:
        index = node.args[1]
        return (
            not node.args[3]
            and index.op is Op.SYMBOL
            and self.setting.domain(family(index)).kind == "integer"
        )

    def run(self, *, suppose: bool = True) -> Outcome:
        """With `suppose`, independence is tried even where the text does not state it."""
        outcomes = []
        suppose = suppose or self.setting.declarations.independent
        for mode in self.modes:
            if mode.independent and (not suppose or self._would_repeat(mode)):
                continue
            try:
                outcome = self.outcomes[mode] = self.outcomes.get(mode) or self.run_in(mode)
            except NotEvaluable as error:
                outcome = Outcome(Status.UNDECIDED, str(error), mode=mode)
            if outcome.status is Status.HOLDS:
                return self._with_independence(outcome)
            outcomes.append(outcome)
        for outcome in outcomes:
            if outcome.status is Status.CONDITIONAL:
                return outcome
        # A failure under a finite measure shows little, so exact integrals have the last word.
        return next((o for o in outcomes if o.mode.exact and not o.mode.independent), outcomes[0])

    def _would_repeat(self, mode: Mode) -> bool:
        """Whether the run without independence never came to a place where it matters."""
        return not self.met_dependence and mode._replace(independent=False) in self.outcomes

    def failing_style(self, mode: Mode) -> Style | None:
        """A model in which the claim fails under `mode`. Raises NotEvaluable."""
        if mode.independent and self._would_repeat(mode):
            return None
        if outcome := self.outcomes.get(mode):
            return outcome.style if outcome.status in (Status.FAILS, Status.CONDITIONAL) else None
        styles = itertools.islice(self.styles(mode), 8)
        return next((style for style in styles if self.holds_at(style, mode) is False), None)

    def _with_independence(self, outcome: Outcome) -> Outcome:
        if not (outcome.mode.independent or self.assumed_independence):
            return outcome
        status = Status.HOLDS if self.setting.declarations.independent else Status.CONDITIONAL
        return outcome._replace(status=status, assumption=r"\text{independent}")

    def run_in(self, mode: Mode) -> Outcome:
        wanted = _PIECEWISE_POINTS if self.setting.is_piecewise else _POINTS
        wanted = _ORDER_POINTS if self.claim.form is Form.ORDER else wanted
        is_copy = self.claim.form is Form.EQUAL and self.claim.left == self.claim.right
        # An integral that has no value in the first models is most often divergent in all.
        patience = 2 if mode.exact else 5
        held, missed, negative_failure = 0, 0, None
        self.vanished = True
        usable = "small"
        for style in self.styles(mode):
            if negative_failure and style.signs:
                continue
            had_vanished = self.vanished
            result = self.holds_at(style, mode)
            if result is None and usable != style.scale and not self.constraints:
                style = style._replace(scale=usable)  # noqa: PLW2901
                result = self.holds_at(style, mode) if self.admitted(style, mode) else None
            elif result is not None:
                usable = style.scale
            if result is None:
                missed += 1
                if missed > patience + 2 * held:
                    break
            elif result:
                held += 1
                wanted = held if is_copy and not self.vanished else wanted  # it has a value
                if held >= wanted:
                    break
            elif style.signs and self.reals:
                negative_failure, self.vanished = style, had_vanished
            else:
                return Outcome(Status.FAILS, style=style, mode=mode)
        is_short = held < min(wanted, 2 + wanted // 4)
        is_empty = self.vanished and ZERO not in (self.claim.left, self.claim.right)
        if negative_failure and (is_short or is_empty):
            return Outcome(Status.FAILS, style=negative_failure, mode=mode)
        if is_short:
            return Outcome(
                Status.UNDECIDED, "no values were found at which both sides are defined", mode=mode
            )
        if negative_failure:
            assumption = ", ".join(f"{name} > 0" for name in self.reals)
            return Outcome(Status.CONDITIONAL, "", negative_failure, mode, assumption)
        if self.vanished and self._may_vanish_by_accident():
            return Outcome(Status.UNDECIDED, BOTH_VANISH, mode=mode)
        if not all(self._ties.values()):
            return Outcome(Status.UNDECIDED, "no model met a case that it tests for", mode=mode)
        return Outcome(Status.HOLDS, mode=mode)

    @cached_property
    def reals(self) -> list[str]:
        """The symbols that take both signs."""
        found = {to_tex(s) for s in self.setting.free if self.setting.domain(family(s)) == REAL}
        return sorted(found) or (["f"] if self.setting.has(Op.CALL) else [])

    def _may_vanish_by_accident(self) -> bool:
        sides = (self.claim.left, self.claim.right)
        for side in sides:
            if side.op is Op.DERIVATIVE:
                letters = {plain(member.name) for member in side.args[0].free}
                if not any(plain(v.name) in letters for v in side.args[1].free):
                    return True
        if self.constraints:
            return ZERO not in sides
        return ZERO not in sides and self.setting.has(Op.INDICATOR, Op.CASES, Op.DERIVATIVE)

    def styles(self, mode: Mode) -> Iterator[Style]:
        """Ways to draw a model that meets every stated condition."""
        misses = 0
        for seed, (signs, scale) in zip(range(200), itertools.cycle(_STYLES), strict=False):
            style = self.admitted(Style(seed, signs, scale), mode)
            if style is not None:
                yield style
            elif self.constraints and (misses := misses + 1) > 3:
                return

    def admitted(self, style: Style, mode: Mode) -> Style | None:
        if self.constraints:
            adjusted = satisfy(self.setting, style, mode, self.constraints, self.purse)
            if adjusted is None:
                return None
            style = adjusted
            self.met_dependence |= any(c.has(Op.MOMENT, Op.PROBABILITY) for c in self.constraints)
        if self.setting.predicates:
            evaluate = Evaluator(Model(self.setting, style))
            if not all(
                evaluate.value(Node(Op.INDICATOR, (predicate,)))
                for predicate in self.setting.predicates
            ):
                return None
        return style

    def evaluator(self, style: Style, mode: Mode, arithmetic: Arithmetic = FLOAT64) -> Evaluator:
        return Evaluator(Model(self.setting, style), arithmetic, mode, purse=self.purse)

    def sample(self, style: Style, mode: Mode, arithmetic: Arithmetic = FLOAT64) -> Sample | None:
        """None where a side has no value."""
        evaluate = self.evaluator(style, mode, arithmetic)
        self.purse.pay(20)
        left, sample = evaluate.value(self.claim.left), None
        if _is_finite(arithmetic, left):
            sample = compare(evaluate, left, evaluate.value(self.claim.right))
            self.assumed_independence |= evaluate.assumed_independence
        self.met_dependence |= evaluate.met_dependence
        for test, has_tied in evaluate.ties.items():
            self._ties[test] = has_tied or self._ties.get(test, False)
        return sample

    def holds_at(self, style: Style, mode: Mode) -> bool | None:
        sample = self.sample(style, mode)
        if sample is None:
            return None
        self.vanished = self.vanished and sample.size < 1e-7
        if self.claim.form is Form.EQUAL:
            return self._equal(sample, style, mode)
        if self.claim.form is Form.ORDER:
            return bool(np.all(sample.left <= sample.right + sample.tolerance * sample.size))
        if self.claim.form is Form.MAXIMISER:
            return self._same_order(sample, style, mode)
        return self._constant_apart(sample, style, mode)

    def _equal(self, sample: Sample, style: Style, mode: Mode) -> bool | None:
        is_arithmetic = not self.setting.free and not sample.evaluator.approximate
        if sample.gap <= sample.tolerance and not (is_arithmetic and sample.difference):
            return True
        if _is_rounded(self.claim, sample):
            return True
        if sample.evaluator.approximate:
            return self._equal_by_finer_rule(sample, style, mode)
        if self.constraints:
            return sample.difference < 1e-9
        if sample.gap > _CLOSE and sample.difference > 1e-9:
            return False
        # Rounding errors shrink with the precision; a true difference stays.
        settled = self.sample(style, mode, high_precision())
        return None if settled is None else settled.difference <= 1e-15 * sample.difference

    def _equal_by_finer_rule(self, sample: Sample, style: Style, mode: Mode) -> bool | None:
        if sample.difference < 1e-7 and not (sample.left.any() and sample.right.any()):
            return True
        if not mode.exact:
            return False if sample.gap > 1e-4 and sample.difference > 1e-9 else None
        finer = self.sample(style, mode._replace(level=mode.level + 1))
        if finer is None:
            return None
        if finer.gap <= RULE_TOLERANCE or (
            finer.difference < 1e-7 and not (finer.left.any() and finer.right.any())
        ):
            return True
        change = np.abs(finer.left - sample.left).max() + np.abs(finer.right - sample.right).max()
        return False if change < 0.05 * finer.difference and finer.gap > 1e-4 else None

    def varied(
        self, style: Style, mode: Mode, families: frozenset[Family], salt: int = 1
    ) -> Sample | None:
        return self.sample(style._replace(salts=dict.fromkeys(families, salt)), mode)

    def _constant_apart(self, sample: Sample, style: Style, mode: Mode) -> bool | None:
        """Whether the ratio, or the difference, stays put as the variables of interest change."""
        is_ratio = self.claim.form is Form.PROPORTIONAL

        @cache
        def stays(families: frozenset[Family]) -> bool | None:
            others = (self.varied(style, mode, families, salt) for salt in (1, 2, 3))
            other = next(
                (
                    o
                    for o in others
                    if o and o.right.shape == sample.right.shape and np.any(o.right != sample.right)
                ),
                None,
            )
            if other is None:
                return None
            if is_ratio:
                first, second = sample.left * other.right, other.left * sample.right
            else:
                first, second = sample.left + other.right, other.left + sample.right
            scale = max(np.abs(first).max(), np.abs(second).max())
            return bool(np.abs(first - second).max() <= 10 * sample.tolerance * scale)

        present = {family(member) for member in self.claim.right.free}
        for choice in self.claim.interest:
            if choice & present:
                result = stays(choice)
                # A likelihood is read in its conditions only if nothing in them was dropped.
                if result or self.claim.is_stated or self._is_posterior():
                    return result

        def has_steady(families: Iterable[Family]) -> bool:
            return any(self._varies(f) and stays(frozenset({f})) for f in sorted(families))

        of_interest = present & frozenset[Family]().union(*self.claim.interest)
        if of_interest and not has_steady(of_interest):
            return False
        terms = _parts(self.claim.right, Op.MUL if is_ratio else Op.ADD)
        parts = [{family(member) for member in term.free} for term in terms]
        varying = [part for part in parts if any(map(self._varies, part))]
        return bool(varying) and all(map(has_steady, varying))

    def _is_posterior(self) -> bool:
        """Whether the variables are parameters, so that the conditions can only be data."""
        return any(found[0].startswith("\\") or found[0] == "w" for found in self.claim.interest[0])

    def _varies(self, found: Family) -> bool:
        return self.setting.domain(found).kind not in ("size", "index")

    def _same_order(self, sample: Sample, style: Style, mode: Mode) -> bool | None:
        """Objectives that rank all points alike have the same maximiser."""
        if sample.gap <= sample.tolerance:
            return True
        others = (self.varied(style, mode, self.claim.interest[0], salt) for salt in range(1, 12))
        samples = [sample, *filter(None, others)]
        if any(np.size(s.left) + np.size(s.right) != 2 for s in samples):
            raise NotEvaluable("an objective is not a scalar")
        lefts, rights = (
            np.array([getattr(s, side).item() for s in samples]) for side in ("left", "right")
        )
        if len(set(lefts)) < 2:
            return None if len(set(rights)) < 2 else False
        left_signs, right_signs = (
            np.sign(np.round((v[:, None] - v) / (np.abs(v).max() or 1), 9)) for v in (lefts, rights)
        )
        return bool((left_signs == right_signs).all())


def compare(evaluate: Evaluator, left: Value, right: Value) -> Sample | None:
    """The sample of two values; a row may stand for a column, and 0 for any array of zeros."""
    arithmetic = evaluate.arithmetic
    if evaluate.is_float:
        left, right = evaluate.number(left), evaluate.number(right)
    if type(left) is type(right) is np.float64:  # the commonest case, and much quicker so
        a, b = float(left), float(right)
        gap = abs(a - b)
        return (
            Sample(left, right, gap, max(abs(a), abs(b)), evaluate) if math.isfinite(gap) else None
        )
    shapes = np.shape(left), np.shape(right)
    if len(shapes[0]) > 2 or len(shapes[1]) > 2:
        raise NotEvaluable("its parts do not fit together")
    if shapes[0] != shapes[1] and all(shapes):
        if shapes[0] != shapes[1][::-1] or 1 not in shapes[0]:
            raise NotEvaluable("the sides have different shapes")
        right = right.T
    ours, theirs = arithmetic.to_float(left), arithmetic.to_float(right)
    if not evaluate.is_float and not (np.isfinite(ours).all() and np.isfinite(theirs).all()):
        return None
    with arithmetic.active():
        difference = _largest(arithmetic.to_float(left - right))
    if not math.isfinite(difference):
        return None
    return Sample(ours, theirs, difference, max(_largest(ours), _largest(theirs)), evaluate)


def _largest(value: Value) -> float:
    return float(np.maximum.reduce(abs(value), None))


def _is_finite(arithmetic: Arithmetic, value: Value) -> bool:
    if type(value) is np.float64:
        return math.isfinite(value)
    return bool(np.isfinite(arithmetic.to_float(value)).all())


def _parts(tree: Node, op: Op) -> list[Node]:
    return [part for arg in tree.args for part in _parts(arg, op)] if tree.op is op else [tree]


def _is_rounded(claim: Claim, sample: Sample) -> bool:
    """Whether one side is a decimal to which the other rounds, or is cut off."""
    for side, own, other in (
        (claim.left, sample.left, sample.right),
        (claim.right, sample.right, sample.left),
    ):
        literal = side.args[0] if side.op is Op.NEG else side
        if literal.op is Op.NUMBER and "." in literal.name and np.size(other) == 1:
            unit = 10.0 ** -len(literal.name.split(".")[1])
            excess = (other - own).item() * (-1 if side.op is Op.NEG else 1)
            if -0.5000001 * unit <= excess < 0.999999 * unit and sample.gap < 0.11:
                return True
    return False
