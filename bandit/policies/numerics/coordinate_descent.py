"""The lasso, by coordinate descent on a regression's sums.

Sums hold every row ever seen in a fixed space, and a warm start makes a refit cost about as much as
a few visits. So a new article is fitted from its first outcome on, inside the compiled loop.
"""

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.numerics.algebra import add_scaled, copy_scaled
from bandit.visits import Floats

_MOST_SWEEPS = 1000
_TOLERANCE = 1e-6  # as a share of the penalty


@kernel
def due(rows: float, rows_at_last_fit: float) -> bool:
    """Fits thin out, to one for every 3% more rows."""
    return rows >= 1.03 * rows_at_last_fit


@kernel
def rate(outcomes: float, features: int) -> float:
    """sqrt((ln t + ln d) / t), by which both lasso bandits shrink their penalties."""
    return np.sqrt(np.log(max(outcomes * features, 2.0)) / outcomes)


@kernel
def descend(gram: Floats, b: Floats, penalty: float, beta: Floats, pulls: Floats) -> None:
    """Moves beta to the least of |r - X beta|^2 + penalty |beta|_1, given X'X and X'r."""
    copy_scaled(pulls, 1.0, b)
    for j in range(len(b)):
        if beta[j]:
            add_scaled(pulls, -beta[j], gram[j])
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for j in range(len(b)):
            pull = pulls[j] + gram[j, j] * beta[j]
            excess = abs(pull) - penalty / 2
            step = (np.copysign(excess, pull) / gram[j, j] if excess > 0 else 0.0) - beta[j]
            if step:
                beta[j] += step
                add_scaled(pulls, -step, gram[j])
                largest = max(largest, abs(step) * gram[j, j])
        if largest <= _TOLERANCE * penalty:
            break
