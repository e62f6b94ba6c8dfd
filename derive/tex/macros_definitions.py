r"""The forms in which a macro is defined: `\newcommand`, `\def`, `\let` and their relatives."""

from collections.abc import Callable
from itertools import pairwise

from derive.tex.macros_model import (
    NO_VALUE,
    Body,
    Macro,
    MacroError,
    Macros,
    Parameter,
    Pending,
    Stream,
    as_body,
    spelled,
    template,
    texts,
)
from derive.tex.tokens import word_set

Definition = dict[str, Macro | None]  # None: a meaning that only TeX itself could work out

# Styles redefine these for their looks; they mean the same afterwards.
_FIXED = word_set(
    r"\begin \end \left \right \label \tag \\ \[ \] \( \) \frac \sqrt \text \input \include"
    r" \nonumber \notag \part \chapter \section \subsection \subsubsection \paragraph \item"
    r" \ref \eqref"
)
_FIXED_ENVIRONMENTS = word_set(
    "equation align eqnarray gather multline aligned split array cases matrix pmatrix bmatrix"
    " vmatrix document"
)


def define(command: str, stream: Stream, macros: Macros) -> None:
    """Read the definition that `command` opens, and enter it in `macros`."""
    for name, macro in DEFINERS[command](stream, macros).items():
        if name in _FIXED or (command.lower().startswith(r"\provide") and name in macros):
            continue
        if macro is None or _uses_internals(macro.body):
            macros.pop(name, None)
        else:
            macros[name] = macro


def command_macro(body: Body, count: int, default: tuple[str, ...] | None = None) -> Macro:
    r"""A macro of `count` arguments, as `\newcommand` makes it."""
    parameters = [Parameter()] * count
    if count and default is not None:
        parameters[0] = Parameter("optional", default)
    return Macro(body, tuple(parameters))


def _uses_internals(body: Body) -> bool:
    return any(b == "@" and isinstance(a, str) and a[0] == "\\" for a, b in pairwise(body)) or any(
        word in (r"\@", r"\csname") for word in body
    )


def _name(stream: Stream) -> str:
    stream.accept("*")
    name = spelled(stream.argument())
    if name == r"\csname":
        return "\\" + spelled(stream.until(r"\endcsname"))
    while "@" in (name[-1:], stream.peek()) or ("@" in name and stream.peek().isalpha()):
        name += stream.take().text
    return name if name.startswith("\\") or len(name) == 1 else "\\" + name  # MathJax allows this


def _body(stream: Stream) -> Body:
    return as_body(texts(stream.argument()))


def _count(stream: Stream) -> int:
    count = spelled(stream.optional() or []) or "0"
    if count not in tuple("0123456789"):
        raise MacroError("its number of arguments is not a digit")
    return int(count)


def _command(stream: Stream) -> Macro:
    count, default = _count(stream), stream.optional()
    return command_macro(_body(stream), count, None if default is None else texts(default))


def _newcommand(stream: Stream, macros: Macros) -> Definition:
    return {_name(stream): _command(stream)}


def _newcommandx(stream: Stream, macros: Macros) -> Definition:
    name = _name(stream)
    parameters = dict.fromkeys(map(str, range(1, _count(stream) + 1)), Parameter())
    keys = Stream([*(stream.optional() or []), Pending(",", 0, 0)])
    while keys.peek():
        words = [word for word in texts(keys.until(",")) if word != " "]
        if words and words[0] in parameters:
            default = words[3:-1] if words[2:3] == ["{"] and words[-1] == "}" else words[2:]
            parameters[words[0]] = Parameter("optional", tuple(default))
    return {name: Macro(_body(stream), tuple(parameters.values()))}


def _document_command(stream: Stream, macros: Macros) -> Definition:
    name = _name(stream)
    letters = Stream(stream.argument())
    body = _body(stream)
    parameters = []
    while letters.peek():
        match letters.take().text:
            case "m":
                parameters.append(Parameter())
            case "o":
                parameters.append(Parameter("optional", (NO_VALUE,)))
            case "O":
                parameters.append(Parameter("optional", texts(letters.argument())))
            case "s":
                parameters.append(Parameter("star"))
            case " " | "+" | "!":
                pass
            case _:
                return {name: None}
    return {name: Macro(body, tuple(parameters))}


def _def(stream: Stream, macros: Macros) -> Definition:
    name = _name(stream)
    pattern = as_body(text for text in texts(stream.until("{")) if text != " ")
    parameters: list[Parameter] = []
    for word in pattern:
        if isinstance(word, int):
            parameters.append(Parameter())
        elif not parameters:
            parameters.append(Parameter("literal", (word,)))
        else:
            kind, delimiter = parameters[-1]
            parameters[-1] = Parameter(
                "literal" if kind == "literal" else "delimited", (*delimiter, word)
            )
    return {name: Macro(as_body(texts(stream.until("}"))), tuple(parameters))}


def _let(stream: Stream, macros: Macros) -> Definition:
    name = _name(stream)
    stream.accept("=")
    stream.accept_space()
    meaning = stream.take().text if stream.peek() == "}" else spelled(stream.argument())
    if meaning in (r"\relax", r"\undefined", r"\@", "") or stream.peek() == "@":
        return {name: None}
    return {name: macros.get(meaning, Macro((meaning,), primitive=True))}


def _operator(stream: Stream, macros: Macros) -> Definition:
    star = ("*",) if stream.accept("*") else ()
    return {_name(stream): Macro((r"\operatorname", *star, "{", *_body(stream), "}"))}


def _delimited(left: Body, inside: Body, right: Body, count: int) -> Macro:
    """A mathtools pair, whose star and size come before the arguments that `inside` numbers."""
    shifted = tuple(word + 2 if isinstance(word, int) else word for word in inside)
    sized = tuple(r"\middle" if word == r"\delimsize" else word for word in shifted)
    body = (r"\left", *(left or (".",)), *sized, r"\right", *(right or (".",)))
    return Macro(body, (Parameter("star"), Parameter("optional"), *[Parameter()] * count))


def _paired(stream: Stream, macros: Macros) -> Definition:
    return {_name(stream): _delimited(_body(stream), template("#1"), _body(stream), 1)}


def _paired_with_body(stream: Stream, macros: Macros) -> Definition:
    name, count, left, right = _name(stream), _count(stream), _body(stream), _body(stream)
    return {name: _delimited(left, _body(stream), right, count)}


def _environment(name: str, opening: Macro, closing: Body) -> Definition:
    if name.rstrip("*") in _FIXED_ENVIRONMENTS:
        return {}
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": Macro(closing)}


def _newenvironment(stream: Stream, macros: Macros) -> Definition:
    stream.accept("*")
    return _environment(spelled(stream.argument()), _command(stream), _body(stream))


def _newenviron(stream: Stream, macros: Macros) -> Definition:
    name, whole = spelled(stream.argument()), _command(stream)
    if r"\BODY" not in whole.body:
        return {}
    cut = whole.body.index(r"\BODY")
    return _environment(name, Macro(whole.body[:cut], whole.parameters), whole.body[cut + 1 :])


_FORMS: dict[str, Callable[[Stream, Macros], Definition]] = {
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd": _newcommand,
    "newcommandx renewcommandx providecommandx": _newcommandx,
    "NewDocumentCommand RenewDocumentCommand": _document_command,
    "ProvideDocumentCommand DeclareDocumentCommand": _document_command,
    "def gdef edef xdef": _def,
    "let LetLtxMacro NewCommandCopy": _let,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired,
    "DeclarePairedDelimiterX": _paired_with_body,
    "newenvironment renewenvironment": _newenvironment,
    "NewEnviron": _newenviron,
}
DEFINERS = {"\\" + name: form for names, form in _FORMS.items() for name in names.split()}
