"""A saved web page: the TeX that KaTeX, MathJax and MathML keep, and TeX not yet rendered."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html.parser import HTMLParser

from derive.documents.collector import Collector, Sheet
from derive.documents.markdown import TexInText
from derive.documents.mathjax import macros_in_script
from derive.documents.model import Source
from derive.documents.words import web_words
from derive.tex.tokens import word_set

_BLANK = "\u200b"  # takes the place of markup, and vanishes from formulas and prose alike
_CODE = frozenset({"pre", "code", "kbd", "samp", "textarea"})
_UNSEEN = frozenset({"script", "style", "title", "svg", "template", "noscript", "nav", "button"})
_PARAGRAPHS = word_set(
    "p div li tr table ul ol dl dt dd blockquote section article figure figcaption hr pre"
)
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_RENDERED = re.compile(r"katex(?:-display)?|MathJax\w*|mjx-chtml|mwe-math-element|ztext-math")
_TEX_IMAGE = re.compile(r"\b(?:math|latex|tex)\b")
_TEX_ATTRIBUTE = re.compile(
    r"""\s(?:alttext|data-latex|data-tex|data-math|alt)\s*=\s*(["'])(.*?)\1""", re.DOTALL
)
_WRAPPED = re.compile(
    r"\s*(?:\{\\(?:display|text)style\b(.*)\}|\\\[(.*)\\\]|\\\((.*)\\\)|\$\$?(.*?)\$?\$"
    r"|% <!\[CDATA\[(.*)%\]\]>)\s*",
    re.DOTALL,
)


@dataclass
class _Element:
    """An element whose content is not prose, from its start tag on."""

    tag: str
    start: int
    inner: int
    is_math: bool = False
    display: bool = False
    tex: tuple[int, int] | None = None
    depth: int = 1


@dataclass(frozen=True)
class _Found:
    start: int
    end: int  # where the search for unrendered TeX goes on
    add: Callable[[Sheet], None]


def read_web_page(text: str, collector: Collector) -> None:
    page = _Page(Source(text), collector)
    page.feed(text)  # and no close(), which takes quadratic time over tags that never end
    sheet = Sheet(collector, page.source, web_words, web=True, text=page.masked())
    unrendered, position = TexInText(sheet), 0
    for found in sorted(page.found, key=lambda found: found.start):
        position = unrendered.scan(position, found.start)
        if position <= found.start:
            found.add(sheet)
            position = found.end
    unrendered.scan(position)
    sheet.finish()
    if "<" in page.rawdata or page.is_inside_an_element():
        sheet.problem(len(text), "a tag is never closed, so the end of the page is not read")
    if page.without_tex:
        count = len(page.without_tex)
        sheet.problem(
            page.without_tex[0],
            f"the page keeps no TeX for {count} of its formulas, so they are not checked; "
            "save it as 'HTML only', or give its source",
        )


class _Page(HTMLParser):
    """Sorts a page into the text that a reader sees, and formulas, headings and comments."""

    def __init__(self, source: Source, collector: Collector) -> None:
        super().__init__(convert_charrefs=False)
        self.source = source
        self.found: list[_Found] = []
        self.without_tex: list[int] = []
        self._collector = collector
        self._kept: list[tuple[int, int, str | None]] = []  # ranges, and what stands for them
        self._element: _Element | None = None
        self._annotation: int | None = None
        self._heading: tuple[int, int] | None = None
        self._awaiting_script = False

    def is_inside_an_element(self) -> bool:
        return self._element is not None

    def masked(self) -> str:
        """The page with all but its visible text and its TeX blanked, at the same offsets."""
        text, pieces, position = self.source.text, [], 0
        for start, end, stand_in in sorted(self._kept, key=lambda kept: kept[0]):
            if start >= position:
                pieces += [_BLANK * (start - position), stand_in or text[start:end]]
                position = end
        return "".join([*pieces, _BLANK * (len(text) - position)])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start, written = self._here(), self.get_starttag_text() or ""
        values = {name: value or "" for name, value in attrs}
        classes = values.get("class", "")
        if self._element:
            self._element.depth += tag == self._element.tag
        elif element := _opened(tag, values, start, start + len(written)):
            self._element = element
        elif tag in _HEADINGS:
            self._heading = start, len(self._kept)
        else:
            self._mark_break(tag, start)
        element = self._element
        if not (element and element.is_math):
            return
        element.display |= values.get("display") in ("block", "true") or bool(
            re.search(r"(?:-|_|mode=)display\b", f"{classes} {values.get('type')}", re.IGNORECASE)
        )
        if tag == "annotation" and "tex" in values.get("encoding", "").lower():
            self._annotation = start + len(written)
        elif element.tex is None and (attribute := _TEX_ATTRIBUTE.search(written)):
            element.tex = start + attribute.start(2), start + attribute.end(2)
        if element.tag == "img":
            self._close(element, element.inner)

    def handle_endtag(self, tag: str) -> None:
        here, element = self._here(), self._element
        end = self.source.text.find(">", here) + 1 or here
        if element is None:
            if tag in _HEADINGS and self._heading:
                self._close_heading(*self._heading, end, int(tag[1]))
            self._mark_break(tag, here)
            return
        if tag == "annotation" and self._annotation:
            element.tex, self._annotation = (self._annotation, here), None
        element.depth -= tag == element.tag
        if not element.depth:
            if tag == "script" and element.is_math:
                element.tex = element.inner, here
            elif tag == "script":
                self._collector.macros |= macros_in_script(self.source.text[element.inner : here])
            self._close(element, end)

    def handle_data(self, data: str) -> None:
        self._keep(len(data))

    def handle_entityref(self, name: str) -> None:
        self._keep(len(name) + 1 + self.source.text.startswith(";", self._here() + len(name) + 1))

    def handle_charref(self, name: str) -> None:
        self.handle_entityref("#" + name)

    def handle_comment(self, data: str) -> None:
        if self._element is None and data.lstrip().startswith("derive:"):
            start = self._here()
            inside = start + 4, start + 4 + len(data)
            end = min(inside[1] + 3, len(self.source.text))
            self._kept.append((*inside, None))
            add = partial(Sheet.comment, start=start, end=end, inside=inside)
            self.found.append(_Found(start, end, add))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Pass over `<![..>` as a browser does; the inherited method raises on most of them."""
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1

    def _here(self) -> int:
        line, column = self.getpos()
        return self.source.offset(line) + column

    def _keep(self, length: int) -> None:
        if self._element is None:
            self._kept.append((self._here(), self._here() + length, None))

    def _mark_break(self, tag: str, start: int) -> None:
        gap = "\n\n" if tag in _PARAGRAPHS else " " if tag in ("br", "td", "th") else ""
        if gap:
            self._kept.append((start, start + len(gap), gap))

    def _close_heading(self, start: int, first: int, end: int, level: int) -> None:
        title = "".join(gap or self.source.text[a:b] for a, b, gap in self._kept[first:])
        add = partial(Sheet.heading, start=start, end=end, title=title.strip("¶# "), level=level)
        self.found.append(_Found(start, start, add))
        self._heading = None

    def _close(self, element: _Element, end: int) -> None:
        self._element = self._annotation = None
        if not element.is_math:
            return
        if element.tex is None:
            if not self._awaiting_script:
                self.without_tex.append(element.start)
            # MathJax 2 puts a preview and a picture before the script that holds the TeX.
            self._awaiting_script = "MathJax" in self.source.text[element.start : element.inner]
            self._awaiting_script &= element.tag != "mjx-container"
            return
        if self._awaiting_script:
            self.without_tex.pop()
            self._awaiting_script = False
        wrapped = _WRAPPED.fullmatch(self.source.text, *element.tex)
        inside = wrapped.span(wrapped.lastindex or 0) if wrapped else element.tex
        self._kept.append((*inside, None))
        add = partial(
            Sheet.formula, start=element.start, end=end, inside=inside, display=element.display
        )
        self.found.append(_Found(element.start, end, add))


def _opened(tag: str, values: dict[str, str], start: int, inner: int) -> _Element | None:
    classes = values.get("class", "")
    is_math = (
        tag in ("math", "mjx-container")
        or (tag == "script" and values.get("type", "").startswith("math/tex"))
        or (tag == "img" and bool(_TEX_IMAGE.search(classes)))
        or (tag in ("span", "div") and any(map(_RENDERED.fullmatch, classes.split())))
    )
    if is_math or tag in _CODE or tag in _UNSEEN:
        return _Element(tag, start, inner, is_math)
    return None
