"""The experiment of Li, Chu, Langford and Schapire 2010, in the simulator."""

import tomllib
from itertools import product

import numpy as np

from bandit.environments.loading import load_scenario
from bandit.errors import check_whole_number
from bandit.execution.executor import open_executor
from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import Progress, part_of, silent
from bandit.paths import DATA
from bandit.policies.spec import parse_spec
from bandit.reporting.sentences import paper_evidence, paper_verdict
from bandit.results.paper import Claim, PaperCell
from bandit.stats.estimates import Estimate, mean_estimate
from bandit.studies.defaults import MOST_SEEDS, PAPER_SEEDS
from bandit.studies.results import Paper
from bandit.studies.simulation import Candidate, Experiment, simulate
from bandit.visits import Floats

_EPSILONS = ("0.02", "0.05", "0.1", "0.2", "0.4")
_ALPHAS = ("0.05", "0.1", "0.15", "0.2", "0.3")
_HYBRID_ALPHAS = ("0.1", "0.2", "0.3", "0.45", "0.6")
# With the paper's ridge of 1 and clicks near 4%, an article's own weights drown what is shared.
_TRIED = {
    "egreedy": ("epsilon", _EPSILONS),
    "ucb": ("alpha", _ALPHAS),
    "egreedy-segment": ("epsilon", _EPSILONS),
    "ucb-segment": ("alpha", _ALPHAS),
    "egreedy-disjoint": ("epsilon", _EPSILONS),
    "linucb": ("alpha", _ALPHAS),
    "egreedy-hybrid": ("ridge=300,epsilon", _EPSILONS),
    "linucb-hybrid": ("ridge=300,alpha", _HYBRID_ALPHAS),
}
_AS_PUBLISHED = "linucb-hybrid:ridge=1,alpha"
"""Run as well on the smallest share, to show how much of hybrid's lead is owed to that change."""
_ALL, _SCARCE = 0, -1  # places among the shares


def paper(
    *,
    seeds: int = PAPER_SEEDS,
    seed: int = 0,
    visits_per_day: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    task_cache: TaskCache | None = None,
    progress: Progress = silent,
) -> Paper:
    """Tunes each algorithm for each share on one day, and runs it for a week on other seeds.

    `visits_per_day` makes a smaller, quicker site. The other arguments are `compare`'s. The result
    has `verdict`, `claims`, `cells` (each lift beside the published one), `table` and `figure()`.
    """
    published = tomllib.loads((DATA / "published.toml").read_text(encoding="utf-8"))
    shares, names = published["shares"], list(_TRIED)
    seeds = check_whole_number("seeds", seeds, 2, MOST_SEEDS)
    seed = check_whole_number("seed", seed, 0)
    smaller = {} if visits_per_day is None else {"visits_per_day": visits_per_day}
    scenario = load_scenario("today", smaller)
    day = scenario.visits_per_day
    tried = [
        Candidate(parse_spec(f"{name}:{key}={value}"), share)
        for (name, (key, values)), share in product(_TRIED.items(), shares)
        for value in values
    ]
    tried += [
        Candidate(parse_spec(f"{_AS_PUBLISHED}={one}"), shares[_SCARCE]) for one in _HYBRID_ALPHAS
    ]
    with open_executor(jobs, scheduler, task_cache) as executor:
        experiment, others = Experiment(scenario, day, seed), range(seeds, 2 * seeds)
        search = simulate(experiment, tried, others, executor, part_of(progress, 0, 0.4))
        clicks = search.learning[..., -1].mean(axis=0).reshape(-1, len(_ALPHAS))
        tuned = [tried[row * len(_ALPHAS) + best] for row, best in enumerate(clicks.argmax(axis=1))]
        experiment = Experiment(scenario, 7 * day, seed)
        week = simulate(experiment, tuned, range(seeds), executor, part_of(progress, 0.4, 1))

    random, shape = week.baselines[:, 0, -1, None], (seeds, len(names), len(shares))
    learning, deployed = (
        (sums / random)[:, :-1].reshape(shape) for sums in (week.learning[..., -1], week.deployed)
    )
    cells = [
        PaperCell(
            algorithm=name,
            share=share,
            spec=tuned[n * len(shares) + s].spec.text,
            deployed=mean_estimate(deployed[:, n, s], 0),
            learning=mean_estimate(learning[:, n, s], 0),
            published_deployed=published["deployed"][name][s],
            published_learning=published["learning"][name][s],
        )
        for (n, name), (s, share) in product(enumerate(names), enumerate(shares))
    ]
    claims, verdict = judge(learning, deployed, (week.deployed / random)[:, -1])
    return Paper(
        verdict=verdict, seeds=seeds, seed=seed, visits_per_day=day, cells=cells, claims=claims
    )


def judge(learning: Floats, deployed: Floats, as_published: Floats) -> tuple[list[Claim], str]:
    """The claims and the verdict, from lifts by [seed, algorithm, share].

    `as_published` is [seed]: linucb-hybrid's deployed lift on the smallest share, at a ridge of 1.
    """
    names = list(_TRIED)
    blind = [("linucb", "ucb"), ("egreedy-disjoint", "egreedy")]
    same_model = list(zip(names[1::2], names[::2], strict=True))
    rivals = [("linucb-hybrid", name) for name in names if "hybrid" not in name]
    scarce = deployed[..., _SCARCE]
    own = _gains(np.column_stack([scarce[:, :-1], as_published]), rivals)
    strong = _gains(scarce, rivals)
    optimism = "Optimism beats epsilon-greedy while learning"
    hybrid, little = "Hybrid leads when data are scarce", "Deployed, with 1% of the data"
    claims = [
        _claim("Context helps", "Deployed, with all the data", _gains(deployed[..., _ALL], blind)),
        _claim(optimism, "Learning, with all the data", _gains(learning[..., _ALL], same_model)),
        _claim(f"{hybrid}, at the paper's ridge of 1", little, own),
        _claim(f"{hybrid}, with ridge=300", little, strong),
    ]
    *published, with_change = (claim.holds for claim in claims)
    leads = (gains["linucb-hybrid", "linucb"] for gains in (own, strong))
    return claims, paper_verdict(published, with_change, *leads)


def _gains(lifts: Floats, pairs: list[tuple[str, str]]) -> dict[tuple[str, str], Estimate]:
    """Paired by seed."""
    lift = dict(zip(_TRIED, lifts.T, strict=True))
    return {(a, b): mean_estimate(lift[a] / lift[b] - 1) for a, b in pairs}


def _claim(text: str, where: str, gains: dict[tuple[str, str], Estimate]) -> Claim:
    """It holds if every gain is significant."""
    holds = all(gain.low is not None and gain.low > 0 for gain in gains.values())
    return Claim(claim=text, holds=holds, evidence=paper_evidence(where, gains))
