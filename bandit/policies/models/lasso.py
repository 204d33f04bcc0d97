"""Two lassos for each article, with forced rounds."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Shape
from bandit.policies.numerics.algebra import LARGEST_PRIOR_WIDTH, add_outer, add_scaled, dot
from bandit.policies.numerics.coordinate_descent import descend, due, rate
from bandit.policies.rules import favour_best
from bandit.visits import Floats, Ints

FORCED, ALL = range(2)
_BY_SLOT = (
    "gram",
    "b",
    "centre",
    "beta",
    "mean",
    "intercept",
    "rows",
    "weight",
    "fitted",
    "born",
    "turn",
)


@kernel
def _owed(model: "Lasso", slot: int) -> bool:
    """Whether the article is behind on its forced rounds."""
    blocks = int(model.rows[slot, FORCED] / model.block)
    age = model.outcomes[0] - model.born[slot]
    return age >= ((1 << blocks) - 1) * model.held[0] * model.block


@kernel
def _estimate(model: "Lasso", slot: int, fit: int, x: Floats) -> float:
    row = np.uintp(slot)  # which spares the tests for a negative index
    return model.intercept[row, fit] + dot(x, model.beta[row, fit])


@kernel
def _add_row(
    model: "Lasso", slot: int, fit: int, x: Floats, reward: float, q: float, penalty: float
) -> None:
    """Adds reward / q with the weight q^2. Sums are taken about their means, which leaves the
    intercept out of the penalty."""
    gram, b, beta = model.gram[slot, fit], model.b[slot, fit], model.beta[slot, fit]
    centre, gap = model.centre[slot, fit], model.scratch
    model.rows[slot, fit] += 1
    model.weight[slot, fit] += q * q
    rows, weight = model.rows[slot, fit], model.weight[slot, fit]
    surprise, share = reward / q - model.mean[slot, fit], q * q / weight
    for i in range(len(x)):
        gap[i] = x[i] - centre[i]
    add_outer(gram, q * q * (1 - share), gap, gap)
    add_scaled(b, q * q * (1 - share) * surprise, gap)
    add_scaled(centre, share, gap)
    model.mean[slot, fit] += q * q * surprise / weight
    if due(rows, model.fitted[slot, fit]):
        model.fitted[slot, fit] = rows
        descend(gram, b, weight * penalty, beta, model.scratch)
    model.intercept[slot, fit] = model.mean[slot, fit] - dot(centre, beta)


@kernel
def _any_owed(model: "Lasso", slots: Ints, out: Floats) -> bool:
    """Scores the articles that are owed a round, in the order of their first."""
    owed = False
    for place in range(len(slots)):
        behind = _owed(model, slots[place])
        out[place] = -model.turn[slots[place]] if behind else -np.inf
        owed |= behind
    return owed


@kernel
def _screen(model: "Lasso", x: Floats, slots: Ints, mean: Floats, out: Floats) -> None:
    """Scores the articles that the forced rounds put within h / 2 of the best."""
    best = -np.inf
    for place in range(len(slots)):
        out[place] = _estimate(model, slots[place], FORCED, x)
        best = max(best, out[place])
    for place in range(len(slots)):
        out[place] = mean[place] if out[place] >= best - model.h / 2 else -np.inf


class Lasso(NamedTuple):
    """The LASSO Bandit of Bastani and Bayati 2020. Each fit is the least of

        mean squared error + lambda |beta|_1

    The first uses an article's forced rounds, with lambda1. The second uses all its outcomes, with
    lambda2 sqrt((ln t + ln d) / t). Articles within h / 2 of the best by the first are kept, and
    the best by the second is shown first. Block n of q forced rounds is due at
    t = (2^n - 1) K q.

    Departures: t is the article's own age in outcomes, K counts the articles held, their order in a
    block is drawn by the first, and each fit has an unpenalised intercept. There is no width.
    """

    gram: Floats  # [slot, fit, ...], as are the next eight
    b: Floats
    centre: Floats
    beta: Floats
    mean: Floats
    intercept: Floats
    rows: Floats
    weight: Floats
    fitted: Floats
    born: Floats
    turn: Floats  # when its first forced round was
    outcomes: Floats
    held: Ints
    block: float  # the paper's q, a name that here means examination
    h: float
    lambda1: float
    lambda2: float
    scratch: Floats

    @classmethod
    def create(cls, shape: Shape, lambda2: float, lambda1: float, q: float, h: float) -> Self:
        n, d = shape.slots, shape.context
        b, centre, beta = np.zeros((3, n, 2, d))
        mean, intercept, rows, weight, fitted = np.zeros((5, n, 2))
        born, turn = np.zeros((2, n))
        sums = np.zeros((n, 2, d, d)), b, centre, beta, mean, intercept, rows, weight, fitted
        counts = np.zeros(1), np.zeros(1, np.int64)
        return cls(*sums, born, turn, *counts, q, h, lambda1, lambda2, np.zeros(d))

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        for place in range(len(slots)):
            mean[place], width[place] = _estimate(self, slots[place], ALL, x), 0.0

    def share_out(self, x: Floats, slots: Ints, mean: Floats, width: Floats, out: Floats) -> None:
        if not _any_owed(self, slots, out):
            _screen(self, x, slots, mean, out)
        favour_best(out, 0.0, out)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        first = FORCED if _owed(self, slot) else ALL
        self.outcomes[0] += 1
        self.turn[slot] = min(self.turn[slot], self.outcomes[0])
        shrunk = self.lambda2 * rate(self.outcomes[0] - self.born[slot], len(x))
        for fit in range(first, ALL + 1):
            _add_row(self, slot, fit, x, reward, q, self.lambda1 if fit == FORCED else shrunk)

    def remark(self, x: Floats, slots: Ints) -> str:
        scores = np.zeros(len(slots))
        if _any_owed(self, slots, scores):
            return "This is a forced round: the story was owed a view, whatever its estimate."
        _screen(self, x, slots, np.zeros(len(slots)), scores)
        return (
            f"Its forced rounds leave {np.isfinite(scores).sum()} of {len(slots)} stories in the "
            "running for this reader, and it shows the highest estimate among those."
        )

    def admit(self, slot: int, article: str, features: Floats) -> None:
        for name in _BY_SLOT:
            getattr(self, name)[slot] = 0
        self.born[slot], self.turn[slot] = self.outcomes[0], np.finfo(float).max
        self.held[0] += 1

    def retire(self, slot: int) -> None:
        self.held[0] -= 1

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH

    def snapshot(self, slots: Ints) -> Arrays:
        rows = {name: getattr(self, name)[slots] for name in _BY_SLOT}
        return {"outcomes": self.outcomes.copy(), **rows}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        arrays = {"weight": arrays["rows"]} | arrays
        for name in _BY_SLOT:
            getattr(self, name)[slots] = arrays[name]
        self.outcomes[:], self.held[0] = arrays["outcomes"], len(slots)
