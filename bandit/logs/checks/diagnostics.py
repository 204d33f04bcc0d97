"""Diagnostics: how far a log can be trusted, as far as shows before any policy is replayed."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bandit.logs.pools.pools import Pools
from bandit.logs.table.columns import Numbers
from bandit.text import counted, rate_style
from bandit.visits import Floats

FALSE_ALARM = 1e-6
FEW_READERS = 10
FEW_CLICKS = 100
"""Among the events that a policy is judged on. These give an interval of a fifth either way."""
BALANCE = (
    "The randomisation check: how often an article was shown, as a multiple of what its "
    "propensities say. That should be 1 everywhere, but for chance."
)
HEADLINES = {
    "good": "This log can judge policies.",
    "limited": "This log can be replayed, but trust it only so far.",
    "none": "This log can't be replayed as it stands.",
}


class Balance(NamedTuple):
    """The randomisation check's picture."""

    bins: list[str]
    articles: list[str]
    ratios: Floats
    """[bin, article]: showings as a multiple of those due, or NaN where it was not on offer."""
    alarms: Floats
    """[bin, article]: from 0, where it was not shown too often, to 1, where that is certain."""

    def readable_table(self) -> tuple[list[str], list[list[str]]]:
        """Headers, and a row for each bin."""

        def cell(ratio: float, alarm: float) -> str:
            return "" if np.isnan(ratio) else f"{ratio:.2f} {'#' * int(4 * alarm):.<4}"

        rows = zip(self.bins, self.ratios, self.alarms, strict=True)
        return ["Events", *self.articles], [[name, *map(cell, *row)] for name, *row in rows]


@dataclass
class Diagnostics:
    """The checks add to it while a log is opened, and `conclude` completes it."""

    doubts: list[str] = field(default_factory=list)
    """What limits the log, or why it can't be replayed."""
    grounds: list[str] = field(default_factory=list)
    """What speaks for it."""
    refusal: str | None = None
    balance: Balance | None = None
    readers_return: bool = False

    @property
    def level(self) -> str:
        return "none" if self.refusal else "limited" if self.doubts else "good"

    @property
    def headline(self) -> str:
        return HEADLINES[self.level]

    def allow_for_readers(self, effective: float) -> None:
        self.readers_return = True
        if effective < FEW_READERS:
            self.doubts.append(
                f"So few readers make most of the visits that they count as about {effective:.0f}. "
                "That says little about other readers, and even clustered intervals are rough."
            )

    def conclude(
        self, pools: Pools, rewards: Numbers, propensities: Numbers | None, sample: Numbers | None
    ) -> None:
        """`sample` holds the sample weights."""
        if self.refusal:
            self.doubts.append(self.refusal)
            self.grounds.clear()
        else:
            effective = self._effective_events(pools, propensities, sample)
            self._check_precision(rewards, sample, effective)

    def _effective_events(
        self, pools: Pools, propensities: Numbers | None, sample: Numbers | None
    ) -> float:
        """The effective sample size for a deterministic policy unrelated to the logging policy."""
        even = (1 / pools.sizes.astype(np.float32))[pools.pool_of]
        if propensities is None:
            return float(len(even) ** 2 / (1 / even).sum(dtype=float))
        weights = even / propensities  # those of a policy that chooses at random
        if sample is not None:
            weights *= sample / sample.mean()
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

    def _check_precision(self, rewards: Numbers, sample: Numbers | None, effective: float) -> None:
        rate = float(np.average(rewards, weights=sample))
        squares = np.square(rewards - rate)
        mean, spread = abs(rate), np.average(squares, weights=sample) ** 0.5
        if sample is not None and spread:  # by the delta method
            effective *= sample.mean() * (sample * squares).sum() / (sample**2 * squares).sum()
        count = counted(round(float(f"{effective:.2g}")), "event")
        basis = f"For a policy unlike the logger, the log is worth about {count} of a live test"
        if rewards.min() == rewards.max():
            self.doubts.append("Every event has the same outcome, so no policy can stand out.")
        elif effective < FEW_CLICKS * max((spread / max(mean, 1e-9 * spread)) ** 2, 1):
            self.doubts.append(f"{basis}. At this click rate, only a very large gap will show.")
        else:
            margin = 1.96 * spread / np.sqrt(effective)
            style = rate_style(0 <= rewards.min() <= rewards.max() <= 1)
            self.grounds.append(
                f"{basis}. By luck alone, a true {rate:{style}} could read anywhere from "
                f"{rate - margin:{style}} to {rate + margin:{style}}."
                + (" Returning readers widen that." if self.readers_return else "")
            )
