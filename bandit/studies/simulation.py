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
from bandit.environments.factory import make_environment
from bandit.environments.scenario import Scenario
from bandit.errors import BanditError
from bandit.execution.executor import Executor
from bandit.execution.task_cache import digest, identity
from bandit.execution.threads import Progress, part_of
from bandit.policies.spec import MOST_POLICIES, Spec, check_fixed
from bandit.stats.curves import curve_points
from bandit.visits import Floats, at_places

_MOST_TRIALS = 500_000
MOST_BYTES = 2**31
"""For the models in memory at once. The others wait their turn."""


class Setting(NamedTuple):
    scenario: Scenario
    visits: int
    seed: int


class Candidate(NamedTuple):
    spec: Spec
    learn_share: float


class Totals(NamedTuple):
    """Sums of true click chances."""

    baselines: Floats
    """[world, yardstick, point], up to each point of the curve."""
    earned: Floats
    """[world, entrant, point]"""
    deployed: Floats
    """[world, entrant]"""


def run_trials(
    setting: Setting,
    candidates: Sequence[Candidate],
    worlds: range,
    executor: Executor,
    progress: Progress,
) -> Totals:
    if len(candidates) * len(worlds) > _MOST_TRIALS:
        raise BanditError(f"Policies times seeds may be at most {_MOST_TRIALS:,}. Use fewer.")
    common = digest(setting.scenario.fingerprint, setting.visits, setting.seed)
    keys = [
        [digest(common, w, identity(e.spec), e.learn_share) for e in candidates] for w in worlds
    ]
    done = executor.task_cache.get([key for row in keys for key in row])
    resumed = len(done) / (len(candidates) * len(worlds))
    missing = {w: [e for e, key in enumerate(row) if key not in done] for w, row in enumerate(keys)}
    fitting = _models_fitting(setting, candidates)
    most = min(max(fitting // executor.size, 1), MOST_POLICIES)
    groups = _groups({w: places for w, places in missing.items() if places}, executor.size, most)

    def finished(number: int, results: list[Snapshot]) -> None:
        world, places = groups[number]
        new = {keys[world][e]: result for e, result in zip(places, results, strict=True)}
        executor.task_cache.put(new)
        done.update(new)

    pieces = [(worlds[w], [candidates[e] for e in places]) for w, places in groups]
    executor.at_most(fitting).do(
        _run_world, setting, pieces, part_of(progress, resumed, 1), finished
    )
    offered = {article for result in done.values() for article in result.facts["offered"]}
    check_fixed((c.spec for c in candidates), offered.__contains__, "a story that never arrives")
    return Totals(
        np.array([done[row[0]].arrays["yardsticks"] for row in keys]),
        np.array([[done[key].arrays["earned"] for key in row] for row in keys]),
        np.array([[done[key].facts["deployed"] for key in row] for row in keys]),
    )


def _models_fitting(setting: Setting, candidates: Sequence[Candidate]) -> int:
    """How many of the largest fit in memory together. One that cannot fit alone is refused."""
    lengths, articles = (
        make_environment(setting.scenario, setting.seed).lengths,
        setting.scenario.articles,
    )
    largest = 1
    for spec in {spec.canonical: spec for spec, _ in candidates}.values():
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
    setting: Setting, piece: tuple[int, list[Candidate]], report: Progress
) -> list[Snapshot]:
    """Each stretch of visits is drawn once and shown to every policy."""
    (repeat, candidates), points = piece, curve_points(setting.visits)
    world = make_environment(setting.scenario, setting.seed, repeat)
    learners = [Learner(spec, *world.lengths, setting.seed, repeat) for spec, _ in candidates]
    baselines, earned = np.zeros((3, len(points))), np.zeros((len(candidates), len(points)))
    deployed, offered = np.zeros(len(candidates)), set[str]()
    named = {str(spec.values["article"]) for spec, _ in candidates if "article" in spec.values}
    for visits, chances in world.blocks(setting.visits):
        # Few and large calls: at each one, a thread may have to wait for the GIL.
        made = [
            one.run_block(visits, e.learn_share)
            for one, e in zip(learners, candidates, strict=True)
        ]
        first, last = points.searchsorted([visits.start + 1, world.now])
        cuts, bins = [0, *(points[first:last] - visits.start)], slice(first, last + 1)
        shown = at_places(visits.truth, np.array([choices.chosen for choices in made]))
        baselines[:, bins] += np.add.reduceat(chances, cuts, axis=1)
        earned[:, bins] += np.add.reduceat(shown, cuts, axis=1)
        deployed += np.sum([choices.deployed for choices in made], axis=1)
        offered |= named and named.intersection(visits.articles)
        report(world.now / setting.visits)
    so_far = baselines.cumsum(axis=1)
    return [
        Snapshot(
            {"deployed": float(total), "offered": sorted(offered)},
            {"yardsticks": so_far, "earned": curve.cumsum()},
        )
        for curve, total in zip(earned, deployed, strict=True)
    ]
