"""The tree of a formula. It keeps what was written and never simplifies itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from itertools import chain
from operator import is_
from typing import Any

from derive.expression.names import plain

Span = tuple[int, int]


class Op(IntEnum):
    """The kinds of node. Each comment gives the node's `name` and its arguments."""

    ABSENT = auto()  # a part that was left out, such as the range of a sum
    NUMBER = auto()  # digits
    CONSTANT = auto()  # pi, e or inf
    SYMBOL = auto()  # TeX; subscripts and UPPER scripts
    LABEL = auto()  # TeX of a script that names and does not count, as in \mu_{ML}
    UPPER = auto()  # a superscript that is no power, as in x^{(i)}
    SLICE = auto()  # first, last, as in x_{1:n}
    ADD = auto()  # terms
    NEG = auto()  # operand
    MUL = auto()  # factors, in order; named "dot" if there are two with \cdot between them
    DIV = auto()  # numerator, denominator
    POW = auto()  # base, exponent
    TRANSPOSE = auto()  # operand
    BARS = auto()  # operand: absolute value, determinant or size
    NORM = auto()  # "1", "2", "F" or "inf"; operand
    FUNCTION = auto()  # a built-in function; arguments
    CALL = auto()  # the opening bracket; the symbol called, then arguments and SEPARATORs
    SEPARATOR = auto()  # "|", ";" or "||" among arguments
    SUM = auto()  # body, index, low, high, condition
    PRODUCT = auto()  # body, index, low, high, condition
    SEQUENCE = auto()  # body, index, low, high, condition: the items x_1, ..., x_n
    INTEGRAL = auto()  # body, variable, low (or a region), high
    DERIVATIVE = auto()  # body, variable
    AT = auto()  # body, variable, value
    BETWEEN = auto()  # body, variable, low, high: F(high) - F(low)
    LIMIT = auto()  # "", "+" or "-"; body, variable, target
    EXTREMUM = auto()  # max, min, argmax or argmin; body, variable, condition
    MATRIX = auto()  # TUPLEs, one a row
    TUPLE = auto()  # the brackets; items
    ENTRY = auto()  # a vector or matrix, then indices
    BUILD = auto()  # body, then one or two indices: the array with those entries
    SPECIAL = auto()  # identity, ones or zeros; sizes, if they are written
    CASES = auto()  # value, condition, value, condition...; ABSENT is "otherwise"
    RELATION = auto()  # the sign; left, right
    LOGIC = auto()  # and, or or not; operands
    INDICATOR = auto()  # condition
    MOMENT = auto()  # E, var or cov; the subscript, then arguments and SEPARATORs
    PROBABILITY = auto()  # the symbol, such as p or q_\phi, then arguments and SEPARATORs
    DENSITY = auto()  # a named law; the variable (ABSENT for the law itself), then parameters
    ELLIPSIS = auto()
    ANY_CONSTANT = auto()  # the word "const"
    OPAQUE = auto()  # what the construct is; its operands. It has a value, but we cannot compute it


BINDERS = frozenset(
    {Op.SUM, Op.PRODUCT, Op.SEQUENCE, Op.INTEGRAL, Op.AT, Op.BETWEEN, Op.LIMIT, Op.EXTREMUM}
)
RANGED = frozenset({Op.SUM, Op.PRODUCT, Op.SEQUENCE})
CALLS = frozenset({Op.CALL, Op.PROBABILITY})


class Node:
    """An immutable node. Equality and hash leave out `span`, its place in the source."""

    __slots__ = ("_free", "_hash", "_key", "_marks", "_nodes", "args", "name", "op", "size", "span")

    def __init__(
        self, op: Op, args: tuple[Node, ...] = (), name: str = "", span: Span | None = None
    ) -> None:
        self.op = op
        self.args = args
        self.name = name
        self.span = span
        size, mixed = 1, hash((op, name))
        for arg in args:
            size += arg.size
            mixed = hash((mixed, arg._hash))
        self.size: int = size
        self._hash: int = mixed
        self._free: frozenset[Node] | None = None
        self._key: Key | None = None
        self._marks: frozenset[object] | None = None
        self._nodes: list[Node] | None = None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and self._hash == other._hash
            and (self.op, self.name, self.args) == (other.op, other.name, other.args)
        )

    def __bool__(self) -> bool:
        return self.op is not Op.ABSENT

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
        if self._nodes is None:
            nodes, stack = [], list(self.args[::-1])
            while stack:
                node = stack.pop()
                nodes.append(node)
                stack += node.args[::-1]
            self._nodes = nodes
        return chain((self,), self._nodes)

    def has(self, *ops: Op) -> bool:
        return not self.marks.isdisjoint(ops)

    @property
    def marks(self) -> frozenset[object]:
        """The kinds of node in this tree and the plain names of its symbols: a quick filter."""
        if self._marks is None:
            own = (self.op, plain(self.name)) if self.op is Op.SYMBOL else (self.op,)
            self._marks = frozenset(own).union(*[arg.marks for arg in self.args])
        return self._marks

    @property
    def key(self) -> Key:
        """What a family of symbols shares: name, labels, and None or COUNTER for indices."""
        if self._key is None:
            self._key = (self.name, *map(_key_part, self.args))
        return self._key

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
            self._free = self._find_free()
        return self._free

    @property
    def subscripts(self) -> frozenset[Node]:
        """The symbols that stand in the scripts of the free ones, as `i` does in `x_i`."""
        return frozenset(s for member in self.free for script in member.args for s in script.free)

    def _find_free(self) -> frozenset[Node]:
        bound = self.bound
        if bound:
            inner, outer = [self.args[0]], list(self.args[2:])
            if self.op in RANGED or self.op is Op.EXTREMUM:
                inner.append(outer.pop())
            found = {s for part in inner for s in part.free if s not in bound}
            if self.op is not Op.BUILD:
                outer += [script for variable in bound for script in variable.args]
                found.update(*(part.free for part in outer))
            return frozenset(found)
        args = (*self.args[0].args, *self.args[1:]) if self.op in CALLS else self.args
        own = frozenset((self,)) if self.op is Op.SYMBOL else frozenset[Node]()
        return own.union(*(arg.free for arg in args)) if args else own


Key = tuple[str, *tuple[str | None, ...]]

COUNTER = "^"  # in a key, an index above: the iterate x^{(t)} is no entry of x


def _key_part(script: Node) -> str | None:
    inner = script.args[0] if script.op is Op.UPPER else script
    return inner.name if inner.op is Op.LABEL else COUNTER if inner is not script else None


def is_indexed(key: Key) -> bool:
    return None in key or COUNTER in key


ABSENT = Node(Op.ABSENT)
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
