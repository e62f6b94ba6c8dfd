"""Issues the verdict on each sign of a statement."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from derive.context.conventions import usual_meaning
from derive.context.domains import family
from derive.context.facts import isolate
from derive.context.rules import head_of, nodes_by_head
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.expression.tree import Node, Op, Span, add, relation
from derive.tex import vocabulary as words
from derive.tex.printer import to_tex
from derive.verdicts import evidence
from derive.verdicts.comparison import Status
from derive.verdicts.counterexample import refute
from derive.verdicts.links import Attempt, Link
from derive.verdicts.readings import Context, quantities
from derive.verdicts.records import Counterexample, Curves, Repair, Verdict
from derive.verdicts.repair import Fix, find_fixes
from derive.verdicts.rulings import Ruling
from derive.verdicts.splicing import fault_of, splice

_CLAIMING = words.EQUALS | words.ORDERS | {r"\propto", r"\approx"}


def judge_chain(scope: Scope, statement: Statement) -> list[Ruling]:
    rulings = [_judge_link(scope, statement, place) for place in range(len(statement.signs))]
    for place, ruling in enumerate(rulings):
        if ruling.link and not ruling.verdict.holds and ruling.verdict is not Verdict.WRONG:
            _look_for_slip(statement, rulings, place)
    for place in range(len(rulings) - 1):
        _look_for_broken_row(statement, rulings, place)
    return rulings


def _judge_link(scope: Scope, statement: Statement, place: int) -> Ruling:
    sign = statement.signs[place]
    sides = statement.sides[place], statement.sides[place + 1]
    left, right = (side.tree for side in sides)
    opens = place == 0 and not statement.continued
    if sign.text not in _CLAIMING:
        return Ruling(Verdict.GIVEN, "it states a law, a range or a property")
    if sign.text in (":=", "=:") or "!" in sign.note or "def" in sign.note or "triangle" in sign.note:
        return Ruling(Verdict.GIVEN, "it is marked as a definition or a condition")
    defines = opens and bool(left) and isolate(left, right) is not None and left.op is not Op.DERIVATIVE
    if error := sides[0].error or sides[1].error:
        return Ruling(Verdict.UNCHECKED, error)
    if Op.ELLIPSIS in (left.op, right.op):
        return Ruling(Verdict.UNCHECKED, "an ellipsis stands for steps that are left out")
    if opens and (reason := _plainly_given(statement, sign.text, left, right)):
        return Ruling(Verdict.GIVEN, reason)
    if sign.text == r"\approx" and (left.free or right.free):
        return Ruling(Verdict.UNCHECKED, "an approximation has no stated error")
    cited = scope.cited(f"{sign.note} {sign.remark}") or scope.cited(statement.before[-150:])
    context = Context(scope, statement, cited, ahead=not defines or left.op is Op.PROBABILITY)
    link = Link(sign.text, left, right, context, sides)
    if defines and not _is_known(link):
        return _rule_on(link, link.search(known=False), place, defines=True)
    if opens and (source := _restated(link)):
        return Ruling(Verdict.GIVEN, f"it repeats line {source.line}")
    return _rule_on(link, link.search(thorough=not defines), place, defines=defines)


def _plainly_given(statement: Statement, sign: str, left: Node, right: Node) -> str:
    if sign in words.ORDERS and (left.op in (Op.SYMBOL, Op.NUMBER) or right.op in (Op.SYMBOL, Op.NUMBER)):
        return "it states a range" if left.free or right.free else ""
    if left.op is Op.SYMBOL and not right.free and not right.has(Op.INTEGRAL, Op.SUM):
        is_aside = not statement.formula.display or statement.chain.role != "claim" or statement.rest
        return "it gives a symbol a value" if is_aside else ""
    if left.op is Op.SYMBOL and left in right.free and len(statement.signs) == 1 and not right.has(Op.MUL, Op.DIV):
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
    inverted = (rule for member in link.right.free for rule in link.context.rules_for(family(member))[:2])
    if name.op is Op.SYMBOL and any(name in rule.replacement.free for rule in inverted):
        return True
    return name.op is Op.CALL and (usual_meaning(name) is not None or family(name) in quantities(link.right))


def _restated(link: Link) -> Statement | None:
    """A step may not be confirmed by an earlier copy of itself, unless that one was derived."""
    context, equation = link.context, relation("=", link.left, link.right)
    mirrored = relation("=", link.right, link.left)
    source = None
    for head in nodes_by_head((link.left, link.right)):
        for rule in context.rules_for(head):
            if rule.statement and (rule.stated or relation("=", rule.pattern, rule.replacement)) in (equation, mirrored):
                context.excluded.add(rule)
                source = rule.statement
    return source if len(context.statement.signs) == 1 and link.left.op is Op.SYMBOL else None


def _rule_on(link: Link, best: Attempt, place: int, *, defines: bool) -> Ruling:
    statement, outcome = link.context.statement, best.outcome
    if outcome.status is Status.HOLDS:
        source = best.reading.follows
        reason = f"it follows from line {source.line}" if source else "it held in every model tried"
        return Ruling(Verdict.CONFIRMED, reason, best, link)
    stands_alone = place == 0 and not statement.continued
    if outcome.status is Status.CONDITIONAL and not (defines and link.left.op is not Op.MOMENT):
        reason = f"it holds if {_spoken(outcome.assumption)}, which the text does not say"
        return Ruling(Verdict.DOUBTFUL, reason, best, hint=outcome.assumption)
    if defines or statement.signs[place].text == r"\equiv":
        return Ruling(Verdict.GIVEN, "it defines its left side", None, link)
    opaque = next((n for side in (link.left, link.right) for n in side.walk() if n.op is Op.OPAQUE), None)
    if opaque is not None:
        return Ruling(Verdict.UNCHECKED, f"a part cannot be read: {opaque.name}", None, link)
    is_last = place == len(statement.signs) - 1
    if is_last and evidence.sets_to_zero(statement):
        return Ruling(Verdict.GIVEN, "it sets a derivative to zero")
    if best.misfit is not None:
        return Ruling(Verdict.DOUBTFUL if not stands_alone else Verdict.UNCHECKED, outcome.reason, best, link)
    if outcome.status is Status.UNDECIDED:
        return Ruling(Verdict.UNCHECKED, outcome.reason, best, link)
    if stands_alone and (best.reading.imbalance or evidence.is_supposed(statement) or not evidence.looks_like_identity(link.left, link.right)):
        return Ruling(Verdict.GIVEN, "it is a condition on its symbols", None, link)
    return Ruling(Verdict.DOUBTFUL, _doubt(best), best, link, hint=_wanted(best))


def _spoken(assumption: str) -> str:
    return "the variables are independent" if "independent" in assumption else assumption


def _lonely(attempt: Attempt) -> list[Node]:
    left, right = attempt.reading.left.free, attempt.reading.right.free
    families = {family(member) for member in left} & {family(member) for member in right}
    return sorted((member for member in left ^ right if family(member) not in families), key=repr)


def _doubt(attempt: Attempt) -> str:
    lonely = ", ".join(dict.fromkeys(map(to_tex, _lonely(attempt)[:4])))
    if lonely:
        return f"it fails as read; only one side has {lonely}, and no definition that we found explains that"
    return "it fails as read, but may lean on something that the text does not state"


def _wanted(attempt: Attempt) -> str | None:
    lonely = _lonely(attempt)
    return rf"{to_tex(lonely[0])} = \dots" if lonely else None


def _look_for_slip(statement: Statement, rulings: list[Ruling], place: int) -> None:
    link = rulings[place].link
    assert link is not None
    if link.sign in words.ORDERS or link.sign == r"\approx":
        return
    if rulings[place].verdict is Verdict.GIVEN and not _may_be_slip(link):
        return
    fixes = find_fixes(link)
    for fix in fixes:
        neighbour = _corroboration(rulings, place, fix)
        if (neighbour or evidence.is_conclusive(link, fix, place)) and (ruling := accuse(link, fix, fixes)):
            rulings[place] = ruling
            if neighbour and (second := _share_blame(rulings[neighbour[0]], neighbour[1], ruling)):
                rulings[neighbour[0]] = second
            return
    if fixes and rulings[place].verdict is Verdict.DOUBTFUL:
        rulings[place].repairs = _repairs(link, fixes)
    elif not fixes and not (link.left.free or link.right.free):
        _arithmetic(statement, rulings, place)


def _look_for_broken_row(statement: Statement, rulings: list[Ruling], place: int) -> None:
    """Two links that fail because a long sum was carried onto the next row with an equals sign."""
    first, second = rulings[place : place + 2]
    if not (first.link and second.link) or any(r.verdict.holds or r.verdict is Verdict.WRONG for r in (first, second)):
        return
    upper, lower = second.link.left, second.link.right
    if upper.op is not Op.ADD or lower.size < 5 or second.link.sign != "=":
        return
    joined = Link(first.link.sign, first.link.left, add(upper, lower), first.link.context).search()
    if not joined.holds:
        return
    sign = statement.signs[place + 1].span
    repair = Repair(sign, "" if to_tex(lower)[0] == "-" else "+", to_tex(add(upper, lower)))
    reason = "the sides are not equal; this equals sign seems to stand in the middle of a sum"
    for offset, link in enumerate((first.link, second.link)):
        failure = link.attempt(link.replay(joined.reading, link.left, link.right))
        if refutation := refute(failure):
            rulings[place + offset] = Ruling(Verdict.WRONG, reason, failure, link, *refutation, (repair,), sign)


def _may_be_slip(link: Link) -> bool:
    if not link.attempts:
        return False
    if any(attempt.reading.follows for attempt in link.attempts):
        return True
    if len(link.context.statement.signs) > 1:
        return link.left.size + link.right.size > 6
    if evidence.is_supposed(link.context.statement):
        return False
    return min(attempt.reading.imbalance for attempt in link.attempts) <= 1 and link.right.size > 3


def _corroboration(rulings: list[Ruling], place: int, fix: Fix) -> tuple[int, Attempt] | None:
    """The other link of the edited side, if it fails too and the same edit mends it."""
    other = place + 1 if fix.side else place - 1
    link = rulings[other].link if 0 <= other < len(rulings) else None
    if link is None or not link.attempts or rulings[other].verdict.holds:
        return None
    pair = (fix.tree, link.right) if fix.side else (link.left, fix.tree)
    if pair[0] == pair[1] and not fix.edit.telling or (not fix.edit.telling and fix.tree in (rulings[place].link.left, rulings[place].link.right)):
        return None  # undoing a substitution mends both links too
    mended = Link(link.sign, *pair, link.context).search()
    if not mended.holds:
        return None
    failure = link.attempt(link.replay(mended.reading, link.left, link.right))
    return other, failure


def accuse(link: Link, fix: Fix, fixes: list[Fix]) -> Ruling | None:
    """The ruling `wrong`, if the failure stands up at high precision."""
    refutation = refute(fix.failure)
    if refutation is None or link.sides is None:
        return None
    ordered = [fix, *(other for other in fixes if other is not fix)]
    source = link.context.statement.source.text
    reason = f"the sides are not {fix.failure.trial.claim.form.value}; the slip looks like {fix.edit.what}"
    fault = fault_of(source, link.sides[fix.side], fix.edit)
    return Ruling(Verdict.WRONG, reason, fix.failure, link, *refutation, _repairs(link, ordered), fault)


def _repairs(link: Link, fixes: list[Fix]) -> tuple[Repair, ...]:
    if link.sides is None:
        return ()
    source = link.context.statement.source.text
    found = (splice(source, link.sides[fix.side], fix.edit, fix.tree) for fix in fixes)
    return tuple({repair.side: repair for repair in found}.values())


def _share_blame(ruling: Ruling, failure: Attempt, first: Ruling) -> Ruling | None:
    if ruling.verdict is Verdict.WRONG or (refutation := refute(failure)) is None:
        return None
    return replace(first, attempt=failure, link=ruling.link, counterexample=refutation[0], curves=refutation[1], repairs=first.repairs[:1])


def _arithmetic(statement: Statement, rulings: list[Ruling], place: int) -> None:
    """Numbers alone lean on no context, but rounded inputs may move the result a little."""
    link = rulings[place].link
    assert link is not None
    base = link.attempts[0]
    if base.outcome.status is not Status.FAILS or base.trial is None or evidence.is_supposed(statement):
        return
    if not evidence.looks_like_identity(link.left, link.right) or link.left.size + link.right.size < 4:
        return
    sample = base.trial.sample(base.outcome.style, base.outcome.mode)
    is_rounded = any("." in n.name for side in (link.left, link.right) for n in side.walk() if n.op is Op.NUMBER)
    has_log = any(n.name == "log" for side in (link.left, link.right) for n in side.walk())
    if sample is None or has_log or (is_rounded and sample.gap < 0.03) or (refutation := refute(base)) is None:
        return
    fault = statement.sides[place + 1].span
    rulings[place] = Ruling(Verdict.WRONG, "the sides are not equal", base, link, *refutation, fault=fault)
