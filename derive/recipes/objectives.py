"""The function that is to be differentiated or maximised, with its densities written out."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expression import tree as build
from derive.expression.tree import Node, Op
from derive.recipes.integration import normalised
from derive.recipes.model import Factor, product, put
from derive.recipes.working import Working
from derive.symbolic.recipes.rules import logs_opened, sums_split
from derive.symbolic.recipes.terms import Expr, NoClosedForm
from derive.symbolic.recipes.writing import write


def factors_in(work: Working, tree: Node) -> dict[Node, tuple[Factor, ...]]:
    """The densities that make up each probability in `tree`."""
    found = {}
    for node in work.question.givens.defined(tree).walk():
        if node.op is Op.PROBABILITY:
            query = work.meanings.model.query(node)
            if query.hidden:
                raise NoClosedForm(
                    "there is no recipe with a hidden variable here; find the marginal first"
                )
            if query.values:
                raise NoClosedForm(
                    "there is no recipe with a value inside a probability here; give it a letter"
                )
            found[node] = query.factors
    return found


def lacks_constant(work: Working, tree: Node) -> bool:
    """Whether `tree` is the logarithm of a density that is written out only up to a factor."""
    tree = work.question.givens.defined(tree)
    tree = tree.args[0] if tree.op is Op.NEG else tree
    if tree.op is not Op.FUNCTION or tree.name != "log" or tree.args[0].op is not Op.PROBABILITY:
        return False
    return bool(work.meanings.model.query(tree.args[0]).observed)


def written_out(
    work: Working, tree: Node, variables: Sequence[Node], says: str = "The objective"
) -> Expr:
    """The value of `tree` but for a constant, after the rows that put in its densities."""
    defined = work.question.givens.defined(tree)
    if not defined.has(Op.PROBABILITY, Op.DENSITY, Op.PRODUCT):
        return work.read(defined)
    is_rough, densities = lacks_constant(work, tree), {}
    for node, factors in factors_in(work, tree).items():
        query = work.meanings.model.query(node)
        if query.observed and not (is_rough and set(variables) <= set(query.subjects)):
            raise NoClosedForm(
                "a posterior can stand here only alone or under a logarithm, in its own variable"
            )
        proper = (
            f if f.normalised or (is_rough and f.variable in variables) else normalised(work, f)
            for f in factors
        )
        densities[node] = product(factor.repeated(factor.density) for factor in proper)
    chain = work.chain(tree, says, variables)

    def add(row: Node, because: str) -> None:
        terms = row.args if row.op is Op.ADD else (row,)
        chain.add(build.add(*terms, Node(Op.ANY_CONSTANT)) if is_rough else row, because)

    explicit = put(defined, densities)
    add(
        explicit,
        "Bayes' theorem, and independence" if is_rough else "the given laws, and independence",
    )
    value = logs_opened(work.read(explicit))
    add(write(value), "take the logarithm of each factor")
    value = sums_split(value)
    add(write(value), "sum term by term")
    return value
