"""A step past a limit is left unchecked, and the next one is still judged."""

import pytest

import derive
from derive.evaluation import evaluator
from derive.expression.tree import Op

TRUE = "\n\n$$(a+b)^2 = a^2 + 2ab + b^2$$"


@pytest.mark.parametrize(
    "tex",
    [
        r"10^{10^{10}} = 10^{10^{10}} + 1",
        r"(10^9)! = 10^9 \cdot (10^9 - 1)! + 1",
        r"\sum_{i=1}^{10^{12}} i = 5",
        r"\sum_{i=1}^{999} \sum_{j=1}^{999} \sum_{k=1}^{999} ijk = 5",
        r"2 \mathbf A^{1000000000} = \mathbf A^{1000000000} + \mathbf A^{1000000000}",
        "(" * 10_000 + "x" + ")" * 10_000 + " = x",
        "-" * 20_000 + "x = 2x",
        "x" + "!" * 3 + " = x",
    ],
    ids=lambda tex: tex[:20],
)
def test_is_refused(tex):
    report = derive.check(f"$${tex}$${TRUE}")
    assert report.steps[0].verdict == "unchecked"
    assert "derive failed" not in report.steps[0].reason
    assert report.steps[-1].verdict == "confirmed"


@pytest.mark.parametrize(
    "tex",
    [" + ".join(["x"] * 5000) + " = 5000 x", "(1 + " * 100 + "x" + ")" * 100 + " = x + 100"],
    ids=["5000 terms", "100 brackets"],
)
def test_is_within_the_limits(tex):
    assert derive.check(f"$${tex}$$").steps[0].verdict == "confirmed"


@pytest.mark.parametrize("deep", ["/".join("a" * 3000), "-" * 3000 + "x", "x" + "!'" * 1500])
def test_a_tree_too_deep_costs_only_its_own_step(deep):
    first, second = derive.check(f"$$1 + u = {deep}$$ $$a + a = 2a$$").steps
    assert first.verdict == "unchecked"
    assert "deep" in first.reason
    assert second.verdict.holds


@pytest.mark.parametrize("fault", [TypeError, IndexError])
def test_a_fault_in_the_evaluator_is_a_problem_and_no_verdict(fault, monkeypatch):
    def broken(evaluate, node):
        raise fault

    monkeypatch.setitem(evaluator._RULES, Op.FUNCTION, broken)
    report = derive.check(r"$$\ln(ab) = \ln a + \ln b$$ and $$2 (a + b) = 2a + 2b$$")
    assert [step.verdict for step in report.steps] == ["unchecked", "confirmed"]
    assert fault.__name__ in report.problems[0].message
