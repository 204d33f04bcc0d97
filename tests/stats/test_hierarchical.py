"""The hierarchical regression and its posterior draws, against one stacked Gaussian regression."""

import numpy as np
import pytest
from scipy import special, stats

from bandit.environments.fitted.click_models import Regression, link
from bandit.stats import hierarchical
from bandit.stats.hierarchical import Prior, Sums

rng = np.random.default_rng(0)
X, Y = rng.normal(size=(4, 6, 3)), rng.normal(size=(4, 6))
V = np.column_stack([rng.normal(size=4), np.ones(4)])
PRIOR = Prior(rng.uniform(0.3, 1, 3), rng.uniform(0.3, 1, (3, 2)))
SUMS = Sums(X.mT @ X, np.einsum("ari,ar->ai", X, Y), V, np.array([0, 1, 1]))
# theta, flattened, from the shared effect
SPREAD = np.einsum("ij,af->aijf", np.eye(3), V).reshape(12, 6)
COVARIANCE = np.diag(np.tile(PRIOR.own**2, 4)) + SPREAD * PRIOR.shared.ravel() ** 2 @ SPREAD.T
DESIGN = np.einsum("ab,ari->arbi", np.eye(4), X).reshape(24, 12)
POSTERIOR = np.linalg.inv(np.linalg.inv(COVARIANCE) + DESIGN.T @ DESIGN)


def test_the_mean_and_the_evidence():
    found = hierarchical.solve(SUMS, PRIOR)
    assert found.theta.ravel() == pytest.approx(POSTERIOR @ DESIGN.T @ Y.ravel())
    marginal = stats.multivariate_normal(cov=DESIGN @ COVARIANCE @ DESIGN.T + np.eye(24))
    assert found.evidence == pytest.approx(marginal.logpdf(Y.ravel()) - stats.norm.logpdf(Y).sum())


def test_draws_have_the_posteriors_covariance():
    found = hierarchical.solve(SUMS, PRIOR)
    model = Regression(*[None] * len(Regression._fields))._replace(
        theta=found.theta,
        spreads=PRIOR.own,
        roots=np.linalg.cholesky(found.inverses),
        shared_root=PRIOR.shared.reshape(-1, 1) * np.linalg.cholesky(found.shared_inverse),
        features=V,
    )
    draws = np.array([model.sample(rng).ravel() for _ in range(20_000)])
    assert np.cov(draws.T) == pytest.approx(POSTERIOR, abs=0.03 * POSTERIOR.max())


def test_the_link_runs_from_a_line_to_the_logistic_curve():
    eta = np.linspace(-6, 6, 13)
    assert link(eta + 0.05, 10)[0] == pytest.approx(special.expit(eta), abs=1e-3)
    assert link(np.array([-50.0, 20, 60, 500]), 0.01)[0] == pytest.approx(
        [0, 0.2, 0.6, 1], abs=1e-9
    )
    slope = (link(eta + 1e-6, 0.3)[0] - link(eta, 0.3)[0]) / 1e-6
    assert link(eta, 0.3)[1] == pytest.approx(slope, rel=1e-4)
