"""Compare: several policies on the same simulated readers, over many seeds."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bandit.engine.line_up import line_up_for
from bandit.environments.scenario import MOST_VISITS, Scenario, load_scenario
from bandit.errors import check_share, check_whole_number
from bandit.execution.executor import open_executor
from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import Progress, silent
from bandit.stats import estimates
from bandit.stats.curves import Curve, curve_points
from bandit.stats.estimates import Pair, mean_estimate
from bandit.studies.compare.result import CompareCurves, ComparedPolicy, Comparison
from bandit.studies.defaults import MOST_SEEDS, SEEDS
from bandit.studies.simulation import Candidate, Setting, run_trials
from bandit.visits import Floats

MOST_MARKS = 20


def compare(
    scenario: str | Path | Scenario = "today",
    policies: Iterable[str] | None = None,
    *,
    visits: int | None = None,
    seeds: int = SEEDS,
    seed: int = 0,
    learn_share: float = 1.0,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    task_cache: TaskCache | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Runs `policies`, or the scenario's own line-up, in `seeds` worlds drawn from `seed`."""
    scenario = load_scenario(scenario, settings)
    specs = line_up_for(scenario, policies)
    visits = scenario.visits if visits is None else visits
    visits = check_whole_number("visits", visits, 1, MOST_VISITS)
    points = curve_points(visits)
    seeds = check_whole_number("seeds", seeds, 1, MOST_SEEDS)
    seed = check_whole_number("seed", seed, 0)
    learn_share = check_share("learn_share", learn_share)

    setting, candidates = (
        Setting(scenario, visits, seed),
        [Candidate(s, learn_share) for s in specs],
    )
    with open_executor(jobs, scheduler, task_cache) as executor:
        baselines, earned, deployed = run_trials(
            setting, candidates, range(seeds), executor, progress
        )
    random, best_single, oracle = baselines.swapaxes(0, 1)
    ctr, regret = earned / points, oracle[:, None] - earned
    baseline = np.maximum(random[:, -1], np.finfo(float).tiny)
    standings = [
        ComparedPolicy(
            spec=spec.text,
            ctr=mean_estimate(ctr[:, p, -1], 0, 1),
            deployed_ctr=mean_estimate(deployed[:, p] / visits, 0, 1),
            lift=mean_estimate(earned[:, p, -1] / baseline, 0),
            deployed_lift=mean_estimate(deployed[:, p] / baseline, 0),
            regret=mean_estimate(regret[:, p, -1], 0),
        )
        for p, spec in enumerate(specs)
    ]
    names = [spec.text for spec in specs]
    pairs = _judge_pairs(names, ctr[:, :, -1])
    return Comparison(
        scenario=scenario.name,
        visits=visits,
        seeds=seeds,
        seed=seed,
        learn_share=learn_share,
        random_ctr=random[:, -1].mean() / visits,
        best_single_ctr=best_single[:, -1].mean() / visits,
        oracle_ctr=oracle[:, -1].mean() / visits,
        policies=standings,
        pairs=pairs,
        verdict=estimates.headline(names, [s.ctr.value for s in standings], pairs),
        curves=CompareCurves(
            visits=points.tolist(),
            shifts=list(scenario.shifts_before(visits)[:MOST_MARKS]),
            random=(random.mean(axis=0) / points).tolist(),
            oracle=(oracle.mean(axis=0) / points).tolist(),
            ctr=[Curve.of_mean(ctr[:, p]) for p in range(len(specs))],
            regret=[Curve.of_mean(regret[:, p]) for p in range(len(specs))],
        ),
    )


def _judge_pairs(specs: list[str], ctr: Floats) -> list[Pair]:
    """Policies met the same readers within a seed, so differences are paired by seed."""
    pairs = estimates.pairs_of(len(specs))
    differences = [ctr[:, a] - ctr[:, b] for a, b in pairs]
    decided = estimates.holm([estimates.p_value(d) for d in differences])
    advice = "One seed cannot tell a gap from luck." if len(ctr) == 1 else ""
    return [
        estimates.judge(specs[a], specs[b], mean_estimate(difference), verdict, advice)
        for (a, b), difference, verdict in zip(pairs, differences, decided, strict=True)
    ]
