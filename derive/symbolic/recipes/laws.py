"""Where a named law lies."""

from derive.context.calls import template
from derive.context.densities import LAWS
from derive.context.domains import NAMED
from derive.expression.substitution import substitute
from derive.expression.tree import INFINITY, Node, negate, number, symbol


def ends_of(density: Node) -> tuple[Node, Node]:
    law = LAWS[density.name]
    domain = NAMED[law.support]
    values = {symbol(s): v for (s, _), v in zip(law.parameters, density.args[1:], strict=True)}
    low, high = (
        (min(domain.values), max(domain.values)) if domain.values else (domain.low, domain.high)
    )
    ends = [
        substitute(template(tex), values) if tex else end_of(default)
        for tex, default in ((law.low, low), (law.high, high))
    ]
    return ends[0], ends[1]


def end_of(value: float) -> Node:
    if value < 0:
        return negate(end_of(-value))
    return INFINITY if value == float("inf") else number(f"{value:g}")
