"""Expressions as sums of terms: a rational, a product of scalar powers, and a word of arrays."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import TypeAlias

from derive.context.domains import REAL, Domain
from derive.symbolic.algebra.workspace import Unsupported, current, rank

Rational: TypeAlias = int | Fraction
Exponent: TypeAlias = "Rational | Expr"  # an Expr only if it is not constant
Size: TypeAlias = "Expr | None"  # None is the length 1
Monomial: TypeAlias = "tuple[tuple[Atom, Exponent], ...]"
Letter: TypeAlias = "tuple[Atom, bool]"  # an array, and whether it is transposed
Word: TypeAlias = "tuple[Letter, ...]"
Term: TypeAlias = "tuple[Monomial, Word]"

MOST_TERMS = 4000
_MOST_BITS = 20_000


class Kind(Enum):
    """The kinds of atom. Each comment gives its tag and its arguments."""

    SYMBOL = auto()  # a Variable; indices
    NUMBER = auto()  # a prime or -1, under an exponent that is no whole number
    E = auto()
    PI = auto()
    BASE = auto()  # a sum, under an exponent that is no natural number
    ABS = auto()  # one atom
    LOG = auto()  # one positive atom
    FUNCTION = auto()  # the name; arguments
    CALL = auto()  # a Call; arguments
    DELTA = auto()  # 1 where the argument is zero
    STEP = auto()  # 1 where the argument is positive
    TRACE = auto()  # the word whose trace it is, which covers inner products and entries
    DET = auto()  # a matrix
    SUM = auto()  # the bound Variable, which has the limits; body
    PRODUCT = auto()  # likewise
    INTEGRAL = auto()  # likewise
    MEAN = auto()  # an Average; body, then the values that are given
    IDENTITY = auto()
    UNIT = auto()  # the place of the one in a unit vector
    BLOCK = auto()  # the lengths of the parts, and which one: its columns of the identity
    INVERSE = auto()  # a matrix
    ROOT = auto()  # a definite matrix
    OPAQUE = auto()  # a tree with no rule; the values of its symbols

    __hash__ = object.__hash__


BINDERS = frozenset({Kind.SUM, Kind.PRODUCT, Kind.INTEGRAL})
_REDUCIBLE = frozenset(
    {Kind.NUMBER, Kind.BASE, Kind.ABS, Kind.FUNCTION, Kind.DELTA, Kind.STEP, Kind.DET}
)


@dataclass(eq=False)
class Variable:
    """A family of symbols. `low` and `high` bound a scalar, and None is no bound."""

    name: str
    domain: Domain = REAL
    rows: Size = None
    columns: Size = None
    low: Expr | None = None
    high: Expr | None = None
    length: Size = None  # over which the members add up to one
    has_ends: bool = False  # whether a real one can be equal to its bounds

    def __call__(self, *indices: Expr) -> Expr:
        is_symmetric = self.domain.kind in ("definite", "symmetric", "diagonal")
        return make(Kind.SYMBOL, self, indices, self.rows, self.columns, symmetric=is_symmetric)

    @property
    def limits(self) -> tuple[Expr, ...]:
        return tuple(end for end in (self.low, self.high, self.rows, self.columns) if end)


@dataclass(frozen=True)
class Call:
    """An unknown function. A joint density has `variables`: names, and how many indices each has.

    `by_scalars` and `by_arrays` are the places of the arguments that it is differentiated by.
    """

    name: Hashable
    domain: Domain = REAL
    variables: tuple[tuple[Hashable, int], ...] = ()
    by_scalars: tuple[int, ...] = ()
    by_arrays: tuple[int, ...] = ()


@dataclass(frozen=True)
class Average:
    """The law, the variables that it averages over, and those whose values are given."""

    measure: Hashable
    random: frozenset[Variable]
    given: tuple[Variable, ...] = ()


class Atom:
    """What arithmetic does not look into. Atoms are made once, so they compare by identity."""

    __slots__ = ("args", "columns", "free", "kind", "rows", "serial", "symmetric", "tag", "value")

    def __init__(
        self, kind: Kind, tag: object, args: tuple[Expr, ...], rows: Size, columns: Size
    ) -> None:
        self.kind, self.args, self.rows, self.columns = kind, args, rows, columns
        self.tag: object = tag
        self.serial = len(current().atoms)
        self.symmetric = False
        self.value = Expr({((), ((self, False),)) if rows or columns else (((self, 1),), ()): 1})
        self.free: frozenset[Variable] = self._find_free()

    def _find_free(self) -> frozenset[Variable]:
        free = frozenset[Variable]().union(*(arg.free for arg in self.args))
        if self.kind is Kind.TRACE:
            return free.union(*(atom.free for atom, _ in self.word))
        if self.kind is Kind.SYMBOL:
            return free | {self.variable}
        if self.kind in BINDERS:
            return (free - {self.variable}).union(*(end.free for end in self.variable.limits))
        if isinstance(self.tag, Average):
            hidden = self.args[0].free - self.tag.random
            return hidden.union(*(given.free for given in self.args[1:]))
        return free

    @property
    def variable(self) -> Variable:
        assert isinstance(self.tag, Variable)
        return self.tag

    @property
    def word(self) -> Word:
        assert isinstance(self.tag, tuple)
        return self.tag

    def __repr__(self) -> str:
        if self.kind is Kind.TRACE:
            return f"tr({_spelled(self.word)})"
        head = self.tag.name if isinstance(self.tag, Variable) else self.tag
        if self.kind not in (Kind.SYMBOL, Kind.FUNCTION, Kind.NUMBER):
            head = self.kind.name.lower() + ("" if head is None else f"_{head}")
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else str(head)


def make(
    kind: Kind,
    tag: Hashable = None,
    args: tuple[Expr, ...] = (),
    rows: Size = None,
    columns: Size = None,
    *,
    symmetric: bool = False,
) -> Expr:
    """An atom as it is given; the modules beside this one put it in normal form first."""
    atoms, key = current().atoms, (kind, tag, args, rows, columns)
    if key not in atoms:
        atom = atoms[key] = Atom(kind, tag, args, rows, columns)
        atom.symmetric = symmetric and rows is not None and rows == columns
    return atoms[key].value


class Expr:
    """An immutable sum of terms of one shape. Zero has no terms, and fits any shape."""

    __slots__ = ("_free", "_hash", "terms")

    def __init__(self, terms: dict[Term, Rational]) -> None:
        self.terms = terms
        self._hash: int | None = None
        self._free: frozenset[Variable] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Expr) and self.terms == other.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        def term(monomial: Monomial, word: Word, coefficient: Rational) -> str:
            powers = [repr(a) if e == 1 else f"{a}^({e})" for a, e in monomial]
            lead = [] if coefficient == 1 and (monomial or word) else [str(coefficient)]
            return " ".join([*lead, *powers, _spelled(word)]).strip()

        return " + ".join(term(*key, value) for key, value in self.terms.items()) or "0"

    def __add__(self, other: Expr | Rational) -> Expr:
        return add((self, lift(other)))

    __radd__ = __add__

    def __neg__(self) -> Expr:
        return self * -1

    def __sub__(self, other: Expr | Rational) -> Expr:
        return self + -other

    def __rsub__(self, other: Rational) -> Expr:
        return -self + other

    def __mul__(self, other: Expr | Rational) -> Expr:
        if isinstance(other, Expr):
            return _multiply(self, other)
        if other == 1:
            return self
        return Expr({key: value * other for key, value in self.terms.items()} if other else {})

    __rmul__ = __mul__

    def __truediv__(self, other: Expr | Rational) -> Expr:
        return self * (other**-1 if isinstance(other, Expr) else 1 / Fraction(other))

    def __pow__(self, exponent: Exponent) -> Expr:
        return powers.power(self, exponent)

    @property
    def T(self) -> Expr:
        return Expr({(m, transposed(word)): value for (m, word), value in self.terms.items()})

    @property
    def shape(self) -> tuple[Size, Size]:
        word = next(iter(self.terms), ((), ()))[1]
        return (rows_of(word[0]), columns_of(word[-1])) if word else (None, None)

    @property
    def is_scalar(self) -> bool:
        return not next(iter(self.terms), ((), ()))[1]

    @property
    def constant(self) -> Rational | None:
        """The value, if this is a number."""
        return self.terms.get(_UNITY) if len(self.terms) == 1 else None if self.terms else 0

    @property
    def offset(self) -> Rational:
        """The term that is a number."""
        return self.terms.get(_UNITY, 0)

    @property
    def atom(self) -> Atom | None:
        """The atom, if this is nothing more."""
        if len(self.terms) != 1:
            return None
        found = next(self.atoms(), None)
        return found if found is not None and found.value == self else None

    @property
    def free(self) -> frozenset[Variable]:
        if self._free is None:
            parts = [atom.free for atom in self.atoms()]
            parts += [e.free for m, _ in self.terms for _, e in m if isinstance(e, Expr)]
            self._free = frozenset[Variable]().union(*parts)
        return self._free

    def __iter__(self) -> Iterator[tuple[Rational, Monomial, Word]]:
        return ((value, monomial, word) for (monomial, word), value in self.terms.items())

    def summands(self) -> list[Expr]:
        return [Expr({key: value}) for key, value in self.terms.items()]

    def atoms(self) -> Iterator[Atom]:
        """The atoms at the top level, perhaps more than once."""
        for monomial, word in self.terms:
            for atom, _ in (*monomial, *word):
                yield atom

    def walk(self) -> list[Atom]:
        """The atoms at any depth, once each, oldest first."""
        seen: set[Atom] = set()
        stack = [self]
        while stack:
            expr = stack.pop()
            stack += [e for m, _ in expr.terms for _, e in m if isinstance(e, Expr)]
            for atom in set(expr.atoms()) - seen:
                seen.add(atom)
                stack += [a.value for a, _ in atom.word] if atom.kind is Kind.TRACE else atom.args
        return sorted(seen, key=lambda atom: atom.serial)

    def by_word(self) -> dict[Word, Expr]:
        """The scalar coefficient of each word."""
        groups: dict[Word, dict[Term, Rational]] = {}
        for (monomial, word), value in self.terms.items():
            groups.setdefault(word, {})[monomial, ()] = value
        return {word: Expr(terms) for word, terms in groups.items()}

    @property
    def leading(self) -> Rational:
        """The coefficient of one term, which is the same term in any multiple of this."""
        return self.terms[max(self.terms, key=rank)]


_UNITY: Term = ((), ())
ZERO, ONE = Expr({}), Expr({_UNITY: 1})
HALF = Fraction(1, 2)


def lift(value: Exponent) -> Expr:
    return value if isinstance(value, Expr) else Expr({_UNITY: value} if value else {})


def lowered(value: Exponent) -> Exponent:
    """`value` in the simplest of the types of an exponent."""
    number = value.constant if isinstance(value, Expr) else value
    return value if number is None else int(number) if number.denominator == 1 else number


def magnitude(value: Rational) -> Rational:
    return -value if value < 0 else value


def whole_part(exponent: Exponent) -> int:
    return math.floor(exponent.offset if isinstance(exponent, Expr) else exponent)


def term(monomial: Iterable[tuple[Atom, Exponent]] = (), word: Word = ()) -> Expr:
    """Factors that are already in order and in normal form, as a part of a term is."""
    return Expr({(tuple(monomial), word): 1})


def add(parts: Iterable[Expr]) -> Expr:
    present = [part for part in parts if part.terms]
    if len(present) < 2:
        return present[0] if present else ZERO
    terms, shape = dict(present[0].terms), present[0].shape
    for part in present[1:]:
        if part.shape != shape:
            raise Unsupported("the terms of a sum differ in shape")
        for key, value in part.terms.items():
            _collect(terms, key, value)
    return Expr(terms)


def multiply(factors: Iterable[Expr]) -> Expr:
    result = ONE
    for factor in factors:
        result = _multiply(result, factor)
    return result


def _collect(terms: dict[Term, Rational], key: Term, value: Rational) -> None:
    if key not in terms:
        terms[key] = value
    elif total := terms[key] + value:
        terms[key] = total
    else:
        del terms[key]


def _multiply(left: Expr, right: Expr) -> Expr:
    if left is ONE or right is ONE:
        return right if left is ONE else left
    space = current()
    terms: dict[Term, Rational] = {}
    for (first, head), a in left.terms.items():
        space.tick(len(right.terms))
        if (
            len(terms) > MOST_TERMS
            or a.numerator.bit_length() + a.denominator.bit_length() > _MOST_BITS
        ):
            raise Unsupported("an expression is too large")
        for (second, tail), b in right.terms.items():
            monomial, loose = _merge(first, second) if first and second else (first or second, [])
            word = matrices.join(head, tail) if head and tail else head or tail
            if isinstance(word, tuple) and not loose:
                _collect(terms, (monomial, word), a * b)
                continue
            loose.append(term((), word) if isinstance(word, tuple) else word)
            for key, value in multiply((term(monomial), *loose)).terms.items():
                _collect(terms, key, a * b * value)
    return Expr(terms)


def _merge(first: Monomial, second: Monomial) -> tuple[Monomial, list[Expr]]:
    """The product, and those of its factors that did not stay a power of one atom."""
    exponents, loose = dict(first), []
    for atom, exponent in second:
        if atom not in exponents:
            exponents[atom] = exponent
        elif (total := lowered(exponents.pop(atom) + exponent)) != 0:
            value = powers.raised(atom, total) if atom.kind in _REDUCIBLE else None
            if value is None or value.terms == {(((atom, total),), ()): 1}:
                exponents[atom] = total
            else:
                loose.append(value)
    return tuple(sorted(exponents.items(), key=lambda pair: pair[0].serial)), loose


def rows_of(letter: Letter) -> Size:
    return letter[0].columns if letter[1] else letter[0].rows


def columns_of(letter: Letter) -> Size:
    return letter[0].rows if letter[1] else letter[0].columns


def transposed(word: Word) -> Word:
    return tuple((atom, not (turned or atom.symmetric)) for atom, turned in reversed(word))


def depends(factor: tuple[Atom, Exponent], variable: Variable) -> bool:
    atom, exponent = factor
    return variable in atom.free or (isinstance(exponent, Expr) and variable in exponent.free)


def separated(monomial: Monomial, *variables: Variable) -> tuple[Expr, Monomial]:
    """The factors that are free of `variables`, and the rest; b^(x+c) gives b^c and b^x."""
    outside: list[tuple[Atom, Exponent]] = []
    inside: list[tuple[Atom, Exponent]] = []
    for atom, exponent in monomial:
        if not atom.free.isdisjoint(variables):
            inside.append((atom, exponent))
        elif isinstance(exponent, Expr) and not exponent.free.isdisjoint(variables):
            moving = add(
                part for part in exponent.summands() if not part.free.isdisjoint(variables)
            )
            inside.append((atom, moving))
            outside += [(atom, lowered(exponent - moving))] if exponent != moving else []
        else:
            outside.append((atom, exponent))
    return multiply(powers.raised(*factor) for factor in outside), tuple(inside)


def _spelled(word: Word) -> str:
    return " ".join(repr(atom) + "'" * turned for atom, turned in word)


from derive.symbolic.algebra import matrices, powers  # noqa: E402  (they build on the above)
