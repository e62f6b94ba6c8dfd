"""Joint distributions of a Gaussian's mean and precision. A point is the pair of the two."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from numeric import samplers
from numeric.arithmetic import Value
from numeric.distributions.base import Law
from numeric.distributions.gamma import Gamma, Wishart
from numeric.distributions.student import MultivariateStudentT, StudentT
from numeric.formulas.constraints import (
    Definite,
    Points,
    Positive,
    PositiveNumber,
    Real,
    Vector,
    require,
    require_points,
    require_shape,
)
from numeric.formulas.functions import (
    dot,
    exp,
    log,
    log_determinant,
    log_two_pi,
    where,
)
from numeric.formulas.precision import formula


@dataclass(frozen=True, eq=False)
class NormalGamma(Law):
    """The precision is Gamma(a, b), and given it the mean is N(mu0, 1/(beta precision))."""

    mu0: Real
    beta: Positive
    a: Positive
    b: Positive
    _sampler = samplers.normal_gamma

    @classmethod
    @formula
    def from_kernel(cls, beta: Positive, c: Real, d: Real) -> Self:
        """The law proportional to (λ^(1/2) e^(-λμ²/2))^beta e^(cλμ - dλ)."""
        rate = d - c * c / (2 * beta)
        require(rate > 0, "d", "greater than c^2/(2 beta)", d)
        return cls(c / beta, beta, (1 + beta) / 2, rate)

    @formula
    def log_density(self, mu: Points, precision: Points) -> Value:
        """The joint log density; -inf unless the precision is positive."""
        weight = precision * self.beta
        given = (log(weight) - log_two_pi() - weight * (mu - self.mu0) ** 2) / 2
        joint = given + self.precision_marginal().log_density(precision)
        return where((precision <= 0) | (precision == np.inf), -np.inf, joint)

    @formula
    def density(self, mu: Points, precision: Points) -> Value:
        return exp(self.log_density(mu, precision))

    @formula
    def precision_marginal(self) -> Gamma:
        return Gamma(self.a, self.b)

    @formula
    def mean_marginal(self) -> StudentT:
        return StudentT.from_gamma(self.mu0, self.a, self.b / self.beta)

    @formula
    def predictive(self) -> StudentT:
        """The distribution of a new Gaussian observation."""
        return StudentT.from_gamma(self.mu0, self.a, self.b * (1 + 1 / self.beta))

    def mean(self) -> tuple[Value, Value]:
        return self.mean_marginal().mean(), self.precision_marginal().mean()

    def variance(self) -> tuple[Value, Value]:
        return self.mean_marginal().variance(), self.precision_marginal().variance()


@dataclass(frozen=True, eq=False)
class NormalWishart(Law):
    """The precision is Wishart(scale, nu), and given it the mean is N(mu0, (beta precision)^-1)."""

    mu0: Vector
    beta: PositiveNumber
    scale: Definite
    nu: PositiveNumber
    _sampler = samplers.normal_wishart

    def _validate(self) -> None:
        require_shape("scale", self.scale, (len(self.mu0), len(self.mu0)))
        self.precision_marginal()  # checks nu

    @formula
    def log_density(self, mu: Points, precision: Points) -> Value:
        """The joint log density; -inf unless the precision is positive definite."""
        require_points("mu", mu, self.mu0.shape)
        require_points("precision", precision, self.scale.shape)
        marginal = self.precision_marginal().log_density(precision)
        offset = mu - self.mu0
        distance = dot(offset, (precision @ offset[..., None])[..., 0])
        log_size = log_determinant(precision) + len(self.mu0) * (log(self.beta) - log_two_pi())
        return where(marginal == -np.inf, -np.inf, marginal + (log_size - distance * self.beta) / 2)

    @formula
    def density(self, mu: Points, precision: Points) -> Value:
        return exp(self.log_density(mu, precision))

    @formula
    def precision_marginal(self) -> Wishart:
        return Wishart(self.scale, self.nu)

    @formula
    def mean_marginal(self) -> MultivariateStudentT:
        return self._student(self.beta)

    @formula
    def predictive(self) -> MultivariateStudentT:
        """The distribution of a new Gaussian observation."""
        return self._student(self.beta / (1 + self.beta))

    def _student(self, weight: Value) -> MultivariateStudentT:
        nu = self.nu + 1 - len(self.mu0)
        return MultivariateStudentT(self.mu0, self.scale * (nu * weight), nu)

    def mean(self) -> tuple[Value, Value]:
        return self.mean_marginal().mean(), self.precision_marginal().mean()
