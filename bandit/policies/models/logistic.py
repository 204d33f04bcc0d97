"""One Bayesian logistic regression for each article."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Shape
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_scaled,
    copy_scaled,
    dot,
    dot_rows,
    pack,
    packed_length,
    rank_one_update,
    symmetric_times,
    unpack,
    widths,
)
from bandit.visits import Floats, Ints

_LARGEST_LOGIT = 30.0  # keeps a probability clear of 0 and 1, so that its logit can be had back


@kernel
def _sigmoid(logit: float) -> float:
    return 1 / (1 + np.exp(-np.minimum(np.maximum(logit, -_LARGEST_LOGIT), _LARGEST_LOGIT)))


@kernel
def overlooked(p: float, q: float) -> float:
    """The probability that a skipped article would have been clicked, had it been examined."""
    return (1 - q) * p / (1 - q * p)


@kernel
def _error_at_mode(logit: float, variance: float, reward: float, q: float) -> float:
    """Solves e = reward + (1 - reward) overlooked(p, q) - p, the log-likelihood's slope, where
    p = sigmoid(logit + variance e): Newton's steps, kept inside a bracket."""
    low, high, error = -1.0, 1.0, 0.0
    for _ in range(100):
        p = _sigmoid(logit + variance * error)
        excess, steepness = error - reward + p, 1 + variance * p * (1 - p)
        if q < 1:
            h = overlooked(p, q)
            excess -= (1 - reward) * h
            steepness -= variance * (1 - reward) * h * (1 - h)
        if not abs(excess) > 1e-13:
            break
        low, high = (low, error) if excess > 0 else (error, high)
        error -= excess / steepness
        if not low < error < high:
            error = (low + high) / 2
    return error


class Logistic(NamedTuple):
    """Chapelle and Li 2011, Algorithm 3: probability = 1 / (1 + exp(-z'w)), with z = (x, 1).

    The posterior of w is taken as N(m, C). Each outcome moves m to the new posterior's mode and
    adds the Fisher information there to C^-1 (Laplace's approximation). A click's likelihood is
    q times the probability. Draws are made of the logit.

    Departures: C is a full matrix, a batch is one outcome, and the intercept starts at the logit of
    `base`. The width is the logit's, times the curve's slope.
    """

    m: Floats
    C: Floats
    base: float
    ridge: float
    z: Floats  # scratch, whose last entry stays 1
    u: Floats  # scratch
    pairs: Floats  # scratch

    @classmethod
    def create(cls, shape: Shape, base: float, ridge: float) -> Self:
        d, triangle = shape.context + 1, packed_length(shape.context + 1)
        m, C = np.zeros((shape.slots, d)), np.zeros((shape.slots, triangle))
        return cls(m, C, base, ridge, np.ones(d), np.zeros(d), np.zeros(triangle))

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        copy_scaled(self.z, 1.0, x)
        dot_rows(self.m, slots, self.z, mean)
        widths(self.C, slots, self.z, self.pairs, width)
        for place in range(len(slots)):
            mean[place] = _sigmoid(mean[place])
            width[place] *= mean[place] * (1 - mean[place])

    def draw(self, slot: int, mean: float, spread: float, rng: np.random.Generator) -> float:
        return np.log(mean / (1 - mean)) + spread / (mean * (1 - mean)) * rng.standard_normal()

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        copy_scaled(self.z, 1.0, x)
        symmetric_times(self.C[slot], self.z, self.u)
        logit, variance = dot(self.z, self.m[slot]), dot(self.z, self.u)
        error = _error_at_mode(logit, variance, reward, q)
        p = _sigmoid(logit + variance * error)
        information = p * (1 - p) * q * (1 - overlooked(p, q))
        add_scaled(self.m[slot], error, self.u)
        rank_one_update(self.C[slot], -information / (1 + information * variance), self.u)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.m[slot] = 0
        self.m[slot, -1] = np.log(self.base / (1 - self.base))
        self.C[slot] = pack(np.eye(len(self.z))) / self.ridge

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH * self.ridge**0.5

    def snapshot(self, slots: Ints) -> Arrays:
        return {"m": self.m[slots], "C": unpack(self.C[slots])}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.m[slots], self.C[slots] = arrays["m"], pack(arrays["C"])
