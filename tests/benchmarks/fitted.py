"""How near a fitted scenario, and a replay, come to the truth of the site that made their log.

    python -m tests.benchmarks.fitted [CASE]... [--sites N] [--first SEED]

For each site it prints the error in six policies' CTR at full traffic, and what the alpha that is
best on the fit or the replay truly earns against the best alpha. The truth is the mean of several
runs of each policy on the same site. A case's row has the mean error, that loss and the intervals'
coverage, for the fit and then for replay, and the share of fits that were called poor.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import bandit
from bandit.engine.learner import Learner
from bandit.environments.factory import make_environment
from bandit.environments.loading import load_scenario
from bandit.policies.catalogue import ALPHA
from bandit.policies.spec import parse_spec
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.visits import Visits, at_places
from tests.studies import shop

SIX = list(load_scenario("today").line_up[:6])
GRID = [f"linucb:alpha={alpha}" for alpha in ALPHA.grid]
RUNS = 8
CASES = {
    "today": ("today", 450_000, "random"),
    "nonlinear": ("nonlinear", 450_000, "random"),
    "egreedy": ("today", 450_000, "egreedy:epsilon=0.1"),
    "logistic": (None, 450_000, None),
    "drift": ("drift", 200_000, "random"),
    "today-100k": ("today", 100_000, "random"),
    "today-30k": ("today", 30_000, "random"),
}


def simulated(name, events, logger, seed, folder):
    scenario, options = load_scenario(name), {"articles": folder / "articles.csv"}
    write_log(SimulatedLog(scenario, events, logger, seed), folder / "log.parquet", **options)
    blocks = [block.visits for block in make_environment(scenario, seed).blocks(events)]
    return folder / "log.parquet", options, blocks


def logistic(events, seed):
    shop.WEIGHTS = np.random.default_rng(seed).normal(0, 0.6, shop.WEIGHTS.shape)
    people = shop.readers(seed + 1000, events)
    x = np.column_stack([(people.age - 18) / 61, *(people.device == d for d in shop.DEVICES)])
    x, truth = np.column_stack([x, np.ones(events)]), np.ascontiguousarray(shop.rates(people))
    pool = tuple(shop.ARTICLES), np.ones((10, 1)), np.arange(10)[None], np.array([10])
    visits = Visits(0, x, *pool, np.zeros(events, int), truth[:, None], truth)
    return shop.logged(seed, events), {}, [visits]


def true_rates(blocks, specs):
    """Each run has clicks of its own, as each seed of a fitted scenario has."""
    totals, lengths = (
        np.zeros(len(specs)),
        (blocks[0].contexts.shape[1], blocks[0].features.shape[1]),
    )
    for run in range(RUNS):
        rng, learners = (
            np.random.default_rng(run),
            [Learner(parse_spec(s), *lengths, run) for s in specs],
        )
        for visits in blocks:
            clicks = 1.0 * (rng.random((len(visits), 1, 1)) < visits.page_truth)
            visits = Visits(
                **{k: getattr(visits, k) for k in Visits.__dataclass_fields__}
                | {"outcomes": clicks}
            )
            chosen = np.array([learner.run_block(visits).chosen for learner in learners])
            totals += at_places(visits.page_truth, chosen).sum(axis=(1, 2))
    return totals / RUNS / sum(map(len, blocks))


def one_site(case, seed, with_replay):
    name, events, logger = CASES[case]
    with tempfile.TemporaryDirectory() as folder:
        source, options, blocks = (
            simulated(name, events, logger, seed, Path(folder)) if name else logistic(events, seed)
        )
        specs = list(dict.fromkeys([*SIX, *GRID]))
        truth = dict(zip(specs, true_rates(blocks, specs), strict=True))
        scenario = bandit.fit(source, **options)
        found = [(bandit.compare(scenario, SIX, jobs=1), bandit.tune(scenario, "linucb", jobs=1))]
        if with_replay:
            given = {"jobs": 1, **options}
            found += [(bandit.replay(source, SIX, dr=False, **given), bandit.tune(source, **given))]
    known = next(note.partition(".")[0] for note in scenario.notes if "known to" in note)
    row, best = [], max(truth[spec] for spec in GRID)
    for six, tuned in found:
        errors = np.array(
            [p.ctr.value / truth[p.spec] - 1 if p.ctr else np.nan for p in six.policies]
        )
        loss = 1 - truth[f"linucb:alpha={parse_spec(tuned.best).values['alpha']:g}"] / best
        held = [bool(p.ctr) and p.ctr.low < truth[p.spec] < p.ctr.high for p in six.policies]
        row += [np.nanmean(np.abs(errors)), loss, np.mean(held)]
        print(f"  {case} {seed}: {np.round(100 * errors, 1)}, {tuned.best} loses {loss:.1%}")
    print(
        f"  {scenario.notes[1]} {known} {scenario.notes[-1]}",
        flush=True,
    )
    return [*row, bool(scenario.problems)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--sites", type=int, default=8)
    parser.add_argument("--first", type=int, default=100)
    parser.add_argument("--no-replay", action="store_true")
    asked = parser.parse_args()
    for case in asked.cases:
        seeds = range(asked.first, asked.first + asked.sites)
        means = np.mean([one_site(case, seed, not asked.no_replay) for seed in seeds], axis=0)
        print(f"| {case} | {' | '.join(f'{mean:.1%}' for mean in means)} |", flush=True)
