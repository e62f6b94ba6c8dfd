"""A formula as a function of its arguments, on the checker's evaluator, with nothing random."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from derive.context import domains as values
from derive.context.declarations import Declarations
from derive.context.densities import LAWS
from derive.context.dimensions import Dim, Length, ShapeError
from derive.context.domains import Family, family
from derive.context.kinds import Kind
from derive.context.setting import Setting
from derive.derivations.domains import Covariance, Integer, Real, Vector
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Model, Style
from derive.evaluation.values import Index, NotEvaluable, Slot, Value, lifted, tidy
from derive.expression.names import bold, plain
from derive.expression.substitution import fresh, substitute
from derive.expression.tree import ABSENT, ONE, RANGED, ZERO, Key, Node, Op, function, relation
from derive.testing.axes import in_order
from derive.testing.errors import UnusableTruth
from derive.testing.reading import Argument, Formula
from derive.tex.printer import to_tex
from numeric.arithmetic import Arithmetic

_WORK_PER_POINT = 2_000_000
_SIZE_LETTERS = frozenset("DKMNdn")
_KINDS = (Kind.SCALAR, Kind.COLUMN, Kind.MATRIX)
_UNKNOWN = {
    Op.CALL: "is an unknown function",
    Op.PROBABILITY: "is an unknown probability",
    Op.MOMENT: "is an average; write it as a sum or an integral",
    Op.OPAQUE: "cannot be computed",
    Op.ANY_CONSTANT: "has no value; leave it out and use up_to_constant=",
}


class _DataModel(Model):
    """A model in which every length comes from the data, and nothing is drawn at random."""

    def __init__(self, setting: Setting, lengths: Mapping[Dim, int]) -> None:
        super().__init__(setting, Style())
        self.lengths = dict(lengths)

    def length(self, dim: Length) -> int:
        if dim is not None and dim.root not in self.lengths and not dim.root.parts:
            size = dim.root.size
            if size.op in (Op.ABSENT, Op.SYMBOL):
                what = to_tex(size) if size else "the length of a sum or an array"
                raise NotEvaluable(f"no domain gives {what}")
        return super().length(dim)

    def seed_of(self, found: Family) -> int:
        raise NotEvaluable("part of it has no definite value")

    def scalar(self, node: Node, name: str, index: Index) -> Value:
        raise NotEvaluable(f"{to_tex(node)} has no domain")


class Truth:
    """`tree`, which is that of `formula` unless given. Raises UnusableTruth.

    `within` is a larger tree that shows the shapes in `tree`.
    """

    def __init__(self, formula: Formula, tree: Node = ABSENT, within: Node = ABSENT) -> None:
        self.formula = formula
        self.tree = _own_indices(_exact(tree or formula.tree, formula.arguments), set())
        self._together = True  # whether many points can share one pass over the tree
        for node in self.tree.walk():
            if node.op in _UNKNOWN:
                raise self.refusal(f"{to_tex(node)} {_UNKNOWN[node.op]}")
        symbols = [argument.symbol for argument in formula.arguments]
        try:
            extras = [*symbols, *filter(None, [within])]
            self._setting = Setting([self.tree], _declared(formula), extras=extras)
            lengths = self._lengths()
            self._model = _DataModel(self._setting, lengths)
            self.sizes, self.indices = self._undeclared(lengths)
            ranges = [self._setting.shapes.range_of(index.name) for index in self.indices]
            self._ranges = [self._model.length(dim) for dim in ranges]
            own = self._setting.shapes.firm(self.tree)
            self._cell = self._model.length(own[0]), self._model.length(own[1])
        except (ShapeError, NotEvaluable) as error:
            raise self.refusal(str(error)) from None
        self.shape = (*self._ranges, *(n for n, dim in zip(self._cell, own, strict=True) if dim))
        self.approximate = False  # whether a rule with its own error has been used

    def refusal(self, reason: str) -> UnusableTruth:
        return UnusableTruth(f"cannot evaluate {self.formula.tex}: {reason}")

    def _lengths(self) -> dict[Dim, int]:
        shapes = self._setting.shapes
        lengths: dict[Dim, int] = {}
        for argument in self.formula.arguments:
            # A setting falls back on guessed shapes where the declared ones do not fit.
            if sum(map(bool, shapes.symbols[argument.symbol.key])) != len(
                argument.domain.shape[:2]
            ):
                raise NotEvaluable("the shapes that the domains give do not conform in it")
            for dim, length in self._dims_of(argument):
                if lengths.setdefault(dim.root, length) != length:
                    raise NotEvaluable(
                        f"{argument.name} has length {length} where {lengths[dim.root]} is needed"
                    )
        for size, dim in shapes.sizes.items():
            found = lengths.get(dim.root)
            if (
                size.op is Op.NUMBER
                and dim.root.size == size
                and str(found or size.name) != size.name
            ):
                raise NotEvaluable(f"an array has length {found} where {size.name} is needed")
        return lengths

    def _dims_of(self, argument: Argument) -> Iterator[tuple[Dim, int]]:
        """The lengths of an argument and of its parts, and the ranges of the indices into it."""
        shapes, shape = self._setting.shapes, argument.domain.shape
        for key, rest in _parts(argument):
            if len(rest) <= 2:
                yield from zip(filter(None, shapes.symbols.get(key, ())), rest, strict=False)
        keys = {key for key, _ in _parts(argument)}
        for node in self.tree.walk():
            if node.op is Op.SYMBOL and node.key in keys:
                for script, length in zip(
                    node.args[len(argument.symbol.args) :], shape, strict=False
                ):
                    if script.op is Op.SYMBOL and not self._is_argument(script):
                        yield shapes.range_of(script.name), length

    def _is_argument(self, symbol: Node) -> bool:
        return any(symbol.key == key for a in self.formula.arguments for key, _ in _parts(a))

    def _undeclared(self, lengths: Mapping[Dim, int]) -> tuple[dict[Node, int], list[Node]]:
        """The sizes that the formula names, with their values; and its free indices."""
        shapes = self._setting.shapes
        free = sorted((s for s in self.tree.free if not self._is_argument(s)), key=to_tex)
        scripts = {s for node in self.tree.find(Op.SYMBOL) for s in node.args}
        scripts |= {s for node in self.tree.find(Op.ENTRY) for s in node.args[1:]}
        limits = {s for node in self.tree.walk() if node.op in RANGED for s in node.args[3].free}
        # The n of x_n runs over the entries, and the N of x_N counts them.
        indices = [s for s in free if s in scripts and s not in limits and not s.name.isupper()]
        named = {s: shapes.range_of(s.name) for s in free if s in scripts}
        named |= {s: dim for s, dim in shapes.sizes.items() if dim.root in lengths}
        linked = {
            s: dim.root for s, dim in named.items() if dim.root in lengths and s not in indices
        }
        sizes = {symbol: lengths[linked[symbol]] for symbol in free if symbol in linked}
        missing = [symbol for symbol in free if symbol not in sizes and symbol not in indices]
        spare = {n for dim, n in lengths.items() if dim not in linked.values()}
        if len(missing) == len(spare) == 1 and to_tex(missing[0]) in _SIZE_LETTERS:
            sizes[missing.pop()] = spare.pop()
        if missing:
            raise NotEvaluable(f"there is no domain for {', '.join(map(to_tex, missing))}")
        return sizes, in_order(indices, [*self.formula.written, self.formula.tree, self.tree])

    def __call__(self, columns: Sequence[Value], arithmetic: Arithmetic, level: int = 0) -> Value:
        """The values at several points, along the first axis. There is a column an argument."""
        count = len(columns[0]) if columns else 1
        if self._together and count > 1 and not self.approximate:
            try:
                return self._pass(columns, arithmetic, level, count)
            except NotEvaluable:
                self._together = False  # as when an argument is the limit of a sum
        try:
            points = ([column[k : k + 1] for column in columns] for k in range(count))
            return np.concatenate([self._pass(point, arithmetic, level, 1) for point in points])
        except NotEvaluable as error:
            raise self.refusal(str(error)) from None

    def _pass(
        self, columns: Sequence[Value], arithmetic: Arithmetic, level: int, count: int
    ) -> Value:
        mode = Mode(exact=True, level=level)
        evaluator = Evaluator(self._model, arithmetic, mode, _WORK_PER_POINT * count)
        bound: dict[Slot, Value] = {evaluator.slot(s): n for s, n in self.sizes.items()}
        for argument, column in zip(self.formula.arguments, columns, strict=True):
            name, index, _ = evaluator.slot(argument.symbol)
            shape = argument.domain.shape
            for place in np.ndindex(shape[:-2]):
                block = column[:, *place].reshape(count, *(*shape[-2:], 1, 1)[:2])
                slot = name, (*index, *(k + 1 for k in place)), bool(shape)
                bound[slot] = block if count > 1 else _single(block[0], argument, arithmetic)
        cells = []
        with evaluator.binding(bound, count if count > 1 else 0):
            for picks in itertools.product(*(range(1, n + 1) for n in self._ranges)):
                with evaluator.binding(
                    dict(zip(map(evaluator.slot, self.indices), picks, strict=True))
                ):
                    value = lifted(evaluator.number(evaluator.value(self.tree)))
                if value.shape[-2:] not in (self._cell, (1, 1)):
                    raise NotEvaluable("its parts do not fit together")
                cells.append(np.broadcast_to(value, (count, *self._cell)))
        self.approximate |= evaluator.approximate
        return np.stack(cells, axis=1).reshape(count, *self.shape)


def _single(block: Value, argument: Argument, arithmetic: Arithmetic) -> Value:
    if isinstance(argument.domain, Integer):
        return int(arithmetic.to_float(block).item())
    return block if argument.domain.shape else tidy(block)


def _parts(argument: Argument) -> Iterator[tuple[Key, tuple[int, ...]]]:
    """The keys of an argument, its rows and its entries, bold or not, each with its shape."""
    name, labels = argument.symbol.name, argument.symbol.key[1:]
    shape = argument.domain.shape
    for count in range(len(shape) + 1):
        for spelling in (plain(name), bold(name)) if shape else (name,):
            key: Any = (spelling, *labels, *[None] * count)
            yield key, shape[count:]


def _declared(formula: Formula) -> Declarations:
    stated = formula.declarations
    declared = replace(stated, kinds=dict(stated.kinds), domains=dict(stated.domains))
    # A plain letter that has a domain of its own is not another spelling of the bold one.
    for argument in sorted(formula.arguments, key=lambda argument: not argument.domain.shape):
        declared.kinds |= {key: _KINDS[min(len(shape), 2)] for key, shape in _parts(argument)}
        inner: Any = argument.domain
        while isinstance(inner, Vector):
            inner = inner.entries
        is_definite = isinstance(inner, Covariance) and not argument.symbol.args[1:]
        declared.domains[family(argument.symbol)] = values.DEFINITE if is_definite else values.REAL
    return declared


def _own_indices(tree: Node, taken: set[Node]) -> Node:
    """`tree` with a separate index for each sum over an array, as two may differ in length."""
    taken |= tree.free
    if tree.op in RANGED and any(tree.args[1] in s.args for s in tree.args[0].free):
        body, index, low, high, condition = tree.args
        renamed = {index: fresh(index, taken)}
        taken.add(renamed[index])
        body, condition = substitute(body, renamed), substitute(condition, renamed)
        tree = tree.with_args([body, renamed[index], low, high, condition])
    return tree.map(lambda part: _own_indices(part, taken))


def _exact(tree: Node, arguments: Sequence[Argument]) -> Node:
    """`tree` with exact tests of equality, maxima over whole arrays, and supports heeded."""
    tree = tree.map(lambda part: _exact(part, arguments))
    if tree.op is Op.RELATION and tree.name in ("=", r"\ne"):
        both = Node(Op.LOGIC, (relation(r"\le", *tree.args), relation(r"\ge", *tree.args)), "and")
        return both if tree.name == "=" else Node(Op.LOGIC, (both,), "not")
    if tree.op is Op.EXTREMUM and tree.name in ("max", "min") and not tree.args[2]:
        body, index, _ = tree.args
        if any(index in symbol.args for symbol in body.free):
            return function(tree.name, Node(Op.SEQUENCE, (body, index, ONE, ABSENT, ABSENT)))
    if tree.op is not Op.DENSITY or not tree.args[0]:
        return tree
    return _on_support(tree, arguments)


def _on_support(tree: Node, arguments: Sequence[Argument]) -> Node:
    """A density that is 0 wherever the domains reach outside its support."""
    law, point = LAWS[tree.name], tree.args[0]
    if law.support not in ("positive", "unit", "count", "binary"):
        return tree
    known = (
        a.domain for a in arguments if a.symbol == point and isinstance(a.domain, Real | Integer)
    )
    domain = next(known, None)
    low, high = (domain.low, domain.high) if domain else (-math.inf, math.inf)
    least = int(law.low == "1")
    tests = [relation(r"\ge", point, ONE if least else ZERO)] if low < least else []
    if law.support in ("unit", "binary") and high > 1:
        tests.append(relation(r"\le", point, ONE))
    if law.high == "N":
        tests.append(relation(r"\le", point, tree.args[1]))
    return (
        Node(Op.CASES, (tree, Node(Op.LOGIC, tuple(tests), "and"), ZERO, ABSENT)) if tests else tree
    )
