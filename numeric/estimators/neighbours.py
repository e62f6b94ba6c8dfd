"""Nearest-neighbour estimates of a density and of a class, by Euclidean distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from numeric.arithmetic import FLOAT64, Value
from numeric.estimators.density import as_rows
from numeric.formulas.constraints import Data, Probability, Real, Size, require, require_shape
from numeric.formulas.functions import array, exp, length, log
from numeric.formulas.precision import Model, formula
from numeric.special import log_ball_volume


class _Neighbourhood(Model):
    data: Value
    k: int

    def _validate(self) -> None:
        require(self.k <= len(self.data), "k", f"at most the {len(self.data)} points", self.k)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.data.reshape(len(self.data), -1))

    def _nearest(self, x: Value) -> tuple[Value, Value]:
        """The distances and indices of the k nearest points, nearest first, on a last axis."""
        queries, points, shape = as_rows(x, self.data)
        if self.arithmetic is FLOAT64:
            distances, indices = self._tree.query(queries, self.k)
        else:
            every = length(queries[:, None] - points)
            indices = np.argsort(every, axis=1, kind="stable")[:, : self.k]
            distances = np.take_along_axis(every, indices, axis=1)
        return distances.reshape(*shape, self.k), indices.reshape(*shape, self.k)


@dataclass(frozen=True, eq=False)
class NeighbourDensity(_Neighbourhood):
    """k/(N V), for V the smallest ball that holds k points. Its integral is infinite."""

    data: Data
    k: Size

    @formula
    def log_density(self, x: Real) -> Value:
        """The log of the estimate at each point; inf where k points coincide with it."""
        radius = self._nearest(x)[0][..., -1]
        fraction = array(self.k) / len(self.data)
        return log(fraction) - log_ball_volume(radius, self.data.size // len(self.data))

    @formula
    def density(self, x: Real) -> Value:
        """The estimate at each point."""
        return exp(self.log_density(x))


@dataclass(frozen=True, eq=False)
class NeighbourClassifier(_Neighbourhood):
    """Classifies by a vote of the k nearest points. Labels may be anything that sorts."""

    data: Data
    labels: Annotated[Value, lambda _, labels: np.asarray(labels)]
    k: Size = 1

    def _validate(self) -> None:
        super()._validate()
        require_shape("labels", self.labels, (len(self.data),))

    @cached_property
    def classes(self) -> Value:
        """The distinct labels, sorted."""
        return np.unique(self.labels)

    def _ballots(self, x: Value) -> Value:
        """Whether each neighbour (second axis from the end) is in each class (last axis)."""
        return self.labels[self._nearest(x)[1]][..., None] == self.classes

    @formula
    def posterior(self, x: Real) -> Value:
        """The fraction of the neighbours in each of `classes`, along a last axis."""
        return array(self._ballots(x).sum(axis=-2)) / self.k

    @formula
    def classify(self, x: Real) -> Value:
        """The commonest label among the neighbours; of those that tie, the one that is nearest."""
        ballots = self._ballots(x)
        scores = ballots.sum(axis=-2) * self.k - ballots.argmax(axis=-2)
        return self.classes[scores.argmax(axis=-1)]


@formula
def cover_hart_bound(bayes_error: Probability, classes: Size) -> Value:
    """The most that the nearest-neighbour rule's error can tend to, as the data grow."""
    require(classes > 1, "classes", "at least 2", classes)
    chance = array(classes - 1) / classes
    require(bayes_error <= chance, "bayes_error", "at most 1 - 1/classes", bayes_error)
    return bayes_error * (2 - bayes_error / chance)
