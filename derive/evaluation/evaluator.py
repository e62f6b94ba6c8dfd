"""The value of a tree in a model, in any arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import product, repeat
from typing import NamedTuple

import numpy as np

from derive.context.dimensions import SCALAR, Shape
from derive.context.domains import family_of
from derive.context.independence import Graph
from derive.evaluation import algebra, analysis, averages, limits, probability, series
from derive.evaluation.frames import Average, Frame
from derive.evaluation.matrices import structured
from derive.evaluation.model import Model
from derive.evaluation.values import (
    Index,
    NotEvaluable,
    NoValue,
    Slot,
    TooCostly,
    Value,
    dims,
    entry,
    joined,
)
from derive.expression.names import plain
from derive.expression.ops import OPS
from derive.expression.tree import Node, Op, is_indexed
from numeric.arithmetic import FLOAT64, Arithmetic

MAX_WORK = 100_000  # operations on one value; an operation on a long array counts for several
_ARRAY_ENTRIES_PER_OPERATION = 100
_QUICK = frozenset({Op.ADD, Op.NEG, Op.TRANSPOSE})  # on leaves, sooner done than looked up
_NAMED = frozenset({Op.SYMBOL, Op.NUMBER})  # leaves that their name tells apart
_SPECIAL = Op.SPECIAL.mark
_FEW = 20  # operations, which any body of a sum or an integral takes
_PYTHON_NUMBERS = (int, float, bool)
_MOST_KEPT, _LARGEST_KEPT = 500_000, 2000  # entries, of the values that an evaluator remembers
_WIDEST_KEPT = 200  # points, of a frame that it remembers


class Mode(NamedTuple):
    """How integrals, infinite sums and probabilities are taken.

    Unless `exact`, an integral is over a random finite measure, so only what holds for every
    measure holds. `level` refines the rules. The joint law has the independences of `graph`.
    """

    exact: bool = False
    level: int = 0
    graph: Graph | None = None

    @property
    def is_supposed(self) -> bool:
        """Whether it takes variables for independent, which the text does not say."""
        return self.graph is not None and not self.graph.is_stated


FORMAL = Mode()


_IS_QUIET = ContextVar("is_quiet", default=False)


@contextmanager
def quietly() -> Iterator[None]:
    """Turn NumPy's warnings off once for many evaluations, rather than for each."""
    token = _IS_QUIET.set(True)
    try:
        with FLOAT64.active():
            yield
    finally:
        _IS_QUIET.reset(token)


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
        mode: Mode = FORMAL,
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
        self.frame = self.outermost = Frame()
        self.approximate = False  # whether a rule with its own error was used
        self.is_crude = False  # whether that error may be large, with no finer rule to show it
        self.assumed_independence = False
        self.has_diverged = False  # an integral, a series or a limit was seen to have no value
        self.drawn: dict[Slot, Value] = {}
        self.symbols: dict[Slot, Node] = {}  # the free symbols met, for a counterexample
        self.ties: dict[Node, bool] = {}  # whether each test of equality had a chance to succeed
        self.met_dependence = False  # whether independence would have changed anything
        self.memo: dict[object, Value] = {}
        self.is_float = arithmetic is FLOAT64
        self._frames: dict[object, Frame] = {}  # both sides often bind the same values
        self._ranges: dict[object, list[Frame]] = {}
        self._leaves: dict[str, Value] = {}
        self._room = _MOST_KEPT

    @property
    def depth(self) -> int:
        return self.frame.depth

    @property
    def width(self) -> int:
        return self.frame.width

    def value(self, tree: Node) -> Value:
        """The value of `tree`: NaN outside its domain. Raises NotEvaluable."""
        try:
            self.charge(tree.size)
            if self.is_float and _IS_QUIET.get():
                return self(tree)
            with self.arithmetic.active():
                return self(tree)
        except NoValue:
            return self.number(np.nan)
        except (OverflowError, MemoryError) as error:
            raise TooCostly from error

    def __call__(self, tree: Node) -> Value:
        """Equal parts are evaluated once, in the outermost frame that binds what they need."""
        frame = home = self.frame
        marks = tree.marks
        if tree.size < 4:
            if tree.args:
                if tree.op in _QUICK:
                    return _RULES[tree.op](self, tree)
            elif marks & frame.shadowed or tree.op not in _NAMED:
                return _RULES[tree.op](self, tree)
            else:
                if tree.name not in self._leaves:
                    self._leaves[tree.name] = _RULES[tree.op](self, tree)
                return self._leaves[tree.name]
        while not home.marks & marks:
            home = home.outer
        # Two identity matrices that look alike may differ in size.
        key = id(tree) if marks & _SPECIAL else tree.digest
        if known := home.known.get(key):
            earlier, value = known
            if earlier is tree:
                return value
            if earlier == tree:
                home.known[key] = tree, value  # the next to ask is most likely this one again
                return value
        self.frame = home
        try:
            value = _RULES[tree.op](self, tree)
        finally:
            self.frame = frame
        if self._room > 0 and (type(value) is not np.ndarray or self.has_room(value)):
            self._room -= 10
            home.known[key] = tree, value
        return value

    def has_room(self, value: Value) -> bool:
        """Whether `value` may be remembered. If so, it is counted."""
        size = value.size if type(value) is np.ndarray else 1
        if size > _LARGEST_KEPT or self._room < 0:
            return False
        self._room -= size
        return True

    def charge(self, operations: float) -> None:
        per_operation = _ARRAY_ENTRIES_PER_OPERATION if self.is_float else 1
        cost = operations * (1 + self.frame.width / per_operation)
        self.work += cost
        if self.work > self.budget:
            raise TooCostly
        if self.purse:
            self.purse.pay(cost if self.is_float else 4 * cost)

    def number(self, value: Value) -> Value:
        """A Python number as a scalar of the arithmetic; other values as they are."""
        if not self.is_float:
            return self.arithmetic.number(value) if isinstance(value, _PYTHON_NUMBERS) else value
        return np.float64(value) if type(value) in _PYTHON_NUMBERS else value

    def integer(self, tree: Node) -> int:
        value = self(tree)
        if type(value) is int:
            return value
        rough = self.arithmetic.to_float(value)
        if rough.size != 1 or not np.isfinite(rough).all() or abs(rough - np.round(rough)) > 1e-9:
            raise NotEvaluable("an index or a limit of a sum is not a whole number")
        return round(rough.item())

    def holds(self, condition: Node) -> Value:
        return algebra.truth(self, condition)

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
        if node.op is not Op.SYMBOL:
            raise NotEvaluable("a variable is not a plain symbol")
        slot: Slot | None = self.setting.slots.get(node.key)
        if slot is None:
            index = () if is_indexed(node.key) else self.index(node)
            slot = plain(node.name), index, self.shape(node) != SCALAR
            self.setting.slots[node.key] = slot
        return (slot[0], self.index(node), slot[2]) if node.args and not slot[1] else slot

    def binding(self, values: Mapping[Slot, Value], points: int = 0) -> Entered:
        """Bind symbols; with `points`, their values run along one new axis of that length."""
        outer = self.frame
        frame = self.bind(values, points)
        self.frame = outer
        return Entered(self, frame)

    def bind(self, values: Mapping[Slot, Value], points: int = 0) -> Frame:
        """As `binding`, until the enclosing `within` ends."""
        frame = self._frame_with(values, points)
        # What cannot pay for a few operations at this width is refused before it takes memory.
        if self.work + frame.width * _FEW / _ARRAY_ENTRIES_PER_OPERATION > self.budget:
            raise TooCostly
        self.charge(1 + points / _ARRAY_ENTRIES_PER_OPERATION)
        self.frame = frame
        return frame

    def frames_over(self, slots: Sequence[Slot], ranges: Sequence[Sequence[Value]]) -> list[Frame]:
        """A frame for each way to give `slots` values from their ranges."""
        outer = self.frame
        key = outer, *slots, *[r if type(r) is range else tuple(map(id, r)) for r in ranges]
        frames = self._ranges.get(key)
        if frames is None:
            frames = outer.bindings(slots, product(*ranges))
            if self._room > 0 and outer.width <= _WIDEST_KEPT:
                self._room -= 100 * len(frames)
                self._ranges[key] = frames
        return frames

    def _frame_with(self, values: Mapping[Slot, Value], points: int = 0) -> Frame:
        outer = self.frame
        if not values and not points:
            return outer
        # The frame keeps its values alive, so their identities stay theirs.
        key = outer, points, *values, *map(id, values.values())
        frame = self._frames.get(key)
        if frame is None:
            (frame,) = outer.bindings(list(values), [values.values()])
            if points:
                frame.depth, frame.width = outer.depth + 1, outer.width * points
            if self._room > 0 and frame.width <= _WIDEST_KEPT:
                self._room -= 100 + frame.width
                self._frames[key] = frame
        return frame

    def mark_sampled(self, slots: frozenset[Slot], average: Average | None = None) -> None:
        """Make bound symbols the variables of an average, until the enclosing `within` ends."""
        frame = self.frame.averaging(slots, average)
        if average and self._room > 0 and frame.width <= _WIDEST_KEPT:
            key = self.frame, slots, average.start, *average.families
            frame = self._frames.setdefault(key, frame)
        self.frame = frame

    def within(self, frame: Frame) -> Entered:
        return Entered(self, frame)

    def symbol(self, node: Node) -> Value:
        slot = None if node.args else self.setting.slots.get(node.key)
        if slot in self.frame.bound and not self.frame.watch:
            return self.frame.bound[slot]
        return self.lookup(slot or self.slot(node), node)

    def lookup(self, slot: Slot, node: Node) -> Value:
        frame = self.frame
        if (
            frame.watch
            and family_of(node.key) in frame.watch.families
            and (slot not in frame.bound or slot in frame.sampled)
        ):
            frame.watch.found.setdefault(slot, node)
        if slot[0] in frame.bound_names:
            if slot in frame.bound:
                return frame.bound[slot]
            if slot[1] or slot[2]:
                return self._from_bound(slot, node)
        value = self.drawn.get(slot)
        if value is None:
            self.symbols[slot] = node
            value = self.drawn[slot] = self._draw(slot, node)
        return value

    def _from_bound(self, slot: Slot, node: Node) -> Value:
        """A symbol whose whole, or some of whose entries, may be bound."""
        name, index, is_array = slot
        for count in (1, 2):
            picks = [i for i in index[-count:] if isinstance(i, int)]
            whole = self.frame.bound.get((name, index[:-count], True))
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
        shape = self.shape(node)
        (rows, columns), is_matrix = self.lengths(shape), all(shape)
        self.charge(rows * columns)
        places = _places(index, rows, columns, is_matrix)
        bound = self.frame.bound if name in self.frame.bound_names else {}
        free = tuple(p for p in places if (name, p, False) not in bound) if bound else places
        cells = self.model.entries(node.key, name, free, of_matrix=is_matrix) if free else []
        if len(free) < len(places):
            drawn = dict(zip(free, cells, strict=True))
            cells = [bound.get((name, place, False), drawn.get(place)) for place in places]
        if all(map(isinstance, cells, repeat(_PYTHON_NUMBERS))):
            array = self.arithmetic.array(np.array(cells, dtype=float).reshape(rows, columns))
            kind = self.setting.domain(family_of(node.key)).kind
            return structured(self, kind, array) if is_matrix else array
        flat = joined([self.number(cell) for cell in cells], -1)
        return flat.reshape(*flat.shape[:-2], rows, columns)


class Entered:
    """The context in which an evaluator works in `frame`."""

    __slots__ = ("_before", "_evaluator", "_frame")

    def __init__(self, evaluator: Evaluator, frame: Frame) -> None:
        self._evaluator, self._frame, self._before = evaluator, frame, evaluator.frame

    def __enter__(self) -> Frame:
        self._evaluator.frame = self._frame
        return self._frame

    def __exit__(self, *_: object) -> None:
        self._evaluator.frame = self._before


@lru_cache(maxsize=256)
def _places(index: Index, rows: int, columns: int, is_matrix: bool) -> tuple[Index, ...]:
    """The indices of an array's entries, row by row."""
    cells = product(range(1, rows + 1), range(1, columns + 1))
    return tuple((*index, r, c) if is_matrix else (*index, r * c) for r, c in cells)


def _unevaluable(what: str) -> Callable[[Evaluator, Node], Value]:
    def refuse(_evaluator: Evaluator, _tree: Node) -> Value:
        raise NotEvaluable(f"{what} has no value")

    return refuse


_RULES: dict[Op, Callable[[Evaluator, Node], Value]] = {
    **{op: _unevaluable(f"a {op.name.lower()} in this place") for op in OPS},
    Op.ELLIPSIS: _unevaluable("an ellipsis with no clear pattern"),
    Op.ANY_CONSTANT: _unevaluable("an unnamed constant in this place"),
    Op.SYMBOL: Evaluator.symbol,
    **algebra.RULES,
    **series.RULES,
    **analysis.RULES,
    **limits.RULES,
    **probability.RULES,
    **averages.RULES,
}
