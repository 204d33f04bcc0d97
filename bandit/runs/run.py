"""A run in memory: its world and policies, and simulated traffic through them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel

from bandit.engine.learner import Learner, Look
from bandit.engine.loop import Choices
from bandit.engine.snapshot import Snapshot
from bandit.errors import check_whole_number
from bandit.policies.spec import Spec, check_simulated_ids
from bandit.runs.desk import Desk
from bandit.runs.history import Totals, Trails
from bandit.visits import Floats, Visits
from bandit.world.newsroom import Story
from bandit.world.scenario import Scenario
from bandit.world.world import World

FORMAT = 1


class LatestVisit(BaseModel):
    context: list[float]
    headlines: list[str]
    """What each policy showed."""
    clicked: list[bool]


class Run:
    def __init__(
        self, world: World, learners: list[Learner], saved: Snapshot | None = None
    ) -> None:
        self.world, self.learners = world, learners
        count = len(learners)
        self.totals = Totals(count, saved and saved.parts["totals"])
        self.trails = Trails(world.scenario, count, saved and saved.parts["trails"])
        self.desk = Desk(**saved.facts["desk"]) if saved else Desk.new(count, world.audience)
        latest = saved and saved.facts["latest"]
        self.latest = LatestVisit(**latest) if latest else None

    @classmethod
    def start(cls, scenario: Scenario, seed: int, specs: Sequence[Spec]) -> Self:
        check_simulated_ids(specs)
        world = World(scenario, check_whole_number("seed", seed, 0))
        return cls(world, [Learner(spec, *world.lengths, seed) for spec in specs])

    @classmethod
    def restore(cls, scenario: Scenario, seed: int, snapshot: Snapshot) -> Self:
        facts = snapshot.facts_up_to(FORMAT)
        learners = [Learner.restore(part) for part in snapshot.parts["policies"].parts.values()]
        return cls(World(scenario, seed, saved=facts["world"]), learners, snapshot)

    def snapshot(self) -> Snapshot:
        facts = {
            "format": FORMAT,
            "world": self.world.facts(),
            "desk": self.desk.model_dump(),
            "latest": self.latest and self.latest.model_dump(),
        }
        policies = {str(p): learner.snapshot() for p, learner in enumerate(self.learners)}
        parts = {
            "policies": Snapshot({}, parts=policies),
            "totals": self.totals.snapshot(),
            "trails": self.trails.snapshot(),
        }
        return Snapshot(facts, parts=parts)

    @property
    def specs(self) -> list[Spec]:
        return [learner.spec for learner in self.learners]

    @property
    def names(self) -> list[str]:
        return [spec.text for spec in self.specs]

    @property
    def visits(self) -> int:
        return self.world.now

    @property
    def pool(self) -> list[Story]:
        return self.world.newsroom.pool

    @property
    def clicks(self) -> list[int]:
        """What each policy has earned from simulated readers."""
        return [int(total) for total in self.totals.measure("clicks")[:, -1]]

    def look(self, policy: int, context: Floats) -> Look:
        """How a policy sees the pool for this reader. Looking changes nothing."""
        return self.learners[policy].peek(context, *self.world.offer())

    def trail_now(self) -> Floats:
        """The rows of the trails for this moment, with widths for the average reader."""
        audience = self.world.audience
        reader, offer = audience.context(audience.shares), self.world.offer()
        widths = np.array([learner.peek(reader, *offer).width for learner in self.learners])
        return self.trails.rows(self.visits, self.pool, widths)

    def advance(self, visits: int) -> None:
        """Lets `visits` simulated readers through."""
        until = self.visits + visits
        # Moments that would be thinned away by the end are never taken.
        totals, trails = self.totals.schedule.moments(until), self.trails.schedule.moments(until)
        self._meet_arrivals(trails.start)
        for stop in sorted(at for at in {*totals, *trails, until} if at > self.visits):
            for stretch in self.world.stretches(stop):
                choices = [learner.walk(stretch.visits) for learner in self.learners]
                self.totals.add(stretch, choices)
                self.trails.add(stretch.visits.articles, choices)
                if self.visits == until:
                    self._note_latest(stretch.visits, choices)
                self._meet_arrivals(trails.start)
            if stop in totals:
                self.totals.keep_moment()
            if stop in trails:
                self.trails.keep_moment(self.trail_now())
        self.totals.thin(until)
        self.trails.thin(until)

    def _meet_arrivals(self, kept_from: int) -> None:
        new = self.trails.meet(self.pool)
        if any(new) and self.visits >= kept_from:
            self.trails.keep_arrivals(self.trail_now()[new])

    def _note_latest(self, visits: Visits, choices: Sequence[Choices]) -> None:
        places = [made.chosen[-1] for made in choices]
        self.latest = LatestVisit(
            context=visits.contexts[-1].tolist(),
            headlines=[self.trails.titles[visits.articles[place]][1] for place in places],
            clicked=[bool(visits.outcomes[-1, place]) for place in places],
        )
