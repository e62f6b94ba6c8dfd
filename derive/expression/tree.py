"""The tree of a formula. It keeps what was written and never simplifies itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, wraps
from operator import is_
from string import ascii_letters
from typing import Any, TypeVar
from zlib import crc32

from derive.expression.names import plain
from derive.expression.ops import OPS
from derive.expression.ops import Op as Op

Span = tuple[int, int]
Fact = TypeVar("Fact")


RANGED = frozenset({Op.SUM, Op.PRODUCT, Op.SEQUENCE})
BINDERS = RANGED | {Op.INTEGRAL, Op.AT, Op.BETWEEN, Op.LIMIT, Op.EXTREMUM, Op.BUILD}
CALLS = frozenset({Op.CALL, Op.PROBABILITY})


class Node:
    """An immutable node. Equality and hash leave out `span`, its place in the source."""

    __slots__ = (
        "_below", "_facts", "_free", "args", "digest", "key", "marks", "name", "op", "size",
        "span",
    )  # fmt: skip

    def __init__(
        self, op: Op, args: tuple[Node, ...] = (), name: str = "", span: Span | None = None
    ) -> None:
        self.op = op
        self.args = args
        self.name = name
        self.span = span
        size, marks, parts = 1, op.mark, [op, name]
        # What a family of symbols shares: name, labels, and None or COUNTER for indices.
        self.key: Key = (name,)
        if op is Op.SYMBOL:
            marks |= mark_of(name)
            if args:
                self.key = (name, *map(_key_part, args))
        for arg in args:
            size += arg.size
            marks |= arg.marks
            parts.append(arg.digest)
        self.size: int = size
        self.digest: int = hash(tuple(parts))
        # A quick filter: a bit for each kind of node in the tree, and for each name.
        self.marks: int = marks
        self._free: frozenset[Node] | None = None
        self._below: list[Node] | None = None
        self._facts: dict[object, Any] | None = None

    def __hash__(self) -> int:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and self.digest == other.digest
            and self.op is other.op
            and self.name == other.name
            and self.args == other.args
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # String hashes differ between processes, so the stored hash must not travel.
        return Node, (self.op, self.args, self.name, self.span)

    def __repr__(self) -> str:
        parts = ([self.name] if self.name else []) + [repr(arg) for arg in self.args]
        return f"{self.op.name}({', '.join(parts)})"

    def with_args(self, args: Iterable[Node]) -> Node:
        new = tuple(args)
        if all(map(is_, new, self.args)) and len(new) == len(self.args):
            return self
        return Node(self.op, new, self.name, self.span)

    def map(self, change: Callable[[Node], Node]) -> Node:
        """This node with `change` applied to each argument."""
        return self.with_args([change(arg) for arg in self.args]) if self.args else self

    def at(self, span: Span | None) -> Node:
        return Node(self.op, self.args, self.name, span)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first and left to right."""
        return iter([self, *self._descendants()])

    def _descendants(self) -> list[Node]:
        if self._below is None:
            below = []
            for arg in self.args:
                below.append(arg)
                if arg.args:
                    below += arg._descendants()
            self._below = below
        return self._below

    def find(self, *ops: Op) -> list[Node]:
        """The nodes of these kinds, in the order of `walk`."""
        if not (self.marks & ops[0].mark if len(ops) == 1 else self.has(*ops)):
            return []
        return [node for node in (self, *self._descendants()) if node.op in ops]

    def has(self, *ops: Op) -> bool:
        wanted = 0
        for op in ops:
            wanted |= op.mark
        return self.marks & wanted != 0

    @property
    def bound(self) -> tuple[Node, ...]:
        """The symbols that this node binds in its first argument."""
        if self.op not in BINDERS:
            return ()
        if self.op is Op.BUILD:
            return self.args[1:]
        variable = self.args[1]
        variables = variable.args if variable.op is Op.TUPLE else (variable,)
        return tuple(v for v in variables if v.op is Op.SYMBOL)

    @property
    def free(self) -> frozenset[Node]:
        """The free symbols, with those in their subscripts; not the names of called functions."""
        if self._free is None:
            if self.op is Op.SYMBOL:  # kept, the set would make a cycle for the collector
                return _free_in((self,))
            self._free = self._find_free()
        return self._free

    @property
    def subscripts(self) -> frozenset[Node]:
        """The symbols that stand in the scripts of the free ones, as `i` does in `x_i`."""
        return _free_in([script for member in self.free for script in member.args])

    def _find_free(self) -> frozenset[Node]:
        if self.op in BINDERS and (bound := self.bound):
            inner, outer = [self.args[0]], list(self.args[2:])
            if self.op in RANGED or self.op is Op.EXTREMUM:
                inner.append(outer.pop())
            found = {s for part in inner for s in part.free if s not in bound}
            if self.op is not Op.BUILD:
                outer += [script for variable in bound for script in variable.args]
                found.update(*(part.free for part in outer))
            return frozenset(found)
        args = (*self.args[0].args, *self.args[1:]) if self.op in CALLS else self.args
        return _free_in(args)


class _Absent(Node):
    """The one node that is false."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return False

    def __reduce__(self) -> Any:
        return "ABSENT"

    def at(self, span: Span | None) -> Node:
        return self


def _free_in(trees: Iterable[Node]) -> frozenset[Node]:
    found: set[Node] = set()
    for tree in trees:
        if tree.op is Op.SYMBOL:
            found.add(tree)
            if tree.args:
                found |= _free_in(tree.args)
        elif tree.args:
            found |= tree.free
    return frozenset(found)


@lru_cache(maxsize=4096)
def mark_of(name: str) -> int:
    """The bit of a symbol's plain name. Each Latin letter has its own; other names may share."""
    bare = plain(name)
    is_letter = len(bare) == 1 and bare in ascii_letters
    place = ascii_letters.index(bare) if is_letter else 52 + crc32(ascii(bare).encode()) % 83
    return 1 << len(OPS) + place


def marks_of(names: Iterable[str]) -> int:
    marks = 0
    for name in names:
        marks |= mark_of(name)
    return marks


def remembered(compute: Callable[[Node], Fact]) -> Callable[[Node], Fact]:
    """A function of a tree alone, whose result the tree keeps. Callers must not change it."""

    @wraps(compute)
    def recall(tree: Node) -> Fact:
        if tree._facts is None:
            tree._facts = {}
        fact: Fact | None = tree._facts.get(compute)
        if fact is None:
            fact = tree._facts[compute] = compute(tree)
        return fact

    return recall


Key = tuple[str, *tuple[str | None, ...]]

COUNTER = "^"  # in a key, an index above: the iterate x^{(t)} is no entry of x


def _key_part(script: Node) -> str | None:
    inner = script.args[0] if script.op is Op.UPPER else script
    return inner.name if inner.op is Op.LABEL else COUNTER if inner is not script else None


def is_indexed(key: Key) -> bool:
    return None in key or COUNTER in key


ABSENT: Node = _Absent(Op.ABSENT)
INFINITY = Node(Op.CONSTANT, name="inf")
BAR = Node(Op.SEPARATOR, name="|")


def number(value: int | str) -> Node:
    if isinstance(value, int) and value < 0:
        return negate(number(-value))
    return Node(Op.NUMBER, name=str(value))


def symbol(name: str, *scripts: Node) -> Node:
    return Node(Op.SYMBOL, scripts, name)


def add(*terms: Node) -> Node:
    return terms[0] if len(terms) == 1 else Node(Op.ADD, terms, span=hull(terms))


def multiply(*factors: Node) -> Node:
    return factors[0] if len(factors) == 1 else Node(Op.MUL, factors, span=hull(factors))


def negate(operand: Node) -> Node:
    return Node(Op.NEG, (operand,))


def subtract(left: Node, right: Node) -> Node:
    return Node(Op.ADD, (left, negate(right)))


def divide(numerator: Node, denominator: Node) -> Node:
    return Node(Op.DIV, (numerator, denominator))


def power(base: Node, exponent: Node) -> Node:
    return Node(Op.POW, (base, exponent))


def function(name: str, *args: Node) -> Node:
    return Node(Op.FUNCTION, args, name)


def relation(sign: str, left: Node, right: Node) -> Node:
    return Node(Op.RELATION, (left, right), sign, hull((left, right)))


def hull(nodes: Iterable[Node]) -> Span | None:
    """The smallest span that covers `nodes`."""
    spans = [node.span for node in nodes if node.span]
    return (min(s[0] for s in spans), max(s[1] for s in spans)) if spans else None


def integer_value(node: Node) -> int | None:
    """The value of a literal such as `2` or `-1`."""
    if node.op is Op.NEG:
        value = integer_value(node.args[0])
        return None if value is None else -value
    return int(node.name) if node.op is Op.NUMBER and node.name.isdigit() else None


def split_arguments(args: Iterable[Node]) -> tuple[list[Node], list[Node]]:
    """The arguments before the first separator, and those after it."""
    before: list[Node] = []
    after: list[Node] = []
    current = before
    for arg in args:
        if arg.op is Op.SEPARATOR:
            current = after
        else:
            current.append(arg)
    return before, after


ZERO, ONE, TWO, MINUS_ONE = number(0), number(1), number(2), number(-1)
