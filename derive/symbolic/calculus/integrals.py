"""Integrals, term by term. What has no closed form stays, with its constants outside."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from derive.context.domains import REAL
from derive.symbolic.algebra import (
    blocks,
    derivatives,
    factoring,
    inverses,
    matrices,
    powers,
    rebuilding,
    signs,
    sums,
)
from derive.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Expr,
    Kind,
    Monomial,
    Variable,
    Word,
    add,
    separated,
    term,
)
from derive.symbolic.algebra.workspace import Unsupported, note, remembered
from derive.symbolic.calculus import kernels
from derive.symbolic.calculus.kernels import Integrand, require
from derive.symbolic.rules import Axiom, Rule


def integral(variable: Variable, body: Expr, *, is_part: bool = False) -> Expr:
    """Over the limits of `variable`, or over all of its domain if it is an array.

    A part of an integrand may diverge though the whole does not, and then must not be shifted.
    """
    parts, stuck = [], []
    for summand in body.summands():
        try:
            parts.append(_of_term(variable, summand))
        except Unsupported:
            stuck.append(summand)
    if len(stuck) > 1:
        # The terms may diverge apart, though they are one kernel together.
        with suppress(Unsupported):
            scale, factors = factoring.factored(add(stuck)) if body.is_scalar else (0, {})
            require(scale and len((whole := factoring.product_of(factors)).terms) < len(stuck))
            return add(parts) + closed_form(variable, whole * scale)
    is_alone = not is_part and not any(a.kind is Kind.INTEGRAL for p in parts for a in p.walk())
    if len(stuck) == 1 and is_alone:
        with suppress(Unsupported):
            return add(parts) + _standardised(variable, stuck[0])
    return add(parts) + sums.closed(Kind.INTEGRAL, variable, add(stuck))


def closed_form(variable: Variable, body: Expr) -> Expr:
    return add(_of_term(variable, summand) for summand in body.summands())


def _of_term(variable: Variable, summand: Expr) -> Expr:
    value, monomial, word = next(iter(summand))
    outside, inside = separated(monomial, variable)
    return outside * _of_core(variable, inside, word) * value


@remembered
def _of_core(variable: Variable, inside: Monomial, word: Word) -> Expr:
    for method in (_under_sum, _in_pieces, _with_logarithm, _by_kernel, _by_entries, _by_blocks):
        with suppress(Unsupported):
            return method(variable, inside, word)
    raise Unsupported("an integral has no known kernel")


def _under_sum(variable: Variable, inside: Monomial, word: Word) -> Expr:
    found = sums.opened_around(term(inside, word), variable)
    if found is None:
        raise Unsupported("no sum has the variable")
    kind, index, body = found
    if kind is Kind.SUM and index.high is not None:
        return sums.total(index, integral(variable, body, is_part=True))
    inner = closed_form(variable, body)
    note(Axiom.INTERCHANGE)
    if kind is Kind.INTEGRAL:
        return integral(index, inner, is_part=True)
    return sums.total(index, inner)


def _root(linear: Expr, variable: Variable) -> tuple[Expr, Expr]:
    """The slope of an expression that is linear in a scalar, and where it is zero."""
    require(not derivatives.has_branch(linear, variable))
    slope = derivatives.derivative(linear, variable)
    require(variable not in slope.free and inverses.is_invertible(slope))
    return slope, factoring.cancelled(-rebuilding.substituted(linear, variable, ZERO) / slope)


def _in_pieces(variable: Variable, inside: Monomial, word: Word) -> Expr:
    """On either side of a kink or a jump."""
    body = term(inside, word)
    require(variable.rows is None and not variable.domain.is_discrete)
    for atom in body.walk():
        if atom.kind in (Kind.ABS, Kind.STEP) and variable in atom.free and atom.free <= body.free:
            _, root = _root(atom.args[0], variable)
            low, high = variable.low, variable.high
            is_above = low is None or signs.level(root - low) == signs.POSITIVE
            if is_above and (high is None or signs.level(high - root) == signs.POSITIVE):
                pieces = replace(variable, high=root), replace(variable, low=root)
                return add(
                    integral(piece, rebuilding.renamed(body, variable, piece), is_part=True)
                    for piece in pieces
                )
    raise Unsupported("there is no kink")


def _with_logarithm(variable: Variable, inside: Monomial, word: Word) -> Expr:
    """A factor ln(f) is the derivative of f^s at s = 0."""
    found = kernels.logarithms(inside, variable)
    require(found)
    (atom, count), extra = found[0], Variable("exponent", low=ZERO)
    rest = term((factor for factor in inside if factor[0] is not atom), word)
    closed_form(variable, rest)  # the guards must hold at s = 0 itself
    try:
        result = closed_form(variable, rest * atom.args[0] ** extra())
    except Unsupported:  # they may hold only to the left of it
        extra = Variable("exponent", high=ZERO)
        result = closed_form(variable, rest * atom.args[0] ** extra())
    for _ in range(count):
        result = derivatives.derivative(result, extra)
    note(Axiom.INTERCHANGE)
    return rebuilding.substituted(result, extra, ZERO)


def _by_kernel(variable: Variable, inside: Monomial, word: Word) -> Expr:
    integrand = Integrand.of(variable, inside, word)
    for kernel in _kernels_for(variable):
        with suppress(Unsupported):
            return kernel(integrand)
    raise Unsupported("an integral has no known kernel")


def _kernels_for(variable: Variable) -> tuple[Callable[[Integrand], Expr], ...]:
    low, high, kind = variable.low, variable.high, variable.domain.kind
    if variable.domain.is_discrete or (variable.columns and kind != "definite"):
        return ()
    if variable.rows and kind != "real":
        return {"simplex": (kernels.dirichlet,), "definite": (kernels.wishart,)}.get(kind, ())
    if low is None and high is None:
        return kernels.gaussian, kernels.student
    if variable.rows:
        return ()
    partial = (kernels.partial_gaussian, kernels.partial_gamma, kernels.partial_beta)
    if low == ZERO and high is None:
        return kernels.gamma, kernels.beta_prime, kernels.partial_gaussian, _on_log_scale
    if low == ZERO and high == ONE:
        return kernels.beta, _antiderivative, *partial
    if low is not None and high is not None and high - low == powers.pi() * 2:
        return kernels.periodic, _antiderivative, *partial, _rescaled
    return _antiderivative, *partial, _rescaled


def _rescaled(integrand: Integrand) -> Expr:
    """With the range moved to start at 0, and to end at 1 if it ends."""
    variable = integrand.variable
    low, high = variable.low, variable.high
    moved = Variable(variable.name, low=ZERO, high=None if low is None or high is None else ONE)
    start, scale = (
        (high or ZERO, -ONE) if low is None else (low, ONE if high is None else high - low)
    )
    body = powers.exp(integrand.exponent) * integrand.rest
    result = closed_form(moved, rebuilding.substituted(body, variable, start + scale * moved()))
    return result if low is None else result * scale


def _on_log_scale(integrand: Integrand) -> Expr:
    """With the logarithm of the variable for the variable, where the exponent has it."""
    variable = integrand.variable
    require(any(a.kind is Kind.LOG and a.args[0] == variable() for a in integrand.exponent.atoms()))
    moved = Variable(variable.name)
    body = powers.exp(integrand.exponent) * integrand.rest * variable()
    note(Rule.SUBSTITUTION)
    return closed_form(moved, rebuilding.substituted(body, variable, powers.exp(moved())))


def _antiderivative(integrand: Integrand) -> Expr:
    """A power of a linear expression, or a whole power of the variable times an exponential."""
    variable, point = integrand.variable, integrand.variable()
    low, high = variable.low, variable.high
    if integrand.exponent:
        slope, _ = _root(integrand.exponent, variable)
        count = integrand.powers_of(point)[0].constant
        require(count is not None and count == int(count) >= 0)
        primitive, part = ZERO, point ** (count or 0) / slope
        while part:
            primitive, part = primitive + part, -derivatives.derivative(part, variable) / slope
        primitive *= powers.exp(integrand.exponent)
        kernels.require_positive(*[slope] * (low is None), *[-slope] * (high is None))
    else:
        require(len(integrand.factors) < 2)
        base = powers.raised(integrand.factors[0][0], 1) if integrand.factors else point
        primitive = _primitive_of_power(variable, base, integrand.powers_of(base)[0] + 1)
    note(Rule.ANTIDERIVATIVES)
    ends = (
        ZERO if e is None else rebuilding.substituted(primitive, variable, e) for e in (low, high)
    )
    return (-next(ends) + next(ends)) * term((), integrand.word)


def _primitive_of_power(variable: Variable, base: Expr, order: Expr) -> Expr:
    slope, _ = _root(base, variable)
    limits = [end for end in (variable.low, variable.high) if end is not None]
    if len(limits) < 2:
        kernels.require_positive(-order, slope if variable.high is None else -slope)
    if not signs.is_whole(order) or signs.level(order) < signs.POSITIVE:
        least = signs.NONNEGATIVE if signs.level(order) == signs.POSITIVE else signs.POSITIVE
        require(
            all(signs.level(rebuilding.substituted(base, variable, e)) >= least for e in limits)
        )
    if not order:
        return powers.log(base) / slope
    require(inverses.is_invertible(order))
    return base**order / (order * slope)


def _by_entries(variable: Variable, inside: Monomial, word: Word) -> Expr:
    """An array, one entry at a time."""
    body = term(inside, word)
    require(variable.domain.kind == "simplex" and variable in term((), word).free)
    indices = [sums.index_over(ONE, size) for size in body.shape if size]
    result = closed_form(variable, matrices.entry(body, *(index() for index in indices)))
    for index, is_column in zip(indices, [body.shape[0] is not None, False], strict=False):
        axis = matrices.unit(index(), index.high)
        result = sums.total(index, result * (axis if is_column else axis.T))
    return result


def _by_blocks(variable: Variable, inside: Monomial, word: Word) -> Expr:
    """A real vector that is divided into parts, one part at a time."""
    body = term(inside, word)
    parts = blocks.partitions(body).get(variable.rows)
    if not parts or variable.columns or variable.domain != REAL:
        raise Unsupported("the variable has no parts")
    pieces = [Variable(variable.name, rows=part) for part in parts]
    whole = blocks.assembled([[piece()] for piece in pieces], parts, (None,))
    body = rebuilding.substituted(body, variable, whole)
    for piece in pieces:
        body = closed_form(piece, body)
    note(Axiom.INTERCHANGE)
    return body


def _standardised(variable: Variable, summand: Expr) -> Expr:
    """The integral of one term with the argument c x + d of an unknown function as its variable."""
    require(variable.domain.kind == "real" and not variable.columns)
    calls = [a for a in summand.walk() if a.kind is Kind.CALL and a.free <= summand.free]
    arguments = [arg for atom in calls for arg in atom.args if variable in arg.free]
    require(arguments and variable() not in arguments and arguments[0].shape == variable().shape)
    require(not derivatives.has_branch(arguments[0], variable))
    unit = matrices.identity(variable.rows)
    slope = derivatives.derivative(arguments[0], variable).T
    require(variable not in slope.free and inverses.is_invertible(slope))
    shift = rebuilding.substituted(arguments[0], variable, ZERO)
    low, high = variable.low, variable.high
    if low is not None or high is not None:
        require(variable.rows is None)
        is_rising = signs.level(slope) == signs.POSITIVE
        require(is_rising or signs.level(-slope) == signs.POSITIVE)
        ends = [None if end is None else slope * end + shift for end in (low, high)]
        low, high = ends if is_rising else ends[::-1]
    moved = Variable(variable.name, rows=variable.rows, low=low, high=high)
    body = rebuilding.substituted(
        summand, variable, inverses.inverse(slope * unit) * (moved() - shift)
    )
    note(Rule.SUBSTITUTION)
    return sums.closed(Kind.INTEGRAL, moved, body) / powers.absolute(inverses.determinant(slope))
