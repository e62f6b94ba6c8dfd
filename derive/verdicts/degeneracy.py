"""Whether a step holds only because a restriction hides part of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from derive.context.reading import Reading, quantities
from derive.context.rules import Use, head_of
from derive.expression import substitution
from derive.expression.tree import Node, Op, negate
from derive.tex.vocabulary import ORDERS

if TYPE_CHECKING:
    from derive.verdicts.comparison import Trial
    from derive.verdicts.links import Attempt, Link

_MOST_TERMS = 6


def without_restriction(link: Link, held: Attempt) -> Attempt | None:
    """`held` if it shows something; else what holds of any random variables, if that does."""
    reading, declarations = held.reading, link.context.declarations
    if any(test(link, reading) for test in _EMPTY):
        return None
    if held.trial and _repeats_a_condition(held.trial):
        return None
    is_restricted = _is_restricted_from_afar(link, reading)
    has_cases = bool(reading.rules) and link.left.has(Op.CASES, Op.INDICATOR)
    if (is_restricted or has_cases) and _is_any_idle(link, held, _terms(link.right)):
        return None
    slopes = (term for term in _terms(link.right) if _has_slope_of_a_name(term))
    if reading.rules and _is_any_idle(link, held, slopes):
        return None
    covariances = (term for term in _terms(link.right) if _has_covariance(term))
    if (declarations.relations or declarations.constant) and _is_any_idle(link, held, covariances):
        kept = {found for found in declarations.constant if not found[0].isupper()}
        owners = declarations.owners | {"constant": kept}
        general = link.attempt(reading, replace(declarations, relations=[], owners=owners))
        return general if general.holds else None
    return held


def _is_blurred(link: Link, reading: Reading) -> bool:
    """Whether one rule makes two unlike sides the same, and so misses how they differ."""
    site, sides = link.context.site, (link.left, link.right)
    rules = (rule for rule in reading.rules if rule.statement and rule.use is not Use.LAW)
    images = ([rule.instance(side, site) for side in sides] for rule in rules)
    return link.left != link.right and any(left and left == right for left, right in images)


def _is_of_one_example(link: Link, reading: Reading) -> bool:
    """Whether a general step holds for a function or a matrix that an earlier example used."""
    shared = quantities(link.left) & quantities(link.right)
    if link.sign in ORDERS:
        rules = [r for r in reading.rules if r.pattern.op in (Op.CALL, Op.DERIVATIVE)]
    else:
        rules = [
            r for r in reading.rules if head_of(r.pattern) in shared and not r.replacement.free
        ]
    return not all(link.context.is_sure(rule, is_alone=True) for rule in rules)


def _is_custom_itself(link: Link, reading: Reading) -> bool:
    """Whether it only says that a letter is the moment that custom takes it for."""
    moments = (r for r in reading.rules if not r.statement and r.replacement.op is Op.MOMENT)
    letters = {rule.pattern for rule in moments if rule.pattern.op is Op.SYMBOL}
    bases = (side.args[0] if side.op is Op.POW else side for side in (link.left, link.right))
    return not letters.isdisjoint(bases)


def _repeats_a_condition(trial: Trial) -> bool:
    return (trial.claim.left, trial.claim.right) in (test.args for test in trial.setting.predicates)


def _is_chosen_again(link: Link, reading: Reading) -> bool:
    """Whether a symbol is given the special value that it was given in another place."""
    own = (rule for rule in reading.rules[:1] if rule.statement and rule.is_restriction)
    is_same = any(r.replacement.op is link.right.op is Op.SPECIAL for r in own)
    return is_same and link.left.op is Op.SYMBOL


_EMPTY = (_is_blurred, _is_of_one_example, _is_custom_itself, _is_chosen_again)


def _is_restricted_from_afar(link: Link, reading: Reading) -> bool:
    """A restriction that the step cites, or that is stated beside it, is surely meant."""
    context = link.context
    near = [s for s in context.scope.equations if s.sentence in context.statement.sentence.so_far]
    near += [*context.cited, *context.later]
    stated = {tuple(statement.trees[-2:]) for statement in near}
    if not reading.follows and any(equation.args not in stated for equation in reading.constraints):
        return True
    return any(rule.is_restriction and rule.statement not in near for rule in reading.rules)


def _terms(side: Node) -> Iterator[Node]:
    """The later terms of its sums, which the author would not have written if they were zero."""
    terms = (term for node in side.find(Op.ADD) for term in node.args[1:])
    return (term for term in terms if term.free - side.subscripts or term.has(Op.CALL))


def _has_slope_of_a_name(term: Node) -> bool:
    """Whether it has a derivative that the wrong definition of a function would make vanish."""
    return term.op is not Op.DERIVATIVE and any(
        node.args[0].op is Op.CALL for node in term.find(Op.DERIVATIVE)
    )


def _has_covariance(term: Node) -> bool:
    return any(node.name == "cov" and len(node.args) == 3 for node in term.find(Op.MOMENT))


def _is_any_idle(link: Link, held: Attempt, terms: Iterator[Node]) -> bool:
    """Whether the step would hold just as well with the other sign before one of `terms`."""
    for term in islice(terms, _MOST_TERMS) if link.sign == "=" and not held.reading.flip else ():
        turned = term.args[0] if term.op is Op.NEG else negate(term)
        right = substitution.replace(link.right, term, turned)
        if link.attempt(link.replay(held.reading, link.left, right)).holds:
            is_carried = term in set(link.left.walk()) and not link.left.has(Op.CASES)
            return not is_carried or bool(held.reading.constraints)
    return False
