"""The rows that collect a product into a kernel, and name the law that has it."""

from __future__ import annotations

from collections.abc import Sequence

from derive.context.densities import GAUSSIAN, LAWS
from derive.context.domains import DEFINITE, NAMED, POSITIVE, REAL, family
from derive.expression.names import bold, is_bold
from derive.expression.tree import ABSENT, Node, Op
from derive.recipes.working import PROPORTIONAL, Chain, Check, Working
from derive.symbolic.recipes import terms
from derive.symbolic.recipes.integrals import Support
from derive.symbolic.recipes.kernels import Named, recognise
from derive.symbolic.recipes.rules import exponential, exponents, logarithm, logs_opened
from derive.symbolic.recipes.terms import (
    HALF,
    ONE,
    TWO_PI,
    ZERO,
    Determinant,
    Expr,
    Inverse,
    Letter,
    NoClosedForm,
    exp,
    inner,
    is_array,
    shape,
)
from derive.symbolic.recipes.vocabulary import quadratic
from derive.symbolic.recipes.writing import write


def law_of(work: Working, density: Expr, x: Letter, support: Support = Support()) -> Named | None:  # noqa: B008
    kind = work.vocabulary.setting.domain(family(x.node)).kind
    return recognise(logs_opened(logarithm(density)), x, support, kind)


def as_density(law: Named, variable: Node, parameters: Sequence[Expr] = ()) -> Node:
    return Node(Op.DENSITY, (variable, *map(write, parameters or law.parameters)), law.name)


def conclude(
    work: Working, asked: Node, named: Node, variables: Sequence[Node], through: Node = ABSENT
) -> Chain:
    """Two densities that are proportional are equal. `through` is a row that equals `asked`."""
    chain = work.chain(asked, "Hence")
    kernel = work.meanings.of(through or asked, up_to_a_factor=True)
    check = Check(kernel, PROPORTIONAL, named, tuple(variables))
    chain.add(named, "both sides are normalised", checks=[check])
    return chain


def require_valid(work: Working, law: Named) -> None:
    for value, (_, domain) in zip(law.parameters, LAWS[law.name].parameters, strict=True):
        if NAMED[domain].low == 0:
            work.require_positive(
                value, f"this is the kernel of {law.words} density that cannot be normalised"
            )


def array_names(x: Letter, *names: str) -> list[str]:
    """`names`, in bold if the user writes arrays so."""
    return [bold(name) if is_bold(x.node.name) else name for name in names]


def complete_square(work: Working, chain: Chain, law: Named, x: Letter) -> tuple[Expr, Expr]:
    """Continue from a Gaussian kernel to a perfect square; gives its mean and its precision."""
    linear = inner(x, law.shift) - HALF * quadratic(x, law.precision)
    chain.add(
        exp(linear, evaluate=False), "collect the quadratic and the linear terms", PROPORTIONAL
    )
    names = array_names(x, r"\Lambda", "A") if is_array(x) else [r"\tau", r"\kappa"]
    precision = work.abbreviate(
        law.precision, names, "the precision", DEFINITE if is_array(x) else POSITIVE
    )
    centre = terms.Chain(Inverse(precision), law.shift)
    mean = work.abbreviate(centre, array_names(x, "m", r"\mu"), "the mean", REAL)
    chain.add(exp(-HALF * quadratic(x - mean, precision)), "complete the square", PROPORTIONAL)
    return mean, precision


def integrate_kernel(work: Working, chain: Chain, body: Expr, x: Letter) -> Expr:
    """The integral over a vector of a multiple of a density that has a name."""
    law = law_of(work, body, x)
    if law is None:
        raise NoClosedForm(f"derive finds no closed form for the integral over {x.name}")
    constant = exponents(body, x).get(ONE, ZERO)
    if law.name == GAUSSIAN:
        peak = HALF * quadratic(law.shift, Inverse(law.precision))
        volume = TWO_PI ** (HALF * shape(x)[0]) * Determinant(law.precision) ** -HALF
        value = volume * exponential(constant + peak)
        chain.add(value, "complete the square, and take the Gaussian integral")
        return value
    own = work.vocabulary.density(law.name, x, law.parameters)
    value = exponential(constant - exponents(own, x).get(ONE, ZERO))
    chain.add(value, f"the normalising constant of {law.words} density")
    return value
