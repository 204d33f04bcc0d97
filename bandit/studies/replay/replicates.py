"""Taking policies through a log's blocks, all together, so that the log is read once."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bandit.engine.learner import Learner, learning_visits
from bandit.engine.memory import gigabytes, memory_limit
from bandit.errors import BanditError
from bandit.execution.executor import Executor
from bandit.execution.threads import Progress
from bandit.policies.spec import Spec
from bandit.snapshot import Snapshot
from bandit.studies.replay.rankers import Ranked
from bandit.text import counted
from bandit.visits import Events, Flags, Floats, Ints, Visits

MOST_BYTES = 2**33
"""For the models of all replicates together."""
_UNSETTLED_MATCHES = 10
_NUMBERS_IN_A_BATCH = 4_000_000


class Trajectories(NamedTuple):
    """What every replicate did in a block. The tables are [policy, replicate, event]."""

    chosen: Ints
    weights: Floats
    deployed: Floats
    """The weights with exploration off."""
    learned: Flags


class Schedule(NamedTuple):
    """Which outcomes the learners get, and when."""

    share: float
    delay: int
    """In visits."""
    end: int
    """The number of the visit after the last."""


class Replicates:
    """Each policy's learners: one for every repeat, or just one if it learns nothing.

    The policies at the places in `rankers` are the user's own, and have none.
    """

    def __init__(
        self,
        specs: list[Spec],
        rankers: Mapping[int, Callable[[Events], Ranked]],
        first: Visits,
        repeats: int,
        seed: int,
        schedule: Schedule,
    ) -> None:
        self._shape, self._rankers, self._schedule = (len(specs), repeats), rankers, schedule
        lengths = first.contexts.shape[1], first.features.shape[1]
        self._learners = {
            (p, repeat): Learner(spec, *lengths, seed, repeat)
            for p, spec in enumerate(specs)
            if p not in rankers
            for repeat in range(repeats if spec.policy.learns else 1)
        }
        for learner in () if first.pair_features is None else self._learners.values():
            learner.allow_changing_features()
        # A policy that meets no ties would take one path in every replicate, and so hide how random
        # its path is. Every replicate but the first therefore misses a few early outcomes.
        visits = schedule.end - first.start
        opening = min(_UNSETTLED_MATCHES * int(first.pool_sizes[0]), visits // 20)
        self._missed = np.random.default_rng(seed).random((opening, repeats)).T < 0.5
        self._missed[0] = False
        self._start = first.start

    def snapshot(self) -> Snapshot:
        return Snapshot({}, parts={str(key): one.snapshot() for key, one in self._learners.items()})

    def restore(self, saved: Snapshot) -> None:
        self._learners = {key: Learner.restore(saved.parts[str(key)]) for key in self._learners}

    def batches(self, blocks: Iterable[Events], executor: Executor) -> Iterator[list[Events]]:
        """Enough blocks at a time to be worth handing to another core or machine. A lone core
        takes one, which then stays in its cache for all the learners."""
        alone = executor.local and executor.size == 1
        batch, numbers = [], 0
        for events in blocks:
            batch.append(events)
            visits = events.visits
            numbers += visits.contexts.size + 3 * visits.outcomes.size
            numbers += 0 if visits.pair_features is None else visits.pair_features.size
            numbers += 3 * len(events) * math.prod(self._shape)
            if alone or numbers >= _NUMBERS_IN_A_BATCH:
                yield batch
                batch, numbers = [], 0
        if batch:
            yield batch

    def run(
        self, batch: list[Events], executor: Executor, progress: Progress
    ) -> list[Trajectories]:
        keys, found = list(self._learners), []
        for events in batch:
            shape = (*self._shape, len(events))
            tables = (np.empty(shape, kind) for kind in (np.int64, float, float, np.bool_))
            found.append(taken := Trajectories(*tables))
            for p, rank in self._rankers.items():
                taken.chosen[p], probability = rank(events)
                taken.weights[p] = taken.deployed[p] = probability / events.propensities
                taken.learned[p] = False

        def finished(number: int, result: tuple[Learner, list[tuple[Any, ...]]]) -> None:
            key, (learner, own) = keys[number], result
            self._learners[key] = learner
            for taken, rows in zip(found, own, strict=True):
                for table, row in zip(taken, rows, strict=True):
                    table[key if learner.spec.policy.learns else key[:1]] = row

        ahead = batch[0].visits.start - self._start
        tasks = [(self._learners[key], self._missed[key[1], ahead:]) for key in keys]
        executor.run(_run_batch, (batch, self._schedule), tasks, progress, finished)
        return found

    def saved_bytes_for(self, articles: int) -> int:
        return sum(count * one.saved_bytes_for(articles) for one, count in self._kinds())

    def check_memory(self, articles: int) -> None:
        """Each learner guards its own size, but a replay has many."""
        size, repeats = 0, self._shape[1]
        for learner, count in self._kinds():
            learner.check_room(articles)
            size += count * learner.bytes_for(articles)
        if size > (most := min(MOST_BYTES, memory_limit() // 2)):
            raise BanditError(
                f"These policies, each walked {counted(repeats, 'time')}, would need "
                f"{gigabytes(size)} of memory for {articles:,} articles, and may have "
                f"{gigabytes(most)}. Use fewer policies, repeats or features."
            )

    def _kinds(self) -> list[tuple[Learner, int]]:
        """One of each policy's learners, and how many it has."""
        counts = Counter(policy for policy, _ in self._learners)
        return [(self._learners[policy, 0], count) for policy, count in counts.items()]


def _run_batch(
    common: tuple[Sequence[Events], Schedule], task: tuple[Learner, Flags], report: Progress
) -> tuple[Learner, list[tuple[Any, ...]]]:
    """For each block, one replicate's row of each table of `Trajectories`."""
    (blocks, (share, delay, end)), (learner, missed), found = common, task, []
    for done, events in enumerate(blocks, 1):
        visits = replace(events.visits, delay=delay) if delay > 1 else events.visits
        if (hidden := np.flatnonzero(missed[: len(visits)])).size:
            visits = replace(visits, outcomes=visits.outcomes.copy())
            visits.outcomes[hidden] = np.nan
        missed = missed[len(visits) :]
        choices = learner.run_block(visits, share, events.inverse_propensities)
        learned = learning_visits(visits, share)[:, None] & ~np.isnan(choices.reward)
        learned &= learner.spec.policy.learns
        learned[max(end - end % max(delay, 1) - visits.start, 0) :] = False  # never delivered
        tables = choices.chosen, choices.expected, choices.deployed, learned
        found.append(tuple(map(events.of if visits.positions > 1 else np.ravel, tables)))
        report(done / len(blocks))
    return learner, found


def between(blocks: Iterable[Events], first: int, last: int) -> Iterator[Events]:
    """The events of the visits numbered from `first` up to `last`."""
    for events in blocks:
        start, count = events.visits.start, len(events.visits)
        if first <= start and start + count <= last:
            yield events
        elif first < start + count:
            yield _part(events, slice(max(first - start, 0), last - start))
        if start + count >= last:
            return


def _part(events: Events, part: slice) -> Events:
    def of(array: Any) -> Any:
        return None if array is None else array[part]

    visits = events.visits
    cut = replace(
        visits,
        start=visits.start + part.start,
        contexts=visits.contexts[part],
        pool_of=visits.pool_of[part],
        outcomes=visits.outcomes[part],
        true_ctr=of(visits.true_ctr),
        copies=of(visits.copies),
        pair_features=of(visits.pair_features),
    )
    rows = slice(*np.searchsorted(events.visit_of, [part.start, part.stop]))
    rest: list[Any] = [None if array is None else array[rows] for array in events.arrays[1:]]
    return Events(cut, events.visit_of[rows] - part.start, *rest)
