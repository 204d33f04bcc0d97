"""The variance that returning readers add, by the cluster jackknife.

Readers are numbered from the busiest down. The busiest have a cluster each and the rest share, so
memory does not grow with their number. Sharing loses a little precision, and biases nothing.
"""

import numpy as np
from scipy import special

from bandit.visits import Floats, Ints

_OWN = _SHARED = 2048
CLUSTERS = _OWN + _SHARED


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


def degrees_of_freedom(visits: Floats) -> float:
    """Satterthwaite's, from each cluster's visits, as if a reader's visits were all alike.

    Residuals play no part: busy readers who happen to be average would hide how few they are.
    """
    variances = np.concatenate([np.square(visits[:_OWN]), visits[_OWN:]])
    return float(variances.sum() ** 2 / np.square(variances).sum()) if visits.any() else np.inf


def inflation(degrees: float, level: float) -> float:
    """The factor on a variance with which a normal interval is as wide as Student's."""
    return float(special.stdtrit(degrees, level / 2) / special.ndtri(level / 2)) ** 2
