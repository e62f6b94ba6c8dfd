"""The letters of one question, and its trees as expressions in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

import sympy
from sympy import Add

from derive.context.calls import template
from derive.context.densities import GAUSSIAN, LAWS, Law
from derive.context.dimensions import Dim, Length
from derive.context.domains import DEFINITE, Domain, Family, conventional, family
from derive.context.setting import Setting
from derive.expression.names import decorate, plain
from derive.expression.substitution import entry_indices
from derive.expression.tree import Node, Op, symbol
from derive.symbolic.recipes import terms
from derive.symbolic.recipes.gradients import gradient
from derive.symbolic.recipes.rules import logs_opened
from derive.symbolic.recipes.terms import (
    HALF,
    ONE,
    SCALAR,
    TWO_PI,
    Chain,
    Determinant,
    Expr,
    Inverse,
    Letter,
    NoClosedForm,
    Shape,
    Total,
    is_array,
    shape,
    transposed,
)
from derive.tex.printer import to_tex

Bound = Mapping[Node, Expr]
_UNSIZED = sympy.Dummy("size")  # of an identity that a recipe wrote; its neighbours settle it
_LARGEST_EXPONENT = 1000
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo}
FUNCTIONS: dict[str, Callable[..., Expr]] = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sin", "cos", "tan", "tanh", "cosh")},
    **{name: getattr(sympy, name) for name in ("sinh", "erf", "gamma", "factorial", "binomial")},
    "arctan": sympy.atan,
    "besseli": sympy.besseli,
    "polygamma": sympy.polygamma,
    "sigmoid": terms.Sigmoid,
    "multigamma": terms.Multigamma,
    "trace": terms.Trace,
}
_DERIVED: dict[str, Callable[..., Expr]] = {
    "sqrt": sympy.sqrt,
    "det": Determinant,
    "inner": terms.inner,
    "digamma": lambda x: sympy.polygamma(0, x),
    "beta": lambda a, b: sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b),
    "softplus": lambda x: sympy.log(1 + sympy.exp(x)),
    "logit": lambda x: sympy.log(x / (1 - x)),
}
_SYMMETRIC = ("definite", "symmetric", "diagonal")
_OF_ARRAYS = frozenset({"trace", "det", "inner"})


class Vocabulary:
    """`squares` are the terms such as sigma^2 that the question uses as variables."""

    def __init__(self, setting: Setting, squares: Iterable[Node] = ()) -> None:
        self.setting = setting
        self.squares = {square.args[0]: square for square in squares}
        self.letters: dict[Node, Letter] = {}
        self.taken = {plain(n.name) for tree in setting.trees for n in tree.walk()}
        self.symmetric = set(_stated_symmetric(setting))
        self._sizes: dict[Dim, Expr] = {}
        self._spares: dict[Domain, Letter] = {}

    def letter(self, node: Node) -> Letter:
        if node not in self.letters:
            base = node.args[0] if node.op is Op.POW else node
            rows, columns = self.setting.shapes.symbols.get(base.key, (None, None))
            domain = Domain(low=0) if base is not node else self.setting.domain(family(base))
            made = self.named(node, (self.size(rows), self.size(columns)), domain)
            made.symmetric &= family(base) in self.symmetric
            scripts = (s for script in base.args for s in script.free)
            made.indices = frozenset(map(self.letter, scripts))
        return self.letters[node]

    def named(self, node: Node, dims: Shape = SCALAR, domain: Domain = Domain()) -> Letter:  # noqa: B008
        """A letter that is printed as `node`."""
        counts = domain.kind in ("size", "index")
        low = 1 if counts else min(domain.values, default=domain.low)
        low = 0 if domain.kind == "one_hot" else low
        facts = {"integer" if domain.is_discrete else "real": True}
        if low >= 0 and dims == SCALAR:
            facts["nonnegative" if domain.is_discrete and low == 0 else "positive"] = True
        made = self.letters[node] = Letter(to_tex(node), **facts)
        made.node, made.dims = node, dims
        made.rank, made.depth = len(self.letters) + 1000 * counts, -counts
        made.symmetric = dims[1] != 1 and domain.kind in _SYMMETRIC
        if dims == SCALAR:
            made.low, made.high = low, max(domain.values, default=domain.high)
        return made

    def unused(self, *names: str) -> Node:
        """A symbol that the question lacks: the first of `names`, if need be with an accent."""
        options = [*names, *(decorate(n, t) for t in (r"\tilde{%s}", r"\hat{%s}") for n in names)]
        options += [
            decorate(n, t) for t in (r"\bar{%s}", r"\check{%s}", r"\breve{%s}") for n in names
        ]
        name = next((option for option in options if plain(option) not in self.taken), None)
        if name is None:
            raise NoClosedForm("the question uses too many letters")
        self.taken.add(plain(name))
        return symbol(name)

    def spare(self, domain: Domain) -> Letter:
        """A variable of integration; each domain has one of its own."""
        if domain not in self._spares:
            self._spares[domain] = self.named(self.unused("u", "t", "z", "s"), domain=domain)
            self._spares[domain].depth = 100
        return self._spares[domain]

    def index(self) -> Letter:
        """The index of the entries of a vector."""
        domain = Domain("index")
        if domain not in self._spares:
            self._spares[domain] = self.named(self.unused("k", "j", "l"), domain=domain)
        return self._spares[domain]

    def entry(self, vector: Expr, index: Letter) -> Expr:
        """An entry of a linear combination of vectors."""
        if isinstance(vector, Letter):
            node = symbol(plain(vector.node.name), *vector.node.args, index.node)
            part = self.letter(node)
            part.whole, part.depth = vector, vector.depth
            part.indices |= {vector}
            return part
        scale, core = terms.parted(vector)
        if isinstance(core, Add):
            return scale * Add(*(self.entry(term, index) for term in core.args))
        if isinstance(core, Total):
            return scale * Total(self.entry(core.args[0], index), *core.args[1:])
        if not isinstance(core, Letter):
            raise NoClosedForm("there is no recipe for the entries of this vector")
        return scale * self.entry(core, index)

    def size(self, dim: Length, names: str = "DNMKLJ") -> Expr:
        if dim is None:
            return ONE
        dim = dim.root
        if dim not in self._sizes:
            if dim.size:
                self._sizes[dim] = self.read(dim.size)
            elif dim.parts:
                self._sizes[dim] = Add(*(self.size(a) * self.size(b) for a, b in dim.parts))
            else:
                self._sizes[dim] = self.named(self.unused(*names), domain=Domain("size"))
        return self._sizes[dim]

    def read(self, tree: Node, bound: Bound | None = None) -> Expr:
        """`tree` as an expression; `bound` gives the value of symbols and of other parts."""
        return _Reader(self, bound or {})(tree)

    def density(self, name: str, point: Expr, parameters: Iterable[Expr]) -> Expr:
        """The formula of the law `name` at `point`."""
        law, values = LAWS[name], list(parameters)
        if name == GAUSSIAN:
            return gaussian(point, *values)
        bound = {symbol(s): value for (s, _), value in zip(law.parameters, values, strict=True)}
        bound |= {symbol("x"): point, symbol("D"): shape(point)[0], symbol("C"): shape(point)[1]}
        if _has_entries(law):
            bound[symbol("k")] = self.index()
        return self.read(template(law.density), bound)


def _stated_symmetric(setting: Setting) -> Iterator[Family]:
    """The checker draws the A of ln|A| symmetric too, but an answer must not lean on that."""
    nodes = [node for tree in setting.trees for node in tree.walk()]
    covariances = [part for node in nodes if node.op is Op.DENSITY for part in _covariances(node)]
    for node in nodes:
        if node.op is Op.SYMBOL:
            found = family(node)
            declared = setting.declarations.domains.get(found, Domain())
            is_stated = declared.kind in _SYMMETRIC or conventional(found) == DEFINITE
            if is_stated or any(node in part.free for part in covariances):
                yield found


def _covariances(density: Node) -> list[Node]:
    law = LAWS[density.name]
    kinds = (law.support, *(kind for _, kind in law.parameters))
    return [arg for arg, kind in zip(density.args, kinds, strict=True) if kind == "covariance"]


def _has_entries(law: Law) -> bool:
    """Whether the formula of `law` runs over the entries k of a vector."""
    return "_{k=1}" in law.density


def quadratic(vector: Expr, matrix: Expr) -> Expr:
    return Chain(transposed(vector), matrix, vector)


def gaussian(point: Expr, mean: Expr, covariance: Expr) -> Expr:
    scale = TWO_PI ** (-shape(point)[0] * HALF) * Determinant(covariance) ** -HALF
    return scale * sympy.exp(-HALF * quadratic(point - mean, Inverse(covariance)))


class _Reader:
    def __init__(self, vocabulary: Vocabulary, bound: Bound) -> None:
        self.vocabulary, self.bound = vocabulary, bound

    def __call__(self, tree: Node) -> Expr:
        if tree in self.bound:
            return self.bound[tree]
        rule = getattr(self, f"_{tree.op.name.lower()}", None)
        return self._refuse(tree) if rule is None else rule(tree)

    def _refuse(self, tree: Node) -> Expr:
        raise NoClosedForm(f"there is no recipe for {to_tex(tree)} in this place")

    def _number(self, tree: Node) -> Expr:
        return sympy.Rational(tree.name)

    def _constant(self, tree: Node) -> Expr:
        return _CONSTANTS[tree.name]

    def _symbol(self, tree: Node) -> Expr:
        for whole, value in self.bound.items():
            if whole.op is Op.SYMBOL and is_array(value) and (at := entry_indices(tree, whole)):
                return self.vocabulary.entry(value, self(at[0]))
        if square := self.vocabulary.squares.get(tree):
            return sympy.sqrt(self.vocabulary.letter(square))
        return self.vocabulary.letter(tree)

    def _add(self, tree: Node) -> Expr:
        parts = [self(term) for term in tree.args]
        sizes = (shape(part)[0] for part in parts if shape(part)[0] != _UNSIZED)
        return Add(*parts).xreplace({_UNSIZED: next(sizes, _UNSIZED)})

    def _neg(self, tree: Node) -> Expr:
        return -self(tree.args[0])

    def _mul(self, tree: Node) -> Expr:
        factors = [self(factor) for factor in tree.args]
        if tree.name == "dot" and all(shape(f)[1] == 1 != shape(f)[0] for f in factors):
            return terms.inner(*factors)
        product = Chain(*factors)
        has_two_pi = factors[:2] == [2, sympy.pi]
        return product * TWO_PI / (2 * sympy.pi) if has_two_pi else product

    def _div(self, tree: Node) -> Expr:
        quotient = self(tree.args[0]) / self(tree.args[1])
        if quotient.has(sympy.zoo, sympy.nan):
            raise NoClosedForm(f"{to_tex(tree)} divides by zero")
        return quotient

    def _pow(self, tree: Node) -> Expr:
        base, exponent = map(self, tree.args)
        if exponent.is_Number and abs(exponent) > _LARGEST_EXPONENT:
            raise NoClosedForm(f"an exponent is above {_LARGEST_EXPONENT}")
        if not is_array(base):
            return base**exponent
        if not exponent.is_Integer or not 0 < abs(exponent) < 5:
            return self._refuse(tree)
        return Chain(*[base if exponent > 0 else Inverse(base)] * abs(exponent))

    def _derivative(self, tree: Node) -> Expr:
        body, variable = map(self, tree.args)
        if tree.name or not isinstance(variable, Letter):
            return self._refuse(tree)
        return gradient(logs_opened(body), variable)

    def _transpose(self, tree: Node) -> Expr:
        return transposed(self(tree.args[0]))

    def _bars(self, tree: Node) -> Expr:
        operand = self(tree.args[0])
        if not is_array(operand):
            return sympy.Abs(operand)
        return (
            sympy.sqrt(terms.SquaredNorm(operand)) if 1 in shape(operand) else Determinant(operand)
        )

    def _norm(self, tree: Node) -> Expr:
        operand = self(tree.args[0])
        is_spectral = tree.name == "2" and 1 not in shape(operand)
        if is_spectral or tree.name not in ("", "2", "F"):
            return self._refuse(tree)
        return sympy.sqrt(terms.SquaredNorm(operand))

    def _function(self, tree: Node) -> Expr:
        if tree in self.vocabulary.letters:
            return self.vocabulary.letters[tree]
        rule = FUNCTIONS.get(tree.name) or _DERIVED.get(tree.name)
        args = [self(arg) for arg in tree.args]
        if rule is None or (any(map(is_array, args)) and tree.name not in _OF_ARRAYS):
            return self._refuse(tree)
        is_large = any(arg.is_Number and abs(arg) > _LARGEST_EXPONENT for arg in args)
        if is_large and tree.name in ("gamma", "factorial", "binomial", "beta"):
            raise NoClosedForm(f"an argument in {to_tex(tree)} is above {_LARGEST_EXPONENT}")
        return rule(*args)

    def _call(self, tree: Node) -> Expr:
        head, *args = tree.args
        if head == symbol(r"\sigma") and len(args) == 1 and not is_array(self(args[0])):
            return terms.Sigmoid(self(args[0]))
        # An unknown function of the data, such as a feature vector, is one more letter.
        made = self.vocabulary.letters.get(tree)
        if made is None:
            rows, columns = self.vocabulary.setting.shapes.firm(tree)
            made = self.vocabulary.named(tree, tuple(map(self.vocabulary.size, (rows, columns))))
            made.indices = frozenset(map(self.vocabulary.letter, tree.free))
        return made

    def _ranged(self, tree: Node) -> tuple[Expr, ...]:
        body, index, low, high, condition = tree.args
        dim = self.vocabulary.setting.shapes.ranges.get(index.name)
        if condition or not (high or dim) or index.op is not Op.SYMBOL:
            raise NoClosedForm(f"give the first and last index of {to_tex(tree)}")
        last = self(high) if high else self.vocabulary.size(dim, "NMKTJ")
        return self(body), self(index), self(low) if low else ONE, last

    def _sum(self, tree: Node) -> Expr:
        return Total(*self._ranged(tree))

    def _product(self, tree: Node) -> Expr:
        return terms.Product(*self._ranged(tree))

    def _special(self, tree: Node) -> Expr:
        if tree.name == "zeros":
            return terms.ZERO
        found = self.vocabulary.setting.shapes.specials.get(id(tree))
        if found is None:
            return terms.Identity(_UNSIZED) if tree.name == "identity" else self._refuse(tree)
        size = self.vocabulary.size(found[0])
        if tree.name == "identity":
            return terms.Identity(size)
        return self.vocabulary.letters.get(tree) or self.vocabulary.named(tree, (size, ONE))

    def _density(self, tree: Node) -> Expr:
        if not tree.args[0]:
            return self._refuse(tree)
        point, *parameters = map(self, tree.args)
        return self.vocabulary.density(tree.name, point, parameters)
