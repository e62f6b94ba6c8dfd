"""What has no answer is refused with its reason, and no faulty recipe gets past the verifier."""

from dataclasses import replace

import pytest

import derive
from derive.expression.tree import Node, Op, add, multiply, number, power
from derive.recipes import integration, optimum, recognition, working

EXPONENTIAL = r"x \sim \mathrm{Exp}(\lambda)"
POISSON = (r"x_n \sim \mathrm{Poisson}(\lambda)", r"\lambda \sim \mathrm{Gam}(a,b)")
MEAN = r"\mathbb E[x]"

# A piece of the message, the target, and what is given.
UNANSWERED = [
    ("diverges", MEAN, r"x \sim \mathrm{Cauchy}(0, 1)"),
    ("diverges", MEAN, r"x \sim \mathrm{Pareto}(m, a)", "a < 1"),
    ("no closed form", "H[x]", r"x \sim \mathrm{Poisson}(\lambda)"),
    ("no closed form", r"\int_{-1}^1 x^{-2} dx"),
    ("does not integrate to 1", MEAN, "p(x) = 2 e^{-x}", "x > 0"),
    ("negative somewhere", MEAN, "p(x) = 4x - 1", r"x \in [0, 1]"),
    ("no finite answer", r"\mathrm{KL}(\mathcal N(0, 1) \| \mathrm{Exp}(1))"),
    (
        "not conjugate",
        r"p(\lambda \mid x_{1:N})",
        POISSON[0],
        r"\lambda \sim \mathrm{LogNormal}(m, v)",
    ),
    (
        "no closed form",
        r"\arg\max_w p(y_{1:N} \mid w)",
        r"y_n \sim \mathrm{Bern}(\sigma(w^\top x_n))",
    ),
    ("no closed form", r"\arg\min_x (x^3 - 3x)"),
    ("opposite extreme", r"\arg\max_x x^2"),
    ("could not be confirmed", r"\arg\max_x (x - \ln x)"),
    ("outside the range", r"\arg\min_x (x - 1)^2", "x > 2"),
    ("no recipe that respects", r"\arg\min_w \|y - Xw\|^2", r"\|w\| \le 1"),
    ("no recipe that respects", r"\arg\min_{a,b} (a^2 + b^2)", "a + b = 1"),
    ("bounds on the entries", r"\arg\min_w \|y - Xw\|^2", r"w \ge 0"),
    ("no recipe that respects", "p(x)", r"p(x) \propto e^{-x^2}", "x^2 < 1"),
    (
        "no recipe that respects",
        r"\mathbb E[xy]",
        EXPONENTIAL,
        r"y \sim \mathcal N(0, 1)",
        r"\operatorname{cov}[x, y] = 1/2",
    ),
    ("no recipe that respects", r"\arg\min_x \|x\|^2", "b = A x"),
    ("no recipe that respects", r"\arg\min_x (x - a)^2", r"x \in S"),
    (
        "for each observation",
        "p(x_{1:N})",
        r"x_n \sim \mathrm{Exp}(r_n)",
        r"r_n \sim \mathrm{Exp}(1)",
    ),
    ("derive finds no closed form", r"\int_0^\infty \frac{e^{-x} - e^{-2x}}{x} dx"),
    ("ask for its moments", "p(y)", "y = 2x", EXPONENTIAL),
    ("through the entries", r"\nabla_x \sum_{k=1}^K e^{x_k}", r"x \in \mathbb R^K"),
    ("the event", r"\mathbb E[x \mid x > t]", EXPONENTIAL),
    ("not that of its law", MEAN, r"x \sim \mathcal N(0, 1)", "x > 0"),
    ("conditioning on s =", r"p(\lambda \mid s)", *POISSON, r"s = \sum_{n=1}^N x_n"),
    ("too high", r"\mathbb E[(x + 1)^{500}]", EXPONENTIAL),
    ("no recipe", "a + b"),
]
UNREADABLE = [
    ("cannot read", "x +"),
    ("one expression", ""),
    ("one expression", "x = 1"),
    ("no law is given", MEAN),
    ("no law is given", r"\operatorname{var}[y]", EXPONENTIAL),
    ("not a law that derive knows", MEAN, r"x \sim \mathrm{Foo}(a)"),
    ("is not a law, an equation or a range", MEAN, EXPONENTIAL, "y"),
    ("itself as a parameter", MEAN, r"x \sim \mathrm{Exp}(x)"),
    ("two laws", MEAN, EXPONENTIAL, r"x \sim \mathcal N(0, 1)"),
    ("circle", MEAN, r"x \sim \mathcal N(y, 1)", r"y \sim \mathcal N(x, 1)"),
    ("do not say what y_{1:N} is", r"p(\lambda \mid y_{1:N})", *POISSON),
    ("does not depend on", r"\nabla_w L"),
    ("at most", "x" + " + x" * 600),
]
QUESTIONS = [
    (r"\operatorname{var}[x]", EXPONENTIAL),
    (r"p(\lambda \mid x_{1:N})", *POISSON),
    ("p(y)", r"x \sim \mathcal N(m, P)", r"y \sim \mathcal N(H x, R)"),
    (r"\nabla_w \|y - Xw\|^2",),
]


@pytest.mark.parametrize(
    ("error", "case"),
    [(derive.NoClosedForm, c) for c in UNANSWERED] + [(derive.BadQuestion, c) for c in UNREADABLE],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_refusal_gives_its_reason(error, case):
    words, target, *given = case
    with pytest.raises(error) as refusal:
        derive.find(target, given)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "density", [r"\mathrm{Cauchy}(x \mid \mu, s)", r"\mathcal U(x \mid 0, \theta)"]
)
def test_other_law_is_no_family(density):
    with pytest.raises(derive.NoClosedForm, match="no exponential family"):
        derive.family(density)


@pytest.mark.parametrize("question_", QUESTIONS, ids=lambda question: question[0])
def test_slip_in_any_row_withholds_the_answer(question_, monkeypatch):
    target, *given = question_
    rows = [step for claim in derive.find(target, given).chains for step in claim.steps]
    honest = working.Chain.add

    def with_slip(place):
        seen = []

        def add_row(chain, value, because, sign="=", checks=()):
            tree = value if isinstance(value, Node) else working.write(value)
            if working.to_tex(tree) != working.to_tex(chain.last):
                seen.append(tree)
                if len(seen) == place:
                    slip = power(tree, number(2)) if sign != "=" else multiply(number(2), tree)
                    # A row with checks of its own is judged by them, so they carry the slip too.
                    square = Node(Op.MUL, (add(tree, tree), tree))
                    checks = [replace(c, right=slip if c.sign == "=" else square) for c in checks]
                    tree = slip
            honest(chain, tree, because, sign, checks)

        return add_row

    for place in range(1, len(rows) + 1):
        monkeypatch.setattr(working.Chain, "add", with_slip(place))
        with pytest.raises(derive.NoClosedForm, match="could not be verified"):
            derive.find(target, given)


def test_wrong_integral_is_caught(monkeypatch):
    honest = integration.integral
    monkeypatch.setattr(
        integration, "integral", lambda *a: replace(honest(*a), expr=honest(*a).expr * 1001 / 1000)
    )
    with pytest.raises(derive.NoClosedForm, match="could not be verified"):
        derive.find(MEAN, EXPONENTIAL)


def test_wrong_kernel_is_caught(monkeypatch):
    honest = recognition.recognise

    def off_by_one(*arguments):
        law = honest(*arguments)
        return replace(law, parameters=(law.parameters[0] - 1, law.parameters[1]))

    monkeypatch.setattr(recognition, "recognise", off_by_one)
    with pytest.raises(derive.NoClosedForm, match="could not be verified"):
        derive.find(r"p(\lambda \mid x_{1:N})", POISSON)


def test_maximiser_that_is_nearly_right_is_caught(monkeypatch):
    honest = optimum.root
    monkeypatch.setattr(optimum, "root", lambda *arguments: honest(*arguments) * 1001 / 1000)
    with pytest.raises(derive.NoClosedForm, match="could not be"):
        derive.find(r"\arg\max_\lambda p(x_{1:N} \mid \lambda)", POISSON[0])


def test_a_list_from_0_is_not_taken_for_one_from_1():
    given = [r"x_0, \dots, x_N \sim \mathrm{Exp}(a)", r"a \sim \mathrm{Exp}(1)"]
    with pytest.raises(derive.BadQuestion, match="counted from 1"):
        derive.find(r"p(a \mid x)", given)
