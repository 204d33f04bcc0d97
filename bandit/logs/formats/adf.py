"""What Vowpal Wabbit's two formats share: events with action-dependent features (ADF)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bandit.logs import cells
from bandit.logs.formats.chunk import Chunk, Format, SparseRows, is_full

COSTS = "A reward is the logged cost with its sign changed, so a cost of -1 is a click."

SparseFeatures = Mapping[str, float]


class Action(NamedTuple):
    id: str
    features: SparseFeatures


class AdfEvent(NamedTuple):
    line: int
    shared: SparseFeatures
    actions: list[Action]
    chosen: int
    cost: float
    probability: float
    time: str | None = None


def action(tag: str, features: SparseFeatures) -> Action:
    """It is known by its tag, or else by its features in any order, and never by its position."""
    listed = (name if value == 1 else f"{name}:{value!r}" for name, value in features.items())
    id = tag.strip() or " ".join(sorted(listed)).strip() or "(no features)"
    return Action(id.replace("|", "\u00a6"), features)  # a bar separates a pool's ids


def chunks(events: Iterable[AdfEvent | int], format: Format) -> Iterator[Chunk]:
    """A number is the line of an event without a label."""
    batch, skipped, listed = list[AdfEvent](), list[int](), 0
    for event in events:
        if isinstance(event, int):
            skipped.append(event)
            continue
        batch.append(event)
        listed += len(event.shared) + sum(len(one.features) + 1 for one in event.actions)
        if is_full(len(batch), 1 + listed // len(batch), 0):
            yield _chunk(batch, skipped, format)
            batch, skipped, listed = [], [], 0
    yield _chunk(batch, skipped, format)


def _chunk(batch: list[AdfEvent], skipped: list[int], format: Format) -> Chunk:
    shown, pools, by_id = [], [], dict[str, SparseFeatures]()
    for event in batch:
        ids = _told_apart([one.id for one in event.actions])
        shown.append(ids[event.chosen])
        pools.append("|".join(ids))
        for id, one in zip(ids, event.actions, strict=True):
            by_id[id] = by_id.get(id) or one.features
    columns = {
        "action": pa.array(shown, cells.TEXT),
        "reward": pa.array([0.0 - event.cost for event in batch], pa.float64()),
        "probability": pa.array([event.probability for event in batch], pa.float64()),
        "pool": pa.array(pools, cells.TEXT),
    }
    if any(times := [event.time for event in batch]):
        columns["timestamp"] = pa.array(times, cells.TEXT)
    names = pa.array([name for one in batch for name in one.shared], cells.TEXT).dictionary_encode()
    reader = SparseRows(
        names.dictionary.to_pylist(),
        np.array([len(one.shared) for one in batch], np.int64),
        names.indices.to_numpy(),
        np.array([value for one in batch for value in one.shared.values()], float),
    )
    lines = np.array([event.line for event in batch], np.int64)
    return Chunk(format, list(columns), list(columns.values()), lines, reader, by_id, skipped)


def _told_apart(ids: list[str]) -> list[str]:
    """The logged probability is that of one line, so actions that look alike must stay two."""
    if len(set(ids)) == len(ids):
        return ids
    seen = Counter[str]()
    apart = []
    for id in ids:
        seen[id] += 1
        apart.append(id if seen[id] == 1 else f"{id} #{seen[id]}")
    return apart
