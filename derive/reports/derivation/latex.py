"""A derivation as LaTeX that needs only amsmath and amssymb, and that the checker reads back."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.documents.characters import as_tex
from derive.reports.derivation.layout import NARROW_PAGE, Line, lay_out, width_of_words
from derive.reports.derivation.outline import Derivation, Display, with_mathematics
from derive.reports.derivation.portable import portable

WIDE_PAGE = 43.0  # ems: the line that PAGE_SETUP gives, less the indent of a display
PAGE_SETUP = r"""\usepackage[a4paper,margin=25mm]{geometry}
\usepackage{amsmath,amssymb}
\allowdisplaybreaks
\setlength{\mathindent}{1.5em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\raggedright
"""
EVIDENCE = r"{\footnotesize\emph{Evidence.} "

_SMALL = 0.85  # the width of \footnotesize words, against normal ones
_SIZES = ((r"\small", 0.925), (r"\footnotesize", _SMALL), (r"\scriptsize", 0.8))
_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "\ufffd": "?",
        "`": "",  # it marks a name in a message, and LaTeX would make it an opening quote
        "^": r"\^{}",
        "~": r"\~{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)

Cite = Callable[[str], str]


def words(text: str) -> str:
    return with_mathematics(text, _escape, lambda tex: f"${portable(tex)}$")


def _escape(text: str) -> str:
    return "".join(map(_character, text))


def _character(character: str) -> str:
    """pdflatex sets accented letters and dashes, but Greek and signs only as mathematics."""
    tex = as_tex(character)
    is_sign = tex.startswith("\\") and tex[1:].isalpha()
    return f"${tex}$" if is_sign else character.translate(_ESCAPES)


def code(text: str) -> str:
    return r"\texttt{" + _escape(text).replace(r"\_", r"\symbol{95}") + "}"


def render_fragment(derivation: Derivation) -> str:
    heading = rf"\paragraph{{{words(derivation.title)}}}"
    # Conditions offer few places to break a line, too few to justify it.
    return (
        f"% Needs \\usepackage{{amsmath,amssymb}}\n\\begingroup\\raggedright\\allowdisplaybreaks\n"
        f"{heading}\n{body(derivation, NARROW_PAGE)}\\endgroup\n"
    )


def render_document(derivation: Derivation) -> str:
    return (
        f"\\documentclass[fleqn]{{article}}\n{PAGE_SETUP}\\begin{{document}}\n\n"
        f"\\section*{{{words(derivation.title)}}}\n{body(derivation, WIDE_PAGE)}\n"
        "\\end{document}\n"
    )


def body(derivation: Derivation, page: float, cite: Cite = code) -> str:
    """All but the heading, for a page that is `page` ems wide."""
    result = derivation.result
    given = [portable(tex) for tex in result.given]
    lines = [words(result.statement), ""] if result.statement else []
    lines += [f"% derive: assume {tex}" for tex in given]
    if given:
        lines += [rf"\emph{{Given}} {'; '.join(f'${tex}$' for tex in given)}.", ""]
    for display in derivation.displays():
        if display.says:
            lines.append(words(display.says))
        elif lines and not lines[-1]:
            lines.pop()  # a display that opens a paragraph has an empty line above it
        lines += _display(display, page, cite)
    lines += ["", rf"{EVIDENCE}{words(derivation.grounds)}\par}}"]
    return "\n".join(lines) + "\n"


def _display(display: Display, page: float, cite: Cite) -> Iterator[str]:
    lines = lay_out(display, page)
    size = ""
    for smaller, scale in _SIZES:
        if max(line.width for line in lines) <= page:
            break
        size, lines = smaller, lay_out(display, page := page / scale)
    if size:
        yield rf"\begingroup{size}"
    if not display.rows:
        yield "% derive: skip"
    yield r"\begin{align*}"
    yield " \\\\\n".join(f"  {line.tex}{_tag(line, page, cite)}" for line in lines)
    yield r"\end{align*}"
    if size:
        yield r"\endgroup"


def _tag(line: Line, page: float, cite: Cite) -> str:
    """amsmath moves a tag below its row where there is no room beside it."""
    if line.ends is None:
        return ""
    reason = line.ends.reason(words, cite)
    if _SMALL * width_of_words(line.ends.reason()) > 0.75 * page:
        reason = rf"\parbox[t]{{0.75\linewidth}}{{\raggedleft {reason}}}"
    return f"\n    \\tag*{{\\footnotesize {reason}}}"
