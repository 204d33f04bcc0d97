"""Policies on real tables: beside Vowpal Wabbit on labelled ones, and on Upworthy's headline tests.

    python -m tests.benchmarks.tables labelled [--first SEED] [SPEC]...
    python -m tests.benchmarks.tables headlines [--first SEED] [SPEC]...

The first needs the extra `benchmarks`. Both read the real data that tests/conftest.py names.
"""

import argparse

import numpy as np
from sklearn.datasets import load_digits

import bandit
from bandit.environments.factory import make_environment
from tests.conftest import SHARED_DATA

OURS = ["linucb", "lints", "linucb-neural", "logistic-ts", "auto"]
EXPLORERS = ["--epsilon 0.05", "--bag 5", "--cover 3", "--squarecb"]
ROWS, SHUFFLES = 3000, 5


def labelled_tables():
    return {
        "Mushroom": bandit.fit(SHARED_DATA / "uci" / "mushrooms.csv", label="class"),
        "Shuttle": bandit.fit(SHARED_DATA / "uci" / "shuttle.trn", label=10),
        "digits": bandit.fit(load_digits(as_frame=True).frame, label="target"),
    }


def vowpal_wabbit(explorer, scenario, visits, seed):
    """Its share of mistakes on the same shuffles and features, with a weight for each class."""
    from vowpalwabbit import Workspace

    mistakes, rng = 0, np.random.default_rng(seed)
    for shuffle in range(SHUFFLES):
        model = Workspace(f"--cb_explore_adf -q UA {explorer} --random_seed {shuffle} --quiet")
        for block, _ in make_environment(scenario, seed, shuffle).blocks(visits):
            for x, right in zip(block.contexts, block.truth, strict=True):
                shared = "shared |U " + " ".join(f"{n}:{x[n]:g}" for n in np.flatnonzero(x))
                actions = [f"|A a{n}" for n in range(len(right))]
                chances = np.array(model.predict([shared, *actions]))
                shown = rng.choice(len(right), p=chances / chances.sum())
                actions[shown] = f"0:{-right[shown]}:{chances[shown]} {actions[shown]}"
                model.learn([shared, *actions])
                mistakes += 1 - right[shown]
    return mistakes / visits / SHUFFLES


def labelled(specs, seed):
    specs = specs or OURS
    print(f"| | {' | '.join([*specs, *EXPLORERS])} |")
    for name, scenario in labelled_tables().items():
        visits = min(scenario.visits, ROWS)
        ours = bandit.compare(scenario, specs, visits=visits, seeds=SHUFFLES, seed=seed).policies
        shares = [1 - policy.ctr.value for policy in ours]
        shares += [vowpal_wabbit(explorer, scenario, visits, seed) for explorer in EXPLORERS]
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


def headlines(specs, seed):
    scenario = bandit.fit(SHARED_DATA / "upworthy" / "tests.csv", test="clickability_test_id")
    sizes = [f"ab-test:views={views}" for views in (340, 600, 1000, 1500)]
    result = bandit.compare(scenario, specs or ["random", *sizes, "beta-ts", "auto"], seed=seed)
    each = scenario.visits / len(scenario.site.pools)
    for policy in result.policies:
        print(
            f"| {policy.spec} | {policy.ctr.text('.3%')} | {policy.ctr.scaled(each).text('.1f')} |"
        )
    print(f"| the best variant | {result.oracle_ctr:.3%} | {result.oracle_ctr * each:.1f} |")
    print(f"{each:,.0f} visits a test. {result.verdict}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("table", choices=["labelled", "headlines"])
    parser.add_argument("specs", nargs="*")
    parser.add_argument("--first", type=int, default=100)
    asked = parser.parse_intermixed_args()
    {"labelled": labelled, "headlines": headlines}[asked.table](asked.specs, asked.first)
