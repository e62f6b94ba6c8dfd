"""LaTeX source: its formulas, sections and comments."""

import re
from functools import partial

from derive.documents.collector import UNCLOSED, Collector, Sheet
from derive.documents.delimiters import (
    BLANK_LINE,
    MATH_ENVIRONMENT,
    Closers,
    closing_dollar,
    environment_edge,
)
from derive.documents.inputs import INPUT, Inputs, Unread
from derive.documents.model import Source
from derive.documents.preamble import DEFINER, TextCommands
from derive.documents.words import latex_words
from derive.tex.macros import substitute
from derive.tex.macros_model import Macro, Parameter, spelled

_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_VERBATIM = r"[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|tikzpicture|pycode"
_COMMON_MARKS = {
    "comment": r"%+(?P<remark>[^\n]*)(?:\n(?![ \t]*\n))?",
    "verb": r"\\(?:verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?(?!\{))(?P<bar>[^A-Za-z\s])"
    r"[^\n]{0,500}?(?P=bar)|\\(?:url|href|lstinline|mintinline\{\w+\})\{[^{}\n]{0,500}\}",
    "verbatim": rf"\\begin\s*\{{(?P<code>{_VERBATIM})\}}",
    "disabled": r"\\iffalse(?![A-Za-z])",
    "stop": r"\\end\s*\{document\}|^\\endinput(?![A-Za-z])",
    "definition": DEFINER,
    "input": INPUT,
    "edge": r"\\(?P<side>begin|end)(?:\s*\{(?P<name>[^{}\n]{1,60})\}|group(?![A-Za-z]))",
}
_MATH_MARKS = {
    "opener": r"\$\$?|\\[\[(]",
    "heading": rf"\\(?P<level>{'|'.join(_LEVELS)})\*?(?=\s*[\[{{])",
}
_LAST_MARKS = {"command": r"\\[A-Za-z]+", "escape": r"\\."}

_CLOSING = {"$": r"\$", "$$": r"\$\$", r"\[": r"\\\]", r"\(": r"\\\)"}
_MATH_ENVIRONMENT = re.compile(MATH_ENVIRONMENT)
_OPENS = re.compile(rf"\\begin\{{(?:{MATH_ENVIRONMENT})\}}|(?<!\\)\\\[|\$\$")
_CLOSES = re.compile(rf"\\end\{{(?:{MATH_ENVIRONMENT})\}}|(?<!\\)\\\]|\$\$")
_INPUT = re.compile(INPUT)
_INPUT_WORDS = frozenset({r"\input", r"\include", r"\subfile", r"\import", r"\subimport"})
_ENSUREMATH = Macro((0,), (Parameter(),))
_TITLE = Macro((1,), (Parameter("optional"), Parameter()))
_CONDITIONAL = re.compile(r"\\(?:(?P<opens>if(?!f\b|thenelse)[A-Za-z@]*)|fi|else)\b|\\.|%[^\n]*")
_INLINE_STOPS = re.compile(rf"\\.|%[^\n]*|[{{}}$]|{BLANK_LINE}")
_PARAGRAPH_END = rf"{BLANK_LINE}\n[ \t]*[A-Za-z]{{2,}}[ ,][A-Za-z ]{{3}}"


def _pattern(marks: dict[str, str]) -> re.Pattern[str]:
    alternatives = "|".join(f"(?P<{name}>{mark})" for name, mark in marks.items())
    return re.compile(rf"(?=[\\%$])(?:{alternatives})", re.MULTILINE)


class MacroScanner:
    """Follows a TeX file for its definitions and its inputs alone."""

    marks = _COMMON_MARKS | _LAST_MARKS

    def __init__(self, text: str, inputs: Inputs) -> None:
        self.text = text
        self.inputs = inputs
        self.macros = inputs.macros
        self.closers = Closers(text, comments=True)
        self._verbatim_closers = Closers(text, comments=False)
        self._commands = TextCommands(text, self.macros, self._problem)
        self._scopes: list[tuple[str | None, dict[str, Macro] | None]] = []

    def scan(self) -> None:
        pattern, position = _pattern(self.marks), 0
        while mark := pattern.search(self.text, position):
            position = getattr(self, f"_{mark.lastgroup}")(mark) or mark.end()

    def _problem(self, offset: int, message: str) -> None:
        """A file's faults are reported when it is checked itself."""

    def _skip(self, start: int, end: int) -> int:
        return end

    def _comment(self, mark: re.Match[str]) -> None:
        if switched_off := _INPUT.match(mark["remark"].lstrip()):
            self.inputs.note_switched_off(switched_off)

    def _verb(self, mark: re.Match[str]) -> int:
        return self._skip(*mark.span())

    def _verbatim(self, mark: re.Match[str]) -> int:
        closer = self._verbatim_closers.find(environment_edge("end", mark["code"]), mark.end())
        if not closer:
            self._problem(mark.start(), f"the {mark['code']} environment is never closed")
        return self._skip(mark.start(), closer.end() if closer else len(self.text))

    def _disabled(self, mark: re.Match[str]) -> int:
        level = 0
        for word in _CONDITIONAL.finditer(self.text, mark.end()):
            if word[0] in (r"\fi", r"\else") and not level:
                return self._skip(mark.start(), word.end())
            level += bool(word["opens"]) - (word[0] == r"\fi")
        self._problem(mark.start(), r"this \iffalse has no \fi")
        return self._skip(mark.start(), len(self.text))

    def _stop(self, mark: re.Match[str]) -> int:
        return self._skip(mark.start(), len(self.text))

    def _definition(self, mark: re.Match[str]) -> int:
        is_global = mark[0] in (r"\gdef", r"\xdef") or self.text.endswith(
            r"\global", 0, mark.start()
        )
        if self._scopes and self._scopes[-1][1] is None:
            self._scopes[-1] = (self._scopes[-1][0], dict(self.macros))
        before = dict(self.macros) if is_global and self._scopes else None
        end = self._commands.define(mark)
        if before is not None:
            made = {name: m for name, m in self.macros.items() if before.get(name) is not m}
            for _, saved in self._scopes:
                if saved is not None:
                    saved.update(made)
        return self._skip(mark.start(), end)

    def _input(self, mark: re.Match[str]) -> int:
        self._follow(mark, mark.start())
        return self._skip(*mark.span())

    def _follow(self, command: re.Match[str], offset: int) -> None:
        try:
            self.inputs.follow(command, lambda text: MacroScanner(text, self.inputs).scan())
        except Unread as reason:
            self._problem(offset, str(reason))

    def _edge(self, mark: re.Match[str]) -> int | None:
        """A redefinition made inside an environment ends with it."""
        if mark["side"] == "begin":
            if mark["name"] != "document":
                self._scopes.append((mark["name"], None))
        elif self._scopes and self._scopes[-1][0] == mark["name"]:
            self.macros |= self._scopes.pop()[1] or {}
        return None

    def _command(self, mark: re.Match[str]) -> int | None:
        macro = self.macros.get(mark[0])
        if not (macro and any(str(word) in _INPUT_WORDS for word in macro.body)):
            return None
        tex, end = self._call(macro, mark)
        for command in _INPUT.finditer(tex):
            self._follow(command, mark.start())
        return self._skip(mark.start(), end)

    def _call(self, macro: Macro, mark: re.Match[str]) -> tuple[str, int]:
        """What one call of `macro` stands for, and where it ends; nothing, if it is broken."""
        tex, end = self._commands.read(
            mark, lambda stream: spelled(substitute(macro(stream), 0, 0))
        )
        return tex or "", end

    def _escape(self, mark: re.Match[str]) -> None:
        """An escaped sign opens nothing."""


class Latex(MacroScanner):
    """Reads the document itself."""

    marks = _COMMON_MARKS | _MATH_MARKS | _LAST_MARKS

    def __init__(self, text: str, inputs: Inputs, collector: Collector) -> None:
        self.sheet = Sheet(collector, Source(text), partial(latex_words, inputs.macros), web=False)
        super().__init__(text, inputs)
        begins = self.closers.find(r"\\begin\s*\{document\}", 0)
        self._body_start = begins.end() if begins else 0
        self._closing_macros: tuple[int, str] = (-1, "")

    def read(self) -> None:
        self.sheet.skip(0, self._body_start, "")
        self.scan()
        self.sheet.finish()

    def _problem(self, offset: int, message: str) -> None:
        self.sheet.problem(offset, message)

    def _skip(self, start: int, end: int) -> int:
        self.sheet.skip(start, end)
        return end

    def _comment(self, mark: re.Match[str]) -> None:
        self.sheet.comment(*mark.span(), mark.span("remark"))

    def _follow(self, command: re.Match[str], offset: int) -> None:
        super()._follow(command, offset)
        while self.inputs.refusals:
            self._problem(offset, self.inputs.refusals.popitem()[1])

    def _heading(self, mark: re.Match[str]) -> None:
        title, end = self._call(_TITLE, mark) if mark.start() >= self._body_start else ("", 0)
        if title:
            self.sheet.heading(mark.start(), end, title, max(_LEVELS.index(mark["level"]), 1))

    def _opener(self, mark: re.Match[str]) -> int | None:
        if mark.start() < self._body_start:
            return None
        if mark[0] == "$":
            closer = closing_dollar(self.text, mark.end(), _INLINE_STOPS)
        else:
            again = _PARAGRAPH_END + ("" if mark[0] == "$$" else "|" + re.escape(mark[0]))
            closer = self.closers.find(_CLOSING[mark[0]], mark.end(), again)
        if not closer:
            self._problem(mark.start(), UNCLOSED)
            return self._skip(*mark.span())
        inside = mark.end(), closer.start()
        self.sheet.formula(mark.start(), closer.end(), inside, display=mark[0] in ("$$", r"\["))
        return closer.end()

    def _edge(self, mark: re.Match[str]) -> int | None:
        name = mark["name"]
        if mark["side"] == "begin" and name and mark.start() >= self._body_start:
            macro = self.macros.get(rf"\begin{{{name}}}")
            if _MATH_ENVIRONMENT.fullmatch(name) or (macro and _leaves_open(_spelling(macro))):
                closing = environment_edge("end", name) + self._macros_that_close()
                return self._whole(mark, closing, environment_edge("begin", name))
        return super()._edge(mark)

    def _command(self, mark: re.Match[str]) -> int | None:
        macro = self.macros.get(mark[0]) or (_ENSUREMATH if mark[0] == r"\ensuremath" else None)
        if not macro or mark.start() < self._body_start:
            return super()._command(mark)
        body = _spelling(macro)
        if _leaves_open(body):
            closing = _CLOSES.pattern + self._macros_that_close()
            return self._whole(mark, closing, re.escape(mark[0]) + "(?![A-Za-z])")
        display = bool(_OPENS.match(body))
        if not (display or macro is _ENSUREMATH or body.startswith(("$", r"\ensuremath"))):
            return super()._command(mark)
        if not macro.parameters and not display:
            return None  # a symbol or an abbreviation in a sentence
        tex, end = self._call(macro, mark)
        if tex:
            self.sheet.formula(mark.start(), end, (mark.start(), end), display=display)
        return end

    def _whole(self, mark: re.Match[str], closing: str, opening: str) -> int:
        """A formula whose delimiters are among its tokens."""
        closer = self.closers.find(closing, mark.end(), opening)
        if not closer:
            self._problem(mark.start(), UNCLOSED)
            return self._skip(*mark.span())
        span = mark.start(), closer.end()
        self.sheet.formula(*span, span, display=mark["name"] != "math")
        return closer.end()

    def _macros_that_close(self) -> str:
        r"""Alternatives for a pattern: the author's abbreviations such as `\ee`."""
        if self._closing_macros[0] != len(self.macros):
            names = [
                re.escape(name) + "(?![A-Za-z])"
                for name, macro in self.macros.items()
                if not macro.parameters and "{" not in name and _CLOSES.fullmatch(_spelling(macro))
            ]
            self._closing_macros = len(self.macros), "".join("|" + name for name in names)
        return self._closing_macros[1]


def _spelling(macro: Macro) -> str:
    return "".join(map(str, macro.body)).strip()


def _leaves_open(body: str) -> bool:
    opener = _OPENS.search(body)
    return bool(opener and not _CLOSES.search(body, opener.end()))
