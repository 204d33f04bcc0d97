import numpy as np
import pytest
from scipy import stats

from bandit.stats import estimates


def test_intervals_and_tests_agree_with_scipy():
    samples = np.random.default_rng(0).normal(0.3, 1, 9)
    test = stats.ttest_1samp(samples, 0)
    estimate = estimates.mean_estimate(samples)
    assert (estimate.low, estimate.high) == pytest.approx(test.confidence_interval())
    assert estimates.p_value(samples) == pytest.approx(test.pvalue)


def test_verdicts_are_corrected_for_the_number_of_pairs():
    assert estimates.holm([0.04]) == [True]
    assert estimates.holm([0.04, 0.001, 0.03]) == [False, True, False]
    assert estimates.holm([0.04, 0.001, 0.02]) == [True, True, True]


def test_inverted_tests_get_the_answers_of_their_exact_p_values():
    for exact in np.random.default_rng(0).uniform(0, 0.25, (300, 6)) ** 2:
        inverted = [estimates.inverted_p_value(p.__le__, len(exact)) for p in exact]
        assert estimates.holm(inverted) == estimates.holm(exact)
