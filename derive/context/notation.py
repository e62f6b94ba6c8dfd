"""How a document uses its letters, which settles what the parser cannot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from derive.expression.names import is_capital, letter, plain
from derive.expression.tree import COUNTER, MINUS_ONE, ONE, RANGED, TWO, ZERO, Node, Op, symbol

INDEX_LETTERS = frozenset("ijkl")
FUNCTION_LETTERS = frozenset({"f", "g", "F", r"\phi", r"\varphi", r"\ell", r"\psi", r"\Phi"})
_WRAPPERS = (Op.POW, Op.TRANSPOSE, Op.ENTRY)


def bracket_of(factor: Node) -> Node | None:
    """The brackets that a factor opens with, under any scripts after them."""
    while factor.op in _WRAPPERS or (factor.op is Op.FUNCTION and factor.name == "factorial"):
        factor = factor.args[0]
    return factor if factor.op is Op.TUPLE and factor.name[:1] in ("(", "[", "\\") else None


def script_of(owner: Node, arg: Node) -> tuple[Node, str]:
    """A script, and its family: indices above and below a letter are told apart."""
    if arg.op is Op.UPPER:
        return arg.args[0], plain(owner.name) + COUNTER
    return arg, plain(owner.name)


def is_simple(bracket: Node) -> bool:
    """Whether brackets hold something that nobody would bracket in a product."""
    inner = bracket.args[0]
    if inner.op is Op.NEG and inner.args[0].op is Op.SYMBOL:
        return True
    return len(bracket.args) > 1 or inner.op in (Op.SYMBOL, Op.NUMBER, Op.RELATION, Op.LOGIC)


def is_variance(spread: Node) -> bool:
    """Whether the second parameter of a normal law shows by its form that it is no deviation."""
    if spread.op is Op.POW and spread.args[1] in (TWO, MINUS_ONE):
        return True
    parts = spread.args if spread.op in (Op.MUL, Op.DIV, Op.ADD) else ()
    is_matrix = spread.op is Op.SPECIAL or (spread.op is Op.SYMBOL and is_capital(spread.name))
    return is_matrix or any(map(is_variance, parts))


@dataclass
class Notation:
    """Counts of use in parsed trees: of one chain, or of a whole document."""

    bare: Counter[str] = field(default_factory=Counter)
    called: Counter[str] = field(default_factory=Counter)  # with arguments that no product has
    raised: Counter[tuple[str, str]] = field(default_factory=Counter)  # base, or "", and exponent
    defined: set[tuple[str, int]] = field(default_factory=set)  # functions, with their arity
    indices: set[str] = field(default_factory=set)
    sizes: set[str] = field(default_factory=set)
    families: set[str] = field(default_factory=set)  # letters that take an index
    variables: set[str] = field(default_factory=set)  # `e` and `\pi` where they are no constants
    integrated: list[Node] = field(default_factory=list)
    iterates: set[str] = field(default_factory=set)  # letters with a counter above, as x^{t+1}
    measures: set[str] = field(default_factory=set)  # letters that a variable is drawn from
    counts_from_zero: bool = False
    primes_transpose: bool = False
    turns_with_t: bool = False  # it has A A^t, so a raised t may be a transpose
    squares_spread: bool = False  # it writes Normal(m, s^2), so never means a deviation there
    words: str = ""  # the prose, in lower case
    _subscripts: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def of(cls, trees: Iterable[Node]) -> Notation:
        notation = cls()
        for tree in trees:
            notation.observe(tree)
        notation.settle()
        return notation

    def absorb(self, other: Notation) -> None:
        self.bare.update(other.bare)
        self.called.update(other.called)
        self.raised.update(other.raised)
        self.indices |= other.indices
        self.sizes |= other.sizes
        self.families |= other.families
        self.iterates |= other.iterates
        self.measures |= other.measures
        self.primes_transpose |= other.primes_transpose
        self.turns_with_t |= other.turns_with_t
        self.squares_spread |= other.squares_spread
        self._subscripts |= other._subscripts

    def settle(self) -> None:
        """Draw the conclusions that need every tree to have been seen."""
        counting = self.indices | INDEX_LETTERS
        self.families |= {family for family, script in self._subscripts if script in counting}

    def is_index(self, name: str) -> bool:
        return letter(name) in INDEX_LETTERS or name in self.indices or name in self.sizes

    def is_label_above(self, base: Node, exponent: Node) -> bool:
        """Nobody raises a symbol to the powers 0 and 1, or to a letter that means nothing else."""
        if exponent.op is Op.TUPLE:
            return not exponent.name and len(exponent.args) > 1
        is_mark = exponent.op is Op.SYMBOL or exponent in (ZERO, ONE)
        if is_mark and self.raised[base.name, "0"] and self.raised[base.name, "1"]:
            return bool(base.args) or base.name[-1] == "}" or is_capital(base.name)
        is_letter = (
            exponent.op is Op.SYMBOL and exponent.name.isupper() and exponent.name not in "NKMDTC"
        )
        return (
            is_letter
            and bool(base.args)
            and self.raised["", exponent.name] >= self.bare[exponent.name]
        )

    def observe(self, tree: Node) -> None:
        heads: set[int] = set()
        dotted = False
        symbols = []
        for node in tree.walk():
            if node.op is Op.SYMBOL:
                symbols.append(node)
                if id(node) not in heads:
                    self.bare[node.name] += 1
                self._observe_scripts(node)
            elif node.op is Op.MUL and not node.name:
                self._observe_product(node, heads)
            elif node.op in RANGED:
                self.indices.add(node.args[1].name)
                self.counts_from_zero |= node.args[2] == ZERO
                if not node.args[3].has(Op.BARS):
                    self.sizes.update(s.name for s in node.args[3].free if not s.args)
            elif node.op is Op.RELATION and node.name == r"\sim" and node.args[1].op is Op.SYMBOL:
                self.measures.add(node.args[1].name)
            elif node.op is Op.INTEGRAL and node.args[1]:
                self.integrated.append(node.args[1])
            elif node.op is Op.POW:
                self._observe_power(*node.args)
            elif node.op is Op.TRANSPOSE:
                self.primes_transpose |= node.name == "'" and node.args[0].op is Op.TUPLE
                self.variables.add(node.args[0].name)
            dotted = dotted or node.op is Op.ELLIPSIS
        if dotted:
            self.counts_from_zero = True
            self._observe_ellipsis(symbols)

    def _observe_scripts(self, node: Node) -> None:
        for arg in node.args:
            script, owner = script_of(node, arg)
            if script.op is Op.SYMBOL:
                self._subscripts.add((owner, script.name))
            elif script.op in (Op.ADD, Op.SLICE):
                self.families.add(owner)
                for member in script.free:
                    (self.sizes if member.name.isupper() else self.indices).add(member.name)

    def _observe_product(self, node: Node, heads: set[int]) -> None:
        for head, following in zip(node.args, node.args[1:], strict=False):
            bracket = bracket_of(following)
            self.turns_with_t |= any(
                raised.op is Op.POW and raised.args == (base, symbol("t")) and is_capital(base.name)
                for base, raised in ((head, following), (following, head))
            )
            if bracket and head.op is Op.POW and head.args[0].name in FUNCTION_LETTERS:
                heads.add(id(head.args[0]))
            if head.op is not Op.SYMBOL:
                continue
            if bracket is not None:
                heads.add(id(head))
                is_normal = head.name.lower().endswith("{normal}")
                self.squares_spread |= is_normal and is_variance(bracket.args[-1])
                self.called[head.name] += is_simple(bracket) and bracket.args[0].op is not Op.NEG
            elif any(
                factor.op is Op.SYMBOL and plain(head.name) == plain(factor.name) + "'"
                for factor in (node.args if is_capital(head.name) else (following,))
            ):
                self.primes_transpose = True

    def _observe_power(self, base: Node, exponent: Node) -> None:
        if base.op is Op.SYMBOL and not exponent.args:
            self.raised.update([(base.name, exponent.name), ("", exponent.name)])
        if (
            base.op is Op.SYMBOL
            and exponent.op is Op.ADD
            and exponent.args[0].name == "t"
            and base.name != r"\gamma"
            and base.name != "e"
        ):
            self.iterates.add(base.name)

    def _observe_ellipsis(self, symbols: list[Node]) -> None:
        seen: dict[str, set[Node]] = {}
        for node in symbols:
            for arg in node.args:
                seen.setdefault(script_of(node, arg)[1], set()).add(node)
        for family, members in seen.items():
            if len(members) > 1:
                self.families.add(family)
                self.sizes.update(
                    s.name for member in members for arg in member.args for s in arg.free
                    if s.name not in INDEX_LETTERS and not s.name.startswith("\\")
                )  # fmt: skip
