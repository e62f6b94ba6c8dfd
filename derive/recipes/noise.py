"""`y = f + e` with Gaussian `e` is the law of `y`, if `e` has no other use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.context.densities import GAUSSIAN
from derive.context.rules import Rule
from derive.expression.tree import ABSENT, ZERO, Node, Op, add
from derive.recipes.indices import indices_of, is_member
from derive.recipes.model import Factor

_ZEROS = ("0", "zeros")


def with_noise_absorbed(
    factors: Sequence[Factor], rules: Sequence[Rule], others: Sequence[Node]
) -> tuple[list[Factor], list[Rule]]:
    """The laws and the definitions that are left. `others` is the rest of the question."""
    laws, left = list(factors), list(rules)
    for rule in rules:
        terms = rule.replacement.args if rule.replacement.op is Op.ADD else ()
        noises = [
            f
            for f in laws
            if terms.count(f.variable) == 1
            and f.density.name == GAUSSIAN
            and not is_member(f.variable, rule.pattern)
        ]
        noises.sort(key=lambda factor: factor.density.args[1].name in _ZEROS)
        if rule.pattern.op is not Op.SYMBOL or not noises:
            continue
        noise = noises[-1]
        parts = (noise.density.args[1] if term == noise.variable else term for term in terms)
        mean = add(*([part for part in parts if part.name not in _ZEROS] or [ZERO]))
        uses = [*others, mean, *(r.replacement for r in left if r is not rule)]
        uses += [f.density for f in laws if f is not noise]
        if not any(_names(s, noise.variable) for tree in uses for s in tree.find(Op.SYMBOL)):
            is_shared = indices_of(rule.pattern) - indices_of(noise.variable)
            laws[laws.index(noise)] = replace(
                noise,
                variable=rule.pattern,
                density=noise.density.with_args([rule.pattern, mean, noise.density.args[2]]),
                given=rule.statement.source.text if rule.statement else rule.tex,
                shared=noise.variable if is_shared else ABSENT,
            )
            left.remove(rule)
    return laws, left


def _names(node: Node, noise: Node) -> bool:
    """The e_{t-1} in the definition of y_t is the noise of y_{t-1}."""
    return node == noise or is_member(node, noise)
