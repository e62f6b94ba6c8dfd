"""Seeded shaking of the parser, the printer and the judge."""

import random

import pytest

import derive
from derive.context.standalone import as_document, read_formulas
from derive.expression.tree import Node, Op, add, divide, function, negate, number, power, symbol
from derive.tex.printer import to_tex
from derive.verdicts.document import judge_document

PIECES = r"""x y n i A p f d e E 0 1 2 .5 + - = = = < , ; | | \| ! ' ^ ^ _ _
( ( ) ) [ ] { { } } & \\ / :
\frac \sqrt \sum \prod \int \lim \to \infty \partial \nabla \log \exp \mathbf \hat \bar \mathcal N
\mathbb \text \left \right \dots \cdot \mid \sim \in \propto \binom \begin{pmatrix} \end{pmatrix}
\begin{cases} \end{cases} \underbrace \overset \arg \max \quad \Gamma \mu \Sigma ^T ^{-1} \langle
\rangle \{ \} \Rightarrow \le _{i=1}^n \mathrm{Beta} \operatorname{tr}""".split()  # noqa: SIM905


def random_tree(rng, depth):
    if not depth:
        return rng.choice([*map(symbol, "abxy"), symbol(r"\mu"), number(rng.randint(2, 9))])
    first, second = (random_tree(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [
            add(first, second),
            add(first, negate(second)),
            Node(Op.MUL, (function("sin", first), function("exp", second))),
            divide(first, second),
            power(first, second),
            function("sqrt", first),
            function("gamma", first),
        ]
    )


def test_printing_and_reading_back_gives_the_same_tree():
    rng = random.Random(0)
    for _ in range(300):
        tree = random_tree(rng, 4)
        assert read_formulas([to_tex(tree)])[0][0].sides[0].tree == tree, to_tex(tree)


def shake(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        formulas = [" ".join(rng.choices(PIECES, k=rng.randint(1, 14))) for _ in range(3)]
        problems = judge_document(as_document(formulas)).problems
        assert not any("derive failed" in problem.message for problem in problems), formulas


def test_no_text_makes_the_judge_fail():
    shake(seed=0, count=500)


IDENTITY = r"@1 ( @2 + @3 ) ^ 2 = @1 @2 ^ 2 %s 2 @1 @2 @3 + @1 @3 ^ 2"
NAMES = ["a", "b", "s", "t", "u", "z", r"\alpha", r"\theta", r"\hat{x}", "{x_0}"]
DELIMITERS = ["$%s$", "$$%s$$", r"\[%s\]", r"\begin{equation}%s\end{equation}"]


@pytest.mark.parametrize("seed", range(20))
def test_names_spacing_and_delimiters_change_no_verdict(seed):
    rng = random.Random(seed)
    template = IDENTITY
    for place, name in enumerate(rng.sample(NAMES, 3), 1):
        template = template.replace(f"@{place}", name)
    if rng.random() < 0.5:
        template = template.replace("(", r"\left[").replace(")", r"\right]")
    template = template.replace(" ", rng.choice([" ", "  ", "\n"])).strip()
    delimiter = rng.choice(DELIMITERS)
    true, false = (derive.check(delimiter % (template % sign)).steps[0] for sign in "+-")
    assert true.verdict.holds
    assert not false.verdict.holds
