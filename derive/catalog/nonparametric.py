"""Histograms, kernel estimates and nearest neighbours."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

import numpy as np

from derive.derivations.domains import Integer, Real
from derive.derivations.result import Cite, Claim, Definition, Density, Result, Simulated, Step
from numeric import (
    Binomial,
    Histogram,
    KernelDensity,
    NeighbourClassifier,
    NeighbourDensity,
    cauchy,
    cell_count,
    cover_hart_bound,
    fraction_moments,
    local_density,
    simulations,
)
from numeric.monte_carlo import paired_spread

_COUNT = ["0 < P < 1", r"K \sim \mathrm{Bin}(N, P)"]
_SOME_OF_MANY = {"K": Integer(1, 10), "N": Integer(10, 1000)}
_DATA = [r"x_n, y \in \mathbb R^D", "h > 0"]
_BALL = r"V(r) = \frac{\pi^{D/2} r^D}{\Gamma(D/2 + 1)}"
_VOTES = [r"c \in \mathbb N^M", r"K = \sum_{k=1}^M c_k"]
_GAUSSIAN_ESTIMATE = r"\frac1N \sum_{n=1}^N \mathcal N(y \mid x_n, h^2 I)"


RESULTS = (
    Result(
        "histogram.density",
        "The histogram as a density",
        statement="Give each bin its share of the points, divided by its width. If the bins cover "
        "the data without overlap, the steps integrate to one.",
        given=[r"c_i \in \mathbb N", r"\Delta_i > 0", r"N = \sum_{i=1}^M c_i"],
        claims=[
            Definition(
                "f_i",
                [
                    Step(
                        r"\frac{c_i}{N \Delta_i}",
                        r"bin $i$ holds $c_i$ points, and has the width $\Delta_i$",
                    )
                ],
                numeric=lambda i, c_i, Delta_i: Histogram(
                    np.repeat(Delta_i.cumsum() - Delta_i / 2, c_i), [0, *Delta_i.cumsum()]
                ).heights()[i - 1],
            ),
            Claim(
                r"\sum_{i=1}^M f_i \Delta_i",
                [
                    Step(r"\frac1N \sum_{i=1}^M c_i", "the widths cancel"),
                    Step("1", "every point is in one bin"),
                ],
                says="Its integral is the sum of the areas.",
            ),
        ],
    ),
    Result(
        "histogram.bin_count",
        "The number of cells in a grid",
        statement="With $M$ bins on each of $D$ axes, the number of cells grows exponentially "
        "with the dimension.",
        start=r"\prod_{i=1}^D \sum_{j=1}^M 1",
        steps=[
            Step(r"\prod_{i=1}^D M", "a cell is a choice of one bin on each axis"),
            Step("M^D", "the factors are equal"),
        ],
        numeric=lambda M, D: cell_count(M, D),
        ranges={"M": Integer(1, 20), "D": Integer(1, 10)},
    ),
    Result(
        "local_density.count",
        "The number of points in a region",
        statement="Each point falls in a fixed region with its probability $P$, whatever the "
        "others do. So the number $K$ that fall in it is binomial.",
        given=["0 < P < 1", r"K \in \mathbb N", r"K \le N"],
        ranges=_SOME_OF_MANY,
        claims=[
            Density(
                r"\binom{N}{K} P^K (1-P)^{N-K}",
                [
                    Step(
                        r"\mathrm{Bin}(K \mid N, P)",
                        by=Cite("binomial.pmf", {"m": "K", r"\mu": "P"}),
                    )
                ],
                says="Choose which points fall inside:",
                variables="K",
                law=lambda N, P: Binomial(N, P),
                draws=lambda rng, size, N, P: (rng.random((size, N)) < P).sum(axis=1),
            ),
        ],
    ),
    Result(
        "local_density.fraction_moments",
        "The fraction of points in a region",
        statement="The fraction of the points in a region has the region's probability as its "
        "mean. Its variance tends to zero, so by Chebyshev's inequality it converges in "
        "probability.",
        given=_COUNT,
        claims=[
            Claim(
                r"\mathbb E\left[\frac{K}{N}\right]",
                [
                    Step(r"\frac1N \mathbb E[K]", "expectation is linear"),
                    Step("P", "a binomial count has the mean $N P$"),
                ],
                numeric=lambda P, N: fraction_moments(P, N)[0],
                draws=lambda rng, size, N, P: (rng.random((size, N)) < P).mean(axis=1),
            ),
            Claim(
                r"\operatorname{var}\left[\frac{K}{N}\right]",
                [
                    Step(
                        r"\frac{1}{N^2} \operatorname{var}[K]",
                        "a factor comes out of a variance squared",
                    ),
                    Step(
                        r"\frac{(1-P) \, P}{N}",
                        "a binomial count has $N$ times the variance of one trial",
                    ),
                ],
                numeric=lambda P, N: fraction_moments(P, N)[1],
                draws=lambda rng, size, N, P: paired_spread(
                    (rng.random((2 * size, N)) < P).mean(axis=1)
                ),
            ),
            Claim(
                r"\lim_{N \to \infty} \frac{(1-P) \, P}{N}", [Step("0", "the numerator is fixed")]
            ),
        ],
    ),
    Result(
        "local_density.estimate",
        "A density from a count",
        statement="The fraction of the points in a region, over its volume $V$, estimates the "
        "average density there. That is the density at the centre if the region is small, "
        "and the estimate is steady if it holds many points.",
        given=[*_COUNT, "V > 0"],
        ranges=_SOME_OF_MANY,
        claims=[
            Definition(
                r"\hat f",
                [Step(r"\frac{K}{N V}", "the estimate")],
                numeric=lambda K, N, V: local_density(K, N, V),
            ),
            Claim(
                r"\mathbb E[\hat f]",
                [
                    Step(r"\frac{1}{V} \mathbb E\left[\frac{K}{N}\right]", "the volume is fixed"),
                    Step(
                        r"\frac{P}{V}",
                        "this is the average density",
                        by="local_density.fraction_moments",
                    ),
                ],
                draws=lambda rng, size, N, P, V: local_density(
                    Binomial(N, P).sample(rng, size), N, V
                ),
            ),
            Claim(
                r"\operatorname{var}[\hat f]",
                [
                    Step(
                        r"\frac{1-P}{N P} \left(\frac{P}{V}\right)^2",
                        by="local_density.fraction_moments",
                    )
                ],
                says="Its squared relative error is below the reciprocal of the expected count.",
            ),
        ],
    ),
    Result(
        "kde.parzen",
        "The Parzen window",
        statement="Let $w$ be the indicator of the unit cube about the origin. The average of "
        "cubes of side $h$ about the data, at the point $y$, "
        "is the count in the cube about $y$, over $N$ times its volume.",
        given=[
            *_DATA,
            r"u \in \mathbb R^D",
            r"w(u) = \mathbb I\left[\|u\|_\infty \le \frac12\right]",
            r"K = \sum_{n=1}^N \mathbb I\left[\|x_n - y\|_\infty \le \frac{h}{2}\right]",
            "V = h^D",
        ],
        start=r"\frac{1}{N h^D} \sum_{n=1}^N w\left(\frac{y - x_n}{h}\right)",
        steps=[
            Step(
                r"\frac{1}{N h^D} \sum_{n=1}^N \mathbb I\left[\|x_n "
                r"- y\|_\infty \le \frac{h}{2}\right]",
                "$y$ is in the cube about a point just when that point is in the cube about $y$",
            ),
            Step(r"\frac{K}{N V}", "name the count and the volume"),
        ],
        numeric=lambda y, x_n, h: KernelDensity(x_n, h, "cube").density(y),
    ),
    Result(
        "kde.gaussian",
        "The Gaussian kernel estimate",
        statement="An average of Gaussians of width $h$, one on each data point, is a smooth "
        "density. Its constant has a factor for each dimension.",
        given=_DATA,
        claims=[
            Density(
                _GAUSSIAN_ESTIMATE,
                [
                    Step(
                        r"\frac1N \sum_{n=1}^N \frac{1}{(2\pi h^2)^{D/2}} \exp\left(-\frac{\|y "
                        r"- x_n\|^2}{2 h^2}\right)",
                        "the determinant has $h^2$ once for each dimension",
                    ),
                ],
                variables="y",
                law=lambda x_n, h: KernelDensity(x_n, h),
            ),
            Claim(
                rf"\int {_GAUSSIAN_ESTIMATE} \, dy",
                [
                    Step(
                        r"\frac1N \sum_{n=1}^N \int \mathcal N(y \mid x_n, h^2 I) \, dy",
                        "integrate term by term",
                    ),
                    Step("1", "each Gaussian integrates to one"),
                ],
                says="It is normalised.",
            ),
        ],
    ),
    Result(
        "kde.kernel_conditions",
        "Which kernels give a density",
        statement="Shifting and rescaling a kernel $w$ keeps its integral. So if the kernel is "
        "never negative and integrates to one, the same is true of the estimate.",
        given=["h > 0", "A < B", r"w(u) \ge 0"],
        informal="the same substitution on each further axis, and letting the limits grow",
        start=r"\frac1N \sum_{n=1}^N \int_{x_n + h A}^{x_n + h B} \frac{1}{h} w\left(\frac{y "
        r"- x_n}{h}\right) dy",
        steps=[
            Step(r"\frac1N \sum_{n=1}^N \int_A^B w(u) \, du", "write $u$ for $(y - x_n)/h$"),
            Step(r"\int_A^B w(u) \, du", "the terms are equal"),
        ],
        claims=[
            Claim(
                r"\frac1N \sum_{n=1}^N \frac{1}{h} \mathrm{Cauchy}\left(\frac{y - x_n}{h} "
                r"\mid 0, 1\right)",
                [
                    Step(
                        r"\frac1N \sum_{n=1}^N \mathrm{Cauchy}(y \mid x_n, h)",
                        "each term is a density",
                    )
                ],
                says="For instance, the Cauchy kernel gives",
                numeric=lambda y, x_n, h: KernelDensity(
                    x_n, h, lambda u: cauchy(0, 1).density(u[..., 0])
                ).density(y),
            ),
        ],
    ),
    Result(
        "kde.consistency",
        "Consistency of kernel estimates",
        statement="With a bounded kernel, the estimate tends in probability to the density "
        "wherever that is continuous, if the width $h$ tends to zero while $N h^D$ grows without "
        "bound.",
        claims=[
            Simulated(
                r"\lim_{N \to \infty} \hat f(y) = f(y)",
                simulations.kernel_consistency,
                says="The shrinking width removes the bias, and the growing number of points "
                "within it removes the variance.",
            ),
        ],
    ),
    Result(
        "knn.density",
        "The nearest-neighbour density estimate",
        statement="Fix the count $K$, and grow a ball about the point until, at the radius $r$, "
        "it holds that many of the data. Then divide their fraction by its volume.",
        given=["r > 0", r"u \in \mathbb R^D", r"K \in \mathbb N", r"K \le N", _BALL],
        ranges={**_SOME_OF_MANY, "D": Integer(1, 10)},
        claims=[
            Claim(
                r"\frac{K}{N \, V(r)}",
                [Step(r"\frac{K \, \Gamma(D/2 + 1)}{N \pi^{D/2} r^D}", "the volume of a ball")],
                numeric=lambda K, N, D, r: NeighbourDensity(
                    np.outer(np.arange(1, N + 1), np.eye(D, dtype=int)[0]) * r / K, K
                ).density([0] * D),
            ),
            Claim(
                r"\int_0^\infty e^{-r^2} \frac{d}{dr} V(r) \, dr",
                [
                    Step(
                        r"\frac{\pi^{D/2} D}{\Gamma(D/2 + 1)} \int_0^\infty r^{D-1} e^{-r^2} \, dr",
                        "differentiate the volume",
                    ),
                    Step(r"\pi^{D/2}", "a gamma integral in $r^2$"),
                    Step(r"\int e^{-u^\top u} \, du", "the Gaussian integral"),
                ],
                says="The volume's constant is right, since integrating a Gaussian shell by shell "
                "gives its known integral.",
            ),
        ],
    ),
    Result(
        "knn.density.improper",
        "The nearest-neighbour estimate is improper",
        statement="Let the data lie within $R$ of the origin. At a greater distance $r$ they all "
        "lie within $2r$, so the estimate is at least its value for that radius. "
        "The integral of that bound grows without limit.",
        given=["0 < R < B", "r > 0", r"D \in \mathbb N", r"K \in \mathbb N", _BALL],
        ranges={
            **_SOME_OF_MANY,
            "D": Integer(1, 10),
            "R": Real(0.1, 1),
            "B": Real(1, 1000, log=True),
        },
        start=r"\int_R^B \frac{K}{N \, V(2 r)} \frac{d}{dr} V(r) \, dr",
        steps=[
            Step(
                r"\frac{K D}{2^D N} \int_R^B \frac{1}{r} \, dr",
                "the shells grow almost as fast as the estimate decays",
            ),
            Step(r"\frac{K D}{2^D N} \ln \frac{B}{R}", by=Cite("prior.scale.improper", {"A": "R"})),
        ],
    ),
    Result(
        "knn.density.consistency",
        "Consistency of nearest-neighbour estimates",
        statement="The estimate tends in probability to the density wherever that is continuous "
        "and positive, if $K$ grows without bound while $K/N$ tends to zero.",
        claims=[
            Simulated(
                r"\lim_{N \to \infty} \frac{K}{N \, V(y)} = f(y)",
                simulations.neighbour_consistency,
                says="The shrinking fraction keeps the ball small, and the growing count steadies "
                "its volume.",
            ),
        ],
    ),
    Result(
        "knn.class_posterior",
        "Class probabilities from neighbours",
        statement="Let class $k$ have $s_k$ of all the points, and $c_k$ of the $K$ nearest. "
        "Bayes' theorem with the estimated densities makes its probability its share of the "
        "neighbours.",
        given=[*_VOTES, "s_k > 0", "V > 0"],
        start=r"\frac{\frac{c_k}{s_k V} \cdot \frac{s_k}{N}}{\frac{K}{N V}}",
        steps=[
            Step(r"\frac{c_k}{N V} \cdot \frac{N V}{K}", "the size of the class cancels"),
            Step(r"\frac{c_k}{K}", "so do the volume and the number of points"),
        ],
        numeric=lambda k, c_k, K: NeighbourClassifier(
            np.arange(K), np.repeat(np.arange(len(c_k)), c_k), K
        ).posterior(0)[k - 1],
    ),
    Result(
        "knn.classifier",
        "The nearest-neighbour vote",
        statement="The estimated chance of error is least if we answer with the class that is "
        "commonest among the neighbours.",
        given=_VOTES,
        claims=[
            Claim(
                r"\frac{1}{K} \left(\left(\sum_{j=1}^M c_j\right) - c_k\right)",
                [
                    Step(r"1 - \frac{c_k}{K}", "the counts add up to $K$"),
                    Step(
                        r"1 - \frac{\|c\|_\infty}{K}",
                        "that norm is the largest count, so the commonest class attains this",
                        sign=r"\ge",
                    ),
                ],
                says="The answer $k$ is wrong with the estimated chance",
                numeric=lambda c_k, K: (
                    1
                    - NeighbourClassifier(np.arange(K), np.repeat(np.arange(len(c_k)), c_k), K)
                    .posterior(0)
                    .max()
                ),
            ),
        ],
    ),
    Result(
        "knn.cover_hart",
        "The Cover-Hart bound",
        statement="With $c$ classes whose posteriors are continuous, the error of the single "
        "nearest neighbour tends to a limit $E$ between the Bayes error $R$ and a bound that is "
        "below twice it.",
        given=[r"c \in \mathbb N", r"c \ge 2", "0 < R < 0.5"],
        claims=[
            Claim(
                r"1 - (1-R)^2 - \frac{R^2}{c-1}",
                [Step(r"\left(2 - \frac{c}{c-1} R\right) R", "expand, and collect")],
                says="In the limit a point and its neighbour draw their classes from one "
                "posterior. They disagree most often when the wrong classes are equally likely:",
                numeric=lambda R, c: cover_hart_bound(R, c),
            ),
            Simulated(
                r"R \le E \le \left(2 - \frac{c}{c-1} R\right) R \le 2 R", simulations.cover_hart
            ),
        ],
    ),
)
