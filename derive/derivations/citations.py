"""What one result may take from another: no cycle, and only where the conditions are met."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

import numpy as np

from derive.context.dimensions import ShapeError
from derive.context.domains import Domain
from derive.context.setting import Setting
from derive.derivations.arguments import admitted_styles
from derive.derivations.result import Cite, Claim, Result
from derive.derivations.worksheet import Malformed, Worksheet, worksheet_of
from derive.evaluation.algebra import truth
from derive.evaluation.draws import uniform
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Model, Style
from derive.evaluation.values import NotEvaluable, lifted
from derive.expression.substitution import substitute
from derive.expression.tree import Node, Op
from derive.tex import vocabulary as words
from derive.tex.printer import to_tex

_MODELS = 8
_MARGIN = 1e-3  # how near a symbol comes to a finite end of its range; its inverse, to an infinite


def check_order(result: Result, library: Mapping[str, Result]) -> None:
    """Raises Malformed if `result` leans on an unknown result or, in the end, on itself."""
    cleared: set[str] = set()

    def visit(current: Result, path: tuple[str, ...]) -> None:
        for cited in dict.fromkeys(cite.id for cite in current.citations):
            if cited in path:
                raise Malformed(f"its citations go round in a circle: {' → '.join((*path, cited))}")
            if cited not in library:
                raise Malformed(f"{current.id} cites {cited}, which is not a known result")
            if cited not in cleared:
                visit(library[cited], (*path, cited))
                cleared.add(cited)

    visit(result, (result.id,))


class Instance:
    """A cited result, in the symbols of the one that cites it."""

    def __init__(self, sheet: Worksheet, cite: Cite, cited: Result) -> None:
        self.sheet = sheet
        self.cited = worksheet_of(cited)
        self.values = {self.cited.read(old): sheet.read(new) for old, new in cite.where.items()}
        if strangers := [old for old in self.values if old not in self.cited.symbols.values()]:
            raise Malformed(f"{cited.id} has no symbol {to_tex(strangers[0])}")

    def _translated(self, tree: Node) -> Node:
        return self.sheet.expand(substitute(self.cited.expand(tree), self.values))

    def lemma(self, claim: Claim) -> tuple[Node, Node]:
        first, *_, last = self.cited.sides(claim)
        return self._translated(first), self._translated(last)

    def unmet(self) -> Iterator[str]:
        """The cited conditions that the givens do not imply."""
        for condition in self.cited.conditions:
            left, right = condition.args
            is_set = condition.name == r"\in"
            here = condition.with_args(
                [self._translated(left), right if is_set else self._translated(right)]
            )
            if not self._is_met(here):
                yield to_tex(here)

    def _is_met(self, condition: Node) -> bool:
        stated = (c.map(self.sheet.expand) for c in self.sheet.conditions)
        if condition in stated:
            return True
        if condition.name == r"\sim":
            return False
        try:
            # The rows are left out, since their use of a symbol would pass for a given.
            setting = Setting([condition], self.sheet.granted)
            evaluators = (
                Evaluator(Model(setting, s), mode=Mode(exact=True))
                for s in _styles(setting, condition)
            )
            verdicts = [holds(evaluate, condition) for evaluate in evaluators]
        except (NotEvaluable, ShapeError):
            return False
        return bool(verdicts) and all(verdicts)


def _styles(setting: Setting, condition: Node) -> Iterator[Style]:
    """Ordinary models, and ones whose numbers lie at the ends of their ranges."""
    for style in admitted_styles(setting, _MODELS):
        yield style
        if condition.has(Op.MOMENT, Op.INTEGRAL):
            continue  # quadrature fails at the ends
        evaluate = Evaluator(Model(setting, style))
        for symbol in setting.free:
            evaluate.value(symbol)
        ends = {
            draw: _end(domain, is_low=uniform(style.seed, draw) < 0.5)
            for draw, (_, domain) in evaluate.model.drawn.items()
            if not domain.is_discrete and (domain.low, domain.high) != (-math.inf, math.inf)
        }
        extreme = style._replace(adjusted=ends)
        if all(truth(Evaluator(Model(setting, extreme)), test) for test in setting.predicates):
            yield extreme


def _end(domain: Domain, *, is_low: bool) -> float:
    if is_low:
        return domain.low + _MARGIN if domain.low > -math.inf else domain.high - 1 / _MARGIN
    return domain.high - _MARGIN if domain.high < math.inf else domain.low + 1 / _MARGIN


def holds(evaluate: Evaluator, condition: Node) -> bool:
    left, right = condition.args
    arithmetic = evaluate.arithmetic
    with arithmetic.active():
        if condition.name in (r"\succ", r"\succeq"):
            matrix = lifted(evaluate.number(evaluate.value(left)))
            return bool(np.isfinite(arithmetic.to_float(arithmetic.cholesky(matrix))).all())
        if condition.name in words.EQUALS:
            return bool(
                np.abs(arithmetic.to_float(evaluate.value(left) - evaluate.value(right))).max()
                < 1e-9
            )
        return bool(np.all(truth(evaluate, condition)))
