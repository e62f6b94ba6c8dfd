"""Which member of an indexed family a symbol is, and whether two symbols can be the same member.

The reader keeps the n of x_n as a label or as an index, by what else it has seen, and it does no
arithmetic in a script. A `Place` is the same however the script was written.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from derive.expression.tree import ABSENT, Node, Op, add, negate, number, symbol
from derive.tex.printer import to_tex

_INDEX_LETTERS = frozenset("ijklmnt")
_LAST_INDICES = frozenset("JKMNT")
_WORD = re.compile(r"[A-Za-z]{2,}|\\(mathrm|text).*")
_NEW = r"\bullet"  # the star of x_*


class Place(NamedTuple):
    """The script `base + offset`; a number has no base."""

    base: str
    offset: int = 0

    @property
    def is_general(self) -> bool:
        """Whether a law or a definition with this script is stated for every member."""
        return self.base in _INDEX_LETTERS

    @property
    def counts(self) -> bool:
        """Whether this is surely a member's place. The 0 of mu_0 is part of a name."""
        return self.is_general or self.base in _LAST_INDICES or (not self.base and self.offset > 0)

    @property
    def is_name(self) -> bool:
        return self.base == _NEW or _WORD.fullmatch(self.base) is not None

    @property
    def tree(self) -> Node:
        size = number(abs(self.offset))
        terms = [symbol(self.base)] if self.base else []
        terms += [negate(size) if self.offset < 0 else size] if self.offset or not terms else []
        return add(*terms)


Address = tuple[str, tuple[Place, ...]]


def place_of(script: Node) -> Place:
    if script.op is Op.UPPER:
        return place_of(script.args[0])
    if script.op in (Op.NUMBER, Op.LABEL, Op.SYMBOL) and not script.args:
        return Place("", int(script.name)) if script.name.isdigit() else Place(script.name)
    if script.op is Op.NEG and not (inner := place_of(script.args[0])).base:
        return Place("", -inner.offset)
    if script.op is Op.ADD:
        places = [place_of(term) for term in script.args]
        bases = [place.base for place in places if place.base]
        if len(bases) < 2:
            return Place("".join(bases), sum(place.offset for place in places))
    return Place(to_tex(script))


def places(node: Node) -> tuple[Place, ...]:
    return tuple(map(place_of, node.args)) if node.op is Op.SYMBOL else ()


def address(node: Node) -> Address:
    return node.name, places(node)


def index_of(variable: Node) -> Node:
    """The letter that may count `variable`, as n does x_n."""
    last = places(variable)[-1:]
    return symbol(last[0].base) if last and last[0].is_general and not last[0].offset else ABSENT


def indices_of(variable: Node) -> set[str]:
    return {place.base for place in places(variable) if place.is_general}


def indices_in(tree: Node) -> set[str]:
    return {index for member in tree.free for index in indices_of(member)}


def is_member(node: Node, general: Node, *, by_any_name: bool = False) -> bool:
    """Whether what is stated of `general` is stated of `node`: of x_3 or x_{m-1}, if of x_n."""
    own, stated = places(node), places(general)
    if node.name != general.name or len(own) != len(stated) or not own:
        return False
    if own == stated:
        return bool(indices_of(general))
    if any(script.op is Op.SLICE for script in (*node.args, *general.args)):
        return False
    return all(
        one == other
        or one.base == other.base != ""  # the s of x_s is an index, beside x_{s-1}
        or (other.is_general and (one.counts or one.base == _NEW or by_any_name))
        for one, other in zip(own, stated, strict=True)
    )


def is_recursive(general: Node, formula: Node) -> bool:
    return any(s != general and is_member(s, general) and places(s)[-1].base for s in formula.free)


def shift(general: Node, member: Node) -> dict[str, Place]:
    """What each index of `general` is for `member`."""
    pairs = zip(places(general)[::-1], places(member)[::-1], strict=False)
    return {
        old.base: Place(new.base, new.offset - old.offset)
        for old, new in pairs
        if old.is_general or old.base == new.base != ""
    }


def shifted(tree: Node, indices: Mapping[str, Place], written: Mapping[Address, Node]) -> Node:
    """`tree` at other `indices`. A member that the question has `written` keeps that form."""
    if tree.op is not Op.SYMBOL:
        free = {name: new for name, new in indices.items() if symbol(name) not in tree.bound}
        return tree.map(lambda arg: shifted(arg, free, written))
    if not tree.args:
        new = indices.get(tree.name)
        return tree if new is None or new.is_name else new.tree
    moved = tree.map(lambda script: _shifted_script(script, indices))
    return tree if moved is tree else written.get(address(moved), moved)


def _shifted_script(script: Node, indices: Mapping[str, Place]) -> Node:
    if script.op in (Op.UPPER, Op.SLICE):
        return script.map(lambda inner: _shifted_script(inner, indices))
    old = place_of(script)
    if old.base not in indices:
        return shifted(script, indices, {}) if script.args else script
    new = indices[old.base]._replace(offset=indices[old.base].offset + old.offset)
    if new == old:
        return script
    is_label = script.op is Op.LABEL or not new.counts or new.base in _LAST_INDICES
    return Node(Op.LABEL, name=new.tree.name) if is_label and not new.tree.args else new.tree


def coincidence(one: Node, other: Node, facts: Iterable[Node]) -> tuple[Node, Node] | None:
    """Two scripts that make the symbols one if they are equal, unless `facts` rule that out."""
    if one.name != other.name or len(one.args) != len(other.args):
        return None
    pairs = [(a, b) for a, b in zip(places(one), places(other), strict=True) if a != b]
    orders = [(fact.name, place_of(fact.args[0]), place_of(fact.args[1])) for fact in facts]
    if not pairs or any(_differ(a, b, orders) or _differ(b, a, orders) for a, b in pairs):
        return None
    return pairs[0][0].tree, pairs[0][1].tree


def _differ(a: Place, b: Place, orders: Iterable[tuple[str, Place, Place]]) -> bool:
    # An index counts from 1.
    if a.base == b.base or a.is_name or (not a.base and a.offset <= max(0, b.offset)):
        return True
    for sign, left, right in orders:
        if (left.base, right.base) == (a.base, b.base):
            gap = (b.offset - right.offset) - (a.offset - left.offset)
            settled = {r"\ne": gap == 0, "<": gap >= 0, ">": gap <= 0}
            if (settled | {r"\le": gap > 0, r"\ge": gap < 0}).get(sign):
                return True
    return False
