import re
import shutil

import pytest
from click.testing import CliRunner

import derive
from derive.frontends.cli import cli
from derive.reports.mathml import mathml
from derive.reports.plot import plot
from derive.verdicts.records import Curves

NOTES = r"""
# Squares

Let $w \triangleq 2$. Some *stress*, <script>document.title = 'ran'</script>
and ![a picture](far.png).

$$
\begin{aligned}
(x+1)^2 &= (x+1)(x+1) \\
        &= x^2 + 3x + 1
\end{aligned}
$$

$$ \href{javascript:alert(1)}{y} \text{<img src=x onerror=alert(1)>} $$

$$ LONG $$
""".replace("LONG", " + ".join(f"z_{{{n}}}" for n in range(60)))
CHAPTER = r"\section{Roots} % a comment" + "\nWe have $\\sqrt{9} = 3$, <b>bold</b> and *stars*."


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the path")
    from playwright.sync_api import sync_playwright

    folder = tmp_path_factory.mktemp("page")
    (folder / "a.md").write_text(NOTES)
    (folder / "b.tex").write_text(CHAPTER)
    report = folder / "report.html"
    result = CliRunner().invoke(cli, ["check", "--format", "html", "-o", str(report), str(folder)])
    assert result.exit_code == 1
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic", "--disable-sync"]
        )
        opened = browser.new_page()
        requests = []
        opened.on("request", lambda request: requests.append(request.url))
        opened.goto(report.as_uri())
        assert requests == [report.as_uri()]
        yield opened
        browser.close()


def test_the_notes_are_drawn_with_a_sign_on_each_step(page):
    assert page.locator("article h1, article h2, article h3").all_inner_texts() == [
        "Squares",
        "Roots",
    ]
    assert page.locator("article em").all_inner_texts() == ["stress"]
    assert page.locator("article math button").all_inner_texts() == ["≔", "✓", "✗", "✓"]
    assert "4 steps in 2 files" in page.locator("header").inner_text()


def test_markup_stays_text(page):
    assert page.locator("script, img, article b, article [href], [onerror]").count() == 0
    shown = page.locator("body").inner_text()
    assert "<script>document.title = 'ran'</script>" in shown
    assert "<b>bold</b> and *stars*" in shown


def test_opening_a_step_shows_its_evidence(page):
    panel = page.locator("[popover]:visible")
    assert panel.count() == 0
    page.locator("article button.wrong").click()
    assert {"Read as", "Counterexample", "Likely fix"} <= set(panel.locator("dt").all_inner_texts())
    assert panel.locator("mark").inner_text() == "3"
    assert panel.locator("svg path.right").is_visible()
    panel.get_by_text("Close").click()
    assert panel.count() == 0


def test_a_filter_hides_its_verdict(page):
    page.locator("#show-confirmed").uncheck()
    assert page.locator("article button:visible").all_inner_texts() == ["≔", "✗"]
    assert page.locator("aside button:visible").count() == 2
    page.locator("#show-confirmed").check()


@pytest.mark.parametrize("width", [340, 1400])
def test_the_page_never_scrolls_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    "tex",
    [
        r"\text{</math><script>alert(1)</script>}",
        r"\text{&#x3C;script&#x3E;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{background:url(far.png)}{x}",
        r'\hspace{1em" onclick="alert(1)}',
        r"\frac{<script>",
    ],
)
def test_tex_cannot_bring_markup(tex):
    tags = re.findall(r"<[^>]*>", mathml(tex))
    assert all(re.fullmatch(r'</?(m[a-z]+|code)( [a-z]+="[^"]*")*>', tag) for tag in tags)
    assert not any(re.search(r' (href|style|on[a-z]+)="', tag) for tag in tags)


def test_a_definition_is_not_expanded_by_the_converter():
    assert mathml(r"\newcommand{\a}{\a\a} \a").startswith("<code>")


def test_fonts_survive():
    assert re.findall(r">([^<]+)<", mathml(r"\mathbf{A} \bm{\mu} \mathbb R x")) == [*"𝐀𝝁ℝx"]


def test_a_plot_breaks_where_a_side_has_no_value():
    drawn = plot(Curves("x", (0, 1, 2, 3), (0, None, 1, 2), (2, 2, 2, 2)))
    assert drawn.left == "M0.0 140.0M200.0 70.0L300.0 0.0"
    assert plot(Curves("x", (0, 1), (None, None), (1, 1))) is None


def test_records_display_in_a_notebook():
    report = derive.check("$(x+1)^2 = x^2 + 3x + 1$")
    assert "<mark>3</mark>" in report._repr_html_()
    assert "1 step: 1 wrong" in report._repr_html_()
    assert "Counterexample" in report.steps[0]._repr_html_()
