"""One interface to three arithmetics: float64, mpmath at any precision, and Arb's balls."""

from numeric.arithmetic.balls import Balls
from numeric.arithmetic.base import Arithmetic, NoBallVersion, Value
from numeric.arithmetic.float64 import FLOAT64
from numeric.arithmetic.multiprecision import Multiprecision
from numeric.arithmetic.operators import OPERATORS

__all__ = [
    "FLOAT64",
    "OPERATORS",
    "Arithmetic",
    "Balls",
    "Multiprecision",
    "NoBallVersion",
    "Value",
]
