"""TeX that the checker reads, as TeX that amsmath and MathJax set, and that runs nothing."""

from __future__ import annotations

import re
from functools import lru_cache

from derive.documents.cleaning import clean_tokens
from derive.tex import vocabulary as words
from derive.tex.tokens import word_set


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


# The checker reads these without the package or the definition that LaTeX would need.
_REPLACEMENTS = {
    **dict.fromkeys(_commands("bm bold mathbfit symbf"), r"\boldsymbol"),
    **dict.fromkeys(_commands("mathds mathbbm Bbb"), r"\mathbb"),
    **{
        name: words.SPELLINGS[name]
        for name in _commands("nicefrac sfrac widebar lt gt coloneqq coloneq defeq eqqcolon")
    },
    **{name: rf"\operatorname*{{arg\,{name[4:]}}}" for name in _commands("argmax argmin")},
    **dict.fromkeys(_commands("cancel bcancel xcancel mathclap mathllap mathrlap"), ""),
    **dict.fromkeys(_commands("nonumber notag qed qedhere centering displaybreak"), ""),
    r"\mathscr": r"\mathcal",
    r"\mathup": r"\mathrm",
    r"\mleft": r"\left",
    r"\mright": r"\right",
}
_STANDARD = frozenset(
    {
        *words.LETTERS,
        *words.ACCENTS,
        *words.SPELLINGS,
        *words.SPELLINGS.values(),
        *words.FONTS,
        *words.FONT_SWITCHES,
        *words.TEXT_COMMANDS,
        *words.SIZERS,
        *words.SPACES,
        *words.IGNORED,
        *words.TRANSPARENT,
        *words.RELATIONS,
        *words.IMPLICATIONS,
        *words.OPERATOR_COMMANDS,
        *_commands(
            "sum prod int iint iiint oint partial infty sqrt over choose mid times div pm"
            " mp circ bullet odot otimes oplus cap cup dagger prime forall exists not langle rangle"
            " lceil rceil lfloor rfloor vdots ddots overbrace underbrace overset underset stackrel"
            " phantom vphantom hphantom bmod pmod xrightarrow limsup liminf coth bot"
        ),
    }
)
_ENVIRONMENTS = words.MATRICES | word_set("cases aligned gathered subarray")
_COMMAND = re.compile(r"\\(?:begin|end)\s*\{(?P<environment>[^{}]*)\}|\\[A-Za-z]+|\\.")
# `^^5c` is a backslash to TeX, and the others open or close markup in Markdown.
_RUN_TOGETHER = re.compile(r"(?<=\^)(?=\^)|(?<=<)(?=[A-Za-z/!?])|(?<=--)(?=!?>)")


@lru_cache(maxsize=4096)
def portable(tex: str) -> str:
    """`tex` on one line. A command that is not mathematics is printed as its name."""
    tokens = [token.text for token in clean_tokens(tex, 0, len(tex))]
    pieces = (
        f"{token} " if token[1:].isalpha() and following[:1].isalpha() else token
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True)
    )
    return _RUN_TOGETHER.sub(" ", _COMMAND.sub(_standard, "".join(pieces))).strip()


def _standard(command: re.Match[str]) -> str:
    text = command[0]
    if command["environment"] is not None:
        return text if command["environment"] in _ENVIRONMENTS else ""
    if text in _REPLACEMENTS:
        return _REPLACEMENTS[text]
    is_safe = text in _STANDARD or not text[1:].isalpha()
    return text if is_safe else rf"\text{{{text[1:]}}}"
