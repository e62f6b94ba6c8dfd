"""A parsed tree to one that says what is meant: calls, indices, constants and implied variables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derive.context.calls import derivative_at, is_always_called, make_call
from derive.context.densities import GAUSSIAN
from derive.context.ellipses import close_diagonal, close_ellipses, column, is_dots
from derive.context.notation import FUNCTION_LETTERS, INDEX_LETTERS, Notation, bracket_of, is_simple
from derive.expression.names import bold, decorate, is_bold, is_capital, letter, plain
from derive.expression.substitution import fresh, replace_equal
from derive.expression.tree import (
    ABSENT,
    BAR,
    CALLS,
    COUNTER,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Node,
    Op,
    function,
    hull,
    split_arguments,
    symbol,
)
from derive.tex.items import ParseError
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
        self._bound: list[str] = []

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
                terms = close_ellipses(self._each(tree.args), Op.SUM)
                return terms[0] if len(terms) == 1 else tree.with_args(terms)
            case Op.TUPLE:
                return self._brackets(tree)
            case Op.MATRIX:
                return self._matrix(tree)
            case Op.POW:
                return self._power(tree)
            case Op.TRANSPOSE:
                return self._transpose(tree)
            case Op.SUM | Op.PRODUCT:
                return self._ranged(tree)
            case Op.DERIVATIVE:
                return self._derivative(tree)
            case Op.INTEGRAL | Op.AT | Op.BETWEEN:
                return self._with_variable(tree)
            case Op.MOMENT:
                return self._moment(tree)
            case Op.FUNCTION:
                args = self._list(tree.args)
                if self.after_tilde and tree.name == "log" and args[0].name == GAUSSIAN:
                    return Node(Op.DENSITY, args[0].args, r"\mathrm{LogNormal}")
                return tree.with_args(args)
            case Op.RELATION if tree.name == r"\sim":
                self.after_tilde = True
        return tree.map(self.resolve)

    def _each(self, trees: Iterable[Node]) -> list[Node]:
        return [self.resolve(tree) for tree in trees]

    def _list(self, trees: Iterable[Node]) -> list[Node]:
        return close_ellipses(self._each(trees), Op.SEQUENCE)

    def _symbol(self, tree: Node) -> Node:
        name = tree.name
        if (
            not tree.args
            and name in ("e", r"\pi")
            and name not in self.chain.variables
            and name not in self.document.variables
            and name not in self._bound
        ):
            return Node(Op.CONSTANT, name=name.lstrip("\\"))
        special = _SPECIALS.get(plain(name))
        if special and not self._is_plain_letter(tree):
            sizes = [symbol(s.name) if s.op is Op.LABEL else s for s in tree.args]
            return Node(Op.SPECIAL, tuple(sizes), special)
        if (
            plain(name).endswith("'")
            and self.document.primes_transpose
            and name not in self._bound
            and not self.document.is_index(name)
        ):
            base = Node(Op.SYMBOL, tree.args, decorate(name, "%.0s" + plain(name)[:-1]))
            return Node(Op.TRANSPOSE, (self._symbol(base).at(tree.span),))
        scripted = self._scripted(tree)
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
        if any(s.name in INDEX_LETTERS - {"k"} or s.name in self._bound for s in tree.args):
            return True
        return tree.name == "I" and "I" in self.document.variables - {""} and not tree.args

    def _scripted(self, tree: Node) -> Node:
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
        if script.op is Op.SYMBOL and script.name not in self._bound:
            runs = letter(script.name) in INDEX_LETTERS or (
                script.name in self.document.indices and not script.name.isupper()
            )
            # The N of mu_N is the last index only where mu is seen to have others.
            ends = owner in self.chain.families and self.document.is_index(script.name)
            if not (counted and (runs or ends)) and not any(s.free for s in script.args):
                return Node(Op.LABEL, name=to_tex(script), span=script.span)
        return self._scripted(script) if script.op is Op.SYMBOL else self.resolve(script)

    def _product(self, tree: Node) -> Node:
        if tree.name:
            factors: list[Node] = []
            for part in tree.args:
                found = self.resolve(part)
                factors += found.args if found.op is part.op is Op.MUL else [found]
        else:
            factors = self._juxtaposed(list(tree.args))
        factors = close_ellipses(factors, Op.PRODUCT)
        dotted = tree.name == "dot" and len(factors) == 2
        return Node(Op.MUL, tuple(factors), "dot" * dotted) if len(factors) > 1 else factors[0]

    def _juxtaposed(self, parts: list[Node]) -> list[Node]:
        factors: list[Node] = []
        while parts:
            part = parts.pop(0)
            if (
                parts
                and part.name in (r"\mathcal{M}", r"\mathcal{I}", r"\mathcal{N}")
                and parts[0].op is Op.SYMBOL
                and parts[0].name.startswith(r"\mathcal{")
            ):
                part = symbol(part.name[:-1] + parts.pop(0).name[-2:]).at(part.span)
            bracket = bracket_of(parts[0]) if parts else None
            call = self._call(part, bracket) if bracket else None
            if call is None or bracket is None:
                factors.append(self.resolve(part))
            else:
                whole = parts.pop(0)
                span = hull((part, whole))
                factors.append(self._rewrap(whole, call.at(hull((part, bracket)))).at(span))
        return factors

    def _rewrap(self, wrapper: Node, call: Node) -> Node:
        """`wrapper`, whose innermost operand is the brackets, around the `call` that owns them."""
        if wrapper.op is Op.TUPLE:
            return call
        inner = self._rewrap(wrapper.args[0], call)
        return Node(wrapper.op, (inner, *self._each(wrapper.args[1:])), wrapper.name, wrapper.span)

    def _call(self, head: Node, bracket: Node) -> Node | None:
        """The call of `head` on `bracket`, or None if the two are factors."""
        if head.op is Op.DERIVATIVE and len(bracket.args) == 1:
            return self._called_derivative(head, bracket)
        if head.op in (Op.POW, Op.TRANSPOSE) and head.args[0].op is Op.SYMBOL:
            base = head.args[0]
            if base.name == r"\chi" and head.args[1:] == (TWO,):
                return make_call(self, symbol(r"\mathrm{ChiSq}"), self._list(bracket.args))
            if not (self.document.called[base.name] or is_always_called(base)):
                return None
            if not is_simple(bracket) and self.chain.bare[base.name] > (
                base.name in FUNCTION_LETTERS
            ):
                return None
            if head.args[1:] == (MINUS_ONE,):
                inverse = Node(Op.SYMBOL, base.args, decorate(base.name, "%s^{-1}"))
                return make_call(self, self._scripted(inverse), self._list(bracket.args))
            if not is_simple(bracket):
                return None
            call = make_call(self, self._scripted(base), self._list(bracket.args))
            return Node(head.op, (call, *self._each(head.args[1:])), head.name)
        if head.op is not Op.SYMBOL or not self._is_called(head, bracket):
            return None
        return make_call(self, self._scripted(head), self._list(bracket.args))

    def _is_called(self, head: Node, bracket: Node) -> bool:
        name = head.name
        if bracket.name.startswith((r"\langle", "[")) and len(bracket.args) > 1:
            return bracket.name[0] == "[" and (
                any(a.op is Op.SEPARATOR for a in bracket.args) or name in "LQ"
            )
        if len(bracket.args) > 1 or bracket.args[0].op in (Op.RELATION, Op.LOGIC):
            return True
        if name == r"\Gamma" or (is_always_called(head) and not self.chain.bare[name]):
            return True
        if any(s.name == name for s in bracket.args[0].find(Op.SYMBOL)):
            return name in FUNCTION_LETTERS and not self.chain.bare[name]
        if is_simple(bracket) and (bracket.args[0].op is not Op.NEG or not self.chain.bare[name]):
            if bracket.args[0].op is Op.NUMBER and not self.document.called[name] > 1:
                return not self.chain.bare[name]
            if bracket.args[0].op is Op.NEG:
                return bool(self.document.called[name]) or name in FUNCTION_LETTERS
            is_scalar = (
                self.chain.bare[name] and self.document.bare[name] > 3 * self.document.called[name]
            )
            if is_scalar and name not in ("p", "P", "q", "Q") and bracket.args[0].op is Op.SYMBOL:
                return not self.choices.usual("call or product")
            return name not in self._bound
        if self.chain.bare[name] or name in self._bound:
            return False
        is_entropy = name in "hH" and bracket.name == "[]" and "entrop" in self.document.words
        if self.chain.called[name] or name in FUNCTION_LETTERS or is_entropy:
            return True
        usually = (
            self.document.called[name] > 0
            and not self.document.bare[name] > 3 * (self.document.called[name])
        )
        if usually or self.document.called[name]:
            return self.choices.usual("call or product") == usually
        is_special = name in ("p", "P", "I", "h", r"\sigma") and not self.document.bare[name]
        return is_special or (name == "I" and bool(head.args) and head.args[0].op is Op.NUMBER)

    def _called_derivative(self, head: Node, bracket: Node) -> Node | None:
        """`\\frac{df}{dx}(u)`, where the brackets give the point."""
        inner = head
        while inner.op is Op.DERIVATIVE:
            inner = inner.args[0]
        if inner.op is not Op.SYMBOL or not self.document.called[inner.name]:
            return None

        def differentiated(tree: Node, variable: Node) -> Node:
            if tree.op is Op.SYMBOL:
                return make_call(self, self._scripted(tree), [variable])
            return Node(Op.DERIVATIVE, (differentiated(tree.args[0], variable), variable))

        point = self.resolve(bracket.args[0])
        return derivative_at(lambda variable: differentiated(head.args[0], variable), point)

    def _brackets(self, tree: Node) -> Node:
        if len(tree.args) > 2 and all(arg.name == ";" for arg in tree.args[1::2]):
            return column(self._list(tree.args[::2]))
        items = self._list(tree.args)
        if tree.name.startswith(r"\langle"):
            if len(items) == 2:
                return function("inner", *items)
            return Node(Op.MOMENT, (ABSENT, *items), "E")
        if len(items) == 1 and items[0].op is not Op.SEQUENCE:
            is_test = items[0].op is Op.RELATION and tree.name in ("[]", r"\{\}")
            return Node(Op.INDICATOR, (items[0],)) if is_test else items[0]
        return tree.with_args(items)

    def _matrix(self, tree: Node) -> Node:
        rows = [row if is_dots(row) else row.with_args(self._list(row.args)) for row in tree.args]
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
        counter = exponent.args[0] if exponent.op is Op.ADD else exponent
        if base.op is Op.SYMBOL and counter.op is Op.SYMBOL and counter.name in "tijknl":
            is_vector = is_bold(base.name) and not letter(base.name).isupper()
            if is_vector or (base.name in self.document.iterates and counter.name == "t"):
                upper = Node(Op.UPPER, (self.resolve(exponent),))
                return Node(Op.SYMBOL, (upper, *self._scripted(base).args), base.name)
        if (
            base.op is exponent.op is Op.SYMBOL
            and is_bold(base.name)
            and (not is_capital(base.name) or exponent.name[0] == "\\")
        ):
            name = decorate(
                base.name, "%s^{" + plain(exponent.name) + "}"
            )  # a vector has no powers
            return Node(Op.SYMBOL, self._scripted(base).args, name)
        return tree.map(self.resolve)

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
        if (
            tree.name == "'"
            and len(variables := operand.free) == 1
            and not operand.has(Op.TRANSPOSE)
        ) and not any(is_bold(v.name) or v.name.isupper() for v in variables):
            return Node(Op.DERIVATIVE, (operand, *variables))
        return Node(Op.TRANSPOSE, (operand,))

    def _ranged(self, tree: Node) -> Node:
        body, index, low, high, condition = tree.args
        if (last := _after_dots(tree)) is not None:
            # One sum over all the variables z_1, ..., z_n.
            variables = self._list((index, Node(Op.ELLIPSIS), last.args[1]))
            if len(variables) == 1:
                return tree.with_args([self.resolve(last.args[0]), *variables, *last.args[2:]])
        if not index:
            index = self._implied_index(body)
        partner = condition.args[1] if condition.op is Op.RELATION and not low else ABSENT
        if partner.name in INDEX_LETTERS and partner.name not in self._bound and not partner.args:
            if index.name in self._bound:
                index = partner
            elif not self.choices.usual("single or double sum"):
                return self._ranged(tree.with_args((tree, partner, ABSENT, high, ABSENT)))
        self._bound.append(index.name)
        parts = [self.resolve(body), self._scripted(index), *self._each((low, high, condition))]
        self._bound.pop()
        return tree.with_args(parts)

    def _implied_index(self, body: Node) -> Node:
        found = [s for s in body.subscripts if s.name not in self._bound and not s.args]
        found = [s for s in found if s.name in INDEX_LETTERS] or [
            s for s in found if self.document.is_index(s.name) or s.name in ("n", "t")
        ]
        if len(found) != 1:
            raise ParseError("a sum does not say what it runs over")
        return found[0]

    def _derivative(self, tree: Node) -> Node:
        body, variable = self._each(tree.args)
        layout = ""
        if variable.op is Op.TRANSPOSE:
            variable, layout = variable.args[0], "row"
        if not variable:
            variable = _implied_variable(body)
            call = next(node for node in body.walk() if node.op in CALLS) if not variable else None
            if call is not None:
                return self._gradient_at(body, call)
        if (
            is_bold(variable.name)
            and not layout
            and not self.choices.usual("layout of a derivative")
        ):
            layout = "row"
        if variable.op is not Op.SYMBOL and variable in body.walk() and variable.op is not Op.POW:
            stand_in = fresh(symbol("u"), body.free)
            inner = Node(Op.DERIVATIVE, (replace_equal(body, variable, stand_in), stand_in), layout)
            return Node(Op.AT, (inner, stand_in, variable))
        is_other = body.op is Op.SYMBOL and plain(body.name) != plain(variable.name)
        if is_other and not self.choices.usual("function or constant"):
            body = Node(Op.MUL, (ONE, body))
        return Node(Op.DERIVATIVE, (body, variable), layout)

    def _gradient_at(self, body: Node, call: Node) -> Node:
        if body is not call or len(call.args) != 2:
            raise ParseError("a gradient does not say what its variable is")
        variable = symbol(bold("u"))
        gradient = Node(Op.DERIVATIVE, (call.with_args([call.args[0], variable]), variable))
        return Node(Op.AT, (gradient, variable, call.args[1]))

    def _with_variable(self, tree: Node) -> Node:
        self._bound.append(tree.args[1].name if tree.args[1].name in ("e", r"\pi") else "")
        body, variable, *rest = self._each(tree.args)
        self._bound.pop()
        if not variable:
            variable = self._likely_variable(body, rest)
        elif tree.op is Op.INTEGRAL and variable.op not in (Op.SYMBOL, Op.TUPLE):
            # d g(z) is g'(z) dz
            differential, variable = variable, self._likely_variable(variable, rest)
            body = Node(Op.MUL, (body, Node(Op.DERIVATIVE, (differential, variable))))
        return tree.with_args([body, variable, *rest])

    def _likely_variable(self, body: Node, limits: Sequence[Node]) -> Node:
        if body.op is Op.DERIVATIVE:
            return body.args[1]
        candidates = body.free - {s for limit in limits for s in limit.free}
        if len(candidates) == 1:
            return next(iter(candidates))
        for variable in (*self.chain.integrated, *reversed(self.document.integrated)):
            if variable in candidates:
                return variable
        raise ParseError("an integral or a pair of limits does not say what its variable is")

    def _moment(self, tree: Node) -> Node:
        subscript, args = tree.args[0], self._list(tree.args[1:])
        under = self.resolve(subscript)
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
            variables = (
                split_arguments(law.args[1:])[0] if law.op is Op.PROBABILITY else law.args[:1]
            )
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


def _as_block(cell: Node) -> Node:
    """A 0 among matrices is a block of zeros, whose size its neighbours settle."""
    is_zero = cell == ZERO or (cell.name == "zeros" and not cell.args)
    return Node(Op.SPECIAL, (ABSENT, ABSENT), "zeros", cell.span) if is_zero else cell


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
