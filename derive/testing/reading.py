"""Reads a truth in the light of the domains of its symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from derive.context.declarations import Declarations
from derive.context.equations import rules_of
from derive.context.givens import stated_relations
from derive.context.rules import Site, Use
from derive.context.scope import Scope
from derive.context.standalone import read_formulas
from derive.context.statements import Statement
from derive.derivations.domains import Domain
from derive.derivations.result import Result
from derive.expression.names import bold, plain
from derive.expression.substitution import substitute
from derive.expression.tree import ABSENT, Node, Op, integer_value, relation
from derive.testing.errors import UnusableTruth
from derive.testing.phrasing import is_plain, is_whole_range
from derive.tex.items import ParseError
from derive.tex.parser import parse
from derive.tex.printer import to_tex
from derive.tex.vocabulary import EQUALS

_DEFINITION_DEPTH = 8


class Argument(NamedTuple):
    name: str  # as the user wrote it
    symbol: Node
    domain: Domain


class Given(NamedTuple):
    """One relation of a given, with the definitions put in; ABSENT for what is no relation."""

    tex: str  # of the whole given
    relation: Node
    is_users: bool = False  # it came from `given=`, and not with a result


@dataclass(frozen=True)
class Formula:
    """A tree with its definitions put in, and the arguments that it is a function of."""

    tex: str
    tree: Node
    arguments: tuple[Argument, ...]
    declarations: Declarations
    given: tuple[Given, ...] = ()  # all that is given, but for the definitions
    laws: tuple[Node, ...] = ()  # densities of arguments, from which to draw them
    written: tuple[Node, ...] = ()  # its sides, before the definitions are put in

    def position(self, name: Any) -> int:
        """The place of the argument that is called `name`."""
        names = [argument.name for argument in self.arguments]
        if str(name) not in names:
            raise ValueError(f"{name} is not one of the arguments, {', '.join(names)}")
        return names.index(str(name))


def read_truth(
    truth: Any, domains: Mapping[Any, Domain] | None, given: str | Iterable[str] = ()
) -> Formula:
    """`truth` is TeX, a SymPy expression or a result. Raises UnusableTruth."""
    givens = own = [given] if isinstance(given, str) else list(given)
    if isinstance(truth, Result):
        if truth.main is None:
            raise UnusableTruth(f"{truth.id} has no formula to compute")
        domains = truth.domains if domains is None else domains
        # The start of a density's derivation names the law from which to draw inputs.
        truth, givens = truth.formula, [*truth.given, truth.main.start, *givens]
    if not isinstance(truth, str) and not hasattr(truth, "free_symbols"):
        raise TypeError(f"a truth is TeX, a SymPy expression or a result, not {truth!r:.60}")
    if not isinstance(domains, Mapping):
        raise TypeError("give the domains of the arguments in order, as in {'x': Real(0, 1)}")
    for name, domain in domains.items():
        if not isinstance(domain, Domain):
            raise TypeError(f"the domain of {name} is {domain!r}; write Real(0, 1) or the like")
    try:
        formula = (_from_tex if isinstance(truth, str) else _from_sympy)(truth, domains, givens)
    except ParseError as error:
        raise UnusableTruth(f"cannot read {error}") from None
    return replace(formula, given=tuple(g._replace(is_users=g.tex in own) for g in formula.given))


def _from_tex(tex: str, domains: Mapping[Any, Domain], given: Sequence[str]) -> Formula:
    statements, scope = read_formulas([tex], given)
    if len(statements) != 1 or not statements[0].sides[-1].items:
        raise UnusableTruth(f"{tex!r} is not one formula; put conditions and definitions in given=")
    (statement,) = statements
    signs = [sign.text for sign in statement.signs]
    if statement.rest or any(sign not in (*EQUALS, r"\sim") for sign in signs):
        raise UnusableTruth(f"{tex} is not an expression with one value")
    bound = {index for node in statement.sides[-1].tree.walk() for index in node.bound}
    written = [_symbol(str(name), bound) for name in domains]
    arguments = _arguments(domains, written)
    _reread([*scope.assumed, statement], written, arguments)
    *before, tree = statement.trees
    if signs[-1:] == [r"\sim"] and before:
        tree = _density_of(before[-1], tree)
    return _completed(Formula(tex, tree, arguments, scope.declarations), scope, before)


def _from_sympy(expression: Any, domains: Mapping[Any, Domain], given: Sequence[str]) -> Formula:
    """A domain is for one of the expression's symbols, or for its name, or for its TeX."""
    from derive.symbolic.conversion import from_sympy

    try:
        tree = from_sympy(expression)
        own = {str(symbol): from_sympy(symbol) for symbol in expression.free_symbols}
    except ValueError as error:
        raise UnusableTruth(f"cannot read {expression}: {error}") from None
    # An argument that the expression does not use has a name of its own, which need not be TeX.
    written = [own.get(str(name)) or _symbol(_spelling(name), set()) for name in domains]
    arguments = _arguments(domains, written)
    _, scope = read_formulas([], given)
    _reread(scope.assumed, written, arguments)
    tree = substitute(tree, {symbol: _labelled(symbol) for symbol in written})
    return _completed(Formula(str(expression), tree, arguments, scope.declarations), scope)


def _spelling(name: Any) -> str:
    text = str(name)
    return rf"\mathrm{{{text}}}" if len(text) > 1 and text.isalnum() else text


def _arguments(domains: Mapping[Any, Domain], symbols: Sequence[Node]) -> tuple[Argument, ...]:
    pairs = zip(domains.items(), symbols, strict=True)
    found = tuple(Argument(str(name), _labelled(s), domain) for (name, domain), s in pairs)
    if len({(_unbold(a.symbol), bool(a.domain.shape)) for a in found}) < len(found):
        raise UnusableTruth("two of the domains are for the same symbol")
    return found


def _completed(formula: Formula, scope: Scope, names: Sequence[Node] = ()) -> Formula:
    """`formula` with what is given in `scope`. `names` are what it was said to equal."""
    given = scope.assumed

    def defined(part: Node) -> Node:
        return _with_definitions(part, given, formula.arguments)

    tree = defined(formula.tree)
    symbols = {argument.symbol for argument in formula.arguments}
    stated = [each for each in given if not is_whole_range(each, symbols)]
    found = [Given(s.source.text, defined(part)) for s in stated for part in stated_relations(s)]
    relations = [each.relation for each in found]
    found = [g for g in found if g.relation.name not in EQUALS or len(set(g.relation.args)) > 1]
    unread = [passage.block.source for passage in scope.passages if passage.error]
    unread += [s.source for s in stated if not is_plain(s) or _is_idle(s, formula.tree, given)]
    mentioned = (tree, *names, *(part for each in given for part in each.trees))
    laws = [node for part in mentioned for node in part.walk()]
    laws += [_density_of(*part.args) for part in relations if part.name == r"\sim"]
    return replace(
        formula,
        tree=tree,
        declarations=replace(formula.declarations, predicates=[], used_kinds={}, used_domains={}),
        given=(*(Given(source.text, ABSENT) for source in unread), *found),
        laws=tuple(node for node in laws if node.op is Op.DENSITY and node.args[0]),
        written=(*names, formula.tree),
    )


def _is_idle(statement: Statement, tree: Node, given: Sequence[Statement]) -> bool:
    """Whether it gives a value to an average or a probability, where nothing has one to replace."""
    kind = statement.sides[0].tree.op
    others = (part for other in given if other is not statement for part in other.trees)
    return kind in (Op.MOMENT, Op.PROBABILITY) and not any(t.has(kind) for t in (tree, *others))


def _symbol(spelling: str, bound: set[Node]) -> Node:
    """The symbol that a domain is for. `x_n` stands for all of `x` where a sum runs over n."""
    try:
        symbol = parse(spelling)
    except ParseError as error:
        raise UnusableTruth(f"cannot read the name {spelling}: {error}") from None
    if symbol.op is not Op.SYMBOL:
        raise UnusableTruth(rf"a domain is for one symbol in TeX, such as \mu_0, not {spelling}")
    return symbol.with_args(script for script in symbol.args if script not in bound)


def _unbold(symbol: Node) -> Node:
    return Node(Op.SYMBOL, symbol.args, plain(symbol.name))


def _labelled(symbol: Node) -> Node:
    """A symbol that has a domain is no entry of another, so its scripts only name it."""

    def label(script: Node) -> Node:
        if script.op is Op.UPPER:
            return script.map(label)
        return script if script.op is Op.LABEL else Node(Op.LABEL, name=to_tex(script))

    return symbol.map(label)


def _reread(
    statements: Sequence[Statement], written: Sequence[Node], arguments: Sequence[Argument]
) -> None:
    """Resolve again, knowing that an argument is a variable, and that an array takes indices."""
    declared = set(map(_unbold, written))
    arrays = {plain(argument.symbol.name) for argument in arguments if argument.domain.shape}
    sides = [
        (each, place, side)
        for each in statements
        for place, side in (*enumerate(each.sides), *((0, s) for s in (*each.subjects, *each.rest)))
        if side.tree
    ]
    entries: list[Node] = []
    for _, _, side in sides:
        side.parse()
        symbols = (node for node in side.tree.find(Op.SYMBOL) if node.args)
        entries += [s for s in symbols if plain(s.name) in arrays and _unbold(s) not in declared]
    # Beside the weights pi_k, a bare pi is still the constant.
    variables = {s.name for s in declared if not s.args} - {entry.name for entry in entries}
    for statement, place, side in sides:
        assert side.notations is not None
        document, chain = side.notations
        document.families |= arrays
        document.indices |= {s.name for entry in entries for s in entry.args if s.op is Op.SYMBOL}
        document.variables |= variables
        side.tree = _marked(side.tree, declared)
        side.resolve(
            document, chain, is_law=place > 0 and statement.signs[place - 1].text == r"\sim"
        )
        if side.error:
            raise ParseError(side.error)


def _marked(tree: Node, declared: set[Node]) -> Node:
    """A parsed tree in which no declared symbol can be taken for an entry or for a function."""

    def is_declared(node: Node) -> bool:
        return node.op is Op.SYMBOL and _unbold(node) in declared

    if is_declared(tree):
        return _labelled(tree)
    marked = tree.map(lambda part: _marked(part, declared))
    if tree.op is not Op.MUL:
        return marked
    # A sum of one term is that term, but is never called.
    return tree.with_args(
        Node(Op.ADD, (new,)) if is_declared(part) and not _is_named(after) else new
        for part, new, after in zip(tree.args, marked.args, (*tree.args[1:], tree), strict=True)
    )


def _is_named(brackets: Node) -> bool:
    """Whether brackets hold a list, as in B(a, b), so that what stands before them is a name."""
    return brackets.op is Op.TUPLE and len(brackets.args) > 1


def _density_of(variable: Node, law: Node) -> Node:
    """The density that `variable \\sim law` states; for a law that we do not know, the relation."""
    if law.op is not Op.DENSITY:
        return relation(r"\sim", variable, law)
    return law.with_args([variable, *law.args[1:]])


def _is_entry(name: Node, argument: Argument) -> bool:
    """Whether `name` is like x_1 or x_k for an array x, whereas x_0 and x_N may be new names."""
    own = len(argument.symbol.args)
    return (
        name.op is Op.SYMBOL
        and _unbold(name.with_args(name.args[:own])) == _unbold(argument.symbol)
        and 0 < len(name.args) - own <= len(argument.domain.shape)
        and all(
            integer_value(s) or (s.op is Op.SYMBOL and s.name.islower()) for s in name.args[own:]
        )
    )


def _with_definitions(
    tree: Node, given: Sequence[Statement], arguments: Sequence[Argument]
) -> Node:
    declared = {_unbold(argument.symbol) for argument in arguments}
    arrays = {argument.symbol.key for argument in arguments if argument.domain.shape}
    site = Site(set(), lambda key: key in arrays or key[0] == bold(key[0]))
    rules = [
        rule
        for statement in given
        for rule in reversed(rules_of(statement))
        if rule.use in (Use.DEFINITION, Use.VALUE)
        and not (rule.pattern.op is Op.SYMBOL and _unbold(rule.pattern) in declared)
        and not any(_is_entry(rule.pattern, argument) for argument in arguments)
    ]
    for _ in range(_DEFINITION_DEPTH):
        before = tree
        for rule in rules:
            tree = rule.apply(tree, site)
        if tree == before:
            break
    return tree
