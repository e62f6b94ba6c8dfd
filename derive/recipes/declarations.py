"""The shapes, ranges and conventions that a question left open, written out for the reader."""

from __future__ import annotations

import math
from collections.abc import Iterator

from derive.context.domains import family
from derive.expression.names import is_capital
from derive.expression.tree import Op
from derive.recipes import conventions
from derive.recipes.model import unknowns_in
from derive.recipes.working import Working
from derive.symbolic.recipes.laws import end_of
from derive.symbolic.recipes.terms import Letter, is_array, shape
from derive.symbolic.recipes.writing import write
from derive.tex.printer import to_tex


def inferred(work: Working) -> Iterator[str]:
    setting = work.vocabulary.setting
    stated = setting.declarations
    asked = {node for tree in setting.trees for node in tree.free}
    named = {
        part for factor in work.question.model.factors if factor.is_named for part in factor.parts
    }
    bounded = {condition.args[0] for condition in work.conditions if not condition.args[1].free}
    for node, letter in work.vocabulary.letters.items():
        if node not in asked:
            continue
        if is_array(letter) and node.key not in stated.dims:
            yield _shape(letter)
        declared = stated.domains.get(family(node))
        if node in named or (declared and not (letter.symmetric and declared.kind == "real")):
            continue
        domain, name = setting.domain(family(node)), to_tex(node)
        if letter.symmetric:
            yield rf"{name} \succ 0"
        elif domain.kind == "real" and not is_array(letter) and domain.low == 0:
            low, high = (to_tex(end_of(end)) for end in (domain.low, domain.high))
            if domain.high < math.inf:
                yield f"{low} < {name} < {high}"
            elif node not in bounded:
                yield f"{name} > {low}"


def readings(work: Working) -> Iterator[str]:
    """A sentence for each choice that a reader of the question might have made otherwise."""
    question, setting = work.question, work.vocabulary.setting
    yield from conventions.said(setting.trees)
    stated, unknowns = setting.declarations, unknowns_in(question.target)
    known = {node for f in question.model.factors for node in (*f.parts, *f.constant.free)}
    by_gradient = unknowns if r"\nabla" in question.asked else []
    scalars = [
        f"${to_tex(node)}$"
        for node, letter in work.vocabulary.letters.items()
        if node in setting.free or node in unknowns
        if is_capital(node.name) or node in by_gradient
        if not (is_array(letter) or letter.is_integer or node in known)
        if node.key not in stated.kinds and family(node) not in stated.domains
    ]
    if scalars:
        yield f"With no shape given, these are scalars: {', '.join(scalars)}."
    for node in unknowns if question.target.op is Op.DERIVATIVE else ():
        if question.givens.properties_of(node):
            yield f"The entries of ${to_tex(node)}$ are varied one by one, with no constraint."


def of_abbreviation(letter: Letter) -> Iterator[str]:
    if is_array(letter):
        yield _shape(letter)
    if letter.symmetric or letter.low == 0:
        yield letter.name + (r" \succ 0" if letter.symmetric else " > 0")


def _shape(letter: Letter) -> str:
    rows, columns = (to_tex(write(size)) for size in shape(letter))
    size = rows if columns == "1" else rf"{rows} \times {columns}"
    return rf"{to_tex(letter.node)} \in \mathbb{{R}}^{{{size}}}"
