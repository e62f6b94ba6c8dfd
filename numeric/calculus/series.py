"""The sum of an infinite series, from its first terms."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from numeric.arithmetic import Arithmetic, Value
from numeric.calculus.limits import SAFETY, magnitude

_FEWEST_TERMS = 16
_HIGHEST_ORDER = 40
_SETTLED = 1e-5

# Each estimate of a sum, with the factor by which it amplifies rounding errors.
Estimates = list[tuple[Value, float]]


def series_sum(arithmetic: Arithmetic, terms: Sequence[Value]) -> tuple[Value, float]:
    """The sum and an estimate of its absolute error, from the first 40 to 200 terms.

    Terms may be arrays. The error is infinite unless they are seen to decay fast enough:
    acceleration would happily give a value to 1 - 1 + 1 - ...
    """
    if len(terms) < _FEWEST_TERMS:
        raise ValueError(f"terms must number at least {_FEWEST_TERMS}, not {len(terms)}")
    with arithmetic.active():
        table = arithmetic.array(terms)
        sums, error = table[0, ...].copy(), 0.0
        for index in np.ndindex(sums.shape):
            sums[index], entry_error = _scalar_sum(arithmetic, table[(slice(None), *index)])
            error = max(error, entry_error)
        return sums[()], error


def _scalar_sum(arithmetic: Arithmetic, terms: Value) -> tuple[Value, float]:
    total, count = terms.sum(), len(terms)
    sizes = np.abs(arithmetic.to_float(terms))
    rounding = SAFETY * arithmetic.epsilon * float(sizes.sum())
    if not math.isfinite(rounding):
        return total, math.inf
    if sizes[-count // 8 :].max() * count <= rounding and sizes[-2:].max() <= sizes[:-2].max():
        return total, 2 * rounding
    terms = terms[sizes > 0]
    if len(terms) < _FEWEST_TERMS or not _decays(arithmetic.to_float(terms)):
        return total, math.inf
    best, error = total, math.inf
    for estimates in _accelerations(arithmetic, terms):
        values = [total, *(value for value, _ in estimates)]
        gaps = [magnitude(arithmetic, gap) for gap in np.diff(values)]
        for last, (value, amplification) in enumerate(estimates[2:], start=3):
            if (gap := SAFETY * max(gaps[last - 3 : last]) + rounding * amplification) < error:
                best, error = value, gap
        if error <= 16 * rounding:
            break
    # Estimates for a slowly divergent series, such as 1/(n log n), also settle to a few digits.
    return best, error if error < _SETTLED * sizes.sum() else math.inf


def _decays(terms: Value) -> bool:
    """Whether the terms fall like n^-p or faster, with p > 1, or p > 0 if their signs vary."""
    count = len(terms)
    envelope = np.maximum.accumulate(np.abs(terms)[::-1])[::-1]
    marks = np.array([count // 5, 2 * count // 5, 4 * count // 5])
    early, late = -np.diff(np.log(envelope[marks])) / np.diff(np.log(marks + 1))
    power = min(late, 2 * late - early)  # a rate that is falling will fall further
    tail = terms[count // 2 :]
    return bool(power > (1.05 if (tail > 0).all() or (tail < 0).all() else 0.15))


def _accelerations(arithmetic: Arithmetic, terms: Value) -> Iterator[Estimates]:
    """Sequences of estimates of rising order, each anchored at the last term."""
    count, partial_sums = len(terms), np.cumsum(terms)
    # Neighbouring sums suit alternating series. Slow monotone ones need sums far apart.
    spreads = [
        np.arange(count, 0, -1),
        np.unique(np.round(count / 1.25 ** np.arange(_HIGHEST_ORDER)).astype(int))[::-1],
        np.arange(count, 0, -max(2, count // _HIGHEST_ORDER)),
    ]
    for spread in spreads:
        n = spread[spread > 0][:_HIGHEST_ORDER]
        yield _levin(arithmetic, arithmetic.array(n), terms[n - 1], partial_sums[n - 1])
    yield _wynn(arithmetic, partial_sums[-_HIGHEST_ORDER:])


def _levin(arithmetic: Arithmetic, n: Value, terms: Value, partial_sums: Value) -> Estimates:
    """Fit remainder = n * term * polynomial(1/n), by divided differences."""
    inverse = 1 / n
    denominators = arithmetic.divide(inverse, terms)
    numerators = (partial_sums - partial_sums[0]) * denominators
    bounds = abs(denominators)
    estimates = []
    for order in range(1, len(n)):
        spans = inverse[order:] - inverse[:-order]
        numerators, denominators = np.diff(numerators) / spans, np.diff(denominators) / spans
        bounds = (bounds[1:] + bounds[:-1]) / spans
        estimate = partial_sums[0] + arithmetic.divide(numerators[0], denominators[0])
        amplification = magnitude(arithmetic, arithmetic.divide(bounds[0], denominators[0]))
        estimates.append((estimate, amplification))
    return estimates


def _wynn(arithmetic: Arithmetic, partial_sums: Value) -> Estimates:
    """Fit a remainder that is a sum of geometric sequences, as in a Fourier series."""
    previous, column = partial_sums * 0, partial_sums
    estimates = []
    while len(column) > 1:
        following = previous[1 : len(column)] + arithmetic.divide(1, np.diff(column))
        previous, column = column, following
        estimates.append((column[-1], float(len(partial_sums) - len(column))))
    return estimates[1::2]
