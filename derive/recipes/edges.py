"""An unknown that bounds the data, as theta does under the uniform law on (0, theta)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.context.domains import REAL, Domain
from derive.expression import tree as build
from derive.expression.substitution import substitute
from derive.expression.tree import ONE, TWO, Node, Op
from derive.recipes.model import Factor, product
from derive.recipes.working import Check, Working
from derive.symbolic.recipes.terms import Letter, NoClosedForm
from derive.tex.printer import to_tex


@dataclass(frozen=True)
class Edge:
    """The densities are zero unless `unknown` is at least `bound`, or at most if not `is_lower`."""

    unknown: Node
    bound: Letter
    is_lower: bool

    @property
    def sign(self) -> str:
        return r"\ge" if self.is_lower else r"\le"

    @property
    def condition(self) -> Node:
        return build.relation(self.sign, self.unknown, self.bound.node)


def edge_of(work: Working, factors: Sequence[Factor], unknowns: Sequence[Node]) -> Edge | None:
    """From here on, rows are verified on the side of the edge where the densities are not zero."""
    cut = [f for f in factors if any(f.is_bounded_by(unknown) for unknown in unknowns)]
    if not cut:
        return None
    factor, unknown = cut[0], unknowns[0]
    other = factor.low if factor.high == unknown else factor.high
    if (
        len(cut) > 1
        or len(unknowns) > 1
        or unknown not in (factor.low, factor.high)
        or unknown in other.free
    ):
        raise NoClosedForm(
            f"there is no recipe for the way that the unknown bounds {to_tex(factor.variable)}"
        )
    is_lower = factor.high == unknown
    own = [f.low if is_lower else f.high for f in factors if f.variable == unknown]
    own = [end for end in own if end.free or (end.op is Op.NUMBER and end != other)]
    items = [*own, *_members(factor)]
    node = items[0] if len(items) == 1 else build.function("max" if is_lower else "min", *items)
    is_positive = other == build.ZERO or work.vocabulary.letter(unknown).low == 0
    bound = work.vocabulary.letters.get(node) or work.vocabulary.named(
        node, domain=Domain(low=0) if is_positive else REAL
    )
    edge = Edge(unknown, bound, is_lower)
    if is_positive:
        work.vocabulary.letter(unknown).low = 0
        work.drawn.append(build.relation(">", factor.variable, build.ZERO))
    work.premises.append(_edge_check(edge, factor, own))
    work.at[unknown] = _inside(edge, is_positive=is_positive)
    return edge


def _members(factor: Factor) -> list[Node]:
    if not factor.size:
        return [factor.variable]
    first, last = (substitute(factor.variable, {factor.index: end}) for end in (ONE, factor.size))
    return [first, Node(Op.ELLIPSIS), last]


def _edge_check(edge: Edge, factor: Factor, own: Sequence[Node]) -> Check:
    """All ranges admit the unknown exactly when it is past the edge; tried on both sides."""

    def admits(end: Node) -> Node:
        return Node(Op.INDICATOR, (build.relation(edge.sign, edge.unknown, end),))

    everyone = product([*map(admits, own), factor.repeated(admits(factor.variable))])
    near = build.multiply(edge.unknown, edge.bound.node)
    left, right = (
        Node(Op.AT, (side, edge.unknown, near)) for side in (everyone, admits(edge.bound.node))
    )
    return Check(build.add(ONE, left), "=", build.add(ONE, right))


def _inside(edge: Edge, *, is_positive: bool) -> Node:
    """A point past the edge, for every value that the verifier may draw."""
    square = build.power(edge.unknown, TWO)
    if edge.is_lower:
        return build.add(edge.bound.node, square)
    if is_positive:
        return build.divide(edge.bound.node, build.add(ONE, square))
    return build.subtract(edge.bound.node, square)
