"""Posteriors, evidence and predictive densities, by the sum and product rules."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from derive.context.densities import GAUSSIAN, LAWS
from derive.context.domains import NAMED
from derive.expression.names import decorate
from derive.expression.substitution import substitute
from derive.expression.tree import Node, Op, split_arguments
from derive.recipes import linear_gaussian, partitioned
from derive.recipes.edges import edge_of
from derive.recipes.integration import integrate, normalised, simplify
from derive.recipes.model import Factor, Model, Query, probability, product
from derive.recipes.recognition import as_density, complete_square, conclude, law_of, require_valid
from derive.recipes.working import PROPORTIONAL, Chain, Working
from derive.symbolic.recipes.kernels import Named
from derive.symbolic.recipes.rules import gathered, kernel_of, logarithm, sums_split
from derive.symbolic.recipes.terms import ONE, Expr, Inverse, Letter, NoClosedForm, is_array
from derive.symbolic.recipes.tidying import tidy
from derive.symbolic.recipes.writing import write
from derive.tex.printer import to_tex


def infer(work: Working, asked: Node) -> Factor:
    """Derive the density `asked`, and give it as the factor of its first variable."""
    model = work.meanings.model
    query = model.query(asked)
    if any(len(factor.parts) > 1 for factor in query.factors):
        return partitioned.infer_block(work, asked, query)
    for variable in query.hidden:
        if (reduced := _eliminated(work, variable, query)) is not None:
            work.meanings = replace(work.meanings, model=reduced)
            return infer(work, asked)
    if not query.hidden:
        return _posterior(work, asked, query) if query.observed else _joint(work, asked, query)
    if len(query.hidden) > 1:
        names = ", ".join(map(to_tex, query.hidden))
        raise NoClosedForm(f"there is no recipe for integrating out all of {names}")
    return _marginal(work, asked, query)


def log_density(work: Working, target: Node) -> None:
    (asked,) = target.args
    factor = infer(work, asked)
    work.meanings = work.meanings.knowing(asked, factor)
    chain = work.chain(target, "Its logarithm")
    chain.add(target.with_args([factor.density]), "put in the density")
    chain.add(sums_split(logarithm(work.read(factor.density))), "take the logarithm of each factor")


def _eliminated(work: Working, variable: Node, query: Query) -> Model | None:
    """The model without a hidden `variable` that has one child, if more is left to do then."""
    model = work.meanings.model
    own = model.factor(variable)
    children = [factor for factor in query.factors if variable in model.parents(factor)]
    if own is None or len(children) != 1 or children[0].size or len(query.factors) == 2:
        return None
    parents = dict.fromkeys((*model.parents(own), *model.parents(children[0]), *own.history))
    asked = probability(children[0].parts, [parent for parent in parents if parent != variable])
    inner = Query(children[0].parts, (), (variable,), (own, children[0]), {})
    merged = replace(_marginal(work, asked, inner), conditions=own.history)
    return model.with_factor(merged, own, children[0])


def _terms(model: Model, factors: Sequence[Factor], asked: Node) -> Node:
    conditions = split_arguments(asked.args[1:])[1]
    shown = [c for c in conditions if c.op in (Op.SYMBOL, Op.POW)]
    return product(factor.repeated(model.term(factor, *shown)) for factor in factors)


def _densities(factors: Sequence[Factor]) -> Node:
    return product(factor.repeated(factor.density) for factor in factors)


def _value(work: Working, factors: Sequence[Factor], query: Query) -> Expr:
    values = {work.read(variable): work.read(value) for variable, value in query.values.items()}
    return math.prod(map(work.density, factors), start=ONE).xreplace(values)


def _joint(work: Working, asked: Node, query: Query) -> Factor:
    factors = [normalised(work, f) if not f.normalised else f for f in query.factors]
    if (
        len(factors) == 1
        and factors != list(query.factors)
        and not factors[0].size
        and not query.values
    ):
        return factors[0]
    chain = work.chain(asked)
    if not query.values:
        chain.add(_terms(work.meanings.model, factors, asked), "the product rule, and independence")
    chain.add(substitute(_densities(factors), query.values), "the given laws")
    value = _value(work, factors, query)
    chain.add(value, "write out the densities")
    if any(factor.size for factor in factors):
        value = gathered(
            value,
            *(x for x in value.atoms(Letter) if not x.indices and not x.is_integer),
            whole=True,
        )
        chain.add(value, "collect the factors")
    return replace(factors[-1], density=write(simplify(chain, value)))


def _posterior(work: Working, asked: Node, query: Query, *, keep_short: bool = False) -> Factor:
    """With `keep_short`, the parameters of the result are abbreviations."""
    model = work.meanings.model
    factors = [
        f if f.normalised or not model.parents(f) else normalised(work, f) for f in query.factors
    ]
    priors = [f for f in factors if f.variable in query.subjects]
    if any(f.size for f in priors) or len(priors) > 2 or query.values.keys() & set(query.subjects):
        raise NoClosedForm(f"there is no recipe for {to_tex(asked)}; ask for one or two variables")
    variables = [prior.variable for prior in priors]
    says = "The posterior"
    if edge := edge_of(work, factors, variables):
        if keep_short or asked != work.question.target or query.values:
            raise NoClosedForm(
                "when the range of the data depends on the unknown, ask for the posterior alone"
            )
        says += f", which is zero unless ${to_tex(edge.condition)}$"
        priors = [
            replace(priors[0], low=edge.bound.node)
            if edge.is_lower
            else replace(priors[0], high=edge.bound.node)
        ]
    chain = work.chain(asked, says, variables)
    kernel = _bayes(work, chain, query, factors)
    laws = _recognised(work, kernel, priors)
    short = _collect(work, chain, kernel, laws, priors, keep_short=keep_short)
    named = short if keep_short else product(map(as_density, laws, variables))
    conclusion = conclude(work, asked, named, variables)
    if not keep_short and len(factors) == 2 and laws[0].name == GAUSSIAN:
        linear_gaussian.add_gain_form(work, conclusion, factors[0], factors[1])
    return replace(priors[0], density=conclusion.last, normalised=True)


def _bayes(work: Working, chain: Chain, query: Query, factors: Sequence[Factor]) -> Expr:
    """The rows as far as the product of the kernels, which is returned."""
    densities = substitute(_densities(factors), query.values)
    if query.values or not all(factor.normalised for factor in query.factors):
        chain.add(densities, "Bayes' theorem", PROPORTIONAL)
    else:
        because = "Bayes' theorem" + ", and independence" * any(f.size for f in factors)
        chain.add(_terms(work.meanings.model, factors, chain.start), because, PROPORTIONAL)
        chain.add(densities, "the given laws")
    kernel = kernel_of(_value(work, factors, query), *map(work.vocabulary.letter, chain.variables))
    names = " and ".join(f"${to_tex(variable)}$" for variable in chain.variables)
    chain.add(kernel, f"keep the factors that depend on {names}", PROPORTIONAL)
    return kernel


def _collect(
    work: Working,
    chain: Chain,
    kernel: Expr,
    laws: Sequence[Named],
    priors: Sequence[Factor],
    *,
    keep_short: bool,
) -> Node:
    """The rows from the product of the kernels to the density by name, which is returned."""
    unknowns = [work.vocabulary.letter(variable) for variable in chain.variables]
    if laws[0].name == GAUSSIAN and len(laws) == 1:
        mean, precision = complete_square(work, chain, laws[0], unknowns[0])
        named = as_density(laws[0], chain.variables[0], (mean, Inverse(precision)))
    else:
        chain.add(gathered(kernel, *unknowns), "collect the powers and the exponents", PROPORTIONAL)
        named = product(
            as_density(law, prior.variable, _abbreviated(work, law, prior) if keep_short else ())
            for law, prior in zip(laws, priors, strict=True)
        )
    chain.add(
        named, f"the kernel of {' times '.join(law.words for law in laws)} density", PROPORTIONAL
    )
    return named


def _recognised(work: Working, kernel: Expr, priors: Sequence[Factor]) -> list[Named]:
    """A law for each unknown, the last of them given the first."""
    laws: list[Named] = []
    for prior in reversed(priors):
        x = work.vocabulary.letter(prior.variable)
        law = law_of(work, kernel, x, work.support(prior))
        if law is None:
            shown = to_tex(write(gathered(kernel_of(kernel, x), x)))
            raise NoClosedForm(
                f"the prior is not conjugate: as a function of {x.name} the posterior is "
                f"proportional to {shown}, which is the kernel of no law that derive knows"
            )
        if not prior.is_named:  # a named prior is proper, and so is its posterior
            require_valid(work, law)
        laws.insert(0, law)
        if len(laws) < len(priors):
            kernel = linear_gaussian.without(work, kernel, law, x)
    return laws


def _abbreviated(work: Working, law: Named, prior: Factor) -> tuple[Expr, ...]:
    own = prior.density.args[1:] if prior.density.name == law.name else ()
    short = []
    for place, (name, domain) in enumerate(LAWS[law.name].parameters):
        name = own[place].name if own and own[place].op is Op.SYMBOL else name  # noqa: PLW2901
        names = [decorate(name, r"\tilde{%s}")]
        short.append(
            work.abbreviate(
                law.parameters[place], names, "a parameter of the posterior", NAMED[domain]
            )
        )
    return tuple(short)


def _marginal(work: Working, asked: Node, query: Query) -> Factor:
    model, (hidden,) = work.meanings.model, query.hidden
    subjects = [f for f in query.factors if f.variable in query.subjects]
    if any(
        v in query.subjects for f in query.factors if f not in subjects for v in model.parents(f)
    ):
        raise NoClosedForm(
            f"there is no recipe for integrating {to_tex(hidden)} out of this posterior"
        )
    prior, weight = _mixing_density(work, asked, query)
    subjects = [f if f.normalised else normalised(work, f) for f in subjects]
    says = "The predictive density" if query.observed else "The marginal density"
    chain = work.chain(asked, says, [f.variable for f in subjects])
    if not query.values:
        chain.add(
            prior.over(product([_terms(model, subjects, asked), weight])),
            "the sum and product rules",
        )
    densities = substitute(_densities([*subjects, prior]), query.values)
    chain.add(
        prior.over(densities), "put in the densities" if chain.rows else "the sum and product rules"
    )
    child = subjects[0]
    is_single = len(subjects) == 1 and not child.size and not query.values
    if is_single and (named := linear_gaussian.marginal(work, chain, prior, child)):
        conclusion = conclude(work, asked, named, chain.variables, prior.over(densities))
        return replace(child, density=_in_full(work, conclusion))
    x = work.vocabulary.letter(hidden)
    body, support = _value(work, [*subjects, prior], query), work.support(prior)
    if any(f.is_bounded_by(hidden) for f in subjects):
        raise NoClosedForm("there is no recipe for a likelihood whose range depends on the unknown")
    chain.add(support.over(body, x), "write them out")
    if any(factor.size for factor in subjects):
        body = gathered(body, x, whole=True)
    value = integrate(work, chain, body, x, support, converges=True)
    if is_single:
        _name(work, chain, value, child)
    return replace(child, density=_in_full(work, chain))


def _mixing_density(work: Working, asked: Node, query: Query) -> tuple[Factor, Node]:
    """The law of the hidden variable given what is observed, and its name."""
    model, (hidden,) = work.meanings.model, query.hidden
    own = next(factor for factor in query.factors if factor.variable == hidden)
    if not query.observed:
        return normalised(work, own), model.term(own)
    posterior = probability([hidden], split_arguments(asked.args[1:])[1])
    prior = _posterior(work, posterior, model.query(posterior), keep_short=True)
    work.meanings = work.meanings.knowing(posterior, prior)
    return prior, posterior


def _name(work: Working, chain: Chain, value: Expr, factor: Factor) -> None:
    """Give the density its name, if it has one."""
    x, support = work.vocabulary.letter(factor.variable), work.support(factor)
    if support.discrete and (support.low, support.high) == (0, 1):
        law: Named | None = Named(
            r"\mathrm{Bern}", "a Bernoulli", (tidy(value.xreplace({x: ONE})),)
        )
    else:
        law = law_of(work, value, x, support)
    if law is not None:
        chain.add(as_density(law, factor.variable), f"this is {law.words} density")


def _in_full(work: Working, chain: Chain) -> Node:
    """End `chain` in the symbols of the question, and give its last row."""
    last = chain.last
    if any(letter.node in last.free for letter in work.abbreviations):
        parts = last.args[1:] if last.op is Op.DENSITY else (last,)
        full = [work.unabbreviated(work.read(part)) for part in parts]
        written = [write(value if is_array(value) else tidy(value)) for value in full]
        tree = last.with_args([last.args[0], *written]) if last.op is Op.DENSITY else written[0]
        chain.add(tree, "put in the definitions")
    return chain.last
