"""The grounds on which a step with a witness against it is only doubtful."""

from __future__ import annotations

from collections.abc import Iterator

from derive.context.lexicon import Word
from derive.context.roles import sets_to_zero
from derive.context.rules import Rule
from derive.expression.tree import ZERO, Node, Op
from derive.tex.parser import UNBALANCED
from derive.tex.printer import to_tex
from derive.verdicts.cases import Case, Doubt, Evidence, Excuse
from derive.verdicts.claims import Form
from derive.verdicts.closure import is_universal
from derive.verdicts.links import Link
from derive.verdicts.rereadings import rereadings
from derive.verdicts.suppositions import mending, spoken

_SLACK, _LOOSE_SLACK = 0.03, 0.1  # how far rounded inputs, or "about", may move a result
_RIDERS = ("if", "for", "where", "under")
_SPIKES = (r"\delta", r"\mathcal{O}", "O", "o")


def _unread(case: Case, evidence: Evidence) -> Doubt | None:
    reading = evidence.failure.reading
    if any(UNBALANCED in side.choices.met for side in case.link.sides or ()):
        return Doubt("it fails as read, but its brackets do not balance")
    parts = [set(side.find(Op.OPAQUE)) for side in (reading.left, reading.right)]
    if parts[0] != parts[1]:
        return Doubt(f"a part cannot be read: {next(iter(parts[0] ^ parts[1])).name}")
    calls = (call for side in (reading.left, reading.right) for call in side.find(Op.CALL))
    if spike := next((c for c in calls if c.args[0].name in _SPIKES and len(c.args) == 2), None):
        return Doubt(f"it fails as read, but {to_tex(spike)} may be no ordinary function")
    return None


def _inherited(case: Case, evidence: Evidence) -> Doubt | None:
    scope, reading = case.link.context.scope, evidence.failure.reading
    sources = [*(rule.statement for rule in reading.rules), reading.follows]
    earlier = next((s for s in sources if s and s in scope.accused), None)
    earlier = earlier or scope.slips.get(signature(evidence))
    if earlier is None or earlier is case.statement:
        return None
    return Doubt(f"it fails only through the slip of line {earlier.line}")


def signature(evidence: Evidence) -> object:
    """What a copy of the same slip would have in common with it."""
    edit = evidence.fix and evidence.fix.edit
    return (edit.old, edit.new) if edit and edit.old.free and edit.old.args else object()


def _from_elsewhere(case: Case, evidence: Evidence) -> Doubt | None:
    context, is_closed = case.link.context, evidence.fix is None and evidence.culprit is None
    for rule in evidence.failure.reading.rules:
        if _is_custom(rule):
            return Doubt(f"it fails only if {rule.tex}, which is custom and not stated")
        if rule.statement and not context.is_sure(rule, is_alone=is_closed):
            reason = (
                f"it fails only through line {rule.statement.line}, which may be of another case"
            )
            return Doubt(reason, rule.tex)
    return None


def _is_custom(rule: Rule) -> bool:
    return not rule.statement and rule.pattern.op is Op.SYMBOL and "bar" not in rule.pattern.name


def _redefinition(case: Case, evidence: Evidence) -> Doubt | None:
    rule = case.restating(evidence.failure)
    if rule is None or rule.statement is None or evidence.accomplice:
        return None
    if case.is_consequence and rule.replacement.free and case.link.right.free:
        return None
    return Doubt(f"it differs from line {rule.statement.line}, but may give the name a new meaning")


def _hedged(case: Case, evidence: Evidence) -> Doubt | None:
    statement = case.statement
    sentences = statement.sentence.so_far if case.opens else [statement.sentence]
    hedge = next((w.text for s in sentences for w in s.words if w.tag == "hedge"), None)
    return (
        Doubt(f'it fails as written, but the text says "{hedge.replace("-", " ")}"')
        if hedge
        else None
    )


def _in_words(case: Case, evidence: Evidence) -> Doubt | None:
    """A condition that the text puts in words may be what makes a lone equation hold."""
    statement = case.statement
    is_of_a_field = [word.tag for word in statement.lead[:3]] == ["under", "formula", ","]
    if (
        not (case.opens or is_of_a_field)
        or evidence.accomplice
        or evidence.culprit
        or evidence.compared
    ):
        return None
    if evidence.failure.reading.follows:
        return None
    if evidence.failure.trial and is_universal(case, evidence.failure):
        return None
    for words in (statement.lead, statement.trail[:12]):
        if unknown := next(_conditions(words, is_after=words is not statement.lead), None):
            return Doubt(f'it fails in general, but the text says "{unknown}"')
    return None


def _conditions(words: list[Word], *, is_after: bool) -> Iterator[str]:
    """The clauses that open with a word such as "when", and are not understood."""
    clause: list[Word] = []
    for word in (*words, Word(",", ",")) if is_after else words:
        if word.tag not in (",", ";", "then", "so"):
            clause.append(word)
            continue
        opener = clause[0] if clause else word
        is_rider = (
            opener.tag == "if" if is_after else opener.tag in _RIDERS and opener.text != "using"
        )
        unknown = ("word", "commuting", *["formula"] * (opener.tag == "under"))
        if is_rider and any(w.tag in unknown for w in clause[1:]):
            yield " ".join("..." if w.tag == "formula" else w.text for w in clause)
        clause = []


def _rounding(case: Case, evidence: Evidence) -> Doubt | None:
    link, trial, outcome = case.link, evidence.failure.trial, evidence.failure.outcome
    if trial is None or trial.claim.form is not Form.EQUAL:
        return None
    sample = trial.sample(outcome.style, outcome.mode)
    numbers = [n for side in (trial.claim.left, trial.claim.right) for n in side.find(Op.NUMBER)]
    if sample is None or sample.left.size != 1:
        return None
    written = _decimal(link.right) or _decimal(link.left)
    is_inexact = any("." in number.name for number in numbers) or trial.setting.has(Op.MOMENT)
    slack = (
        _LOOSE_SLACK
        if link.sign == r"\approx"
        else _SLACK * (is_inexact and any("." in n.name for n in numbers))
    )
    is_whole_number = written is not None and not float(sample.left * sample.right).is_integer()
    is_near = is_whole_number and sample.difference < _last_place(written) and sample.gap < 0.11
    if sample.gap < slack or is_near:
        return Doubt("the sides differ, but only by as much as rounding would explain")
    return None


def _decimal(side: Node) -> Node | None:
    side = side.args[0] if side.op is Op.NEG else side
    return side if side.op is Op.NUMBER else None


def _last_place(numeral: Node | None) -> float:
    whole, _, decimals = numeral.name.partition(".") if numeral else ("", "", "")
    return 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0")))


def _other_reading(case: Case, evidence: Evidence) -> Doubt | None:
    link = case.link
    other = Link(link.sign, link.left, link.right, link.context)
    for meaning, reading in (
        rereadings(case, evidence.failure.reading) if not evidence.compared else ()
    ):
        if other.attempt(reading).holds:
            return Doubt(f"it fails as read, but holds if {meaning}")
    return None


def _dropped_constant(case: Case, evidence: Evidence) -> Doubt | None:
    link, reading = case.link, evidence.failure.reading
    if sets_to_zero(case.statement) and link.right != ZERO and link.sign == "=":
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
    if failure.trial is None or evidence.compared or is_universal(case, failure):
        return None
    for supposition in mending(case.link, failure):
        evidence.needs.add(supposition.hint)
        signs = context.scope.signs_of(supposition.names, supposition.owners)
        is_usual = not supposition.names or (supposition.names == ("integer",))
        if signs is not False and (signs or is_usual or evidence.fix is None):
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
