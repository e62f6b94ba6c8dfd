"""True steps hold, and the same steps with one slip never do."""

import pytest

from derive.context.standalone import as_document
from derive.verdicts.document import judge_document


def last_verdict(tex, *given):
    return judge_document(as_document([tex]), assume=given).steps[-1]


# A true step, a piece of it, what a slip puts in place of that piece, and what is given.
CASES = [
    (r"(a+b)^2 = a^2 + 2ab + b^2", "+ 2ab", "- 2ab"),
    (r"\frac{1}{1+e^{-x}} = \frac{e^x}{1+e^x}", "{1+e^x}", "{1-e^x}"),
    (r"\ln(xy^2) = \ln x + 2\ln y", r"2\ln", r"3\ln"),
    (r"\Gamma(a+2) = (a+1)a\Gamma(a)", "(a+1)", "(a-1)"),
    (r"\mathrm{B}(a+1,b) = \frac{a}{a+b}\mathrm{B}(a,b)", "{a+b}", "{a-b}"),
    (r"\psi(x+1) = \psi(x) + \frac1x", r"+ \frac", r"- \frac"),
    (r"\frac{d}{dm} I_0(m) = I_1(m)", "I_1", "I_2"),
    (r"\int_0^x e^{-t^2} dt = \frac{\sqrt\pi}{2} \operatorname{erf}(x)", "{2}", "{3}"),
    (r"\binom{n}{k} = \frac{n!}{k!(n-k)!}", "n-k", "n+k"),
    (r"\sum_{i=1}^n (x_i - m) = \sum_i x_i - n m", "- n m", "+ n m"),
    (r"\prod_{n=1}^N e^{-\lambda x_n} = \exp(-\lambda \sum_{n=1}^N x_n)", "(-", "("),
    (r"x_1^2 + \dots + x_n^2 = \sum_{i=1}^n x_i^2", "x_i^2", "x_i^3"),
    (r"\sum_{i \ne j} a_i a_j = (\sum_i a_i)^2 - \sum_i a_i^2", r"- \sum", r"+ \sum"),
    (r"\sum_{k=0}^\infty \frac{x^k}{k!} = e^x", "e^x", "e^{2x}"),
    (r"\lim_{n\to\infty} (1 + \frac{x}{n})^n = e^x", "1 +", "1 -"),
    (r"\int_0^\infty x^{a-1} e^{-bx} dx = \frac{\Gamma(a)}{b^a}", "a-1", "a+1"),
    (r"\int_0^1 t^2 dt = \left[\frac{t^3}{3}\right]_0^1", "{3}", "{2}"),
    (
        r"(\mathbf{A}\mathbf{B})^\top = \mathbf{B}^\top \mathbf{A}^\top",
        r"= \mathbf{B}^\top",
        r"= 2\mathbf{B}^\top",
    ),
    (r"\|y - Xw\|^2 = y^Ty - 2w^TX^Ty + w^TX^TXw", "- 2w", "+ 2w"),
    (r"\nabla_w \|y - Xw\|^2 = 2X^T(Xw - y)", "Xw - y", "Xw + y"),
    (r"\nabla_w^2 (w^T A w) = A + A^T", "A + A^T", "2A"),
    (r"\frac{\partial}{\partial \mathbf A} \ln\det\mathbf A = \mathbf A^{-T}", "^{-T}", "^{-1} 2"),
    (r"x^T A x = \operatorname{tr}(A x x^T)", "(A", "(2A"),
    (r"|c\Sigma| = c^D|\Sigma|", "c^D", "c", r"\Sigma \in \mathbb R^{D \times D}"),
    (
        (
            r"\begin{pmatrix} A & B \\ 0 & C \end{pmatrix}^{-1}"
            r" = \begin{pmatrix} A^{-1} & -A^{-1}BC^{-1} \\ 0 & C^{-1} \end{pmatrix}"
        ),
        "& -A",
        "& A",
    ),
    (r"\frac{d}{dx} f(x)g(x) = f'(x)g(x) + f(x)g'(x)", "+ f", "- f"),
    (r"|x| = \begin{cases} x & x \ge 0 \\ -x & \text{otherwise} \end{cases}", "-x", "x"),
    (r"\frac23 + 1 = 1.667", "1.667", "1.75"),
    (r"\sum_{n=1}^N (x_n - \bar x) = 0", "- \\bar", "+ \\bar", r"\bar x = \frac1N \sum_n x_n"),
    (r"\sum_k \pi_k (c + a_k) = c + \sum_k \pi_k a_k", "= c", "= 2c", r"\sum_k \pi_k = 1"),
    (r"\|Ux\|^2 = x^Tx", "= x", "= 2x", "U^TU = I"),
    (r"\operatorname{var}[X] = \mathbb E[X^2] - \mathbb E[X]^2", "] - ", "] + "),
    (
        r"\operatorname{cov}[aX+b, Y] = a\operatorname{cov}[X,Y]",
        "= a",
        "= a^2",
        r"X \sim F",
        r"Y \sim G",
    ),
    (r"\mathbb E[\mathbb E[X \mid Y]] = \mathbb E[X]", "= ", "= 2"),
    (r"p(x \mid y) = \frac{p(y \mid x)p(x)}{\int p(x, y) dx}", "p(x)}", "p(y)}"),
    (r"P(A \cup B) = P(A) + P(B) - P(A \cap B)", "- P", "+ P"),
    (r"H(X,Y) = H(X) + H(Y \mid X)", r"Y \mid X", r"X \mid Y"),
    (r"\mathrm{KL}(q \| p) = \int q(z) \ln q(z) dz - \mathbb E_q[\ln p(z)]", "dz -", "dz +"),
    (r"\mathbb E[x^2] = \frac{a(a+1)}{b^2}", "a+1", "a+2", r"x \sim \mathrm{Gam}(a,b)"),
    (r"\operatorname{var}[k] = N\mu(1-\mu)", "1-", "1+", r"k \sim \mathrm{Bin}(N,\mu)"),
    (
        r"\mathbb E[xx^T] = \mu\mu^T + \Sigma",
        r"+ \Sigma",
        r"- \Sigma",
        r"x \sim \mathcal N(\mu,\Sigma)",
    ),
    (r"\mathrm{Beta}(\mu \mid a,b) \propto \mu^{a-1}(1-\mu)^{b-1}", "b-1", "b"),
    (
        (
            r"\ln \mathcal N(x \mid \mu, \sigma^2)"
            r" = -\frac{x^2}{2\sigma^2} + \frac{x\mu}{\sigma^2} + \text{const}"
        ),
        r"+ \frac",
        r"- \frac",
    ),
    (r"\int \exp(-\frac12 x^T \Lambda x) dx = \det(2\pi\Lambda^{-1})^{1/2}", "^{-1}", ""),
    (
        r"\mathbb E[e^{t^T x}] = \exp(t^T \mu + \frac12 t^T \Sigma t)",
        r"\frac12",
        r"\frac13",
        r"x \sim \mathcal N(\mu,\Sigma)",
    ),
    (r"\arg\max_m e^{-(x-m)^2} = \arg\min_m (x-m)^2", r"\min", r"\max"),
    (r"\frac{a^2+b^2}{2} \ge ab", r"\ge", r"\le"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_true_step_holds_and_its_slip_does_not(case):
    tex, piece, slip, *given = case
    step = last_verdict(tex, *given)
    assert step.verdict.holds, step.reason
    assert piece in tex
    head, _, tail = tex.rpartition(piece)
    assert not last_verdict(head + slip + tail, *given).verdict.holds
