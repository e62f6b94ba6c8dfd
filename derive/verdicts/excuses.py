"""The grounds on which a step with a witness against it is only doubtful."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.context.described import NAMED_LAWS, laws_named
from derive.context.lexicon import Word, tagged
from derive.context.roles import REASONS, sets_to_zero
from derive.context.rules import Rule, Use
from derive.context.scope import Scope
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import ZERO, Node, Op
from derive.tex.parser import UNBALANCED
from derive.tex.printer import to_tex
from derive.verdicts.cases import Case, Doubt, Evidence, Excuse
from derive.verdicts.claims import Form
from derive.verdicts.closure import is_universal
from derive.verdicts.links import IDLE_TERM, Link
from derive.verdicts.repair import Fix
from derive.verdicts.rereadings import rereadings
from derive.verdicts.samples import Sample
from derive.verdicts.suppositions import mending, spoken

_SLACK, _LOOSE_SLACK = 0.03, 0.1  # how far rounded inputs, or "about", may move a result
_RIDERS = ("if", "for", "where", "under")
_ARITHMETIC = (Op.ADD, Op.MUL, Op.DIV, Op.POW, Op.FUNCTION, Op.SUM, Op.PRODUCT, Op.INTEGRAL)
_OPERATIONS = (Op.DERIVATIVE, Op.DENSITY)
_SPIKES = (r"\delta", r"\mathcal{O}", "O", "o")


def _unread(case: Case, evidence: Evidence) -> Doubt | None:
    reading = evidence.failure.reading
    is_unbalanced = any(UNBALANCED in side.choices.met for side in case.link.sides or ())
    if is_unbalanced and not evidence.accomplice:
        return Doubt("it fails as read, but its brackets do not balance")
    parts = [set(side.find(Op.OPAQUE)) for side in (reading.left, reading.right)]
    if parts[0] != parts[1]:
        return Doubt(f"a part cannot be read: {next(iter(parts[0] ^ parts[1])).name}")
    calls = (call for side in (reading.left, reading.right) for call in side.find(Op.CALL))
    if spike := next((c for c in calls if c.args[0].name in _SPIKES and len(c.args) == 2), None):
        return Doubt(f"it fails as read, but {to_tex(spike)} may be no ordinary function")
    products = (n for side in (case.link.left, case.link.right) for n in side.find(Op.MUL))
    pairs = (pair for product in products for pair in pairwise(product.args))
    if call := next(
        (f for f, rest in pairs if f.name in ("f", "g", "h") and rest.op is Op.ADD and not f.args),
        None,
    ):
        return Doubt(f"it fails as read, but {call.name} may be a function and no factor")
    if word := next(_words(case.link), None):
        return Doubt(f"it fails as read, but {word} may be one name")
    if evidence.failure.trial and evidence.failure.trial.setting.has(Op.VARYING) and reading.rules:
        return Doubt("it fails as read, but which symbols vary with which was only guessed")
    return None


def _words(link: Link) -> Iterator[str]:
    """Letters side by side that may be no product, but a differential."""
    for product in (node for side in (link.left, link.right) for node in side.find(Op.MUL)):
        for first, second in pairwise(product.args):
            is_shared = first in link.left.free & link.right.free
            if is_shared and first.name == "d" and not first.args and second.op is Op.SYMBOL:
                yield to_tex(first) + to_tex(second)


def _inherited(case: Case, evidence: Evidence) -> Doubt | None:
    scope, reading = case.link.context.scope, evidence.failure.reading
    sources = [*(r.statement for r in reading.rules if _has_slip(r, scope)), reading.follows]
    earlier = next((s for s in sources if s and s in scope.accused), None)
    earlier = earlier or scope.slips.get(signature(evidence.fix or next(iter(case.fixes), None)))
    if earlier is None or earlier is case.statement:
        return None
    return Doubt(f"it fails only through the slip of line {earlier.line}")


def _has_slip(rule: Rule, scope: Scope) -> bool:
    """Whether a rule may be made of the very side of its statement that was accused."""
    if rule.statement is None:
        return False
    stated = rule.stated.args if rule.stated else (rule.pattern, rule.replacement)
    sides = [side.span for side in rule.statement.sides if side.tree in stated]
    faults = scope.accused.get(rule.statement, ())
    return len(sides) < 2 or any(a <= end and start <= b for a, b in sides for start, end in faults)


def signature(fix: Fix | None) -> object:
    """What a copy of the same slip would have in common with it."""
    edit = fix and fix.edit
    return (edit.old, edit.new) if edit and edit.old.free and edit.old.args else object()


def _from_elsewhere(case: Case, evidence: Evidence) -> Doubt | None:
    context, is_closed = case.link.context, evidence.fix is None and evidence.culprit is None
    is_closed = is_closed and evidence.accomplice is None
    is_named = case.name is not None and case.name.op is Op.SYMBOL
    may_be_new = is_named and not (case.is_consequence or case.restating(evidence.failure))
    is_used = evidence.fix is not None and evidence.fix.edit.telling and not case.opens
    for rule in evidence.failure.reading.rules:
        if rule.use is Use.LAW and (other := _other_law(case, rule)):
            return Doubt(f"it fails only if {rule.tex}, but the text speaks of a {other} law")
        if _is_custom(rule):
            return Doubt(f"it fails only if {rule.tex}, which is custom and not stated")
        if rule.statement and not context.is_sure(
            rule,
            is_alone=is_closed,
            is_worked_in=not may_be_new and (is_used or _is_worked_in(evidence, rule)),
        ):
            reason = (
                f"it fails only through line {rule.statement.line}, which may be of another case"
            )
            return Doubt(reason, rule.tex)
    return None


def _is_worked_in(evidence: Evidence, rule: Rule) -> bool:
    """Whether the mended step rearranges what a rule says. Another case would only repeat it."""
    fix = evidence.fix
    if fix is None or not (fix.edit.telling and fix.tree.free and fix.tree.args):
        return False
    stated = rule.stated.args[1] if rule.stated else rule.replacement
    return bool(_skeleton(stated)) and _skeleton(fix.tree) != _skeleton(stated)


def _skeleton(tree: Node) -> list[Op]:
    return sorted((node.op for node in tree.walk() if node.op in _ARITHMETIC), key=str)


def _other_law(case: Case, rule: Rule) -> str | None:
    """A law that the step's own sentence names, which is not that of `rule`."""
    if rule.statement is None or rule.statement.sentence is case.statement.sentence:
        return None
    name = rule.replacement.name if rule.replacement.op is Op.DENSITY else None
    named = (word.tag for word in case.statement.lead if word.tag in (*NAMED_LAWS, "discrete"))
    is_uniform = name in laws_named("uniform")
    others = (t for t in named if (is_uniform if t == "discrete" else name not in laws_named(t)))
    return next(others, None) if name else None


def _is_custom(rule: Rule) -> bool:
    return not rule.statement and rule.pattern.op is Op.SYMBOL and "bar" not in rule.pattern.name


def _redefinition(case: Case, evidence: Evidence) -> Doubt | None:
    rule = case.restating(evidence.failure)
    if rule is None or rule.statement is None or evidence.accomplice:
        return None
    source, own = rule.statement.sentence, case.statement.sentence
    proof = own.reach.enclosing("proof")
    is_same_subject = (
        proof.kind == "proof" and source.reach.holds(proof) and source.reach.kind != "case"
    )
    is_derived = case.is_consequence or is_same_subject or _is_worked_in(evidence, rule)
    if is_derived and rule.replacement.free and case.link.right.free:
        return None
    return Doubt(f"it differs from line {rule.statement.line}, but may give the name a new meaning")


def _hedged(case: Case, evidence: Evidence) -> Doubt | None:
    statement = case.statement
    if case.link.claim_form is not Form.EQUAL:
        return None  # its sign says how inexactly it is meant
    is_alone = case.opens and evidence.fix is None
    sentences = statement.sentence.so_far if is_alone else [statement.sentence]
    hedge = next((w.text for s in sentences for w in s.words if w.tag == "hedge"), None)
    return (
        Doubt(f'it fails as written, but the text says "{hedge.replace("-", " ")}"')
        if hedge
        else None
    )


def _in_words(case: Case, evidence: Evidence) -> Doubt | None:
    """A condition that the text puts in words may be what makes a lone equation hold."""
    statement = case.statement
    remark = tagged(statement.signs[case.place].remark.lower())
    if case.opens and len(remark) > 1 and remark[0].tag in ("if", "for") and remark[1].tag != "any":
        text = statement.signs[case.place].remark.strip()
        return Doubt(f'it fails in general, but the text says "{text}"')
    is_of_a_field = [word.tag for word in statement.lead[:3]] == ["under", "formula", ","]
    if (
        not (case.opens or is_of_a_field)
        or evidence.accomplice
        or evidence.culprit
        or evidence.compared
    ):
        return None
    reading, fix = evidence.failure.reading, evidence.fix
    if reading.follows or any(_is_worked_in(evidence, rule) for rule in reading.rules):
        return None
    if fix and fix.edit.telling and not is_of_a_field and case.link.left.has(*_OPERATIONS):
        return None  # no condition would bring a derivative to within one slip of this
    if evidence.failure.trial and is_universal(case, evidence.failure):
        return None
    has_law = any(rule.use is Use.LAW for rule in evidence.failure.reading.rules)
    trail = [*statement.trail[:12], Word(",", ",")]
    for clause in (
        *_conditions(statement.lead, ("if",) if has_law else _RIDERS),
        *_conditions(trail, ("if",)),
    ):
        text = " ".join("..." if word.tag == "formula" else word.text for word in clause)
        return Doubt(f'it fails in general, but the text says "{text}"')
    return None


def _conditions(words: list[Word], openers: tuple[str, ...]) -> Iterator[list[Word]]:
    """The clauses that open with a word such as "when", and are not understood."""
    clause: list[Word] = []
    for word in words:
        if word.tag not in (",", ";", "then", "so"):
            clause.append(word)
            continue
        opener = clause[0] if clause else word
        is_rider = opener.tag in openers and opener.text not in REASONS
        is_place = opener.text in ("over", "at") and len(clause) > 2
        unknown = ("word", "commuting", *["formula"] * (opener.tag == "under"))
        if is_rider and not is_place and any(w.tag in unknown for w in clause[1:]):
            yield clause
        clause = []


def _rounding(case: Case, evidence: Evidence) -> Doubt | None:
    link, trial, outcome = case.link, evidence.failure.trial, evidence.failure.outcome
    if trial is None or trial.claim.form is not Form.EQUAL:
        return None
    try:
        sample = trial.sample(outcome.style, outcome.mode)
    except NotEvaluable:
        return None
    numbers = [n for side in (trial.claim.left, trial.claim.right) for n in side.find(Op.NUMBER)]
    if sample is None or (sample.left.size, sample.right.size) != (1, 1):
        return None
    written = _decimal(link.right) or _decimal(link.left)
    is_inexact = any("." in number.name for number in numbers) or trial.setting.has(Op.MOMENT)
    slack = (
        _LOOSE_SLACK
        if link.sign == r"\approx"
        else _SLACK * (is_inexact and any("." in n.name for n in numbers))
    )
    is_whole_number = written is not None and (sample.left * sample.right).item() % 1 != 0
    is_near = is_whole_number and sample.difference < _last_place(written) and sample.gap < 0.11
    if written is not None and _is_as_short(sample, written, link):
        return None
    if sample.gap < slack or is_near:
        return Doubt("the sides differ, but only by as much as rounding would explain")
    return None


def _is_as_short(sample: Sample, written: Node, link: Link) -> bool:
    """Whether the true value has no more digits than the one written, so nothing was rounded."""
    true = (sample.left if _decimal(link.right) else sample.right).item() / _last_place(written)
    is_carried = sample.difference < 1.5 * _last_place(written)  # from an earlier, finer value
    is_short = "." in written.name and abs(true - round(true)) < 1e-9
    return link.sign == "=" and is_short and not is_carried


def _decimal(side: Node) -> Node | None:
    side = side.args[0] if side.op is Op.NEG else side
    return side if side.op is Op.NUMBER else None


def _last_place(numeral: Node | None) -> float:
    whole, _, decimals = numeral.name.partition(".") if numeral else ("", "", "")
    return 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0")))


def _other_reading(case: Case, evidence: Evidence) -> Doubt | None:
    link = case.link
    if any(attempt.outcome.reason == IDLE_TERM for attempt in link.attempts):
        return Doubt("it fails in general, but holds under an earlier restriction")
    other = Link(link.sign, link.left, link.right, link.context)
    for meaning, reading in (
        rereadings(case, evidence.failure.reading) if not evidence.compared else ()
    ):
        if other.attempt(reading).holds:
            return Doubt(f"it fails as read, but holds if {meaning}")
    return None


def _dropped_constant(case: Case, evidence: Evidence) -> Doubt | None:
    link, reading = case.link, evidence.failure.reading
    if evidence.fix and evidence.fix.edit.what == "a sign":
        return None
    if (
        sets_to_zero(case.statement)
        and link.right != ZERO
        and link.sign == "="
        and len(case.statement.signs) > 1
    ):
        scaled = Link(r"\propto", link.left, link.right, link.context)
        if scaled.attempt(reading).holds:
            return Doubt(
                "the sides differ by a factor, which does not matter in an equation with 0"
            )
    constants = {m for side in (link.left, link.right) for m in side.free if m.name == "C"}
    if constants and all(
        side.op is Op.ADD and side.args[-1] in constants for side in (link.left, link.right)
    ):
        return Doubt("the sides differ, but the constant may be another on each side")
    return None


def _property(case: Case, evidence: Evidence) -> Doubt | None:
    failure, context = evidence.failure, case.link.context
    if failure.trial is None or evidence.compared:
        return None
    is_general = is_universal(case, failure)
    for supposition in mending(case.link, failure):
        evidence.needs.add(supposition.hint)
        signs = context.scope.signs_of(supposition.names, supposition.owners)
        is_usual = not supposition.names or (supposition.names == ("integer",))
        is_said = any(word.tag in supposition.names for word in case.statement.trail)
        is_likely = signs or (signs is None and (is_usual or evidence.fix is None))
        if is_said if is_general else is_likely:
            reason = f"it holds if {spoken(supposition.hint)}, which the text does not say"
            return Doubt(reason, supposition.hint)
    return None


def _house_style(case: Case, evidence: Evidence) -> Doubt | None:
    scope = case.link.context.scope
    if shared := next((hint for hint in sorted(evidence.needs) if scope.needs[hint] > 1), None):
        return Doubt(f"it holds if {spoken(shared)}, as other steps do", shared)
    return None


EXCUSES = [
    Excuse("unread", "A part of the step was not understood.", _unread),
    Excuse("inherited", "It only inherits a slip that is reported already.", _inherited),
    Excuse("fact-from-elsewhere", "It fails only through a fact of another case.", _from_elsewhere),
    Excuse("redefinition", "It may give a name a new meaning.", _redefinition),
    Excuse("hedged", "The text says that it is not meant exactly.", _hedged),
    Excuse(
        "condition-in-words", "Its sentence has a condition that was not understood.", _in_words
    ),
    Excuse("rounding", "Rounding would explain the difference.", _rounding),
    Excuse("dropped-constant", "It drops a constant that does not matter.", _dropped_constant),
    Excuse("other-reading", "Another plausible reading holds.", _other_reading),
    Excuse("property", "A property that the text hints at makes it hold.", _property),
    Excuse(
        "house-style", "Other steps need the same unstated property.", _house_style, is_late=True
    ),
]
