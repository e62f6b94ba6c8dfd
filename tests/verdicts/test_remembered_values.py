"""Remembering values, and taking them out of sums and averages, changes none of them."""

import pickle

import numpy as np
import pytest

from derive.context.matching import match
from derive.context.setting import Setting
from derive.context.standalone import read_formulas
from derive.evaluation import averages, evaluator
from derive.evaluation.evaluator import Evaluator
from derive.evaluation.frames import Frame
from derive.evaluation.model import Model, Style
from derive.expression.tree import ABSENT, Node, Op, mark_of, symbol

# In each, one expression stands both inside and outside something that changes its value.
FORMULAS = [
    r"(x_i + a)^2 + \sum_{i=1}^N (x_i + a)^2",
    r"\sum_{i=1}^N \sum_{j=1}^i (x_i - x_j)^2 (a + 1)^2 + \sum_{j=1}^N (x_j + a)^2",
    r"(x + a)^2 + \int (x + a)^2 \left(\int_0^x (x + a)^2 dx\right) dx",
    r"(x + a)^3 + \frac{d}{dx} (x + a)^3 + \frac{d}{da} \frac{d}{dx} (x + a)^3",
    r"\mathbf x^\top \mathbf x + \frac{\partial}{\partial x_k} \mathbf x^\top \mathbf x",
    r"\mathbb E[(X - \mathbb E[X])^2 Y] + \mathbb E[\mathbb E[X \mid Y]^2] + \mathbb E[X]",
    r"\mathbb E_X[(\mathbb E_Y[X Y] - \mathbb E[X Y])^2]",
    r"p(x \mid y) + \sum_x p(x \mid y)^2 + \sum_y p(x \mid y)",
    r"\operatorname{tr}(X^\top X + I) + \operatorname{tr}(X X^\top + I)",
    r"\mathcal N(x \mid a, 2) \mathcal N(x \mid 1, 3) + \mathcal N(2 \mid x, 2)",
]


class Forgetful(Evaluator):
    """Evaluates every node where it stands."""

    def __call__(self, tree):
        self._room = -1
        return evaluator._RULES[tree.op](self, tree)


def agree(tex, monkeypatch):
    (statement,), scope = read_formulas([tex])
    tree = statement.sides[0].tree
    setting = Setting([tree], scope.declarations)
    Evaluator(Model(setting, Style())).value(tree)  # the first use settles the ranges
    styles = [Style(seed, signs) for seed, signs in enumerate((0, 1, -1))]
    remembered = [Evaluator(Model(setting, style)).value(tree) for style in styles]
    monkeypatch.setattr(averages, "_rebinds", lambda *_: False)
    plain = [Forgetful(Model(setting, style)).value(tree) for style in styles]
    return np.allclose(remembered, plain, rtol=1e-6)


@pytest.mark.parametrize("tex", FORMULAS)
def test_values_are_those_of_an_evaluator_that_keeps_nothing(tex, monkeypatch):
    assert agree(tex, monkeypatch)


def test_the_comparison_notices_a_value_taken_from_the_wrong_frame(monkeypatch):
    bind = Frame.bindings

    def careless(self, slots, choices):
        frames = bind(self, slots, choices)
        for frame in frames:
            frame.known = self.known
        return frames

    monkeypatch.setattr(Frame, "bindings", careless)
    assert not agree(FORMULAS[0], monkeypatch)


def test_names_that_share_a_mark_stay_apart(monkeypatch):
    accents = (r"\hat", r"\tilde", r"\bar", r"\dot", r"\check", r"\breve")
    names = [f"{accent}{{{letter}}}" for accent in accents for letter in "abcghrstuvwxyz"]
    seen = {}
    first, second = next(
        (seen[mark_of(n)], n) for n in names if seen.setdefault(mark_of(n), n) != n
    )
    assert agree(rf"\int ({first} + 1)^2 \cdot ({second} + 1)^2 \, d{first}", monkeypatch)


def test_a_tree_survives_pickling():
    (statement,), _ = read_formulas([r"\sum_i x_i^2"])
    tree = statement.sides[0].tree
    copy = pickle.loads(pickle.dumps(tree))
    assert copy == tree
    assert copy.op is Op.SUM
    assert copy.args[2] is ABSENT


def test_a_rule_for_entries_does_not_match_an_iterate():
    index, counter = symbol("i"), symbol("t")
    entry, variables = symbol("x", index), frozenset({index})
    assert match(entry, symbol("x", counter), variables, {})
    assert not match(entry, symbol("x", Node(Op.UPPER, (counter,))), variables, {})
