"""A document's notes as HTML, with a badge over the sign of each step."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markupsafe import Markup

from derive.documents.markdown import FRONT_MATTER
from derive.documents.model import Block, Formula, Heading, Prose, Source
from derive.documents.words import END_OF_UNIT
from derive.reports.mathml import as_source, draw
from derive.reports.records import CheckedDocument
from derive.tex.tokens import Token
from derive.verdicts.records import Step, Verdict

SIGNS = {
    Verdict.PROVED: "∎",
    Verdict.CONFIRMED: "✓",
    Verdict.WRONG: "✗",
    Verdict.DOUBTFUL: "?",
    Verdict.GIVEN: "≔",
    Verdict.UNCHECKED: "–",
}

Marked = tuple[str, Step]  # a step, with the id of the panel that describes it

# Two noncharacters enclose the number of a formula, or of a badge, while the text is converted.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_SLOT = re.compile(f"{_OPEN}([0-9]+){_CLOSE}")
_NO_SLOTS = str.maketrans(dict.fromkeys(_OPEN + _CLOSE, "\ufffd"))


def draw_notes(document: CheckedDocument, steps: Sequence[Marked]) -> Markup:
    # Raw HTML stays text. Images and links would reach outside the page, so they do too.
    markdown = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference", "code"])
    parts = []
    for source in document.sources:
        blocks = [block for block in document.blocks if block.source.cell == source.cell]
        formulas = [block for block in blocks if isinstance(block, Formula)]
        here = sorted((s for s in steps if s[1].cell == source.cell), key=_sign_start)
        text = _as_written(source, formulas) if document.markdown else _as_read(blocks)
        # Splitting leaves the HTML at even places, and the numbers of formulas at odd ones.
        pieces = _SLOT.split(markdown.render("".join(text)))
        pieces[1::2] = [_formula(formulas[int(number)], here) for number in pieces[1::2]]
        parts.extend(pieces)
    return Markup("".join(parts))


def _as_written(source: Source, formulas: Sequence[Formula]) -> Iterator[str]:
    """The source itself, less its front matter, with a slot for each formula."""
    front_matter = FRONT_MATTER.match(source.text)
    offset = front_matter.end() if front_matter else 0
    for number, formula in enumerate(formulas):
        yield _text(source.text[offset : formula.start])
        yield _slot(number)
        offset = max(offset, formula.end)
    yield _text(source.text[offset:])


def _as_read(blocks: Sequence[Block]) -> Iterator[str]:
    """The prose and headings that the reader found, as Markdown, with a slot for each formula."""
    number = 0
    for block in blocks:
        if isinstance(block, Formula):
            yield _slot(number)
            number += 1
        elif isinstance(block, Heading):
            yield f"\n\n{'#' * min(block.level, 6)} {_literal(' '.join(block.text.split()))}\n\n"
        elif isinstance(block, Prose):
            yield _literal(block.text.replace(END_OF_UNIT, ""))


def _text(text: str) -> str:
    return text.translate(_NO_SLOTS)


def _literal(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", _text(text))


def _slot(number: int) -> str:
    return f"{_OPEN}{number}{_CLOSE}"


def _sign_start(marked: Marked) -> int:
    return marked[1].sign_span[0]


def _formula(formula: Formula, steps: Sequence[Marked]) -> Markup:
    first, last = (bisect_left(steps, at, key=_sign_start) for at in (formula.start, formula.end))
    own = steps[first:last]
    badges = {_slot(number): _badge(*marked) for number, marked in enumerate(own)}
    drawn = draw(_with_slots(formula.tokens, own), formula.display, badges)
    drawn = drawn or as_source(formula.source.text[formula.start : formula.end])
    unplaced = Markup().join(badge for badge in badges.values() if badge not in drawn)
    kind = "formula display" if formula.display else "formula"
    return Markup('<span class="{}">{}{}</span>').format(kind, drawn, unplaced)


def _with_slots(tokens: Sequence[Token], steps: Sequence[Marked]) -> str:
    """The formula's TeX, with a slot set over each sign that is a single token."""
    signs = {step.sign_span: number for number, (_, step) in enumerate(steps)}
    words = [_text(token.text) for token in tokens]
    relations = {step.relation for _, step in steps}
    ranges = Counter((token.start, token.end) for token in tokens)  # a macro's tokens share one
    for index, token in enumerate(tokens):
        is_whole_sign = (token.start, token.end) in signs and ranges[token.start, token.end] == 1
        if not is_whole_sign and token.text not in relations:
            continue
        for (start, end), number in signs.items():
            if start <= token.start < end:
                words[index] = rf"\overset{{\text{{{_slot(number)}}}}}{{{words[index]}}}"
                del signs[start, end]
                break
    # A control word must not run into the letter after it.
    return "".join(word + " " * (word[0] == "\\" and word[-1].isalpha()) for word in words)


def _badge(panel: str, step: Step) -> Markup:
    return Markup(
        '<button class="badge {0}" data-verdict="{0}" popovertarget="{1}" title="{0}" '
        'aria-label="{0} step at line {2}">{3}</button>'
    ).format(step.verdict, panel, step.line, SIGNS[step.verdict])
