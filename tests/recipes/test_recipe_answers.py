"""Questions get the answers that were worked out apart from the recipes."""

import pytest
from scipy import stats

import derive

GAMMA_POISSON = (r"x_n \sim \mathrm{Poisson}(\lambda)", r"\lambda \sim \mathrm{Gam}(a,b)")
COIN = (r"x_n \sim \mathrm{Bern}(\mu)", r"\mu \sim \mathrm{Beta}(a,b)")
UPDATED = r"\mathrm{Gam}(\lambda \mid a + \sum_{n=1}^N x_n, b + N)"

# The target, the answer, and what is given.
CASES = [
    (r"\mathbb E[\ln x]", r"\psi(a) - \ln b", r"x \sim \mathrm{Gam}(a,b)"),
    (r"\operatorname{var}[m]", r"N \mu (1-\mu)", r"m \sim \mathrm{Bin}(N,\mu)"),
    (r"\mathbb E[X^2]", r"2/\lambda^2", r"f(x) = \lambda e^{-\lambda x}", "x > 0"),
    (r"\mathbb E[x]", r"\theta/2", r"p(x) = \frac1\theta \mathbb I(0 \le x \le \theta)"),
    (r"\mathbb E[\mu_k]", r"\alpha_k / \sum_{j=1}^D \alpha_j", r"\mu \sim \mathrm{Dir}(\alpha)"),
    (r"\mathbb E[\cos x]", "I_1(m) / I_0(m)", r"x \sim \mathrm{VonMises}(0,m)"),
    (r"\operatorname{var}[x_1 + x_2]", r"2/\lambda^2", r"x_n \sim \mathrm{Exp}(\lambda)"),
    (r"P(x > t)", r"e^{-\lambda t}", r"x \sim \mathrm{Exp}(\lambda)", "t > 0"),
    ("Z", r"2/\beta^3", r"p(x) = \frac1Z x^2 e^{-\beta x}", "x > 0", r"\beta > 0"),
    (r"\mathbb E[x]", "3/5", r"p(x) \propto x^2 (1-x)", r"x \in [0,1]"),
    (
        r"\operatorname{var}[x]",
        "a/b + a/b^2",
        r"x \sim \mathrm{Poisson}(\lambda)",
        r"\lambda \sim \mathrm{Gam}(a,b)",
    ),
    (r"\mathbb E[\lambda \mid x_{1:N}]", r"\frac{a + \sum_{n=1}^N x_n}{b + N}", *GAMMA_POISSON),
    (
        r"\mathbb E[x^\top A x]",
        r"\mu^\top A \mu + \operatorname{tr}(A\Sigma)",
        r"x \sim \mathcal N(\mu,\Sigma)",
    ),
    ("H[x]", r"\frac12 \ln\det(2\pi\Sigma) + \frac{D}{2}", r"x \sim \mathcal N(\mu,\Sigma)"),
    (r"\int \exp(-\frac12 x^\top A x) dx", r"\det(2\pi A^{-1})^{1/2}", r"A \succ 0"),
    (r"p(\lambda \mid \mathcal D)", UPDATED, *GAMMA_POISSON),
    (r"p(\lambda \mid x_1, \dots, x_N)", UPDATED, *GAMMA_POISSON),
    (
        r"p(\lambda \mid X)",
        UPDATED,
        r"x_1, \dots, x_N \sim \mathrm{Poisson}(\lambda)",
        GAMMA_POISSON[1],
    ),
    (r"p(x_{N+1} = 1 \mid x_{1:N})", r"\frac{a + \sum_{n=1}^N x_n}{a + b + N}", *COIN),
    (
        "p(x)",
        r"\mathrm{St}(x \mid \mu, a/b, 2a)",
        r"x \sim \mathcal N(\mu, \tau^{-1})",
        r"\tau \sim \mathrm{Gam}(a,b)",
    ),
    (
        r"p(\lambda \mid x_{1:N})",
        r"\mathrm{Gam}(\lambda \mid a + N, b + \sum_{n=1}^N x_n)",
        r"p(x_n \mid \lambda) \propto e^{-\lambda x_n}",
        "x_n > 0",
        GAMMA_POISSON[1],
    ),
    (
        r"p(\mu \mid x_{1:N})",
        r"\mathrm{Dir}(\mu \mid \alpha + \sum_{n=1}^N x_n)",
        r"x_n \sim \mathrm{Cat}(\mu)",
        r"\mu \sim \mathrm{Dir}(\alpha)",
    ),
    (
        r"p(\mu \mid m)",
        r"\mathrm{Dir}(\mu \mid \alpha + m)",
        r"m \sim \mathrm{Mult}(N, \mu)",
        r"\mu \sim \mathrm{Dir}(\alpha)",
    ),
    (
        r"p(\Lambda \mid x_{1:N})",
        r"\mathcal W(\Lambda \mid (W^{-1} + \sum_{n=1}^N x_n x_n^\top)^{-1}, \nu + N)",
        r"x_n \sim \mathcal N(0, \Lambda^{-1})",
        r"\Lambda \sim \mathcal W(W, \nu)",
    ),
    (
        r"p(x \mid y)",
        r"\mathcal N(x \mid \rho y, 1 - \rho^2)",
        r"(x, y) \sim \mathcal N(0, \begin{pmatrix} 1 & \rho \\ \rho & 1 \end{pmatrix})",
        r"0 < \rho < 1",
    ),
    (
        "p(y)",
        r"\mathcal N(y \mid H F m, H (F P F^\top + Q) H^\top + R)",
        r"x \sim \mathcal N(m, P)",
        r"z \sim \mathcal N(F x, Q)",
        "y = H z + v",
        r"v \sim \mathcal N(0, R)",
    ),
    (r"\nabla_A \operatorname{tr}(A B A^\top C)", r"C A B + C^\top A B^\top"),
    (r"\nabla^2_w L", r"X^\top X", r"L(w) = \frac12 \|X w - y\|^2"),
    (r"\nabla_w \|y - Xw\|^2 + c \|w\|^2", r"2 X^\top (X w - y) + 2 c w"),
    (r"\arg\max_\mu p(x_{1:N} \mid \mu)", r"\frac1N \sum_{n=1}^N x_n", COIN[0]),
    (
        r"\arg\max_\Sigma p(x_{1:N} \mid \Sigma)",
        r"\frac1N \sum_{n=1}^N (x_n - \mu)(x_n - \mu)^\top",
        r"x_n \sim \mathcal N(\mu, \Sigma)",
    ),
    (
        r"\arg\max_{\sigma^2} p(x_{1:N} \mid \sigma^2)",
        r"\frac1N \sum_{n=1}^N x_n^2",
        r"x_n \sim \mathcal N(0, \sigma^2)",
    ),
    (
        r"\arg\max_\lambda p(\lambda \mid x_{1:N})",
        r"\frac{a - 1 + \sum_{n=1}^N x_n}{b + N}",
        *GAMMA_POISSON,
    ),
    (
        r"\arg\max_\theta p(x_{1:N} \mid \theta)",
        r"\max(x_1, \dots, x_N)",
        r"x_n \sim \mathcal U(0, \theta)",
    ),
]


def test_written_question_gets_its_answer(question, agrees):
    if "find" in question:
        found = derive.find(question["find"], question["given"])
        answer = found.answer
    else:
        found = derive.family(question["family"], question["given"])
        answer = found.parts["mean"]
    assert agrees(answer, question["expect"], found.given), answer
    assert {row.verdict for row in found.evidence.rows} <= {"proved", "confirmed", "given"}
    assert len(found.evidence.rows) == sum(len(claim.steps) for claim in found.claims)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_answer(case, agrees):
    target, expected, *given = case
    found = derive.find(target, given)
    assert agrees(found.answer, expected, found.given), found.answer
    assert not agrees(found.answer, f"2 ({expected})", found.given)


def test_answer_is_a_function_that_agrees_with_scipy():
    entropy = derive.find("H[x]", [r"x \sim \mathrm{Gam}(a,b)"])
    assert entropy(a=2.5, b=4) == pytest.approx(stats.gamma(2.5, scale=1 / 4).entropy())


def test_gradient_does_not_take_a_plain_matrix_for_symmetric():
    assert derive.find(r"\nabla_A \ln\det A").answer == r"(A^{\top})^{-1}"
    assert derive.find(r"\nabla_A \ln\det A", r"A \succ 0").answer == "A^{-1}"


def test_conditional_is_in_the_blocks_of_the_covariance():
    found = derive.find(r"p(x_a \mid x_b)", r"x \sim \mathcal N(\mu, \Sigma)")
    assert found.answer == (
        r"\mathcal{N}(x_{a} \mid \mu_{a} + \Sigma_{ab} \Sigma_{bb}^{-1} (x_{b} - \mu_{b}), "
        r"\Sigma_{aa} - \Sigma_{ab} \Sigma_{bb}^{-1} \Sigma_{ba})"
    )


def test_posterior_begins_at_the_largest_observation():
    given = [r"x_n \sim \mathcal U(0, \theta)", r"\theta \sim \mathrm{Pareto}(m, a)"]
    found = derive.find(r"p(\theta \mid x_{1:N})", given)
    assert found.answer == r"\mathrm{Pareto}(\theta \mid \max(m, x_{1}, \dots, x_{N}), a + N)"


@pytest.mark.parametrize(
    ("target", "given", "condition"),
    [
        (r"\operatorname{var}[x]", r"x \sim \mathrm{Pareto}(m, a)", "a > 2"),
        (r"\mathbb E[e^{tx}]", r"x \sim \mathrm{Exp}(\lambda)", r"\lambda > t"),
        (r"p(r \mid x)", [r"x \sim \mathrm{Exp}(r)", "p(r) = c e^{-cr}"], "c > 0"),
        (r"\arg\max_x p(x)", r"x \sim \mathrm{Gam}(a, b)", "a > 1"),
        (r"\arg\min_w \|y - Xw\|^2", [], r"X^{\top} X \succ 0"),
    ],
)
def test_condition_that_the_answer_needs_is_stated(target, given, condition):
    assert condition in derive.find(target, given).given


def test_letter_with_no_law_is_said_to_be_constant():
    found = derive.find(r"\mathbb E[x y]", r"x \sim \mathrm{Exp}(1)")
    assert found.answer == "y"
    assert "With no law given, these are constants: $y$." in found.statement


def test_rows_keep_the_spelling_of_the_question():
    found = derive.find(r"\nabla_{\mathbf w} \|\mathbf y - \mathbf X \mathbf w\|^2")
    assert found.answer == r"2 \mathbf{X}^{\top} (\mathbf{X} \mathbf{w} - \mathbf{y})"
    assert found.main.start.startswith(r"\nabla_{\mathbf{w}}")


def test_printed_rows_hold_when_the_checker_reads_them_back():
    found = derive.find(r"\operatorname{var}[x]", r"x \sim \mathrm{Gam}(a, b)")
    text = "\n\n".join(f"$${tex}$$" for tex in (*found.given, *(c.chain for c in found.chains)))
    verdicts = [step.verdict for step in derive.check(text).steps][len(found.given) :]
    assert len(verdicts) == len(found.evidence.rows)
    assert all(verdict.holds for verdict in verdicts)


def test_family_names_its_parts(agrees):
    found = derive.family(r"\mathrm{Bern}(x \mid \mu)")
    expected = {
        "natural_parameter": r"\ln\frac{\mu}{1-\mu}",
        "sufficient_statistic": "x",
        "h": "1",
        "g": r"\frac{1}{1 + e^\eta}",
        "mean": r"\mu",
        "covariance": r"\mu (1-\mu)",
    }
    for part, tex in expected.items():
        assert agrees(found.parts[part], tex, found.given), part
    assert found.parts["conjugate_law"].startswith(r"\mathrm{Beta}(\mu \mid")


def test_family_says_which_parameters_are_held():
    found = derive.family(r"\mathrm{Laplace}(x \mid \mu, b)")
    assert r"$\mu$ known" in found.main.says
