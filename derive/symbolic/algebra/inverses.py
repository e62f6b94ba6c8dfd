"""Inverses, roots and determinants of square matrices."""

from __future__ import annotations

from fractions import Fraction

from derive.symbolic.algebra import blocks, factoring, matrices, signs, sums, zero
from derive.symbolic.algebra.terms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Expr,
    Kind,
    Letter,
    Variable,
    Word,
    add,
    columns_of,
    magnitude,
    make,
    multiply,
    rows_of,
    term,
    transposed,
)
from derive.symbolic.algebra.workspace import (
    Undefined,
    Unsupported,
    current,
    note,
    rank,
    remembered,
)
from derive.symbolic.rules import Rule

_HIGHEST_POWER = 32


def is_orthogonal(atom: Atom) -> bool:
    return atom.kind is Kind.SYMBOL and atom.variable.domain.kind == "orthogonal"


def _is_square(letter: Letter) -> bool:
    return rows_of(letter) is not None and rows_of(letter) == columns_of(letter)


def matrix_power(base: Expr, exponent: Exponent) -> Expr:
    size = base.shape[0]
    if size != base.shape[1] or isinstance(exponent, Expr) or magnitude(exponent) > _HIGHEST_POWER:
        raise Unsupported("this power of an array has no rule")
    if isinstance(exponent, Fraction):
        return _root_power(base, exponent)
    factor = base if exponent >= 0 else inverse(base)
    return multiply([matrices.identity(size), *[factor] * abs(exponent)])


def _root_power(base: Expr, exponent: Fraction) -> Expr:
    if found := diagonal_of(base):
        return sums.diagonal(found[0], found[1] ** exponent)
    if exponent.denominator != 2 or not signs.level(base):
        raise Unsupported("only a definite matrix has a square root")
    scale = factoring.common_factor(base)
    scale = scale if signs.evident(scale) == signs.POSITIVE else ONE
    core = base / scale
    if core.atom is not None and core.atom.kind in (Kind.IDENTITY, Kind.INVERSE):
        inner = _root_power(core.atom.args[0], -exponent) if core.atom.args else core
        return inner * scale**exponent
    root = make(Kind.ROOT, None, (core,), *base.shape, symmetric=True)
    return matrix_power(core, int(exponent - HALF)) * root * scale**exponent


def is_invertible(matrix: Expr) -> bool:
    """Whether `matrix` is known to have an inverse wherever the statement has a value."""
    known = current().invertible
    if not matrix or matrix.shape[0] != matrix.shape[1]:
        return False
    if matrix in known or matrix.T in known:
        return True
    if len(matrix.terms) == 1 and not matrix.is_scalar:
        _, monomial, word = next(iter(matrix))
        if is_invertible(term(monomial)) and all(map(_is_invertible_letter, word)):
            return True
    return signs.POSITIVE in (signs.level(matrix), signs.level(-matrix))


def _is_invertible_letter(letter: Letter) -> bool:
    atom = letter[0]
    if atom.kind in (Kind.IDENTITY, Kind.INVERSE) or is_orthogonal(atom):
        return _is_square(letter)
    return atom.value in current().invertible or signs.of_letter(atom) == signs.POSITIVE


def inverse(matrix: Expr) -> Expr:
    """The inverse of a matrix that must have one for the statement to have a value."""
    if matrix.is_scalar:
        return matrix**-1
    if not current().is_tentative:
        current().invertible.add(matrix)
    return _inverse(matrix)


@remembered
def _inverse(matrix: Expr) -> Expr:
    groups = factoring.cancelled(matrix).by_word()
    if not groups:
        raise Undefined("the zero matrix has no inverse")
    if found := diagonal_of(matrix):
        return sums.diagonal(found[0], found[1] ** -1)
    if len(groups) == 1:
        ((word, scale),) = groups.items()
        return _inverse_word(word) / scale
    if (result := blocks.inverse(matrix)) is not None:
        return result
    scale = factoring.common_factor(matrix)
    return _inverse_atom(matrix / scale) / scale


def _inverse_word(word: Word) -> Expr:
    if any(rows_of(letter) is None for letter in word):
        raise Undefined("an outer product has no inverse")
    if len(word) > 1 and _is_square(word[0]):
        return inverse(term((), word[1:])) * inverse(term((), word[:1]))
    if len(word) > 1 and _is_square(word[-1]):
        return inverse(term((), word[-1:])) * inverse(term((), word[:-1]))
    atom, turned = word[0]
    if len(word) > 1:
        return _inverse_atom(term((), word))
    if atom.kind is Kind.INVERSE:
        return atom.args[0].T if turned else atom.args[0]
    if atom.kind is Kind.IDENTITY or is_orthogonal(atom):
        return term((), word).T
    if atom.kind is Kind.ROOT:
        return inverse(atom.args[0]) * atom.value
    if not current().is_tentative:
        current().invertible.add(atom.value)
    found = make(Kind.INVERSE, None, (atom.value,), atom.rows, atom.rows, symmetric=atom.symmetric)
    return found.T if turned else found


def _inverse_atom(matrix: Expr) -> Expr:
    symmetric = is_symmetric(matrix)
    if rank(matrix.T) < rank(matrix):
        return make(Kind.INVERSE, None, (matrix.T,), *matrix.shape, symmetric=symmetric).T
    return make(Kind.INVERSE, None, (matrix,), *matrix.shape, symmetric=symmetric)


def is_symmetric(matrix: Expr) -> bool:
    return matrix.shape[0] == matrix.shape[1] and zero.is_zero(matrix - matrix.T)


def diagonal_of(matrix: Expr) -> tuple[Variable, Expr] | None:
    """An index and the entry there, if `matrix` is diagonal and no multiple of the identity."""
    letters = [word[0][0] if len(word) == 1 else None for word in matrix.by_word()]
    given = [a for a in letters if a is not None and a.kind is Kind.SUM and _is_diagonal(a)]
    if not given or not all(a in given or (a and a.kind is Kind.IDENTITY) for a in letters):
        return None
    index = sums.index_over(ONE, matrix.shape[0])
    return index, matrices.entry(matrix, index(), index())


def _is_diagonal(atom: Atom) -> bool:
    words = [word for _, _, word in atom.args[0]]
    return matrices.is_coordinatewise(atom) and all(w[0][0] is w[-1][0] for w in words)


@remembered
def determinant(matrix: Expr) -> Expr:
    size = matrix.shape[0]
    if size != matrix.shape[1]:
        raise Unsupported("a determinant needs a square matrix")
    if size is None:
        return matrix
    note(Rule.DETERMINANTS)
    groups = factoring.cancelled(matrix).by_word()
    if found := diagonal_of(matrix):
        return sums.product(*found)
    if len(groups) < 2:
        return add(scale**size * _of_word(word) for word, scale in groups.items())
    if (result := blocks.determinant(matrix)) is not None:
        return result
    if len(groups) == 2 and (result := _of_pair(matrix, groups)) is not None:
        return result
    scale = factoring.common_factor(matrix)
    scale = scale if is_invertible(scale) else ONE
    return scale**size * _determinant_atom(matrix / scale)


def _determinant_atom(matrix: Expr) -> Expr:
    return make(Kind.DET, None, (min(matrix, matrix.T, key=lambda m: (m.atom is None, rank(m))),))


def _of_word(word: Word) -> Expr:
    if len(word) > 1 and (_is_square(word[0]) or _is_square(word[-1])):
        cut = 1 if _is_square(word[0]) else -1
        return _of_word(word[:cut]) * _of_word(word[cut:])
    atom = word[0][0]
    if len(word) > 1 or atom.kind not in (Kind.IDENTITY, Kind.INVERSE, Kind.ROOT):
        if len(word) == 1 and (found := diagonal_of(atom.value)):
            return sums.product(*found)
        return _determinant_atom(term((), word))
    exponent = -1 if atom.kind is Kind.INVERSE else HALF
    return determinant(atom.args[0]) ** exponent if atom.args else ONE


def _of_pair(matrix: Expr, groups: dict[Word, Expr]) -> Expr | None:
    """det(A + B) is det(A) det(I + A^-1 B), and there the factors may be rotated (Sylvester)."""
    first, second = (scale * term((), word) for word, scale in groups.items())
    options = []
    for pivot, other in ((first, second), (second, first)):
        (word,) = pivot.by_word()
        if all(map(_is_square, word)) and is_invertible(pivot):
            ratio = _cyclically_reduced(inverse(pivot) * other)
            if ratio is not None:
                options.append((pivot, ratio))
    if not options:
        return None
    pivot, (word, scale) = min(options, key=lambda option: rank(option[1][0]))
    if (found := _without_inverse(word, scale)) is not None:
        return determinant(pivot) * found
    size = rows_of(word[0])
    rest = matrices.identity(size) + factoring.cancelled(scale) * matrices.spelled(word)
    rest = _determinant_atom(rest) if len(rest.by_word()) > 1 else determinant(rest)
    if signs.level(matrix) == signs.level(pivot) == signs.POSITIVE:
        signs.know(rest, signs.POSITIVE)
    return determinant(pivot) * rest


def _without_inverse(word: Word, scale: Expr) -> Expr | None:
    """det(I + S^-1 W) is det(S + W) / det(S), which is simpler if W cancels a term of S."""
    for (atom, turned), *rest in matrices.rotations(word) + matrices.rotations(transposed(word)):
        if atom.kind is Kind.INVERSE and rest and not turned:
            inverted = atom.args[0]
            whole = factoring.cancelled(inverted + scale * matrices.spelled(tuple(rest)))
            if 0 < len(whole.by_word()) < len(inverted.by_word()):
                return determinant(whole) / determinant(inverted)
    return None


def _cyclically_reduced(matrix: Expr) -> tuple[Word, Expr] | None:
    while len(groups := matrix.by_word()) == 1:
        ((word, scale),) = groups.items()
        if len(word) == 1 or any(rows_of(letter) is None for letter in word):
            return matrices.least_rotation(word), scale
        turned = term((), word[-1:]) * term((), word[:-1])
        if turned == term((), word[-1:] + word[:-1]):
            return matrices.least_rotation(word), scale
        matrix = turned * scale if turned else ZERO
    return None
