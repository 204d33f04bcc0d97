"""The environment's random numbers, keyed so that they never depend on what was asked before."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """Saved runs depend on these numbers: add to them, never change them."""

    SEGMENT = 0
    VISITS = 1
    STORY = 2
    HEADLINES = 3
    PERSON = 4
    PERSONS_POOL = 5
    SHIFT = 6
    EFFECTS = 7
    SAMPLE = 8


@dataclass(frozen=True)
class RandomStreams:
    seed: int
    replicate: int = 0

    def of(self, purpose: Stream, *key: int) -> np.random.Generator:
        spawn_key = (self.replicate, int(purpose), *key)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=spawn_key))
