"""How far a log can be trusted, as far as that shows before any policy is replayed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bandit.logs.pools.pools import Pools
from bandit.logs.table.columns import Numbers
from bandit.text import counted, rate_style

FEW_CLICKS = 100
"""Among the events that a policy is judged on. These give an interval of a fifth either way."""


@dataclass(frozen=True)
class Trust:
    level: Literal["good", "limited", "none"]
    headline: str
    doubts: tuple[str, ...]
    """What limits the log, or why it can't be replayed."""
    grounds: tuple[str, ...]
    """What speaks for it."""


class Evidence:
    """Gathers what bears on trust while a log is opened."""

    def __init__(self) -> None:
        self.grounds: list[str] = []
        self.doubts: list[str] = []
        self.refusal: str | None = None

    def weigh(self, pools: Pools, rewards: Numbers, propensities: Numbers | None) -> Trust:
        if self.refusal:
            headline = "This log can't be replayed as it stands."
            return Trust("none", headline, (*self.doubts, self.refusal), ())
        self._judge_precision(rewards, self._effective_events(pools, propensities))
        if self.doubts:
            headline = "This log can be replayed, but trust it only so far."
            return Trust("limited", headline, tuple(self.doubts), tuple(self.grounds))
        return Trust("good", "This log can judge policies.", (), tuple(self.grounds))

    def _effective_events(self, pools: Pools, propensities: Numbers | None) -> float:
        """For a policy that makes firm choices, unrelated to the logger's."""
        even = (1 / pools.sizes.astype(np.float32))[pools.pool_of]
        if propensities is None:
            return float(len(even) ** 2 / (1 / even).sum(dtype=float))
        weights = even / propensities  # those of a policy that chooses at random
        reach = weights.mean(dtype=float)
        if propensities.min() == 1 and reach < 1:
            self.doubts.append(
                "Every propensity is 1: the logger never explored. The log can judge only a "
                "policy that chooses as it did."
            )
        elif reach + 2 * weights.std(dtype=float) / np.sqrt(len(weights)) < 0.8:
            self.doubts.append(
                f"The propensities show that the logger could reach only about {reach:.0%} of the "
                "pool. The log can't judge a policy that goes elsewhere."
            )
        weights /= propensities
        return float(len(weights) * min(reach, 1) * reach / weights.mean(dtype=float))

    def _judge_precision(self, rewards: Numbers, effective: float) -> None:
        mean, spread = abs(rewards.mean(dtype=float)), rewards.std(dtype=float)
        count = counted(round(float(f"{effective:.2g}")), "event")
        basis = f"For a policy unlike the logger, the log is worth about {count} of a live test"
        if not spread:
            self.doubts.append("Every event has the same outcome, so no policy can stand out.")
        elif effective < FEW_CLICKS * max((spread / max(mean, 1e-9 * spread)) ** 2, 1):
            self.doubts.append(f"{basis}. At this click rate, only a very large gap will show.")
        else:
            rate, margin = rewards.mean(dtype=float), 1.96 * spread / np.sqrt(effective)
            style = rate_style(0 <= rewards.min() <= rewards.max() <= 1)
            self.grounds.append(
                f"{basis}. By luck alone, a true {rate:{style}} could read anywhere from "
                f"{rate - margin:{style}} to {rate + margin:{style}}."
            )
