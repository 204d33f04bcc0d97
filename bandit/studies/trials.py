"""Running policies in simulated worlds, a piece at a time. Compare, Tune and the paper share this.

What a policy earns in a world depends on no other policy, so pieces can be cut in any way.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bandit.engine.learner import Learner
from bandit.engine.memory import memory_limit
from bandit.engine.snapshot import Snapshot
from bandit.errors import BanditError
from bandit.policies.spec import MOST_POLICIES, Spec
from bandit.studies.crew import Crew
from bandit.studies.curves import curve_points
from bandit.studies.drafts import digest, identity
from bandit.studies.work import Progress, part_of
from bandit.visits import Floats, at_places
from bandit.world.scenario import Scenario
from bandit.world.world import World

_MOST_TRIALS = 500_000
MOST_BYTES = 2**31
"""For the models in memory at once. The others wait their turn."""


class Setting(NamedTuple):
    scenario: Scenario
    visits: int
    seed: int


class Entrant(NamedTuple):
    spec: Spec
    learn_share: float


class Totals(NamedTuple):
    """Sums of true click chances."""

    yardsticks: Floats
    """[world, yardstick, point], up to each point of the curve."""
    earned: Floats
    """[world, entrant, point]"""
    deployed: Floats
    """[world, entrant]"""


def run_trials(
    setting: Setting, entrants: Sequence[Entrant], worlds: range, crew: Crew, progress: Progress
) -> Totals:
    if len(entrants) * len(worlds) > _MOST_TRIALS:
        raise BanditError(f"Policies times seeds may be at most {_MOST_TRIALS:,}. Use fewer.")
    common = digest(setting.scenario.model_dump_json(), setting.visits, setting.seed)
    keys = [[digest(common, w, identity(e.spec), e.learn_share) for e in entrants] for w in worlds]
    done = crew.drafts.get([key for row in keys for key in row])
    resumed = len(done) / (len(entrants) * len(worlds))
    missing = {w: [e for e, key in enumerate(row) if key not in done] for w, row in enumerate(keys)}
    fitting = _models_fitting(setting, entrants)
    most = min(max(fitting // crew.size, 1), MOST_POLICIES)
    groups = _groups({w: places for w, places in missing.items() if places}, crew.size, most)

    def finished(number: int, results: list[Snapshot]) -> None:
        world, places = groups[number]
        new = {keys[world][e]: result for e, result in zip(places, results, strict=True)}
        crew.drafts.put(new)
        done.update(new)

    pieces = [(worlds[w], [entrants[e] for e in places]) for w, places in groups]
    crew.at_most(fitting).do(_run_world, setting, pieces, part_of(progress, resumed, 1), finished)
    _check_fixed(entrants, max(result.facts["stories"] for result in done.values()))
    return Totals(
        np.array([done[row[0]].arrays["yardsticks"] for row in keys]),
        np.array([[done[key].arrays["earned"] for key in row] for row in keys]),
        np.array([[done[key].facts["deployed"] for key in row] for row in keys]),
    )


def _models_fitting(setting: Setting, entrants: Sequence[Entrant]) -> int:
    """How many of the largest fit in memory together. One that cannot fit alone is refused."""
    lengths, articles = World(setting.scenario, setting.seed).lengths, setting.scenario.articles
    largest = 1
    for spec in {spec.canonical: spec for spec, _ in entrants}.values():
        learner = Learner(spec, *lengths)
        learner.check_room(articles)
        largest = max(largest, learner.bytes_for(articles))
    return max(min(MOST_BYTES, memory_limit() // 4) // largest, 1)


def _groups(missing: dict[int, list[int]], cores: int, most: int) -> list[tuple[int, list[int]]]:
    """A world is drawn once for each group, so it is split only into groups of `most`, or to keep
    the last cores busy."""
    whole, rest = len(missing) - len(missing) % cores, len(missing) % cores
    groups = []
    for number, (world, places) in enumerate(missing.items()):
        parts = 1 if number < whole else cores // math.gcd(rest, cores)
        parts = min(max(parts, -(-len(places) // most)), len(places))
        groups += [(world, places[part::parts]) for part in range(parts)]
    return groups


def _run_world(
    setting: Setting, piece: tuple[int, list[Entrant]], report: Progress
) -> list[Snapshot]:
    """Each stretch of visits is drawn once and shown to every policy."""
    (repeat, entrants), points = piece, curve_points(setting.visits)
    world = World(setting.scenario, setting.seed, repeat)
    learners = [Learner(spec, *world.lengths, setting.seed, repeat) for spec, _ in entrants]
    yardsticks, earned = np.zeros((3, len(points))), np.zeros((len(entrants), len(points)))
    deployed = np.zeros(len(entrants))
    for visits, chances in world.stretches(setting.visits):
        # Few and large calls: at each one, a thread may have to wait for the GIL.
        made = [one.walk(visits, e.learn_share) for one, e in zip(learners, entrants, strict=True)]
        first, last = points.searchsorted([visits.start + 1, world.now])
        cuts, bins = [0, *(points[first:last] - visits.start)], slice(first, last + 1)
        shown = at_places(visits.worth, np.array([choices.chosen for choices in made]))
        yardsticks[:, bins] += np.add.reduceat(chances, cuts, axis=1)
        earned[:, bins] += np.add.reduceat(shown, cuts, axis=1)
        deployed += np.sum([choices.deployed for choices in made], axis=1)
        report(world.now / setting.visits)
    stories = max(int(story.id) for story in world.newsroom.pool)
    so_far = yardsticks.cumsum(axis=1)
    return [
        Snapshot(
            {"deployed": float(total), "stories": stories},
            {"yardsticks": so_far, "earned": curve.cumsum()},
        )
        for curve, total in zip(earned, deployed, strict=True)
    ]


def _check_fixed(entrants: Sequence[Entrant], stories: int) -> None:
    for spec, _ in entrants:
        if spec.policy.name == "fixed" and int(spec.values["article"]) > stories:
            raise BanditError(
                f"{spec.text} names a story that never arrives: the last is {stories}."
            )
