"""Running policies in replicates of an environment. Compare, Tune and the paper share this.

A policy's result in a replicate depends on no other policy, so tasks can be cut in any way.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from bandit.engine.learner import Learner
from bandit.engine.memory import memory_limit
from bandit.environments.factory import make_environment
from bandit.environments.loading import lasting
from bandit.environments.scenario import MOST_VISITS, Scenario
from bandit.errors import BanditError, check_whole_number
from bandit.execution.executor import Executor
from bandit.execution.task_cache import digest, identity
from bandit.execution.threads import Progress, part_of
from bandit.policies.spec import MOST_POLICIES, Spec, check_fixed
from bandit.snapshot import Snapshot
from bandit.stats.curves import curve_points
from bandit.stats.estimates import Estimate, as_one_more, mean_estimate
from bandit.text import counted
from bandit.visits import Floats, at_places

_MOST_RUNS = 500_000
MOST_BYTES = 2**31
"""For the models in memory at once. The others wait their turn."""


class Experiment(NamedTuple):
    scenario: Scenario
    visits: int
    seed: int

    @classmethod
    def checked(cls, scenario: Scenario, visits: int | None, seed: int) -> Self:
        visits = scenario.visits if visits is None else visits
        visits = check_whole_number("visits", visits, 1, MOST_VISITS)
        return cls(lasting(scenario, visits), visits, check_whole_number("seed", seed, 0))

    def for_intervals(self, by_seed: Floats) -> Floats:
        """Where seeds are draws from a posterior, intervals are for the site behind the data."""
        site = self.scenario.site
        return as_one_more(by_seed) if site and site.has_posterior else by_seed

    def estimate(self, by_seed: Floats, *limits: float) -> Estimate:
        return mean_estimate(self.for_intervals(by_seed), *limits)


class Candidate(NamedTuple):
    spec: Spec
    learn_share: float


class ExpectedClicks(NamedTuple):
    """Sums over visits of a page's mean true click probability: clicks, for each position."""

    baselines: Floats
    """[replicate, baseline, point], up to each point of the curve."""
    learning: Floats
    """[replicate, candidate, point]"""
    deployed: Floats
    """[replicate, candidate]"""


def simulate(
    experiment: Experiment,
    candidates: Sequence[Candidate],
    replicates: range,
    executor: Executor,
    progress: Progress,
    so_far: Callable[[str, Callable[[], ExpectedClicks]], None] | None = None,
) -> ExpectedClicks:
    """As each replicate ends, `so_far` hears how many have, and is given a way to their clicks."""
    if len(candidates) * len(replicates) > _MOST_RUNS:
        raise BanditError(f"Policies times seeds may be at most {_MOST_RUNS:,}. Use fewer.")
    common = digest(experiment.scenario.fingerprint, experiment.visits, experiment.seed)
    identities = [(identity(spec), share) for spec, share in candidates]
    keys = [[digest(common, r, *one) for one in identities] for r in replicates]
    done = executor.task_cache.get([key for row in keys for key in row])
    resumed = len(done) / (len(candidates) * len(replicates))
    missing = {r: [c for c, key in enumerate(row) if key not in done] for r, row in enumerate(keys)}
    fitting = _models_fitting(experiment, candidates)
    most = min(max(fitting // executor.size, 1), MOST_POLICIES)
    groups = _groups({r: places for r, places in missing.items() if places}, executor.size, most)
    whole = {r: row for r, row in enumerate(keys) if not missing[r]}

    def finished(number: int, results: list[Snapshot]) -> None:
        replicate, places = groups[number]
        new = {keys[replicate][c]: result for c, result in zip(places, results, strict=True)}
        executor.task_cache.put(new)
        done.update(new)
        if so_far and all(key in done for key in keys[replicate]):
            whole[replicate] = keys[replicate]
            rows = list(whole.values())
            so_far(f"{len(rows):,} of {counted(len(keys), 'seed')}", partial(_gather, done, rows))

    tasks = [(replicates[r], [candidates[c] for c in places]) for r, places in groups]
    report = part_of(progress, resumed, 1)
    executor.at_most(fitting).run(_run_replicate, experiment, tasks, report, finished)
    offered = {article for result in done.values() for article in result.facts["offered"]}
    check_fixed((c.spec for c in candidates), offered.__contains__, "a story that never arrives")
    return _gather(done, keys)


def _gather(done: dict[str, Snapshot], keys: list[list[str]]) -> ExpectedClicks:
    return ExpectedClicks(
        np.array([done[row[0]].arrays["baselines"] for row in keys]),
        np.array([[done[key].arrays["learning"] for key in row] for row in keys]),
        np.array([[done[key].facts["deployed"] for key in row] for row in keys]),
    )


def _models_fitting(experiment: Experiment, candidates: Sequence[Candidate]) -> int:
    """How many of the largest fit in memory together. One that cannot fit alone is refused."""
    lengths = make_environment(experiment.scenario, experiment.seed).lengths
    articles, largest = experiment.scenario.articles, 1
    for spec in {spec.canonical: spec for spec, _ in candidates}.values():
        learner = Learner(spec, *lengths)
        learner.check_room(articles)
        largest = max(largest, learner.bytes_for(articles))
    return max(min(MOST_BYTES, memory_limit() // 4) // largest, 1)


def _groups(missing: dict[int, list[int]], cores: int, most: int) -> list[tuple[int, list[int]]]:
    """A replicate is drawn once for each group, so it is split only into groups of `most`, or to
    keep the last cores busy."""
    whole, rest = len(missing) - len(missing) % cores, len(missing) % cores
    groups = []
    for number, (replicate, places) in enumerate(missing.items()):
        parts = 1 if number < whole else cores // math.gcd(rest, cores)
        parts = min(max(parts, -(-len(places) // most)), len(places))
        groups += [(replicate, places[part::parts]) for part in range(parts)]
    return groups


def _run_replicate(
    experiment: Experiment, task: tuple[int, list[Candidate]], report: Progress
) -> list[Snapshot]:
    """Each stretch of visits is drawn once and shown to every policy."""
    (scenario, length, seed), (replicate, candidates) = experiment, task
    environment, points = make_environment(scenario, seed, replicate), curve_points(length)
    learners = [Learner(spec, *environment.lengths, seed, replicate) for spec, _ in candidates]
    shares = [candidate.learn_share for candidate in candidates]
    baselines, learning = np.zeros((3, len(points))), np.zeros((len(candidates), len(points)))
    deployed, offered = np.zeros(len(candidates)), set[str]()
    named = {str(spec.values["article"]) for spec, _ in candidates if "article" in spec.values}
    for visits, true_baselines in environment.blocks(length):
        # Few and large calls: at each one, a thread may have to wait for the GIL.
        made = [one.run_block(visits, share) for one, share in zip(learners, shares, strict=True)]
        first, last = points.searchsorted([visits.start + 1, environment.now])
        cuts, bins = [0, *(points[first:last] - visits.start)], slice(first, last + 1)
        shown = at_places(visits.page_truth, np.array([choices.chosen for choices in made]))
        baselines[:, bins] += np.add.reduceat(true_baselines, cuts, axis=1)
        # NumPy is slow to sum along so short an axis as a page, so pages are laid end to end.
        k, in_a_row = visits.positions, shown.reshape(len(made), -1)
        learning[:, bins] += np.add.reduceat(in_a_row, np.multiply(cuts, k), axis=1) / k
        deployed += [choices.deployed.sum() / k for choices in made]
        offered |= named and named.intersection(visits.articles)
        report(environment.now / length)
    so_far = baselines.cumsum(axis=1)
    return [
        Snapshot(
            {"deployed": float(total), "offered": sorted(offered)},
            {"baselines": so_far, "learning": curve.cumsum()},
        )
        for curve, total in zip(learning, deployed, strict=True)
    ]
