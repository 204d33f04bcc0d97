"""Holds replay's intervals and verdicts against the simulator's truth.

python tests/benchmarks/intervals.py [coverage] [pages] [power]
"""

import sys

import pandas as pd

import bandit
from bandit.environments.loading import load_scenario
from bandit.environments.streams import RandomStreams
from bandit.studies.replay.simulated_log import SimulatedLog

LOGGERS = ("random", "egreedy")
TWINS = ("linucb:alpha=0.3", "linucb:alpha=0.31")
POLICIES = ("fixed:article=1", "egreedy", *TWINS)
ESTIMATORS = ("ctr", "ips", "dr")


class Redrawn(SimulatedLog):
    """The same site and stories as every other draw, with new readers, clicks and logged choices.

    Only so do all the logs have one expected CTR for their intervals to hold.
    """

    def __init__(self, scenario, events, logger, draw):
        self._draw = draw
        super().__init__(scenario, events, logger, seed=draw)

    def environment(self):
        environment = SimulatedLog(self.scenario, self.visits).environment()
        # The audience and the newsroom keep the streams that they had.
        environment.streams = RandomStreams(self._draw, 1)
        return environment


def coverage(scenario, events, logger, logs, policies=POLICIES):
    """How often each interval holds the expected CTR, and how often the twins are told apart."""
    results = [
        bandit.replay(Redrawn(scenario, events, logger, draw), policies, seed=draw, jobs=1)
        for draw in range(logs)
    ]
    rows = pd.concat([result.table for result in results], ignore_index=True)
    expected = rows.groupby("spec")["true_ctr"].transform("mean")
    # A missing estimate counts as a miss.
    figures = {
        name: expected.between(rows[f"{name}_low"], rows[f"{name}_high"]) for name in ESTIMATORS
    }
    # What the interval would be, were the effective events a binomial sample.
    binomial = 1.96 * (rows["ctr"] * (1 - rows["ctr"]) / rows["effective_events"]) ** 0.5
    figures |= {
        "binomial": (rows["ctr"] - expected).abs() <= binomial,
        "no_estimate": rows["ctr"].isna(),
        "expected": expected,
        "bias": rows["ctr"] - expected,
        "half_width": (rows["ctr_high"] - rows["ctr_low"]) / 2,
    }
    # By the gap's own interval, which the verdict's correction for many pairs would only widen.
    told_apart = sum(
        not pair.difference.low <= 0 <= pair.difference.high
        for result in results
        for pair in result.pairs
        if (pair.a, pair.b) == TWINS and pair.difference
    )
    return pd.DataFrame(figures).groupby(rows["spec"], sort=False).mean(), told_apart / logs


def power(events, logs):
    """The share of `today` logs, each of another site, on which linucb is named the winner."""
    today, policies = load_scenario("today"), ["linucb", "random"]
    winners = [
        bandit.replay(SimulatedLog(today, events, seed=seed), policies, seed=seed, dr=False, jobs=1)
        .pairs[0]
        .winner
        for seed in range(logs)
    ]
    return winners.count("linucb") / logs


def main(parts):
    if "coverage" in parts:
        for name, scenario, events in [
            ("steady with 5 articles", load_scenario("steady", {"articles": 5}), 60_000),
            ("today", load_scenario("today"), 60_000),
        ]:
            for logger in LOGGERS:
                table, told_apart = coverage(scenario, events, logger, 200)
                print(f"\n{name}, 200 logs of {events:,} events logged by {logger}")
                print(table.to_string(float_format="{:.2%}".format))
                print(f"{TWINS[0]} and {TWINS[1]} told apart: {told_apart:.1%}", flush=True)
    if "pages" in parts:
        scenario = load_scenario("steady", {"articles": 8, "positions": 4})
        for logger in LOGGERS:
            table, _ = coverage(scenario, 15_000, logger, 200, POLICIES[:3])
            print(f"\nsteady with 8 articles, 200 logs of 15,000 pages of 4 logged by {logger}")
            print(table.to_string(float_format="{:.2%}".format), flush=True)
    if "power" in parts:
        print(f"\ntoday, 60 logs of 2,000,000 events: linucb wins {power(2_000_000, 60):.1%}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["coverage", "pages", "power"])
