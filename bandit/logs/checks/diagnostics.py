"""Diagnostics: how far a log can be trusted, as far as shows before any policy is replayed."""

from dataclasses import dataclass, field

import numpy as np

from bandit.logs.pools.pools import Pools
from bandit.logs.table.columns import Numbers
from bandit.text import counted, rate_style

FALSE_ALARM = 1e-6
FEW_CLICKS = 100
"""Among the events that a policy is judged on. These give an interval of a fifth either way."""
HEADLINES = {
    "good": "This log can judge policies.",
    "limited": "This log can be replayed, but trust it only so far.",
    "none": "This log can't be replayed as it stands.",
}


@dataclass
class Diagnostics:
    """The checks add to it while a log is opened, and `conclude` completes it."""

    doubts: list[str] = field(default_factory=list)
    """What limits the log, or why it can't be replayed."""
    grounds: list[str] = field(default_factory=list)
    """What speaks for it."""
    refusal: str | None = None

    @property
    def level(self) -> str:
        return "none" if self.refusal else "limited" if self.doubts else "good"

    @property
    def headline(self) -> str:
        return HEADLINES[self.level]

    def conclude(self, pools: Pools, rewards: Numbers, propensities: Numbers | None) -> None:
        if self.refusal:
            self.doubts.append(self.refusal)
            self.grounds.clear()
        else:
            self._check_precision(rewards, self._effective_events(pools, propensities))

    def _effective_events(self, pools: Pools, propensities: Numbers | None) -> float:
        """The effective sample size for a deterministic policy unrelated to the logging policy."""
        even = (1 / pools.sizes.astype(np.float32))[pools.pool_of]
        if propensities is None:
            return float(len(even) ** 2 / (1 / even).sum(dtype=float))
        weights = even / propensities  # those of a policy that chooses at random
        coverage = weights.mean(dtype=float)
        if propensities.min() == 1 and coverage < 1:
            self.doubts.append(
                "Every propensity is 1: the logger never explored. The log can judge only a "
                "policy that chooses as it did."
            )
        elif coverage + 2 * weights.std(dtype=float) / np.sqrt(len(weights)) < 0.8:
            self.doubts.append(
                f"The propensities show that the logger could reach only about {coverage:.0%} of "
                "the pool. The log can't judge a policy that goes elsewhere."
            )
        weights /= propensities
        return float(len(weights) * min(coverage, 1) * coverage / weights.mean(dtype=float))

    def _check_precision(self, rewards: Numbers, effective: float) -> None:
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
