"""Changing atoms at any depth, and putting what holds them in normal form again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from derive.symbolic.algebra import functions, inverses, matrices, means, powers, sums
from derive.symbolic.algebra.terms import (
    BINDERS,
    HALF,
    Atom,
    Average,
    Exponent,
    Expr,
    Kind,
    Variable,
    Word,
    add,
    lift,
    make,
    multiply,
    term,
)
from derive.symbolic.algebra.workspace import Unsupported, current

Change = Callable[[Atom], Expr | None]


def rewritten(expr: Expr, change: Change, touching: frozenset[Variable] | None = None) -> Expr:
    """`expr` with `change` tried on each atom that has a variable in `touching`, inside out."""
    return _Rewriter(change, touching).expr(expr)


def assigned(expr: Expr, values: Mapping[Variable, Expr]) -> Expr:
    """`expr` with a value for each of some variables that have no indices, all at once."""

    def change(atom: Atom) -> Expr | None:
        return values.get(atom.variable) if atom.kind is Kind.SYMBOL else None

    return rewritten(expr, change, frozenset(values))


def substituted(expr: Expr, variable: Variable, value: Expr) -> Expr:
    return assigned(expr, {variable: value})


def replaced(expr: Expr, old: Atom, new: Expr) -> Expr:
    return rewritten(expr, lambda atom: new if atom is old else None, old.free or None)


def renamed(expr: Expr, old: Variable, new: Variable) -> Expr:
    """`expr` with each member of the family `old` changed to that of `new`."""

    def change(atom: Atom) -> Expr | None:
        return new(*atom.args) if atom.kind is Kind.SYMBOL and atom.tag is old else None

    return rewritten(expr, change, frozenset({old}))


class _Rewriter:
    def __init__(self, change: Change, touching: frozenset[Variable] | None) -> None:
        self.change = change
        self.touching = touching
        self.done: dict[Atom, Expr] = {}

    def _skips(self, free: frozenset[Variable]) -> bool:
        return self.touching is not None and self.touching.isdisjoint(free)

    def expr(self, expr: Expr) -> Expr:
        if self._skips(expr.free):
            return expr
        parts = []
        for value, monomial, word in expr:
            changed = [self._power(*factor) for factor in monomial]
            kept = term(old for old, new in zip(monomial, changed, strict=True) if new is None)
            factors = [new for new in changed if new is not None]
            parts.append(multiply((kept, *factors, self._word(word))) * value)
        return add(parts)

    def _power(self, atom: Atom, exponent: Exponent) -> Expr | None:
        base = self.atom(atom)
        new = self.expr(exponent) if isinstance(exponent, Expr) else exponent
        if base is not atom.value:
            return base**new
        if new == exponent:
            return None
        return powers.exp(lift(new)) if atom.kind is Kind.E else powers.raised(atom, new)

    def _word(self, word: Word) -> Expr:
        values = [self.atom(atom) for atom, _ in word]
        if all(value is atom.value for value, (atom, _) in zip(values, word, strict=True)):
            return term((), word)
        return multiply(v.T if turned else v for v, (_, turned) in zip(values, word, strict=True))

    def atom(self, atom: Atom) -> Expr:
        """The new value; the very object `atom.value` if nothing changed."""
        if self._skips(atom.free):
            return atom.value
        if atom not in self.done:
            current().tick(3)
            value = self._rebuilt(atom)
            if value == atom.value:
                found = self.change(atom)
                value = atom.value if found is None or found == atom.value else found
            elif atom.kind is not Kind.BASE and (new := value.atom) and new.kind is atom.kind:
                found = self.change(new)
                value = value if found is None else found
            self.done[atom] = value
        return self.done[atom]

    def _rebuilt(self, atom: Atom) -> Expr:
        if atom.kind is Kind.TRACE:
            if all(self.atom(letter) is letter.value for letter, _ in atom.word):
                return atom.value
            return matrices.trace(self._word(atom.word))
        if atom.kind in BINDERS:
            return self._binder(atom)
        if atom.kind is Kind.MEAN:
            return self._mean(atom)
        if atom.kind is Kind.LOG:
            inner = self.atom(next(atom.args[0].atoms()))
            return atom.value if inner == atom.args[0] else powers.log(inner)
        args = tuple(map(self.expr, atom.args))
        return atom.value if args == atom.args else _made_anew(atom, args)

    def _binder(self, atom: Atom) -> Expr:
        old = atom.variable
        if any(size and self.expr(size) != size for size in (old.rows, old.columns)):
            raise Unsupported("the size of an array cannot be changed")
        low, high = (end if end is None else self.expr(end) for end in (old.low, old.high))
        # A fresh variable, so that nothing which is put in can be captured.
        fresh = replace(old, low=low, high=high)
        body = renamed(atom.args[0], old, fresh)
        new = self.expr(body)
        if new == body and (low, high) == (old.low, old.high):
            return atom.value
        return sums.closed(atom.kind, fresh, new)

    def _mean(self, atom: Atom) -> Expr:
        assert isinstance(atom.tag, Average)
        hidden = atom.tag.random

        def change(inner: Atom) -> Expr | None:
            is_bound = inner.kind is Kind.SYMBOL and inner.tag in hidden
            return None if is_bound else self.change(inner)

        body, given = rewritten(atom.args[0], change, self.touching), map(self.expr, atom.args[1:])
        args = (body, *given)
        return atom.value if args == atom.args else means.mean(atom.tag, *args)


def _made_anew(atom: Atom, args: tuple[Expr, ...]) -> Expr:
    match atom.kind:
        case Kind.BASE:
            return args[0]
        case Kind.ABS:
            return powers.absolute(*args)
        case Kind.DELTA:
            return functions.delta(*args)
        case Kind.STEP:
            return functions.step(*args)
        case Kind.DET:
            return inverses.determinant(*args)
        case Kind.INVERSE:
            return inverses.inverse(*args)
        case Kind.ROOT:
            return args[0] ** HALF
        case Kind.FUNCTION:
            return functions.apply(str(atom.tag), *args)
    return make(atom.kind, atom.tag, args, atom.rows, atom.columns, symmetric=atom.symmetric)
