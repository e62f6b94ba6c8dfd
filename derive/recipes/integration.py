"""The rows that take an integral or an infinite sum in one variable to its value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context.domains import POSITIVE, REAL
from derive.expression.tree import ABSENT, ONE, Op
from derive.recipes.model import Factor, probability
from derive.recipes.recognition import integrate_kernel
from derive.recipes.working import Chain, Check, Working
from derive.symbolic.recipes import substitutions
from derive.symbolic.recipes.integrals import Support, Value, integral, simple_terms
from derive.symbolic.recipes.rules import powers_joined
from derive.symbolic.recipes.signs import sign
from derive.symbolic.recipes.terms import ZERO, Expr, Letter, NoClosedForm, is_array
from derive.symbolic.recipes.tidying import gammas_reduced, tidy
from derive.symbolic.recipes.writing import length, write
from derive.tex.printer import to_tex


def integrate(
    work: Working, chain: Chain, body: Expr, x: Letter, support: Support, *, converges: bool = False
) -> Expr:
    """Continue `chain`, whose last row is the integral of `body`, and give its value.

    Unless it is known that it `converges`, what it needs for that becomes a condition.
    """
    if is_array(body):
        raise NoClosedForm("there is no recipe for this integral of a vector or a matrix")
    if is_array(x):
        return simplify(chain, integrate_kernel(work, chain, body, x))
    body, x, support = _changed_variable(work, chain, body, x, support)
    terms = list(simple_terms(body, x))
    split = sum((outside * support.over(inside, x) for outside, inside in terms), ZERO)
    chain.add(split, "take the constants outside" if len(terms) == 1 else "term by term")
    value, rules = ZERO, []
    for outside, found in _looked_up(work, terms, x, support, converges=converges):
        value += outside * found.expr
        rules.append(found.rule)
    chain.add(value, "; ".join(dict.fromkeys(rules)) or "the terms cancel")
    return simplify(chain, value)


def _looked_up(
    work: Working,
    terms: Sequence[tuple[Expr, Expr]],
    x: Letter,
    support: Support,
    *,
    converges: bool = False,
) -> Iterator[tuple[Expr, Value]]:
    """Each term's constant, and the integral of the rest of it."""
    # Terms that diverge may cancel, so only a lone one shows that there is no answer.
    outcome = "there is no finite answer" if len(terms) == 1 else "derive finds no closed form"
    for outside, inside in terms:
        found, tex = integral(inside, x, support), to_tex(write(support.over(inside, x)))
        if found is None:
            raise NoClosedForm(f"derive finds no closed form for {tex}")
        for part in () if converges else found.positive:
            work.require_positive(part, f"{outcome}, since {tex} diverges")
        yield outside, found


def simplify(chain: Chain, value: Expr) -> Expr:
    reduced, result = gammas_reduced(value), tidy(value)
    if reduced != value and length(reduced) > length(result):
        chain.add(powers_joined(reduced), r"$\Gamma(z+1) = z \Gamma(z)$")
    is_recurrence = reduced != value and length(reduced) <= length(result)
    chain.add(result, r"$\Gamma(z+1) = z \Gamma(z)$" if is_recurrence else "simplify")
    return result


def _changed_variable(
    work: Working, chain: Chain, body: Expr, x: Letter, support: Support
) -> tuple[Expr, Letter, Support]:
    for propose in substitutions.PROPOSALS:
        change = None if support.discrete else propose(body, x, support)
        if change is not None:
            name = work.vocabulary.spare(POSITIVE if change.support.low == 0 else REAL)
            body, support = change.body(name), change.support
            new = f"${to_tex(name.node)} = {to_tex(write(change.new))}$"
            chain.add(support.over(body, name), change.because % new)
            x = name
            list(_looked_up(work, list(simple_terms(change.half(x), x)), x, support))
    return body, x, support


def normalised(work: Working, factor: Factor) -> Factor:
    """`factor` with a density that integrates to one, after the rows that find its constant."""
    support, mass = work.support(factor), factor.mass
    if (support.high - support.low).is_finite and not factor.discrete:
        work.require_positive(
            support.high - support.low, f"the range of {to_tex(factor.variable)} is empty"
        )
    if factor.is_named:
        return factor
    if factor.normalised:
        variable, low, high = map(to_tex, (factor.variable, factor.low, factor.high))
        complaint = (
            f"the density of {variable} does not {'sum' if factor.discrete else 'integrate'} to 1 "
            f"from {low} to {high}; give its range, or write it with \\propto"
        )
        work.premises.append(Check(work.meanings.of(mass), "=", ONE, complaint=complaint))
        if sign(work.read(factor.density)) != 1:
            complaint = f"the density of {variable} is negative somewhere in its range"
            work.premises.append(Check(factor.density, r"\ge", write(0), complaint=complaint))
        return factor
    chain = work.chain(mass, "The normalising constant")
    x = work.vocabulary.letter(factor.variable)
    value = integrate(work, chain, work.read(factor.density), x, support)
    density = tidy(work.read(factor.density) / value)
    asked = probability(factor.parts, work.meanings.model.parents(factor), factor.measure)
    if factor.constant:
        name = factor.constant.args[1] if factor.constant.op is Op.DIV else factor.constant
        constant = tidy(value if name == factor.constant else 1 / value)
        work.chain(name).add(constant, "the density integrates to one")
    work.chain(asked).add(density, "divide by the normalising constant")
    return replace(factor, density=write(density), normalised=True, constant=ABSENT)
