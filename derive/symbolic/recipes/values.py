"""Scalar moments, integrals, sums and derivatives by the table of integrals, with no rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from derive.context.densities import LAWS
from derive.context.domains import NAMED, REAL, Domain
from derive.context.setting import Setting
from derive.expression.tree import Node, Op, split_arguments
from derive.symbolic.recipes.integrals import Support, integral, simple_terms
from derive.symbolic.recipes.laws import end_of, ends_of
from derive.symbolic.recipes.rules import logs_opened
from derive.symbolic.recipes.terms import ZERO, Expr, Letter, NoClosedForm
from derive.symbolic.recipes.tidying import tidy
from derive.symbolic.recipes.vocabulary import Vocabulary
from derive.symbolic.recipes.writing import write


def worked_out(tree: Node, setting: Setting) -> Node:
    """Raises NoClosedForm."""
    return write(tidy(_value(tree, Vocabulary(setting), {})))


def _value(tree: Node, vocabulary: Vocabulary, bound: dict[Node, Expr]) -> Expr:
    parts = {
        part: (_moment if part.op is Op.MOMENT else _ranged)(part, vocabulary, bound)
        for part in _outermost(tree)
    }
    return vocabulary.read(tree, bound | parts)


def _outermost(tree: Node) -> Iterator[Node]:
    if tree.op in (Op.MOMENT, Op.INTEGRAL, Op.SUM):
        yield tree
    else:
        for arg in tree.args:
            yield from _outermost(arg)


def _variable(vocabulary: Vocabulary, domain: Domain) -> Letter:
    """A new letter, since the one that is written may have another domain outside."""
    letter = vocabulary.named(vocabulary.unused("u", "t", "z", "s"), domain=domain)
    letter.depth = 100
    return letter


def _ranged(tree: Node, vocabulary: Vocabulary, bound: dict[Node, Expr]) -> Expr:
    body, variable, low, high, *condition = tree.args
    is_sum = tree.op is Op.SUM
    if any(condition) or bool(low) != bool(high) or (is_sum and not high):
        raise NoClosedForm("the range is not given by its ends")
    if not high:
        own = vocabulary.letter(variable)
        low, high = end_of(own.low), end_of(own.high)
    first, last = (_value(end, vocabulary, bound) for end in (low, high))
    domain = Domain("integer") if is_sum else REAL
    x = _variable(vocabulary, domain._replace(low=0) if first.is_nonnegative else domain)
    return _over(_value(body, vocabulary, bound | {variable: x}), x, Support(first, last, is_sum))


def _over(body: Expr, x: Letter, support: Support) -> Expr:
    total = ZERO
    for outside, inside in simple_terms(logs_opened(body), x):
        found = integral(inside, x, support)
        if found is None or found.expr.has(sympy.nan):
            raise NoClosedForm("the table has no finite value for a term")
        total += outside * found.expr
    return total


def _moment(tree: Node, vocabulary: Vocabulary, bound: dict[Node, Expr]) -> Expr:
    operands, conditions = split_arguments(tree.args[1:])
    laws = [law.args for law in tree.args[0].find(Op.RELATION) if law.name == r"\sim"]
    if conditions or not laws or any(law.op is not Op.DENSITY for _, law in laws):
        raise NoClosedForm("the average is not under named laws alone")
    letters = {x: _variable(vocabulary, NAMED[LAWS[law.name].support]) for x, law in laws}
    inner = bound | letters

    def mean(body: Expr) -> Expr:
        for variable, law in _children_first(laws):
            x, parameters = letters[variable], (vocabulary.read(p, inner) for p in law.args[1:])
            low, high = (vocabulary.read(end, inner) for end in ends_of(law))
            density = vocabulary.density(law.name, x, parameters)
            body = _over(body * density, x, Support(low, high, bool(x.is_integer)))
        return body

    first, second = (_value(operand, vocabulary, inner) for operand in (operands[0], operands[-1]))
    if tree.name == "E":
        return mean(first)
    if tree.name not in ("var", "cov", "sd"):
        raise NoClosedForm("there is no recipe for this moment")
    spread = mean(first * second) - mean(first) * mean(second)
    return sympy.sqrt(tidy(spread)) if tree.name == "sd" else spread


def _children_first(laws: Sequence[tuple[Node, ...]]) -> Iterator[tuple[Node, ...]]:
    pending = list(laws)
    while pending:
        ready = [pair for pair in pending if not any(pair[0] in law.free for _, law in pending)]
        if not ready:
            raise NoClosedForm("the laws go round in a circle")
        pending.remove(ready[0])
        yield ready[0]
