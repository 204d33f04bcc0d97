"""Ridge regression that forgets a little with every outcome."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Fit, Shape
from bandit.policies.models.ridge import restored_tallies, saved_tallies, tally
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_scaled,
    add_to_diagonal,
    copy_scaled,
    dot,
    factorise,
    pack,
    packed_length,
    rank_one_update,
    solve_lower,
    unpack,
)
from bandit.visits import Floats, Ints


@kernel
def _remaining(model: "Discounted", slot: int) -> float:
    """What is left of an article's sums since it was last shown."""
    return np.exp(model.log_gamma * (model.outcomes[0] - model.stamps[slot]))


class Discounted(NamedTuple):
    """Each outcome, for any article, shrinks the weight of all earlier ones by `gamma`:

        V = ridge I + sum gamma^age q^2 x x'     b = sum gamma^age q r x

    The ridge does not shrink, so an idle article drifts back to its prior. This is D-LinUCB
    (Russac, Vernade and Cappe 2019) with the plain width sqrt(x' V^-1 x), which is never narrower
    than that paper's. Sherman-Morrison does not apply, so V is factorised for each score.
    """

    gram: Floats
    b: Floats
    sums: Floats  # see `tally`
    stamps: Floats  # the count of outcomes at which an article's sums were last brought up to date
    outcomes: Floats
    log_gamma: float
    ridge: float
    factor: Floats  # scratch
    short: Floats  # scratch

    @classmethod
    def create(cls, shape: Shape, gamma: float, ridge: float) -> Self:
        d, triangle = shape.context, packed_length(shape.context)
        return cls(
            gram=np.zeros((shape.slots, triangle)),
            b=np.zeros((shape.slots, d)),
            sums=np.zeros((shape.slots, 4)),
            stamps=np.zeros(shape.slots),
            outcomes=np.zeros(1),
            log_gamma=float(np.log(gamma)),
            ridge=ridge,
            factor=np.zeros(triangle),
            short=np.zeros((2, d)),
        )

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        u, w = self.short[0], self.short[1]
        for place in range(len(slots)):
            remaining = _remaining(self, slots[place])
            copy_scaled(self.factor, remaining, self.gram[slots[place]])
            add_to_diagonal(self.factor, len(x), self.ridge)
            factorise(self.factor, len(x))
            copy_scaled(u, 1.0, x)
            copy_scaled(w, remaining, self.b[slots[place]])
            solve_lower(self.factor, u)
            solve_lower(self.factor, w)
            mean[place], width[place] = dot(u, w), np.sqrt(dot(u, u))

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        self.outcomes[0] += 1
        remaining = _remaining(self, slot)
        self.stamps[slot] = self.outcomes[0]
        for row in (self.gram[slot], self.b[slot], self.sums[slot]):
            copy_scaled(row, remaining, row)
        rank_one_update(self.gram[slot], q * q, x)
        add_scaled(self.b[slot], q * reward, x)
        tally(self.sums[slot], 1.0, reward, q)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.gram[slot] = self.b[slot] = self.sums[slot] = self.stamps[slot] = 0

    def fit(self, slot: int) -> Fit:
        remaining = _remaining(self, slot)
        V = remaining * unpack(self.gram[slot]) + self.ridge * np.eye(self.b.shape[1])
        b, (views, squares, q2, q4) = remaining * self.b[slot], remaining * self.sums[slot]
        gain = max(float(np.linalg.slogdet(V / self.ridge)[1]), 0.0)
        inverse = np.asarray(np.linalg.inv(V), np.float64)
        return Fit(inverse @ b, inverse, V, b, self.ridge, views, squares, (q2, q4), gain)

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH * self.ridge**0.5

    def snapshot(self, slots: Ints) -> Arrays:
        rows = {"b": self.b[slots], "stamps": self.stamps[slots], **saved_tallies(self.sums[slots])}
        return {"gram": unpack(self.gram[slots]), "outcomes": self.outcomes.copy(), **rows}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.gram[slots], self.outcomes[:] = pack(arrays["gram"]), arrays["outcomes"]
        self.b[slots], self.stamps[slots] = arrays["b"], arrays["stamps"]
        self.sums[slots] = restored_tallies(arrays)
