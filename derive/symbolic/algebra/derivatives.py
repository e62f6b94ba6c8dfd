"""Differentials, and the derivatives of scalars, vectors and matrices that are read off them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.symbolic.algebra import (
    factoring,
    functions,
    inverses,
    matrices,
    powers,
    rebuilding,
    sums,
)
from derive.symbolic.algebra.terms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Call,
    Exponent,
    Expr,
    Kind,
    Variable,
    Word,
    add,
    depends,
    lift,
    make,
    multiply,
    term,
)
from derive.symbolic.algebra.workspace import Unsupported, note, tentatively
from derive.symbolic.rules import Axiom, Rule


def differential(
    expr: Expr, variable: Variable, direction: Expr, member: tuple[Expr, ...] = ()
) -> Expr:
    """How `expr` changes as one `member` of the family `variable` moves in `direction`."""
    return _Differential(variable, direction, member).of(expr)


def derivative(expr: Expr, variable: Variable, member: tuple[Expr, ...] = ()) -> Expr:
    """The gradient has the shape of the variable; a Jacobian has a row for each of its entries."""
    if variable.rows is None:
        return differential(expr, variable, ONE, member)
    direction = Variable("direction", rows=variable.rows, columns=variable.columns)
    change = differential(expr, variable, direction(), member)
    if change.is_scalar:
        return matrices.gradient(change, direction)
    if variable.columns or all(change.shape):
        raise Unsupported("a derivative has more than two dimensions")
    return matrices.linear_map(change if change.shape[0] else change.T, direction).T


def has_branch(expr: Expr, variable: Variable) -> bool:
    """Whether `expr` can jump where its derivative shows nothing, as arctan(tan x) does."""
    return any(a.kind in (Kind.FUNCTION, Kind.ABS) and variable in a.free for a in expr.walk())


def quadratic(expr: Expr, variable: Variable) -> tuple[Expr, Expr, Expr]:
    """The H, g and c for which the scalar `expr` is x'Hx/2 + g'x + c."""
    if any(atom.kind is Kind.BASE and variable in atom.free for atom in expr.atoms()):
        expr = factoring.cancelled(expr)
    if has_branch(expr, variable):
        raise Unsupported("an expression may be quadratic only piece by piece")
    slope = derivative(expr, variable)
    curvature = derivative(slope, variable)
    if variable in curvature.free or not curvature:
        raise Unsupported("an expression is not quadratic")
    slope, constant = (rebuilding.substituted(part, variable, ZERO) for part in (slope, expr))
    return curvature, slope, constant


class _Differential:
    def __init__(self, variable: Variable, direction: Expr, member: tuple[Expr, ...]) -> None:
        self.variable, self.direction, self.member = variable, direction, member
        self.done: dict[Atom, Expr] = {}

    def of(self, expr: Expr) -> Expr:
        if self.variable not in expr.free:
            return ZERO
        parts = []
        for value, monomial, word in expr:
            for factor in monomial:
                if depends(factor, self.variable):
                    rest = term((other for other in monomial if other is not factor), word)
                    parts.append(rest * self._power(*factor) * value)
            parts.append(term(monomial) * self._word(word) * value)
        return add(parts)

    def _power(self, atom: Atom, exponent: Exponent) -> Expr:
        change = self._atom(atom)
        change = change and powers.raised(atom, exponent - 1) * exponent * change
        if isinstance(exponent, Expr) and self.variable in exponent.free:
            change += powers.raised(atom, exponent) * powers.log(atom.value) * self.of(exponent)
        return change

    def _word(self, word: Word) -> Expr:
        changes = ((k, self._atom(atom), turned) for k, (atom, turned) in enumerate(word))
        return add(
            matrices.spelled(word[:k])
            * (change.T if turned else change)
            * matrices.spelled(word[k + 1 :])
            for k, change, turned in changes
            if change
        )

    def _atom(self, atom: Atom) -> Expr:
        if self.variable not in atom.free:
            return ZERO
        if atom not in self.done:
            if atom.kind not in _KINDS:
                raise Unsupported(f"a {atom.kind.name.lower()} is not differentiated")
            self.done[atom] = _KINDS[atom.kind](self, atom)
        return self.done[atom]

    def symbol(self, atom: Atom) -> Expr:
        if atom.tag is not self.variable:
            raise Unsupported("an index is not differentiated")
        pairs = zip(atom.args, self.member, strict=True)
        return multiply(functions.delta(a - b) for a, b in pairs) * self.direction

    def determinant(self, atom: Atom) -> Expr:
        with tentatively():  # a singular matrix has this derivative too, by continuity
            inverse = inverses.inverse(atom.args[0])
        return atom.value * matrices.trace(inverse * self.of(atom.args[0]))

    def total(self, atom: Atom) -> Expr:
        index, body = sums.opened(atom)
        change = sums.closed(atom.kind, index, self.of(body))
        if change and (atom.kind is Kind.INTEGRAL or index.high is None):
            note(Axiom.INTERCHANGE)
        for end, sign in ((index.high, 1), (index.low, -1)):
            if end is not None and self.variable in end.free:
                if atom.kind is Kind.SUM:
                    raise Unsupported("the length of a sum is not differentiated")
                change += rebuilding.substituted(body, index, end) * self.of(end) * sign
        return change

    def product(self, atom: Atom) -> Expr:
        index, body = sums.opened(atom)
        if any(self.variable in end.free for end in index.limits):
            raise Unsupported("the length of a product is not differentiated")
        return atom.value * sums.total(index, self.of(body) / body)

    def function(self, atom: Atom) -> Expr:
        *others, last = atom.args
        if atom.tag == "atan2":
            rise, run = atom.args
            return (run * self.of(rise) - rise * self.of(run)) / (rise * rise + run * run)
        if atom.tag not in _SLOPES or any(self.variable in other.free for other in others):
            raise Unsupported(f"{atom.tag} is not differentiated")
        return _SLOPES[str(atom.tag)](*atom.args) * self.of(last)

    def call(self, atom: Atom) -> Expr:
        assert isinstance(atom.tag, Call)
        call, parts = atom.tag, []
        for place, arg in enumerate(atom.args):
            if not (change := self.of(arg)):
                continue
            if arg.is_scalar:
                tag = replace(call, by_scalars=tuple(sorted((*call.by_scalars, place))))
                shape = atom.rows, atom.columns
                parts.append(
                    make(Kind.CALL, tag, atom.args, *shape, symmetric=atom.symmetric) * change
                )
                continue
            if atom.columns or arg.shape[1]:
                raise Unsupported("a derivative has more than two dimensions")
            tag = replace(call, by_arrays=(*call.by_arrays, place))
            is_hessian = tag.by_arrays == (place, place)
            slope = make(Kind.CALL, tag, atom.args, arg.shape[0], atom.rows, symmetric=is_hessian)
            parts.append(slope.T * change)
        note(Rule.DERIVATIVES)
        return add(parts)


_KINDS: dict[Kind, Callable[[_Differential, Atom], Expr]] = {
    Kind.SYMBOL: _Differential.symbol,
    Kind.BASE: lambda d, atom: d.of(atom.args[0]),
    Kind.ABS: lambda d, atom: d.of(atom.args[0]) * atom.value / atom.args[0],
    Kind.LOG: lambda d, atom: d.of(atom.args[0]) / atom.args[0],
    Kind.FUNCTION: _Differential.function,
    Kind.CALL: _Differential.call,
    Kind.TRACE: lambda d, atom: matrices.trace(d._word(atom.word)),
    Kind.DET: _Differential.determinant,
    Kind.INVERSE: lambda d, atom: -atom.value * d.of(atom.args[0]) * atom.value,
    Kind.SUM: _Differential.total,
    Kind.INTEGRAL: _Differential.total,
    Kind.PRODUCT: _Differential.product,
}

# By the last argument.
_SLOPES: dict[str, Callable[..., Expr]] = {
    "cos": lambda x: -functions.apply("sin", x),
    "sin": lambda x: functions.apply("cos", x),
    "arcsin": lambda x: (1 - x * x) ** -HALF,
    "arccos": lambda x: -((1 - x * x) ** -HALF),
    "arctan": lambda x: (1 + x * x) ** -1,
    "arcsinh": lambda x: (1 + x * x) ** -HALF,
    "erf": lambda x: powers.exp(-x * x) * powers.pi() ** -HALF * 2,
    "gamma": lambda x: functions.gamma(x) * functions.apply("digamma", x),
    "polygamma": lambda n, x: functions.apply("polygamma", n + 1, x),
    "besseli": lambda n, x: (functions.bessel(n - 1, x) + functions.bessel(n + 1, x)) / lift(2),
    "lower_gamma": lambda s, x: x ** (s - 1) * powers.exp(-x),
    "upper_gamma": lambda s, x: -(x ** (s - 1)) * powers.exp(-x),
}
