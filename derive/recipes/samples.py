"""Matches the variables that a target names, such as x_{1:N} or x_*, with the given laws."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.expression.names import is_capital, letter, plain
from derive.expression.tree import ABSENT, ONE, Node, Op, split_arguments, symbol
from derive.recipes.givens import Givens
from derive.recipes.model import BadQuestion, Factor, Model
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

_DATA = frozenset({r"\mathcal{D}", "D", r"\mathrm{data}", r"\text{data}"})
_INDEX_LETTERS = frozenset("ijklmnt")


def items_of(target: Node) -> Iterator[tuple[Node, bool]]:
    """What stands in the probabilities of `target`, and whether after the bar."""
    for node in target.walk():
        if node.op in (Op.PROBABILITY, Op.MOMENT):
            subjects, conditions = split_arguments(node.args[1:])
            for item in (*conditions, *(subjects if node.op is Op.PROBABILITY else ())):
                yield item.args[0] if item.op is Op.RELATION else item, item in conditions


def index_of(variable: Node) -> Node:
    """The letter that may count `variable`, as n does x_n."""
    script = variable.args[-1] if variable.op is Op.SYMBOL and variable.args else ABSENT
    script = script.args[0] if script.op is Op.UPPER else script
    return symbol(script.name) if script.name in _INDEX_LETTERS and not script.args else ABSENT


def _initial(node: Node) -> str:
    """The letter that x, X, x_n and x^* share."""
    while node.op in (Op.SEQUENCE, Op.POW):
        node = node.args[0]
    return letter(node.name).lower() if node.op is Op.SYMBOL else ""


def _size(item: Node) -> Node:
    """How many variables a list such as x_{1:N} has; ABSENT if `item` is no list."""
    if item.op is Op.SEQUENCE:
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
    matching = _Matching(_in_target_case(givens.factors, target, givens), givens)
    items = sorted(items_of(target), key=lambda pair: (not _size(pair[0]), not pair[1]))
    for item, is_condition in items:
        matching.match(item, is_condition=is_condition)
    for moment in (node for node in givens.defined(target).walk() if node.op is Op.MOMENT):
        for member in sorted(moment.args[1].free, key=repr):
            matching.match_member(member)
    model = Model(_parents_first(matching.factors), matching.aliases)
    for sample in (factor for factor in model.factors if factor.size):
        for parent in filter(None, map(model.factor, model.parents(sample))):
            if index_of(parent.variable) == sample.index and not parent.size:
                name = to_tex(parent.variable)
                raise NoClosedForm(f"there is no recipe for a hidden {name} for each observation")
    return model


def _in_target_case(factors: list[Factor], target: Node, givens: Givens) -> list[Factor]:
    """The law of X is that of its value x, and the other way about in an average."""
    used = {s for tree in (target, *(f.density for f in factors)) for s in tree.free}
    in_laws = {s for factor in factors for s in factor.density.free}
    for variable in [f.variable for f in factors if f.variable.op is Op.SYMBOL]:
        other = symbol(variable.name.swapcase(), *variable.args)
        is_asked = other in used - in_laws and variable not in target.free
        if is_asked and (is_capital(variable.name) or not any(items_of(target))):
            givens.ranges[other] = givens.range(variable)
            factors = [factor.renamed({variable: other}) for factor in factors]
    return factors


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
        kin = [f for f in self.laws if _initial(f.variable) == _initial(item) != ""]
        kin.sort(key=lambda factor: not index_of(factor.variable))
        counted = [factor for factor in self.laws if index_of(factor.variable)]
        is_sampled = any(f.size and _initial(f.variable) == _initial(item) for f in self.factors)
        is_whole = not item.args and letter(item.name) == plain(item.name) and not is_sampled
        if kin and (_size(item) or (is_whole and kin[0] in counted)):
            self._sample(item, kin[:1])
        elif counted and not item.args and plain(item.name) in _DATA:
            self._sample(item, counted)
        elif kin and (kin[0] in counted or (is_sampled and not is_condition)):
            self.factors.append(_member(kin[0], item))
        elif is_condition and not self._is_parameter(item):
            # To leave out a condition that is not understood would answer another question.
            raise BadQuestion(
                f"the givens do not say what {to_tex(item)} is; give its law, as in x_n \\sim ..."
            )

    def match_member(self, item: Node) -> None:
        """In an average, x_1 and x have the law of x_n."""
        kin = [f for f in self.laws if index_of(f.variable) and f.variable.name == item.name]
        if kin and not any(item in factor.parts for factor in self.factors):
            self.factors.append(_member(kin[0], item))

    def _is_parameter(self, item: Node) -> bool:
        variables = {_initial(part) for factor in self.laws for part in factor.parts}
        letters = {s for factor in self.laws for s in factor.density.free}
        is_covariate = _initial(item) in {_initial(s) for s in letters} - variables
        return is_covariate or item.free <= letters

    def _sample(self, item: Node, laws: Sequence[Factor]) -> None:
        size = _size(item)
        if size and size == index_of(laws[0].variable):
            if not any(_initial(past) == _initial(item) for f in self.laws for past in f.history):
                raise BadQuestion(f"{size.name} is both the index of the data and their number")
            self.aliases[item] = (laws[0].variable,)
            return
        samples = [self._repeated(factor, size) for factor in laws]
        self.factors = [f for f in self.factors if f not in laws or not index_of(f.variable)]
        self.factors += samples
        self.aliases[item] = tuple(sample.variable for sample in samples)

    def _repeated(self, factor: Factor, size: Node) -> Factor:
        index = index_of(factor.variable)
        if not index:
            taken = {node.name for f in self.laws for node in f.density.walk()} | {size.name}
            index = symbol(next(name for name in "nijl" if name not in taken))
            member = factor.variable.with_args([*factor.variable.args, index])
            self.givens.ranges[member] = self.givens.range(factor.variable)
            factor = factor.renamed({factor.variable: member})
        usual = symbol("N" if index.name in "nij" else index.name.upper())
        return replace(factor, index=index, size=size or self.givens.range(index).high or usual)


def _member(factor: Factor, item: Node) -> Factor:
    """One more variable with the law of `factor`."""
    values = {factor.variable: item}
    if (index := index_of(factor.variable)) and item.args:
        values[index] = item.args[-1]
    return factor.renamed(values)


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
