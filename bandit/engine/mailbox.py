"""Outcomes that are still on their way to a policy."""

import numpy as np

from bandit.engine.loop import Choices, Lessons, Traffic
from bandit.engine.snapshot import Snapshot
from bandit.visits import Flags, Ints


class Mailbox:
    def __init__(self) -> None:
        self._waiting: list[Lessons] = []
        self.leaving: list[str] = []
        """Articles that have retired, and keep their slots until their outcomes are in."""

    def __len__(self) -> int:
        return sum(len(lessons.slots) for lessons in self._waiting)

    def post(
        self, traffic: Traffic, choices: Choices, teaches: Flags, start: int, end: int
    ) -> None:
        """Takes the known outcomes of the visits from `start` to `end`."""
        visits = np.arange(start, end)
        places, pools = choices.chosen[visits], traffic.pool_of[visits]
        lessons = Lessons(
            traffic.pools[pools, places],
            traffic.contexts[visits],
            traffic.outcomes[visits, places],
            traffic.pool_means[pools],
            traffic.pool_sizes[pools] * choices.probability[visits],
        )
        self._waiting.append(lessons.part(teaches[visits] & ~np.isnan(lessons.rewards)))

    def empty(self) -> tuple[list[Lessons], list[str]]:
        delivery = self._waiting, self.leaving
        self._waiting, self.leaving = [], []
        return delivery

    def snapshot(self, held: Ints) -> Snapshot:
        """A slot is saved as its place in `held`."""
        lessons = Lessons(*map(np.concatenate, zip(*self._waiting, strict=True)))
        order = np.argsort(held)
        places = order[np.searchsorted(held, lessons.slots, sorter=order)]
        return Snapshot({"leaving": list(self.leaving)}, lessons._replace(slots=places)._asdict())

    def restore(self, held: Ints, snapshot: Snapshot, lengths: tuple[int, int]) -> None:
        """Reshaping refuses arrays that a kernel would read past the end of."""
        places, *columns = Lessons(**snapshot.arrays)
        shapes = ((len(places), *tail) for tail in ([lengths[0]], [], [lengths[1]], []))
        numbers = (c.astype(np.float64).reshape(s) for c, s in zip(columns, shapes, strict=True))
        self._waiting = [Lessons(held[places].reshape(len(places)), *numbers)]
        self.leaving = snapshot.facts["leaving"]
