"""The value of a tree in a model, in any arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from derive.context.dimensions import SCALAR, Shape
from derive.context.domains import Family, family_of
from derive.evaluation import algebra, analysis, averages, probability, series
from derive.evaluation.model import Model
from derive.evaluation.values import (
    Index,
    NotEvaluable,
    Slot,
    TooCostly,
    Value,
    dims,
    entry,
    joined,
)
from derive.expression.names import plain
from derive.expression.tree import Node, Op, is_indexed
from numeric.arithmetic import FLOAT64, Arithmetic

MAX_WORK = 100_000  # operations on one value; an operation on a long array counts for several
_ARRAY_ENTRIES_PER_OPERATION = 100


@dataclass(frozen=True)
class Mode:
    """How integrals, infinite sums and probabilities are taken.

    Unless `exact`, an integral is over a random finite measure, so only what holds for every
    measure holds. `level` refines the rules. `independent` makes the joint law factorise.
    """

    exact: bool = False
    level: int = 0
    independent: bool = False


class Purse:
    """The work that is left for one task, shared by all the evaluators that serve it."""

    def __init__(self, operations: float) -> None:
        self.left = operations

    def pay(self, operations: float) -> None:
        self.left -= operations
        if self.left < 0:
            raise TooCostly


class Evaluator:
    def __init__(
        self,
        model: Model,
        arithmetic: Arithmetic = FLOAT64,
        mode: Mode = Mode(),
        budget: float = MAX_WORK,
        purse: Purse | None = None,
    ) -> None:
        self.model = model
        self.setting = model.setting
        self.arithmetic: Arithmetic = arithmetic
        self.mode = mode
        self.budget = budget
        self.purse = purse
        self.work = 0.0
        self.bound: dict[Slot, Value] = {}
        self.depth = 0  # how many axes come before rows and columns
        self.width = 1  # how many points those axes hold
        self.derivatives = 0
        self.approximate = False  # whether a rule with its own error was used
        self.assumed_independence = False
        self.drawn: dict[Slot, Value] = {}
        self.symbols: dict[Slot, Node] = {}  # the free symbols met, for a counterexample
        self.sampled: set[Slot] = set()  # bound by an enclosing average
        self.watched: tuple[set[Family], dict[Slot, Node]] | None = None
        self.memo: dict[object, Value] = {}
        self.is_float = arithmetic is FLOAT64
        self.dense = model.setting.has_events  # an inequality needs many atoms to show

    def value(self, tree: Node) -> Value:
        """The value of `tree`: NaN outside its domain. Raises NotEvaluable."""
        try:
            self.charge(tree.size)
            with self.arithmetic.active():
                return self(tree)
        except (OverflowError, MemoryError) as error:
            raise TooCostly from error
        except NotEvaluable:
            raise
        except (ValueError, TypeError, IndexError, ZeroDivisionError) as error:
            raise NotEvaluable("its parts do not fit together") from error

    def __call__(self, tree: Node) -> Value:
        return _RULES[tree.op](self, tree)

    def charge(self, operations: float) -> None:
        per_operation = _ARRAY_ENTRIES_PER_OPERATION if self.is_float else 1
        cost = operations * (1 + self.width / per_operation)
        self.work += cost
        if self.purse and self.work <= self.budget:
            self.purse.pay(cost if self.is_float else 4 * cost)
        if self.work > self.budget:
            raise TooCostly

    def number(self, value: Value) -> Value:
        """A Python number as a scalar of the arithmetic; other values as they are."""
        if isinstance(value, int | float):
            return np.float64(value) if self.is_float else self.arithmetic.number(value)
        return value

    def integer(self, tree: Node) -> int:
        value = self(tree)
        if type(value) is int:
            return value
        rough = self.arithmetic.to_float(value)
        if rough.size != 1 or not np.isfinite(rough).all() or abs(rough - np.round(rough)) > 1e-9:
            raise NotEvaluable("an index or a limit of a sum is not a whole number")
        return round(rough.item())

    def index(self, node: Node) -> Index:
        found: list[int | str] = []
        for arg in node.args:
            script = arg.args[0] if arg.op is Op.UPPER else arg
            if script.op is Op.LABEL:
                found.append(0 if script.name == "0" else script.name)  # x_0 may start a family
            elif script.op is Op.SLICE:
                found.append(":".join(str(self.integer(end)) for end in script.args))
            else:
                found.append(self.integer(script))
        return tuple(found)

    def shape(self, node: Node) -> Shape:
        return self.setting.shapes.symbols.get(node.key, SCALAR)

    def lengths(self, shape: Shape) -> tuple[int, int]:
        return self.model.length(shape[0]), self.model.length(shape[1])

    def slot(self, node: Node) -> Slot:
        slot = self.setting.slots.get(id(node))
        if slot is None:
            if node.op is not Op.SYMBOL:
                raise NotEvaluable("a variable is not a plain symbol")
            index = None if is_indexed(node.key) else self.index(node)
            slot = self.setting.slots[id(node)] = (
                (plain(node.name), index, self.shape(node) != SCALAR),
                node,
            )
        name, index, is_array = slot[0]
        return name, self.index(node) if index is None else index, is_array

    @contextmanager
    def binding(self, values: Mapping[Slot, Value], points: int = 0) -> Iterator[None]:
        """Bind symbols; with `points`, their values run along one new axis of that length."""
        saved = self.bound, self.depth, self.width
        self.bound = {**self.bound, **values}
        if points:
            self.depth, self.width = self.depth + 1, self.width * points
        try:
            self.charge(1)
            yield
        finally:
            self.bound, self.depth, self.width = saved

    def symbol(self, node: Node) -> Value:
        return self.lookup(self.slot(node), node)

    def lookup(self, slot: Slot, node: Node) -> Value:
        if (
            self.watched
            and family_of(node.key) in self.watched[0]
            and (slot not in self.bound or slot in self.sampled)
        ):
            self.watched[1].setdefault(slot, node)
        if slot in self.bound:
            return self.bound[slot]
        name, index, is_array = slot
        if self.bound and (index or is_array) and name in [other[0] for other in self.bound]:
            return self._from_bound(slot, node)
        if slot not in self.drawn:
            self.symbols[slot] = node
            self.drawn[slot] = self._draw(slot, node)
        return self.drawn[slot]

    def _from_bound(self, slot: Slot, node: Node) -> Value:
        """A symbol whose whole, or some of whose entries, may be bound."""
        name, index, is_array = slot
        for count in (1, 2):
            picks = [i for i in index[-count:] if isinstance(i, int)]
            whole = self.bound.get((name, index[:-count], True))
            if (
                whole is not None
                and len(picks) == count
                and (count + is_array == sum(length > 1 for length in dims(whole)) or not is_array)
            ):
                return entry(whole, picks)
        return self._draw(slot, node)

    def _draw(self, slot: Slot, node: Node) -> Value:
        name, index, is_array = slot
        if not is_array:
            value = self.model.scalar(node, name, index)
            return value if type(value) is int else self.number(value)
        rows, columns = self.lengths(self.shape(node))
        is_matrix = all(self.shape(node))
        self.charge(rows * columns)
        cells = []
        for row in range(1, rows + 1):
            for column in range(1, columns + 1):
                place = (*index, row, column) if is_matrix else (*index, row * column)
                cell = self.bound.get((name, place, False))
                if cell is None:
                    cell = self.model.entry(node.key, name, place, of_matrix=is_matrix)
                cells.append(cell)
        if all(isinstance(cell, int | float) for cell in cells):
            array = self.arithmetic.array(np.array(cells, dtype=float).reshape(rows, columns))
            is_orthogonal = is_matrix and self.setting.domain(family_of(node.key)).kind in (
                "orthogonal",
                "orthonormal",
            )
            return algebra.orthonormalised(self, array) if is_orthogonal else array
        flat = joined([self.number(cell) for cell in cells], -1)
        return flat.reshape(*flat.shape[:-2], rows, columns)


def _unevaluable(what: str) -> Callable[[Evaluator, Node], Value]:
    def refuse(_evaluator: Evaluator, _tree: Node) -> Value:
        raise NotEvaluable(f"{what} has no value")

    return refuse


_RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {
    **{op: _unevaluable(f"a {op.name.lower()} in this place") for op in Op},
    Op.ELLIPSIS: _unevaluable("an ellipsis with no clear pattern"),
    Op.ANY_CONSTANT: _unevaluable("an unnamed constant in this place"),
    Op.SYMBOL: Evaluator.symbol,
    **algebra.RULES,
    **series.RULES,
    **analysis.RULES,
    **probability.RULES,
    **averages.RULES,
}
