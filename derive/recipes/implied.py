"""Givens that go without saying: the blocks of a Gaussian, shapes, and when pi is a letter."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.context.densities import GAUSSIAN, LAWS
from derive.context.scope import Scope
from derive.expression.names import is_bold, is_capital
from derive.expression.tree import ABSENT, MINUS_ONE, ONE, Node, Op, subtract, symbol
from derive.recipes.model import unknowns_in
from derive.recipes.stated import Givens
from derive.tex.printer import to_tex

_PI = Node(Op.CONSTANT, name="pi")
Cell = tuple[Node, int, int | None]  # a block, its row, and its column unless it is a vector's


def partitions(target: Node, givens: Givens) -> list[str]:
    """For a question about x_a and x_b, the blocks of the Gaussian x and of its parameters."""
    for factor in givens.factors:
        x = factor.variable
        blocks = [s for s in sorted(target.free, key=repr) if s.name == x.name and len(s.args) == 1]
        labels = [s.args[0].name for s in blocks if s.args[0].op is Op.LABEL]
        pair = next((pair for pair in ("ab", "12") if labels and set(labels) <= set(pair)), "")
        is_whole = not x.args and not any(f.variable in blocks for f in givens.factors)
        if pair and is_whole and factor.density.name == GAUSSIAN and target.op is Op.PROBABILITY:
            mean, spread = factor.density.args[1], _uninverted(factor.density.args[2])
            if all(part.op is Op.SYMBOL and not part.args for part in (mean, spread)):
                columns = [_matrix(whole, [[a] for a in pair]) for whole in (x, mean)]
                return [*columns, _matrix(spread, [[a + b for b in pair] for a in pair])]
    return []


def _matrix(whole: Node, labels: list[list[str]]) -> str:
    rows = (" & ".join(f"{whole.name}_{{{label}}}" for label in row) for row in labels)
    return rf"{whole.name} = \begin{{pmatrix}} " + r" \\ ".join(rows) + r" \end{pmatrix}"


def _uninverted(tree: Node) -> Node:
    return tree.args[0] if tree.op is Op.POW and tree.args[1] == MINUS_ONE else tree


def covariances(givens: Givens, scope: Scope) -> list[str]:
    """A capital for the spread of a Gaussian is a matrix, unless something makes it a scalar."""
    declared = scope.declarations
    laws = (f.density for f in givens.factors if f.density.name == GAUSSIAN)
    spreads = (_uninverted(law.args[2]) for law in laws if not law.args[1].has(Op.TRANSPOSE))
    capitals = (s for s in spreads if s.op is Op.SYMBOL and is_capital(s.name))
    open_ones = (s for s in capitals if s.key not in declared.kinds and s not in givens.ranges)
    return list(dict.fromkeys(rf"{to_tex(spread)} \succ 0" for spread in open_ones))


def block_shapes(givens: Givens, scope: Scope) -> list[str]:
    """A declaration for each block that is an array and has none."""
    declared = scope.declarations.dims
    spare = _spare_sizes(scope, ABSENT, "MKJLDR")
    found = []
    for factor in givens.factors:
        cells = list(_cells(factor.density)) if len(factor.parts) == 2 else []
        sizes = [_size(place, cells, scope) or next(spare, ABSENT) for place in (0, 1) if cells]
        for cell, row, column in cells:
            dims = (sizes[row], ONE if column is None else sizes[column])
            if cell.op is Op.SYMBOL and cell.key not in declared and dims != (ONE, ONE):
                written = r" \times ".join(map(to_tex, dims[:1] if dims[1] == ONE else dims))
                found.append(rf"{to_tex(cell)} \in \mathbb{{R}}^{{{written}}}")
    return list(dict.fromkeys(found))


def _cells(density: Node) -> Iterator[Cell]:
    for part in density.args if density.op is Op.DENSITY else ():
        matrix = _uninverted(part)
        for r, row in enumerate(
            matrix.args if matrix.op is Op.MATRIX and len(matrix.args) == 2 else ()
        ):
            for c, cell in enumerate(row.args[:2]):
                yield cell, r, c if len(row.args) > 1 else None


def _size(place: int, cells: list[Cell], scope: Scope) -> Node:
    """The stated length of a block, or ONE if its variance is written as a scalar."""
    for cell, *position in cells:
        stated = scope.declarations.dims.get(cell.key, ()) if cell.op is Op.SYMBOL else ()
        for size, own in zip(stated, position, strict=False):
            if own == place and size:
                return size
    diagonal = (s for cell, *position in cells if position == [place, place] for s in cell.free)
    return ABSENT if any(is_capital(s.name) or is_bold(s.name) for s in diagonal) else ONE


def determinants(target: Node, givens: Givens, scope: Scope) -> list[str]:
    """A capital that is varied between bars is a square matrix, unless it is given a shape."""
    barred = {
        s
        for node in givens.defined(target).find(Op.BARS)
        for s in (node.args[0].args if node.args[0].op is Op.ADD else node.args)
    }
    size = next(_spare_sizes(scope, target), ABSENT)
    return [
        rf"{to_tex(v)} \in \mathbb{{R}}^{{{size.name} \times {size.name}}}"
        for v in dict.fromkeys(unknowns_in(target))
        if size and v in barred and is_capital(v.name)
        if v.key not in scope.declarations.kinds and v not in givens.ranges
    ]


def _spare_sizes(scope: Scope, target: Node, names: str = "DMKJL") -> Iterator[Node]:
    trees = [target, *(tree for statement in scope.assumed for tree in statement.trees)]
    taken = {node.name for tree in trees for node in tree.walk()}
    return (symbol(name) for name in names if name not in taken)


def pi_as_a_letter(target: Node, scope: Scope) -> list[str]:
    """The declaration that makes pi a letter, if it stands where the number cannot."""
    trees = [target, *(side.tree for s in scope.assumed for side in s.all_sides())]
    nodes = [node for tree in trees for node in tree.walk()]
    roles = {
        kind
        for law in nodes
        if law.op is Op.DENSITY
        for parameter, (_, kind) in zip(law.args[1:], LAWS[law.name].parameters, strict=True)
        if parameter == _PI
    }
    if "simplex" in roles:
        return [rf"\pi \in \mathbb{{R}}^{{{next(_spare_sizes(scope, target, 'KDMJL')).name}}}"]
    is_stated = any(
        _PI in pair and not (pair[0].free | pair[1].free)
        for statement in scope.assumed
        for pair in pairwise(statement.trees)
    )
    if not is_stated and ("unit" in roles or subtract(ONE, _PI) in nodes):
        return [r"\pi \in (0, 1)"]
    is_varied = _PI in unknowns_in(target) or any(
        node.args[0].op is Op.DERIVATIVE and node.args[2] == _PI for node in target.find(Op.AT)
    )
    is_named = any(_PI in node.args[1:] for node in nodes if node.op is Op.PROBABILITY)
    return [r"\pi \in \mathbb{R}"] if is_stated or is_varied or is_named else []
