import math
import re

import mpmath
import numpy as np
import pytest
from scipy import special

from derive.testing import (
    Covariance,
    Integer,
    Real,
    Simplex,
    UncheckedPoints,
    UnusableTruth,
    Vector,
    assert_gradient,
    assert_matches,
)

LINE, POSITIVE = Real(-10, 10), Real(0.1, 10, log=True)
POINT = Vector(3, LINE)
SOFTPLUS = r"\ln(1+e^x)", {"x": Real(-800, 800)}
GAUSSIAN = r"\ln\mathcal N(x \mid \mu, \sigma^2)", {"x": LINE, r"\mu": LINE, r"\sigma": POSITIVE}
GAMMA = r"\ln\mathrm{Gam}(x \mid a, b)", {"x": POSITIVE, "a": POSITIVE, "b": POSITIVE}
ROOT_TAU = math.sqrt(math.tau)


def gaussian(x, mu, sigma):
    return -(((x - mu) / sigma) ** 2) / 2 - math.log(sigma * ROOT_TAU)


def failure(function, *args, assertion=assert_matches, **options):
    """The labelled lines of the message. The line to paste must itself fail."""
    with pytest.raises(AssertionError) as caught:
        assertion(function, *args, **options)
    rows = dict(line.split(maxsplit=1) for line in str(caught.value).splitlines()[1:])
    names = {"function": function, function.__name__: function}
    with np.errstate(all="ignore"), pytest.raises((AssertionError, ArithmeticError, TypeError)):
        exec(rows["test"], names | {"np": np, "pytest": pytest})
    return rows


def test_a_sound_function_passes_at_over_a_thousand_certified_points():
    agreement = assert_matches(lambda x: np.logaddexp(0, x), *SOFTPLUS)
    assert agreement.points > 1000
    assert (agreement.unchecked, agreement.certified) == (0, True)


def test_the_message_has_a_simple_input_both_values_the_loss_and_the_region():
    rows = failure(lambda x: math.log(1 + math.exp(x)), r"\ln(1+e^x)", {"x": Real(-100, 10)})
    assert (rows["input"], rows["got"]) == ("x = -100.0", "0.0")
    assert float(rows["true"]) == math.exp(-100)
    assert rows["lost"].startswith("16 of 16 digits")
    assert re.fullmatch(r"at \d+ of 1000 points, all with x ≤ -1\d\.?\d*", rows["fails"])
    exec(rows["test"], {"function": lambda x: np.logaddexp(0, x), "pytest": pytest})


@pytest.mark.parametrize(
    ("function", "truth", "cause"),
    [
        (lambda x, m, s: gaussian(x, m, math.sqrt(s)), GAUSSIAN, "with σ in place of σ²"),
        (lambda *a: gaussian(*a) + math.log(ROOT_TAU), GAUSSIAN, "large by 0.918939 = 1/2 ln 2π"),
        (lambda *a: gaussian(*a) / math.log(2), GAUSSIAN, "a constant factor: it is 1.4427"),
        (lambda *a: float(np.float32(gaussian(*a))), GAUSSIAN, "single precision"),
        (lambda x: np.log1p(np.exp(x)), SOFTPLUS, r"overflow: \exp(x)"),
        (lambda x: math.log1p(math.exp(x)), SOFTPLUS, r"overflow: \exp(x)"),
        (lambda x: np.log(np.exp(x)), (r"\ln e^x", {"x": Real(-900, -1)}), "underflow"),
        (lambda x: 1 - special.ndtr(x), (r"1-\Phi(x)", {"x": LINE}), "rounding in 1 - Φ(x)"),
        (
            lambda x: np.mean(x * x) - np.mean(x) ** 2,
            (r"\frac13\sum_n(x_n-\frac13\sum_m x_m)^2", {"x": Vector(3, Real(1e7, 1e7 + 1))}),
            "cancellation",
        ),
        (lambda p: 0 * np.log(p), (r"\ln p^0", {"p": Real(0, 1)}), "0 times infinity"),
    ],
)
def test_the_likely_cause_is_named(function, truth, cause):
    assert cause in failure(function, *truth, effort=0.3)["cause"]


def test_no_cause_is_made_up():
    assert "cause" not in failure(lambda x, m, s: math.sin(x * m) + s, *GAUSSIAN, effort=0.3)


@pytest.mark.parametrize(
    ("function", "got"),
    [
        (lambda x: x or math.nan, "nan"),
        (lambda x: x if x < 10 else math.inf, "inf"),
        (lambda x: x * x / x, "raises ZeroDivisionError"),
        (lambda x: [x], "returns the shape (1,) in place of ()"),
        (lambda x: None, "returns None"),
        (lambda x: f"{x} ", "returns '"),
    ],
)
def test_what_is_no_number_of_the_right_shape_is_a_defect(function, got):
    assert failure(function, "x", {"x": LINE}, effort=0.2)["got"].startswith(got)


def test_an_infinite_truth_must_be_met():
    assert_matches(np.log, r"\ln x", {"x": Real(0, 1)})
    for wrong in (math.inf, -1e308):
        rows = failure(lambda x, w=wrong: math.log(x) if x else w, r"\ln x", {"x": Real(0, 1)})
        assert rows["true"] == "-inf"


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_value_out_of_range_may_round_to_zero_or_infinity(kind):
    assert_matches(lambda x: np.exp(kind(x)), "e^x", {"x": Real(-800, 800)})
    failure(lambda x: np.exp(kind(x)) * (x > -60), "e^x", {"x": Real(-800, 800)})


def test_a_float32_is_judged_as_one_at_inputs_that_it_can_hold():
    domains = {"p": Real(0, 1 - 1e-12)}
    assert_matches(lambda p: np.log1p(-np.float32(p)), r"\ln(1-p)", domains)
    rows = failure(lambda p: np.log(1 - np.float32(p)), r"\ln(1-p)", domains)
    assert "of 7 digits" in rows["lost"]


def test_ill_conditioning_is_no_defect_unless_inputs_count_as_exact():
    case = lambda x: math.sin(math.pi * x), r"\sin(\pi x)", {"x": Real(0.5, 1e6)}
    assert_matches(*case)
    assert "rtol is 1e-12" in failure(*case, rtol=1e-12, effort=0.2)["lost"]
    assert_matches(*case, rtol=1e-12, atol=1e-8)


def test_a_truth_so_ill_conditioned_that_anything_would_pass_is_an_error():
    with pytest.raises(UnusableTruth, match="any value would pass"):
        assert_matches(lambda x: 0.0, r"\sin x", {"x": Real(1e18, 1e19)})


@pytest.mark.filterwarnings("error")
def test_the_largest_numbers_raise_no_warning():
    assert_matches(lambda x: x / 2, "x/2", {"x": Real(-1.7e308, 1.79e308)})
    assert_matches(math.factorial, "n!", {"n": Integer(0, 200)})
    failure(lambda x: x, "0", {"x": LINE})


@pytest.mark.filterwarnings("ignore::derive.testing.UncheckedPoints")
def test_sound_linear_algebra_passes_where_an_entry_is_exactly_zero():
    domains = {"A": Vector(3, POINT), "b": POINT}
    assert_matches(np.linalg.solve, "A^{-1} b", domains)
    failure(lambda a, b: np.linalg.solve(a.T, b), "A^{-1} b", domains)


def test_a_matrix_that_is_singular_but_for_rounding_may_be_refused():
    def inverse(a):
        return np.linalg.inv([[1, 1], [1, a]]) if abs(a - 1) > 3e-16 else None

    truth = r"\begin{pmatrix} 1 & 1 \\ 1 & a \end{pmatrix}^{-1}"
    assert_matches(inverse, truth, {"a": Real(1 + 2e-16, 2)})
    failure(lambda a: inverse(a) if a > 1 + 1e-9 else None, truth, {"a": Real(1 + 2e-16, 2)})


def test_a_branch_cut_within_rounding_is_no_defect():
    def angle(y):
        return math.atan2(y - 0.1, -1)

    assert_matches(angle, r"\operatorname{atan2}(y - 0.1, -1)", {"y": Real(0.1 - 2e-17, 0.2)})
    assert_matches(lambda y: math.floor(y * 10), r"\lfloor 10y \rfloor", {"y": Real(0.3, 0.35)})


def test_climbing_finds_a_defect_too_narrow_to_hit():
    def spiked(x):
        return x * (1 + 1e-14 / abs(x - 3.21))

    rows = failure(spiked, "x", {"x": LINE}, rtol=1e-10)
    assert float(rows["input"].removeprefix("x = ")) == pytest.approx(3.21, abs=1e-3)


def test_a_law_s_own_draws_are_tried():
    def wrong_near_the_mode(x, mu):
        z = (x - 3 * mu) / 1e-6
        return -z * z / 2 - math.log(1e-6 * ROOT_TAU) if not 0.5 < z < 1 else math.nan

    domains = {"x": LINE, r"\mu": Real(1, 3)}
    failure(wrong_near_the_mode, r"\ln\mathcal N(x \mid 3\mu, 10^{-12})", domains)


def test_the_same_seed_gives_the_same_calls_and_another_gives_others():
    def calls(seed):
        seen = []
        assert_matches(lambda x: seen.append(x) or x, "x", {"x": LINE}, seed=seed, effort=0.1)
        return seen

    assert calls(1) == calls(1) != calls(2)


def test_arguments_are_fresh_and_inside_their_domains():
    def function(n, x, counts, p, sigma):
        assert (type(n), type(x), counts.dtype.kind) == (int, float, "i")
        assert 2 <= n <= 5
        assert 0.1 <= x <= 10
        assert p.sum() == 1
        assert p.min() >= 1e-6
        assert (sigma == sigma.T).all()
        assert 0.0999 < np.linalg.eigvalsh(sigma)[0] <= np.linalg.eigvalsh(sigma)[-1] < 10.001
        value = p[0]
        p[:] = sigma[:] = 0
        return value

    domains = {"n": Integer(2, 5), "x": POSITIVE, "m": Vector(2, Integer(0, 9))}
    assert_matches(function, "p_1", domains | {"p": Simplex(3), "S": Covariance(2)})


def test_anything_that_converts_to_an_array_will_do():
    class Tensor:
        def __init__(self, values):
            self.values = values

        def __array__(self, dtype=None, copy=None):
            return self.values

    assert_matches(lambda x: Tensor(2 * x), "2x", {"x": POINT}, effort=0.1)
    assert_matches(lambda x: tuple(2 * x), "2x", {"x": POINT}, effort=0.1)
    assert_matches(mpmath.exp, "e^x", {"x": LINE}, effort=0.1)


def test_up_to_a_constant_that_may_depend_on_the_other_arguments():
    def kernel(x, a, b):
        return (a - 1) * math.log(x) - b * x

    assert_matches(kernel, *GAMMA, up_to_constant="x")
    failure(lambda x, a, b: kernel(x, a + 1, b), *GAMMA, up_to_constant=["x"], effort=0.2)
    failure(kernel, *GAMMA, up_to_constant=True, effort=0.2)
    failure(lambda *args: math.nan, *GAMMA, up_to_constant=True, effort=0.2)
    assert_matches(lambda *args: gaussian(*args) + 1e6, *GAUSSIAN, up_to_constant=True)


def test_points_without_a_reference_are_reported_and_too_many_are_an_error():
    with pytest.warns(UncheckedPoints, match=r"1 of 1000 points .* at p = 0\.0"):
        assert (
            assert_matches(lambda p: p * math.log(p), r"p\ln p", {"p": Real(0, 2)}).unchecked == 1
        )
    with pytest.raises(UnusableTruth, match="no trustworthy reference"):
        assert_matches(math.sqrt, r"\sqrt x", {"x": LINE})


def test_a_gradient_by_one_argument_or_by_all():
    def slopes(x, mu, sigma):
        z = (x - mu) / sigma
        return -z / sigma, z / sigma, (z * z - 1) / sigma

    assert_gradient(slopes, *GAUSSIAN, effort=0.3)
    assert_gradient(lambda *a: slopes(*a)[2], *GAUSSIAN, wrt=r"\sigma", effort=0.3)
    rows = failure(
        lambda *a: (*slopes(*a)[:2], 0), *GAUSSIAN, assertion=assert_gradient, effort=0.1
    )
    assert rows["got"] == "0.0 at [2]"


def test_a_gradient_that_overflows_is_found():
    assert_gradient(special.expit, *SOFTPLUS)
    rows = failure(lambda x: np.exp(x) / (1 + np.exp(x)), *SOFTPLUS, assertion=assert_gradient)
    assert rows["cause"].startswith("overflow")


def test_a_gradient_by_a_covariance_counts_by_its_symmetric_part():
    def lower(sigma):
        inverse = np.linalg.inv(sigma)
        return np.tril(inverse) + np.tril(inverse, -1)

    case = r"\ln|\Sigma|", {r"\Sigma": Covariance(2)}
    assert_gradient(np.linalg.inv, *case, effort=0.1)
    assert_gradient(lower, *case, effort=0.1)
    with pytest.raises(AssertionError):
        assert_gradient(lambda sigma: np.tril(np.linalg.inv(sigma)), *case, effort=0.1)


def test_a_kink_has_no_gradient_to_compare():
    with pytest.warns(UncheckedPoints, match="at x = 0.0"):
        assert_gradient(lambda x: 1.0 if x >= 0 else -1.0, "|x|", {"x": LINE})


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: assert_matches(abs, "x"), TypeError, "give the domains"),
        (lambda: assert_matches(abs, "x", {"x": (0, 1)}), TypeError, "the domain of x"),
        (lambda: assert_matches(abs, abs, {"x": LINE}), TypeError, "a truth is"),
        (lambda: assert_matches(3, "x", {"x": LINE}), TypeError, "the function to test"),
        (lambda: assert_matches(gaussian, "x", {"x": LINE}), TypeError, r"called with \(x\)"),
        (lambda: assert_matches(abs, "x", {"x": LINE}, rtol=math.nan), ValueError, "rtol"),
        (lambda: assert_matches(abs, "x", {"x": LINE}, effort=0), ValueError, "effort"),
        (lambda: assert_matches(abs, "x", {"x": LINE}, up_to_constant="y"), ValueError, "y is not"),
        (lambda: assert_gradient(abs, "x", {"x": POINT}), UnusableTruth, "one number"),
        (lambda: assert_gradient(abs, "x", {"x": Integer(0, 3)}), UnusableTruth, "real arguments"),
        (lambda: Real(1, 0), ValueError, "low <= high"),
        (lambda: Real(0, math.inf), ValueError, "finite"),
        (lambda: Real(0, 1, log=True), ValueError, "low > 0"),
        (lambda: Integer(0, 2.5), ValueError, "whole"),
        (lambda: Vector(10**6, LINE), ValueError, "a size from 1"),
        (lambda: Vector(2, float), ValueError, "a domain"),
        (lambda: Covariance(2, 0, 1), ValueError, "0 < low"),
        (lambda: Simplex(4, 0.3), ValueError, "1 / length"),
    ],
)
def test_a_mistake_in_the_call_is_no_defect(call, error, message):
    with pytest.raises(error, match=message):
        call()
