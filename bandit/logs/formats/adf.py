"""What Vowpal Wabbit's formats share: events, with or without action-dependent features (ADF)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bandit.logs import cells
from bandit.logs.formats.chunk import Chunk, Format, Offers, SparseRows, is_full

COSTS = "A reward is the logged cost with its sign changed, so a cost of -1 is a click."
EVENT_TAGS = "The tags name events and not actions, so actions are known by their features."
OTHER_PROBLEMS = {
    "ccb": "a conditional contextual bandit (CCB) log, which fills several slots at once",
    "slates": "a slates log, which has one cost for several slots",
    "ca": "a log of continuous actions (CATS)",
}
SAMPLE_EVENTS = 200

SparseFeatures = Mapping[str, float]


class Action(NamedTuple):
    id: str
    features: SparseFeatures
    tagged: bool = False


class AdfEvent(NamedTuple):
    line: int
    shared: SparseFeatures
    actions: list[Action]
    chosen: int
    cost: float
    probability: float
    time: str | None = None
    weight: float | None = None
    """How many events it stands for, in a format that may drop some."""
    lists_pool: bool = True
    """Otherwise `actions` holds only the chosen one."""


def other_problem(kind: str) -> str:
    return (
        f"this is {OTHER_PROBLEMS[kind]}. Replay needs one action of a pool for each cost, so "
        "export such decisions as cb_adf events"
    )


def numbered_event(
    line: int, shared: SparseFeatures, numbers: list[int], label: tuple[float, float]
) -> AdfEvent:
    """Plain `--cb`: actions are numbers, the chosen one first. If it is alone, all were offered."""
    actions = [Action(str(number), {}) for number in dict.fromkeys(numbers)]
    return AdfEvent(line, shared, actions, 0, *label, lists_pool=len(numbers) > 1)


def action(tag: str, features: SparseFeatures) -> Action:
    """It is known by its tag, or else by its features in any order, and never by its position."""
    listed = (name if value == 1 else f"{name}:{value!r}" for name, value in features.items())
    id = tag.strip() or " ".join(sorted(listed)).strip() or "(no features)"
    id = id.replace("|", "\u00a6")  # a bar separates a pool's ids
    return Action(id, features, bool(tag.strip()))


def chunks(events: Iterable[AdfEvent | int], format: Format) -> Iterator[Chunk]:
    """A number is the line of an event without a label."""
    batch, skipped, listed = list[AdfEvent](), list[int](), 0
    for event, untagged in _without_event_tags(iter(events)):
        if isinstance(event, int):
            skipped.append(event)
            continue
        if untagged and EVENT_TAGS not in format.note:
            format = format._replace(note=f"{format.note} {EVENT_TAGS}")
        batch.append(event)
        listed += len(event.shared) + sum(len(one.features) + 1 for one in event.actions)
        if is_full(len(batch), 1 + listed // len(batch), 0):
            yield _chunk(batch, skipped, format)
            batch, skipped, listed = [], [], 0
    yield _chunk(batch, skipped, format)


def _without_event_tags(events: Iterator[AdfEvent | int]) -> Iterator[tuple[AdfEvent | int, bool]]:
    """Each event, and whether tags were dropped. The first events that have any decide that."""
    drop = None
    while some := list(islice(events, SAMPLE_EVENTS)):
        if drop is None:
            drop = _tags_name_events([event for event in some if not isinstance(event, int)])
        for event in some:
            if drop and not isinstance(event, int):
                actions = [action("", one.features) if one.tagged else one for one in event.actions]
                event = event._replace(actions=actions)
            yield event, bool(drop)


def _tags_name_events(events: list[AdfEvent]) -> bool | None:
    """An action's tag comes back in other events, and also where another action was chosen."""
    tags = [{one.id for one in event.actions if one.tagged} for event in events]
    if not any(tags):
        return None
    counts = Counter(tag for own in tags for tag in own)
    never_return = sum(map(bool, tags)) >= 20 and max(counts.values()) == 1
    only_chosen = all(own <= {e.actions[e.chosen].id} for own, e in zip(tags, events, strict=True))
    return never_return or (only_chosen and any(len(event.actions) > 1 for event in events))


def _chunk(batch: list[AdfEvent], skipped: list[int], format: Format) -> Chunk:
    shown, pools, by_id, changed = [], [], dict[str, SparseFeatures](), {}
    for row, event in enumerate(batch):
        ids = _told_apart([one.id for one in event.actions])
        shown.append(ids[event.chosen])
        pools.append("|".join(ids) if event.lists_pool else None)
        for id, (_, features, _) in zip(ids, event.actions, strict=True):
            if (first := by_id.setdefault(id, features)) is not features and first != features:
                changed[row, id] = features
    offers = Offers(pa.array(pools, cells.TEXT), changed)
    columns = {
        "action": pa.array(shown, cells.TEXT),
        "reward": pa.array([0.0 - event.cost for event in batch], pa.float64()),
        "probability": pa.array([event.probability for event in batch], pa.float64()),
    }
    if any(pools):
        columns["pool"] = offers.pools
    if any(times := [event.time for event in batch]):
        columns["timestamp"] = pa.array(times, cells.TEXT)
    if any(weights := [event.weight for event in batch]):
        columns["sample_weight"] = pa.array(weights, pa.float64())
    names = pa.array([name for one in batch for name in one.shared], cells.TEXT).dictionary_encode()
    reader = SparseRows(
        names.dictionary.to_pylist(),
        np.array([len(one.shared) for one in batch], np.int64),
        names.indices.to_numpy(),
        np.array([value for one in batch for value in one.shared.values()], float),
    )
    lines = np.array([event.line for event in batch], np.int64)
    arrays = list(columns.values())
    return Chunk(format, list(columns), arrays, lines, reader, by_id, skipped, offers=offers)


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
