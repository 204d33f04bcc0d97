"""Intervals straight from arrays of weights and rewards."""

import numpy as np

from bandit.stats.estimators import WeightedEvents, snips
from bandit.stats.intervals import Intervals
from bandit.stats.sums import Design, SnipsSums


def intervals_of(weights, rewards, readers=None, sample=None):
    """`weights` is [policy, replicate, event], without the logging policy."""
    weights = np.concatenate([weights, np.ones_like(weights[:1])])
    sums = SnipsSums.zeros(*weights.shape[:2], readers is not None)
    design = Design(np.ones(len(rewards)) if sample is None else sample, readers)
    sums.add(snips(WeightedEvents(weights, rewards)), design)
    return Intervals(sums)
