import re

import pytest
from showing_helpers import in_article, needs_pdflatex, typeset

from derive.catalog import RESULTS
from derive.context.standalone import read_formulas
from derive.reports.derivation.breaking import break_lines
from derive.reports.derivation.portable import portable
from derive.reports.derivation.widths import width

SIDES = sorted({s.tex for r in RESULTS.values() for claim in r.chains for s in claim.steps})


def trees(tex):
    return [statement.trees for statement in read_formulas([tex])[0]]


def test_a_row_that_fits_is_left_as_it_is():
    assert break_lines(r"\left( a + b \right)^2", 20) == [r"\left( a + b \right)^2"]


def test_a_sum_breaks_before_a_sign_outside_brackets():
    assert break_lines("(a + b + c) (d + e) + (f + g + h)", 12) == [
        "(a + b + c) (d + e)",
        "+ (f + g + h)",
    ]


def test_a_product_goes_on_with_a_times_sign():
    lines = break_lines(r"\frac{a + b + c + d}{e} \exp(f g h)", 8)
    assert lines == [r"\frac{a + b + c + d}{e}", r"\times \exp(f g h)"]


def test_brackets_that_span_lines_get_a_fixed_size():
    first, second = break_lines(
        r"\exp\left( \frac{a}{b} + \left(c + d\right) + e f g h i j \right)", 11
    )
    assert first.startswith(r"\exp\biggl(")
    assert r"\left(c + d\right)" in first + second
    assert second.endswith(r"\biggr)")


@pytest.mark.parametrize(
    "tex",
    [r"\frac{a + b + c + d}{e + f}", r"\frac{\partial}{\partial x} \exp(x)", r"\int (x) \, dx"],
)
def test_what_belongs_together_is_never_parted(tex):
    assert break_lines(tex, 2) == [tex]


@pytest.mark.parametrize("room", [8, 20])
def test_broken_rows_read_as_they_did_whole(room):
    broken = {tex: lines for tex in SIDES if len(lines := break_lines(tex, room)) > 1}
    assert len(broken) > 10
    for tex, lines in broken.items():
        assert trees("y &= " + r" \\ &\qquad ".join(lines)) == trees(f"y = {tex}"), lines


@needs_pdflatex
def test_the_estimate_is_close_to_the_width_that_tex_sets(tmp_path):
    sides = [portable(tex) for tex in SIDES if width(tex) > 12]
    boxes = "".join(f"\\sbox0{{$\\displaystyle {t}$}}\\typeout{{W=\\the\\wd0}}\n" for t in sides)
    (tmp_path / "widths.tex").write_text(in_article(boxes + "."))
    assert typeset(tmp_path / "widths.tex") == []
    points = re.findall(r"^W=([\d.]+)pt", (tmp_path / "widths.log").read_text(), re.MULTILINE)
    ratios = {t: float(size) / 10 / width(t) for t, size in zip(sides, points, strict=True)}
    assert {tex: ratio for tex, ratio in ratios.items() if not 0.7 < ratio < 1.04} == {}
