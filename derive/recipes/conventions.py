"""One meaning for each law that authors parametrise in several ways, and the words that say it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derive.context.densities import GAUSSIAN
from derive.context.scope import Scope
from derive.expression.tree import Node, Op

_BY_DEVIATION = r"\mathrm{Normal}"
_BRACKET = re.compile(r"(\\(left|[bB]igg?l?)\s*)?[(\[]")
_MEANINGS = {
    GAUSSIAN: "The second parameter of a Gaussian is its variance or covariance.",
    r"\mathrm{LogNormal}": "The second parameter of a log-normal law is a variance.",
    r"\mathrm{Exp}": "The parameter of an exponential law is its rate.",
    r"\mathrm{Gam}": "The second parameter of a gamma law is its rate.",
    r"\mathrm{InvGam}": "The second parameter of an inverse-gamma law is its scale.",
    r"\mathrm{Laplace}": "The second parameter of a Laplace law is its scale.",
    r"\mathrm{Pareto}": "The first parameter of a Pareto law is its minimum.",
    r"\mathrm{St}": "The second parameter of Student's law is its precision.",
    r"\mathrm{Geom}": "A geometric law counts from 1.",
}


def settled(
    target: str, tree: Node, given: Sequence[str], scope: Scope
) -> tuple[str, tuple[str, ...]]:
    """The question with every Normal as a Gaussian that takes a variance.

    In notes, the reader guesses from the look of the second argument and may try the other
    meaning. An answer has no second try, so the spelling that it would guess at is replaced.
    """
    trees = {
        tex: [side.tree for s in scope.assumed if s.source.text == tex for side in s.all_sides()]
        for tex in given
    }
    return _respelled(target, [tree]), tuple(_respelled(tex, trees[tex]) for tex in given)


def _respelled(tex: str, trees: Iterable[Node]) -> str:
    laws = (law for tree in trees for law in tree.find(Op.DENSITY) if law.name == _BY_DEVIATION)
    for start in sorted({law.span[0] for law in laws if law.span}, reverse=True):
        if bracket := _BRACKET.search(tex, start):
            tex = tex[:start] + GAUSSIAN + tex[bracket.start() :]
    return tex


def said(trees: Iterable[Node]) -> list[str]:
    """A sentence for each law in `trees` that another book would read otherwise."""
    names = dict.fromkeys(law.name for tree in trees for law in tree.find(Op.DENSITY))
    return [_MEANINGS[name] for name in names if name in _MEANINGS]
