"""A counterexample has few values, and simple ones."""

import derive


def example(text):
    (step,) = derive.check(text).wrong
    return step.counterexample


def test_a_variable_that_is_only_averaged_over_has_no_value():
    found = example(r"Let $X \sim \mathrm{Bin}(n, p)$. Then $$E[X^2] = np(1-p) + np^2$$")
    assert set(found.values) == {"n", "p"}


def test_a_symbol_that_bounds_an_event_is_kept():
    found = example(
        r"Let $X \sim N(\mu, \sigma^2)$. Then "
        r"$$P(X \le x) = \Phi\left(\frac{x - \mu}{\sigma^2}\right)$$"
    )
    assert set(found.values) == {"x", r"\mu", r"\sigma"}


def test_an_equation_is_met_by_its_unknown_and_the_data_stay_whole():
    found = example(
        r"For Poisson data the score equation is $\frac{1}{\lambda} \sum_{i=1}^n x_i - n = 0$. "
        "Solving it,\n"
        r"$$\hat\lambda = \frac{n}{\sum_{i=1}^n x_i}$$"
    )
    data = [value for name, value in found.values.items() if name.startswith("x")]
    assert data
    assert all(value.isdigit() for value in data)


def test_decimals_are_answered_in_decimals():
    found = example(r"So $$0.6 \cdot 0.02 + 0.4 \cdot 0.05 = 0.07$$")
    assert (found.left, found.right) == ("0.032", "0.07")
