"""Compare: several policies on the same simulated readers, over many seeds."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bandit.engine.line_up import line_up_for
from bandit.environments.loading import lasting, load_scenario
from bandit.environments.scenario import Scenario
from bandit.errors import check_share, check_whole_number
from bandit.execution.executor import open_executor
from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import Progress, silent
from bandit.policies.spec import Spec
from bandit.reporting.sentences import NO_AB_TEST, compare_verdict, gain_over_testing, worded_pair
from bandit.results.common import Call, Pair
from bandit.results.compare import CompareCurves, ComparedPolicy
from bandit.results.drafts import CompareDraft, Watch
from bandit.stats.curves import Curve, curve_points
from bandit.stats.estimates import holm, mean_estimate, p_value, pairs_of
from bandit.studies.defaults import MOST_SEEDS, SEEDS
from bandit.studies.results import Comparison
from bandit.studies.simulation import Candidate, ExpectedClicks, Experiment, simulate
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
    watch: Watch | None = None,
) -> Comparison:
    """Runs policies on the same simulated readers, and tests which is better.

    Args:
        scenario: A built-in name, a file or what `fit` returned, with any `settings` changed.
        policies: Specs such as "linucb:alpha=1". They and `visits` default to the scenario's.
        seeds: How many independent replicates to draw from `seed`.
        learn_share: The share of the outcomes that policies learn from.
        jobs: How many threads, by default one a core. `scheduler` is a Dask address instead.
        task_cache: Keeps finished tasks, so that an interrupted study resumes.
        progress: Is called with the fraction done, and may raise to cancel.
        watch: Is called with a draft of the results as they arrive.

    Returns:
        `verdict`, `policies`, `pairs` (paired t-tests, Holm-corrected), `table`, `figure()`.
    """
    scenario = lasting(load_scenario(scenario, settings), visits)
    specs = line_up_for(scenario, policies)
    _, visits, seed = experiment = Experiment.checked(scenario, visits, seed)
    seeds = check_whole_number("seeds", seeds, 1, MOST_SEEDS)
    learn_share = check_share("learn_share", learn_share)

    candidates, texts = [Candidate(spec, learn_share) for spec in specs], [s.text for s in specs]

    def so_far(basis: str, clicks: Callable[[], ExpectedClicks]) -> None:
        if watch:
            watch(CompareDraft(basis, texts, lambda: _curves(experiment, clicks())))

    with open_executor(jobs, scheduler, task_cache) as executor:
        expected = simulate(experiment, candidates, range(seeds), executor, progress, so_far)
    baselines, learning, deployed = expected
    random, best_single, oracle = baselines.swapaxes(0, 1)
    ctr, regret = learning[..., -1] / visits, (oracle[:, None] - learning) * scenario.positions
    baseline = np.maximum(random[:, -1], np.finfo(float).tiny)
    results = [
        ComparedPolicy(
            spec=spec.text,
            ctr=experiment.estimate(ctr[:, p], 0, 1),
            deployed_ctr=experiment.estimate(deployed[:, p] / visits, 0, 1),
            lift=experiment.estimate(learning[:, p, -1] / baseline, 0),
            deployed_lift=experiment.estimate(deployed[:, p] / baseline, 0),
            regret=experiment.estimate(regret[:, p, -1], 0),
        )
        for p, spec in enumerate(specs)
    ]
    pairs = _test_pairs(texts, experiment.for_intervals(ctr))
    gain = _gain_over_testing(experiment, specs, ctr)
    return Comparison(
        scenario=scenario.name,
        visits=visits,
        positions=scenario.positions,
        seeds=seeds,
        seed=seed,
        learn_share=learn_share,
        random_ctr=random[:, -1].mean() / visits,
        best_single_ctr=best_single[:, -1].mean() / visits,
        oracle_ctr=oracle[:, -1].mean() / visits,
        policies=results,
        pairs=pairs,
        verdict=" ".join(filter(None, [gain, compare_verdict(results, pairs), scenario.caveat])),
        caveat=scenario.caveat,
        curves=_curves(experiment, expected),
    )


def _curves(experiment: Experiment, expected: ExpectedClicks) -> CompareCurves:
    scenario, points = experiment.scenario, curve_points(experiment.visits)
    random, _, oracle = expected.baselines.swapaxes(0, 1)
    by_policy = expected.learning.swapaxes(0, 1)

    def band(by_seed: Floats) -> Curve:
        return Curve.of_mean(experiment.for_intervals(by_seed))

    return CompareCurves(
        visits=points.tolist(),
        shifts=list(scenario.shifts_before(experiment.visits)[:MOST_MARKS]),
        random=(random.mean(axis=0) / points).tolist(),
        oracle=(oracle.mean(axis=0) / points).tolist(),
        ctr=[band(clicks / points) for clicks in by_policy],
        regret=[band((oracle - clicks) * scenario.positions) for clicks in by_policy],
    )


def _gain_over_testing(experiment: Experiment, specs: list[Spec], ctr: Floats) -> str:
    """An editor's question: what the best bandit earns over the best A/B test, if both ran."""
    scenario, visits, _ = experiment
    ranked = [p for p in np.argsort(-ctr.mean(axis=0), kind="stable") if specs[p].policy.learns]
    tests = [p for p in ranked if specs[p].policy.name == "ab-test"]
    site = scenario.site if scenario.site and scenario.site.about.kind == "tests" else None
    if not tests or len(tests) == len(ranked):
        return NO_AB_TEST if site and ranked and not tests else ""
    test, bandit = tests[0], next(p for p in ranked if p not in tests)
    clicks = ctr * visits * scenario.positions / (len(site.pools) if site else 1)
    needed = float(specs[test].values["views"]) * (
        len(site.features) if site else scenario.articles
    )
    return gain_over_testing(
        specs[bandit].text,
        specs[test].text,
        experiment.estimate(clicks[:, bandit] - clicks[:, test]),
        clicks[:, test].mean(),
        "a test" if site else "in all",
        finishes=needed < visits * scenario.positions,
    )


def _test_pairs(specs: list[str], ctr: Floats) -> list[Pair]:
    """Policies met the same readers within a seed, so differences are paired by seed."""
    gaps = {(a, b): ctr[:, a] - ctr[:, b] for a, b in pairs_of(len(specs))}
    pairs = []
    for (a, b), decided in zip(gaps, holm(list(map(p_value, gaps.values()))), strict=True):
        call = Call(gap := mean_estimate(gaps[a, b]), decided)
        if gap.low is None or gap.high is None:
            call = Call(gap, decided, "one_seed")
        elif not decided and (gap.low > 0 or gap.high < 0):
            call = Call(gap, decided, "multiplicity")
        pairs.append(worded_pair(specs[a], specs[b], call))
    return pairs
