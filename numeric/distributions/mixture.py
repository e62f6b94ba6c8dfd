"""Finite mixtures of any distributions that share a shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Distribution, Seed
from numeric.distributions.von_mises import VonMises
from numeric.formulas.constraints import Points, Simplex, require, require_shape
from numeric.formulas.functions import atan2, cos, log, log_sum_exp, sin, where
from numeric.formulas.precision import formula
from numeric.special import softmax


def _alike(name: str, components: Any) -> tuple[Distribution, ...]:
    valid = (
        isinstance(components, Sequence)
        and all(isinstance(part, Distribution) for part in components)
        and len({part.event_shape for part in components}) == 1
    )
    require(valid, name, "a list of distributions over points of one shape", components)
    return tuple(part.converted() for part in components)


@dataclass(frozen=True, eq=False)
class Mixture(Distribution):
    """A draw from `components[k]` with probability `weights[k]`."""

    weights: Simplex
    components: Annotated[Sequence[Any], _alike]

    def _validate(self) -> None:
        require_shape("weights", self.weights, (len(self.components),))

    @property
    def event_shape(self) -> tuple[int, ...]:
        return tuple(self.components[0].event_shape)

    def _log_kernel(self, x: Value) -> Value:
        return log_sum_exp(self._log_joint(x))

    def _log_joint(self, x: Value) -> Value:
        pairs = zip(self.weights, self.components, strict=True)
        return np.array([where(w == 0, -np.inf, part.log_density(x) + log(w)) for w, part in pairs])

    @formula
    def log_joint(self, x: Points) -> Value:
        """ln p(x, k), with k along a new last axis."""
        return np.moveaxis(self._log_joint(x), 0, -1)

    @formula
    def responsibilities(self, x: Points) -> Value:
        """p(k | x), with k along a new last axis; right even where every density underflows."""
        return softmax(self.log_joint(x))

    def sample(self, rng: Seed = None, size: samplers.Shape = ()) -> Value:
        return self.sample_with_labels(rng, size)[0]

    def sample_with_labels(
        self, rng: Seed = None, size: samplers.Shape = ()
    ) -> tuple[Value, Value]:
        """Draws, and the index of the component that each came from."""
        generator = np.random.default_rng(rng)
        labels = np.asarray(samplers.category(generator, size, self.weights))
        draws = np.empty(labels.shape + self.event_shape)
        for k, part in enumerate(self.components):
            draws[labels == k] = part.sample(generator, int((labels == k).sum()))
        return draws[()], labels[()]

    def _weighted(self, values: Sequence[Value]) -> Value:
        return sum(value * w for w, value in zip(self.weights, values, strict=True) if w > 0)

    @formula
    def mean(self) -> Value:
        """The mean; for von Mises components, the mean direction."""
        parts = self.components
        if not all(isinstance(part, VonMises) for part in parts):
            return self._weighted([part.mean() for part in parts])
        sine, cosine = (
            self._weighted([wave(part.theta0) * part.mean_resultant_length() for part in parts])
            for wave in (sin, cos)
        )
        return atan2(sine, cosine)

    @formula
    def variance(self) -> Value:
        """The variance, for components on the line."""
        mean = self.mean()
        return self._weighted([p.variance() + (p.mean() - mean) ** 2 for p in self.components])

    @formula
    def covariance(self) -> Value:
        """The covariance, for components that are vectors."""
        within = self._weighted([part.covariance() for part in self.components])
        offsets = np.array([part.mean() for part in self.components]) - self.mean()
        return within + self._weighted([np.outer(offset, offset) for offset in offsets])
