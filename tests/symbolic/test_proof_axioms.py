"""The facts that the prover takes without proof, against numbers that owe nothing to our code.

Each check compares a sum or an integral, worked out by mpmath or SciPy, with the closed form that
the prover is shown to accept for it.
"""

import itertools
import math
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import integrate
from statements_to_prove import read

from derive.symbolic.rules import Axiom, Rule

mp = mpmath.mp.clone()
mp.dps = 25
A, B, C = mp.mpf("2.3"), mp.mpf("1.7"), mp.mpf("3.1")
M = np.array([[1.3, 0.4], [0.4, 0.9]])


def gaussian():
    def kernel(y, x):
        return math.exp(-(M[0, 0] * x * x + 2 * M[0, 1] * x * y + M[1, 1] * y * y) / 2)

    found = integrate.dblquad(kernel, -12, 12, -12, 12)[0]
    return found, 2 * math.pi / math.sqrt(np.linalg.det(M))


def dirichlet():
    def kernel(y, x):
        return x**1.3 * y**0.7 * max(1 - x - y, 0) ** 2.1

    found = integrate.dblquad(kernel, 0, 1, 0, lambda x: 1 - x, epsabs=1e-11)[0]
    return found, mp.gamma(A) * mp.gamma(B) * mp.gamma(C) / mp.gamma(A + B + C)


def wishart():
    """Over the 2 by 2 definite matrices with diagonal (u^2, v^2) and correlation r."""

    def rule(low, high):
        nodes, weights = np.polynomial.legendre.leggauss(70)
        return low + (high - low) * (nodes + 1) / 2, weights * (high - low) / 2

    (u, du), (v, dv), (r, dr) = rule(0, 9), rule(0, 9), rule(-1, 1)
    u, v, r = np.meshgrid(u, v, r, indexing="ij")
    trace = M[0, 0] * u * u + M[1, 1] * v * v + 2 * M[0, 1] * r * u * v
    kernel = (u * u * v * v * (1 - r * r)) ** 2 * np.exp(-trace) * 4 * u * u * v * v
    closed = math.sqrt(math.pi) * math.gamma(3.5) * math.gamma(3) * np.linalg.det(M) ** -3.5
    return np.einsum("ijk,i,j,k", kernel, du, dv, dr), closed


def multinomial():
    chances = (0.2, 0.3, 0.5)
    draws = itertools.product(range(3), repeat=4)
    found = sum(d.count(0) * d.count(1) * math.prod(chances[k] for k in d) for d in draws)
    return found, 4 * 3 * 0.2 * 0.3


def stirling():
    z = mp.mpf(10) ** 9
    bessel = mp.besseli(1, z) * mp.sqrt(2 * mp.pi * z) / mp.exp(z)
    return mp.gamma(z) * bessel, mp.sqrt(2 * mp.pi) * z ** (z - 0.5) * mp.exp(-z)


def interchange():
    outside = mp.diff(lambda a: mp.quad(lambda x: mp.cos(x) * mp.exp(a * x), [0, 1]), A)
    return outside, mp.quad(lambda x: x * mp.cos(x) * mp.exp(A * x), [0, 1])


# The statement that the prover accepts by the axiom, and the two sides of one instance of it.
CHECKS = {
    Axiom.GAMMA_INTEGRAL: (
        r"\int_0^\infty t^{a-1} e^{-bt} dt = \Gamma(a) / b^a ; b > 0",
        lambda: (
            mp.quad(lambda t: t ** (A - 1) * mp.exp(-B * t), [0, mp.inf]),
            mp.gamma(A) / B**A,
        ),
    ),
    Axiom.BETA_INTEGRAL: (
        r"\int_0^1 t^{a-1} (1-t)^{b-1} dt = \frac{\Gamma(a) \Gamma(b)}{\Gamma(a+b)}",
        lambda: (
            mp.quad(lambda t: t ** (A - 1) * (1 - t) ** (B - 1), [0, 1]),
            mp.gamma(A) * mp.gamma(B) / mp.gamma(A + B),
        ),
    ),
    Axiom.GAUSSIAN_INTEGRAL: (
        (
            r"\int \exp(-\frac12 x^T \Lambda x) dx = \frac{(2\pi)^{D/2}}{\sqrt{\det\Lambda}}"
            r" ; x \in \mathbb R^D"
        ),
        gaussian,
    ),
    Axiom.DIRICHLET_INTEGRAL: (
        (
            r"\int \prod_{k=1}^K x_k^{a_k - 1} dx"
            r" = \frac{\prod_{k=1}^K \Gamma(a_k)}{\Gamma(\sum_{k=1}^K a_k)}"
            r" ; x \in \mathbb R^K ; \sum_{k=1}^K x_k = 1"
        ),
        dirichlet,
    ),
    Axiom.WISHART_INTEGRAL: (
        (
            r"\int \det(\Lambda)^2 \exp(-\operatorname{tr}(\Sigma \Lambda)) d\Lambda"
            r" = \sqrt\pi \Gamma(7/2) \Gamma(3) \det(\Sigma)^{-7/2}"
            r" ; \Lambda \in \mathbb R^{2 \times 2}"
        ),
        wishart,
    ),
    Axiom.BESSEL_INTEGRAL: (
        r"\int_0^{2\pi} \exp(a \cos(t) + b \sin(t)) dt = 2\pi I_0(\sqrt{a^2 + b^2})",
        lambda: (
            mp.quad(lambda t: mp.exp(A * mp.cos(t) + B * mp.sin(t)), [0, mp.pi, 2 * mp.pi]),
            2 * mp.pi * mp.besseli(0, mp.hypot(A, B)),
        ),
    ),
    Axiom.BINOMIAL_THEOREM: (
        r"\sum_{k=0}^n \binom{n}{k} a^k = (1 + a)^n",
        lambda: (sum(math.comb(7, k) * A**k for k in range(8)), (1 + A) ** 7),
    ),
    Axiom.MULTINOMIAL_THEOREM: (
        (
            r"\mathbb E[m_1 m_2] = N (N - 1) \mu_1 \mu_2 ; m \sim \mathrm{Mult}(N, \mu)"
            r" ; m \in \mathbb N^K ; \mu \in \mathbb R^K ; \sum_{k=1}^K m_k = N ; \mu_k > 0"
        ),
        multinomial,
    ),
    Axiom.EXPONENTIAL_SERIES: (
        r"\sum_{k=0}^\infty \frac{a^k}{k!} = e^a",
        lambda: (sum(A**k / math.factorial(k) for k in range(60)), mp.exp(A)),
    ),
    Axiom.STIRLING: (
        r"\lim_{z \to \infty} \frac{\Gamma(z) I_1(z)}{z^{z-1}} = 1",
        stirling,
    ),
    Axiom.INTERCHANGE: (
        r"\frac{d}{da} \int_0^1 f(x) e^{ax} dx = \int_0^1 x f(x) e^{ax} dx",
        interchange,
    ),
}


@pytest.mark.parametrize("axiom", CHECKS, ids=lambda axiom: axiom.value)
def test_axiom_agrees_with_numbers(axiom):
    statement, sides = CHECKS[axiom]
    assert axiom.value in read(statement).prove().axioms
    found, closed = sides()
    assert abs(found / closed - 1) < 1e-7


def test_logarithm_of_a_determinant_is_below_its_tangent():
    generator = np.random.default_rng(0)
    for size in (1, 2, 5):
        first, second = (a @ a.mT for a in generator.normal(size=(2, 200, size, size + 1)))
        product = first @ second
        gaps = np.trace(product, axis1=1, axis2=2) - size - np.linalg.slogdet(product)[1]
        assert gaps.min() >= 0


def test_every_axiom_is_checked_and_every_name_is_in_the_manual():
    assert {*CHECKS, Axiom.LOGARITHM_BOUND} == set(Axiom)
    manual = (Path(__file__).parents[2] / "docs" / "proof.md").read_text("utf-8")
    assert [item for item in (*Rule, *Axiom) if f"| {item.value} |" not in manual] == []
