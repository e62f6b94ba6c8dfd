"""A named law, restricted by what is given about its variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.context.densities import LAWS
from derive.derivations.domains import Covariance, Domain, Integer, Real, Vector
from derive.expression.names import plain
from derive.expression.tree import ABSENT, Node, Op
from derive.testing.errors import UnusableTruth
from derive.testing.givens import Conditions, unusable
from derive.testing.reading import Formula, Given, read_truth
from derive.testing.space import Floats
from derive.tex.printer import to_tex

DISCRETE = ("binary", "count", "counts", "one_hot")
_MOST_NUMBERS = 300_000_000  # that are drawn to find one sample


def _variable_of(formula: Formula) -> Node:
    """What is drawn: the x of `x \\mid a`."""
    drawn = formula.tree.args[0]
    return drawn.args[0] if drawn.op is Op.TUPLE else drawn


def on_parameters(formula: Formula) -> Formula:
    """`formula` without what is given about the draws."""
    for given in formula.given:
        if given.is_users and given.relation.name == r"\sim":
            raise unusable(given, "parameters are chosen from their domains, and not drawn")
    return replace(formula, given=tuple(g for g in formula.given if not _is_on_draws(g, formula)))


def _is_on_draws(given: Given, formula: Formula) -> bool:
    variable = _variable_of(formula)
    parameters = {argument.symbol for argument in formula.arguments} - {variable}
    names = {plain(symbol.name) for symbol in given.relation.free - parameters}
    return variable.op is Op.SYMBOL and plain(variable.name) in names


class Truncation:
    """The conditions on draws of `shape`, where the arguments of `formula` have `values`."""

    def __init__(
        self,
        law: Any,
        given: Sequence[str],
        formula: Formula,
        values: Sequence[Any],
        shape: tuple[int, ...],
    ) -> None:
        variable, named = _variable_of(formula), LAWS[formula.tree.name]
        kept = [
            (a, v) for a, v in zip(formula.arguments, values, strict=True) if a.symbol != variable
        ]
        self._values = [np.asarray(value, dtype=float) for _, value in kept]
        self._is_discrete = named.support in DISCRETE
        stated: tuple[Given, ...] = ()
        if given and variable.op is Op.SYMBOL:
            # Read again with the draw as an argument, so that x_1 is its first entry.
            domains = {argument.name: argument.domain for argument, _ in kept}
            domains[to_tex(variable)] = _domain(named.support, shape)
            formula = read_truth(law, domains, given)
            stated = tuple(g for g in formula.given if g.is_users and _is_on_draws(g, formula))
        self.tex = ", ".join(dict.fromkeys(each.tex for each in stated))
        continuous = ABSENT if self._is_discrete else variable
        self._conditions = Conditions(replace(formula, given=stated), continuous=continuous)
        if self._conditions and named.name == r"\mathrm{VonMises}":
            raise unusable(stated[0], "an angle may be drawn on any turn of the circle")

    def draw(self, whole: Callable[[int], Floats], size: int) -> Floats:
        """`size` draws, by rejection from those of the `whole` law."""
        parts: list[Floats] = []
        numbers = 0
        while (found := sum(map(len, parts))) < size:
            if numbers * size > _MOST_NUMBERS * (found + 10):
                raise UnusableTruth(
                    f"only {found} of the law's own {len(parts) * size} draws satisfy {self.tex}, "
                    "which is too few to compare with"
                )
            draws = whole(size)
            parts.append(draws[self._hold(draws)])
            numbers += draws.size
        return np.concatenate(parts)[:size]

    def excludes(self, sample: Floats, rounding: float, typical: Floats) -> NDArray[np.bool_]:
        """The draws that break a condition by more than a `rounding` of one of their entries."""
        outside = ~self._hold(sample)
        if self._is_discrete or not outside.any():
            return outside
        scale = np.median(abs(typical), axis=0)  # a boundary at 0 is missed by a sum's rounding
        for entry in np.ndindex(sample.shape[1:]):
            for step in (rounding, -rounding):
                moved = sample[outside]
                moved[:, *entry] += step * (abs(moved[:, *entry]) + scale[entry])
                outside[outside] = ~self._hold(moved)
        return outside

    def _hold(self, draws: Floats) -> NDArray[np.bool_]:
        columns = [np.broadcast_to(value, (len(draws), *value.shape)) for value in self._values]
        with np.errstate(all="ignore"):
            return self._conditions.hold([*columns, draws], len(draws))


def _domain(support: str, shape: tuple[int, ...]) -> Domain:
    """Only its kind and its shape are used."""
    if support == "covariance":
        return Covariance(shape[0])
    domain: Domain = Integer(0, 1) if support in DISCRETE else Real(0, 1)
    for length in reversed(shape):
        domain = Vector(length, domain)
    return domain
