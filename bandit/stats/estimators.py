"""Off-policy estimators that are means, as terms for each event, which `sums` adds up."""

from collections.abc import Callable
from typing import NamedTuple

from bandit.visits import Floats


class WeightedEvents(NamedTuple):
    weights: Floats
    """[policy, replicate, event]: w, the probability of the logged article over its propensity."""
    rewards: Floats
    """[event]: r"""
    predictions: tuple[Floats, Floats] | None = None
    """The reward model's q(chosen), shaped like `weights`, and q(logged), like `rewards`."""


class Terms(NamedTuple):
    values: Floats
    """[policy, replicate, event]. The estimate is their mean."""
    residuals: Floats
    """[event]: what the weights multiply. Its variance bounds the effective sample size."""


def doubly_robust(events: WeightedEvents) -> Terms | None:
    """The mean of q(chosen) + w (r - q(logged)) (Dudik, Langford and Li 2011)."""
    if events.predictions is None:
        return None
    q_chosen, q_logged = events.predictions
    residuals = events.rewards - q_logged
    return Terms(q_chosen + events.weights * residuals, residuals)


FURTHER_ESTIMATORS: dict[str, Callable[[WeightedEvents], Terms | None]] = {"dr": doubly_robust}
"""Means that a replay gives besides SNIPS and IPS, which share their sums. Each key is a field of
`ReplayedPolicy`."""
