"""What an assertion uses when its call does not say. The pytest plugin's options set these."""

import math
from dataclasses import dataclass


@dataclass
class Defaults:
    seed: int = 0
    effort: float = 1.0  # multiplies the number of points, and of draws

    def resolve(self, seed: int | None, effort: float | None) -> tuple[int, float]:
        effort = self.effort if effort is None else effort
        if not 0 < effort < math.inf:
            raise ValueError(f"effort must be positive and finite, not {effort!r}")
        return self.seed if seed is None else seed, effort


DEFAULTS = Defaults()
