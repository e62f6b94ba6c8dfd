"""Which variables of a step are independent of which, going by the facts in force."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from derive.context.domains import Family
from derive.context.facts import Fact
from derive.context.givens import member_of
from derive.context.properties import INDEPENDENCES
from derive.expression.names import letter, plain
from derive.expression.tree import Node, Op, is_indexed, split_arguments

Variable = tuple[str, tuple[int | str, ...]]  # a name and its indices
_PARAMETER_LETTERS = frozenset({"w", "W", "m", "M", r"\mathcal{M}"})
_MOST_HUBS = 4


def variable_name(name: str) -> str:
    """A random X and its value x are one variable."""
    return name.lower() if name[:1] != "\\" else name


@dataclass(frozen=True)
class Owner:
    """Variables that go together: one, a family, or the families of a tuple such as (x_i, y_i)."""

    names: frozenset[str]
    labels: tuple[str, ...] | None = None  # None takes in every member
    is_sample: bool = False  # each member stands apart from the others


@dataclass(frozen=True)
class Split:
    """Its owners are independent of each other; with none, all variables are.

    `strength` is "joint", "pairwise" or "uncorrelated".
    """

    owners: tuple[Owner, ...] = ()
    strength: str = "joint"

    def group(self, variable: Variable) -> Hashable | None:
        name, index = variable
        if not self.owners:
            return variable
        for place, owner in enumerate(self.owners):
            if name in owner.names and owner.labels in (None, tuple(map(str, index))):
                if not owner.is_sample:
                    return place
                return (place, str(index[0])) if index else None
        return None

    def parts(self, variables: Sequence[Variable]) -> bool:
        """Whether it forbids these variables any dependence that involves them all."""
        groups = set(map(self.group, variables))
        is_covered = self.strength == "joint" or len(variables) == 2
        return is_covered and len(groups) > 1 and None not in groups


@dataclass(frozen=True)
class Graph:
    """Every variable depends on the `hubs`. Given those, the `splits` hold, and no others.

    The members of the family `chain` form a Markov chain. Names in `alike` share one law.
    """

    splits: tuple[Split, ...] = ()
    hubs: tuple[Node, ...] = ()
    chain: str = ""
    alike: tuple[frozenset[str], ...] = ()
    is_stated: bool = True

    def tie(self, variables: Sequence[Variable]) -> str:
        """How they may depend on each other: "any", "uncorrelated" or "none"."""
        strengths = {split.strength for split in self.splits if split.parts(variables)}
        return "none" if strengths - {"uncorrelated"} else "uncorrelated" if strengths else "any"

    def isolates(self, apart: Sequence[Variable], others: Sequence[Variable]) -> bool:
        """Whether each of `apart` is independent of all the rest together."""
        groups = (g for size in (2, 3) for g in combinations((*apart, *others), size))
        return all(self.tie(group) == "none" for group in groups if group[0] in apart)

    def law_of(self, variable: Variable) -> Hashable:
        """What variables with one marginal law have in common."""
        return next((min(names) for names in self.alike if variable[0] in names), variable)


class Cast:
    """The variables of a step, and the graphs that facts give them."""

    def __init__(self, trees: Sequence[Node], random: Iterable[Family]) -> None:
        self.subjects: set[Node] = set()
        self.conditions: list[set[Node]] = []  # of each probability and average
        random_names = {found[0] for found in random}
        for node in (node for tree in trees for node in tree.find(Op.PROBABILITY, Op.MOMENT)):
            before, after = (set(_variables(items)) for items in split_arguments(node.args[1:]))
            if node.op is Op.MOMENT:
                drawn = {m for law in node.args[0].find(Op.RELATION) for m in law.args[0].free}
                before = {m for m in before if plain(m.name) in random_names} | drawn
            else:
                before.update(_named_in_subscript(node))
            self.subjects |= before
            self.conditions.append(after)
        self.members = self.subjects.union(*self.conditions)
        self.names = set(map(_name, self.members))

    @cached_property
    def _families(self) -> frozenset[str]:
        return frozenset(_name(m) for m in self.members if m.args and not _is_parameter(m))

    def _hubs(self, wanted: Iterable[Node], apart: Iterable[str] = ()) -> tuple[Node, ...]:
        """Those of `wanted`, and the parameters: to call data independent is to fix those."""
        conditions = set[Node]().union(*self.conditions)
        chosen = {*wanted, *(m for m in conditions if _is_parameter(m) and _name(m) not in apart)}
        usable = {
            (_name(m), m.key[1:]): m
            for m in sorted(chosen, key=repr)
            if m.op is Op.SYMBOL and not is_indexed(m.key)
        }
        return tuple(usable.values())[:_MOST_HUBS]

    def stated(self, facts: Sequence[Fact]) -> list[Graph]:
        """One graph for each set of conditions; those that only a remark gives come last."""
        by_hubs: dict[tuple[Node, ...], Graph] = {}
        standing, chains = _standing(facts), []
        for fact in standing:
            if fact.name == "Markov chain":
                chains += self._chains(fact)
            elif (found := self._split(fact)) is not None:
                split, hubs = found
                graph = by_hubs.get(hubs, Graph(hubs=hubs))
                alike = _alike(split) if fact.name == "i.i.d." else ()
                by_hubs[hubs] = replace(
                    graph, splits=(*graph.splits, split), alike=(*alike, *graph.alike)
                )
        reasons = [f for f in standing if not f.variables and not f.is_of_sample]
        is_named = any(self._touches(fact) for fact in standing)
        cited = [
            replace(graph, splits=tuple(replace(s, strength=_strength(fact)) for s in graph.splits))
            for fact in reasons[-1:]
            for graph in self._blanket(is_stated=True)
            if not is_named and (graph.hubs or fact.manner != "conditionally")
        ]
        return list(dict.fromkeys((*reversed(by_hubs.values()), *chains, *cited)))

    def supposed(self) -> list[Graph]:
        """What "the variables are independent" would most likely mean here."""
        return self._blanket(is_stated=False)

    def _blanket(self, *, is_stated: bool) -> list[Graph]:
        if len(self.members) < 2 and not self._families:
            return []
        shared = set.intersection(*self.conditions) if self.conditions else set()
        graphs = [Graph((Split(),), self._hubs(shared), is_stated=is_stated)]
        if len(self._families) > 1:
            plate = Split((Owner(self._families, is_sample=True),))
            graphs.append(replace(graphs[0], splits=(plate,)))
        return graphs

    def _touches(self, fact: Fact) -> bool:
        owners = [_owner(node, is_sample=False) for node in (*fact.variables, *fact.others)]
        return any(not owner.names.isdisjoint(self.names) for owner in owners)

    def _split(self, fact: Fact) -> tuple[Split, tuple[Node, ...]] | None:
        if not fact.variables:
            owners = [Owner(self._families, is_sample=True)] if fact.is_of_sample else []
        else:
            owners = self._owners(fact) if self._touches(fact) else []
        names = {name for owner in owners for name in owner.names}
        if not names:
            return None
        given = [member_of(node) for node in fact.given]
        if fact.manner == "conditionally" and not given:
            given = [m for found in self.conditions for m in found if _name(m) not in names]
        given = [next((m for m in self.members if _is_same(m, node)), node) for node in given]
        covariates = {_name(m) for m in given if is_indexed(m.key)}
        if len(owners) == 1:  # each observation comes with its own inputs
            covariates |= self._families - set(map(_name, self.subjects))
            owners = [replace(owners[0], names=owners[0].names | covariates)]
        elif covariates:
            return None
        hubs = self._hubs(given, names)
        if (fact.manner == "conditionally" or fact.given) and not (hubs or covariates):
            return None
        return Split(tuple(owners), _strength(fact)), hubs

    def _owners(self, fact: Fact) -> list[Owner]:
        if not fact.others:
            distinct = {_owner(node, is_sample=True) for node in fact.variables}
            # A list such as x_1, ..., x_n names the whole family.
            listed = {o.names for o in distinct if o.labels is None or not o.labels[-1].isdigit()}
            listed &= {o.names for o in distinct if o.labels and o.labels[-1].isdigit()}
            distinct = {Owner(o.names, None, True) if o.names in listed else o for o in distinct}
            if len(distinct) == 1:
                return [replace(distinct.pop(), labels=None, is_sample=True)]
            return sorted(distinct, key=repr)
        sides = []
        for nodes in (fact.variables, fact.others):
            owners = [_owner(node, is_sample=False) for node in nodes]
            # What is said of x_{t-1} is not said of x_t.
            shifted = [n for n in nodes if n.op is Op.SYMBOL and any(s.args for s in n.args)]
            if any(_name(m) == _name(n) and m != n for m in self.members for n in shifted):
                return []
            names = frozenset[str]().union(*(owner.names for owner in owners))
            sides.append(owners[0] if len(owners) == 1 else Owner(names))
        is_overlapping = sides[0].names & sides[1].names and None in (s.labels for s in sides)
        return [] if is_overlapping else sides

    def _chains(self, fact: Fact) -> list[Graph]:
        names = {name for n in fact.variables for name in _owner(n, is_sample=False).names}
        hubs = self._hubs(())
        others = self.names - set(map(_name, hubs))
        is_alone = len(others) == 1 and others <= (names or self._families)
        return [Graph(hubs=hubs, chain=others.pop())] if is_alone else []


def _standing(facts: Sequence[Fact]) -> list[Fact]:
    """The independences that no later word has denied."""
    standing: list[Fact] = []
    for fact in facts:
        if fact.name in INDEPENDENCES and not fact.is_denied:
            standing.append(fact)
        elif fact.name in INDEPENDENCES or (fact.name == "dependent" and not fact.is_denied):
            denied = _names_in(fact)
            standing = [
                earlier
                for earlier in standing
                if (denied and earlier.variables and not denied <= _names_in(earlier))
                or bool(earlier.given) != bool(fact.given)
            ]
    return standing


def _names_in(fact: Fact) -> set[str]:
    nodes = (*fact.variables, *fact.others)
    return {name for node in nodes for name in _owner(node, is_sample=False).names}


def _strength(fact: Fact) -> str:
    if fact.name == "uncorrelated":
        return fact.name
    return "pairwise" if fact.manner == "pairwise" else "joint"


def _alike(split: Split) -> tuple[frozenset[str], ...]:
    """The members of a family share a law, and so do variables that are listed one by one."""
    if len(split.owners) > 1:
        return (frozenset[str]().union(*(owner.names for owner in split.owners)),)
    return tuple(frozenset({name}) for name in sorted(split.owners[0].names))


def _owner(node: Node, *, is_sample: bool) -> Owner:
    member = member_of(node)
    symbols = [member] if member.op is Op.SYMBOL else member.free - member.subscripts
    is_family = node.op is Op.SEQUENCE or any(s.free for m in symbols for s in m.args)
    if is_family or member.op is not Op.SYMBOL:
        return Owner(frozenset(map(_name, symbols)), None, is_sample and is_family)
    scripts = (s.args[0] if s.op is Op.UPPER else s for s in member.args)
    return Owner(frozenset({_name(member)}), tuple(s.name for s in scripts) or None)


def _name(member: Node) -> str:
    return variable_name(plain(member.name))


def _is_same(first: Node, second: Node) -> bool:
    return second.op is Op.SYMBOL and (_name(first), first.args) == (_name(second), second.args)


def _is_parameter(member: Node) -> bool:
    core = letter(member.name)
    is_greek = core[1:].isalpha() and core[0] == "\\" and "epsilon" not in core and core != r"\xi"
    return is_greek or core in _PARAMETER_LETTERS


def _variables(items: Iterable[Node]) -> Iterator[Node]:
    for item in items:
        if item.op is Op.SEQUENCE:
            yield from _variables(item.args[:1])
        elif item.op is Op.LOGIC:
            yield from _variables(item.args)
        elif item.op is Op.RELATION and item.name == "=":
            yield from _variables(item.args[:1])
        else:
            yield from item.free - item.subscripts


def _named_in_subscript(probability: Node) -> Iterator[Node]:
    """The X and Y of f_{X,Y}."""
    scripts = (s.name for s in probability.args[0].args if s.name[:1].isupper())
    return (Node(Op.SYMBOL, name=c) for script in scripts for c in script if c.isalpha())
