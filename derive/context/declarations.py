"""The facts that are in force at one place, gathered by symbol."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field

from derive.context import domains
from derive.context.domains import REAL, Domain, Family, family, hints
from derive.context.facts import Fact
from derive.context.formula_facts import literal
from derive.context.givens import member_of
from derive.context.kinds import Kind, infer_kinds
from derive.context.properties import INDEPENDENCES, PROPERTIES
from derive.context.statements import Statement
from derive.expression.tree import ABSENT, ONE, Key, Node, Op, relation
from derive.tex import vocabulary as words

_LARGEST_MODELLED = 8
_CONDITIONS_KEPT = 12


@dataclass
class Declarations:
    """What a document has said of its symbols, and what their use has shown."""

    kinds: dict[Key, Kind] = field(default_factory=dict)
    dims: dict[Key, tuple[Node, Node]] = field(default_factory=dict)
    domains: dict[Family, Domain] = field(default_factory=dict)
    unbounded: set[Family] = field(default_factory=set)  # said to take both signs
    ends: dict[Family, set[float]] = field(default_factory=dict)  # of a range that has them
    predicates: list[Node] = field(default_factory=list)
    sizes: set[Family] = field(default_factory=set)  # symbols that give the length of an array
    laws: dict[Family, Node] = field(default_factory=dict)
    owners: dict[str, set[Family]] = field(default_factory=dict)  # of each property
    relations: list[Fact] = field(default_factory=list)  # properties of several symbols together
    used_kinds: dict[Key, Kind] = field(default_factory=dict)
    used_domains: dict[Family, Domain] = field(default_factory=dict)

    def having(self, name: str) -> set[Family]:
        return self.owners.get(name) or set()

    @property
    def random(self) -> set[Family]:
        return self.having("random")

    @property
    def constant(self) -> set[Family]:
        return self.having("constant")

    def add(self, fact: Fact) -> None:
        if fact.name in INDEPENDENCES or fact.name in ("dependent", "disjoint", "function of"):
            self.relations.append(fact)
        elif fact.name == "any" and not fact.variables:
            self.owners.setdefault("any", set()).add(())
        elif fact.name == "condition":
            (test,) = fact.details
            kept = self.predicates[-_CONDITIONS_KEPT:]
            self.predicates[:] = [*(p for p in kept if set(p.args) != set(test.args)), test]
        elif fact.is_denied or fact.name == "arbitrary":
            self._release(fact)
        else:
            for variable in map(member_of, fact.variables):
                if variable.op in (Op.SYMBOL, Op.CALL):
                    self._describe(variable, fact)

    def _release(self, fact: Fact) -> None:
        row = PROPERTIES[fact.name]
        for found in map(family, fact.variables):
            self.having(fact.name).discard(found)
            stated = self.domains.get(found, REAL)
            is_same = row.domain is not None and stated.meet(row.domain) == stated
            if is_same or (fact.name == "arbitrary" and not fact.is_denied):
                self.domains.pop(found, None)

    def _describe(self, variable: Node, fact: Fact) -> None:
        found, row = family(variable), PROPERTIES.get(fact.name)
        if fact.name == "law":
            self._add_law(variable, fact.details[0])
        elif fact.name == "shape" or (fact.name == "matrix" and fact.details):
            self._set_shape(variable, *fact.details)
        elif row and row.kind and (row.kind, self.kinds.get(variable.key)) != _ROW_AS_VECTOR:
            self.kinds[variable.key] = row.kind
        name = "random" if fact.name == "law" else fact.name
        self.owners.setdefault(name, set()).add(found)
        self.having(_OPPOSITES.get(name, "")).discard(found)
        if domain := fact.domain or (row and row.domain):
            self._narrow(found, domain, fact)

    def _narrow(self, found: Family, domain: Domain, fact: Fact) -> None:
        stated = self.domains.get(found, REAL)
        if fact.name == "sums to one":
            is_binary = stated.values == (0, 1)
            stated, domain = (
                REAL,
                domains.ONE_HOT._replace(length=domain.length) if is_binary else domain,
            )
        self.domains[found] = met = stated.meet(domain)
        is_open = math.isinf(met.low) and math.isinf(met.high) and not met.values
        if fact.name in ("real", "integer") and is_open and met.kind in ("real", "integer"):
            self.unbounded.add(found)
        elif not is_open:
            self.unbounded.discard(found)
        reached = {0.0} if fact.name in ("non-negative", "non-positive") else set()
        reached |= {literal(end) or 0.0 for end in fact.details if fact.name == "range"}
        earlier = self.ends.get(found, set()) - {domain.low, domain.high}
        self.ends[found] = (earlier | reached) & {met.low, met.high}

    def _add_law(self, variable: Node, law: Node) -> None:
        self.laws[family(variable)] = law
        for found, domain in hints([relation(r"\sim", variable, law)]):
            if domain.kind not in ("index", "size") or law.has(Op.DENSITY):
                self.used_domains[found] = domain

    def _set_shape(self, symbol: Node, rows: Node, columns: Node) -> None:
        kind = Kind.COLUMN if columns == ONE else Kind.ROW if rows == ONE else Kind.MATRIX
        self.kinds[symbol.key] = Kind.SCALAR if rows == columns == ONE else kind
        self.dims[symbol.key] = (_countable(rows), _countable(columns))
        self.sizes.update(map(family, rows.free | columns.free))

    def note_use(self, statement: Statement) -> None:
        """Remember how `statement` uses its symbols, for steps that show less."""
        trees, signs = statement.trees, [sign.text for sign in statement.signs]
        if not signs and not statement.formula.display:
            trees = [tree for tree in trees if tree.op is not Op.SYMBOL]
        if not trees:
            return
        if len(trees) > 1 and all(sign in (*words.EQUALS, r"\sim") for sign in signs):
            sign = signs[0] if signs[0] == r"\sim" else "="
            trees = [relation(sign, *pair) for pair in itertools.pairwise(trees)]
        self.used_kinds.update(infer_kinds(trees, self.used_kinds | self.kinds))
        for found, domain in hints(trees):
            if domain.kind != "index" and not domain.values:
                self.used_domains[found] = self.used_domains.get(found, REAL).meet(domain)


_OPPOSITES = {"random": "constant", "constant": "random", "real": "complex"}
_ROW_AS_VECTOR = (Kind.COLUMN, Kind.ROW)


def _countable(size: Node) -> Node:
    """A size as written, unless it is a number too large to be worth modelling."""
    return ABSENT if size.op is Op.NUMBER and float(size.name) > _LARGEST_MODELLED else size
