"""Laws and moments in words: "$X$ is normal with mean $\\mu$ and variance $\\sigma^2$"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.context.calls import template
from derive.context.densities import LAWS
from derive.context.discourse import Sentence
from derive.context.givens import member_of, subjects_in
from derive.context.lexicon import Word
from derive.context.statements import Passage
from derive.expression.names import decorate
from derive.expression.substitution import substitute
from derive.expression.tree import (
    ABSENT,
    ONE,
    TWO,
    ZERO,
    Node,
    Op,
    divide,
    number,
    power,
    relation,
    symbol,
)

# The law that a word names, as TeX in the first letters of the words that give its parameters.
_FORMS = {
    "normal": (r"\mathcal{N}(m, v)",),
    "exponential": (r"\mathrm{Exp}(r)", r"\mathrm{Exp}(p)", r"\mathrm{Exp}(\frac{1}{m})"),
    "poisson": (r"\mathrm{Poisson}(m)", r"\mathrm{Poisson}(r)", r"\mathrm{Poisson}(p)"),
    "bernoulli": (r"\mathrm{Bern}(p)",),
    "binomial": (r"\mathrm{Bin}(p, q)",),
    "beta": (r"\mathrm{Beta}(p, q)",),
    "gamma": (r"\mathrm{Gam}(s, r)", r"\mathrm{GamScale}(s, c)"),
    "uniform": (r"\mathcal{U}(a, b)",),
}
_LETTERS = {"mean": "m", "variance": "v", "rate": "r", "shape": "s", "scale": "c", "parameter": "p"}
_SMALL_NUMBERS = {"zero": ZERO, "one": ONE, "unit": ONE}
_LINKS = frozenset(
    {"is", "are", "has", "filler", "any", "random", "variable", "i.i.d.", "standard"}
)
_LINKS |= {"independent", "and", "where", "real", "discrete", "vector", "distribution", ","}
_TELLING = frozenset({*_FORMS, "mean", "variance", "deviation", "covariance", "distribution"})


def described(sentence: Sentence, passages: Sequence[Passage]) -> Iterator[Node]:
    """The relations that a sentence puts in words."""
    words = sentence.words
    if not sentence.places and not any(word.tag in _FORMS for word in words):
        return
    reader = _Reader(words, passages)
    yield from reader.sample_means()
    if any(word.tag == "not" for word in words):
        return
    place = 0
    while place < len(words):
        if words[place].tag in _TELLING or reader.law_at(place):
            owners, parameters, law, end = reader.phrase(place)
            if law and not owners and not any(word.tag == "formula" for word in words[:place]):
                owners = _only_variable(sentence, passages)
            for owner in map(member_of, owners):
                yield from _relations(owner, law, parameters)
            place = max(place, end - 1)
        place += 1


def _relations(owner: Node, law: Node, parameters: dict[str, Node]) -> Iterator[Node]:
    if owner.op is not Op.SYMBOL:
        return
    if law:
        yield relation(r"\sim", owner, law)
        return
    for letter, name in (("m", "E"), ("v", "var"), ("V", "cov")):
        if letter in parameters and owner not in parameters[letter].free:
            yield relation("=", Node(Op.MOMENT, (ABSENT, owner), name), parameters[letter])


def _only_variable(sentence: Sentence, passages: Sequence[Passage]) -> list[Node]:
    """The one variable of the next formula, of which a law with no owner must be meant."""
    for passage in passages[sentence.start : sentence.start + 8]:
        nodes = [
            n
            for s in passage.statements
            for t in s.trees[:1]
            for n in t.find(Op.MOMENT, Op.PROBABILITY)
        ]
        if nodes:
            found = {m for node in nodes for m in node.free if m.name.isupper() and not m.args}
            is_near = passage.statements[0].sentence.opening is sentence.opening
            return list(found) if len(found) == 1 and is_near else []
    return []


class _Reader:
    def __init__(self, words: Sequence[Word], passages: Sequence[Passage]) -> None:
        self.words, self.passages = [*words, Word(";", "")], passages

    def trees(self, place: int) -> list[Node]:
        word = self.words[place]
        return (
            subjects_in(self.passages[int(word.text)].statements) if word.tag == "formula" else []
        )

    def value(self, place: int) -> Node:
        """The number or the formula at `place`; of `\\sigma^2 > 0`, its first side."""
        word = self.words[place]
        if word.text[:1].isdigit() and word.tag != "formula":
            return number(word.text) if word.text.replace(".", "").isdecimal() else ABSENT
        trees = self.trees(place)
        is_display = bool(trees) and self.passages[int(word.text)].statements[0].formula.display
        return (
            trees[0]
            if len(trees) == 1 and not is_display
            else _SMALL_NUMBERS.get(word.text, ABSENT)
        )

    def law_at(self, place: int) -> Node:
        """A law that a formula names alone, as in "$Y$ is $N(0, 1)$"."""
        tree = self.value(place) if self.words[place].tag == "formula" else ABSENT
        if tree.op is Op.CALL and tree.args[0].name in ("N", "U") and len(tree.args) == 3:
            return Node(Op.DENSITY, (ABSENT, *tree.args[1:]), rf"\mathcal{{{tree.args[0].name}}}")
        return tree if tree.op is Op.DENSITY and not tree.args[0] else ABSENT

    def sample_means(self) -> Iterator[Node]:
        r"""Once the text has listed $x_1, \dots, x_n$, their bar is their mean."""
        for tree in (tree for place in range(len(self.words)) for tree in self.trees(place)):
            if (
                tree.op is Op.SEQUENCE
                and tree.args[0].args == tree.args[1:2]
                and tree.args[2] == ONE
            ):
                mean = symbol(decorate(tree.args[0].name, r"\bar{%s}"))
                yield relation("=", mean, divide(Node(Op.SUM, tree.args), tree.args[3]))

    def phrase(self, start: int) -> tuple[list[Node], dict[str, Node], Node, int]:
        """The owners of the description at `start`, its parameters, its law and where it ends."""
        tags = [word.tag for word in self.words]
        first = start
        while tags[first - 1] in _LINKS and first > 0:
            first -= 1
        is_said = (
            not {"is", "are", "has", "where"}.isdisjoint(tags[first:start]) or "let" in tags[:first]
        )
        owners = self.trees(first - 1) if is_said and tags[first - 2] != "of" else []
        while (
            owners
            and tags[first - 2] == "and"
            and "is" not in tags[first:start]
            and self.trees(first - 3)
        ):
            first -= 2
            owners = [*self.trees(first - 1), *owners]
        parameters: dict[str, Node] = {}
        name, law, place = "", ABSENT, start
        while tags[place] in (*_LINKS, *_TELLING, *_LETTERS, "of") or self.law_at(place):
            if tags[place] in ("is", "are") and place > start:
                break
            name, law = tags[place] if tags[place] in _FORMS else name, self.law_at(place) or law
            place += 1 + self._take(place, parameters)
        if "standard" in tags[first:start] and name == "normal":
            parameters |= {"m": ZERO, "v": ONE}
        if not owners and tags[first - 1] != "of" and tags[place - 1] in ("variable", "vector"):
            owners = self.trees(place)
        return owners, parameters, law or _law(name, parameters), place

    def _take(self, place: int, parameters: dict[str, Node]) -> int:
        """Note the parameter that the word at `place` gives; how many more words that took."""
        tag, skipped = self.words[place].tag, 1
        if tag == "of" and (ends := self.value(place + 1)).op is Op.TUPLE and len(ends.args) == 2:
            if ends.name != r"\{\}":
                parameters |= dict(zip("ab", ends.args, strict=True))
            return 1
        if tag not in (*_LETTERS, "deviation", "covariance"):
            return 0
        while self.words[place + skipped].tag in ("parameter", "filler"):
            skipped += 1
        if not (value := self.value(place + skipped)):
            return 0
        if tag == "deviation":
            tag, value = "variance", power(value, TWO)
        parameters["V" if tag == "covariance" else _LETTERS[tag]] = value
        has_second = tag == "parameter" and self.words[place + skipped + 1].tag == "and"
        if has_second and (second := self.value(place + skipped + 2)):
            parameters["q"], skipped = second, skipped + 2
        return skipped


def _law(name: str, parameters: dict[str, Node]) -> Node:
    values = {symbol(letter.lower()): value for letter, value in parameters.items()}
    for form in map(template, _FORMS.get(name, ())):
        if form.name in LAWS and form.free <= values.keys():
            return substitute(form, values)
    return ABSENT
