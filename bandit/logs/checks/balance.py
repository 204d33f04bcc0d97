"""The balance test behind the randomisation check.

If a bin was known before the choice and the propensities are right, an article's inverse
propensities w there add up, on average, to at most the events that offered it. So x = w / t - 1,
with w = 0 where it was not shown, is never below -1 and has a mean of at most 0. For such terms,
with S their sum and Q that of their squares, Fan, Grama and Liu (2015) bound the evidence

    G = 2 (S - Q ln(1 + S / Q))    by about    P(G > g) <= exp(-g / 2),

however skewed the weights are, and though the logging policy learns. A shortfall is not tested:
that is also what a policy leaves where it never explores.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from bandit.logs.pools.pools import Pools
from bandit.logs.table.columns import Codes
from bandit.visits import Floats, Ints

TOLERANCE = 1.05
"""t: a smaller excess does not count, however large the log."""


class Cells(NamedTuple):
    """Each pair of a bin and an article that was shown in it."""

    bins: Ints
    articles: Ints
    ratios: Floats
    """The sum of the inverse propensities, over the events that offered the article."""
    evidence: Floats

    @property
    def p_value(self) -> float:
        """For one far cell, or for many that are a little off: in one bin, or in all.

        Each of those sets is tested by Fisher's method, and they are joined by Bonferroni's.
        """
        over, p_values = self.evidence > 0, []
        for sets in np.arange(len(over)), self.bins, np.zeros_like(self.bins):
            sizes, sums = np.bincount(sets, over), np.bincount(sets, self.evidence)
            tested = special.chdtrc(2 * sizes[sizes > 0], sums[sizes > 0])
            p_values.append(np.count_nonzero(np.bincount(sets)) * tested.min(initial=1))
        return float(len(p_values) * min(p_values))


class Repeats(NamedTuple):
    """How often events show the article of an earlier one, where it is still on offer."""

    share: float = 0.0
    ratio: float = 0.0
    excess: float = 0.0
    """How many more repeats there are than were due."""
    p_value: float = 1.0


@dataclass(frozen=True)
class Choices:
    """Some of a log's events, in order."""

    shown: Codes
    weights: Floats
    pool_of: Ints
    members: sparse.csr_array
    """[pool, article]: 1 where it is on offer."""

    @classmethod
    def at(cls, rows: Ints, pools: Pools, propensities: np.ndarray | None) -> "Choices":
        used, pool_of = np.unique(pools.pool_of[rows], return_inverse=True)
        padded, sizes = pools.padded(used), pools.sizes[used]
        listed = np.ones(sizes.sum()), padded[padded >= 0], np.append(0, np.cumsum(sizes))
        members = sparse.csr_array(listed, (len(used), len(pools.articles)))
        weights = sizes[pool_of] if propensities is None else 1 / propensities[rows].astype(float)
        return cls(pools.shown[rows], weights.astype(np.float64), pool_of, members)

    @cached_property
    def _squares(self) -> Floats:
        return self.weights**2

    def offered(self, bins: Codes) -> sparse.csr_array:
        """[bin, article]: at how many events."""
        shape = int(bins.max()) + 1, self.members.shape[0]
        if (size := shape[0] * shape[1]) <= len(bins):  # then counting is quicker than sorting
            counts = np.bincount(bins.astype(np.int64) * shape[1] + self.pool_of, minlength=size)
            return sparse.csr_array(counts.reshape(shape)) @ self.members
        return sparse.csr_array((np.ones(len(bins)), (bins, self.pool_of)), shape) @ self.members

    def cells(self, bins: Codes) -> Cells:
        articles = self.members.shape[1]
        cell_of = bins.astype(np.int64) * articles + self.shown
        if (size := (int(bins.max()) + 1) * articles) <= len(bins):
            keys = np.arange(size)
        else:
            cell_of, keys = pd.factorize(cell_of)
        total, squares = (np.bincount(cell_of, w) for w in (self.weights, self._squares))
        met = np.flatnonzero(total)
        total, squares, (bin_of, article_of) = (
            total[met],
            squares[met],
            np.divmod(keys[met], articles),
        )
        offered = self.offered(bins)[bin_of, article_of]
        return Cells(bin_of, article_of, total / offered, evidence(total, squares, offered))

    def repeats(self, earlier: Ints, later: Ints) -> Repeats:
        offered = len(later) and self.members[self.pool_of[later], self.shown[earlier]].sum()
        if not offered:
            return Repeats()
        weights = self.weights[later[self.shown[later] == self.shown[earlier]]]
        found = evidence(weights.sum(), np.square(weights).sum(), offered)
        ratio = weights.sum() / offered
        excess = len(weights) * (1 - 1 / max(ratio, 1))
        return Repeats(len(weights) / offered, ratio, excess, float(np.exp(-found / 2)))


def evidence(total: np.ndarray, squares: np.ndarray, offered: np.ndarray) -> Floats:
    """G, from the sums of w and w^2 and the number of terms."""
    s = np.maximum(total / TOLERANCE - offered, 0)
    q = np.maximum(squares / TOLERANCE**2 - 2 * total / TOLERANCE + offered, 1e-12)
    return np.asarray(2 * (s - q * np.log1p(s / q)))
