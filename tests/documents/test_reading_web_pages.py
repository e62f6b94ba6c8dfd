import pytest
from reading_helpers import blocks, formulas, found, place, problems, prose

from derive.documents.model import Directive, Heading
from derive.documents.reading import read_text

ANNOTATED = (
    "<semantics><mrow><mi>a</mi></mrow>"
    '<annotation encoding="application/x-tex">a &lt; b</annotation></semantics>'
)
MATHJAX_PICTURE = '<span class="MathJax_Preview"></span><span class="MathJax"><span>a</span></span>'
KATEX = (
    f'<span class="katex"><span class="katex-mathml"><math>{ANNOTATED}</math></span>'
    '<span class="katex-html"><span>a&lt;b</span></span></span>'
)


@pytest.mark.parametrize(
    ("markup", "display"),
    [
        (KATEX, False),
        (f'<span class="katex-display">{KATEX}</span>', True),
        (f'<math display="block">{ANNOTATED}</math>', True),
        (r'<math alttext="{\displaystyle a &lt; b}"><mi>a</mi></math>', False),
        ('<script type="math/tex; mode=display">a < b</script>', True),
        (
            MATHJAX_PICTURE + '<script type="math/tex">a < b</script>',
            False,
        ),
        ('<mjx-container><mjx-math data-latex="a &lt; b"></mjx-math></mjx-container>', False),
        ('<img class="math" alt="a &lt; b" src="a.png">', False),
        (r'<span class="math inline">\(a &lt; b\)</span>', False),
        ("$$a<br>\n&lt; b$$", True),
    ],
)
def test_a_saved_page_gives_each_formula_once(markup, display):
    page = f"<html><title>$t$</title><p>So {markup} holds.</p><pre>$x$</pre><!-- $y$ --></html>"
    assert found(page, "html") == ["a<b"]
    document = read_text(page, syntax="html")
    [formula] = blocks(document)
    assert (formula.display, prose(document)) == (display, "So holds.")
    assert page[formula.tokens[0].start :].startswith(("a &lt;", "a <", "a<br>"))


def test_a_page_has_macros_headings_and_directives():
    page = "<script>MathJax={tex:{macros:{a:'1'}}}</script><h2>A <b>title</b></h2>\n"
    document = read_text(page + r"<!-- derive: skip --><p>\(x = \a\)</p>", syntax="html")
    assert formulas(document) == ["x=1"]
    assert place(blocks(document)[0], "=") == (2, 29)
    assert [(h.text, h.level) for h in blocks(document, Heading)] == [("A title", 2)]
    assert [directive.verb for directive in blocks(document, Directive)] == ["skip"]


def test_formulas_without_tex_are_reported():
    document = read_text("\n" + "<math><mi>a</mi></math>" * 2, syntax="html")
    [(line, message)] = problems(document)
    assert (line, formulas(document)) == (2, [])
    assert "no TeX for 2 of its formulas" in message


@pytest.mark.parametrize("end", ["<code>$y$", "<!-- $y$"])
def test_a_page_that_is_cut_short_is_reported(end):
    document = read_text("$x$" + end, syntax="html")
    assert formulas(document) == ["x"]
    assert "never closed" in document.problems[0].message


COPIED = """1.2 Squares
For any n n n and θ \\theta θ we have:
( n + 1 ) 2 = n 2 + 1 (n+1)^2=n^2+1 (n+1)2=n2+1
and a quotient,
−
ln
θ
2
=
∣
y
∣
-\\frac{\\ln \\theta}{2} = \\left| y \\right|
−2lnθ=∣y∣
"""


@pytest.mark.parametrize("syntax", ["text", "markdown"])
def test_a_copied_page_gives_its_tex(syntax):
    document = read_text(COPIED, syntax=syntax)
    quotient = r"-\frac{\ln\theta}{2}=\left|y\right|"
    assert formulas(document) == ["n", r"\theta", "(n+1)^2=n^2+1", quotient]
    assert [formula.display for formula in blocks(document)] == [False, False, True, True]
    assert place(blocks(document)[2], "=") == (3, 30)
    assert [heading.text for heading in blocks(document, Heading)] == ["1.2 Squares"]
    assert prose(document).startswith("For any and we have: and a quotient,")


def test_tex_whose_copies_disagree_is_reported_and_not_guessed():
    document = read_text(COPIED.replace("−2lnθ", "−3lnθ"), syntax="text")
    assert len(formulas(document)) == 3
    assert [line for line, _ in problems(document)] == [13]
