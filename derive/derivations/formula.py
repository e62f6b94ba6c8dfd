"""A result's formula as a function of its parameters."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from derive.context.dimensions import Dim, Length, is_off_diagonal
from derive.context.domains import Domain as Range
from derive.context.domains import Family, family
from derive.derivations.arguments import as_plain, ranges_of, setting_for, symbols_of
from derive.derivations.citations import holds
from derive.derivations.domains import Covariance, Domain, Integer, Real, Simplex, Vector
from derive.derivations.high_precision import DIGITS, arithmetic_of
from derive.derivations.result import Result
from derive.derivations.worksheet import identifier, worksheet_of
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Model, Style
from derive.evaluation.values import NotEvaluable, Slot, Value
from derive.expression.substitution import substitute
from derive.expression.tree import Node, Op
from derive.tex.printer import to_tex

_LARGEST = 100  # of a parameter that has no bound of its own
_EDGE = 0.01  # how near a parameter comes to an end that it may not reach
_COUPLING = 0.03  # an off-diagonal block this small leaves a partitioned covariance definite
_MOST_WORK = 10**9


class Formula:
    """The parameters are its free symbols. A family such as the x_n is one, with n first."""

    def __init__(self, result: Result) -> None:
        if result.main is None:
            raise ValueError(f"{result.id} is a limit theorem, and has no formula")
        self.result, self.claim = result, result.main
        self.sheet = worksheet_of(result)
        tree = self.sheet.formula(self.claim)
        self.tree = _upper_blocks(tree, self.sheet.setting(self.claim, [tree]).domain)
        self._symbols = self._ordered_symbols()
        # An identity matrix in a condition has a size only in a setting that has seen it.
        shaped = [condition for condition in self.sheet.conditions if condition.has(Op.SPECIAL)]
        self.setting = setting_for(self.sheet, self.claim, self._symbols, shaped)

    @property
    def tex(self) -> str:
        is_as_written = self.tree == self.sheet.sides(self.claim)[-1]
        return self.claim.formula if is_as_written else to_tex(self.tree)

    @property
    def sympy(self) -> Any:
        from derive.symbolic.conversion import to_sympy

        return to_sympy(self.tree, self.setting)

    def _ordered_symbols(self) -> list[Node]:
        """A density's variables, then the implementation's arguments, then the rest."""
        claim, sheet = self.claim, self.sheet
        present = {family(symbol) for symbol in self.tree.free}
        point = map(sheet.read, claim.variables)
        implemented = symbols_of(sheet, claim.numeric or claim.distribution)
        parts = (node for symbol in implemented for node in sheet.expand(symbol).walk())
        candidates = [*point, *parts, *sheet.symbols.values(), *self.tree.walk()]
        found: dict[object, Node] = {}
        for symbol in candidates:
            if symbol.op is Op.SYMBOL and family(symbol) in present:
                # The first of a family such as the x_n may be a parameter of its own.
                found.setdefault(symbol if _is_numbered(symbol) else family(symbol), symbol)
        return [s for s in found.values() if not _is_numbered(s) or s in self.tree.free]

    def _axes(self, symbol: Node) -> list[Dim]:
        shapes = self.setting.shapes
        runs: list[Length] = [
            shapes.sized(size) if size else shapes.range_of(index.name)
            for index, size in ranges_of(self.sheet, symbol)
        ]
        return [dim.root for dim in (*runs, *shapes.symbols.get(symbol.key, ())) if dim]

    @cached_property
    def parameters(self) -> list[Node]:
        """Not the sizes that the lengths of the others give."""
        return [symbol for symbol in self._symbols if family(symbol) not in self._sizes()]

    @cached_property
    def domains(self) -> dict[str, Domain]:
        model, chosen = Model(self.setting, Style()), self.result.ranges
        return {
            (name := _name(symbol)): chosen.get(name) or self._domain(symbol, model)
            for symbol in self.parameters
        }

    def _domain(self, symbol: Node, model: Model) -> Domain:
        allowed = self.setting.domain(family(symbol))
        lengths = [model.length(dim) for dim in self._axes(symbol)]
        if allowed.kind == "index":
            return Integer(1, model.length(self.setting.shapes.range_of(symbol.name)))
        domain = _bounded(allowed)
        if _is_coupling(symbol, allowed):
            domain = Real(-_COUPLING, _COUPLING)
        elif allowed.kind in ("definite", "symmetric") and len(lengths) > 1:
            domain, lengths = Covariance(lengths[-1]), lengths[:-2]
        elif allowed.kind == "simplex" and lengths:
            domain = Simplex(lengths.pop())
        for length in reversed(lengths):
            domain = Vector(length, domain)
        return domain

    def __call__(self, *values: Any, **named: Any) -> Any:
        names = [identifier(symbol) for symbol in self.parameters]
        if len(values) > len(names) or sorted(names[len(values) :]) != sorted(named):
            raise TypeError(f"{self.result.id} takes the parameters {', '.join(names)}")
        given = [*values, *(named[name] for name in names[len(values) :])]
        arrays = [np.asarray(value, dtype=float) for value in given]
        value, is_exact = self._value(arrays, DIGITS)
        if not is_exact and not np.allclose(value, self._value(arrays, 2 * DIGITS)[0], 1e-13, 0):
            raise NotEvaluable(f"the quadrature for {self.result.id} does not settle here")
        return value if value.ndim else float(value)

    def _value(self, arrays: list[Value], digits: int) -> tuple[Value, bool]:
        """In mpmath, since a formula as written may overflow or cancel where its value does not."""
        model = Model(self.setting, Style(), self._lengths(arrays))
        mode = Mode(exact=True, level=1 + digits // DIGITS)
        evaluate = Evaluator(model, arithmetic_of(digits), mode, _MOST_WORK)
        pairs = zip(self.parameters, arrays, strict=True)
        with evaluate.binding(
            dict(slot for pair in pairs for slot in self._slots(evaluate, *pair))
        ):
            self._require_conditions(evaluate)
            if self.tree.has(Op.CALL, Op.PROBABILITY, Op.MOMENT):
                raise NotEvaluable(f"{self.result.id} is about any function, so it has no value")
            value = np.asarray(as_plain(evaluate.value(self.tree)), dtype=float)
        return value, not evaluate.approximate

    def _lengths(self, arrays: list[Value]) -> dict[Dim, int]:
        lengths: dict[Dim, int] = {}
        for symbol, array in zip(self.parameters, arrays, strict=True):
            axes = self._axes(symbol)
            if array.ndim != len(axes):
                raise ValueError(
                    f"{identifier(symbol)} must have {len(axes)} axes, not {array.ndim}"
                )
            for dim, length in zip(axes, array.shape, strict=True):
                if lengths.setdefault(dim, length) != length:
                    raise ValueError(f"the shape of {identifier(symbol)} does not fit the others")
        return lengths

    def _slots(
        self, evaluate: Evaluator, symbol: Node, array: Value
    ) -> Iterator[tuple[Slot, Value]]:
        indices = [evaluate.slot(index) for index, _ in ranges_of(self.sheet, symbol)]
        is_whole = self.setting.domain(family(symbol)).is_discrete
        if is_whole and np.any(array % 1):
            raise ValueError(f"{identifier(symbol)} must be whole")
        for place in np.ndindex(array.shape[: len(indices)]):
            with evaluate.binding({slot: k + 1 for slot, k in zip(indices, place, strict=True)}):
                slot = evaluate.slot(symbol)
            member = evaluate.arithmetic.array(array[place])[()]
            if np.ndim(member):
                yield slot, member.reshape(len(member), -1)
            else:
                yield slot, int(member) if is_whole else member

    def _require_conditions(self, evaluate: Evaluator) -> None:
        """The givens that are about the parameters alone, at each value of a free index."""
        known = {family(symbol) for symbol in self._symbols}
        for condition in self.sheet.conditions:
            indices = {s for member in condition.free for s in member.args if s in condition.free}
            needed = {family(member) for member in condition.free - indices}
            is_testable = condition.name != r"\sim" and not condition.has(Op.CALL, Op.MOMENT)
            if is_testable and needed <= known | self._sizes():
                ranges = {
                    evaluate.slot(index): self._places(evaluate, condition, index)
                    for index in indices
                }
                for places in itertools.product(*ranges.values()):
                    with evaluate.binding(dict(zip(ranges, places, strict=True))):
                        if not holds(evaluate, condition):
                            raise ValueError(f"{self.result.id} needs {to_tex(condition)}")

    def _sizes(self) -> set[Family]:
        lengths = {dim for symbol in self._symbols for dim in self._axes(symbol)}
        named = self.setting.shapes.sizes.items()
        return {family(s) for s, dim in named if s.op is Op.SYMBOL and dim.root in lengths}

    def _places(self, evaluate: Evaluator, condition: Node, index: Node) -> range:
        """The values of `index`: as many as the parameter that it picks from has members."""
        member = next(member for member in condition.free if index in member.args)
        parameter = next(s for s in self._symbols if family(s) == family(member))
        return range(1, evaluate.model.length(self._axes(parameter)[member.args.index(index)]) + 1)


def _is_coupling(symbol: Node, allowed: Range) -> bool:
    return allowed.kind == "definite" and is_off_diagonal(symbol.key)


def _upper_blocks(tree: Node, domain: Callable[[Family], Range]) -> Node:
    """`tree` with each lower block of a covariance as the transpose of the upper one."""
    lower = (s for s in tree.free if _is_coupling(s, domain(family(s))))
    return substitute(
        tree,
        {
            block: Node(Op.TRANSPOSE, (block.with_args(block.args[::-1]),))
            for block in lower
            if block.args[0].name > block.args[1].name
        },
    )


def _is_numbered(symbol: Node) -> bool:
    return any(script.op is Op.NUMBER for script in symbol.args)


def _name(symbol: Node) -> str:
    """A family is named without its indices."""
    return to_tex(symbol.with_args(script for script in symbol.args if script.op is not Op.SYMBOL))


def _bounded(allowed: Range) -> Domain:
    if allowed.values or allowed.kind == "one_hot":
        return Integer(int(min(allowed.values, default=0)), int(max(allowed.values, default=1)))
    if allowed.is_discrete:
        return Integer(int(max(allowed.low, allowed.kind == "size")), int(min(allowed.high, 20)))
    if allowed.high < math.inf:
        return Real(max(allowed.low + _EDGE, allowed.high - _LARGEST), allowed.high - _EDGE)
    if allowed.low > -math.inf:
        return Real(allowed.low + _EDGE, allowed.low + _LARGEST, log=allowed.low >= 0)
    return Real(-10, 10)
