"""Refuses a question with a given that the recipes would not use as it is stated.

The verifier checks rows under the recipes' own reading, so it cannot notice such a given.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from derive.context.domains import family
from derive.expression.names import plain
from derive.expression.substitution import entry_indices
from derive.expression.tree import Node, Op, symbol
from derive.recipes.indices import coincidence, is_member, place_of, places
from derive.recipes.members import law_of, undecided
from derive.recipes.model import BadQuestion, Model, probability, unknowns_in
from derive.recipes.stated import Givens, Restriction
from derive.symbolic.recipes.terms import NoClosedForm, is_array
from derive.symbolic.recipes.vocabulary import Vocabulary
from derive.tex.printer import to_tex


def require_all_used(target: Node, givens: Givens, model: Model, vocabulary: Vocabulary) -> None:
    target = givens.defined(target)
    formulas = [*_outside_probabilities(target), *(f.density for f in model.factors)]
    symbols = sorted({s for tree in formulas for s in tree.free}, key=repr)
    for restriction in givens.restrictions:
        _require_respected(restriction, target, symbols)
        _require_in_model(restriction, givens, model)
    for independence in givens.independences:
        _require_independent(independence, target, model)
    _require_forward(model)
    _require_one_spelling(model, vocabulary)
    _require_plain_scripts(target, symbols, model)
    _require_one_name(target, symbols, givens, model, vocabulary)


def _outside_probabilities(tree: Node) -> Iterator[Node]:
    """The symbols that are computed with, bound or not; in a probability they only name."""
    if tree.op is Op.SYMBOL:
        yield tree
    elif tree.op is not Op.PROBABILITY:
        for arg in tree.args[tree.op is Op.CALL :]:
            if tree.op is Op.MOMENT and arg.op is Op.SEPARATOR:
                break
            yield from _outside_probabilities(arg)


def _require_respected(restriction: Restriction, target: Node, symbols: Sequence[Node]) -> None:
    """Bounds on a variable are looked after by its range. Those on parameters need no care."""
    test = restriction.test
    if test.name != "=":
        return
    letters = {family(s) for s in test.free - test.subscripts}
    if varied := [v for v in unknowns_in(target) if letters & set(map(family, v.free))]:
        raise restriction.refusal(f"it ties {to_tex(varied[0])}, which is varied freely")
    if letters & set(map(family, symbols)):
        raise restriction.refusal("an equation is used only as a definition, such as b = 1 - a")


def _require_in_model(restriction: Restriction, givens: Givens, model: Model) -> None:
    """A bound on one member of a family tells of the others, though the target lacks it."""
    for node in sorted(restriction.test.free, key=repr):
        law = law_of(node, givens.factors, givens)
        if law and not model.factor(node) and not all(p.is_general for p in places(node)):
            raise restriction.refusal(f"it restricts {to_tex(node)}, which is random")


def _require_independent(independence: Restriction, target: Node, model: Model) -> None:
    left, right, *conditions = independence.test.args
    if not (model.factor(left) and model.factor(right)):
        if not independence.test.free.isdisjoint(unknowns_in(target)):
            raise independence.refusal("it ties a variable that is varied freely")
        return
    query = model.query(probability([left], [right, *conditions]))
    if any({left, right} <= set(f.parts) for f in query.factors):
        raise independence.refusal("say it with a zero in the covariance of the two blocks")
    if any(right in f.parts or f.uses(right) for f in query.factors):
        raise BadQuestion(
            f"the given '{independence.given}' does not follow from the laws, which link "
            f"{to_tex(left)} and {to_tex(right)}"
        )


def _require_forward(model: Model) -> None:
    """A given posterior would be taken for a prior, and its data counted twice."""
    for factor in model.factors:
        earlier = model.ancestry(model.named_by(factor.conditions))
        if factor in earlier and factor.measure == "p" and factor.stated == factor.variable:
            raise BadQuestion(
                f"the given '{factor.given}' is conditioned on a variable whose own law depends "
                f"on {to_tex(factor.variable)}; give the laws in one direction"
            )


def _require_one_spelling(model: Model, vocabulary: Vocabulary) -> None:
    """The x in the law of Y would be a constant, where the random X was meant."""
    for factor, other in permutations(model.factors, 2):
        random = other.variable
        for node in sorted(factor.density.free, key=repr):
            if random.op is not Op.SYMBOL or node.args != random.args or model.factor(node):
                continue
            one, two = (plain(s.name).replace(r"\var", "\\") for s in (node, random))
            is_alike = one in (two, two.lower()) and node not in (random, *factor.parts)
            if is_alike and is_array(vocabulary.letter(node)) == other.is_array:
                raise BadQuestion(
                    f"the given '{factor.given}' has {to_tex(node)}, and the law is given for "
                    f"{to_tex(random)}; write them alike if they are one, and else unlike"
                )


def _require_plain_scripts(target: Node, symbols: Sequence[Node], model: Model) -> None:
    """The mu_z of a mixture depends on z, but the mu_X in the law of X is only a name."""
    choosers = [f for f in model.factors if f.discrete and not f.variable.args]
    varied = [v for v in unknowns_in(target) if place_of(v).is_general]
    for node in symbols:
        bases = {symbol(place.base) for place in places(node)}
        found = [f.variable for f in choosers if node not in f.density.free] + varied
        if chosen := [variable for variable in found if variable in bases]:
            raise NoClosedForm(
                f"there is no recipe for the way that {to_tex(node)} depends on {to_tex(chosen[0])}"
            )


def _require_one_name(
    target: Node, symbols: Sequence[Node], givens: Givens, model: Model, vocabulary: Vocabulary
) -> None:
    """A variable must not stand in the question a second time, as an entry or by another index."""
    unknowns = [v for v in unknowns_in(target) if v.op is Op.SYMBOL]
    facts = [restriction.test for restriction in givens.restrictions]
    summed = {node.args[1].name for node in target.find(Op.SUM, Op.PRODUCT)}
    for unknown, other in ((u, s) for u in unknowns for s in symbols):
        is_kin = is_member(other, unknown) or is_member(unknown, other)
        if is_kin and (scripts := coincidence(unknown, other, facts)):
            if any(place.base in summed for place in places(other)):
                raise NoClosedForm(
                    f"there is no recipe for varying {to_tex(unknown)} inside a sum over all the "
                    f"{to_tex(other)}"
                )
            raise undecided(unknown, other, scripts)
    variables = {*unknowns, *(part for factor in model.factors for part in factor.parts)}
    names = [*symbols, *unknowns]
    for whole, part in ((w, p) for w in names for p in names if variables & {w, p}):
        if not _is_entry(part, whole, vocabulary):
            continue
        is_simplex = vocabulary.setting.domain(family(whole)).kind == "simplex"
        if not (entry_indices(part, whole) and (is_simplex or model.factor(whole))):
            raise NoClosedForm(
                f"there is no recipe that goes through the entries of {to_tex(whole)}, "
                f"such as {to_tex(part)}"
            )


def _is_entry(part: Node, whole: Node, vocabulary: Vocabulary) -> bool:
    count = len(whole.args)
    extra = places(part)[count:]
    if plain(part.name) != plain(whole.name) or part.args[:count] != whole.args or not extra:
        return False
    if not all(place.counts for place in extra):
        return False
    return is_array(vocabulary.letter(whole)) and not is_array(vocabulary.letter(part))
