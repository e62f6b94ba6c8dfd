"""Prose without its markup."""

import re

from derive.documents.characters import INVISIBLE
from derive.tex.macros_model import Macros

_UNSEEN = re.compile(f"[{INVISIBLE}]+")
_SPACES = re.compile(r"[^\S\n]+")
_PARAGRAPHS = re.compile(r"\n(?: ?\n)+")
_MARKDOWN = re.compile(
    r"(?P<kept>\\(?:eq)?ref\{[^{}\n]{0,200}\}|:(?:eq|num)?ref:`[^`\n]{0,200}`)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?<=\n)[ \t]*>[ \t>]*|\A>|!?\[(?=[^\[\]]{0,500}\]\()|\]\([^()\n]{0,500}\)"
    r"|\*+(?=\S)|(?<=\S)\*+|(?<!\w)_{1,3}(?=\w)|(?<=[^\W_])_{1,3}(?!\w)|__+"
    r"|</?[A-Za-z][\w-]*(?:\s[^<>]{0,1000})?/?>"
)
_LATEX = re.compile(
    r"(?P<kept>\\(?:eq|auto|[cC]|page)?ref\{[^{}]{0,200}\})"
    r"|\\(?:begin|end)\s*\{(?P<environment>[^{}]{0,60})\}"
    r"|\\(?:label|cite[a-z]*|index|includegraphics|[hv]space|color|textcolor|bibliography[a-z]*)"
    r"\*?(?:\[[^\]]{0,200}\])?\{[^{}]{0,500}\}"
    r"|\\(?P<escaped>[%$&#_{}])|(?P<command>\\[A-Za-z]+)\*?|(?P<space>\\[\\ ,;\n]|[~&])|\\.|[{}]"
)
# The usual names of theorem-like environments, and the word that each prints.
_UNITS = {
    name: names.split()[0].capitalize()
    for names in (
        "theorem thm theo", "lemma lem", "proposition prop prp", "corollary cor", "remark rem",
        "definition defn def dfn", "proof pf", "example exa exam exm exmp eg ex",
        "problem prob question", "exercise exr exer exo", "solution sol soln answer",
    )
    for name in names.split()
}  # fmt: skip
END_OF_UNIT = "\ufdd0"  # a code that Unicode keeps for a program's own use


def unit_edge(name: str, *, opens: bool) -> str:
    """What stands in the prose where an environment begins or ends; nothing for most."""
    unit = _UNITS.get(name.rstrip("*").lower())
    return "" if not unit else f"\n\n{unit}. " if opens else f" {END_OF_UNIT}\n\n"


def plain_words(text: str) -> str:
    return _PARAGRAPHS.sub("\n\n", _SPACES.sub(" ", _UNSEEN.sub("", text)))


def web_words(text: str) -> str:
    if "&" in text:
        from html import unescape

        text = unescape(text)
    return plain_words(text)


def markdown_words(text: str) -> str:
    return web_words(_MARKDOWN.sub(lambda match: match["kept"] or match["escaped"] or "", text))


def latex_words(macros: Macros, text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if name := match["environment"]:
            return unit_edge(name, opens=match[0].startswith(r"\begin")) or "\n"
        if command := match["command"]:
            return "\n\n" if command in (r"\item", r"\par") else _abbreviation(macros, command)
        return match["kept"] or match["escaped"] or (" " if match["space"] else "")

    return plain_words(_LATEX.sub(replace, text))


def _abbreviation(macros: Macros, command: str) -> str:
    r"""The words that a macro such as `\iid` prints."""
    macro = macros.get(command)
    if not macro or macro.parameters or len(macro.body) > 80:
        return ""
    return "".join(w for w in map(str, macro.body) if w[0] not in "\\{}$")
