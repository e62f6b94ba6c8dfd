"""Moments, entropies, divergences, tail probabilities and plain integrals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context.densities import GAUSSIAN
from derive.expression import tree as build
from derive.expression.substitution import substitute
from derive.expression.tree import INFINITY, RANGED, Node, Op, split_arguments
from derive.recipes import information
from derive.recipes.entries import entry_factor
from derive.recipes.inference import infer
from derive.recipes.integration import integrate, normalised, simplify
from derive.recipes.meanings import expectation
from derive.recipes.model import BadQuestion, Factor, probability, product, put, values_in
from derive.recipes.working import Chain, Check, Working
from derive.symbolic.recipes.gaussian_moments import centred, gaussian_mean
from derive.symbolic.recipes.integrals import Support
from derive.symbolic.recipes.laws import end_of
from derive.symbolic.recipes.rules import linear_terms, logs_opened
from derive.symbolic.recipes.terms import (
    ONE,
    ZERO,
    Expr,
    NoClosedForm,
    apart,
    is_array,
    shape,
)
from derive.symbolic.recipes.tidying import tidy
from derive.symbolic.recipes.writing import write
from derive.tex.printer import to_tex


def is_average(node: Node) -> bool:
    is_series = node.op is Op.SUM and (
        node.args[3] == INFINITY or node.args[1] in node.args[0].free - node.args[0].subscripts
    )
    return is_series or node.op in (Op.MOMENT, Op.INTEGRAL) or bool(information.operands(node))


def _outermost(tree: Node) -> Iterator[Node]:
    if is_average(tree) or tree.op is Op.PROBABILITY:
        yield tree
    else:
        for arg in tree.args:
            yield from _outermost(arg)


class Averages:
    """Works out the averages in a target. Each simple one gets a chain of its own."""

    def __init__(self, work: Working) -> None:
        self.work = work
        self.values: dict[Node, Expr] = {}
        self.factors: dict[Factor, Factor] = {}

    def answer(self, target: Node) -> None:
        work = self.work
        model, constants = work.meanings.model, set[Node]()
        for moment in _outermost(work.question.givens.defined(target)):
            for operand in split_arguments(moment.args[1:])[0] if moment.op is Op.MOMENT else ():
                if not any(model.random_in(operand, factor.measure) for factor in model.factors):
                    raise BadQuestion(
                        f"no law is given for {to_tex(operand)}; add one, as in x \\sim ..."
                    )
                own = [f for f in model.factors if f.measure == work.meanings.measure(moment)]
                constants |= {
                    s
                    for s in operand.free - operand.subscripts
                    if not any(s in f.parts or f.uses(s) or f.entries_in(s) for f in own)
                }
        if constants:
            names = ", ".join(sorted(f"${to_tex(constant)}$" for constant in constants))
            work.notes.append(f"With no law given, these are constants: {names}.")
        value = self.value(target)
        if work.unabbreviated(value) != value:
            work.chains[-1].add(tidy(work.unabbreviated(value)), "put in the definitions")

    def value(self, target: Node) -> Expr:
        if target not in self.values:
            work = self.work
            chain = work.chain(target)
            defined = work.question.givens.defined(target)
            chain.add(defined, "the given definitions")
            self.values[target] = self._continue(chain, defined)
            found = {**work.meanings.values, target: write(self.values[target])}
            work.meanings = replace(work.meanings, values=found)
            # What a chain leans on comes before it.
            work.chains.remove(chain)
            work.chains.append(chain)
        return self.values[target]

    def _continue(self, chain: Chain, tree: Node) -> Expr:
        if information.operands(tree):
            return self._information(chain, tree)
        if tree.op is Op.MOMENT:
            return self._mean(chain, tree) if tree.name == "E" else self._spread(chain, tree)
        if tree.op is Op.PROBABILITY:
            return self._chance(chain, tree)
        if is_average(tree):
            return self._integral(chain, tree)
        values = {part: self.value(part) for part in _outermost(tree)}
        chain.add(
            put(tree, {part: write(value) for part, value in values.items()}),
            "put in their values",
        )
        return simplify(chain, self.work.vocabulary.read(tree, values))

    def _integral(self, chain: Chain, tree: Node) -> Expr:
        work = self.work
        body, variable, low, high = tree.args[:4]
        x = work.vocabulary.letter(variable)
        if bool(low) != bool(high):
            raise BadQuestion(f"give both limits of {to_tex(tree)}")
        if not high:
            stated = work.question.givens.whole_range(variable)
            low, high = stated.low or end_of(x.low), stated.high or end_of(x.high)
        support = Support(work.read(low), work.read(high), tree.op is Op.SUM)
        if is_average(body) or body.has(Op.INTEGRAL):
            raise NoClosedForm(
                "there is no recipe for an integral of an integral; ask for the inner one first"
            )
        integrand = logs_opened(work.read(work.meanings.of(body)))
        if body.has(Op.DENSITY, Op.PROBABILITY):
            chain.add(support.over(integrand, x), "write out the densities")
        return integrate(work, chain, integrand, x, support)

    def _chance(self, chain: Chain, asked: Node) -> Expr:
        work = self.work
        event = work.meanings.event(asked)
        if event is None:
            raise NoClosedForm(f"ask for {to_tex(asked)} by itself")
        factor = self._law(event.variable, split_arguments(asked.args[1:])[1], "p", alone=True)
        whole, part = work.support(factor), work.support(event)
        for gap in (part.low - whole.low, whole.high - part.high):
            if gap.is_finite and gap != 0:
                work.require_positive(
                    gap + int(whole.discrete), "the bound lies outside the range of the variable"
                )
        return self._under(
            chain,
            ONE,
            replace(factor, low=event.low, high=event.high),
            "the density, over the event",
        )

    def _spread(self, chain: Chain, tree: Node) -> Expr:
        difference = self.work.meanings.expanded_spread(tree)
        for mean in list(_outermost(difference))[::-1]:
            self.value(mean)
        chain.add(difference, "the mean of the product, less the product of the means")
        return self._continue(chain, difference)

    def _information(self, chain: Chain, tree: Node) -> Expr:
        work = self.work
        laws = information.factors_of(tree, work.meanings.model)
        if any(work.meanings.model.parents(law) for law in laws):
            raise NoClosedForm(
                "there is no recipe for the entropy of a marginal; find the marginal first"
            )
        ours, theirs = self._normalised(laws[0]), self._normalised(laws[-1])
        self._require_within(ours, theirs)
        under = information.subscript(ours, work.meanings.model)
        surprise = build.negate(build.function("log", theirs.density))
        ratio = build.function("log", build.divide(ours.density, theirs.density))
        is_entropy = information.is_entropy(tree)
        mean = expectation(under, surprise if is_entropy else ratio, [])
        chain.add(mean, f"the definition of the {'entropy' if is_entropy else 'divergence'}")
        return self._mean(chain, mean)

    def _require_within(self, ours: Factor, theirs: Factor) -> None:
        inner, outer = self.work.support(ours), self.work.support(theirs)
        refusal = "there is no finite answer, since the second law is zero where the first is not"
        if inner.discrete != outer.discrete:
            raise NoClosedForm("one law is discrete and the other is not")
        for near, far in ((outer.low, inner.low), (inner.high, outer.high)):
            if near != far and not (far - near).is_extended_positive:
                if (far - near).is_infinite:
                    raise NoClosedForm(refusal)
                self.work.require_positive(far - near, refusal)

    def _normalised(self, factor: Factor) -> Factor:
        if factor not in self.factors:
            self.factors[factor] = normalised(self.work, factor)
        return self.factors[factor]

    def _law(
        self, variable: Node, conditions: Sequence[Node], measure: str, *, alone: bool = False
    ) -> Factor:
        """The law of `variable` given its parents, or its posterior if a descendant is observed."""
        work = self.work
        asked = probability([variable], conditions, measure)
        query = work.meanings.model.query(asked)
        if query.observed or (alone and query.hidden):
            if asked not in work.meanings.known:
                law = infer(work, asked)
                work.meanings = work.meanings.knowing(asked, law)
            return work.meanings.known[asked]
        if query.values:
            raise NoClosedForm(
                "there is no recipe for an average given a value; give the condition a letter"
            )
        factor = next(f for f in query.factors if variable in f.parts)
        if len(factor.parts) > 1 or factor.size:
            raise NoClosedForm(f"there is no recipe for an average over {to_tex(factor.variable)}")
        return self._normalised(factor)

    def _mean(self, chain: Chain, tree: Node) -> Expr:
        work = self.work
        (body, *others), conditions = split_arguments(tree.args[1:])
        if others or body.has(Op.MOMENT):
            return self._nested(chain, tree)
        measure = work.meanings.measure(tree)
        body = substitute(work.meanings.of(body), values_in(conditions))
        held = work.meanings.model.named_by(conditions)
        variables = [v for v in work.meanings.model.random_in(body, measure) if v not in held]
        if not variables:
            chain.add(body, "it is a constant")
            return work.read(body)
        if any(node.op in RANGED and work.meanings.model.random_in(node) for node in body.walk()):
            raise NoClosedForm("there is no recipe for the moments of a sum over a sample")
        letters = [work.vocabulary.letter(variable) for variable in variables]
        expr = logs_opened(work.read(body))
        factor = self._law(variables[-1], conditions, measure)
        if entries := factor.entries_in(body):
            if len(entries) > 1 or len(variables) > 1 or factor.variable in body.free:
                raise NoClosedForm("there is no recipe for a moment of several entries of a vector")
            entry = entry_factor(work, factor, entries[0])
            return self._under(chain, expr, entry, "the marginal law of one entry")
        parents = [v for v in work.meanings.model.parents(factor) if v not in held]
        if len(variables) == 1 and not parents and is_array(letters[0]):
            return self._gaussian(chain, tree, expr, factor)
        weights = linear_terms(expr, *letters) if not is_array(expr) else {expr: ONE}
        if list(weights.values()) != [ONE]:
            if any(node.name == "log" for node in body.walk()):
                because = "take the logarithm" + ", and differentiate" * body.has(Op.DERIVATIVE)
                chain.add(expectation(tree.args[0], write(expr), conditions), because)
            return self._linear(chain, tree, weights)
        (statistic,) = weights
        if len(variables) == 1 and not parents:
            return self._under(chain, statistic, factor, "the definition of an expectation")
        return self._tower(chain, tree, statistic, factor, [*conditions, *parents])

    def _nested(self, chain: Chain, tree: Node) -> Expr:
        (body, *others), conditions = split_arguments(tree.args[1:])
        if others:
            raise BadQuestion(f"{to_tex(tree)} has more than one argument")
        values = {part: write(self.value(part)) for part in _outermost(body)}
        plain = expectation(tree.args[0], put(body, values), conditions)
        chain.add(plain, "put in the inner average")
        return self._mean(chain, plain)

    def _linear(self, chain: Chain, tree: Node, weights: dict[Expr, Expr]) -> Expr:
        conditions = split_arguments(tree.args[1:])[1]
        combination = weights.pop(ONE, ZERO)
        values = {}
        for statistic, weight in weights.items():
            moment = expectation(tree.args[0], write(statistic), conditions)
            letter = self.work.vocabulary.letters.get(moment) or self.work.vocabulary.named(moment)
            combination += tidy(weight) * letter
            values[letter] = self.value(moment)
        chain.add(combination, "expectation is linear")
        chain.add(
            put(write(combination), {m.node: write(v) for m, v in values.items()}),
            "put in their values",
        )
        return simplify(chain, combination.xreplace(values))

    def _tower(
        self, chain: Chain, tree: Node, statistic: Expr, factor: Factor, known: list[Node]
    ) -> Expr:
        """Average over the last variable first, given the others."""
        work, conditions = self.work, split_arguments(tree.args[1:])[1]
        x = work.vocabulary.letter(factor.variable)
        rest, own = (ONE, statistic) if is_array(statistic) else apart(statistic, x)
        others = [v for v in work.meanings.model.random_in(write(own)) if v != factor.variable]
        remaining = [v for v in work.meanings.model.random_in(write(rest)) if v not in known]
        inner = expectation(tree.args[0], write(own), list(dict.fromkeys([*known, *others])))
        outer = expectation(tree.args[0], write(rest * self.value(inner)), conditions)
        # The averages agree if what is left to average agrees at every point.
        left = expectation(
            tree.args[0], tree.args[1], split_arguments(inner.args[1:])[1] + remaining
        )
        check = Check(work.meanings.of(left), "=", outer.args[1])
        chain.add(outer, f"average over ${to_tex(factor.variable)}$ first", checks=[check])
        return self._mean(chain, outer)

    def _under(self, chain: Chain, statistic: Expr, factor: Factor, because: str) -> Expr:
        work = self.work
        x, support = work.vocabulary.letter(factor.variable), work.support(factor)
        front = [write(statistic)] * (statistic != 1)
        chain.add(factor.over(product([*front, factor.density])), because)
        body = statistic * work.read(factor.density)
        if factor.is_named:
            chain.add(
                factor.over(product([*front, write(work.read(factor.density))])),
                "write out the density",
            )
        return integrate(work, chain, body, x, support)

    def _gaussian(self, chain: Chain, tree: Node, expr: Expr, factor: Factor) -> Expr:
        work = self.work
        if factor.density.name != GAUSSIAN:
            raise NoClosedForm(
                "there is no recipe for the moments of a vector or a matrix that is not Gaussian"
            )
        x = work.vocabulary.letter(factor.variable)
        mean, covariance = map(work.read, factor.density.args[1:])
        step = x if mean == 0 else work.vocabulary.named(write(x - mean), shape(x))
        moved = centred(expr, x, mean, step)
        chain.add(
            expectation(tree.args[0], write(moved), split_arguments(tree.args[1:])[1]),
            "expand about the mean",
        )
        value = gaussian_mean(moved, step, covariance)
        name = to_tex(step.node)
        chain.add(value, f"${name}$ has mean zero and covariance ${to_tex(write(covariance))}$")
        return simplify(chain, value)
