"""What is to be proved, as a question to the normal form."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.context.domains import family
from derive.context.setting import Setting
from derive.expression.tree import INFINITY, Node, Op
from derive.symbolic import fallback
from derive.symbolic.algebra import equations, factoring, inequalities, signs, zero
from derive.symbolic.algebra.terms import Expr, Variable
from derive.symbolic.algebra.workspace import Unsupported, current, note
from derive.symbolic.calculus.kernels import require
from derive.symbolic.calculus.limits import Diverges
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
        translate, space = Translator(self.setting, is_small=is_small), current()
        self._take_givens(translate)
        known = space.knowledge
        if self._check(translate):
            return True
        # What one side needs in order to have a value may be what the other was lacking.
        if space.knowledge != known and self._check(translate):
            return True
        if is_small or not any(fallback.may_help(node, self.setting) for node in translate.stuck):
            return False
        translate.fallback = lambda node: fallback.closed_form(node, self.setting)
        return self._check(translate)

    def _check(self, translate: Translator) -> bool:
        with suppress(Unsupported):
            return FORMS[self.form](self, translate)
        return False

    def _take_givens(self, translate: Translator) -> None:
        lemmas = [pair for pair in self.lemmas if all(map(self._is_understood, pair))]
        restricted = set[Variable]()
        for condition in filter(self._is_understood, (*self.conditions, *self.setting.predicates)):
            with suppress(Unsupported):
                require(condition.name in _ORDERS)
                sign, strength = _ORDERS[condition.name]
                gap = (translate(condition.args[0]) - translate(condition.args[1])) * sign
                require(gap.is_scalar)
                signs.know(gap, strength)
                restricted.update(
                    atom.variable for atom in gap.atoms() if isinstance(atom.tag, Variable)
                )
        for pair in lemmas:
            with suppress(Unsupported):
                left, right = _sides(translate, *pair)
                free = sorted((left.free | right.free) - restricted, key=lambda v: v.name)
                equations.learn(left, right, tuple(v for v in free if v.domain.kind == "index"))

    def _is_understood(self, tree: Node) -> bool:
        """Whether the setting has a shape for every symbol of a tree that it may not have seen."""
        return all(symbol.key in self.setting.shapes.symbols for symbol in tree.free)


def _sides(translate: Translator, left: Node, right: Node) -> tuple[Expr, Expr]:
    """As in the evaluator, a row may stand for a column."""
    first, second = translate(left), translate(right)
    is_turned = first.shape != second.shape and None in first.shape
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


def _at_most(goal: Goal, translate: Translator) -> bool:
    gap = translate(goal.right) - translate(goal.left)
    require(gap.is_scalar)
    note(Rule.SIGNS)
    forms = [gap]
    for change in (equations.applied, zero.simplified, factoring.cancelled):
        forms.append(change(forms[-1]))
    return any(map(inequalities.is_nonnegative, dict.fromkeys(forms))) or zero.is_zero(gap)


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
    return zero.is_zero(left * other_right.T - right * other_left.T)


FORMS: dict[str, Callable[[Goal, Translator], bool]] = {
    "equal": _equal,
    "at_most": _at_most,
    "offset": _offset,
    "proportional": _proportional,
}
