"""Words of arrays: their products, traces and entries, and expressions that are linear in one."""

from __future__ import annotations

from derive.symbolic.algebra import functions, inverses, rebuilding, sums
from derive.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Atom,
    Expr,
    Kind,
    Letter,
    Size,
    Variable,
    Word,
    add,
    columns_of,
    lift,
    make,
    multiply,
    rows_of,
    term,
    transposed,
)
from derive.symbolic.algebra.workspace import Unsupported, current, note, rank, remembered
from derive.symbolic.rules import Rule


def identity(size: Size) -> Expr:
    return make(Kind.IDENTITY, None, (), size, size, symmetric=True) if size else ONE


def unit(place: Expr, size: Size) -> Expr:
    return make(Kind.UNIT, None, (place,), size) if size else ONE


def spelled(word: Word) -> Expr:
    """The product of letters that need not be in normal form together."""
    return multiply(term((), (letter,)) for letter in word)


def join(left: Word, right: Word) -> Word | Expr:
    """The product of two words in normal form: a word if they only stand side by side."""
    memo = current().memo
    if (left, right) not in memo:
        memo[left, right] = _join(left, right)
    found: Word | Expr = memo[left, right]
    return found


def _join(left: Word, right: Word) -> Word | Expr:
    note(Rule.MATRICES)
    inner = columns_of(left[-1])
    if inner != rows_of(right[0]):
        raise Unsupported("the factors of a product do not conform")
    if inner is None:
        return left + right
    if Kind.IDENTITY in (left[0][0].kind, right[0][0].kind):
        return right if left[0][0].kind is Kind.IDENTITY else left
    if (merged := _contact(left[-1], right[0])) is not None:
        return term((), left[:-1]) * merged * term((), right[1:])
    start = next((k for k, letter in enumerate(left) if rows_of(letter) is None), None)
    end = next((k + 1 for k, letter in enumerate(right) if columns_of(letter) is None), None)
    if start is None or end is None:
        return left + right
    return _closed(left[start:] + right[:end]) * term((), left[:start] + right[end:])


def _contact(left: Letter, right: Letter) -> Expr | None:
    """The product of two neighbours, if it is simpler than they are."""
    (first, first_turned), (second, second_turned) = left, right
    if first.kind is second.kind is Kind.UNIT:
        return functions.delta(first.args[0] - second.args[0])
    if (
        first.kind is second.kind is Kind.BLOCK
        and first_turned
        and not second_turned
        and first.word[0] == second.word[0]
    ):
        return identity(first.columns) if first is second else ZERO
    if first is second and first.kind is Kind.ROOT:
        return first.args[0]
    if first is second and first_turned != second_turned and inverses.is_orthogonal(first):
        return identity(rows_of(left)) if first_turned or first.rows == first.columns else None
    for one, other in ((first, second), (second, first)):
        if one.kind is Kind.INVERSE and one.args[0].atom is other and first_turned == second_turned:
            return identity(one.rows)
    if _meets_in_unit(left, -1) and _meets_in_unit(right, 0):
        index, word = sums.opened_letter((left, right), 0 if first.kind is Kind.SUM else 1)
        return sums.total(index, word)
    return None


def _meets_in_unit(letter: Letter, end: int) -> bool:
    """Whether a letter is a unit vector, or a sum of words with one at this end."""
    atom, turned = letter
    if atom.kind is not Kind.SUM:
        return atom.kind is Kind.UNIT
    words = (transposed(word) if turned else word for _, _, word in atom.args[0])
    return atom.variable.high is not None and all(w[end][0].kind is Kind.UNIT for w in words)


def is_coordinatewise(atom: Atom) -> bool:
    """Whether `atom` is a unit vector, or a vector or diagonal matrix given entry by entry."""
    if atom.kind is not Kind.SUM:
        return atom.kind is Kind.UNIT
    words = [word for _, _, word in atom.args[0]]
    return all(word and all(letter.kind is Kind.UNIT for letter, _ in word) for word in words)


def _closed(word: Word) -> Expr:
    """The trace of a word, none of whose neighbours simplify."""
    for place, (atom, _) in enumerate(word):
        if atom.kind is Kind.SUM and any(_meets_in_unit((atom, False), end) for end in (0, -1)):
            index, body = sums.opened_letter(word, place)
            return sums.total(index, trace(body))
    return make(Kind.TRACE, least_rotation(word))


def rotations(word: Word) -> list[Word]:
    return [word[k:] + word[:k] for k in range(len(word))]


def least_rotation(word: Word) -> Word:
    """One of the words with this trace; if it has a row vector, that comes first."""
    options = rotations(word) + rotations(transposed(word))
    return min([w for w in options if rows_of(w[0]) is None] or options, key=rank)


def trace(expr: Expr) -> Expr:
    if expr.shape[0] != expr.shape[1]:
        raise Unsupported("a trace needs a square matrix")
    return add(scale * _trace(word) for word, scale in expr.by_word().items())


@remembered
def _trace(word: Word) -> Expr:
    if not word:
        return ONE
    if word[0][0].kind is Kind.IDENTITY:
        return rows_of(word[0]) or ONE
    row = next((k for k, letter in enumerate(word) if rows_of(letter) is None), None)
    if row is not None:
        return term((), word[row:]) * term((), word[:row])
    if len(word) > 1 and (merged := _contact(word[-1], word[0])) is not None:
        return trace(merged * term((), word[1:-1]))
    return _closed(word)


def entry(array: Expr, *places: Expr) -> Expr:
    """One place in a matrix gives that row, as a column."""
    rows, columns = array.shape
    if not array or (array.is_scalar and all(place == ONE for place in places)):
        return array
    if len(places) > (rows is not None) + (columns is not None):
        raise Unsupported("there are more indices than dimensions")
    if rows is None:
        return array * unit(places[0], columns)
    row = unit(places[0], rows).T * array
    return row * unit(places[1], columns) if len(places) > 1 else row.T


def entry_of(atom: Atom) -> tuple[Atom, tuple[Expr, ...]] | None:
    """The symbol of which `atom` is an entry, and its places; a scalar symbol is its own entry."""
    if atom.kind is not Kind.TRACE:
        return (atom, ()) if atom.kind is Kind.SYMBOL else None
    arrays = [letter for letter in atom.word if letter[0].kind is not Kind.UNIT]
    if len(arrays) != 1 or arrays[0][0].kind is not Kind.SYMBOL or rows_of(atom.word[0]):
        return None
    places = tuple(a.args[0] for a, _ in atom.word if a.kind is Kind.UNIT)
    return arrays[0][0], places[::-1] if arrays[0][1] else places


def gradient(form: Expr, direction: Variable) -> Expr:
    """The G for which the scalar `form`, which is linear in `direction`, is tr(G' direction)."""
    parts = []
    for summand in form.summands():
        if found := sums.opened_around(summand, direction):
            kind, index, body = found
            parts.append(sums.closed(kind, index, gradient(body, direction)))
            continue
        atom, rest = _holder(summand, direction)
        if atom.kind is Kind.SYMBOL:
            parts.append(rest)
            continue
        word = next(w for w in rotations(atom.word) if direction in w[-1][0].free)
        if word[-1][0].kind is not Kind.SYMBOL or any(direction in a.free for a, _ in word[:-1]):
            raise Unsupported("a form is not linear")
        others = spelled(word[:-1]) if len(word) > 1 else identity(direction.rows)
        parts.append(rest * (others if word[-1][1] else others.T))
    return add(parts)


def _holder(summand: Expr, direction: Variable) -> tuple[Atom, Expr]:
    """The one scalar factor that has `direction`, and the rest of the term."""
    value, monomial, word = next(iter(summand))
    inside = [factor for factor in monomial if direction in factor[0].free]
    rest = term((factor for factor in monomial if factor not in inside), word) * value
    is_linear = len(inside) == 1 and inside[0][1] == 1 and direction not in rest.free
    if not is_linear or inside[0][0].kind not in (Kind.SYMBOL, Kind.TRACE):
        raise Unsupported("a form is not linear")
    return inside[0][0], rest


def linear_map(column: Expr, direction: Variable) -> Expr:
    """The M for which `column`, which is linear in the vector `direction`, is M direction."""
    parts = []
    for summand in column.summands():
        value, monomial, word = next(iter(summand))
        if found := sums.opened_around(summand, direction):
            kind, index, body = found
            parts.append(sums.closed(kind, index, linear_map(body, direction)))
        elif word and word[-1][0].tag is direction:
            rest = term(monomial, word[:-1]) * value
            parts.append(rest if word[:-1] else rest * identity(direction.rows))
        else:
            atom, rest = _holder(summand, direction)
            parts.append(rest * gradient(atom.value, direction).T)
    return add(parts)


def contracted(form: Expr, first: Variable, second: Variable, spread: Expr) -> Expr:
    """A form that is linear in each of two vectors, with `spread` for their outer product."""
    return add(_contracted(summand, first, second, spread) for summand in form.summands())


def _contracted(summand: Expr, first: Variable, second: Variable, spread: Expr) -> Expr:
    if found := sums.opened_around(summand, first) or sums.opened_around(summand, second):
        kind, index, body = found
        return sums.closed(kind, index, contracted(body, first, second, spread))
    value, monomial, word = next(iter(summand))
    places = [k for k, (atom, _) in enumerate(word) if atom.tag in (first, second)]
    if len(places) == 2:
        return term(monomial, word[: places[0]]) * spread * term((), word[places[1] + 1 :]) * value
    if places and word[places[0]][0].tag is first:
        first, second = second, first
    atom, rest = _holder(summand, first)
    partner = gradient(atom.value, first)
    if second in partner.free:
        return rest * trace(linear_map(partner, second) * spread)
    return rebuilding.substituted(rest, second, spread * partner)


def size_of(length: Size) -> Expr:
    return length or lift(1)
