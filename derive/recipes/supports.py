"""The range of each random variable, with all that the givens say of it taken into account."""

from __future__ import annotations

from dataclasses import replace

from derive.context.densities import LAWS
from derive.context.domains import NAMED, family
from derive.expression.tree import ABSENT, ZERO, Node, Op, symbol
from derive.recipes.indices import indices_of, shift, shifted
from derive.recipes.model import BadQuestion, Factor
from derive.recipes.stated import Bound, Givens, Range, support_of_law
from derive.symbolic.recipes.laws import end_of
from derive.symbolic.recipes.terms import NoClosedForm, is_array
from derive.symbolic.recipes.vocabulary import Vocabulary
from derive.tex.printer import to_tex

_ARITHMETIC = (Op.SYMBOL, Op.LABEL, Op.NUMBER, Op.CONSTANT, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW)
_HAVE_BY_LAW = {
    "simplex": ("simplex", "one_hot"),
    "one_hot": ("one_hot",),
    "symmetric": ("covariance",),
    "definite": ("covariance",),
}


def is_arithmetic(*trees: Node) -> bool:
    return all(node.op in _ARITHMETIC for tree in trees for node in tree.walk())


def value_of(tree: Node, vocabulary: Vocabulary) -> float | None:
    """The number that `tree` is, if it is plain arithmetic."""
    if tree.free or not is_arithmetic(tree):
        return None
    value = vocabulary.read(tree)
    return float(value) if value.is_extended_real else None


def with_support(factor: Factor, givens: Givens, vocabulary: Vocabulary) -> Factor:
    variable = factor.parts[0]
    if any(script.op is Op.SLICE for script in variable.args):
        return factor
    letter = vocabulary.letter(variable)
    if factor.is_named:
        _require_parameters(factor, givens, vocabulary)
        found = support_of_law(factor.density)
        for name in _names(factor, givens):
            _require_uncut(factor, name, found, givens, vocabulary)
    else:
        found = _stated_range(factor, givens, vocabulary)
    if found.low.op is Op.NUMBER:
        letter.low = max(letter.low, float(found.low.name))
    return replace(
        factor, low=found.low, high=found.high, discrete=found.discrete, is_array=is_array(letter)
    )


def _names(factor: Factor, givens: Givens) -> list[Node]:
    """What the givens may call the variable: x_1 is also the x_n of its law, and plain x."""
    names = [*factor.parts, *([factor.stated] if len(factor.parts) == 1 else [])]
    bare = symbol(factor.stated.name)
    if indices_of(factor.stated) and not any(bare in f.density.free for f in givens.factors):
        names.append(bare)
    return list(dict.fromkeys(names))


def _stated_range(factor: Factor, givens: Givens, vocabulary: Vocabulary) -> Range:
    letter, names = vocabulary.letter(factor.parts[0]), _names(factor, givens)
    indices = shift(factor.stated, factor.variable)
    bounds = [
        bound._replace(end=shifted(bound.end, indices, givens.written))
        for name in names
        for bound in givens.bounds(name, is_continuous=not _is_discrete(names, givens))
    ]
    is_simplex = vocabulary.setting.domain(family(factor.parts[0])).kind in ("simplex", "one_hot")
    if bounds and is_array(letter) and not is_simplex:
        raise NoClosedForm(
            f"there is no recipe with bounds on the entries of {letter.name}, "
            f"as in the given '{bounds[0].given}'"
        )
    found = Range.within(bounds, factor.variable)
    discrete = _is_discrete(names, givens) or bool(letter.is_integer)
    if discrete and any(bound.is_strict for bound in bounds):
        raise BadQuestion(f"list the values of {letter.name}, as in {letter.name} = 1, 2, \\dots")
    return Range(found.low or end_of(letter.low), found.high or end_of(letter.high), discrete)


def _is_discrete(names: list[Node], givens: Givens) -> bool:
    kin = {family(name) for name in names}
    return any(r.discrete for v, r in givens.ranges.items() if family(v) in kin)


def _require_uncut(
    factor: Factor, name: Node, support: Range, givens: Givens, vocabulary: Vocabulary
) -> None:
    """A named law has its own range, which a given may repeat but not narrow."""
    law = to_tex(factor.density.with_args([ABSENT, *factor.density.args[1:]]))
    own = (f for f in givens.factors if f.variable == name and f.given == factor.given)
    stated = next(own, factor).density
    bounds = givens.bounds(name, is_continuous=not support.discrete)
    for bound in bounds if factor.density.name == r"\mathrm{Geom}" else ():
        if bound.end == ZERO and not bound.is_strict:
            raise BadQuestion(
                f"{law} counts from 1, but the given '{bound.given}' counts from 0; "
                "write the density"
            )
    cuts = [
        bound.given
        for bound in bounds
        if not _is_implied(bound, support_of_law(stated), vocabulary)
        and not _is_range_of_child(bound, name, givens)
    ]
    cuts += [
        found.given
        for found in givens.properties_of(name)
        if LAWS[factor.density.name].support not in _HAVE_BY_LAW.get(found.kind, ())
        and not (found.kind == "integer" and support.discrete)
    ]
    if cuts:
        raise NoClosedForm(
            f"the given '{cuts[0]}' leaves {to_tex(name)} a range that is not that of its law, and "
            f"there is no recipe for a truncated {law}; write the density with \\propto"
        )


def _is_implied(bound: Bound, support: Range, vocabulary: Vocabulary) -> bool:
    own = support.low if bound.side == 1 else support.high
    if bound.end == own:
        return not (support.discrete and bound.is_strict)
    stated, limit = value_of(bound.end, vocabulary), value_of(own, vocabulary)
    if limit is None and own.op is Op.SYMBOL:
        letter = vocabulary.letter(own)
        limit = letter.low if bound.side == 1 else letter.high
    if stated is None or limit is None:
        return False
    is_touching = limit == stated and not (support.discrete and bound.is_strict)
    return is_touching or bound.side * (limit - stated) > 0


def _is_range_of_child(bound: Bound, name: Node, givens: Givens) -> bool:
    """Whether the bound is the x <= n that the law of x, given n, has already."""
    children = (f for f in givens.factors if f.variable == bound.end and f.is_named)
    return any(
        name == (found.high if bound.side == 1 else found.low)
        and not (found.discrete and bound.is_strict)
        for found in (support_of_law(child.density) for child in children)
    )


def _require_parameters(factor: Factor, givens: Givens, vocabulary: Vocabulary) -> None:
    kinds = (kind for _, kind in LAWS[factor.density.name].parameters)
    for parameter, kind in zip(factor.density.args[1:], kinds, strict=True):
        domain = NAMED["positive" if kind == "degrees" else kind]
        stated = givens.ranges.get(parameter, Range())
        value, low, high = (value_of(t, vocabulary) for t in (parameter, stated.low, stated.high))
        is_outside = (high is not None and high <= domain.low) or (
            low is not None and low >= domain.high
        )
        if value is not None:
            is_closed = kind in ("unit", "size")
            is_outside = not domain.low <= value <= domain.high or (
                value == domain.low and not is_closed
            )
            is_outside |= domain.is_discrete and not value.is_integer()
        if is_outside:
            raise BadQuestion(
                f"the law in '{factor.given or to_tex(factor.density)}' has no meaning for the "
                f"values that its parameter {to_tex(parameter)} is given"
            )
