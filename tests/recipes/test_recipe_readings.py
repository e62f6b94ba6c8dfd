"""The verifier cannot notice a misread question, so each kind of misreading is tested here."""

import pytest

import derive

WALK = (r"x_t = x_{t-1} + \epsilon_t", r"\epsilon_t \sim \mathcal N(0, \sigma^2)", "x_0 = 0")
CHAIN = r"x_t \sim \mathcal N(x_{t-1}, 1)"
DRIVEN = (r"x_t = a x_{t-1} + u_t", r"u_t \sim \mathrm{Exp}(1)", "x_0 = 0")
SAMPLE = r"x_n \sim \mathcal N(\mu, \sigma^2)"
LEVELS = (r"y_i \sim \mathcal N(x_i, 1)", r"x_i \sim \mathcal N(0, 2)")
POISSON = (r"x_n \sim \mathrm{Poisson}(\lambda)", r"\lambda \sim \mathrm{Gam}(a,b)")
X, Y = r"x \sim \mathcal N(0, 1)", r"y \sim \mathcal N(0, 1)"
CHILD = r"y \sim \mathcal N(x, 1)"
COUNT = r"x \sim \mathrm{Poisson}(\lambda)"
RATE = r"x \sim \mathrm{Exp}(\lambda)"
MEAN, PRODUCT, PAIR = r"\mathbb E[x]", r"\mathbb E[x y]", r"\mathbb E[x_n x_m]"
SQUARES = r"\arg\min_w \|y - Xw\|^2"


def var(tex):
    return rf"\operatorname{{var}}[{tex}]"


# The target, the answer, and what is given.
ANSWERED = [
    (r"\mathbb E[x^2]", "1/3", r"p(x) \propto 1", "|x| < 1"),
    (r"\mathbb E[\lambda \mid x_{1:10}]", r"\frac{a + \sum_{n=1}^{10} x_n}{b + 10}", *POISSON),
    (
        r"\mathbb E[\lambda \mid x]",
        r"\frac{a + \sum_{n=1}^{12} x_n}{b + 12}",
        r"x_1, \dots, x_{12} \mid \lambda \sim \mathrm{Poisson}(\lambda)",
        POISSON[1],
    ),
    # Recursions
    (var("x_3"), r"3 \sigma^2", *WALK),
    (var("x_t"), r"2 \sigma^2", *WALK, "t = 2"),
    (var("x_2"), "7", CHAIN, r"x_0 \sim \mathcal N(0, 5)"),
    (var("x_3"), "2", CHAIN, "x_1 = 0"),
    (var("x_2"), "2", r"x_{t+1} \sim \mathcal N(x_t, 1)", "x_0 = 0"),
    (var("x^{(2)}"), "2", r"x^{(t)} \sim \mathcal N(x^{(t-1)}, 1)", "x^{(0)} = 0"),
    (var(r"x_{t+2} \mid x_t"), "1 + a^2", r"x_t \sim \mathcal N(a x_{t-1}, 1)"),
    (r"\mathbb E[x_3]", "6", r"x_t \sim \mathcal N(x_{t-1} + t, 1)", "x_0 = 0"),
    (r"\mathbb E[x_{N+1} \mid x_{1:N}]", "x_N", CHAIN),
    (var("x_2"), "1 + a^2", *DRIVEN),
    (r"\frac{\partial}{\partial w} h_2", "2 w h_0", "h_t = w h_{t-1}"),
    # Other members of a family
    (var("y_t"), "1 + b^2", r"y_t = u_t + b u_{t-1}", r"u_t \sim \mathcal N(0, 1)"),
    (var("y_s"), "1 + b^2", r"y_s = u_s + b u_{s-1}", r"u_s \sim \mathcal N(0, 1)"),
    (var("y_1"), "3", *LEVELS),
    (var("y_a"), "3", *LEVELS),
    (var("y"), "3", r"y \sim \mathcal N(x_N, 1)", LEVELS[1]),
    (r"\mathbb E[y_1 x_1]", "4", "y_n = 2 x_n", r"x_n \sim \mathrm{Exp}(1)"),
    (r"\mathbb E[x_1]", r"1/\sqrt\pi", r"p(x_n) \propto e^{-x_n^2}", "x_n > 0"),
    (r"\mathbb E[\mu_j]", r"\mu_0", r"\mu_j \sim \mathcal N(\mu_0, 1)"),
    # Indices that may be equal
    (PAIR, r"\mu^2 + \sigma^2", SAMPLE, "n = m"),
    (PAIR, r"\mu^2", SAMPLE, r"n \ne m"),
    (PAIR, r"\mu^2", SAMPLE, "n < m"),
    (PAIR, r"\mu^2", SAMPLE, "m = n + 1"),
    (r"\frac{\partial}{\partial x_j} (x_i x_j)", "2 x_j", "i = j"),
    (r"\frac{\partial}{\partial x_j} (x_i x_j)", "x_i", r"i \ne j"),
    # Conventions
    (var("x"), "4", r"x \sim \mathrm{Normal}(0, 4)"),
    (var("x + y"), "3 s", r"x \sim \mathrm{Normal}(0, s)", r"y \sim \text{Normal}(0, 2s)"),
    (r"\mathrm{KL}(\mathrm{Normal}(0, s) \| \mathrm{Normal}(0, 1))", r"(s - 1 - \ln s)/2"),
    (MEAN, "3/10", r"x \sim \mathrm{Bern}(\pi)", r"\pi = 0.3"),
    (MEAN, r"\pi/2", r"x \sim \mathcal U(0, \pi)"),
    (
        r"\arg\max_\pi p(x_{1:N} \mid \pi)",
        r"\frac1N \sum_{n=1}^N x_n",
        r"x_n \sim \mathrm{Bern}(\pi)",
    ),
    # Givens that are used
    (r"\mathbb E[x + y]", "4", r"x \sim \mathcal N(a, 1)", r"y \sim \mathcal N(b, 1)", "a = b = 2"),
    (PRODUCT, "1", r"x, y \mid z, c \sim \mathcal N(z, c)", r"z \sim \mathcal N(0, 1)"),
    (r"\mathbb E[x y \mid y = 2]", "2", X, CHILD),
    (MEAN, r"\lambda", COUNT, r"x \in \mathbb N"),
    (MEAN, "2", r"p(x) \propto 2^{-x}", r"x \in \mathbb Z^+"),
    (
        SQUARES,
        r"(X^\top X)^{-1} X^\top y",
        r"X \in \mathbb R^{n \times p}",
        r"\mathrm{rank}(X) = p",
    ),
    (
        r"p(\lambda \mid \mathcal D)",
        r"\mathrm{Gam}(\lambda \mid a + \sum_{n=1}^M x_n, b + M)",
        *POISSON,
        r"\mathcal D = \{x_n\}_{n=1}^M",
    ),
    (
        r"\mathbb E[\lambda \mid \mathcal D]",
        r"\frac{a + \sum_{n=1}^{10} x_n}{b + 10}",
        r"x_1, \dots, x_{10} \sim \mathrm{Poisson}(\lambda)",
        POISSON[1],
    ),
    (
        r"\arg\max_\lambda p(x_{1:N} \mid \lambda)",
        r"\frac1N \sum_{n=1}^N x_n",
        POISSON[0],
        r"\sum_{n=1}^N x_n > 0",
    ),
]

# The obstacle, the target, and what is given. The message must quote the last given.
UNUSABLE = [
    ("depends on x_{t - 1}", var("x_t"), *WALK[::-1]),
    ("depends on x_{T - 1}", "p(x_T)", "x_0 = 0", CHAIN),
    ("depends on x_{s - 1}", var("x_s"), r"x_s \sim \mathcal N(x_{s-1}, 1)"),
    ("depends on x_{t - 1}", "H[x_t]", CHAIN),
    ("depends on x_{t - 1}", r"p(x_t \mid y_t)", r"y_t \sim \mathcal N(x_t, 1)", CHAIN),
    ("by a recursion", var("x_t"), *DRIVEN[::-1]),
    ("starts from a random", "p(x_{1:T})", CHAIN, r"x_0 \sim \mathcal N(0, 1)"),
    ("the same b", r"\mathrm{cov}[y_1, y_2]", r"b \sim \mathcal N(0, 1)", "y_i = a_i + b"),
    ("fixes the index", var("x_1"), r"x_t \sim \mathcal N(0, t)", "t = 3"),
    ("truncated", MEAN, COUNT, "x > 0"),
    ("truncated", MEAN, X, r"x \in \mathbb R^+"),
    ("truncated", MEAN, X, r"x \in \mathbb Z"),
    ("truncated", r"\mathbb E[y]", "y = a + x", X, "x > 0"),
    ("restricts x", MEAN, COUNT, r"x \ne 0"),
    ("restricts x", MEAN, X, "y = 2x", "y > 0"),
    ("restricts x", r"\mathbb E[X]", r"p(x) \propto e^{-x^2}", "x^2 < 1"),
    ("restricts x", r"\arg\min_x (x - 1)^2", r"x \ne 1"),
    ("restricts y_{2}", r"\mathbb E[x]", X, r"y_n \sim \mathcal N(x, 1)", "y_2 > 0"),
    ("counts from 1", MEAN, r"x \sim \mathrm{Geom}(q)", r"x = 0, 1, 2, \dots"),
    ("a moment", var("x + y"), X, var("y") + " = 2"),
    ("which link x and y", PRODUCT, X, CHILD, r"x \perp y"),
    ("which link x and y", PRODUCT, X, CHILD, r"\text{x and y are independent}"),
    ("the words 'not'", PRODUCT, X, Y, r"\text{x and y are not independent}"),
    ("the words", MEAN, X + r" \text{ truncated to positive values}"),
    ("after the bar", MEAN, COUNT, "x = 3"),
    ("both define", MEAN, RATE, r"\lambda = 2", r"\lambda = 3"),
    ("only as a definition", MEAN, r"x \sim \mathrm{Beta}(a, b)", "a + b = 1"),
    ("ties x", r"\frac{d}{dx} (x y)", "x + y = 1"),
    ("ties x", r"\frac{d}{dx} x^2", "x = 3"),
    ("varied freely", SQUARES, r"w \perp v"),
    ("bounds on the entries", SQUARES, r"w \in [0, 1]^d"),
    ("bounds on the entries", SQUARES, r"w \in \mathbb R_+^d"),
    ("an optimum", r"\arg\min_W \|Y - W\|_F^2", r"W = W^\top"),
    ("simplex", r"\arg\max_m p(x_{1:N} \mid m)", r"x_n \sim \mathrm{Cat}(m)", "m_k > 0.1"),
    ("one case only", r"\mathbb E[y]", r"p(y \mid z = 1) = \mathcal N(y \mid 3, 1)"),
    ("one case only", r"\mathbb E[y]", r"y \mid z = 1 \sim \mathcal N(3, 1)"),
    ("diverges", r"\mathbb E[e^{tx}]", RATE, r"t > \lambda"),
    ("no meaning", MEAN, r"x \sim \mathrm{Bern}(2)"),
    ("discrete uniform", var("x"), r"x \sim \mathcal U\{1, 6\}"),
    ("in a row", MEAN, r"p(x) \propto 1", r"x \in \{a, b\}"),
    ("impossible", "p(x = 3)", r"x \sim \mathrm{Bern}(1/3)"),
    ("write them alike", var("Y"), r"X \sim \mathcal N(0, 1)", r"Y \mid X \sim \mathcal N(x, 1)"),
    (
        "in one direction",
        r"p(x_* \mid \mathcal D)",
        POISSON[0],
        r"p(\lambda \mid \mathcal D) = \mathrm{Gam}(\lambda \mid a, b)",
    ),
]

# A piece of the message, the target, and what is given.
MISREADABLE = [
    (r"n = m or n \ne m", PAIR, SAMPLE),
    (r"n = 1 or n \ne 1", r"\mathbb E[x_1 x_n]", SAMPLE),
    ("x_{i} and x_{j} are the same", r"\mathbb E[y_i x_j]", *LEVELS),
    ("are the same", r"\mathbb E[x_{ij} x_{ji}]", r"x_{ij} \sim \mathcal N(0, 1)"),
    ("are the same", r"\frac{\partial}{\partial x_j} (x_i x_j)"),
    ("one of the sample", r"p(\lambda \mid x_{1:N}, x_1)", *POISSON),
    ("one of the sample", r"p(x_N \mid x_{1:N})", *POISSON),
    ("counted from 1", r"p(\lambda \mid \mathcal D)", *POISSON, r"n = 0, \dots, N"),
    ("above 9", r"\mathbb E[x_{10}]", r"x_i \sim \mathrm{Poisson}(r_i)"),
    ("through the entries", r"\frac{\partial}{\partial x_1} (x_1 x^\top x)"),
    ("x_{t} depends on t", r"\frac{d}{dt} (t x_t)"),
    ("m_{z} depends on z", var("y"), r"y \sim \mathcal N(m_z, 1)", r"z \sim \mathrm{Bern}(1/2)"),
    (r"what \bar{x} is", r"\mathbb E[x_n \bar x]", SAMPLE),
    ("conditioning on x + y", r"\mathbb E[x \mid x + y]", X, Y),
    ("above 9", r"p(\lambda \mid x_{10})", *POISSON),
    (r"what \bar{x} is", r"p(\lambda \mid \bar x)", *POISSON),
    ("what x_{-i} is", r"p(\lambda \mid x_{-i})", *POISSON),
    ("conditioning on x =", r"p(\lambda \mid x)", *POISSON, "x = x_1 + x_2"),
    ("conditional average", "m", *POISSON, r"m = \mathbb E[\lambda \mid x_{1:N}]"),
    ("say which one", r"p(\tilde y \mid y_{1:N})", r"y_n \sim \mathcal N(x c_n, 1)", X),
    ("joint event", "P(x > 1, x < 2)", RATE),
    ("probability zero", "P(x = 1)", RATE),
    ("the event x = y", "P(x = y)", COUNT, r"y \sim \mathrm{Poisson}(1)"),
    ("holds y fixed", r"\mathbb E_x[x y]", X, Y),
    ("holds y fixed", r"\mathbb E_{p(x \mid y)}[x]", X, CHILD),
    ("find that density first", r"\mathrm{KL}(p(x \mid y) \| p(x))", X, CHILD),
    (r"the number \pi too", "H[x]", r"x \sim \mathcal N(\pi, 1)", r"\pi > 0"),
]


def refusal(target, given):
    with pytest.raises((derive.NoClosedForm, derive.BadQuestion)) as raised:
        derive.find(target, given)
    return str(raised.value)


@pytest.mark.parametrize("case", ANSWERED, ids=lambda case: case[0])
def test_question_is_read_as_it_is_stated(case, agrees):
    target, expected, *given = case
    found = derive.find(target, given)
    assert agrees(found.answer, expected, found.given), found.answer
    assert not agrees(found.answer, f"2 ({expected})", found.given)


@pytest.mark.parametrize("case", UNUSABLE, ids=lambda case: case[-1])
def test_given_that_cannot_be_used_is_quoted_with_its_obstacle(case):
    obstacle, target, *given = case
    message = refusal(target, given)
    assert obstacle in message
    assert f"'{given[-1]}'" in message


@pytest.mark.parametrize("case", MISREADABLE, ids=lambda case: case[1])
def test_target_that_would_be_misread_is_refused(case):
    words, target, *given = case
    assert words in refusal(target, given)


@pytest.mark.parametrize("spread", ["4", "s", r"\sigma", r"\sigma^2"])
def test_normal_takes_a_variance_and_says_so(spread, agrees):
    found = derive.find(var("x"), rf"x \sim \mathrm{{Normal}}(0, {spread})")
    assert agrees(found.answer, spread, found.given)
    assert "second parameter of a Gaussian is its variance" in found.statement


@pytest.mark.parametrize("given", [[], [r"W \in \mathbb R^{D \times D}"]])
def test_capital_between_bars_is_a_matrix_and_not_a_symmetric_one(given):
    found = derive.find(r"\nabla_W \ln|W|", given)
    assert found.answer == r"(W^{\top})^{-1}"
    assert len(found.given) == 1
    assert r"D \times D" in found.given[0]


def test_letter_that_is_taken_for_a_scalar_is_said_to_be():
    found = derive.find(r"\nabla_W W^2")
    assert (found.answer, found.statement) == (
        "2 W",
        "With no shape given, these are scalars: $W$.",
    )
    stated = derive.find(r"\nabla_W \ln|W|", r"W \in \mathbb R")
    assert (stated.answer, stated.statement) == (r"\frac{1}{W}", "")


def test_pi_is_a_parameter_of_the_answer():
    found = derive.find(MEAN, r"x \sim \mathrm{Bin}(n, \pi)")
    assert found(n=8, pi=0.25) == pytest.approx(2)
