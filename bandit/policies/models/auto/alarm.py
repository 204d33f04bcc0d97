"""Noticing that clicks have fallen short of what was predicted."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.visits import Floats

_SHARES = 0.5, 0.85
_RINGS_AT = 12.0
_SUM, _AGE = range(2)


class Alarm(NamedTuple):
    """Page's CUSUM, for each share c of the predicted clicks that a change might leave.

    A view with the prediction p and the reward r adds (1 - c) p + r ln c. While predictions are
    not too high, the exponential of that has a mean of at most 1 for any reward in [0, 1], so a
    sum that starts from 0 ever reaches h with a chance of at most exp(-h).
    """

    state: Floats  # for each share, its sum and the outcomes since that was last 0
    slopes: Floats

    @classmethod
    def create(cls) -> Self:
        slopes = np.column_stack([np.subtract(1, _SHARES), np.log(_SHARES)])
        return cls(np.zeros_like(slopes), slopes)

    def since(self) -> int:
        """How many outcomes ago the change seems to have come, or 0 if there is no sign of one."""
        total, age = max(self.state.tolist())
        return int(age) if total > _RINGS_AT else 0

    def reset(self) -> None:
        self.state[:] = 0


@kernel
def listen(alarm: Alarm, predicted: float, reward: float) -> None:
    state, slopes, p = alarm.state, alarm.slopes, min(max(predicted, 0.0), 1.0)
    for at in range(len(state)):
        total = state[at, _SUM] + slopes[at, 0] * p + slopes[at, 1] * reward
        state[at, _SUM], state[at, _AGE] = max(total, 0.0), (state[at, _AGE] + 1) * (total > 0)
