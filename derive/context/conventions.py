"""Where authors differ, as over a rate or a scale: each such choice is settled once for a document.

The words settle it if they can. Otherwise the first step that holds in one way only does.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.context.densities import GAUSSIAN, LAWS
from derive.context.discourse import Sentence
from derive.context.givens import subjects_of
from derive.context.statements import Passage
from derive.expression.names import is_bold, is_capital, letter
from derive.expression.tree import TWO, Node, Op

_NORMAL = r"\mathrm{Normal}"


class Convention(NamedTuple):
    """`turn` gives a node that it `concerns` its less usual meaning.

    A word in `usual` or `other` says which is meant: before a law's last parameter if
    `is_of_parameter`, and else anywhere in a sentence that has such a node.
    """

    name: str
    concerns: Callable[[Node], bool]
    turn: Callable[[Node], Node]
    usual: str = ""
    other: str = ""
    is_of_parameter: bool = True

    def is_in(self, trees: Sequence[Node]) -> bool:
        return any(self.concerns(n) for t in trees for n in t.find(Op.DENSITY, Op.DERIVATIVE))

    def turned(self, tree: Node) -> Node:
        if not tree.has(Op.DENSITY, Op.DERIVATIVE):
            return tree
        inner = tree.map(self.turned)
        return self.turn(inner) if self.concerns(inner) else inner


def _of_law(
    short: str, name: str, usual: str = "", other: str = "", *, is_of_parameter: bool = True
) -> Convention:
    law = LAWS[rf"\mathrm{{{short}}}"]
    return Convention(
        name,
        lambda node: node.op is Op.DENSITY and node.name == law.name,
        lambda node: Node(Op.DENSITY, node.args, law.other, node.span),
        usual,
        other,
        is_of_parameter,
    )


def _has_bare_sigma(node: Node) -> bool:
    is_gaussian = node.op is Op.DENSITY and node.name == GAUSSIAN
    return is_gaussian and node.args[2].op is Op.SYMBOL and letter(node.args[2].name) == r"\sigma"


def _is_by_vector(node: Node) -> bool:
    if node.op is not Op.DERIVATIVE or node.name:
        return False
    return is_bold(node.args[1].name) and not is_capital(node.args[1].name)


_RATE = "rate taux tasa интенсивностью 率"
_SCALE = "scale skalenparameter échelle escala масштабом 度"
_DEVIATION = "standard-deviation écart-type desviación-típica standardabweichung  отклонением"
_VARIANCE = "variance varianz varianza дисперсией"
CONVENTIONS = (
    _of_law("Exp", "the exponential law's rate or scale", _RATE, f"{_SCALE} mean moyenne media"),
    _of_law("Gam", "the gamma law's rate or scale", _RATE, _SCALE),
    _of_law("Geom", "what the geometric law counts", "trials", "failures", is_of_parameter=False),
    _of_law("Pareto", "the order of the Pareto law's parameters", "shape", _SCALE),
    _of_law("Normal", "Normal's deviation or variance", _DEVIATION, _VARIANCE),
    Convention(
        "N's variance or deviation",
        _has_bare_sigma,
        lambda node: Node(Op.DENSITY, node.args, _NORMAL, node.span),
        _VARIANCE,
        _DEVIATION,
    ),
    Convention(
        "the layout of a derivative",
        _is_by_vector,
        lambda node: Node(Op.DERIVATIVE, node.args, "row", node.span),
        "denominator",
        "numerator",
        is_of_parameter=False,
    ),
)
_LAYOUT, _SIGMA = CONVENTIONS[-1], CONVENTIONS[-2]


class Conventions:
    """`settled` has True for each convention that the document takes the less usual way."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.settled: dict[Convention, bool] = {}
        trees = (tree for p in passages for statement in p.statements for tree in statement.trees)
        spreads = (n.args[2] for t in trees for n in t.find(Op.DENSITY) if n.name == GAUSSIAN)
        if any(spread.op is Op.POW and spread.args[1] == TWO for spread in spreads):
            self.settled[_SIGMA] = False

    def open_in(self, trees: Sequence[Node]) -> list[Convention]:
        if not any(tree.has(Op.DENSITY, Op.DERIVATIVE) for tree in trees):
            return []
        return [c for c in CONVENTIONS if c not in self.settled and c.is_in(trees)]

    def applied(self, tree: Node) -> Node:
        for convention, is_other in self.settled.items():
            tree = convention.turned(tree) if is_other else tree
        return tree

    def hear(self, sentence: Sentence) -> None:
        texts = [word.text for word in sentence.words]
        trees = [t for n in sentence.places for s in self.passages[n].statements for t in s.trees]
        laws = [node for tree in trees for node in tree.find(Op.DENSITY)]
        for convention in CONVENTIONS if laws or "layout" in texts else ():
            own = [law.args[-1] for law in laws if convention.concerns(law)]
            if not (own or (convention is _LAYOUT and "layout" in texts)):
                continue
            heard = set(self._before(sentence, own) if convention.is_of_parameter else texts)
            said = [
                not heard.isdisjoint(cues.split()) for cues in (convention.usual, convention.other)
            ]
            if any(said) and (not all(said) or not convention.is_of_parameter):
                self.settled[convention] = said[1]

    def _before(self, sentence: Sentence, parameters: Sequence[Node]) -> Iterator[str]:
        """The two words before each mention of one of `parameters`."""
        for position, word in enumerate(sentence.words):
            statements = self.passages[int(word.text)].statements if word.tag == "formula" else ()
            if any(tree in parameters for s in statements for tree in subjects_of(s)):
                yield from (w.text for w in sentence.words[max(position - 2, 0) : position])
