"""Reads a statement with its givens, for the prover and for the evaluator."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from derive.context.domains import family
from derive.context.rules import Site, Use
from derive.context.setting import Setting
from derive.context.standalone import read_formulas
from derive.expression.tree import ONE, Op, relation
from derive.symbolic.goals import Goal
from derive.symbolic.prover import prove
from derive.verdicts.claims import Claim, make_claim
from derive.verdicts.comparison import Status, Trial
from derive.verdicts.proof import form_of

SLIP = re.compile("«(.*?)¦(.*?)»")


@dataclass
class Problem:
    claim: Claim
    goal: Goal

    def prove(self, seconds=20):
        goal = self.goal
        return prove(
            goal.left,
            goal.right,
            goal.setting,
            form=goal.form,
            variables=goal.variables,
            lemmas=goal.lemmas,
            conditions=goal.conditions,
            seconds=seconds,
        )

    def evaluate(self):
        """What the evaluator finds, with independent draws allowed."""
        goal = self.goal
        interest = (frozenset(map(family, goal.variables)),) if goal.variables else ()
        # The domains already hold that shares add up to one.
        constraints = [relation("=", *pair) for pair in goal.lemmas if pair[1] != ONE]
        outcome = Trial(self.claim._replace(interest=interest), goal.setting, constraints).run()
        has_law = any(n.op is Op.DENSITY for n in goal.left.walk())
        return Status.HOLDS if has_law and "independent" in outcome.assumption else outcome.status

    def with_sides(self, left, right):
        extras = self.goal.setting.trees[2:]
        setting = Setting((left, right), self.goal.setting.declarations, extras=extras)
        goal = replace(self.goal, left=left, right=right, setting=setting)
        return Problem(self.claim._replace(left=left, right=right), goal)


def read(line):
    tex, *notes = line.split(" ; ")
    given = [note for note in notes if not note.startswith("for ")]
    names = [note.removeprefix("for ") for note in notes if note not in given]
    (statement, *rest), scope = read_formulas([tex, *names], given)
    sides = [side.tree for side in statement.sides]
    lemmas, conditions = [], []
    for fact in scope.assumed:
        for rule in scope.rules_from(fact):
            if rule.use is Use.LAW:
                sides = [rule.apply(side, Site(scope.subjects)) for side in sides]
        for place, sign in enumerate(fact.signs):
            pair = tuple(side.tree for side in fact.sides[place : place + 2])
            if sign.text == "=":
                lemmas.append(pair)
            elif sign.text != r"\sim":
                conditions.append(relation(sign.text, *pair))
    claim = make_claim(statement.signs[0].text, *sides)
    extras = [relation("=", *pair) for pair in lemmas]
    setting = Setting((claim.left, claim.right), scope.declarations, extras=extras)
    variables = tuple(other.sides[0].tree for other in rest)
    form = form_of(claim.form, statement.signs[0].text)
    goal = Goal(claim.left, claim.right, setting, form, variables, (*lemmas,), (*conditions,))
    return Problem(claim, goal)


def listed(name):
    """The heading and the text of each line of a list beside this file."""
    found, heading = [], ""
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line and not line.startswith("#"):
            found.append((heading, line))
    return found


def identities():
    """The rule or axiom, the true statement and the false one."""
    lines = listed("identities.txt")
    return [(name, SLIP.sub(r"\1", line), SLIP.sub(r"\2", line)) for name, line in lines]
