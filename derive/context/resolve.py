"""A parsed tree to one that says what is meant: calls, indices, constants and implied variables."""

from __future__ import annotations

from collections.abc import Iterable

from derive.context import binders, juxtaposition
from derive.context.densities import GAUSSIAN
from derive.context.ellipses import close_diagonal, close_ellipses, column, is_dots
from derive.context.notation import INDEX_LETTERS, Notation
from derive.expression.names import bold, decorate, is_bold, is_capital, letter, plain
from derive.expression.tree import (
    ABSENT,
    COUNTER,
    TWO,
    ZERO,
    Node,
    Op,
    function,
    symbol,
)
from derive.tex.parser import Choices
from derive.tex.printer import to_tex

_SPECIALS = {r"\mathbb{1}": "ones", r"\mathbb{0}": "zeros", "I": "identity"}
_SPECIALS |= {r"\mathbb{I}": "identity"}


def resolve_alone(tree: Node) -> Node:
    notation = Notation.of([tree])
    return Resolver(notation, notation, Choices()).resolve(tree)


class Resolver:
    """Reads the sides of one chain, by how its letters are used there and in the document."""

    def __init__(self, document: Notation, chain: Notation, choices: Choices) -> None:
        self.document = document
        self.chain = chain
        self.choices = choices
        self.after_tilde = False
        self.bound: list[str] = []

    def is_defined(self, head: Node, arity: int = 1) -> bool:
        return (head.name, arity) in self.document.defined

    def resolve(self, tree: Node) -> Node:
        found = self._resolve(tree)
        if found.op is Op.ELLIPSIS or found.span == tree.span:
            return found
        return found.at(tree.span) if tree.span else found

    def _resolve(self, tree: Node) -> Node:
        match tree.op:
            case Op.SYMBOL:
                return self._symbol(tree)
            case Op.MUL:
                return self._product(tree)
            case Op.ADD:
                terms = close_ellipses(self.each(tree.args), Op.SUM)
                return terms[0] if len(terms) == 1 else tree.with_args(terms)
            case Op.TUPLE:
                return self._brackets(tree)
            case Op.MATRIX:
                return self._matrix(tree)
            case Op.POW:
                return self._power(tree)
            case Op.TRANSPOSE:
                return self._transpose(tree)
            case Op.SUM | Op.PRODUCT | Op.SEQUENCE:
                return binders.ranged(self, tree)
            case Op.DERIVATIVE:
                return binders.derivative(self, tree)
            case Op.INTEGRAL | Op.AT | Op.BETWEEN:
                return binders.with_variable(self, tree)
            case Op.MOMENT:
                return binders.moment(self, tree)
            case Op.FUNCTION:
                args = self.listed(tree.args)
                if self.after_tilde and tree.name == "log" and args[0].name == GAUSSIAN:
                    return Node(Op.DENSITY, args[0].args, r"\mathrm{LogNormal}")
                if (tree.name, 1) in self.document.defined:  # the author's own erf
                    return Node(Op.CALL, (symbol(rf"\mathrm{{{tree.name}}}"), *args))
                return tree.with_args(args)
            case Op.RELATION if tree.name == r"\sim":
                self.after_tilde = True
        return tree.map(self.resolve)

    def each(self, trees: Iterable[Node]) -> list[Node]:
        return [self.resolve(tree) for tree in trees]

    def listed(self, trees: Iterable[Node]) -> list[Node]:
        return close_ellipses(self.each(trees), Op.SEQUENCE)

    def _symbol(self, tree: Node) -> Node:
        name = tree.name
        if (
            not tree.args
            and name in ("e", r"\pi")
            and name not in self.chain.variables
            and name not in self.document.variables
            and name not in self.bound
        ):
            return Node(Op.CONSTANT, name=name.lstrip("\\"))
        if name in (r"\mathrm{bit}", r"\mathrm{bits}"):
            return function("log", TWO)  # what one is, in the unit of the natural logarithm
        special = _SPECIALS.get(plain(name))
        if special and not self._is_plain_letter(tree):
            sizes = [symbol(s.name) if s.op is Op.LABEL else s for s in tree.args]
            return Node(Op.SPECIAL, tuple(sizes), special)
        if (
            plain(name).endswith("'")
            and self.document.primes_transpose
            and name not in self.bound
            and not self.document.is_index(name)
        ):
            base = Node(Op.SYMBOL, tree.args, decorate(name, "%.0s" + plain(name)[:-1]))
            return Node(Op.TRANSPOSE, (self._symbol(base).at(tree.span),))
        scripted = self.scripted(tree)
        if (
            scripted.key[1:] == (None, None)
            and len(name) == 1
            and self.chain.bare[bold(name.upper())]
        ):
            return Node(Op.SYMBOL, scripted.args, name.upper())  # an entry of that matrix
        return scripted

    def _is_plain_letter(self, tree: Node) -> bool:
        """Whether an `I` is a symbol like any other."""
        if any(s.op is Op.LABEL and not s.name.isalnum() for s in tree.args):
            return True
        if any(s.name in INDEX_LETTERS - {"k"} or s.name in self.bound for s in tree.args):
            return True
        return tree.name == "I" and "I" in self.document.variables - {""} and not tree.args

    def scripted(self, tree: Node) -> Node:
        return tree.with_args(self._script(script, plain(tree.name)) for script in tree.args)

    def _script(self, script: Node, owner: str) -> Node:
        """A script as an index, or as a LABEL if it is only part of a name."""
        if script.op is Op.UPPER:
            inner, owner = script.args[0], owner + COUNTER
            is_counter = (
                inner.op is Op.SYMBOL
                and owner in self.document.families
                and self.document.is_index(inner.name)
            )
            return script if is_counter else script.with_args([self._script(inner, owner)])
        counted = owner in self.document.families
        if script.op is Op.NUMBER and not (
            counted and (script != ZERO or self.chain.counts_from_zero)
        ):
            return Node(Op.LABEL, name=script.name, span=script.span)
        if script.op is Op.SYMBOL and script.name not in self.bound:
            runs = letter(script.name) in INDEX_LETTERS or (
                script.name in self.document.indices and not script.name.isupper()
            )
            # The N of mu_N is the last index only where mu is seen to have others.
            ends = owner in self.chain.families and self.document.is_index(script.name)
            if not (counted and (runs or ends)) and not any(s.free for s in script.args):
                return Node(Op.LABEL, name=to_tex(script), span=script.span)
        return self.scripted(script) if script.op is Op.SYMBOL else self.resolve(script)

    def _product(self, tree: Node) -> Node:
        if tree.name:
            factors: list[Node] = []
            for part in tree.args:
                found = self.resolve(part)
                factors += found.args if found.op is part.op is Op.MUL else [found]
        else:
            factors = juxtaposition.factors_of(self, list(tree.args))
        factors = close_ellipses(factors, Op.PRODUCT)
        dotted = tree.name == "dot" and len(factors) == 2
        return Node(Op.MUL, tuple(factors), "dot" * dotted) if len(factors) > 1 else factors[0]

    def _brackets(self, tree: Node) -> Node:
        if len(tree.args) > 2 and all(arg.name == ";" for arg in tree.args[1::2]):
            return column(self.listed(tree.args[::2]))
        items = self.listed(tree.args)
        if tree.name.startswith(r"\langle"):
            if len(items) == 2:
                return function("inner", *items)
            return Node(Op.MOMENT, (ABSENT, *items), "E")
        if len(items) == 1 and items[0].op is not Op.SEQUENCE:
            is_test = items[0].op is Op.RELATION and tree.name in ("[]", r"\{\}")
            return Node(Op.INDICATOR, (items[0],)) if is_test else items[0]
        return tree.with_args(items)

    def _matrix(self, tree: Node) -> Node:
        rows = [row if is_dots(row) else row.with_args(self.listed(row.args)) for row in tree.args]
        if (diagonal := close_diagonal(rows)) is not None:
            return diagonal
        rows = close_ellipses(rows, Op.SEQUENCE)
        cells = [cell for row in rows for cell in row.args if cell != ZERO]
        if (
            cells
            and all(
                cell.name == "identity" or any(is_capital(s.name) for s in cell.free)
                for cell in cells
            )
            and any(
                cell.name == "identity" or cell.has(Op.TRANSPOSE) or is_bold(cell.name)
                for cell in cells
            )
        ):
            rows = [row.map(_as_block) for row in rows]
        if len(rows) == 2 and all(len(r.args) == 1 for r in rows):
            top, bottom = (row.args[0] for row in rows)
            top_letter = top.args[0] if top.op is Op.ADD else top
            if (
                top_letter.name in ("n", "N", "m")
                and not top_letter.args
                and self.choices.usual("vector or binomial")
            ):
                return function("binomial", top, bottom)
        return tree.with_args(rows)

    def _power(self, tree: Node) -> Node:
        base, exponent = tree.args
        if base.op is Op.SYMBOL and not base.args and base.name == "e":
            return function("exp", self.resolve(exponent))
        is_only_raised = self.chain.bare["t"] <= self.chain.raised["", "t"]
        if (
            exponent == symbol("t")
            and self.document.turns_with_t
            and is_only_raised
            and is_capital(base.name)
        ):
            return Node(Op.TRANSPOSE, (self.resolve(base),))
        if base.op is Op.SYMBOL and self.document.is_label_above(base, exponent):
            labels = exponent.args if exponent.op is Op.TUPLE else (exponent,)
            upper = [Node(Op.UPPER, (self._above(label),)) for label in labels]
            return Node(Op.SYMBOL, (*upper, *self.scripted(base).args), base.name)
        counter = exponent.args[0] if exponent.op is Op.ADD else exponent
        if base.op is Op.SYMBOL and counter.op is Op.SYMBOL and counter.name in "tijknl":
            is_vector = is_bold(base.name) and not letter(base.name).isupper()
            if is_vector or (base.name in self.document.iterates and counter.name == "t"):
                count = Node(Op.UPPER, (self.resolve(exponent),))
                return Node(Op.SYMBOL, (count, *self.scripted(base).args), base.name)
        if (
            base.op is exponent.op is Op.SYMBOL
            and is_bold(base.name)
            and (not is_capital(base.name) or exponent.name[0] == "\\")
        ):
            name = decorate(
                base.name, "%s^{" + plain(exponent.name) + "}"
            )  # a vector has no powers
            return Node(Op.SYMBOL, self.scripted(base).args, name)
        return tree.map(self.resolve)

    def _above(self, label: Node) -> Node:
        is_index = label.op is Op.SYMBOL and label.name in self.bound
        return label if is_index else Node(Op.LABEL, name=to_tex(label), span=label.span)

    def _transpose(self, tree: Node) -> Node:
        operand = self.resolve(tree.args[0])
        if (
            tree.name == "T"
            and "T" in self.chain.sizes
            and not is_bold(operand.name)
            and self.choices.usual("power or transpose")
        ):
            return Node(Op.POW, (operand, symbol("T")))
        if tree.name == "T" and operand.op is Op.CONSTANT:
            operand = symbol(operand.name)
        if tree.name == "'" and not self.document.primes_transpose:
            return Node(Op.OPAQUE, (operand,), "a prime on an expression")
        is_scalar = not any(is_bold(v.name) or v.name.isupper() for v in operand.free)
        if tree.name == "'" and is_scalar and not operand.has(Op.TRANSPOSE):
            exponents = {v for power in operand.find(Op.POW) for v in power.args[1].free}
            is_power = symbol("x") in operand.free and operand.free - exponents == {symbol("x")}
            variables = {symbol("x")} if is_power else operand.free
            if len(variables) == 1:
                return Node(Op.DERIVATIVE, (operand, *variables))
        return Node(Op.TRANSPOSE, (operand,))


def _as_block(cell: Node) -> Node:
    """A 0 among matrices is a block of zeros, whose size its neighbours settle."""
    is_zero = cell == ZERO or (cell.name == "zeros" and not cell.args)
    return Node(Op.SPECIAL, (ABSENT, ABSENT), "zeros", cell.span) if is_zero else cell
