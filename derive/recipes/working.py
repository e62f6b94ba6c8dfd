"""A derivation while it is being worked out: chains of rows, conditions and abbreviations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.context.domains import Domain
from derive.expression.tree import Node, Op, relation
from derive.recipes.meanings import Meanings
from derive.recipes.model import Factor, at
from derive.recipes.question import Question
from derive.recipes.supports import is_arithmetic
from derive.symbolic.recipes.integrals import Support
from derive.symbolic.recipes.signs import bound_on, sign
from derive.symbolic.recipes.terms import Expr, Letter, NoClosedForm, factors_of, is_array, shape
from derive.symbolic.recipes.writing import write
from derive.tex.printer import to_tex

PROPORTIONAL = r"\propto"
_DIRECTIONS = {">": 1, r"\ge": 1, "<": -1, r"\le": -1}


@dataclass(frozen=True)
class Check:
    """A relation for the verifier, with no probability or expectation left in it."""

    left: Node
    sign: str
    right: Node
    variables: tuple[Node, ...] = ()
    complaint: str = ""  # what its failure means, if that is the question's fault


@dataclass(frozen=True)
class Row:
    tree: Node
    because: str
    sign: str
    checks: tuple[Check, ...]


@dataclass(eq=False)
class Chain:
    start: Node
    work: Working
    says: str = ""
    variables: tuple[Node, ...] = ()
    is_definition: bool = False
    rows: list[Row] = field(default_factory=list)

    @property
    def last(self) -> Node:
        return self.rows[-1].tree if self.rows else self.start

    def add(
        self, value: Node | Expr, because: str, sign: str = "=", checks: Sequence[Check] = ()
    ) -> None:
        """A row, unless it would repeat the one before. `checks` stand in for the plain reading."""
        tree = value if isinstance(value, Node) else write(value)
        if to_tex(tree) == to_tex(self.last):
            return
        is_rough = sign == PROPORTIONAL or tree.has(Op.ANY_CONSTANT)
        if not checks:
            left, right = (
                self.work.meanings.of(t, up_to_a_factor=is_rough) for t in (self.last, tree)
            )
            checks = [Check(left, sign, right, self.variables if is_rough else ())]
        point = self.work.at
        placed = (replace(c, left=at(c.left, point), right=at(c.right, point)) for c in checks)
        self.rows.append(Row(tree, because, sign, tuple(placed)))


class Working:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.vocabulary = question.vocabulary
        self.meanings = Meanings(question.model, question.givens)
        self.chains: list[Chain] = []
        self.conditions: list[Node] = []
        self.premises: list[Check] = []  # verified, but not printed
        self.abbreviations: dict[Letter, Expr] = {}
        self.small: set[Node] = set()  # letters that the verifier must draw near zero
        self.tied: dict[Node, Node] = {}  # letters that it must take for something else
        self.drawn: list[Node] = []  # conditions that only the verifier needs to be told
        self.at: dict[Node, Node] = {}  # where rows are verified, for letters that are not free
        self.notes: list[str] = []  # how the question was read
        self.parts: dict[str, Node] = {}
        self.concluding: Chain | None = None

    def chain(self, start: Node, says: str = "", variables: Sequence[Node] = ()) -> Chain:
        self.chains.append(Chain(start, self, says, tuple(variables)))
        return self.chains[-1]

    def read(self, tree: Node) -> Expr:
        return self.vocabulary.read(tree)

    def support(self, factor: Factor) -> Support:
        return Support(self.read(factor.low), self.read(factor.high), factor.discrete)

    def density(self, factor: Factor) -> Expr:
        """The density of all that `factor` stands for. A letter that scales it must be positive."""
        for part in factors_of(self.read(factor.density)):
            base, power = part.as_base_exp()
            if isinstance(base, Letter) and power.is_odd and base.node != factor.variable:
                self.require_positive(base, f"the density of {to_tex(factor.variable)} is negative")
        return self.read(factor.repeated(factor.density))

    def define(self, name: Node, value: Node | Expr, because: str, says: str = "") -> None:
        chain = self.chain(name, says)
        chain.is_definition = True
        chain.rows.append(Row(value if isinstance(value, Node) else write(value), because, "=", ()))

    def abbreviate(self, value: Expr, names: Sequence[str], because: str, domain: Domain) -> Expr:
        """A new letter for `value`, defined before the chain that is being written."""
        if not value.args:
            return value
        letter = self.vocabulary.named(self.vocabulary.unused(*names), shape(value), domain)
        self.abbreviations[letter] = value
        self.define(letter.node, value, because)
        self.chains.insert(-1, self.chains.pop())
        return letter

    def unabbreviated(self, expr: Expr) -> Expr:
        for letter, value in reversed(self.abbreviations.items()):
            expr = expr.xreplace({letter: value})
        return expr

    def require_positive(self, expr: Expr, refusal: str) -> None:
        """Make `expr > 0` a condition of the result, unless it follows or cannot hold."""
        if is_array(expr) or sign(expr) == 1:
            return
        expr = self.unabbreviated(expr)
        if sign(expr) in (0, -1):
            raise NoClosedForm(refusal)
        for gap, given in self._stated_gaps():
            if sign(expr + gap) in (0, -1):
                raise NoClosedForm(f"{refusal}, by the given '{given}'")
        if sign(expr) is None:
            larger, smaller = bound_on(expr)
            if smaller.is_Number:  # a new bound is narrower than those before it
                superseded = [
                    c for c in self.conditions if c.args[0] == write(larger) and not c.args[1].free
                ]
                self.conditions = [c for c in self.conditions if c not in superseded]
            self.assume(relation(">", write(larger), write(smaller)))

    def _stated_gaps(self) -> Iterator[tuple[Expr, str]]:
        """What the inequalities among the givens make positive."""
        letters = self.vocabulary.letters
        for test, given in self.question.givens.restrictions:
            is_scalar = all(s in letters and not is_array(letters[s]) for s in test.free)
            if test.name in _DIRECTIONS and is_scalar and is_arithmetic(*test.args):
                yield (
                    _DIRECTIONS[test.name] * (self.read(test.args[0]) - self.read(test.args[1])),
                    given,
                )

    def assume(self, condition: Node) -> None:
        if condition not in self.conditions:
            self.conditions.append(condition)
