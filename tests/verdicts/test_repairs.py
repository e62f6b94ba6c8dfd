"""Fixes are what an author would write, and mean what was checked."""

import random
import re

import pytest

import derive
from derive.verdicts import cases
from derive.verdicts.splicing import flat

PREAMBLE = r"""
$\newcommand{\vx}{\mathbf{x}} \newcommand{\mA}{\mathbf{A}} \newcommand{\half}{\frac{1}{2}}
\newcommand{\E}[1]{\mathbb{E}\left[#1\right]} \newcommand{\sq}[1]{\left(#1\right)^2}
\newcommand{\rate}{\lambda} \newcommand{\twice}[1]{\left(#1\right)\left(#1\right)}$

"""
TRUE_STEPS = [
    (r"(a+b)^2 - (a-b)^2 + a^2", r"a^2 + 4ab"),
    (r"\frac{1}{a} - \frac{1}{a+b}", r"\dfrac{b}{a \left( a + b \right)}"),
    (r"\frac{d}{dt} \frac{1}{1+e^{-rt}}", r"\frac{r e^{-rt}}{(1 + e^{-rt})^2}"),
    (r"\sum_{k=1}^n k^2", r"\frac{n(n+1)(2n+1)}{6}"),
    (r"\sum_{i=1}^n (x_i-\mu)^2", r"\sum_{i=1}^n x_i^2 - 2\mu \sum_{i=1}^n x_i + n\mu^2"),
    (r"\log \prod_{i=1}^n \rate e^{-\rate x_i}", r"n \log\rate - \rate \sum_{i=1}^n x_i"),
    (r"\E{X^2} + 2\E{X} + 1", r"\E{(X + 1)^2}"),
    (r"a^2 - 4ab + 4b^2", r"\sq{a - 2b}"),
    (r"a^2 + 4a + 4", r"\twice{a + 2}"),
    (r"\nabla_{\vx} \left(\vx^T \mA \vx + \vx^T \vx\right)", r"(\mA + \mA^T)\vx + 2\vx"),
    (r"\mA^{-1} (\mA + \mA^2) \vx", r"\mA^{-1} \mA \vx + \mA \vx"),
    (r"\ln \frac{e^{-z^2/2}}{\sqrt{2\pi}}", r"-\half z^2 - \ln \sqrt{2\pi}"),
    (r"\int_0^\infty x^2 \rate e^{-\rate x} \, dx", r"\frac2{\rate^2}"),
    (
        r"\begin{pmatrix} a & b \\ b & a \end{pmatrix}^2",
        r"\begin{pmatrix} a^2 + b^2 & 2ab \\ 2ab & a^2 + b^2 \end{pmatrix}",
    ),
]
SLIPS = [
    (r"\+", "-"),
    (r"(?<=[\w}] )-", "+"),
    (r"(?<![\d_])2", "3"),
    (r"\^2", ""),
    (r"\^\{-1\}", ""),
    (r"(?<= )2(?=[a-z\\])", ""),
    (r"\\(sqrt|log|ln)\b", ""),
]
UNSIGHTLY = re.compile(r"[+-]\s*[+-]|\^\{?1\}?(?!\d)|[+-]\s*0|\}\^\{-1\}\^|(?<![\d_^{=])1 \\cdot")


def note(left, right):
    return f"{PREAMBLE}$$ Q := {left} = {right} $$\n"


def planted(right, seed):
    slips = [(found, new) for old, new in SLIPS for found in re.finditer(old, right)]
    for found, new in random.Random(seed).sample(slips, min(4, len(slips))):
        yield right[: found.start()] + new + right[found.end() :]


def spliced(text, repair):
    return text[: repair.span[0]] + repair.replacement + text[repair.span[1] :]


@pytest.fixture
def checked(monkeypatch):
    """The tree that was found to hold, for each repair that has been offered."""
    trees, splice = {}, cases.splice

    def recording(side, edit, tree):
        repair = splice(side, edit, tree)
        trees[repair] = tree
        return repair

    monkeypatch.setattr(cases, "splice", recording)
    return trees


@pytest.mark.parametrize(("left", "right"), TRUE_STEPS)
def test_every_fix_parses_holds_and_prints_as_what_was_checked(left, right, checked, monkeypatch):
    assert derive.check(note(left, right)).steps[-1].verdict.holds
    offered, links, made = 0, [], cases.Case.__init__

    def remembering(case, link, *rest):
        links.append(link)
        made(case, link, *rest)

    monkeypatch.setattr(cases.Case, "__init__", remembering)
    for slipped in planted(right, seed=13):
        text = note(left, slipped)
        for repair in derive.check(text).steps[-1].repairs:
            offered += 1
            report = derive.check(spliced(text, repair))
            mended = report.steps[-1]
            assert mended.verdict.holds, (slipped, repair)
            assert not report.problems
            assert repair.side in (mended.left, mended.right)
            assert not UNSIGHTLY.search(repair.side)
            if repair in checked:  # and not a true value, which is no edit
                assert flat(checked[repair]) in map(flat, (links[-1].left, links[-1].right))
            assert not re.search(r"\\(mathbf|boldsymbol|mathbb|lambda)", repair.side)
    assert offered


@pytest.mark.parametrize(
    ("left", "right", "first"),
    [
        (r"a^2 - 2ab + b^2", r"(a + b)^2", r"(a - b)^2"),
        (r"a^2 - 4ab + 4b^2", r"\sq{a + 2b}", r"\sq{a - 2b}"),
        (r"\E{X^2} + 2\E{X} + 1", r"\E{(X + 1)^3}", r"\E{(X + 1)^2}"),
        (r"\mA^{-1} \mA^{-1} \mA \vx", r"\mA \vx", r"\mA^{-1} \vx"),
        (r"\frac{d}{dx} \frac{x^2}{2\sigma^2}", r"\frac{x}{\sigma}", r"\frac{x}{\sigma^2}"),
        (r"\frac{d}{dn} \frac{n^2}{2}", r"\frac{1}{n}", r"n"),
        (r"\frac{d}{dt} \frac{e^{rt}}{r}", r"e^{-rt}", r"e^{rt}"),
        (r"\frac{a}{n} \frac{1}{n}", r"\frac1n a", r"\frac1{n^2} a"),
        (r"(a + c) - (b + c)", r"b - a", r"a - b"),
        (r"\log(xy)", r"\log(x) + (y)", r"\log(x) + \log(y)"),
        (r"\int_0^\infty x^n e^{-x} \, dx", r"(n-1)!", r"n!"),
        (r"(2\pi s)^{-1/2}", r"\frac{1}{2\pi s}", r"\frac{1}{\sqrt{2\pi s}}"),
        (r"a - \frac{a}{2}", r"\frac{2}{2} a", r"\frac{1}{2} a"),
        (r"4a + 4a", r"(4)(3)a", r"(4)(2)a"),
        (r"2 + 0.1 \cdot (1 + 3.6 - 2)", r"2.46", r"2.26"),
        (r"(X^T X)^{-1} X^T X (X^T X)^{-1} y", r"X^T X y", r"(X^T X)^{-1} y"),
    ],
)
def test_the_first_fix_is_the_natural_one(left, right, first):
    (step,) = derive.check(note(left, right)).wrong
    assert step.repairs[0].side == first


def test_a_logarithm_is_not_put_around_a_one_to_make_it_zero():
    step = derive.check(note(r"0", r"\sin^2 x + \cos^2 x")).steps[-1]
    assert not step.verdict.holds
    assert not any(r"\log" in repair.side for repair in step.repairs)


def test_the_side_that_was_set_is_not_bent_to_fit_the_answer():
    (step,) = derive.check(
        note(r"\log \frac{e^{z_c}}{\sum_{j=1}^K e^{z_j}}", r"z_c - \sum_{j=1}^K z_j")
    ).wrong
    assert (step.repairs, step.fault) == ((), step.right_span)
