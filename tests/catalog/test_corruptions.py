"""A slip in any formula of the catalog makes its entry fail."""

from dataclasses import replace

import pytest

from derive.catalog import RESULTS
from derive.derivations.result import Maximum
from derive.derivations.verifier import Verification, verify
from derive.derivations.worksheet import worksheet_of
from derive.expression.substitution import replace as replace_node
from derive.expression.tree import ONE, TWO, ZERO, Op, add, multiply, negate, power
from derive.tex.printer import to_tex

CLAIMS = [(result, claim) for result in RESULTS.values() for claim in result.chains]


def with_row(result, claim, row, tex):
    """The result with `tex` for one row, and the claim that has it."""
    steps = list(claim.steps)
    steps[row] = replace(steps[row], tex=tex)
    changed = replace(claim, steps=steps)
    return replace(result, claims=[changed if c is claim else c for c in result.claims]), changed


def corruptions(formula, *, scale_matters):
    """A wrong sign, factor and exponent: for the whole, and for the first and last inner place."""
    if formula == ZERO:
        yield ONE
        return
    yield negate(formula)
    if scale_matters:
        yield multiply(TWO, formula)
    if formula != ONE and not formula.has(Op.TRANSPOSE, Op.MATRIX):
        yield power(formula, TWO)
    nodes = list(values_in(formula))
    terms = [term for node in nodes if node.op is Op.ADD for term in node.args]
    # Offsets from the sample mean add up to zero, so in a scatter matrix one mean may be anything.
    terms = [t for t in terms if t.op is not Op.ANY_CONSTANT and to_tex(t) != r"-\mu_{ML}"]
    exponents = [node.args[1] for node in nodes if node.op is Op.POW]
    for term in terms[:1] + terms[-1:]:
        yield replace_node(formula, term, term.args[0] if term.op is Op.NEG else negate(term))
        yield replace_node(formula, term, multiply(TWO, term))
    for exponent in exponents[:1] + exponents[-1:]:
        yield replace_node(formula, exponent, add(exponent, ONE))


def values_in(tree):
    """The nodes that are not in a subscript or a limit."""
    yield tree
    operands = () if tree.op is Op.SYMBOL else tree.args[:1] if tree.bound else tree.args
    for operand in operands:
        yield from values_in(operand)


def is_rejected(result, claim):
    """By the checks of its last row alone, since the others are as they were."""
    verification = Verification(result, RESULTS, quick=True)
    verification.check_implementation(1, claim)
    if not verification.failures:
        verification.check_row(1, claim, len(claim.steps), *worksheet_of(result).sides(claim)[-2:])
    if not verification.failures and isinstance(claim, Maximum):
        return not verify(result, RESULTS, prove=False).passed
    return bool(verification.failures)


@pytest.mark.parametrize(("result", "claim"), CLAIMS, ids=[result.id for result, _ in CLAIMS])
def test_corrupted_formula_is_rejected(result, claim):
    formula = worksheet_of(result).sides(claim)[-1]
    assert not is_rejected(*with_row(result, claim, -1, to_tex(formula))), "the control must pass"
    is_kernel = claim.steps[-1].sign == r"\propto" and not claim.distribution
    slips = [to_tex(tree) for tree in corruptions(formula, scale_matters=not is_kernel)]
    missed = [tex for tex in slips if not is_rejected(*with_row(result, claim, -1, tex))]
    assert not missed


SAMPLED = [(result, claim) for result, claim in CLAIMS if claim.draws or claim.distribution]


@pytest.mark.parametrize(("result", "claim"), SAMPLED, ids=[result.id for result, _ in SAMPLED])
def test_draws_alone_reject_an_error_of_two_percent(result, claim):
    inflated, claim = with_row(result, claim, -1, rf"1.02 \cdot \left({claim.formula}\right)")
    verification = Verification(inflated, RESULTS)
    verification.check_draws(1, claim)
    assert "draws give" in verification.failures[0]


# Slips that readers of the chapter make: an entry, a claim, a row, a piece of it, and the slip.
MISTAKES = [
    ("gaussian.eigen.coordinates", 0, -1, r"U^\top", "U"),
    ("gaussian.eigen.jacobian", 0, -1, "_{ij}", "_{ji}"),
    (
        "gaussian.partition.quadratic",
        0,
        -1,
        r"+ (x_b-\mu_b)^\top \Lambda_{ba} (x_a-\mu_a) + (x_b-\mu_b)^\top \Lambda_{bb} (x_b-\mu_b)",
        "",
    ),
    ("gaussian.marginal.exponent", 1, -1, r"S \mu_a", r"S^{-1} \mu_a"),
    ("robbins_monro.update", 0, -1, "- a z", "+ a z"),
    ("normal_gamma.parameters", 0, -1, r"\frac{1+\beta}{2}", r"1 + \frac{\beta}{2}"),
    ("von_mises.ml.resultant", 0, 0, "+ S", "- S"),
    ("von_mises.ml.direction", 0, -1, r"\operatorname{atan2}(S, C)", r"\arctan(S / C)"),
    ("kde.gaussian", 0, -1, "^{D/2}", "^{1/2}"),
    ("categorical.pmf", 0, -1, r"\prod", r"\sum"),
    ("exponential_family.categorical.elimination", 0, 0, r"x_k\right) \ln", r"\mu_k\right) \ln"),
    ("exponential_family.gaussian", 0, 0, r"\frac{\mu}{\sigma^2}", r"\frac{\mu}{2\sigma^2}"),
    (
        "exponential_family.posterior",
        0,
        -1,
        r"\eta^\top \left(\nu \chi",
        r"\nu \eta^\top \left(\chi",
    ),
    ("prior.scale", 0, -1, r"\frac{\sigma}{c}", r"\frac{1}{\sigma} \sigma"),
    ("prior.scale", 1, -1, r"\frac{\sigma}{c}", r"\frac{1}{\sigma} \sigma"),
]


@pytest.mark.parametrize(("key", "place", "row", "piece", "slip"), MISTAKES)
def test_known_mistake_is_rejected_in_its_own_claim(key, place, row, piece, slip):
    claim = RESULTS[key].claims[place]
    assert piece in claim.steps[row].tex
    mistaken, _ = with_row(RESULTS[key], claim, row, claim.steps[row].tex.replace(piece, slip))
    failures = verify(mistaken, RESULTS, prove=False).failures
    assert any(failure.startswith(f"claim {place + 1}, ") for failure in failures)
    assert not any("cannot be" in failure for failure in failures)
