"""Refuses a target with a part that the recipes would pass over or take for something else."""

from __future__ import annotations

from derive.expression.names import plain
from derive.expression.tree import Node, Op, split_arguments
from derive.recipes.indices import indices_of
from derive.recipes.model import BadQuestion, Factor, Model
from derive.recipes.supports import value_of
from derive.symbolic.recipes.terms import NoClosedForm
from derive.symbolic.recipes.vocabulary import Vocabulary
from derive.tex.printer import to_tex


def require_understood(target: Node, asked: str, model: Model, vocabulary: Vocabulary) -> None:
    """`asked` is the TeX of the target, which alone tells P from p."""
    for node in target.find(Op.PROBABILITY, Op.MOMENT):
        subjects, conditions = split_arguments(node.args[1:])
        if node.op is Op.MOMENT:
            _require_whole_average(node, model)
            subjects = []
        if len(subjects) > 1 and any(s.op is Op.RELATION and s.name != "=" for s in subjects):
            raise NoClosedForm(f"there is no recipe for the joint event in {to_tex(node)}")
        for item in (*subjects, *conditions):
            if item.op is Op.RELATION and item.name == "=" and (f := model.factor(item.args[0])):
                _require_possible(item, f, model, vocabulary)
                if item in subjects and not f.discrete and _is_chance(node, asked):
                    raise BadQuestion(
                        f"{to_tex(item)} has probability zero, since {to_tex(f.variable)} is "
                        "continuous; for its density there, write a small p"
                    )


def _is_chance(node: Node, asked: str) -> bool:
    span = node.args[0].span
    return span is not None and "P" in asked[span[0] : span[1]]


def _require_possible(item: Node, factor: Factor, model: Model, vocabulary: Vocabulary) -> None:
    """A density's formula has a value outside its range too, but not the right one."""
    if model.random_in(item.args[1]):
        raise NoClosedForm(f"there is no recipe for the event {to_tex(item)}")
    value, low, high = (value_of(t, vocabulary) for t in (item.args[1], factor.low, factor.high))
    if value is None:
        return
    is_outside = (low is not None and value < low) or (high is not None and value > high)
    if (is_outside and not factor.is_periodic) or (factor.discrete and not value.is_integer()):
        raise BadQuestion(f"{to_tex(item)} is impossible under the given '{factor.given}'")


def _require_whole_average(moment: Node, model: Model) -> None:
    """An average is over every random variable that does not stand after its bar."""
    operands, conditions = split_arguments(moment.args[1:])
    means = {rf"\bar{{{plain(f.stated.name)}}}" for f in model.factors if indices_of(f.stated)}
    for node in (s for operand in operands for s in operand.free):
        if plain(node.name) in means and not model.factor(node):
            raise BadQuestion(f"the givens do not say what {to_tex(node)} is; define it")
    under, held = moment.args[0], model.named_by(conditions)
    law = under.args[1] if under.op is Op.RELATION else under
    if law.op is Op.PROBABILITY and law.args[0].name != "p":
        return
    stated = split_arguments(law.args[1:])[1] if law.op is Op.PROBABILITY else []
    over = model.random_in(under.args[0] if under.op is Op.RELATION else under)
    left_out = [v for v in model.named_by(stated) if model.factor(v)]
    left_out += [v for o in operands for v in model.random_in(o) if over and v not in over]
    if left_out := [variable for variable in left_out if variable not in held]:
        name = to_tex(left_out[0])
        raise NoClosedForm(
            f"the subscript of {to_tex(moment)} holds {name} fixed, and there is no recipe for "
            f"that form; write {name} after a bar, as in \\mathbb E[x \\mid {name}]"
        )
