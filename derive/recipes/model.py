"""The random variables of a question, and what a probability means among them.

Nothing here does algebra: a meaning is the user's own densities, multiplied and integrated.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive.expression.substitution import entry_indices, substitute
from derive.expression.tree import (
    ABSENT,
    BAR,
    INFINITY,
    ONE,
    Node,
    Op,
    divide,
    multiply,
    negate,
    split_arguments,
    symbol,
)
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

LONGEST_RECURSION = 8  # steps that are written out one by one


class BadQuestion(ValueError):
    """A question that cannot be read, or that leaves out something that it needs."""


@dataclass(frozen=True)
class Factor:
    """The density of one variable given its parents.

    With a `size`, it stands for that many independent variables, counted by `index`. One that is
    not `normalised` is known only up to a factor, which the question may call `constant`.
    `given` is the formula that it comes from, where its variable is called `stated`.
    """

    variable: Node
    density: Node
    measure: str = "p"
    index: Node = ABSENT
    size: Node = ABSENT
    normalised: bool = True
    constant: Node = ABSENT
    low: Node = field(default_factory=lambda: negate(INFINITY))
    high: Node = INFINITY
    discrete: bool = False
    is_array: bool = False
    given: str = ""
    stated: Node = ABSENT
    conditions: tuple[Node, ...] = ()  # what stands after the bar there
    loose: tuple[Node, ...] = ()  # random variables in the density that have no factor
    shared: Node = ABSENT  # noise that was taken into the law, and that all its members have

    @property
    def history(self) -> tuple[Node, ...]:
        """Earlier data that it is conditioned on."""
        return tuple(c for c in self.conditions if any(s.op is Op.SLICE for s in c.args))

    @property
    def parts(self) -> tuple[Node, ...]:
        """The variable, or the blocks of a partitioned one."""
        if self.variable.op is Op.MATRIX:
            return tuple(row.args[0] for row in self.variable.args)
        return (self.variable,)

    @property
    def is_named(self) -> bool:
        return self.density.op is Op.DENSITY and self.density.args[0] == self.variable

    @property
    def is_periodic(self) -> bool:
        """Whether the range is any one period, so that its ends are no bounds."""
        return self.density.name == r"\mathrm{VonMises}"

    @property
    def proper(self) -> Factor:
        """The factor, divided by its integral unless that is one."""
        if self.normalised:
            return self
        return replace(self, density=divide(self.density, self.mass), normalised=True)

    @property
    def mass(self) -> Node:
        return replace(self, size=ABSENT).over(self.density)

    def is_bounded_by(self, unknown: Node) -> bool:
        return not self.is_periodic and any(mentions(end, unknown) for end in (self.low, self.high))

    def uses(self, variable: Node) -> bool:
        return any(mentions(tree, variable) for tree in (self.density, self.low, self.high))

    def entries_in(self, tree: Node) -> list[Node]:
        """The entries of the variable that `tree` mentions."""
        found = (s for s in tree.free if self.is_array and entry_indices(s, self.variable))
        return sorted(found, key=repr)

    def repeated(self, body: Node, op: Op = Op.PRODUCT) -> Node:
        return Node(op, (body, self.index, ONE, self.size, ABSENT)) if self.size else body

    def over(self, body: Node) -> Node:
        """The integral or sum of `body` over the variable."""
        if self.size:
            raise NoClosedForm(
                f"there is no recipe for an average over all the {to_tex(self.variable)}"
            )
        if self.discrete:
            return Node(Op.SUM, (body, self.variable, self.low, self.high, ABSENT))
        limits = (ABSENT, ABSENT) if self.is_array else (self.low, self.high)
        return Node(Op.INTEGRAL, (body, self.variable, *limits))

    def renamed(self, values: dict[Node, Node]) -> Factor:
        trees = {name: getattr(self, name) for name in ("variable", "density", "low", "high")}
        return replace(self, **{name: substitute(tree, values) for name, tree in trees.items()})  # type: ignore[arg-type]


def mentions(tree: Node, variable: Node) -> bool:
    """A variance is mentioned by its root too."""
    return (variable.args[0] if variable.op is Op.POW else variable) in tree.free


def unknowns_in(target: Node) -> list[Node]:
    """The variables that `target` differentiates by or optimises over."""
    found = (node.args[1] for node in target.find(Op.DERIVATIVE, Op.EXTREMUM))
    return [v for one in found for v in (one.args if one.op is Op.TUPLE else (one,)) if v]


def values_in(conditions: Sequence[Node]) -> dict[Node, Node]:
    """What the conditions such as y = 2 set their variables to."""
    return {c.args[0]: c.args[1] for c in conditions if c.op is Op.RELATION and c.name == "="}


def probability(
    subjects: Sequence[Node], conditions: Sequence[Node] = (), measure: str = "p"
) -> Node:
    given = (BAR, *conditions) if conditions else ()
    return Node(Op.PROBABILITY, (symbol(measure), *subjects, *given))


def put(tree: Node, values: Mapping[Node, Node]) -> Node:
    """`tree` with other trees in place of whole parts of it."""
    return values[tree] if tree in values else tree.map(lambda arg: put(arg, values))


def at(tree: Node, point: Mapping[Node, Node]) -> Node:
    """`tree` evaluated at `point`."""
    for variable, value in point.items():
        tree = Node(Op.AT, (tree, variable, value)) if mentions(tree, variable) else tree
    return tree


def product(trees: Iterable[Node]) -> Node:
    factors = [part for tree in trees for part in (tree.args if tree.op is Op.MUL else (tree,))]
    return multiply(*factors) if factors else ONE


@dataclass(frozen=True)
class Query:
    """What a probability asks of a model. `factors` are those that bear on it, parents first."""

    subjects: tuple[Node, ...]
    observed: tuple[Node, ...]
    hidden: tuple[Node, ...]
    factors: tuple[Factor, ...]
    values: dict[Node, Node]  # of the variables that are set equal to something


@dataclass(frozen=True)
class Model:
    """`aliases` gives the variables that a name for the data, such as x_{1:N}, stands for."""

    factors: tuple[Factor, ...]
    aliases: dict[Node, tuple[Node, ...]] = field(default_factory=dict)

    def factor(self, variable: Node, measure: str = "p") -> Factor | None:
        found = (f for f in self.factors if variable in f.parts and f.measure == measure)
        return next(found, None)

    def random_in(self, tree: Node, measure: str = "p") -> list[Node]:
        """The random variables that `tree` mentions, parents first."""
        factors = (f for f in self.factors if f.measure == measure)
        return [v for f in factors for v in f.parts if mentions(tree, v) or f.entries_in(tree)]

    def parents(self, factor: Factor) -> list[Node]:
        others = (f for f in self.factors if f.measure == factor.measure)
        return [
            v for other in others for v in other.parts if v not in factor.parts and factor.uses(v)
        ]

    def ancestry(self, variables: Iterable[Node], measure: str | None = None) -> list[Factor]:
        """The factors of `variables` and of all that they depend on, parents first."""
        needed, found = set(variables), []
        for factor in reversed(self.factors):
            if measure in (None, factor.measure) and needed.intersection(factor.parts):
                found.append(factor)
                needed.update(self.parents(factor), factor.parts)
        return found[::-1]

    def with_factor(self, new: Factor, *dropped: Factor) -> Model:
        """The model with `new` in place of the last of `dropped`, and without the others."""
        kept = (new if f == dropped[-1] else f for f in self.factors if f not in dropped[:-1])
        return Model(tuple(kept), self.aliases)

    def term(self, factor: Factor, *also: Node) -> Node:
        """The factor as `p(x | parents)`."""
        used = (other for other in also if factor.uses(other) and other not in factor.parts)
        conditions = dict.fromkeys((*self.parents(factor), *used, *factor.history))
        return probability(factor.parts, list(conditions), factor.measure)

    def query(self, asked: Node) -> Query:
        measure = asked.args[0].name
        values: dict[Node, Node] = {}
        subjects, conditions = (
            [v for item in items for v in self._variables(item, values)]
            for items in split_arguments(asked.args[1:])
        )
        for subject in subjects:
            if self.factor(subject, measure) is None:
                name = to_tex(subject)
                raise BadQuestion(f"no law is given for {name}; add one, as in {name} \\sim ...")
            if subject in conditions:
                raise BadQuestion(f"{to_tex(subject)} stands on both sides of the bar")
        factors = self._bearing_on(subjects, conditions, measure)
        variables = [v for f in factors for v in f.parts if v not in subjects]
        observed = tuple(v for v in variables if v in conditions)
        hidden = tuple(v for v in variables if v not in conditions)
        return Query(tuple(subjects), observed, hidden, factors, values)

    def named_by(self, items: Sequence[Node]) -> list[Node]:
        """The variables that the items on one side of a bar stand for."""
        return [variable for item in items for variable in self._variables(item, {})]

    def _variables(self, item: Node, values: dict[Node, Node]) -> tuple[Node, ...]:
        if item.op is Op.RELATION and item.name == "=":
            values[item.args[0]] = item.args[1]
            return item.args[:1]
        if item.op in (Op.RELATION, Op.LOGIC):
            raise NoClosedForm(f"there is no recipe for the event {to_tex(item)} in this place")
        return self.aliases.get(item, (item,))

    def _bearing_on(
        self, subjects: list[Node], conditions: list[Node], measure: str
    ) -> tuple[Factor, ...]:
        """Descendants that are not observed integrate to one, and unconnected factors cancel."""
        ancestral = self.ancestry([*subjects, *conditions], measure)
        reached = set(subjects)
        for _ in ancestral:
            for factor in ancestral:
                touched = {*factor.parts, *self.parents(factor)}.difference(conditions)
                reached |= touched if touched & reached else set()
        kept = tuple(f for f in ancestral if reached.intersection((*f.parts, *self.parents(f))))
        past = self.ancestry(subjects, measure)
        for factor in ancestral:
            # The past of a chain does not matter once a state of it is known.
            if factor in kept or factor not in past:
                self.require_closed(factor, conditions)
        return kept

    def require_closed(self, factor: Factor, conditions: Sequence[Node] = ()) -> None:
        """A random variable that has no factor would be taken for a constant."""
        for parent in factor.loose:
            if parent not in conditions:
                raise NoClosedForm(
                    f"by the given '{factor.given}', {to_tex(factor.variable)} depends on "
                    f"{to_tex(parent)}, which is random too, and there is no recipe for its law; "
                    "give that law, condition on it, or ask for an early member by its number"
                )

    def meaning(self, asked: Node, *, up_to_a_factor: bool = False) -> Node:
        """A probability by the sum and product rules."""
        query = self.query(asked)
        # Only a prior may be improper, and then its constant cancels.
        factors = [
            f
            if query.observed and not self.parents(f) and f.variable not in query.observed
            else f.proper
            for f in query.factors
        ]
        joint = self._integrated(factors, query.hidden)
        if query.observed and not up_to_a_factor:
            for factor in factors[::-1]:
                is_leaf = not any(v in self.parents(f) for f in factors for v in factor.parts)
                if is_leaf and set(factor.parts) <= set(query.subjects):
                    factors.remove(factor)
            unknown = [v for f in factors for v in f.parts if v not in query.observed]
            joint = divide(joint, self._integrated(factors, unknown))
        return substitute(joint, query.values)

    def _integrated(self, factors: Sequence[Factor], variables: Sequence[Node]) -> Node:
        tree = product(factor.repeated(factor.density) for factor in factors)
        for factor in reversed(factors):
            for part in factor.parts:
                tree = replace(factor, variable=part).over(tree) if part in variables else tree
        return tree
