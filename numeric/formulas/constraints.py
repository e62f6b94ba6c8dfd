"""Annotations that say what an argument may be. A violation is a ValueError that names it."""

import reprlib
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from numeric.arithmetic import FLOAT64, Value
from numeric.formulas.functions import anywhere, floor, is_finite, total
from numeric.formulas.precision import current

# Probabilities that were normalised in float64, or in float32, still count at any precision.
SUM_TOLERANCE = 1e-6
_DEFINITE = "a symmetric positive definite matrix"


def invalid(name: str, requirement: str, value: Value) -> ValueError:
    """The error for an argument that is not as required."""
    if isinstance(value, np.ndarray) and value.size > 9:
        shown = f"an array of shape {value.shape}"
    elif isinstance(value, np.ndarray | np.generic):
        shown = str(value.tolist())
    else:
        shown = reprlib.repr(value)
    return ValueError(f"{name} must be {requirement}, not {shown}")


def require(valid: Value, name: str, requirement: str, value: Value) -> None:
    """Raise unless all of `valid` holds."""
    if valid is np.True_ or valid is True or np.count_nonzero(valid) == getattr(valid, "size", 1):
        return
    if np.ndim(valid) and np.shape(valid) == np.shape(value):
        value = value[~valid][0]
    raise invalid(name, requirement, value)


def require_shape(name: str, value: Value, shape: tuple[int, ...]) -> None:
    """Raise unless `value` has this shape."""
    if getattr(value, "shape", None) != shape and np.shape(value) != shape:
        raise ValueError(f"{name} must have shape {shape}, not {np.shape(value)}")


def require_points(name: str, value: Value, shape: tuple[int, ...]) -> None:
    """Raise unless `value` is a point of this shape, or an array of such points."""
    if shape and getattr(value, "shape", ())[-len(shape) :] != shape:
        raise ValueError(f"{name} must have a shape that ends in {shape}, not {np.shape(value)}")


def require_kind(name: str, value: object, kind: type) -> None:
    """Raise unless `value` is an instance of `kind`."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not a {type(value).__name__}")


def observations(data: Value, shape: tuple[int, ...]) -> Value:
    """`data` as an array of points of this shape; it may be one point, or empty."""
    data = np.asarray(data)
    if data.size and shape not in (data.shape, data.shape[1:]):
        wanted = ", ".join(map(str, ("N", *shape)))
        raise ValueError(f"data must have shape ({wanted}), not {data.shape}")
    return data.reshape(-1, *shape)


class Constraint(NamedTuple):
    """Converts an argument to the current arithmetic, and checks it."""

    requirement: str
    holds: Callable[[Value], Value] | None = None
    dimensions: tuple[int, ...] | None = None

    def __call__(self, name: str, value: Value) -> Value:
        try:
            converted = _convert(value)
        except (TypeError, ValueError, OverflowError):
            raise invalid(name, self.requirement, value) from None
        if self.dimensions is not None and getattr(converted, "ndim", 0) not in self.dimensions:
            raise invalid(name, self.requirement, converted)
        if self.holds:
            require(self.holds(converted), name, self.requirement, converted)
        return converted


def _convert(value: Value) -> Value:
    arithmetic = current()
    if arithmetic is FLOAT64 and type(value) is np.ndarray and value.dtype.char == "d":
        return value if value.ndim else value[()]
    if arithmetic is FLOAT64 and isinstance(value, (float, int)):
        return np.float64(value)
    if value is None or np.iscomplexobj(value):
        raise TypeError
    return arithmetic.array(value)[()]


def _is_positive(x: Value) -> Value:
    return (x > 0) & (x < np.inf)


def _is_count(x: Value) -> Value:
    return (x < np.inf) & (x == floor(abs(x)))


def _is_filled(x: Value) -> Value:
    return x.size > 0 and is_finite(x)


def _is_square(x: Value) -> Value:
    return x.shape[0] == x.shape[1] and _is_filled(x)


def _factor(x: Value) -> Value | None:
    factor = current().cholesky(x) if x.shape[0] == x.shape[1] > 0 else None
    return factor if factor is not None and factor[0, 0] > 0 else None


def _is_definite(x: Value) -> bool:
    return _factor(x) is not None


def checked_factor(name: str, matrix: Value) -> Value:
    """The Cholesky factor of a `ToFactor` parameter, whose existence is the check."""
    factor = _factor(matrix)
    require(factor is not None, name, _DEFINITE, matrix)
    return factor


def _is_simplex(x: Value) -> Value:
    return not anywhere(x < 0) and abs(total(x) - 1) < SUM_TOLERANCE


def _is_spread(x: Value) -> Value:
    return _is_definite(x) if np.ndim(x) == 2 else _is_positive(x)


def check(constraint: Any, name: str, value: Value) -> Value:
    """Apply one of the annotations below to a value that is not itself an argument."""
    return constraint.__metadata__[0](name, value)


def optional(constraint: Any) -> Callable[[str, Value], Value]:
    """The check of one of the annotations below, which lets None through."""
    return lambda name, value: None if value is None else check(constraint, name, value)


def whole_number(name: str, value: Value) -> int:
    """A positive Python int, for sizes and numbers of steps."""
    count = Constraint("a positive integer", lambda x: _is_count(x) & (x > 0), (0,))
    return int(count(name, value))


# Where a function is evaluated: infinities are allowed, and NaN gives NaN.
Points: TypeAlias = Annotated[Value, Constraint("real")]
Real: TypeAlias = Annotated[Value, Constraint("real and finite", is_finite)]
Positive: TypeAlias = Annotated[Value, Constraint("positive and finite", _is_positive)]
NonNegative: TypeAlias = Annotated[
    Value, Constraint("non-negative and finite", lambda x: (x >= 0) & (x < np.inf))
]
Probability: TypeAlias = Annotated[Value, Constraint("in [0, 1]", lambda x: (x >= 0) & (x <= 1))]
Count: TypeAlias = Annotated[Value, Constraint("a non-negative integer", _is_count)]
Size: TypeAlias = Annotated[int, whole_number]
PositiveNumber: TypeAlias = Annotated[Value, Constraint("one positive number", _is_positive, (0,))]
Vector: TypeAlias = Annotated[Value, Constraint("a vector of finite numbers", _is_filled, (1,))]
PositiveVector: TypeAlias = Annotated[
    Value, Constraint("a vector of positive numbers", lambda x: x.size and _is_positive(x), (1,))
]
Simplex: TypeAlias = Annotated[
    Value, Constraint("a vector of probabilities that sum to 1", _is_simplex, (1,))
]
Matrix: TypeAlias = Annotated[Value, Constraint("a matrix of finite numbers", _is_filled, (2,))]
Square: TypeAlias = Annotated[Value, Constraint("a finite square matrix", _is_square, (2,))]
Definite: TypeAlias = Annotated[Value, Constraint(_DEFINITE, _is_definite, (2,))]
# The same, for a model that keeps the `checked_factor` rather than compute it twice.
ToFactor: TypeAlias = Annotated[Value, Constraint(_DEFINITE, None, (2,))]
# A variance or a precision, in one dimension or in several.
Spread: TypeAlias = Annotated[
    Value, Constraint("positive, or a symmetric positive definite matrix", _is_spread, (0, 1, 2))
]
Data: TypeAlias = Annotated[
    Value, Constraint("one or more finite points, of shape (N,) or (N, D)", _is_filled, (1, 2))
]
