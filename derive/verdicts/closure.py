"""Whether both sides of a step are fixed by the text, so that nothing unseen can help it."""

from __future__ import annotations

from derive.context.domains import Family, family
from derive.context.reading import Reading
from derive.context.roles import is_bare, rearranges
from derive.context.rules import Use
from derive.expression.names import is_capital, letter, plain
from derive.expression.tree import ABSENT, TWO, Node, Op
from derive.verdicts.cases import Case
from derive.verdicts.claims import Form
from derive.verdicts.links import Attempt

_UNFIXED = (Op.OPAQUE, Op.EXTREMUM, Op.ELLIPSIS)
_WORKED_OUT = (Op.MOMENT, Op.PROBABILITY, Op.DERIVATIVE, Op.INTEGRAL, Op.SUM, Op.LIMIT, Op.CALL)


def is_closed(case: Case, failure: Attempt) -> bool:
    reading = failure.reading
    sides = reading.left, reading.right
    unfixed = _UNFIXED if reading.right.op is Op.DENSITY else (*_UNFIXED, Op.ANY_CONSTANT)
    if reading.flip or reading.constraints or any(side.has(*unfixed) for side in sides):
        return False
    if case.restating(failure) or any(rule.use is Use.REVERSED for rule in reading.rules):
        return False
    if all(map(is_bare, sides)):
        return False
    if is_universal(case, failure) or _is_of_an_extreme(reading):
        return True
    left, right = map(_variables, sides)
    means = {f for node in reading.left.find(Op.STANDARDISED) for f in _variables(node.args[1])}
    is_sample = reading.left.has(Op.STANDARDISED)
    counts = {f for n in reading.left.find(Op.SUM) for f in _variables(n.args[3]) if is_sample}
    if any(map(_has_unknown, sides)) or not left - means - counts <= right <= left:
        return False
    standardised = {n.args[0] for side in sides for n in side.find(Op.STANDARDISED)}
    is_several = len(standardised) > 1 or any(member.subscripts for member in standardised)
    if is_several and not case.link.context.declarations.relations:
        return False  # their moments leave open how they vary together
    whole = {m.name for m in reading.left.free if not m.args}
    if any(m.args and m.name in whole for m in reading.right.free):
        return False  # a member of a family is not tied to the whole
    if not left:  # numbers alone
        return _is_arithmetic(case, reading)
    if case.opens:
        return _is_computed(case, reading) or (_is_expansion(case) and _is_plain(case, failure))
    return case.is_claim and _is_plain(case, failure)


def _is_of_an_extreme(reading: Reading) -> bool:
    """Whether both sides give the law of a sample's extreme by the same chance of one member."""
    left, right = (
        set(side.find(Op.PROBABILITY, Op.CALL)) for side in (reading.left, reading.right)
    )
    is_alike = bool(left) and left == right and reading.right.free <= reading.left.free
    rules = (rule for rule in reading.rules if rule.use is Use.CONVENTION)
    return is_alike and any(rule.pattern.has(Op.EXTREMUM) for rule in rules)


def _is_arithmetic(case: Case, reading: Reading) -> bool:
    """Whether it works with numbers that stand in the step, or in the prose about it."""
    sources = [rule.statement for rule in reading.rules if rule.use is Use.TERM]
    if not all(source and not source.formula.display for source in sources):
        return False
    if case.link.left.op is Op.CALL and not any(rule.statement for rule in reading.rules):
        return False
    if case.link.claim_form is Form.ORDER and not case.link.left.has(Op.CALL):
        return True
    return not case.opens or bool(reading.rules) or rearranges(reading.left, reading.right)


def is_universal(case: Case, failure: Attempt) -> bool:
    """Whether the text says that it holds for any of the things that it is about."""
    assert failure.trial is not None
    setting, reading = failure.trial.setting, failure.reading
    if any(side.has(Op.CALL) for side in (reading.left, reading.right)):
        return False
    left, right = (_variables(side, averaged=True) for side in (reading.left, reading.right))
    arrays = {family_ for family_ in left | right if _is_array(failure, family_)}
    subjects = {
        f for f in left | right if f in setting.random or f in arrays or _is_drawn(f, reading)
    }
    chances = (n for side in (reading.left, reading.right) for n in side.find(Op.PROBABILITY))
    if any(_is_density(chance) for chance in chances):
        return False  # "for all x" speaks of the points, and not of the laws
    if any(not case.link.context.is_any({found}) for found in right - left - subjects):
        return False
    if (right - left) & arrays or not case.link.context.is_any(subjects or left | right):
        return False
    return all(not _is_decorated(found) for found in (left | right) - subjects)


def _is_density(chance: Node) -> bool:
    items = [item.args[1] if item.name == "=" else item for item in chance.args[1:]]
    return any(item.op is Op.SYMBOL and not is_capital(item.name) for item in items)


def _is_array(failure: Attempt, found: Family) -> bool:
    assert failure.trial is not None
    shapes = failure.trial.setting.shapes.symbols
    return any(plain(key[0]) == found[0] and any(shape) for key, shape in shapes.items())


def _is_drawn(found: Family, reading: Reading) -> bool:
    calls = (n for side in (reading.left, reading.right) for n in side.find(Op.PROBABILITY))
    items = (item for call in calls for item in call.args[1:] if item.op in (Op.SYMBOL, Op.LOGIC))
    return any(found in map(family, item.free) for item in items)


def _is_decorated(found: Family) -> bool:
    """A bar or a hat has a meaning, even if the text leaves it unsaid."""
    return letter(found[0]) != found[0]


def _variables(tree: Node, *, averaged: bool = False) -> set[Family]:
    """The symbols on which a value depends; not those that a stated law averages out."""
    laws = (law for node in tree.find(Op.MOMENT) for law in node.args[0].find(Op.RELATION))
    drawn = {family(m) for law in laws for m in law.args[0].free if not averaged}
    drawn |= {family(node.args[0]) for node in tree.find(Op.STANDARDISED) if not averaged}
    return set(map(family, tree.free - tree.subscripts)) - drawn


def _has_unknown(tree: Node) -> bool:
    """Whether it has a function, or a variable with a law, that the text has not given."""
    if tree.has(Op.CALL, Op.PROBABILITY):
        return True
    return any(
        not (node.args[0].has(Op.RELATION) or _is_of_moments(node)) for node in tree.find(Op.MOMENT)
    )


def _is_of_moments(average: Node) -> bool:
    """Whether it is of a low degree in variables whose needed moments are stated."""
    is_spread = average.name != "E" or any(
        base.op is Op.ADD and base.has(Op.STANDARDISED)
        for base in (node.args[0] for node in average.find(Op.POW))
    )
    standardised = average.find(Op.STANDARDISED)
    stated = [node for node in standardised if node.args[2] and (node.args[1] or is_spread)]
    return (
        bool(stated)
        and not average.has(Op.FUNCTION, Op.BARS)
        and all(node.args[1] == TWO for node in average.find(Op.POW) if node.has(Op.STANDARDISED))
    )


def _is_computed(case: Case, reading: Reading) -> bool:
    """Whether its left side is an operation on known things, and the right side its result."""
    left = case.link.left
    if not left.has(*_WORKED_OUT) or any(map(_is_decorated, _variables(reading.left))):
        return False
    is_data = any(member.subscripts for member in reading.right.free)
    return not is_data and not reading.right.has(Op.DERIVATIVE, Op.INTEGRAL)


def _is_expansion(case: Case) -> bool:
    """Whether brackets with several symbols in them are multiplied out, which poses no problem."""
    left, right = case.link.left, case.link.right
    is_bracket = left.op in (Op.POW, Op.MUL) and rearranges(left, ABSENT)
    return is_bracket and right.op is Op.ADD and len(left.free) > 1 and not left.has(Op.FUNCTION)


def _is_plain(case: Case, failure: Attempt) -> bool:
    """Whether it is a row of algebra in scalars of which the text says nothing more."""
    assert failure.trial is not None
    link = case.link
    if any(map(any, failure.trial.setting.shapes.symbols.values())) or link.sign != "=":
        return False
    sides = failure.reading.left, failure.reading.right
    if any(side.has(Op.INDICATOR, Op.INTEGRAL, Op.CASES) for side in sides):
        return False
    if any(rule.use is Use.TERM for rule in failure.reading.rules):
        return False
    members = sides[0].free | sides[1].free
    rules = (rule for member in members for rule in link.context.rules_for(family(member)))
    names = set(map(family, members))
    ties = (rule for rule in rules if rule.use not in (Use.REVERSED, Use.LAW))
    is_tied = any(m.subscripts for m in members) or any(
        not rule.replacement.free or not names.isdisjoint(map(family, rule.replacement.free))
        for rule in ties
    )
    return not is_tied and not any(_is_decorated(family(member)) for member in members)
