"""Where a formula ends, and whether a dollar sign opens one at all."""

import re

from derive.documents.characters import INVISIBLE

MATH_ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|xalignat|eqnarray|gather|multline|displaymath|math|dmath"
    r"|IEEEeqnarray|empheq)\*?"
)

BLANK_LINE = r"\n[ \t\xa0>]*(?=\n)"
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = r"[A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ]"
_NOT_WORDS = re.compile(r"\\[A-Za-z]+|\\.|\{[^{}]*\}|%[^\n]*")
# Compiled when first used, since their wide ranges take longer than reading a page does.
_SENTENCE = rf"(?<!\w){_LETTER}{{2,}}+[,.;:]?\s+{_LETTER}{{2,}}|[{_CJK}]"
_WORD = rf"(?<![^\s/-]){_LETTER}{{2,}}+(?![(\[_^])|[{_CJK}]"
_MATHEMATICS = re.compile(r"[\\=^_+<{}]")
_TEX_SIGN = re.compile(r"\\[A-Za-z]|\^|_")
_PRICE_BEFORE = re.compile(r"[0-9]\$[\s,.;)]")
_INLINE_STOPS = re.compile(rf"\\.|[{{}}$`]|{BLANK_LINE}|\n[ \t]*(?:#+|[-*]|\d+\.) (?=[^\n$]*\$\S)")
_LIKE_A_FORMULA = re.compile(r"[^\s\d$][^\n$]{0,200}?(?:=|\\[A-Za-z]{2}|\^)")
_LIKE_A_DISPLAY = re.compile(r"\s?[^\n$]{0,500}=")
_BLANKS = re.compile(BLANK_LINE)
_BLOCK_MARKUP = re.compile(r"\n(?:#{1,6} |```)")
_MAX_REACH = 1_000_000  # how far a closer is looked for; past any formula that will be read


class Closers:
    """Finds closing delimiters in one text, and remembers those that it lacks."""

    def __init__(self, text: str, *, comments: bool) -> None:
        self._text = text
        self._passed_over = r"\\.|%[^\n]*" if comments else r"\\."
        self._absent: set[str] = set()

    def find(self, closer: str, start: int, opener: str | None = None) -> re.Match[str] | None:
        """The next match of the pattern `closer`, unless `opener` comes again before it."""
        if closer in self._absent:
            return None
        again = f"|(?P<again>{opener})" if opener else ""
        pattern = re.compile(f"(?P<closer>{closer}){again}|{self._passed_over}")
        for match in pattern.finditer(self._text, start):
            if match.lastgroup:
                return match if match.lastgroup == "closer" else None
        self._absent.add(closer)
        return None


def environment_edge(edge: str, name: str) -> str:
    r"""The pattern of `\begin{name}` or `\end{name}`."""
    return rf"\\{edge}\s*\{{{re.escape(name)}\}}"


def closing_dollar(
    text: str, start: int, stops: re.Pattern[str] = _INLINE_STOPS
) -> re.Match[str] | None:
    r"""The `$` that ends a formula whose TeX begins at `start`, within the paragraph.

    Dollars inside braces, as in `\text{if $x$}`, are passed over if the braces ever close.
    """
    level = nested = 0
    first = None
    for stop in stops.finditer(text, start, start + _MAX_REACH):
        mark = stop[0]
        if mark == "$":
            if level <= 0:
                return stop if nested % 2 == 0 else first
            first, nested = first or stop, nested + 1
            if nested > 20:
                break
        elif mark[0] == "\n" or (mark == "`" and level <= 0):
            break
        level += (mark == "{") - (mark == "}")
    return first


def is_inline_formula(text: str, opener: int, closer: int) -> bool:
    """Whether two dollar signs enclose mathematics, and are not prices or shell variables."""
    inside = text[opener + 1 : closer].strip(INVISIBLE)
    if not inside.strip() or _PRICE_BEFORE.match(text, max(opener - 1, 0), closer):
        return False
    bare = _without_groups(inside)
    has_tex, has_sentence = bool(_TEX_SIGN.search(inside)), bool(re.search(_SENTENCE, bare))
    after = text[closer + 1 : closer + 2]
    opens_tight, closes_tight = not inside[0].isspace(), not inside[-1].isspace()
    is_amount = inside.lstrip()[0].isdigit()
    if is_amount and after.isdigit() and not has_tex:
        return False
    if opens_tight and closes_tight:
        is_words = has_sentence or (is_amount and bool(re.search(_WORD, bare)))
        return bool(_MATHEMATICS.search(inside)) or not is_words
    closer_opens = not closes_tight and (after.isalnum() or after in ("\\", "(", "-", "|"))
    if closer_opens and opens_tight and (re.search(_WORD, bare) or (is_amount and not has_tex)):
        return False
    return not has_sentence or (not opens_tight and has_tex and "=" in inside)


def looks_unclosed(text: str, start: int) -> bool:
    """Whether a lone dollar sign before `start` was meant to open a formula."""
    return not text[start - 2 : start - 1].isalnum() and bool(_LIKE_A_FORMULA.match(text, start))


def runs_into_prose(text: str, start: int, closer: re.Match[str]) -> bool:
    """Whether a display was left open, so that `closer` in truth belongs to a later one."""
    inside = text[start : closer.start()]
    if _BLOCK_MARKUP.search(inside):
        return True
    if "\n" not in inside.strip():
        return bool(inside.strip()) and _opens_a_display(text, inside, closer)
    first, *later = _BLANKS.split(_without_groups(inside))
    if any(map(_is_prose, later)):
        return True
    lines = first.strip().split("\n")[1:]
    return any(
        _is_prose(line) and re.search(_SENTENCE, line) for line in lines
    ) or _opens_a_display(text, inside, closer)


def _opens_a_display(text: str, inside: str, closer: re.Match[str]) -> bool:
    after_a_gap = inside.rstrip(" \t").endswith("\n\n")
    following = after_a_gap and closer[0] == "$$" and _LIKE_A_DISPLAY.match(text, closer.end())
    return bool(following and not re.search(_SENTENCE, _without_groups(following[0])))


def _is_prose(bare: str) -> bool:
    if "$" in bare or not _MATHEMATICS.search(bare):
        return bool(re.search(_WORD, bare)) and "\0" not in bare.partition("$")[0]
    return len(re.findall(_SENTENCE, bare)) > 2 and "\0" not in bare


def _without_groups(tex: str) -> str:
    """`tex` with a NUL for each command and group, where words may stand in a formula."""
    for _ in range(4):
        tex = _NOT_WORDS.sub("\0", tex)
    return tex
