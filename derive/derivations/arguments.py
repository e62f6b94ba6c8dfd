"""The values of a result's symbols, as an implementation in Python takes them."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from derive.context.setting import Setting
from derive.derivations.result import Claim, Implementation
from derive.derivations.worksheet import Malformed, Worksheet
from derive.evaluation.evaluator import Evaluator, Mode
from derive.evaluation.model import Style
from derive.evaluation.values import Value, dims, tidy
from derive.expression.tree import ABSENT, ONE, Node, Op
from derive.verdicts.claims import Claim as Comparison
from derive.verdicts.claims import Form
from derive.verdicts.comparison import Trial


def symbols_of(sheet: Worksheet, function: Implementation | None, skip: int = 0) -> list[Node]:
    """The symbols that `function` asks for, after its first `skip` arguments."""
    if function is None:
        return []
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    names = [parameter.name for parameter in parameters if parameter.default is parameter.empty]
    if unknown := [name for name in names if name not in sheet.symbols]:
        known = ", ".join(sheet.symbols)
        raise Malformed(f"the implementation takes {unknown[0]}, but the symbols are {known}")
    return [sheet.symbols[name] for name in names]


def ranges_of(sheet: Worksheet, symbol: Node) -> list[tuple[Node, Node]]:
    """The subscripts that run, such as the n of x_n, each with its size if that has a name."""
    scripts = enumerate(symbol.args)
    return [
        (index, sheet.extent(symbol, place)) for place, index in scripts if index.op is Op.SYMBOL
    ]


def admitted_styles(setting: Setting, count: int) -> Iterator[Style]:
    """Up to `count` ways to draw a model that meets the stated conditions."""
    nothing = Comparison(Form.EQUAL, setting.trees[0], setting.trees[0])
    return islice(Trial(nothing, setting).styles(Mode()), count)


def setting_for(
    sheet: Worksheet, claim: Claim, symbols: Sequence[Node], extras: Sequence[Node] = ()
) -> Setting:
    """For the formula of `claim`, together with `symbols`."""
    return sheet.setting(
        claim, [sheet.formula(claim)], [*(_every(sheet, s) for s in symbols), *extras]
    )


def _every(sheet: Worksheet, symbol: Node) -> Node:
    """A sum over the whole family of `symbol`, which ties each index to its size."""
    tree = sheet.expand(symbol)
    for index, size in ranges_of(sheet, symbol):
        tree = Node(Op.SUM, (tree, index, ONE, size, ABSENT))
    return tree


def values_of(sheet: Worksheet, evaluate: Evaluator, symbols: Sequence[Node]) -> list[Value]:
    return [_stacked(evaluate, sheet.expand(s), ranges_of(sheet, s)) for s in symbols]


def _stacked(evaluate: Evaluator, tree: Node, ranges: Sequence[tuple[Node, Node]]) -> Value:
    if not ranges:
        return as_plain(evaluate.value(tree))
    index, size = ranges[0]
    unnamed = evaluate.setting.shapes.range_of(index.name)
    members = []
    for place in range(evaluate.integer(size) if size else evaluate.model.length(unnamed)):
        with evaluate.binding({evaluate.slot(index): place + 1}):
            members.append(_stacked(evaluate, tree, ranges[1:]))
    return np.array(members)


def as_plain(value: Value) -> Value:
    """A value of the evaluator, with a vector on one axis and a scalar on none."""
    value = tidy(value)
    return value.ravel() if np.ndim(value) == 2 and 1 in dims(value) else value
