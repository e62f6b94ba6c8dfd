"""What every arithmetic offers."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A Python int, a scalar of one arithmetic, or an ndarray of such scalars.
Value: TypeAlias = Any
Floats: TypeAlias = NDArray[np.float64]

# The same at every precision: a matrix computed in float64 stays symmetric when given more digits.
ASYMMETRY = 1e-8


class NoBallVersion(ArithmeticError):
    """The operation has no version that bounds its own error."""


class Arithmetic(ABC):
    """Real numbers of one precision, on which `+ - * @` work natively.

    Every method broadcasts, and gives NaN outside its real domain rather than raise.
    Matrix methods take stacks of shape (..., n, n).
    """

    epsilon: float
    digits: int
    pi: Value
    e: Value
    inf: Value
    nan: Value

    def active(self) -> AbstractContextManager[object]:
        """The context in which to compute: precision is set and NumPy's warnings are off."""
        return np.errstate(all="ignore")

    @abstractmethod
    def number(self, x: int | float | str | Fraction) -> Value:
        """The scalar nearest to `x`; the string "0.1" is the decimal."""

    @abstractmethod
    def array(self, values: Any) -> Value:
        """An array of this arithmetic's scalars."""

    @abstractmethod
    def to_float(self, value: Value) -> Floats:
        """The nearest floats; a scalar gives an array of no dimensions."""

    @abstractmethod
    def divide(self, a: Value, b: Value) -> Value:
        """a/b; division by zero gives a signed infinity, and 0/0 is NaN."""

    @abstractmethod
    def power(self, a: Value, b: Value) -> Value:
        """a^b, with 0^0 = 1; a negative base needs an integer-valued exponent."""

    @abstractmethod
    def apply(self, name: str, *args: Value) -> Value:
        """The operator `OPERATORS[name]`, elementwise."""

    @abstractmethod
    def determinant(self, matrix: Value) -> Value:
        """The determinant of each matrix."""

    @abstractmethod
    def _inverse(self, matrix: Value) -> Value: ...

    @abstractmethod
    def _cholesky(self, matrix: Value) -> Value: ...

    @abstractmethod
    def _eigh(self, matrix: Value) -> tuple[Value, Value]: ...

    def add_unrounded(self, a: Value, b: Value) -> Value:
        """a + b, keeping digits beyond the precision where the arithmetic can hold them."""
        return a + b

    def inverse(self, matrix: Value) -> Value:
        """The inverse; NaN for a matrix that is singular to working precision."""
        inverse = self._inverse(matrix)
        # The condition number of the determinant, which rescaling rows or columns leaves alone.
        condition = abs(inverse * matrix.swapaxes(-1, -2)).sum(axis=(-1, -2))
        return self._nan_unless(self.to_float(condition * self.resolution) < 1 / 32, inverse)

    def cholesky(self, matrix: Value) -> Value:
        """The lower factor; NaN for a matrix that is not symmetric positive definite."""
        return self._nan_unless(self.is_symmetric(matrix), self._cholesky(matrix))

    def untested_inverse(self, matrix: Value) -> Value:
        """The inverse with no test for being nearly singular, as suits a Cholesky factor."""
        return self._inverse(matrix)

    def eigh(self, matrix: Value) -> tuple[Value, Value]:
        """Ascending eigenvalues, and eigenvectors as columns; NaN unless symmetric."""
        symmetric = self.is_symmetric(matrix)
        values, vectors = self._eigh(np.where(symmetric[..., None, None], matrix, 0))
        values = np.where(symmetric[..., None], values, self.nan)
        return values, self._nan_unless(symmetric, vectors)

    def symmetric_power(self, matrix: Value, exponent: Value) -> Value:
        """A real power of a symmetric positive definite matrix; NaN for any other."""
        values, vectors = self.eigh(matrix)
        scaled = vectors * self.power(values, exponent)[..., None, :]
        definite = values[..., 0] > values[..., -1] * self.resolution
        return self._nan_unless(definite, scaled @ vectors.swapaxes(-1, -2))

    def is_symmetric(self, matrix: Value) -> Value:
        """Whether each matrix is finite and symmetric but for rounding."""
        size = abs(matrix).max(axis=(-1, -2))
        gap = abs(matrix - matrix.swapaxes(-1, -2)).sum(axis=(-1, -2))
        return np.asarray((gap <= size * ASYMMETRY) & (size < self.inf))

    @property
    def resolution(self) -> Value:
        """`epsilon` as a scalar of this arithmetic, which cannot underflow."""
        return self.epsilon

    def _nan_unless(self, valid: Value, matrices: Value) -> Value:
        if valid is np.True_ or np.all(valid):
            return matrices
        return np.where(np.asarray(valid)[..., None, None], matrices, self.nan)
