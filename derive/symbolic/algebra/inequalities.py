"""The search for a reason why an expression is not negative: factors, squares and congruences."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from derive.symbolic.algebra import (
    blocks,
    derivatives,
    factoring,
    functions,
    inverses,
    matrices,
    outward,
    powers,
    rebuilding,
    signs,
    zero,
)
from derive.symbolic.algebra.terms import (
    HALF,
    ZERO,
    Atom,
    Expr,
    Kind,
    Letter,
    Variable,
    Word,
    add,
    multiply,
    rows_of,
    term,
    transposed,
)
from derive.symbolic.algebra.workspace import (
    Unsupported,
    note,
    searching,
    tentatively,
)
from derive.symbolic.rules import Axiom, Rule

_DEPTH = 6
_MOST_TERMS = 120


@searching(0, _DEPTH)
def shown(expr: Expr) -> int:
    return _search(expr, signs.POSITIVE)


def is_nonnegative(expr: Expr) -> bool:
    """Cheaper than the level, since the first reason that is found will do."""
    return bool(signs.evident(expr) or _search(expr, signs.NONNEGATIVE))


def _search(expr: Expr, enough: int) -> int:
    best = signs.UNKNOWN
    for method in _SCALAR_METHODS if expr.is_scalar else _MATRIX_METHODS:
        if best >= enough or len(expr.terms) > _MOST_TERMS:
            break
        with suppress(Unsupported), tentatively():
            best = max(best, method(expr))
    return best


def _plus(first: int, second: int) -> int:
    """The level of a sum."""
    return max(first, second) if first and second else signs.UNKNOWN


def _by_factors(expr: Expr) -> int:
    scale, factors = factoring.factored(expr)
    sums = [atom for atom in factors if atom.kind is Kind.BASE]
    if not scale or not sums or (len(factors) == 1 and factors[sums[0]] == 1):
        return int(not scale)
    strength = signs.POSITIVE
    for atom in sums:
        exponent = factors[atom]
        if isinstance(exponent, int) and exponent % 2:
            if not (found := signs.level(atom.args[0])):
                found, scale = signs.level(-atom.args[0]), -scale
            strength = min(strength, signs.POSITIVE if found and exponent < 0 else found)
            del factors[atom]
    return min(strength, signs.evident(term(factors.items()) * scale))


def _by_facts(expr: Expr) -> int:
    rests = [pair for pair in signs.less_facts(expr) if len(pair[0].terms) < len(expr.terms)]
    return max((_plus(signs.level(rest), found) for rest, found in rests[:3]), default=0)


def _by_square(expr: Expr) -> int:
    """Completing the square in one real symbol, whose least value is then a constant."""
    for atom in list(_squared_symbols(expr))[:2]:
        point = Variable("square", rows=atom.rows)
        body = rebuilding.replaced(expr, atom, point())
        with suppress(Unsupported):
            curvature, slope, constant = derivatives.quadratic(body, point)
            if signs.level(curvature) == signs.POSITIVE:
                note(Rule.SIGNS)
                least = constant - slope.T * inverses.inverse(curvature) * slope / 2
                if found := signs.level(factoring.cancelled(least)) or int(zero.is_zero(least)):
                    return found
    return signs.UNKNOWN


def _squared_symbols(expr: Expr) -> Iterator[Atom]:
    seen = set()
    for _, monomial, _ in expr:
        letters = [
            letter
            for atom, exponent in monomial
            if exponent in (1, 2)
            for letter in ([a for a, _ in atom.word] if atom.kind is Kind.TRACE else [atom])
            for _ in range(1 + (exponent == 2))
        ]
        for atom in letters:
            if atom.kind is Kind.SYMBOL and not atom.columns and letters.count(atom) == 2:
                yield from () if atom in seen else (atom,)
                seen.add(atom)


def _by_summands(expr: Expr) -> int:
    """A sum is not negative if its terms are not; what stands outside it is tried apart too."""
    best = signs.UNKNOWN
    alone = add(
        part for part in expr.summands() if signs.evident(part) and not outward.has_sums(part)
    )
    for kept in dict.fromkeys((ZERO, alone)):
        if (body := outward.under_sums(expr - kept, is_signed=True)) is not None:
            most = signs.POSITIVE if outward.has_terms(expr - kept) else signs.NONNEGATIVE
            best = max(best, _plus(min(signs.level(body), most), signs.evident(kept)))
    return best


def _by_amplitude(expr: Expr) -> int:
    """a cos(t) + b sin(t) is at least -sqrt(a^2 + b^2)."""
    for angle in dict.fromkeys(a.args[0] for a in expr.atoms() if a.tag in ("cos", "sin")):
        rest, square = expr, ZERO
        for wave in functions.circular(angle):
            atom = next(wave.atoms())
            part = add(s for s in rest.summands() if (atom, 1) in next(iter(s))[1])
            rest, square = rest - part, square + (part / wave) ** 2
        if square and (found := signs.level(rest - square**HALF)):
            return found
    return signs.UNKNOWN


def _by_tangent(expr: Expr) -> int:
    """-c ln(t) is at least c (1 - t), where t gathers all the logarithms."""
    scales: dict[Atom, Expr] = {}
    for part in expr.summands():
        for atom in [a for a in part.atoms() if a.kind is Kind.LOG][:1]:
            scales[atom] = scales.get(atom, ZERO) + part / atom.value
    logs = add(atom.value * scale for atom, scale in scales.items())
    options = [sign * scale for scale in scales.values() for sign in (1, -1)]
    for scale in dict.fromkeys(o for o in options if signs.evident(o) == signs.POSITIVE):
        with suppress(Unsupported):
            rest = expr - logs - scale * _tangent(factoring.cancelled(-logs / scale))
            if found := int(zero.is_zero(rest)) or signs.level(rest):
                note(Axiom.LOGARITHM_BOUND)
                return found
    return signs.UNKNOWN


def _tangent(logarithm: Expr) -> Expr:
    """What ln(t) is at most: t - 1, or tr(A B) - D if t is det(A B) and both are definite."""
    argument = powers.exp(logarithm)
    factors = factoring.factored(argument)[1]
    volumes = {atom: power for atom, power in factors.items() if atom.kind is Kind.DET}
    if not volumes:
        if any(not isinstance(power, int | Fraction) for power in factors.values()):
            raise Unsupported("the logarithms have no common coefficient")
        return argument - 1
    is_simple = len(volumes) <= 2 and all(power in (1, -1) for power in volumes.values())
    if not is_simple or not all(signs.level(atom.args[0]) for atom in volumes):
        raise Unsupported("the determinants are not those of two definite matrices")
    matrix = multiply(atom.args[0] ** power for atom, power in volumes.items())
    size = matrices.size_of(matrix.shape[0])
    scale = powers.exp(factoring.cancelled((logarithm - powers.log(term(volumes.items()))) / size))
    return matrices.trace(matrix) * scale - size


def _by_greatest(expr: Expr) -> int:
    """The greatest entry of a vector is at least each of its entries."""
    places = [
        arg for atom in expr.walk() if atom.kind in (Kind.SYMBOL, Kind.UNIT) for arg in atom.args
    ]
    for atom in dict.fromkeys(a for a in expr.atoms() if a.tag == "greatest"):
        vector = atom.args[0]
        part = add(s for s in expr.summands() if (atom, 1) in next(iter(s))[1])
        for place in dict.fromkeys(p for p in places if p.free <= expr.free):
            ends = place - 1, matrices.size_of(vector.shape[0]) - place, part / atom.value
            if all(map(signs.level, ends)):
                rest = expr - part + part / atom.value * matrices.entry(vector, place)
                if found := signs.level(rest):
                    return found
    return signs.UNKNOWN


def _has_full_rank(letter: Letter) -> bool:
    """Whether no vector but zero is taken to zero."""
    atom, turned = letter
    if atom.kind in (Kind.BLOCK, Kind.UNIT) or inverses.is_orthogonal(atom):
        return not turned or atom.rows == atom.columns
    return atom.rows == atom.columns and inverses.is_invertible(atom.value)


def of_word(word: Word) -> int:
    """A word W' M W is as definite as M, if W has full rank."""
    if word != transposed(word):
        return signs.UNKNOWN
    half, is_odd = divmod(len(word), 2)
    middle = signs.of_letter(word[half][0]) if is_odd else signs.POSITIVE
    is_strict = middle == signs.POSITIVE and all(map(_has_full_rank, word[half + is_odd :]))
    return signs.POSITIVE if is_strict else min(middle, signs.NONNEGATIVE)


def of_trace(word: Word) -> int:
    options = matrices.rotations(word)
    best = max(map(of_word, options))
    for option in options if not best and rows_of(word[0]) else ():
        for cut in range(1, len(word)):
            best = max(best, min(of_word(option[:cut]), of_word(option[cut:])))
    if not best and not rows_of(word[0]) and len(word) == 2:
        ends = [atom.variable.low if atom.kind is Kind.SYMBOL else None for atom, _ in word]
        return int(all(end is not None and signs.evident(end) for end in ends))
    return best


def of_diagonal(matrix: Expr) -> int:
    found = inverses.diagonal_of(matrix)
    return signs.level(found[1]) if found else signs.UNKNOWN


def _by_words(matrix: Expr) -> int:
    """The terms that are plainly definite, and the quadratic form of the rest."""
    best, rest = signs.NONNEGATIVE, []
    for word, scale in matrix.by_word().items():
        found = of_word(word)
        found = found and min(found, signs.level(scale))
        best = max(best, found)
        rest.append((found, scale * term((), word)))
    if all(found for found, _ in rest):
        return best
    if not inverses.is_symmetric(matrix):
        return signs.UNKNOWN
    vector = Variable("vector", rows=matrix.shape[0])()
    others = add(part for found, part in rest if found < signs.POSITIVE)
    return best if signs.level(vector.T * others * vector) else signs.UNKNOWN


def _by_blocks(matrix: Expr) -> int:
    if found := blocks.grid_of(matrix):
        grid, parts = found
        last = len(grid) - 1
        if signs.level(grid[last][last]) < signs.POSITIVE or not inverses.is_symmetric(matrix):
            return signs.UNKNOWN
        rest = blocks.schur(grid, last, inverses.inverse(grid[last][last]))
        return signs.level(blocks.assembled(rest, parts[:-1], parts[:-1]))
    return _by_division(matrix)


def _by_division(expr: Expr) -> int:
    divided = blocks.divided(expr, blocks.partitions(expr))
    return signs.level(divided) if divided != expr else signs.UNKNOWN


def _by_inverse(matrix: Expr) -> int:
    """A difference such as A - A B (C + B' A B)^-1 B' A equals the inverse of a definite matrix."""
    for atom in matrix.walk():
        if (
            atom.kind is Kind.INVERSE
            and atom.rows == matrix.shape[0]
            and atom.value != matrix
            and signs.of_letter(atom)
            and zero.is_zero(matrix - atom.value)
        ):
            return signs.POSITIVE
    reduced = zero.simplified(matrix)
    return signs.level(reduced) if len(reduced.terms) < len(matrix.terms) else signs.UNKNOWN


_Method = Callable[[Expr], int]
_SCALAR_METHODS: tuple[_Method, ...] = (
    _by_tangent,
    _by_factors,
    _by_facts,
    _by_square,
    _by_summands,
    _by_amplitude,
    _by_greatest,
    _by_division,
)
_MATRIX_METHODS: tuple[_Method, ...] = (_by_words, _by_facts, _by_blocks, _by_inverse)
