"""A result as the checker reads it: trees for its rows, in the scope of its givens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from derive.context.declarations import Declarations
from derive.context.domains import family
from derive.context.equations import isolate
from derive.context.givens import counted, listed, number_set, stated_relations
from derive.context.notation import Notation
from derive.context.resolve import Resolver
from derive.context.rules import Rule, Site, Use
from derive.context.scope import Scope
from derive.context.setting import Setting
from derive.context.standalone import as_document
from derive.context.statements import Passage, Statement, read_passages
from derive.derivations.result import Claim, Definition, Result
from derive.documents.model import Formula
from derive.expression.tree import ABSENT, CALLS, RANGED, ZERO, Node, Op
from derive.tex import vocabulary as words
from derive.tex.items import ParseError
from derive.tex.parser import Choices, parse
from derive.tex.printer import to_tex
from derive.verdicts.links import Link
from derive.verdicts.readings import Context, site_in

_DEEPEST_DEFINITION = 12


class Malformed(ValueError):
    """A result that cannot be read, or whose parts do not fit. The message names the part."""


class Worksheet:
    def __init__(self, result: Result) -> None:
        self.result = result
        chains = [claim.chain for claim in result.chains]
        self.scope = Scope(read_passages(as_document(chains), tuple(result.given)))
        self.statements: list[Statement] = []
        # What the givens alone declare; the rows' use of a symbol may narrow it further.
        self.granted = Declarations()
        for passage in self.scope.walk():
            _require_readable(passage)
            if isinstance(passage.block, Formula):
                self.statements.append(_chain_of(passage, result.chains[len(self.statements)]))
            if len(self.statements) == 1 and isinstance(passage.block, Formula):
                declared = self.scope.declarations
                self.granted = replace(declared, used_domains=dict(declared.used_domains))
        self.definitions = [
            statement
            for claim, statement in zip(result.chains, self.statements, strict=True)
            if isinstance(claim, Definition)
        ]
        for statement in self.definitions:
            self._add_definition(statement)

    def _add_definition(self, statement: Statement) -> None:
        name = (isolate(*statement.trees) or statement.trees)[0]
        is_name = name.op is Op.SYMBOL or name.op in CALLS
        if not is_name or any(rule.pattern == name for rule in self._stated_rules()):
            raise Malformed(f"{to_tex(name)} is not a new name, so it cannot be defined")
        self.scope.add(statement)

    def _stated_rules(self) -> Iterator[Rule]:
        defined = (s for s in self.definitions if s in self.scope.equations)
        for statement in (*self.scope.assumed, *defined):
            for rule in self.scope.rules_from(statement):
                # A partitioned matrix is made of its blocks, not the other way about.
                is_block = rule.replacement.op is Op.ENTRY and rule.replacement.name == "block"
                if rule.use in (Use.DEFINITION, Use.VALUE, Use.LAW) and not is_block:
                    yield rule

    @cached_property
    def _site(self) -> Site:
        return self._context(self.statements[0]).site

    def _context(self, statement: Statement) -> Context:
        return Context(self.scope, site_in(self.scope), statement, [], ahead=False)

    def sides(self, claim: Claim) -> list[Node]:
        """The start of `claim`, then each row."""
        return self._statement(claim).trees

    def _statement(self, claim: Claim) -> Statement:
        pairs = zip(self.result.chains, self.statements, strict=True)
        return next(statement for other, statement in pairs if other is claim)

    def link(self, claim: Claim, sign: str, left: Node, right: Node) -> Link:
        """With no sides, a link is never given a less usual reading."""
        return Link(sign, left, right, self._context(self._statement(claim)))

    def read(self, tex: str) -> Node:
        """`tex` in the notation of this result."""
        notations = self.statements[0].sides[0].notations
        assert notations is not None
        try:
            tree = parse(tex)
            return Resolver(notations[0], Notation.of([tree]), Choices()).resolve(tree)
        except ParseError as error:
            raise Malformed(f"{tex} cannot be read: {error}") from None

    def define(self, tree: Node, *, probabilities: bool = True) -> Node:
        """`tree` with every definition put in; without `probabilities`, each p(..) stays."""
        rules = [
            rule
            for rule in self._stated_rules()
            if rule.use is not Use.LAW and (probabilities or rule.pattern.op is not Op.PROBABILITY)
        ]
        return self._exhaust(tree, rules)

    def expand(self, tree: Node) -> Node:
        """`tree` with every definition put in, and the law of each random variable."""
        laws = [rule for rule in self._stated_rules() if rule.use is Use.LAW]
        return self.define(self._exhaust(self.define(tree), laws))

    def _exhaust(self, tree: Node, rules: Sequence[Rule]) -> Node:
        for _ in range(_DEEPEST_DEFINITION):
            before = tree
            for rule in rules:
                tree = rule.apply(tree, self._site)
            if tree == before:
                return tree
        raise Malformed("its definitions go round in a circle")

    def setting(self, claim: Claim, trees: Sequence[Node], extras: Sequence[Node] = ()) -> Setting:
        """For `trees`, which have one shape, with the symbols as `claim` uses them."""
        rows = [self.expand(side) for side in self.sides(claim)]
        return Setting(trees, self.scope.declarations, extras=[*extras, *rows])

    def formula(self, claim: Claim) -> Node:
        """The last row, with the definitions put in."""
        return self.expand(self.sides(claim)[-1])

    @cached_property
    def conditions(self) -> list[Node]:
        """The givens that restrict their symbols: all but definitions and shapes."""
        found = []
        for given in (g for statement in self.scope.assumed for g in stated_relations(statement)):
            left, right = given.args
            if any(item.op is Op.ELLIPSIS for item in listed(given)):
                found += [end.relation for end in counted(given)]
            elif given.name == r"\in" and right.op is not Op.TUPLE:
                # The domain of a natural number starts at 0 already.
                kind, ends = number_set(given) or ("", ())
                found += [end.relation for end in ends if kind == "real" or end.low != ZERO]
            elif given.name not in words.EQUALS or self.expand(left) != self.expand(right):
                found.append(given)
        return found

    def extent(self, symbol: Node, place: int) -> Node:
        """The size up to which the sums here run the subscript at `place` of `symbol`, if any."""
        for statement in (*self.scope.assumed, *self.statements):
            for node in (node for tree in statement.trees for node in tree.walk()):
                if node.op in RANGED and node.args[3].op is Op.SYMBOL:
                    members = (s for s in node.args[0].free if family(s) == family(symbol))
                    if any(member.args[place : place + 1] == node.args[1:2] for member in members):
                        return node.args[3]
        return ABSENT

    @cached_property
    def symbols(self) -> dict[str, Node]:
        """Each symbol by its name in Python, in the order in which they are introduced."""
        found: dict[str, Node] = {}
        for statement in (*self.scope.assumed, *self.statements):
            for side in (*statement.subjects, *statement.sides):
                for node in side.tree.walk():
                    if node.op is Op.SYMBOL:
                        found.setdefault(identifier(node), node)
        return found


@lru_cache(maxsize=256)
def worksheet_of(result: Result) -> Worksheet:
    """Raises Malformed."""
    return Worksheet(result)


def identifier(symbol: Node) -> str:
    r"""`mu_0` for `\mu_0`, `bar_x` for `\bar x`, and `lambda_` for `\lambda`."""
    tex = re.sub(r"\\(boldsymbol|mathrm|text)\b", "", to_tex(symbol))
    name = "_".join(re.findall(r"[A-Za-z0-9]+", re.sub(r"(?<!\\)\b(\w) (?=\w\b)", r"\1", tex)))
    return "lambda_" if name == "lambda" else name


def _require_readable(passage: Passage) -> None:
    errors = [passage.error, *(side.error for s in passage.statements for side in s.sides)]
    is_words = not any(statement.signs for statement in passage.statements)
    if any(errors) and (isinstance(passage.block, Formula) or not is_words):
        block = passage.block
        text = block.source.text[block.start : block.end]
        raise Malformed(f"{text} cannot be read: {max(errors)}")


def _chain_of(passage: Passage, claim: Claim) -> Statement:
    statements = passage.statements
    if len(statements) != 1 or len(statements[0].signs) != len(claim.steps) or statements[0].rest:
        raise Malformed(f"each row of {claim.chain} must be one expression, with no relation sign")
    return statements[0]
