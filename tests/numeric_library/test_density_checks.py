import numpy as np
import pytest
import scipy.stats

import numeric as nm
from numeric.monte_carlo import check_density, check_probabilities, paired_spread, posterior_draws


def test_a_density_of_the_wrong_shape_is_rejected():
    draw = nm.StudentT(0, 1, 0.8).sample
    assert check_density(draw, scipy.stats.t(0.8).pdf).passed
    assert not check_density(draw, scipy.stats.t(0.8, loc=0.05).pdf).passed


def test_a_correlation_of_the_wrong_sign_is_rejected():
    draw = nm.MultivariateGaussian([0, 0], [[1, 0.3], [0.3, 1]]).sample
    for correlation in (0.3, -0.3):
        law = scipy.stats.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]])
        assert check_density(draw, law.pdf).passed == (correlation > 0)


def test_wrong_probabilities_are_rejected():
    draw = nm.Binomial(5, 0.3).sample
    assert check_probabilities(draw, scipy.stats.binom(5, 0.3).pmf).passed
    assert not check_probabilities(draw, scipy.stats.binom(5, 0.31).pmf).passed


def test_rejection_gives_the_posterior():
    rng = np.random.default_rng(0)
    draws = posterior_draws(rng, 50_000, nm.Beta(2, 2).sample, lambda mu: 3 * np.log(mu))
    assert scipy.stats.kstest(draws, scipy.stats.beta(5, 2).cdf).pvalue > 1e-3
    with pytest.raises(ValueError, match="log_likelihood"):
        posterior_draws(rng, 10, nm.Beta(2, 2).sample, lambda mu: mu - np.inf)


@pytest.mark.parametrize(("kernel", "variance"), [("gaussian", 4), ("cube", 4 / 12)])
def test_a_kernel_estimate_is_sampled_with_its_kernel(kernel, variance):
    draws = nm.KernelDensity([-1, 1], 2, kernel).sample(0, 400_000)
    assert paired_spread(draws).mean() == pytest.approx(1 + variance, rel=0.02)
