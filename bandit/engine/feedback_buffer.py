"""Outcomes that are still on their way to a policy."""

import numpy as np

from bandit.engine.loop import Choices, Traffic, Updates
from bandit.engine.snapshot import Snapshot
from bandit.policies.contract import Arrays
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
        times = learns[start:end] * ~np.isnan(choices.reward[start:end])
        rows = np.repeat(np.arange(times.size), times.ravel()) + start * times.shape[1]
        visits, positions = np.divmod(rows, times.shape[1])
        pools = traffic.pool_of[visits]
        updates = Updates(
            traffic.pools[pools, choices.chosen.take(rows)],
            traffic.contexts[visits],
            choices.reward.take(rows),
            traffic.examination[positions],
            traffic.pool_means[pools],
            traffic.pool_sizes[pools] * choices.probability.take(rows),
        )
        self._waiting.append(updates)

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
        full: Arrays = {"examination": np.ones(len(snapshot.arrays["slots"]))}
        places, *columns = Updates(**full | snapshot.arrays)
        shapes = ((len(places), *tail) for tail in ([lengths[0]], [], [], [lengths[1]], []))
        numbers = (c.astype(np.float64).reshape(s) for c, s in zip(columns, shapes, strict=True))
        self._waiting = [Updates(held[places].reshape(len(places)), *numbers)]
        self.leaving = snapshot.facts["leaving"]
