"""Trees go to SymPy and come back with their meaning."""

import pytest
import sympy
from statements_to_prove import read

from derive.symbolic.prover import from_sympy, to_sympy
from derive.tex.printer import to_tex


def converted(tex, *given):
    goal = read(" ; ".join((f"{tex} = {tex}", *given))).goal
    return to_sympy(goal.left, goal.setting)


@pytest.mark.parametrize(
    "tex",
    [
        r"\frac{a b}{(a+b)^2 (a+b+1)} - 0.25",
        r"\ln(1 + e^{-x}) + \sqrt{y} \arctan(x)",
        r"\frac{\Gamma(a) \psi(a)}{\mathrm{B}(a, b)} + I_1(a) + \Phi(x)",
        r"\sum_{n=1}^N (x_n - \mu_0)^2",
        r"\prod_{k=1}^K \mu_k^{2}",
        r"\int_0^\infty x^{a} e^{-x} dx + \Gamma(a)",
        r"\frac{d}{dx} f(x) \sin(x)",
        r"\lim_{x \to 0} \frac{\sin x}{x}",
        r"\begin{cases} x & x \ge 0 \\ -2x & \text{otherwise} \end{cases}",
        r"\mathcal N(x \mid \mu, \sigma^2) \mathrm{Gam}(\lambda \mid a, b)",
        r"\mathbf x^T (\mathbf A + \mathbf B^T)^{-1} \mathbf y \det(\mathbf A)",
    ],
)
def test_round_trip_keeps_the_value(tex):
    back = from_sympy(converted(tex))
    problem = read(f"{tex} = {tex}")
    assert problem.with_sides(problem.goal.left, back).prove().level == "proved"
    doubled = from_sympy(2 * converted(tex))
    assert problem.with_sides(problem.goal.left, doubled).prove().level == "none"


def test_domains_become_assumptions():
    symbols = {s.name: s for s in converted(r"x + \sigma + N + a", "a > 0").free_symbols}
    assert symbols["x"].is_real
    assert symbols["x"].is_positive is None
    assert symbols["sigma"].is_positive
    assert symbols["a"].is_positive
    assert symbols["N"].is_integer


def test_a_bound_variable_leaves_the_domain_of_its_letter():
    assert converted(r"\int_{-1}^1 |\sigma| d\sigma").doit() == 1


def test_matrices_keep_their_shapes_and_order():
    shapes = r"\mathbf A \in \mathbb R^{2 \times 3}", r"\mathbf B \in \mathbb R^{3 \times 2}"
    assert converted(r"\mathbf A \mathbf B", *shapes).shape == (2, 2)
    assert converted(r"\mathbf B \mathbf A", *shapes).shape == (3, 3)


def test_a_sum_of_vectors_depends_on_its_index():
    total = converted(r"\sum_{n=1}^2 \mathbf x_n", r"\mathbf x_n \in \mathbb R^D").doit()
    assert str(total) == "x(1) + x(2)"


def test_entries_count_from_one():
    vector = sympy.MatrixSymbol("x", 3, 1)
    assert to_tex(from_sympy(vector[0, 0])).endswith("_{1}")
    total = converted(r"\sum_{k=1}^2 k x_k + \mathbf x^T \mathbf x", r"\mathbf x \in \mathbb R^2")
    assert total.doit().subs(sympy.MatrixSymbol("x", 2, 1), sympy.Matrix([1, 10])).doit() == 122


def test_names_are_spelled_as_sympy_prints_them():
    assert to_tex(from_sympy(sympy.Symbol("mu_0"))) == r"\mu_{0}"
    assert to_tex(from_sympy(sympy.Symbol("rate"))) == r"\mathrm{rate}"


def test_what_has_no_counterpart_is_named():
    with pytest.raises(ValueError, match="airyai"):
        from_sympy(sympy.airyai(sympy.Symbol("x")))
    with pytest.raises(ValueError, match="event"):
        converted("P(X > 1)")


def test_text_is_never_parsed_by_sympy():
    with pytest.raises(ValueError, match="x"):
        from_sympy("x + 1")
