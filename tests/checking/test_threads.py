"""What a thread changes for the whole process is there while it works, and gone afterwards."""

import gc
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import flint
import numpy as np
import pytest

import derive
from derive.testing import assert_samples
from derive.verdicts import document as judging
from numeric.arithmetic import Balls, Multiprecision


def state():
    return sys.getrecursionlimit(), gc.get_threshold(), list(warnings.filters)


def overlap(work):
    """Run `work(pause)` twice, so that the first to start ends first. The state in each pause."""
    first_in, second_in, first_out = Event(), Event(), Event()
    seen = []

    def pause():
        arrived, awaited = (second_in, first_out) if first_in.is_set() else (first_in, second_in)
        arrived.set()
        assert awaited.wait(30)
        seen.append(state())

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(work, pause)
        assert first_in.wait(30)
        second = pool.submit(work, pause)
        first.result()
        first_out.set()
        second.result()
    return seen


def test_overlapping_checks_share_the_interpreters_limits(monkeypatch):
    run, pauses = judging._Walk.run, []
    monkeypatch.setattr(judging._Walk, "run", lambda walk: pauses.pop()() or run(walk))

    def check(pause):
        pauses.append(pause)
        assert derive.check("$x + x = 2x$").summary == "1 step: 1 confirmed"

    before = state()[:2]
    first, second = overlap(check)
    assert first[:2] == second[:2] != before == state()[:2]


def test_overlapping_assertions_leave_the_warning_filters():
    def sample(pause):
        assert_samples(lambda rng, n: pause() or rng.random(n), r"\mathcal U(0, 1)", effort=0.01)

    sample(lambda: None)  # imports add filters of their own
    before = state()
    first, second = overlap(sample)
    assert first == second != before == state()


@pytest.fixture
def _frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("_frequent_switches")
def test_balls_keep_their_precision_beside_others():
    def accuracies(bits):
        balls = Balls(bits)
        return {ball.rel_accuracy_bits() for ball in balls.apply("exp", np.ones(5000))}

    before, sizes = flint.ctx.prec, [64, 128, 256, 512] * 4
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(accuracies, sizes))
    assert flint.ctx.prec == before
    assert found == list(map(accuracies, sizes))


@pytest.mark.usefixtures("_frequent_switches")
def test_a_shared_multiprecision_keeps_its_digits():
    shared = Multiprecision(30)
    before = shared.number(1) / 3
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: shared.power(np.full(300, 0.5), 1e30), range(16)))
    assert shared.number(1) / 3 == before
