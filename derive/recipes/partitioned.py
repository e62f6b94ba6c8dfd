"""The conditionals and marginals of a Gaussian in two blocks, by the Schur complement."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.context.densities import GAUSSIAN
from derive.expression.tree import (
    MINUS_ONE,
    ONE,
    TWO,
    Node,
    Op,
    divide,
    function,
    multiply,
    negate,
    power,
    subtract,
)
from derive.recipes.model import Factor, Query
from derive.recipes.recognition import conclude
from derive.recipes.working import PROPORTIONAL, Working
from derive.symbolic.recipes import terms
from derive.symbolic.recipes.integrals import Support
from derive.symbolic.recipes.terms import (
    HALF,
    ZERO,
    Expr,
    Inverse,
    Letter,
    NoClosedForm,
    exp,
    is_array,
    transposed,
)
from derive.symbolic.recipes.tidying import tidy
from derive.symbolic.recipes.vocabulary import quadratic
from derive.symbolic.recipes.writing import in_order, write


@dataclass(frozen=True)
class _Split:
    """The law of `u` given `v`, and that of `v`: `u` has the mean `mean + gain (v - centre)`."""

    u: Letter
    mean: Expr
    gain: Expr
    spread: Expr
    v: Letter
    centre: Expr
    marginal: Expr

    @property
    def squares(self) -> tuple[Expr, Expr]:
        step = self.v - self.centre
        residual = self.u - self.mean - terms.Chain(self.gain, step)
        return quadratic(residual, Inverse(self.spread)), quadratic(step, Inverse(self.marginal))


def infer_block(work: Working, asked: Node, query: Query) -> Factor:
    factor = query.factors[0]
    if len(query.factors) > 1 or len(factor.parts) != 2 or len(query.subjects) != 1 or query.values:
        raise NoClosedForm(
            "for a partitioned Gaussian, ask for one of two blocks, alone or given the other"
        )
    (subject,) = query.subjects
    place = factor.parts.index(subject)
    split = _split(work, factor, place if query.observed else 1 - place)
    first, second = split.squares
    chain = work.chain(asked, "The conditional" if query.observed else "The marginal", [subject])
    schur = "invert the matrix by blocks, with its Schur complement, and complete the square"
    if query.observed:
        chain.add(factor.density, "the product rule", PROPORTIONAL)
        chain.add(_exponential(factor.density), "keep the exponent", PROPORTIONAL)
        chain.add(exp(-HALF * (first + second)), schur)
        chain.add(exp(-HALF * first), "the other square is a constant", PROPORTIONAL)
        mean = in_order([split.mean, terms.Chain(split.gain, split.v - split.centre)])
        parameters = mean, write(split.spread)
    else:
        other = replace(factor, variable=split.u.node, is_array=is_array(split.u))
        chain.add(other.over(factor.density), "the sum rule")
        chain.add(other.over(_exponential(factor.density)), "keep the exponent", PROPORTIONAL)
        chain.add(Support().over(exp(-HALF * (first + second)), split.u), schur)
        chain.add(exp(-HALF * second), "the Gaussian integral is a constant", PROPORTIONAL)
        parameters = write(split.centre), write(split.marginal)
    named = Node(Op.DENSITY, (subject, *parameters), GAUSSIAN)
    chain.add(named, "the kernel of a Gaussian density", PROPORTIONAL)
    conclude(work, asked, named, [subject])
    return replace(factor, variable=subject, density=named)


def _exponential(density: Node) -> Node:
    point, mean, covariance = density.args
    step = subtract(point, mean) if mean.op is Op.MATRIX else point
    precision = covariance.args[0] if covariance.op is Op.POW else power(covariance, MINUS_ONE)
    form = multiply(divide(ONE, TWO), Node(Op.TRANSPOSE, (step,)), precision, step)
    return function("exp", negate(form))


def _split(work: Working, factor: Factor, own: int) -> _Split:
    density, other = factor.density, 1 - own
    if density.name != GAUSSIAN:
        raise NoClosedForm("there is no recipe for the blocks of a law that is not Gaussian")
    mean, matrix = density.args[1:]
    is_precision = matrix.op is Op.POW and matrix.args[1] == MINUS_ONE
    matrix = matrix.args[0] if is_precision else matrix
    is_centred = mean.op is not Op.MATRIX and work.read(mean) == 0
    if (
        matrix.op is not Op.MATRIX
        or [len(row.args) for row in matrix.args] != [2, 2]
        or not (is_centred or mean.op is Op.MATRIX)
    ):
        raise NoClosedForm(
            "give the mean and the covariance of a partitioned Gaussian in blocks too"
        )
    means = [ZERO, ZERO] if is_centred else [work.read(row.args[0]) for row in mean.args]
    blocks = _blocks(work, matrix)
    uu, uv, vu, vv = blocks[own][own], blocks[own][other], blocks[other][own], blocks[other][other]
    if is_precision:
        gain, spread = -terms.Chain(Inverse(uu), uv), Inverse(uu)
        marginal = Inverse(vv - terms.Chain(vu, Inverse(uu), uv))
    else:
        gain, spread = terms.Chain(uv, Inverse(vv)), uu - terms.Chain(uv, Inverse(vv), vu)
        marginal = vv
    u, v = (work.vocabulary.letter(factor.parts[place]) for place in (own, other))
    return _Split(
        u, means[own], gain, spread if is_array(spread) else tidy(spread), v, means[other], marginal
    )


def _blocks(work: Working, matrix: Node) -> list[list[Expr]]:
    """The blocks of a matrix that must be symmetric and positive definite."""
    cells = [row.args for row in matrix.args]
    blocks = [[work.read(cell) for cell in row] for row in cells]
    upper, lower = blocks[0][1], blocks[1][0]
    for corner in (blocks[0][0], blocks[1][1]):
        if isinstance(corner, Letter):
            corner.symmetric, corner.low = is_array(corner), 0
            work.drawn.append(
                Node(Op.RELATION, (corner.node, write(0)), r"\succ" if is_array(corner) else ">")
            )
    if (
        isinstance(upper, Letter)
        and isinstance(lower, Letter)
        and (upper != lower or is_array(upper))
    ):
        upper.symmetric = lower.symmetric = False
        upper.mirror, lower.mirror = lower, upper
        mirrored = Node(Op.TRANSPOSE, (upper.node,)) if is_array(upper) else upper.node
        work.assume(Node(Op.RELATION, (lower.node, mirrored), "="))
        work.tied[lower.node] = mirrored
    elif transposed(upper) != lower:
        raise NoClosedForm("the matrix of the partitioned Gaussian is not symmetric")
    work.small |= cells[0][1].free - cells[0][0].free - cells[1][1].free
    return blocks
