"""What mpmath and Arb share: scalars that are Python objects, held in object arrays."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from numeric.arithmetic.base import Arithmetic, Floats, Value
from numeric.arithmetic.operators import OPERATORS, Operator


class Boxed(Arithmetic):
    """Lifts scalar operations to arrays, and does linear algebra by elimination."""

    _bits: int

    @abstractmethod
    def _divide(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def _power(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def _apply(self, operator: Operator, *args: Value) -> Value: ...

    @property
    def resolution(self) -> Value:
        return self.number(2) ** (1 - self._bits)

    def array(self, values: Any) -> Value:
        return np.asarray(self._map(lambda x: x, np.asarray(values, dtype=object)), dtype=object)

    def to_float(self, value: Value) -> Floats:
        return np.asarray(self.number(value) if isinstance(value, int) else value, dtype=float)

    def divide(self, a: Value, b: Value) -> Value:
        return self._map(self._divide, a, b)

    def power(self, a: Value, b: Value) -> Value:
        return self._map(self._power, a, b)

    def apply(self, name: str, *args: Value) -> Value:
        return self._map(partial(self._apply, OPERATORS[name]), *args)

    def determinant(self, matrix: Value) -> Value:
        result = np.empty(matrix.shape[:-2], dtype=object)
        for index in np.ndindex(result.shape):
            result[index] = self._eliminate(self.array(matrix[index]))
        return result[()]

    def _inverse(self, matrix: Value) -> Value:
        size = matrix.shape[-1]
        result = np.full(matrix.shape, self.nan, dtype=object)
        for index in np.ndindex(matrix.shape[:-2]):
            rows = self.array(np.hstack([matrix[index], np.eye(size, dtype=int)]))
            if self._eliminate(rows) != 0:
                result[index] = rows[:, size:]
        return result

    def _eliminate(self, rows: Value) -> Value:
        """Reduce the leading square of `rows` to the identity, in place; give its determinant."""
        determinant = self.number(1)
        for column in range(len(rows)):
            best = column + int(np.argmax(abs(rows[column:, column])))
            pivot = rows[best, column]
            if pivot == 0:
                return pivot
            determinant *= pivot if best == column else -pivot
            rows[[column, best]] = rows[[best, column]]
            unit = rows[column, column:] / pivot
            rows[:, column:] -= rows[:, column, None] * unit
            rows[column, column:] = unit
        return determinant

    def _cholesky(self, matrix: Value) -> Value:
        factor = self.array(np.zeros(matrix.shape))
        definite = np.full(matrix.shape[:-2], True)
        for j in range(matrix.shape[-1]):
            known = (factor[..., j:, :j] * factor[..., j, None, :j]).sum(axis=-1)
            column = matrix[..., j:, j] - known
            definite &= column[..., 0] > 0
            factor[..., j:, j] = self.divide(column, self.apply("sqrt", column[..., :1]))
        return self._nan_unless(definite, factor)

    def _map(self, function: Callable[..., Value], *args: Value) -> Value:
        def on_scalars(*scalars: Value) -> Value:
            return function(*map(self.number, scalars))

        if np.ndarray not in map(type, args):
            return on_scalars(*args)
        with np.errstate(all="ignore"):
            return np.frompyfunc(on_scalars, len(args), 1)(*args)
