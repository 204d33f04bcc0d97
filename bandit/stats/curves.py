"""A study's curves, kept at a fixed number of points however long the study is."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel

from bandit.stats.estimates import Estimate, margin
from bandit.visits import Floats, Ints

_POINTS = 70


def curve_points(visits: int) -> Ints:
    """Evenly spaced counts, the last of which is `visits`."""
    return np.unique([-(-visits * point // _POINTS) for point in range(1, _POINTS + 1)])


class Curve(BaseModel):
    value: list[float | None]
    low: list[float | None] | None = None
    high: list[float | None] | None = None

    @classmethod
    def of_mean(cls, samples: Floats) -> Self:
        """The mean of [sample, point] values that cannot be negative, with a 95% band."""
        mean = samples.mean(axis=0)
        if len(samples) < 2:
            return cls(value=mean.tolist())
        half = margin(samples)
        low = np.maximum(mean - half, 0)
        return cls(value=mean.tolist(), low=low.tolist(), high=(mean + half).tolist())

    @classmethod
    def of_estimates(cls, points: Sequence[Estimate | None]) -> Self:
        value, low, high = (
            [getattr(point, part, None) for point in points] for part in ("value", "low", "high")
        )
        return cls(value=value, low=low, high=high)
