"""Outcomes that are still on their way to a policy."""

import numpy as np

from bandit.engine.loop import Choices, Traffic, Updates
from bandit.engine.snapshot import Snapshot
from bandit.visits import Ints


class FeedbackBuffer:
    def __init__(self) -> None:
        self._waiting: list[Updates] = []
        self.leaving: list[str] = []
        """Articles that have retired, and keep their slots until their outcomes are in."""

    def __len__(self) -> int:
        return sum(len(updates.slots) for updates in self._waiting)

    def post(self, traffic: Traffic, choices: Choices, learns: Ints, start: int, end: int) -> None:
        """Takes the known outcomes of the visits from `start` to `end`."""
        visits = np.arange(start, end)
        places, pools = choices.chosen[visits], traffic.pool_of[visits]
        updates = Updates(
            traffic.pools[pools, places],
            traffic.contexts[visits],
            traffic.outcomes[visits, places],
            traffic.pool_means[pools],
            traffic.pool_sizes[pools] * choices.probability[visits],
        )
        times = learns[visits] * ~np.isnan(updates.rewards)
        self._waiting.append(updates.part(np.repeat(np.arange(len(visits)), times)))

    def empty(self) -> tuple[list[Updates], list[str]]:
        delivery = self._waiting, self.leaving
        self._waiting, self.leaving = [], []
        return delivery

    def snapshot(self, held: Ints) -> Snapshot:
        """A slot is saved as its place in `held`."""
        updates = Updates(*map(np.concatenate, zip(*self._waiting, strict=True)))
        order = np.argsort(held)
        places = order[np.searchsorted(held, updates.slots, sorter=order)]
        return Snapshot({"leaving": list(self.leaving)}, updates._replace(slots=places)._asdict())

    def restore(self, held: Ints, snapshot: Snapshot, lengths: tuple[int, int]) -> None:
        """Reshaping refuses arrays that a kernel would read past the end of."""
        places, *columns = Updates(**snapshot.arrays)
        shapes = ((len(places), *tail) for tail in ([lengths[0]], [], [lengths[1]], []))
        numbers = (c.astype(np.float64).reshape(s) for c, s in zip(columns, shapes, strict=True))
        self._waiting = [Updates(held[places].reshape(len(places)), *numbers)]
        self.leaving = snapshot.facts["leaving"]
