"""The doubly robust estimator's model of the reward."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from bandit.jit import cached_jit
from bandit.snapshot import Snapshot
from bandit.visits import Events, Floats, Ints

_SHORTEST_GAP, _LONGEST_GAP = 64, 16_384
"""Between two updates, in events."""
_NUMBERS_IN_AN_UPDATE = 2**17
_EXAMPLE = "rows", "x", "rewards", "sample_weights"
_MOST_WEIGHTS = 2**20


class RewardModel:
    """The mean reward so far, plus a linear regression on the context for each article.

    It learns in the log's order, and only from events that it has predicted. An update takes a
    bounded sample of those since the last. A poor model makes `dr` noisier, and never biases it.
    """

    def __init__(self, context: int) -> None:
        self._width = context + 1
        self._weights = np.zeros((max(_MOST_WEIGHTS // self._width, 1), self._width))
        self._examples = np.zeros(len(self._weights))
        self._rows: dict[str, int] = {}
        self._waiting: list[tuple[Any, ...]] = []
        self._seen, self._next_update, self._stride = 0, _SHORTEST_GAP, 1
        self._total = self._traffic = self._mean = 0.0

    def snapshot(self) -> Snapshot:
        counts = self._seen, self._next_update, self._stride
        rewards = self._total, self._traffic, self._mean
        facts = {"rows": self._rows, "counts": counts, "rewards": rewards}
        waiting = {
            str(at): Snapshot({}, dict(zip(_EXAMPLE, arrays, strict=True)))
            for at, arrays in enumerate(self._waiting)
        }
        return Snapshot(facts, {"weights": self._weights, "examples": self._examples}, waiting)

    def restore(self, saved: Snapshot) -> None:
        self._rows = saved.facts["rows"]
        self._total, self._traffic, self._mean = saved.facts["rewards"]
        self._seen, self._next_update, self._stride = saved.facts["counts"]
        self._weights, self._examples = saved.arrays["weights"], saved.arrays["examples"]
        waiting = (part.arrays for part in saved.parts.values())
        self._waiting = [tuple(part[name] for name in _EXAMPLE) for part in waiting]

    def predict_then_learn(self, events: Events, chosen: Ints) -> tuple[Floats, Floats]:
        """Its predictions at the places `chosen`, whose last axis is the event, and the logged.

        A negative place stands for an article that is not known, and gets NaN.
        """
        visits, logged, rewards, s = events.visits, events.logged, events.rewards, events.traffic
        # Past its room, a new article takes over the weights of the oldest.
        rows = np.array([self._rows.setdefault(id, len(self._rows)) for id in visits.articles])
        rows %= len(self._weights)
        rows, pool_of = rows[visits.pools], events.pool_of
        places = np.vstack([chosen.reshape(-1, len(events)), logged])
        x = np.ones((len(events), self._width))
        x[:, :-1] = events.contexts
        predictions = np.empty(places.shape)
        first = 0
        while first < len(events):
            # Updates and their samples fall on absolute counts, so a block's size changes nothing.
            last = min(first + self._next_update - self._seen, len(events))
            part = slice(first, last)
            _predict(self._mean, self._weights, rows, pool_of, places, x, first, last, predictions)
            sample = np.arange(first + -self._seen % self._stride, last, self._stride)
            self._waiting.append(
                (
                    rows[pool_of[sample], logged[sample]],
                    x.take(sample, axis=0),
                    rewards[sample],
                    s[sample],
                )
            )
            self._total += (s * rewards)[part].sum()
            self._traffic += s[part].sum()
            self._seen += last - first
            if self._seen == self._next_update:
                self._learn()
            first = last
        return predictions[:-1].reshape(chosen.shape), predictions[-1]

    def _learn(self) -> None:
        rows, x, rewards, s = map(np.concatenate, zip(*self._waiting, strict=True))
        self._waiting.clear()
        gap = min(max(self._seen // 4, _SHORTEST_GAP), _LONGEST_GAP)
        self._next_update += gap
        self._stride = -(-gap * self._width // _NUMBERS_IN_AN_UPDATE)
        self._mean = self._total / self._traffic
        self._fit(rows, x, rewards - self._mean, s / s.mean())

    def _fit(self, rows: Ints, x: Floats, targets: Floats, s: Floats) -> None:
        """Gradient descent on a sparse regression, with a block of columns for each article."""
        present, block, counts = np.unique(rows, return_inverse=True, return_counts=True)
        columns = (block[:, None] * self._width + np.arange(self._width)).astype(np.int32)
        starts = np.arange(0, x.size + 1, self._width, dtype=np.int32)
        design = sparse.csr_array(
            (x.ravel(), columns.ravel(), starts), (len(x), len(present) * self._width)
        )
        # The share of its error that an event corrects starts at 5%, and falls as the article
        # becomes known. Dividing by the context's squared length keeps that so on any scale.
        self._examples[present] += counts
        shares = np.minimum(0.5 * s / np.sqrt(100 + self._examples[rows]), 1)
        # Small steps: one that corrected all of an article's error would chase noise, or overshoot.
        steps = 4 + int(np.bincount(block, shares).max())
        rates = shares / steps / np.einsum("vf,vf->v", x, x)
        weights, transposed = self._weights[present].ravel(), design.T
        for _ in range(steps):
            weights += transposed @ (rates * (targets - design @ weights))
        self._weights[present] = weights.reshape(-1, self._width)


@partial(cached_jit, fastmath={"reassoc", "nsz", "contract"})
def _predict(
    mean: float,
    weights: Floats,
    rows: Ints,
    pool_of: Ints,
    places: Ints,
    x: Floats,
    first: int,
    last: int,
    out: Floats,
) -> None:
    """For events `first` to `last`. `rows` is [pool, place], and has indexes into `weights`."""
    for asker in range(len(places)):
        for e in range(first, last):
            place, q = places[asker, e], mean
            row = rows[pool_of[e], max(place, 0)]
            for f in range(x.shape[1]):
                q += weights[row, f] * x[e, f]
            out[asker, e] = np.nan if place < 0 else min(max(q, 0.0), 1.0)
