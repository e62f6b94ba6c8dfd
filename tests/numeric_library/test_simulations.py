"""Each simulation and test passes as stated, and fails when a condition is broken."""

import numpy as np
import pytest

from numeric import simulations as sim
from numeric.monte_carlo import check_expectation, check_mean

BROKEN = [
    (sim.robbins_monro, {"direction": -1}),
    (sim.robbins_monro, {"step": lambda n: 0.1}),
    (sim.robbins_monro, {"step": lambda n: 1 / n**2}),
    (sim.likelihood_consistency, {"informative": lambda n: 300}),
    (sim.fraction_consistency, {"claimed": 0.69}),
    (sim.kernel_consistency, {"bandwidth": lambda n: 0.5}),
    (sim.kernel_consistency, {"bandwidth": lambda n: n**-0.5}),
    (sim.neighbour_consistency, {"k": lambda n: 10}),
    (sim.neighbour_consistency, {"k": lambda n: n // 3}),
    (sim.cover_hart, {"bound": lambda bayes, classes: 2 * bayes * (1 - bayes)}),
    (sim.mixture_approximation, {"width": lambda k: 0.05}),
    (sim.von_mises_limit, {"scale": lambda m: (1.2 * m) ** 0.5}),
]


@pytest.mark.parametrize("simulate", dict(BROKEN))
def test_theorems_hold(simulate):
    assert simulate().passed


def test_the_cube_kernel_is_consistent_and_seeded():
    result = sim.kernel_consistency(kernel="cube")
    assert result.passed
    assert result == sim.kernel_consistency(kernel="cube")


@pytest.mark.parametrize(("simulate", "conditions"), BROKEN)
def test_broken_conditions_fail(simulate, conditions):
    assert not simulate(**conditions).passed


def test_the_false_alarm_rate_is_as_stated():
    rng = np.random.default_rng(0)
    alarms = [not check_mean(rng.random((1000, 3)), 0.5, 0.1) for _ in range(1500)]
    assert 0.07 < np.mean(alarms) < 0.125


def test_enough_is_drawn_to_reject_two_per_cent():
    def draw(rng, size):
        return rng.normal(1, 2, size)

    test = check_expectation(draw, 1)
    assert test.passed
    assert 0.018 < test.resolution <= 0.02
    assert not check_expectation(draw, 1.02)
    assert not check_expectation(draw, 0.98)
    assert check_expectation(draw, 1, max_draws=5000).resolution > 0.2


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e200])
def test_a_draw_too_wild_to_measure_fails(bad):
    assert not check_mean([*np.ones(2000), bad], 1)


def test_constant_draws_are_held_to_rounding():
    assert check_mean(np.full(2000, 0.1 + 0.2), 0.3)
    assert not check_mean(np.full(2000, 0.3), 0.3000001)
