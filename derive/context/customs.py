"""What a symbol stands for by custom, going by what else a step mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from derive.context.ellipses import column
from derive.expression.names import is_bold, is_capital, letter, plain
from derive.expression.tree import (
    ABSENT,
    ONE,
    Node,
    Op,
    divide,
    function,
    relation,
    remembered,
    symbol,
)

Summed = tuple[Node, tuple[Node, ...]]  # an indexed symbol, and the sums that run over it
Parameters = Callable[[Node], frozenset[Node]]  # the symbols in the stated law of a variable
_MOMENT_LETTERS = {r"\mu": "E", r"\sigma": "sd", r"\Sigma": "cov"}


def summed(trees: Sequence[Node]) -> list[Summed]:
    return [found for tree in trees for found in _summed_in(tree)]


@remembered
def _summed_in(tree: Node) -> list[Summed]:
    found: list[Summed] = []
    _gather(tree.at(None), (), found)  # from a copy, or the tree would hold on to itself
    return found


def _gather(tree: Node, sums: tuple[Node, ...], found: list[Summed]) -> None:
    if tree.op is Op.SYMBOL:
        if tree.args and (own := tuple(s for s in sums if s.args[1] in tree.args)):
            found.append((tree, own))
    elif tree.args and (sums or tree.has(Op.SUM, Op.PRODUCT)):
        inner = (*sums, tree) if tree.op in (Op.SUM, Op.PRODUCT) else sums
        for arg in tree.args:
            _gather(arg, inner, found)


@lru_cache(maxsize=1024)
def has_custom(name: str) -> bool:
    """Whether `customary_values` may have anything for a symbol of this name."""
    bare = plain(name)
    return (
        bare.startswith(r"\bar{") or bare in (*_MOMENT_LETTERS, "n", r"\delta") or is_capital(name)
    )


def over(op: Op, body: Node, ranged: Node) -> Node:
    """`body` over the range of another sum."""
    return Node(op, (body, *ranged.args[1:]))


def customary_values(
    name: Node, trees: Sequence[Node], members: Sequence[Summed], laws: Parameters
) -> Iterator[Node]:
    if plain(name.name).startswith(r"\bar{"):
        yield from _sample_mean(name, members)
        yield from _mean_of_entries(name, trees)
    elif name.name == r"\delta" and name.key[1:] == (None, None):
        yield Node(Op.INDICATOR, (relation("=", *name.args),))
    elif name.name in ("n", "N") and not name.args:
        sizes = (
            over(Op.SUM, m, sums[0])
            for m, sums in members
            if m.name == name.name and len(m.args) == 1
        )
        yield from list(sizes)[:1]
    elif is_capital(name.name) and not name.args:
        yield from _matrices(name, members)
    if plain(name.name) in _MOMENT_LETTERS and len(name.args) <= 1:
        yield from _moment(name, trees, laws)


def _sample_mean(mean: Node, members: Sequence[Summed]) -> Iterator[Node]:
    kept = tuple(script for script in mean.args if script.name != r"\bullet")
    for member, sums in members:
        ranges = [s for s in sums if s.args[1] not in kept]
        is_sample = rf"\bar{{{plain(member.name)}}}" == plain(mean.name)
        if is_sample and ranges and len(ranges) + len(kept) == len(member.args):
            total, count = member, ONE
            for inner in reversed(ranges):
                total, count = over(Op.SUM, total, inner), over(Op.SUM, count, inner)
            yield divide(total, count)
            return


def _mean_of_entries(mean: Node, trees: Sequence[Node]) -> Iterator[Node]:
    vector = symbol(plain(mean.name).removeprefix(r"\bar{")[:-1], *mean.args)
    if any(node.args[0] == vector for tree in trees for node in tree.find(Op.TRANSPOSE)):
        ones = Node(Op.SPECIAL, name="ones")
        yield divide(function("inner", ones, vector), function("inner", ones, ones))


def _matrices(matrix: Node, members: Sequence[Summed]) -> Iterator[Node]:
    """A capital letter gathers the small ones: as its rows, its columns or its diagonal."""
    for member, sums in members:
        if letter(member.name) == letter(matrix.name).lower() and len(member.args) == 1:
            sequence = over(Op.SEQUENCE, member, sums[0])
            if letter(matrix.name) == r"\Lambda":
                yield function("diag", sequence)
            elif is_bold(member.name) or not is_bold(matrix.name):
                yield Node(Op.TUPLE, (sequence,), "()")
                yield column([over(Op.SEQUENCE, Node(Op.TRANSPOSE, (member,)), sums[0])])
            return


@remembered
def _averaged(tree: Node) -> list[Node]:
    """The variables under an average, but for those whose index a sum has bound."""
    moments, free = tree.find(Op.MOMENT), tree.free
    found = [m for moment in moments for m in moment.args[1].free if plain(m.name) in "XYZxyz"]
    bound = {node.args[1] for node in tree.find(Op.SUM, Op.PRODUCT)} - free
    return [member for member in found if bound.isdisjoint(member.subscripts)]


def _moment(name: Node, trees: Sequence[Node], laws: Parameters) -> Iterator[Node]:
    averaged = {member for tree in trees for member in _averaged(tree)}
    named = {m for m in averaged if not name.args or m.name == name.args[0].name}
    if len(named) == 1 and not any(name in laws(member) for member in named):
        yield Node(Op.MOMENT, (ABSENT, *named), _MOMENT_LETTERS[plain(name.name)])
