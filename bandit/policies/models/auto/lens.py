"""The entries that the regression sees in place of a reader's context."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Bumps
from bandit.visits import Floats


class Lens(NamedTuple):
    """The context and then its `Bumps`, each entry times its scale.

    All entries have one penalty, so a scale is an entry's prior standard deviation beside the
    others'. They are kept such that z is as long as x on average.
    """

    scales: Floats
    landmarks: Floats
    length: Floats
    z: Floats  # scratch

    @classmethod
    def create(cls, context: int, landmarks: int) -> Self:
        scales, z = np.ones((2, context + landmarks))
        return cls(scales, np.zeros((landmarks, context)), np.ones(1), z)

    @property
    def bumps(self) -> Bumps:
        return Bumps(self.landmarks.copy(), float(self.length[0]))

    def entries(self, contexts: Floats) -> Floats:
        """`look` for each row."""
        return self.scales * self.bumps.entries(contexts)


@kernel
def look(lens: Lens, x: Floats) -> None:
    """Writes z."""
    for i in range(len(x)):
        lens.z[i] = lens.scales[i] * x[i]
    for at in range(len(lens.landmarks)):
        distance = 0.0
        for i in range(len(x)):
            distance += np.square(x[i] - lens.landmarks[at, i])
        nearness = np.exp(-distance / (2 * np.square(lens.length[0])))
        lens.z[len(x) + at] = lens.scales[len(x) + at] * nearness
