"""What depends on what, where the trees do not show it. The prover asks nowhere else."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from derive.context.domains import Family, family
from derive.context.independence import Variable, variable_name
from derive.context.setting import Setting
from derive.expression.names import plain
from derive.expression.tree import CALLS, Node, Op, is_indexed

_WORDS = re.compile(r"\\[A-Za-z]+|[A-Za-z]")
_DOTTED = re.compile(r"\\d?dot\{(.*)\}")  # a derivative by the time t
_DATA_LETTERS = ("x", "y", "z")  # as in \mu_x, where the label says whose mean it is


class Variate(NamedTuple):
    """A random variable, or a member of a family that has `indices` subscripts."""

    family: Family
    indices: int = 0

    def at(self, *indices: int) -> Variable:
        name, *labels = self.family
        return variable_name(name), (*filter(None, labels), *indices[: self.indices])


def stated_independent(
    setting: Setting, drawn: Variate, others: Sequence[Variate], parents: Collection[Family] = ()
) -> bool:
    """Whether the text makes `drawn` independent of all `others` together, given `parents`.

    Those are the symbols that its law names. `drawn` among the others is another member.
    """
    own, apart = drawn.at(*[0] * drawn.indices), list[Variable]()
    for place, other in enumerate(others, 1):
        if other == drawn:  # it may differ in its last index only
            apart.append(other.at(*[0] * (other.indices - 1), place))
        elif other.at()[0] == own[0] and (other.indices or drawn.indices):
            return False  # x_1 may be x_n
        else:  # a family stands for any number of its members
            apart += [other.at(*[index] * other.indices) for index in (0, 1)]
    named = {Variate(found).at() for found in parents}
    # To call a sample independent is to fix its parameters. Of two variables it says no such thing.
    is_sample = all(other.at()[0] == own[0] for other in others)
    varying = setting.random | set(map(family, setting.cast.subjects))
    random = set() if is_sample else {Variate(f).at() for f in parents if f in varying}
    for graph in setting.cast.stated(setting.declarations.relations):
        hubs = {Variate(family(hub)).at() for hub in graph.hubs}
        rest = list(dict.fromkeys((*apart, *sorted(random - hubs))))
        is_apart = graph.isolates([own], rest) and graph.tie([own, *rest]) == "none"
        if is_apart and hubs <= named:
            return True
    return False


class Dependence:
    def __init__(self, setting: Setting, lemmas: Sequence[tuple[Node, Node]] = ()) -> None:
        self.setting = setting
        self._defined: dict[Family, set[Family]] = {}  # by y = x^2, or by writing dy/dx
        self._tied: list[set[Family]] = []  # by x^2 + y^2 = 1
        for left, right in lemmas:
            names = [pair for pair in ((left, right), (right, left)) if pair[0].op is Op.SYMBOL]
            for name, value in names:
                self._define(name, value)
            if not names:
                self._tied.append(self._quantities(left.free | right.free))
        for fact in setting.declarations.relations:
            if fact.name == "function of" and not fact.is_denied:
                for name in fact.variables:
                    self._define(name, Node(Op.TUPLE, fact.others))
        for tree in setting.trees:
            for node in tree.find(Op.DERIVATIVE):
                if node.args[0].op is Op.SYMBOL:
                    self._define(*node.args)
            for node in tree.find(Op.CALL):  # f may be short for f(x)
                self._defined.setdefault(family(node.args[0]), set()).update(map(family, node.free))
        for symbol in setting.free:
            if dotted := _DOTTED.fullmatch(plain(symbol.name)):
                self._defined.setdefault((dotted[1],), set()).add(("t",))
                self._defined.setdefault(family(symbol), set()).add(("t",))

    def _define(self, name: Node, value: Node) -> None:
        shown = set(map(family, name.free))
        self._defined.setdefault(family(name), set()).update(set(map(family, value.free)) - shown)

    def _quantities(self, symbols: frozenset[Node]) -> set[Family]:
        """Indices and lengths only count, and nothing moves with them."""
        families = map(family, symbols)
        return {f for f in families if self.setting.domain(f).kind not in ("index", "size")}

    def are_independent(self, drawn: Variate, others: Sequence[Variate], law: Node) -> bool:
        moved = self._moved_by(drawn.family)
        if any(o.family != drawn.family and moved & self._moved_by(o.family) for o in others):
            return False
        parents = set(map(family, law.free)) - {drawn.family}
        return stated_independent(self.setting, drawn, others, parents)

    def hides(self, body: Node, variable: Node) -> bool:
        """Whether `body` may change with `variable` in a place where that is not written."""
        moved = self._moved_by(family(variable)) - {family(variable)}
        return (
            _is_in_label(body, variable)
            or self._ends_a_sum(body, variable)
            or any(family(s) in moved or self._overlap(s, variable) for s in body.free)
        )

    def _ends_a_sum(self, body: Node, variable: Node) -> bool:
        """A sum with no upper limit may run as far as `variable`."""
        unlimited = [node for node in body.find(Op.SUM, Op.PRODUCT) if not node.args[3]]
        is_size = self.setting.domain(family(variable)).kind == "size"
        return any(is_size or node.args[1].name.upper() == variable.name for node in unlimited)

    def _moved_by(self, variable: Family) -> set[Family]:
        moved, count = {variable}, 0
        while count < len(moved):
            count = len(moved)
            moved |= {name for name, sources in self._defined.items() if sources & moved}
            moved = moved.union(*(tie for tie in self._tied if tie & moved))
        return moved

    def _overlap(self, symbol: Node, variable: Node) -> bool:
        """A mean moves with its terms, and x_1 may be an entry of x or a member of x_n."""
        name = plain(variable.name)
        if plain(symbol.name) in (rf"\bar{{{name}}}", rf"\overline{{{name}}}"):
            return bool(variable.args)
        pairs = ((symbol, variable), (variable, symbol))
        return plain(symbol.name) == name and any(self._may_be_part(*pair) for pair in pairs)

    def _may_be_part(self, part: Node, whole: Node) -> bool:
        labels = part.key[1:]
        if not labels or not all(label and label.isdigit() and int(label) for label in labels):
            return False
        shapes = self.setting.shapes.symbols
        ours, theirs = (sum(map(bool, shapes.get(node.key, ()))) for node in (part, whole))
        return is_indexed(whole.key) or (not whole.args and theirs > ours)


def _is_in_label(tree: Node, variable: Node) -> bool:
    r"""Whether `variable` is a parameter in a name, as in p_\theta(x) or E_\theta."""
    name = plain(variable.name)
    if tree.op is Op.SYMBOL:
        return name not in _DATA_LETTERS and _has_label(tree, name)
    if tree.op in CALLS:
        head, *args = tree.args
        is_tag = any(variable in arg.free for arg in args) and name in _DATA_LETTERS  # as p_x(x)
        if not is_tag and _has_label(head, name):
            return True
        return any(_is_in_label(arg, variable) for arg in args)
    if tree.op is Op.MOMENT:
        under = tree.args[0]
        if variable in (under.args if under.op is Op.TUPLE else (under,)):
            return True
    return any(_is_in_label(arg, variable) for arg in tree.args)


def _has_label(symbol: Node, name: str) -> bool:
    labels = (node.name for node in symbol.find(Op.LABEL))
    return any(name in _WORDS.findall(text) for text in labels if not _is_word(text))


def _is_word(label: str) -> bool:
    return len(label) > 1 and label.isalpha()
