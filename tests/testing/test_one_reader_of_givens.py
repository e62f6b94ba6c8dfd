"""`find`, `derive.testing` and a result all take a given to allow the same values."""

from dataclasses import replace

import numpy as np
import pytest

from derive.derivations.result import Result, Step
from derive.derivations.worksheet import worksheet_of
from derive.recipes.question import read_question
from derive.testing import Integer
from derive.testing.givens import Conditions
from derive.testing.reading import Given, read_truth

VALUES = np.arange(-6, 7)


def allowed(given=(), relations=()):
    """The values of k that meet what `derive.testing` reads in `given`, and the `relations`."""
    formula = read_truth("k", {"k": Integer(-6, 6), "c": Integer(1, 1)}, given)
    others = (Given("", test, is_users=True) for test in relations)
    conditions = Conditions(replace(formula, given=(*formula.given, *others)))
    columns = [VALUES.astype(float), np.ones(len(VALUES))]
    return list(VALUES[conditions.hold(columns, len(VALUES))])


def by_find(given):
    return [each.test for each in read_question(r"\frac{d}{dc} c^k", [given]).givens.restrictions]


def by_result(given):
    result = Result("sample", "", given=[given], start="k + k", steps=[Step("2 k", "add")])
    return worksheet_of(result).conditions


@pytest.mark.parametrize(
    ("given", "first", "last"),
    [
        (r"-2 < k \le 3", -1, 3),
        ("k, c > 0", 1, 6),
        ("c, k > 0", 1, 6),
        ("|k| < 3", -2, 2),
        (r"k \in [-1, 4)", -1, 3),
        (r"k \in \{1, \dots, 4\}", 1, 4),
        (r"k \in \{2, 3, \dots\}", 2, 6),
        ("k = 0, 1, 2", 0, 2),
        (r"k = -1, 0, \dots, 5", -1, 5),
        (r"k \in \mathbb R_+", 0, 6),
        (r"k \in \mathbb R_{>0}", 1, 6),
        (r"k \in \mathbb Z_+", 1, 6),
    ],
)
def test_all_three_allow_the_same_values(given, first, last):
    expected = list(range(first, last + 1))
    assert allowed(given) == expected
    assert allowed(relations=by_find(given)) == expected
    assert allowed(relations=by_result(given)) == expected
