"""A run in memory: its environment and policies, and simulated traffic through them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel

from bandit.engine.learner import Learner
from bandit.engine.loop import Choices
from bandit.engine.memory import gigabytes, memory_limit
from bandit.environments.factory import make_environment
from bandit.environments.scenario import Scenario
from bandit.errors import BanditError, check_whole_number
from bandit.policies.spec import Spec
from bandit.runs.history import RunningTotals, Trails
from bandit.runs.moment import Moment, SnapshotSchedule
from bandit.runs.play_state import PlayState
from bandit.snapshot import Snapshot
from bandit.store.runs import MomentRecord, RunState
from bandit.visits import Floats, Visits

FORMAT = 1
MOST_BYTES = 950_000_000  # of a run's models as saved. SQLite holds 1 GB in a row
_COPIES = 7  # of those bytes, in memory while a run is loaded and saved


class LatestVisit(BaseModel):
    context: list[float]
    headlines: list[str]
    """Of each policy's page: the first story that was clicked, or else the lead."""
    clicked: list[bool]


class Run(Moment):
    """The present moment, with its history and a person's part in it."""

    def __init__(self, now: Moment, saved: Snapshot | None = None) -> None:
        super().__init__(now.environment, now.learners)
        count = len(now.learners)
        self.totals = RunningTotals(count, saved and saved.parts["totals"])
        self.trails = Trails(now.environment, count, saved and saved.parts["trails"])
        self.play_state = (
            PlayState(**saved.facts["desk"]) if saved else PlayState.new(count, now.environment)
        )
        latest = saved and saved.facts["latest"]
        self.latest = LatestVisit(**latest) if latest else None
        self._schedules: dict[tuple[int, ...], SnapshotSchedule] = {}
        self._new_moments: list[MomentRecord] = []

    @classmethod
    def start(cls, scenario: Scenario, seed: int, specs: Sequence[Spec]) -> Self:
        environment = make_environment(scenario, check_whole_number("seed", seed, 0))
        learners = [Learner(spec, *environment.lengths, seed) for spec in specs]
        _check_size(scenario, learners)
        run = cls(Moment(environment, learners))
        run.keep_moment(by_person=False)
        return run

    @classmethod
    def resume(cls, scenario: Scenario, seed: int, snapshot: Snapshot) -> Self:
        snapshot.facts_up_to(FORMAT)
        return cls(Moment.restore(scenario, seed, snapshot.parts["now"]), snapshot)

    @property
    def snapshot_schedule(self) -> SnapshotSchedule:
        """It thins out if a model grows by adding landmarks."""
        if (added := tuple(one.shape.landmarks for one in self.learners)) not in self._schedules:
            self._schedules[added] = SnapshotSchedule(self.scenario, self.learners)
        return self._schedules[added]

    def state(self) -> RunState:
        """All that the store needs to save this run."""
        facts = {
            "format": FORMAT,
            "desk": self.play_state.model_dump(),
            "latest": self.latest and self.latest.model_dump(),
        }
        parts = {
            "now": self.snapshot(),
            "totals": self.totals.snapshot(),
            "trails": self.trails.snapshot(),
        }
        visits, turns = (
            self.snapshot_schedule.visits(self.visits),
            self.snapshot_schedule.turns(self.play_state.turns),
        )
        new = [
            m for m in self._new_moments if (m.turn in turns if m.by_person else m.visit in visits)
        ]
        snapshot = Snapshot(facts, parts=parts).to_bytes()
        return RunState(self.visits, self.play_state.turns, snapshot, new, visits, turns)

    def keep_moment(self, by_person: bool) -> None:
        snapshot = self.snapshot(scoring_only=True).to_bytes()
        self._new_moments.append(
            MomentRecord(self.visits, self.play_state.turns, by_person, snapshot)
        )

    @property
    def clicks(self) -> list[int]:
        """What each policy has earned from simulated readers."""
        return [int(total) for total in self.totals.measure("clicks")[:, -1]]

    def trail_now(self) -> Floats:
        """The rows of the trails for this moment, with widths for the average reader."""
        audience = self.audience
        reader, offer = audience.context(audience.shares), self.environment.offer()
        widths = np.array([learner.peek(reader, *offer).width for learner in self.learners])
        return self.trails.rows(self.visits, self.pool, widths)

    def advance(self, visits: int) -> None:
        """Lets `visits` simulated readers through."""
        until = self.visits + visits
        # Moments that would be thinned away by the end are never taken.
        totals, trails = self.totals.schedule.moments(until), self.trails.schedule.moments(until)
        snapshot_schedule = self.snapshot_schedule.visits(until)
        self._meet_arrivals(trails.start)
        for stop in sorted(
            at for at in {*totals, *trails, *snapshot_schedule, until} if at > self.visits
        ):
            for block in self.environment.blocks(stop):
                choices = [learner.run_block(block.visits) for learner in self.learners]
                self.totals.add(block, choices)
                self.trails.add(block.visits, choices)
                if self.visits == until:
                    self._note_latest(block.visits, choices)
                self._meet_arrivals(trails.start)
            if stop in totals:
                self.totals.keep_moment()
            if stop in trails:
                self.trails.keep_moment(self.trail_now())
            if stop in snapshot_schedule:
                self.keep_moment(by_person=False)
        self.totals.thin(until)
        self.trails.thin(until)

    def _meet_arrivals(self, kept_from: int) -> None:
        new = self.trails.meet(self.pool)
        if any(new) and self.visits >= kept_from:
            self.trails.keep_arrivals(self.trail_now()[new])

    def _note_latest(self, visits: Visits, choices: Sequence[Choices]) -> None:
        positions = [made.reward[-1].argmax() for made in choices]
        shown = [
            visits.articles[visits.articles_at(made.chosen)[-1, position]]
            for made, position in zip(choices, positions, strict=True)
        ]
        self.latest = LatestVisit(
            context=visits.contexts[-1].tolist(),
            headlines=[self.trails.titles[self.trails.key(article)][1] for article in shown],
            clicked=[bool(made.reward[-1].any()) for made in choices],
        )


def _check_size(scenario: Scenario, learners: Sequence[Learner]) -> None:
    size = sum(learner.saved_bytes_for(scenario.articles) for learner in learners)
    if size > (most := min(MOST_BYTES, memory_limit() // _COPIES)):
        raise BanditError(
            f"With {scenario.articles:,} articles and {scenario.segments} segments, these "
            f"policies' models would take {gigabytes(size)}, and a saved run may have "
            f"{gigabytes(most)}. Use fewer articles, segments or policies, or compare them instead."
        )
