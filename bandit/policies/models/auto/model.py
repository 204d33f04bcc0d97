"""What `auto` does at each visit, and what it saves."""

from typing import Self

import numpy as np

from bandit.policies.compiled import moments
from bandit.policies.contract import Arrays, Fit, Moments, next_upkeep
from bandit.policies.models.auto.alarm import listen
from bandit.policies.models.auto.beliefs import (
    ALPHA,
    DOUBTED,
    DUE,
    LEAST_HEADROOM,
    LOWEST_LEVEL,
    RESHAPED,
    Beliefs,
)
from bandit.policies.models.auto.lens import look
from bandit.policies.models.auto.parts import (
    CLICKS,
    CONTEXT_SQUARES,
    ERRORS,
    EXAMINED,
    OUTCOMES,
    PRODUCT_SQUARES,
    Parts,
)
from bandit.policies.models.auto.review import Review
from bandit.policies.models.hybrid import has_changed
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_outer,
    add_scaled,
    dot,
    set_rows,
)
from bandit.policies.numerics.experience import remember
from bandit.visits import Floats, Ints

_RANDOM_IN_DOUBT = 0.5  # so that favourites and other articles meet the same time of day


class Auto(Parts):
    """Hybrid LinUCB on the entries that a `Lens` gives. Now and then a `Review` sets the priors,
    the lens and alpha from the clicks, and asks whether to discount the past if the `Alarm` rings.

    A visit's bonuses are scaled by its headroom: where one article is nearly sure of a click, no
    other can turn out much better.
    """

    __slots__ = ()

    def describe(self, slots: Ints, features: Floats) -> None:
        set_rows(self.regression.base.features, slots, features)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        look(self.lens, x)
        self.regression.base.score(self.lens.z, slots, mean, width)

    def moments(self) -> Moments:
        m, C = moments(self.regression.base)  # type: ignore[misc]
        rows = 0 if self.beliefs[RESHAPED] or self.beliefs[DOUBTED] else len(m)
        return m[:rows], C[:rows]

    def radius(self, slot: int) -> float:
        return self.beliefs[ALPHA]

    def least_floor(self) -> float:
        return _RANDOM_IN_DOUBT if self.beliefs[DOUBTED] else 0.0

    def least_headroom(self) -> float:
        return self.beliefs[LEAST_HEADROOM]

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        base, x_sums, retired = (
            self.regression.base,
            self.regression.x_sums,
            self.regression.retired,
        )
        look(self.lens, x)
        base.learn(slot, self.lens.z, reward, q)
        if has_changed(base, slot):
            qe = base.e  # as `learn` left it
            add_outer(retired, 1.0, qe, qe)
            for i in range(len(qe)):
                retired[i, -2] += reward * qe[i]
                retired[i, -1] += q * qe[i]
        add_scaled(x_sums[slot], q * q, self.lens.z)
        error, v, square = base.surprise[0], base.features[slot], dot(x, x)
        listen(self.alarm, self.beliefs[LOWEST_LEVEL] * (reward - error), reward)
        remember(self.past, slot, x, reward, q)
        self.tallies[OUTCOMES] += 1
        self.tallies[CLICKS] += reward
        self.tallies[CONTEXT_SQUARES] += square
        self.tallies[PRODUCT_SQUARES] += square * dot(v, v)
        self.tallies[EXAMINED] += q
        self.tallies[ERRORS] += error * error

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.regression.admit(slot, article, features)

    def retire(self, slot: int) -> None:
        if self.regression.base.own.sums[slot, 0]:
            with Review(self) as review:
                review.note_loss(np.array([slot]))
            self.past.disown(slot)
        self.regression.retire(slot)

    def is_due(self) -> bool:
        is_uneasy = self.beliefs[DOUBTED] or self.alarm.since() or self.is_check_due
        return bool(is_uneasy or self.tallies[OUTCOMES] >= self.beliefs[DUE])

    def refit(self, slots: Ints, rng: np.random.Generator) -> Self | None:
        with Review(self) as review:
            review.conduct(slots)
        return None if review.model is self else review.model

    def expect(self, held: int, offered: int) -> None:
        self.regression.base.expect(held, offered)

    def fit(self, slot: int) -> Fit:
        """With the scales taken out again."""
        fit, scales = self.regression.base.fit(slot), self.lens.scales.copy()
        assert fit.shared is not None
        return fit._replace(
            theta=scales * fit.theta,
            covariance=np.outer(scales, scales) * fit.covariance,
            V=fit.V / np.outer(scales, scales),
            b=fit.b / scales,
            shared=scales[:, None] * fit.shared,
            scales=scales,
            partial=bool(len(self.landmarks) or Beliefs(*self.beliefs).shifts),
            bumps=self.lens.bumps if len(self.landmarks) else None,
        )

    def conclusion(self) -> str:
        variances = self.lens.scales[: self.landmarks.shape[1]] ** 2
        return Beliefs(*self.beliefs).in_words(
            self.tallies[OUTCOMES], variances, len(self.landmarks)
        )

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH / max(float(np.abs(features).max()), 1.0)

    def snapshot(self, slots: Ints) -> Arrays:
        own = {name: array.copy() for name, array in self._saved().items()}
        return self.regression.snapshot(slots) | self.past.snapshot(slots) | own

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.regression.restore(slots, arrays)
        self.past.restore(slots, arrays)
        if "beliefs" not in arrays:
            arrays = self._saved() | _from_format_1(arrays)
        for name, array in self._saved().items():
            array[:] = arrays[name]

    def _saved(self) -> Arrays:
        return {
            "tallies": self.tallies,
            "beliefs": self.beliefs,
            "scales": self.lens.scales,
            "added_landmarks": self.lens.landmarks,
            "length": self.lens.length,
            "alarm": self.alarm.state,
        }


def _from_format_1(arrays: Arrays) -> Arrays:
    """It scores as it did until its next review, which takes the errors so far to be the clicks'
    whole variance."""
    outcomes, clicks, *_ = tallies = arrays["tallies"]
    (examined,), errors = arrays.get("examined", [outcomes]), clicks - clicks**2 / max(outcomes, 1)
    beliefs = Beliefs(next_upkeep(int(outcomes)), arrays["alpha"][0], least_headroom=1.0)
    beliefs.own_spread, beliefs.shared_spread = arrays["spreads"]
    beliefs.retired_squares, beliefs.retired_count = arrays["retired_spread"]
    beliefs.bold, beliefs.noise = not outcomes, max((beliefs.alpha / 2) ** 2, 1e-9)
    tallies = np.append(tallies, [examined, errors])
    return {"tallies": tallies, "beliefs": beliefs.array}
