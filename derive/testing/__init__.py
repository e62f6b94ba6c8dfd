"""Test numeric code against a formula."""

# ruff: noqa: E402 (the imports need `numeric`)

from derive.clash import require_own_numeric

require_own_numeric()

from derive.derivations.domains import Covariance, Integer, Real, Simplex, Vector
from derive.testing.errors import UncheckedPoints, UnusableTruth
from derive.testing.matching import Agreement, assert_gradient, assert_matches
from derive.testing.sampling import assert_samples

__all__ = [
    "Agreement",
    "Covariance",
    "Integer",
    "Real",
    "Simplex",
    "UncheckedPoints",
    "UnusableTruth",
    "Vector",
    "assert_gradient",
    "assert_matches",
    "assert_samples",
]
