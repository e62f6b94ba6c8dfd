"""The rules that a statement gives to the steps around it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.context.ellipses import column
from derive.context.law_rules import LawRule, MeanRule, Moment
from derive.context.matching import valued
from derive.context.notation import INDEX_LETTERS
from derive.context.rules import Rule, Use
from derive.context.statements import Statement
from derive.expression.names import is_bold, is_capital, letter, plain
from derive.expression.substitution import substitute
from derive.expression.tree import (
    ABSENT,
    BAR,
    INFINITY,
    MINUS_ONE,
    ONE,
    Node,
    Op,
    divide,
    function,
    multiply,
    negate,
    number,
    power,
    relation,
    split_arguments,
    symbol,
)
from derive.tex import vocabulary as words

_NAMES = (Op.SYMBOL, Op.CALL, Op.PROBABILITY, Op.MOMENT)


def is_name(tree: Node) -> bool:
    """Whether `tree` names a quantity, so that an equation may define it."""
    return tree.op in _NAMES or (tree.op is Op.DERIVATIVE and is_name(tree.args[0]))


def antiderivative(left: Node, right: Node) -> bool:
    """Whether an integral with no limits is said to be a function of its own variable."""
    return left.op is Op.INTEGRAL and not left.args[2] and left.args[1] in right.free - left.free


def is_integrated(left: Node, right: Node) -> bool:
    """Whether an antiderivative is given in full."""
    return antiderivative(left, right) and not right.has(Op.INTEGRAL)


def isolate(left: Node, right: Node) -> tuple[Node, Node] | None:
    """`left = right` solved for the one name in `left`, as in `\\sigma^2 = v` or `\\ln p = f`."""
    if is_name(left):
        return left, right
    if left.op is Op.NEG:
        return isolate(left.args[0], negate(right))
    if left.op is Op.TRANSPOSE:
        return isolate(left.args[0], left.with_args([right]))
    if left.op is Op.POW and not left.args[1].free:
        exponent = left.args[1]
        return isolate(
            left.args[0], power(right, exponent if exponent == MINUS_ONE else divide(ONE, exponent))
        )
    if left.op is Op.DIV and left.args[0] == ONE:
        return isolate(left.args[1], divide(ONE, right))
    if left.op is Op.FUNCTION and left.name == "log" and len(left.args) == 1:
        return isolate(left.args[0], function("exp", right))
    return None


def rules_of(statement: Statement) -> list[Rule]:
    """The likeliest last."""
    rules: list[Rule] = []
    run = [statement.sides[0].tree]
    for sign, side in zip(statement.signs, statement.sides[1:], strict=True):
        if sign.text in words.EQUALS and not (
            statement.rest
            and len(statement.signs) == 1
            and statement.rest[0].tree.op is Op.ELLIPSIS
        ):
            run.append(side.tree)
            continue
        rules += _equal(statement, run)
        if sign.text == r"\sim":
            subjects = [run[0], *(subject.tree for subject in statement.subjects)]
            rules += _laws(statement, subjects, side.tree)
        elif sign.text == r"\propto" and run[0].op is Op.PROBABILITY and side.tree:
            scaled = multiply(Node(Op.ANY_CONSTANT), side.tree)
            rules.append(
                Rule(
                    run[0],
                    scaled,
                    Use.DEFINITION,
                    statement,
                    stated=relation(sign.text, run[0], side.tree),
                )
            )
        run = [side.tree]
    return [*rules, *_equal(statement, run)]


def _laws(statement: Statement, subjects: list[Node], law: Node) -> Iterator[Rule]:
    if law.op is Op.DENSITY:  # a parameter may be named as it is given, as in N(\mu = 0, ...)
        law = law.map(lambda p: p.args[1] if p.op is Op.RELATION and p.name == "=" else p)
        law = law.map(lambda p: column(p.args) if p.op is Op.TUPLE and p.name == "()" else p)
    for subject in subjects:
        variable = subject.args[0] if subject.op is Op.TUPLE and BAR in subject.args else subject
        if (
            variable.op is Op.SYMBOL
            and law.op is Op.DENSITY
            and variable not in law.with_args(law.args[1:]).free
        ):
            yield LawRule(variable, law.with_args([ABSENT, *law.args[1:]]), Use.LAW, statement)
            if variable.name in ("X", "Y", "Z"):
                small = symbol(variable.name.lower(), *variable.args)
                yield MeanRule(small, law.with_args([ABSENT, *law.args[1:]]), Use.LAW, statement)


def _equal(statement: Statement, run: list[Node]) -> Iterator[Rule]:
    run = [tree for tree in run if tree and not tree.has(Op.ELLIPSIS)]
    if len(run) < 2 or any(antiderivative(*pair) for pair in pairwise(run)):
        return
    first, last = run[0], run[-1]
    if first.op is Op.DENSITY and first.args[0].op is Op.SYMBOL:
        # Writing out the density of x makes it the law of x in what follows.
        yield from _laws(statement, [first.args[0]], first)
    for tree in run[1:]:
        if (is_name(tree) and tree.op is not Op.PROBABILITY) or (
            tree is last and isolate(tree, first)
        ):
            yield from _definitions(statement, tree, first, Use.REVERSED)
    if not is_name(first) and first.free and (len(first.args) > 1 or _is_nested(first)):
        yield Rule(first, last, Use.TERM, statement, _indices(first))
    if (
        not is_name(last)
        and last.free
        and (len(last.args) > 2 or _is_nested(last))
        and not is_name(first)
    ):
        yield Rule(last, first, Use.TERM, statement, _indices(last))
    for value in dict.fromkeys((run[1], last)):
        name = (isolate(first, value) or (first,))[0]
        is_value = not value.free and not value.has(Op.MATRIX, Op.SPECIAL) and name.op is Op.SYMBOL
        yield from _definitions(statement, first, value, Use.VALUE if is_value else Use.DEFINITION)
    yield from _blocks(statement, first, last)
    if (
        last == ONE
        and first.op is Op.MUL
        and first.args[0].op is Op.CALL
        and first.has(Op.INTEGRAL, Op.SUM)
    ):
        normaliser, *rest = first.args
        yield from _definitions(statement, normaliser, divide(ONE, multiply(*rest)), Use.DEFINITION)


def _is_nested(tree: Node) -> bool:
    return any(arg.args for arg in tree.args)


def _definitions(statement: Statement, left: Node, right: Node, use: Use) -> Iterator[Rule]:
    solved = isolate(left, _as_column(left, right))
    if solved is None:
        return
    name, value = solved
    if value == INFINITY:
        return  # a label for "never", which no model can compute with
    if any(node == name for node in value.walk()) or (
        name.op is Op.SYMBOL and name.name in INDEX_LETTERS
    ):
        return
    variables = _indices(name)
    if name.op is Op.CALL:
        for arg in name.args[1:]:
            parameter = arg.args[0] if arg.op in (Op.POW, Op.SEQUENCE) else arg
            is_used = any(
                n.key[1:] == parameter.key[1:] or not parameter.args
                for n in value.walk()
                if plain(n.name) == plain(parameter.name)
            )
            is_fixed = letter(parameter.name).isupper() or any(
                s.op is Op.LABEL for s in parameter.args
            )
            is_fixed |= use is Use.REVERSED or letter(parameter.name) != plain(parameter.name)
            is_set = parameter.name.startswith(r"\mathbb")
            if parameter.op is Op.SYMBOL and not is_set and (is_used or not is_fixed):
                variables |= {parameter}
    stated = relation("=", left, right)
    if name.op is Op.PROBABILITY and use is Use.DEFINITION:
        yield from _density(statement, name, value)
    if use is Use.DEFINITION and _is_plain_moment(name, value):
        variable = name.args[1]
        moments = (value, ABSENT) if name.name == "E" else (ABSENT, value)
        standardised = Node(Op.STANDARDISED, (variable, *moments))
        yield Moment(variable, standardised, Use.LAW, statement, variables, stated)
    yield Rule(name, value, use, statement, variables, stated)


def _is_plain_moment(name: Node, value: Node) -> bool:
    """Whether it is the mean or the variance of one symbol, given in terms of constants."""
    if name.op is not Op.MOMENT or name.name not in ("E", "var") or len(name.args) != 2:
        return False
    is_worked_out = not value.has(Op.MOMENT, Op.PROBABILITY, Op.INTEGRAL, Op.SUM)
    return name.args[1].op is Op.SYMBOL and is_worked_out and name.args[1] not in value.free


def _density(statement: Statement, name: Node, value: Node) -> Iterator[Rule]:
    """A stated density is also the law under which its variable is averaged."""
    measure, subjects, _ = valued(name)
    if measure != "p" or len(subjects) != 1 or subjects[0][1].op is not Op.SYMBOL:
        return
    point = subjects[0][1]
    if value.has(Op.PROBABILITY, Op.INTEGRAL) or point not in value.free:
        return
    capital = (
        symbol(plain(point.name).upper(), *point.args) if len(plain(point.name)) == 1 else point
    )
    for variable in dict.fromkeys((point, capital)):
        if value.op is Op.DENSITY and value.args[0] == point:
            law = value.with_args([ABSENT, *value.args[1:]])
        else:
            law = substitute(value, {point: variable})
        yield MeanRule(variable, law, Use.LAW, statement)


def _as_column(left: Node, right: Node) -> Node:
    """`x = (x_1, ..., x_n)` is written as a row and used as a column."""
    if (
        left.op is Op.SYMBOL
        and right.op is Op.TUPLE
        and not letter(left.name).isupper()
        and not split_arguments(right.args)[1]
        and not any(is_bold(s.name) for s in right.free)
    ):
        return column(right.args)
    if left.op is Op.SYMBOL and right.op is Op.TRANSPOSE and _is_vector(left):
        # Two columns have no product, so `(x \ y)^T` can only stack them.
        row = right.args[0]
        parts = [p.args[0] if p.op is Op.TRANSPOSE else p for p in row.args]
        is_row = row.op is Op.TUPLE or (row.op is Op.MUL and not row.name and parts == [*row.args])
        if is_row and len(parts) > 1 and all(map(_is_vector, parts)):
            return column(parts)
    return right


def _is_vector(node: Node) -> bool:
    return node.op is Op.SYMBOL and is_bold(node.name) and not is_capital(node.name)


def _indices(pattern: Node) -> frozenset[Node]:
    """The free indices of a definition, for which it holds whatever their value."""
    scripts = (s for node in pattern.find(Op.SYMBOL) for s in node.args)
    found = {index for script in scripts if script.op is not Op.SLICE for index in script.free}
    counters = {s for node in pattern.find(Op.UPPER) for s in node.free}
    is_name_part = {index for index in found - counters if index.name.isupper()}  # the N of mu_N
    return frozenset(index for index in (found & pattern.free) - is_name_part if not index.args)


def _blocks(statement: Statement, whole: Node, matrix: Node) -> Iterator[Rule]:
    """`A = [[A_aa, A_ab], [A_ba, A_bb]]` also says what each block is."""
    if whole.op is not Op.SYMBOL or matrix.op is not Op.MATRIX or len(matrix.args) != 2:
        return
    cells = [cell for row in matrix.args for cell in row.args]
    if len(cells) not in (2, 4) or any(
        c.op is not Op.SYMBOL or c.name != whole.name or not c.args for c in cells
    ):
        return
    sizes = [symbol("D", Node(Op.LABEL, name=row.args[0].args[0].name)) for row in matrix.args]
    specs = [Node(Op.TUPLE, (number(which), *sizes)) for which in range(2)]
    for r, row in enumerate(matrix.args):
        for c, cell in enumerate(row.args):
            picks = (specs[r], specs[c]) if len(cells) == 4 else (specs[r],)
            block = Node(Op.ENTRY, (whole, *picks), "block")
            yield Rule(cell, block, Use.DEFINITION, statement, stated=relation("=", whole, matrix))
