import pytest
from reading_helpers import blocks, formulas, found, problems

from derive.documents.reading import read_text


@pytest.mark.parametrize(
    ("definition", "use", "expansion"),
    [
        (r"\newcommand{\tp}{^\top}", r"x\tp y", r"x^\topy"),
        (r"\newcommand*\sq[1]{#1^2}", r"\sq{a}+\sq b", "a^2+b^2"),
        (r"\newcommand{iid}{\sim}", r"\iid", r"\sim"),
        (r"\newcommand{\Ex}[2][p]{E_{#1}[#2]}", r"\Ex{a}\Ex[q]{b}", "E_{p}[a]E_{q}[b]"),
        (r"\renewcommand{\vec}[1]{\mathbf{#1}}", r"\vec x", r"\mathbf{x}"),
        (r"\def\a{1}\providecommand\a{2}\providecommand\b{3}", r"\a\b", "13"),
        (r"\def\f#1#2{#2-#1}", r"\f ab", "b-a"),
        (r"\def\f(#1,#2){#2-#1}", r"\f(a,{b,c})", "b,c-a"),
        (r"\def\a{1}\let\b=\a\def\a{2}", r"\a\b", "21"),
        (r"\let\old\phi\let\phi\varphi\let\varphi\old", r"\phi\varphi", r"\varphi\phi"),
        (r"\let\old\hat\renewcommand\hat[1]{\old{#1}_0}", r"\hat x", r"\hat{x}_0"),
        (r"\DeclareMathOperator*{\am}{am}", r"\am_x", r"\operatorname*{am}_x"),
        (r"\newcommandx\f[3][1=x,2={a,b}]{#1;#2;#3}", r"\f{c}+\f[y]{c}", "x;a,b;c+y;a,b;c"),
        (r"\DeclarePairedDelimiter\p{(}{)}", r"\p*{a}\p[\big]{b}", r"\left(a\right)\left(b\right)"),
        (r"\DeclarePairedDelimiterX\p[2]{(}{)}{#1,#2}", r"\p{a}{b}", r"\left(a,b\right)"),
        (r"\NewDocumentCommand\E{o m}{E\IfValueT{#1}{_#1}#2}", r"\E{x}\E[q]{y}", "ExE_qy"),
        (r"\def\R{\ensuremath{\mathbb R}\xspace}", r"\R", r"\mathbbR"),
        (r"\def\a{\ifmmode x\else y\fi}", r"\a", "x"),
        (r"\def\v#1{\mathchoice{\mbox{\boldmath$#1$}}{}{}{}}", r"\v a", r"{\boldsymbol{a}}"),
        (r"\def\s{a+b}", r"\frac\s2+\frac{1}\s+\sqrt\s", r"\frac{a+b}2+\frac{1}{a+b}+\sqrt{a+b}"),
        (r"\def\make#1{\def#1##1{##1!}}", r"\make\f\f n", "n!"),
        (r"\newenvironment{v}{\begin{pmatrix}}{\end{pmatrix}}", r"\begin{v}a\end{v}", None),
        (r"\def\vec#1{\@bold{#1}}", r"\vec x", r"\vecx"),
        (r"\newcommand{\norm}{N}", r"\norm{a}", "N{a}"),
        ("", r"\unknown{a}\norm(0,1)", r"\unknown{a}\norm(0,1)"),
        ("", r"\abs{a}\norm*{b}", r"\left|a\right|\left\|b\right\|"),
        ("", r"\pdv{f}{x}", r"\frac{\partialf}{\partialx}"),
        ("", r"\pdv[2]{x}f", r"\frac{\partial^{2}}{\partialx^{2}}f"),
        ("", r"\pdv{f}{x}{y}", r"\frac{\partial^2f}{\partialx\partialy}"),
        ("", r"\dv{f}{x}\dd{x}", r"\frac{\mathrm{d}f}{\mathrm{d}x}\mathrm{d}x"),
        ("", r"\tr\bm A\symbf{B}", r"\operatorname{tr}\boldsymbolA\boldsymbol{B}"),
        ("", r"e^\abs{a}\qty(f(x))", r"e^{\left|a\right|}\left(f(x)\right)"),
    ],
)
@pytest.mark.parametrize(
    ("layout", "syntax"),
    [("{}\n\n${}$", "latex"), ("{}\n\n${}$", "markdown"), ("$$ {} $$\n\n${}$", "markdown")],
)
def test_every_form_of_definition(definition, use, expansion, layout, syntax):
    expected = expansion or r"\begin{pmatrix}a\end{pmatrix}"
    assert found(layout.format(definition, use), syntax) == [expected]


def test_a_definition_holds_from_its_place_on():
    assert found(r"$\a$ $\def\a{1}\a$ $\def\a{2}$ $\a$") == [r"\a", "1", "2"]


def test_a_body_has_the_place_of_its_call_and_an_argument_its_own():
    text = r"\def\eq{=}\def\sq#1{#1^2\eq} $\sq{a} b$"
    [formula] = blocks(read_text(text))
    places = {token.text: text[token.start : token.end] for token in formula.tokens}
    assert places == {"a": "a", "^": r"\sq{a}", "2": r"\sq{a}", "=": r"\sq{a}", " ": " ", "b": "b"}


DOUBLINGS = "".join(rf"\def\{'m' * n}{{\{'m' * (n + 1)}\{'m' * (n + 1)}}}" for n in range(1, 40))


@pytest.mark.parametrize(
    ("definition", "use", "reason"),
    [
        (r"\def\a{\a}", r"\a", r"\a is recursive"),
        (r"\def\a{\a\a}", r"\a", r"\a is recursive"),
        (r"\def\a{x\b}\def\b{\a}", r"\a", "is recursive"),
        (r"\def\a#1{\a{#1#1}}", r"\a x", r"\a expands past the limit"),
        (DOUBLINGS, r"\m", r"\m expands past the limit"),
        (r"\def\a#1#2{#1}", r"\a{x}", r"\a cannot be expanded"),
    ],
    ids=range(6),
)
def test_a_macro_that_cannot_be_expanded_fails_its_formula_alone(definition, use, reason):
    document = read_text(f"{definition}\\def\\ok{{1}}\n$y={use}$ and $\\ok$", syntax="latex")
    assert reason in blocks(document)[0].failure
    assert formulas(document) == ["y=" + use.replace(" ", ""), "1"]
    assert problems(document) == [(2, blocks(document)[0].failure)]


def test_long_and_deep_formulas_are_within_the_limits():
    long = " + ".join(rf"\sq{{x_{{{n}}}}}" for n in range(5000))
    deep = r"\abs{" * 100 + "x" + "}" * 100
    terms, bars = found(rf"\def\sq#1{{#1^2}} $${long}$$ ${deep}$")
    assert (terms.count("^2"), bars.count("|")) == (5000, 200)


def test_a_broken_definition_is_reported():
    document = read_text("\\newcommand{\\a}{x\n\n$y$", syntax="latex")
    assert formulas(document) == ["y"]
    assert r"\newcommand cannot be read" in document.problems[0].message
