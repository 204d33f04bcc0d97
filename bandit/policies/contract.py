"""What a model must provide."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from bandit.visits import Floats, Ints

Arrays = dict[str, NDArray[Any]]


class Shape(NamedTuple):
    slots: int
    """How many articles there is room for."""
    context: int
    """The length of a reader's context."""
    features: int
    """The length of an article's features."""


class Model(Protocol):
    """A NamedTuple of arrays and numbers. Each article owns a *slot*, a row of those arrays.

    `score`, `learn`, `radius` and `draw` are compiled and must not allocate. Nothing that a model
    computes may depend on which slot an article has.

    A model that needs them may also have:

    - `retire(slot)`, called when an article leaves for good;
    - `refit(slots)`, slow upkeep in plain Python, called ever more rarely as outcomes accumulate;
    - `largest_context(features)`, the largest context entry that it can use accurately with
      articles that have these features.
    """

    def __iter__(self) -> Iterator[Any]: ...

    @classmethod
    def create(cls, shape: Shape, *args: Any, **settings: Any) -> Self:
        """A model that has learned nothing and holds no article."""

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        """Writes the estimate and width of each of `slots` for reader `x`."""

    def learn(self, slot: int, x: Floats, reward: float) -> None: ...

    def radius(self, slot: int) -> float:
        """What optimism multiplies this article's width by, besides alpha."""

    def draw(self, slot: int, mean: float, spread: float, rng: np.random.Generator) -> float:
        """One sample of this article's click chance."""

    def admit(self, slot: int, article: str, features: Floats) -> None:
        """Sets `slot` up for a new article, whatever was in it before."""

    def snapshot(self, slots: Ints) -> Arrays:
        """All that was learned, with a row for each of `slots`, and matrices in full."""

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        """Puts a snapshot's rows into `slots` of a new model."""
