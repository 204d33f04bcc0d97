"""How much data it takes to find a gap."""

import math

from scipy import special

from bandit.stats.estimates import SIGNIFICANCE

POWER = 0.8
SMALLEST_ARM = 100
"""In visits or readers. Below it the normal approximation fails, however wide the gap."""


def visits_per_arm(
    rate: float, other: float, dispersion: float = 1.0, between_readers: float = 0.0
) -> float:
    """For a two-sided test of two rates. Rewards have `dispersion` times the variance of clicks,
    and returning readers add `between_readers` to the two arms' variances for each visit."""
    variance = dispersion * (rate * (1 - rate) + other * (1 - other)) + between_readers
    return max(_errors_needed(SIGNIFICANCE) ** 2 * variance / (other - rate) ** 2, SMALLEST_ARM)


def growth_to_settle(gap: float, error: float, level: float) -> float:
    """How many times longer a log must be, if it measures `gap` with this standard error."""
    return float((_errors_needed(level) * error / gap) ** 2) if gap > 1e-12 else math.inf


def rounded_up(count: float) -> int:
    """To two significant figures, which is all that a forecast deserves."""
    unit = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return int(math.ceil(count / unit) * unit)


def _errors_needed(level: float) -> float:
    """How many standard errors wide a gap must be, to be found with probability `POWER`."""
    return float(special.ndtri(1 - level / 2) + special.ndtri(POWER))
