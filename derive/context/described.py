"""Laws and moments in words: "$X$ is normal with mean $\\mu$ and variance $\\sigma^2$"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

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
from derive.tex.vocabulary import ORDERS

# The law that a word names, as TeX in the first letters of the words that give its parameters.
NAMED_LAWS = {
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
_TELLING = frozenset({*NAMED_LAWS, "mean", "variance", "deviation", "covariance", "distribution"})


def laws_named(word: str) -> set[str]:
    return {template(form).name for form in NAMED_LAWS[word]}


def described(sentence: Sentence, passages: Sequence[Passage]) -> Iterator[Node]:
    """The relations that a sentence puts in words."""
    words = sentence.words
    if not sentence.places and not any(word.tag in NAMED_LAWS for word in words):
        return
    reader = _Reader(words, passages)
    yield from reader.sample_means()
    if any(word.tag == "not" for word in words):
        return
    place = 0
    while place < len(words):
        if words[place].tag == "density":
            yield from reader.densities(place)
        elif words[place].tag in _TELLING or reader.law_at(place):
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

    def is_bound(self, place: int) -> bool:
        statements = self.passages[int(self.words[place].text)].statements
        return any(sign.text in ORDERS for statement in statements for sign in statement.signs)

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

    def densities(self, place: int) -> Iterator[Node]:
        """The law in "$X$ has density $f$"."""
        owners, density = self.trees(place - 2), self.value(place + 1)
        if self.words[place - 1].tag == "has" and len(owners) == 1 and density.op is Op.MUL:
            point = symbol(owners[0].name.lower())
            if point in density.free and not density.has(Op.CALL, Op.PROBABILITY):
                yield relation("=", Node(Op.PROBABILITY, (symbol("p"), point)), density)
                yield from self._range(place + 2, point, owners[0])

    def _range(self, place: int, point: Node, owner: Node) -> Iterator[Node]:
        """The range of a density's variable, from the "for $x > 0$" after it."""
        word = self.words[place + 1] if self.words[place].tag in ("of", "for") else None
        for statement in (
            self.passages[int(word.text)].statements if word and word.tag == "formula" else ()
        ):
            for sign, pair in zip(statement.signs, pairwise(statement.trees), strict=False):
                yield substitute(relation(sign.text, *pair), {point: owner})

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
        if is_said and tags[max(first - 4, 0) : first] == ["formula", "of", "filler", "word"]:
            owners = self.trees(first - 4)  # "the lifetime T of a bulb is"
        elif owners and self.is_bound(first - 1) and tags[first - 2] == ",":
            start_of_list = (n for n in range(first - 3, -1, -1) if tags[n] in ("is", "are"))
            owners = self.trees(next(start_of_list, 0) - 1)  # "x is a vector, d > 1, with mean"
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
            name, law = (
                tags[place] if tags[place] in NAMED_LAWS else name,
                self.law_at(place) or law,
            )
            place += 1 + self._take(place, parameters)
        if "standard" in tags[first:start] and name == "normal":
            parameters |= {"m": ZERO, "v": ONE}
        if not owners and tags[first - 1] != "of" and tags[place - 1] in ("variable", "vector"):
            owners = self.trees(place)
        return owners, parameters, law or _law(name, parameters), place

    def _take(self, place: int, parameters: dict[str, Node]) -> int:
        """Note the parameter that the word at `place` gives; how many more words that took."""
        tag, skipped = self.words[place].tag, 1
        if (
            tag in ("of", "distribution")
            and (ends := self.value(place + 1)).op is Op.TUPLE
            and len(ends.args) == 2
        ):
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
    for form in map(template, NAMED_LAWS.get(name, ())):
        if form.name in LAWS and form.free <= values.keys():
            return substitute(form, values)
    return ABSENT
