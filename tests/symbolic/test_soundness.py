"""The prover refuses false claims by itself, with no numeric check before it."""

import pytest
from statements_to_prove import listed, read

import derive
from derive.context.domains import Domain
from derive.expression.tree import ABSENT, ZERO, Node, Op, function, power, relation, symbol
from derive.symbolic.prover import prove
from derive.verdicts.claims import Form
from derive.verdicts.proof import form_of

X = symbol("x")


@pytest.mark.parametrize(("heading", "line"), [*listed("traps.txt"), *listed("false_in_notes.txt")])
def test_false_claim_is_not_proved(heading, line):
    allowed = ("none", "small-sizes") if heading == "true at small sizes" else ("none",)
    assert read(line).prove(seconds=0.5).level in allowed


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"1 \ge 1", "1 > 1"),
        (r"x^3 > 0 ; x > 0", r"x^3 > 0 ; x \ge 0"),
        (r"p^2 < p ; p \in (0, 1)", r"p^2 < p ; p \in (0, 1]"),
        (r"\mathbb I[x > 0] = 1 ; x > 0", r"\mathbb I[x > 0] = 1 ; x \ge 0"),
        (r"\sum_{n=1}^N (x_n^2 - x_n + 1) > 0", r"\sum_{n=1}^{N-1} (x_n^2 - x_n + 1) > 0"),
        (r"\sum_{n=1}^{N-1} \frac{1}{N-1} = 1 ; N > 1", r"\sum_{n=1}^{N-1} \frac{1}{N-1} = 1"),
        (
            r"\|\mathbf A\|_F^2 = \operatorname{tr}(\mathbf A^T \mathbf A)",
            r"\|\mathbf A\|_2^2 = \operatorname{tr}(\mathbf A^T \mathbf A)",
        ),
        (
            r"\int_0^1 2 e^{x^3} dx = 2 \int_0^1 e^{x^3} dx",
            r"\int_0^\infty 2 e^{x^3} dx = 2 \int_0^\infty e^{x^3} dx",
        ),
        (r"\frac{d}{dx} (x y) = y ; y = z^2", r"\frac{d}{dx} (x y) = y ; y = x^2"),
        (
            r"\mathbf X \det(\Sigma) \propto \mathbf X ; for \mathbf X",
            r"\mathbf X \Sigma \propto \mathbf X ; for \mathbf X",
        ),
        (
            r"\mathbb E[x y] = 0 ; x \sim \mathcal N(0, 1) ; y \sim \mathcal N(0, 1) ; x \perp y",
            r"\mathbb E[x y] = 0 ; x \sim \mathcal N(0, 1) ; y \sim \mathcal N(0, 1)",
        ),
        (
            r"\mathbb E[x y] = 1 ; x \sim \mathcal N(0, 1) ; y \sim \mathcal N(x, 1)",
            r"\mathbb E[x y] = 0 ; x \sim \mathcal N(0, 1) ; y \sim \mathcal N(x, 1)",
        ),
    ],
)
def test_a_guard_lets_the_true_neighbour_through(true, false):
    assert read(true).prove().level == "proved"
    assert read(false).prove(seconds=0.5).level != "proved"


def test_the_sign_reaches_the_prover():
    forms = [form_of(Form.ORDER, sign) for sign in ("<", ">", r"\le", r"\ge")]
    assert forms == ["less", "less", "at_most", "at_most"]
    assert form_of(Form.EQUAL, r"\ne") is None


@pytest.mark.parametrize(
    ("line", "op", "name"),
    [
        (r"\ln(\pi) \ge \ln(2)", Op.CONSTANT, "i"),
        (r"\operatorname{var}[X] \ge 0", Op.MOMENT, "skew"),
        (r"\|\mathbf x\|^2 = \mathbf x^T \mathbf x", Op.NORM, "3"),
        (r"\operatorname{tr}(\mathbf A^T) = \operatorname{tr}(\mathbf A)", Op.TRANSPOSE, "H"),
    ],
)
def test_an_unknown_variant_is_not_read_as_a_known_one(line, op, name):
    def renamed(node):
        return Node(op, node.args, name) if node.op is op else node.map(renamed)

    goal = (problem := read(line)).goal
    assert problem.prove().level == "proved"
    assert (
        prove(renamed(goal.left), renamed(goal.right), goal.setting, form=goal.form).level == "none"
    )


def test_an_unknown_function_is_equal_only_to_itself():
    problem = read(r"\sum_i (\exp(\mathbf x))_i = \sum_i \exp(x_i)")

    def renamed(node):
        is_exp = node.op is Op.FUNCTION
        return function("softmax", *node.args) if is_exp else node.map(renamed)

    left, right = renamed(problem.goal.left), renamed(problem.goal.right)
    assert problem.prove().level == "proved"
    assert problem.with_sides(left, right).prove().level == "none"
    assert problem.with_sides(left, left).prove().level == "proved"


def test_an_unknown_op_or_domain_gives_no_proof():
    goal = read(r"0 \le x^2").goal
    strange = function("floor", Node(Op("CONJUGATE", 0), (X,)))
    square = power(strange, goal.right.args[1])
    assert prove(ZERO, goal.right, goal.setting, form="at_most").level == "proved"
    assert prove(ZERO, square, goal.setting, form="at_most").level == "none"
    goal.setting.domain = lambda _: Domain("quaternion")
    assert prove(ZERO, goal.right, goal.setting, form="at_most").level == "none"


def test_a_condition_that_the_domain_contradicts_gives_no_proof():
    goal = read("|x| = x ; x > 0").goal
    assert prove(goal.left, goal.right, goal.setting).level == "proved"
    negative = [relation("<", X, ZERO)]
    assert prove(goal.left, goal.right, goal.setting, conditions=negative).level == "none"


XYZ = " ; ".join(rf"{name} \sim \mathcal N(0, 1)" for name in "xyz")
CHILDREN = r"x \sim \mathcal N(z, 1) ; y \sim \mathcal N(z, 1) ; z \sim \mathcal N(0, 1)"
CUBE = r"\mathbb E[(\sum_{n=1}^N x_n)^3] = 0 ; x_n \sim \mathcal N(0, 1)"
PAIRWISE = r"x_n \text{ are pairwise independent}"


@pytest.mark.parametrize(
    ("claim", "enough", "too_little"),
    [
        (rf"\mathbb E[x y z] = 0 ; {XYZ}", r"x \perp y, z", r"x \perp y ; x \perp z ; y \perp z"),
        (rf"\mathbb E[x y] = 0 ; {XYZ}", r"x \perp y", r"x \perp y \mid z"),
        (rf"\mathbb E[x y] = 0 ; {XYZ}", r"x \perp y", r"x \perp z"),
        (rf"\mathbb E[x y] = 1 ; {CHILDREN}", r"x \perp y \mid z", r"x \perp y"),
        (CUBE, r"x_n \text{ are independent}", PAIRWISE),
    ],
)
def test_only_the_stated_independence_is_used(claim, enough, too_little):
    assert "independent draws" in read(f"{claim} ; {enough}").prove().rules
    assert read(f"{claim} ; {too_little}").prove(seconds=0.5).level != "proved"


@pytest.mark.parametrize("op", [Op.VARYING, Op.STANDARDISED])
def test_a_symbol_that_hides_a_dependence_is_no_constant(op):
    goal = read(r"\frac{d}{dx} (x y) = y").goal
    y = symbol("y")
    hiding = Node(op, (y, X) if op is Op.VARYING else (y, X, ABSENT))
    left = goal.left.with_args([goal.left.args[0].with_args([X, hiding]), X])
    assert prove(goal.left, goal.right, goal.setting).level == "proved"
    assert prove(left, hiding, goal.setting).level == "none"


@pytest.mark.parametrize(("given", "verdict"), [("b > 0", "proved"), (r"b \ge 0", "confirmed")])
def test_the_end_of_a_stated_range_reaches_the_prover(given, verdict):
    text = rf"Let ${given}$. Then $$\int_0^\infty b e^{{-bx}} dx = 1$$"
    assert derive.check(text, prove=True).steps[-1].verdict.value == verdict
