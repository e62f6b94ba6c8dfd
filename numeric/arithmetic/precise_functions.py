"""Functions that mpmath or Arb lacks, or defines otherwise at its edges.

Each takes the library first: a private mpmath context `mp`, or the module `flint`.
"""

from typing import Any

from numeric.arithmetic.base import Value

_LONGEST_PRODUCT = 10_000


def binomial(mp: Any, n: Value, k: Value) -> Value:
    """The binomial coefficient for real n and k."""
    if mp.isint(k) and k < 0:
        return mp.zero
    if mp.isint(n) and n < 0:
        return (-1) ** int(k) * mp.binomial(k - n - 1, k) if mp.isint(k) else mp.nan
    return mp.binomial(n, k)


def ball_binomial(flint: Any, n: Value, k: Value) -> Value:
    """The binomial coefficient for real n and k."""
    if k.is_integer() and k < 0:
        return flint.arb(0)
    if k.is_integer() and k < _LONGEST_PRODUCT:
        return n.bin(int(k.unique_fmpz()))
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def beta(mp: Any, a: Value, b: Value) -> Value:
    """The beta function, which has no value where either argument is a pole of gamma."""
    return mp.nan if mp.isnpint(a) or mp.isnpint(b) else mp.beta(a, b)


def besseli(mp: Any, v: Value, x: Value) -> Value:
    """The modified Bessel function of the first kind."""
    if mp.isinf(x):
        return x if x > 0 and mp.isfinite(v) else mp.nan
    # mpmath reaches a negative integer order by a limit, which leaves an imaginary residue.
    return mp.besseli(abs(v) if mp.isint(v) else v, x)


def polygamma(mp: Any, n: Value, x: Value) -> Value:
    """The n-th derivative of the digamma function."""
    return mp.nan if mp.isnpint(x) else mp.psi(int(n), x)


def normal_quantile(mp: Any, p: Value) -> Value:
    """The inverse of the standard normal distribution function."""
    if p > 0.5:
        return -normal_quantile(mp, 1 - p)
    if p == 0 or p > 1e-3:
        return mp.sqrt(2) * mp.erfinv(2 * p - 1)
    # In the tail 2p - 1 loses p. Newton's method on the concave log distribution does not.
    x = -mp.sqrt(-2 * mp.log(p))
    for _ in range(8 + mp.prec.bit_length()):
        mass = mp.ncdf(x)
        x -= mp.log(mass / p) * mass / mp.npdf(x)
    return x


def ball_normal_quantile(flint: Any, p: Value) -> Value:
    """The inverse of the standard normal distribution function."""
    return -flint.arb(2).sqrt() * (2 * p).erfcinv()


def ball_log(flint: Any, x: Value) -> Value:
    """The logarithm, with log(0) = -inf."""
    return flint.arb.neg_inf() if x.is_zero() else x.log()


def ball_log1p(flint: Any, x: Value) -> Value:
    """log(1 + x), with -inf at x = -1."""
    return flint.arb.neg_inf() if x == -1 else x.log1p()
