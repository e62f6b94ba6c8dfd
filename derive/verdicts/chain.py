"""Issues the verdict on each sign of a statement: its role, then its truth, then the decision."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derive.context.domains import family
from derive.context.equations import isolate
from derive.context.laws_that_follow import as_equation
from derive.context.reading import quantities
from derive.context.roles import Purpose, Role, cue_of, purpose_of
from derive.context.rules import Site, Use, head_of, heads_in
from derive.context.scope import Scope
from derive.context.statements import Statement
from derive.expression.tree import Node, Op, relation
from derive.verdicts.cases import Case
from derive.verdicts.counterexample import refute
from derive.verdicts.decision import decide
from derive.verdicts.links import Attempt, Link
from derive.verdicts.premises import is_solved_for
from derive.verdicts.readings import Context, site_in
from derive.verdicts.records import Verdict
from derive.verdicts.results.search import worked_out
from derive.verdicts.rulings import Ruling

_HELD = "it held in every model tried"


def judge_chain(scope: Scope, statement: Statement) -> list[Ruling]:
    site = site_in(scope)
    rulings = [_tried(scope, site, statement, place) for place in range(len(statement.signs))]
    if rulings and not rulings[0].verdict.holds and not statement.continued:
        rulings[0] = _as_result(scope, site, statement, rulings[0])
    cases = [None if ruling.verdict.holds else ruling.case for ruling in rulings]
    links = [None, *(case.link if case and case.link.attempts else None for case in cases), None]
    for place, case in enumerate(cases):
        if case is None or rulings[place].verdict is Verdict.WRONG:
            continue
        case.before, case.after = links[place], links[place + 2]
        held = rulings[place - 1].attempt if place else None
        case.is_left_confirmed = bool(held and held.holds and not held.reading.rules)
        rulings[place] = decide(case)
        _share_blame(rulings, place)
    return rulings


def _as_result(scope: Scope, site: Site, statement: Statement, ruling: Ruling) -> Ruling:
    """What is stated with no working is confirmed if the calculation that it calls for agrees."""
    context = Context(scope, site, statement, (), ahead=False)
    if found := worked_out(context, is_posed=ruling.role is Role.PROBLEM):
        link, held = found
        return Ruling(Verdict.CONFIRMED, _HELD, held, Case(link, Purpose(Role.CLAIM), 0, held))
    return ruling


def _share_blame(rulings: list[Ruling], place: int) -> None:
    """A faulty row breaks the links on both its sides, which are one finding."""
    ruling = rulings[place]
    evidence = ruling.evidence
    if ruling.verdict is not Verdict.WRONG or evidence is None or evidence.accomplice is None:
        return
    other = place + 1 if evidence.is_after else place - 1
    if rulings[other].verdict is not Verdict.WRONG and (found := refute(evidence.accomplice)):
        rulings[other] = replace(
            ruling,
            attempt=evidence.accomplice,
            case=rulings[other].case,
            evidence=replace(evidence, repairs=evidence.repairs[:1]),
            counterexample=found[0],
            curves=found[1],
        )


def _tried(scope: Scope, site: Site, statement: Statement, place: int) -> Ruling:
    """The ruling on a sign that is no claim, is unread, or holds; or else a case to decide."""
    sign, sides = statement.signs[place], (statement.sides[place], statement.sides[place + 1])
    left, right = (side.tree for side in sides)
    cited = scope.cited(f"{sign.note} {sign.remark}") or scope.cited(statement.before[-150:])
    plain = Context(scope, site, statement, cited, ahead=False)
    purpose = purpose_of(statement, place, partial(_has_value, plain, right))
    if purpose.is_by_form and (is_solved_for(plain) or _is_worked_on(plain, purpose)):
        purpose = Purpose(Role.CLAIM, is_by_form=True)
    is_named = purpose.role is Role.DEFINITION and purpose.is_by_form
    if purpose.role not in (Role.CLAIM, Role.OPEN) and not is_named:
        if purpose.may_hold and not _left_out(sign.text, left, right):
            link = Link(sign.text, left, right, plain, sides)
            best = None if _restated(link) else link.search(thorough=False)
            if best and best.holds and not _is_restricted(best):
                return Ruling(Verdict.CONFIRMED, _HELD, best, Case(link, purpose, place, best))
        return Ruling(Verdict.GIVEN, purpose.reason, role=purpose.role)
    if reason := sides[0].error or sides[1].error or _left_out(sign.text, left, right):
        return Ruling(Verdict.UNCHECKED, reason, role=purpose.role)
    names = purpose.is_by_form and left.op is not Op.PROBABILITY
    context = plain if names else Context(scope, site, statement, cited, ahead=True)
    if sign.text == r"\sim":
        link = Link("=", *as_equation(left, right), context, sides, supposes=True)
    else:
        link = Link(sign.text, left, right, context, sides, supposes=not purpose.is_by_form)
    if place:
        _restated(link, since=statement.number)
    elif not statement.continued and (source := _restated(link)):
        return Ruling(Verdict.GIVEN, f"it repeats line {source.line}", role=Role.DEFINITION)
    return _searched(link, purpose, place, known=not is_named)


def _searched(link: Link, purpose: Purpose, place: int, *, known: bool) -> Ruling:
    best = link.search(thorough=not purpose.is_by_form, known=known)
    if best.holds and link.left.op is Op.PROBABILITY and _is_unsettled(link, best):
        return Ruling(Verdict.UNCHECKED, "the likelihood or the prior is not stated")
    if best.holds:
        link.settle_conventions(best)
        source = best.reading.follows
        reason = f"it follows from line {source.line}" if source else _HELD
        return Ruling(Verdict.CONFIRMED, reason, best, Case(link, purpose, place, best))
    if not known and link.attempts:  # it may have been solved from the equation before
        purpose = purpose._replace(role=Role.OPEN)
    return Ruling(Verdict.DOUBTFUL, "", best, Case(link, purpose, place, best))


def _is_unsettled(link: Link, held: Attempt) -> bool:
    """Whether a posterior was matched with a named law while a factor of it is still unknown."""
    left = held.reading.left
    return link.right.op is Op.DENSITY and left.has(Op.ANY_CONSTANT) and left.has(Op.PROBABILITY)


def _is_worked_on(context: Context, purpose: Purpose) -> bool:
    """Whether a display gives a name anew that the same argument has given already."""
    own, cue = context.statement, cue_of(context.statement)
    solved = isolate(own.sides[0].tree, own.sides[1].tree)
    if purpose.role is not Role.OPEN or not (solved and own.formula.display and solved[1].free):
        return False
    if cue is not None and cue.role is not Role.CLAIM:
        return False
    proof = own.sentence.reach.enclosing("proof")
    for rule in context.rules_for(head_of(solved[0])):
        source = rule.statement if rule.use is Use.DEFINITION else None
        if source and source.formula.display and rule.instance(solved[0], context.site):
            is_in_proof = proof.kind == "proof" and proof.holds(source.sentence.reach)
            return is_in_proof or (cue is not None and source.section == own.section)
    return False


def _is_restricted(held: Attempt) -> bool:
    """Whether it leans on an earlier supposition, which it may only be repeating."""
    return bool(held.reading.constraints) or any(r.is_restriction for r in held.reading.rules)


def _left_out(sign: str, left: Node, right: Node) -> str:
    if Op.ELLIPSIS in (left.op, right.op):
        return "an ellipsis stands for steps that are left out"
    is_symbolic = sign == r"\approx" and left.free and right.free
    return "an approximation has no stated error" if is_symbolic else ""


def _has_value(context: Context, right: Node, name: Node) -> bool:
    """Whether the text has fixed the value of a name, so that to equate it is to claim."""
    if name.op is Op.DERIVATIVE:
        return _has_value(context, right, name.args[0])
    if name.op is Op.MOMENT:
        members = (m for m in name.args[1].free - name.subscripts)
        rules = [rule for member in members for rule in context.rules_for(family(member))]
        parts = {family(member) for rule in rules for member in rule.replacement.free}
        rules += [rule for part in sorted(parts) for rule in context.rules_for(part)]
        return any(rule.use is Use.LAW and context.is_sure(rule, is_alone=True) for rule in rules)
    if name.op is Op.PROBABILITY or name in right.free:
        return True
    if any(rule.apply(name, context.site) is not name for rule in context.rules_for(head_of(name))):
        return True
    if name.op is Op.CALL:
        return context.meaning_of(name) is not None or family(name) in quantities(right)
    inverted = (rule for member in right.free for rule in context.rules_for(family(member))[:2])
    return any(name in rule.replacement.free for rule in inverted)


def _restated(link: Link, since: int = -1) -> Statement | None:
    """Keeps a step from being confirmed by a copy of itself in a statement from `since` on."""
    context, source = link.context, None
    copies = relation("=", link.left, link.right), relation("=", link.right, link.left)
    for head in heads_in((link.left, link.right)):
        for rule in context.rules_for(head):
            stated = rule.stated or relation("=", rule.pattern, rule.replacement)
            if rule.statement and rule.statement.number >= since and stated in copies:
                context.exclude(rule)
                source = rule.statement
    return source if len(context.statement.signs) == 1 and link.left.op is Op.SYMBOL else None
