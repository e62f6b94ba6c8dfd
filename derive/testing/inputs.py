"""The points at which a function is first tried."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from derive.derivations.domains import Simplex
from derive.testing.errors import UnusableTruth
from derive.testing.givens import Conditions
from derive.testing.laws import NamedLaw
from derive.testing.references import Reference
from derive.testing.space import Floats, onto_simplex
from derive.testing.wording import assignments

POINTS = 1000
_FEWEST_POINTS = 24
_NUMBERS = 6000  # in all the points together, so that large arrays get fewer
_ATTEMPTS = 20
_MOST_UNCHECKED = 0.25


class Inputs:
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.space = reference.space
        self.formula = reference.truth.formula
        self.conditions = Conditions(self.formula, reference.truth.sizes)

    def allowed(self, points: Floats) -> NDArray[np.bool_]:
        """Whether each point satisfies the relations that were given."""
        return self.conditions.hold(self.space.columns(points), len(points))

    def usual_count(self, rng: Generator, effort: float) -> int:
        """How many points to try: fewer where a reference is costly."""
        self.reference(self.space.plain(rng, 1))  # shows whether it needs mpmath
        count = min(POINTS, max(200, _NUMBERS // max(self.space.size, 1)))
        count //= max(1, self.reference.evaluations // 6) if self.reference.certified else 25
        return max(_FEWEST_POINTS, round(effort * count))

    def spread(self, rng: Generator, count: int) -> Floats:
        """At most `count` distinct points: corners, plain draws, magnitudes and the law's draws."""
        found: dict[bytes, Floats] = {}
        for attempt in range(_ATTEMPTS):
            wanted = count if attempt and self.conditions else count - len(found)
            corners, magnitudes, own = (round(share * wanted) for share in (0.15, 0.3, 0.2))
            batch = np.concatenate([
                self.space.corners(rng, corners),
                self.space.plain(rng, wanted - corners - magnitudes - own),
                self.space.magnitudes(rng, magnitudes),
                self._own_draws(rng, own),
            ])  # fmt: skip
            batch = batch[self.allowed(batch)] + 0.0
            found |= {row.tobytes(): row for row in (rng.permutation(batch) if attempt else batch)}
            if len(found) >= count:
                break
        if not found:
            raise self.reference.truth.refusal("no point of the domains satisfies what is given")
        return np.array(list(found.values())[:count])

    def _own_draws(self, rng: Generator, count: int) -> Floats:
        """Plain points, but for an argument that has a law, which is drawn from it."""
        points = self.space.plain(rng, count)
        symbols = [argument.symbol for argument in self.formula.arguments]
        laws = [law for law in dict.fromkeys(self.formula.laws) if law.args[0] in symbols]
        for number, density in enumerate(laws):
            try:
                law = NamedLaw(self.formula, density)
            except UnusableTruth:
                continue
            position = symbols.index(density.args[0])
            place, domain = self.space.places[position], self.space.domains[position]
            share = points[number :: len(laws)]
            for point, parameters in zip(share, law.parameters(share), strict=True):
                drawn = point.copy()
                with suppress(ValueError):
                    drawn[place] = law.draw(rng, 1, parameters).ravel()
                if isinstance(domain, Simplex):
                    drawn[place] = onto_simplex(domain, drawn[place])
                if self.space.contains(drawn):
                    point[:] = drawn
        return points

    def held_in(self, dtype: Any, points: Floats) -> Floats:
        """`points` rounded to `dtype`; those that are then still distinct and allowed."""
        points = self.space.held_in(dtype, points)
        distinct = {point.tobytes(): point for point in points[self.allowed(points)]}
        return np.reshape(list(distinct.values()), (len(distinct), self.space.size))

    def require_enough(self, unchecked: Sequence[Floats], count: int) -> str:
        """Raise if too many of `count` points have no reference; otherwise say how many, if any."""
        if not unchecked:
            return ""
        where = assignments(self.formula, self.space.arguments(unchecked[0]))
        note = f"{len(unchecked)} of {count} points have no trustworthy reference, as at {where}"
        if len(unchecked) > _MOST_UNCHECKED * count:
            raise self.reference.truth.refusal(
                f"{note}; narrow the domains to where it has a value"
            )
        return note
