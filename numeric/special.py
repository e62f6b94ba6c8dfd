"""The special functions of the chapter."""

import numpy as np

from numeric.arithmetic import Value
from numeric.formulas.constraints import (
    Points,
    Positive,
    Probability,
    Real,
    Simplex,
    Size,
    require,
)
from numeric.formulas.functions import (
    anywhere,
    array,
    divide,
    exp,
    log,
    log1p,
    log_sum_exp,
    loggamma,
    maximum,
    pi,
    scaled_besseli,
    where,
)
from numeric.formulas.precision import current, formula

# Stirling's series for ln Γ(x) has the terms (numerator/denominator)/x^(2k - 1).
_STIRLING = ((1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360360), (1, 156))


@formula
def gamma_function(x: Points) -> Value:
    """Γ(x); NaN at its poles."""
    return current().apply("gamma", x)


@formula
def beta_function(a: Positive, b: Positive) -> Value:
    """Γ(a) Γ(b)/Γ(a + b)."""
    return exp(log_beta(a, b))


@formula
def log_beta_function(a: Positive, b: Positive) -> Value:
    """ln B(a, b), accurate even when one argument dwarfs the other."""
    return log_beta(a, b)


def log_beta(a: Value, b: Value) -> Value:
    """`log_beta_function` for arguments that are already checked."""
    small = current().apply("minimum", a, b)
    return loggamma(small) - log_rising(maximum(a, b), small)


def log_rising(x: Value, step: Value) -> Value:
    """ln Γ(x + step) - ln Γ(x) for step >= 0, without subtracting two huge numbers."""
    plain = loggamma(x + step) - loggamma(x)
    large = x > 10.0 ** min(300, current().digits / (2 * len(_STIRLING)))
    if not anywhere(large):
        return plain
    leading = (x - 0.5) * log1p(step / x) + step * (log(x + step) - 1)
    return where(large, leading + _stirling(x + step) - _stirling(x), plain)


def _stirling(x: Value) -> Value:
    inverse, total = 1 / x, 0
    for numerator, denominator in reversed(_STIRLING):
        total = total * inverse * inverse + current().number(numerator) / denominator
    return total * inverse


@formula
def log_multivariate_gamma(a: Real, dimension: Size) -> Value:
    """ln of π^(D(D - 1)/4) Π_i Γ(a + (1 - i)/2)."""
    require(2 * a > dimension - 1, "a", "greater than (dimension - 1)/2", a)
    return log_gamma_product(a, dimension)


def log_gamma_product(a: Value, dimension: int) -> Value:
    """`log_multivariate_gamma` for arguments that are already checked."""
    terms = sum([loggamma(a - i / 2) for i in range(dimension)])
    return terms + log(pi()) * (dimension * (dimension - 1) / 4)


@formula
def bessel_i(order: Real, m: Real) -> Value:
    """The modified Bessel function of the first kind, I_order(m)."""
    return current().apply("besseli", order, m)


@formula
def log_bessel_i0(m: Real) -> Value:
    """ln I_0(m), also where I_0 overflows or rounds to 1."""
    scaled, small = log(scaled_besseli(0, m)) + abs(m), abs(m) < 1
    if not anywhere(small):
        return scaled
    excess = 0  # I_0 - 1, by its power series
    for k in range(current().digits // 2 + 4, 0, -1):
        excess = (1 + excess) * (m / (2 * k)) ** 2
    return where(small, log1p(excess), scaled)


@formula
def bessel_ratio(m: Real) -> Value:
    """I_1(m)/I_0(m), also where both overflow."""
    return scaled_besseli(1, m) / scaled_besseli(0, m)


@formula
def sigmoid(eta: Points) -> Value:
    """1/(1 + e^-eta)."""
    return current().apply("sigmoid", eta)


@formula
def softplus(eta: Points) -> Value:
    """ln(1 + e^eta)."""
    return maximum(eta, 0) + log1p(exp(-abs(eta)))


@formula
def logit(mu: Probability) -> Value:
    """ln(mu/(1 - mu)), the inverse of `sigmoid`."""
    # Near one half the ratio is near 1, and its logarithm would lose the digits of 2 mu - 1.
    central = log1p(divide(2 * mu - 1, 1 - mu))
    return where(mu < 0.25, log(mu) - log1p(-mu), central)


@formula
def softmax(eta: Points) -> Value:
    """e^eta_k/Σ_j e^eta_j over the last axis."""
    _require_vectors(eta)
    weights = exp(eta - eta.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


@formula
def reference_softmax(eta: Points) -> Value:
    """All M probabilities from M - 1 log odds against the last category."""
    _require_vectors(eta)
    return softmax(np.concatenate([eta, array(np.zeros((*eta.shape[:-1], 1)))], axis=-1))


@formula
def reference_log_partition(eta: Points) -> Value:
    """ln(1 + Σ_k e^eta_k) over the last axis."""
    _require_vectors(eta)
    return softplus(log_sum_exp(np.moveaxis(eta, -1, 0)))


def _require_vectors(eta: Value) -> None:
    require(np.ndim(eta) > 0 and eta.shape[-1] > 0, "eta", "a vector, or an array of vectors", eta)


@formula
def reference_logits(mu: Simplex) -> Value:
    """The M - 1 log odds ln(mu_k/mu_M): the inverse of `reference_softmax`."""
    require(mu[-1] > 0, "mu", "positive in its last entry", mu)
    return log(mu[:-1] / mu[-1])


@formula
def log_ball_volume(radius: Points, dimension: Size) -> Value:
    """ln of the volume of a Euclidean ball."""
    require(np.logical_not(radius < 0), "radius", "non-negative", radius)
    half = array(dimension) / 2
    return dimension * log(radius) + half * log(pi()) - loggamma(half + 1)
