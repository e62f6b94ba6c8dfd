"""A law that is stated for x_n is the law of every member, wherever that member stands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from derive.expression.tree import Node, Op, integer_value
from derive.recipes.indices import (
    address,
    coincidence,
    indices_of,
    is_member,
    is_recursive,
    place_of,
    places,
    shift,
    shifted,
)
from derive.recipes.model import LONGEST_RECURSION, BadQuestion, Factor, Model
from derive.recipes.stated import Givens
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex


def law_of(node: Node, laws: Sequence[Factor], givens: Givens) -> Factor | None:
    """The law among `laws` that is stated for all the members that `node` is one of."""
    found = [law for law in laws if is_member(node, law.variable)]
    # Beside a law for x_t, one for x_{t-1} is where the recursion starts.
    law = max(found, key=lambda law: places(law.variable)[-1].offset, default=None)
    for index, place in shift(law.variable, node).items() if law else ():
        first = integer_value(givens.index_range(index).low)
        if not place.base and first is not None and place.offset < first:
            return None
    return law


def member(law: Factor, node: Node, givens: Givens) -> Factor:
    """One more variable with the law `law`."""
    refuse_shared_noise(law)
    indices = shift(law.variable, node)
    written = {**givens.written, address(node): node}
    moved = shifted(law.variable, indices, written)
    factor = replace(law, variable=moved, density=shifted(law.density, indices, written))
    return factor.renamed({moved: node})


def refuse_shared_noise(law: Factor) -> None:
    if law.shared:
        raise BadQuestion(
            f"by the given '{law.given}', every {to_tex(law.variable)} has the same "
            f"{to_tex(law.shared)}; give it their index if each has its own"
        )


def with_parents(factors: Sequence[Factor], laws: Sequence[Factor], givens: Givens) -> list[Factor]:
    """`factors`, and one for each member that they depend on. One that cannot have one is loose."""
    known = list(factors)
    for place, factor in enumerate(factors):
        own = [law for law in laws if law.measure == factor.measure]
        loose = []
        for parent in _parents(factor, own, givens):
            found = _ancestry(parent, known, own, givens, LONGEST_RECURSION)
            known = known if found is None else found
            loose += [parent] if found is None else []
        known[place] = replace(factor, loose=tuple(loose))
    return known


def _parents(factor: Factor, laws: Sequence[Factor], givens: Givens) -> list[Node]:
    """The random members in a density. In a sample, the earlier ones are in the product already."""
    named = [
        s
        for s in sorted(factor.density.free - {factor.variable}, key=repr)
        if law_of(s, laws, givens)
        or any(s in _own_members(factor, law, givens) for law in laws if indices_of(law.variable))
    ]
    last = places(factor.variable)[-1] if factor.size else None
    return [
        s
        for s in named
        if not (last and s.name == factor.variable.name and places(s)[-1].base == last.base)
        or places(s)[-1].offset > 0
    ]


def _own_members(factor: Factor, law: Factor, givens: Givens) -> list[Node]:
    """For y_a under the law of y_n: the x_a that stands where x_n did, whatever a is."""
    indices = shift(factor.stated, factor.variable)
    moved = (
        shifted(s, indices, givens.written)
        for stated in givens.factors
        if stated.variable == factor.stated
        for s in stated.density.free
        if is_member(s, law.variable)
    )
    return [s for s in moved if all(place.base for place in places(s))]


def _ancestry(
    node: Node, known: list[Factor], laws: Sequence[Factor], givens: Givens, depth: int
) -> list[Factor] | None:
    """`known` with a factor for `node` and for its ancestors, if they come to an end."""
    if any(node in factor.parts and factor.measure == laws[0].measure for factor in known):
        return known
    if not depth or any(may_hold(sample, node) for sample in known):
        return None
    law = law_of(node, laws, givens)
    law = law or next(f for f in laws if is_member(node, f.variable, by_any_name=True))
    factor = member(law, node, givens)
    factor = replace(factor, density=givens.defined(factor.density))
    found: list[Factor] | None = [*known, factor]
    for parent in _parents(factor, laws, givens):
        found = found and _ancestry(parent, found, laws, givens, depth - 1)
    return found


def may_hold(sample: Factor, node: Node) -> bool:
    """Whether `node` is, or may be, one of the variables that `sample` stands for."""
    if not sample.size or not is_member(node, sample.variable, by_any_name=True):
        return False
    place, last = places(node)[-1], place_of(sample.size)
    if place.is_name or (not place.base and place.offset < 1):
        return False
    return place.base != last.base or place.offset <= last.offset


def require_distinct(model: Model, named: Sequence[Node], givens: Givens) -> None:
    """Each factor is taken for a variable of its own, so no two may be the same one."""
    for sample in (factor for factor in model.factors if factor.size):
        _require_outside(sample, model)
    facts = [restriction.test for restriction in givens.restrictions]
    bearing = [f for f in model.ancestry(named) if not f.size]
    for one, other in combinations(bearing, 2):
        are_stated = one.stated == one.variable and other.stated == other.variable
        if not are_stated and (scripts := coincidence(one.variable, other.variable, facts)):
            raise undecided(one.variable, other.variable, scripts)


def undecided(one: Node, other: Node, scripts: tuple[Node, Node]) -> BadQuestion:
    a, b = map(to_tex, sorted(scripts, key=lambda script: script.op is Op.NUMBER))
    return BadQuestion(
        f"the answer depends on whether {to_tex(one)} and {to_tex(other)} are the same variable; "
        f"give {a} = {b} or {a} \\ne {b}"
    )


def _require_outside(sample: Factor, model: Model) -> None:
    name = to_tex(sample.variable)
    for factor in (f for f in model.factors if not f.size and f.measure == sample.measure):
        node = factor.variable
        if may_hold(sample, node):
            raise NoClosedForm(
                f"{to_tex(node)} may be one of the sample of {name}, and there is no recipe for a "
                f"sample beside one of its members; call a new draw {node.name}_*"
            )
        is_start = node.name == sample.variable.name and any(not p.base for p in places(node))
        if is_start and places(node)[-1].offset < 1 and is_recursive(sample.stated, sample.density):
            raise NoClosedForm(
                f"there is no recipe for a sample of {name} that starts from a random variable, "
                f"as the given '{factor.given}' has it"
            )
        if node in model.parents(sample) and sample.index.name in indices_of(node):
            raise NoClosedForm(
                f"there is no recipe for a hidden {to_tex(node)} for each observation"
            )
