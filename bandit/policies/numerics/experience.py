"""The latest outcomes, for models that must see them again."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays
from bandit.policies.numerics.algebra import copy_scaled
from bandit.visits import Floats, Ints

NOBODY = -1


class Experience(NamedTuple):
    """A ring: outcome n is in row n modulo its length."""

    contexts: Floats
    rewards: Floats
    examination: Floats
    owners: Ints
    """Each row's slot, or NOBODY while it is empty or once its article has retired."""
    outcomes: Ints

    @classmethod
    def create(cls, rows: int, context: int) -> Self:
        owners = np.full(rows, NOBODY, np.int64)
        views = np.zeros((rows, context)), np.zeros(rows), np.ones(rows)
        return cls(*views, owners, np.zeros(1, np.int64))

    def disown(self, slot: int) -> None:
        self.owners[self.owners == slot] = NOBODY

    def disown_all(self) -> None:
        self.owners[:] = NOBODY

    def places(self, slots: Ints) -> Ints:
        """For each row in use, where its owner is in `slots`, or NOBODY."""
        place_of = np.full(slots.max(initial=0) + 2, NOBODY)  # NOBODY reads the last entry
        place_of[slots] = np.arange(len(slots))
        return place_of[self.owners[: self.outcomes[0]]]

    def rows_of(self, slots: Ints) -> list[Ints]:
        places = self.places(slots)
        order = np.argsort(places, kind="stable")
        return np.split(order, np.searchsorted(places[order], np.arange(len(slots))))[1:]

    def snapshot(self, slots: Ints) -> Arrays:
        used = slice(self.outcomes[0])
        return {
            "past_contexts": self.contexts[used].copy(),
            "past_rewards": self.rewards[used].copy(),
            "past_examination": self.examination[used].copy(),
            "past_owners": self.places(slots),
            "past_outcomes": self.outcomes.copy(),
        }

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        if "past_outcomes" in arrays:
            self.outcomes[:] = arrays["past_outcomes"]
            used = slice(self.outcomes[0])
            self.contexts[used] = arrays["past_contexts"]
            self.rewards[used] = arrays["past_rewards"]
            self.examination[used] = arrays.get("past_examination", 1.0)
            self.owners[used] = np.append(slots, NOBODY)[arrays["past_owners"]]


@kernel
def oldest(past: Experience) -> int:
    """The row that the next outcome will take."""
    return past.outcomes[0] % len(past.owners)


@kernel
def remember(past: Experience, slot: int, x: Floats, reward: float, q: float) -> None:
    row = oldest(past)
    copy_scaled(past.contexts[row], 1.0, x)
    past.rewards[row], past.examination[row], past.owners[row] = reward, q, slot
    past.outcomes[0] += 1
