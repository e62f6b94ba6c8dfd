"""Trees as the TeX of a row, in the user's own spelling."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.expression.tree import Node
from derive.tex.printer import to_tex

_PARTIAL = re.compile(r"\\frac\{\\partial\}\{\\partial (\S+)\} ")
_BOLD_IDENTITY = re.compile(r"\\(mathbf|boldsymbol)[ {]*I\b")
_IDENTITY = re.compile(r"(?<![\w\\{])I(?![\w(])")
_TALL = re.compile(r"\\(frac|sum|prod|int|begin)")
_BOLD_LATIN = re.compile(r"\\boldsymbol\{([A-Za-z])\}")


def exact_tex(tree: Node) -> str:
    """TeX to be typeset, whose brackets are as tall as what they hold."""
    return _with_tall_brackets(to_tex(tree))


def _with_tall_brackets(tex: str) -> str:
    """Brackets grow with their contents, but for those of a named law, which may have to break."""
    pieces, opened = re.split(r"([()])", tex), []
    for place, piece in enumerate(pieces):
        if piece == "(":
            opened.append(place)
        elif piece == ")" and opened:
            start = opened.pop()
            is_sized = pieces[start - 1].endswith((r"\left", "}"))
            if not is_sized and _TALL.search("".join(pieces[start:place])):
                pieces[start], pieces[place] = r"\left(", r"\right)"
    return "".join(pieces)


class Spelling:
    def __init__(self, sources: Iterable[str]) -> None:
        self.source = " ".join(sources)

    def __call__(self, tree: Node) -> str:
        return self.respelled(exact_tex(tree))

    def respelled(self, tex: str) -> str:
        if r"\bullet" not in self.source:
            tex = tex.replace(r"\bullet", "*")
        if r"\nabla" in self.source:
            tex = _PARTIAL.sub(r"\\nabla_{\1} ", tex)
        if bold := _BOLD_IDENTITY.search(self.source):
            tex = _IDENTITY.sub(rf"\\{bold[1]}{{I}}", tex)
        return _BOLD_LATIN.sub(r"\\mathbf{\1}", tex) if r"\mathbf" in self.source else tex
