"""Outcomes that are still on their way to a policy."""

import numpy as np

from bandit.engine.loop import Updates
from bandit.policies.contract import Arrays
from bandit.snapshot import Snapshot
from bandit.visits import Floats, Ints


class FeedbackBuffer:
    def __init__(self, context: int, features: int, pool_mean: int) -> None:
        """The lengths of what it carries. The last two are 0 for a model that has no use for it."""
        self.lengths = context, features, pool_mean
        self._waiting: list[Updates] = []
        self.leaving: list[str] = []
        """Articles that have retired, and keep their slots until their outcomes are in."""

    def __len__(self) -> int:
        return sum(len(updates.slots) for updates in self._waiting)

    def post(self, updates: Updates) -> None:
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

    def restore(self, held: Ints, snapshot: Snapshot, fixed: Floats | float) -> Updates:
        """Returns what is waiting. Outcomes saved without features have `fixed`, a row for each of
        `held`. Reshaping refuses arrays that a kernel would read past the end of."""
        places = snapshot.arrays["slots"]
        features = np.broadcast_to(fixed, (len(held), self.lengths[1]))[places]
        full: Arrays = {"examination": np.ones(len(places)), "features": features}
        _, *columns = Updates(**full | snapshot.arrays)
        shapes = (column.shape for column in Updates.blank(len(places), *self.lengths)[1:])
        numbers = (c.astype(np.float64).reshape(s) for c, s in zip(columns, shapes, strict=True))
        self._waiting = [Updates(held[places].reshape(len(places)), *numbers)]
        self.leaving = snapshot.facts["leaving"]
        return self._waiting[0]
