"""Issues the verdict on each sign of a statement."""

from __future__ import annotations

from derive.context.domains import family
from derive.context.equations import isolate
from derive.context.reading import quantities
from derive.context.rules import Site, head_of, heads_in
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.context.usual_notation import usual_meaning
from derive.expression.substitution import fresh
from derive.expression.tree import Node, Op, relation, symbol
from derive.tex import vocabulary as words
from derive.tex.printer import to_tex
from derive.verdicts import evidence
from derive.verdicts.comparison import Status
from derive.verdicts.links import Attempt, Link
from derive.verdicts.readings import Context, site_in
from derive.verdicts.records import Verdict
from derive.verdicts.rulings import Ruling
from derive.verdicts.slips import look_for_slips

_CLAIMING = words.EQUALS | words.ORDERS | {r"\propto", r"\approx"}


def judge_chain(scope: Scope, statement: Statement) -> list[Ruling]:
    site = site_in(scope)
    rulings = [_judge_link(scope, site, statement, place) for place in range(len(statement.signs))]
    look_for_slips(statement, rulings)
    return rulings


def _judge_link(scope: Scope, site: Site, statement: Statement, place: int) -> Ruling:
    sign = statement.signs[place]
    sides = statement.sides[place], statement.sides[place + 1]
    left, right = (side.tree for side in sides)
    opens = place == 0 and not statement.continued
    if sign.text == r"\sim" and left.op is right.op is Op.DENSITY and left.name == right.name:
        return _judge_laws(scope, site, statement, place)
    if sign.text not in _CLAIMING:
        return Ruling(Verdict.GIVEN, "it states a law, a range or a property")
    if (
        sign.text in (":=", "=:")
        or "!" in sign.note
        or "def" in sign.note
        or "triangle" in sign.note
    ):
        return Ruling(Verdict.GIVEN, "it is marked as a definition or a condition")
    defines = (
        opens and bool(left) and isolate(left, right) is not None and not left.has(Op.DERIVATIVE)
    )
    if error := sides[0].error or sides[1].error:
        return Ruling(Verdict.UNCHECKED, error)
    if Op.ELLIPSIS in (left.op, right.op):
        return Ruling(Verdict.UNCHECKED, "an ellipsis stands for steps that are left out")
    if opens and (reason := _plainly_given(statement, sign.text, left, right)):
        return Ruling(Verdict.GIVEN, reason)
    if sign.text == r"\approx" and (left.free or right.free):
        return Ruling(Verdict.UNCHECKED, "an approximation has no stated error")
    cited = scope.cited(f"{sign.note} {sign.remark}") or scope.cited(statement.before[-150:])
    context = Context(scope, site, statement, cited, ahead=not defines or left.op is Op.PROBABILITY)
    link = Link(sign.text, left, right, context, sides, not defines or left.op is Op.MOMENT)
    if defines and not _is_known(link):
        return _rule_on(link, link.search(known=False), place, defines=True)
    if opens and (source := _restated(link)):
        return Ruling(Verdict.GIVEN, f"it repeats line {source.line}")
    return _rule_on(link, link.search(thorough=not defines), place, defines=defines)


def _judge_laws(scope: Scope, site: Site, statement: Statement, place: int) -> Ruling:
    """Two laws are the same if their densities agree at any point."""
    sides = statement.sides[place], statement.sides[place + 1]
    point = fresh(symbol("z"), sides[0].tree.free | sides[1].tree.free)
    left, right = (side.tree.with_args([point, *side.tree.args[1:]]) for side in sides)
    context = Context(scope, site, statement, scope.cited(statement.signs[place].note), ahead=True)
    link = Link("=", left, right, context, sides, supposes=True)
    return _rule_on(link, link.search(), place, defines=False)


def _plainly_given(statement: Statement, sign: str, left: Node, right: Node) -> str:
    if sign in words.ORDERS and (
        left.op in (Op.SYMBOL, Op.NUMBER) or right.op in (Op.SYMBOL, Op.NUMBER)
    ):
        return "it states a range" if left.free or right.free else ""
    if left.op is Op.SYMBOL and not right.free and not right.has(Op.INTEGRAL, Op.SUM):
        is_aside = (
            not statement.formula.display or statement.chain.role != "claim" or statement.rest
        )
        return "it gives a symbol a value" if is_aside else ""
    if (
        left.op is Op.SYMBOL
        and left in right.free
        and len(statement.signs) == 1
        and not right.has(Op.MUL, Op.DIV)
    ):
        return "it updates its left side"
    return ""


def _is_known(link: Link) -> bool:
    """Whether the name on the left has a value already, so that the link makes a claim."""
    name = (isolate(link.left, link.right) or (link.left,))[0]
    if name.op in (Op.MOMENT, Op.PROBABILITY) or name in link.right.free:
        return True
    rules = link.context.rules_for(head_of(name))
    if any(rule.apply(name, link.context.site) is not name for rule in rules):
        return True
    inverted = (
        rule for member in link.right.free for rule in link.context.rules_for(family(member))[:2]
    )
    if name.op is Op.SYMBOL and any(name in rule.replacement.free for rule in inverted):
        return True
    return name.op is Op.CALL and (
        usual_meaning(name) is not None or family(name) in quantities(link.right)
    )


def _restated(link: Link) -> Statement | None:
    """A step may not be confirmed by an earlier copy of itself, unless that one was derived."""
    context, equation = link.context, relation("=", link.left, link.right)
    mirrored = relation("=", link.right, link.left)
    source = None
    for head in heads_in((link.left, link.right)):
        for rule in context.rules_for(head):
            if rule.statement and (
                rule.stated or relation("=", rule.pattern, rule.replacement)
            ) in (equation, mirrored):
                context.exclude(rule)
                source = rule.statement
    return source if len(context.statement.signs) == 1 and link.left.op is Op.SYMBOL else None


def _rule_on(link: Link, best: Attempt, place: int, *, defines: bool) -> Ruling:
    statement, outcome = link.context.statement, best.outcome
    if outcome.status is Status.HOLDS:
        link.settle_conventions(best)
        source = best.reading.follows
        reason = f"it follows from line {source.line}" if source else "it held in every model tried"
        return Ruling(Verdict.CONFIRMED, reason, best, link)
    stands_alone = place == 0 and not statement.continued
    if outcome.status is Status.CONDITIONAL and not (defines and link.left.op is not Op.MOMENT):
        reason = f"it holds if {_spoken(outcome.assumption)}, which the text does not say"
        return Ruling(Verdict.DOUBTFUL, reason, best, hint=outcome.assumption)
    if defines or statement.signs[place].text == r"\equiv":
        return Ruling(Verdict.GIVEN, "it defines its left side", None, link)
    opaque = next((n for side in (link.left, link.right) for n in side.find(Op.OPAQUE)), None)
    if opaque is not None:
        return Ruling(Verdict.UNCHECKED, f"a part cannot be read: {opaque.name}", None, link)
    is_last = place == len(statement.signs) - 1
    if is_last and evidence.sets_to_zero(statement):
        return Ruling(Verdict.GIVEN, "it sets a derivative to zero")
    if best.is_misfit:
        return Ruling(
            Verdict.DOUBTFUL if not stands_alone else Verdict.UNCHECKED, outcome.reason, best, link
        )
    if outcome.status is Status.UNDECIDED:
        return Ruling(Verdict.UNCHECKED, outcome.reason, best, link)
    if stands_alone and (
        best.reading.imbalance
        or evidence.is_supposed(statement)
        or not evidence.looks_like_identity(link.left, link.right)
    ):
        return Ruling(Verdict.GIVEN, "it is a condition on its symbols", None, link)
    return Ruling(Verdict.DOUBTFUL, _doubt(best), best, link, hint=_wanted(best))


def _spoken(assumption: str) -> str:
    if "independent" in assumption:
        return "the variables are independent"
    return assumption[6:-1] if assumption.startswith(r"\text{") else assumption


def _lonely(attempt: Attempt) -> list[Node]:
    left, right = attempt.reading.left.free, attempt.reading.right.free
    families = {family(member) for member in left} & {family(member) for member in right}
    return sorted((member for member in left ^ right if family(member) not in families), key=repr)


def _doubt(attempt: Attempt) -> str:
    lonely = ", ".join(dict.fromkeys(map(to_tex, _lonely(attempt)[:4])))
    if lonely:
        return f"it fails as read; only one side has {lonely}, which no definition explains"
    return "it fails as read, but may lean on something that the text does not state"


def _wanted(attempt: Attempt) -> str | None:
    lonely = _lonely(attempt)
    return rf"{to_tex(lonely[0])} = \dots" if lonely else None
