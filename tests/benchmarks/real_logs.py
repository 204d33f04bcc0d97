"""How replay holds on logs with regular readers, and what the randomisation check refuses.

Run it as `python -m tests.benchmarks.real_logs [readers] [honest] [leaks]`. It prints the tables
in docs/statistics.md and docs/logs.md, and takes about ten CPU-minutes.
"""

import sys

import numpy as np
import pandas as pd

import bandit
from bandit.logs import open_log
from tests.logs import sites

A, B, D = (f"fixed:article={id}" for id in "abd")


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def with_regulars(share, seeds, decay=0.0, learners=True, **options):
    """The share of logs for which each claim is so."""

    def replay(seed, lift, policies):
        log = sites.with_regulars(seed, share, lift=lift, decay=decay)
        return bandit.replay(log, policies, dr=False, jobs=1, **options)

    def claims(seed):
        equal = replay(seed, 1, [A, B])
        found = {
            "CTR": holds(equal.policies[0].ctr, sites.RATE),
            "Gain": holds(equal.policies[0].gain, 0),
            "False winner": equal.pairs[0].winner is not None,
            "Real gap found": replay(seed, 1.5, [A, D]).pairs[0].winner == D,
        }
        for learner in replay(seed, 1, ["linucb"]).policies if learners else []:
            found["linucb CTR"] = holds(learner.ctr, sites.RATE)
            found["linucb gain"] = holds(learner.gain, 0)
        return found

    return pd.DataFrame(map(claims, seeds)).mean()


def readers(logs=200):
    cases = {f"{share:.0%}": (share, range(logs)) for share in (0.01, 0.1, 0.3)}
    table = {name: with_regulars(*case) for name, case in cases.items()}
    table["30%, by 1 / rank"] = with_regulars(0.3, range(logs), decay=1.0)
    table["30%, column ignored"] = with_regulars(0.3, range(logs), ignore=("visitor_id",))
    print((100 * pd.DataFrame(table).T).round(1).to_string())


def honest(logs=300):
    refusals = {seed: open_log(sites.any_honest(seed)).refusal for seed in range(logs)}
    refused = {seed: why for seed, why in refusals.items() if why}
    print(f"{len(refused)} of {logs} honest logs were refused.", *refused.items(), sep="\n")


def leaks(logs=30):
    """Every policy earns the same on these, so any gain that gets past the check is false."""
    for make in sites.with_reading_time, sites.secretly_personal:
        for size, events in [
            (size, n) for size in (5, 20) for n in (3000, 10_000, 30_000, 100_000)
        ]:
            opened = [open_log(make(seed, events, size)) for seed in range(logs)]
            results = [
                bandit.replay(log, ["linucb"], dr=False, jobs=1)
                for log in opened
                if not log.refusal
            ]
            won = np.count_nonzero([result.policies[0].beats_log for result in results])
            print(
                f"{make.__name__}, {size} articles, {events:,} events: "
                f"{logs - len(results)} of {logs} refused, {won} false winners",
                flush=True,
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["readers", "honest", "leaks"]:
        {"readers": readers, "honest": honest, "leaks": leaks}[part]()
