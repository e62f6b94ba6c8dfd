"""Each rule proves what the evaluator confirms, and refuses the same statement with a slip."""

import random

import pytest
from statements_to_prove import identities, read

from derive.context.shapes import ShapeError
from derive.symbolic.rules import Axiom, Rule
from derive.verdicts.comparison import Status
from derive.verdicts.edits import edits_of

IDENTITIES = identities()
# The evaluator does not integrate over matrices; test_proof_axioms.py has numbers for these.
EVALUABLE = [case for case in IDENTITIES if case[0] != Axiom.WISHART_INTEGRAL.value]


def each(cases):
    return pytest.mark.parametrize(("name", "true", "false"), cases, ids=[c[1] for c in cases])


def test_every_rule_and_axiom_has_an_identity():
    assert {name for name, _, _ in IDENTITIES} == {item.value for item in (*Rule, *Axiom)}


@each(IDENTITIES)
def test_identity_is_proved_and_its_slip_is_not(name, true, false):
    proof = read(true).prove()
    assert proof.level == "proved"
    assert name in proof.rules + proof.axioms
    assert read(false).prove(seconds=1).level == "none"


@each(EVALUABLE)
def test_the_evaluator_agrees(name, true, false):
    assert read(true).evaluate() is Status.HOLDS
    assert read(false).evaluate() in (Status.FAILS, Status.CONDITIONAL)


def test_no_random_edit_is_proved_unless_it_still_holds():
    generator, tried, proved = random.Random(0), 0, 0
    for name, true, _ in EVALUABLE:
        problem = read(true)
        left, right = problem.goal.left, problem.goal.right
        edits = edits_of(right, left, sorted(left.free | right.free, key=repr))
        # Under a cited equation an edit may hold only where the evaluator finds no model.
        count = 0 if name in (Rule.SYMPY.value, Rule.LEMMA.value) else min(4, len(edits))
        for edit in generator.sample(edits, count):
            try:
                edited = problem.with_sides(left, edit.applied_to(right))
            except ShapeError:
                continue
            tried += 1
            if edited.prove(seconds=0.2).level == "proved":
                proved += 1
                assert edited.evaluate() in (Status.HOLDS, Status.UNDECIDED), (true, edit)
    assert tried > 400
    assert proved < tried / 10
