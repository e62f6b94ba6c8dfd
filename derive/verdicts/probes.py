"""The models in which a false claim is likeliest to show, once it has held in ordinary ones."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from derive.context.domains import Domain, family
from derive.evaluation.draws import Draw, quantile
from derive.evaluation.evaluator import Mode
from derive.evaluation.model import Style
from derive.expression.names import plain
from derive.expression.tree import Node, Op
from derive.verdicts.claims import Form
from derive.verdicts.samples import Sample

if TYPE_CHECKING:
    from derive.verdicts.comparison import Trial

# An identity between analytic functions that holds on some interval holds on all its domain.
_BRANCHING = frozenset({"abs", "sqrt"})
_NUDGE = 2**-10
_MOST_POINTS = 40
_STARTS, _MOVES = 8, 40


def probes(trial: Trial, seen: Sample, mode: Mode) -> Iterator[Style]:
    """`seen` is a model in which the claim held, and shows which numbers it draws."""
    setting, seed = trial.setting, seen.evaluator.model.style.seed
    scripts = frozenset[Node]().union(*(tree.subscripts for tree in setting.trees))
    domains = {member: setting.domain(family(member)) for member in setting.free}
    counts = [
        m for m, d in domains.items() if d.is_discrete and (d.kind != "index" or m not in scripts)
    ]
    if any(not domains[m].values and domains[m].kind != "one_hot" for m in counts):
        yield Style(seed, 0, "many")
        if not (
            mode.exact or setting.shapes.entries or any(map(any, setting.shapes.symbols.values()))
        ):
            yield Style(seed + 1, 0, "most")
    if any(0 in setting.declarations.ends.get(family(m), ()) for m in counts) or (
        counts and trial.claim.form is Form.ORDER
    ):
        yield Style(seed, 0, "least")
    if len(setting.free_indices) > 1:
        yield Style(seed, 0, "tied")
    if trial.constraints or mode.exact or trial.claim.form not in (Form.EQUAL, Form.ORDER):
        return
    if trial.claim.form is Form.ORDER or setting.is_piecewise or _has_branches(trial):
        for scale in ("large", "tiny"):
            yield from (Style(seed + n, signs, scale) for n, signs in enumerate((0, 1, -1, 0)))
    if not seen.evaluator.approximate:
        points = islice(_special_points(trial, seen), _MOST_POINTS)
        yield from (seen.evaluator.model.style._replace(adjusted=point) for point in points)


def _has_branches(trial: Trial) -> bool:
    """Whether it could change its form at a value that ordinary models do not reach."""
    nodes = (n for tree in trial.setting.trees for n in tree.find(Op.BARS, Op.FUNCTION))
    return any(
        node.name.startswith(("arc", "atan"))
        or ((node.op is Op.BARS or node.name in _BRANCHING) and _is_shifted(node))
        for node in nodes
    )


def _is_shifted(node: Node) -> bool:
    return any(
        term.op is Op.NUMBER or (term.op is Op.NEG and term.args[0].op is Op.NUMBER)
        for inner in node.find(Op.ADD)
        for term in inner.args
    )


def _special_points(trial: Trial, seen: Sample) -> Iterator[dict[Draw, float]]:
    """The ends of closed ranges, ties, and both sides of each number that the step names."""
    setting, movable = trial.setting, _movable(trial, seen)
    named: set[float] = set()
    is_sharp = setting.is_piecewise or trial.claim.form is Form.ORDER
    if is_sharp or _has_branches(trial):
        numbers = (n for tree in setting.trees for n in tree.find(Op.NUMBER) if len(n.name) < 12)
        named = {0.0, *(sign * float(n.name) for n in numbers for sign in (1, -1))}
    if is_sharp and movable:
        yield {draw: 0.5 for draw, (low, high) in movable.items() if low < 0.5 < high}
    for member in sorted({family(member) for member in setting.free}):
        own = {draw: ends for draw, ends in movable.items() if draw[0] == member[0]}
        low, high = next(iter(own.values()), (0, 0))
        near = {value + step for value in named for step in (-_NUDGE, 0, _NUDGE)}
        inside = {value for value in near if low < value < high}
        ends = setting.declarations.ends.get(member, set()) & {low, high} if own else set()
        for value in sorted(inside | ends, key=abs):
            yield dict.fromkeys(own, value)


def across_ranges(trial: Trial, seen: Sample) -> Iterator[Style]:
    """Each real symbol in turn, well towards either end of its range."""
    drawn, movable = seen.evaluator.model.drawn, _movable(trial, seen)
    for name in sorted({draw[0] for draw in movable}):
        for sign, scale in ((1, "small"), (1, "large"), (-1, "large")):
            own = (draw for draw in movable if draw[0] == name)
            moved = {draw: _towards_an_end(drawn[draw][1], sign, scale) for draw in own}
            if sign > 0 or min(moved.values()) < 0:
                yield seen.evaluator.model.style._replace(adjusted=moved)


def _towards_an_end(domain: Domain, sign: int, scale: str) -> float:
    """Not so near a finite end that a series or an integral would only be slow to settle."""
    is_bounded = scale == "large" and np.isfinite(domain.high - domain.low)
    return (
        quantile(domain, 0.85, sign, "plain") if is_bounded else quantile(domain, 0.3, sign, scale)
    )


def _movable(trial: Trial, sample: Sample) -> dict[Draw, tuple[float, float]]:
    """The numbers that only their bounds restrict, with those bounds."""
    setting = trial.setting
    tied = {plain(s.name) for s in setting.free if setting.domain(family(s)).kind != "real"}
    drawn = sample.evaluator.model.drawn.items()
    return {draw: (domain.low, domain.high) for draw, (_, domain) in drawn if draw[0] not in tied}


def tightest(trial: Trial, mode: Mode) -> Style | None:
    """From the tightest of a few models, the real symbols moved towards an inequality's failure."""
    starts = [(s, trial.sample(s, mode)) for s in islice(trial.styles(mode), _STARTS)]
    style, best = max(starts, key=lambda start: _excess(start[1]), default=(Style(), None))
    if best is None or trial.constraints:
        return None
    ranges = _movable(trial, best)
    point = {draw: best.evaluator.model.drawn[draw][0] for draw in ranges}
    rng, stride = np.random.default_rng(0), 0.5
    for _ in range(_MOVES * min(len(point), 2)):
        moved = {draw: value + stride * rng.standard_normal() for draw, value in point.items()}
        is_inside = all(low < moved[draw] < high for draw, (low, high) in ranges.items())
        admitted = trial.admitted(style._replace(adjusted=moved), mode) if is_inside else None
        sample = trial.sample(admitted, mode) if admitted else None
        if sample and _excess(sample) > _excess(best):
            point, best, stride = moved, sample, min(2 * stride, 1)
        else:
            stride *= 0.85
    return style._replace(adjusted=point) if _excess(best) > 1e-7 * max(best.size, 1) else None


def _excess(sample: Sample | None) -> float:
    return float(np.max(sample.left - sample.right)) if sample else -np.inf
