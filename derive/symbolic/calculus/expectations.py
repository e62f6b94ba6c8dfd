"""Expectations over a family of independent draws, from the expectation over one draw."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.symbolic.algebra import functions, rebuilding, sums
from derive.symbolic.algebra.terms import Atom, Expr, Kind, Variable, add, multiply
from derive.symbolic.algebra.workspace import Unsupported, note
from derive.symbolic.rules import Rule

# The mean of an expression in one variable, which is the member with these indices.
Draw = Callable[[Variable, tuple[Expr, ...], Expr], Expr]
_MOST_MEMBERS = 4


def averaged(family: Variable, draw: Draw, body: Expr) -> Expr:
    note(Rule.EXPECTATION)
    if family not in body.free:
        return body
    members = _members(family, body)
    opaque = (atom.value for atom in body.walk() if atom.kind is Kind.OPAQUE)
    if any(member.args for part in opaque for member in _members(family, part)):
        raise Unsupported("a part with no rule may involve a whole sample at once")
    if all(not atom.args for atom in members):
        return _over(family, draw, body, members)
    parts, alike = [], dict[tuple[Atom, ...], Expr]()
    for summand in body.summands():
        found = sums.opened_around(summand, family)
        if found is not None and found[0] is Kind.SUM and found[1].high is not None:
            parts.append(sums.total(found[1], averaged(family, draw, found[2])))
        else:
            key = tuple(_members(family, summand))
            alike[key] = alike[key] + summand if key in alike else summand
    return add(parts) + add(_over(family, draw, part, list(key)) for key, part in alike.items())


def _members(family: Variable, body: Expr) -> list[Atom]:
    return [atom for atom in body.walk() if atom.kind is Kind.SYMBOL and atom.tag is family]


def _over(family: Variable, draw: Draw, body: Expr, members: list[Atom]) -> Expr:
    """The first member is either one of the others, or independent of them all."""
    if not members:
        return body
    bound = {a.variable for a in body.walk() if a.kind in (*sums.LINEAR, Kind.PRODUCT)}
    if len(members) > _MOST_MEMBERS or any(atom.free & bound for atom in members):
        raise Unsupported("an expectation involves a whole sample at once")
    first, *others = members
    alone = replace(family)
    apart = draw(alone, first.args, rebuilding.replaced(body, first, alone()))
    apart = _over(family, draw, apart, others)
    parts, differs = [], multiply(())
    for other in others:
        note(Rule.INDEPENDENCE)
        pairs = zip(first.args, other.args, strict=True)
        same = multiply(functions.delta(a - b) for a, b in pairs)
        if same:
            merged = _over(family, draw, rebuilding.replaced(body, first, other.value), others)
            parts.append(differs * same * merged)
            differs *= 1 - same
    return add(parts) + differs * apart
