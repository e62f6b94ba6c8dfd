"""Markdown in its dialects: GitHub, Jekyll, MyST, Quarto, R Markdown and notebook cells."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property

from derive.documents import delimiters
from derive.documents.collector import UNCLOSED, Sheet
from derive.documents.delimiters import BLANK_LINE, MATH_ENVIRONMENT, Closers, environment_edge
from derive.documents.preamble import DEFINER, TextCommands
from derive.documents.words import unit_edge

FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=[^\n]*:|#|---)((?s:.*?))^(?:---|\.\.\.)[ \t]*$", re.MULTILINE
)

_BARE_ENVIRONMENT = rf"{MATH_ENVIRONMENT}|aligned|gathered|split"
_TEX_MARKS = {
    "environment": rf"\\begin\s*\{{(?P<name>{_BARE_ENVIRONMENT})\}}",
    "bracket": r"\\?\\[\[(]",
    "definition": DEFINER,
    "escape": r"\\[^A-Za-z\n]",
    "display": r"\$\$",
    "inline": r"\$",
}
_MARKDOWN_MARKS = {
    "fence": r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?"
    r"(?P<rail>`{3,}+(?![^\n]*`)|~{3,}+|:{3,}+)(?P<info>[^\n]*)",
    "heading": r"^ {0,3}(?P<hashes>#{1,6})[ \t]+(?P<title>[^\n]*)",
    "underlined": r"^(?P<line>[^\W\d][^\n$]{0,200})\n(?P<rule>={3,}|-{3,})[ \t]*$",
    "remark": r"^%(?: |derive:)[^\n]*",
    "indented": r"(?:\A|(?<=\n\n))(?: {4}|\t)",
    "comment": r"<!--",
    "verbatim": r"<(?P<tag>pre|code|script|style)(?=[\s>])[^<>]{0,500}>",
    "liquid": r"\{%-?\s*(?P<liquid_name>\w+)(?:[^%]|%(?!\})){0,2000}+%\}",
    "shortcode": r"\{\{<[^<>]{0,500}>\}\}",
    "role": r"(?:\{(?P<myst>[\w:]{1,20})\}|:(?P<rest>\w{1,20}):)`(?P<content>[^`]{1,2000})`",
    "github": r"\$`(?P<quoted>[^`]{1,2000})`\$",
    "code": r"`+",
    "address": r"\]\((?:https?:|/|\.)[^\s()]{0,500}\)",
    **_TEX_MARKS,
}

_PROSE_DIRECTIVES = re.compile(
    r"prf:.*|admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning"
    r"|(?:exercise|solution)(?:-start|-end)?|dropdown|toggle|margin|sidebar|topic|epigraph|card"
    r"|tab-set|tab-item|grid.*|figure|table|list-table|div|container|only|block2?|asis|=latex"
    r"|=tex|theorem|lemma|corollary|proposition|conjecture|definition|example|proof|remark"
)
_UNIT = re.compile(r"(?:prf:|[#.])?([a-z]+)")
_CODE_DIRECTIVES = re.compile(r"code.*|sourcecode|literalinclude|raw|mermaid|eval-rst")
_DIRECTIVE = re.compile(r"\s*\{([^\s,{}]+)[^{}]*\}[ \t]*")
_OPTIONS = re.compile(r"(?:\n[ \t>]*:[\w-]+:[^\n]*)+|\n[ \t]*---\n(?:[^\n]*\n){0,20}?[ \t]*---")
_OPTION_LABEL = re.compile(r"(?:label|name):[ \t]*(\S+)")
_LABEL = re.compile(
    r"[ \t]*\{#([\w:.-]+)[^{}\n]{0,200}\}|[ \t]*\(([\w:.-]+)\)(?=[ \t]*(?:\n|\Z))"
    r"|\s{0,8}:eqlabel:`([^`\n]+)`"
)
_HEADING_END = re.compile(r"\s(?:#+|\{[#.-][^{}]*\})\s*$")
_LINE_OPENING = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")
_ANY_WORD = re.compile(r"\w")
_INDENTED_PROSE = re.compile(
    r"^(?:!!!|\?\?\?\+?|===|:) .*\n(?:(?: {4}|\t).*\n?|[ \t]*\n)*", re.MULTILINE
)
_SIGN_OF_TEX = re.compile(r"[\\=^_<>+]")
_LINE_REACH = 2000  # how far along a line to look, so that one huge line is still read quickly


class TexInText:
    r"""Finds `$`, `$$`, `\(`, `\[` and bare environments in text, as MathJax does."""

    marks = _TEX_MARKS

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.text = sheet.text
        self.closers = Closers(self.text, comments=False)
        self._commands = TextCommands(self.text, sheet.collector.macros, sheet.problem)
        self._pattern = re.compile(
            "|".join(f"(?P<{name}>{mark})" for name, mark in self.marks.items()), re.MULTILINE
        )

    def scan(self, position: int = 0, end: int | None = None) -> int:
        """Read what opens between `position` and `end`, and say where the last of it closes."""
        end = len(self.text) if end is None else end
        while mark := self._pattern.search(self.text, position, end):
            read: Callable[[re.Match[str]], int | None] = getattr(self, f"_{mark.lastgroup}")
            position = read(mark) or mark.end()
        return position

    def _escape(self, mark: re.Match[str]) -> None:
        """An escaped sign opens nothing."""

    def _definition(self, mark: re.Match[str]) -> int:
        end = self._commands.define(mark)
        self.sheet.skip(mark.start(), end)
        return end

    def _environment(self, mark: re.Match[str]) -> int | None:
        name = mark["name"]
        again = None if name in ("aligned", "gathered") else environment_edge("begin", name)
        closer = self._end_of_environment(name, mark.end(), again)
        if not closer:
            return self._unclosed(mark)
        return self._add(mark.start(), closer.end(), (mark.start(), closer.end()), name != "math")

    def _end_of_environment(self, name: str, start: int, again: str | None) -> re.Match[str] | None:
        if again:
            return self.closers.find(environment_edge("end", name), start, again)
        level = 1
        while edge := self.closers.find(environment_edge("(?:begin|end)", name), start):
            level += 1 if edge[0].startswith(r"\begin") else -1
            if not 0 < level < 10:
                return None if level else edge
            start = edge.end()
        return None

    def _bracket(self, mark: re.Match[str]) -> int | None:
        display = mark[0][-1] == "["
        closing = re.escape(mark[0][:-1] + ("]" if display else ")"))
        stop = re.escape(mark[0]) + ("" if display else f"|{BLANK_LINE}")
        closer = self.closers.find(closing, mark.end(), rf"(?!\\\\\[\d){stop}")
        if not closer or (display and delimiters.runs_into_prose(self.text, mark.end(), closer)):
            opening = self.text[mark.end() : mark.end() + 200].lstrip().partition("\n")[0]
            return self._unclosed(mark) if "=" in opening else None
        inside = self.text[mark.end() : closer.start()]
        if display and "\n" not in inside and not _SIGN_OF_TEX.search(inside):
            return None  # escaped brackets, as around a citation
        return self._add(mark.start(), closer.end(), (mark.end(), closer.start()), display)

    def _display(self, mark: re.Match[str]) -> int | None:
        closer = self.closers.find(r"\$\$", mark.end())
        if not closer or delimiters.runs_into_prose(self.text, mark.end(), closer):
            return self._unclosed(mark)
        inside = mark.end(), closer.start()
        return self._add(mark.start(), closer.end(), inside, self._stands_alone(mark, closer))

    def _inline(self, mark: re.Match[str]) -> int | None:
        closer = delimiters.closing_dollar(self.text, mark.end())
        if closer and delimiters.is_inline_formula(self.text, mark.start(), closer.start()):
            return self._add(mark.start(), closer.end(), (mark.end(), closer.start()), False)
        return self._unclosed(mark) if delimiters.looks_unclosed(self.text, mark.end()) else None

    def _unclosed(self, mark: re.Match[str]) -> int:
        self.sheet.problem(mark.start(), UNCLOSED)
        self.sheet.skip(*mark.span())
        return mark.end()

    def _add(self, start: int, end: int, inside: tuple[int, int], display: bool) -> int:
        self.sheet.formula(start, end, inside, display=display)
        return end

    def _stands_alone(self, opener: re.Match[str], closer: re.Match[str]) -> bool:
        return True


class Markdown(TexInText):
    """Adds headings, comments and code, within which a dollar sign means nothing."""

    marks = _MARKDOWN_MARKS

    def __init__(self, sheet: Sheet, include: Callable[[str], None] = lambda name: None) -> None:
        super().__init__(sheet)
        self._include = include
        self._open_rails: list[
            tuple[str, str]
        ] = []  # each with what it holds  # the fences of directives that hold prose

    def read(self) -> None:
        front_matter = FRONT_MATTER.match(self.text)
        start = front_matter.end() if front_matter else 0
        self.sheet.skip(0, start, "")
        self.scan(start)
        self.sheet.finish()

    def _fence(self, mark: re.Match[str]) -> int | None:
        rail, info = mark["rail"], mark["info"].strip()
        directive = _DIRECTIVE.match(mark["info"])
        name, gap = directive[1] if directive else "", "\n\n"
        if not info and self._open_rails and rail.startswith(self._open_rails[-1][0]):
            gap = unit_edge(self._open_rails.pop()[1], opens=False) or gap
        elif "math" in (name, info):
            return self._fenced_formula(mark)
        elif _CODE_DIRECTIVES.fullmatch(name) or not (
            rail[0] == ":" or _PROSE_DIRECTIVES.fullmatch(name)
        ):
            end = self._closing_rail(mark)[1]
            self.sheet.skip(mark.start(), end, "\n\n")
            return end
        elif info:
            unit = _UNIT.match(name or info)
            self._open_rails.append((rail, unit[1] if unit else ""))
            gap = unit_edge(self._open_rails[-1][1], opens=True) or gap
            titled = directive and directive.end() < len(mark["info"])
            options = None if titled else _OPTIONS.match(self.text, mark.end())
            end = mark.start("info") + directive.end() if directive else mark.end()
            self.sheet.skip(mark.start(), options.end() if options else end, gap)
            return options.end() if options else end
        self.sheet.skip(*mark.span(), gap)
        return None

    def _closing_rail(self, mark: re.Match[str]) -> tuple[int, int]:
        rail = mark["rail"]
        closing = re.compile(rf"\n[ \t>]*+{rail}{rail[0]}*[ \t]*$", re.MULTILINE)
        if closer := closing.search(self.text, mark.end()):
            return closer.span()
        self.sheet.problem(mark.start(), "the fenced block is never closed")
        return len(self.text), len(self.text)

    def _fenced_formula(self, mark: re.Match[str]) -> int:
        stop, end = self._closing_rail(mark)
        on_the_fence = mark["info"].strip().removeprefix("{math}").removeprefix("math").strip()
        start = mark.end() - len(mark["info"].split("}", 1)[-1]) if on_the_fence else mark.end()
        options = _OPTIONS.match(self.text, start, stop)
        label = _OPTION_LABEL.search(options[0]) if options else None
        self.sheet.formula(
            mark.start("rail"),
            end,
            (options.end() if options else start, stop),
            display=True,
            label=label[1] if label else None,
            quotes=self.text.count(">", mark.start(), mark.start("rail")),
        )
        return end

    def _heading(self, mark: re.Match[str]) -> int:
        title = _HEADING_END.sub("", mark["title"].rstrip()[:_LINE_REACH]).partition("<!--")[0]
        self.sheet.heading(*mark.span(), title, len(mark["hashes"]))
        return mark.start("title")

    def _underlined(self, mark: re.Match[str]) -> None:
        self.sheet.heading(*mark.span(), mark["line"], 1 if mark["rule"][0] == "=" else 2)

    def _remark(self, mark: re.Match[str]) -> None:
        self.sheet.comment(*mark.span(), (mark.start() + 1, mark.end()))

    def _indented(self, mark: re.Match[str]) -> int:
        starts, ends = self._indented_code
        index = bisect_right(starts, mark.start()) - 1
        if index < 0 or ends[index] <= mark.start():
            return mark.end()
        self.sheet.skip(mark.start(), ends[index], "\n\n")
        return ends[index]

    @cached_property
    def _indented_code(self) -> tuple[list[int], list[int]]:
        """Indentation is code only outside lists, which takes a Markdown parser to tell."""
        from markdown_it import MarkdownIt

        text = _INDENTED_PROSE.sub(lambda block: "\n" * block[0].count("\n"), self.text)
        parsed = MarkdownIt("commonmark").disable("inline").parse(text)
        spans = [token.map for token in parsed if token.type == "code_block" and token.map]
        offset = self.sheet.source.offset
        return [offset(first + 1) for first, _ in spans], [offset(end + 1) for _, end in spans]

    def _comment(self, mark: re.Match[str]) -> int | None:
        closer = self.closers.find("-->", mark.end())
        if closer:
            self.sheet.comment(mark.start(), closer.end(), (mark.end(), closer.start()))
        return closer.end() if closer else None

    def _verbatim(self, mark: re.Match[str]) -> int | None:
        closer = self.closers.find(f"</{mark['tag']}>", mark.end())
        if not closer:
            return None
        if "math/tex" in mark[0]:
            inside = mark.end(), closer.start()
            return self._add(mark.start(), closer.end(), inside, "display" in mark[0])
        if mark["tag"] == "script":
            from derive.documents.mathjax import macros_in_script

            self.sheet.collector.macros |= macros_in_script(self.text[mark.end() : closer.start()])
        self.sheet.skip(mark.start(), closer.end())
        return closer.end()

    def _liquid(self, mark: re.Match[str]) -> int | None:
        name = mark["liquid_name"]
        if name not in ("math", "m", "katex", "highlight", "comment"):
            if "$" in mark[0]:  # a caption or a side note
                self.sheet.skip(mark.start(), mark.end("liquid_name"))
                return mark.end("liquid_name")
            self.sheet.skip(*mark.span())
            return None
        closer = self.closers.find(rf"\{{%-?\s*(?:end{name}|em)\s*-?%\}}", mark.end())
        if name in ("highlight", "comment"):
            self.sheet.skip(mark.start(), (closer or mark).end(), "\n\n")
            return (closer or mark).end()
        if not closer:
            return self._unclosed(mark)
        display = name == "math" or "display" in mark[0]
        return self._add(mark.start(), closer.end(), (mark.end(), closer.start()), display)

    def _shortcode(self, mark: re.Match[str]) -> None:
        match mark[0][3:-3].split():
            case ["include", name]:
                self._include(name.strip("\"'"))
        self.sheet.skip(*mark.span())

    def _role(self, mark: re.Match[str]) -> None:
        name = mark["myst"] or mark["rest"]
        if name == "math":
            self._add(*mark.span(), mark.span("content"), False)
        elif name not in ("eq", "eqref", "ref", "numref"):
            self.sheet.skip(*mark.span())

    def _github(self, mark: re.Match[str]) -> None:
        self._add(*mark.span(), mark.span("quoted"), False)

    def _code(self, mark: re.Match[str]) -> int | None:
        stops = re.compile(rf"(?<!`){mark[0]}(?!`)|{BLANK_LINE}|\n[ \t]*(?:\$\$|```)")
        closer = stops.search(self.text, mark.end(), mark.end() + _LINE_REACH)
        if not closer or closer[0] != mark[0]:
            return None
        self.sheet.skip(mark.start(), closer.end())
        return closer.end()

    def _address(self, mark: re.Match[str]) -> None:
        """A link's address may hold a dollar sign."""

    def _add(self, start: int, end: int, inside: tuple[int, int], display: bool) -> int:
        label = _LABEL.match(self.text, end) if display else None
        end = label.end() if label else end
        name = label[label.lastindex or 0] if label else None
        quotes = 0
        if self.text.find("\n", *inside) >= 0:
            opening = _LINE_OPENING.match(self._line_before(start))
            closing = self._line_before(inside[1])
            quotes = opening[0].count(">") if opening else 0
            quotes = quotes or (0 if closing.strip(" \t>") else closing.count(">"))
        self.sheet.formula(start, end, inside, display=display, label=name, quotes=quotes)
        return end

    def _stands_alone(self, opener: re.Match[str], closer: re.Match[str]) -> bool:
        inside = self.text[opener.end() : closer.start()]
        if "\n" in inside or r"\begin{align" in inside or r"\tag" in inside:
            return True
        label = _LABEL.match(self.text, closer.end())
        end = (label or closer).end()
        before = _LINE_OPENING.sub("", self._line_before(opener.start()), count=1)
        after = self.text[end : end + _LINE_REACH].partition("\n")[0].partition("<!--")[0]
        return not _ANY_WORD.search(before + after)

    def _line_before(self, offset: int) -> str:
        return self.text[max(0, offset - _LINE_REACH) : offset].rpartition("\n")[2]


class PlainText(Markdown):
    """In plain text, indentation sets a formula off; it does not make code."""

    def _indented(self, mark: re.Match[str]) -> int:
        return mark.end()
