"""The assertion that a sampler draws from a law."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.derivations.domains import Domain
from derive.expression.tree import ONE, Op
from derive.process_state import without_warnings
from derive.testing.defaults import DEFAULTS
from derive.testing.errors import UnusableTruth
from derive.testing.inputs import Inputs
from derive.testing.judging import as_numbers
from derive.testing.laws import NamedLaw
from derive.testing.matching import require_callable
from derive.testing.reading import read_truth
from derive.testing.references import Reference
from derive.testing.space import Floats, simpler
from derive.testing.statistics import Discrepancy, compare, statistics
from derive.testing.truncation import DISCRETE, Truncation, on_parameters
from derive.testing.truth import Truth
from derive.testing.wording import assignments, name_of, readable, table

__tracebackhide__ = True

FALSE_ALARM_RATE = 1e-6
_DRAWS = 100_000
_FEWEST_DRAWS = 2000
_NUMBERS = 5_000_000  # in one sample, so that large matrices get fewer draws
_SETTINGS = 6
_CAUSES = {
    "marginal": "",
    "joint": "each entry alone passes, so the dependence between entries is wrong",
    "serial": "single draws pass, but they are not independent of each other",
}


class _Defect(Exception):
    """Rows for the message."""


def assert_samples(
    sampler: Callable[..., Any],
    law: Any,
    domains: Mapping[Any, Domain] | None = None,
    *,
    given: str | Iterable[str] = (),
    seed: int | None = None,
    effort: float | None = None,
) -> None:
    r"""Raise AssertionError unless `sampler(rng, size, *parameters)` draws from `law`.

    `law` is TeX such as `x \sim \mathrm{Gam}(a, b)`, or a result whose answer is a named density.
    A relation in `given` restricts the parameters or, if it has the variable, truncates the law.
    Draws lie along the first axis. A sound sampler fails in under one call in a million.
    """
    domains = {} if domains is None and isinstance(law, str) else domains
    given = [given] if isinstance(given, str) else list(given)
    formula = read_truth(law, domains, given)
    require_callable(sampler, ["rng", "size", *(argument.name for argument in formula.arguments)])
    seed, effort = DEFAULTS.resolve(seed, effort)
    rng = np.random.default_rng(seed)
    density = formula.tree
    if density.op is not Op.DENSITY:
        raise UnusableTruth(
            rf"{formula.tex} is not a named law, such as x \sim \mathrm{{Gam}}(a, b)"
        )
    written = formula.written[-1]
    if written.op is Op.DENSITY and written.args[0].free != density.args[0].free:
        raise UnusableTruth(f"{readable(written.args[0])} is drawn, so a given cannot define it")
    named = NamedLaw(formula, density)
    inputs = Inputs(Reference(Truth(on_parameters(formula), ONE)))
    points = _settings(inputs, rng)
    for point, parameters in zip(points, named.parameters(points), strict=True):
        values = inputs.space.arguments(point)
        where = assignments(formula, values)
        try:
            (example,) = named.draw(rng, 1, parameters)
        except ValueError as error:
            raise UnusableTruth(f"{formula.tex} is no law at {where}: {error}") from None
        size = max(_FEWEST_DRAWS, round(effort * min(_DRAWS, _NUMBERS // example.size)))
        truncation = Truncation(law, given, formula, values, example.shape)
        try:
            test = _Test(named, truncation, parameters, readable(density.args[0] or "x"), size)
            test.run(sampler, values, rng, FALSE_ALARM_RATE / len(points))
        except _Defect as defect:
            heading = f"{name_of(sampler)} does not draw from {formula.tex}"
            rows = [("given", truncation.tex), ("input", where), *defect.args, ("seed", str(seed))]
            raise AssertionError(table(heading, rows)) from defect.__cause__
        except UnusableTruth as error:
            raise UnusableTruth(f"{error}, at {where}" if where else str(error)) from None


def _settings(inputs: Inputs, rng: Generator) -> Floats:
    """Parameters to test at: plain ones with few digits, and the lowest and highest corners."""
    plain = inputs.space.plain(rng, 100 * _SETTINGS if inputs.conditions else _SETTINGS)
    for point in plain[: 2 * _SETTINGS]:
        for block in inputs.space.blocks:
            reach = 0.02 * abs(point[block.place]).max()
            near = (p for p in simpler(block, point) if abs(p - point).max() <= reach)
            point[:] = next(near, point)
    points = np.concatenate([plain[:2], inputs.space.corners(rng, 2), plain[2:]])
    distinct = {point.tobytes(): point for point in points[inputs.allowed(points)]}
    if not distinct:
        raise UnusableTruth("no point of the domains satisfies what is given")
    return np.array(list(distinct.values())[:_SETTINGS])


class _Test:
    """A sampler against the law, at one value of the parameters."""

    def __init__(
        self,
        named: NamedLaw,
        truncation: Truncation,
        parameters: tuple[Floats, ...],
        variable: str,
        size: int,
    ) -> None:
        self.named, self.parameters, self.variable, self.size = named, parameters, variable, size
        self.truncation = truncation

    def run(
        self, sampler: Callable[..., Any], values: list[Any], rng: Generator, rate: float
    ) -> None:
        # The sampler has a generator of its own, so whatever it does leaves the others alone.
        own, ours = rng.spawn(2)
        whole = partial(self.named.draw, ours, parameters=self.parameters)
        truth = self.truncation.draw(whole, 2 * self.size)
        pilot = self.truncation.draw(whole, self.size // 4)
        if not np.isfinite(truth).all() or not np.isfinite(pilot).all():
            raise UnusableTruth("the law's own draws overflow at these parameters")
        sample, dtype = self._drawn(sampler, values, own, (self.size, *truth.shape[1:]))
        self._require_support(sample, dtype, pilot)
        names = [self.variable + (str(list(k)) if k else "") for k in self._entries(truth)]
        with np.errstate(all="ignore"):
            pilot, sample, truth = map(self._rows, (pilot, sample, truth))
            are_shares = self.named.law.support in ("unit", "simplex")
            tests = statistics(pilot, names, dtype, ours, are_shares=are_shares)
            gaps = compare(tests, pilot, sample, truth)
        failing = [gap for gap in gaps if gap.log_chance < math.log(rate)]
        if failing:
            kinds = ("marginal", "joint", "serial")
            gap = min(failing, key=lambda gap: (kinds.index(gap.statistic.kind), gap.log_chance))
            cause = _CAUSES[gap.statistic.kind] or _moved(gap, sample, truth)
            raise _Defect(*self._evidence(gap), ("cause", cause))

    def _drawn(
        self, sampler: Callable[..., Any], values: list[Any], rng: Generator, shape: tuple[int, ...]
    ) -> tuple[Floats, Any]:
        try:
            with without_warnings:
                returned = sampler(rng, self.size, *values)
        except Exception as error:
            raise _Defect(("got", f"raises {type(error).__name__}: {error}")) from error
        try:
            sample, dtype = as_numbers(returned)
        except (TypeError, ValueError):
            raise _Defect(("got", f"returns {returned!r:.80}, which is not real numbers")) from None
        if sample.shape not in (shape, tuple(n for n in shape if n > 1)):
            raise _Defect(("got", f"returns the shape {sample.shape} in place of {shape}"))
        return sample.reshape(shape), dtype

    def _require_support(self, sample: Floats, dtype: Any, pilot: Floats) -> None:
        """One impossible draw is a defect, however rare."""
        law, rounding = self.named.law, float(np.finfo(dtype).eps) ** 0.5
        named = {
            name: value for (name, _), value in zip(law.parameters, self.parameters, strict=True)
        }
        low, high = named.get(law.low, float(law.low == "1")), named.get(law.high, math.inf)
        possible = np.isfinite(sample)
        if law.support not in ("real", "location", "covariance") or law.low in named:
            possible &= (sample >= low - rounding * abs(low)) & (
                sample <= high + rounding * abs(high)
            )
        if law.support in ("unit", "binary"):
            possible &= sample <= 1
        if law.support in DISCRETE:
            possible &= sample == np.round(sample)
        if law.support in ("simplex", "one_hot", "counts"):
            possible &= abs(sample.sum(axis=1, keepdims=True) - named.get("N", 1)) <= rounding
        if law.support == "covariance":
            possible &= abs(sample - sample.mT) <= rounding * abs(sample).max(
                axis=(1, 2), keepdims=True
            )
        excluded = self.truncation.excludes(sample, rounding, pilot)
        impossible = np.flatnonzero(excluded | ~possible.reshape(len(sample), -1).all(axis=1))
        if len(impossible):
            example = sample[impossible[0]].tolist()
            raise _Defect(
                ("got", f"{len(impossible)} of {self.size} draws are impossible, as {example}")
            )

    def _entries(self, draws: Floats) -> list[tuple[int, ...]]:
        is_symmetric = self.named.law.support == "covariance"
        return [k for k in np.ndindex(draws.shape[1:]) if not (is_symmetric and k[0] > k[1])]

    def _rows(self, draws: Floats) -> Floats:
        if self.named.law.name == r"\mathrm{VonMises}":  # any turn of the circle will do
            start = self.parameters[0] - math.pi
            draws = start + (draws - start) % math.tau
        return np.array([np.moveaxis(draws, 0, -1)[k] for k in self._entries(draws)])

    def _evidence(self, gap: Discrepancy) -> list[tuple[str, str]]:
        event = f"{gap.statistic.name} {gap.sign} {gap.cut:.6g}"
        exponent = math.ceil((gap.log_chance + math.log(_SETTINGS)) / math.log(10))
        return [
            ("got", f"{event} in {gap.found:.3%} of {self.size} draws"),
            ("true", f"about {gap.expected:.3%}"),
            ("chance", f"under 1e{exponent} for a sound sampler"),
        ]


def _moved(gap: Discrepancy, sample: Floats, truth: Floats) -> str:
    """Whether a shift or a rescaling would bring the quantiles of one entry into line."""
    levels = [0.005, 0.1, 0.25, 0.5, 0.75, 0.9, 0.995]
    found, true = (np.quantile(gap.statistic.of(draws), levels) for draws in (sample, truth))
    width, true_width = found[4] - found[2], true[4] - true[2]
    if not (width and true_width):
        return ""
    ratio, shift = width / true_width, found[3] - true[3]
    shape, true_shape = (found - found[3]) / width, (true - true[3]) / true_width
    if not np.allclose(shape, true_shape, rtol=0.08, atol=0.03):
        tails = (shape[-1] - shape[0]) / (true_shape[-1] - true_shape[0])
        return f"its tails are too {'light' if tails < 1 else 'heavy'}" * bool(
            abs(tails - 1) > 0.08
        )
    faults = [f"has {ratio:.3g} times the spread"] if abs(ratio - 1) > 0.025 else []
    faults += [f"is shifted by {shift:.3g}"] if abs(shift) > width / 50 else []
    return f"it has about the right shape, but {' and '.join(faults)}" if faults else ""
