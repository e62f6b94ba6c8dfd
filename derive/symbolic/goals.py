"""What is to be proved, as a question to the normal form."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.context.domains import family
from derive.context.setting import Setting
from derive.expression.names import plain
from derive.expression.tree import INFINITY, Node, Op
from derive.symbolic import fallback
from derive.symbolic.algebra import (
    equations,
    factoring,
    inequalities,
    matrices,
    signs,
    sums,
    vacuity,
    zero,
)
from derive.symbolic.algebra.terms import ONE, Expr
from derive.symbolic.algebra.workspace import Unsupported, current, note
from derive.symbolic.calculus.kernels import require
from derive.symbolic.calculus.limits import Diverges
from derive.symbolic.ends import Ends
from derive.symbolic.reading import whole_of
from derive.symbolic.rules import Rule
from derive.symbolic.translation import operators
from derive.symbolic.translation.translator import Translator

_ORDERS = {
    ">": (1, signs.POSITIVE),
    "<": (-1, signs.POSITIVE),
    r"\ge": (1, signs.NONNEGATIVE),
    r"\le": (-1, signs.NONNEGATIVE),
}


@dataclass(frozen=True)
class Goal:
    left: Node
    right: Node
    setting: Setting
    form: str = "equal"
    variables: tuple[Node, ...] = ()
    lemmas: tuple[tuple[Node, Node], ...] = ()
    conditions: tuple[Node, ...] = ()

    def holds(self, *, is_small: bool = False) -> bool:
        """Needs a workspace. Raises Unsupported or OutOfTime where it has no answer."""
        reached = self.setting.declarations.ends
        closed = filter(reached.get, map(family, self.setting.free))
        ends = Ends((self.left, self.right), self.conditions, closed, strict=self.form == "less")
        current().ends_matter = ends.matter
        translate = Translator(self.setting, self.lemmas, ends, is_small=is_small)
        self._take_givens(translate)
        return self._follows(translate, is_small=is_small) and not vacuity.is_vacuous()

    def _follows(self, translate: Translator, *, is_small: bool) -> bool:
        space = current()
        known = space.knowledge, len(space.divisors)
        if self._check(translate):
            return True
        # What one side needs in order to have a value may be what the other was lacking.
        if (space.knowledge, len(space.divisors)) != known and self._check(translate):
            return True
        if is_small or not any(fallback.may_help(node, self.setting) for node in translate.stuck):
            return False
        translate.fallback = lambda node: fallback.closed_form(node, self.setting)
        return self._check(translate)

    def _check(self, translate: Translator) -> bool:
        current().has_doubt = False
        with suppress(Unsupported):
            return FORMS[self.form](self, translate) and not current().has_doubt
        return False

    def _take_givens(self, translate: Translator) -> None:
        lemmas = [pair for pair in self.lemmas if all(map(self._is_understood, pair))]
        conditions = (*self.conditions, *self.setting.predicates)
        # An index that is itself constrained is one index, and does not stand for all.
        limited = [side for pair in lemmas for side in pair if side.op is Op.SYMBOL]
        limited += [s for condition in conditions for s in _outside_scripts(condition)]
        restricted = {plain(symbol.name) for symbol in limited if not symbol.args}
        for condition in filter(self._is_understood, conditions):
            with suppress(Unsupported):
                require(condition.name in _ORDERS)
                sign, strength = _ORDERS[condition.name]
                gap = (translate(condition.args[0]) - translate(condition.args[1])) * sign
                require(gap.is_scalar)
                signs.know(gap, strength)
        for pair in lemmas:
            with suppress(Unsupported):
                left, right = _sides(translate, *pair)
                free = sorted(left.free | right.free, key=lambda v: v.name)
                indices = (v for v in free if v.domain.kind == "index" and v.name not in restricted)
                equations.learn(left, right, tuple(indices))

    def _is_understood(self, tree: Node) -> bool:
        """Whether the setting has a shape for every symbol of a tree that it may not have seen."""
        return all(symbol.key in self.setting.shapes.symbols for symbol in tree.free)


def _outside_scripts(tree: Node) -> list[Node]:
    """The free symbols, without those that stand only in subscripts."""
    if tree.op is Op.SYMBOL:
        return [tree]
    return [s for arg in tree.args for s in _outside_scripts(arg) if s in tree.free]


def _sides(translate: Translator, left: Node, right: Node) -> tuple[Expr, Expr]:
    """A row may stand for a column where the layout is a convention: in a gradient or a list."""
    first, second = translate(left), translate(right)
    is_loose = any(side.has(Op.DERIVATIVE, Op.TUPLE, Op.BUILD) for side in (left, right))
    is_turned = is_loose and first.shape != second.shape and None in first.shape
    return first, second.T if is_turned else second


def _equal(goal: Goal, translate: Translator) -> bool:
    if goal.right in (INFINITY, operators.MINUS_INFINITY):
        return _infinity(translate, goal.left) == (1 if goal.right == INFINITY else -1)
    left, right = _sides(translate, goal.left, goal.right)
    return zero.is_zero(left - right)


def _infinity(translate: Translator, tree: Node) -> int:
    """The sign of an infinite limit, or else 0."""
    try:
        if tree.op is Op.LIMIT:
            operators.limit(translate, tree)
    except Diverges as divergence:
        return divergence.sign
    return 0


def _gaps(goal: Goal, translate: Translator) -> list[Expr]:
    """The right side less the left, written in several ways."""
    gap = translate(goal.right) - translate(goal.left)
    require(gap.is_scalar)
    note(Rule.SIGNS)
    forms = [gap]
    for change in (equations.applied, zero.simplified, factoring.cancelled):
        forms.append(change(forms[-1]))
    return list(dict.fromkeys(forms))


def _at_most(goal: Goal, translate: Translator) -> bool:
    gaps = _gaps(goal, translate)
    return any(map(inequalities.is_nonnegative, gaps)) or zero.is_zero(gaps[0])


def _less(goal: Goal, translate: Translator) -> bool:
    return any(signs.level(gap) == signs.POSITIVE for gap in _gaps(goal, translate))


def _elsewhere(goal: Goal, translate: Translator) -> tuple[Expr, Expr]:
    """The sides at another value of the variables."""
    symbols, families = translate.symbols, set(map(family, goal.variables))
    moved = [
        symbol
        for side in (goal.left, goal.right)
        for symbol in side.free
        if family(symbol) in families
    ]
    require(moved)
    sides = (goal.left, goal.right)
    require(not any(translate.dependence.hides(side, s) for side in sides for s in moved))
    wholes = [(whole_of(symbol, goal.setting.shapes) or (symbol,))[0] for symbol in moved]
    with symbols.binding({symbols.name(w): replace(symbols.variable(w)) for w in wholes}):
        return _sides(translate, goal.left, goal.right)


def _offset(goal: Goal, translate: Translator) -> bool:
    (left, right), (other_left, other_right) = (
        _sides(translate, goal.left, goal.right),
        _elsewhere(goal, translate),
    )
    return zero.is_zero(left - right - other_left + other_right)


def _proportional(goal: Goal, translate: Translator) -> bool:
    (left, right), (other_left, other_right) = (
        _sides(translate, goal.left, goal.right),
        _elsewhere(goal, translate),
    )
    if zero.is_zero(left) or zero.is_zero(right):
        return False
    if all(left.shape):
        # As a product of matrices the test would allow any symmetric matrix for the constant.
        here, there = ([sums.index_over(ONE, size)() for size in left.shape] for _ in range(2))
        left, right = (matrices.entry(side, *here) for side in (left, right))
        other_left, other_right = (matrices.entry(s, *there) for s in (other_left, other_right))
    return zero.is_zero(left * other_right.T - right * other_left.T)


FORMS: dict[str, Callable[[Goal, Translator], bool]] = {
    "equal": _equal,
    "at_most": _at_most,
    "less": _less,
    "offset": _offset,
    "proportional": _proportional,
}
