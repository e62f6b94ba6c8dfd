"""The rows of a gradient."""

from __future__ import annotations

from collections.abc import Iterator

from derive.expression.substitution import entry_indices
from derive.expression.tree import Node, Op
from derive.recipes.model import BadQuestion
from derive.recipes.objectives import factors_in, lacks_constant, written_out
from derive.recipes.working import Check, Working
from derive.symbolic.recipes import terms
from derive.symbolic.recipes.gradients import gradient
from derive.symbolic.recipes.rules import spread
from derive.symbolic.recipes.terms import Expr, Letter, NoClosedForm, depends, is_array
from derive.symbolic.recipes.tidying import tidy_sums
from derive.symbolic.recipes.writing import length, write
from derive.tex.printer import to_tex

_RULES = {
    terms.Determinant: r"the gradient of $\ln |A|$ is $A^{-\top}$",
    terms.Inverse: r"the differential of $A^{-1}$ is $-A^{-1} (\mathrm{d}A) A^{-1}$",
    terms.Sigmoid: r"the derivative of $\sigma$ is $\sigma (1 - \sigma)$",
    terms.Trace: r"the gradient of $\operatorname{tr}(B A)$ by $A$ is $B^\top$",
}


def differentiate(work: Working, target: Node) -> None:
    variables, body = list[Node](), target
    while body.op is Op.DERIVATIVE:
        if body.name:
            raise NoClosedForm(
                "there is no recipe for a derivative by a row; take it by the column"
            )
        body, variables = body.args[0], [body.args[1], *variables]
    factors = (factor for group in factors_in(work, body).values() for factor in group)
    if any(factor.is_bounded_by(variable) for factor in factors for variable in variables):
        raise NoClosedForm(
            "the range of the data depends on the variable, so the density has a jump"
        )
    value = written_out(work, body, variables)
    first = work.vocabulary.letter(variables[0])
    parts = (letter.node for letter in value.atoms(Letter))
    if is_array(first) and any(entry_indices(part, first.node) for part in parts):
        raise NoClosedForm(f"there is no recipe for a gradient through the entries of {first.name}")
    if not depends(value, first):
        raise BadQuestion(f"{to_tex(body)} does not depend on {first.name}; define it with --given")
    for variable in variables:
        value = gradient_rows(work, body, value, work.vocabulary.letter(variable))
        body = Node(Op.DERIVATIVE, (body, variable))


def gradient_rows(work: Working, function: Node, value: Expr, x: Letter) -> Expr:
    """The gradient of `function`, which is `value` but for terms that are free of `x`."""
    start = Node(Op.DERIVATIVE, (function, x.node))
    chain = work.chain(start, "The gradient" if is_array(x) else "The derivative")
    rows = []
    value = terms.varying_part(value, x)
    if function.has(
        Op.PROBABILITY, Op.DENSITY, Op.DERIVATIVE
    ) or function != work.question.givens.defined(function):
        rows.append((start.with_args([write(value), x.node]), "put in the terms that vary"))
    compact = gradient(value, x)
    if is_array(x) and _is_least_squares(value, x) and spread(value, x) != value:
        value = spread(value, x)
        rows.append((start.with_args([write(value), x.node]), "multiply out"))
    slope = gradient(value, x)
    rows.append((write(slope), "; ".join(_reasons(value, x))))
    # The constant of a posterior is free of the variable, so the verifier need not integrate it.
    meaning = work.meanings.of(function, up_to_a_factor=lacks_constant(work, function))
    for tree, because in rows:
        first = [Check(start.with_args([meaning, x.node]), "=", tree)] if not chain.rows else []
        chain.add(tree, because, checks=first)
    simple = min(map(tidy_sums, dict.fromkeys((slope, compact))), key=length)
    if length(simple) >= length(slope):
        return slope
    chain.add(simple, "collect the terms")
    return simple


def _is_least_squares(value: Expr, x: Letter) -> bool:
    forms = (terms.apart(term, x)[1] for term in terms.terms_of(value))
    is_plain = not value.has(terms.Total, terms.log) and x.dims[1] == 1 and not is_array(value)
    return is_plain and all(
        form == 1 or isinstance(form, terms.SquaredNorm | terms.Chain) for form in forms
    )


def _reasons(value: Expr, x: Letter) -> Iterator[str]:
    yield "differentiate term by term" if _is_least_squares(value, x) else "the chain rule"
    for kind, rule in _RULES.items():
        if any(depends(part, x) for part in value.atoms(kind)):
            yield rule
