"""The facts that a formula states: shapes, ranges, laws, independences and structure."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.context import domains
from derive.context.discourse import Situation
from derive.context.domains import REAL, Domain
from derive.context.facts import Fact, Origin
from derive.context.givens import Bound, bounds, listed, member_of, relations, stated_law
from derive.context.lexicon import tagged, without_dots
from derive.context.properties import INDEPENDENCES
from derive.context.statements import Statement
from derive.expression.names import is_capital, letter
from derive.expression.tree import (
    ABSENT,
    INFINITY,
    MINUS_ONE,
    ONE,
    TWO,
    Node,
    Op,
    function,
    power,
    split_arguments,
)
from derive.tex import vocabulary as words

_SETS = {
    **dict.fromkeys((r"\mathbb{R}", "R", r"\mathcal{R}"), "real"),
    r"\mathbb{R}^{+}": "positive",
    r"\mathbb{C}": "complex",
    r"\mathbb{N}": "natural",
    r"\mathbb{Z}": "integer",
    r"\mathbb{Z}^{+}": "natural",
    r"\mathbb{S}": "symmetric",
}
_SUPPOSING = frozenset({"if", "for", "where", "let", "case"})
_UNPLAIN = (Op.MOMENT, Op.PROBABILITY, Op.CALL, Op.OPAQUE, Op.SUM, Op.INTEGRAL, Op.DERIVATIVE)
_OF_SAMPLES = ("i.i.d.", "Markov chain")
_LARGEST_BOUND = 50


def facts_in_formula(statement: Statement, origin: Origin = Origin.FORMULA) -> Iterator[Fact]:
    base = Fact("", (), origin, statement.sentence.reach, statement=statement)
    is_aside = not statement.formula.display or statement.chain.role != "claim"
    is_aside = is_aside or len(statement.formula.tokens) < 40 or statement.chain.row == 0
    for given in relations(statement):
        left, right = member_of(given.args[0]), given.args[1]
        fact = replace(base, variables=(left,))
        if given.name == r"\in" or (given.name in words.ORDERS and is_aside):
            for bound in bounds(given.with_args((left, right))):
                yield from _bound(fact, bound)
        if given.name == r"\in" and left.op in (Op.SYMBOL, Op.CALL):
            yield from _listed(fact, listed(given)) if listed(given) else _membership(fact, right)
        elif law := stated_law(given):
            yield from _law(replace(base, variables=(law.variable,), given=law.conditions), law.law)
        elif given.name in (r"\succ", r"\succeq") and left.op is Op.SYMBOL:
            yield replace(fact, name="definite")
        elif given.name == r"\perp":
            yield _perpendicular(base, statement, given)
        elif given.name == r"\ne" and left.op is Op.SYMBOL and not right.args:
            yield replace(fact, name="condition", details=(given,))
        elif given.name in words.EQUALS and given.args[0] == statement.sides[0].tree:
            yield from _equation(base, left, right)
    yield from _chain(base, statement)


def reasons(situation: Situation, text: str, origin: Origin = Origin.WORDS) -> Iterator[Fact]:
    """The independence that a remark such as "by independence" gives as a reason."""
    tags = [word.tag for word in tagged(without_dots(text.lower()))]
    names = INDEPENDENCES.intersection(tags) | (
        {"independent"} if text.startswith("ind") else set()
    )
    for name in sorted(names) if "not" not in tags and "linearly" not in tags else ():
        manner = next((tag for tag in ("conditionally", "pairwise") if tag in tags), "")
        yield Fact(name, (), origin, situation, manner=manner, is_of_sample=name in _OF_SAMPLES)


def literal(node: Node) -> float | None:
    if node.op is Op.NEG:
        value = literal(node.args[0])
        return None if value is None else -value
    if node.op is Op.NUMBER:
        return float(node.name)
    if node.op is Op.DIV:
        top, bottom = map(literal, node.args)
        return top / bottom if top is not None and bottom else None
    return math.inf if node == INFINITY else None


def _bound(fact: Fact, bound: Bound) -> Iterator[Fact]:
    for tree, end, side in ((bound.high, bound.low, "low"), (bound.low, bound.high, "high")):
        value = literal(end)
        if value is None:
            continue
        if tree.op is Op.POW and value == 0:
            return
        is_modest = abs(value) <= _LARGEST_BOUND or math.isinf(value)
        if tree.op in (Op.SYMBOL, Op.CALL) and is_modest:
            domain = Domain(low=value) if side == "low" else Domain(high=value)
            reached = (end,) if bound.is_closed and math.isfinite(value) else ()
            yield replace(fact, name="range", variables=(tree,), domain=domain, details=reached)
            return
    test = bound.relation
    is_plain = bound.low.op is bound.high.op is Op.SYMBOL
    if (
        fact.origin is Origin.DIRECTIVE
        or is_plain
        or (bool(fact.statement and is_supposed(fact.statement)) and not test.has(*_UNPLAIN))
    ):
        yield replace(fact, name="condition", variables=tuple(test.free), details=(test,))


def is_supposed(statement: Statement) -> bool:
    """Whether a word such as "if" or "let" leads straight up to it."""
    lead = [word.tag for word in statement.lead if word.tag not in ("filler", "and", "formula")]
    return statement.chain.role in ("condition", "where") or (bool(lead) and lead[-1] in _SUPPOSING)


def _listed(fact: Fact, items: tuple[Node, ...]) -> Iterator[Fact]:
    values = [literal(item) for item in items]
    known = [int(value) for value in values if value is not None and value.is_integer()]
    first = items[0]
    if len(known) == len(items) > 1:
        yield replace(fact, name="range", domain=Domain("integer", values=tuple(sorted(known))))
    elif (first.op is Op.SEQUENCE and first.args[0] == first.args[1]) or (
        known and known[0] >= 0 and any(item.op is Op.ELLIPSIS for item in items)
    ):
        yield replace(fact, name="natural")


def _membership(fact: Fact, collection: Node) -> Iterator[Fact]:
    is_symbol, size = fact.variables[0].op is Op.SYMBOL, ABSENT
    if collection.op is Op.POW and is_symbol:
        collection, size = collection.args
    if collection.op is Op.CALL and letter(collection.args[0].name) in ("M", r"\mathcal{M}"):
        yield replace(fact, name="matrix")
    name = _SETS.get(collection.name, "") if collection.op is Op.SYMBOL else ""
    if size:
        is_matrix = size.op is Op.MUL and len(size.args) == 2
        lengths = size.args if is_matrix else (size, size if name == "symmetric" else ONE)
        yield replace(fact, name="shape", details=lengths)
    elif collection.name == r"\mathbb{R}" and is_symbol:
        yield replace(fact, name="scalar")
    if name and any(mark in s.name for s in collection.args for mark in ("+", ">", "ge")):
        yield replace(fact, name="definite" if name == "symmetric" else "positive")
        name = "" if name == "real" else name
    if name and not (size and name == "real"):  # R^n gives a shape, and denies no sign
        yield replace(fact, name=name)


def _law(fact: Fact, law: Node) -> Iterator[Fact]:
    assert fact.statement is not None
    (subject,) = fact.variables
    member = member_of(subject.args[0] if subject.op is Op.TUPLE else subject)
    if member.op is Op.SYMBOL:
        yield replace(fact, name="law", variables=(member,), details=(law,))
    note = fact.statement.signs[0].note.replace(" ", "").replace(".", "").lower()
    if note.startswith(("iid", "ind")):
        subjects = tuple(member_of(g.args[0]) for g in relations(fact.statement))
        name = "i.i.d." if note.startswith("iid") else "independent"
        yield replace(fact, name=name, variables=subjects if len(subjects) > 1 else (member,))


def _perpendicular(fact: Fact, statement: Statement, given: Node) -> Fact:
    left, right = given.args
    parts = (*(right.args if right.op is Op.TUPLE else (right,)), *(s.tree for s in statement.rest))
    others, conditions = split_arguments(parts)
    variables = left.args if left.op is Op.TUPLE else (left,)
    return replace(
        fact, name="independent", variables=variables, others=tuple(others), given=tuple(conditions)
    )


def _chain(fact: Fact, statement: Statement) -> Iterator[Fact]:
    r"""`X \to Y \to Z`, where the sentence calls it a Markov chain."""
    trees = statement.trees
    is_arrows = len(trees) > 2 and all(sign.text == r"\to" for sign in statement.signs)
    if is_arrows and any(word.tag == "Markov chain" for word in statement.sentence.words):
        for place in range(1, len(trees) - 1):
            past, future = tuple(trees[:place]), tuple(trees[place + 1 :])
            yield replace(
                fact, name="independent", variables=past, others=future, given=(trees[place],)
            )


def _equation(base: Fact, left: Node, right: Node) -> Iterator[Fact]:
    """The equations that say what kind of thing a symbol is."""

    def fact(name: str, owner: Node, domain: Domain | None = None) -> Fact:
        return replace(base, name=name, variables=(owner,), domain=domain)

    if right == ONE and left.op is Op.SUM:
        body, index, low, high, condition = left.args
        is_entry = body.op is Op.SYMBOL and body.args[-1:] == (index,)
        if is_entry and not condition and low in (ONE, ABSENT):
            yield fact("sums to one", body, domains.SIMPLEX._replace(length=high))
    if right.op is Op.MUL and len(right.args) == 3 and letter(right.args[1].name) == r"\Lambda":
        basis = right.args[0]  # an eigendecomposition
        if basis.op is Op.SYMBOL and right.args[2] == Node(Op.TRANSPOSE, (basis,)):
            yield fact("orthogonal", basis)
    if left.op is Op.MUL and len(left.args) == 2 and right.name == "identity":
        turned, matrix = left.args
        if matrix.op is Op.SYMBOL and turned == Node(Op.TRANSPOSE, (matrix,)):
            yield fact("orthonormal columns", matrix)
    for one, other in pairwise((left, right, left)):
        if one.op is not Op.SYMBOL:
            continue
        if other == Node(Op.TRANSPOSE, (one,)):
            yield fact("symmetric", one)
        elif is_capital(one.name) and other in (power(one, TWO), Node(Op.MUL, (one, one))):
            yield fact("idempotent", one)
    if left.op is Op.SYMBOL and right == function("sqrt", MINUS_ONE):
        yield fact("imaginary", left, REAL)
    elif (
        left.op is Op.POW
        and (left.args[1], right) == (TWO, MINUS_ONE)
        and left.args[0].name in "ij"
    ):
        yield fact("imaginary", left.args[0], REAL)
