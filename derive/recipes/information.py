"""Entropies and divergences, as expectations of logarithms."""

from __future__ import annotations

from collections.abc import Iterator

from derive.expression.names import plain
from derive.expression.tree import ABSENT, Node, Op, relation, split_arguments, symbol
from derive.recipes.model import BadQuestion, Factor, Model
from derive.recipes.stated import Givens
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

_ENTROPIES = frozenset({"H", "h", r"\mathbb{H}", r"\mathcal{H}", r"\mathrm{H}", "S"})


def operands(node: Node) -> list[Node]:
    """The laws or the variable that an entropy or a divergence is of; none if `node` is neither."""
    if node.op is not Op.CALL:
        return []
    before, after = split_arguments(node.args[1:])
    if is_entropy(node):
        return before if not after and len(before) <= 2 else []
    is_divergence = len(before + after) == 2 and "KL" in to_tex(node.args[0]).replace(",", "")
    return before + after if is_divergence or any(a.name == "||" for a in node.args) else []


def is_entropy(node: Node) -> bool:
    return plain(node.args[0].name) in _ENTROPIES and not node.args[0].args


def _measure(law: Node) -> str:
    """A law that stands in the target is known by its own TeX."""
    return to_tex(law.with_args([ABSENT, *law.args[1:]]))


def laws_named_in(target: Node, givens: Givens) -> Iterator[Factor]:
    """A factor for each law that is written out inside an entropy or a divergence."""
    for node in target.walk():
        laws = [law for law in operands(node) if law.op is Op.DENSITY]
        taken = {member.name for member in target.free}
        named = [law.args[0] for law in laws if law.args[0]]
        named += [f.variable for f in givens.factors if len(laws) < len(operands(node))]
        variable = named[0] if named else symbol(next((n for n in "xzyu" if n not in taken), "x'"))
        for law in dict.fromkeys(laws):
            density = law.with_args([variable, *law.args[1:]])
            yield Factor(variable, density, _measure(law), given=_measure(law), stated=variable)


def factors_of(node: Node, model: Model) -> list[Factor]:
    """The laws that an entropy or a divergence compares, all in one variable."""
    found = []
    for operand in operands(node):
        if operand.op is Op.DENSITY:
            options = [f for f in model.factors if f.measure == _measure(operand)]
        elif operand.op is Op.PROBABILITY:
            options = [f for f in model.factors if f.measure == operand.args[0].name]
            options = [f for f in options if f.variable == operand.args[1]]
        else:
            options = [f for f in model.factors if f.variable == operand and f.measure == "p"]
            options = options or [f for f in model.factors if f.measure == to_tex(operand).lower()]
        if len(options) != 1:
            name = to_tex(operand)
            raise BadQuestion(f"give one law for {name}, as in p(x) = ... or x \\sim ...")
        held = split_arguments(operand.args[1:])[1] if operand.op is Op.PROBABILITY else []
        model.require_closed(options[0], held)
        if operand.op is Op.PROBABILITY:
            _require_as_given(operand, options[0], model)
        found.append(options[0])
    first = found[0]
    return [factor.renamed({factor.variable: first.variable}) for factor in found]


def _require_as_given(asked: Node, factor: Factor, model: Model) -> None:
    """The entropy of a posterior or of a joint law is not that of the one factor."""
    query = model.query(asked)
    if len(query.subjects) > 1 or query.observed or query.values:
        raise NoClosedForm(
            f"there is no recipe for {to_tex(asked)} here, as it is not the given "
            f"'{factor.given}'; find that density first"
        )


def subscript(factor: Factor, model: Model) -> Node:
    """What says that an expectation is under `factor`."""
    if len({other.measure for other in model.factors}) == 1 and factor.measure == "p":
        return ABSENT
    if factor.measure.isalpha():
        return symbol(factor.measure)
    return relation(
        r"\sim", factor.variable, factor.density.with_args([ABSENT, *factor.density.args[1:]])
    )
