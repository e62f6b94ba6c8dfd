"""The text of a formula as clean tokens: no comments, no Unicode signs, no trace of its host."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from derive.documents.characters import SUBSCRIPTS, SUPERSCRIPTS, as_tex, script_as_tex
from derive.tex.tokens import Token, tokenize

_UNCLEAN = re.compile(r"[^ -~\n\t]|%|&#?\w+;|\\[_*<$\s]|\\\\[^\s\[]|\\\\\[|\n[ \t]*>|<!--|<br")
_NAMING = r"\\(?:text[a-z]*|mathrm|mathtt|mathsf|operatorname\*?|mbox)\s*\{[^{}]*\Z"
_IN_A_NAME = re.compile(_NAMING)
_SINGLE_BACKSLASH = re.compile(r"(?<!\\)(?:\\\\)*\\[^\\_*]")
_DOUBLED_COMMAND = re.compile(r"\\\\(?:[A-Za-z]{3}|[},;])")


def clean_tokens(
    text: str, start: int, end: int, *, web: bool = False, quotes: int = 0
) -> list[Token]:
    """The tokens of `text[start:end]`.

    `web` undoes Markdown's escapes and HTML's entities; `quotes` is how many `>` open each line.
    """
    if not _UNCLEAN.search(text, start, end):
        return tokenize(text, start, end)
    doubled = ""
    if web and _DOUBLED_COMMAND.search(text, start, end):
        if not _SINGLE_BACKSLASH.search(text, start, end):
            doubled = r"[A-Za-z]+|\\\\|[^\s\\]"
        elif text.find(r"\\}", start, end) >= 0 and text.find(r"\\{", start, end) >= 0:
            doubled = "[{}]"
    tokens: list[Token] = []
    for token in _scan(_pattern(web, quotes, doubled), text, start, end):
        if token.text != " " or not tokens or tokens[-1].text != " ":
            tokens.append(token)
    return tokens


def lazy_tokens(text: str, start: int, end: int) -> Iterator[Token]:
    """The clean tokens of TeX source, for a reader that does not know where it will stop."""
    return _scan(_pattern(False, 0, ""), text, start, end)


@cache
def _pattern(web: bool, quotes: int, doubled: str) -> re.Pattern[str]:
    parts = {
        "common": r"[A-Za-z0-9{}()^_=+,-]",
        "percent": web and r"(?<=\d)%(?!\s*derive:)",  # nobody glues a comment to a number here
        "comment": r"%[^\n]*" + (r"|<!--(?s:.*?)(?:-->|\Z)" if web else ""),
        "space": (rf"\n(?:[ \t]*>){{1,{quotes}}}|[^\S\n]+|\n" if quotes else r"\s+")
        + (r"|<br ?/?>" if web else ""),
        "doubled": doubled and rf"\\\\(?:{doubled})",
        "escape": web and r"\\[_*<]",
        "entity": web and r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,10}\d?);",
        "script": f"[{SUPERSCRIPTS}]+|[{SUBSCRIPTS}]+",
        "root": r"√(?:\d+(?:\.\d+)?)?",
        "gap": r"\\\s",
        "plain": r"\\[A-Za-z]+|\\.|[\x00-\x7f]",
        "wide": ".",
    }
    return re.compile("|".join(f"(?P<{name}>{part})" for name, part in parts.items() if part))


def _scan(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Token]:
    for match in pattern.finditer(text, start, end):
        if match.lastgroup in ("common", "plain"):
            yield Token(match[0], match.start(), match.end())
        elif match.lastgroup == "space":
            yield Token(" ", match.start(), match.end())
        else:
            for token in tokenize(_replacement(match)):
                yield Token(token.text, match.start(), match.end())


def _replacement(match: re.Match[str]) -> str:
    found = match[0]
    match match.lastgroup:
        case "percent":
            return r"\%"
        case "comment":
            return ""
        case "gap":
            return "\\ "
        case "doubled":
            return "\\\\" if found == "\\" * 4 else found[1:]
        case "escape":
            named = _IN_A_NAME.search(match.string, max(0, match.start() - 80), match.start())
            return found if named and found == r"\_" else found[1]
        case "entity":
            return _entity(found)
        case "script":
            return script_as_tex(found)
        case "root":
            return rf"\sqrt{{{found[1:]}}}" if found[1:] else r"\sqrt"
    return _variant_letters(match.string).get(found) or as_tex(found)


def _entity(entity: str) -> str:
    from html import unescape
    from html.entities import html5

    if entity[1] != "#" and entity[1:] not in html5:  # an alignment mark before letters
        return entity
    return "".join(map(as_tex, unescape(entity)))


@lru_cache(maxsize=1)
def _variant_letters(text: str) -> dict[str, str]:
    r"""People type `φ` for `\phi`; it is `\varphi` only in a text that tells the two apart."""
    pairs = (("φ", "ϕ", r"\varphi"), ("ε", "ϵ", r"\varepsilon"))
    return {letter: name for letter, other, name in pairs if other in text or name in text}
