"""Frozen references: inputs, true values and tolerances, for testing code outside Python."""

from __future__ import annotations

import ast
import csv
import io
import json
import math
import re
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from derive.derivations.domains import Domain
from derive.testing.inputs import Inputs
from derive.testing.judging import sensitivities, tolerances
from derive.testing.reading import Formula
from derive.testing.references import Reference
from derive.testing.space import Floats
from derive.testing.truth import Truth
from derive.tex.printer import to_tex

_CLASSES = {kind.__name__: kind for kind in get_args(Domain)}


def parse_domain(text: str) -> Domain:
    """A domain as it is written in Python. Nothing is run. Raises ValueError."""

    def read(node: ast.expr) -> Any:
        if not isinstance(node, ast.Call):
            return ast.literal_eval(node)
        keywords = {str(keyword.arg): read(keyword.value) for keyword in node.keywords}
        return _CLASSES[ast.unparse(node.func)](*map(read, node.args), **keywords)

    try:
        tree = ast.parse(text.strip(), mode="eval").body
        if isinstance(tree, ast.Call):
            domain: Domain = read(tree)
            return domain
    except (SyntaxError, KeyError, TypeError, OverflowError, RecursionError, MemoryError):
        pass
    except ValueError as error:
        if "malformed node" not in str(error):
            raise
    raise ValueError(
        f"{text:.60} is not a domain; write Real(0, 1), Real(1e-3, 1e3, log=True), Integer(0, 9), "
        "Vector(3, Real(-1, 1)), Covariance(3) or Simplex(3), with plain numbers"
    )


@dataclass(frozen=True)
class Vectors:
    reference: Reference
    dtype: Any
    seed: int
    points: Floats
    values: Floats
    tolerances: Floats  # of the absolute error
    note: str  # on the points that were left out

    @classmethod
    def of(cls, formula: Formula, count: int, seed: int, dtype: Any) -> Vectors:
        """At most `count` points. Raises UnusableTruth."""
        reference = Reference(Truth(formula))
        inputs = Inputs(reference)
        points = inputs.held_in(dtype, inputs.spread(np.random.default_rng(seed), count))
        values = reference(points)
        trusted = ~np.isnan(values[:, 0])
        note = inputs.require_enough(list(points[~trusted]), len(points))
        points, values = points[trusted], values[trusted]
        with np.errstate(over="ignore"):
            values = np.where(np.isinf(values.astype(dtype)), np.copysign(np.inf, values), values)
        allowed = tolerances(values, sensitivities(reference, points, values, dtype), dtype)
        return cls(reference, dtype, seed, points, values, allowed, note)

    @property
    def _names(self) -> list[str]:
        """Names that a program can use: `mu_0` for `\\mu_0`."""
        spellings = [argument.name for argument in self.reference.truth.formula.arguments]
        names = ["_".join(re.findall(r"[^\W_]+", spelling)) for spelling in spellings]
        return names if len({*names, "value", "tolerance"}) == len(names) + 2 else spellings

    def as_json(self) -> str:
        formula, shape = self.reference.truth.formula, self.reference.shape
        axes = [to_tex(index) for index in self.reference.truth.indices]
        header = {
            # Version 1 means that the axes are in alphabetical order, whichever derive wrote it.
            "schema": 1 if axes == sorted(axes) else 2,
            "truth": formula.tex,
            "arguments": [
                {"name": name, "domain": repr(argument.domain), "shape": argument.domain.shape}
                for name, argument in zip(self._names, formula.arguments, strict=True)
            ],
            "shape": shape,
            "axes": axes,
            "precision": np.dtype(self.dtype).name,
            "certified": self.reference.certified,
            "seed": self.seed,
        }
        cases = (
            {
                "inputs": [np.asarray(v).tolist() for v in self.reference.space.arguments(point)],
                "value": np.reshape(np.array(list(map(_spelled, value)), object), shape).tolist(),
                "tolerance": tolerance.reshape(shape).tolist(),
            }
            for point, value, tolerance in zip(
                self.points, self.values, self.tolerances, strict=True
            )
        )
        lines = ",\n  ".join(json.dumps(case, allow_nan=False) for case in cases)
        return f'{json.dumps(header)[:-1]},\n "cases": [\n  {lines}\n ]}}\n'

    def as_csv(self) -> str:
        space, shape = self.reference.space, self.reference.shape
        columns = [*zip(self._names, (domain.shape for domain in space.domains), strict=True)]
        columns += [("value", shape), ("tolerance", shape)]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(
            name + "".join(f"[{k}]" for k in entry)
            for name, lengths in columns
            for entry in np.ndindex(lengths)
        )
        for point, value, tolerance in zip(self.points, self.values, self.tolerances, strict=True):
            parts = [*space.arguments(point), value, tolerance]
            writer.writerow(cell for part in parts for cell in np.ravel(part).tolist())
        return text.getvalue()


def _spelled(value: float) -> float | str:
    """JSON has no infinity, and `strtod` reads this spelling."""
    return float(value) if math.isfinite(value) else str(value)
