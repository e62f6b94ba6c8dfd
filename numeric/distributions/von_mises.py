"""The von Mises distribution of an angle."""

from dataclasses import dataclass
from typing import Self

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Distribution
from numeric.formulas.constraints import NonNegative, Positive, Real, Vector, require_shape
from numeric.formulas.functions import atan2, length, log, log_two_pi, scaled_besseli, sin
from numeric.formulas.precision import formula
from numeric.special import bessel_ratio, log_bessel_i0


@dataclass(frozen=True, eq=False)
class VonMises(Distribution):
    """Density proportional to exp(m cos(x - theta0)), on any interval of length 2π."""

    theta0: Real
    m: NonNegative
    _sampler = samplers.von_mises

    @classmethod
    @formula
    def from_gaussian(cls, mu: Vector, sigma2: Positive) -> Self:
        """A planar Gaussian of covariance `sigma2` I, conditioned on the unit circle."""
        require_shape("mu", mu, (2,))
        return cls(atan2(mu[1], mu[0]), length(mu) / sigma2)

    @formula
    def log_normaliser(self) -> Value:
        """-ln(2π I_0(m))."""
        return -log_two_pi() - log_bessel_i0(self.m)

    # The factor e^m moves from the kernel to the constant, so that neither overflows.
    def _log_constant(self) -> Value:
        return -log_two_pi() - log(scaled_besseli(0, self.m))

    def _log_kernel(self, x: Value) -> Value:
        return sin((x - self.theta0) / 2) ** 2 * (-2 * self.m)

    def mean(self) -> Value:
        """The mean direction."""
        return self.theta0

    def mode(self) -> Value:
        return self.theta0

    @formula
    def mean_resultant_length(self) -> Value:
        """E[cos(x - theta0)]."""
        return bessel_ratio(self.m)

    @formula
    def circular_variance(self) -> Value:
        """1 - E[cos(x - theta0)]."""
        return 1 - bessel_ratio(self.m)

    @formula
    def entropy(self) -> Value:
        return self.m * self.circular_variance() - self._log_constant()
