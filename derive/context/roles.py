"""What each sign is for. The form, the scope and the clause settle that, before any evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from derive.context.equations import is_name, isolate
from derive.context.givens import stated_law
from derive.context.lexicon import Word
from derive.context.statements import Statement
from derive.context.usual_notation import usual_meaning
from derive.expression.tree import ABSENT, INFINITY, ONE, ZERO, Node, Op, negate, relation
from derive.tex import vocabulary as words

CLAIMING = words.EQUALS | words.ORDERS | {r"\propto", r"\approx"}


class Role(StrEnum):
    CLAIM = "claim"
    OPEN = "open"  # a bare equation: a claim if it holds or has a witness, else an assumption
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    PROBLEM = "problem"  # an equation to solve, a question or a deliberate error
    UPDATE = "update"


class Purpose(NamedTuple):
    role: Role
    reason: str = ""  # why it is no claim
    is_by_form: bool = False  # a name stands on the left, which is all that makes it a definition
    may_hold: bool = False  # it is never accused, but is confirmed if it is an identity


_CLAIM, _OPEN = Purpose(Role.CLAIM), Purpose(Role.OPEN, "it is a condition on its symbols")
_DEFINES = Purpose(Role.DEFINITION, "it defines its left side")
REASONS = ("since", "because", "using")
_CUES = {
    "then": _CLAIM,
    "so": _CLAIM,
    "if": Purpose(Role.ASSUMPTION, "the text supposes it"),
    "let": Purpose(Role.ASSUMPTION, "the text supposes it"),
    "define": Purpose(Role.DEFINITION, "the text lays it down"),
    "solve": Purpose(Role.PROBLEM, "it is a condition to be met"),
    "not": Purpose(Role.PROBLEM, "the text does not assert it"),
}
_FAR_CUES = ("define", "solve")  # these govern the clauses after their own
_LINKS = ("such-that", "so-that")  # before more words, these only carry the story on
_PAUSES = (",", ";")
_PLAIN = (Op.SYMBOL, Op.CALL)
_MADE = (Op.ADD, Op.MUL, Op.DIV, Op.BARS, Op.EXTREMUM)


def purpose_of(statement: Statement, place: int, has_value: Callable[[Node], bool]) -> Purpose:
    """`has_value` tells whether the text has fixed the value of a name."""
    sign = statement.signs[place]
    left, right = (side.tree for side in statement.sides[place : place + 2])
    if sign.text in (":=", "=:") or any(mark in sign.note for mark in ("def", "triangle", "Delta")):
        return Purpose(Role.DEFINITION, "it is marked as a definition")
    if "!" in sign.note or "?" in sign.note or "set" in sign.note.split():
        return Purpose(Role.PROBLEM, "it is marked as a condition or a question")
    if _is_on_purpose(statement):
        reason = "the text poses it as a question or as an error"
        return Purpose(Role.PROBLEM, reason, may_hold=_may_hold(sign.text, left, right))
    if sign.text not in CLAIMING and not (sign.text == r"\sim" and follows_a_law(left, right)):
        return Purpose(Role.ASSUMPTION, "it states a law, a range or a property")
    if _is_range(statement, place):
        return Purpose(Role.ASSUMPTION, "it states a range")
    if _gives_a_value(statement, place):
        return Purpose(Role.ASSUMPTION, "it gives a symbol a value")
    if place or statement.continued:
        return _of_later_sign(statement, place, has_value)
    if not (left and right):
        return _OPEN
    return _of_first_sign(statement, left, right, has_value)


def follows_a_law(left: Node, right: Node) -> bool:
    """Whether a tilde says what law something has that is made of other variables."""
    stated = stated_law(relation(r"\sim", left, right)) if right.op is Op.DENSITY else None
    if stated and stated.conditions:  # a parameter, given data of which its law is a function
        is_parameter = stated.variable.name.startswith("\\")
        return is_parameter and not any(c.name.startswith("\\") for c in stated.conditions[:1])
    return right.op is Op.DENSITY and left.op not in (Op.SYMBOL, Op.SEQUENCE, Op.CALL, Op.ABSENT)


def _may_hold(sign: str, left: Node, right: Node) -> bool:
    return sign in CLAIMING and bool(left and right) and left.op not in (Op.SYMBOL, Op.NUMBER)


def _gives_a_value(statement: Statement, place: int) -> bool:
    """Whether bare symbols are set to numbers in passing, or to each other in a row."""
    left, right = (side.tree for side in statement.sides[place : place + 2])
    if not (left and right) or right.has(Op.INTEGRAL, Op.SUM):
        return False
    if statement.formula.display and not statement.rest:
        return False
    if place:
        return is_bare(left) and (is_bare(right) or not right.free) and is_bare(statement.trees[0])
    is_labelled = left.op is Op.POW and left.args[1] in (ZERO, ONE) and is_bare(left.args[0])
    return (left.op is Op.SYMBOL or is_labelled) and not right.free


def is_bare(tree: Node) -> bool:
    """Whether it is a symbol, or a list of symbols."""
    if tree.op in (Op.TUPLE, Op.TRANSPOSE, Op.MATRIX):
        return all(map(is_bare, tree.args))
    return tree.op is Op.SYMBOL or (tree.op is Op.POW and tree.args[0].op is Op.SYMBOL)


def _of_later_sign(statement: Statement, place: int, has_value: Callable[[Node], bool]) -> Purpose:
    right, before = statement.sides[place + 1].tree, statement.sides[: place + 1]
    is_new = right.op is Op.SYMBOL and not any(right in side.tree.free for side in before)
    if is_new and not has_value(right):
        return Purpose(Role.OPEN, "it names the result")
    if place < len(statement.signs) - 1:
        return _CLAIM
    if sets_to_zero(statement):
        return Purpose(Role.OPEN, "it sets a derivative to zero")
    cue = cue_of(statement)
    is_condition = not right.free or right.op is Op.SYMBOL or not statement.formula.display
    if cue and cue.role is not Role.CLAIM and is_condition:
        return Purpose(Role.OPEN, cue.reason)
    return _CLAIM


def _of_first_sign(
    statement: Statement, left: Node, right: Node, has_value: Callable[[Node], bool]
) -> Purpose:
    sign, cue = statement.signs[0].text, cue_of(statement)
    name = (isolate(left, right) or (None,))[0]
    is_alone = len(statement.signs) == 1
    if left.op in _PLAIN and sign == "=" and is_alone and left in right.walk():
        return Purpose(Role.UPDATE, "it updates its left side, or is an equation for it")
    if cue and cue.role is not Role.CLAIM and (posed := _by_cue(statement, cue, name, has_value)):
        return posed
    if name is None:
        is_written_out = left.op is Op.DENSITY and bool(left.args[0])
        is_claimed = cue or is_written_out or (not is_alone and rearranges(left, right))
        return _CLAIM if is_claimed and sign != r"\equiv" else _OPEN
    if name.op is Op.DERIVATIVE and name.has(Op.MOMENT) and not has_value(name):
        return _OPEN
    if name.op is Op.MOMENT or (name.op is Op.DERIVATIVE and has_value(name)):
        return _CLAIM if has_value(name) or (cue and rearranges(left, right)) else _OPEN
    if _means_something(name):
        return _CLAIM
    role = Role.OPEN if has_value(name) else Role.DEFINITION
    return Purpose(role, _DEFINES.reason, is_by_form=True)


def _by_cue(
    statement: Statement, cue: Purpose, name: Node | None, has_value: Callable[[Node], bool]
) -> Purpose | None:
    """What a word such as "let" makes of a first sign; None if it speaks of a later one."""
    sign, (left, right) = statement.signs[0].text, (side.tree for side in statement.sides[:2])
    if cue is _CUES["define"] and name is not None and _means_something(name):
        return _CLAIM
    if cue is _CUES["define"] and _has_own_meaning(left, right):
        return Purpose(Role.OPEN, cue.reason, is_by_form=name is not None)
    if _is_calculation(cue, left, right):
        return Purpose(Role.OPEN, cue.reason)
    is_worked_out = name is None or (name.op is Op.DERIVATIVE and has_value(name))
    if len(statement.signs) > 1 and is_worked_out:
        return None
    is_named = name is not None and name.op in _PLAIN and right.free and sign in words.EQUALS
    is_tried = has_value(name) if name is not None else rearranges(left, right)
    purpose = _DEFINES if is_named else cue
    return purpose._replace(may_hold=is_tried and _may_hold(sign, left, right))


def _is_calculation(cue: Purpose, left: Node, right: Node) -> bool:
    """Whether it works out a derivative that a problem is about, or some numbers in passing."""
    if cue is _CUES["solve"]:
        is_explicit = left.op is Op.DERIVATIVE and not left.has(Op.CALL) and not is_name(left)
        return is_explicit and len(left.free & right.free) > 1
    return cue is _CUES["if"] and not (left.free or right.free) and rearranges(left, right)


def _has_own_meaning(left: Node, right: Node) -> bool:
    """Whether its left side is fixed, so that a word such as "define" cannot make it true."""
    if left.op is Op.MOMENT:
        return right.has(Op.MOMENT)
    is_known = left.op in (Op.NORM, Op.DENSITY, Op.FUNCTION) and not isolate(left, right)
    return is_known and bool(left.free and right.free)


def _means_something(name: Node) -> bool:
    """Whether it is an entropy or the like, or the chance of an event that is made of others."""
    if name.op is Op.CALL:
        return usual_meaning(name) is not None and name.args[0].name not in ("F", r"\sigma")
    events = (item for item in name.args[1:2] if item.op is Op.RELATION)
    return name.op is Op.PROBABILITY and any(event.args[0].op in _MADE for event in events)


def rearranges(left: Node, right: Node) -> bool:
    """Whether an equation works out an operation, as an identity does, and poses no problem."""
    if not left.free and not right.free:
        return any(side.args for side in (left, right)) and not any(
            side.has(Op.CALL, Op.PROBABILITY) for side in (left, right)
        )
    return any(_is_operation(node) for side in (left, right) for node in side.walk())


def _is_operation(node: Node) -> bool:
    if node.op in (Op.DERIVATIVE, Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.MOMENT, Op.DENSITY):
        return True
    if node.op in (Op.POW, Op.FUNCTION, Op.DIV, Op.NORM, Op.TRANSPOSE, Op.BARS):
        return any(arg.op in (Op.ADD, Op.MUL, Op.DIV) and arg.free for arg in node.args)
    return node.op is Op.MUL and sum(arg.op is Op.ADD for arg in node.args) > 1


def sets_to_zero(statement: Statement) -> bool:
    """Whether a chain ends by setting a derivative to zero."""
    last = statement.sides[-1].tree
    is_zero = last == ZERO or (last.op is Op.SPECIAL and last.name == "zeros")
    has_derivative = any(tree.has(Op.DERIVATIVE) for tree in statement.trees)
    return is_zero and has_derivative and statement.signs[-1].text not in words.ORDERS


def _is_range(statement: Statement, place: int) -> bool:
    if statement.signs[place].text not in words.ORDERS:
        return False
    left, right = (side.tree for side in statement.sides[place : place + 2])
    if not (left.free or right.free):
        return False
    if INFINITY in (left, right) or negate(INFINITY) in (left, right):
        return True
    if {left.op, right.op} == {Op.SYMBOL, Op.NUMBER}:
        return True
    if all(sign.text in words.ORDERS for sign in statement.signs):
        has_meaning = left.has(Op.MOMENT, Op.PROBABILITY, Op.CALL) and statement.formula.display
        return not has_meaning and any(side.op in (Op.SYMBOL, Op.NUMBER) for side in (left, right))
    return place == 0 and left.op in (Op.SYMBOL, Op.NUMBER) and not statement.continued


def cue_of(statement: Statement) -> Purpose | None:
    """What the words that govern a statement make of it."""
    if statement.chain.role in ("condition", "where"):
        return _CUES["if"] if statement.chain.role == "condition" else _DEFINES
    if statement.chain.role == "consequence":
        return _CLAIM
    for distance, clause in enumerate(_clauses(statement.lead)):
        tags = [word.tag for word in clause]
        if not distance and tags[-1:] in (["where"], ["for"]) and clause[-1].text not in REASONS:
            is_identity = statement.formula.display and _works_out(statement)
            return None if is_identity else _CUES["if"]
        for place in reversed(range(len(tags))):
            tag = tags[place]
            if tag == "so" and "not" in tags[:place]:
                continue
            is_unfinished = all(
                later in ("formula", "and", "that", ";") for later in tags[place + 1 :]
            )
            is_listed = is_unfinished and not statement.formula.display
            governs = (
                not distance
                or tag in _FAR_CUES
                or (tag == "so" and not place)
                or place == len(tags) - 1
                or is_listed
            )
            is_aside = (tag == "not" and distance > 0) or (
                tag in ("if", "not") and ";" in tags[place:]
            )
            is_aside |= clause[place].text in _LINKS and not is_unfinished
            if tag in _CUES and governs and not is_aside:
                return _CUES[tag]
        if distance and tags[:1] not in (["for"], ["of"], ["formula"], []):
            break
    return None


def _works_out(statement: Statement) -> bool:
    left, right = (side.tree for side in statement.sides[:2]) if statement.signs else (ABSENT,) * 2
    if left.op is Op.MOMENT:
        return left.args[1].op is Op.ADD
    return bool(right.free) and not isolate(left, right) and left.op is not Op.INTEGRAL


def _clauses(lead: Sequence[Word]) -> Iterator[list[Word]]:
    """The clauses back to the last display, nearest first, without what stands in brackets."""
    clause: list[Word] = []
    depth, is_spoken = 0, False
    for word in reversed(lead):
        depth = max(depth + (word.text in ")）") - (word.text in "(（"), 0)
        if depth or word.text in "()（）":
            continue
        is_spoken = is_spoken or word.tag not in ("formula", "and", *_PAUSES)
        if word.is_display and is_spoken:
            break
        if word.tag in _PAUSES and word.text not in ":：":
            yield clause[::-1]
            clause = []
        else:
            clause.append(word)
    yield clause[::-1]


def _is_on_purpose(statement: Statement) -> bool:
    """Whether it is asked about, or shown as a mistake, in its sentence or its paragraph so far."""
    sentence = statement.sentence
    heard = (
        s for s in sentence.so_far[:2] if s is sentence or not any(w.is_display for w in s.words)
    )
    if any(word.tag == "error" for earlier in heard for word in earlier.words):
        return True
    if any(word.tag == "choice" for earlier in sentence.so_far for word in earlier.words):
        return True
    if any(word.tag == "contradiction" for word in sentence.words):
        return True
    tags = [word.tag for word in statement.trail]
    is_asked = tags[:1] == ["?"] or any(
        token.text == "?" for token in statement.formula.tokens[-3:]
    )
    return is_asked or any(word.text == "~~" for word in statement.lead[-1:])
