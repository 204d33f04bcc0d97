"""Intervals straight from arrays of weights and rewards."""

import numpy as np

from bandit.stats.intervals import Intervals
from bandit.stats.sums import Design, SnipsSums


def intervals_of(weights, rewards, readers=None, sample=None):
    """`weights` is [policy, replicate, event], without the logging policy."""
    sums = SnipsSums.zeros(len(weights) + 1, weights.shape[1], readers is not None)
    design = Design(np.ones(len(rewards)) if sample is None else sample, readers)
    sums.add(weights, rewards, design)
    return Intervals(sums)
