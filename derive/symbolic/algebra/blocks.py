"""Block matrices, as sums of P_i A_ij P_j' where P_i holds some columns of the identity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.context.domains import REAL
from derive.symbolic.algebra import inverses, matrices, rebuilding, signs
from derive.symbolic.algebra.terms import (
    ONE,
    Atom,
    Expr,
    Kind,
    Size,
    Variable,
    add,
    lift,
    make,
)
from derive.symbolic.algebra.workspace import current, note
from derive.symbolic.rules import Rule

Parts = tuple[Size, ...]
Grid = list[list[Expr]]
LARGEST_SPELLED_OUT = 4


def whole_size(parts: Parts) -> Size:
    return parts[0] if len(parts) == 1 else add(part or ONE for part in parts)


def injection(parts: Parts, which: int) -> Expr:
    if len(parts) == 1:
        return matrices.identity(parts[0])
    if not any(parts):
        return matrices.unit(lift(which + 1), whole_size(parts))
    note(Rule.BLOCKS)
    return make(Kind.BLOCK, (parts, which), (), whole_size(parts), parts[which])


def assembled(grid: Sequence[Sequence[Expr]], rows: Parts, columns: Parts) -> Expr:
    return add(
        injection(rows, i) * cell * injection(columns, j).T
        for i, row in enumerate(grid)
        for j, cell in enumerate(row)
    )


def cells(matrix: Expr, rows: Parts, columns: Parts) -> Grid:
    strips = [injection(rows, i).T * matrix for i in range(len(rows))]
    return [[strip * injection(columns, j) for j in range(len(columns))] for strip in strips]


def parts_of(atom: Atom) -> Parts | None:
    """How `atom` divides its length, if it picks out one part."""
    if atom.kind is Kind.BLOCK:
        assert isinstance(atom.tag, tuple)
        parts: Parts = atom.tag[0]
        return parts
    is_fixed = atom.kind is Kind.UNIT and atom.args[0].constant is not None
    return spelled_out(atom.rows) if is_fixed else None


def spelled_out(size: Size) -> Parts | None:
    count = size.constant if size else None
    return (None,) * int(count) if count and count <= LARGEST_SPELLED_OUT else None


def grid_of(matrix: Expr) -> tuple[Grid, Parts] | None:
    """The blocks of a square matrix that is written in blocks."""
    for _, _, word in matrix:
        for (atom, turned), is_outward in ((word[0], False), (word[-1], True)):
            if turned == is_outward and (parts := parts_of(atom)):
                return cells(matrix, parts, parts), parts
    return None


def _minor(grid: Grid, row: int, column: int) -> Expr:
    rest = [line[:column] + line[column + 1 :] for k, line in enumerate(grid) if k != row]
    return _expanded(rest) * (-1 if (row + column) % 2 else 1)


def _expanded(grid: Grid) -> Expr:
    return add(cell * _minor(grid, 0, j) for j, cell in enumerate(grid[0]) if cell) if grid else ONE


def schur(grid: Grid, pivot: int, inverted: Expr) -> Grid:
    """What is left of the other blocks when the one at `pivot` is eliminated."""
    others = [k for k in range(len(grid)) if k != pivot]
    return [
        [grid[i][j] - grid[i][pivot] * inverted * grid[pivot][j] for j in others] for i in others
    ]


def _pivot(grid: Grid) -> int | None:
    usable = [k for k in range(len(grid)) if inverses.is_invertible(grid[k][k])]
    return min(reversed(usable), key=lambda k: len(grid[k][k].terms), default=None)


def _inverse_grid(grid: Grid) -> Grid | None:
    if len(grid) == 1:
        return [[inverses.inverse(grid[0][0])]]
    pivot = _pivot(grid)
    if pivot is None:
        return None
    inverted = inverses.inverse(grid[pivot][pivot])
    inner = _inverse_grid(schur(grid, pivot, inverted))
    if inner is None:
        return None
    others = [k for k in range(len(grid)) if k != pivot]
    right = [grid[k][pivot] * inverted for k in others]
    left = [inverted * grid[pivot][k] for k in others]
    column = [-add(a * b for a, b in zip(row, right, strict=True)) for row in inner]
    across = [
        -add(a * row[j] for a, row in zip(left, inner, strict=True)) for j in range(len(inner))
    ]
    corner = inverted - add(a * b for a, b in zip(left, column, strict=True))
    result = [[*row[:pivot], cell, *row[pivot:]] for row, cell in zip(inner, column, strict=True)]
    result.insert(pivot, [*across[:pivot], corner, *across[pivot:]])
    return result


def inverse(matrix: Expr) -> Expr | None:
    found = grid_of(matrix)
    if found is None:
        return None
    grid, parts = found
    if any(parts):
        result = _inverse_grid(grid)
        return None if result is None else assembled(result, parts, parts)
    places = range(len(grid))
    adjugate = [[_minor(grid, j, i) for j in places] for i in places]
    return assembled(adjugate, parts, parts) / _expanded(grid)


def determinant(matrix: Expr) -> Expr | None:
    found = grid_of(matrix)
    if found is None:
        return None
    grid, parts = found
    if not any(parts):
        return _expanded(grid)
    result = ONE
    while len(grid) > 1:
        is_triangular = not any(grid[0][1:]) or not any(row[0] for row in grid[1:])
        pivot = 0 if is_triangular else _pivot(grid)
        if pivot is None:
            return None
        block = grid[pivot][pivot]
        result = result * inverses.determinant(block)
        grid = schur(grid, pivot, lift(0) if is_triangular else inverses.inverse(block))
    return result * inverses.determinant(grid[0][0])


def partitions(expr: Expr) -> dict[Size, Parts]:
    """How each length in `expr` is divided, where it is divided or is a small number."""
    found: dict[Size, Parts] = {}
    for atom in expr.walk():
        for parts in (parts_of(atom), spelled_out(atom.rows), spelled_out(atom.columns)):
            if parts:
                found.setdefault(whole_size(parts), parts)
    return found


def divided(expr: Expr, division: dict[Size, Parts]) -> Expr:
    """`expr` with each symbol and identity matrix of a divided length written in blocks."""

    def change(atom: Atom) -> Expr | None:
        rows, columns = (division.get(size, (size,)) for size in (atom.rows, atom.columns))
        if len(rows) == len(columns) == 1:
            return None
        if atom.kind is Kind.IDENTITY:
            return add(injection(rows, k) * injection(rows, k).T for k in range(len(rows)))
        if atom.kind is not Kind.SYMBOL or inverses.is_orthogonal(atom):
            return None
        return assembled(_symbol_grid(atom, rows, columns), rows, columns)

    return rebuilding.rewritten(expr, change)


def _symbol_grid(atom: Atom, rows: Parts, columns: Parts) -> Grid:
    def cell(i: int, j: int) -> Expr:
        if atom.symmetric and i > j:
            return cell(j, i).T
        return _block_variable(atom.variable, rows, columns, i, j)(*atom.args)

    grid = [[cell(i, j) for j in range(len(columns))] for i in range(len(rows))]
    if (
        atom.variable.domain.kind in ("simplex", "one_hot")
        and not any(rows + columns)
        and len(columns) == 1
    ):
        signs.know(last := 1 - add(row[0] for row in grid[:-1]), signs.evident(grid[-1][0]))
        grid[-1][0] = last
    if atom.variable.domain.kind == "definite":
        know_definite(grid)
    return grid


def _block_variable(whole: Variable, rows: Parts, columns: Parts, i: int, j: int) -> Variable:
    block = replace(
        whole, name=f"{whole.name}[{i},{j}]", rows=rows[i], columns=columns[j], length=None
    )
    if whole.domain.kind in ("definite", "symmetric", "diagonal") and i != j:
        block = replace(block, domain=REAL, low=None, high=None)
    found: Variable = current().memo.setdefault((whole, rows, columns, i, j), block)
    return found


def know_definite(grid: Grid) -> None:
    """The Schur complements of a definite matrix are definite."""
    if len(grid) == 1:
        signs.know(grid[0][0], signs.POSITIVE)
        return
    for pivot in range(len(grid)) if len(grid) == 2 else (len(grid) - 1,):
        signs.know(grid[pivot][pivot], signs.POSITIVE)
        know_definite(schur(grid, pivot, inverses.inverse(grid[pivot][pivot])))
