"""What `auto` is made of."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.contract import ASKED_EVERY, Shape
from bandit.policies.models.auto.alarm import Alarm
from bandit.policies.models.auto.beliefs import LOWEST_LEVEL, Beliefs
from bandit.policies.models.auto.lens import Lens
from bandit.policies.models.auto.regression import Regression
from bandit.policies.numerics.experience import Experience
from bandit.visits import Floats

_MOST_OUTCOMES_KEPT = 4096
_MOST_NUMBERS_KEPT = 2**16


class Tallies(NamedTuple):
    """Sums over all outcomes."""

    outcomes: float
    clicks: float
    context_squares: float
    product_squares: float
    examined: float
    errors: float
    """Squared, of the prediction that came before each outcome was learned."""


OUTCOMES, CLICKS, CONTEXT_SQUARES, PRODUCT_SQUARES, EXAMINED, ERRORS = range(6)


class Parts(NamedTuple):
    regression: Regression
    lens: Lens
    alarm: Alarm
    past: Experience
    tallies: Floats  # of `Tallies`
    beliefs: Floats  # of `Beliefs`

    @classmethod
    def create(cls, shape: Shape) -> Self:
        rows = min(_MOST_OUTCOMES_KEPT, max(_MOST_NUMBERS_KEPT // shape.context, 256))
        return cls(
            Regression.create(shape._replace(context=shape.context + shape.landmarks)),
            Lens.create(shape.context, shape.landmarks),
            Alarm.create(),
            Experience.create(rows, shape.context),
            np.zeros(len(Tallies._fields)),
            Beliefs().array,
        )

    @property
    def is_check_due(self) -> bool:
        """An alarm that sleeps through nights can miss a shift, so the outcomes kept are then
        tested at regular turns."""
        is_turn = self.tallies[OUTCOMES] % _MOST_OUTCOMES_KEPT < ASKED_EVERY
        return bool(is_turn and self.beliefs[LOWEST_LEVEL] < 1)

    @property
    def features(self) -> Floats:
        return self.regression.base.features

    @property
    def first_features(self) -> Floats:
        return self.regression.base.first_features

    @property
    def landmarks(self) -> Floats:
        return self.lens.landmarks
