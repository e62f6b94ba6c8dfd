"""A document's sentences, and the situation in which each is said."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.context.lexicon import Word, tagged, without_dots
from derive.documents.model import Block, Formula, Heading, Prose
from derive.documents.words import END_OF_UNIT

_BREAK = re.compile(rf"({END_OF_UNIT}|\n\n|(?<=[.!?])\s+|(?<=[.!?])$|(?<=[。！？]))")
_CLOSING = re.compile(r"[.。](?: |\\\\|\\end\{[\w*]+\}|\\[,;]|\\label\{[^}]*\})*$")
_SENTENCES_HEARD = 3
_CLAUSE_OPENERS = (",", ";", "then", "so", "but", "example", "theorem", "proof")


@dataclass(eq=False)
class Situation:
    """A document, section, example (or exercise), theorem, proof, case or sentence."""

    kind: str
    outer: Situation | None = None

    def holds(self, inner: Situation | None) -> bool:
        """Whether what is stated here is in force in `inner`."""
        while inner is not None and inner is not self:
            inner = inner.outer
        return inner is self

    def enclosing(self, *kinds: str) -> Situation:
        """The innermost situation of one of these kinds, or else the document."""
        found = self
        while found.kind not in kinds and found.outer is not None:
            found = found.outer
        return found


@dataclass(eq=False)
class Sentence:
    """What it states holds in `reach`. Its formulas are judged in `situation`, inside that."""

    start: int  # the place of its first formula, or of its prose if it has none
    words: list[Word]
    opens_paragraph: bool
    situation: Situation = field(init=False)
    reach: Situation = field(init=False)
    previous: Sentence | None = None  # in its paragraph

    @property
    def so_far(self) -> list[Sentence]:
        """Itself, and those before it in its paragraph, as far back as words govern a formula."""
        found = [self]
        while found[-1].previous and len(found) < _SENTENCES_HEARD:
            found.append(found[-1].previous)
        return found

    @property
    def opening(self) -> Sentence:
        """The first sentence of its paragraph."""
        first = self
        while first.previous:
            first = first.previous
        return first

    @property
    def places(self) -> list[int]:
        return [int(word.text) for word in self.words if word.tag == "formula"]

    def around(self, place: int) -> tuple[list[Word], list[Word]]:
        """The words before the formula at `place`, and those after it."""
        for position, word in enumerate(self.words):
            if word.tag == "formula" and word.text == str(place):
                return self.words[:position], self.words[position + 1 :]
        return [], []


def read_sentences(blocks: Sequence[Block], document: Situation) -> list[Sentence]:
    """Every sentence in order. A heading or an assumption is a sentence of no words."""
    sentences: list[Sentence] = []
    tracker = _Tracker(document)
    for part in _split(blocks):
        if part is None:
            tracker.end_unit()
            continue
        if not part.words and isinstance(blocks[part.start], Heading):
            tracker.begin_section()
        part.previous = sentences[-1] if sentences and not part.opens_paragraph else None
        tracker.place(part)
        sentences.append(part)
    return sentences


class _Tracker:
    """Opens and closes situations as the sentences go by."""

    def __init__(self, document: Situation) -> None:
        self.document = document
        self.section = self.unit = self.present = self.last = Situation("section", document)

    def begin_section(self) -> None:
        self.section = self.unit = self.present = self.last = Situation("section", self.document)

    def end_unit(self) -> None:
        self.unit = self.present = self.section

    def place(self, sentence: Sentence) -> None:
        tags = [word.tag for word in sentence.words]
        first = next(iter(tags), "")
        if first == "proof" and (sentence.opens_paragraph or len(tags) == 1):
            # A proof or a solution goes on under the hypotheses of what came just before.
            self.unit = self.present = Situation(first, self.last)
        elif first in ("example", "theorem") and sentence.opens_paragraph:
            self.unit = self.present = Situation(first, self.section)
        elif sentence.opens_paragraph or "in general" in tags:
            self.present = self.unit
        if "in general" not in tags and _opens_a_case(tags):
            self.present = Situation("case", self.unit)
        sentence.situation = Situation("sentence", self.present)
        is_conditional = ("if" in tags and not _opens_a_case(tags)) or "?" in tags
        sentence.reach = sentence.situation if is_conditional else self.present
        if "formula" in tags:
            self.last = sentence.reach


def _opens_a_case(tags: list[str]) -> bool:
    """Whether a supposition comes first, and not as a rider such as "for x > 0"."""
    lead = tags[: tags.index("formula")] if "formula" in tags else tags
    return "case" in lead or any(
        tag == "if" and (place < 2 or lead[place - 1] in _CLAUSE_OPENERS)
        for place, tag in enumerate(lead)
    )


def _split(blocks: Sequence[Block]) -> Iterator[Sentence | None]:
    """The sentences; None where an environment such as an example ends."""
    splitter = _Splitter()
    for place, block in enumerate(blocks):
        if isinstance(block, Formula):
            splitter.add_formula(place, block)
        elif isinstance(block, Prose):
            following = blocks[place + 1] if place + 1 < len(blocks) else None
            splitter.add_prose(place, block, isinstance(following, Formula) and following.display)
        elif isinstance(block, Heading) or block.verb == "assume":
            splitter.close(paragraph=isinstance(block, Heading))
            splitter.found.append(Sentence(place, [], opens_paragraph=False))
    splitter.close()
    return iter(splitter.found)


def _opens_a_proof(text: str) -> bool:
    first = text.lstrip()[:20]
    return first[:1].isupper() and [word.tag for word in tagged(first.lower())][:1] == ["proof"]


class _Splitter:
    def __init__(self) -> None:
        self.found: list[Sentence | None] = []
        self._words: list[Word] = []
        self._start = 0
        self._opens_paragraph = True
        self._after_display = False
        self._is_stopped = False  # the last display ended in a full stop

    def close(self, *, paragraph: bool = False) -> None:
        if self._words:
            self.found.append(Sentence(self._start, self._words, self._opens_paragraph))
            self._words, self._opens_paragraph = [], False
        self._opens_paragraph |= paragraph
        self._after_display = False

    def add_formula(self, place: int, formula: Formula) -> None:
        if self._after_display and self._is_stopped:
            self.close()
        if all(word.tag != "formula" for word in self._words):
            self._start = place
        self._words.append(Word("formula", str(place), formula.display))
        self._after_display = formula.display
        if formula.display:
            self._is_stopped = bool(_CLOSING.search("".join(t.text for t in formula.tokens[-40:])))

    def add_prose(self, place: int, prose: Prose, before_display: bool) -> None:
        text = prose.text.rstrip() if before_display else prose.text
        if self._after_display:
            text = self._leave_display(text)
        elif self._words and self._words[-1].tag == "formula" and _opens_a_proof(text):
            self.close(paragraph=True)
        for piece in _BREAK.split(without_dots(text).lower()):
            if piece == END_OF_UNIT:
                self.close(paragraph=True)
                self.found.append(None)
            elif piece.strip():
                self._start = self._start if self._words else place
                self._words += tagged(piece)
                if piece.rstrip()[-1] in ".!?。！？":
                    self.close()
            elif "\n\n" in piece:
                self.close(paragraph=True)

    def _leave_display(self, text: str) -> str:
        """Blank lines around a display are layout, and a "where" after it still belongs to it."""
        rest = text.lstrip()
        first = next(iter(tagged(rest[:40].lower())), None)
        if first is None:
            return rest
        self._after_display = False
        if first.tag in ("example", "theorem", "proof") and not rest[0].islower():
            self.close(paragraph=True)
        elif first.tag != "where" and (self._is_stopped or rest[0].isupper()):
            self.close()
        return rest
