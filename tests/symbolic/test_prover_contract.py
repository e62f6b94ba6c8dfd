"""The prover says how far it got, and neither raises nor hangs."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from statements_to_prove import read

from derive.expression.tree import negate, symbol
from derive.symbolic.prover import Proof, prove

SLOW_FOR_SYMPY = r"\int_0^1 \exp(x \sin(x) + a \cos(x^3)) \ln(1 + \tan(x) x^5) dx = a"


def test_what_holds_only_for_two_by_two_is_not_proved_for_all_sizes():
    line = r"2 \det(\mathbf A) = \operatorname{tr}(\mathbf A)^2 - \operatorname{tr}(\mathbf A^2)"
    assert read(line + r" ; \mathbf A \in \mathbb R^{2 \times 2}").prove().level == "proved"
    assert read(line.replace("2 ", "3 ", 1)).prove().level == "none"
    assert read(line).prove().level == "small-sizes"


def test_a_condition_opens_a_guard():
    line = r"\int_0^\infty e^{-(a - b) x} dx = \frac{1}{a - b}"
    assert read(line).prove().level == "none"
    assert read(line + " ; a - b > 0").prove().level == "proved"


def test_a_lemma_is_needed_and_named():
    problem = read(r"\mathbf A^3 = \mathbf A ; \mathbf A \mathbf A = \mathbf A")
    assert "cited equation" in problem.prove().rules
    assert replace(problem, goal=replace(problem.goal, lemmas=())).prove().level == "none"


def test_an_infinite_limit_has_a_sign():
    assert read(r"\lim_{b \to \infty} \ln\frac{b}{a} = \infty").prove().level == "proved"
    assert read(r"\lim_{b \to \infty} \ln\frac{a}{b} = \infty").prove().level == "none"


@pytest.mark.parametrize(
    "line",
    [
        "(a + b + c + d + f)^{900} = a",
        "9^{9^{9^9}} = 1",
        r"\sum_{k=1}^{10^{30}} 3^k = 1",
        r"\int_0^{999} x^{x^x} dx = 1",
        r"\int_0^1 x^{((10^{900})^{900})^{900}} dx = 1",
        "(10^{20})! = 1",
        r"\frac{1}{x - x} = \frac{1}{x - x}",
        r"\infty - \infty = 0",
        r"1 + \dots = 1 + \dots",
        r"(\mathbf A + \mathbf B + \mathbf C)^{30} = \mathbf A",
    ],
)
def test_what_is_huge_or_has_no_value_is_given_up(line):
    assert read(line).prove(seconds=0.3) == Proof("none")


def test_bad_arguments_give_no_proof():
    goal = read("x + x = 2x").goal
    deep = symbol("x")
    for _ in range(5000):
        deep = negate(deep)
    assert prove(goal.left, goal.right, goal.setting).level == "proved"
    assert prove(goal.left, goal.right, goal.setting, form="similar").level == "none"
    assert prove(goal.left, goal.right, goal.setting, form="offset").level == "none"
    assert prove(deep, goal.right, goal.setting).level == "none"


def test_sympy_is_stopped_off_the_main_thread_and_threads_share_nothing():
    lines = [SLOW_FOR_SYMPY, r"\sqrt{x}^2 = |x|", r"\sqrt{x^2} = x", SLOW_FOR_SYMPY]
    problems = list(map(read, lines))
    with ThreadPoolExecutor(4) as pool:
        proofs = pool.map(lambda problem: problem.prove(seconds=0.3), problems, timeout=120)
        assert [proof.level for proof in proofs] == ["none", "proved", "none", "none"]


def test_a_trace_function_is_put_back():
    before = sys.gettrace()
    read(SLOW_FOR_SYMPY).prove(seconds=0.2)
    assert sys.gettrace() is before


def test_our_own_rules_do_not_import_sympy():
    script = (
        "import sys, statements_to_prove as s;"
        r"proof = s.read(r'\int_0^\infty x e^{-x} dx = 1').prove();"
        "print(proof.level, 'sympy' in sys.modules)"
    )
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, check=True)
    assert done.stdout.split() == [b"proved", b"False"]
