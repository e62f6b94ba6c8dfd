"""The facts in a sentence: "a symmetric matrix $A$", "$X$ and $Y$ are independent given $Z$".

A property belongs to the symbols that it stands before, or to those that it is said of. One that
is negated, or only wondered about, is denied. One with no clear owner declares nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context.discourse import Sentence
from derive.context.facts import Fact, Origin
from derive.context.givens import subjects_in
from derive.context.lexicon import Word
from derive.context.properties import INDEPENDENCES, PROPERTIES
from derive.context.statements import Passage
from derive.expression.names import is_bold, is_capital
from derive.expression.tree import Node, Op

_MANNERS = ("pairwise", "conditionally")
_QUALIFIERS = frozenset(
    {
        "filler",
        "any",
        "size",
        "not",
        "sample",
        "linearly",
        "standard",
        "normal",
        "distribution",
        *_MANNERS,
        *PROPERTIES,
    }
)
_HOLDING = frozenset(
    {"hold", "holds", "holding", "held", "keep", "keeping", "kept"}
)  # for a moment
_JOINS = ("and", ",")
_CLAUSE_ENDS = (",", ";", "then", "so", "but")
_COUNTS = frozenset("nNmMkKdDpT")
_RELATIONAL = INDEPENDENCES | {"dependent", "function of", "disjoint", "perpendicular"}
_OWNERS = (Op.SYMBOL, Op.SEQUENCE, Op.TUPLE)
_ENDS = (*_CLAUSE_ENDS, "and", "formula", "where", "for", "if", "given", "of", "is", "are", "that")
_UNKNOWN_WORDS = 2  # between a verb and its property, as in "is a small positive number"


def facts_in_words(
    sentence: Sentence, passages: Sequence[Passage], recent: Sequence[Node] = ()
) -> Iterator[Fact]:
    """`recent` are the symbols that "they" would mean."""
    if any(word.tag in PROPERTIES or word.tag == "any" for word in sentence.words):
        reader = _Reader(sentence, passages, recent)
        for place, tag in enumerate(reader.tags):
            if tag in PROPERTIES:
                yield from reader.facts_at(place)
            if tag in ("any", "arbitrary"):
                yield from reader.quantified_at(place)


def introduced(sentence: Sentence, passages: Sequence[Passage]) -> list[Node]:
    """The symbols of "let $X$ be" or "for any $X$", whose earlier meaning ends there."""
    words, found = sentence.words, []
    for place, word in enumerate(words[:-2]):
        if (
            word.tag == "let"
            and words[place + 1].tag == "formula"
            and words[place + 2].tag != "then"
        ):
            statements = passages[int(words[place + 1].text)].statements
            found += [s.sides[0].tree for s in statements if not s.signs]
        elif word.tag == "any":
            following = next((w for w in words[place + 1 :] if w.tag not in _QUALIFIERS), word)
            if following.tag == "formula" and not following.is_display:
                statements = passages[int(following.text)].statements
                found += [s.sides[0].tree for s in statements if not s.signs]
    return [tree for tree in found if tree.op in (Op.SYMBOL, Op.CALL)]


def named_together(sentence: Sentence, passages: Sequence[Passage]) -> list[Node]:
    """The last list of several symbols in a sentence."""
    places = [n for n, word in enumerate(sentence.words) if word.tag == "formula"]
    reader = _Reader(sentence, passages, ()) if places else None
    runs = (reader.run(place, -1)[0] for place in reversed(places) if reader)
    return next((run for run in runs if len(run) > 1), [])


class _Reader:
    def __init__(
        self, sentence: Sentence, passages: Sequence[Passage], recent: Sequence[Node]
    ) -> None:
        self.sentence, self.passages, self.recent = sentence, passages, recent
        self.words = [*sentence.words, Word(";", "")]  # which is also the word before the first
        self.tags = [word.tag for word in self.words]
        for place, tag in enumerate(self.tags):
            if tag == "formula" and self._is_size(place):
                self.tags[place] = "size"

    def _trees(self, place: int) -> list[Node]:
        statements = self.passages[int(self.words[place].text)].statements
        return subjects_in(statements)

    def _is_size(self, place: int) -> bool:
        r"""Whether it is the `n \times p` of a matrix, or the `n` of "n random variables"."""
        trees = self._trees(place)
        if len(trees) != 1:
            return False
        if trees[0].op is Op.MUL and len(trees[0].args) == 2:
            formula = self.passages[int(self.words[place].text)].statements[0].formula
            return any(token.text == r"\times" for token in formula.tokens)
        following = [*self.tags[place + 1 : place + 3], ""]
        is_count = trees[0].op is Op.NUMBER or (trees[0].name in _COUNTS and not trees[0].args)
        return is_count and (
            self.words[place + 1].text == "dimensional"
            or (following[0] in PROPERTIES and following[1] in (*_QUALIFIERS, "word"))
        )

    def run(self, place: int, step: int) -> tuple[list[Node], int]:
        """The symbols in a list of formulas that starts at `place`, and the place past its end."""
        found: list[list[Node]] = []
        while self.tags[place] == "formula":
            found.append([t for t in self._trees(place) if t.op in _OWNERS])
            place = following = place + step
            while self.tags[following] in _JOINS:
                following += step
            is_new_clause = step > 0 and self.tags[following:][1:2] in (["is"], ["are"])
            if following != place and self.tags[following] == "formula" and not is_new_clause:
                place = following
        return [tree for trees in found[::step] for tree in trees], place

    def _phrase(self, place: int) -> range:
        """The run of properties and their qualifiers around `place`."""
        ends = []
        for step in (-1, 1):
            end = place
            while True:
                following = end + step
                while self.tags[following] in _JOINS:
                    following += step
                is_joined = following != end + step
                if self.tags[following] not in (PROPERTIES if is_joined else _QUALIFIERS):
                    break
                end = following
            ends.append(end)
        return range(ends[0], ends[1] + 1)

    def _clause(self, place: int, step: int) -> list[str]:
        found = []
        while self.tags[place] not in _CLAUSE_ENDS:
            found.append(self.tags[place])
            place += step
        return found

    def _owners_after(self, phrase: range, name: str) -> list[Node]:
        end = phrase.stop + (name == "random" and self.tags[phrase.stop] == "word")
        return self.run(end, 1)[0]

    def _owners_before(self, phrase: range, name: str) -> tuple[list[Node], str]:
        """The symbols of which the phrase is said, and the part of them that it speaks of."""
        tags, place = self.tags, phrase.start - 1
        has_noun = any(tags[n] in PROPERTIES and PROPERTIES[tags[n]].is_noun for n in phrase)
        is_open = tags[phrase.stop] not in _ENDS and not self.words[phrase.stop].text.endswith("ly")
        if is_open and not (has_noun or name in _RELATIONAL or name == "random"):
            return [], ""  # "y is a positive example"
        unknown = 0
        while tags[place] in _QUALIFIERS or (tags[place] == "word" and unknown < _UNKNOWN_WORDS):
            unknown += tags[place] == "word"
            place -= 1
        verb = tags[place] if tags[place] in ("is", "are") else ""
        place -= bool(verb)
        while tags[place] in ("filler", "not"):
            place -= 1
        if tags[place] == "," and name == "imaginary":
            place -= 1
        if (unknown and not verb) or tags[place] != "formula":
            return [], ""
        owners, start = self.run(place, -1)
        if verb == "is" and self.words[phrase.start - 1].text.isascii():
            owners, start = [t for t in self._trees(place) if t in owners], place - 1
        if tags[start] not in ("of", "under"):
            return owners, ""
        part = tags[start - 1]  # "the eigenvalues of A are positive" says nothing of its entries
        return (owners, part) if part in ("entries", "columns") else ([], "")

    def facts_at(self, place: int) -> Iterator[Fact]:
        name, phrase = self.tags[place], self._phrase(place)
        qualifiers = [self.tags[n] for n in phrase]
        if "linearly" in qualifiers:
            return
        before, part = self._owners_before(phrase, name)
        after = [] if name == "function of" else self._owners_after(phrase, name)
        is_denied = "not" in self._clause(place, -1) or "?" in self.tags
        is_denied |= any(self.words[n].tag == "not" and n > place for n in phrase[-1:])
        sizes = [self._trees(n)[0] for n in phrase if self.tags[n] == "size"]
        details = next((size.args for size in sizes if size.op is Op.MUL), ())
        fact = Fact(name, (), Origin.WORDS, self.sentence.reach, details, is_denied=is_denied)
        if name == "constant" and any(word.text in _HOLDING for word in self.words):
            return
        if name == "orthogonal" and (part == "columns" or len(set(details)) > 1):
            fact = replace(fact, name="orthonormal columns")
        elif part == "columns" or (part and PROPERTIES[name].is_noun):
            return
        owners = tuple(before or after)
        if name == "orthogonal" and "matrix" not in qualifiers and _are_vectors(owners):
            fact = replace(fact, name="perpendicular")
        if fact.name in _RELATIONAL:
            yield from self._related(replace(fact, variables=owners), place, phrase)
            return
        if name == "matrix" and not owners and self.tags[phrase.start - 1] == "for":
            owners = tuple(self._capitals())
        for owner in dict.fromkeys((*owners, *after)):
            member = owner.args[0] if owner.op is Op.SEQUENCE else owner
            is_matrix = "matrix" in qualifiers or is_capital(member.name)
            if member.op is Op.SYMBOL and (is_matrix or not _is_of_matrices(fact.name)):
                yield replace(fact, variables=(member,))

    def quantified_at(self, place: int) -> Iterator[Fact]:
        """ "Any" before symbols, or before a noun that takes in all those of its sentence."""
        phrase = self._phrase(place)
        if self.tags[phrase.stop] in ("word", "solve", "that", "but") or "not" in self._clause(
            place, -1
        ):
            return  # a word that is not understood may narrow it
        owners = [*self._owners_before(phrase, "")[0], *self._owners_after(phrase, "")]
        if self.tags[self.run(phrase.stop, 1)[1]] in ("solve", "that", "but"):
            return
        nouns = {self.tags[n] for n in phrase} & {"matrix", "vector", "variable", "random"}
        if owners:
            yield Fact("any", tuple(owners), Origin.WORDS, self.sentence.reach)
        if nouns and not self._owners_before(phrase, "")[0]:
            yield Fact("any", (), Origin.WORDS, self.sentence.situation)

    def _capitals(self) -> list[Node]:
        """The symbols that "for any matrices" speaks of."""
        statements = (s for n in self.sentence.places for s in self.passages[n].statements)
        members = (m for s in statements for tree in s.trees for m in tree.find(Op.SYMBOL))
        return [member for member in members if is_capital(member.name) and not member.args]

    def _related(self, fact: Fact, place: int, phrase: range) -> Iterator[Fact]:
        """A property that several symbols have together."""
        tags, end = self.tags, phrase.stop
        if fact.name == "function of" or tags[end] == "of":
            end += tags[end] == "of"
            while tags[end] in _QUALIFIERS:
                end += 1
            others = self.run(end, 1)[0]
            if others and fact.variables:
                fact = replace(fact, others=tuple(others))
            elif self.words[place].text == "independence" and others:
                fact = replace(fact, variables=tuple(others))
            elif self.words[end].text not in ("other", "one"):  # "of each other"
                return
        qualifiers = [tags[n] for n in phrase]
        manner = next((word for word in _MANNERS if word in qualifiers), "")
        given = [t for n, tag in enumerate(tags) if tag == "given" for t in self.run(n + 1, 1)[0]]
        if "given" in self._clause(end, 1):
            manner = manner or "conditionally"
        given = [member for member in given if member not in fact.variables]
        fact = replace(fact, manner=manner, given=tuple(given))
        if fact.variables:
            yield fact
        elif fact.name in INDEPENDENCES or fact.name == "dependent":
            yield from self._unnamed(fact, place)

    def _unnamed(self, fact: Fact, place: int) -> Iterator[Fact]:
        """With no symbols: of a sample, of those named last, or as the reason for this step."""
        clause = [*self._clause(place, -1), *self._clause(place, 1)]
        fact = replace(fact, is_denied=fact.is_denied or "not" in clause)
        if fact.name in ("i.i.d.", "Markov chain") or "sample" in clause:
            yield replace(fact, is_of_sample=True)
            return
        if self.recent and ("they" in clause or "variable" in clause):
            yield replace(fact, variables=tuple(self.recent))
        is_lasting = fact.is_denied or fact.name == "dependent"
        yield replace(fact, situation=fact.situation if is_lasting else self.sentence.situation)


def _are_vectors(owners: Sequence[Node]) -> bool:
    return bool(owners) and not any(is_capital(o.name) for o in owners) and (
        len(owners) > 1 or is_bold(owners[0].name)
    )  # fmt: skip


def _is_of_matrices(name: str) -> bool:
    row = PROPERTIES[name]
    return row.kind is PROPERTIES["matrix"].kind and not row.is_noun
