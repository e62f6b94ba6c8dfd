"""Matches the variables that a target names, such as x_{1:N} or x_*, with the given laws."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.expression.names import is_capital, letter, plain
from derive.expression.tree import ABSENT, ONE, Node, Op, split_arguments, symbol
from derive.recipes.indices import index_of, indices_in, indices_of, is_member, is_recursive, places
from derive.recipes.members import (
    law_of,
    may_hold,
    member,
    refuse_shared_noise,
    require_distinct,
    with_parents,
)
from derive.recipes.model import BadQuestion, Factor, Model
from derive.recipes.stated import Givens
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

_DATA = frozenset({r"\mathcal{D}", "D", r"\mathrm{data}", r"\text{data}"})
_RUNS = (Op.SEQUENCE, Op.BETWEEN)  # x_1, ..., x_N and {x_n}_{n=1}^N


def items_of(target: Node) -> Iterator[tuple[Node, bool]]:
    """What stands in the probabilities of `target`, and whether after the bar."""
    for node in target.walk():
        if node.op in (Op.PROBABILITY, Op.MOMENT):
            subjects, conditions = split_arguments(node.args[1:])
            for item in (*conditions, *(subjects if node.op is Op.PROBABILITY else ())):
                yield item.args[0] if item.op is Op.RELATION else item, item in conditions


def named_in(target: Node, givens: Givens) -> list[tuple[Node, bool]]:
    """The items of `target`, and of the definitions that it uses."""
    inner = [pair for rule in givens.rules for pair in items_of(rule.replacement)]
    used = {item for item, _ in items_of(givens.defined(target))}
    return [*items_of(target), *(p for p in inner if used & {p[0], givens.defined(p[0])})]


def _initial(node: Node) -> str:
    """The letter that x, X, x_n and x^* share."""
    while node.op in (Op.SEQUENCE, Op.POW):
        node = node.args[0]
    return letter(node.name).lower() if node.op is Op.SYMBOL else ""


def _size(item: Node) -> Node:
    """How many variables a list such as x_{1:N} has; ABSENT if `item` is no list."""
    if item.op in _RUNS:
        first, last = item.args[2:4]
    elif item.op is Op.SYMBOL and item.args and item.args[-1].op is Op.SLICE:
        first, last = item.args[-1].args
    else:
        return ABSENT
    if first != ONE or not last:
        raise BadQuestion(f"count {to_tex(item)} from 1 to a last index")
    return last


def model_of(target: Node, givens: Givens) -> Model:
    """The given laws, with one factor for each variable or sample that `target` names."""
    defined = givens.defined(target)
    _require_one_digit(defined, givens)
    matching = _Matching(_in_target_case(givens.factors, target), givens)
    items = sorted(named_in(target, givens), key=lambda pair: (not _size(pair[0]), not pair[1]))
    items = [(item, is_condition) for item, is_condition in items if item.op is not Op.LOGIC]
    for item, is_condition in items:
        matching.match(item, is_condition=is_condition)
    averaged = [
        s
        for moment in defined.find(Op.MOMENT)
        for operand in split_arguments(moment.args[1:])[0]
        for s in sorted(operand.free, key=repr)
    ]
    for item in averaged:
        matching.match_member(item)
    factors = with_parents(matching.factors, matching.laws, givens)
    seen = _always_observed(defined, Model(tuple(factors), matching.aliases))
    factors = [
        replace(f, loose=tuple(s for s in f.loose if not any(may_hold(one, s) for one in seen)))
        for f in factors
    ]
    model = Model(_parents_first(factors), matching.aliases)
    require_distinct(model, [*averaged, *model.named_by([item for item, _ in items])], givens)
    return model


def _require_one_digit(target: Node, givens: Givens) -> None:
    """The scripts of x_{10} are read as those of the entry x_{1,0}."""
    general = {
        f.variable.name
        for f in givens.factors
        if len(f.variable.args) == 1 and indices_of(f.variable)
    }
    for tree in (target, *(factor.density for factor in givens.factors)):
        for node in tree.free:
            is_digits = len(node.args) > 1 and not any(place.base for place in places(node)[-2:])
            if is_digits and node.name in general:
                raise NoClosedForm(
                    f"there is no recipe for a member of {node.name} numbered above 9; use a letter"
                )


def _always_observed(target: Node, model: Model) -> list[Factor]:
    """The samples that stand after every bar, so that their members are constants."""
    bars = [split_arguments(n.args[1:])[1] for n in target.find(Op.PROBABILITY, Op.MOMENT)]
    samples = (factor for factor in model.factors if factor.size)
    return [f for f in samples if all(f.variable in model.named_by(bar) for bar in bars)]


def _in_target_case(factors: list[Factor], target: Node) -> list[Factor]:
    """The law of X is that of its value x, and the other way about in an average."""
    used = {s for tree in (target, *(f.density for f in factors)) for s in tree.free}
    in_laws = {s for factor in factors for s in factor.density.free}
    for variable in [f.variable for f in factors if f.variable.op is Op.SYMBOL]:
        other = symbol(variable.name.swapcase(), *variable.args)
        is_asked = other in used - in_laws and variable not in target.free
        if is_asked and (is_capital(variable.name) or not any(items_of(target))):
            factors = [factor.renamed({variable: other}) for factor in factors]
    return factors


def _is_one_draw(item: Node, *, is_condition: bool) -> bool:
    """Not so a mean, nor x_{-i} or x_{<t}, nor the x_{train} that stands after a bar."""
    if plain(item.name).startswith(r"\bar"):
        return False
    bases = [place.base for place in places(item)]
    if is_condition:
        return len(bases) < 2 and all(re.fullmatch("[a-z]?", base) for base in bases)
    return all(re.fullmatch(r"[\\\w{}']*", base) for base in bases)


class _Matching:
    def __init__(self, factors: list[Factor], givens: Givens) -> None:
        self.laws, self.factors, self.givens = factors, list(factors), givens
        # What a given density is already conditioned on needs no law of its own.
        self.aliases: dict[Node, tuple[Node, ...]] = {
            past: () for f in factors for past in f.history
        }

    def match(self, item: Node, *, is_condition: bool) -> None:
        if item in self.aliases or any(item in factor.parts for factor in self.factors):
            return
        if is_condition and self._is_statistic(item):
            raise self._not_understood(item)
        kin = [f for f in self.laws if _initial(f.variable) == _initial(item) != ""]
        kin.sort(key=lambda factor: not index_of(factor.variable))
        counted = [factor for factor in self.laws if index_of(factor.variable)]
        is_sampled = any(f.size and _initial(f.variable) == _initial(item) for f in self.factors)
        is_whole = not item.args and letter(item.name) == plain(item.name) and not is_sampled
        if kin and (_size(item) or (is_whole and kin[0] in counted)):
            self._sample(item, kin[:1])
        elif counted and not item.args and plain(item.name) in _DATA:
            self._sample(item, counted)
        elif law := law_of(item, self.laws, self.givens):
            self._add(law, item)
        elif is_condition and self._is_parameter(item):
            return
        elif not _is_one_draw(item, is_condition=is_condition) and kin:
            raise self._not_understood(item)
        elif kin and (kin[0] in counted or (is_sampled and not is_condition)):
            self._add(kin[0], item)
        elif is_condition:
            # To leave out a condition that is not understood would answer another question.
            raise self._not_understood(item)

    def match_member(self, item: Node) -> None:
        """In an average, x_1 and x have the law of x_n, unless they are parameters."""
        if any(item in factor.parts for factor in self.factors):
            return
        kin = [
            f
            for f in self.laws
            if is_member(item, f.variable, by_any_name=True)
            or (
                index_of(f.variable)
                and f.variable.name == item.name
                and len(item.args) != len(f.variable.args)
            )
        ]
        law = law_of(item, self.laws, self.givens)
        if law or (kin and not self._is_parameter(item)):
            self._add(law or kin[0], item)

    def _add(self, law: Factor, item: Node) -> None:
        factor = member(law, item, self.givens)
        if {f.index.name for f in self.factors if f.size} & indices_in(factor.density):
            raise BadQuestion(
                f"the given '{law.given}' differs from one member to the next, so say which one "
                f"{to_tex(item)} is, as in {law.variable.name}_*"
            )
        self.factors.append(replace(factor, density=self.givens.defined(factor.density)))

    def _is_statistic(self, item: Node) -> bool:
        """Whether `item` is defined from random variables, and not as the list of them all."""
        meaning = self.givens.defined(item)
        is_list = meaning.has(*_RUNS) and meaning.op in (*_RUNS, Op.TUPLE, Op.MATRIX, Op.TRANSPOSE)
        return meaning != item and not is_list and not self._is_parameter(item)

    def _not_understood(self, item: Node) -> Exception:
        meaning = self.givens.defined(item)
        variables = {part.name for factor in self.laws for part in factor.parts}
        if meaning.op is not Op.SYMBOL and any(s.name in variables for s in meaning.free):
            shown = to_tex(item) + f" = {to_tex(meaning)}" * (meaning != item)
            return NoClosedForm(
                f"there is no recipe for conditioning on {shown}, a function of random variables"
            )
        return BadQuestion(
            f"the givens do not say what {to_tex(item)} is; give its law, as in x_n \\sim ..."
        )

    def _is_parameter(self, item: Node) -> bool:
        """Whether `item` is made of the laws' constants, or is where a recursion starts."""
        random = {part for factor in self.laws for part in factor.parts}
        letters = {s for f in self.laws for tree in (f.density, *f.conditions) for s in tree.free}
        if item.op is Op.SYMBOL and any(not place.base for place in places(item)):
            recursions = (f.variable for f in self.laws if is_recursive(f.variable, f.density))
            if item.name in {variable.name for variable in recursions}:
                return True
        meaning = self.givens.defined(item)
        if any(s in random or law_of(s, self.laws, self.givens) for s in meaning.free):
            return False
        is_covariate = _initial(item) in {_initial(s) for s in letters} - {*map(_initial, random)}
        return is_covariate or meaning.free <= letters

    def _sample(self, item: Node, laws: Sequence[Factor]) -> None:
        listed = self.givens.defined(item).find(*_RUNS)
        size = _size(item) or (_size(listed[0]) if listed else ABSENT)
        if size and size == index_of(laws[0].variable):
            if not any(_initial(past) == _initial(item) for f in self.laws for past in f.history):
                raise BadQuestion(f"{size.name} is both the index of the data and their number")
            self.aliases[item] = (laws[0].variable,)
            return
        samples = [self._repeated(factor, size) for factor in laws]
        self.factors = [f for f in self.factors if f not in laws or not index_of(f.variable)]
        self.factors += samples
        variables = tuple(sample.variable for sample in samples)
        # After the bar of a moment, a name is replaced by its definition.
        self.aliases |= dict.fromkeys((item, self.givens.defined(item)), variables)

    def _repeated(self, factor: Factor, size: Node) -> Factor:
        refuse_shared_noise(factor)
        index = index_of(factor.variable)
        if not index and indices_of(factor.variable):
            raise BadQuestion(
                f"for a sample, state the given '{factor.given}' with a plain index, as in x_t"
            )
        if not index:
            taken = {node.name for f in self.laws for node in f.density.walk()} | {size.name}
            index = symbol(next(name for name in "nijl" if name not in taken))
            one = factor.variable.with_args([*factor.variable.args, index])
            factor = factor.renamed({factor.variable: one})
        if self.givens.range(index).low not in (ABSENT, ONE):
            raise BadQuestion(
                f"a sample is counted from 1, but the givens start {index.name} from "
                f"{to_tex(self.givens.range(index).low)}"
            )
        usual = symbol("N" if index.name in "nij" else index.name.upper())
        size = size or self.givens.range(index).high or usual
        return replace(factor, index=index, size=self.givens.defined(size))


def _parents_first(factors: Sequence[Factor]) -> tuple[Factor, ...]:
    model, ordered = Model(tuple(factors)), list[Factor]()
    names = [(f.measure, part) for f in factors for part in f.parts]
    for name in names:
        if names.count(name) > 1:
            raise BadQuestion(f"{to_tex(name[1])} is given two laws")
    for factor in factors:
        if factor.is_named and any(factor.variable in p.free for p in factor.density.args[1:]):
            raise BadQuestion(f"the law of {to_tex(factor.variable)} has itself as a parameter")
    while len(ordered) < len(factors):
        placed = {part for factor in ordered for part in factor.parts}
        ready = [f for f in factors if f not in ordered and placed.issuperset(model.parents(f))]
        if not ready:
            raise BadQuestion("the laws depend on each other in a circle")
        ordered += ready
    return tuple(ordered)
