"""Macros as MathJax and KaTeX take them: a table in JavaScript, Python or YAML."""

import re
from collections.abc import Iterator, Mapping

from derive.documents.cleaning import clean_tokens
from derive.documents.limits import MAX_DEFINITION_LENGTH
from derive.tex.macros_definitions import command_macro
from derive.tex.macros_model import Macros, as_body, texts

_TABLE = re.compile(r"""[Mm]acros["']?\]?\s*[:=]\s*\{""")
_PIECE = re.compile(
    r"""(?P<raw>r|String\.raw)?(?P<quote>["'`])(?P<string>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)"""
    r"|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)|(?P<word>[\w$]+)|(?P<sign>[{}\[\],:])",
    re.DOTALL,
)
_ESCAPE = re.compile(r"""\\([\\"'`])""")


def macros_in_script(script: str) -> Macros:
    """The macros of every `macros: {...}` in a script, which is read and never run."""
    macros: Macros = {}
    position = 0
    while opening := _TABLE.search(script, position):
        table, position = _table(script, opening.end())
        macros |= macros_in_table(table)
    return macros


def macros_in_table(table: Mapping[str, object]) -> Macros:
    """An entry is a body, or a list of the body, the number of arguments and a default."""
    macros = {}
    for name, entry in table.items():
        tex, *rest = entry if isinstance(entry, list) and entry else [entry]
        if isinstance(tex, Mapping):
            tex = tex.get("macro")
        if not isinstance(tex, str) or len(tex) > MAX_DEFINITION_LENGTH:
            continue
        body = as_body(_words(tex))
        used = max((word + 1 for word in body if isinstance(word, int)), default=0)
        stated = int(rest[0]) if rest and rest[0] in tuple("0123456789") else 0
        default = _words(rest[1]) if len(rest) > 1 and isinstance(rest[1], str) else None
        macros["\\" + name.removeprefix("\\")] = command_macro(body, max(used, stated), default)
    return macros


def _words(tex: str) -> tuple[str, ...]:
    return texts(clean_tokens(tex, 0, len(tex)))


def _table(script: str, start: int) -> tuple[dict[str, object], int]:
    """The entries of the table whose brace ends at `start`, and where it ends."""
    table: dict[str, object] = {}
    entry: list[str] = []
    level = 0
    for piece in _pieces(script, start):
        sign = piece["sign"]
        if not sign:
            string = piece["string"] or ""
            entry.append(piece["word"] or (string if piece["raw"] else _ESCAPE.sub(r"\1", string)))
        elif sign in ",}" and not level:
            if len(entry) > 1:
                table[entry[0]] = entry[1:]
            if sign == "}":
                return table, piece.end()
            entry = []
        level += (sign in ("[", "{")) - (sign in ("]", "}"))
    return table, len(script)


def _pieces(script: str, start: int) -> Iterator[re.Match[str]]:
    return (piece for piece in _PIECE.finditer(script, start) if piece.lastgroup)
