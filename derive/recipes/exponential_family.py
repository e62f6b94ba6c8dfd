"""A density in the form h(x) g(eta) exp(eta^T u(x)), and what follows from that form."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.context.domains import POSITIVE, REAL, Domain
from derive.expression import tree as build
from derive.expression.tree import ABSENT, Node, Op
from derive.recipes.integration import normalised
from derive.recipes.meanings import expectation
from derive.recipes.model import Factor, product
from derive.recipes.recognition import as_density, law_of, require_valid
from derive.recipes.working import PROPORTIONAL, Working
from derive.symbolic.recipes.gradients import gradient
from derive.symbolic.recipes.integrals import Support
from derive.symbolic.recipes.laws import end_of
from derive.symbolic.recipes.rules import (
    exponential,
    exponents,
    logarithm,
    logs_opened,
    powers_joined,
)
from derive.symbolic.recipes.signs import sign
from derive.symbolic.recipes.solving import in_terms_of
from derive.symbolic.recipes.terms import (
    ONE,
    TWO_PI,
    ZERO,
    Expr,
    Letter,
    NoClosedForm,
    Stack,
    depends,
    log,
    varying_part,
)
from derive.symbolic.recipes.tidying import tidy
from derive.symbolic.recipes.writing import length, write


@dataclass(frozen=True)
class _Form:
    """The density is `carrier * scale * exp(sum of natural * statistic)`."""

    x: Letter
    parameters: list[Letter]
    known: list[Letter]
    statistics: list[Expr]
    naturals: list[Expr]
    carrier: Expr
    scale: Expr


@dataclass(frozen=True)
class _Natural:
    """The natural parameters as letters, with their values; `g` by name and as a formula."""

    values: dict[Letter, Expr]
    name: Node
    scale: Expr


def exponential_family(work: Working, factor: Factor) -> None:
    if factor.is_array:
        raise NoClosedForm("there is no recipe for the family of a vector or a matrix")
    factor = normalised(work, factor)
    form = _form(work, factor)
    start = factor.density if factor.is_named else work.question.target
    _write_form(work, start, work.read(factor.density), form)
    natural = _name_parts(work, form)
    _moments(work, form, natural)
    _conjugate_prior(work, start, form, natural)


def _form(work: Working, factor: Factor) -> _Form:
    x, density = work.vocabulary.letter(factor.variable), work.read(factor.density)
    weights = exponents(density, x)
    constant = weights.pop(ONE, ZERO)
    letters = sorted(density.atoms(Letter) - {x, TWO_PI} - x.indices, key=lambda p: p.rank)
    known = [
        p
        for p in letters
        if p.is_integer or factor.is_bounded_by(p.node) or any(depends(s, p) for s in weights)
    ]
    parameters = [p for p in letters if p not in known]
    statistics = [s for s, weight in weights.items() if depends(weight, *parameters)]
    if not statistics:
        raise NoClosedForm(
            "derive finds no exponential family here: no parameter enters the logarithm of the "
            "density as a multiple of a function of the variable alone"
        )
    statistics.sort(key=lambda statistic: (not statistic.has(log(x)), length(statistic)))
    varying = varying_part(constant, *parameters)
    fixed = sum((w * s for s, w in weights.items() if s not in statistics), constant - varying)
    naturals = [tidy(weights[statistic]) for statistic in statistics]
    carrier, scale = tidy(exponential(fixed)), tidy(exponential(varying))
    return _Form(x, parameters, known, statistics, naturals, carrier, scale)


def _stack(entries: Sequence[Expr], columns: int = 1) -> Node:
    return write(entries[0] if len(entries) == 1 else Stack.raw(columns, *entries))


def _exp_of_inner(left: Sequence[Expr], right: Sequence[Expr]) -> Node:
    if len(left) == 1:
        return build.function("exp", write(left[0] * right[0]))
    return build.function("exp", build.multiply(Node(Op.TRANSPOSE, (_stack(left),)), _stack(right)))


def _write_form(work: Working, start: Node, density: Expr, form: _Form) -> None:
    held = " and ".join(f"${parameter.name}$" for parameter in form.known)
    says = "The exponential-family form" + f", with {held} known" * bool(held)
    chain = work.concluding = work.chain(start, says)
    chain.add(density, "the density")
    chain.add(build.function("exp", write(logarithm(density))), "the exponential of the logarithm")
    outside = [write(part) for part in (form.carrier, form.scale) if part != 1]
    chain.add(
        product([*outside, _exp_of_inner(form.naturals, form.statistics)]),
        f"collect the terms in ${form.x.name}$",
    )


def _name_parts(work: Working, form: _Form) -> _Natural:
    vocabulary, count = work.vocabulary, len(form.naturals)
    name = vocabulary.unused(r"\eta", r"\theta", r"\xi").name
    labels = [(Node(Op.LABEL, name=str(k + 1)),) * (count > 1) for k in range(count)]
    values = {
        vocabulary.named(build.symbol(name, *label), domain=_range(value)): value
        for label, value in zip(labels, form.naturals, strict=True)
    }
    if count != len(form.parameters):
        raise NoClosedForm(
            f"the density has {len(form.parameters)} parameter(s) for {count} statistic(s), "
            "so the gradient identities do not apply to it"
        )
    if (solution := in_terms_of(values, form.parameters)) is None:
        raise NoClosedForm("derive cannot solve for the parameters in terms of the natural ones")
    scale = tidy(form.scale.xreplace(solution))
    for eta, value in values.items():
        work.define(eta.node, value, "the natural parameter")
        work.at[eta.node] = write(value)
    statistic = _stack(form.statistics)
    work.define(_call(work, "u", [form.x]), statistic, "the sufficient statistic")
    work.define(
        _call(work, "h", [form.x]), form.carrier, "the factor that is free of the parameters"
    )
    natural = _Natural(values, _call(work, "g", list(values)), scale)
    _define_function(work, natural.name, write(scale), "the factor that normalises")
    work.chain(natural.name).add(form.scale, "in the given parameters")
    work.parts |= {"natural_parameter": _stack(form.naturals), "sufficient_statistic": statistic}
    work.parts |= {"h": write(form.carrier), "g": write(scale)}
    return natural


def _call(work: Working, name: str, arguments: Sequence[Letter]) -> Node:
    return Node(Op.CALL, (work.vocabulary.unused(name), *(one.node for one in arguments)))


def _define_function(work: Working, call: Node, value: Node, because: str, says: str = "") -> None:
    work.define(call, value, because, says)
    work.meanings = replace(
        work.meanings, values={**work.meanings.values, call: work.meanings.of(value)}
    )


def _range(value: Expr) -> Domain:
    lows = (Domain(low=bound) for bound in (0, -1) if sign(value - bound) == 1)
    highs = (Domain(high=bound) for bound in (-1, 0) if sign(value - bound) == -1)
    return next(lows, next(highs, REAL))


def _moments(work: Working, form: _Form, natural: _Natural) -> None:
    def derive(moment: Node, etas: Sequence[Letter], says: str) -> Expr:
        derivative, value = build.function("log", natural.name), -logarithm(natural.scale)
        for eta in etas:
            derivative, value = (
                Node(Op.DERIVATIVE, (derivative, eta.node)),
                tidy(gradient(value, eta)),
            )
        chain = work.chain(moment, says)
        chain.add(build.negate(derivative), "the gradient identity")
        chain.add(value, "differentiate")
        chain.add(
            given := tidy(logs_opened(value.xreplace(natural.values))), "in the given parameters"
        )
        return given

    pairs = list(zip(map(write, form.statistics), natural.values, strict=True))
    means = [
        derive(expectation(ABSENT, u), [eta], "The mean" * (not k))
        for k, (u, eta) in enumerate(pairs)
    ]
    spreads: dict[tuple[int, int], Expr] = {}
    for row, (u, eta) in enumerate(pairs):
        for column, (v, other) in list(enumerate(pairs))[row:]:
            moment = (
                Node(Op.MOMENT, (ABSENT, u), "var")
                if u == v
                else Node(Op.MOMENT, (ABSENT, u, v), "cov")
            )
            spreads[row, column] = spreads[column, row] = derive(
                moment, [eta, other], "The covariance" * (not spreads)
            )
    work.parts["mean"] = _stack(means)
    work.parts["covariance"] = _stack([spreads[place] for place in sorted(spreads)], len(pairs))


def _conjugate_prior(work: Working, likelihood: Node, form: _Form, natural: _Natural) -> None:
    vocabulary, etas = work.vocabulary, list(natural.values)
    count = vocabulary.named(vocabulary.unused(r"\nu", r"\kappa"), domain=POSITIVE)
    name = vocabulary.unused(r"\chi", r"\tau").name
    sums = [count * vocabulary.named(build.symbol(name, *eta.node.args)) for eta in etas]
    work.drawn.append(build.relation(">", count.node, build.ZERO))

    def kernel(weight: Expr, totals: Sequence[Expr]) -> Node:
        return build.multiply(build.power(natural.name, write(weight)), _exp_of_inner(etas, totals))

    prior, parameters = _call(work, "f", etas), [parameter.node for parameter in form.parameters]
    _define_function(
        work,
        prior,
        kernel(count, sums),
        "a kernel of the same form",
        "The conjugate prior is proportional to",
    )
    work.parts["conjugate_prior"] = work.meanings.of(prior)
    updated = [total + statistic for total, statistic in zip(sums, form.statistics, strict=True)]
    chain = work.chain(product([prior, likelihood]), "An observation keeps that form", parameters)
    chain.add(kernel(count + 1, updated), "add the exponents", PROPORTIONAL)
    if len(parameters) == 1:
        _name_prior(work, prior, form.parameters[0], natural)


def _name_prior(work: Working, prior: Node, parameter: Letter, natural: _Natural) -> None:
    """The prior as a density of the given parameter, if that has a name."""
    support = Support(*(work.read(end_of(end)) for end in (parameter.low, parameter.high)))
    kernel = powers_joined(work.read(work.meanings.of(prior)).xreplace(natural.values))
    if law := law_of(work, kernel, parameter, support):
        require_valid(work, law)
        chain = work.chain(prior, "The prior by name", [parameter.node])
        chain.add(
            as_density(law, parameter.node), f"the kernel of {law.words} density", PROPORTIONAL
        )
        work.parts["conjugate_law"] = chain.last
