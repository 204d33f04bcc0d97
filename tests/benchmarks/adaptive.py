"""`auto` beside the best tuned policy on each built-in scenario, and beside another version's.

    python -m tests.benchmarks.adaptive scenarios [NAME]... [--first SEED]
    python -m tests.benchmarks.adaptive nights [--first SEED]
    python -m tests.benchmarks.adaptive today [--first SEED]
    python -m tests.benchmarks.adaptive cost

Rivals are tuned on the seed before `--first`, and `auto` was developed on seeds below 100. The last
two use only what every release has, so run this file with an older one on PYTHONPATH to compare.
tables.py has the labelled tables and the headline tests, which `auto` must also hold its own on.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

import bandit

NAMES = [
    "classroom",
    "cold-start",
    "delayed",
    "drift",
    "edition",
    "front-page",
    "nonlinear",
    "sparse",
    "steady",
    "today",
    "wire",
]
GRIDS = {
    "linucb:alpha={},ridge={}": ((0.05, 0.1, 0.2, 0.4, 0.8, 3), (1, 30)),
    "linucb-hybrid:alpha={},ridge={}": ((0.1, 0.2, 0.4, 0.8), (3, 30, 300, 3000)),
    "lints:sigma={},ridge={}": ((0.05, 0.1, 0.2, 0.4), (1, 30)),
}
SEEDS = 10
FOUR_DAYS = {"visits_per_day": 50_000, "visits": 200_000}


def tuned(name, seed):
    """The best of each grid, on fewer seeds where a seed is dear."""
    seeds = {"today": 1, "sparse": 1, "delayed": 2, "steady": 3, "wire": 3}.get(name, 5)
    for spec, values in GRIDS.items():
        specs = [spec.format(*pair) for pair in product(*values)]
        found = bandit.compare(name, specs, seeds=seeds, seed=seed, jobs=1).policies
        yield max(found, key=lambda policy: policy.ctr.value).spec


def lead_over_best(result):
    """The first policy against the best of the rest, which is picked with hindsight."""
    own, *others = result.policies
    best = max(others, key=lambda policy: policy.ctr.value)
    lead = result.pairs[others.index(best)].difference.scaled(1 / best.ctr.value)
    return f"`{best.spec}` | {best.ctr.value:.2%} | {own.ctr.value:.2%} | {lead.text('+.1%')}"


def scenarios(names, seed):
    from bandit.environments.loading import load_scenario

    for name in names or NAMES:
        specs = dict.fromkeys(["auto", *load_scenario(name).line_up, *tuned(name, seed - 1)])
        result = bandit.compare(name, list(specs), seeds=SEEDS, seed=seed, jobs=1)
        print(f"| `{name}` | {lead_over_best(result)} |", flush=True)


def through_nights(scenario, swing, seed):
    """`auto`'s CTR, and how often it forgot, when all clicks rise and fall by `swing` each day."""
    from bandit.engine.learner import Learner
    from bandit.environments.factory import make_environment
    from bandit.policies.models.auto.beliefs import Beliefs
    from bandit.policies.spec import parse_spec

    site, rng = make_environment(scenario, seed), np.random.default_rng(seed)
    learner, dawn, clicks = Learner(parse_spec("auto"), *site.lengths, seed), rng.random(), 0
    for visits, _ in site.blocks(scenario.visits):
        days = dawn + (visits.start + np.arange(len(visits))) / scenario.visits_per_day
        truth = visits.truth * (1 + swing * np.sin(2 * np.pi * days))[:, None]
        outcomes = 1.0 * (rng.random((len(visits), 1)) < truth)[:, None]
        visits = replace(visits, true_ctr=truth, outcomes=outcomes)
        clicks += learner.run_block(visits).expected.sum()
    return clicks / scenario.visits, Beliefs(*learner.snapshot().arrays["beliefs"]).shifts


def nights(_, seed):
    from bandit.environments.loading import load_scenario

    for name in "drift", "steady", "today":
        scenario = load_scenario(name).model_copy(update=FOUR_DAYS)
        cells = [len(scenario.shifts_before(scenario.visits)) * 2 * SEEDS]
        for swing in 0, 0.3, 0.5:
            runs = [through_nights(scenario, swing, seed + n) for n in range(2 * SEEDS)]
            ctr, forgot = np.sum(runs, axis=0)
            cells.append(f"{forgot:.0f} ({ctr / len(runs):.2%})")
        print(f"| `{name}` | {' | '.join(map(str, cells))} |", flush=True)


def today(_, seed):
    for share, seeds in (1, SEEDS), (0.1, 5 * SEEDS), (0.01, 15 * SEEDS):
        options = {"seeds": seeds, "seed": seed, "learn_share": share, "jobs": 1}
        (policy,) = bandit.compare("today", ["auto"], **options).policies
        print(f"| {share:.0%} | {seeds} | {policy.ctr.text('.3%')} |", flush=True)


def cost(*_):
    """CPU seconds for a week of `today`, and an agent's size as its outcomes grow."""
    seconds = []
    for _ in range(6):
        started = time.process_time()
        bandit.compare("today", ["auto"], seeds=1, jobs=1)
        seconds.append(time.process_time() - started)
    print(f"A week of today takes {np.median(seconds[1:]):.2f} s.")
    rng, agent = np.random.default_rng(0), bandit.Agent("auto")
    for outcome in range(1, 2**16 + 1):
        agent.learn(rng.random(6), outcome % 20, float(rng.random() < 0.05))
        if outcome % 2**14 == 0:
            with tempfile.TemporaryDirectory() as folder:
                agent.save(path := Path(folder) / "agent")
                print(f"After {outcome:,} outcomes it saves as {path.stat().st_size:,} bytes.")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (scenarios, nights, today, cost)}
    parser = argparse.ArgumentParser()
    parser.add_argument("table", choices=tables)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--first", type=int, default=300)
    asked = parser.parse_intermixed_args()
    tables[asked.table](asked.names, asked.first)
