"""Symbols that depend on the variable of a derivative or a limit, though they do not show it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.context.declarations import Declarations
from derive.context.domains import Family, family
from derive.context.randomness import is_coefficient
from derive.expression.names import plain
from derive.expression.tree import BAR, CALLS, Node, Op, split_arguments
from derive.tex.printer import to_tex

CONSTANT_READING = "function or constant"


class Dependence:
    """A symbol depends on a variable if it is differentiated by it, carries it as a subscript, has
    a law that names it, or is said to.

    `results` are sides in which a derivative is left standing, so that its symbol must vary. In
    `others` one that has nothing to differentiate may just be zero.
    """

    def __init__(
        self, results: Sequence[Node], others: Sequence[Node], declarations: Declarations
    ) -> None:
        self.laws = declarations.laws
        self.sure: dict[Family, list[Node]] = {}
        self.likely: dict[Family, list[Node]] = {}
        for tree in (*results, *others):
            for node in tree.find(Op.DERIVATIVE):
                is_left_standing = node.args[0].op is Op.SYMBOL and tree in results
                members = list(_unexplained(node))
                is_mixed = any(family(member) in self.sure for member in members)
                for member in members:
                    is_sure = is_left_standing or (is_mixed and not is_coefficient(member))
                    if family(member) not in declarations.constant:
                        table = self.sure if is_sure else self.likely
                        table.setdefault(family(member), []).append(node.args[1])
                for member in node.args[0].free:
                    if _carries(member, node.args[1]):  # the w of S_w may be a mere label
                        table = self.sure if "\\" in plain(node.args[1].name) else self.likely
                        table.setdefault(family(member), []).append(node.args[1])
        for fact in declarations.relations:
            if fact.name == "function of" and not fact.is_denied:
                for member in fact.variables:
                    self.sure.setdefault(family(member), []).extend(fact.others)

    @property
    def is_ambiguous(self) -> bool:
        return any(found not in self.sure for found in self.likely)

    def shown(self, trees: Sequence[Node], *, sparingly: bool = False) -> list[Node]:
        """`trees` with each dependence on a variable that moves in them written out."""
        nodes = (node for tree in trees for node in tree.find(Op.DERIVATIVE, Op.LIMIT))
        moving = list(dict.fromkeys(n.args[1] for n in nodes if n.args[1].op is Op.SYMBOL))
        tables = (self.sure,) if sparingly else (self.sure, self.likely)
        return [self._shown(tree, moving, tables) for tree in trees] if moving else list(trees)

    def _shown(
        self, tree: Node, moving: list[Node], tables: Sequence[dict[Family, list[Node]]]
    ) -> Node:
        if tree.op is Op.SYMBOL:
            stated = [v for table in tables for v in table.get(family(tree), ())]
            own = [v for v in moving if v != tree and v in stated]
            return Node(Op.VARYING, (tree, *own), span=tree.span) if own else tree
        if tree.op is Op.PROBABILITY:
            subjects = split_arguments(tree.args[1:])[0]
            return _given(tree, [v for v in moving if self._governs(v, tree.args[0], subjects)])
        is_binder = tree.bound or tree.op is Op.DERIVATIVE
        kept = 1 if is_binder else 0 if tree.op in CALLS else -1
        if tree.op is Op.RELATION and tree.name == r"\sim":
            kept = 0
        inner = tree.with_args(
            arg if place == kept or (tree.op is Op.MOMENT and not place and arg.op is Op.SYMBOL)
            else self._shown(arg, moving, tables)
            for place, arg in enumerate(tree.args)
        )  # fmt: skip
        if tree.op is Op.CALL:
            carried = (v for v in moving if _carries(tree.args[0], v) and v not in tree.args)
            return inner.with_args([*inner.args, *carried])
        if tree.op is Op.MOMENT and not tree.args[0].has(Op.RELATION):
            under, operands = tree.args[0], tree.args[1:]
            return _given(inner, [v for v in moving if self._governs(v, under, operands)])
        return inner

    def _governs(self, variable: Node, measure: Node, operands: Sequence[Node]) -> bool:
        """Whether the law under which `operands` are taken changes with `variable`."""
        members = {member for operand in operands for member in operand.free}
        laws = (self.laws.get(family(member)) for member in members - {variable})
        return _carries(measure, variable) or any(law and variable in law.free for law in laws)


def _carries(symbol: Node, variable: Node) -> bool:
    spelling = plain(variable.name) if not variable.args else to_tex(variable)
    return any(script.op is Op.LABEL and plain(script.name) == spelling for script in symbol.args)


def _unexplained(derivative: Node) -> Iterator[Node]:
    """The symbols of a differentiated expression that shows no sign of the variable."""
    body, variable = derivative.args
    if variable.op is not Op.SYMBOL or body.has(Op.MOMENT, Op.PROBABILITY, Op.DENSITY):
        return
    symbols = body.find(Op.SYMBOL)
    if not any(plain(s.name) == plain(variable.name) or _carries(s, variable) for s in symbols):
        yield from sorted(body.free - body.subscripts, key=repr)


def _given(node: Node, variables: Sequence[Node]) -> Node:
    conditions = split_arguments(node.args[1:])[1]
    new = [variable for variable in variables if variable not in node.args[1:]]
    return node.with_args([*node.args, *([] if conditions else [BAR]), *new]) if new else node
