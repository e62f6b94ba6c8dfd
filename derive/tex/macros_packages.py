"""Commands that packages and TeX itself supply, as plain TeX. An author's own come first."""

from functools import partial

from derive.tex.macros_model import (
    NO_VALUE,
    STARRED,
    Call,
    Macro,
    Parameter,
    Pending,
    Rule,
    Stream,
    spelled,
    template,
)

_CLOSERS = {"(": ")", "[": "]", "|": "|"}


def _plain(tex: str, count: int = 0) -> Macro:
    return Macro(template(tex), (Parameter(),) * count)


def _braced(tex: str, stream: Stream) -> Call | None:
    r"""Without braces the name may be anything: `\norm(0, 1)` is a distribution."""
    stream.accept("*")
    return (template(tex), [stream.argument()]) if stream.sees("{") else None


def _derivative(d: str, stream: Stream) -> Call:
    stream.accept("*")
    order = stream.optional() or []
    power = "^{#1}" if order else ""
    arguments = [order, stream.argument()]
    while len(arguments) < (4 if d == r"\partial" and not order else 3) and stream.sees("{"):
        arguments.append(stream.argument())
    shapes = {
        2: rf"\frac{{{d}{power}}}{{{d} #2{power}}}",
        3: rf"\frac{{{d}{power} #2}}{{{d} #3{power}}}",
        4: rf"\frac{{{d}^2 #2}}{{{d} #3 {d} #4}}",
    }
    return template(shapes[len(arguments)]), arguments


def _differential(stream: Stream) -> Call:
    order = stream.optional() or []
    variable = stream.argument() if stream.sees("{") else []
    return template(r"\mathrm{d}^{#1}#2" if order else r"\mathrm{d}#2"), [order, variable]


def _bracketed(stream: Stream, opener: str) -> list[Pending]:
    inside: list[Pending] = []
    level = 1
    while True:
        token = stream.take()
        level += -1 if token.text == _CLOSERS[opener] else token.text == opener
        if not level:
            return inside
        inside.append(token)


def _quantity(stream: Stream) -> Call | None:
    r"""physics' `\qty(..)`. With braces it may be siunitx's number and unit, so is left alone."""
    for opener, closer in _CLOSERS.items():
        if stream.accept(opener):
            return template(rf"\left{opener}#1\right{closer}"), [_bracketed(stream, opener)]
    return None


def _branch(taken: int, stream: Stream) -> Call:
    r"""One side of `\if.. \else .. \fi`."""
    sides: tuple[list[Pending], list[Pending]] = ([], [])
    side = level = 0
    while (token := stream.take()).text != r"\fi" or level:
        if token.text == r"\else" and not level:
            side = 1
        else:
            level += token.text.startswith(r"\if") and token.text not in (r"\iff", r"\ifthenelse")
            level -= token.text == r"\fi"
            sides[side].append(token)
    return (taken,), sides


def _test(marker: str, expected: bool, branches: str, stream: Stream) -> Call:
    r"""xparse's `\IfBooleanTF` and the like: `branches` is `TF`, `T` or `F`."""
    wanted = "T" if (spelled(stream.argument()) == marker) == expected else "F"
    given = {branch: stream.argument() for branch in branches}
    return (0,), [given.get(wanted, [])]


def _box(stream: Stream) -> Call | None:
    r"""`\mbox{\boldmath$x$}`, the old way to a bold symbol."""
    if not stream.sees("{"):
        return None
    brace = stream.take()
    if not stream.accept(r"\boldmath"):
        stream.push([brace])
        return None
    return template(r"\boldsymbol{#1}"), [[t for t in stream.until("}") if t.text != "$"]]


_ENCLOSING = {
    r"\abs": r"\left|#1\right|",
    r"\norm": r"\left\|#1\right\|",
    r"\pqty": r"\left(#1\right)",
    r"\bqty": r"\left[#1\right]",
    r"\Bqty": r"\left\{#1\right\}",
    r"\vqty": r"\left|#1\right|",
    r"\eval": r"\left.#1\right|",
    r"\pmqty": r"\begin{pmatrix}#1\end{pmatrix}",
    r"\bmqty": r"\begin{bmatrix}#1\end{bmatrix}",
    r"\vmqty": r"\begin{vmatrix}#1\end{vmatrix}",
    r"\vb": r"\mathbf{#1}",
    r"\vu": r"\hat{\mathbf{#1}}",
    r"\qq": r"\quad\text{#1}\quad",
}
_TESTS = {"Boolean": (STARRED, True), "NoValue": (NO_VALUE, True), "Value": (NO_VALUE, False)}

SUPPLIED: dict[str, Rule] = {
    **{name: partial(_braced, tex) for name, tex in _ENCLOSING.items()},
    **{rf"\{name}": _plain(rf"\operatorname{{{name}}}") for name in ("tr", "Tr", "rank", "erf")},
    **dict.fromkeys((r"\bm", r"\symbf", r"\symbfit", r"\symbfup"), _plain(r"\boldsymbol")),
    **dict.fromkeys((r"\xspace", r"\global", r"\long", r"\unskip"), _plain("")),
    **{
        rf"\If{name}{branches}": partial(_test, *test, branches)
        for name, test in _TESTS.items()
        for branches in ("TF", "T", "F")
    },
    r"\pdv": partial(_derivative, r"\partial"),
    r"\dv": partial(_derivative, r"\mathrm{d}"),
    r"\odv": partial(_derivative, r"\mathrm{d}"),
    r"\dd": _differential,
    r"\qty": _quantity,
    r"\grad": _plain(r"\nabla"),
    r"\flatfrac": _plain(r"\frac"),
    r"\symbb": _plain(r"\mathbb"),
    r"\symcal": _plain(r"\mathcal"),
    r"\symup": _plain(r"\mathrm"),
    r"\ensuremath": _plain("#1", 1),
    r"\require": _plain("", 1),
    r"\mathchoice": _plain("{#1}", 4),
    r"\mbox": _box,
    r"\ifmmode": partial(_branch, 0),
    r"\ifhmode": partial(_branch, 1),
}
