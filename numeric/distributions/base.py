"""What every distribution offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeAlias

import numpy as np

from numeric.arithmetic import Value
from numeric.formulas.constraints import Points, invalid, require_points
from numeric.formulas.functions import anywhere, array, exp, where
from numeric.formulas.precision import Model, formula
from numeric.samplers import Shape

Seed: TypeAlias = int | np.random.Generator | None


class Law(Model):
    """A model whose fields are, in order, the parameters of its sampler."""

    _sampler: ClassVar[Callable[..., Value]]

    def _validate(self) -> None:
        """The rule for parameters that act elementwise: they broadcast together."""
        shape: tuple[int, ...] = ()
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                try:
                    shape = np.broadcast_shapes(shape, value.shape) if shape else value.shape
                except ValueError:
                    raise invalid(name, f"of a shape that broadcasts with {shape}", value) from None

    def sample(self, rng: Seed = None, size: Shape = ()) -> Value:
        """Draws in float64, from a generator or a seed. Their shape begins with `size`."""
        return type(self)._sampler(np.random.default_rng(rng), size, *self.parameters())

    def _sample_elementwise(self, sampler: Callable[..., Value], rng: Seed, size: Shape) -> Value:
        """For a sampler that would take a table of variances for one covariance matrix."""
        parameters = np.broadcast_arrays(*self.parameters())
        draws = sampler(np.random.default_rng(rng), size, *map(np.ravel, parameters))
        return draws.reshape(draws.shape[:-1] + parameters[0].shape)[()]


class Distribution(Law, ABC):
    """A density or mass function: a constant, times a kernel, on a support."""

    @property
    def event_shape(self) -> tuple[int, ...]:
        """The shape of one point."""
        return ()

    @formula
    def log_density(self, x: Points) -> Value:
        """The log density, or log mass, at each point: -inf outside the support."""
        return self._log_density(x)

    @formula
    def density(self, x: Points) -> Value:
        """The density, or mass, at each point."""
        return exp(self._log_density(x))

    @formula
    def log_likelihood(self, data: Points) -> Value:
        """The log density of independent points, which lie along the first axis."""
        values = self._log_density(data)
        return array(values.sum(axis=0)) if np.ndim(values) else values

    @formula
    def likelihood(self, data: Points) -> Value:
        """The density of independent points, which lie along the first axis."""
        return exp(self.log_likelihood(data))

    @formula
    def log_normaliser(self) -> Value:
        """ln of the constant factor in the density."""
        return self._log_constant()

    def _log_density(self, x: Value) -> Value:
        shape = self.event_shape
        require_points("x", x, shape)
        if "_constant" not in vars(self):
            self._keep("_constant", self._log_constant())
        excluded = self._excludes(x)
        values = self._log_kernel(x) + vars(self)["_constant"]
        if excluded is not False:
            values = where(excluded, -np.inf, values)
        if shape and anywhere(values != values):
            # An infinite coordinate becomes NaN in a matrix product.
            infinite = (abs(x) == np.inf).any(axis=tuple(range(-len(shape), 0)))
            return where(infinite, -np.inf, values)
        return values

    def _log_constant(self) -> Value:
        return array(0)

    @abstractmethod
    def _log_kernel(self, x: Value) -> Value: ...

    def _excludes(self, x: Value) -> Value:
        """Where x lies outside the support. NaN does not, so that it comes back as NaN."""
        return False
