"""Which arithmetic a formula runs in, and the conversion of its arguments to that arithmetic."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from functools import cache, lru_cache, wraps
from threading import get_ident
from typing import Any, ParamSpec, Self, TypeVar

import numpy as np

from numeric.arithmetic import FLOAT64, Arithmetic, Multiprecision, Value

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Check = Callable[[str, Value], Value]

_CURRENT: ContextVar[Arithmetic | None] = ContextVar("arithmetic", default=None)
_PLAIN = frozenset({int, float, np.float64, str, bool})


def current() -> Arithmetic:
    """The arithmetic of the formula or `precision` block that is running."""
    return _CURRENT.get() or FLOAT64


@contextmanager
def precision(digits: int | Arithmetic) -> Iterator[Arithmetic]:
    """Compute to this many digits, or in this arithmetic, within the block and this thread."""
    arithmetic = digits if isinstance(digits, Arithmetic) else _of_digits(digits, get_ident())
    token = _CURRENT.set(arithmetic)
    try:
        with arithmetic.active():
            yield arithmetic
    finally:
        _CURRENT.reset(token)


@lru_cache(maxsize=16)
def _of_digits(digits: int, thread: int) -> Arithmetic:
    """One for each thread, since mpmath changes a context's precision while it works."""
    return Multiprecision(digits)


def _most_precise(values: Iterable[Any]) -> Arithmetic:
    best = FLOAT64
    for value in values:
        kind = type(value)
        if kind not in _PLAIN and (kind is not np.ndarray or value.dtype.hasobject):
            found = _arithmetic_of(value)
            if found is not FLOAT64 and (best is FLOAT64 or found.digits > best.digits):
                best = found
    return best


def _arithmetic_of(value: Any) -> Arithmetic:
    if isinstance(value, Model):
        return value.arithmetic
    if isinstance(value, np.ndarray):
        return _most_precise(value.flat) if value.dtype.hasobject else FLOAT64
    if isinstance(value, list | tuple):
        return _most_precise(value)
    if hasattr(value, "_mpf_"):
        own: Arithmetic | None = getattr(value.context, "arithmetic", None)
        return own or _of_digits(value.context.dps, get_ident())
    return FLOAT64


def _check_of(annotation: Any) -> Check | None:
    check: Check | None = getattr(annotation, "__metadata__", [None])[0]
    return check


def _run(arithmetic: Arithmetic, function: Callable[..., Result], *args: Any) -> Result:
    """`with precision(arithmetic)`, at half the cost, which matters on a single point."""
    token = _CURRENT.set(arithmetic)
    try:
        with arithmetic.active():
            return function(*args)
    finally:
        _CURRENT.reset(token)


def formula(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run in the arithmetic of the enclosing block, or else of the most precise argument.

    An argument annotated with a constraint is converted and checked, and a model is converted.
    """
    parameters = inspect.signature(function).parameters
    checks = {name: _check_of(p.annotation) for name, p in parameters.items()}

    def prepare(name: str, value: Any) -> Any:
        if check := checks.get(name):
            return check(name, value)
        return value.converted() if isinstance(value, Model) else value

    def call(args: tuple[Any, ...], options: dict[str, Any]) -> Result:
        if options:
            options = {name: prepare(name, value) for name, value in options.items()}
        elif len(args) <= len(checks):
            return function(*map(prepare, checks, args), **options)
        surplus = args[len(checks) :]  # passed on, for Python to refuse
        return function(*map(prepare, checks, args), *surplus, **options)

    @wraps(function)
    def wrapper(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        if _CURRENT.get():
            return call(args, options)
        values = (*args, *options.values()) if options else args
        return _run(_most_precise(values), call, args, options)

    return wrapper


def in_float64(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `formula`, but in float64 whatever the arguments and the enclosing block."""
    checked = formula(function)

    @wraps(function)
    def wrapper(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        return _run(FLOAT64, lambda: checked(*args, **options))

    return wrapper


@dataclass(frozen=True, eq=False)
class Model:
    """An immutable dataclass whose fields are converted and checked like a formula's arguments."""

    arithmetic: Arithmetic = field(init=False, repr=False)  # in which the parameters are held

    def __post_init__(self) -> None:
        _run(_CURRENT.get() or _most_precise(vars(self).values()), self._prepare)

    def converted(self) -> Self:
        """This model in the current arithmetic."""
        if self.arithmetic is current():
            return self
        return type(self)(*self.parameters())

    def parameters(self) -> tuple[Any, ...]:
        """The fields, in the order of the constructor."""
        return tuple(getattr(self, entry.name) for entry in fields(self) if entry.init)

    def _prepare(self) -> None:
        state = vars(self)
        model: type = type(self)
        for name, check in _field_checks(model):
            value = state[name]
            if check:
                state[name] = _frozen(check(name, value))
            elif isinstance(value, Model):
                state[name] = value.converted()
        state["arithmetic"] = current()
        self._validate()

    def _keep(self, name: str, value: Value) -> None:
        """Store something that `_validate` derived from the parameters."""
        vars(self)[name] = value

    def _validate(self) -> None:
        """Raise ValueError if parameters that are each valid do not fit together."""


def _frozen(value: Value) -> Value:
    """A read-only copy, or a parameter could change behind its cached normaliser."""
    if isinstance(value, np.ndarray):
        value = value.copy()
        value.setflags(write=False)
    return value


@cache
def _field_checks(model: Any) -> list[tuple[str, Check | None]]:
    return [(entry.name, _check_of(entry.type)) for entry in fields(model) if entry.init]
