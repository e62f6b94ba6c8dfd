"""Unicode characters as the TeX that they stand for."""

import unicodedata
from functools import cache

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\ufe0e\ufe0f\ufeff"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₙₘₜ"

_GREEK = (
    "αalpha βbeta γgamma δdelta ϵepsilon εepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda"
    " μmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φphi χchi ψpsi"
    " ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
_SIGNS = (
    "≤le ⩽le ≦le ≥ge ⩾ge ≧ge ≠ne ≈approx ≃simeq ≅cong ≡equiv ≜triangleq ≔coloneqq ∝propto ∼sim"
    " ≪ll ≫gg ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq ∪cup ∩cap ∅emptyset ∖setminus"
    " →to ←gets ↦mapsto ⇒Rightarrow ⟹Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⟺Leftrightarrow"
    " ×times ÷div ·cdot ⋅cdot ∙cdot ∘circ ±pm ∓mp ⊗otimes ⊙odot ⊕oplus ∑sum ∏prod ∫int ∬iint"
    " ∮oint ∂partial ∇nabla ∆Delta ∞infty …dots ⋯cdots ⋮vdots ⋱ddots ⊤top ⊺top ⊥perp ∣mid ‖| ∥|"
    " ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ∀forall ∃exists ¬neg ∧wedge ∨vee ℓell ℏhbar"
    " †dagger ∴therefore ％% ＃# ＆& ＄$ ｛{ ｝}"
)
GREEK = {entry[0]: "\\" + entry[1:] for entry in _GREEK.split()}
_TEX = {
    **GREEK,
    **{entry[0]: "\\" + entry[1:] for entry in _SIGNS.split()},
    **dict.fromkeys("−‐‑‒–﹣", "-"),
    **dict.fromkeys("′’", "'"),
    **dict.fromkeys("⁄∕", "/"),
    **dict.fromkeys(INVISIBLE, ""),
    "″": "''",
    "∗": "*",
    "∶": ":",
    "。": ".",
    "、": ",",
    "°": r"^\circ",
}
_FONTS = {
    "DOUBLE-STRUCK": r"\mathbb",
    "SCRIPT": r"\mathcal",
    "FRAKTUR": r"\mathfrak",
    "BLACK-LETTER": r"\mathfrak",
    "BOLD": r"\boldsymbol",
    "SANS-SERIF": r"\mathsf",
}


@cache
def as_tex(character: str) -> str:
    """The TeX for `character`, which is the character itself where TeX has no other name."""
    if character in _TEX:
        return _TEX[character]
    kind = unicodedata.decomposition(character).partition(" ")[0]
    plain = unicodedata.normalize("NFKC", character)
    if kind == "<fraction>":
        above, _, below = plain.partition("⁄")
        return rf"\frac{{{above}}}{{{below}}}"
    if kind == "<font>":
        name = unicodedata.name(character)
        font = next((font for word, font in _FONTS.items() if word in name), None)
        return f"{font}{{{as_tex(plain)}}}" if font else as_tex(plain)
    if kind == "<wide>" or plain in GREEK:  # the micro and ohm signs are Greek letters
        return _TEX.get(plain, plain)
    return character


def script_as_tex(run: str) -> str:
    """A run of raised or lowered characters, such as `⁻¹`."""
    sign = "^" if run[0] in SUPERSCRIPTS else "_"
    return sign + "{" + "".join(map(as_tex, unicodedata.normalize("NFKC", run))) + "}"
