"""The tree of a formula. It keeps what was written and never simplifies itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from operator import is_
from typing import Any, TypeVar

from derive.expression.names import plain
from derive.expression.ops import Op as Op

Span = tuple[int, int]
Fact = TypeVar("Fact")


BINDERS = frozenset(
    {Op.SUM, Op.PRODUCT, Op.SEQUENCE, Op.INTEGRAL, Op.AT, Op.BETWEEN, Op.LIMIT, Op.EXTREMUM}
)
RANGED = frozenset({Op.SUM, Op.PRODUCT, Op.SEQUENCE})
CALLS = frozenset({Op.CALL, Op.PROBABILITY})


class Node:
    """An immutable node. Equality and hash leave out `span`, its place in the source."""

    __slots__ = (
        "_below", "_facts", "_free", "_marks", "args", "digest", "key", "name", "op", "size",
        "span",
    )  # fmt: skip

    def __init__(
        self, op: Op, args: tuple[Node, ...] = (), name: str = "", span: Span | None = None
    ) -> None:
        self.op = op
        self.args = args
        self.name = name
        self.span = span
        size, parts = 1, [op, name]
        for arg in args:
            size += arg.size
            parts.append(arg.digest)
        self.size: int = size
        self.digest: int = hash(tuple(parts))
        # What a family of symbols shares: name, labels, and None or COUNTER for indices.
        self.key: Key = (name, *map(_key_part, args)) if op is Op.SYMBOL and args else (name,)
        self._free: frozenset[Node] | None = None
        self._marks: frozenset[object] | None = None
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
        if len(new) == len(self.args) and all(map(is_, new, self.args)):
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
        if self.marks.isdisjoint(ops):
            return []
        return [node for node in self.walk() if node.op in ops]

    def has(self, *ops: Op) -> bool:
        return not self.marks.isdisjoint(ops)

    @property
    def marks(self) -> frozenset[object]:
        """The kinds of node in this tree and the plain names of its symbols: a quick filter."""
        if self._marks is None:
            marks = {self.op, plain(self.name)} if self.op is Op.SYMBOL else {self.op}
            for arg in self.args:
                marks |= arg._marks or arg.marks
            self._marks = frozenset(marks)
        return self._marks

    @property
    def bound(self) -> tuple[Node, ...]:
        """The symbols that this node binds in its first argument."""
        if self.op is Op.BUILD:
            return self.args[1:]
        if self.op not in BINDERS:
            return ()
        variable = self.args[1]
        variables = variable.args if variable.op is Op.TUPLE else (variable,)
        return tuple(v for v in variables if v.op is Op.SYMBOL)

    @property
    def free(self) -> frozenset[Node]:
        """The free symbols, with those in their subscripts; not the names of called functions."""
        if self._free is None:
            if self.op is Op.SYMBOL:  # kept, the set would make a cycle for the collector
                return frozenset((self,)).union(*[arg.free for arg in self.args])
            self._free = self._find_free()
        return self._free

    @property
    def subscripts(self) -> frozenset[Node]:
        """The symbols that stand in the scripts of the free ones, as `i` does in `x_i`."""
        return _NO_SYMBOLS.union(*[script.free for member in self.free for script in member.args])

    def _find_free(self) -> frozenset[Node]:
        if bound := self.bound:
            inner, outer = [self.args[0]], list(self.args[2:])
            if self.op in RANGED or self.op is Op.EXTREMUM:
                inner.append(outer.pop())
            found = {s for part in inner for s in part.free if s not in bound}
            if self.op is not Op.BUILD:
                outer += [script for variable in bound for script in variable.args]
                found.update(*(part.free for part in outer))
            return frozenset(found)
        args = (*self.args[0].args, *self.args[1:]) if self.op in CALLS else self.args
        return args[0].free if len(args) == 1 else _NO_SYMBOLS.union(*[arg.free for arg in args])


class _Absent(Node):
    """The one node that is false."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return False

    def __reduce__(self) -> Any:
        return "ABSENT"

    def at(self, span: Span | None) -> Node:
        return self


_NO_SYMBOLS = frozenset[Node]()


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
