"""A Gaussian regression for each article around a shared effect, with priors set by the evidence.

    theta_a = B v_a + delta_a,    delta_a ~ N(0, diag(own^2)),    B ~ N(0, diag(shared^2))

The data enter as each article's G = sum w x x' and b = sum w z x.
"""

from typing import NamedTuple

import numpy as np

from bandit.visits import Flags, Floats, Ints

OFF = 1e-6
"""The prior's spread for weights that are left out."""
_FLAT = 100.0  # for the shared intercept
_POOLING = 3.0  # a weight's spread leans on its group's as much as on this many articles
_LEAST_EVIDENCE = 2.7  # in nats, which chance passes about one time in a hundred


class Sums(NamedTuple):
    G: Floats
    b: Floats
    features: Floats
    """[article, feature], with the constant last."""
    groups: Ints
    """[weight]: 0 for the intercept, 1 for a linear weight, and 2 for a curved one."""

    @property
    def shared_groups(self) -> Ints:
        """[weight, feature]. The shared intercept alone is in group 0."""
        return 2 * self.groups[:, None] + (np.arange(self.features.shape[1])[::-1] > 0)


class Prior(NamedTuple):
    own: Floats
    shared: Floats

    @classmethod
    def first(cls, sums: Sums, spread: float) -> "Prior":
        shared = np.where(sums.shared_groups == 0, _FLAT, spread)
        return cls(np.full(len(sums.groups), spread), shared)


class Posterior(NamedTuple):
    theta: Floats
    inverses: Floats
    """[article]: theta's covariance given B, in units of the prior's spreads."""
    shared_inverse: Floats
    """B's covariance, in those units."""
    occam: float
    """What the log likelihood at `theta` lacks of the log evidence."""
    evidence: float
    """With the log likelihood as `Sums` has it."""
    better: Prior
    """By MacKay's rule (1992): the weights' squares over how many the data determine."""


def solve(sums: Sums, prior: Prior) -> Posterior:
    (G, b, v, groups), own, u = sums, prior.own, prior.shared.ravel()
    (count, d), k = b.shape, v.shape[1]
    M = G * np.outer(own, own) + np.eye(d)
    inverses = np.asarray(np.linalg.inv(M), np.float64)
    P = inverses * np.outer(own, own)
    learned, pairs = P @ G, (v[:, :, None] * v[:, None]).reshape(count, -1)
    # What the articles say of B, once their own weights are allowed for.
    Q = ((G - G @ learned).reshape(count, -1).T @ pairs).reshape(d, d, k, k).swapaxes(1, 2)
    N = Q.reshape(d * k, -1) * np.outer(u, u) + np.eye(d * k)
    shared_inverse = np.asarray(np.linalg.inv(N), np.float64)
    S = shared_inverse * np.outer(u, u)
    beta = S @ ((b - np.einsum("aij,ai->aj", learned, b)).T @ v).ravel()
    centre = v @ beta.reshape(d, k).T
    delta = np.einsum("aij,aj->ai", P, b - np.einsum("aij,aj->ai", G, centre))
    theta = centre + delta

    logdets = np.linalg.slogdet(M)[1].sum() + np.linalg.slogdet(N)[1]
    occam = -(logdets + np.square(delta / own).sum() + np.square(beta / u).sum()) / 2
    fit = np.einsum("ai,ai->", theta, b - np.einsum("aij,aj->ai", G, theta) / 2)

    doubts = (pairs @ S.reshape(d, k, d, k).swapaxes(1, 2).reshape(d * d, -1).T).reshape(-1, d, d)
    determined = np.einsum("aii->i", learned) - ((learned @ doubts) * learned).sum((0, 2)) / own**2
    of_own = _pooled(np.square(delta).sum(axis=0), determined, groups, own, _POOLING)
    of_shared = _pooled(beta**2, 1 - np.diag(shared_inverse), sums.shared_groups.ravel(), u, np.inf)
    of_shared = np.where(sums.shared_groups == 0, _FLAT, of_shared.reshape(d, k))
    return Posterior(theta, inverses, shared_inverse, occam, occam + fit, Prior(of_own, of_shared))


def _pooled(squares: Floats, counts: Floats, groups: Ints, now: Floats, weight: float) -> Floats:
    counts = np.maximum(counts, 1e-12)
    of_group = (np.bincount(groups, squares) / np.maximum(np.bincount(groups, counts), 1e-12))[
        groups
    ]
    variances = of_group + (squares - counts * of_group) / (counts + weight)
    return np.where(now > OFF, np.sqrt(variances).clip(2 * OFF, _FLAT), OFF)


def tuned(sums: Sums, prior: Prior, rounds: int) -> Prior:
    for _ in range(rounds):
        prior = solve(sums, prior).better
    return prior


def would_show(sums: Sums, prior: Prior, members: Flags, spread: float) -> bool:
    """Whether own weights of this spread could be expected to survive pruning, with room to spare.

    With signal-to-noise ratios r in each direction, their expected evidence is
    sum [r - ln(1 + r)] / 2. Without b, `evidence` is minus the sum of those logarithms over 2.
    """
    blank, small = sums._replace(b=0 * sums.b), 0.01
    none, slight, whole = (
        solve(blank, prior._replace(own=np.where(members, size, prior.own))).evidence
        for size in (OFF, small * spread, spread)
    )
    return (none - slight) / small**2 - (none - whole) > 2 * _LEAST_EVIDENCE


def pruned(sums: Sums, prior: Prior) -> Prior:
    """Without each group of weights that chance explains. Noise would otherwise pass for small
    differences between articles, and a bandit would gain from those."""
    evidence, shared = solve(sums, prior).evidence, sums.shared_groups
    parts = [("own", sums.groups == group) for group in np.unique(sums.groups)[::-1]]
    parts += [("shared", shared == group) for group in np.unique(shared)[:0:-1]]
    for name, members in parts:
        simpler = prior._replace(**{name: np.where(members, OFF, getattr(prior, name))})
        simpler = tuned(sums, simpler, 2)
        if (found := solve(sums, simpler).evidence) > evidence - _LEAST_EVIDENCE:
            prior, evidence = simpler, found
    return prior
