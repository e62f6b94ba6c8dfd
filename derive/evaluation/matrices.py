"""A random matrix made into one with a stated structure."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.evaluation.values import Value

if TYPE_CHECKING:
    from derive.evaluation.evaluator import Evaluator


def structured(evaluate: Evaluator, kind: str, matrix: Value) -> Value:
    arithmetic = evaluate.arithmetic
    if kind == "skew":
        return matrix - matrix.T
    if kind in ("orthogonal", "orthonormal"):
        return matrix @ arithmetic.inverse(arithmetic.cholesky(matrix.T @ matrix)).T
    if kind in ("idempotent", "projection"):
        rank = 1 + evaluate.model.style.seed % max(len(matrix) - 1, 1)
        onto = matrix[:, :rank]
        along = onto.T if kind == "projection" else matrix[:rank]
        return onto @ arithmetic.inverse(along @ onto) @ along
    return matrix
