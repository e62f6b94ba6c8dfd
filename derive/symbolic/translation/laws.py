"""Named densities, expectations and probabilities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.context.calls import template
from derive.context.densities import GAUSSIAN, LAWS, Law
from derive.context.domains import NAMED, REAL, Family, family
from derive.expression.names import letter, plain
from derive.expression.tree import Node, Op, split_arguments
from derive.symbolic.algebra import functions, inverses, matrices, means, rebuilding, signs, sums
from derive.symbolic.algebra.terms import HALF, ONE, ZERO, Average, Expr, Kind, Variable, add, lift
from derive.symbolic.algebra.workspace import Unsupported, current, note
from derive.symbolic.calculus import (
    convergence,
    expectations,
    integrals,
    kernels,
    probabilities,
    series,
)
from derive.symbolic.calculus.kernels import require
from derive.symbolic.dependence import Variate
from derive.symbolic.reading import indices_of, whole_of
from derive.symbolic.rules import Axiom, Rule
from derive.symbolic.translation.operators import random_name
from derive.symbolic.translation.symbols import Binding, Member, Name

if TYPE_CHECKING:
    from derive.symbolic.translation.translator import Translator


def _column(value: Expr) -> Expr:
    return value.T if value.shape[0] is None else value


def _formula(
    translate: Translator, tex: str, law: Law, values: Sequence[Expr], point: Expr
) -> Expr:
    shape = point.shape if point else values[0].shape
    rows, columns = map(matrices.size_of, shape)
    parameters = dict(zip((name for name, _ in law.parameters), values, strict=True))
    saved, translate.parameters = (
        translate.parameters,
        parameters | {"x": point, "D": rows, "C": columns},
    )
    try:
        return translate(template(tex))
    finally:
        translate.parameters = saved


def _parameters(translate: Translator, density: Node) -> list[Expr]:
    """The values of a law's parameters, which must be in their domains for it to be a law."""
    law, values = LAWS[density.name], [_column(translate(part)) for part in density.args[1:]]
    for value, (_, domain) in zip(values, law.parameters, strict=True):
        if domain == "degrees":
            signs.assume(value - matrices.size_of(values[0].shape[0]) + 1, signs.POSITIVE)
        elif domain == "covariance" and not inverses.is_symmetric(value):
            # Only under a derivative do the entries of a covariance move freely.
            require(any(bound in value.free for bound in translate.symbols.bound.values()))
        elif domain == "covariance" or (domain == "positive" and value.is_scalar):
            signs.assume(value, signs.POSITIVE)
        elif domain == "unit" and value.is_scalar:
            may_be_sure = current().ends_matter or value.constant is not None
            for chance in (value, 1 - value):
                signs.assume(chance, signs.NONNEGATIVE if may_be_sure else signs.POSITIVE)
    if law.support == "real" and law.low and law.high:
        low, high = _ends(translate, law, values)
        signs.assume((high or ZERO) - (low or ZERO), signs.POSITIVE)
    return values


def _ends(
    translate: Translator, law: Law, values: Sequence[Expr]
) -> tuple[Expr | None, Expr | None]:
    domain = NAMED[law.support]
    low, high = (
        _formula(translate, tex, law, values, ONE) if tex else signs.finite(end)
        for tex, end in ((law.low, domain.low), (law.high, domain.high))
    )
    return low, high


def _density_at(translate: Translator, law: Law, values: Sequence[Expr], point: Expr) -> Expr:
    if law.support == "one_hot" and point.is_scalar:
        return matrices.entry(values[0], point)
    if not point and not values[0] and not values[-1].is_scalar:
        raise Unsupported("the dimension of a density is not known")
    return _formula(translate, law.density, law, values, point)


def _is_in_support(translate: Translator, law: Law, values: Sequence[Expr], point: Expr) -> bool:
    """A formula says nothing of the points outside; only real `low` and `high` are written in."""
    domain, atom = NAMED[law.support], point.atom
    if not point.is_scalar:
        is_like = atom and atom.kind is Kind.SYMBOL and atom.variable.domain.kind == domain.kind
        is_definite = domain.kind == "definite" and signs.level(point)
        return bool(domain == REAL or is_like or is_definite)
    if domain.is_discrete and not signs.is_whole(point):
        return False
    if r"\binom" in law.density:
        return True  # the coefficient is zero outside
    low, high = (signs.finite(end) for end in domain.values or (domain.low, domain.high))
    # A count that a law is written for starts where the law does; an index or a number need not.
    is_count = atom and atom.kind is Kind.SYMBOL and atom.variable.domain.kind == "integer"
    if domain.is_discrete and law.low and not is_count:
        low = _ends(translate, law, values)[0]
    gaps = (ONE if low is None else point - low, ONE if high is None else high - point)
    return all(map(signs.level, gaps))


def _density(translate: Translator, node: Node) -> Expr:
    law, point = LAWS[node.name], _column(translate(node.args[0]))
    values = _parameters(translate, node)
    require(_is_in_support(translate, law, values, point))
    result = _density_at(translate, law, values, point)
    for end, sign in ((law.low, 1), (law.high, -1)):
        if end and law.support in ("real", "positive") and "pi" not in end:
            result *= 1 - functions.step(
                (_formula(translate, end, law, values, point) - point) * sign
            )
    return result


def _under_law(
    translate: Translator, law: Law, values: list[Expr], member: Variable, body: Expr
) -> Expr:
    """The mean of `body` when `member` has a named law."""
    if law.name in (GAUSSIAN, r"\mathrm{Normal}") and not member.columns:
        with suppress(Unsupported):
            spread = values[1] if law.name == GAUSSIAN else values[1] * values[1]
            return kernels.gaussian_mean(body, member, values[0], spread)
    if law.support == "counts":
        return _under_multinomial(values, member, body)
    domain, (low, high) = NAMED[law.support], _ends(translate, law, values)

    def weighted(point: Expr) -> Expr:
        return rebuilding.substituted(body, member, point) * _density_at(
            translate, law, values, point
        )

    if domain.values:
        return add(weighted(lift(int(value))) for value in domain.values)
    if law.support == "one_hot":
        index = sums.index_over(ONE, values[0].shape[0])
        point = matrices.unit(index(), index.high) if member.rows else index()
        chance = matrices.entry(values[0], index())
        return sums.total(index, rebuilding.substituted(body, member, point) * chance)
    if domain.is_discrete:
        index = sums.index_over(low or ZERO, high)
        terms = weighted(index())
        convergence.settle(index, terms, total := series.summation(index, terms))
        return total
    is_constrained = domain.kind != "real" and member.rows
    variable = replace(member, domain=domain if is_constrained else REAL, low=low, high=high)
    variable.length = member.rows if law.support == "simplex" else None
    variable.has_ends = False
    integrand = weighted(variable())
    convergence.check_range(variable)
    convergence.settle(variable, integrand, total := integrals.integral(variable, integrand))
    return total


def _under_multinomial(values: list[Expr], member: Variable, body: Expr) -> Expr:
    """Up to degree two, only the mean and the covariance matter."""
    require(member.rows and kernels.degree(body, member) <= 2)
    trials, chances = values
    index = sums.index_over(ONE, member.rows)
    spread = sums.diagonal(index, matrices.entry(chances, index())) - chances * chances.T
    known = dict(current().used)
    result = kernels.gaussian_mean(body, member, trials * chances, trials * spread)
    current().used = known
    note(Axiom.MULTINOMIAL_THEOREM)
    return result


class _Averaging:
    """The averaging that one E, var or cov asks for."""

    def __init__(self, translate: Translator, node: Node) -> None:
        self.translate, self.symbols = translate, translate.symbols
        under = node.args[0]
        parts = under.args if under.op is Op.TUPLE else (under,) if under else ()
        self.laws = [part.args for part in parts if part.op is Op.RELATION and part.name == r"\sim"]
        names = [part for part in parts if part.op is Op.SYMBOL and not part.args]
        require(len(names) + len(self.laws) == len(parts))
        self.operands, conditions = split_arguments(node.args[1:])
        self.given = [c.args[0] if c.op is Op.RELATION and c.name == "=" else c for c in conditions]
        self.values = tuple(translate(c.args[1] if c.op is Op.RELATION else c) for c in conditions)
        lawful = {family(symbol) for symbol, _ in self.laws}
        require(not any(family(symbol) in lawful for symbol in self.given))
        # The subscript of E_q[f(x)] names a law, and is no variable to average over.
        written = [*node.args[1:], *(part for pair in self.laws for part in pair)]
        inside = [symbol for part in written for symbol in sorted(part.free, key=repr)]
        chosen = {family(s) for s in inside if plain(s.name) in {plain(n.name) for n in names}}
        random = (chosen or translate.setting.random) | lawful
        # An average over only some of the variables holds the others fixed, so it is another one.
        self.measure = frozenset(chosen or {(name.name,) for name in names} - {("p",), ("P",)})
        self.bindings: dict[Name, Binding] = {}
        self.families: dict[Variable, Family] = {}
        for symbol in inside:
            if family(symbol) in random:
                whole = (whole_of(symbol, translate.shapes) or (symbol,))[0]
                self.bindings[self.symbols.name(whole)] = copy = self._copy(whole)
                self.families[copy] = family(whole)
        for symbol, value in zip(self.given, self.values, strict=True):
            self.bindings |= self.symbols.bound_to(symbol, value)
        self.random = frozenset(b for b in self.bindings.values() if isinstance(b, Variable))
        held = (self.symbols.bound | self.bindings).values()
        # A value that was fixed outside must not be averaged along with the rest.
        require(not any(isinstance(b, Member) and b.value.free & self.random for b in held))

    def _copy(self, symbol: Node) -> Variable:
        variable = self.symbols.variable(symbol)
        copy, support = replace(variable), ""
        for subject, law in self.laws:
            if family(subject) == family(symbol) and law.op is Op.DENSITY:
                # The law says where the variable lies, whatever its letter usually stands for.
                support = LAWS[law.name].support
                domain = NAMED[support]
                if domain.kind in ("real", "integer"):
                    low, high = map(signs.finite, domain.values or (domain.low, domain.high))
                    copy = Variable(copy.name, domain, copy.rows, copy.columns, low, high)
        return self.translate.copies.setdefault((variable, support), copy)

    def value(self, node: Node) -> Expr:
        with self.symbols.binding(self.bindings):
            return self.translate(node)

    def of(self, body: Expr) -> Expr:
        with self.symbols.binding(self.bindings):
            pending = list(self.laws)
            while pending:
                # A variable is averaged before those that its law depends on.
                needed = {
                    family(s)
                    for symbol, law in pending
                    for s in law.free
                    if family(s) != family(symbol)
                }
                ready = [pair for pair in pending if family(pair[0]) not in needed]
                require(ready)
                pending.remove(ready[0])
                body = self._over(ready[0][0], ready[0][1], body)
        given = tuple(map(self._copy, self.given))
        return means.mean(Average(self.measure, self.random, given), body, *self.values)

    def _over(self, symbol: Node, density: Node, body: Expr) -> Expr:
        require(not whole_of(symbol, self.translate.shapes))
        scripts = indices_of(symbol)
        require(all(script.op is Op.SYMBOL for script in scripts))

        def draw(member: Variable, indices: tuple[Expr, ...], value: Expr) -> Expr:
            bindings: dict[Name, Binding] = {}
            for script, index in zip(scripts, indices, strict=True):
                bindings |= self.symbols.bound_to(script, index)
            with self.symbols.binding(bindings):
                if density.op is Op.DENSITY:
                    values = _parameters(self.translate, density)
                    self._require_independent(symbol, density, values, member, value)
                    return _under_law(self.translate, LAWS[density.name], values, member, value)
                require(not member.domain.is_discrete)
                with self.symbols.binding(self.symbols.bound_to(symbol, member())):
                    weight = self.translate(density)
                require(member in weight.free)
                self._require_independent(symbol, density, [weight], member, value)
                weighted = weight * value
                done, others = probabilities.marginalised(member, weighted)
                convergence.settle(member, others, rest := integrals.integral(member, others))
                return done + rest

        copy = self._copy(symbol)
        if density.op is Op.DENSITY and not (LAWS[density.name].low or LAWS[density.name].high):
            convergence.check_range(copy)
        if density.op is not Op.DENSITY and not scripts:
            # A density that is written out need not integrate to one, so constants go in too.
            member = replace(copy)
            return draw(member, (), rebuilding.renamed(body, copy, member))
        return expectations.averaged(copy, draw, body)

    def _require_independent(
        self, symbol: Node, density: Node, law: list[Expr], member: Variable, body: Expr
    ) -> None:
        """A law is that of a variable given what it names, and says nothing of any other."""
        named = {atom for part in law for atom in part.walk()}
        drawn = Variate(family(symbol), len(indices_of(symbol)))
        given = [
            Variate(family(g), len(indices_of(g))) for g in self.given if g not in density.free
        ]
        for part in (part for part in body.summands() if member in part.free):
            others = given + [
                Variate(self.families[atom.variable], len(atom.args))
                for atom in set(part.walk()) - named
                if atom.kind is Kind.SYMBOL and atom.variable in self.random & part.free
            ]
            if others:
                require(self.translate.dependence.are_independent(drawn, others, density))
                note(Rule.INDEPENDENCE)

    def covariance(self, first: Expr, second: Expr) -> Expr:
        first, second = _column(first), _column(second)
        return self.of((first - self.of(first)) * (second - self.of(second)).T)


def _moment(translate: Translator, node: Node) -> Expr:
    average = _Averaging(translate, node)
    values = [average.value(operand) for operand in average.operands]
    require(1 <= len(values) <= 1 + (node.name != "E"))
    if node.name == "E":
        return average.of(values[0])
    first, second = values[0], values[-1]
    result = average.covariance(first, second)
    if first == second:
        signs.assume(result, signs.NONNEGATIVE)
    if node.name == "corr":
        return (
            result
            * (average.covariance(first, first) * average.covariance(second, second)) ** -HALF
        )
    return result**HALF if node.name == "sd" else result


def _probability(translate: Translator, node: Node) -> Expr:
    """A conditional density is a joint one over a marginal, so the product rule needs no rule."""
    head, *args = node.args
    subjects, given = (
        [p for item in items for p in _points(translate, item)] for items in split_arguments(args)
    )
    points = [*subjects, *given]
    if head.args:  # as in f_X(x) and p_{Y|X}(y | x), which name their variables
        names = "".join(
            script.name if script.op is Op.LABEL else "?" for script in head.args
        ).replace("|", "")
        require(names.isalpha() and names.isupper() and len(names) == len(points))
        points = [
            (((name.lower(),), ()), value) for name, (_, value) in zip(names, points, strict=True)
        ]
    require(len(dict(points)) == len(points))
    note(Rule.PROBABILITY)
    measure = "p" if head.name == "f" else head.name
    whole = probabilities.joint_density(measure, dict(points))
    return whole / probabilities.joint_density(measure, dict(points[len(subjects) :]))


def _points(translate: Translator, item: Node) -> list[tuple[probabilities.Label, Expr]]:
    """The variables of one argument of a probability, with their values."""
    if item.op is Op.LOGIC and item.name == "and":
        return [point for part in item.args for point in _points(translate, part)]
    symbol, value = item.args if item.op is Op.RELATION and item.name == "=" else (item, item)
    require(symbol.op is Op.SYMBOL)
    (name, indices), found = random_name(translate, symbol), translate(value)
    is_event = symbol is item and letter(item.name) in "ABCEH"
    return [((("event", item.key) if is_event else name, indices), found)]


RULES: dict[Op, Callable[[Translator, Node], Expr]] = {
    Op.DENSITY: _density,
    Op.MOMENT: _moment,
    Op.PROBABILITY: _probability,
}
