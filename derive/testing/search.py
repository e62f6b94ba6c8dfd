"""From the points first tried to the worst one, and from that to a simple one."""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from derive.testing.inputs import Inputs
from derive.testing.judging import Judge, Trial
from derive.testing.space import Floats, simpler

_ROUNDS = 8
_LEADERS = 4
_EVALUATIONS = 3000
_CLEARLY = 1000  # an excess that shrinking keeps, so that the simple input is no borderline case


def explore(judge: Judge, points: Floats) -> tuple[list[Trial], list[Floats]]:
    """The trials at `points`, and the points with no reference.

    Each failure costs a condition number, so a costly truth stops once it has enough of them.
    """
    trials: list[Trial] = []
    unchecked: list[Floats] = []
    parts = max(1, len(points) * judge.cost // _EVALUATIONS)
    for part in (points[start::parts] for start in range(min(parts, len(points)))):
        found = judge(part)
        trials += filter(None, found)
        unchecked += [point for point, trial in zip(part, found, strict=True) if not trial]
        if 2 * judge.cost * sum(trial.fails for trial in trials) > _EVALUATIONS:
            break
    return trials, unchecked


def climb(judge: Judge, inputs: Inputs, trials: list[Trial], rng: Generator) -> list[Trial]:
    """Further trials, a quarter as many, each a step from one of the worst so far."""
    steps = max(1, len(trials) // (4 * _ROUNDS * _LEADERS))
    leaders = sorted(trials, key=lambda trial: -trial.excess)[:_LEADERS]
    made: list[Trial] = []
    for round_ in range(min(_ROUNDS, len(trials) // _LEADERS // 4)):
        if leaders[0].excess == math.inf:
            break
        reaches = 10 ** rng.uniform(-2 - round_ / 2, 0.5 - round_ / 4, steps)  # ever finer
        points = [judge.space.near(t.point, reach, rng) for t in leaders for reach in reaches]
        more = list(filter(None, judge(inputs.held_in(leaders[0].output.dtype, np.array(points)))))
        made += more
        leaders = sorted([*leaders, *more], key=lambda trial: -trial.excess)[:_LEADERS]
    return made


def shrink(judge: Judge, inputs: Inputs, trial: Trial) -> Trial:
    """A trial that fails in the same way, at numbers that are easier to read."""
    needed, kind = min(math.sqrt(trial.excess), _CLEARLY), _kind(trial)
    for _ in range(2):
        before = trial
        for block in judge.space.blocks:
            if points := list(simpler(block, trial.point)):
                held = inputs.held_in(trial.output.dtype, np.array(points))
                tried = (judge(point[None])[0] for point in held)
                failing = (t for t in tried if t and t.fails and t.excess >= needed)
                trial = next((other for other in failing if _kind(other) == kind), trial)
        if trial is before:
            break
    return trial


def _kind(trial: Trial) -> tuple[object, ...]:
    return type(trial.output.error), bool(trial.output.fault), math.isfinite(trial.pair[0])
