"""TeX as MathML that holds nothing but mathematics, whatever the TeX holds."""

import html
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from derive.reports.wording import one_line

LONGEST = 20_000  # characters; a longer formula is shown as its source

# TeX can set `href`, `style` and `class`, and can name colours; none of them is let through.
_ATTRIBUTES = frozenset(
    "accent accentunder columnalign depth display displaystyle fence form height largeop "  # noqa: SIM905
    "linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel "
    "stretchy width".split()
)
_ALIGNED = re.compile(r"(\\(?:begin|end)\s*)\{(?:align|flalign|eqnarray|split)(?:ed)?\*?\}")
_ALIGNED_AT = re.compile(r"(\\(?:begin|end)\s*)\{align(?:ed)?at\*?\}(?:\{\d+\})?")
_STACKED = re.compile(r"(\\(?:begin|end)\s*)\{(?:gather|multline)(?:ed)?\*?\}")
_UNSHOWN = re.compile(
    r"\\(?:begin|end)\s*\{(?:equation|displaymath|math)\*?\}|\\label\s*\{[^{}]*\}"
    r"|\\(?:nonumber|notag|ensuremath|xspace|allowbreak)(?![A-Za-z])"
)
_LAST_ROW_END = re.compile(r"\\\\\s*(?=\\end\b)")
_SYNONYMS = {
    r"\arg": r"\operatorname{arg}",
    **dict.fromkeys([r"\bm", r"\symbf"], r"\boldsymbol"),
    **dict.fromkeys([r"\eqref", r"\ref", r"\textcircled", r"\textsc"], r"\text"),
}
# The converter would expand these, with no limit on the work.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def(?![A-Za-z])|DeclareMath)")


@lru_cache(maxsize=4096)
def mathml(tex: str, display: bool = False) -> Markup:
    """`tex` drawn, or shown as its source if it cannot be."""
    return draw(tex, display, {}) or as_source(tex)


def as_source(tex: str) -> Markup:
    return Markup("<code>{}</code>").format(one_line(tex))


def draw(tex: str, display: bool, inserts: Mapping[str, Markup]) -> Markup | None:
    r"""MathML in which each `\text{KEY}` holds `inserts[KEY]`; None if `tex` cannot be drawn."""
    if len(tex) > LONGEST or _DEFINITION.search(tex):
        return None
    try:
        tree = convert_to_element(_plain(tex), display="block" if display else "inline")
        return Markup(_serialise(tree, inserts))
    except Exception:  # The converter's errors share no base class.
        return None


def _plain(tex: str) -> str:
    """`tex` in the part of LaTeX that the converter knows."""
    tex = _ALIGNED.sub(r"\1{align*}", _ALIGNED_AT.sub(r"\1{align*}", one_line(tex)))
    tex = _LAST_ROW_END.sub("", _UNSHOWN.sub("", _STACKED.sub(r"\1{matrix}", tex)))
    return re.sub(r"\\[A-Za-z]+", lambda match: _SYNONYMS.get(match[0], match[0]), tex)


def _serialise(element: Element, inserts: Mapping[str, Markup], font: str = "") -> str:
    # The converter's own serialiser unescapes its output, so `\text{<b>}` would become a tag.
    text = html.unescape(element.text or "")
    font = element.get("mathvariant", font)
    content = str(inserts.get(text) or escape("".join(_in_font(c, font) for c in text)))
    children = "".join(_serialise(child, inserts, font) for child in element)
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    return f"<{element.tag}{attributes}>{content}{children}</{element.tag}>"


def _in_font(character: str, font: str) -> str:
    """Browsers ignore `mathvariant`, so a bold or script letter must be its own character."""
    if font in ("", "normal"):
        return character
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    style = font.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    # A few, such as the R of the reals, were encoded before the rest and lack the prefix.
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return character
