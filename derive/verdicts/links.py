"""Looks for a reading under which one link of a chain holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from derive.context.complex_numbers import NotSplit
from derive.context.declarations import Declarations
from derive.context.dependence import CONSTANT_READING, Dependence
from derive.context.dimensions import ShapeError
from derive.context.domains import REAL, family
from derive.context.equations import is_integrated
from derive.context.reading import Reading
from derive.context.rules import Use
from derive.context.setting import Setting
from derive.context.statements import Side
from derive.evaluation.evaluator import Purse
from derive.evaluation.values import NotEvaluable
from derive.expression.tree import ZERO, Node, Op
from derive.tex.parser import BRACE_LABEL
from derive.tex.vocabulary import ORDERS
from derive.verdicts.claims import Claim, Form, make_claim
from derive.verdicts.comparison import BOTH_VANISH, Outcome, Status, Trial
from derive.verdicts.degeneracy import without_restriction
from derive.verdicts.premises import by_bayes, constrained, following
from derive.verdicts.readings import Context

SEARCH_WORK = 150_000  # for all the readings of one link
IDLE_TERM = "it holds only through a restriction that hides part of it"
_NOT_DEGENERATE = r"\text{no probability or variance is 0, and no two laws are the same}"
_FREE_ATTEMPTS = 5
_MOST_IMBALANCE = 6  # with more quantities on one side only, definitions have led astray


@dataclass
class Attempt:
    reading: Reading
    outcome: Outcome
    trial: Trial | None = None
    is_misfit: bool = False  # the shapes do not conform

    @property
    def holds(self) -> bool:
        return self.outcome.status is Status.HOLDS


@dataclass
class Link:
    """Two trees and the sign between them, in the context of their statement."""

    sign: str
    left: Node
    right: Node
    context: Context
    sides: tuple[Side, Side] | None = None  # where the trees were written, if they were
    supposes: bool = False  # whether to find out if it holds under an unstated independence
    attempts: list[Attempt] = field(default_factory=list)
    purse: Purse = field(default_factory=lambda: Purse(SEARCH_WORK))

    @cached_property
    def claim_form(self) -> Form:
        return make_claim(self.sign, self.left, self.right).form

    @cached_property
    def _dependence(self) -> Dependence:
        others = [self.left, *self.context.statement.trees]
        return Dependence([self.right], others, self.context.declarations)

    def prepared(self, left: Node, right: Node, flip: str = "") -> tuple[Node, Node]:
        """The sides with all that the document leaves unwritten. Raises NotEvaluable."""
        context = self.context
        left, right = map(context.scope.conventions.applied, (left, right))
        if left.has(Op.DERIVATIVE, Op.LIMIT) or right.has(Op.DERIVATIVE, Op.LIMIT):
            left, right = self._dependence.shown((left, right), sparingly=flip == CONSTANT_READING)
        if context.splitter.is_complex(left) or context.splitter.is_complex(right):
            try:
                return context.splitter.as_real(left, right, is_ordered=self.sign in ORDERS)
            except NotSplit as error:
                raise NotEvaluable(str(error)) from None
        return left, right

    def claim(self, left: Node, right: Node, flip: str = "") -> Claim:
        """What the link's sign claims of these sides, in the variables that the text names."""
        statement = self.context.statement
        claim = make_claim(self.sign, *self.prepared(left, right, flip), statement.sides[0].tree)
        if statement.variables and claim.form in (Form.PROPORTIONAL, Form.OFFSET):
            named = frozenset(map(family, statement.variables))
            return claim._replace(interest=(named,), is_stated=True)
        return claim

    def attempt(self, reading: Reading, declarations: Declarations | None = None) -> Attempt:
        try:
            claim = self.claim(reading.left, reading.right, reading.flip)
        except NotEvaluable as error:
            return Attempt(reading, Outcome(Status.UNDECIDED, str(error)))
        statement = self.context.statement
        is_loosened = claim.form is not self.claim_form
        if is_loosened and claim.form is not Form.MAXIMISER and not _is_normalised(self.right):
            reason = "what is known of its left side leaves a constant open"
            return Attempt(reading, Outcome(Status.UNDECIDED, reason))
        if (
            claim.form is not Form.EQUAL
            and claim.interest
            and any(
                rule.pattern.op is Op.SYMBOL
                and rule.use is not Use.LAW
                and family(rule.pattern) in claim.interest[0]
                for rule in reading.rules
            )
        ):
            return Attempt(
                reading, Outcome(Status.UNDECIDED, "a definition took away its variable")
            )
        constraints = tuple(map(self.context.scope.conventions.applied, reading.constraints))
        companions = [tree for tree in statement.trees if tree not in (self.left, self.right)]
        self.purse.left -= 6 * (reading.left.size + reading.right.size)
        try:
            setting = Setting(
                (claim.left, claim.right),
                declarations or self.context.declarations,
                companions,
                constraints,
            )
        except ShapeError as error:
            return Attempt(reading, Outcome(Status.UNDECIDED, str(error)), is_misfit=True)
        trial = Trial(claim, setting, constraints, self.purse)
        outcome = trial.run(suppose=self.supposes)
        if outcome.status is Status.FAILS and self.sign == r"\propto" and claim.form is Form.OFFSET:
            # On the log scale the sign mostly means "up to a constant", but it may mean a factor.
            ratio = Trial(claim._replace(form=Form.PROPORTIONAL), setting, constraints, self.purse)
            if (other := ratio.run()).status is Status.HOLDS:
                return Attempt(reading, other, ratio)
        if outcome.status is Status.HOLDS and trial.vanished and self._is_degenerate(reading):
            return Attempt(reading, Outcome(Status.UNDECIDED, BOTH_VANISH))
        if outcome.status is Status.HOLDS and _needs_wide_laws(claim):
            return Attempt(
                reading, Outcome(Status.UNDECIDED, "no model has laws wide enough to test it")
            )
        if outcome.status is Status.HOLDS and claim.is_strict and _has_unknown_law(reading):
            outcome = outcome._replace(status=Status.CONDITIONAL, assumption=_NOT_DEGENERATE)
        if (
            outcome.status is Status.HOLDS
            and self.left.name in ("max", "min")
            and claim.form is Form.MAXIMISER
        ):
            assumption = r"\text{the sign equates the problems, and not their values}"
            outcome = outcome._replace(status=Status.CONDITIONAL, assumption=assumption)
        return Attempt(reading, outcome, trial)

    def _is_degenerate(self, reading: Reading) -> bool:
        """Whether sides that vanish do so only by a restriction, which hides how they differ."""
        if ZERO in (self.left, self.right) or not self.right.free:
            return False
        if reading.rules and self.right.op is Op.DIV and not self.right.has(Op.FUNCTION):
            return True  # a numerator of zero says nothing of the denominator
        definitions = tuple(rule for rule in reading.rules if not rule.is_restriction)
        unrestricted = self.replay(replace(reading, rules=definitions), self.left, self.right)
        is_restricted = (
            len(definitions) < len(reading.rules) and unrestricted.right != reading.right
        )
        return is_restricted or reading.flip == CONSTANT_READING

    def settle_conventions(self, held: Attempt) -> None:
        """A step that holds in one way only shows which way the document goes."""
        conventions, reading = self.context.scope.conventions, held.reading
        for convention in conventions.open_in((self.left, self.right, reading.left, reading.right)):
            if reading.flip == convention.name:
                conventions.settled[convention] = True
                continue
            left, right = map(convention.turned, (reading.left, reading.right))
            if not self.attempt(replace(reading, left=left, right=right)).holds:
                conventions.settled[convention] = False

    def search(self, *, thorough: bool = True, known: bool = True, most: int = 99) -> Attempt:
        """The attempt that holds, of the first `most`; or else the one that best says why not."""
        start, seen, is_deferred = Reading(self.left, self.right), set(), False
        readings = self._readings(start, thorough) if known else following(self.context, start)
        for reading in readings:
            key = (
                reading.left,
                reading.right,
                reading.constraints,
                reading.flip == CONSTANT_READING,
            )
            if key in seen or self._is_astray(reading):
                continue
            if (reading.rules or reading is start) and self._is_futile(reading):
                if reading is start:  # it is tried last, to say how the link fails
                    is_deferred = thorough or start.imbalance <= 2
                    self.attempts.append(Attempt(start, Outcome(Status.FAILS)))
                continue
            seen.add(key)
            self.attempts.append(self.attempt(reading))
            if self.attempts[-1].holds:
                if held := without_restriction(self, self.attempts[-1]):
                    return held
                self.attempts[-1] = Attempt(reading, Outcome(Status.UNDECIDED, IDLE_TERM))
            if self.purse.left < 0 or len(self.attempts) == most:
                break
        if is_deferred:
            self.purse.left = SEARCH_WORK
            self.attempts[0] = self.attempt(start)
        return self.best

    def _is_astray(self, reading: Reading) -> bool:
        """Whether a late reading leaves the sides far apart, or takes them apart again."""
        if reading.constraints:
            return reading.follows is None and reading.imbalance > 2
        if len(self.attempts) < _FREE_ATTEMPTS or not reading.rules:
            return False
        return reading.imbalance > 2 + min(a.reading.imbalance for a in self.attempts)

    def _is_futile(self, reading: Reading) -> bool:
        if not self.claims_identity(reading):
            return False
        if reading.imbalance > _MOST_IMBALANCE or reading.is_hopeless:
            return True
        if reading.rules and reading.is_unrelated:
            return True
        # A function with few values can drop out by itself, as a sign does when it is squared.
        domains = self.context.scope.declarations.domains
        return any(not domains.get(family(call), REAL).values for call in reading.lone_calls())

    def claims_identity(self, reading: Reading) -> bool:
        """Whether the sides must agree at all values, so that a symbol on one side is a fault."""
        is_loose = reading.left.has(Op.EXTREMUM) or is_integrated(reading.left, reading.right)
        return self.sign == "=" and not reading.constraints and not is_loose

    @property
    def best(self) -> Attempt:
        order = [Status.HOLDS, Status.CONDITIONAL, Status.FAILS, Status.UNDECIDED]
        if not self.attempts:
            return Attempt(Reading(self.left, self.right), Outcome(Status.UNDECIDED))
        base = self.attempts[0]
        usable = [a for a in self.attempts if a.outcome.status in order[:2] or a is base]
        return min(usable, key=lambda attempt: order.index(attempt.outcome.status))

    def _readings(self, start: Reading, thorough: bool) -> Iterator[Reading]:
        yield start
        flips = list(self.flips())
        yield from flips
        if (self.sign == r"\propto" or _is_normalised(self.right)) and (
            bayes := by_bayes(self.context, start)
        ):
            yield bayes
            yield from self.context.readings(bayes)
        yield from self.context.readings(start)
        if self.left is self.context.statement.sides[0].tree and self.sign == "=":
            yield from following(self.context, start)
        if thorough:
            for flipped in flips[:2]:
                yield from self._replayed(flipped)
            yield from constrained(self.context, start)

    def flips(self) -> Iterator[Reading]:
        if self.sides is None:
            return
        for convention in self.context.scope.conventions.open_in((self.left, self.right)):
            left, right = map(convention.turned, (self.left, self.right))
            yield Reading(left, right, flip=convention.name)
        if self.left.has(Op.DERIVATIVE) and self._dependence.is_ambiguous:
            yield Reading(self.left, self.right, flip=CONSTANT_READING)
        for kind in sorted(self.sides[0].choices.met | self.sides[1].choices.met):
            left, right = (side.flipped(kind) for side in self.sides)
            pairs = ((left, right), (left, self.right), (self.left, right))
            # A label says what its brace comes to, which explains the next row and not its own.
            for pair in pairs[1:2] if kind == BRACE_LABEL else pairs:
                if pair != (self.left, self.right):
                    yield Reading(*pair, flip=kind)

    def _replayed(self, flipped: Reading) -> Iterator[Reading]:
        """`flipped` with the rules that brought the usual reading closest."""
        used = [a.reading for a in self.attempts if a.reading.rules and not a.reading.flip]
        if used:
            closest = replace(min(used, key=lambda r: r.imbalance), flip=flipped.flip)
            yield self.replay(closest, flipped.left, flipped.right)

    def replay(self, reading: Reading, left: Node, right: Node) -> Reading:
        """The rules and constraints of `reading`, applied to other sides."""
        site = self.context.site
        for rule in reading.rules:
            left, right = rule.apply(left, site), rule.apply(right, site)
        return Reading(
            left, right, reading.rules, reading.constraints, reading.flip, reading.follows
        )


def _has_unknown_law(reading: Reading) -> bool:
    """Such a law may be degenerate, where a strict inequality fails, and no model's law is."""
    nodes = (
        n for side in (reading.left, reading.right) for n in side.find(Op.PROBABILITY, Op.MOMENT)
    )
    return any(
        node.op is Op.PROBABILITY
        or (node.name in ("var", "sd") and not node.has(Op.DENSITY, Op.STANDARDISED))
        for node in nodes
    )


def _needs_wide_laws(claim: Claim) -> bool:
    """Whether an inequality could hold just because the models' laws are all of one scale."""
    if claim.form is not Form.ORDER:
        return False
    moments = (node for node in claim.left.find(Op.MOMENT) if not node.has(Op.DENSITY, Op.FUNCTION))
    averaged = {family(member) for node in moments for member in node.args[1].free}
    is_apart = claim.right.has(Op.MOMENT) and not averaged <= set(map(family, claim.right.free))
    return is_apart or _bounds_a_tail(claim)


def _bounds_a_tail(claim: Claim) -> bool:
    """Whether it says that a tail of an unknown law falls off exponentially, as all models' do."""
    if not claim.left.has(Op.PROBABILITY):
        return False
    averages = (inner for node in claim.right.find(Op.MOMENT) for inner in node.find(Op.FUNCTION))
    return any(n.name == "exp" for n in claim.right.find(Op.FUNCTION)) and not any(
        node.name == "exp" for node in averages
    )


def _is_normalised(tree: Node) -> bool:
    """Whether a tree is a product of named densities, which leaves no constant to get wrong."""
    return all(part.op is Op.DENSITY for part in (tree.args if tree.op is Op.MUL else (tree,)))
