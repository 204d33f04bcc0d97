"""Fitting a log's click model: Fisher scoring around `hierarchical`, with a Laplace posterior."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bandit.environments.fitted.click_models import Basis, Regression, ageing, link
from bandit.stats import hierarchical
from bandit.stats.hierarchical import OFF, Prior, Sums
from bandit.visits import Floats, Ints

LOGISTIC = 10.0
"""A softness at which the link is the logistic curve."""
NOTICEABLE = 0.2
"""A spread between articles that matters, as a share of the click rate."""
_LINEAR = 0.12  # times the click rate: the softness that stands for a straight line
_PASSES, _ROUNDS = 4, 5
_CLICKS_A_LEVEL, _CHANCE = 200, 0.01


class Sample(NamedTuple):
    """Events, sorted by article."""

    articles: Ints
    periods: Ints
    contexts: Floats
    examination: Floats
    clicks: Floats
    weights: Floats

    def part(self, rows: Any) -> "Sample":
        return Sample(*(column[rows] for column in self))

    @property
    def rate(self) -> float:
        """Of clicks once examined."""
        seen = self.weights @ self.examination
        return min(float((self.weights @ self.clicks + 0.5) / (seen + 1)), 0.99)


class Fitted(NamedTuple):
    model: Regression
    prior: Prior
    evidence: float
    blind: bool
    """Whether it found articles alike where it could not have seen them differ."""

    def has(self, group: int) -> bool:
        """Whether articles differ in this group of weights."""
        own = _groups(self.model.basis) == group
        return bool((self.prior.own[own] > OFF).any() or (self.prior.shared[own, :-1] > OFF).any())


def blank(basis: Basis, features: Floats, lives: Floats, edges: Ints) -> Regression:
    """A model that knows what is fixed, and has yet to be fitted."""
    centred = features - np.append(features[:, :-1].mean(axis=0), 0)
    middles, unknown = (edges[:-1] + edges[1:]) / 2, [np.zeros(0)] * 5
    timing = np.zeros(3), lives, middles, np.ones(len(middles))
    return Regression._make([*basis, *unknown, centred, *timing])


def best_fit(sample: Sample, start: Regression) -> Fitted:
    """Of a straight and a logistic link, each with or without bells, by the evidence."""
    straight = start._replace(landmarks=start.landmarks[:0])
    softnesses = _LINEAR * min(sample.rate, 1 - sample.rate), LOGISTIC
    fits = [_fit(sample, straight._replace(softness=np.array(s))) for s in softnesses]
    best = max(fits, key=lambda one: one.evidence)
    if not len(start.landmarks):
        return best
    curved = _fit(sample, start._replace(softness=best.model.softness))
    if not (curved.has(2) or (curved.prior.shared[_groups(start.basis) == 2] > OFF).any()):
        return best
    other = next(s for s in softnesses if s != best.model.softness)
    fits += [curved, _fit(sample, start._replace(softness=np.array(other)))]
    return max(fits, key=lambda one: one.evidence)


def refit(sample: Sample, fitted: Fitted) -> Fitted:
    """The same form, on more events."""
    return _fit(sample, fitted.model, fitted.prior, passes=2)


def predicted(model: Regression, sample: Sample) -> Floats:
    return _Pass(model, sample).rates(model)[0]


def _groups(basis: Basis) -> Ints:
    return np.repeat([0, 1, 2], [1, len(basis.columns), len(basis.landmarks)])


class _Pass:
    """What every pass over a sample needs."""

    def __init__(self, model: Regression, sample: Sample) -> None:
        self.sample, self.groups = sample, _groups(model.basis)
        self.x = np.empty((len(sample.clicks), len(self.groups)), np.float32)
        for start in range(0, len(self.x), 2**14):
            self.x[start : start + 2**14] = model.basis(sample.contexts[start : start + 2**14])
        ends = sample.articles.searchsorted(np.arange(len(model.lives) + 1))
        self.own = [slice(*pair) for pair in pairwise(ends)]
        # Time matters only through the pair of a period and an article.
        cells = sample.articles.astype(np.int64) * len(model.levels) + sample.periods
        cells, self.cell_of = np.unique(cells, return_inverse=True)
        self.articles, self.periods = np.divmod(cells, len(model.levels))

    def rates(self, model: Regression) -> tuple[Floats, Floats, Floats]:
        """Each event's click probability, its slope in eta, and eta."""
        theta = model.theta.astype(np.float32)
        eta = np.concatenate(
            [self.x[own] @ theta[a] for a, own in enumerate(self.own)], dtype=float
        )
        p, slope = link(eta, float(model.softness))
        factor = (
            self.sample.examination * model.freshness(self.periods, self.articles)[self.cell_of]
        )
        return (p * factor).clip(1e-9, 1 - 1e-4), slope * factor, eta

    def sums(self, model: Regression) -> Sums:
        p, slope, eta = self.rates(model)
        gain = self.sample.weights * slope / (p * (1 - p))
        w, wz = gain * slope, gain * (slope * eta + self.sample.clicks - p)
        root, wz = np.sqrt(w).astype(np.float32), wz.astype(np.float32)
        scaled = ((self.x[own] * root[own, None]).astype(float) for own in self.own)
        G = np.array([rows.T @ rows for rows in scaled])
        b = np.array([wz[own].astype(float) @ self.x[own] for own in self.own])
        return Sums(G, b, model.features, self.groups)

    def timed(self, model: Regression) -> Regression:
        """With the fade and the levels that the clicks show beyond chance."""
        (_, _, _, _, clicks, weights), cell_of = self.sample, self.cell_of
        timeless = model._replace(fade=np.zeros(3), levels=np.ones(len(model.levels)))
        seen = np.bincount(cell_of, weights * clicks)
        due = np.bincount(cell_of, weights * self.rates(timeless)[0])
        due *= seen.sum() / due.sum()  # an error in the overall rate is no trend
        terms = ageing(model.middles[self.periods], model.lives[self.articles], model.usual_life)
        fade = np.zeros(3)
        for _ in range(5):  # a Poisson regression, with a weak prior
            expected = due * np.exp(terms @ fade)
            information = (terms.T * expected) @ terms + 4 * np.eye(3)
            fade += np.linalg.solve(information, terms.T @ (seen - expected) - 4 * fade).clip(-1, 1)
        fade *= special.chdtrc(3, fade @ information @ fade) < _CHANCE

        count = int(np.clip(seen.sum() / _CLICKS_A_LEVEL, 1, 96))
        level_of = (model.middles * count / model.lives.max()).astype(int)
        expected = due * np.exp(terms @ fade)
        expected *= seen.sum() / expected.sum()
        seen, due = (np.bincount(level_of[self.periods], n, count) for n in (seen, expected))
        excess = np.sum(np.square(seen - due) / np.maximum(due, 1))
        variance = (excess - count) / due.sum() * (special.chdtrc(count, excess) < _CHANCE)
        levels = (1 + variance * seen) / (1 + variance * due)
        return model._replace(fade=fade, levels=levels[level_of])


def _fit(
    sample: Sample, model: Regression, prior: Prior | None = None, passes: int = _PASSES
) -> Fitted:
    over, fresh = _Pass(model, sample), prior is None
    s, rate = float(model.softness), sample.rate
    odds = np.expm1(min(rate / s, 700))
    level = np.log(odds / (1 - np.exp(-1 / s) * (1 + odds)))
    spread = NOTICEABLE * min(rate, 1 - rate) / float(link(np.array(level), s)[1])
    if fresh:
        theta = np.zeros((len(model.lives), len(over.groups)))
        theta[:, 0], model = level, model._replace(theta=theta)
    for done in range(1, passes + 1):
        sums = over.sums(model)
        prior = hierarchical.tuned(sums, prior or Prior.first(sums, 1.5 * spread), _ROUNDS)
        if fresh and done == passes - 1:
            prior = hierarchical.pruned(sums, prior)
        found = hierarchical.solve(sums, prior)
        model = model._replace(theta=found.theta)
        if done < passes:
            model = over.timed(model)
    assert prior
    p = over.rates(model)[0]
    likelihood = sample.weights @ np.log(np.where(sample.clicks > 0, p, 1 - p))
    model = model._replace(
        spreads=prior.own,
        roots=np.linalg.cholesky(found.inverses).astype(np.float32),
        shared_root=(prior.shared.reshape(-1, 1) * np.linalg.cholesky(found.shared_inverse)),
    )
    fitted = Fitted(model, prior, float(likelihood + found.occam), blind=False)
    by_reader = np.square(over.x[:10_000, over.groups == 1]).sum(axis=1).mean() ** 0.5
    unseen = {0: spread} if not any(map(fitted.has, range(3))) else {}
    if by_reader and not (fitted.has(1) or fitted.has(2)):
        unseen[1] = spread / by_reader
    shown = (
        hierarchical.would_show(sums, prior, over.groups == g, size) for g, size in unseen.items()
    )
    return fitted._replace(blind=len(model.theta) > 1 and not all(shown))
