"""Taking policies through a log's blocks, all together, so that the log is read once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bandit.engine.learner import Learner, teaching_visits
from bandit.errors import BanditError
from bandit.policies.spec import Spec
from bandit.text import counted
from bandit.visits import Events, Flags, Floats, Ints, Visits, at_places

Spread = Callable[..., Iterable[None]]
"""`map`, or a pool of threads' own."""

MOST_BYTES = 2**33
"""For the models of all walks together."""
_UNSETTLED_MATCHES = 10


class Steps(NamedTuple):
    """What every walk did in a block. The tables are [policy, repeat, event]."""

    logged: Ints
    """[event]: the place of the logged article."""
    chosen: Ints
    weights: Floats
    deployed: Floats
    """The weights with exploration off."""
    taught: Flags


class Walks:
    """Each policy's learners: one for every repeat, or just one if it learns nothing."""

    def __init__(
        self, specs: list[Spec], first: Visits, events: int, repeats: int, seed: int, share: float
    ) -> None:
        self._shape, self._share = (len(specs), repeats), share
        lengths = first.contexts.shape[1], first.features.shape[1]
        self._learners = {
            (p, repeat): Learner(spec, *lengths, seed, repeat)
            for p, spec in enumerate(specs)
            for repeat in range(repeats if spec.policy.learns else 1)
        }
        # A policy that meets no ties would take one path in every walk, and so hide how much its
        # path owes to luck. Every walk but the first therefore misses a few early outcomes.
        opening = min(_UNSETTLED_MATCHES * int(first.pool_sizes[0]), events // 20)
        self._missed = np.random.default_rng(seed).random((opening, repeats)).T < 0.5
        self._missed[0] = False
        self._start = first.start
        self._held: set[str] = set()
        self._room = 0

    def walk(self, visits: Visits, spread: Spread) -> Steps:
        self._check_memory(visits)
        shape = (*self._shape, len(visits))
        steps = Steps(
            visits.worth.argmax(axis=1),
            np.empty(shape, np.int64),
            np.empty(shape),
            np.empty(shape),
            np.zeros(shape, np.bool_),
        )
        teaches = teaching_visits(visits, self._share)

        def walk(key: tuple[int, int]) -> None:
            learner, seen = self._learners[key], self._as_seen_by(key[1], visits)
            choices = learner.walk(seen, self._share)
            at: tuple[int, ...] = key if learner.spec.policy.learns else key[:1]
            steps.chosen[at], steps.weights[at] = choices.chosen, choices.expected
            steps.deployed[at] = choices.deployed
            if learner.spec.policy.learns:
                steps.taught[at] = teaches & ~np.isnan(at_places(seen.outcomes, choices.chosen))

        list(spread(walk, self._learners))
        return steps

    def _check_memory(self, visits: Visits) -> None:
        """Each learner guards its own size, but a replay has many."""
        self._held.difference_update(visits.retired)
        self._held.update(visits.articles)
        if len(self._held) <= self._room:
            return
        self._room = len(self._held)
        count, repeats = self._shape
        each = sum(self._learners[p, 0].bytes_for(self._room) for p in range(count))
        if each * repeats > MOST_BYTES:
            raise BanditError(
                f"These policies, each walked {counted(repeats, 'time')}, would need over "
                f"{MOST_BYTES >> 30} GB for {self._room:,} articles. Use fewer policies, repeats "
                "or features."
            )

    def _as_seen_by(self, repeat: int, visits: Visits) -> Visits:
        missed = np.flatnonzero(self._missed[repeat, visits.start - self._start :][: len(visits)])
        if not len(missed):
            return visits
        outcomes = visits.outcomes.copy()
        outcomes[missed] = np.nan
        return replace(visits, outcomes=outcomes)


def between(blocks: Iterable[Events], first: int, last: int) -> Iterator[Events]:
    """The events numbered from `first` up to `last`."""
    for events in blocks:
        start, count = events.visits.start, len(events.visits)
        if first <= start and start + count <= last:
            yield events
        elif first < start + count:
            yield _part(events, slice(max(first - start, 0), last - start))
        if start + count >= last:
            return


def _part(events: Events, part: slice) -> Events:
    visits = events.visits
    cut = replace(
        visits,
        start=visits.start + part.start,
        contexts=visits.contexts[part],
        pool_of=visits.pool_of[part],
        outcomes=visits.outcomes[part],
        worth=visits.worth[part],
    )
    chances = None if events.chances is None else events.chances[part]
    return replace(events, visits=cut, rewards=events.rewards[part], chances=chances)
