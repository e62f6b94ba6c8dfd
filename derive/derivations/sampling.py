"""The third witness: a formula against seeded draws that owe nothing to it."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from derive.context.domains import family
from derive.context.setting import Setting
from derive.derivations.arguments import (
    admitted_styles,
    as_plain,
    setting_for,
    symbols_of,
    values_of,
)
from derive.derivations.evidence import FALSE_ALARM_RATE, RESOLUTION
from derive.derivations.high_precision import Refuted
from derive.derivations.result import Claim, Density
from derive.derivations.worksheet import Worksheet
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Model
from derive.evaluation.values import Value
from derive.expression.tree import Node
from numeric.monte_carlo import MeanTest, check_density, check_expectation, check_probabilities

_FEW_COORDINATES = 3  # in more, a density needs millions of draws


def against_draws(sheet: Worksheet, claim: Claim) -> MeanTest:
    """Raises Refuted."""
    is_density = isinstance(claim, Density)
    variables = [sheet.read(variable) for variable in claim.variables] if is_density else []
    law = claim.distribution
    symbols = symbols_of(sheet, claim.draws, skip=2) if claim.draws else symbols_of(sheet, law)
    evaluate = _model(sheet, claim, setting_for(sheet, claim, [*symbols, *variables]), variables)
    values, formula = values_of(sheet, evaluate, symbols), sheet.formula(claim)

    def draw(rng: np.random.Generator, size: int) -> Value:
        if claim.draws:
            return claim.draws(rng, size, *values)
        assert law is not None
        return law(*values).sample(rng, size)

    seed = zlib.crc32(sheet.result.id.encode())
    options: dict[str, Value] = {
        "seed": seed,
        "false_alarm_rate": FALSE_ALARM_RATE,
        "resolution": RESOLUTION,
    }
    if is_density:
        test = _test_density(evaluate, formula, variables, draw, options)
    else:
        claimed = np.asarray(as_plain(evaluate.value(formula)), dtype=float)
        test = check_expectation(draw, claimed, **options)
    if not test.passed:
        estimate, expected = (np.round(v, 5).tolist() for v in (test.estimate, test.claimed))
        raise Refuted(f"{test.draws} draws give {estimate}, where the formula implies {expected}")
    return test


def _model(sheet: Worksheet, claim: Claim, setting: Setting, variables: list[Node]) -> Evaluator:
    """Of the first few models, the one whose variables have most coordinates without many."""
    models = []
    for style in admitted_styles(setting, 3):
        reader = Evaluator(Model(setting, style))
        fixed = {reader.slot(sheet.read(tex))[:2]: value for tex, value in claim.drawn_at.items()}
        model = Model(setting, style._replace(adjusted=fixed))
        models.append(Evaluator(model, mode=Mode(exact=True, level=1), budget=10**9))
    if not models:
        raise Refuted("no model was found that meets the givens")

    def awkwardness(evaluate: Evaluator) -> int:
        count = sum(_Chart.of(evaluate, variable).count for variable in variables)
        return count if count > _FEW_COORDINATES else -count

    return min(models, key=awkwardness)


@dataclass(frozen=True)
class _Chart:
    """The free coordinates of a variable: those in which its density is stated."""

    kind: str
    rows: int
    columns: int

    @classmethod
    def of(cls, evaluate: Evaluator, variable: Node) -> _Chart:
        kind = evaluate.setting.domain(family(variable)).kind
        return cls(kind, *evaluate.lengths(evaluate.shape(variable)))

    @property
    def count(self) -> int:
        if self.kind == "definite":
            return math.comb(self.rows + 1, 2)
        return self.rows * self.columns - (self.kind == "simplex")

    def coordinates(self, points: Value) -> Value:
        if self.kind == "definite" and self.rows > 1:
            return points[:, *np.triu_indices(self.rows)]
        return points.reshape(len(points), -1)[:, : self.count]

    def points(self, coordinates: Value) -> Value:
        if self.kind == "simplex":
            coordinates = np.column_stack([coordinates, 1 - coordinates.sum(axis=1)])
        elif self.kind == "definite":
            places = np.zeros((self.rows, self.rows), dtype=int)
            places[np.triu_indices(self.rows)] = range(self.count)
            coordinates = coordinates[:, np.maximum(places, places.T)]
        return coordinates.reshape(-1, self.rows, self.columns)


def _test_density(
    evaluate: Evaluator,
    formula: Node,
    variables: Sequence[Node],
    draw: Callable[[np.random.Generator, int], Value],
    options: dict[str, Value],
) -> MeanTest:
    charts = [_Chart.of(evaluate, variable) for variable in variables]

    def draw_coordinates(rng: np.random.Generator, size: int) -> Value:
        drawn = draw(rng, size)
        parts = zip(charts, drawn if len(charts) > 1 else [drawn], strict=True)
        return np.hstack([chart.coordinates(np.asarray(part, float)) for chart, part in parts])

    def density(coordinates: Value) -> Value:
        parts = np.split(coordinates, np.cumsum([chart.count for chart in charts[:-1]]), axis=1)
        points = (chart.points(part) for chart, part in zip(charts, parts, strict=True))
        bound = dict(zip(map(evaluate.slot, variables), points, strict=True))
        with evaluate.binding(bound, len(coordinates)):
            return np.ravel(evaluate.value(formula))

    is_discrete = evaluate.setting.domain(family(variables[0])).is_discrete
    check = check_probabilities if is_discrete else check_density
    return check(draw_coordinates, density, **options)
