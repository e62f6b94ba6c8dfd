"""Each witness, alone, rejects what it is there to reject."""

import sys

import pytest

from derive.catalog import RESULTS
from derive.derivations.result import (
    Cite,
    Claim,
    Definition,
    Density,
    Maximum,
    Result,
    Simulated,
    Step,
)
from derive.derivations.verifier import verify
from numeric import Dirichlet, Gamma, Wishart, simulations

GAMMA = ["a > 0", "b > 0", r"x \sim \mathrm{Gam}(a, b)"]


def outcome(*claims, given=(), **more):
    return verify(Result("mine", "Mine", given=given, claims=claims, **more), RESULTS)


def chain(start, *rows, by=(), sign="=", kind=Claim, **more):
    return kind(start, [Step(row, "so", by=by, sign=sign) for row in rows], **more)


def failure(*claims, **more):
    found = outcome(*claims, **more)
    assert (found.symbolic, found.digits) == ("none", None)
    return "\n".join(found.failures)


def test_a_true_result_has_all_three_witnesses():
    found = outcome(
        chain(
            r"\mathbb E[x]",
            r"\frac{a}{b}",
            numeric=lambda b, a: Gamma(a, b).mean(),
            draws=lambda rng, size, a, b: rng.gamma(a, 1 / b, size),
        ),
        given=GAMMA,
    )
    assert (found.passed, found.symbolic, found.implemented) == (True, "proved", True)
    assert found.digits >= 30
    assert found.resolution <= 0.02


def test_a_wrong_row_is_named_with_a_counterexample():
    found = outcome(chain("(a+b)^2", "(a+b)(a+b)", "a^2 + b^2"))
    assert [row.verdict for row in found.rows] == ["proved", "failed"]
    assert found.failures[0].startswith("claim 1, row 2: with a = ")


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ("(a+b)^2", "a^2 + 2ab + b^2 + 10^{-20}"),
        (r"\int_0^\infty e^{-b x} dx", r"\frac{1 + 10^{-12}}{b}"),
        (r"\frac{d}{db} b^3", r"3 b^2 (1 + 10^{-15})"),
        (r"\int \exp(-b z^\top z) dz", r"(\pi / b)^{D/2} (1 + 10^{-12})"),
    ],
)
def test_an_error_that_float64_misses_is_found(start, row):
    assert "row 1" in failure(chain(start, row), given=["b > 0", r"z \in \mathbb R^D"])


def test_a_cancellation_is_not_taken_for_an_error():
    assert outcome(chain(r"(10^{10} + 10^{-12} e^x) - 10^{10}", "10^{-12} e^x")).digits >= 30


def test_an_integral_too_costly_for_mpmath_is_reported_with_fewer_digits():
    double = r"\int_0^\infty \int_0^\infty e^{-b (x + y)} dx \, dy"
    found = outcome(chain(double, "b^{-2}"), given=["b > 0"])
    assert found.passed
    assert 5 < found.digits < 17
    assert "float64 only" in found.notes[0]


def test_a_condition_that_is_not_given_is_not_assumed():
    assert "only if" in failure(chain(r"\sqrt{x^2}", "x"))
    assert outcome(chain(r"\sqrt{x^2}", "x"), given=["x > 0"]).passed


def test_a_defined_symbol_is_no_constant():
    assert failure(chain(r"\int_0^1 m \, dx", "m"), given=["m = x^2"])
    kernel = chain("e^{-x}", "m e^{-x}", sign=r"\propto", variables="x")
    assert "not proportional" in failure(kernel, given=["m = x^2"])


def test_a_proportion_holds_in_its_own_variables():
    assert outcome(chain("a e^x", "e^x", sign=r"\propto", variables="x"), given=["a > 0"]).passed
    assert failure(chain("a e^x", "e^x", sign=r"\propto", variables="a"), given=["a > 0"])
    assert "`variables`" in failure(chain("a e^x", "e^x", sign=r"\propto"), given=["a > 0"])


def test_the_implementation_is_held_to_its_own_precision():
    def square(numeric):
        return chain("a a", "a^2", numeric=numeric)

    assert outcome(square(lambda a: float(a) ** 2)).digits >= 15
    assert "agree to 20 digits" in failure(square(lambda a: a**2 + a**2 / 10**20 / 2))
    assert "shape" in failure(square(lambda a: [a**2, a**2]))
    assert "ZeroDivisionError" in failure(square(lambda a: 1 / 0))
    assert "SystemExit" in failure(square(lambda a: sys.exit(0)))
    assert "takes c, but the symbols are a" in failure(square(lambda c: c))


@pytest.mark.parametrize("error", [0.98, 1.02])
def test_draws_reject_an_error_of_two_percent(error):
    mean = chain(r"\mathbb E[x]", "a/b", draws=lambda rng, n, a, b: error * rng.gamma(a, 1 / b, n))
    assert "Monte Carlo" in failure(mean, given=GAMMA)


DENSITIES = [
    (r"\mathrm{Gam}(x \mid a, 2)", ["a > 0"], lambda rng, n, a: Gamma(a, 2).sample(rng, n)),
    (r"\mathrm{Poisson}(x \mid a)", ["a > 0"], lambda rng, n, a: rng.poisson(a, n)),
    (
        r"\mathrm{Dir}(x \mid a)",
        [r"a, x \in \mathbb R^K"],
        lambda rng, n, a: Dirichlet(a).sample(rng, n),
    ),
    (
        r"\mathcal W(x \mid W, 20)",
        [r"x, W \in \mathbb R^{D \times D}", r"x \succ 0"],
        lambda rng, n, W: Wishart(W, 20).sample(rng, n),
    ),
]


@pytest.mark.parametrize(("tex", "given", "draws"), DENSITIES)
def test_draws_reject_a_density_that_is_two_percent_out(tex, given, draws):
    def density(formula):
        return chain(formula, formula, kind=Density, variables="x", draws=draws)

    assert outcome(density(tex), given=given).monte_carlo
    assert "Monte Carlo" in failure(density("1.02 " + tex), given=given)


def test_draws_that_could_not_show_an_error_do_not_count():
    found = outcome(chain("a - a", "0", draws=lambda rng, size: rng.normal(size=size)))
    assert found.passed
    assert not found.monte_carlo
    assert "would miss" in found.notes[0]


def test_a_maximum_must_be_at_the_claimed_point():
    def peak(at, top):
        return chain("-(x-a)^2", top, sign=r"\le", kind=Maximum, variables="x", at=at)

    assert outcome(peak("a", "0")).symbolic == "proved"
    assert "just beside" in failure(peak("a + 10^{-6}", "-10^{-12}"))
    assert "row 2" in failure(peak("a", "1"))
    assert "row 1" in failure(peak("a", "-1"))


def test_a_definition_cannot_smuggle_in_a_claim():
    assert "not a new name" in failure(chain("(a+b)^2", "a^2 + b^2", kind=Definition))
    assert "not a new name" in failure(chain("m", "2", kind=Definition), given=["m = a"])
    assert "nothing is checked" in failure(chain("m", "2a", kind=Definition))
    found = outcome(chain("m", "2a", kind=Definition, numeric=lambda a: a + a))
    assert (found.passed, found.symbolic) == (True, "none")


def test_an_inequality_that_fails_only_in_a_narrow_place_is_refuted():
    assert outcome(chain("x", "x^2 + 0.25", sign=r"\le")).passed
    assert "with x = 1/2" in failure(chain("x", "x^2 + 0.2499", sign=r"\le"))


def test_a_simulation_can_fail_and_is_never_a_proof():
    broken = Simulated("x", lambda: simulations.robbins_monro(step=lambda n: 1 / n**2))
    assert "against a tolerance" in failure(broken)
    found = outcome(chain("a a", "a^2"), Simulated("x", simulations.robbins_monro))
    assert (found.passed, found.simulated, found.symbolic) == (True, True, "none")


def test_an_argument_in_words_is_never_a_proof():
    found = outcome(chain("a a", "a^2"), informal="the rest")
    assert (found.passed, found.symbolic) == (True, "none")


@pytest.mark.parametrize(
    ("cite", "given", "message"),
    [
        ("nothing", [], "not a known result"),
        (Cite("beta.integral", {"q": "a"}), [], "has no symbol q"),
        ("beta.integral", ["a > 0"], "needs b > 0"),
        (Cite("beta.integral", {"a": "a - 0.01"}), ["a > 0", "b > 0"], "needs a - 0.01 > 0"),
        ("beta.mean", GAMMA, r"needs x \sim \mathrm{Beta}"),
        ("gaussian.integral", [r"A \in \mathbb R^{D \times D}"], r"needs A \succ 0"),
        ("categorical.pmf", [r"\mu_k > 0"], r"\sum_{k=1}^{K} \mu_{k} = 1"),
    ],
)
def test_a_citation_needs_its_conditions(cite, given, message):
    assert message in failure(chain("c c", "c^2", by=cite), given=given)


def test_a_rows_own_use_of_a_symbol_is_not_a_given():
    cite = Cite("gamma_function.recurrence", {"x": "a"})
    assert "needs a > 0" in failure(chain(r"\Gamma(a+1)", r"a \Gamma(a)", by=cite))


def test_citations_have_no_cycles():
    library = {
        key: Result(key, key, claims=[chain("c c", "c^2", by=other)])
        for key, other in (("one", "two"), ("two", "one"))
    }
    assert "one → two → one" in verify(library["one"], library).failures[0]


@pytest.mark.parametrize(
    ("row", "given", "message"),
    [
        (r"\frac{a", [], "cannot be read"),
        ("a = a", [], "one expression"),
        ("a", [r"a > \frac{"], "cannot be read"),
        ("a", ["a = b + 1", "b = a + 1"], "circle"),
    ],
)
def test_a_malformed_result_fails_with_its_reason(row, given, message):
    assert message in failure(chain("a", row), given=given)


def test_givens_that_nothing_meets_confirm_nothing():
    assert failure(chain("a + b", "b + a"), given=["a + b > a + b + 1"])


def test_bad_parts_are_refused_when_they_are_made():
    with pytest.raises(ValueError, match="needs a reason"):
        Step("a")
    with pytest.raises(ValueError, match="claims nothing"):
        Result("mine", "Mine")
    with pytest.raises(ValueError, match="mixes"):
        Claim("a", [Step("b", "so", sign=r"\le"), Step("c", "so", sign=r"\ge")])
