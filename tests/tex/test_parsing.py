"""Each spelling reads as the plain one does."""

import pytest

from derive.context.standalone import read_formulas
from derive.tex.chains import read_chains
from derive.tex.items import ParseError
from derive.tex.tokens import tokenize


def tree(tex):
    return read_formulas([tex])[0][0].sides[0].tree


@pytest.mark.parametrize(
    ("spelling", "plain"),
    [
        (r"\frac12", r"\dfrac{1}{2}"),
        (r"{a \over b}", "a/b"),
        ("1/2s", r"\frac{1}{2s}"),
        ("x^2_i", "x_i^2"),
        (r"{\bf x}^\mathrm{T}", r"\boldsymbol{x}^\top"),
        (r"\mathbf{A B}^{-1}", r"\mathbf A \mathbf B^{-1}"),
        (r"\widehat{\mathbf w}", r"\mathbf{\hat w}"),
        (r"||v||^2", r"\left\lVert v \right\rVert^2"),
        (r"|U^T||U|", r"\left|U^T\right| \left|U\right|"),
        (r"p(\mathbf{x_a|x_b})", r"p\left(\mathbf x_a \middle| \mathbf x_b\right)"),
        (r"p\left(y \left| x \right.\right)", r"P(y \mid x)"),
        (r"\sum^n_{i=1} a_i + b_i + c", r"\left(\sum\limits_{i=1}^n (a_i + b_i)\right) + c"),
        (r"\sum x_i", r"\sum_i x_i"),
        (r"a_1 + \dots + a_n", r"\sum_{i=1}^n a_i"),
        (r"\prod_i a_i \cdot b", r"(\prod_i a_i) b"),
        (r"\log a\,b", r"\log(a) b"),
        (r"\exp\{x\}", "e^x"),
        (r"{n \choose k}", r"\left(\begin{array}{c} n \\ k \end{array}\right)"),
        ("Var(X)", r"\mathbb V[X]"),
        (r"E(X - m)^2", r"\mathbb E[(X - m)^2]"),
        (r"\mathcal N(x; m, s^2)", r"N(x \mid m, s^2)"),
        (r"\mathbf 1\{y = 1\}", r"\mathbb I(y = 1)"),
        (r"a \underbrace{- b + c}_{\text{rest}}", "a - b + c"),
        (r"\textcolor{red}{a + b} \nonumber", r"\boxed{a} + b"),
        (r"\partial_w f(w)", r"\frac{\mathrm d f(w)}{\mathrm d w}"),
        (r"\mathop{argmax}\limits_m f(m)", r"\underset{m}{\arg\max} f(m)"),
        (r"q(1 - q)", r"q \times (1 - q)"),
    ],
)
def test_reads_alike(spelling, plain):
    assert tree(spelling) == tree(plain)


@pytest.mark.parametrize(
    ("tex", "counts"),
    [
        (r"\begin{align} a &= b \\ &= c \\ d &= e \end{align}", [2, 1]),
        (r"m = 0, \quad v = 1", [1, 1]),
        (r"a = b = \\ = c", [2]),
        (r"s &= a + b \\ &\quad + c \\[6pt] &= d", [2]),
        (r"& f(x) \\ &= g(x)", [1]),
        (r"v = \begin{pmatrix} 1 \\ 2 \end{pmatrix}", [1]),
        (r"a &= 2x \quad \text{(chain rule)} \\ &= b", [2]),
        (r"y = 2u \quad\text{where } u = x + 1", [1, 1]),
        (r"P(X = 1 \mid Y > 0) = q", [1]),
        (r"a &= \left( b \right. \\ &\left. + c \right)", [1]),
        (r"x_i = 0, \; i = 1, \ldots, n", [1, 1]),
    ],
)
def test_rows_make_chains(tex, counts):
    assert [len(chain.signs) for chain in read_chains(tokenize(tex))] == counts


@pytest.mark.parametrize(
    ("tex", "named"), [(r"a \pm b", r"\pm"), (r"\oint f", r"\oint"), ("a +", "operand")]
)
def test_an_error_names_the_construct(tex, named):
    with pytest.raises(ParseError) as caught:
        tree(tex)
    assert named in str(caught.value).partition(": ")[2]
