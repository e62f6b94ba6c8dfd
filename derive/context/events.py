"""Events: their complements and unions, and their chances under a named law."""

from __future__ import annotations

from derive.context.calls import template
from derive.context.densities import GAUSSIAN, LAWS
from derive.context.domains import NAMED
from derive.expression.substitution import fresh, substitute
from derive.expression.tree import (
    ABSENT,
    INFINITY,
    ONE,
    ZERO,
    Node,
    Op,
    divide,
    function,
    negate,
    subtract,
    symbol,
)

_MIRRORED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}


def chance_of(event: Node, variable: Node, law: Node) -> Node | None:
    """The chance of an event that bounds a variable with a named law, on one side or on both."""
    bounds = _bounds(event, variable) if law.op is Op.DENSITY else None
    if not bounds or any(variable in bound.free for _, bound in bounds):
        return None
    below = [_up_to(law, b, is_included=sign in (r"\le", ">")) for sign, b in bounds]
    is_upper = [sign in ("<", r"\le") for sign, _ in bounds]
    if len(bounds) == 1:
        return below[0] if is_upper[0] else subtract(ONE, below[0])
    if len(bounds) > 2 or is_upper[0] == is_upper[1]:
        return None
    return function("max", ZERO, subtract(below[is_upper[1]], below[is_upper[0]]))


def _bounds(event: Node, variable: Node) -> list[tuple[str, Node]] | None:
    """Each as the sign in `variable sign bound`, and the bound."""
    if event.op is Op.LOGIC and event.name == "and":
        parts = [_bounds(part, variable) for part in event.args]
        return None if None in parts else [bound for part in parts for bound in part or ()]
    if event.op is not Op.RELATION or event.name not in _MIRRORED:
        return None
    (left, right), sign = event.args, event.name
    if right == variable:
        left, right, sign = right, left, _MIRRORED[sign]
    if left.op is Op.BARS and left.args[0] == variable and sign in ("<", r"\le"):
        return [(_MIRRORED[sign], negate(right)), (sign, right)]
    return [(sign, right)] if left == variable else None


def _up_to(law: Node, bound: Node, *, is_included: bool) -> Node:
    if law.name == GAUSSIAN:
        mean, variance = law.args[1:]
        return function("normal_cdf", divide(subtract(bound, mean), function("sqrt", variance)))
    entry = LAWS[law.name]
    domain, point = NAMED[entry.support], fresh(symbol("t"), law.free | bound.free)
    density = law.with_args([point, *law.args[1:]])
    parameters = dict(
        zip((symbol(name) for name, _ in entry.parameters), law.args[1:], strict=True)
    )
    low = ZERO if domain.low == 0 or domain.is_discrete else negate(INFINITY)
    low = substitute(template(entry.low), parameters) if entry.low else low
    if not domain.is_discrete:
        return Node(Op.INTEGRAL, (density, point, low, bound))
    last = function("floor", bound) if is_included else subtract(function("ceil", bound), ONE)
    return Node(Op.SUM, (density, point, low, last, ABSENT))
