"""Probability distributions and estimators, in float64 or at any precision.

>>> import numeric
>>> print(numeric.Beta(2, 3).variance())
0.04
>>> with numeric.precision(30):
...     print(numeric.Beta(2, 5).mean())
0.285714285714285714285714285714
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numeric import (
        arithmetic,
        calculus,
        conjugate,
        matrices,
        monte_carlo,
        priors,
        samplers,
        simulations,
        special,
    )
    from numeric.distributions.base import Distribution
    from numeric.distributions.beta import Beta, Dirichlet
    from numeric.distributions.discrete import Bernoulli, Binomial, Categorical, Finite, Multinomial
    from numeric.distributions.gamma import Gamma, InverseGamma, InverseWishart, Wishart
    from numeric.distributions.gaussian import Gaussian, LinearGaussian, MultivariateGaussian
    from numeric.distributions.mean_and_precision import NormalGamma, NormalWishart
    from numeric.distributions.mixture import Mixture
    from numeric.distributions.student import MultivariateStudentT, StudentT, cauchy
    from numeric.distributions.von_mises import VonMises
    from numeric.estimators.density import (
        Histogram,
        KernelDensity,
        cell_count,
        fraction_moments,
        local_density,
    )
    from numeric.estimators.em import MixtureFit, em_step, fit_mixture
    from numeric.estimators.likelihood import (
        expected_sample_covariance,
        fit_bernoulli,
        fit_categorical,
        fit_gaussian,
        fit_student,
        fit_von_mises,
        inverse_bessel_ratio,
        mean_resultant,
        sample_covariance,
        sample_mean,
    )
    from numeric.estimators.neighbours import (
        NeighbourClassifier,
        NeighbourDensity,
        cover_hart_bound,
    )
    from numeric.estimators.roots import NoConvergence
    from numeric.estimators.sequential import (
        robbins_monro,
        robbins_monro_step,
        running_moments,
        update_covariance,
        update_mean,
    )
    from numeric.exponential_family import (
        BernoulliFamily,
        CategoricalFamily,
        ExponentialFamily,
        GaussianFamily,
    )
    from numeric.formulas.precision import precision

_MODULES = (
    "arithmetic",
    "calculus",
    "conjugate",
    "matrices",
    "monte_carlo",
    "priors",
    "samplers",
    "simulations",
    "special",
)
_HOMES = {
    "distributions.base": ("Distribution",),
    "distributions.beta": ("Beta", "Dirichlet"),
    "distributions.discrete": ("Bernoulli", "Binomial", "Categorical", "Finite", "Multinomial"),
    "distributions.gamma": ("Gamma", "InverseGamma", "InverseWishart", "Wishart"),
    "distributions.gaussian": ("Gaussian", "LinearGaussian", "MultivariateGaussian"),
    "distributions.mean_and_precision": ("NormalGamma", "NormalWishart"),
    "distributions.mixture": ("Mixture",),
    "distributions.student": ("MultivariateStudentT", "StudentT", "cauchy"),
    "distributions.von_mises": ("VonMises",),
    "estimators.density": (
        "Histogram",
        "KernelDensity",
        "cell_count",
        "fraction_moments",
        "local_density",
    ),
    "estimators.em": ("MixtureFit", "em_step", "fit_mixture"),
    "estimators.likelihood": (
        "expected_sample_covariance",
        "fit_bernoulli",
        "fit_categorical",
        "fit_gaussian",
        "fit_student",
        "fit_von_mises",
        "inverse_bessel_ratio",
        "mean_resultant",
        "sample_covariance",
        "sample_mean",
    ),
    "estimators.neighbours": ("NeighbourClassifier", "NeighbourDensity", "cover_hart_bound"),
    "estimators.roots": ("NoConvergence",),
    "estimators.sequential": (
        "robbins_monro",
        "robbins_monro_step",
        "running_moments",
        "update_covariance",
        "update_mean",
    ),
    "exponential_family": (
        "BernoulliFamily",
        "CategoricalFamily",
        "ExponentialFamily",
        "GaussianFamily",
    ),
    "formulas.precision": ("precision",),
}
__all__ = [
    "Bernoulli",
    "BernoulliFamily",
    "Beta",
    "Binomial",
    "Categorical",
    "CategoricalFamily",
    "Dirichlet",
    "Distribution",
    "ExponentialFamily",
    "Finite",
    "Gamma",
    "Gaussian",
    "GaussianFamily",
    "Histogram",
    "InverseGamma",
    "InverseWishart",
    "KernelDensity",
    "LinearGaussian",
    "Mixture",
    "MixtureFit",
    "Multinomial",
    "MultivariateGaussian",
    "MultivariateStudentT",
    "NeighbourClassifier",
    "NeighbourDensity",
    "NoConvergence",
    "NormalGamma",
    "NormalWishart",
    "StudentT",
    "VonMises",
    "Wishart",
    "arithmetic",
    "calculus",
    "cauchy",
    "cell_count",
    "conjugate",
    "cover_hart_bound",
    "em_step",
    "expected_sample_covariance",
    "fit_bernoulli",
    "fit_categorical",
    "fit_gaussian",
    "fit_mixture",
    "fit_student",
    "fit_von_mises",
    "fraction_moments",
    "inverse_bessel_ratio",
    "local_density",
    "matrices",
    "mean_resultant",
    "monte_carlo",
    "precision",
    "priors",
    "robbins_monro",
    "robbins_monro_step",
    "running_moments",
    "sample_covariance",
    "sample_mean",
    "samplers",
    "simulations",
    "special",
    "update_covariance",
    "update_mean",
]


def __getattr__(name: str) -> object:
    """Import a name's module on first use, so that `import numeric` costs nothing."""
    if name in _MODULES:
        return import_module(f"numeric.{name}")
    for home, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"numeric.{home}"), name)
            return value
    raise AttributeError(f"module 'numeric' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
