"""The variable of a sum, a derivative, an integral or an average, which authors often leave out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.context.notation import INDEX_LETTERS
from derive.expression.names import bold
from derive.expression.substitution import fresh, replace_equal
from derive.expression.tree import (
    ABSENT,
    BAR,
    CALLS,
    Node,
    Op,
    split_arguments,
    symbol,
)
from derive.tex.items import ParseError

if TYPE_CHECKING:
    from derive.context.resolve import Resolver


def ranged(resolver: Resolver, tree: Node) -> Node:
    body, index, low, high, condition = tree.args
    if (last := _after_dots(tree)) is not None:
        # One sum over all the variables z_1, ..., z_n.
        variables = resolver.listed((index, Node(Op.ELLIPSIS), last.args[1]))
        if len(variables) == 1:
            return tree.with_args([resolver.resolve(last.args[0]), *variables, *last.args[2:]])
    if not index:
        index = _implied_index(resolver, body)
    partner = condition.args[1] if condition.op is Op.RELATION and not low else ABSENT
    if partner.name in INDEX_LETTERS and partner.name not in resolver.bound and not partner.args:
        if index.name in resolver.bound:
            index = partner
        elif not resolver.choices.usual("single or double sum"):
            return ranged(resolver, tree.with_args((tree, partner, ABSENT, high, ABSENT)))
    resolver.bound.append(index.name)
    parts = [
        resolver.resolve(body),
        resolver.scripted(index),
        *resolver.each((low, high, condition)),
    ]
    resolver.bound.pop()
    return tree.with_args(parts)


def _implied_index(resolver: Resolver, body: Node) -> Node:
    found = [s for s in body.subscripts if s.name not in resolver.bound and not s.args]
    found = [s for s in found if s.name in INDEX_LETTERS] or [
        s for s in found if resolver.document.is_index(s.name) or s.name in ("n", "t")
    ]
    if len(found) != 1:
        raise ParseError("a sum does not say what it runs over")
    return found[0]


def derivative(resolver: Resolver, tree: Node) -> Node:
    body, variable = resolver.each(tree.args)
    layout = ""
    if variable.op is Op.TRANSPOSE:
        variable, layout = variable.args[0], "row"
    if not variable:
        variable = _implied_variable(body)
        call = next(node for node in body.walk() if node.op in CALLS) if not variable else None
        if call is not None:
            return _gradient_at(resolver, body, call)
    if variable.op is not Op.SYMBOL and variable in body.walk() and variable.op is not Op.POW:
        stand_in = fresh(symbol("u"), body.free)
        inner = Node(Op.DERIVATIVE, (replace_equal(body, variable, stand_in), stand_in), layout)
        return Node(Op.AT, (inner, stand_in, variable))
    return Node(Op.DERIVATIVE, (body, variable), layout)


def _gradient_at(resolver: Resolver, body: Node, call: Node) -> Node:
    if body is not call or len(call.args) != 2:
        raise ParseError("a gradient does not say what its variable is")
    variable = symbol(bold("u"))
    gradient = Node(Op.DERIVATIVE, (call.with_args([call.args[0], variable]), variable))
    return Node(Op.AT, (gradient, variable, call.args[1]))


def with_variable(resolver: Resolver, tree: Node) -> Node:
    resolver.bound.append(tree.args[1].name if tree.args[1].name in ("e", r"\pi") else "")
    body, variable, *rest = resolver.each(tree.args)
    resolver.bound.pop()
    if not variable:
        variable = _likely_variable(resolver, body, rest)
    elif tree.op is Op.INTEGRAL and variable.op not in (Op.SYMBOL, Op.TUPLE):
        # d g(z) is g'(z) dz
        differential, variable = variable, _likely_variable(resolver, variable, rest)
        body = Node(Op.MUL, (body, Node(Op.DERIVATIVE, (differential, variable))))
    return tree.with_args([body, variable, *rest])


def _likely_variable(resolver: Resolver, body: Node, limits: Sequence[Node]) -> Node:
    if body.op is Op.DERIVATIVE:
        return body.args[1]
    candidates = body.free - {s for limit in limits for s in limit.free}
    if len(candidates) == 1:
        return next(iter(candidates))
    for variable in (*resolver.chain.integrated, *reversed(resolver.document.integrated)):
        if variable in candidates:
            return variable
    raise ParseError("an integral or a pair of limits does not say what its variable is")


def moment(resolver: Resolver, tree: Node) -> Node:
    subscript, args = tree.args[0], resolver.listed(tree.args[1:])
    under = resolver.resolve(subscript)
    law = under.args[1] if under.op is Op.RELATION and under.name == r"\sim" else under
    variable = under.args[0] if law is not under else ABSENT
    if law.op is Op.SYMBOL and variable.op is Op.SYMBOL:
        law = Node(Op.PROBABILITY, (law, variable))
    elif law.op is Op.SYMBOL:
        calls = (n for arg in args for n in arg.find(Op.PROBABILITY))
        law = next((call for call in calls if call.args[0] == law), law)
    if law.op is Op.TUPLE and BAR in law.args:
        law = Node(Op.PROBABILITY, (symbol("p"), *law.args))
    if not variable and law.op in (Op.PROBABILITY, Op.DENSITY):
        variables = split_arguments(law.args[1:])[0] if law.op is Op.PROBABILITY else law.args[:1]
        variable = variables[0] if len(variables) == 1 else Node(Op.TUPLE, tuple(variables))
    if variable and law.op in (Op.PROBABILITY, Op.DENSITY):
        under = Node(Op.RELATION, (variable, law), r"\sim")
    elif variable:
        under = variable
    return tree.with_args([under, *args])


def _after_dots(outer: Node) -> Node | None:
    r"""The last sum of `\sum_{a, \dots, b}` or of `\sum_a \cdots \sum_b`."""
    body = outer.args[0]
    if body.op is outer.op and body.args[1].op is Op.ELLIPSIS:
        last = body.args[0]
    elif body.op is Op.MUL and len(body.args) == 2 and body.args[0].op is Op.ELLIPSIS:
        last = body.args[1]
    else:
        return None
    return last if last.op is outer.op else None


def _implied_variable(body: Node) -> Node:
    """The variable of a bare gradient: that of an inner one, or the first argument of a call."""
    for node in body.walk():
        if node.op is Op.DERIVATIVE:
            return node.args[1]
        if node.op in CALLS:
            return node.args[1] if node.args[1].op is Op.SYMBOL else ABSENT
    if len(body.free) == 1:
        return next(iter(body.free))
    raise ParseError("a gradient does not say what its variable is")
