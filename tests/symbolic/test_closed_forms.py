"""A wrong step that no small edit mends is shown the true value of its left side."""

import pytest

import derive
from derive.symbolic import closed_forms

CUBE = r"Let $X \sim \mathrm{Exp}(\lambda)$. Then $$E[X^3] = 1/\lambda + 2$$"


def fixes(text):
    step = derive.check(text).steps[-1]
    assert (step.verdict.value, step.code) == ("wrong", "closed")
    return [repair.replacement for repair in step.repairs]


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (CUBE, r"\frac{6}{\lambda^{3}}"),
        (r"Let $X \sim \mathrm{Bern}(p)$. $$\operatorname{var}[3X] = 1/p + 7$$", "9 p (1 - p)"),
        (r"Let $X \sim U(a, b)$. $$\operatorname{var}[X] = a + b + 7$$", r"\frac{(a - b)^{2}}{12}"),
        (r"Let $a > 0$. $$\int_0^\infty x^2 e^{-ax} dx = a + 7$$", r"\frac{2}{a^{3}}"),
        (r"$$\frac{d}{dx} x^2 \ln x = 7 + e^x$$", r"x + 2 x \ln(x)"),
        (r"Let $0 < r < 1$. $$\sum_{k=0}^\infty k r^k = 7 + r$$", r"\frac{r}{(1 - r)^{2}}"),
    ],
)
def test_the_fix_is_the_true_value(text, fix):
    assert fixes(text) == [fix]


def test_with_no_closed_form_there_is_no_fix():
    assert fixes(r"$$\int_0^t e^{x^3} dx = t + 7$$") == []


def test_past_the_deadline_only_the_fix_is_lost(monkeypatch):
    monkeypatch.setattr(closed_forms, "_SECONDS", 0)
    assert fixes(CUBE) == []
