"""The model of policies that learn nothing."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bandit.policies.contract import Arrays, Shape
from bandit.policies.numerics.lanes import LANES, everywhere, gather, set_window
from bandit.visits import Floats, Ints


class Null(NamedTuple):
    """Scores one named article 1 and all others 0. With none named or offered, all tie."""

    article_id: NDArray[np.uint8]  # its id in UTF-8, since a model holds only arrays and numbers
    preference: Floats

    @classmethod
    def create(cls, shape: Shape, article: str = "") -> Self:
        return cls(np.array(list(article.encode()), np.uint8), np.zeros(shape.slots))

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        for start in range(0, len(slots), LANES):
            set_window(mean, start, gather(self.preference, slots, start))
            set_window(width, start, everywhere(0.0))

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        pass

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.preference[slot] = article.encode() == self.article_id.tobytes()

    def snapshot(self, slots: Ints) -> Arrays:
        return {"preference": self.preference[slots]}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.preference[slots] = arrays["preference"]
