"""The law of one entry of a vector of probabilities or of counts."""

from __future__ import annotations

from derive.context.domains import POSITIVE
from derive.expression.tree import Node, Op
from derive.recipes.model import Factor
from derive.recipes.stated import support_of_law
from derive.recipes.working import Working
from derive.symbolic.recipes.terms import ONE, NoClosedForm, Total, shape
from derive.symbolic.recipes.writing import write

_MARGINALS = {r"\mathrm{Dir}": "Beta", r"\mathrm{Mult}": "Bin", r"\mathrm{Cat}": "Bern"}


def entry_factor(work: Working, factor: Factor, entry: Node) -> Factor:
    if not factor.is_named or factor.density.name not in _MARGINALS:
        raise NoClosedForm("there is no recipe for an entry of this vector; ask for all of it")
    vocabulary, name = work.vocabulary, _MARGINALS[factor.density.name]
    *parameters, weights = map(work.read, factor.density.args[1:])
    parameters.append(vocabulary.entry(weights, vocabulary.letter(entry.args[-1])))
    if name == "Beta":
        index = vocabulary.index()
        total = Total(vocabulary.entry(weights, index), index, ONE, shape(weights)[0])
        others = work.abbreviate(
            total - parameters[0], [r"\beta", "b"], "the other entries", POSITIVE
        )
        parameters.append(others)
    density = Node(Op.DENSITY, (entry, *map(write, parameters)), rf"\mathrm{{{name}}}")
    ends = support_of_law(density)
    return Factor(entry, density, low=ends.low, high=ends.high, discrete=ends.discrete)
