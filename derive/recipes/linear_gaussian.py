"""A Gaussian variable, and another whose mean is linear in it."""

from __future__ import annotations

from dataclasses import dataclass

from derive.context.densities import GAUSSIAN
from derive.expression.tree import Node, Op
from derive.recipes.model import Factor
from derive.recipes.working import PROPORTIONAL, Chain, Working
from derive.symbolic.recipes import terms
from derive.symbolic.recipes.integrals import Support
from derive.symbolic.recipes.kernels import Named
from derive.symbolic.recipes.rules import affine, exponential, exponents
from derive.symbolic.recipes.terms import (
    HALF,
    ONE,
    ZERO,
    Determinant,
    Expr,
    Inverse,
    Letter,
    NoClosedForm,
    depends,
    exp,
    inner,
    is_array,
    transposed,
)
from derive.symbolic.recipes.tidying import tidy
from derive.symbolic.recipes.vocabulary import quadratic
from derive.symbolic.recipes.writing import in_order, write
from derive.tex.printer import to_tex


@dataclass(frozen=True)
class Pair:
    """`x ~ N(mean, spread)` and `y ~ N(slope x + offset, noise)`."""

    x: Letter
    mean: Expr
    spread: Expr
    y: Letter
    slope: Expr
    offset: Expr
    noise: Expr

    @property
    def expected(self) -> Expr:
        return terms.Chain(self.slope, self.mean) + self.offset

    @property
    def covariance(self) -> Expr:
        return self.noise + terms.Chain(self.slope, self.spread, transposed(self.slope))


def _parameters(work: Working, factor: Factor) -> tuple[Expr, Expr] | None:
    if (
        not factor.is_named
        or factor.size
        or factor.density.name not in (GAUSSIAN, r"\mathrm{Normal}")
    ):
        return None
    mean, spread = map(work.read, factor.density.args[1:])
    return mean, spread if factor.density.name == GAUSSIAN else spread**2


def pair_of(work: Working, parent: Factor, child: Factor) -> Pair | None:
    first, second = _parameters(work, parent), _parameters(work, child)
    x = work.vocabulary.letter(parent.variable)
    line = (
        None if first is None or second is None or depends(second[1], x) else affine(second[0], x)
    )
    if first is None or second is None or line is None:
        return None
    return Pair(x, *first, work.vocabulary.letter(child.variable), *line, second[1])


def marginal(work: Working, chain: Chain, parent: Factor, child: Factor) -> Node | None:
    """Continue from the integral of the two densities to the law of the child, for a pair."""
    if (pair := pair_of(work, parent, child)) is None:
        return None
    x, precision = pair.x, Inverse(pair.noise)
    residual, step = pair.y - pair.expected, x - pair.mean
    joint = quadratic(pair.y - terms.Chain(pair.slope, x) - pair.offset, precision)
    joint += quadratic(step, Inverse(pair.spread))
    chain.add(Support().over(exp(-HALF * joint), x), "keep the exponents", PROPORTIONAL)
    curvature = Inverse(pair.spread) + terms.Chain(transposed(pair.slope), precision, pair.slope)
    pull = terms.Chain(transposed(pair.slope), precision, residual)
    rest = quadratic(residual, precision)
    ordered = quadratic(step, curvature) - 2 * inner(step, pull) + rest
    name = f"${to_tex(write(step))}$"
    chain.add(Support().over(exp(-HALF * ordered), x), f"collect the terms in {name}")
    complement = precision - terms.Chain(
        precision, pair.slope, Inverse(curvature), transposed(pair.slope), precision
    )
    because = "complete the square; its integral is a constant, and a Schur complement is left"
    chain.add(exp(-HALF * quadratic(residual, complement)), because, PROPORTIONAL)
    covariance = pair.covariance
    because = "the Woodbury identity" if is_array(x) else "over a common denominator"
    chain.add(exp(-HALF * quadratic(residual, Inverse(covariance))), because)
    named = Node(Op.DENSITY, (child.variable, write(pair.expected), write(covariance)), GAUSSIAN)
    chain.add(named, "the kernel of a Gaussian density", PROPORTIONAL)
    return named


def add_gain_form(work: Working, chain: Chain, parent: Factor, child: Factor) -> None:
    """Continue a posterior to a Kalman update, if the model is given by its covariances."""
    pair = pair_of(work, parent, child)
    if pair is None or not is_array(pair.x) or pair.mean == 0:
        return
    if not all(isinstance(m, Letter) or m.has(terms.Chain) for m in (pair.spread, pair.noise)):
        return
    gain = terms.Chain(pair.spread, transposed(pair.slope), Inverse(pair.covariance))
    mean = in_order([pair.mean, terms.Chain(gain, pair.y - pair.expected)])
    covariance = in_order([pair.spread, -terms.Chain(gain, pair.slope, pair.spread)])
    named = Node(Op.DENSITY, (parent.variable, mean, covariance), GAUSSIAN)
    chain.add(named, "the Woodbury identity, which gives the form with a gain")


def without(work: Working, kernel: Expr, law: Named, x: Letter) -> Expr:
    """`kernel` with `x` integrated out, where it is a multiple of `law` in `x`."""
    if law.name != GAUSSIAN:
        raise NoClosedForm(
            "there is no recipe for a joint posterior that is not Gaussian in one variable"
        )
    constant = exponents(kernel, x).get(ONE, ZERO)
    peak = tidy(HALF * quadratic(law.shift, Inverse(law.precision)))
    return exponential(constant + peak) * Determinant(law.precision) ** -HALF
