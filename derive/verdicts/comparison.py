"""Tests a claim in random models."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from derive.context.domains import INTEGER, REAL, Family, family
from derive.context.setting import Setting
from derive.evaluation.constraints import satisfy
from derive.evaluation.evaluator import Evaluator, Mode, Purse
from derive.evaluation.model import Model, Style
from derive.evaluation.values import NotEvaluable
from derive.expression.names import plain
from derive.expression.tree import INFINITY, ZERO, Node, Op
from derive.tex.printer import to_tex
from derive.verdicts import agreement
from derive.verdicts.claims import Claim, Form
from derive.verdicts.exact import sign_of_gap
from derive.verdicts.probes import across_ranges, probes, tightest
from derive.verdicts.samples import Sample, compare, high_precision, is_finite
from numeric.arithmetic import FLOAT64, Arithmetic

BOTH_VANISH = "both sides are zero in every model, which shows nothing"
BOTH_HAVE_VALUES = r"\text{both sides have a value}"
_PROBING_WORK = 200_000
_HUGE = 1e8
_POINTS, _PIECEWISE_POINTS, _ORDER_POINTS = 3, 14, 40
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
    is_probed: bool = False  # it held in ordinary models, and failed in a chosen one


def _is_series(tree: Node) -> bool:
    return any(node.args[3] == INFINITY for node in tree.find(Op.SUM))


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
        self._smallest = math.inf
        self._last: Sample | None = None
        self._ties: dict[Node, bool] = {}
        self.outcomes: dict[Mode, Outcome] = {}

    @cached_property
    def modes(self) -> list[Mode]:
        """The cheap and general first."""
        kinds = Op.MOMENT, Op.INTEGRAL, Op.SUM, Op.PROBABILITY, Op.SEQUENCE
        if not self.setting.has(*kinds):
            return [Mode()]
        nodes = [node for tree in self.setting.trees for node in tree.find(*kinds)]
        has_law = any(n.op is Op.MOMENT and n.args[0].has(Op.DENSITY) for n in nodes)
        has_law |= any(n.op is Op.MOMENT and n.args[0].op is Op.TUPLE for n in nodes)
        ranges = has_law or any(
            n.op is Op.INTEGRAL
            or (n.op is Op.SUM and (n.args[3] == INFINITY or self._sums_over_counts(n)))
            for n in nodes
        )
        graphs, supposed = [], []
        if self.setting.has(Op.MOMENT, Op.PROBABILITY):
            graphs = self.setting.cast.stated(self.setting.declarations.relations)
            supposed = self.setting.cast.supposed()
        first = graphs[0] if graphs else None
        modes = [Mode(graph=first), *[Mode(exact=True, graph=first)] * ranges]
        if self.claim.form is Form.ORDER and _is_series(self.claim.left) > _is_series(
            self.claim.right
        ):
            modes = modes[1:]  # its first few terms could be below a bound that it is not
        return modes + [Mode(exact=has_law, graph=graph) for graph in (*graphs[1:], *supposed)]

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
        for mode in self.modes:
            if mode.is_supposed and (not suppose or self._would_repeat(mode)):
                continue
            try:
                outcome = self.outcomes[mode] = self.outcomes.get(mode) or self.run_in(mode)
            except NotEvaluable as error:
                outcome = Outcome(Status.UNDECIDED, str(error), mode=mode)
            if outcome.status is Status.HOLDS:
                outcome = self.outcomes[mode] = self._with_independence(outcome)
                if outcome.status is Status.HOLDS:
                    return outcome
            outcomes.append(outcome)
        for outcome in outcomes:
            if outcome.status is Status.CONDITIONAL:
                return outcome
        # A failure under a finite measure shows little, so exact integrals have the last word.
        return next((o for o in outcomes if o.mode.exact and not o.mode.is_supposed), outcomes[0])

    def _would_repeat(self, mode: Mode) -> bool:
        """Whether the run without independence never came to a place where it matters."""
        return not self.met_dependence and any(m.exact == mode.exact for m in self.outcomes)

    def failing_style(self, mode: Mode) -> Style | None:
        """A model in which the claim fails under `mode`. Raises NotEvaluable."""
        if mode.is_supposed and self._would_repeat(mode):
            return None
        if outcome := self.outcomes.get(mode):
            return outcome.style if outcome.status in (Status.FAILS, Status.CONDITIONAL) else None
        styles = itertools.islice(self.styles(mode), 8)
        return next((style for style in styles if self.holds_at(style, mode) is False), None)

    def _with_independence(self, outcome: Outcome) -> Outcome:
        if not (outcome.mode.is_supposed or self.assumed_independence):
            return outcome
        if self.vanished and ZERO not in (self.claim.left, self.claim.right):
            return outcome._replace(status=Status.UNDECIDED, reason=BOTH_VANISH)
        return outcome._replace(status=Status.CONDITIONAL, assumption=r"\text{independent}")

    def run_in(self, mode: Mode) -> Outcome:
        is_coarse = self.setting.is_piecewise or self.claim.form is Form.MAXIMISER
        wanted = _PIECEWISE_POINTS if is_coarse else _POINTS
        wanted = _ORDER_POINTS if self.claim.form is Form.ORDER else wanted
        is_copy = self.claim.form is Form.EQUAL and self.claim.left == self.claim.right
        # An integral that has no value in the first models is most often divergent in all.
        patience = 2 if mode.exact else 5
        held, missed, negative_failure = 0, 0, None
        self.vanished, self._smallest, self.assumed_independence = True, math.inf, False
        if self.exact_sign is not None:
            return self._by_arithmetic(mode)
        usable, seen, has_lapsed = "small", None, False
        for style in self.styles(mode):
            if negative_failure and style.signs:
                continue
            had_vanished = self.vanished
            result = self.holds_at(style, mode)
            has_lapsed |= result is None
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
                held, seen = held + 1, seen or self._last
                if is_copy and not self.vanished:  # it needed only to have a value
                    wanted = held
                    break
                # Huge values hide a small term, so they call for the next, smaller model.
                if held >= wanted + (self._smallest > _HUGE):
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
        if is_copy or seen is None:
            return Outcome(Status.HOLDS, mode=mode)
        purse, vanished = self.purse, self.vanished
        self.purse = Purse(_PROBING_WORK)
        try:
            may_lapse = has_lapsed or mode.exact or self.setting.has(Op.LIMIT)
            if may_lapse and self.setting.is_ranged and self._is_one_sided(seen, mode):
                return Outcome(Status.CONDITIONAL, "", Style(), mode, BOTH_HAVE_VALUES)
            return self._probed(seen, mode)
        finally:
            self.purse, self.vanished = purse, vanished

    @cached_property
    def exact_sign(self) -> int | None:
        is_plain = self.claim.form in (Form.EQUAL, Form.ORDER) and not self.constraints
        return sign_of_gap(self) if is_plain else None

    def _by_arithmetic(self, mode: Mode) -> Outcome:
        sign, self.vanished = self.exact_sign, False
        assert sign is not None
        is_order = self.claim.form is Form.ORDER
        holds = (
            sign >= self.claim.is_strict if is_order else not sign or self.holds_at(Style(), mode)
        )
        return Outcome(Status.HOLDS if holds else Status.FAILS, mode=mode)

    def _probed(self, seen: Sample, mode: Mode) -> Outcome:
        """The claim in the models where a false one would hide. A failure there is made sure of."""
        styles = list(probes(self, seen, mode))
        with suppress(NotEvaluable):
            if self.claim.form is Form.ORDER and not mode.exact:
                styles += filter(None, [tightest(self, mode)])
        for style in styles:
            with suppress(NotEvaluable):
                admitted = self.admitted(style, mode)
                if admitted is None or self.holds_at(admitted, mode) is not False:
                    continue
                if style.scale == "tied":
                    indices = r" \ne ".join(found[0] for found in self.setting.free_indices[:2])
                    return Outcome(Status.CONDITIONAL, "", admitted, mode, indices)
                if self._survives_precision(admitted, mode):
                    return Outcome(Status.FAILS, style=admitted, mode=mode, is_probed=True)
        return Outcome(Status.HOLDS, mode=mode)

    def _survives_precision(self, style: Style, mode: Mode) -> bool:
        rough = self._last
        if rough is None or rough.evaluator.approximate or self.constraints:
            return style.scale not in ("large", "tiny")
        if self.claim.form is not Form.EQUAL or rough.evaluator.work > 1500:
            return True
        fine = self.sample(style, mode, high_precision())
        return fine is not None and fine.difference > 0.5 * rough.difference

    def _is_one_sided(self, seen: Sample, mode: Mode) -> bool:
        """Whether, on part of the stated range, one side has a value and the other has none."""
        for style in across_ranges(self, seen) if not self.constraints else ():
            with suppress(NotEvaluable):
                if self.admitted(style, mode):
                    evaluate = self.evaluator(style, mode)
                    values = [evaluate.value(side) for side in (self.claim.left, self.claim.right)]
                    is_sure = evaluate.has_diverged or not evaluate.approximate
                    if is_sure and len({is_finite(FLOAT64, value) for value in values}) > 1:
                        return True
        return False

    @cached_property
    def reals(self) -> list[str]:
        """The symbols that take both signs."""
        signed = (REAL, INTEGER)
        found = {to_tex(s) for s in self.setting.free if self.setting.domain(family(s)) in signed}
        return sorted(found) or (["f"] if self.setting.has(Op.CALL) else [])

    def _may_vanish_by_accident(self) -> bool:
        sides = (self.claim.left, self.claim.right)
        for slope in (node for side in sides for node in side.find(Op.DERIVATIVE)):
            letters = {plain(member.name) for member in slope.args[0].free}
            is_of_a_name = slope in sides or slope.args[0].op is Op.SYMBOL
            if is_of_a_name and not any(plain(v.name) in letters for v in slope.args[1].free):
                return True
        factors = (factor for side in sides if side.op is Op.MUL for factor in side.args)
        if any(f.op is Op.DERIVATIVE and f.args[1] not in f.args[0].free for f in factors):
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

    def admitted(self, style: Style, mode: Mode, moving: str = "") -> Style | None:
        if self.constraints:
            adjusted = satisfy(
                self.setting, style, mode, self.constraints, self.purse, moving=moving
            )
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
        if is_finite(arithmetic, left):
            sample = compare(evaluate, left, evaluate.value(self.claim.right))
            self.assumed_independence |= evaluate.assumed_independence
        self.met_dependence |= evaluate.met_dependence
        for test, has_tied in evaluate.ties.items():
            self._ties[test] = has_tied or self._ties.get(test, False)
        return sample

    def holds_at(self, style: Style, mode: Mode) -> bool | None:
        sample = self._last = self.sample(style, mode)
        if sample is None:
            return None
        self.vanished = self.vanished and sample.size < 1e-7
        self._smallest = min(self._smallest, sample.size)
        if self.claim.form is Form.EQUAL:
            return agreement.equal(self, sample, style, mode)
        if self.claim.form is Form.ORDER:
            return agreement.ordered(self, sample, style, mode)
        if self.claim.form is Form.MAXIMISER:
            return agreement.same_order(self, sample, style, mode)
        return agreement.constant_apart(self, sample, style, mode)

    def varied(
        self, style: Style, mode: Mode, families: frozenset[Family], salt: int = 1
    ) -> Sample | None:
        return self.sample(style._replace(salts=dict.fromkeys(families, salt)), mode)
