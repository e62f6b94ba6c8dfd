"""Steps that hold only with what the document says around them."""

import pytest

import derive

# The context, and the step that needs it.
CASES = {
    "function": (r"$f(t) = t^2 + 1$", r"$$f(a + 1) - f(a) = 2a + 1$$"),
    "negative function": (r"$g(x) < 0$", r"$$|g(x)| + x = x - g(x)$$"),
    "family": (r"$r_i = y_i - b x_i$", r"$$\sum_j r_j = \sum_j y_j - b \sum_j x_j$$"),
    "power": (r"$\sigma^2 = 1/\tau$", r"$$\ln \sigma + 1 = 1 - \frac12 \ln \tau$$"),
    "inverse": (r"$\Lambda = \Sigma^{-1}$", r"$$\ln|\Lambda| + \ln|\Sigma| = 0$$"),
    "symmetric": (r"Let $A$ be a symmetric matrix.", r"$$x^\top A y = y^\top A x$$"),
    "orthonormal": (r"$U^\top U = I$", r"$$\operatorname{tr}(U B U^\top) = \operatorname{tr}(B)$$"),
    "constraint": (r"$\sum_i a_i y_i = 0$", r"$$\sum_i a_i y_i (x_i + b) = \sum_i a_i y_i x_i$$"),
    "binary": (r"$x \in \{0, 1\}$", r"$$(1 - x)^2 = 1 - x$$"),
    "mean": (
        r"$\mathbb E[\epsilon] = 0$",
        r"$$\mathbb E[(c + \epsilon)^2] = c^2 + \mathbb E[\epsilon^2]$$",
    ),
    "density": (r"$p(x) = 2 e^{-2x}$ for $x > 0$.", r"$$\mathbb E[x] + 1 = \frac32$$"),
    "tail": (r"$X \sim \mathrm{Exp}(\lambda)$, $t > 0$", r"$$P(X > t) = e^{-\lambda t}$$"),
    "sample": (
        r"The $x_n \sim \mathcal N(\mu, \sigma^2)$ are independent.",
        r"$$\operatorname{var}[\sum_{n=1}^N x_n] = N \sigma^2$$",
    ),
    "blocks": (
        r"$$\mathbf x = \begin{pmatrix} \mathbf x_a \\ \mathbf x_b \end{pmatrix}$$",
        (r"$$\mathbf x^\top \mathbf x"
        r" = \mathbf x_a^\top \mathbf x_a + \mathbf x_b^\top \mathbf x_b$$"),
    ),
    "cited": (
        r"$$g = a + b \label{eq:g}$$ $$g = 7 c$$",
        r"$$2 g \overset{\eqref{eq:g}}{=} 2a + 2b$$",
    ),
    "comment": (r"<!-- derive: assume x > 0 -->", r"$$\sqrt{x^2} = x$$"),
}  # fmt: skip


def verdicts(text):
    return [step.verdict for step in derive.check(text).steps]


@pytest.mark.parametrize(("context", "step"), CASES.values(), ids=CASES)
def test_holds_with_its_context_and_not_without(context, step):
    assert verdicts(f"{context}\n\n{step}")[-1] == "confirmed"
    assert verdicts(step)[-1] != "confirmed"


def test_a_where_clause_defines_what_came_before():
    assert verdicts("$$y = (x+1)^2 - 1 = u^2 - 1$$\n\nwhere $u = x + 1$.")[1] == "confirmed"


def test_a_display_that_opens_with_a_sign_goes_on():
    assert verdicts("$$y = (x+1)^2$$\n\nand so\n\n$$= x^2 + 2x + 1$$") == ["given", "confirmed"]


def test_the_definitions_used_are_listed():
    step = derive.check(r"$u = x + 1$ $$2u - 2 = 2x$$").steps[-1]
    assert step.assumptions == ("u = x + 1",)


FALSE = "$$(a+b)^2 = a^2+b^2$$\n\n"


def test_skip_covers_one_formula():
    assert verdicts(f"<!-- derive: skip -->\n\n{FALSE}{FALSE}") == ["given", "wrong"]


def test_off_and_on_cover_a_region():
    text = f"<!-- derive: off -->\n\n{FALSE}{FALSE}<!-- derive: on -->\n\n{FALSE}"
    assert verdicts(text) == ["given", "given", "wrong"]


def test_skip_inside_a_formula_covers_its_row():
    text = "\\begin{align}\n(a+b)^2 &= a^2+b^2 \\\\ % derive: skip\n&= b^2 + a^2\n\\end{align}"
    steps = derive.check(text, syntax="latex").steps
    assert [step.verdict for step in steps] == ["given", "confirmed"]


def test_reset_forgets_definitions():
    assert verdicts("$u = x + 1$\n\n<!-- derive: reset -->\n\n$$2u - 2 = 2x$$")[-1] == "given"


def test_claims_leaves_no_display_as_given():
    assert verdicts("<!-- derive: claims -->\n\n$$x^2 + 1 = 5$$") == ["doubtful"]


def test_an_unknown_comment_is_reported():
    (problem,) = derive.check("<!-- derive: asume x > 0 -->").problems
    assert "asume" in problem.message
