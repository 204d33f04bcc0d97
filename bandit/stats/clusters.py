"""The variance that returning readers add, by the cluster jackknife.

Readers are numbered from the busiest down. The busiest have a cluster each and the rest share, so
memory does not grow with their number. Sharing loses a little precision, and biases nothing.
"""

import numpy as np
from scipy import special

from bandit.visits import Floats, Ints

_OWN = _SHARED = 2048
CLUSTERS = _OWN + _SHARED
_LEADING = 256  # the other clusters together hardly vary
_SQUARED_SINES = np.sin((np.arange(24) + 0.5) * np.pi / 48) ** 2


def summed(readers: Ints, terms: Floats) -> Floats:
    """[row, cluster], from `terms` [row, event]."""
    clusters = np.where(readers < _OWN, readers, _OWN + readers % _SHARED)
    return np.array([np.bincount(clusters, row, CLUSTERS) for row in terms])


def jackknife(totals: Floats, divisors: Floats) -> Floats:
    """[cluster]: how far the ratio of the two sums moves when that cluster is left out."""
    if not (whole := divisors.sum()):
        return np.zeros_like(totals)
    residuals = totals - divisors * (totals.sum() / whole)
    return np.asarray(residuals / np.maximum(whole - divisors, 1e-6 * whole))


def inflation(visits: Floats, level: float) -> float:
    """The factor on a variance with which a normal interval is as wide as a t-test's, from each
    cluster's visits, as if a reader's visits were all alike.

    Residuals play no part: busy readers who happen to be average would hide how few they are.
    The variance is then a weighted sum of chi-squares. Satterthwaite's degrees of freedom would
    stand in for it well among equally busy readers, but overstate its lower tail where a few lead.
    So the quantile comes from Craig's integral, which is exact.
    """
    from scipy.optimize import brentq  # slow to import

    variances = np.sort(np.concatenate([np.square(visits[:_OWN]), visits[_OWN:]]))
    if not variances.any():
        return 1.0
    shares = variances[-_LEADING:] / variances.sum()

    def tail(squared: float) -> float:
        """The probability that the square of t passes this."""
        scaled = squared / _SQUARED_SINES
        leading = np.log1p(scaled[:, None] * shares).sum(axis=1)
        return float(np.exp(-(leading + scaled * (1 - shares.sum()).clip(0)) / 2).mean())

    normal = special.ndtri(level / 2) ** 2
    return float(np.exp(brentq(lambda log: tail(normal * np.exp(log)) - level, -1, 40, xtol=1e-6)))
