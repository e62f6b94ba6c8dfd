"""The assertions that compare a function with a formula."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from derive.derivations.domains import Domain
from derive.testing.defaults import DEFAULTS
from derive.testing.errors import UncheckedPoints
from derive.testing.inputs import Inputs
from derive.testing.judging import Judge
from derive.testing.reading import Formula, read_truth
from derive.testing.references import Gradient, Reference
from derive.testing.search import climb, explore, shrink
from derive.testing.space import Floats, is_whole
from derive.testing.truth import Truth

__tracebackhide__ = True  # pytest then shows the user's line, and none of ours

_PROBES = 8


@dataclass(frozen=True)
class Agreement:
    """What a passing comparison covered."""

    points: int  # at which the function was judged
    unchecked: int  # further points, which had no trustworthy reference
    worst: float  # a bound on the largest error, as a share of its tolerance
    certified: bool  # whether the references came from ball arithmetic


def assert_matches(
    function: Callable[..., Any],
    truth: Any,
    domains: Mapping[Any, Domain] | None = None,
    *,
    given: str | Iterable[str] = (),
    up_to_constant: Any = False,
    rtol: float | None = None,
    atol: float = 0.0,
    seed: int | None = None,
    effort: float | None = None,
) -> Agreement:
    r"""Raise AssertionError if `function`, called in the order of `domains`, is ever not `truth`.

    `truth` is TeX, a SymPy expression or a result; `given` holds definitions and inequalities.
    `up_to_constant` names the arguments on which an added constant may not depend; True is all.
    With `rtol`, inputs count as exact and no error is put down to ill-conditioning. An
    error below `atol` is never a defect.
    A truth that cannot be read or evaluated raises UnusableTruth.

    >>> from math import log1p
    >>> from derive.testing import Real
    >>> assert_matches(log1p, r"\ln(1+x)", {"x": Real(0, 10)}).unchecked
    0
    """
    formula = read_truth(truth, domains, given)
    if up_to_constant is True:
        constant_in = list(range(len(formula.arguments)))
    else:
        constant_in = _positions(formula, up_to_constant or ())
    judge = Judge(function, Reference(Truth(formula)), rtol, atol, constant_in)
    return _compare(judge, *DEFAULTS.resolve(seed, effort))


def assert_gradient(
    gradient: Callable[..., Any],
    truth: Any,
    domains: Mapping[Any, Domain] | None = None,
    *,
    wrt: Any = None,
    given: str | Iterable[str] = (),
    rtol: float | None = None,
    atol: float = 0.0,
    seed: int | None = None,
    effort: float | None = None,
) -> Agreement:
    """As `assert_matches`, for a function that should be the gradient of the scalar `truth`.

    `wrt` names one argument or several, by default all the real ones. For several, `gradient`
    returns one part for each, or all their entries in one flat array.
    """
    formula = read_truth(truth, domains, given)
    if wrt is None:
        positions = [k for k, a in enumerate(formula.arguments) if not is_whole(a.domain)]
    else:
        positions = _positions(formula, wrt)
    judge = Judge(gradient, Gradient(Truth(formula), positions), rtol, atol)
    return _compare(judge, *DEFAULTS.resolve(seed, effort))


def _positions(formula: Formula, names: Any) -> list[int]:
    several = names if isinstance(names, list | tuple | set | frozenset) else [names]
    return [formula.position(name) for name in several]


def require_callable(function: Callable[..., Any], names: list[str]) -> None:
    """A function that cannot take the arguments is a mistake in the test, and no defect."""
    if not callable(function):
        raise TypeError(f"the first argument is the function to test, not {function!r:.60}")
    with suppress(ValueError):  # some built-in functions have no signature
        try:
            inspect.signature(function, follow_wrapped=False).bind(*names)
        except TypeError as error:
            raise TypeError(f"the function is called with ({', '.join(names)}): {error}") from None


def _compare(judge: Judge, seed: int, effort: float) -> Agreement:
    arguments = judge.reference.truth.formula.arguments
    require_callable(judge.function, [argument.name for argument in arguments])
    with np.errstate(all="ignore"):
        return _search(judge, seed, effort)


def _search(judge: Judge, seed: int, effort: float) -> Agreement:
    rng, inputs = np.random.default_rng(seed), Inputs(judge.reference)
    points = _prepared(judge, inputs, inputs.spread(rng, inputs.usual_count(rng, effort)))
    trials, unchecked = explore(judge, points)
    further = climb(judge, inputs, trials, rng)
    worst = max([*trials, *further], key=lambda trial: trial.excess, default=None)
    if worst is not None and worst.fails:
        from derive.testing.failure import describe

        simple = shrink(judge, inputs, worst)
        notes = [
            ("unchecked", f"{len(unchecked)} with no trustworthy reference" * bool(unchecked)),
            ("reference", "from mpmath, not certified" * (not judge.reference.certified)),
            ("seed", str(seed)),
        ]
        raise AssertionError(
            describe(judge, simple, trials, further, notes)
        ) from simple.output.error
    if note := inputs.require_enough(unchecked, len(points)):
        warnings.warn(f"{inputs.formula.tex}: {note}", UncheckedPoints, stacklevel=4)
    if worst is None or 2 * sum(trial.is_excused for trial in trials) > len(trials):
        raise judge.reference.truth.refusal(
            "it is so ill-conditioned that at most points any value would pass; "
            "narrow the domains, or give rtol="
        )
    judged = len(trials) + len(further)
    return Agreement(judged, len(unchecked), worst.excess, judge.reference.certified)


def _prepared(judge: Judge, inputs: Inputs, points: Floats) -> Floats:
    """`points` in the precision that the function works in. Also fixes the judge's anchor."""
    probes = [trial for trial in judge.unscored(points[len(points) // 4 :][:_PROBES]) if trial]
    dtypes = [trial.output.dtype for trial in probes]
    dtype = max(dtypes, key=lambda dtype: np.finfo(dtype).eps, default=np.float64)
    if judge.constant_in:
        # A large value at the anchor would swamp the differences from it.
        calm = min(probes, key=lambda trial: abs(trial.true).max(), default=None)
        judge.anchor = judge.space.held_in(dtype, calm.point[None] if calm else points)[0]
    return inputs.held_in(dtype, points)
