"""What must never be confirmed, and what must never be accused."""

import pytest

import derive


def verdicts(text):
    return [step.verdict for step in derive.check(text).steps]


@pytest.mark.parametrize(
    "text",
    [
        r"$$\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}$$",
        r"Let $A$ and $B$ be matrices. Then $$AB = BA$$",
        r"For $A, B \in \mathbb{R}^{n \times n}$, $$AB = BA$$",
        r"$$|2\Sigma| = 2|\Sigma|$$",
        r"$$\sqrt{x^2} = x$$",
        r"$$u = \begin{cases} 5 & a b = c \\ a & \text{otherwise} \end{cases} = a$$",
        r"$$u = \int h(x) g(x) dx + 1 \ge 2 \int h(x) dx$$",
        r"For $x \in \mathbb{R}$, $$\sqrt{x^2} = x$$",
        r"$$X (X^\top X)^{-1} X^\top = I$$",
        r"$$\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]$$",
        r"$$\mathbb{E}[X^2] = \mathbb{E}[X]^2$$",
        r"$$p(x, y) = p(x) p(y)$$",
        r"$$p(x \mid y) = p(y \mid x)$$",
        r"$$\sum_i x_i y_i = \sum_i x_i \sum_j y_j$$",
        r"$$x_i = x_j$$",
        r"$$e^{-50} = 0$$",
        r"$$u = (2 a^2 + 1)^{50} = (2 a^2 + 1)^{50} + 1$$",
        r"$$1 + 10^{-12} = 1$$",
        r"$$\frac{\partial L}{\partial w} = 0$$",
        r"$$\frac{\partial L}{\partial w} = \frac{\partial M}{\partial w}$$",
        r"$$f(a + b) = f(a) + f(b)$$",
        r"$$\sum_{n=1}^\infty \frac1n = \sum_{n=1}^\infty \frac{1}{n+1}$$",
        r"$$\sum_i (\oint x_i) = n (\oint x_i)$$",
        r"If $\mu = 0$ it is centred. In general $$(x - \mu)^2 = (x + \mu)^2$$",
        r"The best case is $$p = q$$ In general $$d = 2p - 2q = p - q + 0$$",
        r"$$\mathbb{E}[X] = 3a$$ and again $$\mathbb{E}[X] = 3a$$",
        (
            r"With $x_k \in \{0, 1\}$ and $\sum_{k=1}^M x_k = 1$,"
            r" $$\sum_{k=1}^M x_k \mu_k = \sum_{k=1}^{M-1} x_k \mu_k$$"
        ),
    ],
)
def test_never_holds(text):
    assert not verdicts(text)[-1].holds


@pytest.mark.parametrize(
    "text",
    [
        r"$$x^2 + 1 = 5$$",
        r"$$y = Ax + b$$",
        r"$$w = w - \eta g$$",
        r"$$2x + 3 = x + 3$$",
        r"$$f(x) = f(-x)$$",
        r"Solve $$(x + 1)^2 = x^2 + 3$$",
        r"A common mistake is to write $$(a + b)^2 = a^2 + b^2$$",
        r"First take $f(x) = x + 1$. Now take $f(x) = x - 1$.",
        r"$$\frac{d}{dm} (x - m)^2 = -2 (x - m) = 0$$",
        r"$$\frac13 = 0.333$$",
        r"$$y = [\mathbf A \mathbf x]_k = A_{kj} x_j = [(\mathbf x^\top \mathbf A^\top)^\top]_k$$",
        r"Take $f(x) \in \{-1, 1\}$. Then $f(x) H(x) > 0$, so $e^{-f(x) H(x)} = e^{-|H(x)|} < 1$.",
        (
            r"$$g = \partial_w f(x, h, w) + x = x + \partial_w f(x, h, w)"
            r" + \frac{\partial f(x, h, w)}{\partial h} \frac{\partial f(x, x, w)}{\partial w}$$"
        ),
        r"$$\min_w -\|w\|^2 = \max_w \|w\|^2$$",
        r"$$a = 1, \quad b = 2, \quad a = 3$$",
        r"$$s = \sum_i w_i (x_i - c) = \sum_i w_i x_i - c$$",
    ],
)
def test_is_never_wrong(text):
    assert verdicts(text)
    assert "wrong" not in verdicts(text)


def test_an_unstated_assumption_is_named():
    (step,) = derive.check(r"$$\sqrt{x^2} = x$$").steps
    assert (step.verdict, step.hint) == ("doubtful", "x > 0")


def test_independence_counts_once_it_is_stated():
    claim = r"$$\operatorname{var}[X + Y] = \operatorname{var}[X] + \operatorname{var}[Y]$$"
    assert verdicts(claim) == ["doubtful"]
    assert verdicts("Let $X$ and $Y$ be independent. " + claim) == ["confirmed"]


def test_a_range_ends_with_its_section():
    claim = r"$$\sqrt{x^2} = x$$"
    assert verdicts(f"Take $x > 0$. {claim}")[-1] == "confirmed"
    assert verdicts(f"Take $x > 0$.\n\n# Next\n\n{claim}")[-1] == "doubtful"


def test_an_unknown_command_is_named():
    report = derive.check(r"$$\frobnicate{x} = x$$")
    assert report.steps[0].verdict == "unchecked"
    assert r"\frobnicate" in report.steps[0].reason
    assert r"\frobnicate" in report.problems[0].message


def test_agreeing_only_by_underflow_is_no_condition():
    step = derive.check(r"$$u = e^{-900 - a^2} |a| = e^{-900 - a^2} + \max(0, -a)$$").steps[-1]
    assert "holds if" not in step.reason


def test_a_parameter_is_not_blamed_if_it_was_put_in_only_in_part():
    assert "wrong" in verdicts(
        r"Let $p(x \mid w) = e^{w x}$ and $p(w) = e^{-w^2}$."
        r" $$p(w \mid x) \propto e^{-(w - m)^2}$$ where $m = \frac{x}{3}$."
    )
    assert "wrong" not in verdicts(
        r"Let $p(D \mid \mu) = \frac{N!}{m_1! m_2!} \mu_1^{m_1} \mu_2^{m_2}$ and $p(D) = 1$."
        r" So $p(D \mid \mu) \propto \prod_k \mu_k^{m_k}$ with $m_1 = 1 - m_2$."
    )
