"""What a run remembers of its simulated traffic, in bounded space.

Moments are kept at multiples of a stride that doubles as the run grows. Which moments those are
depends only on the number of visits, never on how the run got there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bandit.engine.loop import Choices
from bandit.environments.protocol import BASELINES, Article, Block, Environment
from bandit.environments.scenario import Scenario
from bandit.snapshot import Snapshot
from bandit.visits import Floats, Visits, at_places

MEASURES = ("clicks", "expected", "deployed")


@dataclass(frozen=True)
class Schedule:
    most: int
    longest_stride: float = np.inf
    """Once the stride reaches this, the oldest moments are dropped instead."""

    def moments(self, visits: int) -> range:
        stride = 1
        while stride * self.most < visits and stride < self.longest_stride:
            stride *= 2
        last = visits - visits % stride
        return range(max(0, last - stride * self.most), last + 1, stride)


def recent_schedule(scenario: Scenario, most: int) -> Schedule:
    """Reaches back at least as far as the oldest story in the pool can have arrived."""
    hours = max(scenario.lifetime_hours, default=np.inf)
    return Schedule(most, hours * scenario.visits_per_day / 24 / most)


class RunningTotals:
    """Running sums of clicks, over the whole run, for the baselines and for each policy."""

    schedule = Schedule(400)

    def __init__(self, policies: int, saved: Snapshot | None) -> None:
        columns = 1 + len(BASELINES) + len(MEASURES) * policies
        self._now = saved.arrays["now"] if saved else np.zeros(columns)
        self._past = saved.arrays["past"] if saved else np.zeros((0, columns))

    def snapshot(self) -> Snapshot:
        return Snapshot({}, {"now": self._now, "past": self._past})

    def add(self, block: Block, choices: Sequence[Choices]) -> None:
        visits = block.visits
        terms = np.empty((len(self._now), 1 + len(visits)))
        by_position = (
            *(made.reward for made in choices),
            *(at_places(visits.page_truth, made.chosen) for made in choices),
            *(made.deployed for made in choices),
        )
        terms[:, 0] = self._now
        terms[:, 1:] = [
            np.ones(len(visits)),
            *block.baselines * visits.positions,
            *(sum(table.T[1:], table.T[0]) for table in by_position),
        ]
        # Adding in order makes even the last bits independent of where a call ended.
        self._now = terms.cumsum(axis=1)[:, -1].copy()

    def keep_moment(self) -> None:
        self._past = np.vstack([self._past, self._now])

    def thin(self, visits: int) -> None:
        self._past = self._past[np.isin(self._past[:, 0], self.schedule.moments(visits))]

    @property
    def visits(self) -> Floats:
        """[moment]: from zero to now."""
        return self._rows()[:, 0]

    def baseline(self, name: str) -> Floats:
        """[moment]: the clicks that one of BASELINES would expect."""
        return self._rows()[:, 1 + BASELINES.index(name)]

    def measure(self, name: str) -> Floats:
        """[policy, moment]: the sum of one of MEASURES."""
        by_policy = self._rows()[:, 1 + len(BASELINES) :].T
        return np.split(by_policy, len(MEASURES))[MEASURES.index(name)]

    def _rows(self) -> Floats:
        past = self._past[self._past[:, 0] < self._now[0]]
        return np.vstack([np.zeros_like(self._now), past, self._now])[0 if self._now[0] else 1 :]


class Trails:
    """Each story's width and views under each policy, over about the last two story lifetimes.

    A row is a visit, an arrival number, a width for each policy, then the views under each.
    """

    def __init__(self, environment: Environment, policies: int, saved: Snapshot | None) -> None:
        scenario, self._number = environment.scenario, environment.arrival_number
        self.schedule = recent_schedule(scenario, min(max(4000 // scenario.articles, 10), 120))
        self._policies = policies
        empty = np.zeros((0, 2 + 2 * policies))
        self._moments = saved.arrays["moments"] if saved else empty
        self._arrivals = saved.arrays["arrivals"] if saved else empty
        self._views: dict[str, list[int]] = saved.facts["views"] if saved else {}
        self.titles: dict[str, list[str]] = saved.facts["titles"] if saved else {}
        """The topic and headline of each story in the trails, by its arrival number."""

    def snapshot(self) -> Snapshot:
        facts = {"views": self._views, "titles": self.titles}
        return Snapshot(facts, {"moments": self._moments, "arrivals": self._arrivals})

    def key(self, article: str) -> str:
        return str(self._number(article))

    def meet(self, pool: Sequence[Article]) -> list[bool]:
        """Starts counting views of the pool's new stories, and says which those are."""
        new = [story.id not in self._views for story in pool]
        self._views = {s.id: self._views.get(s.id, [0] * self._policies) for s in pool}
        self.titles |= {self.key(story.id): [story.topic, story.headline] for story in pool}
        return new

    def add(self, visits: Visits, choices: Sequence[Choices]) -> None:
        for p, made in enumerate(choices):
            counts = np.bincount(visits.articles_at(made.chosen).ravel())
            for at in np.flatnonzero(counts).tolist():
                self._views[visits.articles[at]][p] += int(counts[at])

    def rows(self, visit: int, pool: Sequence[Article], widths: Floats) -> Floats:
        """`widths` is [policy, story]."""
        ids = [self._number(story.id) for story in pool]
        views = [self._views.get(story.id, [0] * self._policies) for story in pool]
        return np.column_stack([np.full(len(pool), visit), ids, widths.T, views])

    def keep_arrivals(self, rows: Floats) -> None:
        """A new story narrows so fast that the regular moments would miss how wide it began."""
        self._arrivals = np.vstack([self._arrivals, rows])

    def keep_moment(self, rows: Floats) -> None:
        self._moments = np.vstack([self._moments, rows])

    def thin(self, visits: int) -> None:
        moments = self.schedule.moments(visits)
        self._moments = self._moments[np.isin(self._moments[:, 0], moments)]
        self._arrivals = self._arrivals[self._arrivals[:, 0] >= moments.start]
        kept = {*map(self.key, self._views), *(str(int(id)) for id in np.unique(self.past()[:, 1]))}
        self.titles = {id: title for id, title in self.titles.items() if id in kept}

    def past(self) -> Floats:
        return np.vstack([self._arrivals, self._moments])
