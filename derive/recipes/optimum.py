"""Maximisers and minimisers in closed form."""

from __future__ import annotations

import math
from collections.abc import Sequence

from derive.context.domains import family
from derive.expression import tree as build
from derive.expression.tree import Node, Op
from derive.recipes.differentiation import gradient_rows
from derive.recipes.edges import Edge, edge_of
from derive.recipes.model import at
from derive.recipes.objectives import factors_in, lacks_constant, written_out
from derive.recipes.working import Check, Working
from derive.symbolic.recipes.kernels import as_vector, entry_weight
from derive.symbolic.recipes.laws import end_of
from derive.symbolic.recipes.rules import affine, summed
from derive.symbolic.recipes.signs import sign
from derive.symbolic.recipes.solving import root
from derive.symbolic.recipes.terms import (
    ONE,
    Expr,
    Identity,
    Inverse,
    Letter,
    NoClosedForm,
    Total,
    depends,
    is_array,
    parted,
)
from derive.symbolic.recipes.tidying import tidy, tidy_sums
from derive.symbolic.recipes.writing import write
from derive.tex.printer import to_tex

Point = dict[Letter, Expr]
Solution = tuple[Point, str, list[Check]]  # with its reason, and the checks of that reason


def optimise(work: Working, target: Node) -> None:
    body, variable, condition = target.args
    if condition or not variable:
        raise NoClosedForm("write the variable alone under the maximum, and its range with --given")
    variables = variable.args if variable.op is Op.TUPLE else (variable,)
    wants_point, is_maximum = target.name.startswith("arg"), target.name.endswith("max")
    objective = build.function("log", body) if wants_point and _is_product(work, body) else body
    edge = edge_of(work, [f for group in factors_in(work, body).values() for f in group], variables)
    says = "The objective" + (f", where ${to_tex(edge.condition)}$" if edge else "")
    value = written_out(work, objective, variables, says)
    point, because, checks = _solve(work, objective, value, variables, edge, is_maximum=is_maximum)
    place = {letter.node: write(found) for letter, found in point.items()}
    meaning = work.meanings.of(objective, up_to_a_factor=lacks_constant(work, objective))
    complaint = (
        f"the one candidate could not be confirmed as a {'maximum' if is_maximum else 'minimum'}"
    )
    best = Check(
        meaning,
        r"\le" if is_maximum else r"\ge",
        at(meaning, place),
        complaint=complaint,
    )
    chain = work.chain(target, "Hence" if objective is body else "The logarithm is increasing, so")
    if wants_point:
        values = [place[one] for one in variables]
        chain.add(
            values[0] if len(values) == 1 else Node(Op.TUPLE, tuple(values), "()"),
            because,
            checks=[*checks, best],
        )
    else:
        chain.add(at(body, place), because, checks=[*checks, best])
        chain.add(tidy_sums(value.xreplace(point)), "put in that point")


def _is_product(work: Working, body: Node) -> bool:
    """Whether `body` is positive, and simpler as a logarithm."""
    body = work.question.givens.defined(body)
    if body.op in (Op.PROBABILITY, Op.DENSITY, Op.PRODUCT):
        return True
    if body.op not in (Op.MUL, Op.DIV) or body.has(Op.TRANSPOSE, Op.NORM):
        return False
    factors = [node for node in body.walk() if node.op in (Op.PROBABILITY, Op.DENSITY, Op.PRODUCT)]
    has_power = any(node.op is Op.POW and node.args[1].free for node in body.walk())
    return bool(factors) or (has_power and sign(work.read(body)) == 1)


def _solve(
    work: Working,
    objective: Node,
    value: Expr,
    variables: Sequence[Node],
    edge: Edge | None,
    *,
    is_maximum: bool,
) -> Solution:
    letters = [work.vocabulary.letter(variable) for variable in variables]
    for x in letters:
        if x.is_integer or not depends(value, x):
            fault = "is a whole number" if x.is_integer else "does not stand in the objective"
            raise NoClosedForm(f"{x.name} {fault}, so no gradient finds the optimum")
    if work.vocabulary.setting.domain(family(variables[0])).kind == "simplex" and len(letters) == 1:
        _require_whole_simplex(work, variables[0])
        return _on_simplex(value, letters[0])
    slopes = {x: gradient_rows(work, objective, value, x) for x in letters}
    if edge is not None:
        (slope,) = slopes.values()
        for bound in work.question.givens.bounds(variables[0]):
            if bound.end not in (build.ZERO, *(f.stated for f in work.meanings.model.factors)):
                work.require_positive(
                    bound.side * (edge.bound - work.read(bound.end)),
                    f"the edge of the data's range is ruled out by the given '{bound.given}'",
                )
        if sign(slope) != (-1 if edge.is_lower == is_maximum else 1):
            raise NoClosedForm("derive cannot tell that the optimum is at the edge of the range")
        return (
            {letters[0]: edge.bound},
            "the derivative keeps its sign, so the optimum is at the edge",
            [],
        )
    point = _stationary_point(slopes)
    _require_inside(work, point)
    for x, slope in slopes.items():
        _require_curvature(work, -slope if is_maximum else slope, x, letters)
    place = {x.node: write(found) for x, found in point.items()}
    checks = [Check(at(write(slope), place), "=", build.ZERO) for slope in slopes.values()]
    what = "derivative" if len(letters) == 1 and not is_array(letters[0]) else "gradient"
    return point, f"set the {what} to zero, and solve", checks


def _require_whole_simplex(work: Working, variable: Node) -> None:
    for bound in work.question.givens.bounds(variable):
        if bound.end != (build.ZERO if bound.side == 1 else build.ONE):
            raise NoClosedForm(
                f"there is no recipe for an optimum over the part of a simplex that the given "
                f"'{bound.given}' leaves"
            )


def _on_simplex(value: Expr, x: Letter) -> Solution:
    """The sum of `c_k ln x_k` is greatest where `x` is proportional to `c`."""
    weight = entry_weight(value, x)
    counts = None if weight is None else as_vector(weight)
    if weight is None or counts is None:
        raise NoClosedForm(
            f"derive finds no closed form for this optimum over the probabilities {x.name}"
        )
    (entry,) = (part for part in value.atoms(Letter) if part.whole == x)
    (index,) = entry.indices - {x}
    total = summed(weight, index, ONE, x.dims[0])
    share = Total(weight / total, index, ONE, x.dims[0])
    because = (
        f"a Lagrange multiplier makes ${entry.name}$ proportional to ${to_tex(write(weight))}$"
    )
    return {x: counts / total}, because, [Check(write(share), "=", build.ONE)]


def _stationary_point(slopes: Point) -> Point:
    """Solve for one unknown at a time, first for any that the others do not enter."""
    point: Point = {}
    while slopes:
        roots = {x: value for x, slope in slopes.items() if (value := root(slope, x)) is not None}
        if not roots:
            x, slope = next(iter(slopes.items()))
            if not is_array(x) and sign(slope):
                raise NoClosedForm(f"the derivative is zero only outside the range of {x.name}")
            equation = f"{to_tex(write(slope))} = 0"
            raise NoClosedForm(f"derive finds no closed form for a single {x.name} with {equation}")
        x = min(roots, key=lambda letter: depends(roots[letter], *slopes))
        point = {y: tidy_sums(v.xreplace({x: roots[x]})) for y, v in point.items()} | {x: roots[x]}
        slopes = {y: slope.xreplace({x: roots[x]}) for y, slope in slopes.items() if y != x}
    return point


def _require_curvature(work: Working, slope: Expr, x: Letter, unknowns: Sequence[Letter]) -> None:
    """A quadratic has its minimum at the stationary point only if it curves upwards."""
    line = affine(slope, x)
    if line is None or depends(line[0], *unknowns):
        return
    curvature = tidy(line[0])
    if not is_array(curvature):
        work.require_positive(
            curvature, f"the one stationary point in {x.name} is the opposite extreme"
        )
        return
    weight, matrix = parted(curvature)
    if (
        sign(weight) == 1
        and not isinstance(matrix, Identity | Inverse)
        and not getattr(matrix, "symmetric", False)
    ):
        work.assume(build.relation(r"\succ", write(matrix), build.ZERO))


def _require_inside(work: Working, point: Point) -> None:
    for x, value in point.items():
        refusal = f"the gradient vanishes only outside the range of {x.name}"
        bounds = work.question.givens.bounds(x.node)
        if bounds and is_array(x):
            raise NoClosedForm(
                f"there is no recipe for an optimum with bounds on the entries of {x.name}, "
                f"as in the given '{bounds[0].given}'"
            )
        _require_properties(work, x, value)
        ends = {(b.end, b.side): f"{refusal} that the given '{b.given}' sets" for b in bounds}
        for end, side in ((x.low, 1), (x.high, -1)):
            if math.isfinite(end):
                ends.setdefault((end_of(end), side), refusal)
        for (last, side), complaint in ends.items():
            gap = side * (value - work.read(last).xreplace(point))
            if gap.is_finite is not False:
                work.require_positive(gap, complaint)


def _require_properties(work: Working, x: Letter, value: Expr) -> None:
    """The optimum was found among all matrices, so it must have what the givens ask of it."""
    for found in work.question.givens.properties_of(x.node):
        refusal = f"there is no recipe for an optimum that respects the given '{found.given}'"
        if found.kind not in ("symmetric", "definite") or found.tree != x.node:
            raise NoClosedForm(refusal)
        tree = write(value)
        if is_array(x):
            # As Y^T = Y, the verifier would take it for a declaration.
            sides = build.add(Node(Op.TRANSPOSE, (tree,)), tree), build.add(tree, tree)
            work.premises.append(Check(sides[0], "=", sides[1], complaint=refusal))
        if found.kind == "definite":
            work.assume(build.relation(r"\succ", tree, build.ZERO))
