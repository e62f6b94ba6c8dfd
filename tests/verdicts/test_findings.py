"""Each kind of slip is found, with a fix that makes the notes pass."""

from fractions import Fraction
from pathlib import Path

import pytest

import derive

SLIPS = {
    "missing term": r"$$(a+b)^2 = a^2+b^2$$",
    "sign": r"$$f = (a-b)^2 + c = a^2 + 2ab + b^2 + c$$",
    "with a definition": r"Write $m = \frac1N \sum_n x_n$."
    r" $$s = \sum_n (x_n - m)^2 = \sum_n x_n^2 + N m^2$$",
    "unbound index": r"$$s = \sum_{j=1}^n a_j (b + 1) = b \sum_{j=1}^n a_j + \sum_{j=1}^n a_k$$",
    "sum for product": r"$$p = \exp(\sum_k x_k \ln \mu_k) = \sum_k \mu_k^{x_k}$$",
    "gradient": r"$$\nabla_w \|y - Xw\|^2 = 2 X^\top (y - Xw)$$",
    "moment": r"Let $x \sim \mathrm{Gam}(a, b)$. $$\operatorname{var}[x] = \frac{a}{b^3}$$",
    "consequence": r"$$2 a m + 4 b = 6 \Rightarrow m = \frac{3 + 2b}{a}$$",
    "stationary point": r"$$\frac{d}{dm} \sum_{n=1}^N (x_n - m)^2 = 0"
    r" \Rightarrow \hat m = \frac{2}{N} \sum_{n=1}^N x_n$$",
    "normalisation": r"$$p(x) = \frac{1}{\sqrt{2\pi\sigma}} \exp(-\frac{x^2}{2\sigma^2})$$",
    "two letters of one name": r"$$z = \Gamma(n + a) \Gamma(N - n + b) x^n"
    r" = x^n \Gamma(N + a) \Gamma(b + N - n)$$",
    "before an inequality": r"$$f''(x) = \lim_{h \to 0} \frac{f(x+h) + f(x-h) - 2f(x)}{h} \ge 0$$",
    "bracket in a posterior": r"$$p(x \mid w) = h(x) g(w) e^{w u(x)}$$"
    r" $$p(w \mid c, v) = f(c, v) g(w)^v e^{v w c}$$"
    r" $$p(w \mid x, c, v) \propto g(w)^{v + 1} e^{v w (c + u(x))}$$",
    "dimension": r"$$p(\mathbf x) = \frac{1}{(2\pi)^{1/2}}"
    r" \exp(-\frac12 \mathbf x^\top \mathbf x)$$",
    "posterior": r"$p(k \mid \theta) = \theta^k (1-\theta)^{n-k}$,"
    r" $p(\theta) = \mathrm{Beta}(\theta \mid a, b)$"
    r" $$p(\theta \mid k) \propto \theta^{a+k-1} (1-\theta)^{b+n+k-1}$$",
    "parameter": r"$p(k \mid \lambda) = \mathrm{Poisson}(k \mid \lambda)$,"
    r" $p(\lambda) = \mathrm{Gam}(\lambda \mid a, b)$"
    r" $$p(\lambda \mid k) = \mathrm{Gam}(\lambda \mid c, d), \quad c = a + k, \quad d = b + 2$$",
    "broken row": r"$$\begin{aligned} (a+b)(c+d) &= ac + ad \\ &= bc + bd \end{aligned}$$",
    "law": r"$$y \sim \mathcal N(a (m + 1), s^2) \sim \mathcal N(a m - a, s^2)$$",
    "theorem": r"Theorem. $$\mathbb E[X^2] = \frac{a (a - 1)}{b^2}$$"
    r" Proof, for $X \sim \mathrm{Gam}(a, b)$."
    r" $$\mathbb E[X^2] = \frac{\Gamma(a+2)}{b^2 \Gamma(a)} = \frac{a (a + 1)}{b^2}$$",
}  # fmt: skip


def wrong_steps(text):
    return [step for step in derive.check(text).steps if step.verdict == "wrong"]


@pytest.mark.parametrize("text", SLIPS.values(), ids=SLIPS)
def test_a_slip_is_found_and_its_fix_mends_it(text):
    step = wrong_steps(text)[0]
    assert step.counterexample.left != step.counterexample.right
    (start, end), replacement = step.repairs[0].span, step.repairs[0].replacement
    assert wrong_steps(text[:start] + replacement + text[end:]) == []


def test_the_counterexample_can_be_redone_by_hand():
    (step,) = wrong_steps(r"$$(a+b)^2 = a^2+b^2$$")
    a, b = (Fraction(step.counterexample.values[name]) for name in "ab")
    assert Fraction(step.counterexample.left) == (a + b) ** 2
    assert Fraction(step.counterexample.right) == a**2 + b**2


def test_one_bad_row_breaks_two_links_with_one_fault():
    first, second = wrong_steps(r"$$(x+1)^2 - 1 = x^2 + 3x = x(x+2)$$")
    assert first.fault == second.fault


def test_arithmetic_needs_no_repair():
    assert len(wrong_steps(r"$$0.2 \cdot 0.5 + 0.3 = 0.9$$")) == 1


def test_the_sample_notes_have_four_slips():
    steps = wrong_steps((Path(__file__).parents[2] / "examples" / "notes.md").read_text())
    assert len({step.fault for step in steps}) == 4


def test_proof_raises_a_verdict_and_never_a_false_one():
    steps = derive.check(r"$$(a+b)^2 = a^2+2ab+b^2 = a^2+b^2+ab$$", prove=True).steps
    assert [step.verdict for step in steps] == ["proved", "wrong"]
