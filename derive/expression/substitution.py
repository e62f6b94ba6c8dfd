"""Putting trees in place of symbols, without capturing a bound one."""

from collections.abc import Iterable, Mapping

from derive.expression.names import decorate, is_bold, plain
from derive.expression.tree import CALLS, RANGED, ZERO, Node, Op, remembered


def substitute(tree: Node, values: Mapping[Node, Node]) -> Node:
    """`tree` with each free symbol in `values` replaced; `x_i` follows the vector `x`."""
    return tree if all(old == new for old, new in values.items()) else _substitute(tree, values)


def _substitute(tree: Node, values: Mapping[Node, Node]) -> Node:
    if tree.op is Op.SYMBOL:
        return _substitute_symbol(tree, values)
    if not tree.args:
        return tree
    if tree.op in CALLS:
        head, *args = tree.args
        head = head.map(lambda script: _substitute(script, values))
        return tree.with_args([head, *(_substitute(arg, values) for arg in args)])
    if tree.op is Op.DERIVATIVE and tree.args[1] in values:
        body, variable = tree.args
        if values[variable].op is not Op.SYMBOL:
            rest = {old: new for old, new in values.items() if old != variable}
            inner = tree.with_args([substitute(body, rest), variable])
            return Node(Op.AT, (inner, variable, values[variable]), span=tree.span)
    if tree.bound:
        return _substitute_under(tree, values)
    return tree.map(lambda arg: _substitute(arg, values))


def _substitute_symbol(tree: Node, values: Mapping[Node, Node]) -> Node:
    if tree in values:
        return values[tree]
    new = tree.map(lambda script: _substitute(script, values))
    for whole, value in values.items():
        indices = entry_indices(tree, whole)
        if indices and value != whole:
            indices = new.args[-len(indices) :]
            if value.op is not Op.SYMBOL:
                return Node(Op.ENTRY, (value, *indices), span=tree.span)
            name = value.name if is_bold(tree.name) else plain(value.name)
            return Node(Op.SYMBOL, (*value.args, *indices), name, tree.span)
    return new


def entry_indices(part: Node, whole: Node) -> tuple[Node, ...]:
    """The indices that pick the symbol `part` out of `whole`; none if it is no part of it."""
    count = len(whole.args)
    if len(part.args) <= count or plain(part.name) != plain(whole.name):
        return ()
    if whole.op is not Op.SYMBOL or part.args[:count] != whole.args:
        return ()
    extra = part.args[count:]
    return () if any(s.op in (Op.LABEL, Op.UPPER, Op.SLICE) or s == ZERO for s in extra) else extra


def _substitute_under(tree: Node, values: Mapping[Node, Node]) -> Node:
    bound = tree.bound
    inner = {old: new for old, new in values.items() if old not in bound}
    incoming = {s for old, new in inner.items() if old in tree.free for s in new.free}
    for variable in bound:
        if variable in incoming:
            inner[variable] = fresh(variable, incoming | tree.args[0].free)
    scoped = {0, 1}
    if tree.op in RANGED or tree.op in (Op.EXTREMUM, Op.BUILD):
        scoped.add(len(tree.args) - 1)
    return tree.with_args(
        substitute(arg, inner if place in scoped else values) for place, arg in enumerate(tree.args)
    )


def fresh(variable: Node, taken: Iterable[Node]) -> Node:
    """`variable` with as many primes as it needs to differ from all in `taken`."""
    names = {node.name for node in taken}
    name = variable.name
    while name in names:
        name = decorate(name, "%s'")
    return Node(Op.SYMBOL, variable.args, name, variable.span)


def replace(tree: Node, old: Node, new: Node) -> Node:
    """`tree` with `new` wherever the very node `old` stands."""
    if tree is old:
        return new
    if tree.size <= old.size or old.marks & ~tree.marks or id(old) not in _identities(tree):
        return tree
    args = [replace(arg, old, new) if arg.size >= old.size else arg for arg in tree.args]
    return Node(tree.op, tuple(args), tree.name, tree.span)


@remembered
def _identities(tree: Node) -> set[int]:
    return set(map(id, tree.walk()))


def replace_equal(tree: Node, old: Node, new: Node) -> Node:
    """`tree` with `new` for every part that equals `old`, bound or not."""
    if tree.size <= old.size:
        return new if tree == old else tree
    if old.marks & ~tree.marks:
        return tree
    return tree.with_args([replace_equal(arg, old, new) for arg in tree.args])
