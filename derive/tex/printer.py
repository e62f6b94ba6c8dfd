"""A tree as TeX that reads back to the same tree."""

from collections.abc import Callable, Iterable

from derive.expression.tree import ABSENT, RANGED, Node, Op
from derive.tex.vocabulary import split_words

_CONSTANTS = {"pi": r"\pi", "e": "e", "inf": r"\infty"}
_COMMANDS = frozenset(
    split_words("exp log sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan")
)
_COMMANDS |= {"det", "max", "min"}
_TEMPLATES = {
    "sqrt": r"\sqrt{%s}",
    "binomial": r"\binom{%s}{%s}",
    "gamma": r"\Gamma(%s)",
    "beta": r"\mathrm{B}(%s, %s)",
    "digamma": r"\psi(%s)",
    "normal_cdf": r"\Phi(%s)",
    "normal_quantile": r"\Phi^{-1}(%s)",
    "besseli": r"I_{%s}(%s)",
    "polygamma": r"\psi^{(%s)}(%s)",
    "lower_gamma": r"\gamma(%s, %s)",
    "upper_gamma": r"\Gamma(%s, %s)",
    "incomplete_beta": r"\mathrm{B}(%s; %s, %s)",
    "multigamma": r"\Gamma_{%s}(%s)",
    "floor": r"\lfloor %s \rfloor",
    "ceil": r"\lceil %s \rceil",
    "inner": r"\langle %s, %s \rangle",
}
_INFIXES = {"kronecker": r" \otimes ", "hadamard": r" \odot "}
_MOMENTS = {"E": r"\mathbb{E}", "var": r"\operatorname{var}", "cov": r"\operatorname{cov}"}
_SEPARATORS = {"|": r" \mid ", ";": "; ", "||": r" \,\|\, "}
_SPECIALS = {"identity": "I", "ones": r"\mathbf{1}", "zeros": r"\mathbf{0}"}
_LOOSE = frozenset({Op.ADD, Op.NEG, Op.RELATION, Op.LOGIC})
_OPEN_ENDED = RANGED | {Op.DERIVATIVE, Op.LIMIT, Op.EXTREMUM}
_ATOMS = frozenset(
    {Op.SYMBOL, Op.NUMBER, Op.CONSTANT, Op.BARS, Op.NORM, Op.MATRIX, Op.TUPLE, Op.CALL, Op.SPECIAL}
    | {Op.MOMENT, Op.PROBABILITY, Op.DENSITY, Op.LABEL}
)


def to_tex(tree: Node) -> str:
    return _PRINTERS[tree.op](tree)


def _bracket(tree: Node) -> str:
    text = to_tex(tree)
    tall = any(mark in text for mark in (r"\frac", r"\sum", r"\prod", r"\int", r"\binom"))
    return rf"\left({text}\right)" if tall else f"({text})"


def _base(tree: Node) -> str:
    if tree.op is Op.SYMBOL and (any(a.op is Op.UPPER for a in tree.args) or "^" in tree.name):
        return "{" + to_tex(tree) + "}"
    if tree.op is Op.SYMBOL and tree.name.rstrip("}").endswith("'"):
        return "{" + to_tex(tree) + "}"
    is_atom = tree.op in _ATOMS or (tree.op is Op.FUNCTION and tree.name in ("gamma", "beta"))
    return to_tex(tree) if is_atom else _bracket(tree)


def _body(tree: Node) -> str:
    return _bracket(tree) if tree.op in _LOOSE else to_tex(tree)


def arguments(args: Iterable[Node]) -> str:
    text = ""
    for arg in args:
        if arg.op is Op.SEPARATOR:
            text = text.removesuffix(", ") + _SEPARATORS[arg.name]
        else:
            text += to_tex(arg) + ", "
    return text.removesuffix(", ")


def _scripts(args: Iterable[Node]) -> str:
    parts = [to_tex(arg) for arg in args]
    return "".join(parts) if all(len(part) == 1 for part in parts) else ",".join(parts)


def _symbol(tree: Node) -> str:
    text = tree.name
    if lower := [arg for arg in tree.args if arg.op is not Op.UPPER]:
        text += "_{" + _scripts(lower) + "}"
    if upper := [arg.args[0] for arg in tree.args if arg.op is Op.UPPER]:
        text = ("{" + text + "}" if "^" in tree.name else text) + "^{(" + _scripts(upper) + ")}"
    return text


def _label(tree: Node) -> str:
    return rf"\mathrm{{{tree.name}}}" if tree.name.isalpha() and len(tree.name) > 1 else tree.name


def _add(tree: Node) -> str:
    text = ""
    for term in tree.args:
        if term.op is Op.NEG:
            text += (" - " if text else "-") + _body(term.args[0])
        else:
            text += (" + " if text else "") + _body(term)
    return text


def _ends_open(tree: Node) -> bool:
    if tree.op is Op.MUL:
        return _ends_open(tree.args[-1])
    return tree.op in _OPEN_ENDED


def _multiply(tree: Node) -> str:
    text = ""
    for place, factor in enumerate(tree.args):
        loose = factor.op in _LOOSE or (factor.op is Op.FUNCTION and factor.name in _INFIXES)
        last = place == len(tree.args) - 1
        part = _bracket(factor) if loose or (_ends_open(factor) and not last) else to_tex(factor)
        if not text:
            text = part
        elif tree.name == "dot" or part[0].isdigit():
            text += r" \cdot " + part
        else:
            text += " " + part
    return text


def _fraction(tree: Node) -> str:
    top, bottom = map(to_tex, tree.args)
    return (
        rf"{top}\%"
        if tree.name == "percent" and bottom == "100"
        else rf"\frac{{{top}}}{{{bottom}}}"
    )


def _function(tree: Node) -> str:
    name, args = tree.name, tree.args
    if name in _TEMPLATES and _TEMPLATES[name].count("%s") == len(args):
        return _TEMPLATES[name] % tuple(map(to_tex, args))
    if name in _INFIXES:
        return _INFIXES[name].join(map(_base, args))
    if name == "factorial":
        return _base(args[0]) + "!"
    if name == "multinomial":
        return rf"\binom{{{to_tex(args[0])}}}{{{arguments(args[1:])}}}"
    head = (
        "\\" + name
        if name in _COMMANDS
        else rf"\operatorname{{{'tr' if name == 'trace' else name}}}"
    )
    if name == "log":
        head, args = (rf"\log_{{{to_tex(args[1])}}}", args[:1]) if args[1:] else (r"\ln", args)
    return head + (_bracket(args[0]) if len(args) == 1 else f"({arguments(args)})")


def _ranged(tree: Node) -> str:
    body, index, low, high, condition = tree.args
    lower = [f"{to_tex(index)}={to_tex(low)}"] if low else [] if condition else [to_tex(index)]
    lower += [to_tex(condition)] if condition else []
    scripts = "_{" + ", ".join(lower) + "}" + (f"^{{{to_tex(high)}}}" if high else "")
    if tree.op is Op.SEQUENCE:
        return rf"\{{{to_tex(body)}\}}{scripts}"
    if tree.op is Op.SUM:
        return rf"\sum{scripts} {_body(body)}"
    # A last factor without the index would be read as standing after the product.
    is_open = body.op in (Op.MUL, Op.DERIVATIVE, Op.SUM, Op.PRODUCT)
    needs_brackets = is_open and index not in body.args[-1].free
    return rf"\prod{scripts} {_bracket(body) if needs_brackets else _body(body)}"


def _limits(low: Node, high: Node) -> str:
    return (f"_{{{to_tex(low)}}}" if low else "") + (f"^{{{to_tex(high)}}}" if high else "")


def _integral(tree: Node) -> str:
    body, variable, low, high = tree.args
    differential = rf" \, \mathrm{{d}}{_base(variable)}" if variable else ""
    return rf"\int{_limits(low, high)} {_body(body)}{differential}"


def _derivative(tree: Node) -> str:
    body, variable = tree.args
    head = rf"\frac{{\partial}}{{\partial {to_tex(variable)}}}" if variable else r"\nabla"
    return f"{head} {_body(body)}"


def _evaluated(tree: Node) -> str:
    body, variable, low, *high = tree.args
    lower = f"{to_tex(variable)}={to_tex(low)}" if variable else to_tex(low)
    if high:
        return rf"\left[{to_tex(body)}\right]_{{{lower}}}^{{{to_tex(high[0])}}}"
    return rf"\left(\left. {_base(body)} \right|_{{{lower}}}\right)"


def _limit(tree: Node) -> str:
    body, variable, target = tree.args
    side = "^" + tree.name if tree.name else ""
    return rf"\lim_{{{to_tex(variable)} \to {to_tex(target)}{side}}} {_body(body)}"


def _extremum(tree: Node) -> str:
    body, variable, condition = tree.args
    head = (r"\arg" if tree.name.startswith("arg") else "") + "\\" + tree.name[-3:]
    return f"{head}{_limits(condition or variable, ABSENT)} {_body(body)}"


def _matrix(tree: Node) -> str:
    rows = r" \\ ".join(" & ".join(map(to_tex, row.args)) for row in tree.args)
    return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"


def _tuple(tree: Node) -> str:
    half = len(tree.name) // 2
    return f"{tree.name[:half]} {arguments(tree.args)} {tree.name[half:]}".strip()


def _cases(tree: Node) -> str:
    rows = (
        f"{to_tex(value)} & " + (to_tex(condition) if condition else r"\text{otherwise}")
        for value, condition in zip(tree.args[::2], tree.args[1::2], strict=True)
    )
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def _logic(tree: Node) -> str:
    if tree.name == "not":
        return r"\neg " + _base(tree.args[0])
    if len(tree.args) == 1 and tree.args[0].op is Op.SEQUENCE:
        ranged = _ranged(Node(Op.SUM, tree.args[0].args)).removeprefix(r"\sum")
        return (r"\bigcap" if tree.name == "and" else r"\bigcup") + ranged
    return (r" \wedge " if tree.name == "and" else r" \vee ").join(
        _bracket(arg) if arg.op is Op.LOGIC and len(arg.args) > 1 else to_tex(arg)
        for arg in tree.args
    )


def _moment(tree: Node) -> str:
    subscript, *args = tree.args
    head = _MOMENTS.get(tree.name, rf"\operatorname{{{tree.name}}}")
    return rf"{head}{_limits(subscript, ABSENT)}\left[{arguments(args)}\right]"


def _density(tree: Node) -> str:
    variable, *parameters = tree.args
    lead = rf"{to_tex(variable)} \mid " if variable else ""
    return f"{tree.name}({lead}{arguments(parameters)})"


def _opaque(tree: Node) -> str:
    if tree.args and tree.args[0].op is Op.LABEL:
        label, *operands = tree.args
        return rf"\mathrm{{d}}{_base(operands[0])}" if label.name == "d" else label.name
    return rf"\operatorname{{unread}}({arguments(tree.args)})"


_PRINTERS: dict[Op, Callable[[Node], str]] = {
    Op.ABSENT: lambda _: "",
    Op.NUMBER: lambda t: t.name,
    Op.CONSTANT: lambda t: _CONSTANTS[t.name],
    Op.SYMBOL: _symbol,
    Op.LABEL: _label,
    Op.UPPER: lambda t: f"({to_tex(t.args[0])})",
    Op.SLICE: lambda t: ":".join(map(to_tex, t.args)),
    Op.ADD: _add,
    Op.NEG: lambda t: "-" + _body(t.args[0]),
    Op.MUL: _multiply,
    Op.DIV: _fraction,
    Op.POW: lambda t: f"{_base(t.args[0])}^{{{to_tex(t.args[1])}}}",
    Op.TRANSPOSE: lambda t: _base(t.args[0]) + r"^{\top}",
    Op.BARS: lambda t: rf"\left|{to_tex(t.args[0])}\right|",
    Op.NORM: lambda t: (
        rf"\left\|{to_tex(t.args[0])}\right\|"
        + {"": "", "inf": r"_\infty"}.get(t.name, f"_{t.name}")
    ),
    Op.FUNCTION: _function,
    Op.CALL: lambda t: f"{to_tex(t.args[0])}({arguments(t.args[1:])})",
    Op.SEPARATOR: lambda t: _SEPARATORS[t.name],
    Op.SUM: _ranged,
    Op.PRODUCT: _ranged,
    Op.SEQUENCE: _ranged,
    Op.INTEGRAL: _integral,
    Op.DERIVATIVE: _derivative,
    Op.AT: _evaluated,
    Op.BETWEEN: _evaluated,
    Op.LIMIT: _limit,
    Op.EXTREMUM: _extremum,
    Op.MATRIX: _matrix,
    Op.TUPLE: _tuple,
    Op.ENTRY: lambda t: rf"\left[{to_tex(t.args[0])}\right]_{{{_scripts(t.args[1:])}}}",
    Op.BUILD: lambda t: rf"\left({to_tex(t.args[0])}\right)_{{{_scripts(t.args[1:])}}}",
    Op.SPECIAL: lambda t: _SPECIALS[t.name] + (f"_{{{_scripts(t.args)}}}" if any(t.args) else ""),
    Op.CASES: _cases,
    Op.RELATION: lambda t: f" {t.name} ".join(map(to_tex, t.args)),
    Op.LOGIC: _logic,
    Op.INDICATOR: lambda t: rf"\mathbb{{I}}({to_tex(t.args[0])})",
    Op.MOMENT: _moment,
    Op.PROBABILITY: lambda t: f"{to_tex(t.args[0])}({arguments(t.args[1:])})",
    Op.DENSITY: _density,
    Op.VARYING: lambda t: to_tex(t.args[0]),
    Op.STANDARDISED: lambda t: to_tex(t.args[0]),
    Op.ELLIPSIS: lambda _: r"\dots",
    Op.ANY_CONSTANT: lambda _: r"\mathrm{const}",
    Op.OPAQUE: _opaque,
}
