import pytest
from reading_helpers import blocks, formulas, found, place, problems, prose, spell

from derive.documents.model import Directive, Heading
from derive.documents.reading import read_formula, read_text


@pytest.mark.parametrize(
    ("text", "display", "label"),
    [
        ("So $a=b$ here.", False, None),
        ("So $ a = b $ here.", False, None),
        ("所以$a=b$成立", False, None),
        ("So $a\n=b$ here.", False, None),
        (r"So \(a=b\) here.", False, None),
        (r"So \\(a=b\\) here.", False, None),
        ("So $`a=b`$ here.", False, None),
        ("So {math}`a=b` here.", False, None),
        ("So $$a=b$$ here.", False, None),
        ("{% m %}a=b{% em %}", False, None),
        ("$$a=b$$", True, None),
        ("1. $$a=b$$.", True, None),
        ("So $$\na\n\n=b\n$$ here.", True, None),
        (r"So \[ a=b \] here.", True, None),
        ("{% math %}\na=b\n{% endmath %}", True, None),
        ("```math\na=b\n```", True, None),
        ("```{math}\n:label: first\n\na=b\n```", True, "first"),
        (":::{math}\n:label: first\na=b\n:::", True, "first"),
        ("```{math} a=b\n```", True, None),
        ("$$\na=b\n$$ (eq:first)", True, "eq:first"),
        ("$$a=b$$ {#eq-first}", True, "eq-first"),
        ("$$a=b$$\n:eqlabel:`eq_first`", True, "eq_first"),
        ("> $$\n> a\n> =b\n> $$", True, None),
        ("> > $$a\n> > =b$$", True, None),
        ("> So\n$$a\n=b$$", True, None),
        ("````{exercise} Title\n:label: x\n```python\n'$c=d$'\n```\n$$a=b$$\n````", True, None),
        ("::: {.proof}\n$$a=b$$\n:::", True, None),
        ("- item\n\n    $$a=b$$", True, None),
        ("!!! note\n\n    $$a=b$$", True, None),
    ],
)
def test_every_delimiter(text, display, label):
    assert found(text) == ["a=b"]
    [formula] = blocks(read_text(text))
    assert (formula.display, formula.label) == (display, label)
    assert text[formula.tokens[0].start] == "a"


def test_environments_keep_their_edges():
    align = r"\begin{align*}a&=b\\[2pt]&=c\end{align*}"
    assert found(f"{align} and $${align}$$") == [align, align]
    assert found(r"\begin{pmatrix}a\end{pmatrix} \begin{itemize}\end{itemize}") == []


@pytest.mark.parametrize(
    "text",
    [
        "`$a=b$` and ``x ` $a=b$``",
        "```\n$$a=b$$\n```",
        "~~~python\n$$a=b$$\n~~~",
        "- item\n\n  ```r\n  df$x=df$y\n  ```",
        "> ```\n> $a=b$\n> ```",
        "```{r plot}\ndf$x=df$y\n```",
        "```{code-cell} python\n'$a=b$'\n```",
        ":::{code-cell}\n'$a=b$'\n:::",
        "````md\n```math\na=b\n```\n````",
        "Text.\n\n    $$a=b$$\n",
        "<!-- $a=b$\n\n$$c=d$$ -->",
        "% $a=b$ is a MyST comment",
        "<pre>$a=b$</pre> <code>$a=b$</code>",
        "{% highlight r %}df$x=df$y{% endhighlight %}",
        "{% comment %}$a=b${% endcomment %}",
        "---\ntitle: $a=b$\n---\n",
        r"\$a=b\$ as in \[1\] and \[Smith 2001\]",
    ],
)
def test_code_and_comments_are_not_claims(text):
    assert found(text + "\n\nThen $x=y$.") == ["x=y"]


@pytest.mark.parametrize(
    "prices",
    [
        "It costs $5 and sells for $10, so",
        "It costs $5, so",
        "From $5-$10 or $1,000.50/$2k:",
        "We get $5 + $3 = $8 and",
        "We get 5$ + 3$ = 8$ and",
        "Pay US$ 5 or US$ 6 and",
        "A bet of $1 pays back ($2) when",
        "价格是$5，成本是$3，所以",
        "Set $HOME and $PATH, and",
        "| $5 | $6 |",
        "It costs $5 (with",
    ],
)
def test_prices_are_not_formulas(prices):
    assert found(f"{prices} $2x=y$ holds, as does $x=1$.") == ["2x=y", "x=1"]


def test_formulas_that_resemble_prices():
    text = r"$5$ and $2 + 2 = 4$, $ 1/2 = 0.5 $, $2 ab = 2 ba$, $a$$b$, $10$th, $2^n$3"
    assert found(text) == ["5", "2+2=4", "1/2=0.5", "2ab=2ba", "a", "b", "10", "2^n"]


def test_dollars_within_text_do_not_close():
    assert found(r"$a=b \text{ if $c$}$ and $d$") == [r"a=b\text{if$c$}", "d"]


@pytest.mark.parametrize(
    "broken",
    [
        "$$ a = b",
        "$$\na = b\n\nThen",
        "$$ a = b\nand so it follows that",
        "$$ a = b\n\n## Next",
        "$$ a = b\n\nwhere k is odd",
        r"\[ a = b",
        r"\begin{align} a &= b",
        "{% math %} a = b",
        "so $a = b here",
        r"so \(a = b here",
    ],
)
@pytest.mark.parametrize("later", ["$$ c = d $$", "$$\nc = d\n$$"])
def test_an_unclosed_formula_spoils_nothing_else(broken, later):
    document = read_text(f"$x$\n\n{broken}\n\n{later}\n\nAnd finally $y$.")
    assert formulas(document) == ["x", "c=d", "y"]
    assert problems(document) == [(3, "the formula is never closed")]


def test_an_unclosed_fence_is_reported():
    assert problems(read_text("a\n```\n$x$")) == [(2, "the fenced block is never closed")]


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (r"x\_i w^\*", "x_iw^*"),
        (r"\\{a\\}", r"\{a\}"),
        (r"a \\{b}", r"a\\{b}"),
        (r"\\frac{a}{b} \\\\ c", r"\frac{a}{b}\\c"),
        (r"\mathrm{log\_sum}", r"\mathrm{log\_sum}"),
        ("a &lt; b &amp;= c&nbsp;&#43;&alpha; &ab;", r"a<b&=c+\alpha&ab;"),
        ("α−β≤Σ×µ", r"\alpha-\beta\le\Sigma\times\mu"),
        ("（a，b）＝c。", "(a,b)=c."),
        ("a\u200b\u00a0=\u2009b\ufeff", "a=b"),
        ("x²+A⁻¹+y₁₂+√10+½", r"x^{2}+A^{-1}+y_{12}+\sqrt{10}+\frac{1}{2}"),
        ("𝐱∈ℝ,𝑦", r"\boldsymbol{x}\in\mathbb{R},y"),
        ("φ", r"\phi"),
        ("φ+ϕ", r"\varphi+\phi"),
        ("a % = c\n= b", "a=b"),
        ("1/2 = 50%", r"1/2=50\%"),
        ("a\n> b", "a>b"),
    ],
)
def test_tokens_are_clean(written, clean):
    assert found(f"$${written}$$") == [clean]


def test_places_survive_cleaning():
    [formula] = blocks(read_text("Text\r\n> $$α &lt; x\\_i\r\n> \u200b= \\text{因为}$$"))
    assert [place(formula, sign) for sign in ("<", "_", "=", "为")] == [
        (2, 7),
        (2, 13),
        (3, 4),
        (3, 13),
    ]


def test_prose_headings_and_directives():
    document = read_text(
        "# The $k$ case {#a}\n\nLet **x** be [real](http://a.b) `code` by \\eqref{a_b}.\n"
        "<!-- derive: assume $x > 0$ -->\n\nNext\n----\n$$a % derive: skip\n= b$$"
    )
    assert [type(block).__name__ for block in document.blocks if block.start < 10] == [
        "Heading",
        "Formula",
    ]
    assert [(h.text, h.level) for h in blocks(document, Heading)] == [
        ("The $k$ case", 1),
        ("Next", 2),
    ]
    assert prose(document) == r"Let x be real by \eqref{a_b}."
    assert [(d.verb, spell(d.tokens)) for d in blocks(document, Directive)] == [
        ("assume", "x>0"),
        ("skip", ""),
    ]
    assert formulas(document) == ["k", "a=b"]


def test_plain_text_has_no_indented_code():
    assert found("Text.\n\n    $$a=b$$\n", "text") == ["a=b"]


@pytest.mark.parametrize("tex", ["  a = b", "$a = b$", "$$a = b$$"])
def test_a_lone_formula_keeps_its_columns(tex):
    [formula] = blocks(read_formula(tex))
    assert spell(formula.tokens) == "a=b"
    assert place(formula, "=") == (1, tex.index("=") + 1)
