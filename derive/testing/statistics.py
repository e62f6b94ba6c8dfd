"""Whether two samples come from one law, with a proven bound on false alarms.

A pilot sample fixes some statistics of a draw, and cuts of each. If both samples have one law,
then given how many of all their draws fall beyond a cut, the first sample's share is
hypergeometric. Hoeffding's bound on that tail holds at any sample size, and with ties.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from derive.testing.space import Floats

_TAIL = np.array([0.0002, 0.001, 0.003, 0.01, 0.03, 0.06, 0.1, 0.16, 0.23, 0.3, 0.37, 0.44])
_LEVELS = np.concatenate([[0], _TAIL, [0.5], 1 - _TAIL[::-1], [1]])
_MOST_PAIRS = 10
_DIRECTIONS = 4
_ROUNDINGS = 64  # by which two sound samplers may differ in a value


class Statistic(NamedTuple):
    name: str
    kind: str  # "marginal", "joint" or "serial"
    of: Callable[[Floats], Floats]  # from draws, one entry a row
    blur: Callable[[Floats], Floats]  # how far rounding may move a value of it


class Discrepancy(NamedTuple):
    """The share of draws whose statistic is `sign` the cut, in each sample."""

    statistic: Statistic
    sign: str
    cut: float
    found: float
    expected: float
    log_chance: float  # bounds the chance of so large a gap in any of the comparisons made


def statistics(
    pilot: Floats, names: list[str], dtype: type, rng: Generator, *, are_shares: bool = False
) -> list[Statistic]:
    """Marginals, joint structure and dependence between draws. `pilot` has a row an entry."""
    info = np.finfo(dtype)
    rounding = _ROUNDINGS * float(info.eps)
    # A share of 1 may be found by subtraction, and then is known only to a rounding of 1.
    floor = rounding if are_shares else float(info.tiny) ** 0.5
    found = [
        Statistic(name, "marginal", lambda x, k=k: x[k], lambda cut: rounding * abs(cut) + floor)  # type: ignore[misc]
        for k, name in enumerate(names)
    ]
    low, centre, high = np.quantile(
        pilot, [0.02, 0.5, 0.98], axis=1, keepdims=True, method="nearest"
    )
    # An entry that is nearly always negligible must not be magnified: that would show its rounding.
    scale = np.where(high - low > floor**0.5, high - low, 1)
    noise = float((rounding + (rounding * abs(centre) + floor) / scale).max())
    name = f"the change in {names[0]} from one draw to the next"

    def change(x: Floats) -> Floats:
        return np.asarray((x[0, 1::2] - x[0, :-1:2]) / scale[0])

    found.append(
        Statistic(name + ", rescaled,", "serial", change, lambda cut: noise * (1 + abs(cut)))
    )
    if len(pilot) > 1:
        # Clipped, so that heavy tails do not decide the axes; a constraint leaves an axis empty.
        spreads, axes = np.linalg.eigh(np.cov(np.clip((pilot - centre) / scale, -3, 3)))
        kept = spreads > 1e-9 * max(spreads[-1], 1e-9)
        if kept.any():
            whitening = (axes[:, kept] / np.sqrt(spreads[kept])).T
            blur = noise * len(pilot) * float(abs(whitening).max())
            found += _joint(whitening / scale.T, centre, blur, rng)
    return found


def _joint(whitening: Floats, centre: Floats, noise: float, rng: Generator) -> Iterator[Statistic]:
    def joint(name: str, rows: Floats, combine: Callable[[Floats], Floats]) -> Statistic:
        shift = rows @ centre
        return Statistic(
            name,
            "joint",
            lambda x: combine(rows @ x - shift),
            lambda cut: noise * (8 + 8 * abs(cut)),
        )

    count = len(whitening)
    yield joint("the squared Mahalanobis distance", whitening, lambda z: (z * z).sum(axis=0))
    for k in range(count):
        yield joint(f"standardised principal component {count - k}", whitening[[k]], lambda z: z[0])
    for _ in range(_DIRECTIONS):
        direction = rng.standard_normal((1, count)) / count**0.5
        yield joint("a random projection", direction @ whitening, lambda z: z[0])
    pairs = list(itertools.combinations(range(count), 2))
    for number in rng.permutation(len(pairs))[:_MOST_PAIRS]:
        i, j = pairs[number]
        which = f"principal components {count - j} and {count - i}"
        yield joint(f"the product of {which}", whitening[[i, j]], lambda z: z[0] * z[1])
        yield joint(f"the smaller size of {which}", whitening[[i, j]], lambda z: abs(z).min(axis=0))


def compare(
    tests: list[Statistic], pilot: Floats, sample: Floats, truth: Floats
) -> list[Discrepancy]:
    """The largest gap in each statistic. The three samples must be independent."""
    allowance = np.log(8 * len(_LEVELS) * len(tests))
    found = []
    for test in tests:
        cuts = np.unique(np.quantile(test.of(pilot), _LEVELS, method="nearest"))
        cuts = cuts[np.isfinite(cuts)]
        # A cut on an atom of the law would leave all its draws undecided.
        cuts = np.concatenate([cuts - 2 * test.blur(cuts), cuts + 2 * test.blur(cuts)])
        ours, theirs = np.sort(test.of(sample)), np.sort(test.of(truth))
        if len(cuts):
            gap = min(_gaps(test, cuts, ours, theirs), key=lambda gap: gap.log_chance)
            found.append(gap._replace(log_chance=gap.log_chance + allowance))
    return found


def _gaps(test: Statistic, cuts: Floats, ours: Floats, theirs: Floats) -> Iterator[Discrepancy]:
    """Too many or too few beyond a cut. A draw within rounding of it is never evidence."""
    blur = test.blur(cuts)
    # For each sample, how many are surely on a side, and how many may be.
    below = [np.searchsorted(x, [cuts - blur, cuts + blur]) for x in (ours, theirs)]
    above = [len(x) - counts[::-1] for x, counts in zip((ours, theirs), below, strict=True)]
    for sign, ((surely, maybe), (their_surely, their_maybe)) in (("<", below), (">", above)):
        for own, other, evidence in (
            (surely, their_maybe, _surprise(surely, their_maybe, len(ours), len(theirs))),
            (maybe, their_surely, _surprise(their_surely, maybe, len(theirs), len(ours))),
        ):
            k = int(evidence.argmax())
            shares = own[k] / len(ours), other[k] / len(theirs)
            yield Discrepancy(test, sign, float(cuts[k]), *shares, -float(evidence[k]))


def _surprise(many: Floats, few: Floats, size: int, other_size: int) -> Floats:
    """Minus the log of a bound on the chance that the first sample gets `many` or more."""
    total, share = np.maximum(many + few, 1), size / (size + other_size)
    divergence = many * np.log(np.maximum(many, 1) / (total * share))
    divergence += few * np.log(np.maximum(few, 1) / (total * (1 - share)))
    return np.where(many > total * share, divergence, 0)
