"""Which symbols are vectors and which are matrices, from bold type and from how they are used."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from derive.context.densities import LAWS
from derive.expression.names import is_bold, is_capital, letter
from derive.expression.tree import (
    CALLS,
    MINUS_ONE,
    RANGED,
    Key,
    Node,
    Op,
    marks_of,
    remembered,
    split_arguments,
)


class Kind(Enum):
    SCALAR = "scalar"
    COLUMN = "vector"
    ROW = "row vector"
    MATRIX = "matrix"


_SCALAR, _COLUMN, _ROW, _MATRIX = Kind  # quicker to reach than through the class
_TURNED = {_COLUMN: _ROW, _ROW: _COLUMN}
_MATRIX_LETTERS = frozenset({r"\Sigma", r"\Lambda"})
_SCALAR_LETTERS = frozenset({r"\sigma", r"\tau", r"\lambda", r"\nu", r"\kappa", "n", "N"})
_SAME_KIND = RANGED | {
    Op.NEG,
    Op.INTEGRAL,
    Op.AT,
    Op.BETWEEN,
    Op.LIMIT,
    Op.VARYING,
    Op.STANDARDISED,
}
_TELLING = {Op.TRANSPOSE, Op.NORM, Op.ADD, Op.RELATION, Op.MUL, Op.FUNCTION, Op.DENSITY, Op.ENTRY}


def key_of(node: Node) -> Key:
    """What has one shape: a symbol's family, or the values of a function."""
    return (*node.args[0].key, "()") if node.op is Op.CALL else node.key


def array_kind(key: Key) -> Kind:
    return _MATRIX if is_capital(key[0]) else _COLUMN


def infer_kinds(trees: Iterable[Node], known: Mapping[Key, Kind]) -> dict[Key, Kind]:
    """The kinds that `trees` show, beside those `known`. An unlisted symbol is a scalar."""
    trees = list(trees)
    # The sides of a relation are met again in other relations, so each has its own survey.
    parts = [part for t in trees for part in (t.args if t.op is Op.RELATION else (t,))]
    surveys = [_survey(part) for part in parts]
    inference = _Inference(surveys, known)
    if inference.any_arrays or any(survey.shows_arrays for survey in surveys):
        for _ in range(6):
            count, unsettled = len(inference.kinds), inference.unsettled()
            inference.memo.clear()
            inference.learn_within(trees, unsettled)
            if len(inference.kinds) == count:
                break
    return inference.kinds


class _Survey(NamedTuple):
    """What a tree shows by itself."""

    keys: dict[Key, Kind | None]  # each with the kind that its type suggests
    scalars: set[Key]  # used as only a scalar can be
    shows_arrays: bool


@remembered
def _survey(tree: Node) -> _Survey:
    keys: dict[Key, Kind | None] = {}
    if tree.op in (Op.SYMBOL, Op.CALL):
        key = key_of(tree)
        is_array = is_bold(key[0]) or (tree.op is Op.SYMBOL and _is_covariance(key))
        keys[key] = array_kind(key) if is_array else None
    scalars = {key for part in _scalar_places(tree) for key in _scalars_in(part)}
    shows_arrays = bool(tree.args) and _shows_arrays(tree)
    parts = tree.args
    if tree.op in CALLS:  # the name that is called has no kind of its own
        scalars |= _survey(parts[0]).scalars
        parts = (*parts[0].args, *parts[1:])
    for part in parts:
        if part.args or part.op is Op.SYMBOL:
            inner = _survey(part)
            keys |= inner.keys
            scalars |= inner.scalars
            shows_arrays |= inner.shows_arrays
    return _Survey(keys, scalars, shows_arrays)


def _scalars_in(node: Node) -> list[Key]:
    if node.op in (Op.SYMBOL, Op.CALL):
        return [key_of(node)]
    if node.op in (Op.ADD, Op.NEG) or (node.op is Op.MUL and not node.has(Op.TRANSPOSE)):
        return [key for part in node.args for key in _scalars_in(part)]
    return []


def _shows_arrays(node: Node) -> bool:
    if node.op is Op.FUNCTION:
        return node.name in ("trace", "det", "diag", "inner", "kronecker", "vec", "rank")
    return node.op in (Op.TRANSPOSE, Op.NORM, Op.MATRIX, Op.DENSITY, Op.SPECIAL, Op.ENTRY, Op.TUPLE)


class _Inference:
    def __init__(self, surveys: Iterable[_Survey], known: Mapping[Key, Kind]) -> None:
        self.keys: dict[Key, Kind | None] = {}
        self.scalars: set[Key] = set()
        for survey in surveys:
            self.keys |= survey.keys
            self.scalars |= survey.scalars
        self.kinds = {k: kind for k, usual in self.keys.items() if (kind := known.get(k, usual))}
        self.memo: dict[int, Kind | None] = {}
        for key in [k for k, kind in self.kinds.items() if kind is _COLUMN and k.count(None) == 2]:
            if key not in known and self.kinds.get((key[0], None)) is _COLUMN:
                self.kinds[key] = _SCALAR  # an entry that kept its vector's bold
        for key in self.scalars & self.kinds.keys():
            if key in known and not is_bold(key[0]):
                del self.kinds[key]  # the letter had another meaning earlier
        self.any_arrays = any(kind is not _SCALAR for kind in self.kinds.values())

    def unsettled(self) -> int:
        """The marks of the symbols whose kind nothing has shown yet."""
        return marks_of([key[0] for key in self.keys.keys() - self.kinds.keys() - self.scalars])

    def learn_within(self, trees: Sequence[Node], marks: int) -> None:
        """Learn from the parts that have any of `marks`, the last and innermost first."""
        for tree in reversed(trees):
            if tree.args and tree.marks & marks:
                self.learn_within(tree.args, marks)
                if tree.op in _TELLING:
                    self.learn(tree)

    def kind(self, node: Node) -> Kind | None:
        """None while nothing shows it."""
        if node.op is Op.SYMBOL or node.op is Op.CALL:
            key = node.key if node.op is Op.SYMBOL else key_of(node)
            return self.kinds.get(key) or (_SCALAR if key in self.scalars else None)
        if id(node) not in self.memo:
            self.memo[id(node)] = self._kind(node)
        return self.memo[id(node)]

    def _kind(self, node: Node) -> Kind | None:
        match node.op:
            case op if op in _SAME_KIND:
                return self.kind(node.args[0])
            case Op.ADD:
                found = [self.kind(term) for term in node.args]
                return next((k for k in found if _is_array(k)), None) or next(
                    filter(None, found), None
                )
            case Op.TRANSPOSE:
                inner = self.kind(node.args[0])
                return _TURNED.get(inner, inner) if inner else None
            case Op.MUL:
                return self._product_kind(node)
            case Op.DIV | Op.POW:
                return self.kind(node.args[0])
            case Op.SPECIAL:
                is_matrix = node.name == "identity" or len(node.args) == 2
                return _MATRIX if is_matrix else _COLUMN if node.name == "ones" else None
            case Op.MOMENT:
                inner = self.kind(node.args[1])
                return _MATRIX if _is_array(inner) and node.name != "E" else inner
            case Op.DERIVATIVE:
                body, variable = map(self.kind, node.args)
                if _is_array(body) and _is_array(variable):
                    return _MATRIX
                return body if _is_array(body) else variable
            case Op.FUNCTION if node.name in ("diag", "kronecker"):
                return _MATRIX
            case Op.FUNCTION if node.name == "vec":
                return _COLUMN
            case Op.MATRIX:
                return self._matrix_kind(node)
            case Op.ENTRY if node.name == "block":
                return self.kind(node.args[0])
            case Op.BUILD:
                return _COLUMN if len(node.args) == 2 else _MATRIX
            case Op.TUPLE | Op.CASES | Op.OPAQUE | Op.EXTREMUM | Op.ANY_CONSTANT | Op.NUMBER:
                return _SCALAR if node.op is Op.NUMBER and node.name != "0" else None
        return _SCALAR

    def _matrix_kind(self, node: Node) -> Kind:
        rows = [row.args[0] if row.op is Op.SEQUENCE else row for row in node.args]
        cell = rows[0].args[0]
        inner = self.kind(cell.args[0] if cell.op is Op.SEQUENCE else cell)
        wide = len(rows[0].args) > 1 or cell.op is Op.SEQUENCE or inner in (_ROW, _MATRIX)
        tall = len(rows) > 1 or node.args[0].op is Op.SEQUENCE or inner in (_COLUMN, _MATRIX)
        return _MATRIX if wide and tall else _ROW if wide else _COLUMN

    def _product_kind(self, node: Node) -> Kind | None:
        kinds = [self.kind(factor) for factor in node.args]
        stack: list[Kind] = []
        for kind in kinds:
            if kind is None or kind is _SCALAR:
                continue
            if stack and stack[-1] is not _COLUMN and kind is not _ROW:
                merged = _PRODUCTS[stack.pop(), kind]
                stack += [merged] if merged is not _SCALAR else []
            else:
                stack.append(kind)
        if not stack:
            return _SCALAR if any(map(_is_array, kinds)) or None not in kinds else None
        if stack == [_COLUMN] * 2:
            return _SCALAR if node.name == "dot" else _COLUMN
        if kinds[-1] is None and stack[-1] is not _COLUMN:
            return None
        return stack[0] if len(stack) == 1 else _MATRIX

    def force(self, node: Node, kind: Kind | None = None) -> None:
        """Learn that `node` is an array: of `kind`, or of the kind that its letters suggest."""
        if node.op in (Op.SYMBOL, Op.CALL):
            key = key_of(node)
            if key not in self.kinds and key not in self.scalars:
                is_matrix = kind is _MATRIX and not letter(key[0]).islower()
                self.kinds[key] = (
                    kind if kind and (kind is _COLUMN or is_matrix) else array_kind(key)
                )
        elif node.op is Op.ADD:
            for term in node.args:
                self.force(term, kind)
        elif node.op is Op.TRANSPOSE:
            self.force(node.args[0], _TURNED.get(kind, kind) if kind else None)
        elif node.op is Op.MUL:
            self._force_product(node, kind)
        elif node.op in _SAME_KIND or node.op is Op.DIV or _is_inverse(node):
            self.force(node.args[0], kind)
        elif node.op is Op.MOMENT:
            for arg in split_arguments(node.args[1:])[0]:
                self.force(arg, kind if node.name == "E" else _COLUMN)

    def _force_product(self, node: Node, kind: Kind | None) -> None:
        open_factors = [f for f in node.args if self.kind(f) is None and not _looks_scalar(f)]
        known = self.kind(node)
        if not open_factors or (_is_array(known) and kind in (None, known)):
            return
        capitals = [f for f in open_factors if _looks_like_matrix(f)]
        last = open_factors[-1]
        if kind is _COLUMN and last is node.args[-1]:
            self.force(last, kind)
        for factor in capitals:
            self.force(factor)
        if not capitals and not any(_is_array(self.kind(f)) for f in node.args):
            self.force(last, kind)

    def learn(self, node: Node) -> None:
        match node.op:
            case Op.TRANSPOSE | Op.NORM:
                if self.kind(node.args[0]) is None:
                    self.force(node.args[0])
            case Op.ADD:
                self._agree(node.args)
            case Op.RELATION if node.name != r"\in":
                left, right = node.args
                if right.op is Op.DENSITY and not right.args[0]:
                    self._learn_density(right, left)
                elif node.name in ("=", r"\propto", r"\approx"):
                    self._agree(node.args)
            case Op.MUL:
                self._learn_product(node)
            case Op.FUNCTION if node.name in ("trace", "det", "rank", "kronecker", "vec"):
                for arg in node.args:
                    if self.kind(arg) is None:
                        self.force(arg, _MATRIX)
            case Op.FUNCTION if node.name == "inner":
                for arg in node.args:
                    self.force(arg)
            case Op.DENSITY:
                self._learn_density(node, node.args[0])
            case Op.ENTRY if node.name != "block":
                self.force(node.args[0], _MATRIX if len(node.args) == 3 else _COLUMN)

    def _agree(self, terms: Iterable[Node]) -> None:
        kinds = [(term, self.kind(term)) for term in terms]
        shared = next((kind for _, kind in kinds if _is_array(kind)), None)
        for term, kind in kinds:
            if shared and kind is None:
                self.force(term, shared)

    def _learn_product(self, node: Node) -> None:
        kinds = [self.kind(factor) for factor in node.args]
        if not any(map(_is_array, kinds)):
            return
        waiting = False  # whether the factors so far end in a row or a matrix
        for place, (factor, kind) in enumerate(zip(node.args, kinds, strict=True)):
            if kind is None and not _looks_scalar(factor):
                before_array = any(map(_is_array, kinds[place + 1 :]))
                if _looks_like_matrix(factor) and (waiting or before_array):
                    self.force(factor)
                elif waiting and (place + 1 == len(kinds) or not before_array):
                    self.force(factor, _COLUMN)
                self.memo.pop(id(factor), None)
            if _is_array(learnt := self.kind(factor)):
                waiting = learnt is not _COLUMN

    def _learn_density(self, node: Node, variable: Node) -> None:
        law = LAWS[node.name]
        domains = [law.support, *(domain for _, domain in law.parameters)]
        parts = list(zip((variable, *node.args[1:]), domains, strict=True))
        shaped = [part for part, domain in parts if domain in ("location", "covariance")]
        is_matrix_law = len(law.parameters) == 3 and domains[3] == "covariance"
        arrays = any(_is_array(self.kind(part)) for part in shaped)
        arrays = arrays or is_matrix_law or law.support == "covariance"
        for part, domain in parts:
            if domain in ("simplex", "positives", "counts", "one_hot"):
                self.force(part, _COLUMN)
            elif arrays and domain in ("location", "covariance") and self.kind(part) is None:
                is_vector = domain == "location" and not is_matrix_law
                self.force(part, _COLUMN if is_vector else _MATRIX)


_PRODUCTS = {
    (_ROW, _COLUMN): _SCALAR,
    (_ROW, _MATRIX): _ROW,
    (_MATRIX, _COLUMN): _COLUMN,
    (_MATRIX, _MATRIX): _MATRIX,
}


def _is_array(kind: Kind | None) -> bool:
    return kind is not None and kind is not _SCALAR


def _is_inverse(node: Node) -> bool:
    return node.op is Op.POW and node.args[1] == MINUS_ONE


def _is_covariance(key: Key) -> bool:
    return letter(key[0]) in _MATRIX_LETTERS and key.count(None) < 2


def _looks_scalar(node: Node) -> bool:
    if node.op is Op.POW:
        return _looks_scalar(node.args[0]) or not _looks_like_matrix(node.args[0])
    if node.op is Op.ADD:
        return any(map(_looks_scalar, node.args))
    return node.op is Op.SYMBOL and letter(node.name) in _SCALAR_LETTERS


def _looks_like_matrix(node: Node) -> bool:
    if node.op is Op.SYMBOL:
        return is_capital(node.name)
    if node.op in (Op.ADD, Op.NEG, Op.POW):
        return _looks_like_matrix(node.args[0])
    return node.op is Op.MUL and _looks_like_matrix(node.args[-1])


def _scalar_places(node: Node) -> Iterable[Node]:
    if node.op is Op.DIV:
        return node.args[1:]
    if node.op is Op.POW:
        base, exponent = node.args
        is_scalar = exponent != MINUS_ONE and not any(is_capital(s.name) for s in base.free)
        return (base, exponent) if is_scalar else (exponent,)
    if node.op in RANGED:
        return node.args[2:4]
    if node.op is Op.INTEGRAL and node.args[3].free:
        return node.args[1:]
    if node.op in (Op.SYMBOL, Op.SPECIAL):
        return node.args
    if node.op is Op.FUNCTION and node.name in ("gamma", "factorial", "binomial", "digamma"):
        return node.args
    return ()
