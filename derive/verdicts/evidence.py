"""When a failing step may be called wrong.

A failure alone proves little: most equals signs define or constrain, and many steps lean on context
that we cannot see. An accusation needs a sign that no such thing explains it.
"""

from __future__ import annotations

import re

from derive.context.domains import family
from derive.context.equations import is_name, isolate
from derive.context.reading import Reading
from derive.context.rules import Rule, Use
from derive.context.statements import Statement
from derive.expression.names import letter, plain
from derive.expression.tree import BINDERS, ZERO, Node, Op
from derive.tex.parser import UNBALANCED
from derive.tex.vocabulary import ORDERS
from derive.verdicts.comparison import Status
from derive.verdicts.edits import INDEX, SYMBOL
from derive.verdicts.links import Attempt, Link
from derive.verdicts.repair import Fix

_SUPPOSES = re.compile(
    r"\b(if|iff|when(ever)?|suppose|assum\w+|solv\w+|set(ting)?|let|requir\w+"
    r"|satisf\w+|such that|subject to|condition"
    r"|constraint|equat(e|ing)|whether|unless|defin\w+|update|not|false|wrong|mistake|incorrect\w*|hypothesis)\b"
    r"|若|如果|假设|令|满足|当|定义|约束|если|пусть",
    re.IGNORECASE,
)
_CONTEXTUAL = (
    Op.MOMENT,
    Op.PROBABILITY,
    Op.CALL,
    Op.INDICATOR,
    Op.OPAQUE,
    Op.DERIVATIVE,
    Op.EXTREMUM,
)
_UNSURE = (Op.OPAQUE, Op.EXTREMUM, Op.LOGIC, Op.RELATION)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|。|\n\n")


def is_supposed(statement: Statement) -> bool:
    """Whether the words before a statement assume, define or pose it rather than assert it."""
    sentence = _SENTENCE_END.split(statement.before.rstrip())[-1]
    return statement.chain.role in ("condition", "where") or bool(_SUPPOSES.search(sentence))


def sets_to_zero(statement: Statement) -> bool:
    """Whether a chain ends by setting a derivative to zero, where constant factors get dropped."""
    last = statement.sides[-1].tree
    is_zero = last == ZERO or (last.op is Op.SPECIAL and last.name == "zeros")
    return (
        is_zero
        and statement.signs[-1].text not in ORDERS
        and any(tree.has(Op.DERIVATIVE) for tree in statement.trees)
    )


def looks_like_identity(left: Node, right: Node) -> bool:
    """Whether a lone equation rearranges one expression, rather than posing a problem."""
    if not left.free and not right.free:
        return not left.has(Op.CALL, Op.PROBABILITY) and not right.has(Op.CALL, Op.PROBABILITY)
    if any(side.op in (Op.SYMBOL, Op.CALL, Op.PROBABILITY) for side in (left, right)):
        return False
    return any(_is_structured(node) for side in (left, right) for node in side.walk())


def _is_structured(node: Node) -> bool:
    if node.op in (Op.DERIVATIVE, Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.MOMENT, Op.DENSITY):
        return True
    if node.op in (Op.POW, Op.FUNCTION, Op.DIV, Op.NORM, Op.TRANSPOSE, Op.BARS):
        return any(arg.op in (Op.ADD, Op.MUL, Op.DIV) and arg.free for arg in node.args)
    return node.op is Op.MUL and sum(arg.op is Op.ADD for arg in node.args) > 1


def is_conclusive(link: Link, fix: Fix, place: int) -> bool:
    """Whether `fix` is evidence enough, with no word from the neighbouring links."""
    return may_accuse(link, fix.failure, place) and is_telling(link, fix, place)


def may_accuse(link: Link, failure: Attempt, place: int) -> bool:
    """Whether any edit that mends the link under this reading could be evidence enough."""
    statement, reading = link.context.statement, failure.reading
    if any(UNBALANCED in side.choices.met for side in link.sides or ()):
        return False
    is_last = place == len(statement.signs) - 1
    if is_last and link.left.free and not link.right.free and reading.imbalance:
        return False
    if len(reading.rules) > 6 or reading.left.has(Op.OPAQUE) != reading.right.has(Op.OPAQUE):
        return False
    if _follows_a_case(link) or any(_is_guess(rule, statement) for rule in reading.rules):
        return False
    if place > 0 or statement.continued:
        return True
    if reading.follows is not None:
        return link.left.size + link.right.size >= 6
    if any(rule.use is Use.VALUE for rule in reading.rules):
        return False
    if isolate(link.left, link.right) is not None:
        return may_restate(link, failure)
    if is_supposed(statement) and len(statement.signs) == 1:
        return False
    return looks_like_identity(link.left, link.right) or len(statement.signs) > 1


def is_telling(link: Link, fix: Fix, place: int) -> bool:
    """Whether no context that we cannot see would have the effect of this edit."""
    statement, reading, edit = link.context.statement, fix.failure.reading, fix.edit
    if not (
        edit.telling
        or _is_mistyped(link, fix)
        or (edit.what == "a missing term" and is_closed(link))
    ):
        return False
    whole = edit.old in (link.left, link.right)
    if (whole or edit.what != "a sign") and sets_to_zero(statement):
        return False
    if edit.new.op is Op.POW and (link.left.has(Op.INDICATOR) or link.right.has(Op.INDICATOR)):
        return False  # what is tested for equality is often 0, 1 or -1, and powers fix those
    if place > 0 or statement.continued or reading.follows is not None:
        return True
    if (
        (whole or link.right.size < 8)
        and any(rule.statement for rule in reading.rules)
        and (link.left.op is not Op.MOMENT or whole)
    ):
        return False  # the text may have turned a quantity round, or moved on to another case
    if link.left.op is Op.PROBABILITY and edit.what == SYMBOL and edit.old.name != edit.new.name:
        return False  # an independence that the text leaves unsaid looks like a wrong symbol
    return fix.side == 1 or isolate(link.left, link.right) is None


def _follows_a_case(link: Link) -> bool:
    """Whether an absolute value may be settled by an inequality that the text has just stated."""
    if not (link.left.has(Op.BARS) or link.right.has(Op.BARS)):
        return False
    inside = {s for side in (link.left, link.right) for n in side.find(Op.BARS) for s in n.free}
    return any(
        earlier.signs[0].text in ORDERS
        and not earlier.formula.display
        and any(tree.op is not Op.SYMBOL and tree.free & inside for tree in earlier.trees)
        for earlier in link.context.scope.equations[-2:]
    )


def _is_guess(rule: Rule, statement: Statement) -> bool:
    """Whether a rule may belong to another case, or rests on custom alone."""
    if rule.statement is None:
        return rule.pattern.op is Op.SYMBOL and "bar" not in rule.pattern.name
    is_far = (
        rule.statement.section != statement.section
        and statement.number - rule.statement.number > 25
    )
    return is_far or (rule.use is Use.VALUE and not statement.formula.display)


def _is_mistyped(link: Link, fix: Fix) -> bool:
    """Whether a swap of symbols is one that no substitution explains."""
    old, new = fix.edit.old, fix.edit.new
    if fix.edit.what not in (SYMBOL, INDEX):
        return False
    own, other = (link.right, link.left) if fix.side else (link.left, link.right)
    if (
        min(own.size, other.size) < 5
        or fix.failure.reading.follows
        or any(s.has(*_UNSURE) for s in (own, other))
    ):
        return False
    if own.has(Op.DERIVATIVE) and _idle_derivatives(fix.tree) > _idle_derivatives(own):
        return False  # it only makes a term vanish
    gone = (old.free - new.free) & (own.free - other.free)
    binders = (node for side in (own, other) for node in side.find(*BINDERS))
    if gone and any(not gone.isdisjoint(node.bound) for node in binders):
        return True  # a variable of a sum or an integral has leaked out of it
    are_akin = letter(old.name).lower() == letter(new.name).lower() and old.name != new.name
    if are_akin and not {old, new} <= other.free & fix.tree.free:
        return False  # x and its mean, or a parameter and its estimate
    is_near = old.name == new.name or (bool(old.args) and old.args == new.args)
    if (
        is_near
        and not link.context.rules_for(family(old))
        and link.context.scope.mentions[old.key] <= 2
    ):
        return True  # a letter off, in a symbol that the document has nowhere else
    if old.name == new.name:
        return False  # two members of a family, which may well be equal
    if fix.edit.what == INDEX or own.size < 10 or own.has(Op.MOMENT, Op.INDICATOR, Op.OPAQUE):
        return False
    # A substitution would have taken the right symbol away everywhere on that side.
    return not fix.edit.is_repeated and new in own.find(new.op)


def _idle_derivatives(tree: Node) -> int:
    return sum(node.args[1] not in node.args[0].free for node in tree.find(Op.DERIVATIVE))


def may_be_summed(row: Node, others: Reading) -> bool:
    """Whether `row` repeats an index that `others` lack, which may mean a sum over it."""
    loose = (row.subscripts & row.free) - others.left.free - others.right.free
    scripts = [script for member in row.find(Op.SYMBOL) for script in member.args]
    return any(scripts.count(index) > 1 for index in loose)


def is_closed(link: Link) -> bool:
    """Whether both sides are plain formulas in the same scalars, of which the text says nothing."""
    base = link.attempts[0]
    if base.reading.imbalance or base.outcome.status is not Status.FAILS or base.trial is None:
        return False
    if (
        len(link.attempts) > 1
        or not link.left.free
        or any(map(any, base.trial.setting.shapes.symbols.values()))
    ):
        return False
    if any(letter(s.name) != plain(s.name) or s.args for s in link.left.free):
        return False  # a bar, a hat or an index has a meaning, even if the text leaves it unsaid
    return not any(side.has(*_CONTEXTUAL) for side in (link.left, link.right))


def may_restate(link: Link, failure: Attempt) -> bool:
    """Whether, under this reading, a name gets a value that should agree with the one it had."""
    reading = failure.reading
    if reading.follows is not None:
        return True
    if is_supposed(link.context.statement) or reading.imbalance > 2:
        return False
    if any(rule.use in (Use.VALUE, Use.REVERSED) for rule in reading.rules):
        return False
    if len(reading.rules) > 2 and link.sign == "=" and link.left.op is not Op.MOMENT:
        return False
    if not reading.rules and link.right.has(Op.PROBABILITY):
        return link.left.op is Op.PROBABILITY  # it is meant as a law of probability
    is_computed = not is_name(link.left) or link.left.op in (Op.MOMENT, Op.DERIVATIVE)
    return min(link.right.size, reading.left.size) >= (4 if is_computed else 12)
