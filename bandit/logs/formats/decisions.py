"""What Vowpal Wabbit's two formats share: a decision among actions, and its cost."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bandit.logs.formats.chunk import Chunk, Format, Listed, is_full
from bandit.logs.table import cells

COSTS = "A reward is the logged cost with its sign changed, so a cost of -1 is a click."

Features = Mapping[str, float]


class Action(NamedTuple):
    id: str
    features: Features


class Decision(NamedTuple):
    line: int
    shared: Features
    actions: list[Action]
    chosen: int
    cost: float
    probability: float
    time: str | None = None


def action(tag: str, features: Features) -> Action:
    """It is known by its tag, or else by its features in any order, and never by its position."""
    listed = (name if value == 1 else f"{name}:{value!r}" for name, value in features.items())
    id = tag.strip() or " ".join(sorted(listed)).strip() or "(no features)"
    return Action(id.replace("|", "\u00a6"), features)  # a bar separates a pool's ids


def chunks(decisions: Iterable[Decision | int], format: Format) -> Iterator[Chunk]:
    """A number is the line of an event without a label."""
    batch, skipped, listed = list[Decision](), list[int](), 0
    for decision in decisions:
        if isinstance(decision, int):
            skipped.append(decision)
            continue
        batch.append(decision)
        listed += len(decision.shared) + sum(len(one.features) + 1 for one in decision.actions)
        if is_full(len(batch), 1 + listed // len(batch), 0):
            yield _chunk(batch, skipped, format)
            batch, skipped, listed = [], [], 0
    yield _chunk(batch, skipped, format)


def _chunk(batch: list[Decision], skipped: list[int], format: Format) -> Chunk:
    shown, pools, described = [], [], dict[str, Features]()
    for decision in batch:
        ids = _told_apart([one.id for one in decision.actions])
        shown.append(ids[decision.chosen])
        pools.append("|".join(ids))
        for id, one in zip(ids, decision.actions, strict=True):
            described[id] = described.get(id) or one.features
    columns = {
        "action": pa.array(shown, cells.TEXT),
        "reward": pa.array([0.0 - decision.cost for decision in batch], pa.float64()),
        "probability": pa.array([decision.probability for decision in batch], pa.float64()),
        "pool": pa.array(pools, cells.TEXT),
    }
    if any(times := [decision.time for decision in batch]):
        columns["timestamp"] = pa.array(times, cells.TEXT)
    names = pa.array([name for one in batch for name in one.shared], cells.TEXT).dictionary_encode()
    reader = Listed(
        names.dictionary.to_pylist(),
        np.array([len(one.shared) for one in batch], np.int64),
        names.indices.to_numpy(),
        np.array([value for one in batch for value in one.shared.values()], float),
    )
    return Chunk(
        format,
        list(columns),
        list(columns.values()),
        np.array([decision.line for decision in batch], np.int64),
        ragged=True,
        reader=reader,
        described=described,
        skipped=skipped,
    )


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
