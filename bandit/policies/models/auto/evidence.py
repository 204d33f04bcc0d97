"""What the outcomes say for and against each change that `auto` could make."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from bandit.policies.contract import Bumps
from bandit.policies.numerics.experience import Experience
from bandit.visits import Floats, Ints

_MOST_VIEWS_PAIRED = 128
_STRETCH, _LEVEL_STEP = 512, 0.3  # outcomes, and how far the level of all clicks may move in them
_FRESH_TASTE = 0.2  # its variance after a shift, over the click rate's square
_MISFIT = 0.025  # the share of that with no shift, as articles were tried at different times of day
_FEWEST_OTHERS = 128  # views of articles that are not the reader's favourite
_VARIANCES = 4.0 ** np.arange(-4, 5)


class Sample(NamedTuple):
    """Recent outcomes, article by article from the most shown, and for each from the oldest."""

    slots: Ints
    edges: Ints
    contexts: Floats
    rewards: Floats
    examination: Floats
    ages: Ints
    """How many outcomes have come since."""

    @classmethod
    def latest(cls, past: Experience, slots: Ints, count: int, articles: int) -> Self:
        """Of the last `count` outcomes, those of the `articles` that had most of them."""
        count = min(count, past.outcomes[0], len(past.owners))
        rows = np.arange(past.outcomes[0] - count, past.outcomes[0]) % len(past.owners)
        places = past.places(slots)[rows]
        views = np.bincount(places[places >= 0], minlength=len(slots))
        best = np.argsort(-views, kind="stable")[: min(articles, np.count_nonzero(views))]
        ranks = np.full(len(slots) + 1, len(best))  # NOBODY reads the last entry
        ranks[best] = np.arange(len(best))
        edges = np.append(0, views[best].cumsum())
        order = np.argsort(ranks[places], kind="stable")[: edges[-1]]
        x, r, q = (kept[rows[order]] for kept in (past.contexts, past.rewards, past.examination))
        return cls(slots[best], edges, x, r, q, count - 1 - order)

    def parts(self) -> Iterator[slice]:
        return (slice(*ends) for ends in pairwise(self.edges.tolist()))

    def sums(self, entries: Floats, rate: float) -> Floats:
        """[article]: the sum of y y' over its views, where y is q z and then r - q rate."""
        q = self.examination
        return self.grams(np.column_stack([q[:, None] * entries, self.rewards - q * rate]))

    def grams(self, rows: Floats) -> Floats:
        return np.array([rows[part].T @ rows[part] for part in self.parts()])


def log_evidence(sums: Floats, variances: Floats, noise: float) -> float:
    """ln p(rewards) under a regression for each article, less a term that only their count sets.

    `sums` is as `Sample.sums` gives it, and the weights' prior variances are `variances` times the
    noise's. With the rewards as a last column, one Cholesky factor holds both the determinant and
    the penalised squared error.
    """
    spreads = np.sqrt(np.append(variances, 1))
    factors = np.linalg.cholesky(sums * np.outer(spreads, spreads) + np.eye(len(spreads)))
    pivots = np.einsum("nii->ni", factors)
    return float(-np.log(pivots[:, :-1]).sum() - (pivots[:, -1] ** 2 - 1).sum() / (2 * noise))


def tastes_hold(
    sample: Sample, entries: Floats, predictions: Floats, covariances: Floats
) -> tuple[float, float]:
    """The log Bayes factor that tastes are as they were, against that they have shifted. Then the
    clicks, as a share of those predicted.

    `predictions`, by view and article, come from weights with these `covariances`. A shift takes
    them to each reader's mean over articles, or halfway there and adds fresh weights. Whatever
    tastes do, the level of all clicks takes a random walk.
    """
    shown = np.repeat(np.arange(len(sample.slots)), np.diff(sample.edges))
    r, q, stretches = sample.rewards, sample.examination, sample.ages // _STRETCH
    held, flat = q * predictions[np.arange(len(shown)), shown], q * predictions.mean(axis=1)
    halfway, liked = (held + flat) / 2, predictions.argmax(axis=1) == shown
    chance = (halfway * (r.sum() + 1) / (held.sum() + 1)).clip(1e-4, 0.5)
    steps = _LEVEL_STEP * np.greater.outer(stretches, np.arange(stretches.max()))
    walk = np.column_stack([np.ones(len(r)), steps])

    def evidence(means: Floats, doubts: Floats) -> float:
        """Linearised at the level of the favourites, whose weights are the best known."""
        level = (r @ liked + 1) / (means @ liked + 1)
        columns = level * np.column_stack([q[:, None] * entries, means[:, None] * walk])
        rows = np.column_stack([columns, r - level * means])
        return _log_density(sample.grams(rows / np.sqrt(chance * (1 - chance))[:, None]), doubts)

    size = np.vecdot(entries, entries).mean() or 1.0
    fresh = _FRESH_TASTE * (held.sum() / q.sum()) ** 2 / size * np.eye(entries.shape[1])
    shifted = np.logaddexp(evidence(flat, covariances), evidence(halfway, covariances + fresh))
    odds = float(evidence(held, covariances + _MISFIT * fresh) - shifted + np.log(2))
    if np.count_nonzero(~liked) < _FEWEST_OTHERS:
        odds = min(odds, 0.0)  # as a shift too can bring all favourites down alike
    return odds, float(r.sum() / held.sum())


def _log_density(sums: Floats, covariances: Floats) -> float:
    """As `log_evidence`, for a noise of 1. Each article's first weights have these prior
    covariances. All articles share the rest, whose variance is 1."""
    d = covariances.shape[1]
    widening = np.eye(d) + covariances @ sums[:, :d, :d]
    explained = sums[:, d:, :d] @ np.linalg.solve(widening, covariances @ sums[:, :d, d:])
    left = (sums[:, d:, d:] - explained).sum(axis=0, keepdims=True)
    shared = log_evidence(left, np.ones(left.shape[1] - 1), 1.0)
    return shared - float(np.linalg.slogdet(widening).logabsdet.sum()) / 2


def reader_effect(sample: Sample) -> tuple[float, float]:
    """The variance of an article's click probability from reader to reader, by the method of
    moments, and its standard error as a multiple of the noise's variance.

    It asks whether two readers who are alike gave an article alike rewards, and fits no model.
    """
    agreement = information = 0.0
    for part in sample.parts():
        if (count := min(part.stop - part.start, _MOST_VIEWS_PAIRED)) > 1:
            last = slice(part.stop - count, part.stop)
            x, r, q = sample.contexts[last], sample.rewards[last], sample.examination[last]
            even = np.eye(count) - np.outer(q, q) / (q @ q)  # which takes out the article's level
            x = even @ (q[:, None] * x)
            likeness = x @ x.T - even * np.square(x).sum() / (count - 1)
            agreement += r @ likeness @ r
            information += np.square(likeness).sum()
    if (spread := sample.contexts.var(axis=0).sum() if len(sample.slots) else 0) < 1e-12:
        return 0.0, 0.0
    information = max(information / spread**2, 1e-9)
    return float(agreement / spread / information), float(np.sqrt(2 / information))


def relevance(squares: Floats, determined: Floats, variances: Floats) -> tuple[Floats, float]:
    """A prior variance for each entry, and the log evidence that they are not all the same.

    Each column has the weights of one entry: their squares over their present prior variance,
    which `variances` gives, and how far the data determine them. From those two follows a weight's
    likelihood for any other variance. Entries' variances are taken to come from one distribution,
    which is fitted by EM, and each gets its posterior mean.
    """
    change = _VARIANCES[:, None, None] / variances - 1
    widening = 1 + change * determined.clip(0, 1)
    logs = (squares * change / widening - np.log(widening)).sum(axis=1) / 2
    logs -= logs.max(axis=0)
    likelihoods, shares = np.exp(logs), np.full(len(_VARIANCES), 1 / len(_VARIANCES))
    for _ in range(20):
        posterior = shares[:, None] * likelihoods / (shares @ likelihoods)
        shares = (posterior.sum(axis=1) + 1 / len(shares)) / (len(variances) + 1)
    gain = np.log(shares @ likelihoods).sum() - logs.sum(axis=1).max()
    return _VARIANCES @ posterior, float(gain)


def landmarks_for(contexts: Floats, count: int) -> Bumps:
    """Up to `count` typical contexts, by a few steps of k-means, with the usual distance between
    neighbours as their length. That is 0 if the contexts are all the same."""
    _, firsts = np.unique(contexts @ np.sqrt(2 + np.arange(contexts.shape[1])), return_index=True)
    evenly = np.linspace(0, len(firsts) - 1, min(count, len(firsts))).astype(int)
    found = Bumps(contexts[np.sort(firsts)[evenly]], 0.0)
    for _ in range(3):
        members = 1.0 * (
            found.distances(contexts).argmin(axis=1) == np.arange(len(evenly))[:, None]
        )
        found.landmarks[:] += members @ contexts
        found.landmarks[:] /= 1 + members.sum(axis=1, keepdims=True)
    nearest = np.sort(found.distances(found.landmarks))[:, :2].max(axis=1)
    return found._replace(length=float(np.sqrt(nearest.mean())) if len(evenly) > 1 else 0.0)
