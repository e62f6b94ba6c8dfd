"""What a document has stated, as rules that rewrite a step into one that needs no context."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

from derive.context.domains import family
from derive.context.matching import Bindings, match, match_probability, valued
from derive.context.statements import Statement
from derive.context.usual_notation import usual_meaning
from derive.expression.names import is_bold, plain
from derive.expression.substitution import entry_indices, substitute
from derive.expression.tree import (
    ABSENT,
    BINDERS,
    CALLS,
    Key,
    Node,
    Op,
    add,
    marks_of,
    multiply,
    relation,
    remembered,
)
from derive.tex.printer import to_tex

Head = tuple[object, ...]


class Use(IntEnum):
    """How readily a rule is tried; lower is sooner."""

    DEFINITION = 0
    LAW = 1
    CONVENTION = 2  # what a notation usually means, such as H(X)
    REVERSED = 3  # a definition read from right to left
    VALUE = 4  # a symbol set to a number, which often holds in one case only
    TERM = 5  # one compound expression for another


@dataclass
class Site:
    """What a rule must know of the place where it is applied."""

    subjects: set[str]  # the letters that the document uses as random variables in a probability
    is_array: Callable[[Key], bool] = lambda key: is_bold(key[0])
    derived: Callable[[Node, Node], set[str]] = lambda _a, _b: (
        set()
    )  # conditions that define each other
    rewritten: dict[object, tuple[Node, Node]] = field(
        default_factory=dict
    )  # with the tree kept alive


@dataclass(eq=False, repr=False)
class Rule:
    pattern: Node
    replacement: Node
    use: Use
    statement: Statement | None = None
    variables: frozenset[Node] = field(default_factory=frozenset)
    stated: Node | None = None  # the equation as the text has it, if it was rearranged

    @cached_property
    def tex(self) -> str:
        return to_tex(self.stated or relation("=", self.pattern, self.replacement))

    @cached_property
    def is_restriction(self) -> bool:
        """Whether it makes false things true, where a definition only expands a name."""
        is_choice = self.pattern.op is Op.SYMBOL and self.replacement.op in (Op.SYMBOL, Op.SPECIAL)
        is_property = self.pattern.op is Op.MOMENT or (
            self.pattern.op is Op.PROBABILITY and self.replacement.has(Op.PROBABILITY)
        )
        is_number = not self.replacement.free and not self.replacement.has(Op.MATRIX, Op.DENSITY)
        return is_choice or is_property or is_number or self.use in (Use.VALUE, Use.TERM)

    @cached_property
    def heads(self) -> set[Head]:
        """Keys of the nodes that the rule may rewrite."""
        own = head_of(self.pattern)
        if self.pattern.op is Op.CALL:
            return {own, own[:-1]}
        return {own, (*own, "()")} if self.pattern.op is Op.SYMBOL else {own}

    @cached_property
    def needs(self) -> int:
        """Marks that a tree must have for the rule to apply anywhere in it."""
        is_name = self.pattern.op in (Op.SYMBOL, Op.CALL)
        return marks_of(self._names) | (0 if is_name else self.pattern.op.mark)

    @property
    def _names(self) -> set[str]:
        if self.pattern.op in (Op.SYMBOL, Op.CALL):
            return {plain(_head(self.pattern).name)}
        fixed = () if self.pattern.op is Op.PROBABILITY else self.pattern.free - self.variables
        return {plain(member.name) for member in fixed}

    @cached_property
    def is_recursive(self) -> bool:
        """Whether the replacement has all that the rule needs."""
        return not self.needs & ~self.replacement.marks and self._names <= {
            plain(node.name) for node in self.replacement.find(Op.SYMBOL)
        }

    @cached_property
    def hosts(self) -> int:
        """The marks of the kinds of node that the rule may rewrite."""
        is_name = self.pattern.op in (Op.SYMBOL, Op.CALL)
        return Op.SYMBOL.mark | Op.CALL.mark if is_name else self.pattern.op.mark

    @cached_property
    def literal(self) -> Rule | None:
        """The rule for its own indices only: a recurrence must not be applied to both its ends."""
        indices = {s for script in _head(self.pattern).args for s in script.free} & self.variables
        is_recurrence = indices and self.is_recursive
        return replace(self, variables=self.variables - indices) if is_recurrence else None

    def apply(self, tree: Node, site: Site) -> Node:
        return self._rewrite(tree, site, frozenset())

    def _rewrite(self, tree: Node, site: Site, kept: frozenset[Node]) -> Node:
        if tree.marks & (needs := self.needs) != needs or not tree.marks & self.hosts:
            return tree
        key = (self, id(tree), kept)
        known = site.rewritten.get(key)
        if known is None:
            known = site.rewritten[key] = self._rewrite_anew(tree, site, kept), tree
        return known[0]

    def _rewrite_anew(self, tree: Node, site: Site, kept: frozenset[Node]) -> Node:
        op = tree.op
        if op.mark & self.hosts and not (kept and tree in kept):
            found = self.instance(tree, site)
            if found is not None and not (op is Op.SYMBOL and _overlaps(tree, kept)):
                return found
        if op is Op.SYMBOL or not tree.args:
            return tree
        if op in CALLS:
            rewrite = self._in_event if op is Op.PROBABILITY else self._rewrite
            return tree.with_args([tree.args[0], *(rewrite(a, site, kept) for a in tree.args[1:])])
        if op is Op.DERIVATIVE:
            body, variable = tree.args
            new = self._rewrite(body, site, kept | {variable, *variable.free})
            return tree.with_args([new, variable])
        if op is Op.MOMENT:
            laws = (n for n in tree.args[0].find(Op.RELATION) if n.name == r"\sim")
            kept = kept.union(*(law.args[0].free for law in laws))
        elif op in BINDERS:
            kept = kept.union(tree.bound)
        args, needs, is_changed = [], self.needs, False
        for arg in tree.args:
            new = self._rewrite(arg, site, kept) if arg.marks & needs == needs else arg
            is_changed = is_changed or new is not arg
            args.append(new)
        return Node(op, tuple(args), tree.name, tree.span) if is_changed else tree

    def _in_event(self, item: Node, site: Site, kept: frozenset[Node]) -> Node:
        """The names of a probability's variables stay; the bounds of an event are rewritten."""
        if item.op is Op.LOGIC or (item.op is Op.RELATION and item.name != "="):
            return self._rewrite(item, site, kept)
        return item

    def instance(self, node: Node, site: Site) -> Node | None:
        """What `node` itself is rewritten to, if the rule applies to it."""
        pattern = self.pattern
        bindings: Bindings = {}
        if node.op is not pattern.op:
            return self._as_other_form(node)
        if pattern.op is Op.PROBABILITY:
            matched = match_probability(
                pattern, node, site.subjects - site.derived(pattern, node), bindings
            )
            letters = {plain(member.name) for member in self.replacement.free}
            # P(S = t) = 1/3 speaks of one value t, and not of every value.
            literals = (item.args[1] for item in pattern.args if item.op is Op.RELATION)
            matched &= all(
                bindings.get(v, v) == v
                for v in literals
                if v.op is Op.SYMBOL and plain(v.name) not in letters
            )
        else:
            matched = match(pattern, node, self.variables, bindings)
        if matched:
            bindings = {k: v for k, v in bindings.items() if k in pattern.free}
            return substitute(self.replacement, bindings)
        if pattern.op is Op.SYMBOL and plain(pattern.name) == plain(node.name):
            return self._as_part_or_whole(node, site)
        if pattern.op in (Op.ADD, Op.MUL) and len(node.args) > len(pattern.args):
            return self._among(node, site)
        return None

    def _as_other_form(self, node: Node) -> Node | None:
        """`L` for a defined `L(w)`, or the other way about."""
        pattern = self.pattern
        if pattern.op is Op.CALL and node == pattern.args[0] and node not in self.replacement.free:
            return self.replacement
        if node.op is Op.CALL and node.args[0] == pattern:
            named = [arg for arg in node.args[1:] if arg.op is not Op.SEPARATOR]
            letters = {plain(member.name) for member in self.replacement.free}
            if all(arg.op is Op.SYMBOL and plain(arg.name) in letters for arg in named):
                return self.replacement
        return None

    def _as_part_or_whole(self, node: Node, site: Site) -> Node | None:
        pattern, replacement = self.pattern, self.replacement
        if any(plain(member.name) == plain(pattern.name) for member in replacement.free):
            return None
        indices = entry_indices(node, pattern)
        if 0 < len(indices) <= 2 and (
            site.is_array(pattern.key) or replacement.has(Op.TRANSPOSE, Op.MATRIX)
        ):
            return Node(Op.ENTRY, (replacement, *indices))
        indices = entry_indices(pattern, node)
        if 0 < len(indices) <= 2 and self.variables.issuperset(indices) and site.is_array(node.key):
            return None if is_bold(pattern.name) else Node(Op.BUILD, (replacement, *indices))
        return None

    def _among(self, node: Node, site: Site) -> Node | None:
        """The pattern as some of the terms of a sum, or as a run of the factors of a product."""
        parts, count = list(node.args), len(self.pattern.args)
        if node.op is Op.ADD:
            if not all(term in parts for term in self.pattern.args):
                return None
            for term in self.pattern.args:
                parts.remove(term)
            return add(*(self.apply(part, site) for part in parts), self.replacement)
        for start in range(len(parts) - count + 1):
            bindings: Bindings = {}
            if match(
                self.pattern,
                Node(Op.MUL, tuple(parts[start : start + count])),
                self.variables,
                bindings,
            ):
                bindings = {k: v for k, v in bindings.items() if k in self.pattern.free}
                parts[start : start + count] = [substitute(self.replacement, bindings)]
                rest = (
                    self.apply(multiply(*parts[start + 1 :]), site) if parts[start + 1 :] else None
                )
                return multiply(*parts[: start + 1], *([rest] if rest else []))
        return None


def _overlaps(member: Node, kept: frozenset[Node]) -> bool:
    return any(entry_indices(member, other) or entry_indices(other, member) for other in kept)


def _head(node: Node) -> Node:
    return node.args[0] if node.op is Op.CALL else node


@remembered
def head_of(node: Node) -> Head:
    if node.op is Op.PROBABILITY:
        measure, subjects, _ = valued(node)
        names = sorted(name for name, _ in subjects)
        if any(
            value.op in (Op.RELATION, Op.LOGIC) or not name for name, value in subjects
        ) and node.has(Op.RELATION, Op.LOGIC):
            return ("event",)
        return ("probability", measure, *names)
    if node.op in (Op.SYMBOL, Op.CALL):
        return family(node)
    return (node.op, node.name if node.op is not Op.MUL else "")


def heads_in(trees: Iterable[Node]) -> dict[Head, None]:
    """The heads of all that a rule might rewrite, in reading order."""
    found: dict[Head, None] = {}
    for tree in trees:
        if tree.args or tree.op is Op.SYMBOL:
            found |= _heads_in(tree)
    return found


@remembered
def _heads_in(tree: Node) -> dict[Head, None]:
    return {head_of(tree): None} | heads_in(tree.args[1:] if tree.op in CALLS else tree.args)


class Exactly(Rule):
    """A rule for one very expression."""

    def instance(self, node: Node, site: Site) -> Node | None:
        return self.replacement if node == self.pattern else None


@dataclass(eq=False, repr=False)
class Convention(Rule):
    """What a common notation means when the document does not say."""

    variable: Node = ABSENT

    def instance(self, node: Node, site: Site) -> Node | None:
        if node.op is Op.CALL and family(node) == family(self.pattern):
            return usual_meaning(node, self.variable)
        return None
