"""The results of chapter 2 of Bishop's Pattern Recognition and Machine Learning.

Each module is one topic, and is data. A result cites only results that come before it.
"""

# ruff: noqa: E402 (the imports need `numeric`)

from importlib import import_module
from typing import NamedTuple

from derive.clash import require_own_numeric

require_own_numeric()

from derive.derivations.result import Result


class Topic(NamedTuple):
    section: str
    title: str
    results: tuple[Result, ...]


_MODULES = (
    ("2.1", "Binary variables", "binary"),
    ("2.2", "Multinomial variables", "multinomial"),
    ("2.3", "The Gaussian distribution", "gaussian"),
    ("2.3.1", "Quadratic forms and partitioned matrices", "matrices"),
    ("2.3.1", "Conditionals and marginals", "partitioned"),
    ("2.3.3", "Bayes' theorem for Gaussian variables", "linear_gaussian"),
    ("2.3.4", "Maximum likelihood and sequential estimation", "likelihood"),
    ("2.3.6", "Bayesian inference for a Gaussian mean or precision", "gaussian_bayes"),
    ("2.3.6", "Bayesian inference for a mean and a precision together", "mean_and_precision"),
    ("2.3.7", "Student's t-distribution", "student"),
    ("2.3.8", "Periodic variables", "periodic"),
    ("2.3.9", "Mixtures of Gaussians", "mixtures"),
    ("2.4", "The exponential family", "exponential_family"),
    ("2.4.1", "Sufficient statistics and conjugate priors", "sufficiency"),
    ("2.4.3", "Noninformative priors", "priors"),
    ("2.5", "Nonparametric methods", "nonparametric"),
)

TOPICS = tuple(
    Topic(section, title, import_module(f"{__name__}.{module}").RESULTS)
    for section, title, module in _MODULES
)
RESULTS = {result.id: result for topic in TOPICS for result in topic.results}
