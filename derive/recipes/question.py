"""A question as it was asked, read into a target, a model and the letters that they use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.context.dimensions import ShapeError
from derive.context.scope import Scope
from derive.context.setting import Setting
from derive.context.standalone import read_formulas
from derive.context.statements import Statement
from derive.expression.tree import ABSENT, TWO, Node, Op, add, symbol
from derive.recipes import conventions, implied, information
from derive.recipes.givens import require_read, sort_givens
from derive.recipes.indices import index_of, indices_of
from derive.recipes.model import BadQuestion, Model, unknowns_in
from derive.recipes.samples import model_of, named_in
from derive.recipes.stated import Givens
from derive.recipes.supports import with_support
from derive.recipes.targets import require_understood
from derive.recipes.unused import require_all_used
from derive.symbolic.recipes.terms import NoClosedForm
from derive.symbolic.recipes.vocabulary import Vocabulary
from derive.tex.items import ParseError
from derive.tex.printer import to_tex

LONGEST_FORMULA = 2000  # characters
MOST_GIVENS = 30


@dataclass
class Question:
    """`declared` is `given` in the form that the verifier takes."""

    asked: str
    target: Node
    given: tuple[str, ...]
    declared: tuple[str, ...]
    givens: Givens
    model: Model
    vocabulary: Vocabulary


def read_question(target: str, given: Sequence[str]) -> Question:
    given = tuple(" ".join(tex.split()) for tex in given)
    if len(given) > MOST_GIVENS or any(len(tex) > LONGEST_FORMULA for tex in (target, *given)):
        raise BadQuestion(
            f"a question has at most {MOST_GIVENS} givens, of {LONGEST_FORMULA} characters each"
        )
    tree, scope = _read(target, given)
    target, given = conventions.settled(target, tree, given, scope)
    given = (*given, *implied.pi_as_a_letter(tree, scope))
    tree, scope = _read(target, given)
    if tree.op is Op.EXTREMUM and tree.args[2] and tree.args[2].name != "=":
        given = (*given, to_tex(tree.args[2]))
    given = (*given, *implied.partitions(tree, sort_givens(scope, tree)))
    tree, scope = _read(target, given)
    givens = sort_givens(scope, tree)
    given = (*given, *map(to_tex, givens.cuts), *implied.block_shapes(givens, scope))
    counters = _counters(tree, givens)
    try:
        matrices = [*implied.covariances(givens, scope), *implied.determinants(tree, givens, scope)]
        return _question(target, (*given, *matrices), counters)
    except ShapeError:
        pass
    try:
        return _question(target, given, counters)
    except ShapeError as error:
        raise BadQuestion(str(error)) from None


def _question(target: str, given: tuple[str, ...], counters: Sequence[str]) -> Question:
    tree, scope = _read(target, given, counters)
    if tree.op is Op.EXTREMUM and to_tex(tree.args[2]) in given:
        tree = tree.with_args([*tree.args[:2], ABSENT])
    givens = sort_givens(scope, tree)
    tree = _at_given_indices(tree, givens)
    givens.factors += information.laws_named_in(givens.defined(tree), givens)
    model = model_of(tree, givens)
    vocabulary = _vocabulary(tree, model, givens, scope)
    factors = tuple(with_support(factor, givens, vocabulary) for factor in model.factors)
    listed = {statement.source.text: _membership(statement, givens) for statement in givens.listed}
    # The rows that the verifier gets have the definitions put in already.
    others = {s.source.text for s in scope.assumed if s not in givens.defining}
    listed |= {s.source.text: [] for s in givens.defining if s.source.text not in others}
    declared = tuple(tex for one in given for tex in listed.get(one, [one]))
    model = replace(model, factors=factors)
    require_understood(givens.defined(tree), target, model, vocabulary)
    require_all_used(tree, givens, model, vocabulary)
    return Question(target, tree, given, declared, givens, model, vocabulary)


def _at_given_indices(target: Node, givens: Givens) -> Node:
    """Put a given such as n = m wherever a member is named, but not into what holds for all."""
    general = [*(f.variable for f in givens.factors), *(rule.pattern for rule in givens.rules)]
    names = {s.name for s in (*general, *unknowns_in(target)) if indices_of(s)}
    givens.rules = [
        rule
        if indices_of(rule.pattern)
        else replace(rule, replacement=givens.at_given_indices(rule.replacement, names))
        for rule in givens.rules
    ]
    givens.factors = [
        f
        if indices_of(f.variable)
        else replace(f, density=givens.at_given_indices(f.density, names))
        for f in givens.factors
    ]
    return givens.at_given_indices(target, names)


def _read(target: str, given: Sequence[str], extra: Sequence[str] = ()) -> tuple[Node, Scope]:
    try:
        statements, scope = read_formulas([target, *extra], given)
    except ParseError as error:
        raise BadQuestion(f"cannot read {error}") from None
    if len(statements) != 1 + len(extra) or statements[0].signs or not statements[0].sides[0].tree:
        raise BadQuestion("the target must be one expression; equations go with --given")
    for tex in given:
        require_read(tex, scope)
    for statement in (*statements, *scope.assumed):
        for node in (node for tree in statement.trees for node in tree.walk()):
            if node.op is Op.OPAQUE:
                raise BadQuestion(
                    f"cannot read {statement.source.text.splitlines()[0]}: {node.name}"
                )
    return _widened(statements[0].sides[0].tree), scope


def _widened(target: Node) -> Node:
    """An operator reaches over the rest of a sum that has its variable, as in min f(w) + g(w)."""
    if target.op is not Op.ADD or target.args[0].op not in (Op.DERIVATIVE, Op.EXTREMUM):
        return target
    first, *rest = target.args
    if any(term.has(Op.DERIVATIVE, Op.EXTREMUM) for term in rest) or not any(
        term.free & first.args[1].free for term in rest
    ):
        return target
    return first.with_args([_widened(add(first.args[0], *rest)), *first.args[1:]])


def _counters(target: Node, givens: Givens) -> list[str]:
    """Alone, the n of x_n is read as a name. A sum over it shows that it counts."""
    named = {item for item, _ in named_in(target, givens)}
    variables = [
        f.variable for f in givens.factors if index_of(f.variable) and f.variable not in named
    ]
    return [rf"\sum_{{{index_of(v).name}}} {to_tex(v)}" for v in variables] if named else []


def _membership(statement: Statement, givens: Givens) -> list[str]:
    """`k = 1, 2, ...` in a form that cannot be taken for the equation k = 1."""
    variable = statement.sides[0].tree
    if index_of(symbol("x", variable)) and not any(variable in f.parts for f in givens.factors):
        return []
    found, name = givens.range(variable), to_tex(variable)
    return [
        rf"{name} \in \mathbb{{Z}}",
        rf"{to_tex(found.low)} \le {name} \le {to_tex(found.high)}",
    ]


def _vocabulary(target: Node, model: Model, givens: Givens, scope: Scope) -> Vocabulary:
    trees = [givens.defined(target), *(f.repeated(f.density) for f in model.factors)]
    trees += [rule.replacement for rule in givens.rules if rule.replacement.op is not Op.DENSITY]
    setting = Setting(trees[:1], scope.declarations, extras=trees[1:])
    unknowns = unknowns_in(target)
    variables = [part for factor in model.factors for part in factor.parts]
    squares = [v for v in (*unknowns, *variables) if v.op is Op.POW and v.args[1] == TWO]
    vocabulary = Vocabulary(setting, squares)
    vocabulary.taken |= {n.name for s in scope.assumed for tree in s.trees for n in tree.walk()}
    for variable in (*unknowns, *variables):
        if variable.op is not Op.SYMBOL and variable not in squares:
            raise NoClosedForm(
                f"there is no recipe with {to_tex(variable)} as a variable; give it a letter"
            )
    for depth, variable in enumerate((*unknowns, *variables), 1):
        if not any(script.op is Op.SLICE for script in variable.args):
            vocabulary.letter(variable).depth = depth
    return vocabulary


def density_as_question(density: str, given: Sequence[str]) -> Question:
    """The question whose target is the density that `derive family` is given, in any form."""
    try:
        statements, _ = read_formulas([density], given)
    except ParseError as error:
        raise BadQuestion(f"cannot read {error}") from None
    if len(statements) != 1:
        raise BadQuestion("give one density, as in p(x) = ...")
    first = statements[0].sides[0].tree
    if statements[0].signs or first.op is Op.PROBABILITY:
        variable = first.args[0] if first.op is Op.TUPLE else first
        target = to_tex(first) if first.op is Op.PROBABILITY else f"p({to_tex(variable)})"
        return read_question(target, [density] * bool(statements[0].signs) + list(given))
    if first.op is Op.DENSITY:
        names = {member.name for member in first.free}
        variable = first.args[0] or symbol(next((n for n in "xyzk" if n not in names), "x'"))
        law = to_tex(first.with_args([variable, *first.args[1:]]))
        return read_question(f"p({to_tex(variable)})", [f"p({to_tex(variable)}) = {law}", *given])
    variables = [name for name in "xykt" if symbol(name) in first.free]
    if not variables:
        raise BadQuestion("say which letter is the variable, as in p(z) = ...")
    return read_question(f"p({variables[0]})", [f"p({variables[0]}) = {density}", *given])
